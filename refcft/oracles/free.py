"""Free theories: generalised free fields, (5.2) and (12.5), and two systems with O(n) symmetry.

Throughout, x = |z| and y = |1 - z|. A channel is 'S', 'T' or 'A', as in `o_n_crossing`.
"""

from refcft._base.precision import Context, Real
from refcft.oracles.moduli import distances


def boson(m: Context, z: Real, delta: Real, zbar: Real | None = None) -> Real:
    """The sum of the three Wick contractions."""
    x, y = distances(m, z, zbar)
    return 1 + x ** (2 * delta) + (x / y) ** (2 * delta)


def fermion(m: Context, z: Real, delta: Real) -> Real:
    """The same in one dimension, with a minus sign for the contraction that crosses."""
    return 1 - z ** (2 * delta) + (z / (1 - z)) ** (2 * delta)


def vector(
    m: Context, z: Real, n: Real, delta: Real, channel: str, zbar: Real | None = None
) -> Real:
    """A channel of n free bosons. Each contraction comes with its own two Kronecker deltas."""
    x, y = distances(m, z, zbar)
    pairs_13_24, pairs_14_23 = x ** (2 * delta), (x / y) ** (2 * delta)
    if channel == "A":
        return (pairs_14_23 - pairs_13_24) / 2
    symmetric = (pairs_14_23 + pairs_13_24) / 2
    return symmetric if channel == "T" else 1 + 2 * symmetric / n


def vertex(m: Context, z: Real, delta: Real, channel: str, zbar: Real | None = None) -> Real:
    """A channel of V = exp(i a X), for a free boson X in two dimensions. V is an O(2) vector.

    With W for the conjugate of V, the three orders of the charges give

        <V W V W> = S + A = y^(-2 delta),
        <V W W V> = S - A = y^(2 delta),
        <V V W W> = 2 T   = (x^2 / y)^(2 delta).
    """
    x, y = distances(m, z, zbar)
    if channel == "T":
        return (x**2 / y) ** (2 * delta) / 2
    sign = 1 if channel == "S" else -1
    return (y ** (-2 * delta) + sign * y ** (2 * delta)) / 2
