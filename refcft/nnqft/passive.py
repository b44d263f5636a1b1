"""From a Gauss-net to the start of a Wetterich flow at k = 0: the passive RG of section 3.

Both starts take u2 = Lambda^2 = 2 sigma_w^2 / d, the mass of the field with a unit kinetic term.

    canonical   u4 and u6 of that same field, sqrt(Z0) f
    authors     as in the paper's code: u4 of the output f itself, and u6 = 50
"""

import numpy as np

from refcft._base.inputs import Number, integer
from refcft._base.precision import Real, mp
from refcft._base.types import Array, Estimate
from refcft.nnqft.correlators import GUARD_DIGITS, Correlators, to_float
from refcft.nnqft.couplings import TreeMatching
from refcft.nnqft.networks import MAX_DIM, PAPER_POINTS, Network, read_points
from refcft.nnqft.origin import field_strength, mass_squared, origin_couplings

AUTHORS_U6 = 50.0  # a constant of their script


def to_canonical(network: Network, dim: int, legs: int, coupling: Real) -> float:
    """A coupling of f^legs, as one of the canonical field."""
    z0 = field_strength(mp(GUARD_DIGITS), network, dim)
    return to_float(coupling / z0 ** (legs // 2), f"u{legs}")


def _u2(network: Network, dim: int) -> float:
    return float(mass_squared(mp(GUARD_DIGITS), network, dim))


def canonical_couplings(
    dim: Number, width: Number, sigma_w: Number, sigma_b: Number
) -> tuple[float, float, float]:
    """The canonical start of a Gauss-net's flow: Lambda^2, u4 / Z0^2 and u6 / Z0^3 at the origin.

    >>> [round(u, 3) for u in canonical_couplings(dim=1, width=10_000, sigma_w=1, sigma_b=1)]
    [2.0, -0.322, -2.674]
    """
    d, network = integer(dim, "dim", 1, MAX_DIM), Network("gauss", width, sigma_w, sigma_b)
    u4, u6 = origin_couplings(mp(GUARD_DIGITS), network, d)
    return _u2(network, d), to_canonical(network, d, 4, u4), to_canonical(network, d, 6, u6)


def authors_couplings(
    dim: Number, width: Number, sigma_w: Number, sigma_b: Number
) -> tuple[float, float, float]:
    """The start of the paper's own code: Lambda^2, the mean u4 of the output f, and 50.

    The mean is over the paper's six points, which for d > 1 we lay along the first axis.

    >>> [round(u, 4) for u in authors_couplings(dim=1, width=10, sigma_w=1, sigma_b=1)]
    [2.0, -12.8296, 50.0]
    """
    d, network = integer(dim, "dim", 1, MAX_DIM), Network("gauss", width, sigma_w, sigma_b)
    points = read_points([x] + [0] * (d - 1) for x in PAPER_POINTS)
    return _u2(network, d), TreeMatching(Correlators(network, points)).mean(4), AUTHORS_U6


def measured_starts(
    network: Network, dim: int, u4: Estimate, u6: Estimate
) -> dict[str, list[Estimate]]:
    """Both starts, from measured couplings of the output f."""

    def canonical(legs: int, coupling: Estimate) -> Estimate:
        return Estimate(*(to_canonical(network, dim, legs, number) for number in coupling))

    u2 = Estimate(_u2(network, dim), 0)
    return {
        "canonical": [u2, canonical(4, u4), canonical(6, u6)],
        "authors": [u2, u4, Estimate(AUTHORS_U6, 0)],
    }


def along_authors_flow(dim: Number, u2: Array, u4_at_start: float) -> tuple[Array, Array]:
    """The sigma_w of each u2 along a flow from k = 0, and the u4 that the network has there.

    The paper's code reads u2(k) as 2 sigma_w(k)^2 / d. A network with that sigma_w has the u4 of
    the active RG, which goes as sigma_w^(d - 4). Both results have the shape of u2, and are NaN
    where it is not positive.

    >>> sigma_w, u4 = along_authors_flow(1, np.array([2.0, 8.0]), -16)
    >>> sigma_w.tolist(), u4.tolist()
    ([1.0, 2.0], [-16.0, -2.0])
    """
    d = integer(dim, "dim", 1, MAX_DIM)
    sigma_w = np.sqrt(d * np.where(u2 > 0, u2, np.nan) / 2)
    return sigma_w, u4_at_start * (sigma_w / sigma_w[0]) ** (d - 4)
