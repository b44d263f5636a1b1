"""The correlators of a network of any width, with no expansion in 1/N.

f - b is the sum of N independent terms g_a / sqrt(N), where g = sqrt(N) v phi(z) does not depend
on N. Cumulants of independent terms add, so the connected n-point function is exactly

    G_c = c_n / N^(n/2 - 1),        c_n = the cumulant of g,

plus sigma_b^2 for n = 2. The moments of g are (n - 1)!! sigma_w^n M, with M = E[prod phi(z(x_i))].
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from math import prod
from typing import Any

import numpy as np

from refcft._base.inputs import integer
from refcft._base.precision import FLOAT_DIGITS, MAX_DIGITS, Context, Real, mp, settled
from refcft._base.quadrature import panel_rule, refined
from refcft.nnqft import orthants, wick
from refcft.nnqft.networks import MAX_ERF_VARIANCE, Network, Point, Points, read_points
from refcft.nnqft.origin import GUARD_DIGITS, to_float
from refcft.nnqft.wick import Block

ORDERS = (2, 4, 6)
ACCURACY = 1e-10  # of M by quadrature, in units of |M| + Exact.scale
RADIUS = 12  # a standard normal vector in the plane is longer with probability 5e-32


class Exact:
    """Correlators on blocks of the given points, as numbers of the context m.

    Those of the Gauss-net and all kernels are closed forms; the others hold ACCURACY.
    """

    def __init__(self, network: Network, points: Points, m: Context = None) -> None:
        self.network, self.points, self.m = network, points, m or mp(GUARD_DIGITS)
        self.c = [[self.m.convert(network.covariance(x, y)) for y in points] for x in points]
        self.directions = network.directions(points)
        self.neuron = cache(self._neuron)
        self.plane = cache(self._plane)
        self.term_moment = cache(self._term_moment)
        self.bias = self.m.convert(network.sigma_b**2)
        self.cumulant = wick.cumulants_from(self.term_moment)

    def _term_moment(self, block: Block) -> Real:
        """The moment of g; for two points it is K_W."""
        return self.m.convert(self.network.output_moment(len(block))) * self.neuron(block)

    def connected(self, block: Block, width: int | None = None) -> Real:
        """G_c, at the network's width or at another; for two points it is the kernel K."""
        if len(block) == 2:
            return self.cumulant(block) + self.bias
        return self.cumulant(block) / (width or self.network.width) ** (len(block) // 2 - 1)

    def reaches(self, n: int) -> bool:
        """Whether functions of n points are available."""
        return n <= max(ORDERS) or self.network.net == "gauss" or len(self.points[0]) == 1

    def error(self, block: Block) -> Real:
        """What quadrature may have cost `connected`, which is linear in the M that need it."""
        if self.network.net == "gauss":
            return 0
        terms = wick.wick_ordered(block, wick.wick_sum(self.term_moment)).items()
        size = sum(
            abs(factor)
            * self.m.convert(self.network.output_moment(len(part)))
            * (abs(self.neuron(part)) + self.scale(part))
            for part, factor in terms
            if len(part) > 2
        )
        return ACCURACY * size / self.network.width ** (len(block) // 2 - 1)

    def scale(self, block: Block) -> float:
        """The size that M would have without cancellation: the product of the rms of each phi."""
        return prod(float(self.neuron((i, i))) ** 0.5 for i in block)

    def _neuron(self, block: Block) -> Real:
        """M, the mean of the product of one neuron's activations."""
        m, c, net = self.m, self.c, self.network.net
        if len(block) == 2:
            i, j = block
            return self.network.pair_moment(m, c[i][i], c[j][j], c[i][j])
        if net == "gauss":  # E[exp(sum z_i)] = exp(sum_ij C_ij / 2)
            variance = m.fsum(c[i][j] for i in block for j in block)
            return m.exp(variance / 2 - m.fsum(c[i][i] for i in block))
        if net == "erf":
            self.network.limit_variance(self.directions, MAX_ERF_VARIANCE)
        if len(self.points[0]) == 1:
            return m.convert(self._on_a_line(block))
        covariance = np.array(c, dtype=float)[np.ix_(block, block)]
        if net == "relu":
            return m.convert(orthants.mean_of_ramps(covariance))
        # erf(z) is the mean of sign(z + noise) over noise of variance 1/2.
        noisy = covariance + np.eye(len(block)) / 2
        return m.convert(orthants.mean_of_signs(noisy, self.scale(block)))

    def _on_a_line(self, block: Block) -> float:
        """For d = 1 a neuron has two parameters, and M is an integral over their plane."""

        def integral(nodes: int) -> float:
            phi, weights = self.plane(nodes)
            return np.sum(prod((phi[i] for i in block), start=weights))

        return refined(integral, orthants.TOLERANCE, self.scale(block))

    def _plane(self, nodes: int) -> tuple[np.ndarray, np.ndarray]:
        """Activations and weights on a polar grid, cut along the lines where some z vanishes."""
        a = self.directions
        zeros = np.arctan2(a[:, 0], -a[:, 1]) % np.pi
        cuts = np.unique([*zeros, *(zeros + np.pi)])
        angle, d_angle = panel_rule([*cuts, cuts[0] + 2 * np.pi], nodes)
        root, d_root = panel_rule([0, np.sqrt(RADIUS)], nodes)  # nodes crowd where erf turns
        r, dr = root**2, 2 * root * d_root
        e = np.array([np.outer(r, np.cos(angle)).ravel(), np.outer(r, np.sin(angle)).ravel()])
        weights = np.outer(r * np.exp(-(r**2) / 2) * dr, d_angle / (2 * np.pi))
        return self.network.activations(a, e), weights.ravel()


def _evaluate(
    formula: Callable[[Exact, Block], Real],
    network: Network,
    at: Iterable[Point],
    digits: int | None,
) -> Any:
    points = read_points(at, ORDERS)
    block = tuple(range(len(points)))
    if network.net != "gauss" and len(block) > 2:
        if digits is not None:
            raise ValueError(
                f"digits = {digits} needs a closed form, and the {network.net} net has one only "
                "for two points; leave it out"
            )
        return to_float(formula(Exact(network, points), block), "the correlator")
    wanted = FLOAT_DIGITS if digits is None else integer(digits, "digits", 1, MAX_DIGITS)
    value = mp(wanted).zero
    with suppress(ArithmeticError):  # terms that cancel to over a thousand digits: a true zero
        value = settled(lambda m: formula(Exact(network, points, m), block), wanted)
    return to_float(value, "the correlator") if digits is None else +mp(wanted).convert(value)


def connected(network: Network, at: Iterable[Point], digits: int | None = None) -> Any:
    """The connected function at 2, 4 or 6 points. At two it is the kernel K.

    A float; or, given `digits`, an mpmath number, for any kernel and any function of the Gauss-net.
    """
    return _evaluate(Exact.connected, network, at, digits)


def correlator(network: Network, at: Iterable[Point], digits: int | None = None) -> Any:
    """The full correlator E[f(x_1) ... f(x_n)]; otherwise as `connected`."""
    return _evaluate(
        lambda exact, block: wick.moments_from(exact.connected)(block), network, at, digits
    )


def free_correlator(network: Network, at: Iterable[Point], digits: int | None = None) -> Any:
    """G0, the Wick sum of kernels that remains at infinite width; otherwise as `connected`."""
    return _evaluate(
        lambda exact, block: wick.wick_sum(exact.connected)(block), network, at, digits
    )
