"""A connected function as the mean of a polynomial, and its estimate beside the exact value."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import cache
from typing import NamedTuple

import numpy as np

from refcft._base.inputs import Number, one_of
from refcft._base.types import Estimate
from refcft.nnqft import wick
from refcft.nnqft.correlators import ORDERS, Correlators, connected, power_of_width, to_float
from refcft.nnqft.draws import centres_of, draw_neurons
from refcft.nnqft.networks import Network, Point, read_points
from refcft.nnqft.sampling import ROUNDING, Sampler
from refcft.nnqft.wick import Legs, Polynomial

ESTIMATORS = ("importance", "plain")
AIM = 0.005  # a default run whose relative error is larger starts again
SECOND_TRY = 16  # with this many times the neurons
ERROR_PAIRS = 2**16  # of neurons, which give a standard deviation to a few percent


class Moment(NamedTuple):
    """A connected function, exact and sampled.

    exact: NaN where there is no exact value, as for tanh at four points of a plane.
    exact_error: from quadrature. It is zero for a closed form, which is only rounded.
    estimate, error: the Monte Carlo estimate, and one standard error.

    >>> exact, exact_error, estimate, error = moments(Network(), [0, 0], neurons=1000)
    >>> exact, abs(estimate - exact) < 4 * error
    (2.0, True)
    """

    exact: float
    exact_error: float
    estimate: float
    error: float


def importance_polynomial(correlators: Correlators, weights: Mapping[Legs, float]) -> Polynomial:
    """A polynomial in g whose mean is the weighted sum of connected functions of 4 or 6 legs.

    With v integrated out it is the sum over pairings of products of sigma_w^2 phi phi - K_W. Each
    factor is centred, so the large disconnected parts cancel before any sampling.
    """
    ordered = wick.wick_ordering(lambda pair: float(correlators.cumulant(pair)), largest=2)
    total: Polynomial = defaultdict(float)
    for legs, weight in weights.items():
        power = power_of_width(correlators.network.width, len(legs))
        for part, factor in ordered(legs).items():
            total[part] += weight * factor / power
    return total


def plain_polynomial(correlators: Correlators, weights: Mapping[Legs, float]) -> Polynomial:
    """The same sum as a polynomial in f. As in the paper, the exact kernel replaces pairs."""

    @cache
    def kernel(pair: Legs) -> float:
        return float(correlators.connected(pair))

    ordered = wick.wick_ordering(kernel, largest=2)
    total: Polynomial = defaultdict(float)
    for legs, weight in weights.items():
        for part, factor in ordered(legs).items():
            if len(part) == 2:
                total[()] += weight * factor * kernel(part)
            else:
                total[part] += weight * factor
    return total


def true_deviation(correlators: Correlators, polynomial: Polynomial) -> float:
    """The standard deviation of a polynomial in f, over all networks however rare.

    It needs correlators of twice the degree. Where quadrature does not reach those, the moments of
    one neuron come from importance sampling.
    """
    highest = max(polynomial, key=len)
    if not correlators.neuron.reaches(highest + highest):
        correlators = _with_sampled_neuron(correlators)
    variance = wick.variance(polynomial, correlators.full())
    return to_float(correlators.m.sqrt(abs(variance)), "the error of a mean over networks")


def _with_sampled_neuron(correlators: Correlators) -> Correlators:
    network, points = correlators.network, correlators.points
    directions = network.directions(points)
    centres = centres_of(network, directions, [correlators.each_point_once])
    phi, log_weights = draw_neurons(network, directions, centres, ERROR_PAIRS, key=(0,))
    weights = np.exp(log_weights)
    weights /= weights.sum()

    def moment(legs: Legs) -> float:
        return float(math.prod((phi[i] for i in legs), start=weights).sum())

    return Correlators(network, points, neuron_moment=moment)


def _plain(correlators: Correlators, sampler: Sampler) -> Estimate:
    """The paper's estimate, with its true error in place of the spread of the bags."""
    legs = correlators.each_point_once
    polynomial = plain_polynomial(correlators, {legs: 1}) if len(legs) > 2 else {legs: 1}
    deviation = true_deviation(correlators, polynomial)
    [estimate] = sampler.plain(correlators.network, correlators.points, [polynomial])
    return Estimate(estimate.value, deviation / math.sqrt(sampler.bags * sampler.networks))


def _importance(correlators: Correlators, sampler: Sampler, may_grow: bool) -> Estimate:
    network, legs = correlators.network, correlators.each_point_once
    n = len(legs)
    polynomial = importance_polynomial(correlators, {legs: 1}) if n > 2 else {legs: 1}
    bias = float(correlators.bias_variance) if n == 2 else 0  # the output's bias is no part of g

    least_error = ROUNDING * bias
    if network.net == "relu":  # a wedge of neurons too thin to be hit holds less than this
        least_error += ROUNDING * correlators.natural_size(legs)

    [(value, error)] = sampler.importance(network, correlators.points, [polynomial])
    if may_grow and error > max(AIM * abs(value + bias), least_error):
        sampler.neurons *= SECOND_TRY
        [(value, error)] = sampler.importance(network, correlators.points, [polynomial])
    return Estimate(value + bias, float(max(error, least_error)))


def exact_value(correlators: Correlators, legs: Legs) -> Estimate:
    """A connected function and the error of its quadrature, or NaN where there is none."""
    if not correlators.neuron.reaches(legs):
        return Estimate(math.nan, math.nan)
    if correlators.neuron.is_closed(legs):
        at = [correlators.points[i] for i in legs]
        return Estimate(connected(correlators.network, at), 0.0)
    value = to_float(correlators.connected(legs), "the correlator")
    return Estimate(value, float(correlators.error(legs)))


def moments(
    network: Network,
    at: Iterable[Point],
    estimator: str = "importance",
    *,
    seed: Number = 0,
    neurons: Number | None = None,
    bags: Number | None = None,
    networks: Number | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> Moment:
    """The connected function at 2, 4 or 6 points, exact and sampled, as a `Moment`.

    estimator: 'importance' draws single neurons where they matter. 'plain' is the paper's, and
        draws whole networks.
    neurons: the effort of the first. By default 2^21, or 2^25 if the error is then above 0.5%.
    bags, networks: the effort of the second. By default 30 bags of 1,000 networks.
    jobs, executor: how many processes to use, or your own pool. The result depends on `seed` alone.
    progress: write the time left to stderr.

    >>> result = moments(Network("tanh", width=10), [0.1, 0.2, 0.3, 0.4], neurons=10_000)
    >>> round(result.exact, 4), abs(result.estimate - result.exact) < 4 * result.error
    (0.0298, True)
    """
    one_of(estimator, "estimator", ESTIMATORS)
    if estimator == "plain" and neurons is not None:
        raise ValueError("neurons applies only to the importance estimator; choose that one")
    if estimator == "importance" and (bags is not None or networks is not None):
        raise ValueError("bags and networks apply only to the plain estimator; choose that one")
    sampler = Sampler(seed, neurons, bags, networks, jobs, executor, progress)
    correlators = Correlators(network, read_points(at, ORDERS))

    exact = exact_value(correlators, correlators.each_point_once)
    if estimator == "plain":
        return Moment(*exact, *_plain(correlators, sampler))
    return Moment(*exact, *_importance(correlators, sampler, may_grow=neurons is None))
