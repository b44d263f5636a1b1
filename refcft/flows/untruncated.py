"""The Wetterich equation for the whole potential, as a partial differential equation.

With eta = 0 and primes for d/dchi, the slope U' of the potential obeys

    dU'/dk = V_d k^(d+1) trace',       trace = 1 / (k^2 + U' + 2 chi U'') + (n - 1) / (k^2 + U').

Going down in k this is a nonlinear diffusion in the field. Going up it is ill posed, like the heat
equation run backward. We put U' on a grid in chi, which leaves one ordinary equation for each node.

Where the potential is not convex, the denominators fall far below k^2, and a front forms that no
such grid can follow. Before that happens, `convex.py` takes over.
"""

import math
from collections.abc import Sequence

import numpy as np

from refcft._base.types import Array
from refcft.flows.convex import legendre_flow
from refcft.flows.grid import SIDE, Grid, last_rising_zero, series_at_origin
from refcft.flows.integrate import Rows, Stepping, falls, integrate, require
from refcft.flows.schemes import FINE, ROUGH, Start, longest_step, symmetric
from refcft.flows.series import Series
from refcft.flows.wetterich import ball, couplings_of, slope_of, trace

UNTRUNCATED_COLUMNS = ("u2", "u4", "u6", "kappa")
PILOT = 1e-5  # the tolerance of a first look at the flow
SPACING = {PILOT: 0.06, ROUGH: 0.045, FINE: 0.03}  # of the grid, for a flow of each tolerance
MAX_NODES = 500
GRID_ERROR = 5e-9  # u6 is a second difference of U' across the first few nodes, which costs digits
HANDOVER_ERROR = 5e-7  # the same for a flow that moves from grid to grid

# The gap is the radial inverse propagator, k^2 + U' + 2 chi U''. These are in units of k^2.
HANDOVER = 0.5  # the gap at which `convex.py` takes over, while the potential is still smooth
SHARP = 0.1  # away from the origin, a gap that stays above this needs no handover
MARGIN = "the least inverse propagator, less any margin,"


def untruncated(start: Start, scales: Sequence[float], tolerance: float) -> Rows:
    """The flow of the whole potential. Rows are `UNTRUNCATED_COLUMNS`."""
    interactions = [u for u in start.couplings[1:] if u != 0]
    if not interactions:  # a free theory stays free
        free = symmetric(start, scales, tolerance)
        return free.read(lambda k, u: [u[0], 0, 0, 0])
    if scales[-1] > scales[0]:
        raise ValueError("the untruncated flow is ill posed upward in k; use k_to below k_from")
    if interactions[-1] < 0:
        raise ValueError(
            f"the highest coupling is {interactions[-1]:.6g}, so the potential has no lower bound; "
            "the untruncated flow needs it positive"
        )

    # The grid must resolve the potential at the end of the flow, so a pilot looks there first.
    reach = _reach(start, scales)
    guess = _bend(scales[-1] ** 2 + abs(start.couplings[0]), start.couplings[1:])
    pilot = _Potential(start, max(guess, reach / 100), reach, PILOT)
    seen = pilot.flow(scales, at_origin=HANDOVER, anywhere=SHARP)
    u2, u4, _, _ = pilot.row(seen.k[-1], seen.states[-1])
    bend = _bend(seen.k[-1] ** 2 + u2, [u4, *start.couplings[2:]])
    # With no components the transverse modes count negatively, and the flow has a true pole.
    hands_over = seen.stopped is not None and start.components > 0
    least_gap = HANDOVER if hands_over else 0

    potential = _Potential(start, bend, reach, tolerance)
    states = potential.flow(scales, at_origin=least_gap, anywhere=least_gap)
    rows = states.read(potential.row)
    if not hands_over or states.stopped != falls(MARGIN):
        return rows._replace(grid_error=GRID_ERROR)
    slope = potential.slope(states.states[-1]).c[0]
    rest = rows.remaining(scales)
    rows = rows.followed_by(legendre_flow(start, potential.chi, slope, rest, tolerance))
    return rows._replace(grid_error=HANDOVER_ERROR)


class _Potential:
    """The slope U' on a grid in chi, and its flow.

    The state is the change in U' since the start, so a weak coupling keeps its digits. Entry 0 is
    the change at the origin. The others are relative to it, so that a large shift of the mass does
    not round away the shape.
    """

    def __init__(self, start: Start, bend: float, reach: float, tolerance: float) -> None:
        self.start, self.bend, self.tolerance = start, bend, tolerance
        reach = max(reach, 100 * bend)
        if tolerance == FINE:
            reach *= 2  # so that any effect of the edge shows as a difference from the rough run
        if reach > bend * math.exp(2 * SPACING[tolerance] * MAX_NODES) / 16:
            raise ArithmeticError(f"the potential spans too many scales for {MAX_NODES} nodes")
        grid = Grid(bend / 4, reach, SPACING[tolerance])
        self.chi = grid.nodes

        # The Taylor coefficients U', U'' and U'''/2 at every node are initial + taylor @ state.
        self.initial = np.array(slope_of([*start.couplings, 0]).shifted(self.chi).c[:3])
        value = np.eye(len(self.chi))
        first, second = grid.first_derivative(), grid.second_derivative()
        value[:, 0], first[:, 0], second[:, 0] = 1, 0, 0  # entry 0 adds a constant at every node
        self.taylor = np.array([value, first, second / 2])

    def slope(self, state: Array) -> Series:
        """U' as a Taylor series about every node at once."""
        return Series(list(self.initial + self.taylor @ state))

    def row(self, k: float, state: Array) -> list[float]:
        """u2, u4, u6 and kappa."""
        near = 2 * SIDE + 1
        shape = series_at_origin(self.chi[:near], np.append(0, state[1:near]), degree=7)
        at_origin = Series(list(self.initial[:, 0])) + state[0] + shape
        return [*couplings_of(at_origin, 3), last_rising_zero(self.chi, self.slope(state).c[0])]

    def gaps(self, k: float, state: Array) -> Array:
        """k^2 + U' + 2 chi U'' at the nodes."""
        slope, curvature, _ = self.slope(state).c
        return k * k + slope + 2 * self.chi * curvature

    def slope_rates(self, k: float, slope: Series) -> Array:
        """dU'/dk at the nodes."""
        weight = ball(math, self.start.dim) * k ** (self.start.dim + 1)
        return weight * trace(k, self.chi, slope, self.start.components).c[1]

    def rates(self, k: float, state: Array) -> Array:
        """d(state)/dk."""
        return _relative_to_origin(self.slope_rates(k, self.slope(state)))

    def jacobian(self, k: float, state: Array) -> Array:
        """The derivative of the rates by the state, through each Taylor coefficient in turn.

        For a tiny h, the imaginary part of f(x + ih) is h f'(x), with no cancellation.
        """
        h = 1e-100
        slope = self.slope(state)
        total = np.zeros_like(self.taylor[0])
        for j, matrix in enumerate(self.taylor):
            stepped = list(slope.c)
            stepped[j] = stepped[j] + 1j * h
            derivative = self.slope_rates(k, Series(stepped)).imag / h
            total += np.nan_to_num(derivative)[:, None] * matrix
        return _relative_to_origin(total)

    def flow(self, scales: Sequence[float], at_origin: float, anywhere: float) -> Rows:
        """The states at the scales, for as long as the gap exceeds these two multiples of k^2."""

        def margin(k: float, state: Array) -> float:
            gaps = self.gaps(k, state)
            return min(gaps[0] - at_origin * k * k, gaps.min() - anywhere * k * k)

        unchanged = np.zeros(len(self.chi))
        name = "the least inverse propagator k^2 + d^2U/dPsi^2"
        require({name: lambda k, state: self.gaps(k, state).min()}, scales[0], unchanged)
        if margin(scales[0], unchanged) <= 0:
            return Rows([scales[0], scales[0]], [unchanged, unchanged], falls(MARGIN))

        # Radau's estimate of its error is cautious, so it gets ten times the room. The absolute
        # tolerance is set by the change in U' that one loop would make.
        rtol = 10 * self.tolerance
        _, *interactions = slope_of(self.start.couplings).c
        mass = max(abs(c) * self.bend**j for j, c in enumerate(interactions, 1))
        change = mass * min(1, _variance(self.start, scales, mass) / self.bend)
        stepping = Stepping(rtol, rtol * change, longest_step(self.tolerance), self.jacobian)
        return integrate(self.rates, unchanged, scales, {MARGIN: margin}, stepping)


def _relative_to_origin(at_nodes: Array) -> Array:
    """Row 0 as it is, and row 0 taken from every other."""
    return np.concatenate([at_nodes[:1], at_nodes[1:] - at_nodes[0]])


def _bend(gap: float, interactions: Sequence[float]) -> float:
    """The chi at which one of (u4, u6, ...) first matches the gap: the finest scale to resolve."""
    _, *coefficients = slope_of([0, *interactions]).c
    return min((gap / abs(c)) ** (1 / j) for j, c in enumerate(coefficients, 1) if c != 0)


def _variance(start: Start, scales: Sequence[float], mass: float) -> float:
    """<Psi^2> from the modes between the two ends, in a free theory of this squared mass."""
    negligible = 1e-3 * min(scales[0], math.sqrt(mass))
    k = np.geomspace(max(scales[-1], negligible), scales[0], 400)
    per_log_k = 2 * ball(math, start.dim) * k ** (start.dim + 2) / (k * k + mass) ** 2
    return max(start.components, 1) * per_log_k.mean() * math.log(k[-1] / k[0])


def _reach(start: Start, scales: Sequence[float]) -> float:
    """A chi beyond every minimum, and 14 standard deviations of the field from the origin."""
    slope = slope_of(start.couplings)
    tiny = 1e-100

    def variance_near(chi: float) -> float:
        return _variance(start, scales, max(slope.shifted(chi).c[0], tiny))

    chi = 2 * max(tiny, *slope.roots().real)
    while chi < 100 * variance_near(chi):
        chi *= 2
    return chi
