"""Means of products of signs and of ramps max(z, 0) of Gaussian variables, in any dimension.

A variable is a vector a_i, and stands for z_i = a_i . e with e standard normal. To condition on
z_j = 0 is to project every vector onto the plane normal to a_j.

In an array of vectors, axis 0 counts them and axis 1 their components. Any further axes run over
the nodes of the quadratures that enclose the computation.
"""

from functools import cache

import numpy as np

from refcft._base.quadrature import panel_rule, refined
from refcft._base.types import Array
from refcft.nnqft.wick import Legs, splits

TOLERANCE = 1e-11
BLUR = 1e-8  # a variance: rounding costs 1e-16 / sqrt(BLUR), and extrapolation leaves BLUR^(3/2)


def _dot(a: Array, b: Array) -> Array:
    return np.sum(a * b, axis=1, keepdims=True)


def _unit(a: Array) -> Array:
    return a / np.sqrt(_dot(a, a))


def _project(a: Array, normal: Array) -> Array:
    return a - _dot(a, normal) * normal


def _signs(a: Array, nodes: int) -> Array:
    """E[prod sign z_i], by Price's theorem, which removes two signs for each integral.

    Replace z_0 by independent noise, which makes the mean zero, and fade the true z_0 back in.
    Its correlation with z_j is then sin(t), where t grows from 0 to `top`. Each step dt adds
    (2 / pi) dt times the mean of the other signs, given that z_0 = z_j = 0.
    """
    a = _unit(a)
    v, dv = panel_rule([0, 1], nodes)
    gap, weights = v**4, 4 * v**3 * dv  # t = top (1 - gap): all the fine structure is near the top
    total = np.zeros(a.shape[2:])
    for j in range(1, len(a)):
        given_zj = _project(np.delete(a, j, axis=0), a[[j]])
        first, others = given_zj[:1], given_zj[1:]
        sine, cosine = _dot(a[:1], a[[j]]), np.sqrt(_dot(first, first))
        top = np.arctan2(sine, cosine)[0, 0]
        if len(others) == 0:
            return 2 / np.pi * top

        # A noisy z_0 = 0 does not remove the component along it, but shrinks it by a factor
        # sqrt(1 - tan(t)^2 / tan(top)^2), written here so that nothing cancels.
        end = np.maximum(abs(top), 1e-100)[..., None]
        shrink = np.sqrt(np.sin(end * gap) * np.sin(end * (2 - gap)))
        shrink /= np.sin(end) * np.cos(end * (1 - gap))
        across = _project(others, _unit(first))
        along = others - across
        given_both = across[..., None] + along[..., None] * shrink
        total += 2 / np.pi * top * (_signs(given_both, nodes) @ weights)
    return total


def mean_of_signs(covariance: Array, scale: float) -> float:
    """E[prod sign z_i] for 2, 4 or 6 variables with a positive definite covariance.

    The tolerance is relative to the size of the result plus `scale`.
    """
    vectors = np.linalg.cholesky(covariance)
    return refined(lambda nodes: _signs(vectors, nodes), TOLERANCE, scale)


def _ramps(vectors: Array) -> float:
    """Gaussian integration by parts, E[z_i F] = sum_j C_ij E[dF/dz_j], until only steps remain.

    A ramp is z times a step, its derivative is a step, and that of a step is a delta function.
    `zeros` lists the variables that a delta function has set to zero.
    """

    @cache
    def given(zeros: Legs) -> Array:
        if not zeros:
            return vectors
        a = given(zeros[:-1])
        return _project(a, _unit(a[[zeros[-1]]]))

    @cache
    def signs(legs: Legs, zeros: Legs) -> float:
        if not legs:
            return 1
        a = given(zeros)[list(legs)]
        return refined(lambda nodes: _signs(a, nodes), TOLERANCE, 1)

    @cache
    def mean(ramps: Legs, zeros: Legs) -> float:
        """With a step for every variable that is in neither list."""
        alive = tuple(j for j in range(len(vectors)) if j not in zeros)
        if not ramps:  # each step is (1 + sign) / 2, and odd products of signs have mean zero
            even = splits(alive, range(0, len(alive) + 1, 2))
            return sum(signs(legs, zeros) for legs, _ in even) / 2 ** len(alive)

        i, rest = ramps[0], ramps[1:]
        c = given(zeros) @ given(zeros).T
        total = 0.0
        for j in alive:
            if j in rest:  # a ramp becomes a step
                total += c[i, j] * mean(tuple(k for k in rest if k != j), zeros)
            else:  # a step becomes a delta function
                density_at_zero = 1 / np.sqrt(2 * np.pi * c[j, j])
                total += c[i, j] * density_at_zero * mean(rest, tuple(sorted((*zeros, j))))
        return total

    return mean(tuple(range(len(vectors))), ())


def mean_of_ramps(covariance: Array) -> float:
    """E[prod max(z_i, 0)] for 2, 4 or 6 variables, whose covariance may be singular.

    Repeated, opposite or coplanar vectors would each need a rule of their own. A little independent
    noise on every variable removes them all, and its effect is extrapolated away.
    """
    sizes = np.sqrt(np.diag(covariance))
    if not sizes.all():
        return 0
    correlation = covariance / np.outer(sizes, sizes)
    noise = BLUR * np.eye(len(sizes))
    once = _ramps(np.linalg.cholesky(correlation + noise))
    twice = _ramps(np.linalg.cholesky(correlation + 2 * noise))
    return float(np.prod(sizes) * (2 * once - twice))
