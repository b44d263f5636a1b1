"""Conformal blocks of identical scalars, to any precision. Each tends to z^dimension at z = zbar.

radial.py holds the algorithm, which works for every block at every point. On the line, a unitary
block is also a short sum of hypergeometric functions. That is far quicker at many digits, and it
reaches z = 1, where the radial series stalls.
"""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import numpy as np

from refcft._base.inputs import Number, integer, within
from refcft._base.points import Point
from refcft._base.precision import Context, Formula, Real, mp
from refcft.oracles import radial
from refcft.problem import MAX_DIMENSION, MAX_SPIN

MAX_BLOCK_DIMENSION = 1000


def sl2_block(m: Context, z: Real, h: Real) -> Real:
    """k_h(z) = z^h 2F1(h, h; 2h; z), for h > 0."""
    return z**h * m.hyp2f1(h, h, 2 * h, z)


def read_operator(dimension: Number, spin: Number, dim: Number) -> tuple[Fraction, int, Fraction]:
    """The labels of a block as exact numbers, or ValueError if there is no such block.

    >>> read_operator("1.5", 0, 3)
    (Fraction(3, 2), 0, Fraction(3, 1))
    """
    exact_dim = within(dim, "dim", 2, MAX_DIMENSION)
    exact_dimension = within(dimension, "dimension", -MAX_DIMENSION, MAX_BLOCK_DIMENSION)
    exact_spin = integer(spin, "spin", 0, MAX_SPIN)
    if exact_spin % 2 == 1:
        raise ValueError(f"spin = {spin} is odd; identical scalars exchange only even spins")
    radial.require_no_pole(exact_dimension, exact_spin, exact_dim)
    return exact_dimension, exact_spin, exact_dim


def route(point: Point, dimension: Fraction, spin: int, dim: Fraction, digits: int) -> Formula:
    """The block at a point as a function of the arithmetic, by the quicker route that holds there.

    It raises ValueError if the radial series is needed, and would take too long.
    """

    def diagonal(m: Context) -> Real:
        z = m.convert(point.middle)
        return diagonal_block(m, z, m.convert(dimension), spin, m.convert(dim))

    def series(m: Context) -> Real:
        return radial_block(m, *point.cross_ratios(m), m.convert(dimension), spin, m.convert(dim))

    has_closed_form = point.on_line and dimension >= radial.unitarity_bound(spin, dim)
    if has_closed_form and 5 * point.middle <= 4:
        return diagonal

    largest = max(float(abs(rho(mp(15), z))) for z in point.cross_ratios(mp(15)))
    needed = radial.last_level(largest, dim, digits + 20)  # `settled` works with 20 more
    # Beyond z = 4/5 each 3F2 must be continued, which is slower than the series at a large spin.
    if has_closed_form and needed > min(spin**2, radial.MAX_LEVEL):
        return diagonal
    if needed > radial.MAX_LEVEL:
        raise ValueError(
            f"at {point!s:.60}, |rho| = {largest:.6g} is too near 1 for {digits} digits; "
            "use fewer digits, or a point farther from the cut z >= 1"
        )
    return series


def rho(m: Context, z: Real) -> Real:
    """The radial coordinate, for which z = 4 rho / (1 + rho)^2. `m` may be NumPy.

    >>> float(rho(np, 0.75))
    0.3333333333333333
    """
    return z / (1 + m.sqrt(1 - z)) ** 2


def radial_block(m: Context, z: Real, zbar: Real, dimension: Real, spin: int, dim: Real) -> Real:
    """The block from its radial series, for conjugate z and zbar or for both in (0, 1)."""

    def as_decimal(x: Real) -> Decimal:
        return Decimal(m.nstr(m.re(x), m.dps))

    first, second = rho(m, z), rho(m, zbar)
    x, r2 = (first + second) / 2, m.re(first * second)
    largest = float(max(abs(first), abs(second)))
    [total] = radial.series(
        np.array([as_decimal(x)]),
        np.array([as_decimal(r2)]),
        largest,
        as_decimal(dimension),
        spin,
        as_decimal(dim),
        m.dps,
    )
    return 4**spin * (16 * r2) ** ((dimension - spin) / 2) * m.convert(Fraction(total))


def diagonal_block(m: Context, z: Real, dimension: Real, spin: int, dim: Real) -> Real:
    """A unitary block at z = zbar in (0, 1): a sum of spin/2 + 1 functions 3F2.

    With h = dimension / 2, nu = dim / 2 - 1 and X = z^2 / (1 - z), it is

        X^h sum_r weight_r 3F2(h - nu, h, h + r; h + r + 1/2, dimension - nu; -X / 4).
    """
    X = z**2 / (1 - z)
    x, terms = -X / 4, _diagonal_terms(m, dimension, spin, dim)
    total = m.fsum(weight * _hyper(m, upper, lower, x) for weight, upper, lower in terms)
    return X ** (dimension / 2) * total


@lru_cache(maxsize=256)
def _diagonal_terms(
    m: Context, dimension: Real, spin: int, dim: Real
) -> list[tuple[Real, list[Real], list[Real]]]:
    """The weight and the parameters of each 3F2. The weights add up to 1."""
    h, n, nu, half = dimension / 2, spin // 2, m.convert(dim) / 2 - 1, m.one / 2
    rising = m.rf  # a (a + 1) ... (a + n - 1)
    norm = rising(h + half, n) / (rising(h, n) * rising(h - n - nu + half, n))
    terms = []
    for r in range(n + 1):
        numerator = rising(half, r) * rising(n + nu, r) * rising(h - n - nu, n - r)
        weight = norm * m.binomial(n, r) * numerator / rising(h + half, r)
        terms.append((weight, [h - nu, h, h + r], [h + r + half, dimension - nu]))
    return terms


def _hyper(m: Context, upper: list[Real], lower: list[Real], x: Real) -> Real:
    """The function 3F2. mpmath is slow near x = -1, where the series alternates.

    There we sum it by the acceleration of Cohen, Rodriguez Villegas and Zagier.
    """
    if not 9 < -10 * x < 13:  # that is, unless x is from -1.3 to -0.9
        return m.hyper(upper, lower, x)
    size = m.dps + int(upper[-1])
    terms = [m.one]
    with m.extradps(size):  # beyond -1 the terms grow, and cancel
        for k in range(4 * size):
            ratio = m.fprod(a + k for a in upper) / m.fprod(b + k for b in [*lower, 1])
            terms.append(terms[-1] * ratio * x)
        return m.cohen_alt().update(terms)[0]
