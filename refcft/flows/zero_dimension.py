"""The exact answer in d = 0, where the path integral is an ordinary one and the LPA is exact."""

from math import factorial

from refcft._base.precision import Context, Real


def zero_dimension_vertices(m: Context, u2: Real, u4: Real) -> list[Real]:
    """The 1PI (u2, u4, u6) of the weight exp(-u2 phi^2 / 2 - u4 phi^4 / 24), for u4 > 0.

    `m` is an mpmath context. The cumulants k_n follow from the moments, and the vertices from the
    cumulants by removing the legs and the one tree.

    >>> from mpmath import mp
    >>> [round(float(u), 6) for u in zero_dimension_vertices(mp, 1, 1)]
    [1.332425, 0.607899, 0.771451]
    """
    if not u4 > 0:
        raise ValueError(f"u4 = {u4} leaves the weight without a bound; use a positive u4")
    unit = m.sqrt(12 / m.convert(u4))  # of phi^2

    def integral(j: int) -> Real:
        """Of phi^2j, up to a common factor. It is a parabolic cylinder function."""
        return m.pcfu(j, u2 * unit / 2) * unit**j * factorial(2 * j) / (4**j * factorial(j))

    m2, m4, m6 = (integral(j) / integral(0) for j in (1, 2, 3))
    k2 = m2
    k4 = m4 - 3 * m2**2
    k6 = m6 - 15 * m4 * m2 + 30 * m2**3
    return [1 / k2, -k4 / k2**4, -k6 / k2**6 + 10 * k4**2 / k2**7]
