"""Partition functions in two dimensions, as functions of t = Im tau, with q = exp(-2 pi t).

Each is summed state by state at every t. So its behaviour under t -> 1/t is a true test.
"""

from refcft._base.precision import Context, Real

# The Ising model's primaries, by their labels (r, s) in the Kac table of M(3, 4).
IDENTITY, SPIN, ENERGY = (1, 1), (1, 2), (2, 1)


def ising_torus(m: Context, t: Real) -> Real:
    """Each primary appears once, with equal left and right weights."""
    numerators = [_ising_numerator(m, t, *primary) for primary in (IDENTITY, SPIN, ENERGY)]
    return m.fsum(each**2 for each in numerators) / eta(m, t) ** 2


def ising_annulus(m: Context, t: Real) -> Real:
    """With the spins fixed upward on both boundaries, only the identity's family propagates."""
    return _ising_numerator(m, t, *IDENTITY) / eta(m, t)


def boson_torus(m: Context, t: Real, r2: Real) -> Real:
    """A boson on a circle of radius sqrt(r2), self-dual at r2 = 2.

    The primary of momentum n and winding number w has the dimension n^2 / r2 + w^2 r2 / 4.
    """
    momenta = _gaussian_sum(m, 2 * m.pi * t / r2, 0)
    windings = _gaussian_sum(m, 2 * m.pi * t * r2 / 4, 0)
    return momenta * windings / eta(m, t) ** 2


def eta(m: Context, t: Real) -> Real:
    """Dedekind's q^(1/24) prod_n (1 - q^n), which is the sum of (-1)^n q^((6 n + 1)^2 / 24)."""
    even, odd = (_gaussian_sum(m, 12 * m.pi * t, m.mpf(k) / 12) for k in (1, -5))
    return even - odd


def _ising_numerator(m: Context, t: Real, r: int, s: int) -> Real:
    """eta times a character: the sum of q^((24 n + k)^2 / 48) at k = 4r - 3s, less at 4r + 3s."""
    states, null_states = (
        _gaussian_sum(m, 24 * m.pi * t, m.mpf(k) / 24) for k in (4 * r - 3 * s, 4 * r + 3 * s)
    )
    return states - null_states


def _gaussian_sum(m: Context, a: Real, shift: Real) -> Real:
    """The sum of exp(-a (n + shift)^2) over all integers n, for |shift| <= 1/2."""
    last = int(m.sqrt(m.prec * m.ln2 / a)) + 1
    return m.fsum(m.exp(-a * (n + shift) ** 2) for n in range(-last, last + 1))
