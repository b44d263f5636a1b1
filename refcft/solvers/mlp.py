"""The multilayer perceptron (MLP) of (2.4) and (12.4), in any shape.

The parameters of a network are one flat vector: for each layer its matrix (inputs, outputs), row by
row, and then its bias. Any axes before the last hold independent networks.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from refcft._base.types import Array
from refcft.solvers.recipe import Recipe


class Activation(NamedTuple):
    """An activation function and its slope, which share one costly function of x.

    shared: that function.
    value, slope: functions of x and of shared(x).

    Like NumPy's own functions, `shared` and `value` take an array `out` to write into.
    """

    shared: Callable[..., Array]
    value: Callable[..., Array]
    slope: Callable[[Array, Array], Array]


def _gelu_slope(x: Array, cdf: Array) -> Array:
    """cdf + x pdf, with the Gaussian's distribution and density. It is built in one array."""
    slope = np.square(x)
    slope *= -0.5
    np.exp(slope, out=slope)
    slope *= x
    slope *= (2 * np.pi) ** -0.5
    slope += cdf
    return slope


def _tanh_value(x: Array, tanh: Array, out: Array | None = None) -> Array:
    return np.positive(tanh, out=out)  # a copy


def _unit_step(x: Array, out: Array | None = None) -> Array:
    return np.greater(x, 0, out=out)


ACTIVATIONS = {
    "gelu": Activation(ndtr, np.multiply, _gelu_slope),  # ndtr is the Gaussian's distribution
    "tanh": Activation(np.tanh, _tanh_value, lambda x, tanh: 1 - tanh * tanh),
    "relu": Activation(_unit_step, np.multiply, lambda x, step: step),
}


@dataclass(frozen=True)
class MLP:
    """The shape of a network.

    widths: the number of neurons in each layer, from the input to the single output.
    activation: a key of ACTIVATIONS.

    >>> mlp = MLP(widths=(1, 2, 1), activation="relu")
    >>> absolute_value = np.array([1, -1, 0, 0, 1, 1, 0.0])
    >>> mlp(absolute_value, np.array([-3.0, 2.0])).tolist()
    [3.0, 2.0]
    """

    widths: tuple[int, ...]
    activation: str

    @classmethod
    def of(cls, recipe: Recipe, periodic: bool = False) -> "MLP":
        """The network of a recipe: on a circle if `periodic`, and otherwise on the line."""
        inputs = 2 * recipe.harmonics if periodic else 1
        hidden = [recipe.width] * recipe.depth
        return cls((inputs, *hidden, 1), recipe.activation)

    @property
    def size(self) -> int:
        """The number of parameters."""
        return sum((inputs + 1) * outputs for inputs, outputs in pairwise(self.widths))

    def initial(self, random: np.random.RandomState) -> Array:
        """Parameters that are uniform on +-1 / sqrt(inputs), as in PyTorch's nn.Linear."""
        layers = []
        for inputs, outputs in pairwise(self.widths):
            layers.append(random.uniform(-1, 1, (inputs + 1) * outputs) / np.sqrt(inputs))
        return np.concatenate(layers)

    def layers(self, weights: Array) -> list[Array]:
        """A view of each layer, of shape (..., inputs + 1, outputs). Its last row is the bias."""
        views, start = [], 0
        for inputs, outputs in pairwise(self.widths):
            stop = start + (inputs + 1) * outputs
            views.append(weights[..., start:stop].reshape(*weights.shape[:-1], inputs + 1, outputs))
            start = stop
        return views

    def embed(self, points: Array) -> Array:
        """The input layer: z itself, or (sin a, cos a, sin 2a, ...) with a = pi * point."""
        if self.widths[0] == 1:
            return points[:, None]
        harmonics = np.arange(1, self.widths[0] // 2 + 1)
        angles = np.pi * np.outer(points, harmonics)
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(len(points), -1)

    def __call__(self, weights: Array, points: Array) -> Array:
        """The outputs f, of shape (..., points)."""
        activation = ACTIVATIONS[self.activation]
        x = self.embed(points)
        for depth, layer in enumerate(self.layers(weights)):
            if depth > 0:
                x = activation.value(x, activation.shared(x))
            matrix, bias = layer[..., :-1, :], layer[..., -1:, :]
            x = x @ matrix + bias
        return x[..., 0]
