"""Two solvers with no training. They are one least-squares solve, with two sets of features.

Write f as a sum of features with coefficients c. Minimise the crossing loss (2.7) plus
ridge * |c|^2, with the anchors held. The ridge picks the smoothest f, as training does.

    kernel      The features are the eigenfunctions of the wide tangent kernel, times the square
                roots of their eigenvalues. Then |c|^2 is the norm (3.3).
    chebyshev   The features are T_k DECAY^k. This is the Tikhonov fit that the paper's
                introduction mentions; its details are ours.
"""

from dataclasses import replace

import numpy as np

from refcft._base.types import Array
from refcft.solvers.loss import OUTPUTS, correlator, denominator, loss, sides
from refcft.solvers.mlp import MLP
from refcft.solvers.nodes import Nodes
from refcft.solvers.recipe import LEAST_GAIN, LOSS_CUT, Recipe
from refcft.solvers.run import Run
from refcft.solvers.tables import Tables
from refcft.solvers.tangent_kernel import infinite_width

TERMS = 41
DECAY = 3 - 8**0.5  # docs/method.md says how this and the power of |c| below were chosen
RIDGES = np.logspace(0, -14, 29)  # against features whose largest has norm 1
WARM_UP_STEPS = 20  # of Gauss-Newton, at the first ridge
STEPS = 3  # at each ridge
SETTLED = 1e-3  # a step that changes f by less than this share of it counts as the last
ANCHOR_WEIGHT = 1e3  # so large that the anchors are held, and not traded against crossing


def series(coefficients: Array, points: Array, periodic: bool) -> Array:
    """f from its Chebyshev coefficients on (0, 1), or its Fourier coefficients on a circle.

    >>> series(np.array([1.0, 2.0]), np.array([0.75]), periodic=False).tolist()  # 1 + 2 (2z - 1)
    [2.0]
    """
    return coefficients @ Nodes(coefficients.shape[-1], periodic).basis(points).T


def feature_map(method: str, recipe: Recipe, periodic: bool) -> Array:
    """A matrix whose columns are the features, as coefficients of that series."""
    nodes = Nodes(TERMS, periodic)
    if method == "chebyshev":
        return np.diag(DECAY**nodes.frequencies)
    theta = infinite_width(MLP.of(recipe, periodic), nodes.points)
    to_coefficients = nodes.to_coefficients()
    eigenvalues, eigenvectors = np.linalg.eigh(to_coefficients.T @ theta @ to_coefficients)
    return eigenvectors * np.sqrt(np.maximum(eigenvalues / eigenvalues[-1], 0))


@np.errstate(all="ignore")  # a solve that overflows is reported as non_finite
def solve(tables: Tables, recipe: Recipe, method: str) -> Run:
    """Lower the ridge step by step, and keep the best solution on the way.

    A true correlator has terms that no smooth f can follow, so solving crossing too exactly does
    harm. The sign of it is a norm that grows faster than the loss falls. So among the solutions
    that pass the default loss cut, the best is that of least (loss + LEAST_GAIN) |c|^4. If none
    passes, it is that of least loss. This rule never sees the answer.
    """
    features = feature_map(method, recipe, tables.periodic)
    phi = Nodes(TERMS, tables.periodic).basis(tables.points) @ features  # (points, features)
    c = np.zeros((len(tables.ansatz.low), TERMS))

    best = Run(0, c, tables.anchors, np.nan, stopped="non_finite")
    best_score = (np.inf, np.inf)
    for ridge in [RIDGES[0]] * WARM_UP_STEPS + list(np.repeat(RIDGES, STEPS)):
        c, is_settled = _gauss_newton(c, phi, tables, ridge)
        value = float(loss(c @ phi.T, tables, tables.anchors))
        if not np.isfinite(value):
            break
        score = (max(value, LOSS_CUT), (value + LEAST_GAIN) * (c * c).sum() ** 2)
        if is_settled and score < best_score:
            best = Run(0, c @ features.T, tables.anchors, value, stopped="solved")
            best_score = score
    return best


def _gauss_newton(c: Array, phi: Array, tables: Tables, ridge: float) -> tuple[Array, bool]:
    """One step, with the denominator of (2.7) frozen; and whether f has stopped moving.

    The first axis of each d_x runs over the entries of c, and d_x is the derivative of x by them.
    """
    f = c @ phi.T
    d_f = np.kron(np.eye(len(c)), phi.T).reshape(c.size, *f.shape)
    d_G = tables.ansatz.prefactor * OUTPUTS[tables.ansatz.output].slope(f) * d_f
    left, right, at_anchors = sides(correlator(f, tables.ansatz), tables)
    d_left, d_right, d_at_anchors = sides(d_G, replace(tables, source=0 * tables.source))

    # Three kinds of residual are to be made small: crossing, the anchors, and c itself.
    scale = np.sqrt(tables.measure) / denominator(left, right)
    mismatch = (scale * (left - right)).ravel()
    d_mismatch = (scale * (d_left - d_right)).reshape(c.size, -1)

    is_own = tables.anchor_weights > 0  # whether an anchor belongs to a correlator
    hold = ANCHOR_WEIGHT / np.linalg.norm(d_at_anchors[:, is_own], axis=0)
    miss = hold * (at_anchors - tables.anchors)[is_own]
    d_miss = hold * d_at_anchors[:, is_own]

    residual = np.concatenate([mismatch, miss, np.sqrt(ridge) * c.ravel()])
    jacobian = np.hstack([d_mismatch, d_miss, np.sqrt(ridge) * np.eye(c.size)]).T
    if not np.isfinite(residual @ jacobian).all():
        return c + np.nan, False

    step = np.linalg.lstsq(jacobian, -residual, rcond=None)[0].reshape(c.shape)
    change_of_f = abs(step @ phi.T).max()
    if tables.ansatz.output != "linear":
        step /= max(1, change_of_f)  # exp is linear only over a short way
    return c + step, change_of_f <= SETTLED * abs(f).max()
