"""The couplings of the Gauss-net with every point at the origin, in closed form."""

import math

from refcft._base.inputs import Number, integer
from refcft._base.precision import Context, Real, mp
from refcft.nnqft.networks import MAX_DIM, Network

GUARD_DIGITS = 50  # for formulas evaluated once and rounded to float64


def to_float(value: Real, name: str) -> float:
    """The nearest float64, which must be finite."""
    if not math.isfinite(float(value)):
        raise ValueError(f"{name} overflows float64; use smaller sigmas, points or dimension")
    return float(value)


def cutoff_squared(m: Context, network: Network, dim: int) -> Real:
    """Lambda^2 of section 4: the Fourier transform of K_W is exp(-p^2/Lambda^2) / Z0 Lambda^2."""
    return m.convert(2 * network.sigma_w**2 / dim)


def field_strength(m: Context, network: Network, dim: int) -> Real:
    """Z0. The canonical field, whose kinetic term is p^2 at small p, is sqrt(Z0) f."""
    cutoff = cutoff_squared(m, network, dim)
    return m.sqrt(cutoff / (4 * m.pi)) ** dim / (m.convert(network.sigma_w**2) * cutoff)


def origin_couplings(m: Context, network: Network, dim: int) -> tuple[Real, Real]:
    """u4 and u6 of the network's output f. With h = exp(4 sigma_b^2) - 1,

    G4c = 3 sigma_w^4 h / N,   G6c = 15 sigma_w^6 h^2 (h + 3) / N^2,

    and the integrals over the vertices are those of `couplings` with no distance between points.
    """
    h = m.expm1(m.convert(4 * network.sigma_b**2))
    variance = m.convert(network.sigma_w**2)
    density = variance / (dim * m.pi)
    strength = h / (network.width * variance)
    u4 = -3 * strength / variance * m.sqrt(2 * density) ** dim
    tree = 6 * m.sqrt(m.mpf(16) / 15) ** dim
    return u4, 15 * strength**2 / variance * (tree - h - 3) * m.sqrt(3 * density) ** dim


def canonical_couplings(
    dim: Number, width: Number, sigma_w: Number, sigma_b: Number
) -> tuple[float, float, float]:
    """u2 = Lambda^2, u4 / Z0^2 and u6 / Z0^3: where the passive flow of a Gauss-net starts."""
    m, d = mp(GUARD_DIGITS), integer(dim, "dim", 1, MAX_DIM)
    network = Network("gauss", width, sigma_w, sigma_b)
    u4, u6 = origin_couplings(m, network, d)
    z0 = field_strength(m, network, d)
    u2 = cutoff_squared(m, network, d)
    return float(u2), to_float(u4 / z0**2, "u4"), to_float(u6 / z0**3, "u6")
