"""A bound's certificate, and its proof. Nothing here depends on how the certificate was found.

For z <= 1/2, a sign s and any multipliers y, define a functional on functions g:

    omega[g] = s g(z) - sum_j y_j (g(z_j) - w(z_j) g(1 - z_j)) - sum_a y_a g(z_a),

where w is the weight in crossing and z_a are the folded anchors. On G the middle sum vanishes. If
omega[k_h] >= 0 for all h >= gap, and omega[k_h] >= y_o for every h that a known operator o may
have, then omega[G] >= omega[1] + sum_o y_o a_o, and so

    s G(z) >= omega[1] + sum_o y_o a_o + sum_a y_a G(z_a).
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from refcft._base.inputs import integer
from refcft._base.precision import Context, Real, intervals, mp
from refcft.positivity import bernstein
from refcft.positivity.assumptions import (
    HALF,
    exact,
    fold,
    loose_span,
    ratio,
    require_positivity,
    span,
)
from refcft.positivity.blocks import GUARD, OUTERMOST, STRIDE, Piece, pieces, polynomial, rho
from refcft.problem import Problem

LOWER, UPPER = 1, -1
MAX_CONSTRAINTS = 32
MAX_DIGITS = 150
MAX_TAIL = 10**5  # the dimension by which the outermost block must have taken over
Terms = dict[Any, Real]  # {z: c} is the sum of c g(z); the key None stands for 1 in place of g(z)


@dataclass(frozen=True)
class Certificate:
    z: Fraction
    sign: int  # LOWER or UPPER
    crossing: tuple[tuple[Fraction, Fraction], ...]  # z_j and y_j
    anchors: tuple[Fraction, ...]  # y_a
    operators: tuple[Fraction, ...]  # y_o
    digits: int  # how closely the proof must follow the blocks

    def __post_init__(self) -> None:
        """Refuse what the proof does not cover."""
        if not 0 < self.z <= HALF or self.sign not in (LOWER, UPPER):
            raise ValueError("a certificate needs z in (0, 1/2] and a sign of 1 or -1")
        if not all(1 - OUTERMOST <= z < HALF for z, _ in self.crossing):
            raise ValueError(f"a certificate's crossing points lie in [{1 - OUTERMOST}, 1/2)")
        integer(len(self.crossing), "the number of crossing points", 0, MAX_CONSTRAINTS)
        integer(self.digits, "a certificate's digits", 10, MAX_DIGITS)


class Unproven(ArithmeticError):
    """The proof fails at point t of a piece: that of a known operator, or (None) above the gap."""

    def __init__(self, operator: int | None, piece: Piece, t: Fraction) -> None:
        h = float(piece.dimension(mp(15), float(t)))
        super().__init__(f"a certificate fails: its functional is not positive near h = {h:.6g}")
        self.operator, self.piece, self.t = operator, piece, t


@lru_cache(maxsize=16)
def verify(problem: Problem, certificate: Certificate) -> float:
    """The bound on G(z) that a certificate proves, rounded outward; or ArithmeticError."""
    require_positivity(problem)
    digits = certificate.digits
    m = mp(digits + 2 * GUARD)
    omega = functional(m, problem, certificate)
    start = problem.gap
    while not _tail_is_positive(m, omega, start):
        if start > MAX_TAIL:
            raise ArithmeticError("a certificate fails: its functional is not positive at large h")
        _prove(m, omega, None, Piece(start, STRIDE * start), digits)
        start *= STRIDE
    for index, (dimension, _, _) in enumerate(problem.operators):
        for piece in pieces(*span(dimension)):
            y = m.convert(certificate.operators[index])
            _prove(m, {**omega, None: -y}, index, piece, digits)
    return outward(_value(intervals(digits + 2 * GUARD), problem, certificate), certificate.sign)


def functional(m: Context, problem: Problem, certificate: Certificate) -> Terms:
    """omega. Terms at one point are added exactly, so that rounding meets no cancellation."""
    inner: Terms = defaultdict(Fraction, {certificate.z: Fraction(certificate.sign)})
    outer: Terms = defaultdict(Fraction)
    for z, y in certificate.crossing:
        inner[z] -= y
        outer[z] += y
    for anchor, y in zip(problem.anchors, certificate.anchors, strict=True):
        inner[fold(anchor.at)] -= y
    mirrored = {1 - z: exact(m, y) * ratio(m, problem, z, 1 - z) for z, y in outer.items() if y}
    return {z: exact(m, y) for z, y in inner.items() if y} | mirrored


def _tail_is_positive(m: Context, omega: Terms, h: Fraction) -> bool:
    """Whether, from h on, the outermost block outweighs all the negative terms.

    Relative to it, each of them is at most (rho / rho_outermost)^h / sqrt(1 - rho^2), which
    falls with h. The factor 2 is room for rounding.
    """
    negative = [(rho(m, z), c) for z, c in omega.items() if z and c < 0]
    if not negative:
        return True
    top = max(filter(None, omega))
    edge, power = rho(m, top), m.convert(h)
    return omega[top] > 2 * sum(-c * (r / edge) ** power / m.sqrt(1 - r * r) for r, c in negative)


def _prove(m: Context, terms: Terms, operator: int | None, piece: Piece, digits: int) -> None:
    """Show that the terms add up to something non-negative on the blocks of a piece.

    Let their coefficients be scaled so that their moduli add up to 1. The sum then differs from
    its polynomial by less than 1.1 / 10^digits, and rounding adds under 0.01 / 10^digits.
    So it is enough that the polynomial stays above 2 / 10^digits.
    """
    if all(c >= 0 for c in terms.values()):
        return
    size, unit = sum(map(abs, terms.values())), 10 ** (digits + GUARD)
    total = sum(int(c / size * unit) * polynomial(z, piece, digits) for z, c in terms.items())
    if (t := bernstein.dip(total - 2 * unit * 10**GUARD)) is not None:
        raise Unproven(operator, piece, t)


def _value(iv: Context, problem: Problem, certificate: Certificate) -> Real:
    """The right side of the last inequality above, at its worst over the inputs, times s."""

    def least(y: Fraction, ends: tuple[Fraction, Fraction]) -> Real:
        return exact(iv, min(y * end for end in ends))

    total = sum(functional(iv, problem, certificate).values(), iv.zero)
    for y, (_, weight, _) in zip(certificate.operators, problem.operators, strict=True):
        total += least(y, loose_span(weight))
    for y, (z, G) in zip(certificate.anchors, problem.anchors, strict=True):
        total += least(y, loose_span(G)) * ratio(iv, problem, fold(z), z)
    return certificate.sign * total


def outward(interval: Real, sign: int) -> float:
    """The nearest float below (LOWER) or above (UPPER) all of an interval."""
    end = (sign * interval).a
    x = float(end)
    return sign * (x if x <= end else math.nextafter(x, -math.inf))
