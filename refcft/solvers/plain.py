"""Section 2 of arXiv:2604.18686 from top to bottom, with nothing done for speed.

A four-point function G(z) on the line obeys crossing,

    G(z) = (z / (1 - z))^(2 Delta) G(1 - z).                                (1.4)

We also know its gap, G(z) = 1 + O(z^gap), and its value G0 at one point z0, the anchor. A small
network is trained on these three facts alone.

This file is the specification of the method: the tests hold the fast training to it. It uses
nothing else of refcft. To try it on the free boson, run

    python -m refcft.solvers.plain
"""

import autograd.numpy as np
from autograd import value_and_grad
from autograd.scipy.special import erf
from numpy import ndarray
from numpy.random import RandomState

Parameters = list[ndarray]  # the matrix and the bias of each layer: W1, b1, W2, b2, ...

# The settings are those of the authors' scripts.
WIDTHS = [1, 64, 64, 1]
GRID = np.linspace(0.01, 0.9, 1000)
ANCHOR_WEIGHT = 100  # lambda of (2.5)
WEIGHT_DECAY = 1e-6
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8  # of Adam
LEAST_GAIN = 1e-8  # a smaller drop of the loss is no improvement


def initial_parameters(random: RandomState) -> Parameters:
    """Every weight and bias is uniform on +-1 / sqrt(the layer's number of inputs)."""
    parameters = []
    for inputs, outputs in zip(WIDTHS[:-1], WIDTHS[1:], strict=True):
        parameters.append(random.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs))
        parameters.append(random.uniform(-1, 1, outputs) / np.sqrt(inputs))
    return parameters


def gelu(x: ndarray) -> ndarray:
    """The activation: x times the probability that a standard Gaussian lies below x."""
    return x * (1 + erf(x / np.sqrt(2))) / 2


def network(parameters: Parameters, z: ndarray) -> ndarray:
    """The multilayer perceptron (2.4), at an array of points."""
    W1, b1, W2, b2, W3, b3 = parameters
    x = z[:, None]
    x = gelu(x @ W1 + b1)
    x = gelu(x @ W2 + b2)
    return (x @ W3 + b3)[:, 0]


def correlator(parameters: Parameters, z: ndarray, delta: float, gap: float) -> ndarray:
    """The ansatz (2.1) and (2.3). The prefactor gives G the right behaviour at both ends."""
    prefactor = z**gap / (1 - z) ** (2 * delta)
    return 1 + prefactor * network(parameters, z)


def loss(parameters: Parameters, delta: float, gap: float, z0: float, G0: float) -> float:
    """(2.5): how badly G fails crossing on the grid, and how far it is from the anchor."""
    z = GRID
    left = correlator(parameters, z, delta, gap)
    right = (z / (1 - z)) ** (2 * delta) * correlator(parameters, 1 - z, delta, gap)
    mismatch = (left - right) / (1 + np.abs(left) + np.abs(right))
    crossing_loss = np.mean(mismatch**2)  # (2.7)

    miss = correlator(parameters, np.array([z0]), delta, gap)[0] - G0
    anchor_loss = miss**2  # (2.6)
    return crossing_loss + ANCHOR_WEIGHT * anchor_loss


def learning_rate(step: int) -> float:
    """It falls by 2% after every 500 steps, down to a floor. Steps count from 1."""
    return max(5e-4 * 0.98 ** ((step - 1) // 500), 1e-5)


def train(
    parameters: Parameters,
    delta: float,
    gap: float,
    z0: float,
    G0: float,
    max_steps: int = 200_000,
    patience: int = 5000,
) -> tuple[Parameters, list[float]]:
    """Minimise the loss with Adam, until `patience` steps in a row bring no improvement.

    Returns the best parameters that were seen, and the loss before each step.

    >>> start = initial_parameters(RandomState(0))
    >>> best, losses = train(start, delta=0.25, gap=0.5, z0=0.3, G0=2.2023762, max_steps=20)
    >>> losses[-1] < losses[0]
    True
    """
    parameters = list(parameters)
    means = [np.zeros_like(p) for p in parameters]  # running means of the gradient
    squares = [np.zeros_like(p) for p in parameters]  # and of its square
    best, best_loss, best_step = list(parameters), np.inf, 0
    losses = []

    for step in range(1, max_steps + 1):
        value, gradients = value_and_grad(loss)(parameters, delta, gap, z0, G0)
        losses.append(float(value))

        if value < best_loss - LEAST_GAIN:
            best, best_loss, best_step = list(parameters), value, step
        if step - best_step >= patience:
            break

        for i, p in enumerate(parameters):
            gradient = gradients[i] + WEIGHT_DECAY * p
            means[i] = BETA1 * means[i] + (1 - BETA1) * gradient
            squares[i] = BETA2 * squares[i] + (1 - BETA2) * gradient**2
            # Both means start at zero, so early on they are too small by these factors.
            mean = means[i] / (1 - BETA1**step)
            square = squares[i] / (1 - BETA2**step)
            parameters[i] = p - learning_rate(step) * mean / (np.sqrt(square) + EPSILON)

    return best, losses


if __name__ == "__main__":

    def free_boson(z: float) -> float:
        """The answer at Delta = 1/2. The network is told only its value at z = 0.3."""
        return 1 + z + z / (1 - z)

    # This example is learnt quickly. Most need ten times as many steps, or more.
    start = initial_parameters(RandomState(0))
    best, losses = train(start, delta=0.5, gap=1, z0=0.3, G0=free_boson(0.3), max_steps=3000)
    print(f"The loss fell from {losses[0]:.3g} to {min(losses):.3g} in {len(losses)} steps.")
    points = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
    for z, G in zip(points, correlator(best, points, delta=0.5, gap=1), strict=True):
        print(f"G({z}) = {G:.3f}, and exactly {free_boson(z):.3f}")
