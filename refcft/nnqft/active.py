"""The active RG of arXiv:2108.01403 section 4: the Gauss-net's couplings as sigma_w varies.

Network by network, (f - b)(x; sigma_w) = sigma_w (f - b)(sigma_w x; 1). Hence, exactly,

    u_n(x; sigma_w) = sigma_w^(d - n) u_n(sigma_w x; 1),

which is a pure power for as long as u_n does not depend on the points. The canonical field has
Z0 ~ sigma_w^(d - 4), so its exponents are 4 - d and 6 - 2d, those of the paper's (4.14).
"""

import math
from collections.abc import Iterable
from fractions import Fraction

from refcft._base.inputs import Number, integer, within
from refcft._base.precision import mp
from refcft.nnqft.correlators import GUARD_DIGITS, Correlators, to_float
from refcft.nnqft.couplings import TreeMatching
from refcft.nnqft.networks import MAX_DIM, Network, Point, Points, read_points
from refcft.nnqft.origin import field_strength, mass_squared, origin_couplings

NEEDS = "the gauss net with sigma_b >= 0.01, and a point off the origin"


def reach_of(points: Points) -> float:
    """The largest |x| / sqrt(d). Times sigma_w, it is in units of the correlation length."""
    return max(math.hypot(*x) for x in points) / math.sqrt(len(points[0]))


def has_power_law(network: Network, points: Points) -> bool:
    """The law is the Gauss-net's u4 at the origin, which vanishes with sigma_b."""
    return network.net == "gauss" and network.sigma_b >= Fraction(1, 100) and reach_of(points) > 0


def dimensionless_couplings(dim: Number, width: Number, sigma_b: Number) -> tuple[float, float]:
    """g4 and g6: the canonical couplings at the origin in units of Lambda. sigma_w drops out.

    >>> round(dimensionless_couplings(dim=1, width=1000, sigma_b=1)[0], 4)
    -1.14
    """
    m, d = mp(GUARD_DIGITS), integer(dim, "dim", 1, MAX_DIM)
    network = Network("gauss", width, 1, sigma_b)
    u4, u6 = origin_couplings(m, network, d)
    z0, mass = field_strength(m, network, d), m.sqrt(mass_squared(m, network, d))
    g4 = u4 / z0**2 * mass ** (d - 4)
    g6 = u6 / z0**3 * mass ** (2 * d - 6)
    return to_float(g4, "g4"), to_float(g6, "g6")


def regulator_alpha(dim: Number, g4: Number) -> float:
    """The alpha in r = alpha (k^2 - p^2) for which Gamma2 + r keeps the form k^2 exp(p^2 / k^2).

    The flow of Gamma2 at p = 0 reads 2 (1 - alpha) = -alpha g4 I2, where I2 is the integral of
    exp(-2 q^2) over |q| < 1, with measure d^dq / (2 pi)^d. There is a pole at g4 = 2 / I2.

    >>> round(regulator_alpha(dim=1, g4=-1.14), 3)
    0.902
    """
    m = mp(GUARD_DIGITS)
    half_dim = m.mpf(integer(dim, "dim", 1, MAX_DIM)) / 2
    coupling = m.convert(within(g4, "g4", "-1e309", "1e309"))
    I2 = m.gammainc(half_dim, 0, 2, regularized=True) / (8 * m.pi) ** half_dim
    return float(1 / (1 - coupling * I2 / 2))


def power_law_range(network: Network, at: Iterable[Point], tolerance: Number = "0.01") -> float:
    """The sigma_w at which the mean u4 over the points has left its power law by `tolerance`.

    The law is u4 at the origin. The network's own sigma_w plays no part.

    >>> round(power_law_range(Network(), ["-0.01", "0.01"]), 1)
    9.7
    """
    from scipy.optimize import brentq

    points, allowed = read_points(at), float(within(tolerance, "tolerance", "1e-6", 1))
    if not has_power_law(network, points):
        raise ValueError(f"the range needs {NEEDS}; choose those")
    # Only sigma_w x matters, so we work with points of unit reach.
    reach = reach_of(points)
    scaled = [tuple(x / Fraction(reach) for x in point) for point in points]

    def excess(sigma_w: float) -> float:
        correlators = Correlators(network.but(sigma_w=sigma_w), scaled)
        law, _ = origin_couplings(correlators.m, correlators.network, len(points[0]))
        return abs(float(TreeMatching(correlators).mean(4) / law) - 1) - allowed

    # Start far inside a correlation length, and double sigma_w until the law fails.
    low = math.sqrt(allowed) * min(float(network.sigma_b), 1) / 8
    while excess(2 * low) < 0:
        low *= 2
    return brentq(excess, low, 2 * low, xtol=1e-12 * low) / reach
