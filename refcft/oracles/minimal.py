"""Two-dimensional minimal models (sections 7 and 8.2). F is 2F1."""

from functools import lru_cache

from refcft._base.precision import Context, Real


def _gam(m: Context, x: Real) -> Real:
    return m.gamma(x) * m.rgamma(1 - x)


@lru_cache(maxsize=64)
def structure_constant(m: Context, t: Real) -> Real:
    """N of (7.4) and (7.7): the squared coefficient of phi_{1,3} in phi_{1,2} x phi_{1,2}."""
    return -((_gam(m, 2 - 2 * t) / (2 * t - 1)) ** 2) * _gam(m, t) * _gam(m, 3 * t - 1)


def phi12(m: Context, z: Real, t: Real) -> Real:
    """The field phi_{1,2} of M(p, q), with t = p/q and Delta = (3t - 2)/2: (7.2), (7.3)."""
    y, F = abs(1 - z), m.hyp2f1
    identity = y ** (2 - 3 * t) * abs(F(1 - t, 2 - 3 * t, 2 - 2 * t, z)) ** 2
    phi13 = y**t * abs(z) ** (4 * t - 2) * abs(F(t, 3 * t - 1, 2 * t, z)) ** 2
    return identity + structure_constant(m, t) * phi13


def unitary_series(m: Context, z: Real, index: Real) -> Real:
    """M(index, index + 1)."""
    return phi12(m, z, index / (index + 1))


def lee_yang(m: Context, z: Real) -> Real:
    """M(2, 5), (7.5)-(7.7)."""
    return phi12(m, z, m.mpf(2) / 5)


def tricritical_spin(m: Context, z: Real) -> Real:
    """The field phi_{2,2} of M(4, 5), for which the paper prints no formula.

    The model is the coset SU(2)_2 x SU(2)_1 / SU(2)_3, so its four blocks are the entries of
    M_2 M_3^-1, where M_k holds the spin-1/2 blocks of SU(2)_k and X_k weighs its two channels.
    """

    def wzw_blocks(k: int) -> Real:
        x, F = m.one / (k + 2), m.hyp2f1
        singlet = [F(x, -x, 1 - 2 * x, z), z * F(1 + x, 1 - x, 2 - 2 * x, z) / k]
        triplet = [F(x, 3 * x, 1 + 2 * x, z), -2 * F(x, 3 * x, 2 * x, z)]
        return m.matrix([singlet, [z ** (2 * x) * f for f in triplet]]) * (1 - z) ** (x / 2)

    blocks = wzw_blocks(2) * wzw_blocks(3) ** -1
    X2, X3 = _triplet_weight(m, 2), _triplet_weight(m, 3)
    return m.fsum(X2**a / X3**b * blocks[a, b] ** 2 for a in (0, 1) for b in (0, 1))


@lru_cache(maxsize=64)
def _triplet_weight(m: Context, k: int) -> Real:
    x = m.one / (k + 2)
    return _gam(m, x) * _gam(m, 3 * x) / (2 * _gam(m, 2 * x)) ** 2


# The Ising model, (8.5) and (8.6): s is the spin (Delta = 1/8), e the energy (Delta = 1).


def ising_ssss(m: Context, z: Real) -> Real:
    return 1 / m.root(1 - z, 4)


def ising_eeee(m: Context, z: Real) -> Real:
    return (1 - z + z / (1 - z)) ** 2


def ising_ssee(m: Context, z: Real) -> Real:
    return (2 - z) ** 2 / (4 * (1 - z))


def ising_sees(m: Context, z: Real) -> Real:
    return m.root(z, 8) * (1 + z) ** 2 / (4 * (1 - z) ** 2)
