"""What positivity takes from a problem, and the problems that it must refuse.

    G(z) = 1 + sum over listed operators of a g(z) + sum over h >= gap of c_h k_h(z)

No weight a or c_h is negative. g is the SL(2) block k_X, or with `dim` the whole block of that many
dimensions. Each input becomes an interval, and a bound holds wherever in it the truth lies.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from refcft import modular
from refcft._base.inputs import Measured, rounded, spell, within
from refcft._base.precision import Real, mp
from refcft.oracles.blocks import sl2_block
from refcft.oracles.radial import unitarity_bound
from refcft.positivity.descendants import coefficient, coefficient_range
from refcft.positivity.interval import Interval
from refcft.positivity.places import Points, place, read_points
from refcft.problem import Operator, Problem

LEAST_ERROR = Fraction(1, 10**12)  # relative; it covers a value that was computed in float64
DELTA_RANGE = ("1e-4", 10)
CENTRAL_CHARGE_RANGE = ("8e-4", 80)  # the same, since delta = c / 8
DIMENSION_RANGE = ("1e-4", 100)
MAX_DATA = 30  # anchors and operators together
NEAR_POLE = Fraction(1, 10**9)  # a scalar's block has a pole at the unitarity bound
LOW_DIGITS = 400  # that may cancel when `low` is compared with the operators


class KnownValue(NamedTuple):
    """An anchor, moved to the half line: G at some point of `z` lies in `G`."""

    z: Interval
    G: Interval


class Exchange(NamedTuple):
    """A listed operator. `weight` is None if it is unknown. `dim` is None for an SL(2) block."""

    dimension: Interval
    weight: Interval | None
    spin: int
    dim: Fraction | None

    def level(self, n: int) -> tuple[Interval, Interval]:
        """The dimension X + 2n of the n-th SL(2) block in this operator, and its factor d_n."""
        c = coefficient_range(self.dimension, self.spin, self.dim, n)
        return self.dimension.shifted(2 * n), c

    def levels_below(self, h: Fraction) -> int:
        """The number of levels that may lie below dimension h. The first always counts."""
        levels = 1
        while self.dim is not None and self.dimension.lower + 2 * levels < h:
            levels += 1
        return levels


@dataclass(frozen=True)
class Assumptions:
    """All that a bound rests on, besides positive weights. A torus has been moved to the line."""

    delta: Fraction
    gap: Fraction
    anchors: tuple[KnownValue, ...]
    operators: tuple[Exchange, ...]


def require_positivity(problem: Problem, at: Points = ()) -> None:
    """Raise ValueError, with the reason, unless this problem can be bounded at these points.

    at: a point or a list of them; z, or Im tau for a torus.

    >>> require_positivity(Problem(delta=1, gap=2), at=["0.3", "1/2"])
    >>> require_positivity(Problem(delta=1, gap=2, kind="thermal"))
    Traceback (most recent call last):
    ValueError: positivity does not apply: thermal one-point coefficients can have either sign
    """
    assumptions_of(problem)
    read_points(problem, at)


def assumptions_of(problem: Problem) -> Assumptions:
    """The inputs of a problem as intervals; or ValueError, if positivity does not apply."""
    _require_one_positive_correlator(problem)
    if problem.is_modular:
        within(8 * problem.delta, "for positivity, the central charge", *CENTRAL_CHARGE_RANGE)
    within(problem.delta, "for positivity, delta", *DELTA_RANGE)
    within(problem.gap, "for positivity, gap", *DIMENSION_RANGE)
    count = len(problem.anchors) + len(problem.operators)
    if count > MAX_DATA:
        raise ValueError(f"there are {count} anchors and operators; positivity takes {MAX_DATA}")

    read_points(problem, [anchor.at for anchor in problem.anchors], "an anchor's ")
    anchors = []
    for at, value in problem.anchors:
        z, factor = place(problem, at)
        anchors.append(KnownValue(z, _value_interval(value).divided_by(factor)))
    operators = tuple(_exchange(operator, problem.dim) for operator in problem.operators)
    _require_low_is_listed(problem, operators)
    return Assumptions(problem.delta, modular.on_line(problem).gap, tuple(anchors), operators)


def in_words(problem: Problem) -> str:
    """What a window for this problem assumes, with the intervals that stand for its inputs."""
    if problem.is_modular:
        name = "Z"
        lines = [
            "Proven if Z is the torus partition function of a unitary theory with one vacuum, and",
            f"the central charge is exactly {spell(8 * problem.delta)}",
            f"no other state has a dimension below {spell(problem.gap)}",
        ]
    else:
        name = "G"
        other = "other " if problem.operators else ""
        lines = [
            "Proven if G is a sum of blocks with positive weights, as for four identical "
            "operators\nin the vacuum of a unitary theory (a thermal correlator is not), and",
            f"delta is exactly {spell(problem.delta)}",
            f"no {other}operator has a dimension between 0 and {spell(problem.gap)}",
        ]
    for at, value in problem.anchors:
        lines.append(f"{name}({spell(at)}) is {_value_interval(value)}")
    for operator in problem.operators:
        dimension, weight, spin, dim = _exchange(operator, problem.dim)
        block = "an SL(2) block" if dim is None else f"a {spell(dim)}d block of spin {spin}"
        size = "any weight" if weight is None else f"weight {weight}"
        lines.append(f"{block} has dimension {dimension} and {size}")
    return "\n  ".join(lines)


def _require_one_positive_correlator(problem: Problem) -> None:
    if not isinstance(problem, Problem):
        raise ValueError(f"{problem!r:.60} is not a Problem; for a case, give case(...).problem")
    if problem.no_positivity:
        reason = problem.no_positivity
    elif problem.kind == "thermal":
        reason = "thermal one-point coefficients can have either sign"
    elif problem.kind == "annulus":
        reason = "an annulus is two coupled correlators, and the proof covers one"
    elif problem.partners:
        reason = "this is a system of several correlators, and the proof covers one"
    elif problem.radius is not None:
        reason = "a circle leaves the line, and the proof covers identical operators on the line"
    elif not (problem.is_identical or problem.is_modular):
        reason = (
            "the proof covers four identical operators, for which "
            "G(z) = (z/(1-z))^(2 delta) G(1-z), and this problem has another crossing equation"
        )
    else:
        return
    raise ValueError(f"positivity does not apply: {reason}")


def _value_interval(value: Measured) -> Interval:
    """For an anchor or a weight, which is never taken to be better than LEAST_ERROR."""
    return Interval.around(value.value, max(value.uncertainty, LEAST_ERROR * abs(value.value)))


def _exchange(operator: Operator, dim: Fraction | None) -> Exchange:
    """An operator, less the parts of its intervals that unitarity rules out."""
    dimension = Interval.around(operator.dimension.value, operator.dimension.uncertainty)
    if dim is not None:
        dimension = _unitary_part(dimension, operator.spin, dim)
    for end in dimension:
        within(end, f"operator dimension {dimension}: its end", *DIMENSION_RANGE)
    if operator.weight is None:
        return Exchange(dimension, None, operator.spin, dim)

    lower, upper = _value_interval(operator.weight)
    if upper < 0:
        raise ValueError(
            f"operator weight = {rounded(operator.weight.value)} is negative, and in a unitary "
            "theory it is a square; give the squared OPE coefficient"
        )
    return Exchange(dimension, Interval(max(lower, Fraction(0)), upper), operator.spin, dim)


def _unitary_part(dimension: Interval, spin: int, dim: Fraction) -> Interval:
    if spin % 2:
        raise ValueError(f"spin = {spin} is odd; identical scalars exchange only even spins")
    least = unitarity_bound(spin, dim)
    if dimension.upper < least:
        raise ValueError(
            f"operator dimension {dimension} is below the unitarity bound {spell(least)} for "
            f"spin {spin} in {spell(dim)} dimensions; write an operator as DIMENSION,SPIN"
        )
    if spin == 0 and dimension.lower < least + NEAR_POLE:
        raise ValueError(
            f"operator dimension {dimension} reaches the unitarity bound {spell(least)}, "
            "where a scalar is free and is not exchanged; keep it above that"
        )
    return Interval(max(dimension.lower, least), dimension.upper)


def _require_low_is_listed(problem: Problem, operators: tuple[Exchange, ...]) -> None:
    """Refuse a `low` with a block that is not among the operators: the bounds would miss it.

    They never read `low`, which must be 1, or 1 + the known operators + O(z^gap). If it is not,
    the difference over z^gap grows as z -> 0. We compare it at a tiny z and at its square.
    """
    if problem.low == "1":
        return
    unknown = [each.dimension.lower for each in operators if each.weight is None]
    power = min([problem.gap, *unknown])
    decades = min(50, int(LOW_DIGITS / (2 * power)))
    m = mp(60 + int(2 * decades * power))

    blocks = []
    for operator, exchange in zip(problem.operators, operators, strict=True):
        if operator.weight is not None:
            X = max(operator.dimension.value, exchange.dimension.lower)
            blocks.append((X, operator.weight.value))
            for n in range(1, exchange.levels_below(power)):
                c = coefficient(X, exchange.spin, exchange.dim, n)
                blocks.append((X + 2 * n, c * operator.weight.value))

    def difference(z: Real) -> Real:
        listed = 1 + sum(m.convert(a) * sl2_block(m, z, m.convert(h)) for h, a in blocks)
        return abs(problem.value(m, problem.low, z) - listed) / z ** m.convert(power)

    tiny = m.mpf(10) ** -decades
    if not difference(tiny**2) <= 1.001 * difference(tiny) + 1e-30:
        raise ValueError(
            f"positivity needs low = {problem.low:.80} as blocks: give each block below the gap "
            f"{spell(problem.gap)} with --operator X=WEIGHT, and leave --low out"
        )
