"""A proof that a polynomial is not negative on 0 <= t <= 1.

Write it in Bernstein's form, p(t) = sum_i c_i C(n, i) t^i (1 - t)^(n - i). Each c_i multiplies
something positive, so p >= 0 if no c_i is negative. If one is, cut the interval in two and write p
in the same form on each part. The shorter a part, the nearer its c_i are to values of p.

Coefficients are Python integers in NumPy arrays, so that sums of them are exact.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from math import comb

import numpy as np

from refcft._base.precision import Context, Real, mp
from refcft._base.types import Array


def node_angles(m: Context, count: int) -> list[Real]:
    """The angles of Chebyshev's points t = (1 + cos(angle)) / 2, which we call the nodes."""
    return [m.pi * (2 * j + 1) / (2 * count) for j in range(count)]


def through(values: Array, bits: int) -> Array:
    """The coefficients of the polynomial with these values at the nodes, each right to within 2.

    values: integers below 2^bits in size.
    """
    matrix, matrix_bits = _from_values(len(values), bits)
    return (matrix @ values) >> matrix_bits


def dip(coefficients: Array) -> Fraction | None:
    """A point at which p < 0, give or take rounding; or None if p >= 0 on all of [0, 1].

    Every rounding lowers p, so None is a proof.

    >>> dip(np.array([100, -99, 100], dtype=object)), dip(np.array([100, -101, 100], dtype=object))
    (None, Fraction(1, 2))
    """
    parts = [(coefficients, Fraction(0), Fraction(1))]
    while parts:
        c, start, width = parts.pop()
        if c[0] < 0:
            return start
        if c[-1] < 0:
            return start + width
        for a, b in _undecided_in_floats(c):
            parts.append((_restricted(c, a, b), start + a * width, (b - a) * width))
    return None


def _undecided_in_floats(coefficients: Array) -> Iterator[tuple[Fraction, Fraction]]:
    """The parts of [0, 1] on which float64 cannot show that p >= 0.

    Floats are far quicker than long integers, and leave only slivers around the deepest minima.
    A sum of `count` products is wrong by less than count / 2^53 times the sum of their sizes.
    Lowering each coefficient by more than that, before each halving, outweighs all rounding.
    """
    count = len(coefficients)
    halve, rounding = _halving(count), (count + 4) / 2**52
    parts = [(coefficients.astype(float), 0, 1)]  # the part from index / cuts to (index + 1) / cuts
    while parts:
        c, index, cuts = parts.pop()
        if c.min() >= 0:
            continue
        left, right = halve @ (c - rounding * abs(c))
        start, middle, end = c[0], right[0], c[-1]
        # The whole is always cut once, so that the caller gets on.
        if cuts > 1 and min(start, middle, end) < 0:
            yield Fraction(index, cuts), Fraction(index + 1, cuts)
        else:
            parts += [(left, 2 * index, 2 * cuts), (right, 2 * index + 1, 2 * cuts)]


@lru_cache(maxsize=64)
def _halving(count: int) -> Array:
    """The two matrices that give the coefficients on the left half, and on the right half."""
    left = np.array([[comb(i, j) / 2**i for j in range(count)] for i in range(count)])
    return np.array([left, left[::-1, ::-1]])


def _restricted(c: Array, a: Fraction, b: Fraction) -> Array:
    """The coefficients on the part from a to b, rounded down."""
    up_to_b = _left_part(c, b)
    return _left_part(up_to_b[::-1], 1 - a / b)[::-1]


def _left_part(c: Array, t: Fraction) -> Array:
    """The coefficients on the part from 0 to t, by De Casteljau's repeated averages."""
    left = [c[0]]
    while len(c) > 1:
        c = c[:-1] + (c[1:] - c[:-1]) * t.numerator // t.denominator
        left.append(c[0])
    return np.array(left, dtype=object)


@lru_cache(maxsize=64)
def _from_values(count: int, bits: int) -> tuple[Array, int]:
    """The matrix from values to coefficients, and the power of 2 by which it is too large.

    It goes from values to a series in Chebyshev's polynomials T_k, and on to Bernstein's form.
    The second step magnifies the rounding of the first by less than 4^count.
    """
    matrix_bits, spare_bits = bits + 16, 2 * count
    m = mp((matrix_bits + spare_bits) // 3 + 10)
    cosines = [m.cospi(m.mpf(j) / (2 * count)) for j in range(4 * count)]
    scaled = np.array([int(m.ldexp(x, matrix_bits + spare_bits)) for x in cosines], dtype=object)
    k, j = np.ogrid[:count, :count]
    to_chebyshev = scaled[k * (2 * j + 1) % (4 * count)] * 2 // count
    to_chebyshev[0] //= 2

    degree = count - 1
    to_bernstein = np.array([_chebyshev(k, degree) for k in range(count)]).T
    matrix = to_bernstein @ to_chebyshev // _binomials(degree)[:, None]
    return matrix >> spare_bits, matrix_bits


def _chebyshev(k: int, n: int) -> Array:
    """The coefficients of t^i (1 - t)^(n - i) in T_k(2t - 1).

    T_k(2t - 1) = sum_i (-1)^(k-i) C(2k, 2i) t^i (1 - t)^(k-i). Multiply by (t + (1 - t))^(n-k).
    """
    terms = [(-1) ** (k - i) * comb(2 * k, 2 * i) for i in range(k + 1)]
    return np.convolve(np.array(terms, dtype=object), _binomials(n - k))


def _binomials(n: int) -> Array:
    return np.array([comb(n, i) for i in range(n + 1)], dtype=object)
