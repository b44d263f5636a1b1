"""The couplings of Gamma = integral of u4 f^4 / 4! + u6 f^6 / 6!, arXiv:2108.01403 appendix A.

Connected functions are the tree diagrams of Gamma, with K_W on every line:

    G4c = -u4 J,      G6c = u4^2 T - u6 J,

where J joins all the points at one vertex, and T sums the ten ways to join them at two. Were the
interaction truly local, u4 and u6 would not depend on the points.
"""

from collections.abc import Iterable
from functools import cache
from math import prod
from statistics import fmean, pstdev
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from refcft._base.inputs import Number, within
from refcft._base.precision import Real
from refcft._base.quadrature import panel_rule, refined
from refcft.nnqft.exact import Exact
from refcft.nnqft.networks import Network, Point, read_points
from refcft.nnqft.origin import to_float
from refcft.nnqft.sampling import Estimate
from refcft.nnqft.wick import Block, multisets, splits

TOLERANCE = 1e-9  # of J and T with a cutoff
ARRAYS = SimpleNamespace(exp=np.exp, sqrt=np.sqrt, atan2=np.arctan2, pi=np.pi)


class GaussVertices:
    """J and T of the Gauss-net over all space, which are Gaussian integrals."""

    def __init__(self, exact: Exact) -> None:
        m, dim = exact.m, len(exact.points[0])
        variance = m.convert(exact.network.sigma_w**2)
        self.m, self.c, self.spread = m, exact.c, cache(self._spread)
        self.line = variance  # K_W at zero distance
        self.vertex = {  # n lines of zero length, times the volume over which their vertex moves
            n: variance**n * m.sqrt(2 * m.pi * dim / (n * variance)) ** dim for n in (3, 4, 5, 6)
        }

    def _spread(self, block: Block) -> Real:
        """sigma_w^2 / d times the sum of the squared distances from the block's centroid."""
        total = self.m.fsum(self.c[i][j] for i in block for j in block)
        return self.m.fsum(self.c[i][i] for i in block) - total / len(block)

    def contact(self, block: Block) -> Real:
        return self.vertex[len(block)] * self.m.exp(-self.spread(block) / 2)

    def exchange(self, one: Block, other: Block) -> Real:
        whole = self.spread(tuple(sorted(one + other)))
        exponent = (3 * (self.spread(one) + self.spread(other)) + 2 * whole) / 10
        return self.vertex[3] * self.vertex[5] / self.line * self.m.exp(-exponent)


class CutVertices:
    """J and T of any net in d = 1, with the vertices kept to |y| < cutoff."""

    def __init__(self, exact: Exact, cutoff: Number) -> None:
        if len(exact.points[0]) > 1:
            raise ValueError("a cutoff needs points in one dimension; give each one coordinate")
        self.network, self.x = exact.network, np.array(exact.points, dtype=float)
        limit = float(within(cutoff, "cutoff", "1e-6", "1e6"))
        inward = limit / 4.0 ** np.arange(10)  # kernels bend near 0 and the points, and then relax
        self.edges = np.unique([*inward, *-inward, 0, *self.x.ravel().clip(-limit, limit)])
        self.lines, self.link = cache(self._lines), cache(self._link)

    def _kernel(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        w, b = float(self.network.sigma_w**2), float(self.network.sigma_b**2)
        return w * self.network.pair_moment(ARRAYS, b + w * x * x, b + w * y * y, b + w * x * y)

    def _lines(self, block: Block, nodes: int) -> np.ndarray:
        """The lines from a block to a vertex at each node, times the node's weight."""
        y, weights = panel_rule(self.edges, nodes)
        return prod(self._kernel(self.x[list(block)], y), start=weights)

    def _link(self, nodes: int) -> dict[Block, np.ndarray]:
        """Three lines into a vertex and one more out of it, to each node."""
        y, triples = panel_rule(self.edges, nodes)[0], multisets(len(self.x), 3)
        lines = np.array([self.lines(block, nodes) for block in triples])
        panels = [lines @ self._kernel(y[:, None], z) for z in y.reshape(-1, nodes)]
        return dict(zip(triples, np.hstack(panels), strict=True))

    def contact(self, block: Block) -> float:
        x, network = self.x[list(block)], self.network
        apart = network.net == "relu" and not network.sigma_b and x.min() < 0 < x.max()
        value = 0 if apart else refined(lambda nodes: self.lines(block, nodes).sum(), TOLERANCE)
        if not value:
            raise ValueError("no vertex joins these points, so they fix no coupling; use others")
        return value

    def exchange(self, one: Block, other: Block) -> float:
        return refined(lambda n: self.link(n)[one] @ self.lines(other, n), TOLERANCE)


class Couplings:
    """u4 and u6 on blocks of the given points."""

    def __init__(self, exact: Exact, cutoff: Number | None = None) -> None:
        net = exact.network.net
        if cutoff is None and net != "gauss":
            raise ValueError(f"the vertex integrals of the {net} net diverge; give a cutoff")
        vertices = GaussVertices(exact) if cutoff is None else CutVertices(exact, cutoff)
        self.exact, self.contact = exact, cache(vertices.contact)
        self.exchange, self.tree = cache(vertices.exchange), cache(self._tree)
        self.all = cache(lambda n: [self.at(block) for block in self.blocks(n)])

    def blocks(self, n: int) -> list[Block]:
        return multisets(len(self.exact.points), n)

    def _tree(self, block: Block) -> Real:
        """T / J."""
        ways = splits(block[1:], [2])
        return sum(self.exchange(block[:1] + two, three) for two, three in ways) / self.contact(
            block
        )

    def at(self, block: Block) -> float:
        """u4 or u6. The vertex in T is the mean u4 over all blocks of the points."""
        value = -self.exact.connected(block) / self.contact(block)
        if len(block) == 6:
            value += self.tree(block) * self.exact.m.mpf(fmean(self.all(4))) ** 2
        return to_float(value, "the coupling")

    def weights(self, n: int) -> dict[Block, float]:
        """The mean of -G_c / J over blocks of n points, as weights on connected functions."""
        blocks = self.blocks(n)
        return {block: float(-1 / (self.contact(block) * len(blocks))) for block in blocks}

    def from_sums(self, sums: Estimate) -> Estimate:
        """The mean u4 and u6 from estimates of those two sums. Their errors are added, which is
        safe whatever their correlation."""
        (u4, rest), (u4_error, rest_error) = sums
        tree = fmean(map(self.tree, self.blocks(6)))
        u6_error = rest_error + 2 * abs(tree * u4) * u4_error
        return Estimate(np.array([u4, rest + tree * u4**2]), np.array([u4_error, u6_error]))


class MeanCouplings(NamedTuple):
    u4: float
    u6: float
    u4_spread: float  # the standard deviation over blocks: a failure of locality, not an error
    u6_spread: float


def coupling(network: Network, at: Iterable[Point], cutoff: Number | None = None) -> float:
    """u4 at four points, or u6 at six. The erf and ReLU nets need a cutoff, and depend on it."""
    points = read_points(at, (4, 6))
    return Couplings(Exact(network, points), cutoff).at(tuple(range(len(points))))


def mean_couplings(
    network: Network, at: Iterable[Point], cutoff: Number | None = None
) -> MeanCouplings:
    """u4 and u6 averaged over all multisets of the points, as in the paper's figure 12."""
    table = Couplings(Exact(network, read_points(at)), cutoff)
    u4, u6 = table.all(4), table.all(6)
    return MeanCouplings(fmean(u4), fmean(u6), pstdev(u4), pstdev(u6))
