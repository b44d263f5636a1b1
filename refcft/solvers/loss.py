"""The loss (2.5)-(2.7) of any problem, and the error measure (2.8).

`f` holds the outputs of the networks at `Tables.points`, with the shape (..., correlators, points).
"""

from typing import NamedTuple

import numpy as np

from refcft._base.types import Array, Curve
from refcft.solvers.tables import Ansatz, Tables


class Output(NamedTuple):
    """H / prefactor as a function of f (section 12.2), and the slope of that function."""

    value: Curve
    slope: Curve


OUTPUTS = {
    "linear": Output(lambda f: f, np.ones_like),
    "log": Output(np.exp, np.exp),
    "arcsinh": Output(lambda f: 2 * np.sinh(f), lambda f: 2 * np.cosh(f)),
}


def remainder(f: Array, ansatz: Ansatz) -> Array:
    """H, by (2.3)."""
    return ansatz.prefactor * OUTPUTS[ansatz.output].value(f)


def correlator(f: Array, ansatz: Ansatz) -> Array:
    """G = L + H, (2.1)."""
    return ansatz.low + remainder(f, ansatz)


def sides(G: Array, tables: Tables) -> tuple[Array, Array, Array]:
    """The two sides of crossing, each (..., equations, N), and G at the anchors."""
    N = len(tables.measure)
    on_grid, mirrored, at_anchors = G[..., :N], G[..., N : 2 * N], G[..., 2 * N :]
    left = on_grid[..., tables.left_sides, :]
    right = (tables.weight * mirrored[..., None, :, :]).sum(axis=-2) + tables.source
    return left, right, at_anchors


def denominator(left: Array, right: Array) -> Array:
    """That of (2.7). It keeps the large values near z = 1 from taking over the loss."""
    return 1 + abs(left) + abs(right)


def loss(f: Array, tables: Tables, anchors: Array) -> Array:
    """(2.5), summed over the equations. `anchors` are the values to aim at, (..., anchors)."""
    left, right, at_anchors = sides(correlator(f, tables.ansatz), tables)
    mismatch = (left - right) / denominator(left, right)
    crossing_loss = (tables.measure * mismatch * mismatch).sum(axis=(-2, -1))  # (2.7)
    miss = at_anchors - anchors[..., None, :]  # G - G0 is the same as H - H0
    anchor_loss = (tables.anchor_weights * miss * miss).sum(axis=(-2, -1))  # lambda times (2.6)
    return crossing_loss + anchor_loss


def relative_error(predicted: Array, exact: Array) -> Array:
    """The paper's measure of error, (2.8).

    >>> relative_error(np.array([3.5]), np.array([3.0])).tolist()
    [0.125]
    """
    return (predicted - exact) / (1 + np.abs(exact))
