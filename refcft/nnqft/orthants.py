"""Means of products of signs and of ramps of Gaussian variables, in any dimension.

A variable is a vector a_i, and stands for z_i = a_i . e with e standard normal. To condition on
z_j = 0 is to project every vector onto the plane normal to a_j.
"""

from functools import cache

import numpy as np

from refcft._base.quadrature import panel_rule, refined
from refcft.nnqft.wick import Block, splits

TOLERANCE = 1e-11
BLUR = 1e-8  # a variance: rounding costs 1e-16 / sqrt(BLUR), and extrapolation leaves BLUR^(3/2)


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Axis 0 counts vectors, axis 1 their components, and any others the nodes of quadratures."""
    return np.sum(a * b, axis=1, keepdims=True)


def _unit(a: np.ndarray) -> np.ndarray:
    return a / np.sqrt(_dot(a, a))


def _project(a: np.ndarray, normal: np.ndarray) -> np.ndarray:
    return a - _dot(a, normal) * normal


def _signs(a: np.ndarray, nodes: int) -> np.ndarray:
    """Price's theorem. Fade z_0 in from independent noise, which gives zero. Its correlation with
    z_j, sin(t), grows to sin(top), and each step dt adds (2 / pi) dt times the mean of the other
    signs given z_0 = z_j = 0.
    """
    a = _unit(a)
    v, dv = panel_rule([0, 1], nodes)
    gap, weights = v**4, 4 * v**3 * dv  # t = top (1 - gap): all the fine structure is near the top
    total = np.zeros(a.shape[2:])
    for j in range(1, len(a)):
        given = _project(np.delete(a, j, axis=0), a[[j]])
        first, others = given[:1], given[1:]
        top = np.arctan2(_dot(a[:1], a[[j]]), np.sqrt(_dot(first, first)))[0, 0]
        if len(others) == 0:
            return 2 / np.pi * top
        # A noisy z_0 = 0 does not remove the component along it, but shrinks it by a factor
        # sqrt(1 - tan(t)^2 / tan(top)^2), written here so that nothing cancels.
        end = np.maximum(abs(top), 1e-100)[..., None]
        shrink = np.sqrt(np.sin(end * gap) * np.sin(end * (2 - gap)))
        shrink /= np.sin(end) * np.cos(end * (1 - gap))
        across = _project(others, _unit(first))
        shrunk = across[..., None] + (others - across)[..., None] * shrink
        total += 2 / np.pi * top * (_signs(shrunk, nodes) @ weights)
    return total


def mean_of_signs(covariance: np.ndarray, scale: float) -> float:
    """E[prod sign z_i] for 2, 4 or 6 variables with a positive definite covariance."""
    vectors = np.linalg.cholesky(covariance)
    return refined(lambda nodes: _signs(vectors, nodes), TOLERANCE, scale)


def _ramps(vectors: np.ndarray) -> float:
    """Gaussian integration by parts, E[z_i F] = sum_j C_ij E[dF/dz_j], until only steps remain.

    A ramp is z times a step, its derivative is a step, and that of a step is a delta function.
    """

    @cache
    def given(zeros: Block) -> np.ndarray:
        if not zeros:
            return vectors
        a = given(zeros[:-1])
        return _project(a, _unit(a[[zeros[-1]]]))

    @cache
    def signs(block: Block, zeros: Block) -> float:
        a = given(zeros)[list(block)]
        return refined(lambda nodes: _signs(a, nodes), TOLERANCE, 1) if block else 1

    def without(block: Block, j: int) -> Block:
        return tuple(k for k in block if k != j)

    @cache
    def mean(ramps: Block, zeros: Block) -> float:
        """Given that `zeros` vanish, and with a step for every variable in neither block."""
        alive = tuple(j for j in range(len(vectors)) if j not in zeros)
        if not ramps:  # each step is (1 + sign) / 2, and odd products of signs have mean zero
            even = splits(alive, range(0, len(alive) + 1, 2))
            return sum(signs(block, zeros) for block, _ in even) / 2 ** len(alive)
        i, rest = ramps[0], ramps[1:]
        c = given(zeros) @ given(zeros).T
        return sum(
            c[i, j] * mean(without(rest, j), zeros)
            if j in rest
            else c[i, j] * mean(rest, tuple(sorted((*zeros, j)))) / np.sqrt(2 * np.pi * c[j, j])
            for j in alive
        )

    return mean(tuple(range(len(vectors))), ())


def mean_of_ramps(covariance: np.ndarray) -> float:
    """E[prod max(z_i, 0)] for 2, 4 or 6 variables, whose covariance may be singular.

    Repeated, opposite or coplanar vectors would each need a rule of their own. A little independent
    noise on every variable removes them all, and its effect is extrapolated away.
    """
    sizes = np.sqrt(np.diag(covariance))
    if not sizes.all():
        return 0
    correlation, noise = covariance / np.outer(sizes, sizes), BLUR * np.eye(len(sizes))
    once, twice = (_ramps(np.linalg.cholesky(correlation + k * noise)) for k in (1, 2))
    return float(np.prod(sizes) * (2 * once - twice))
