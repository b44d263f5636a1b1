"""The scales of the Gauss-net, and its couplings with every point at the origin, in closed form."""

from refcft._base.precision import Context, Real
from refcft.nnqft.networks import Network


def mass_squared(m: Context, network: Network, dim: int) -> Real:
    """Lambda^2 of section 4: the Fourier transform of K_W is exp(-p^2/Lambda^2) / Z0 Lambda^2."""
    return m.convert(2 * network.sigma_w**2 / dim)


def field_strength(m: Context, network: Network, dim: int) -> Real:
    """Z0. The canonical field, whose kinetic term is p^2 at small p, is sqrt(Z0) f."""
    mass = mass_squared(m, network, dim)
    return m.sqrt(mass / (4 * m.pi)) ** dim / (m.convert(network.sigma_w**2) * mass)


def origin_couplings(m: Context, network: Network, dim: int) -> tuple[Real, Real]:
    """u4 and u6 of the network's output f. With h = exp(4 sigma_b^2) - 1,

        G4c = 3 sigma_w^4 h / N,        G6c = 15 sigma_w^6 h^2 (h + 3) / N^2,

    and the diagrams are those of `vertices.py` with no distance between the points.
    """
    h = m.expm1(m.convert(4 * network.sigma_b**2))
    variance = m.convert(network.sigma_w**2)
    density = variance / (dim * m.pi)
    strength = h / (network.width * variance)
    tree = 6 * m.sqrt(m.mpf(16) / 15) ** dim
    u4 = -3 * strength / variance * m.sqrt(2 * density) ** dim
    u6 = 15 * strength**2 / variance * (tree - h - 3) * m.sqrt(3 * density) ** dim
    return u4, u6
