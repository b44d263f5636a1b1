"""Exact correlators that arXiv:2604.18686 does not treat, to measure errors against.

Off the line, u = z zbar and v = (1 - z)(1 - zbar). A formula that holds only on the line ignores
zbar, and has no scalar gap or twist.
"""

from collections.abc import Callable
from fractions import Fraction
from math import comb
from typing import NamedTuple

from refcft._base.precision import Context, Real
from refcft.oracles import minimal

Formula = Callable[[Context, Real, Real], Real]  # of the arithmetic, z and zbar

TWO = Fraction(2)


class Correlator(NamedTuple):
    """A solution of crossing (1.4), with G = 1 + O(z^gap).

    scalar_gap, twist: the least dimension of a scalar, and the least twist of the rest.
    """

    name: str
    delta: Fraction
    gap: Fraction
    G: Formula
    scalar_gap: Fraction | None = None
    twist: Fraction | None = None


def _u_and_v(m: Context, z: Real, zbar: Real, power: Fraction) -> tuple[Real, Real]:
    exponent = m.convert(power)
    return m.re(z * zbar) ** exponent, m.re((1 - z) * (1 - zbar)) ** exponent


# Generalised free fields, and what can be made of them


def power(n: int, delta: Fraction) -> Correlator:
    """phi^n, with phi a generalised free boson of dimension delta."""

    def G(m: Context, z: Real, zbar: Real) -> Real:
        u, v = _u_and_v(m, z, zbar, delta)
        total = 0
        for j in range(n + 1):  # the lines that join the points 1 and 3
            for k in range(n + 1 - j):  # and those that join 1 and 4
                ways = comb(n, j) * comb(n - j, k)
                total += ways**2 * u**j * (u / v) ** k
        return total

    gap = 2 * delta if delta > 0 else 2 * n * delta
    return Correlator(f"boson({float(delta)})^{n}", n * delta, gap, G, gap, gap)


def free_field(delta: Fraction, sign: Fraction) -> Correlator:
    """A generalised free boson (sign 1), a fermion (sign -1), or a mixture of the two."""

    def G(m: Context, z: Real, zbar: Real) -> Real:
        u, v = _u_and_v(m, z, z, delta)
        return 1 + m.convert(sign) * u + u / v

    gap = 2 * delta + 1 if sign == -1 else 2 * delta
    return Correlator(f"free({float(delta)}, {float(sign)})", delta, gap, G)


def bilinear(delta: Fraction, n: int) -> Correlator:
    """The sum of the squares of n free bosons. Its dimension is delta."""

    def G(m: Context, z: Real, zbar: Real) -> Real:
        u, v = _u_and_v(m, z, zbar, delta / 2)
        return 1 + u**2 + (u / v) ** 2 + 4 * (u + u / v + u**2 / v) / n

    return Correlator(f"bilinear({float(delta)}, {n})", delta, delta, G, delta, delta)


# Two dimensions. The stress tensor has twist zero, and dimension two.


def vertex(delta: Fraction) -> Correlator:
    """cos(alpha X) of a free boson: the three ways to pair opposite charges."""

    def G(m: Context, z: Real, zbar: Real) -> Real:
        u, v = _u_and_v(m, z, zbar, delta)
        return (v + (1 + u * u) / v) / 2

    gap = min(4 * delta, TWO)
    return Correlator(f"vertex({float(delta)})", delta, gap, G, gap, Fraction(0))


def degenerate(t: Fraction) -> Correlator:
    """(7.2) at any t: phi_12 of M(m, m + 1) if t = m / (m + 1), and phi_21 if t is its inverse."""

    def G(m: Context, z: Real, zbar: Real) -> Real:
        return minimal.phi12(m, z, m.convert(t), zbar)

    # The lightest scalar is phi_13, or else the stress tensor times its conjugate.
    scalar_gap = min(4 * t - 2, Fraction(4))
    name = f"degenerate({t})"
    return Correlator(name, (3 * t - 2) / 2, min(scalar_gap, TWO), G, scalar_gap, Fraction(0))


def su2(level: Fraction) -> Correlator:
    """The trace of the spin-1/2 field of the SU(2) WZW model."""

    def G(m: Context, z: Real, zbar: Real) -> Real:
        k = m.convert(level)
        left, right = minimal.su2_blocks(m, z, k), minimal.su2_blocks(m, zbar, k)

        def channel(row: int) -> Real:
            """Each of the two SU(2) tensors has norm 1, and their overlap is 1/2."""
            (a, b), (c, d) = left[row, :], right[row, :]
            return a * c + b * d + (a * d + b * c) / 2

        return m.re(channel(0) + minimal.triplet_weight(m, k) * channel(1))

    gap = 4 / (level + 2)
    return Correlator(f"su2({float(level)})", 3 * gap / 8, gap, G, gap, Fraction(0))


# Finite temperature: G = z^(2 delta) g(z), with g(z) = g(1 - z)


def thermal_free(delta: Fraction) -> Correlator:
    """A generalised free field: the sum over its images."""

    def G(m: Context, z: Real, zbar: Real) -> Real:
        s = m.convert(2 * delta)
        return z**s * (m.zeta(s, z) + m.zeta(s, 1 - z))

    return Correlator(f"thermal_free({float(delta)})", delta, 2 * delta, G)


def thermal_2d(delta: Fraction, nome: Fraction = Fraction(0)) -> Correlator:
    """A primary on the cylinder or, if the nome is not 0, a vertex operator on a torus."""

    def G(m: Context, z: Real, zbar: Real) -> Real:
        distance = m.sinpi(z) / m.pi
        if nome:
            q = m.convert(nome)
            distance = m.jtheta(1, m.pi * z, q) / (m.pi * m.jtheta(1, 0, q, 1))
        return (z / distance) ** m.convert(2 * delta)

    return Correlator(f"thermal_2d({float(delta)}, {float(nome)})", delta, TWO, G)


def thermal_massive(mass: Fraction) -> Correlator:
    """A free field in three dimensions with a thermal mass, as in the O(N) model at large N."""

    def G(m: Context, z: Real, zbar: Real) -> Real:
        distances = [abs(n - z) for n in range(-100, 101)]  # exp(-100 mass) is below rounding
        return z * m.fsum(m.exp(-m.convert(mass) * r) / r for r in distances)

    return Correlator(f"thermal_massive({float(mass)})", Fraction(1, 2), Fraction(1), G)


# New correlators from old


def _least(a: Fraction | None, b: Fraction | None) -> Fraction | None:
    return None if a is None or b is None else min(a, b)


def product(a: Correlator, b: Correlator) -> Correlator:
    """The product of fields of two decoupled theories."""

    def G(m: Context, z: Real, zbar: Real) -> Real:
        return a.G(m, z, zbar) * b.G(m, z, zbar)

    gap = min(a.gap, b.gap, a.gap + b.gap)
    spins = _least(a.scalar_gap, b.scalar_gap), _least(a.twist, b.twist)
    return Correlator(f"{a.name} * {b.name}", a.delta + b.delta, gap, G, *spins)


def total(a: Correlator, copies: int) -> Correlator:
    """The normalised sum of decoupled copies of a field. Its mixed terms are those of a boson."""
    free = power(1, a.delta)

    def G(m: Context, z: Real, zbar: Real) -> Real:
        return (a.G(m, z, zbar) + (copies - 1) * free.G(m, z, zbar)) / copies

    spins = _least(a.scalar_gap, free.scalar_gap), _least(a.twist, free.twist)
    return Correlator(f"{copies} copies of {a.name}", a.delta, min(a.gap, free.gap), G, *spins)
