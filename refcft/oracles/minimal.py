"""Two-dimensional minimal models (sections 7 and 8.2). x = |z|, y = |1 - z| and F is 2F1."""

from functools import lru_cache, partial

from refcft._base.precision import Context, Real
from refcft.oracles.moduli import distances, modulus_squared


def _gamma_ratio(m: Context, x: Real) -> Real:
    """Gamma(x) / Gamma(1 - x)."""
    return m.gamma(x) * m.rgamma(1 - x)


@lru_cache(maxsize=64)
def structure_constant(m: Context, t: Real) -> Real:
    """N of (7.4) and (7.7): the squared coefficient of phi_{1,3} in phi_{1,2} x phi_{1,2}."""
    square = (_gamma_ratio(m, 2 - 2 * t) / (2 * t - 1)) ** 2
    return -square * _gamma_ratio(m, t) * _gamma_ratio(m, 3 * t - 1)


def phi12(m: Context, z: Real, t: Real, zbar: Real | None = None) -> Real:
    """The field phi_{1,2} of M(p, q), with t = p/q and Delta = (3t - 2)/2: (7.2), (7.3).

    It exchanges two Virasoro families, those of the identity and of phi_{1,3}.
    """

    def F_squared(a: Real, b: Real, c: Real) -> Real:
        return modulus_squared(m, partial(m.hyp2f1, a, b, c), z, zbar)

    x, y = distances(m, z, zbar)
    identity = y ** (2 - 3 * t) * F_squared(1 - t, 2 - 3 * t, 2 - 2 * t)
    phi13 = y**t * x ** (4 * t - 2) * F_squared(t, 3 * t - 1, 2 * t)
    return identity + structure_constant(m, t) * phi13


def unitary_series(m: Context, z: Real, index: Real, zbar: Real | None = None) -> Real:
    """M(index, index + 1)."""
    return phi12(m, z, index / (index + 1), zbar)


def lee_yang(m: Context, z: Real, zbar: Real | None = None) -> Real:
    """M(2, 5), (7.5)-(7.7)."""
    return phi12(m, z, m.mpf(2) / 5, zbar)


def tricritical_spin(m: Context, z: Real, zbar: Real | None = None) -> Real:
    """The field phi_{2,2} of M(4, 5), for which the paper prints no formula.

    The model is the coset SU(2)_2 x SU(2)_1 / SU(2)_3, so its four blocks are the entries of
    M_2 M_3^-1, where M_k holds the spin-1/2 blocks of SU(2)_k and X_k weighs its two channels.
    """

    def blocks(z: Real) -> Real:
        return su2_blocks(m, z, 2) * su2_blocks(m, z, 3) ** -1

    left = blocks(z)
    right = left.conjugate() if zbar is None else blocks(zbar)
    X2, X3 = triplet_weight(m, 2), triplet_weight(m, 3)
    terms = [X2**a / X3**b * left[a, b] * right[a, b] for a in (0, 1) for b in (0, 1)]
    return m.re(m.fsum(terms))


def su2_blocks(m: Context, z: Real, k: Real) -> Real:
    """M_k. Its rows are the singlet and triplet channels, and its columns two tensor structures."""
    p, F = m.one / (k + 2), m.hyp2f1
    singlet = [F(p, -p, 1 - 2 * p, z), z * F(1 + p, 1 - p, 2 - 2 * p, z) / k]
    triplet = [F(p, 3 * p, 1 + 2 * p, z), -2 * F(p, 3 * p, 2 * p, z)]
    return m.matrix([singlet, [z ** (2 * p) * f for f in triplet]]) * (1 - z) ** (p / 2)


@lru_cache(maxsize=64)
def triplet_weight(m: Context, k: Real) -> Real:
    """X_k, the weight of the triplet channel of SU(2)_k relative to the singlet."""
    p = m.one / (k + 2)
    return _gamma_ratio(m, p) * _gamma_ratio(m, 3 * p) / (2 * _gamma_ratio(m, 2 * p)) ** 2


# The Ising model: s is the spin (Delta = 1/8), and e the energy (Delta = 1).


def ising_ssss(m: Context, z: Real, zbar: Real | None = None) -> Real:
    """<s s s s>, which on the line is (8.5)."""
    if zbar is None and not m.im(z):
        return 1 / m.root(1 - z, 4)
    x, y = distances(m, z, zbar)
    return m.root((1 + x + y) ** 2 / (4 * y), 4)


def ising_eeee(m: Context, z: Real, zbar: Real | None = None) -> Real:
    """<e e e e>, (8.5)."""
    return modulus_squared(m, lambda z: 1 - z + z / (1 - z), z, zbar)


def ising_ssee(m: Context, z: Real, zbar: Real | None = None) -> Real:
    """<s s e e>, (8.6)."""
    _, y = distances(m, z, zbar)
    return modulus_squared(m, lambda z: 2 - z, z, zbar) / (4 * y)


def ising_sees(m: Context, z: Real, zbar: Real | None = None) -> Real:
    """<s e e s>, (8.6)."""
    x, y = distances(m, z, zbar)
    return m.root(x, 8) * modulus_squared(m, lambda z: 1 + z, z, zbar) / (4 * y**2)
