"""The block as a function of its dimension h, and polynomials that are provably close to it.

With rho = z / (1 + sqrt(1 - z))^2, a quadratic transformation gives

    k_h(z) = (4 rho)^h F(h),      F(h) = 2F1(1/2, h; h + 1/2; rho^2).

In the series for F, |(h)_n / (h + 1/2)_n| <= 1 if Re h >= 0. So |F| <= (1 - rho^2)^(-1/2) there,
and F >= 1 for real h. We work with the scaled block (3/4)^h k_h(z) = (3 rho)^h F(h). For z <= 3/4
it is therefore analytic, and less than 1.1 in modulus, on the whole right half-plane.

Numbers here are in fixed point: the integer N stands for N / 2^bits.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from refcft._base.precision import Context, Real, mp
from refcft._base.types import Array
from refcft.oracles.blocks import rho
from refcft.positivity.bernstein import node_angles
from refcft.positivity.interval import Interval

OUTERMOST = Fraction(3, 4)  # no block is taken at a larger z; here rho = 1/3
GUARD_BITS = 56  # beyond the digits that are claimed. All rounding spoils fewer than 40 of them
KEPT_POINTS = 160  # by each table: more than one functional can use

# {z: c} is the functional that sends a function g to the sum of c g(z). The key None stands for a
# term c that does not depend on g.
Functional = Mapping[Fraction | None, Fraction]
FixedFunctional = Mapping[Fraction | None, int]  # the same with each c in fixed point


class Piece(NamedTuple):
    """The dimensions h = start (stop / start)^t for 0 <= t <= 1."""

    start: Fraction
    stop: Fraction

    def dimension(self, t: float) -> float:
        """h at t, in float64."""
        return float(self.start) * float(self.stop / self.start) ** t

    def count(self, digits: int) -> int:
        """An even number n of nodes at which interpolation in t is good to 1.1 / 10^digits.

        In u = log h, the half-plane is the strip |Im u| < pi/2, and Cauchy's estimate bounds the
        n-th derivative over n! by 1.1 (2/pi)^n. At Chebyshev's points on a length L, Lagrange's
        remainder is at most 2 (L/4)^n times that. The 1/2 below is more than log10(2).
        """
        length = math.log1p(max(float(self.stop / self.start - 1), 1e-100))
        enough = (digits + 1 / 2) / math.log10(2 * math.pi / length)
        return 2 * math.ceil(enough / 2)


def pieces(dimensions: Interval) -> list[Piece]:
    """Pieces that cover an interval. Each ends at twice its start, or sooner.

    >>> [(int(start), int(stop)) for start, stop in pieces(Interval(Fraction(1), Fraction(5)))]
    [(1, 2), (2, 4), (4, 5)]
    """
    start, stop = dimensions
    found = []
    while 2 * start < stop:
        found.append(Piece(start, 2 * start))
        start *= 2
    return [*found, Piece(start, stop)]


class Tables:
    """The tables of one accuracy, each made when it is first wanted."""

    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.bits = math.ceil(digits * math.log2(10)) + GUARD_BITS
        self._made: dict[Piece, Table] = {}

    def on(self, piece: Piece) -> "Table":
        """The table of a piece."""
        if piece not in self._made:
            halved = self._made.get(Piece(piece.start / 2, piece.stop / 2))
            self._made[piece] = Table(piece, piece.count(self.digits), self.bits, halved)
        return self._made[piece]

    def fixed(self, functional: Functional) -> FixedFunctional:
        """A functional in fixed point."""
        return {z: (c.numerator << self.bits) // c.denominator for z, c in functional.items()}


class Table:
    """The scaled block at the nodes of one piece, for any z.

    halved: the table whose dimensions are half of these, if there is one. It saves time.
    """

    def __init__(self, piece: Piece, count: int, bits: int, halved: "Table | None") -> None:
        self.piece, self.count, self.bits, self._halved = piece, count, bits, halved
        m = _arithmetic(bits)
        start, ratio = m.convert(piece.start), m.convert(piece.stop / piece.start)
        self._nodes, self._barycentric = _chebyshev_nodes(count, bits)
        if halved:
            self._dimensions: list[Real] = [2 * h for h in halved._dimensions]
        else:
            self._dimensions = [start * ratio ** m.ldexp(t, -bits) for t in self._nodes]
        self._power = lru_cache(KEPT_POINTS)(self._new_power)
        self._block = lru_cache(KEPT_POINTS)(self._new_block)

    def apply(self, functional: FixedFunctional) -> Array:
        """What a functional gives on the scaled block, at each node."""
        total = np.zeros(self.count, dtype=object)
        for z, c in functional.items():
            total += c * self._block(z)
        return total >> self.bits

    def interpolation(self, t: Fraction) -> Array:
        """The numbers by which to multiply values at the nodes, to get the value at t."""
        distances = (t.numerator << self.bits) // t.denominator - self._nodes
        shares = (self._barycentric << self.bits) // distances
        return (shares << self.bits) // shares.sum()

    def _new_block(self, z: Fraction | None) -> Array:
        """(3 rho)^h F(h). For z = None it is (3/4)^h, which is the constant 1 scaled alike."""
        power = self._power(z)
        if z is None:
            return power
        rho_powers = _rho_powers(z, self.bits)
        needed = np.count_nonzero((rho_powers * max(power)) >> self.bits)
        F = (self._series[:, :needed] @ rho_powers[:needed]) >> self.bits
        return (power * F) >> self.bits

    def _new_power(self, z: Fraction | None) -> Array:
        """(3 rho)^h. A squaring at most doubles the error, and there are at most 32 in a row."""
        if self._halved:
            return self._halved._power(z) ** 2 >> self.bits
        m = _arithmetic(self.bits)
        rate = _log_of_base(z, self.bits)
        return _to_fixed(m, [m.exp(rate * h) for h in self._dimensions], self.bits)

    @cached_property
    def _series(self) -> Array:
        """The coefficient of rho^(2n) in F: a row for each node, and a column for each n.

        None exceeds 1, and rho^2 <= 1/9. So the terms left out add up to about one unit.
        """
        one = 1 << self.bits
        h = _to_fixed(_arithmetic(self.bits), self._dimensions, self.bits)
        terms = [np.full(self.count, one, dtype=object)]
        for n in range(_series_length(self.bits) - 1):
            numerator = (2 * n + 1) * (h + n * one)
            denominator = (n + 1) * (2 * h + (2 * n + 1) * one)
            terms.append(terms[n] * numerator // denominator)
        return np.array(terms).T


def _arithmetic(bits: int) -> Context:
    """mpmath, with twelve digits more than the fixed point has."""
    return mp(math.ceil(bits * math.log10(2)) + 12)


def _to_fixed(m: Context, numbers: list[Real], bits: int) -> Array:
    return np.array([int(m.ldexp(x, bits)) for x in numbers], dtype=object)


def _series_length(bits: int) -> int:
    return math.ceil(bits / math.log2(9)) + 1


@lru_cache(maxsize=64)
def _chebyshev_nodes(count: int, bits: int) -> tuple[Array, Array]:
    """The nodes t, and their weights in the barycentric formula for interpolation."""
    m = _arithmetic(bits)
    angles = node_angles(m, count)
    nodes = [(1 + m.cos(angle)) / 2 for angle in angles]
    weights = [(-1) ** j * m.sin(angle) for j, angle in enumerate(angles)]
    return _to_fixed(m, nodes, bits), _to_fixed(m, weights, bits)


@lru_cache(maxsize=KEPT_POINTS)
def _log_of_base(z: Fraction | None, bits: int) -> Real:
    m = _arithmetic(bits)
    if z is None:
        return m.log(m.mpf(3) / 4)
    return m.log(3 * rho(m, m.convert(z)))


@lru_cache(maxsize=KEPT_POINTS)
def _rho_powers(z: Fraction, bits: int) -> Array:
    """1, rho^2, rho^4, ..."""
    m = _arithmetic(bits)
    square = int(m.ldexp(rho(m, m.convert(z)) ** 2, bits))
    powers = [1 << bits]
    while len(powers) < _series_length(bits):
        powers.append((powers[-1] * square) >> bits)
    return np.array(powers, dtype=object)
