"""Two solvers with no training: one regularised least-squares solve, two feature maps.

Write f as a series with coefficients `features @ c`, and minimise crossing (2.7) + ridge |c|^2 with
the anchors held. The features are

kernel: the wide tangent kernel's eigenfunctions times the square roots of their eigenvalues, so
    that |c|^2 is the RKHS norm (3.3);
chebyshev: T_k DECAY^k, the Tikhonov fit of the paper's introduction. Its details are ours.
"""

from dataclasses import replace

import numpy as np

from refcft.solvers.loss import OUTPUTS, correlator, denominator, loss, sides
from refcft.solvers.mlp import MLP
from refcft.solvers.network.train import GAIN, Run
from refcft.solvers.nodes import Array, Nodes
from refcft.solvers.recipe import LOSS_CUT, Recipe
from refcft.solvers.tables import Tables
from refcft.solvers.tangent_kernel import infinite_width

TERMS = 41
DECAY = 3 - 8**0.5  # docs/method.md says how this and the power of |c| below were chosen
RIDGES = np.logspace(0, -14, 29)  # against features whose largest has norm 1
WARM_UP, STEPS = 20, 3  # Gauss-Newton steps before the first ridge, and at each
SETTLED = 1e-3  # the relative change of f below which a step counts as the last
HOLD = 1e3  # the weight of an anchor


def series(coefficients: Array, points: Array, periodic: bool) -> Array:
    """f from its Chebyshev coefficients on (0, 1), or its Fourier coefficients on a circle."""
    return coefficients @ Nodes(coefficients.shape[-1], periodic).basis(points).T


def feature_map(method: str, recipe: Recipe, periodic: bool) -> Array:
    nodes = Nodes(TERMS, periodic)
    if method == "chebyshev":
        return np.diag(DECAY**nodes.frequencies)
    theta = infinite_width(MLP.of(recipe, periodic), nodes.points)
    eigenvalues, eigenvectors = np.linalg.eigh(nodes.analysis().T @ theta @ nodes.analysis())
    return eigenvectors * np.sqrt(np.maximum(eigenvalues / eigenvalues[-1], 0))


@np.errstate(all="ignore")  # a solve that overflows is reported as non_finite
def solve(tables: Tables, recipe: Recipe, method: str) -> Run:
    """Lower the ridge step by step, and keep the solution of least (loss + GAIN) |c|^4.

    A true correlator has terms that no smooth f can follow, so solving crossing too exactly does
    harm. The sign of it is a norm that grows faster than the loss falls: the corner of the L-curve.
    GAIN is the least drop of the loss that training would count. A solution must first pass the
    default loss cut, if any does. The rule never sees the answer.
    """
    features = feature_map(method, recipe, tables.periodic)
    phi = Nodes(TERMS, tables.periodic).basis(tables.points) @ features
    c = np.zeros((len(tables.ansatz.low), TERMS))
    best = Run(0, c, tables.anchors, np.nan, stopped="non_finite")
    least = np.inf, np.inf
    for ridge in [RIDGES[0]] * WARM_UP + [*np.repeat(RIDGES, STEPS)]:
        c, settled = _gauss_newton(c, phi, tables, ridge)
        value = float(loss(c @ phi.T, tables, tables.anchors))
        if not np.isfinite(value):
            break
        score = max(value, LOSS_CUT), (value + GAIN) * (c * c).sum() ** 2
        if settled and score < least:
            least, best = score, Run(0, c @ features.T, tables.anchors, value, stopped="solved")
    return best


def _gauss_newton(c: Array, phi: Array, tables: Tables, ridge: float) -> tuple[Array, bool]:
    """One step, with the denominator of (2.7) frozen; and whether f has stopped moving."""
    f = c @ phi.T
    _, slope = OUTPUTS[tables.ansatz.output]
    # d_G[i] is the derivative of G with respect to the i-th entry of c.
    d_f = np.kron(np.eye(len(c)), phi.T).reshape(c.size, *f.shape)
    d_G = tables.ansatz.prefactor * slope(f) * d_f
    left, right, at_anchors = sides(correlator(f, tables.ansatz), tables)
    d_left, d_right, d_anchors = sides(d_G, replace(tables, source=0 * tables.source))

    scale = np.sqrt(tables.measure) / denominator(left, right)
    own = tables.anchor_weights > 0
    hold = HOLD / np.linalg.norm(d_anchors[:, own], axis=0)
    blocks = [  # each is a residual and its derivative
        (scale * (left - right), scale * (d_left - d_right)),
        (hold * (at_anchors - tables.anchors)[own], hold * d_anchors[:, own]),
        (np.sqrt(ridge) * c.ravel(), np.sqrt(ridge) * np.eye(c.size)),
    ]
    residual, jacobian = (np.concatenate(part, axis=-1) for part in zip(*blocks, strict=True))
    if not np.isfinite(residual @ jacobian.T).all():
        return c + np.nan, False
    step = np.linalg.lstsq(jacobian.T, -residual, rcond=None)[0].reshape(c.shape)
    moved = abs(step @ phi.T).max()
    if tables.ansatz.output != "linear":
        step /= max(1, moved)  # exp is linear only over a short way
    return c + step, moved <= SETTLED * abs(f).max()
