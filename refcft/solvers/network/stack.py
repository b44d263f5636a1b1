"""The loss and its gradient for a stack of networks, by hand.

This is what autograd does in plain.py, written out. Below, d_x is the derivative of the loss with
respect to x. The first axis of every array runs over the members of the stack, and no sum ever runs
across it. So a member's numbers do not depend on its neighbours.
"""

import numpy as np

from refcft._base.types import Array
from refcft.solvers.loss import OUTPUTS
from refcft.solvers.mlp import ACTIVATIONS, MLP
from refcft.solvers.tables import Tables


class Networks:
    """Networks at fixed input points: their outputs, and backpropagation.

    weights: (members, correlators, parameters). It may be changed in place between calls.

    A layer computes before = W^T x, where x ends with a constant 1, so that the last row of W is
    the bias. The next layer's x is activation(before). Neurons run down and points run across.
    """

    def __init__(self, mlp: MLP, weights: Array, points: Array) -> None:
        self.activation = ACTIVATIONS[mlp.activation]
        self.d_weights = np.empty_like(weights)
        self.W, self.d_W = mlp.layers(weights), mlp.layers(self.d_weights)

        stacked, hidden = weights.shape[:-1], mlp.widths[1:-1]
        first_x = np.vstack([mlp.embed(points).T, np.ones(len(points))])
        self.x = [first_x] + [np.ones((*stacked, width + 1, len(points))) for width in hidden]
        # The hidden layers are equally wide, so one array holds them all.
        self.before = np.empty((len(hidden), *stacked, hidden[0], len(points)))
        self.shared = np.empty_like(self.before)

        # Views are made once, since making one takes as long as a small multiplication.
        self.W_transposed = [W.swapaxes(-1, -2) for W in self.W]
        self.W_without_bias = [W[..., :-1, :] for W in self.W]
        self.activated = [x[..., :-1, :] for x in self.x[1:]]

    def outputs(self) -> Array:
        """f, of shape (members, correlators, points)."""
        for layer, activated in enumerate(self.activated):
            before = np.matmul(self.W_transposed[layer], self.x[layer], out=self.before[layer])
            shared = self.activation.shared(before, out=self.shared[layer])
            self.activation.value(before, shared, out=activated)
        return (self.W_transposed[-1] @ self.x[-1])[..., 0, :]

    def gradient(self, d_f: Array) -> Array:
        """d_weights, from d_f at the last call of `outputs`. By the chain rule, for each layer,

        d_W = x d_before^T,      and for the layer below,      d_before <- slope * (W d_before).
        """
        slopes = self.activation.slope(self.before, self.shared)
        d_before = d_f[..., None, :]
        for layer in reversed(range(len(self.W))):
            np.matmul(self.x[layer], d_before.swapaxes(-1, -2), out=self.d_W[layer])
            if layer > 0:
                d_before = self.W_without_bias[layer] @ d_before
                d_before *= slopes[layer - 1]
        return self.d_weights


class StackedLoss:
    """`loss.loss` for each member, together with d_f.

    anchors: (members, anchors), the values that each member aims at.
    """

    def __init__(self, tables: Tables, anchors: Array) -> None:
        self.tables, self.anchors = tables, anchors[:, None, :]
        self.output = OUTPUTS[tables.ansatz.output]
        members, N = len(anchors), len(tables.measure)
        equations, correlators, _ = tables.weight.shape

        self.G = np.empty((members, correlators, len(tables.points)))
        self.d_G = np.zeros_like(self.G)
        self.on_grid, self.mirrored, self.at_anchors = np.split(self.G, [N, 2 * N], axis=-1)
        self.d_on_grid, self.d_mirrored, self.d_at_anchors = np.split(self.d_G, [N, 2 * N], axis=-1)

        self.sides = np.empty((2, members, equations, N))
        self.left, self.right = self.sides
        self.plus_minus = np.array([1.0, -1.0]).reshape(2, 1, 1, 1)
        self.twice_prefactor = 2 * tables.ansatz.prefactor

    def __call__(self, f: Array) -> tuple[Array, Array]:
        """The losses, of shape (members,), and d_f."""
        tables, left, right = self.tables, self.left, self.right
        np.multiply(tables.ansatz.prefactor, self.output.value(f), out=self.G)
        self.G += tables.ansatz.low
        self.on_grid.take(tables.left_sides, axis=1, out=left, mode="clip")
        np.einsum("ecn,mcn->men", tables.weight, self.mirrored, out=right)
        right += tables.source

        sizes = abs(self.sides)
        denominator = sizes[0] + sizes[1]
        denominator += 1
        mismatch = left - right
        mismatch /= denominator
        miss = self.at_anchors - self.anchors
        weighted_mismatch = tables.measure * mismatch
        weighted_miss = np.multiply(tables.anchor_weights, miss, out=self.d_at_anchors)
        losses = np.einsum("men,men->m", weighted_mismatch, mismatch)
        losses += np.einsum("mca,mca->m", weighted_miss, miss)

        # The derivative of the mismatch is (+1 - mismatch sign(left)) / denominator for the left
        # side, and (-1 - mismatch sign(right)) / denominator for the right. Every derivative here
        # lacks the factor 2 of a square, which comes in at the end.
        d_sides = self.plus_minus - mismatch * np.sign(self.sides)
        d_sides *= weighted_mismatch / denominator
        self.d_on_grid[:, tables.left_sides] = d_sides[0]
        np.einsum("ecn,men->mcn", tables.weight, d_sides[1], out=self.d_mirrored)
        d_f = self.d_G * self.twice_prefactor
        if tables.ansatz.output != "linear":
            d_f *= self.output.slope(f)
        return losses, d_f


class Stack:
    """Members that train side by side.

    nodes, interpolation: the networks are run at the nodes, and f @ interpolation are their values
        at `tables.points`. If `interpolation` is None, the nodes are those points themselves.
    """

    def __init__(
        self,
        mlp: MLP,
        weights: Array,
        tables: Tables,
        anchors: Array,
        nodes: Array,
        interpolation: Array | None,
    ) -> None:
        self.networks = Networks(mlp, weights, nodes)
        self.loss = StackedLoss(tables, anchors)
        self.interpolation = interpolation

    def losses_and_gradient(self) -> tuple[Array, Array]:
        """Each member's loss at the present weights, and its gradient in the shape of those."""
        f = self.networks.outputs()
        if self.interpolation is None:
            losses, d_f = self.loss(f)
        else:
            losses, d_f = self.loss(f @ self.interpolation)
            d_f = d_f @ self.interpolation.T
        return losses, self.networks.gradient(d_f)
