"""The couplings of Gamma = integral of u4 f^4 / 4! + u6 f^6 / 6!, arXiv:2108.01403 appendix A.

Connected functions are the tree diagrams of Gamma (`vertices.py`):

    G4c = -u4 J,      G6c = u4^2 T - u6 J,

where J joins all the legs at one vertex, and T sums the ten ways to join them at two. Were the
interaction truly local, u4 and u6 would not depend on the points.
"""

from collections.abc import Callable, Iterable
from functools import cache
from statistics import fmean, pstdev
from typing import NamedTuple

from refcft._base.inputs import Number
from refcft._base.precision import Real
from refcft._base.types import Estimate
from refcft.nnqft.correlators import Correlators, to_float
from refcft.nnqft.networks import Network, Point, read_points
from refcft.nnqft.vertices import CutVertices, GaussVertices
from refcft.nnqft.wick import Legs, multisets, splits


def has_couplings(network: Network, cutoff: Number | None) -> bool:
    """Whether the vertex integrals converge. Over all space, only the Gauss-net's do."""
    return network.net == "gauss" or cutoff is not None


class TreeMatching:
    """u4 and u6, from matching the tree diagrams to the connected functions on some points.

    cutoff: keep the vertices to |y| < cutoff. Only the Gauss-net can do without.
    choose: from the number of points and of legs, to the sets of legs that a mean runs over.
    """

    def __init__(
        self,
        correlators: Correlators,
        cutoff: Number | None = None,
        choose: Callable[[int, int], list[Legs]] = multisets,
    ) -> None:
        network = correlators.network
        if not has_couplings(network, cutoff):
            name = network.activation.name
            raise ValueError(f"the vertex integrals of the {name} net diverge; give a cutoff")
        self.correlators = correlators
        self.chosen = {n: choose(len(correlators.points), n) for n in (4, 6)}
        vertices: GaussVertices | CutVertices
        if cutoff is None:
            vertices = GaussVertices(correlators)
        else:
            vertices = CutVertices(correlators, cutoff)
        self.tolerance = vertices.tolerance
        # Each of these is computed once for these points, and is forgotten with them.
        self.contact = cache(vertices.contact)
        self.exchange = cache(vertices.exchange)
        self.tree = cache(self._tree)
        self.each = cache(self._each)

    def _tree(self, legs: Legs) -> Real:
        """T / J. The first leg shares its vertex with two of the other five."""
        ways = splits(legs[1:], [2])
        return sum(self.exchange(legs[:1] + two, three) for two, three in ways) / self.contact(legs)

    def _each(self, n: int) -> list[float]:
        return [self.at(legs) for legs in self.chosen[n]]

    def at(self, legs: Legs) -> float:
        """u4 or u6 on these legs. The vertex in T is the mean u4."""
        value = -self.correlators.connected(legs) / self.contact(legs)
        if len(legs) == 6:
            value += self.tree(legs) * self.correlators.m.mpf(self.mean(4)) ** 2
        return to_float(value, "the coupling")

    def mean(self, n: int) -> float:
        """The mean u4 or u6."""
        return fmean(self.each(n))

    def spread(self, n: int) -> float:
        """The standard deviation of u4 or u6 over the sets of legs."""
        return pstdev(self.each(n))

    def weights(self, n: int) -> dict[Legs, float]:
        """The mean of -G_c / J over the sets of n legs, as weights on connected functions."""
        chosen = self.chosen[n]
        return {legs: float(-1 / (self.contact(legs) * len(chosen))) for legs in chosen}

    def from_sums(self, four: Estimate, six: Estimate) -> tuple[Estimate, Estimate]:
        """The mean u4 and u6, from estimates of those two weighted sums.

        Their errors are added, which is safe whatever their correlation.
        """
        tree = fmean(self.tree(legs) for legs in self.chosen[6])
        error_of_square = (2 * abs(four.value) + four.error) * four.error
        u6 = Estimate(six.value + tree * four.value**2, six.error + abs(tree) * error_of_square)
        return four, u6


class MeanCouplings(NamedTuple):
    """The means of u4 and u6 over all multisets of some points, and their standard deviations.

    A spread is a failure of locality, not an error.

    >>> result = mean_couplings(Network(), ["-0.01", "0.01"])
    >>> round(result.u4, 3), round(result.u4_spread, 3)
    (-12.831, 0.003)
    """

    u4: float
    u6: float
    u4_spread: float
    u6_spread: float


def coupling(network: Network, at: Iterable[Point], cutoff: Number | None = None) -> float:
    """u4 at four points, or u6 at six.

    cutoff: keep the vertices to |y| < cutoff, in d = 1. Every net but the Gauss-net needs one, and
        its couplings depend on it.

    >>> round(coupling(Network("gauss", width=10), [0, 0, 0, 0]), 4)
    -12.8295
    """
    correlators = Correlators(network, read_points(at, (4, 6)))
    return TreeMatching(correlators, cutoff).at(correlators.each_point_once)


def mean_couplings(
    network: Network, at: Iterable[Point], cutoff: Number | None = None
) -> MeanCouplings:
    """u4 and u6 over all multisets of 2 to 8 points, as in the paper's figure 12.

    >>> round(mean_couplings(Network("relu", sigma_b=0), [0.2, 0.7], cutoff=1).u4, 6)
    -30.0
    """
    matching = TreeMatching(Correlators(network, read_points(at)), cutoff)
    return MeanCouplings(matching.mean(4), matching.mean(6), matching.spread(4), matching.spread(6))
