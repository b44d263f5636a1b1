"""The two ways to draw at random: whole networks, as the paper does, or single weighted neurons.

`directions` has a row A_i for each point, with z(x_i) = A_i . e (see `Network.directions`). `key`
is the seed and the index of a random stream.
"""

import math
from collections.abc import Sequence

import numpy as np

from refcft._base.streams import stream
from refcft._base.types import Array
from refcft.nnqft.networks import Network
from refcft.nnqft.wick import Legs

AT_ONCE = 2**13  # neurons, few enough for the processor's cache
MAX_GAUSS_EXPONENT = 240  # of n C(x, x); a product of six activations then reaches exp(480)
WIDENING = 1.5  # of the proposal, so that the weighted integrand is bounded and dies away
UNKNOWN_WIDENING = 2.5  # for a user's activation, which may grow fast
STRIDES = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19])  # one for each of up to eight points


def _normals(random: np.random.RandomState, rows: int, columns: int) -> Array:
    """Standard normal numbers, in half the time that the stream's own method takes.

    By Box and Muller, r cos a and r sin a are two of them, if a is a uniform angle and
    r = sqrt(-2 log u) with u uniform. One tangent, t = tan(a / 2), gives both the cosine and sine.
    """
    count = rows * columns
    u, turns = random.random_sample((2, math.ceil(count / 2)))
    t = np.tan(np.pi * turns)
    scale = np.sqrt(-2 * np.log(1 - u)) / (1 + t * t)
    return np.concatenate([scale * (1 - t * t), scale * 2 * t])[:count].reshape(rows, columns)


def draw_networks(network: Network, directions: Array, count: int, key: tuple[int, ...]) -> Array:
    """f(x_i) in row i, for one network in each of `count` columns."""
    random, width = stream(*key), network.width
    points, rank = directions.shape
    f = np.empty((points, count))
    at_once = math.ceil(AT_ONCE / width)  # networks
    for first in range(0, count, at_once):
        size = min(at_once, count - first)
        v = _normals(random, size, width)
        e = _normals(random, rank, size * width)
        phi = network.activations(directions, e).reshape(points, size, width)
        f[:, first : first + size] = np.einsum("ika,ka->ik", phi, v)
    bias = float(network.sigma_b) * random.standard_normal(count)
    return bias + float(network.sigma_w) / math.sqrt(width) * f


def centres_of(network: Network, directions: Array, products: Sequence[Legs]) -> Array:
    """In rows, the e near which lie the neurons that matter for these products of phi.

    Settings that are too extreme to sample are refused.
    """
    if network.net != "gauss":
        network.limit_variance(directions)
        return np.zeros((1, directions.shape[1]))
    # exp(sum of z_i) moves the Gaussian's peak to the sum of the A_i. Rounding merges near peaks.
    network.limit_variance(directions, MAX_GAUSS_EXPONENT / max(map(len, products)))
    peaks = [directions[list(legs)].sum(axis=0) for legs in products]
    return np.unique(np.round(peaks), axis=0)


def draw_neurons(
    network: Network, directions: Array, centres: Array, pairs: int, key: tuple[int, ...]
) -> tuple[Array, Array]:
    """phi(z(x_i)) in row i, for `pairs` opposite neurons around each centre; and log weights.

    The weighted mean of any product of phi over the columns is an unbiased estimate of M.
    """
    from scipy.special import ndtri

    # The sequence j * STRIDES modulo 1 fills the unit cube more evenly than random points do, and
    # one random shift makes each of its points exactly uniform. Axes: component, centre, j.
    rank = directions.shape[1]
    shifts = stream(*key).random_sample((rank, len(centres), 1))
    uniform = shifts + np.arange(pairs) * STRIDES[:rank, None, None]
    uniform -= np.floor(uniform)
    widening = WIDENING if network.activation.is_known else UNKNOWN_WIDENING
    steps = widening * ndtri(np.maximum(uniform, 2.0**-53))
    e = centres.T[..., None] + np.concatenate([steps, -steps], axis=2)
    e = e.reshape(rank, -1)
    return network.activations(directions, e), _log_weights(e, centres, widening)


def _log_weights(e: Array, centres: Array, widening: float) -> Array:
    """The standard normal density, over the mean of the wide Gaussians at the centres."""
    # A Gaussian at c is the one at the origin, times exp(pull).
    pulls = centres / widening**2 @ e
    pulls -= np.sum(centres**2, axis=1, keepdims=True) / (2 * widening**2)
    strongest = pulls.max(axis=0)  # taken out, so that nothing overflows
    pulls -= strongest
    log_mean_pull = strongest + np.log(np.mean(np.exp(pulls, out=pulls), axis=0))
    narrow_over_wide = len(e) * np.log(widening) - (1 - widening**-2) * np.sum(e**2, axis=0) / 2
    return narrow_over_wide - log_mean_pull
