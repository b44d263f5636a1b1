"""Conformal blocks on the diagonal, both normalised to z^dimension (1 + O(z))."""

from functools import lru_cache

from refcft._base.precision import Context, Real


def sl2_block(m: Context, z: Real, h: Real) -> Real:
    """k_h(z) = z^h 2F1(h, h; 2h; z), for h > 0."""
    return z**h * m.hyp2f1(h, h, 2 * h, z)


def block_3d(m: Context, z: Real, dimension: Real, spin: Real) -> Real:
    """The block of an even spin 2n in three dimensions at z = zbar, with h = dimension / 2.

    It is a sum of n + 1 functions 3F2 of -X/4, where X = z^2 / (1 - z).
    """
    X, h, half = z**2 / (1 - z), dimension / 2, m.one / 2
    return X**h * m.fsum(
        weight * _hyper(m, [h - half, h, h + r], [h + r + half, dimension - half], -X / 4)
        for r, weight in enumerate(_weights(m, h, int(spin) // 2))
    )


@lru_cache(maxsize=256)
def _weights(m: Context, h: Real, n: int) -> list[Real]:
    rf, half = m.rf, m.one / 2
    norm = rf(h + half, n) / (rf(h, n) * rf(h - n, n))
    return [
        norm
        * m.binomial(n, r)
        * rf(half, r)
        * rf(n + half, r)
        * rf(h - n - half, n - r)
        / rf(h + half, r)
        for r in range(n + 1)
    ]


def _hyper(m: Context, upper: list[Real], lower: list[Real], x: Real) -> Real:
    """mpmath is slow near x = -1, where the series alternates and is easily accelerated."""
    if not 9 < -10 * x < 13:
        return m.hyper(upper, lower, x)
    terms, size = [m.one], m.dps + int(upper[-1])
    with m.extradps(size):  # beyond -1 the terms grow, and cancel
        for k in range(4 * size):
            ratio = m.fprod(a + k for a in upper) / m.fprod(b + k for b in [*lower, 1])
            terms.append(terms[-1] * ratio * x)
        return m.cohen_alt().update(terms)[0]
