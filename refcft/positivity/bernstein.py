"""Polynomials on [0, 1] in Bernstein's form, p(t) = sum_i c_i C(n, i) t^i (1 - t)^(n - i).

The basis functions are positive and add up to 1, so p is never below its least coefficient.
Coefficients are Python integers in numpy arrays, so that sums of them are exact.
"""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import comb

import numpy as np

from refcft._base.precision import Context, Real, mp

MAX_HALVINGS = 400


def nodes(m: Context, count: int) -> list[Real]:
    """Chebyshev's points in (0, 1)."""
    return [(1 + m.cospi(m.mpf(2 * j + 1) / (2 * count))) / 2 for j in range(count)]


def through(values: list[int]) -> np.ndarray:
    """The polynomial with these values at the nodes. Each coefficient is right to within 2."""
    matrix, bits = _from_values(len(values), max(map(abs, values)).bit_length() // 512 + 1)
    return matrix @ np.array(values, dtype=object) >> bits


@lru_cache(maxsize=32)
def _from_values(count: int, size: int) -> tuple[np.ndarray, int]:
    """The matrix for values below 2^(512 size), in units of 2^-bits: to Chebyshev's basis, then on.

    The second step magnifies the rounding of the first by less than 4^count.
    """
    n, bits = count - 1, 512 * size + 3 * count + 8
    m = mp(bits // 3 + 10)
    cosines = [int(m.ldexp(m.cospi(m.mpf(j) / (2 * count)), bits)) for j in range(4 * count)]
    k, j = np.ogrid[:count, :count]
    series = np.array(cosines, dtype=object)[k * (2 * j + 1) % (4 * count)]
    series[1:] *= 2

    def chebyshev(k: int) -> np.ndarray:
        """T_k(2t - 1) = sum_i (-1)^(k-i) C(2k, 2i) t^i (1-t)^(k-i), times (t + (1-t))^(n-k)."""
        terms = np.array([(-1) ** (k - i) * comb(2 * k, 2 * i) for i in range(k + 1)], dtype=object)
        return np.convolve(terms, _binomials(n - k))

    powers = np.array([chebyshev(k) for k in range(count)]).T
    return powers @ series // (count * _binomials(n))[:, None], bits


@lru_cache(maxsize=512)
def _binomials(n: int) -> np.ndarray:
    return np.array([comb(n, i) for i in range(n + 1)], dtype=object)


def basis(count: int, t: Decimal) -> np.ndarray:
    """The values of the `count` basis functions at t."""
    rising, falling = (np.array([1] + [x] * (count - 1)).cumprod() for x in (t, 1 - t))
    return _binomials(count - 1) * rising * falling[::-1]


def dip(coefficients: np.ndarray) -> Fraction | None:
    """A point at which p < 0, give or take rounding, or None if p >= 0 on all of [0, 1].

    De Casteljau's averages split a polynomial in two, until no part has a negative coefficient.
    They are rounded down, so None is a proof.
    """
    parts = [(coefficients, Fraction(0), Fraction(1))]
    while parts:
        c, start, width = parts.pop()
        if min(c) >= 0:
            continue
        if min(c[0], c[-1]) < 0 or width * 2**MAX_HALVINGS < 1:
            return start if c[0] < 0 else start + width
        averages = [c]
        for _ in c[1:]:
            averages.append((averages[-1][:-1] + averages[-1][1:]) >> 1)
        left = np.array([row[0] for row in averages], dtype=object)
        right = np.array([row[-1] for row in reversed(averages)], dtype=object)
        parts += [(left, start, width / 2), (right, start + width / 2, width / 2)]
    return None
