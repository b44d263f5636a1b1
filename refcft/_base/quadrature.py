"""Gauss-Legendre rules, refined until they agree."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

NODES = (20, 28, 40, 56, 80, 112, 160, 224, 320, 448)


@cache
def _legendre(nodes: int) -> tuple[np.ndarray, np.ndarray]:
    return np.polynomial.legendre.leggauss(nodes)


def panel_rule(edges: ArrayLike, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Abscissae and weights, with `nodes` of them between each edge and the next."""
    x, weights = _legendre(nodes)
    ends = np.asarray(edges, dtype=float)[:, None]
    half = np.diff(ends, axis=0) / 2
    return (ends[:-1] + half * (1 + x)).ravel(), (half * weights).ravel()


def refined(integral: Callable[[int], Any], tolerance: float, scale: float = 0) -> float:
    """`integral(nodes)`, once three rules in a row agree to tolerance * (its size + scale).

    Two would not do: errors oscillate, and about one pair in a thousand agrees by chance.
    """
    values = []
    for nodes in NODES:
        values.append(float(integral(nodes)))
        if len(values) > 2 and np.ptp(values[-3:]) <= tolerance * (abs(values[-1]) + scale):
            return values[-1]
    raise ArithmeticError(f"a quadrature did not reach {tolerance:g} with {NODES[-1]} nodes")
