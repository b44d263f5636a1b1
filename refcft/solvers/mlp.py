"""The multilayer perceptron, (2.4) and (12.4).

A network is a flat vector: for each layer its matrix (fan_in, fan_out), then its bias. Any axes
before the last stack independent networks, and no sum ever runs across them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import autograd.numpy as anp
import numpy as np
import scipy.special
from autograd.extend import defvjp, primitive

from refcft.solvers.nodes import Array
from refcft.solvers.recipe import Recipe

Layers = list[tuple[Array, Array]]


@primitive
def normal_cdf(x: Array) -> Array:
    return 0.5 + 0.5 * scipy.special.erf(x * 0.5**0.5)


def normal_pdf(x: Array) -> Array:
    return anp.exp(-0.5 * x * x) * (2 * np.pi) ** -0.5


defvjp(normal_cdf, lambda cdf, x: lambda g: g * normal_pdf(x))


class Activation(NamedTuple):
    """Value and slope, each in terms of x and of the one costly function that they share."""

    shared: Callable[[Array], Array]
    value: Callable[[Array, Array], Array]
    slope: Callable[[Array, Array], Array]


ACTIVATIONS = {
    "gelu": Activation(normal_cdf, lambda x, cdf: x * cdf, lambda x, cdf: cdf + x * normal_pdf(x)),
    "tanh": Activation(anp.tanh, lambda x, tanh: tanh, lambda x, tanh: 1 - tanh * tanh),
    "relu": Activation(lambda x: x > 0, lambda x, on: x * on, lambda x, on: on),
}


@dataclass(frozen=True)
class MLP:
    widths: tuple[int, ...]  # from the input to the single output
    activation: str

    @classmethod
    def of(cls, recipe: Recipe, periodic: bool = False) -> "MLP":
        inputs = 2 * recipe.harmonics if periodic else 1
        return cls((inputs, *[recipe.width] * recipe.depth, 1), recipe.activation)

    @property
    def size(self) -> int:
        return sum((m + 1) * n for m, n in pairwise(self.widths))

    def initial(self, random: np.random.RandomState) -> Array:
        """Weights and biases uniform on +-1/sqrt(fan_in), as in PyTorch's nn.Linear."""
        return np.concatenate(
            [random.uniform(-1, 1, (m + 1) * n) / np.sqrt(m) for m, n in pairwise(self.widths)]
        )

    def layers(self, weights: Array) -> Layers:
        """Views of each layer's matrix (..., fan_in, fan_out) and bias (..., 1, fan_out)."""
        views, start, stacked = [], 0, weights.shape[:-1]
        for m, n in pairwise(self.widths):
            block = weights[..., start : start + (m + 1) * n].reshape((*stacked, m + 1, n))
            views.append((block[..., :m, :], block[..., m:, :]))
            start += (m + 1) * n
        return views

    def embed(self, points: Array) -> Array:
        """The input layer: z itself, or (sin a, cos a, sin 2a, ...) with a = pi * point."""
        if self.widths[0] == 1:
            return points[:, None]
        angles = np.pi * np.outer(points, np.arange(1, self.widths[0] // 2 + 1))
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(len(points), -1)

    def __call__(self, weights: Array, points: Array) -> Array:
        """The outputs (..., points)."""
        return forward(self.layers(weights), self.embed(points), ACTIVATIONS[self.activation])


def forward(layers: Layers, x: Array, activation: Activation, tape: Any = None) -> Array:
    """x -> activation(x W + b) through the hidden layers, then x W + b.

    If `tape` is a list, each hidden layer leaves on it what the reverse pass will need.
    """
    for W, b in layers[:-1]:
        before = x * W if W.shape[-2] == 1 else x @ W  # the same product, but quicker
        before += b
        shared = activation.shared(before)
        x = activation.value(before, shared)
        if tape is not None:
            tape.append((before, shared, x))
    W, b = layers[-1]
    return (x @ W + b)[..., 0]
