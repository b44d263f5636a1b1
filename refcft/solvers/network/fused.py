"""The loss of a stack of networks as one autograd primitive.

Its value comes from `mlp.forward` and `loss.loss` unchanged. Only the reverse pass is written out,
which spares autograd some forty small steps. Tests hold it to plain autograd and to mpmath.
"""

from collections.abc import Callable

import numpy as np
from autograd.extend import defvjp, primitive

from refcft.solvers.loss import OUTPUTS, loss
from refcft.solvers.mlp import ACTIVATIONS, MLP, Layers, forward
from refcft.solvers.nodes import Nodes
from refcft.solvers.tables import Array, Tables


class Stack:
    """What stays fixed while members train side by side. With no nodes, evaluation is direct."""

    def __init__(self, mlp: MLP, tables: Tables, anchors: Array, nodes: Nodes | None) -> None:
        self.mlp, self.tables, self.anchors = mlp, tables, anchors
        self.activation = ACTIVATIONS[mlp.activation]
        self.inputs = mlp.embed(nodes.points if nodes else tables.points)
        self.carry = nodes.carry(tables.points) if nodes else None
        self._viewed: Array | None = None

    def views(self, weights: Array) -> tuple[Layers, Array, Layers]:
        """The layers of the weights, and room for their gradient with its layers.

        Training updates one array in place, so these are made once. Each gradient of that array
        overwrites the one before.
        """
        if weights is not self._viewed:
            self._viewed, room = weights, np.empty_like(weights)
            self._views = self.mlp.layers(weights), room, self.mlp.layers(room)
        return self._views


@primitive
def losses(weights: Array, stack: Stack, tape: list) -> Array:
    """One loss for each member, from weights (members, correlators, parameters)."""
    layers, _, _ = stack.views(weights)
    f = forward(layers, stack.inputs, stack.activation, tape)
    if stack.carry is not None:
        f = f @ stack.carry
    tape.append(f)
    return loss(f, stack.tables, stack.anchors, tape)


def _reverse(_: Array, weights: Array, stack: Stack, tape: list) -> Callable[[Array], Array]:
    """Below, d_x is the derivative of the losses with respect to x."""
    *hidden, f, crossing = tape
    layers, d_weights, d_layers = stack.views(weights)

    def gradient(d_losses: Array) -> Array:
        d_f = _through_loss(f, stack.tables, *crossing)
        if stack.carry is not None:
            d_f = d_f @ stack.carry.T
        d_before = d_f[..., None] * d_losses[:, None, None, None]
        for i, (d_W, d_b) in reversed(list(enumerate(d_layers))):
            x = hidden[i - 1][-1] if i else stack.inputs
            np.matmul(x.swapaxes(-1, -2), d_before, out=d_W)
            np.add.reduce(d_before, axis=-2, keepdims=True, out=d_b)
            if i:
                before, shared, _ = hidden[i - 1]
                d_before = d_before @ layers[i][0].swapaxes(-1, -2)
                d_before *= stack.activation.slope(before, shared)
        return d_weights

    return gradient


def _through_loss(
    f: Array, tables: Tables, left: Array, right: Array, scale: Array, mismatch: Array, miss: Array
) -> Array:
    """d mismatch = [(1 - mismatch sgn left) d left - (1 + mismatch sgn right) d right] / scale."""
    N = len(tables.weight)
    common = 2 * tables.measure * mismatch / scale
    d_G = np.zeros(f.shape)
    d_G[:, 0, :N] = common * (1 - mismatch * np.sign(left))
    d_G[:, -1, N : 2 * N] = common * (-1 - mismatch * np.sign(right)) * tables.weight
    d_G[..., 2 * N :] = 2 * tables.anchor_weights * miss
    _, slope = OUTPUTS[tables.ansatz.output]
    return d_G * (tables.ansatz.prefactor * slope(f))


defvjp(losses, _reverse)
