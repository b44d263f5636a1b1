"""Two Monte Carlo samplers. Each estimates the means of polynomials in a field.

`plain` is the paper's: it draws whole networks. `importance` draws single neurons where they
matter. Both work through small tasks, each with a random stream of its own, so memory is constant
and the result does not depend on who runs them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from itertools import islice
from typing import NamedTuple

import numpy as np

from refcft._base.inputs import Number, integer
from refcft._base.parallel import Progress, count_jobs, in_order
from refcft._base.streams import MAX_SEED, stream
from refcft.nnqft.networks import MAX_ERF_VARIANCE, Network, Points
from refcft.nnqft.wick import Block, Polynomial

NEURONS, BAGS, NETWORKS = 2**21, 30, 1000
MAX_NEURONS = 10**13  # in one run of either sampler: days on one core
MAX_SAMPLED_WIDTH = 10**6
MAX_GAUSS_EXPONENT = 240  # of n C(x, x); a product of six activations then reaches exp(480)

AT_ONCE = 2**13  # neurons, few enough for the processor's cache
TASK = 2**20  # neurons in one task of the plain sampler
WORTH_A_POOL = 2**25  # neurons; fewer are drawn in the time that workers take to start
LEAST_BATCHES = 64  # their spread then gives the error to 9%
WIDENING = 1.5  # of the proposal, so that the weighted integrand is bounded and dies away
STRIDES = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19])  # one for each of up to eight points
ROUNDING = 64 * np.finfo(float).eps  # of a mean of products of six exponentials


class Estimate(NamedTuple):
    value: np.ndarray
    error: np.ndarray  # one standard error


class Products:
    """The blocks in some polynomials. Each is the product of its two halves, which are far fewer,
    so one matrix product sums all of them over a sample."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        pairs = [(block[: len(block) // 2], block[len(block) // 2 :]) for block in blocks]
        starts = {half[:k] for pair in pairs for half in pair for k in range(len(half) + 1)}
        self.row = {half: i for i, half in enumerate(sorted(starts))}
        self.left, self.right = np.array([[self.row[half] for half in pair] for pair in pairs]).T

    def sums(self, field: np.ndarray, root_of_weight: np.ndarray | float = 1) -> np.ndarray:
        """Weighted sums over the columns of `field`, whose row i is the field at point i."""
        halves = np.empty((len(self.row), field.shape[1]))
        for half, i in self.row.items():
            halves[i] = halves[self.row[half[:-1]]] * field[half[-1]] if half else root_of_weight
        return (halves @ halves.T)[self.left, self.right]


def _normals(random: np.random.RandomState, count: int) -> np.ndarray:
    """Box and Muller's pairs r cos a, r sin a, with t = tan(a/2): quicker than the stream's own."""
    u, t = random.random_sample((2, -(-count // 2)))
    t = np.tan(np.pi * t)
    scale = np.sqrt(-2 * np.log(1 - u)) / (1 + t * t)
    return np.concatenate([scale * (1 - t * t), scale * 2 * t])[:count]


def _draw_networks(
    network: Network, a: np.ndarray, products: Products, count: int, key: tuple[int, ...]
) -> np.ndarray:
    """Sums of products of f over `count` networks."""
    random, width = stream(*key), network.width
    f = np.empty((len(a), count))
    for part in np.array_split(f, min(count, -(-count * width // AT_ONCE)), axis=1):
        v = _normals(random, part.shape[1] * width).reshape(-1, width)
        phi = network.activations(a, _normals(random, a.shape[1] * v.size).reshape(-1, v.size))
        part[:] = np.einsum("ika,ka->ik", phi.reshape(-1, *v.shape), v)
    f *= float(network.sigma_w) / np.sqrt(width)
    return products.sums(f + float(network.sigma_b) * random.standard_normal(count))


def _centres(network: Network, a: np.ndarray, blocks: Sequence[Block]) -> np.ndarray:
    """Where the neurons that matter lie, in rows. Refuses settings too extreme to sample."""
    if network.net == "gauss":
        # exp(sum of z_i) moves the Gaussian's peak to the sum of the a_i. Near peaks merge.
        network.limit_variance(a, MAX_GAUSS_EXPONENT / max(map(len, blocks)))
        return np.unique([a[list(block)].sum(axis=0).round() for block in blocks], axis=0)
    if network.net == "erf":
        network.limit_variance(a, MAX_ERF_VARIANCE)
    return np.zeros((1, a.shape[1]))


def _draw_neurons(
    network: Network,
    a: np.ndarray,
    products: Products,
    centres: np.ndarray,
    pairs: int,
    key: tuple[int, ...],
) -> np.ndarray:
    """Unbiased means of products of phi, from `pairs` opposite neurons around each centre.

    The sequence k * STRIDES modulo 1 fills the unit cube more evenly than random points do, and
    one random shift makes each of its points exactly uniform.
    """
    from scipy.special import ndtri

    rank = a.shape[1]
    shifts = stream(*key).random_sample((rank, len(centres), 1))
    uniform = shifts + np.arange(pairs) * STRIDES[:rank, None, None]
    uniform -= np.floor(uniform)
    steps = WIDENING * ndtri(np.maximum(uniform, 2.0**-53))
    e = (centres.T[..., None] + np.concatenate([steps, -steps], axis=2)).reshape(rank, -1)
    # The weight is the standard normal density over the mean of the proposal's densities.
    pulls = centres / WIDENING**2 @ e
    pulls -= np.sum(centres**2, axis=1, keepdims=True) / (2 * WIDENING**2)
    strongest = pulls.max(axis=0)
    pulls -= strongest
    log_mixture = strongest + np.log(np.mean(np.exp(pulls, out=pulls), axis=0))
    log_ratio = rank * np.log(WIDENING) - (1 - WIDENING**-2) * np.sum(e**2, axis=0) / 2
    root_of_weight = np.exp((log_ratio - log_mixture) / 2)
    return products.sums(network.activations(a, e), root_of_weight) / e.shape[1]


def _tabulate(polynomials: Sequence[Polynomial]) -> tuple[list[Block], np.ndarray]:
    blocks = sorted(set().union(*polynomials))
    return blocks, np.array([[p.get(block, 0) for block in blocks] for p in polynomials], float)


def _average(coefficients: np.ndarray, batches: Iterable[np.ndarray]) -> Estimate:
    """The mean over independent batches and its standard error, never below rounding.

    This is Welford's update, on the root of the sum of squares so that nothing overflows.
    """
    mean, root, size = np.zeros((3, len(coefficients)))
    for count, means in enumerate(batches, 1):
        step = coefficients @ means - mean
        mean += step / count
        root = np.hypot(root, step * np.sqrt(1 - 1 / count))
        size += (abs(coefficients) @ abs(means) - size) / count
    return Estimate(mean, np.hypot(root / np.sqrt(count * (count - 1)), ROUNDING * size))


class Sampler:
    """How much to draw, from which seed, and where. Successive runs are independent."""

    def __init__(
        self,
        seed: Number = 0,
        neurons: Number = NEURONS,
        bags: Number = BAGS,
        networks: Number = NETWORKS,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> None:
        self.seed = integer(seed, "seed", 0, MAX_SEED)
        self.neurons = integer(neurons, "neurons", 1000, MAX_NEURONS)
        self.bags = integer(bags, "bags", 2, MAX_NEURONS)
        self.networks = integer(networks, "networks", 1, MAX_NEURONS)  # in each bag
        self.jobs = None if jobs is None else count_jobs(jobs)
        self.executor, self.progress, self.runs = executor, progress, 0

    def importance(
        self, network: Network, points: Points, polynomials: Sequence[Polynomial]
    ) -> Estimate:
        """Means of polynomials in one neuron's term g = sqrt(N) v phi, with v integrated out."""
        blocks, coefficients = _tabulate(polynomials)
        coefficients *= [float(network.output_moment(len(block))) for block in blocks]
        a = network.directions(points)
        centres = _centres(network, a, blocks)
        batches = max(LEAST_BATCHES, -(-self.neurons // AT_ONCE))
        pairs = -(-self.neurons // (2 * batches * len(centres)))
        fixed = network, a, Products(blocks), centres, pairs
        means = self._run(_draw_neurons, lambda _: fixed, batches, self.neurons, "neurons")
        return _average(coefficients, means)

    def plain(
        self, network: Network, points: Points, polynomials: Sequence[Polynomial]
    ) -> Estimate:
        """Means of polynomials in f. The error is from the bags, and too small for heavy tails."""
        neurons = self.count_plain(network.width)
        blocks, coefficients = _tabulate(polynomials)
        fixed = network, network.directions(points), Products(blocks)
        share = min(AT_ONCE, -(-TASK // network.width))  # networks in one task
        tasks = -(-self.networks // share)  # for one bag

        def arguments(index: int) -> tuple:
            return *fixed, min(share, self.networks - index % tasks * share)

        label = f"networks of width {network.width}"
        sums = self._run(_draw_networks, arguments, self.bags * tasks, neurons, label)
        bags = (np.divide(sum(islice(sums, tasks)), self.networks) for _ in range(self.bags))
        return _average(coefficients, bags)

    def count_plain(self, width: int) -> int:
        """The neurons that `plain` draws at this width, which must be within its limits."""
        integer(width, "the width of a sampled network", 1, MAX_SAMPLED_WIDTH)
        return integer(self.bags * self.networks * width, "bags * networks * width", 1, MAX_NEURONS)

    def _run(
        self, draw: Callable, arguments: Callable[[int], tuple], count: int, work: int, label: str
    ) -> Iterator[np.ndarray]:
        self.runs += 1
        tasks = ((*arguments(i), (self.seed, self.runs, i)) for i in range(count))
        quick = self.jobs is None and self.executor is None and work < WORTH_A_POOL
        progress = Progress(self.progress)
        for done, result in enumerate(
            in_order(draw, tasks, 1 if quick else self.jobs, self.executor)
        ):
            progress((done + 1) / count, f"{(done + 1) / count:.0%} of the {label} drawn")
            yield result
