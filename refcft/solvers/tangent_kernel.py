"""The neural tangent kernel (3.1) of our MLP: measured for one network, and for wide layers.

Under gradient descent, the output at x moves in answer to the error at x' in proportion to

    Theta(x, x') = sum over the parameters w of df(x)/dw df(x')/dw.
"""

import numpy as np
from numpy.polynomial import hermite_e, legendre

from refcft._base.types import Array
from refcft.solvers.mlp import ACTIVATIONS, MLP
from refcft.solvers.network.stack import Networks

HERMITE_TERMS = 64


def measured(mlp: MLP, weights: Array, points: Array) -> Array:
    """Theta of the network with these weights, of shape (points, points).

    >>> mlp = MLP(widths=(1, 1, 1), activation="relu")  # f = w3 relu(w1 x + w2) + w4
    >>> measured(mlp, np.array([1.0, 0, 1, 0]), np.array([2.0])).tolist()  # 4 + 1 + 4 + 1
    [[10.0]]
    """
    networks = Networks(mlp, weights, points)
    networks.outputs()
    jacobian = np.array([networks.gradient(d_f).copy() for d_f in np.eye(len(points))])
    return jacobian @ jacobian.T


def infinite_width(mlp: MLP, points: Array) -> Array:
    """Theta in the limit where a sum over a hidden layer is its width times an expectation.

    A layer with n inputs x has weights of variance 1/(3n). Its outputs u then have the covariance
    (x.x' + 1)/(3n), and their tangent kernel is

        Theta <- x.x' + 1 + E[slope(u) slope(u')] Theta / 3.

    The first two terms come from its own weights and bias, and the last from the layers before.
    In the first layer u is a sum of a few uniform numbers. In later ones it is Gaussian.
    """
    x = np.column_stack([mlp.embed(points), np.ones(len(points))])
    theta = x @ x.T
    values, slopes = _over_uniform_weights(mlp.activation, x / np.sqrt(mlp.widths[0]))
    for n in mlp.widths[1:-1]:
        x_dot_x = n * values
        theta = x_dot_x + 1 + slopes * theta / 3
        values, slopes = _over_gaussian(mlp.activation, (x_dot_x + 1) / (3 * n))
    return theta


def _value_and_slope(name: str, u: Array) -> tuple[Array, Array]:
    activation = ACTIVATIONS[name]
    shared = activation.shared(u)
    return activation.value(u, shared), activation.slope(u, shared)


def _over_uniform_weights(name: str, x: Array) -> tuple[Array, Array]:
    """E[value(u) value(u')] and E[slope(u) slope(u')], for u = w.x with w uniform on a cube."""
    sides = x.shape[1]
    if sides > 5:
        raise ValueError("the wide kernel takes at most 2 harmonics; use method chebyshev")
    total_nodes = 40_000 if name == "relu" or sides > 3 else 2_000  # kinks converge slowly
    nodes, node_weights = legendre.leggauss(int(total_nodes ** (1 / sides)))

    # A Gauss rule along each side of the cube.
    w = np.reshape(np.meshgrid(*[nodes] * sides), (sides, -1))
    probability = np.reshape(np.meshgrid(*[node_weights / 2] * sides), (sides, -1)).prod(axis=0)
    value, slope = _value_and_slope(name, x @ w)
    return (value * probability) @ value.T, (slope * probability) @ slope.T


def _over_gaussian(name: str, covariance: Array) -> tuple[Array, Array]:
    """The same two expectations, for Gaussian u and u' with correlation c.

    Expand a function in normalised Hermite polynomials, with coefficients a_k. By Mehler's formula
    the expectation is then the sum of c^k a_k a'_k.
    """
    sigma = np.sqrt(np.diag(covariance))
    c = np.clip(covariance / np.outer(sigma, sigma), -1, 1)
    if name == "relu":  # its series converges too slowly, but has a closed sum
        from refcft.nnqft import relu_pair_moment

        both_positive = (np.pi - np.arccos(c)) / (2 * np.pi)
        return np.outer(sigma, sigma) * relu_pair_moment(1, 1, c), both_positive

    t, node_weights = hermite_e.hermegauss(HERMITE_TERMS)
    probability = node_weights / node_weights.sum()
    norms = np.sqrt(np.cumprod([1.0, *range(1, HERMITE_TERMS)]))  # the roots of k!
    to_coefficients = hermite_e.hermevander(t, HERMITE_TERMS - 1) / norms * probability[:, None]
    powers = c[..., None] ** np.arange(HERMITE_TERMS)

    def expectation(f: Array) -> Array:
        a = f @ to_coefficients
        return np.einsum("ik,jk,ijk->ij", a, a, powers)

    value, slope = _value_and_slope(name, np.outer(sigma, t))
    return expectation(value), expectation(slope)
