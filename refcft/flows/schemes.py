"""The paper's three truncated schemes, each as a flow of (u2, u4, ...).

A scheme takes a `Start`, the k of each row, and the relative `tolerance` of its steps.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from refcft._base.types import Array
from refcft.flows.deep_uv import deep_uv_rates, feedback
from refcft.flows.integrate import Guards, Rows, Stepping, falls, integrate, require
from refcft.flows.series import Series
from refcft.flows.wetterich import (
    anomalous_dimension,
    ball,
    broken_rates,
    couplings_of,
    slope_of,
    symmetric_rates,
)

FINE, ROUGH = 1e-10, 1e-8  # the tolerances of a flow, and of the second run that checks it
GAP: Guards = {"the inverse propagator k^2 + u2": lambda k, u: k * k + u[0]}
BROKEN_COLUMNS = ("kappa", "l2", "eta", "Z")


class Start(NamedTuple):
    """The theory at the first scale.

    dim, components: the d and the n of the O(n) model.
    couplings: (u2, u4, ...). Their number is the order of the truncation.
    minimum: (kappa, l2, l3, ...) of the same potential, if it was given that way.
    eta: the form of the anomalous dimension.
    """

    dim: float
    components: int
    couplings: list[float]
    minimum: list[float] | None
    eta: str

    def with_more_couplings(self, count: int) -> "Start":
        """The same potential in a higher truncation: the new couplings start at zero."""
        zeros = [0.0] * count
        minimum = self.minimum + zeros if self.minimum else None
        return self._replace(couplings=self.couplings + zeros, minimum=minimum)


Scheme = Callable[[Start, Sequence[float], float], Rows]


def symmetric(start: Start, scales: Sequence[float], tolerance: float) -> Rows:
    """The expansion about Psi = 0, with Litim's regulator (section 3.2.1)."""
    require(GAP, scales[0], np.array(start.couplings))
    rates = partial(symmetric_rates, math, start.dim, components=start.components)
    return _solve(rates, start.couplings, scales, GAP, tolerance)


def deep_uv(start: Start, scales: Sequence[float], tolerance: float) -> Rows:
    """The same expansion, with the exponential kernel (section 3.3)."""
    from scipy.special import hyp1f1

    floats = SimpleNamespace(**vars(math), hyp1f1=hyp1f1)

    def denominator(k: float, u: Array) -> float:
        if u[0] <= 0:
            return 0  # the other guard reports this
        return feedback(floats, start.dim, k, u.tolist())

    guards: Guards = {"the mass u2": lambda k, u: u[0], "the denominator of du2/dk": denominator}
    require(guards, scales[0], np.array(start.couplings))
    rates = partial(deep_uv_rates, floats, start.dim)
    return _solve(rates, start.couplings, scales, guards, tolerance)


def broken(start: Start, scales: Sequence[float], tolerance: float) -> Rows:
    """The expansion about the minimum (section 3.2.2). Rows are (u2, u4, ...) and `BROKEN_COLUMNS`.

    Going down in k, the minimum may reach the origin, and the symmetric flow takes over. Going up,
    it may leave the origin.
    """
    has_goldstone_lines = start.components != 1 or start.eta == "goldstone"
    if has_goldstone_lines and min(scales) == 0:
        raise ValueError("k = 0 is singular with massless Goldstone lines; use a small k, as 1e-6")

    if start.minimum or start.couplings[0] < 0:
        minimum = start.minimum or _nearest_minimum(start.couplings)
        first = _off_origin(start, minimum, 1, scales, tolerance)
    else:
        require(GAP, scales[0], np.array(start.couplings))
        first = _on_origin(start, start.couplings, 1, scales, tolerance)
    if first.stopped not in (falls("kappa"), falls("u2")):
        return first

    # Here kappa = u2 = 0, and the two expansions are one.
    last = first.states[-1].tolist()
    u, Z = [0, *last[1 : len(start.couplings)]], last[-1]
    if u[1] <= 0:
        return first._replace(stopped="u2 falls to zero with u4 <= 0, so the minimum would jump")
    rest = first.remaining(scales)
    if first.stopped == falls("kappa"):
        return first.followed_by(_on_origin(start, u, Z, rest, tolerance))
    minimum = [0, *slope_of(u).derivatives()[1:]]
    return first.followed_by(_off_origin(start, minimum, Z, rest, tolerance))


def _on_origin(
    start: Start, u: list[float], Z: float, scales: Sequence[float], tolerance: float
) -> Rows:
    """The broken scheme while its minimum is at the origin, where eta = 0 and l2 = u4 / 3."""
    rates = partial(symmetric_rates, math, start.dim, components=start.components)
    rows = _solve(rates, u, scales, {"u2": lambda k, u: u[0]}, tolerance)
    return rows.read(lambda k, u: [*u, 0, u[1] / 3, 0, Z])


def _off_origin(
    start: Start, minimum: list[float], Z: float, scales: Sequence[float], tolerance: float
) -> Rows:
    """The broken scheme while kappa > 0. The state is (kappa, l2, l3, ..., Z)."""
    volume = ball(math, start.dim)

    def rates(k: float, state: list[float]) -> list[float]:
        *minimum, Z = state
        eta = anomalous_dimension(volume, start.dim, k, minimum, start.eta)
        minimum_rates = broken_rates(volume, start.dim, k, minimum, start.eta, start.components)
        return [*minimum_rates, -eta * Z / k]

    def row(k: float, state: Array) -> list[float]:
        *minimum, Z = state
        eta = anomalous_dimension(volume, start.dim, k, minimum, start.eta)
        u = expanded(minimum)
        if k != scales[0] and not _reaches_origin(k, minimum, u[0]):
            u = [math.nan] * len(u)
        return [*u, minimum[0], minimum[1], eta, Z]

    guards: Guards = {"kappa": lambda k, y: y[0], "the curvature l2": lambda k, y: y[1]}
    return _solve(rates, [*minimum, Z], scales, guards, tolerance).read(row)


def _reaches_origin(k: float, minimum: list[float], u2: float) -> bool:
    """Whether the series about kappa still holds at chi = 0, so that u2, u4, ... have a meaning.

    There its last terms must be small beside k^2 + u2. They are not once the potential bends
    between the origin and its minimum, as it does on its way to becoming convex.
    """
    kappa, *l = minimum
    slope, last = Series.from_derivatives([0, *l]), len(l)
    powers = [last - 1, last] if last > 2 else [last]  # a single one may be small by chance
    largest = max(j * abs(slope.c[j]) * kappa**j for j in powers)  # j, since u4 is a derivative
    return largest < (k * k + u2) / 10


def expanded(minimum: Sequence[float]) -> list[float]:
    """(u2, u4, ...) of the polynomial that is given by (kappa, l2, l3, ...)."""
    kappa, *l = minimum
    slope_at_origin = Series.from_derivatives([0, *l]).shifted(-kappa)
    return couplings_of(slope_at_origin, len(minimum))


def _nearest_minimum(u: list[float]) -> list[float]:
    """(kappa, l2, l3, ...) at the minimum that is nearest to the origin, for u2 < 0."""
    slope = slope_of(u)
    roots = [float(root.real) for root in slope.roots() if root.imag == 0 and root.real > 0]
    if roots:
        value, curvature = slope.shifted(min(roots)).c[:2]
        if curvature > 0:
            # A root far smaller than the others has few digits. One Newton step restores them.
            kappa = min(roots) - value / curvature
            return [kappa, *slope.shifted(kappa).derivatives()[1:]]
    raise ValueError(f"the potential with u2 = {u[0]:.6g} has no minimum; use a larger u4 or u6")


def tolerances(tolerance: float, order: int) -> Array:
    """The relative tolerance of each coupling.

    One beyond u6 runs as a steep power of k. It gets more room, or it would set every step.
    """
    room = np.clip(np.arange(1, order + 1) / 3, 1, 4) ** 8
    return np.minimum(tolerance * room, 1e-3)


def longest_step(tolerance: float) -> float:
    """In ln k. It differs between a run and its check, so that they never share their steps."""
    return 0.3 if tolerance < ROUGH else 0.7


def _solve(
    rates: Callable[[float, list[float]], list[float]],
    state: Sequence[float],
    scales: Sequence[float],
    guards: Guards,
    tolerance: float,
) -> Rows:
    """Integrate a few couplings, with no absolute tolerance: a small one keeps its digits."""

    def array_rates(k: float, state: Array) -> Array:
        if k == 0:  # no mode is left in the loop
            return np.zeros_like(state)
        return np.array(rates(k, state.tolist()))  # Python's floats are quicker than NumPy's

    stepping = Stepping(tolerances(tolerance, len(state)), 1e-100, longest_step(tolerance))
    return integrate(array_rates, np.array(state, dtype=float), scales, guards, stepping)
