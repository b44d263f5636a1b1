"""Thermal two-point functions g at beta = 1, as G = |z|^(2 Delta) g (sections 11 and 12.5).

The real part of z is the distance in Euclidean time, and its imaginary part that in space.
"""

from functools import lru_cache
from itertools import count

from refcft._base.precision import Context, Real
from refcft.oracles.moduli import modulus, modulus_squared

NEAR = 8  # an image is near if it lies within this many times |z|
MAX_DISTANCE = 100  # in space; the work grows in proportion


def free_field(m: Context, z: Real, delta: Real, zbar: Real | None = None) -> Real:
    """The sum of a free propagator over its thermal images: (11.12) and (12.6)."""
    return modulus(m, z, zbar) ** (2 * delta) * images(m, 2 * delta, z, zbar)


def cylinder(m: Context, z: Real, delta: Real, zbar: Real | None = None) -> Real:
    """Any primary of a two-dimensional theory, (11.14)."""
    return modulus_squared(m, lambda z: m.pi * z / m.sinpi(z), z, zbar) ** delta


def images(m: Context, s: Real, z: Real, zbar: Real | None = None) -> Real:
    """The sum of |n - z|^-s over all integers n, continued in s.

    On the line it is zeta(s, z) + zeta(s, 1 - z), with Hurwitz's zeta function. mpmath's takes 3 to
    13 times as long as the following, which holds off the line too.

    The near images are added one by one. A far one is expanded in Gegenbauer polynomials,

        |n - z|^-s = sum_k C_k(Re z / |z|) |z|^k n^(-s - k),

    and the sum over n is done first, once for all z. Odd k cancel between n and -n.
    """
    if zbar is None:
        return _images(m, s, m.re(z), m.im(z) ** 2, unit=1)
    if abs(m.im(z)) > MAX_DISTANCE:
        raise ValueError(
            f"|Im z| is above {MAX_DISTANCE}, the limit of this sum; use a smaller one"
        )
    time, space_squared = m.re(z + zbar) / 2, -m.re((z - zbar) ** 2) / 4
    time -= m.nint(time)  # the sum has period 1
    return _images(m, s, time, space_squared, unit=int(abs(m.im(z))) + 2)


def _images(m: Context, s: Real, time: Real, space_squared: Real, unit: int) -> Real:
    """The sum of ((n - time)^2 + space_squared)^(-s/2). The length `unit` is at least |z|."""
    last_near = NEAR * unit
    if space_squared == 0:
        near = m.fsum(abs(n - time) ** -s for n in range(-last_near, last_near + 1))
    else:
        squares = ((n - time) ** 2 + space_squared for n in range(-last_near, last_near + 1))
        near = m.fsum(square ** (-s / 2) for square in squares)

    x, r2 = time / unit, (time**2 + space_squared) / unit**2
    far = m.zero
    before, gegenbauer = m.zero, m.one  # C_k |z / unit|^k, at k - 1 and at k
    for k, power_sum in enumerate(_far_sums(m, m.convert(s), unit)):
        far += gegenbauer * power_sum
        following = ((2 * k + s) * x * gegenbauer - (k + s - 1) * r2 * before) / (k + 1)
        before, gegenbauer = gegenbauer, following
    return near + 2 * far * m.mpf(unit) ** -s


@lru_cache(maxsize=64)
def _far_sums(m: Context, s: Real, unit: int) -> list[Real]:
    """The sums of (n / unit)^(-s - k) over the far n > 0, while they matter; zero at odd k."""
    last = NEAR * unit + m.dps // 2  # beyond it, Euler-Maclaurin reaches the working precision
    powers = {n: (m.mpf(n) / unit) ** -s for n in range(NEAR * unit + 1, last + 1)}
    largest_gegenbauer = m.one  # C_k(1)
    sums = []
    for k in count(0, 2):
        negligible = m.eps / max(1, abs(largest_gegenbauer))
        total = m.fsum(powers.values())
        if last in powers:
            total += _euler_maclaurin(m, s + k, last, powers[last], negligible)
        sums += [total, 0]
        if s + k >= 2 and abs(largest_gegenbauer * total) <= m.eps:
            break
        powers = {
            n: power * unit**2 / n**2 for n, power in powers.items() if power * last > negligible
        }
        largest_gegenbauer *= (s + k) * (s + k + 1) / ((k + 1) * (k + 2))
    return sums


def _euler_maclaurin(m: Context, p: Real, N: int, power: Real, negligible: Real) -> Real:
    """The sum of power (n / N)^-p over n > N: an integral, half a term, and Bernoulli's series."""
    total = power * (N / (p - 1) - m.one / 2)
    derivative = power * p / (2 * N)  # the (j - 1)-th at n = N, over -j!
    for j in count(2, 2):
        term = m.bernoulli(j) * derivative
        if abs(term) < negligible:
            break
        total += term
        derivative *= (p + j - 1) * (p + j) / (N * N * (j + 1) * (j + 2))
    return total
