"""Reading a table between its rows, with an error that must never be too small.

The polynomial through the n nearest nodes t_i misses a function f at x by

    f[t_1, ..., t_n, x] * (x - t_1) ... (x - t_n),

where the first factor is a divided difference: the n-th derivative somewhere nearby, over n!. The
table has divided differences of its own. One of them can vanish by chance, where that derivative
changes sign, so we take the largest of several.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from refcft._base.types import Array

NODES = 6
FEWEST_ROWS = 2 * NODES  # fewer give too few divided differences
SAFETY = 4
BATCH = 4000  # points at a time, so that the arrays stay in the processor's cache


class Interpolated(NamedTuple):
    """Each array has an entry for each point.

    truncation: a generous estimate of the error that exact rows would leave.
    noise: what the rows' own errors may add.
    scale: the largest size of f on the nodes that were used.
    distances: |x - t_1| ... |x - t_n|.
    reach: the largest of those factors.
    """

    value: Array
    truncation: Array
    noise: Array
    scale: Array
    distances: Array
    reach: Array


def nearest(nodes: Array, points: Array) -> Array:
    """The index of the node nearest to each point. The nodes rise.

    >>> nearest(np.array([0.0, 1.0, 2.0]), np.array([-5, 1.4, 1.6])).tolist()
    [0, 1, 2]
    """
    return np.searchsorted((nodes[1:] + nodes[:-1]) / 2, points)


def interpolate(nodes: Array, f: Array, noise: Array, points: Array) -> Interpolated:
    """f at points within the range of the nodes, which rise and number at least FEWEST_ROWS.

    >>> t = np.linspace(0, 1, 21)
    >>> found = interpolate(t, np.exp(t), 0 * t, np.array([0.33]))
    >>> bool(abs(found.value - np.exp(0.33)) < found.truncation < 1e-7)
    True
    """
    differences = f
    for order in range(1, NODES + 1):
        differences = np.diff(differences) / (nodes[order:] - nodes[:-order])
    # Their change from one to the next shows how they may grow beyond the end of the table.
    change = abs(np.diff(differences))
    sizes = np.pad(abs(differences) + 2 * np.append(change, change[-1]), 2, mode="edge")
    largest_nearby = np.max([sizes[:-3], sizes[1:-2], sizes[2:-1], sizes[3:]], axis=0)

    found = np.empty((len(Interpolated._fields), len(points)))
    for start in range(0, len(points), BATCH):
        batch = slice(start, start + BATCH)
        found[:, batch] = _lagrange(nodes, f, noise, largest_nearby, points[batch])
    return Interpolated(*found)


def _lagrange(nodes: Array, f: Array, noise: Array, differences: Array, x: Array) -> Interpolated:
    """`differences` bounds the divided difference of the nodes that begin at each index."""
    first = np.clip(np.searchsorted(nodes, x) - NODES // 2, 0, len(nodes) - NODES)
    rows = first + np.arange(NODES)[:, None]  # (NODES, points)
    used, values = nodes[rows], f[rows]
    offsets = x - used

    weights = np.ones(rows.shape)  # each is 1 at its own node, and 0 at the others
    for i, j in permutations(range(NODES), 2):
        weights[i] *= offsets[j] / (used[i] - used[j])
    distances = abs(offsets.prod(axis=0))
    return Interpolated(
        value=(weights * values).sum(axis=0),
        truncation=SAFETY * differences[first] * distances,
        noise=(abs(weights) * noise[rows]).sum(axis=0),
        scale=abs(values).max(axis=0),
        distances=distances,
        reach=abs(offsets).max(axis=0),
    )
