"""A test of whether outputs come from a given network, whose false-alarm rate holds for any tails.

Means of powers of f are ruled by rare networks, so no error bar makes a sound test of them. Their
generating function is bounded, and is known exactly too. Take F = f(x), or F = f(x) - f(y), and let
Phi be the same combination of one neuron's activations. Integrating out the output layer gives

    E[exp(i t F)] = exp(-t^2 s^2 / 2) E[exp(-t^2 sigma_w^2 Phi^2 / 2N)]^N,

where s is sigma_b for a single point and 0 for a difference. Since cos and sin lie between -1 and
1, Bernstein's inequality bounds the chance that their means stray, with no assumption at all.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from refcft._base.types import Array
from refcft.nnqft.correlators import Correlators
from refcft.nnqft.networks import Network, Points
from refcft.nnqft.neuron import plane_rule

FALSE_ALARM_RATE = 1e-3  # at most, for all the comparisons together
FREQUENCIES = 2.0 ** np.arange(-1, 9)  # the values of t, in units of 1 / rms(f)
RULES = (40, 56, 80)  # nodes of the quadratures, whose spread gives their error
ROUNDING = 1e-4  # what outputs that are saved with five digits can do to a mean
ROWS_AT_ONCE = 2**14


class Probe(NamedTuple):
    """One combination F of the outputs, and what the network says of it.

    columns: (i,) for f(x_i), or (i, j) for f(x_i) - f(x_j).
    t: the frequencies. Each is twice the one before.
    mean, error: E[cos tF] at each of them and at one more, and the error of its quadrature.
    """

    columns: tuple[int, ...]
    t: Array
    mean: Array
    error: Array


class Discrepancy(NamedTuple):
    """The comparison that strays furthest, and by how much, in units of what chance allows."""

    size: float
    comparison: str


def probes_of(correlators: Correlators) -> list[Probe]:
    """One for each point, and one for each pair of points."""
    count = len(correlators.points)
    probes = []
    for columns in [*combinations(range(count), 1), *combinations(range(count), 2)]:
        variance = max(float(correlators.connected((i, i))) for i in columns)
        t = FREQUENCIES / (math.sqrt(variance) or 1)
        points = [correlators.points[i] for i in columns]
        with_one_more = np.append(t, 2 * t[-1])
        means = [_mean_cosine(correlators.network, points, with_one_more, n) for n in RULES]
        probes.append(Probe(columns, t, means[-1], 10 * np.ptp(means, axis=0)))
    return probes


def _mean_cosine(network: Network, points: Points, t: Array, nodes: int) -> Array:
    """E[cos tF] for one point, or for the difference of two."""
    directions = network.directions(points)
    signs = np.array([1, -1][: len(points)])
    e, weights = plane_rule(np.vstack([directions, signs @ directions]), nodes, nodes)
    Phi = signs @ network.activations(directions, e)

    # For a wide network the mean over one neuron is 1 less a tiny amount, which we keep apart.
    exponents = np.outer(t**2, float(network.sigma_w) ** 2 * Phi**2 / (2 * network.width))
    deficit = np.minimum(-np.expm1(-exponents) @ weights, 1 - 1e-15)
    bias = float(network.sigma_b) * signs.sum()
    return np.exp(network.width * np.log1p(-deficit) - (t * bias) ** 2 / 2)


def _sample_means(probe: Probe, outputs: Array) -> Array:
    """The mean of exp(i t F) over the rows, for each t."""
    signs = np.array([1, -1][: len(probe.columns)])
    sums = np.zeros(len(probe.t), dtype=complex)
    for first in range(0, len(outputs), ROWS_AT_ONCE):
        F = outputs[first : first + ROWS_AT_ONCE, probe.columns] @ signs
        wave = np.exp(1j * probe.t[0] * F)
        for j in range(len(probe.t)):
            sums[j] += wave.sum()
            wave *= wave  # doubles the frequency
    return sums / len(outputs)


def largest_discrepancy(probes: list[Probe], outputs: Array) -> Discrepancy:
    """Its size exceeds 1 with at most the FALSE_ALARM_RATE, if the rows are independent networks.

    Bernstein's inequality: a mean of R independent terms, each of variance v and within 2 of its
    expectation, strays by over sqrt(2 v L / R) + 4 L / 3R with a chance of at most 2 exp(-L).
    """
    comparisons = 2 * len(FREQUENCIES) * len(probes)
    L_over_R = math.log(2 * comparisons / FALSE_ALARM_RATE) / len(outputs)

    found = []
    for probe in probes:
        sampled = _sample_means(probe, outputs)
        cosine, at_double = probe.mean[:-1], probe.mean[1:]
        error = probe.error[:-1] + ROUNDING
        variance_error = probe.error[1:] + 3 * error
        # cos^2 and sin^2 are (1 +- cos 2tF) / 2, and the mean of the sine is zero.
        for name, distance, variance in (
            ("cos", abs(sampled.real - cosine), (1 + at_double) / 2 - cosine**2),
            ("sin", abs(sampled.imag), (1 - at_double) / 2),
        ):
            allowed = np.sqrt(2 * (variance + variance_error) * L_over_R) + 4 * L_over_R / 3 + error
            j = np.argmax(distance / allowed)
            F = " - ".join(f"f{i}" for i in probe.columns)
            comparison = f"{name}({probe.t[j]:.3g} ({F}))"
            found.append(Discrepancy(float(distance[j] / allowed[j]), comparison))
    return max(found)
