"""Thermal two-point functions g at beta = 1, as G = |z|^(2 Delta) g (sections 11 and 12.5)."""

from functools import lru_cache
from itertools import count

from refcft._base.precision import Context, Real

NEAR = 8  # images on each side that are summed one by one


def free_field(m: Context, z: Real, delta: Real) -> Real:
    """(11.12) on the line, and (12.6) at z = tau + i rho."""
    return abs(z) ** (2 * delta) * images(m, 2 * delta, z)


def cylinder(m: Context, z: Real, delta: Real) -> Real:
    """Any primary of a two-dimensional theory, (11.14)."""
    return (m.pi * z / m.sinpi(z)) ** (2 * delta)


def images(m: Context, s: Real, z: Real) -> Real:
    """The sum of |n - z|^-s over all integers n, for |z| < 1, continued in s.

    On the line it is zeta(s, z) + zeta(s, 1 - z). It converges only like a power, so the far images
    are expanded in Gegenbauer polynomials, |n - z|^-s = sum_k C_k(Re z / |z|) |z|^k n^(-s - k), and
    summed over n first. Odd k cancel between n and -n.
    """
    total = m.fsum(abs(n - z) ** -s for n in range(-NEAR, NEAR + 1))
    x, square = m.re(z), abs(z) ** 2
    before, term = 0, m.one  # C_k |z|^k
    for k, far in enumerate(_far_sums(m, m.convert(s))):
        total += 2 * term * far
        before, term = term, ((2 * k + s) * x * term - (k + s - 1) * square * before) / (k + 1)
    return total


@lru_cache(maxsize=64)
def _far_sums(m: Context, s: Real) -> list[Real]:
    """The sums of n^(-s - k) over n > NEAR, with zeros at odd k, for as long as they matter."""
    far = NEAR + m.dps // 2  # from here on, Euler-Maclaurin reaches the working precision
    powers = {n: m.mpf(n) ** -s for n in range(NEAR + 1, far + 1)}
    sums: list[Real] = []
    bound = m.one  # C_k(1), which bounds C_k
    while (p := s + len(sums)) < 2 or abs(bound * sums[-2] if sums else 1) > m.eps:
        small = m.eps / max(1, abs(bound))
        rest = _euler_maclaurin(m, p, far, powers[far], small) if far in powers else 0
        sums += [m.fsum(powers.values()) + rest, 0]
        powers = {n: power / n**2 for n, power in powers.items() if power * far > small}
        bound *= p * (p + 1) / (len(sums) * (len(sums) - 1))
    return sums


def _euler_maclaurin(m: Context, p: Real, N: int, power: Real, small: Real) -> Real:
    """The sum of n^-p over n > N, where power = N^-p."""
    total, factor = power * (N / (p - 1) - m.one / 2), power * p / (2 * N)
    for j in count(2, 2):
        term = m.bernoulli(j) * factor
        if abs(term) < small:
            return total
        total += term
        factor *= (p + j - 1) * (p + j) / (N * N * (j + 1) * (j + 2))
