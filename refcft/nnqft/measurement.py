"""The outputs of your own networks: their connected functions, their couplings, and a verdict."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from refcft._base.inputs import Number
from refcft._base.text import shortened, supported, table
from refcft._base.types import Array, Estimate
from refcft.nnqft import wick
from refcft.nnqft.characteristic import (
    FALSE_ALARM_RATE,
    Discrepancy,
    largest_discrepancy,
    probes_of,
)
from refcft.nnqft.correlators import ORDERS, Correlators
from refcft.nnqft.couplings import TreeMatching, coupling, has_couplings
from refcft.nnqft.estimators import Moment, exact_value, true_deviation
from refcft.nnqft.networks import MAX_POINTS, Network, Point, read_points
from refcft.nnqft.passive import measured_starts
from refcft.nnqft.wick import Legs

LEAST_NETWORKS = 1000  # with fewer, outputs of half as much variance again would pass
LARGEST_OUTPUT = 1e20  # its twelfth power still fits in a float


@dataclass(frozen=True, repr=False)
class Measurement:
    """What `measure` finds in a sample of outputs.

    network, networks: the network that was stated, and the number of rows.
    functions: a `Moment` for each tuple of columns: every pair, every column four and six times
        over, and all the columns together if there are 4 or 6.
    couplings: u4 and u6 at each single point, averaged over the points. It is empty if the net
        needs a cutoff and has none.
    starts: for a Gauss-net that passed, with no cutoff, the 'canonical' and the 'authors' couplings
        (u2, u4, u6) with their errors, to give to `flows.flow` at k = 0.
    discrepancy: the size and the name of the worst comparison of the test.

    >>> outputs = np.random.RandomState(0).normal(0, 2**0.5, (20_000, 1))
    >>> [measure(Network(width=width), [0], outputs).passed for width in (10, 10**9)]
    [False, True]
    """

    network: Network
    networks: int
    functions: dict[Legs, Moment]
    couplings: dict[str, Moment]
    starts: dict[str, list[Estimate]]
    discrepancy: Discrepancy

    @property
    def passed(self) -> bool:
        """True samples fail with a chance of at most 0.001, however heavy their tails are."""
        return bool(self.discrepancy.size <= 1)

    def __str__(self) -> str:
        names = {f"Gc({' '.join(map(str, legs))})": row for legs, row in self.functions.items()}
        lines = [
            f"{self.networks} outputs, against {self.network}",
            moment_table(names | self.couplings),
        ]
        if not self.couplings:
            lines.append("The couplings of this net need a cutoff.")
        size, comparison = self.discrepancy
        verdict = "Passed" if self.passed else "Failed"
        lines.append(f"The mean of {comparison} strays most: {size:.2f} of what chance allows.")
        lines.append(f"{verdict}. True samples fail with a chance of at most {FALSE_ALARM_RATE}.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return shortened(str(self), most_lines=16)


def moment_table(rows: Mapping[str, Moment]) -> str:
    """Named moments, each with the digits that its errors support."""

    def exact(row: Moment) -> str:
        if row.exact_error == 0:
            return f"{row.exact:.10g}"
        return supported(row.exact, row.exact_error)

    def estimate(row: Moment) -> str:
        if abs(row.estimate) < row.error / 100:
            return "0"
        return supported(row.estimate, row.error)

    columns = {
        "": list(rows),
        "exact": [exact(row) for row in rows.values()],
        "estimate": [estimate(row) for row in rows.values()],
        "error": [f"{row.error:.2g}" for row in rows.values()],
    }
    return table(columns)


def measure(
    network: Network, at: Iterable[Point], outputs: ArrayLike, cutoff: Number | None = None
) -> Measurement:
    """Compare outputs that were drawn in any framework with the exact theory of `network`.

    at: the 1 to 8 points at which the networks were evaluated.
    outputs: of shape (networks, points), with one independently drawn network in each row.
    cutoff: for the couplings, as in `coupling`.

    An error is the larger of the sample's own and the true one of the stated network, which counts
    the networks that are too rare to have been drawn.

    >>> w, b, v = np.random.RandomState(0).standard_normal((3, 20_000, 4))  # four neurons each
    >>> f = [np.sum(v / 2 * np.tanh(w * x + b), axis=1) for x in (0.2, 0.7)]
    >>> result = measure(Network("tanh", width=4), [0.2, 0.7], np.transpose(f))
    >>> result.passed  # the output's own bias was left out
    False
    """
    correlators = Correlators(network, read_points(at, range(1, MAX_POINTS + 1)))
    count, dim = len(correlators.points), len(correlators.points[0])
    outputs = _checked(outputs, count)
    matching = None
    if has_couplings(network, cutoff):
        matching = TreeMatching(correlators, cutoff, _at_one_point)

    chosen = wick.multisets(count, 2) + _at_one_point(count, 4) + _at_one_point(count, 6)
    if count in ORDERS[1:]:
        chosen.append(correlators.each_point_once)
    functions = _functions(correlators, outputs, chosen)
    couplings = _couplings(matching, functions) if matching else {}
    discrepancy = largest_discrepancy(probes_of(correlators), outputs)

    starts = {}
    if discrepancy.size <= 1 and network.net == "gauss" and cutoff is None:
        u4, u6 = (_as_local(network, dim, n, couplings[f"u{n}"]) for n in (4, 6))
        starts = measured_starts(network, dim, u4, u6)
    return Measurement(network, len(outputs), functions, couplings, starts, discrepancy)


def _as_local(network: Network, dim: int, legs: int, measured: Moment) -> Estimate:
    """A flow takes the couplings to be the same everywhere, but they grow away from the origin.

    So their change from there to the measured points is part of their error.
    """
    at_origin = coupling(network, [[0] * dim] * legs)
    return Estimate(measured.estimate, measured.error + abs(measured.exact - at_origin))


def _at_one_point(points: int, n: int) -> list[Legs]:
    return [(i,) * n for i in range(points)]


def _checked(outputs: ArrayLike, points: int) -> Array:
    array = np.asarray(outputs)
    if array.dtype.kind not in "fiu":
        raise ValueError(f"the outputs are of type {array.dtype}; give real numbers")
    if array.ndim != 2 or array.shape[1] != points:
        raise ValueError(
            f"the outputs have shape {array.shape}, for {points} points; "
            "give a row for each network and a column for each point"
        )
    if len(array) < LEAST_NETWORKS:
        raise ValueError(
            f"{len(array)} networks are too few for a verdict; give {LEAST_NETWORKS} or more"
        )
    array = np.asfortranarray(array, dtype=float)  # each column is then in one piece
    is_good = (abs(array) <= LARGEST_OUTPUT).all(axis=1)
    if not is_good.all():
        row = np.argmin(is_good)
        raise ValueError(
            f"network {row + 1} has the outputs {array[row].tolist()}; "
            f"each must be a number of size at most {LARGEST_OUTPUT:g}"
        )
    return array


def _functions(correlators: Correlators, outputs: Array, chosen: list[Legs]) -> dict[Legs, Moment]:
    """The cumulants of the sample, beside the exact ones.

    To first order, such a cumulant moves like the mean of its fully Wick-ordered product. So its
    error is the standard deviation of that polynomial, over the root of the number of networks.
    """

    def product(legs: Legs) -> Array:
        return math.prod((outputs[:, i] for i in legs), start=np.ones(len(outputs)))

    sampled = wick.cumulants_from(cache(lambda legs: float(product(legs).mean())))
    ordered = wick.wick_ordering(sampled, None)

    functions = {}
    for legs in chosen:
        own = np.std(sum(factor * product(part) for part, factor in ordered(legs).items()))
        exact = exact_value(correlators, legs)
        true = true_deviation(correlators, ordered(legs))
        error = max(float(own), true) / math.sqrt(len(outputs))
        functions[legs] = Moment(*exact, sampled(legs), error)
    return functions


def _couplings(matching: TreeMatching, functions: Mapping[Legs, Moment]) -> dict[str, Moment]:
    """Errors are added, not combined in squares: all the points come from the same networks."""

    def weighted_sum(n: int) -> Estimate:
        weights = matching.weights(n)
        value = sum(weight * functions[legs].estimate for legs, weight in weights.items())
        error = sum(abs(weight) * functions[legs].error for legs, weight in weights.items())
        return Estimate(value, error)

    u4, u6 = matching.from_sums(weighted_sum(4), weighted_sum(6))
    exact_u4, exact_u6 = matching.mean(4), matching.mean(6)
    return {
        "u4": Moment(exact_u4, matching.tolerance * abs(exact_u4), *u4),
        "u6": Moment(exact_u6, matching.tolerance * abs(exact_u6), *u6),
    }
