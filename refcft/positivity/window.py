"""The window: the least and the greatest G(z) that positivity allows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from refcft._base.inputs import Number, integer, rounded, spell
from refcft._base.precision import FLOAT_DIGITS, intervals
from refcft.oracles.cases import Case
from refcft.positivity.assumptions import fold, loose_span, points, ratio, require_positivity, span
from refcft.positivity.certificate import (
    LOWER,
    MAX_CONSTRAINTS,
    UPPER,
    Certificate,
    outward,
    verify,
)
from refcft.positivity.programme import Programme
from refcft.problem import Problem

CONSTRAINTS = 16
GAP_ROUNDING = 1e-12  # 2 * delta + 1, if worked out in float64, may be this much too large
WIDE = 0.01  # a half-width above the accuracy that arXiv:2604.18686 claims for its method


class WeightBounds(NamedTuple):
    """The proven interval for the weight of an operator that was given with none."""

    dimension: float
    spin: int
    lower: float
    upper: float


@dataclass(frozen=True, eq=False)
class Window:
    """lower <= G(z) <= upper for every unitary G that meets the problem's inputs."""

    problem: Problem
    at: tuple[Fraction, ...]
    lower: np.ndarray
    upper: np.ndarray  # infinite where no bound was found
    certificates: tuple[Certificate, ...]
    weights: tuple[WeightBounds, ...] = ()

    @property
    def assumptions(self) -> str:
        """What the bounds rest on, with the intervals that were used for the inputs."""

        def between(ends: tuple[Fraction, Fraction]) -> str:
            return f"from {rounded(ends[0], 16)} to {rounded(ends[1], 16)}"

        problem = self.problem
        lines = [
            "Proven if G is a four-point function of identical operators in a unitary theory, with",
            f"  delta = {spell(problem.delta)} and gap = {spell(problem.gap)}",
        ]
        lines += [f"  G({spell(z)}) {between(loose_span(G))}" for z, G in problem.anchors]
        for h, a, _ in problem.operators:
            assert a is not None
            lines.append(f"  dimension {between(span(h))}, weight {between(loose_span(a))}")
        return "\n".join(lines)

    @property
    def z(self) -> np.ndarray:
        return np.array(self.at, dtype=float)

    @property
    def half_width(self) -> np.ndarray:
        """Relative to the middle of the window. It is 1 where there is no upper bound."""
        share = self.lower / self.upper
        return (1 - share) / (1 + share)

    @property
    def advice(self) -> str:
        """Where the window is wide, one line on the anchor that is most wanted."""
        # Of points that tie, as those with no upper bound do, take the nearest to 1/2.
        width, _, z = max(zip(self.half_width.round(9), map(fold, self.at), self.z, strict=True))
        if width <= WIDE:
            return ""
        extent = f"spans +-{width:.1%}" if width < 1 else "has no useful upper end"
        return (
            f"The inputs do not fix the answer: at z = {z:.10g} the window {extent}. "
            "It is widest there, so a further anchor there would help most."
        )


def bound(problem: Problem | Case, at: Iterable[Number], constraints: int = CONSTRAINTS) -> Window:
    """The proven window at each z, from crossing at `constraints` points. More is tighter.

    Raises ArithmeticError if it proves that no unitary correlator meets the inputs.
    """
    if isinstance(problem, Case):
        problem = problem.problem
    return solve(problem, at, constraints)[0]


def solve(problem: Problem, at: Iterable[Number], constraints: int) -> tuple[Window, Programme]:
    require_positivity(problem)
    at, constraints = points(at), integer(constraints, "constraints", 1, MAX_CONSTRAINTS)
    # Mazac and Paulos, arXiv:1803.10233. A few crossing points see this limit only roughly.
    lowest = min([problem.gap, *(span(h)[0] for h, _, _ in problem.operators)])
    if lowest > (largest := 2 * problem.delta + 1) + GAP_ROUNDING:
        raise ArithmeticError(
            f"no unitary correlator has nothing below dimension {spell(lowest)}: "
            f"the largest gap is the free fermion's, 2 delta + 1 = {spell(largest)}"
        )
    programme = Programme(problem, constraints)
    found = (
        programme.certificate(z, sign)
        for z in sorted(set(map(fold, at)), reverse=True)
        for sign in (LOWER, UPPER)
    )
    return proven(problem, at, filter(None, found)), programme


def proven(
    problem: Problem, at: tuple[Fraction, ...], certificates: Iterable[Certificate]
) -> Window:
    """The window that these certificates prove. With none it is 1 <= G <= infinity."""
    ends = {fold(z): {LOWER: 1.0, UPPER: math.inf} for z in at}
    used = []
    for certificate in certificates:
        end, sign = ends.setdefault(certificate.z, {LOWER: 1.0, UPPER: math.inf}), certificate.sign
        end[sign] = sign * max(sign * end[sign], sign * verify(problem, certificate))
        used.append(certificate)
        if end[LOWER] > end[UPPER]:
            raise ArithmeticError(
                f"no unitary correlator meets these inputs with delta = {spell(problem.delta)} and "
                f"gap = {spell(problem.gap)}; check them, or give the values a larger uncertainty"
            )
    iv = intervals(FLOAT_DIGITS + 5)
    lower, upper = (
        np.array([outward(ratio(iv, problem, z, fold(z)) * ends[fold(z)][s], s) for z in at])
        for s in (LOWER, UPPER)
    )
    return Window(problem, at, lower, upper, tuple(used))
