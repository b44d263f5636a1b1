"""M = E[phi(z(x_1)) ... phi(z(x_n))], the moments of one neuron, from which all else follows.

two legs of the Gauss, erf or ReLU net    a closed form (`activations.py`)
the Gauss-net                             a closed form
d = 1, or only two different points       an integral over a plane
up to six legs of erf or ReLU             nested integrals (`orthants.py`)
"""

from functools import cache, cached_property
from math import prod

import numpy as np

from refcft._base.precision import Context, Real
from refcft._base.quadrature import NODES, best_of, panel_rule, refined
from refcft._base.types import Array, Estimate
from refcft.nnqft import orthants
from refcft.nnqft.networks import Network, Points
from refcft.nnqft.wick import Legs

RADIUS = 12  # a standard normal vector in the plane is longer with probability 5e-32
ACCURACY = 1e-10  # the stated error of M by quadrature, in units of |M| + Neuron.scale
TOLERANCE = ACCURACY / 10  # to which three rules must agree
# Across a kink that no cut follows, the rules converge slowly. For a user's function we stop at
# these, and state the error that is left: so many times the spread of the last three.
FEWER_NODES, SAFETY = NODES[:-2], 3


def plane_rule(cuts: Array, angles: int, radii: int) -> tuple[Array, Array]:
    """Nodes e, of shape (2, count), and weights for the mean over a standard normal e in the plane.

    The grid is polar, and is cut along the line a . e = 0 for each row a of `cuts`, since an
    activation bends at z = 0. It has `radii` radii, and `angles` angles from one cut to the next.
    The nodes are in order of radius.
    """
    zeros = np.arctan2(cuts[:, 0], -cuts[:, 1]) % np.pi
    edges = np.unique([*zeros, *(zeros + np.pi)])
    angle, d_angle = panel_rule([*edges, edges[0] + 2 * np.pi], angles)
    root, d_root = panel_rule([0, np.sqrt(RADIUS)], radii)  # r = root^2 crowds them where erf turns
    r, dr = root**2, 2 * root * d_root
    e = np.array([np.outer(r, np.cos(angle)).ravel(), np.outer(r, np.sin(angle)).ravel()])
    weights = np.outer(r * np.exp(-(r**2) / 2) * dr, d_angle / (2 * np.pi))
    return e, weights.ravel()


class Neuron:
    """The moments of one neuron on the given points, as numbers of the context m.

    `moment(legs)` is M. `covariance[i][j]` is C(x_i, x_j) as a fraction, and `c[i][j]` in m.
    """

    def __init__(self, network: Network, points: Points, m: Context) -> None:
        self.network, self.points, self.m = network, points, m
        self.covariance = [[network.covariance(x, y) for y in points] for x in points]
        self.c = [[m.convert(entry) for entry in row] for row in self.covariance]
        # Each of these is computed once for this neuron, and is forgotten with it.
        self.moment = cache(self._moment)
        self._plane = cache(self._activations_on_plane)
        self._over_the_plane = cache(self._integral_over_the_plane)

    def is_closed(self, legs: Legs) -> bool:
        """Whether M has a closed form."""
        if len(legs) == 2:
            return self.network.activation.pair_moment is not None
        return self.network.net == "gauss"

    def reaches(self, legs: Legs) -> bool:
        """Whether M can be computed at all."""
        has_orthants = self.network.net in ("erf", "relu") and len(legs) <= 6
        return self.is_closed(legs) or has_orthants or bool(self._in_a_plane(legs))

    def error(self, legs: Legs) -> float:
        """What quadrature may have cost M."""
        if self.is_closed(legs):
            return 0
        error = ACCURACY * (abs(float(self.moment(legs))) + self.scale(legs))
        if not self.network.activation.is_known:
            error += self._over_the_plane(legs).error
        return error

    def scale(self, legs: Legs) -> float:
        """The size that M would have without cancellation: the product of the rms of each phi."""
        return prod(float(self.moment((i, i))) ** 0.5 for i in legs)

    def pair_vanishes(self, i: int, j: int) -> bool:
        """Whether the closed form of M is exactly zero, which rounding would hide."""
        c = self.covariance
        if self.network.net == "relu":  # the two are never positive together
            return c[i][j] <= 0 and c[i][j] ** 2 == c[i][i] * c[j][j]
        return self.network.net == "erf" and c[i][j] == 0

    def _moment(self, legs: Legs) -> Real:
        m, c, activation = self.m, self.c, self.network.activation
        if len(legs) == 2 and activation.pair_moment:
            i, j = legs
            if self.pair_vanishes(i, j):
                return m.zero
            return activation.pair_moment(c[i][i], c[j][j], c[i][j], m)
        if self.network.net == "gauss":  # E[exp(sum z_i)] = exp(sum_ij C_ij / 2)
            variance = m.fsum(c[i][j] for i in legs for j in legs)
            return m.exp(variance / 2 - m.fsum(c[i][i] for i in legs))

        if not self.reaches(legs):
            raise ValueError(
                f"the {activation.name} net has exact values only in d = 1 or on two different "
                f"points, and d = {len(self.points[0])}; for an estimate, use moments"
            )
        self.network.limit_variance(self._directions)
        if self._in_a_plane(legs):
            return m.convert(self._over_the_plane(legs).value)
        covariance = np.array(c, dtype=float)[np.ix_(legs, legs)]
        if self.network.net == "relu":
            return m.convert(orthants.mean_of_ramps(covariance))
        # erf(z) is the mean of sign(z + noise) over noise of variance 1/2.
        noisy = covariance + np.eye(len(legs)) / 2
        return m.convert(orthants.mean_of_signs(noisy, self.scale(legs)))

    @cached_property
    def _directions(self) -> Array:
        return self.network.directions(self.points)

    def _in_a_plane(self, legs: Legs) -> Legs:
        """Points that include the legs', on which z needs only two random numbers; or none."""
        if len(self.points[0]) == 1:
            return tuple(range(len(self.points)))
        different = sorted({self.points.index(self.points[i]) for i in legs})
        return tuple(different) if len(different) <= 2 else ()

    def _activations_on_plane(self, in_plane: Legs, nodes: int) -> tuple[dict[int, Array], Array]:
        """phi at the nodes for each of these points and its copies, and the nodes' weights."""
        points = [self.points[i] for i in in_plane]
        directions = self.network.directions(points)
        e, weights = plane_rule(directions, nodes, nodes)
        phi = self.network.activations(directions, e)
        rows = {i: phi[points.index(x)] for i, x in enumerate(self.points) if x in points}
        return rows, weights

    def _integral_over_the_plane(self, legs: Legs) -> Estimate:
        """M, and any error beyond ACCURACY."""
        in_plane = self._in_a_plane(legs)

        def terms(nodes: int) -> Array:
            phi, weights = self._plane(in_plane, nodes)
            return prod((phi[i] for i in legs), start=weights)

        def integral(nodes: int) -> float:
            return terms(nodes).sum()

        by_radius = abs(terms(NODES[0])).reshape(NODES[0], -1).sum(axis=1)
        size = by_radius.sum()
        if len(set(legs)) > 1:  # a tiny overlap is not known to any more places
            size += self.scale(legs)
        if self.network.activation.is_known:
            return Estimate(refined(integral, TOLERANCE, size), 0)
        if not by_radius[-1] <= TOLERANCE * size:
            raise ArithmeticError(
                f"the activation grows too fast: neurons beyond {RADIUS} standard deviations "
                "would matter; use smaller sigmas or points"
            )
        value, spread = best_of(integral, TOLERANCE, size, FEWER_NODES)
        return Estimate(value, SAFETY * spread)
