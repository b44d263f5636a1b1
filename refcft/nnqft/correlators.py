"""The correlators of a network of any width, with no expansion in 1/N.

f - b is the sum of N independent terms g_a / sqrt(N), where g = sqrt(N) v phi(z) does not depend
on N. Cumulants of independent terms add, so the connected n-point function is exactly

    G_c = c_n / N^(n/2 - 1),        c_n = the cumulant of g,

plus sigma_b^2 for n = 2. The moments of g are (n - 1)!! sigma_w^n M, with M from `neuron.py`.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from itertools import combinations

from refcft._base.inputs import Number, integer
from refcft._base.precision import (
    FLOAT_DIGITS,
    MAX_DIGITS,
    Context,
    Real,
    decades_below_one,
    mp,
    settled,
)
from refcft.nnqft import wick
from refcft.nnqft.networks import Network, Point, Points, read_points
from refcft.nnqft.neuron import Neuron
from refcft.nnqft.wick import Correlator, Legs

ORDERS = (2, 4, 6)
LEAST_ACCURACY = 1e-4  # of a value that is returned without its error, over its natural size
GUARD_DIGITS = 50  # for formulas that are evaluated once and rounded to float64


def to_float(value: Real, name: str) -> float:
    """The nearest float64, which must be finite."""
    if not math.isfinite(float(value)):
        raise ValueError(f"{name} overflows float64; use smaller sigmas, points or dimension")
    return float(value)


def power_of_width(width: int, n: int) -> int:
    """N^(n/2 - 1), by which the width divides a connected function of n legs."""
    return width ** (n // 2 - 1)


def _cancelled_digits(network: Network, points: Points) -> int:
    """Terms of order one cancel in a cumulant, down to at worst the cube of a covariance."""
    sizes = [abs(network.covariance(x, y)) for x in points for y in points]
    smallest = min((size for size in sizes if size > 0), default=Fraction(1))
    return 3 * math.ceil(decades_below_one(smallest))


class Correlators:
    """The correlators of a network on the given points, as functions of their legs.

    m: the arithmetic. By default it has enough digits for a float64 of every cumulant.
    neuron_moment: an estimate of M, to use in place of the exact one.

    `cumulant(legs)` is c_n, and for two legs the kernel K_W.
    """

    def __init__(
        self,
        network: Network,
        points: Points,
        m: Context = None,
        neuron_moment: Correlator | None = None,
    ) -> None:
        self.network, self.points = network, points
        self.m = m or mp(GUARD_DIGITS + _cancelled_digits(network, points))
        self.neuron = Neuron(network, points, self.m)
        self.bias_variance = self.m.convert(network.sigma_b**2)
        M = neuron_moment or self.neuron.moment

        @cache
        def moment_of_g(legs: Legs) -> Real:
            return self.m.convert(network.output_moment(len(legs))) * M(legs)

        self.cumulant = wick.cumulants_from(moment_of_g)

    @property
    def each_point_once(self) -> Legs:
        """The legs (0, 1, 2, ...)."""
        return tuple(range(len(self.points)))

    def connected(self, legs: Legs, width: int | None = None) -> Real:
        """G_c, at the network's width or at another. For two legs it is the kernel K."""
        if len(legs) == 2:
            return self.cumulant(legs) + self.bias_variance
        return self.cumulant(legs) / power_of_width(width or self.network.width, len(legs))

    def full(self, width: int | None = None) -> Correlator:
        """The full correlators G, at the network's width or at another."""
        return wick.moments_from(lambda legs: self.connected(legs, width))

    def free(self) -> Correlator:
        """The correlators G0 of infinite width."""
        return wick.wick_sum(self.connected)

    def error(self, legs: Legs) -> Real:
        """What quadrature may have cost `connected`: each M's error, times the derivative by it."""
        total = 0
        for part, derivative in wick.wick_ordering(self.cumulant, None)(legs).items():
            if part:
                factor = self.m.convert(self.network.output_moment(len(part)))
                total += abs(derivative) * factor * self.neuron.error(part)
        return total / power_of_width(self.network.width, len(legs))

    def natural_size(self, legs: Legs) -> float:
        """The size that one neuron's part of G_c would have if nothing cancelled."""
        M = max(abs(float(self.neuron.moment(legs))), self.neuron.scale(legs))
        moment_of_g = float(self.network.output_moment(len(legs))) * M
        return moment_of_g / power_of_width(self.network.width, len(legs))

    def is_exactly_zero(self, legs: Legs) -> bool:
        """Whether a G_c that has a closed form vanishes. No number of digits could show that."""
        if len(legs) == 2:
            return self.network.sigma_b == 0 and self.neuron.pair_vanishes(*legs)
        # The Gauss-net's is a sum over partitions, of integers times exp(a rational number). Such
        # exponentials are independent (Lindemann and Weierstrass), so like terms must cancel.
        coefficients: Counter[Fraction] = Counter()
        for pieces in wick.even_partitions(legs):
            pairs = [pair for piece in pieces for pair in combinations(piece, 2)]
            exponent = sum((self.neuron.covariance[i][j] for i, j in pairs), Fraction(0))
            count = math.prod(wick.count_pairings(len(piece)) for piece in pieces)
            joins = len(pieces) - 1
            coefficients[exponent] += (-1) ** joins * math.factorial(joins) * count
        return not any(coefficients.values())


def connected(network: Network, at: Iterable[Point], digits: Number | None = None) -> Real:
    """The connected function at 2, 4 or 6 points. At two it is the kernel K.

    at: the points. Each is a number, a sequence of coordinates, or text such as '0.1,0.2'.
    digits: return an mpmath number with so many digits, in place of a float. This needs a closed
        form: any function of the Gauss-net, or the kernel of erf or ReLU.

    A closed form is rounded once. Any other value is good to about 1e-10 of its size without
    cancellation, or to 1e-4 for a function with kinks. Otherwise it raises ArithmeticError.

    >>> connected(Network("gauss", width=10, sigma_w=1, sigma_b=1), [0, 0, 0, 0])
    16.07944500994327
    """
    correlators = Correlators(network, read_points(at, ORDERS))
    legs = correlators.each_point_once
    if correlators.neuron.is_closed(legs) and correlators.is_exactly_zero(legs):
        return _rounded(0, digits)
    return _evaluate(lambda each: each.connected(legs), correlators, digits)


def correlator(network: Network, at: Iterable[Point], digits: Number | None = None) -> Real:
    """The full correlator E[f(x_1) ... f(x_n)]; otherwise as `connected`.

    >>> round(correlator(Network("relu", width=5, sigma_b=0), [1, 1, 1, 1]), 12)
    1.5
    """
    return _sum_of_products(Correlators.full, network, at, digits)


def free_correlator(network: Network, at: Iterable[Point], digits: Number | None = None) -> Real:
    """G0, the Wick sum of kernels that remains at infinite width; otherwise as `connected`.

    >>> free_correlator(Network("relu", width=5, sigma_b=0), [1, 1, 1, 1])
    0.75
    """
    return _sum_of_products(Correlators.free, network, at, digits)


def _sum_of_products(
    kind: Callable[[Correlators], Correlator],
    network: Network,
    at: Iterable[Point],
    digits: Number | None,
) -> Real:
    points = read_points(at, ORDERS)
    if len(points) == 2:
        return connected(network, points, digits)
    correlators = Correlators(network, points)
    return _evaluate(lambda each: kind(each)(each.each_point_once), correlators, digits)


def _evaluate(
    formula: Callable[[Correlators], Real], correlators: Correlators, digits: Number | None
) -> Real:
    """A closed form at a precision that rises until it settles; anything else just once."""
    network, points = correlators.network, correlators.points
    if not correlators.neuron.is_closed(correlators.each_point_once):
        if digits is not None:
            raise ValueError(
                f"digits = {digits} needs a closed form, which the {network.activation.name} net "
                f"does not have at {len(points)} points; leave it out"
            )
        legs = correlators.each_point_once
        if correlators.error(legs) > LEAST_ACCURACY * correlators.natural_size(legs):
            raise ArithmeticError(
                f"quadrature does not reach {LEAST_ACCURACY:g} for this activation; "
                "moments gives the connected function with its error"
            )
        return _rounded(formula(correlators), None)
    wanted = FLOAT_DIGITS if digits is None else integer(digits, "digits", 1, MAX_DIGITS)
    guard = _cancelled_digits(network, points)
    value = settled(lambda m: formula(Correlators(network, points, m)), wanted, guard)
    return _rounded(value, digits)


def _rounded(value: Real, digits: Number | None) -> Real:
    if digits is None:
        return to_float(value, "the correlator")
    return +mp(integer(digits, "digits", 1, MAX_DIGITS)).convert(value)  # mpmath's + rounds
