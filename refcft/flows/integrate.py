"""The one loop over steps in k. It ends at the last scale asked for, or says why it cannot."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from refcft._base.types import Array

if TYPE_CHECKING:
    from scipy.integrate import OdeSolver

Rates = Callable[[float, Array], Array]  # from k and the state, to d(state)/dk or its Jacobian
Guards = Mapping[str, Callable[[float, Array], float]]  # named quantities that must stay positive

MAX_STEPS = 10_000
# The diffusion changes as a power of k. Radau would keep an old Jacobian, under which short waves
# grow unseen, so it is started afresh after this much of ln k.
JACOBIAN_LIFETIME = 0.15
COLLAPSE = 1e-9  # steps shrink with the distance to a singularity; one this short has reached it
BLOW_UP = "the couplings blow up, or change too fast to follow"


class Rows(NamedTuple):
    """A solution at the scales that it reached.

    k: the scale of each row.
    states: the solution at each of them.
    stopped: None if the last scale was reached. If not, the reason; the last row is then the
        point at which the flow ended.
    grid_error: for a flow on a grid, a relative error that it cannot be trusted to beat.
    """

    k: list[float]
    states: list[Array]
    stopped: str | None
    grid_error: float = 0

    def remaining(self, scales: Sequence[float]) -> list[float]:
        """Where this flow stopped, followed by those of its `scales` that it did not reach."""
        return [self.k[-1], *scales[len(self.k) - 1 :]]

    def followed_by(self, later: "Rows") -> "Rows":
        """These rows and those of a flow over the `remaining` scales, without the joint."""
        k = self.k[:-1] + later.k[1:]
        states = self.states[:-1] + later.states[1:]
        return later._replace(k=k, states=states)

    def read(self, convert: Callable[[float, Array], Sequence[float]]) -> "Rows":
        """The same rows, with each state replaced by `convert(k, state)`."""
        pairs = zip(self.k, self.states, strict=True)
        return self._replace(states=[np.array(convert(k, state)) for k, state in pairs])


class Stepping(NamedTuple):
    """How the steps are taken.

    rtol, atol: the relative and absolute error allowed in a step, for all entries or for each.
    longest: the longest step in ln k. Far above the mass the rates are tiny, and a step that was
        free to grow could leap over the whole flow.
    jacobian: of the rates. Given one, the method is implicit (Radau), as diffusion needs.
        Otherwise it is an explicit Runge-Kutta method of order 8.
    """

    rtol: float | Array
    atol: float | Array
    longest: float
    jacobian: Rates | None = None


def falls(name: str) -> str:
    """The reason that is given when the guard of this name is crossed."""
    return f"{name} falls to zero"


def require(guards: Guards, k: float, state: Array) -> None:
    """Refuse a start at which some guard is not positive."""
    for name, guard in guards.items():
        value = guard(k, state)
        if not value > 0:
            raise ValueError(
                f"{name} is {value:.6g} at k = {k:.6g} and must be positive; "
                "start from a larger u2 or from another k"
            )


class _Clock:
    """The solver's time t. It is ln k up to a constant, but is linear in k if k goes to zero."""

    def __init__(self, scales: Sequence[float]) -> None:
        self.lowest = min(scales)
        self.unit = min(k for k in scales if k > 0)

    def t(self, k: float) -> float:
        """The time at a scale."""
        return math.log1p((k - self.lowest) / self.unit)

    def k(self, t: float) -> float:
        """The scale at a time."""
        return self.lowest + self.unit * math.expm1(t)

    def per_time(self, rates: Rates) -> Rates:
        """A derivative by k, turned into one by t."""

        def converted(t: float, state: Array) -> Array:
            dk_dt = self.unit * math.exp(t)
            try:
                return dk_dt * rates(self.k(t), state)
            except (ZeroDivisionError, OverflowError):
                return np.nan * state  # the solver then tries a shorter step

        return converted


def integrate(
    rates: Rates, start: Array, scales: Sequence[float], guards: Guards, stepping: Stepping
) -> Rows:
    """Solve d(state)/dk = rates(k, state), from `start` at the first scale, through the others."""
    clock = _Clock(scales)
    times = [clock.t(k) for k in scales]
    states = [start]

    def ended(t: float, state: Array, reason: str) -> Rows:
        return Rows([*scales[: len(states)], clock.k(t)], [*states, state], reason)

    t_before, state_before = times[0], start
    for solver in islice(_steps(rates, start, clock, times, stepping), MAX_STEPS):
        if solver.status == "failed" or not np.isfinite(solver.y).all():
            return ended(t_before, state_before, BLOW_UP)

        t, crossed = _first_crossing(solver, clock, guards)
        states += _states_up_to(t, solver, times, len(states))
        if len(states) == len(scales):
            return Rows(list(scales), states, None)
        if crossed:
            return ended(t, solver.dense_output()(t), falls(crossed))

        k, k_before = clock.k(t), clock.k(t_before)
        if abs(k - k_before) < COLLAPSE * min(k, abs(k - scales[0])):
            kept = {name: g(k, solver.y) / g(k_before, state_before) for name, g in guards.items()}
            return ended(t, solver.y, _singularity(kept))
        t_before, state_before = t, solver.y
    return ended(t_before, state_before, f"the flow is too stiff for {MAX_STEPS} steps")


def _steps(
    rates: Rates, start: Array, clock: _Clock, times: Sequence[float], stepping: Stepping
) -> Iterator["OdeSolver"]:
    """One of SciPy's solvers, after each of its steps in turn."""
    from scipy.integrate import DOP853, Radau

    t, state, end = times[0], start, times[-1]
    unit = min(abs(end - t), 1)
    options: dict[str, object] = {"rtol": stepping.rtol, "atol": stepping.atol}
    options["max_step"] = stepping.longest * unit
    if stepping.jacobian:
        method, step, lifetime = Radau, None, JACOBIAN_LIFETIME
        options["jac"] = clock.per_time(stepping.jacobian)
    else:
        # SciPy's own first step would be minute, as a coupling that starts at zero has no scale.
        method, step, lifetime = DOP853, unit / 20, math.inf

    while True:
        solver = method(clock.per_time(rates), t, state, end, first_step=step, **options)
        while abs(solver.t - t) < lifetime:
            solver.step()
            yield solver
        t, state = solver.t, solver.y
        step = min(solver.step_size, abs(end - t))


def _first_crossing(solver: "OdeSolver", clock: _Clock, guards: Guards) -> tuple[float, str | None]:
    """The time and the name of the first guard crossed in the last step; else its end and None."""
    from scipy.optimize import brentq

    crossed = [name for name, guard in guards.items() if guard(clock.k(solver.t), solver.y) < 0]
    if not crossed:
        return solver.t, None
    state_at = solver.dense_output()

    def value(t: float, name: str) -> float:
        return guards[name](clock.k(t), state_at(t))

    last_step = solver.t_old, solver.t
    when = {name: brentq(value, *last_step, args=(name,), xtol=1e-300) for name in crossed}
    first = min(crossed, key=lambda name: abs(when[name] - solver.t_old))
    return when[first], first


def _states_up_to(t: float, solver: "OdeSolver", times: Sequence[float], done: int) -> list[Array]:
    """The states at those of the `times` that the last step passed on its way to t."""
    reached = done
    while reached < len(times) and (t - times[reached]) * solver.direction >= 0:
        reached += 1
    if reached == done:
        return []
    return list(solver.dense_output()(times[done:reached]).T)


def _singularity(kept: Mapping[str, float]) -> str:
    """Why the steps collapsed, from the fraction of each guard that the last step kept.

    Over so short a step, only a quantity on its way to zero loses a millionth of itself.
    """
    for name in sorted(kept, key=lambda name: kept[name]):
        if kept[name] < 0.999999:
            return f"the flow meets a pole: {falls(name)}"
    return BLOW_UP
