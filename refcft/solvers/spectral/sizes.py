"""How large the weight of a block is likely to be.

Crossing turns the identity into a singularity (1 - z)^-growth of G, with growth = 2 Delta. One
block has only a logarithm there, so the singularity must come from the sum, and that fixes how the
weights grow with h. The model is the generalised free field (z / (1 - z))^growth, whose blocks
k_h, at h = growth, growth + 1, ..., have the weights

    Gamma(h)^2 Gamma(h + growth - 1) / (Gamma(growth)^2 Gamma(h - growth + 1) Gamma(2h - 1)).

A size is a standard deviation for the weight of k_h / 4^h. At large h it is about h times that
weight, since weights with random signs must be larger to make the same singularity.
"""

import numpy as np
from scipy.special import gammaln

from refcft._base.types import Array

LEAST_GROWTH = 0.5  # at 0 both models would have no weights at all


def free_field(h: Array, growth: float) -> Array:
    """The size in a theory that, like a free field, has nothing far below h = growth.

    It is 4^h times the weight above, times a ratio of polynomials in h that keeps it finite at
    h = 0. It falls smoothly to zero at h = growth - 1.

    >>> free_field(np.array([1.0, 2.0]), growth=2).round(6).tolist()
    [0.0, 20.0]
    """
    level = np.maximum(h - growth, -1)
    h = np.maximum(h, 0)
    log_size = gammaln(h + growth) - 2 * gammaln(growth) - gammaln(level + 1)
    log_size += 2 * gammaln(h + 1) - gammaln(2 * h + 1) + h * np.log(4)
    return np.exp(log_size) * (2 * h + 1) / (h + growth)


def generic(h: Array, growth: float) -> Array:
    """The size in a theory with light operators: it grows in the same way, but starts at h = 0.

    >>> generic(np.array([0.0]), growth=2).tolist()
    [0.5]
    """
    h = np.maximum(h, 0)
    log_size = 2 * gammaln(h + growth) - 2 * gammaln(growth) - gammaln(2 * h + 1) + h * np.log(4)
    return np.exp(log_size) * (h + 0.5)


def power(h: Array, growth: float) -> Array:
    """The coefficient of z^h in (1 - z)^-growth.

    >>> power(np.array([0.0, 1.0, 2.0]), growth=2).round(9).tolist()
    [1.0, 2.0, 3.0]
    """
    h = np.maximum(h, 0)
    return np.exp(gammaln(h + growth) - gammaln(growth) - gammaln(h + 1))
