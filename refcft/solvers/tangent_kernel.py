"""The neural tangent kernel (3.1) of our MLP: measured, and for wide layers."""

import numpy as np
from autograd import grad

from refcft.solvers.mlp import ACTIVATIONS, MLP
from refcft.solvers.nodes import Array


def measured(mlp: MLP, weights: Array, points: Array) -> Array:
    """Theta(x, x') = sum over the weights of df(x)/dw df(x')/dw, from autograd."""
    gradient = grad(lambda w, x: mlp(w, np.array([x]))[0])
    jacobian = np.array([gradient(weights, x) for x in points])
    return jacobian @ jacobian.T


def infinite_width(mlp: MLP, points: Array) -> Array:
    """The limit in which a sum over a hidden layer is its width times an expectation.

    A layer with n inputs x has weights of variance 1/(3n). Its outputs u then have covariance
    (x.x' + 1)/(3n), and their tangent kernel obeys

        Theta <- x.x' + 1 + E[slope(u) slope(u')] Theta / 3,

    the first two terms from its own weights and bias, the last from the layers before. In the
    first layer u is a sum of a few uniform numbers; in later ones it is Gaussian.
    """
    x = np.column_stack([mlp.embed(points), np.ones(len(points))])
    theta = x @ x.T
    values, slopes = _over_uniform_weights(mlp.activation, x / np.sqrt(mlp.widths[0]))
    for n in mlp.widths[1:-1]:
        theta = n * values + 1 + slopes * theta / 3
        values, slopes = _over_gaussian(mlp.activation, (n * values + 1) / (3 * n))
    return theta


def _value_and_slope(name: str, u: Array) -> tuple[Array, Array]:
    activation = ACTIVATIONS[name]
    shared = activation.shared(u)
    return activation.value(u, shared), activation.slope(u, shared)


def _over_uniform_weights(name: str, x: Array) -> list[Array]:
    """E[value value'] and E[slope slope'] for u = w.x, with w uniform on a cube."""
    sides = x.shape[1]
    if sides > 5:
        raise ValueError("the wide kernel takes at most 2 harmonics; use method chebyshev")
    budget = 40_000 if name == "relu" or sides > 3 else 2_000  # kinks converge slowly
    rule = np.polynomial.legendre.leggauss(int(budget ** (1 / sides)))
    w, measure = (np.reshape(np.meshgrid(*[part] * sides), (sides, -1)) for part in rule)
    return [(f * (measure / 2).prod(axis=0)) @ f.T for f in _value_and_slope(name, x @ w)]


def _over_gaussian(name: str, covariance: Array) -> list[Array]:
    """The same for Gaussian u, u' of correlation c.

    By Mehler's formula it is sum_k c^k a_k a'_k, with a_k the Hermite coefficients.
    """
    sigma = np.sqrt(np.diag(covariance))
    c = np.clip(covariance / np.outer(sigma, sigma), -1, 1)
    if name == "relu":  # its series converges too slowly, but has a closed sum
        arc = np.pi - np.arccos(c)
        product = np.outer(sigma, sigma) * (np.sqrt(1 - c * c) + arc * c)
        return [product / (2 * np.pi), arc / (2 * np.pi)]
    t, measure = np.polynomial.hermite_e.hermegauss(64)
    norms = np.sqrt(np.cumprod([1.0, *range(1, 64)]))
    hermite = (
        np.polynomial.hermite_e.hermevander(t, 63) / norms * (measure / measure.sum())[:, None]
    )
    powers = c[..., None] ** np.arange(64)
    coefficients = (f @ hermite for f in _value_and_slope(name, np.outer(sigma, t)))
    return [np.einsum("ik,jk,ijk->ij", a, a, powers) for a in coefficients]
