"""The conformal block of identical scalars in d dimensions, as a series in radial coordinates.

Write z = 4 rho / (1 + rho)^2, and rho = r exp(i phi), rhobar = r exp(-i phi). A descendant at level
n with spin j adds a term r^(dimension + n) P_j(cos phi), where P_j is the Gegenbauer polynomial of
index nu = d/2 - 1, normalised to P_j(1) = 1. Only even n and even j occur:

    block = (4 r)^dimension  sum_n  r^n g_n,        g_n = sum_j B_nj P_j(cos phi).

The Casimir equation gives each level g_n from the two before it. docs/correlators.md derives this.
The series converges for |rho| < 1, which is the whole plane but for the cut z >= 1.

A level is an array of the coefficients of P_0, P_2, P_4, ... Its entries are Decimals, which have
any precision and are ten times quicker than mpmath's numbers.
"""

import decimal
import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import count

import numpy as np

from refcft._base.inputs import rounded
from refcft._base.precision import Real
from refcft._base.types import Array

MAX_LEVEL = 4000  # as estimated by `last_level`; the work grows as its square


def unitarity_bound(spin: int, dim: Real) -> Real:
    """The least dimension of an operator of this spin in a unitary theory.

    >>> unitarity_bound(0, 3), unitarity_bound(2, 3)
    (0.5, 3)
    """
    return spin + dim - 2 if spin else dim / 2 - 1


def require_no_pole(dimension: Fraction, spin: int, dim: Fraction) -> None:
    """Raise ValueError if the recursion would divide by zero.

    That happens at each pole of the block, and at a few other dimensions below the unitarity
    bound. On the bound itself, only the scalar's block has a pole.
    """
    for n in range(2, _last_singular_level(dimension, spin, dim) + 1, 2):
        spins = np.arange(max(spin - n, 0), spin + n + 1, 2).astype(object)
        if np.any(_casimir_difference(n, spins, dimension, spin, dim) == 0):
            raise ValueError(
                f"dimension = {rounded(dimension)} is a pole of the block of spin {spin}, or of "
                f"its recursion; use a nearby value, or one above the unitarity bound "
                f"{rounded(unitarity_bound(spin, dim))}"
            )


def last_level(rho: float, dim: Fraction, digits: int) -> float:
    """About where the series may stop, for this many digits. Level n is of size n^(dim - 2) rho^n.

    >>> last_level(0.1, 2, digits=30)
    30.0
    """
    if rho >= 1:
        return math.inf
    growth = (dim - 2) * math.log10(MAX_LEVEL)
    return (digits + growth) / -math.log10(max(rho, 1e-300))


def levels(dimension: Decimal, spin: int, dim: Decimal) -> Iterator[Array]:
    """The levels g_0, g_2, g_4, ... without end, at the precision of the current Decimal context.

    With E = r d/dr, the Casimir equation reads (C_0 - its value on the primary) g = 4 (U + nu V).
    C_0 is a number on each term, and U and V are two series that start one level later than g:

        (1 - r^2) V = r^2 E g,
        (1 - 2 r^2 cos(2 phi) + r^4) U = r^2 (cos(2 phi) E + sin(2 phi) d/dphi) g - r^4 E g.

    >>> g = levels(Decimal(1), 0, Decimal(3))
    >>> next(g).astype(float), next(g).astype(float)
    (array([1.]), array([0.33333333, 0.66666667]))
    """
    nu = dim / 2 - 1
    zeros = np.full(spin // 2 + 1, Decimal(0))
    g, U, V, from_before = zeros.copy(), zeros, zeros, zeros
    g[-1] += 1  # the primary
    for n in count(2, 2):
        yield g
        # Each level reaches one spin further than the last.
        g, U, V, from_before = (np.concatenate([x, zeros[:1]]) for x in (g, U, V, from_before))
        spins = np.arange(0, spin + n + 1, 2).astype(object)

        Eg = (dimension + n - 2) * g
        V = V + Eg
        U, from_before = _turned(2 * U + Eg, g, spins, nu) - from_before, U + Eg

        reached = slice(max(spin - n, 0) // 2, None)  # n steps lower the spin by n at most
        g = 4 * (U + nu * V)
        g[reached] /= _casimir_difference(n, spins[reached], dimension, spin, dim)


def series(
    x: Array, r2: Array, rho: float, dimension: Decimal, spin: int, dim: Decimal, digits: int
) -> Array:
    """The sum of r^(spin + n) g_n over all levels, which is a power series in x and r2.

    x, r2: (rho + rhobar) / 2 and rho rhobar, of shape (points,): Decimals, floats or complex.
    rho: the largest modulus of any rho or rhobar.
    digits: of the recursion. Levels are added until they are below the rounding of the sum.
    """
    is_decimal = x.dtype == object
    number: Callable[[Real], Real] = Decimal if is_decimal else float
    context = decimal.Context(digits, decimal.ROUND_HALF_EVEN, decimal.MIN_EMIN, decimal.MAX_EMAX)
    with decimal.localcontext(context):
        polynomials = _even_polynomials(x, r2, number(dim / 2 - 1))
        basis = np.array([next(polynomials)])  # row i is r^(spin + n) P_2i
        for _ in range(spin // 2):
            basis = np.vstack([r2 * basis, next(polynomials)])

        # |r^(spin + n) P_j| is at most rho^(spin + n), so the levels fall like a geometric series.
        negligible = number(1 - rho**2) / number(10) ** (digits if is_decimal else 16)
        last_singular = _last_singular_level(dimension, spin, dim)
        total = 0 * x
        for n, level in zip(count(0, 2), levels(dimension, spin, dim)):
            g = level if is_decimal else level.astype(float)
            total = total + g @ basis
            if n > max(last_singular, 0) and abs(g).sum() * number(rho) ** n < negligible:
                return total
            if n > 2 * MAX_LEVEL:
                break
            basis = np.vstack([r2 * basis, next(polynomials)])
    raise ArithmeticError("the block's series did not converge; use a point farther from z >= 1")


def _casimir_difference(n: int, j: Array, dimension: Real, spin: int, dim: Real) -> Array:
    """C_0 on the descendant (dimension + n, j), less its value on the primary."""
    return n * (2 * dimension + n - dim) + (j - spin) * (j + (spin + dim - 2))


def _last_singular_level(dimension: Real, spin: int, dim: Real) -> int:
    """Beyond this level, `_casimir_difference` is positive."""
    return math.floor(2 * (unitarity_bound(spin, dim) - dimension) + 2)


def _turned(f: Array, g: Array, j: Array, nu: Real) -> Array:
    """cos(2 phi) f + sin(2 phi) dg/dphi, which is 2 cos(phi) (cos(phi) f + sin(phi) dg/dphi) - f.

    The arrays hold the even spins j, and the last entries of f and g are zero. The rules are

        cos(phi) P_j       =   (1 - down_j) P_(j+1) +            down_j P_(j-1),
        sin(phi) dP_j/dphi = j (1 - down_j) P_(j+1) - (j + 2 nu) down_j P_(j-1).
    """
    raised = f + j * g
    lowered = f - (j + 2 * nu) * g
    odd = raised[:-1] + _times_down(lowered[1:], j[1:], nu)  # the spins 1, 3, 5, ...
    odd[1:] -= _times_down(raised[1:-1], j[1:-1], nu)  # down_0 is zero

    odd_lowered = _times_down(odd, j[1:] - 1, nu)
    even = np.concatenate([odd_lowered, f[-1:]])
    even[1:] += odd - odd_lowered
    return 2 * even - f


def _times_down(x: Real, j: Array | int, nu: Real) -> Real:
    """x down_j, where down_j = j / (2 j + 2 nu) is the share of P_(j-1) in cos(phi) P_j."""
    return x * j / (2 * j + 2 * nu)  # in this order, no step multiplies two long numbers


def _even_polynomials(x: Array, r2: Array, nu: Real) -> Iterator[Array]:
    """r^j P_j(cos phi) for j = 0, 2, 4, ..., from x = r cos(phi) and r2 = r^2."""
    before, current = 0 * x + 1, x
    yield before
    for j in count(1):
        down = _times_down(1, j, nu)
        before, current = current, (x * current - down * r2 * before) / (1 - down)
        if j % 2 == 1:
            yield current
