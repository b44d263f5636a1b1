"""Adam and its schedule (section 2.3), with fewer passes over the weights than in plain.py.

With g the gradient plus weight_decay times the weights, step t of Adam is

    mean   <- b1 mean   + (1 - b1) g
    square <- b2 square + (1 - b2) g^2
    w      <- w - rate [mean / (1 - b1^t)] / (sqrt(square / (1 - b2^t)) + eps)

We keep the sums m = mean / (1 - b1) and v = square / (1 - b2) instead. With
root = sqrt((1 - b2^t) / (1 - b2)), the same step is then

    m <- b1 m + g
    v <- b2 v + g^2
    w <- w - [rate root (1 - b1) / (1 - b1^t)] m / (sqrt(v) + [eps root])

and the two square brackets are single numbers. Steps count from 1.
"""

import numpy as np

from refcft._base.types import Array
from refcft.solvers.recipe import Recipe

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


def learning_rate(t: Array, recipe: Recipe) -> Array:
    """The schedule: a drop after every `step_size` steps, down to a floor.

    >>> learning_rate(np.array([500, 501]), Recipe()).tolist()
    [0.0005, 0.00049]
    """
    drops = (t - 1) // recipe.step_size
    floor = min(recipe.min_learning_rate, recipe.learning_rate)
    return np.maximum(recipe.learning_rate * recipe.gamma**drops, floor)


def constants(t: Array, recipe: Recipe) -> tuple[Array, Array]:
    """The two square brackets at the steps t. For plain gradient descent, the rate and zero."""
    rate = learning_rate(t, recipe)
    if recipe.optimizer == "gd":
        return rate, np.zeros_like(rate)
    root = np.sqrt((1 - BETA2**t) / (1 - BETA2))
    return rate * root * (1 - BETA1) / (1 - BETA1**t), EPSILON * root


def step(state: Array, g: Array, rate: Array, epsilon: Array, recipe: Recipe) -> None:
    """Update `state`, which holds w, m and v, in place. The gradient g is overwritten."""
    w, m, v = state[0], state[1], state[2]
    g += recipe.weight_decay * w
    if recipe.optimizer == "adam":
        m *= BETA1
        m += g
        v *= BETA2
        v += np.square(g, out=g)
        denominator = np.sqrt(v, out=g)
        denominator += epsilon
        np.divide(m, denominator, out=g)
    g *= rate
    w -= g
