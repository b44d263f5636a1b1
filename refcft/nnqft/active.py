"""The active RG of arXiv:2108.01403 section 4: the Gauss-net's couplings as sigma_w varies.

Network by network, (f - b)(x; sigma_w) = sigma_w (f - b)(sigma_w x; 1). Hence, exactly,

    u_n(x; sigma_w) = sigma_w^(d - n) u_n(sigma_w x; 1),

which is a pure power for as long as u_n does not depend on the points. The canonical field has
Z0 ~ sigma_w^(d - 4), so its exponents are 4 - d and 6 - 2d, those of the paper's (4.14).
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from statistics import fmean

from refcft._base.inputs import Number, integer, within
from refcft._base.precision import mp
from refcft.nnqft.couplings import Couplings
from refcft.nnqft.exact import Exact
from refcft.nnqft.networks import MAX_DIM, Network, Point, read_points
from refcft.nnqft.origin import (
    GUARD_DIGITS,
    cutoff_squared,
    field_strength,
    origin_couplings,
    to_float,
)

NEEDS = "the gauss net with sigma_b >= 0.01"


def has_power_law(network: Network) -> bool:
    """The law is the Gauss-net's u4 at the origin, which vanishes with sigma_b."""
    return network.net == "gauss" and network.sigma_b >= Fraction(1, 100)


def dimensionless_couplings(dim: Number, width: Number, sigma_b: Number) -> tuple[float, float]:
    """g4 and g6: the canonical couplings at the origin in units of Lambda. sigma_w drops out."""
    m, d = mp(GUARD_DIGITS), integer(dim, "dim", 1, MAX_DIM)
    network = Network("gauss", width, 1, sigma_b)
    u4, u6 = origin_couplings(m, network, d)
    z0, scale = field_strength(m, network, d), m.sqrt(cutoff_squared(m, network, d))
    g4, g6 = u4 / z0**2 * scale ** (d - 4), u6 / z0**3 * scale ** (2 * d - 6)
    return to_float(g4, "g4"), to_float(g6, "g6")


def regulator_alpha(dim: Number, g4: Number) -> float:
    """The alpha in r = alpha (k^2 - p^2) for which Gamma2 + r keeps the form k^2 exp(p^2 / k^2).

    The flow of Gamma2 at p = 0 reads 2 (1 - alpha) = -alpha g4 I2, where I2 is the integral of
    exp(-2 q^2) over |q| < 1, with measure d^dq / (2 pi)^d. There is a pole at g4 = 2 / I2.
    """
    m = mp(GUARD_DIGITS)
    half = m.mpf(integer(dim, "dim", 1, MAX_DIM)) / 2
    loop = m.gammainc(half, 0, 2, regularized=True) / (8 * m.pi) ** half
    return float(1 / (1 - m.convert(within(g4, "g4", "-1e309", "1e309")) * loop / 2))


def power_law_range(network: Network, at: Iterable[Point], tolerance: Number = "0.01") -> float:
    """The sigma_w at which the mean u4 over the points has left its power law by `tolerance`.

    The law is u4 at the origin. The search doubles sigma_w, from where every point is far inside
    a correlation length, and solves within the first step that fails.
    """
    from scipy.optimize import brentq

    points, allowed = read_points(at), float(within(tolerance, "tolerance", "1e-6", 1))
    reach = max(math.hypot(*x) for x in points) / math.sqrt(len(points[0]))
    if not (has_power_law(network) and reach):
        raise ValueError(f"the range needs {NEEDS} and a point off the origin; choose those")
    scaled = [tuple(x / Fraction(reach) for x in point) for point in points]

    def excess(sigma_w: float) -> float:
        exact = Exact(replace(network, sigma_w=sigma_w), scaled)
        law = origin_couplings(exact.m, exact.network, len(points[0]))[0]
        return abs(float(fmean(Couplings(exact).all(4)) / law) - 1) - allowed

    low = math.sqrt(allowed) * min(float(network.sigma_b), 1) / 8
    while excess(low * 2) < 0:
        low *= 2
    return brentq(excess, low, low * 2, xtol=1e-12 * low) / reach
