"""A block of d dimensions, on the line z = zbar, as a tower of SL(2) blocks.

An operator of dimension X and even spin gives

    g(z) = sum over n >= 0 of d_n k_(X + 2n)(z),        d_0 = 1.

With h = X/2, N = spin/2, nu = d/2 - 1, and (x)_n = x (x + 1) ... (x + n - 1),

    d_n = (h)_n / (4^n n! (X - nu)_n) * sum over r <= N of A_r / (h + r + 1/2)_n * sum over s of B_s

    A_r = C(N, r) (1/2)_r (N + nu)_r (h - N - nu)_(N-r) (h + r + 1/2)_(N-r)
          / ((h)_N (h - N - nu + 1/2)_N)

    B_s = C(n, s) C(r, s) s! (nu)_s (nu + 1/2 + s)_(n-s) (h - r + s)_(n-s) (h + s)_(n-s)
          / (X + n - 1/2 + s)_(n-s)

This is `oracles.blocks.diagonal_block`, whose weights are the A_r, with each 3F2 expanded in SL(2)
blocks; docs/positivity.md gives the steps. At or above the unitarity bound no factor is
negative, so d_n >= 0 for every n. That is what lets a proof stop after a few levels n.
"""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from refcft._base.precision import Real, intervals
from refcft.positivity.interval import ONE, Interval

SLICE = Fraction(1, 50)  # interval arithmetic overestimates a range, so a wide one is cut up
MAX_SLICES = 8


def coefficient(X: Real, spin: int, dim: Real, n: int) -> Real:
    """d_n. X and dim are both fractions, or both intervals of mpmath.

    >>> coefficient(Fraction(1), 0, Fraction(2), 1)
    Fraction(1, 96)
    """
    h, N, nu = X / 2, spin // 2, dim / 2 - 1
    half = dim**0 / 2  # as a number of the same kind

    total = 0
    for r in range(N + 1):
        A = math.comb(N, r) * _rising(half, r) * _rising(N + nu, r)
        A *= _rising(h - N - nu, N - r) * _rising(h + r + half, N - r)
        A /= _rising(h, N) * _rising(h - N - nu + half, N)
        for s in range(min(n, r) + 1):
            B = math.comb(n, s) * math.comb(r, s) * math.factorial(s) * _rising(nu, s)
            B *= _rising(nu + half + s, n - s) * _rising(h - r + s, n - s) * _rising(h + s, n - s)
            B /= _rising(X + n - half + s, n - s)
            total += A * B / _rising(h + r + half, n)
    return total * _rising(h, n) / (4**n * math.factorial(n) * _rising(X - nu, n))


@lru_cache(maxsize=1024)
def coefficient_range(dimension: Interval, spin: int, dim: Fraction | None, n: int) -> Interval:
    """An interval that holds d_n for every X in an interval.

    With dim = None the operator is one SL(2) block, and has no other level.
    """
    if n == 0:
        return ONE
    if dim is None:
        return Interval.around(Fraction(0))

    width = dimension.upper - dimension.lower
    slices = min(int(width / SLICE) + 1, MAX_SLICES)
    cuts = [dimension.lower + width * j / slices for j in range(slices + 1)]
    iv = intervals(30)
    d = Interval.around(dim).to_mpmath(iv)
    ranges = [
        Interval.from_mpmath(coefficient(Interval(*ends).to_mpmath(iv), spin, d, n))
        for ends in pairwise(cuts)
    ]
    return Interval(min(each.lower for each in ranges), max(each.upper for each in ranges))


def _rising(x: Real, n: int) -> Real:
    """(x)_n, as a number of the same kind as x."""
    return math.prod((x + k for k in range(n)), start=x**0)
