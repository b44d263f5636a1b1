"""The window: the least and the greatest G(z), and unknown weight, that positivity allows."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from refcft._base.inputs import Number, integer, spell
from refcft._base.text import shortened, table
from refcft._base.types import Array
from refcft.oracles.cases import Case
from refcft.positivity.assumptions import Assumptions, assumptions_of, in_words
from refcft.positivity.certificate import MAX_CONSTRAINTS, Certificate, Proof, Target
from refcft.positivity.interval import LOWER, ONE, UPPER, Interval, outward
from refcft.positivity.places import Points, float_places, place, read_points
from refcft.positivity.programme import Programme
from refcft.problem import Problem

CONSTRAINTS = 16
USUAL_Z = [f"0.{n}" for n in range(1, 10)]
USUAL_IM_TAU = ["1", "1.25", "1.5", "2", "3"]  # Z(1/t) = Z(t) gives the rest
GAP_ROUNDING = 1e-12  # 2 * delta + 1, if worked out in float64, may be this much too large
SAME_POINT = Fraction(1, 10**14)  # relative
WIDE = 0.01  # a half-width above the accuracy that arXiv:2604.18686 claims for its method


class NotUnitary(ArithmeticError):
    """It is proven that no unitary theory meets the inputs. This is no failure of the search."""


class WeightBounds(NamedTuple):
    """The proven interval for the weight of an operator that was listed with none.

    `upper` is infinite if no bound was found.

    >>> problem = Problem(delta=1, gap=4, operators={2: None})
    >>> [weight] = bound(problem, constraints=4).weights
    >>> weight.dimension, weight.lower < 2 < weight.upper
    (2.0, True)
    """

    dimension: float
    spin: int
    lower: float
    upper: float


@dataclass(frozen=True, eq=False, repr=False)
class Window:
    """lower <= G <= upper, for every unitary G that meets the problem's inputs.

    at: the points, exactly. For a torus they are Im tau, and the bounds are on Z.
    lower, upper: arrays with an entry for each point. `upper` is infinite if no bound was found.
    weights: the bounds on each unknown weight, in the problem's order.
    certificates: what proves all these; `save` writes them out.

    >>> bound(Problem(delta="1/8", gap=1, anchors={"0.3": "1.0933"}), at="1/2", constraints=4)
    z    lower        upper        half-width
    0.5  1.189...     1.189...     0.0...%
    Proven if G is a sum of blocks with positive weights, as for four identical operators
    in the vacuum of a unitary theory (a thermal correlator is not), and
      delta is exactly 0.125
      no operator has a dimension between 0 and 1
      G(0.3) is in [1.09325, 1.09335]
    """

    problem: Problem
    at: tuple[Fraction, ...]
    lower: Array
    upper: Array
    weights: tuple[WeightBounds, ...]
    certificates: tuple[Certificate, ...]

    @property
    def z(self) -> Array:
        """The points in float64."""
        return np.array(self.at, dtype=float)

    @property
    def half_width(self) -> Array:
        """Relative to the middle of the window. It is 1 where there is no upper bound."""
        ratio = self.lower / self.upper
        return (1 - ratio) / (1 + ratio)

    @property
    def assumptions(self) -> str:
        """What the bounds rest on, with the intervals that stood for the inputs."""
        return in_words(self.problem)

    @property
    def advice(self) -> str:
        """If the bounds are wide, what input would narrow them. If not, empty text."""
        return " ".join(filter(None, [self._advice_on_anchors(), self._advice_on_gap()]))

    def columns(self) -> dict[str, list]:
        """The bounds on G for a table, rounded outward."""
        return {
            self.problem.variable: list(self.z),
            "lower": [_ten_digits(x, ROUND_FLOOR) for x in self.lower],
            "upper": [_ten_digits(x, ROUND_CEILING) for x in self.upper],
            "half-width": [f"{100 * x:.2g}%" if x < 0.995 else None for x in self.half_width],
        }

    def weight_columns(self) -> dict[str, list]:
        """The same for the unknown weights."""
        return {
            "dimension": [each.dimension for each in self.weights],
            "spin": [each.spin for each in self.weights],
            "least weight": [_ten_digits(each.lower, ROUND_FLOOR) for each in self.weights],
            "greatest weight": [_ten_digits(each.upper, ROUND_CEILING) for each in self.weights],
        }

    def __str__(self) -> str:
        """The whole window, with its advice and its assumptions."""
        parts = []
        if self.at:
            parts.append(table(self.columns()))
        if self.weights:
            parts.append(table(self.weight_columns()))
        return "\n".join(filter(None, [*parts, self.advice, self.assumptions]))

    def __repr__(self) -> str:
        return shortened(str(self))

    def _advice_on_anchors(self) -> str:
        if not self.at or self.half_width.max() <= WIDE:
            return ""
        # Of points that tie, as those with no upper bound do, take the nearest to z = 1/2.
        z, _ = float_places(self.problem, self.z)
        width, _, widest = max(zip(self.half_width.round(9), z.round(12), self.z, strict=True))
        extent = f"spans +-{width:.1%}" if width < 1 else "has no useful upper end"
        return (
            f"The inputs do not fix the answer: at {self.problem.variable} = {widest:.10g} the "
            f"window {extent}. It is widest there, so a further anchor there would help most."
        )

    def _advice_on_gap(self) -> str:
        gap = self.problem.gap
        if all(weight.dimension < float(gap) for weight in self.weights):
            return ""
        return (
            f"The gap {spell(gap)} is where the unlisted operators begin, so they can stand in for "
            "an unknown one that is not below it. For a lower bound on its weight, raise the gap."
        )


def bound(
    problem: Problem | Case, at: Points | None = None, constraints: Number = CONSTRAINTS
) -> Window:
    """The proven window for G at each point, and for each unknown weight.

    problem: a Problem, or a case of the catalogue.
    at: a point or a list of them; z, or Im tau for a torus. By default there are a few, or none if
        a weight is unknown.
    constraints: the number of points at which crossing is imposed. More is tighter and slower.

    Raises ValueError if positivity does not apply, and ArithmeticError if it proves that no
    unitary correlator meets the inputs.

    >>> from refcft import case
    >>> window = bound(case("ising2d-ssss"), at=["1/2"], constraints=4)
    >>> bool(window.lower[0] < 2**0.25 < window.upper[0])
    True
    """
    if isinstance(problem, Case):
        problem = problem.problem
    window, _ = solve(problem, at, constraints)
    return window


def solve(problem: Problem, at: Points | None, constraints: Number) -> tuple[Window, Programme]:
    """The window, and the programme that found it."""
    given = assumptions_of(problem)
    has_unknowns = any(operator.weight is None for operator in given.operators)
    if at is None and not has_unknowns:
        at = USUAL_IM_TAU if problem.is_modular else USUAL_Z
    points = read_points(problem, () if at is None else at)
    if not points and not has_unknowns:
        raise ValueError("there is nothing to bound; give a point, or an operator with no weight")
    count = integer(constraints, "constraints", 1, MAX_CONSTRAINTS)
    _require_possible_gap(problem, given)

    programme = Programme(given, count)
    proofs = [programme.best_proof(target) for target in _targets(problem, points)]
    return window_from(problem, points, [proof for proof in proofs if proof]), programme


def window_from(problem: Problem, at: tuple[Fraction, ...], proofs: list[Proof]) -> Window:
    """The window that these proofs give. With none, G >= 1 and no weight is negative."""
    lower, upper = _Side(LOWER, proofs), _Side(UPPER, proofs)

    lowers, uppers = [], []
    for point in at:
        z, factor = place(problem, point)
        least, most = _rounded_ends(lower.on_G(z.lower), upper.on_G(z.upper), factor, floor=1)
        lowers.append(least)
        uppers.append(most)

    weights = []
    for index, (dimension, weight, spin) in enumerate(problem.operators):
        if weight is None:
            ends = _rounded_ends(lower.on_weight(index), upper.on_weight(index), ONE, floor=0)
            weights.append(WeightBounds(float(dimension.value), spin, *ends))

    certificates = tuple(proof.certificate for proof in proofs)
    return Window(problem, at, np.array(lowers), np.array(uppers), tuple(weights), certificates)


class _Side:
    """All the LOWER bounds that have been proven, or all the UPPER ones.

    Multiplying by the sign turns an upper bound into a lower one, so one rule serves both.
    """

    def __init__(self, sign: int, proofs: list[Proof]) -> None:
        self.sign = sign
        worst_first = sorted(proofs, key=lambda proof: sign * proof.bound)
        self.bounds = {proof.certificate.target: proof.bound for proof in worst_first}
        self.points = sorted(sign * z for side, z, _ in self.bounds if side == sign and z)

    def on_G(self, z: Fraction) -> Fraction | None:
        """G increases, so the nearest lower bound on the left holds, or upper one on the right."""
        usable = bisect_right(self.points, self.sign * z)
        if usable == 0:
            return None
        return self.bounds[Target(self.sign, self.sign * self.points[usable - 1])]

    def on_weight(self, index: int) -> Fraction | None:
        """The bound on the weight of the operator with this index, if one was proven."""
        return self.bounds.get(Target(self.sign, unknown=index))


def _rounded_ends(
    lower: Fraction | None, upper: Fraction | None, factor: Interval, floor: int
) -> tuple[float, float]:
    """Two bounds times a factor. None is no bound, and `floor` is one that needs no proof."""
    if lower is None or lower < floor:
        lower = Fraction(floor)
    if upper is None:
        return outward(lower * factor.lower, LOWER), math.inf
    if upper < lower:
        raise NotUnitary(
            "no unitary correlator meets these inputs; check the gap and the other inputs, "
            "or give the values a larger uncertainty"
        )
    return outward(lower * factor.lower, LOWER), outward(upper * factor.upper, UPPER)


def _targets(problem: Problem, at: tuple[Fraction, ...]) -> list[Target]:
    """The bounds to look for. Going down in z lets each search start from the last.

    Points that differ only by rounding, as the floats 0.3 and 1 - 0.7 do, share their bounds.
    """
    groups: list[Interval] = []
    for z in sorted((place(problem, point).z for point in at), reverse=True):
        if groups and z.lower > groups[-1].upper * (1 - SAME_POINT):
            groups[-1] = Interval(z.lower, groups[-1].upper)
        else:
            groups.append(z)

    targets = []
    for z in groups:
        targets += [Target(LOWER, z.lower), Target(UPPER, z.upper)]
    for index, operator in enumerate(problem.operators):
        if operator.weight is None:
            targets += [Target(LOWER, unknown=index), Target(UPPER, unknown=index)]
    return targets


def _require_possible_gap(problem: Problem, given: Assumptions) -> None:
    """The theorem of Mazac and Paulos, arXiv:1803.10233. A few crossing points see it roughly."""
    lightest = min([given.gap, *(operator.dimension.lower for operator in given.operators)])
    largest = 2 * given.delta + 1
    if lightest <= largest + GAP_ROUNDING:
        return
    if problem.is_modular:
        raise NotUnitary(
            f"no unitary theory has no state below dimension {spell(problem.gap)}: "
            f"the gap is at most c/8 + 1/2 = {spell(largest / 2)}"
        )
    raise NotUnitary(
        f"no unitary correlator has nothing below dimension {spell(lightest)}: "
        f"the largest gap is the free fermion's, 2 delta + 1 = {spell(largest)}"
    )


def _ten_digits(x: float, rounding: str) -> str:
    return f"{Context(prec=10, rounding=rounding).plus(Decimal(x)):g}"
