"""Adam as PyTorch does it, and the step schedule (section 2.3). Steps count from 1.

With g the gradient plus weight_decay times the weights, step t is

    m <- b1 m + (1 - b1) g          v <- b2 v + (1 - b2) g^2
    w <- w - rate * [m / (1 - b1^t)] / (sqrt(v / (1 - b2^t)) + eps)

We store m / (1 - b1) and v / (1 - b2) and gather all constants into two numbers a step, which
saves four passes over the weights.
"""

import numpy as np

from refcft.solvers.nodes import Array
from refcft.solvers.recipe import Recipe

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


def learning_rate(t: Array, recipe: Recipe) -> Array:
    floor = min(recipe.min_learning_rate, recipe.learning_rate)
    return np.maximum(recipe.learning_rate * recipe.gamma ** ((t - 1) // recipe.step_size), floor)


def constants(t: Array, recipe: Recipe) -> tuple[Array, Array]:
    """The `rate` and `epsilon` that `step` takes at steps t."""
    if recipe.optimizer == "gd":
        return learning_rate(t, recipe), np.zeros_like(t)
    root = np.sqrt((1 - BETA2**t) / (1 - BETA2))
    return learning_rate(t, recipe) * root * (1 - BETA1) / (1 - BETA1**t), EPSILON * root


def step(
    w: Array, m: Array, v: Array, g: Array, rate: Array, epsilon: Array, recipe: Recipe
) -> None:
    """Update w, m and v in place. The gradient g is used up."""
    g += recipe.weight_decay * w
    if recipe.optimizer == "adam":
        m *= BETA1
        m += g
        v *= BETA2
        v += np.square(g, out=g)
        np.sqrt(v, out=g)
        g += epsilon
        np.divide(m, g, out=g)
    g *= rate
    w -= g
