"""What positivity takes from a problem, and the problems that it must refuse.

    G(z) = 1 + sum over known operators of a k_h(z) + sum over h >= gap of a_h k_h(z),   a_h >= 0

Crossing gives G above z = 1/2 from G below, so every point is first folded into (0, 1/2].
"""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from refcft._base.inputs import Measured, Number, integer, spell, within
from refcft._base.precision import Context, Real, mp
from refcft.oracles.blocks import sl2_block
from refcft.problem import Problem

HALF = Fraction(1, 2)
LEAST_ERROR = Fraction(1, 10**12)  # relative; it covers a value that was computed in float64
MAX_DELTA = 10
MAX_DIMENSION = 100
MIN_DIMENSION = "1e-4"
MAX_DATA = 30  # anchors and operators together
MAX_POINTS = 1000
EDGES = ("1e-9", "0.999999999")


def require_positivity(problem: Problem, at: Iterable[Number] = (HALF,)) -> None:
    """Raise ValueError, with the reason, unless this problem can be bounded at these points."""
    if not isinstance(problem, Problem):
        raise ValueError("positivity needs a Problem; for a case, give case(...).problem")
    if problem.no_positivity:
        raise ValueError(f"positivity does not apply: {problem.no_positivity}")
    if problem.kind == "thermal":
        raise ValueError(
            "positivity does not apply: thermal one-point coefficients can have either sign"
        )
    if problem.dim is not None or any(each.weight is None for each in problem.operators):
        raise ValueError("positivity takes SL(2) blocks of known weight")
    if not problem.is_identical:
        raise ValueError(
            "positivity needs four identical operators on the line, with crossing "
            "G(z) = (z/(1-z))^(2 delta) G(1-z); this problem has another crossing equation"
        )
    within(problem.delta, "for positivity, delta", MIN_DIMENSION, MAX_DELTA)
    within(problem.gap, "for positivity, gap", MIN_DIMENSION, MAX_DIMENSION)
    if (count := len(problem.anchors) + len(problem.operators)) > MAX_DATA:
        raise ValueError(f"there are {count} anchors and operators; positivity takes {MAX_DATA}")
    points(at)
    for anchor in problem.anchors:
        within(anchor.at, "for positivity, anchor", *EDGES)
    for dimension, weight, _ in problem.operators:
        for end in span(dimension):
            within(end, f"operator dimension {dimension}: its end", MIN_DIMENSION, MAX_DIMENSION)
        within(span(weight)[1], "for positivity, operator weight", 0, "1e150")
    if not _low_is_listed(problem):
        raise ValueError(
            f"positivity needs low = {problem.low} as blocks: give each block below the gap "
            f"{spell(problem.gap)} with --operator H=WEIGHT, so that low = 1 + their sum + O(z^gap)"
        )


def _low_is_listed(problem: Problem) -> bool:
    """Whether `low` is 1, or agrees up to O(z^gap) with 1 + the known operators.

    The bounds never read `low`. This guards against a `low` with a block that they would miss:
    its remainder over z^gap grows as z -> 0, by 0.1% here if it is 1e-5 below the gap.
    """
    if problem.low.strip() == "1":
        return True
    with np.errstate(all="ignore"):  # mpmath would labour over a tower of powers
        if not np.isfinite(problem.value(np, problem.low, np.float64(0.25))):
            return False
    m = mp(60 + 100 * (int(problem.gap) + 1))

    def remainder(z: Real) -> Real:
        blocks = (
            m.convert(a.value) * sl2_block(m, z, m.convert(h.value))
            for h, a, _ in problem.operators
        )
        return abs(problem.value(m, problem.low, z) - 1 - sum(blocks)) / z ** m.convert(problem.gap)

    return remainder(m.mpf("1e-100")) <= 1.001 * remainder(m.mpf("1e-50")) + 1e-30


def points(at: Iterable[Number]) -> tuple[Fraction, ...]:
    """The points at which a window is wanted, exactly."""
    listed = [at] if isinstance(at, Number) else list(at)
    integer(len(listed), "for positivity, the number of points", 1, MAX_POINTS)
    return tuple(within(z, "for positivity, z", *EDGES) for z in listed)


def span(x: Measured) -> tuple[Fraction, Fraction]:
    """The least and greatest value of an input. A bare decimal may have been rounded."""
    error = x.error or x.rounding
    return x.value - error, x.value + error


def loose_span(x: Measured) -> tuple[Fraction, Fraction]:
    """The same for an anchor or a weight, which is never taken to be better than LEAST_ERROR."""
    return span(Measured(x.value, max(x.error or x.rounding, LEAST_ERROR * abs(x.value))))


def fold(z: Fraction) -> Fraction:
    return min(z, 1 - z)


def ratio(m: Context, problem: Problem, z: Fraction, to: Fraction) -> Real:
    """G(z) / G(to) by crossing (1.4), where `to` is z or 1 - z."""
    return exact(m, z / to) ** exact(m, 2 * problem.delta)


def exact(m: Context, x: Fraction) -> Real:
    """A fraction in the arithmetic `m`, which may be that of intervals."""
    return m.mpf(x.numerator) / x.denominator
