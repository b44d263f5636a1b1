"""The untruncated flow of a potential that is becoming convex, in terms of the source.

Between two minima the inverse propagator k^2 + d^2U/dPsi^2 tends to zero. The Wetterich equation is
then close to its pole, and the edge of the flat region is a front that grows ever sharper.
A Legendre transform removes both troubles. Take as the variable the source that sustains a field,

    J = k^2 Psi + dU/dPsi.

The propagators are dPsi/dJ and Psi/J, with no denominator left, and the flow of Psi(J) is

    dPsi/dk = -d/dJ [ V_d k^(d+1) (dPsi/dJ + (n - 1) Psi/J) + k Psi^2 ].

This is Burgers' equation. The whole flat region is one shock, which stands still at J = 0, and has
a width of about V_d k^d / Psi. So a grid that is geometric in J resolves it at every k.

Psi is odd in J. We solve for the even function G = Psi/J = 1 / (k^2 + U'), on a grid in
rho = J^2 / 2. With primes for d/drho,

    dG/dk = -V_d k^(d+1) ((n + 2) G' + 2 rho G'') - 2 k (rho G^2)'.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from refcft._base.types import Array
from refcft.flows.grid import SIDE, Grid, curve_through, last_rising_zero, series_at_origin
from refcft.flows.integrate import Guards, Rows, Stepping, falls, integrate
from refcft.flows.schemes import FINE, ROUGH, Start, longest_step
from refcft.flows.wetterich import ball, couplings_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SPACING = {ROUGH: 0.09, FINE: 0.06}  # of the grid, for a flow of each tolerance
STEP_TOLERANCE = {ROUGH: 3e-6, FINE: 3e-8}  # the grid's own error is larger than the steps'
CURVED = 0.05  # the width of the shock is the rho at which G has changed by this fraction
ZOOM = 1e-3  # the core of a new grid, in units of that width
FITTED = 0.003  # u4 and u6 come from the nodes at which G has changed by less than this fraction
STEEP = 0.3  # a rise of ln G from one node to the next that the grid can barely resolve
FLAT = {ROUGH: 1e-4, FINE: 1e-5}  # (k^2 + u2) / k^2, below which the limit k = 0 can be taken
NARROWEST = 1e-50  # the least width, in units of the first, that is worth following

ROOM = "the room for the shock in the core of the grid"
TOO_NARROW = "the potential is too nearly flat to follow any further; use a larger k_to"


def legendre_flow(
    start: Start, chi: Array, slope: Array, scales: Sequence[float], tolerance: float
) -> Rows:
    """(u2, u4, u6, kappa) at the scales, from the slope U' on the nodes `chi` at the first one.

    Each time that the shock has shrunk to the core of the grid, the flow moves to a finer grid.
    """
    G = 1 / (scales[0] ** 2 + slope)
    rho = chi / G**2
    narrowest = NARROWEST * _width(rho, G)

    sources = _Sources(start, rho, G, tolerance)
    stage = sources.flow(scales)
    rows = stage.read(sources.row)
    while rows.stopped == falls(ROOM):
        rho, G = sources.rho, stage.states[-1]
        rest = rows.remaining(scales)
        k, *later = rest
        if later == [0] and start.dim > 2 and 1 / G[0] < FLAT[tolerance] * k * k:
            return rows.followed_by(_to_the_limit(start, k, rows.states[-1]))
        if _width(rho, G) < narrowest:
            return rows._replace(stopped=TOO_NARROW)
        sources = _Sources(start, rho, G, tolerance)
        stage = sources.flow(rest)
        rows = rows.followed_by(stage.read(sources.row))
    return rows


def _to_the_limit(start: Start, k: float, row: Array) -> Rows:
    """From a nearly flat potential to k = 0, where it is flat. Above d = 2 it keeps a minimum.

    Only the n - 1 massless modes still move kappa, at the rate (n - 1) V_d k^(d-3).
    """
    d, kappa = start.dim, row[-1]
    shift = (start.components - 1) * ball(math, d) * k ** (d - 2) / (d - 2)
    return Rows([k, 0.0], [row, np.array([0, 0, 0, kappa - shift])], None)


def _nodes_within(fraction: float, G: Array) -> int:
    """How many nodes lie before G first differs from G(0) by this fraction."""
    return int(np.argmax(abs(G / G[0] - 1) > fraction))


def _width(rho: Array, G: Array) -> float:
    return rho[_nodes_within(CURVED, G)]


class _Sources:
    """The propagator G on a grid in rho, and its flow. The state is G itself.

    Going down in k, the term in k Psi^2 carries G toward the origin. So its derivative leans on
    the outer nodes, which damps the waves that are too short for the grid.

    A potential with a barrier has a second shock, at J > 0, across which G rises. It moves, and is
    thinner than the grid. An extra viscosity, which acts only where G rises steeply, spreads it
    over a few nodes. This is the device of von Neumann and Richtmyer. Being a flux, it leaves the
    speed of the shock as it was.
    """

    def __init__(self, start: Start, rho: Array, G: Array, tolerance: float) -> None:
        from scipy.sparse import csr_array

        self.dim, self.tolerance = start.dim, tolerance
        grid = Grid(ZOOM * _width(rho, G), rho[-1], SPACING[tolerance])
        self.rho = grid.nodes
        self.initial = np.exp(curve_through(rho, np.log(G))(self.rho))

        drift = (start.components + 2) * grid.first_derivative()
        self.laplacian = csr_array(drift + 2 * self.rho[:, None] * grid.second_derivative())
        self.leaning = csr_array(grid.first_derivative(below=SIDE - 1))

        # The viscous flux lives between nodes. `forward` takes a difference from the nodes to
        # there, and `back` takes the derivative of a flux back to the nodes.
        forward = np.eye(len(self.rho), k=1) - np.eye(len(self.rho))
        forward[-SIDE - 1 :] = 0
        self.forward = csr_array(forward)
        self.back = csr_array(-forward.T / np.gradient(self.rho)[:, None])

    def diffusion(self, k: float) -> float:
        """V_d k^(d+1)."""
        return ball(math, self.dim) * k ** (self.dim + 1)

    def rise(self, G: Array) -> Array:
        """How steeply G rises after each node, in units of STEEP. It is zero where G falls."""
        return np.maximum(self.forward @ np.log(abs(G)), 0) / STEEP

    def rates(self, k: float, G: Array) -> Array:
        """dG/dk."""
        flux = self.rho * G**2
        transport = self.leaning @ flux + self.back @ (flux * self.rise(G) ** 4)
        return -self.diffusion(k) * (self.laplacian @ G) - 2 * k * transport

    def jacobian(self, k: float, G: Array) -> "csr_array":
        """The derivative of the rates by G. `A.multiply(x)` is the matrix A times diag(x)."""
        flux, rise = self.rho * G**2, self.rise(G)
        flux_by_G = 2 * self.rho * G
        transport = self.leaning.multiply(flux_by_G)
        if rise.any():
            rise_by_G = self.forward.multiply(1 / (STEEP * G))
            transport += self.back.multiply(flux_by_G * rise**4)
            transport += self.back.multiply(4 * flux * rise**3) @ rise_by_G
        return -self.diffusion(k) * self.laplacian - 2 * k * transport

    def flow(self, scales: Sequence[float]) -> Rows:
        """G at the scales, for as long as the shock is wider than the core of the grid."""
        edge = round(1 / SPACING[self.tolerance])  # of the core, where y = 1
        guards: Guards = {
            ROOM: lambda k, G: CURVED - abs(G[edge] / G[0] - 1),
            "a shock is too strong for the grid, and the propagator": lambda k, G: G.min(),
        }
        longest = longest_step(self.tolerance)
        stepping = Stepping(STEP_TOLERANCE[self.tolerance], 1e-300, longest, self.jacobian)
        return integrate(self.rates, self.initial, scales, guards, stepping)

    def row(self, k: float, G: Array) -> list[float]:
        """u2, u4, u6 and kappa, from k^2 + U' = 1/G at chi = rho G^2."""
        chi = self.rho * G**2
        near = slice(max(_nodes_within(FITTED, G), 2 * SIDE + 2))
        u2_plus_k2, u4, u6 = couplings_of(series_at_origin(chi[near], 1 / G[near], 4), 3)
        minimum = last_rising_zero(self.rho, 1 - k * k * G)  # as a value of rho
        kappa = minimum / k**4 if minimum > 0 else 0
        return [u2_plus_k2 - k * k, u4, u6, kappa]
