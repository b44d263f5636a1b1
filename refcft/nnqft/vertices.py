"""The tree diagrams that define the couplings, with the kernel K_W on every line.

contact(legs)         = integral over y of the product of K_W(x_i, y)
exchange(one, other)  = integral over y and z of three lines from `one` to y, the line
                        K_W(y, z), and three lines from z to `other`
"""

from functools import cache
from math import prod

import numpy as np

from refcft._base.inputs import Number, within
from refcft._base.precision import Real
from refcft._base.quadrature import panel_rule, refined
from refcft._base.types import Array
from refcft.nnqft.correlators import Correlators
from refcft.nnqft.neuron import plane_rule
from refcft.nnqft.wick import Legs, multisets

TOLERANCE = 1e-9  # with a cutoff, and a kernel in closed form
ROUGH_TOLERANCE = 1e-4  # with a kernel that is itself an integral
NUMBERS_AT_ONCE = 2**20


class GaussVertices:
    """The diagrams of the Gauss-net over all space, which are Gaussian integrals."""

    tolerance = 0.0

    def __init__(self, correlators: Correlators) -> None:
        m, dim = correlators.m, len(correlators.points[0])
        self.m, self.c = m, correlators.neuron.c
        self.line = m.convert(correlators.network.sigma_w**2)  # K_W at zero distance
        # n lines of zero length, times the volume over which their vertex moves.
        self.vertex = {
            n: self.line**n * m.sqrt(2 * m.pi * dim / (n * self.line)) ** dim for n in (3, 4, 5, 6)
        }
        self.spread = cache(self._spread)

    def _spread(self, legs: Legs) -> Real:
        """sigma_w^2 / d times the sum of the squared distances from the centroid of the points."""
        total = self.m.fsum(self.c[i][j] for i in legs for j in legs)
        return self.m.fsum(self.c[i][i] for i in legs) - total / len(legs)

    def contact(self, legs: Legs) -> Real:
        """J."""
        return self.vertex[len(legs)] * self.m.exp(-self.spread(legs) / 2)

    def exchange(self, one: Legs, other: Legs) -> Real:
        """One of the ten terms of T."""
        together = self.spread(tuple(sorted(one + other)))
        exponent = (3 * (self.spread(one) + self.spread(other)) + 2 * together) / 10
        return self.vertex[3] * self.vertex[5] / self.line * self.m.exp(-exponent)


class CutVertices:
    """The diagrams of any net in d = 1, with the vertices kept to |y| < cutoff."""

    def __init__(self, correlators: Correlators, cutoff: Number) -> None:
        if len(correlators.points[0]) > 1:
            raise ValueError("a cutoff needs points in one dimension; give each one coordinate")
        self.network = correlators.network
        self.x = np.array(correlators.points, dtype=float).ravel()
        self.tolerance = TOLERANCE if self.network.activation.pair_moment else ROUGH_TOLERANCE

        # A kernel bends near the origin and near the points, and ever less further out.
        limit = float(within(cutoff, "cutoff", "1e-6", "1e6"))
        inward = limit / 4.0 ** np.arange(10)
        self.edges = np.unique([*inward, *-inward, 0, *self.x.clip(-limit, limit)])
        # Each of these is computed once for each number of nodes.
        self.legs_to_nodes = cache(self._legs_to_nodes)
        self.triples_to_nodes = cache(self._triples_to_nodes)

    def contact(self, legs: Legs) -> float:
        """J."""
        x = self.x[list(legs)]
        opposite_ramps = self.network.net == "relu" and self.network.sigma_b == 0
        if not (opposite_ramps and x.min() < 0 < x.max()):
            value = refined(lambda nodes: self._lines(legs, nodes).sum(), self.tolerance)
            if value != 0:
                return value
        raise ValueError("no vertex joins these points, so they fix no coupling; use others")

    def exchange(self, one: Legs, other: Legs) -> float:
        """One of the ten terms of T."""

        def integral(nodes: int) -> float:
            return self.triples_to_nodes(nodes)[one] @ self._lines(other, nodes)

        return refined(integral, self.tolerance)

    def _lines(self, legs: Legs, nodes: int) -> Array:
        """The product of the lines from the legs to a vertex at each node, times its weight."""
        _, weights = panel_rule(self.edges, nodes)
        return prod((self.legs_to_nodes(nodes)[i] for i in legs), start=weights)

    def _legs_to_nodes(self, nodes: int) -> Array:
        """K_W from point i, in row i, to each node."""
        return self._propagated(np.eye(len(self.x)), self.x, nodes)

    def _triples_to_nodes(self, nodes: int) -> dict[Legs, Array]:
        """Three lines into a vertex, and one more out of it to each node."""
        y, _ = panel_rule(self.edges, nodes)
        triples = multisets(len(self.x), 3)
        sources = np.array([self._lines(legs, nodes) for legs in triples])
        return dict(zip(triples, self._propagated(sources, y, nodes), strict=True))

    def _propagated(self, sources: Array, x: Array, nodes: int) -> Array:
        """`sources` times the matrix K_W(x, y), for the nodes y. It is made a part at a time."""
        network, pair_moment = self.network, self.network.activation.pair_moment
        w, b = float(network.sigma_w**2), float(network.sigma_b**2)
        y, _ = panel_rule(self.edges, nodes)
        if pair_moment:
            x = x[:, None]
            panels = y.reshape(-1, nodes)
            kernels = (pair_moment(b + w * x * x, b + w * z * z, b + w * x * z) for z in panels)
            return w * np.hstack([sources @ kernel for kernel in kernels])

        # With no closed form, K_W(x, y) is a weighted sum of phi(x) phi(y) over a grid of neurons.
        at_x, at_y, cuts = (network.directions(each[:, None]) for each in (x, y, self.edges))
        network.limit_variance(at_y)
        e, weights = plane_rule(cuts, angles=nodes // 3, radii=2 * nodes)
        total = np.zeros((len(sources), len(y)))
        at_once = NUMBERS_AT_ONCE // len(y) + 1  # neurons
        for first in range(0, len(weights), at_once):
            part = slice(first, first + at_once)
            into_neurons = sources @ network.activations(at_x, e[:, part]) * weights[part]
            total += into_neurons @ network.activations(at_y, e[:, part]).T
        return w * total
