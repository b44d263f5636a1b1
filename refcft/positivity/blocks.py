"""The block as a function of its dimension h, and polynomials that are provably close to it.

With rho = z / (1 + sqrt(1 - z))^2, a quadratic transformation gives

    k_h(z) = (4 rho)^h F(h),      F(h) = 2F1(1/2, h; h + 1/2; rho^2).

In the series for F, |(h)_n / (h + 1/2)_n| <= 1 if Re h >= 0. So |F| <= (1 - rho^2)^(-1/2) there,
and F >= 1 for real h. We work with the scaled block (3/4)^h k_h(z) = (3 rho)^h F(h). For z <= 3/4
it is therefore analytic, and less than 1.1 in modulus, on the whole right half-plane.
"""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from refcft._base.precision import Context, Real, mp
from refcft.positivity import bernstein

OUTERMOST = Fraction(3, 4)  # no block is taken at a larger z; here rho = 1/3
GUARD = 6  # digits beyond those claimed, which absorb all rounding
STRIDE = 4  # the largest ratio of the ends of a piece


class Piece(NamedTuple):
    """The dimensions h = start (stop / start)^t with t in [0, 1]."""

    start: Fraction
    stop: Fraction

    def dimension(self, m: Context, t: Real) -> Real:
        return m.convert(self.start) * m.convert(self.stop / self.start) ** t

    def count(self, digits: int) -> int:
        """The number n of nodes at which interpolation in t is good to 1.1 / 10^digits.

        In u = log h, the half-plane is the strip |Im u| < pi/2, and Cauchy's estimate bounds the
        n-th derivative over n! by 1.1 (2/pi)^n. At Chebyshev's points on a length L, Lagrange's
        remainder is at most 2 (L/4)^n times that. The 1/2 below is more than log10(2).
        """
        length = math.log1p(max(float(self.stop / self.start - 1), 1e-100))
        return math.ceil((digits + 1 / 2) / math.log10(2 * math.pi / length))


def pieces(start: Fraction, stop: Fraction) -> list[Piece]:
    """Pieces that cover the dimensions from start to stop."""
    if stop <= STRIDE * start:
        return [Piece(start, stop)]
    return [Piece(start, STRIDE * start), *pieces(STRIDE * start, stop)]


def rho(m: Context, z: Fraction) -> Real:
    return m.convert(z) / (1 + m.sqrt(m.convert(1 - z))) ** 2


@lru_cache(maxsize=4096)
def polynomial(z: Fraction | None, piece: Piece, digits: int) -> np.ndarray:
    """The scaled block on a piece, as Bernstein coefficients in units of 10^-(digits + GUARD).

    With z = None, the constant 1 stands in place of k_h(z).
    """
    m, one = mp(digits + 2 * GUARD), 10 ** (digits + 2 * GUARD)
    dimensions, series = _series(piece, digits)
    r = m.one / 4 if z is None else rho(m, z)
    square, rate = 0 if z is None else int(r * r * one), m.log(3 * r)
    powers = accumulate(series[0, 1:], lambda power, _: power * square // one, initial=one)
    F = series @ np.array(list(powers), dtype=object) // (one * 10**GUARD)
    return bernstein.through([int(m.exp(rate * h) * f) for h, f in zip(dimensions, F, strict=True)])


@lru_cache(maxsize=256)
def _series(piece: Piece, digits: int) -> tuple[list[Real], np.ndarray]:
    """The nodes h, and at each the coefficients of F in rho^2, in units of 10^-(digits + 2 GUARD).

    No coefficient exceeds 1 and rho^2 <= 1/9, so the terms left out add up to less than a unit.
    """
    m, one = mp(digits + 2 * GUARD), 10 ** (digits + 2 * GUARD)
    dimensions = [piece.dimension(m, t) for t in bernstein.nodes(m, piece.count(digits))]
    h = np.array([int(h * one) for h in dimensions], dtype=object)
    terms = [np.full(len(h), one, dtype=object)]
    for n in range(math.ceil(math.log(one, 9))):
        terms.append(
            terms[n] * (2 * n + 1) * (h + n * one) // ((n + 1) * (2 * h + (2 * n + 1) * one))
        )
    return dimensions, np.array(terms).T
