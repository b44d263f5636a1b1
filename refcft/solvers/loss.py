"""The loss, equations (2.1)-(2.7), and the error measure (2.8).

`f` holds the network's outputs at `Tables.points`, with shape (..., correlators, points).
"""

from typing import Any

import autograd.numpy as anp
import numpy as np

from refcft.solvers.tables import Ansatz, Array, Tables

OUTPUTS = {  # H / prefactor as a function of f, and its slope (section 12.2)
    "linear": (lambda f: f, lambda f: 1.0),
    "log": (anp.exp, anp.exp),
    "arcsinh": (lambda f: 2 * anp.sinh(f), lambda f: 2 * anp.cosh(f)),
}


def correlator(f: Array, ansatz: Ansatz) -> Array:
    output, _ = OUTPUTS[ansatz.output]
    return ansatz.low + ansatz.prefactor * output(f)  # (2.1), (2.3)


def sides(G: Array, tables: Tables) -> tuple[Array, Array, Array]:
    """The two sides of crossing on the grid, and G at the anchors."""
    N = len(tables.weight)
    return G[..., 0, :N], tables.weight * G[..., -1, N : 2 * N] + tables.source, G[..., 2 * N :]


def denominator(left: Array, right: Array) -> Array:
    return 1 + abs(left) + abs(right)  # of (2.7)


def loss(f: Array, tables: Tables, anchors: Array, tape: Any = None) -> Array:
    """One loss for each member of the stack. A list `tape` keeps what the reverse pass needs."""
    left, right, at_anchors = sides(correlator(f, tables.ansatz), tables)
    scale = denominator(left, right)
    mismatch = (left - right) / scale
    crossing = (tables.measure * mismatch * mismatch).sum(axis=-1)  # (2.7)
    miss = at_anchors - anchors[..., None, :]  # G - G0 = H - H0
    anchoring = (tables.anchor_weights * miss * miss).sum(axis=(-2, -1))  # lambda times (2.6)
    if tape is not None:
        tape.append((left, right, scale, mismatch, miss))
    return crossing + anchoring  # (2.5)


def relative_error(predicted: Array, exact: Array) -> Array:
    return (predicted - exact) / (1 + np.abs(exact))  # (2.8)
