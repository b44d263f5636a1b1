"""Monte Carlo estimates of the means of polynomials in a field, with their errors.

The work is cut into small tasks, each with a random stream of its own. So memory is constant, and
the result does not depend on who runs them.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from itertools import islice

import numpy as np

from refcft._base.inputs import Number, integer
from refcft._base.parallel import Progress, count_jobs, in_order
from refcft._base.streams import MAX_SEED
from refcft._base.types import Array, Estimate
from refcft.nnqft.draws import AT_ONCE, centres_of, draw_networks, draw_neurons
from refcft.nnqft.networks import Network, Points
from refcft.nnqft.wick import Legs, Polynomial

NEURONS, BAGS, NETWORKS = 2**21, 30, 1000  # the default efforts
MAX_NEURONS = 10**13  # in one run of either sampler: days on one core
MAX_SAMPLED_WIDTH = 10**6

TASK = 2**20  # neurons in one task of the plain sampler
WORTH_A_POOL = 2**25  # neurons; fewer are drawn in the time that workers take to start
LEAST_BATCHES = 64  # their spread then gives the error to 9%
ROUNDING = 64 * np.finfo(float).eps  # of a mean of products of six exponentials


class Products:
    """Many products of a field, summed over a sample all at once.

    Each product is that of its two halves, and there are far fewer halves. So we tabulate the
    halves, and one matrix product gives the sum for every pair of them.
    """

    def __init__(self, products: Sequence[Legs]) -> None:
        lefts = [legs[: len(legs) // 2] for legs in products]
        rights = [legs[len(legs) // 2 :] for legs in products]
        # A half is built one leg at a time, so each of its beginnings needs a row too.
        beginnings = {half[:n] for half in lefts + rights for n in range(len(half) + 1)}
        self.row = {half: i for i, half in enumerate(sorted(beginnings))}
        self.left_rows = np.array([self.row[half] for half in lefts])
        self.right_rows = np.array([self.row[half] for half in rights])

    def sums(self, field: Array, root_of_weight: Array | float = 1) -> Array:
        """Weighted sums over the columns of `field`, whose row i is the field at point i."""
        halves = np.empty((len(self.row), field.shape[1]))
        for half, i in self.row.items():
            if half:
                halves[i] = halves[self.row[half[:-1]]] * field[half[-1]]
            else:
                halves[i] = root_of_weight
        return (halves @ halves.T)[self.left_rows, self.right_rows]


def _sums_over_networks(
    network: Network, directions: Array, products: Products, count: int, key: tuple[int, ...]
) -> Array:
    return products.sums(draw_networks(network, directions, count, key))


def _means_over_neurons(
    network: Network,
    directions: Array,
    products: Products,
    centres: Array,
    pairs: int,
    key: tuple[int, ...],
) -> Array:
    phi, log_weights = draw_neurons(network, directions, centres, pairs, key)
    return products.sums(phi, np.exp(log_weights / 2)) / len(log_weights)


def _tabulate(polynomials: Sequence[Polynomial]) -> tuple[list[Legs], Array]:
    """The products that occur, and a row of their coefficients for each polynomial."""
    products = sorted(set().union(*polynomials))
    rows = [[polynomial.get(legs, 0) for legs in products] for polynomial in polynomials]
    return products, np.array(rows, dtype=float)


def _average(coefficients: Array, batches: Iterable[Array]) -> list[Estimate]:
    """Each polynomial's mean over independent batches, and its standard error.

    This is Welford's update, on the root of the sum of squares so that nothing overflows. The error
    is never less than the rounding of terms of this `size`.
    """
    mean, root, size = np.zeros((3, len(coefficients)))
    for count, means in enumerate(batches, 1):
        step = coefficients @ means - mean
        mean += step / count
        root = np.hypot(root, step * math.sqrt(1 - 1 / count))
        size += (abs(coefficients) @ abs(means) - size) / count
    error = np.hypot(root / math.sqrt(count * (count - 1)), ROUNDING * size)
    return list(map(Estimate, mean.tolist(), error.tolist()))


class Sampler:
    """How much to draw, from which seed, and where; see `moments`. Its runs are independent."""

    def __init__(
        self,
        seed: Number = 0,
        neurons: Number | None = None,
        bags: Number | None = None,
        networks: Number | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> None:
        self.seed = integer(seed, "seed", 0, MAX_SEED)
        self.neurons = _effort(neurons, "neurons", NEURONS, least=1000)
        self.bags = _effort(bags, "bags", BAGS, least=2)
        self.networks = _effort(networks, "networks", NETWORKS, least=1)  # in each bag
        self.jobs = None if jobs is None else count_jobs(jobs)
        self.executor, self.progress = executor, progress
        self.runs = 0

    def importance(
        self, network: Network, points: Points, polynomials: Sequence[Polynomial]
    ) -> list[Estimate]:
        """Means of polynomials in one neuron's term g = sqrt(N) v phi, with v integrated out."""
        products, coefficients = _tabulate(polynomials)
        coefficients *= [float(network.output_moment(len(legs))) for legs in products]
        directions = network.directions(points)
        centres = centres_of(network, directions, products)
        batches = max(LEAST_BATCHES, math.ceil(self.neurons / AT_ONCE))
        pairs = math.ceil(self.neurons / (2 * batches * len(centres)))

        arguments = network, directions, Products(products), centres, pairs
        tasks = (arguments for _ in range(batches))
        jobs = self._jobs_for(network, self.neurons)
        means = self._run(_means_over_neurons, tasks, batches, jobs, "neurons")
        return _average(coefficients, means)

    def plain(
        self, network: Network, points: Points, polynomials: Sequence[Polynomial]
    ) -> list[Estimate]:
        """Means of polynomials in f. The error is from the bags, and too small for heavy tails."""
        jobs = self._jobs_for(network, self.count_plain(network.width))
        products, coefficients = _tabulate(polynomials)
        arguments = network, network.directions(points), Products(products)

        share = min(AT_ONCE, math.ceil(TASK / network.width))  # the networks in one task
        firsts = range(0, self.networks, share)  # of the tasks of one bag
        tasks = (
            (*arguments, min(share, self.networks - first))
            for _ in range(self.bags)
            for first in firsts
        )
        label = f"networks of width {network.width}"
        sums = self._run(_sums_over_networks, tasks, self.bags * len(firsts), jobs, label)
        bags = (np.divide(sum(islice(sums, len(firsts))), self.networks) for _ in range(self.bags))
        return _average(coefficients, bags)

    def count_plain(self, width: int) -> int:
        """The neurons that `plain` draws at this width, which must be within its limits."""
        integer(width, "the width of a sampled network", 1, MAX_SAMPLED_WIDTH)
        return integer(self.bags * self.networks * width, "bags * networks * width", 1, MAX_NEURONS)

    def _jobs_for(self, network: Network, neurons: int) -> int | None:
        """The number of jobs for a run; None is one for each core."""
        if self.executor is not None:
            return self.jobs
        if not network.activation.is_known:
            if self.jobs not in (None, 1):
                raise ValueError(
                    f"jobs = {self.jobs} needs other processes, which cannot see your activation; "
                    "leave it out, or pass an executor"
                )
            return 1
        if self.jobs is None and neurons < WORTH_A_POOL:
            return 1
        return self.jobs

    def _run(
        self,
        draw: Callable[..., Array],
        tasks: Iterable[tuple],
        count: int,
        jobs: int | None,
        label: str,
    ) -> Iterator[Array]:
        """`draw(*task, key)` for each of the `count` tasks in turn."""
        self.runs += 1
        keyed = ((*task, (self.seed, self.runs, index)) for index, task in enumerate(tasks))
        progress = Progress(self.progress)
        for done, result in enumerate(in_order(draw, keyed, jobs, self.executor), 1):
            progress(done / count, f"{done / count:.0%} of the {label} drawn")
            yield result


def _effort(given: Number | None, name: str, default: int, least: int) -> int:
    return default if given is None else integer(given, name, least, MAX_NEURONS)
