"""The exact answer in d = 0, where the path integral is an ordinary one and the LPA is exact."""

from math import factorial

from refcft._base.precision import Context, Real
from refcft.flows.wetterich import Couplings


def zero_dimension_vertices(m: Context, u2: Real, u4: Real) -> Couplings:
    """The 1PI (u2, u4, u6) of the weight exp(-u2 phi^2 / 2 - u4 phi^4 / 24), for u4 > 0.

    The integral of phi^2j is a parabolic cylinder function. The cumulants k_n follow from the
    moments, and the vertices from the cumulants by removing the legs and the one tree.
    """
    unit = m.sqrt(12 / m.convert(u4))  # of phi^2
    integrals = [
        m.pcfu(j, u2 * unit / 2) * unit**j * factorial(2 * j) / (4**j * factorial(j))
        for j in range(4)
    ]
    m2, m4, m6 = (x / integrals[0] for x in integrals[1:])
    k2, k4, k6 = m2, m4 - 3 * m2**2, m6 - 15 * m4 * m2 + 30 * m2**3
    return [1 / k2, -k4 / k2**4, -k6 / k2**6 + 10 * k4**2 / k2**7]
