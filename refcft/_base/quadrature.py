"""Gauss-Legendre rules, refined until they agree."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import SupportsFloat

import numpy as np
from numpy.typing import ArrayLike

from refcft._base.types import Array, Estimate

NODES = (20, 28, 40, 56, 80, 112, 160, 224, 320, 448)


@cache
def _legendre(nodes: int) -> tuple[Array, Array]:
    return np.polynomial.legendre.leggauss(nodes)


def panel_rule(edges: ArrayLike, nodes: int) -> tuple[Array, Array]:
    """Abscissae and weights, with `nodes` of them between each edge and the next.

    >>> x, weights = panel_rule([0, 1, 3], 2)
    >>> round(float(weights @ x**2), 12)
    9.0
    """
    x, weights = _legendre(nodes)
    ends = np.asarray(edges, dtype=float)[:, None]
    half_width = np.diff(ends, axis=0) / 2
    return (ends[:-1] + half_width * (1 + x)).ravel(), (half_width * weights).ravel()


def best_of(
    integral: Callable[[int], SupportsFloat],
    tolerance: float,
    scale: float = 0,
    rules: Sequence[int] = NODES,
) -> Estimate:
    """`integral(nodes)` for ever more nodes, and the spread of its last three values.

    It ends with the `rules`, or when that spread is within tolerance * (the value's size + scale).
    Two values would not do: errors oscillate, and about one pair in a thousand agrees by chance.
    """
    values = [float(integral(nodes)) for nodes in rules[:2]]
    for nodes in rules[2:]:
        values.append(float(integral(nodes)))
        spread = max(values[-3:]) - min(values[-3:])
        if spread <= tolerance * (abs(values[-1]) + scale):
            break
    return Estimate(values[-1], spread)


def refined(integral: Callable[[int], SupportsFloat], tolerance: float, scale: float = 0) -> float:
    """The value of `best_of`, or ArithmeticError if it has not reached the tolerance."""
    value, spread = best_of(integral, tolerance, scale)
    if not spread <= tolerance * (abs(value) + scale):
        raise ArithmeticError(f"a quadrature did not reach {tolerance:g} with {NODES[-1]} nodes")
    return value
