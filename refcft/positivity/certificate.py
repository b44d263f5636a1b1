"""A bound's certificate, and its proof. Nothing here depends on how the certificate was found.

Take z <= 1/2, a sign s and any numbers y, the multipliers. On functions F, define the functional

    omega[F] = s F(z) - sum_j y_j (F(z_j) - w(z_j) F(1 - z_j)) - sum_a y_a F(z_a),

where w is the factor in crossing and z_a are the anchors. On G the middle sum vanishes. Suppose

    omega[k_h] >= 0       for all h >= gap,
    omega[k_h] >= y_on    for every h that level n of the listed operator o may have.

Then omega gives at least Y_o = sum_n d_n y_on on the operator's block: the levels that have no
multiplier lie above the gap, and add nothing negative. Applying omega to G block by block,

    s G(z) >= omega[1] + sum_a y_a G(z_a) + sum_o Y_o c_o.

A term with an unknown weight c_o may be dropped if Y_o >= 0. To bound such a weight and not G,
leave s F(z) out of omega, and add s c_o to both sides.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

from refcft._base.inputs import integer, spell
from refcft.positivity import bernstein
from refcft.positivity.assumptions import Assumptions, assumptions_of
from refcft.positivity.blocks import OUTERMOST, FixedFunctional, Functional, Piece, Tables, pieces
from refcft.positivity.interval import LOWER, UPPER, outward
from refcft.positivity.places import HALF, crossing_factor
from refcft.problem import Problem

MAX_CONSTRAINTS = 32
MAX_DIGITS = 150
MAX_LEVELS = 64
MAX_TAIL = 10**5  # the dimension by which the outermost blocks must have taken over


class Target(NamedTuple):
    """What is bounded, and from which side.

    sign: LOWER or UPPER.
    z: the point, in (0, 1/2], for a bound on G(z).
    unknown: for a bound on a weight instead, the index of its operator.
    """

    sign: int
    z: Fraction | None = None
    unknown: int | None = None


@dataclass(frozen=True, repr=False)
class Certificate:
    """The multipliers that prove one bound.

    target: what is bounded.
    crossing: the pairs z_j, y_j.
    anchors: y_a, for each anchor of the problem.
    operators: for each operator of the problem, its y_on for the levels n = 0, 1, ...
    digits: how closely the proof must follow the blocks.

    >>> Certificate(Target(LOWER, z=Fraction(1, 2)), (), (), (), digits=20)
    <certificate of a lower bound on G(0.5), from 0 crossing points>
    """

    target: Target
    crossing: tuple[tuple[Fraction, Fraction], ...]
    anchors: tuple[Fraction, ...]
    operators: tuple[tuple[Fraction, ...], ...]
    digits: int

    def __post_init__(self) -> None:
        """Refuse what the proof does not cover."""
        sign, z, unknown = self.target
        if sign not in (LOWER, UPPER):
            raise ValueError("a certificate needs a sign of 1 or -1")
        if (z is None) == (unknown is None):
            raise ValueError("a certificate needs either a point z or an unknown weight")
        if z is not None and not 0 < z <= HALF:
            raise ValueError("a certificate needs z in (0, 1/2]")
        if not all(1 - OUTERMOST <= point < HALF for point, _ in self.crossing):
            raise ValueError(f"a certificate's crossing points lie in [{1 - OUTERMOST}, 1/2)")
        integer(len(self.crossing), "the number of crossing points", 0, MAX_CONSTRAINTS)
        for levels in self.operators:
            integer(len(levels), "an operator's number of levels", 1, MAX_LEVELS)
        integer(self.digits, "a certificate's digits", 10, MAX_DIGITS)

    def __repr__(self) -> str:
        sign, z, unknown = self.target
        side = "a lower" if sign == LOWER else "an upper"
        name = f"the weight of operator {unknown}" if z is None else f"G({spell(z)})"
        return f"<certificate of {side} bound on {name}, from {len(self.crossing)} crossing points>"


class Proof(NamedTuple):
    """A certificate that has been checked, and the exact bound that it gives."""

    certificate: Certificate
    bound: Fraction


class Dip(ArithmeticError):
    """The proof fails, because the functional is too small at the point t of a piece."""

    def __init__(self, piece: Piece, t: Fraction) -> None:
        h = piece.dimension(float(t))
        super().__init__(f"a certificate fails: its functional is not positive near h = {h:.6g}")
        self.piece, self.t = piece, t


def verify(problem: Problem, certificate: Certificate) -> float:
    """The bound that a certificate proves, rounded outward; or ArithmeticError.

    It is a bound on the certificate's target: a weight, or G on the line, even for a torus.

    With no multipliers at all, omega[g] = g(z) is positive on every block, and G(z) >= 1:

    >>> verify(Problem(delta=1, gap=2), Certificate(Target(LOWER, z=HALF), (), (), (), digits=20))
    1.0
    """
    proof = Prover(assumptions_of(problem), certificate.digits).prove(certificate)
    return outward(proof.bound, certificate.target.sign)


class Prover:
    """Checks certificates for one problem. They share its tables of blocks, and nothing else."""

    def __init__(self, given: Assumptions, digits: int) -> None:
        self.given = given
        self.tables = Tables(digits)
        self.crossing_factor = cache(partial(crossing_factor, given.delta, digits=digits + 12))

    def prove(self, certificate: Certificate) -> Proof:
        """Check both conditions on omega, and work out the bound; or raise ArithmeticError."""
        if certificate.target.unknown not in (None, *range(len(self.given.operators))):
            raise ValueError("a certificate bounds the weight of an operator that is not listed")
        omega = self._functional(certificate)
        self._check_above_gap(omega)
        for operator, multipliers in zip(self.given.operators, certificate.operators, strict=True):
            if len(multipliers) < operator.levels_below(self.given.gap):
                raise ArithmeticError("a certificate fails: it omits a descendant below the gap")
            for n, y in enumerate(multipliers):
                dimensions, _ = operator.level(n)
                self._check({**omega, None: -y}, pieces(dimensions))
        return Proof(certificate, self._bound(certificate))

    def _functional(self, certificate: Certificate) -> Functional:
        """omega. Terms at one point are added exactly, so that rounding meets no cancellation."""
        sign, z, _ = certificate.target
        omega: dict[Fraction | None, Fraction] = defaultdict(Fraction)
        if z is not None:
            omega[z] += sign
        for z, y in certificate.crossing:
            omega[z] -= y
            omega[1 - z] += y * self.crossing_factor(z).lower
        for anchor, y in zip(self.given.anchors, certificate.anchors, strict=True):
            # G increases, so the anchor's least value is a bound on its right, and its greatest
            # value is one on its left. These are one point unless the anchor's z is irrational.
            omega[anchor.z.upper if y >= 0 else anchor.z.lower] -= y
        return {z: c for z, c in omega.items() if c != 0}

    def _check_above_gap(self, omega: Functional) -> None:
        """omega[k_h] >= 0 for all h >= gap: piece by piece, until the tail is plainly positive."""
        outermost_first = sorted(((z, c) for z, c in omega.items() if z), reverse=True)
        terms = [(_log(abs(c)), c > 0, _log_rho(z)) for z, c in outermost_first]
        end = self.given.gap
        covered: list[Piece] = []
        while not _tail_is_positive(terms, float(end)):
            if end > MAX_TAIL:
                self._check(omega, covered)  # to say where it fails first
                raise ArithmeticError(
                    "a certificate fails: its functional is not positive at large h"
                )
            covered.append(Piece(end, 2 * end))
            end *= 2
        self._check(omega, covered)

    def _check(self, functional: Functional, covered: list[Piece]) -> None:
        """Show that a functional is not negative on the blocks of these pieces, or raise Dip.

        Let its coefficients be scaled so that their sizes add up to at most 1. Its value then
        differs from its polynomial by less than 1.1 / 10^digits, and rounding adds under
        0.01 / 10^digits. So it is enough that the polynomial stays above 2 / 10^digits.
        """
        if all(c >= 0 for c in functional.values()):
            return
        bits = self.tables.bits
        scaled = _scaled(functional, bits)
        allowance = (2 << bits) // 10**self.tables.digits
        for piece in covered:
            values = self.tables.on(piece).apply(scaled)
            t = bernstein.dip(bernstein.through(values, bits + 1) - allowance)
            if t is not None:
                raise Dip(piece, t)

    def _bound(self, certificate: Certificate) -> Fraction:
        """The right side of the last inequality above, at its worst over the inputs, times s."""
        sign, z, unknown = certificate.target
        total = Fraction(0 if z is None else sign)
        for z, y in certificate.crossing:
            total += self.crossing_factor(z).worst(y) - y
        for anchor, y in zip(self.given.anchors, certificate.anchors, strict=True):
            total += anchor.G.worst(y) - y

        for index, operator in enumerate(self.given.operators):
            Y = Fraction(sign if index == unknown else 0)
            for n, y in enumerate(certificate.operators[index]):
                _, c = operator.level(n)
                Y += c.worst(y)
            if operator.weight is not None:
                total += operator.weight.worst(Y)
            elif Y < 0:
                raise ArithmeticError(
                    "a certificate fails: its functional is not positive on an unknown operator"
                )
        return sign * total


def _scaled(functional: Functional, bits: int) -> FixedFunctional:
    """In fixed point, and scaled so that the sizes of the coefficients add up to at most 1."""
    denominator = math.lcm(*(c.denominator for c in functional.values()))
    integers = {z: c.numerator * (denominator // c.denominator) for z, c in functional.items()}
    size = sum(abs(c) for c in integers.values())
    return {z: (c << bits) // size for z, c in integers.items()}


def _tail_is_positive(terms: list[tuple[float, bool, float]], h: float) -> bool:
    """Whether, from dimension h on, the positive terms outweigh the negative ones.

    terms: for each c g(z), from the largest z down: log |c|, whether c > 0, and log rho.

    A term is c (4 rho)^h F, with 1 <= F < 1.07. As h grows, a term loses against every term before
    it. So it is enough that no partial sum is negative now. Negative terms are counted 1.1 times,
    which covers F and the rounding.
    """
    total = 0.0
    for log_c, is_positive, log_rho in terms:
        log_size = log_c - terms[0][0] + h * (log_rho - terms[0][2])
        if is_positive:
            total += math.exp(min(log_size, 600))
        else:
            total -= 1.1 * math.exp(min(log_size, 700))
        if total < 0:
            return False
    return True


def _log(x: Fraction) -> float:
    """Even beyond the range of float64."""
    return math.log(x.numerator) - math.log(x.denominator)


def _log_rho(z: Fraction) -> float:
    return _log(z) - 2 * math.log(1 + math.sqrt(1 - z))
