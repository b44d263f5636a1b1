"""A grid for an even function of a field, with its derivatives and its values between the nodes.

The nodes are x = core * sinh(y)^2, at even steps in y, and x is half the square of the field. So
the field is evenly spaced inside the core, and grows geometrically outside it. Derivatives are
taken in y, where the function is even too, and are turned into those in x by the chain rule.
"""

import math

import numpy as np
from numpy.polynomial import Chebyshev

from refcft._base.types import Array, Curve
from refcft.flows.series import Series

SIDE = 5  # a derivative comes from the polynomial through a node and this many on either side
SPLINE_DEGREE = 9


def lagrange_derivative(x: Array) -> Array:
    """The matrix that takes the values of a polynomial at the nodes x to those of its derivative.

    Off the diagonal, D_ij = p_i / (p_j (x_i - x_j)), where p_i is the product of x_i - x_j over
    every j but i. Each row sums to zero, since a constant has no derivative.
    """
    gaps = np.subtract.outer(x, x) + np.eye(len(x))
    p = gaps.prod(axis=1)
    matrix = np.divide.outer(p, p) / gaps
    return matrix - np.diag(matrix.sum(axis=1))


class Grid:
    """Nodes from x = 0 to about `reach`, at steps of `spacing` in y.

    The last SIDE nodes have too few neighbours, and their rows in every derivative are zero.
    """

    def __init__(self, core: float, reach: float, spacing: float) -> None:
        self.spacing = spacing
        y = np.arange(0, math.asinh(math.sqrt(reach / core)), spacing)
        self.nodes = core * np.sinh(y) ** 2
        self._dx_dy = core * np.sinh(2 * y)[:, None]
        self._d2x_dy2 = 2 * core * np.cosh(2 * y)[:, None]

    def first_derivative(self, below: int = SIDE) -> Array:
        """The matrix of d/dx, from `below` nodes on the inner side and SIDE on the outer."""
        off_origin = self._by_y(1, below)[1:] / self._dx_dy[1:]
        at_origin = self._by_y(2)[0] / self._d2x_dy2[0]  # there it is 0/0: l'Hopital's rule
        return np.vstack([at_origin, off_origin])

    def second_derivative(self) -> Array:
        """The matrix of d^2/dx^2. Row 0 is left at zero: the flows need only x times it."""
        numerator = self._by_y(2) - self._d2x_dy2 * self.first_derivative()
        return np.vstack([np.zeros(len(self.nodes)), numerator[1:] / self._dx_dy[1:] ** 2])

    def _by_y(self, order: int, below: int = SIDE) -> Array:
        """The matrix of a derivative in y. A node at -y has the value of the one at y."""
        offsets = np.arange(-below, SIDE + 1)
        derivative = lagrange_derivative(self.spacing * offsets)
        weights = np.linalg.matrix_power(derivative, order)[below]
        matrix = np.zeros((len(self.nodes), len(self.nodes)))
        rows = np.arange(len(self.nodes) - SIDE)
        for offset, weight in zip(offsets, weights, strict=True):
            matrix[rows, abs(rows + offset)] += weight
        return matrix


def curve_through(nodes: Array, values: Array) -> Curve:
    """The function of x with these values, on nodes that are spaced roughly like a Grid's."""
    from scipy.interpolate import make_interp_spline

    core = nodes[4 * SIDE]

    def y(x: Array) -> Array:
        return np.arcsinh(np.sqrt(x / core))

    both_sides = np.concatenate([-y(nodes[:0:-1]), y(nodes)])
    spline = make_interp_spline(both_sides, np.concatenate([values[:0:-1], values]), SPLINE_DEGREE)
    return lambda x: spline(y(x))


def series_at_origin(nodes: Array, values: Array, degree: int) -> Series:
    """The first three Taylor coefficients, from the polynomial that fits these values best."""
    fit = Chebyshev.fit(nodes, values - values[0], degree)
    return Series.from_derivatives([values[0], fit.deriv(1)(0), fit.deriv(2)(0)])


def last_rising_zero(nodes: Array, values: Array) -> float:
    """Where a function last turns from negative to positive, or 0 if it is nowhere negative."""
    from scipy.optimize import brentq

    negative = np.flatnonzero(values < 0)
    if len(negative) == 0:
        return 0.0
    below, above = nodes[negative[-1] : negative[-1] + 2]
    return brentq(curve_through(nodes, values), below, above, xtol=1e-300)
