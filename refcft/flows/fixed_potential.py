"""The Wilson-Fisher fixed point of the whole potential, with no truncation.

In units of k, with V_d = 1 and primes for d/dchi, the slope u = U' of the potential obeys

    k du/dk = (eta - 2) u + (d - 2 + eta) chi u' + (1 - eta / (d + 2)) trace'.

As d falls, 1 + u comes near to zero at the origin and grows steeply far from it. So the unknown is
w = ln(1 + u), as the polynomial through its values at Chebyshev's nodes on 0 <= chi <= reach.

Almost every solution of this second-order equation runs into a singularity, since a disturbance
grows like exp(g), where g is the integral of drift / diffusion. The fixed point is the solution
that does not. We end the interval where g is large, and leave out w'' at the last node. The error
that this makes is smaller by exp(-g) where it matters.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from refcft._base.types import Array
from refcft.flows.fixed_series import Model, lowest_eigenvalues
from refcft.flows.grid import lagrange_derivative
from refcft.flows.series import Series
from refcft.flows.wetterich import anomalous_dimension, ball, trace

GROWTH = 60  # g at the end of the interval
SEARCH_NODES = 64  # while d is lowered
NODES = (64, 96, 144, 216, 324)  # then, until the values settle
SETTLED = 1e-9  # a relative change that needs no more nodes
ROUNDING = 1e-11  # of each value, relative to itself and to 1: an eigensolve in float64
LEAST_DIM_STEP = 1e-4


def from_potential(model: Model) -> tuple[Array, Array]:
    """(nu, omega, eta, kappa, l2) and their errors.

    An error is the distance to the values on two thirds as many nodes and a shorter interval.
    """
    model = model._replace(dim=float(model.dim))
    potential = _followed(model)
    values = _measured(model, potential)
    for nodes in NODES[1:]:
        reach = _reach(model, potential, GROWTH + nodes / 10)
        potential = _newton(model, potential.moved(nodes, reach))
        previous, values = values, _measured(model, potential)
        distance = abs(values - previous)
        if np.all(distance <= SETTLED * (1 + abs(values))):
            break
    return values, distance + ROUNDING * (1 + abs(values))


@cache
def _chebyshev(count: int) -> tuple[Array, Array]:
    """Chebyshev's nodes on the interval from 0 to 1, and the matrix of the derivative there."""
    angles = np.linspace(0, np.pi, count)
    x = 2 - 2 * np.cos(angles)  # a length of 4 keeps Lagrange's products small
    return x / 4, 4 * lagrange_derivative(x)


class _Potential(NamedTuple):
    """w = ln(1 + U') at the nodes between chi = 0 and `reach`."""

    w: Array
    reach: float

    @property
    def chi(self) -> Array:
        """The nodes."""
        return self.reach * _chebyshev(len(self.w))[0]

    @property
    def derivative(self) -> Array:
        """The matrix of d/dchi at the nodes."""
        return _chebyshev(len(self.w))[1] / self.reach

    def weights_at(self, chi: Array) -> Array:
        """The matrix that takes values at the nodes to those at chi: the barycentric formula."""
        signs = (-1.0) ** np.arange(len(self.w))
        signs[[0, -1]] /= 2
        gaps = np.subtract.outer(chi, self.chi)
        terms = signs / np.where(gaps == 0, 1e-200, gaps)
        return terms / terms.sum(axis=-1, keepdims=True)

    def moved(self, nodes: int, reach: float) -> "_Potential":
        """The same function on other nodes. Past the old ones it goes on as a straight line."""
        chi = reach * _chebyshev(nodes)[0]
        inside = np.minimum(chi, self.reach)
        last_slope = self.derivative[-1] @ self.w
        return _Potential(self.weights_at(inside) @ self.w + (chi - inside) * last_slope, reach)

    def minimum(self, w: Array) -> list[Array]:
        """(kappa, l2, l3) of each column of w, which must be very close to this potential's."""
        from scipy.optimize import brentq

        zero = brentq(lambda chi: self.weights_at(chi) @ self.w, 0, self.reach, xtol=1e-300)
        row, derivatives = self.weights_at(np.array(zero)), []
        for _ in range(4):
            derivatives.append(row @ w)
            row = row @ self.derivative
        w0, w1, w2, w3 = derivatives
        shift = -w0 / w1  # of each column's own zero, to first order
        l2 = w1 + shift * w2
        return [zero + shift, l2, w2 + shift * w3 + l2**2]


def _eta(model: Model, potential: _Potential, w: Array) -> Array:
    return anomalous_dimension(1, model.dim, 1, potential.minimum(w), model.eta)


def _linearised(model: Model, potential: _Potential) -> tuple[Array, Array]:
    """k dw/dk and its Jacobian. Column j of w has a tiny imaginary step at node j."""
    h = 1e-60
    w = potential.w[:, None] + 1j * h * np.eye(len(potential.w))
    w1 = potential.derivative @ w
    w2 = potential.derivative @ w1
    w2[-1] = 0
    u = Series([np.expm1(w), np.exp(w) * w1, np.exp(w) * (w2 + w1**2) / 2])

    d, eta, chi = model.dim, _eta(model, potential, w), potential.chi[:, None]
    loop = (1 - eta / (d + 2)) * trace(1, chi, u, model.components).c[1]
    beta = ((eta - 2) * u.c[0] + (d - 2 + eta) * chi * u.c[1] + loop) / np.exp(w)
    return beta.real[:, 0], beta.imag / h


def _newton(model: Model, potential: _Potential) -> _Potential:
    """The fixed point near this potential, by Newton's method."""
    for _ in range(10):
        has_minimum = potential.w[0] < 0 < potential.w[-1]
        if not (has_minimum and np.isfinite(potential.w).all()):
            break
        beta, jacobian = _linearised(model, potential)
        change = np.linalg.solve(jacobian, beta)
        potential = potential._replace(w=potential.w - change)
        if max(abs(change)) < 1e-8 * max(abs(potential.w)):  # the next would be its square
            return potential
    raise ArithmeticError(f"Newton's method fails at d = {model.dim:.4g}")


def _field_dimension(model: Model, potential: _Potential) -> float:
    """d - 2 + eta, the dimension of chi."""
    return model.dim - 2 + float(_eta(model, potential, potential.w))


def _reach(model: Model, potential: _Potential, growth: float) -> float:
    """The chi at which g reaches this value, or a step toward it."""
    chi, w = potential.chi[1:], potential.w[1:]
    radial_gap = np.exp(w) * (1 + 2 * chi * (potential.derivative @ potential.w)[1:])
    drift = _field_dimension(model, potential) * chi - model.components * np.exp(-2 * w)
    diffusion = 2 * chi / radial_gap**2
    rate = np.maximum(drift, 0) / diffusion
    g = np.cumsum(rate * np.diff(potential.chi))
    if g[-1] >= growth:
        return float(np.interp(growth, g, chi))
    return potential.reach + min((growth - g[-1]) / rate[-1], potential.reach / 10)


def _followed(model: Model) -> _Potential:
    """Start from the one-loop solution near d = 4, and lower d. A step that fails is shortened."""
    n, here = model.components, model._replace(dim=max(model.dim, 3.99))
    kappa = (n + 2) / 2
    reach = kappa + GROWTH + 12 * math.sqrt(kappa)  # there g is about GROWTH
    chi = reach * _chebyshev(SEARCH_NODES)[0]
    one_loop = np.log1p((4 - here.dim) * (chi - kappa) / (n + 8))
    potential, step = _newton(here, _Potential(one_loop, reach)), 0.1

    while here.dim > model.dim:
        there = here._replace(dim=max(here.dim - step, model.dim))
        fitted = potential.moved(SEARCH_NODES, _reach(here, potential, GROWTH))
        # The guess: w grows like 4 - d, and the scale of chi as its dimension falls.
        dimension = _field_dimension(here, potential)
        stretch = (dimension / (dimension - here.dim + there.dim)) ** 0.7
        guess = _Potential(fitted.w * (4 - there.dim) / (4 - here.dim), fitted.reach * stretch)
        try:
            potential, here = _newton(there, guess), there
            step = min(1.5 * step, 0.2, dimension / 6)
        except ArithmeticError:
            step /= 3
        if step < LEAST_DIM_STEP:
            raise ArithmeticError(f"it cannot be followed below d = {here.dim:.4g}")
    return potential


def _measured(model: Model, potential: _Potential) -> Array:
    """(nu, omega, eta, kappa, l2)."""
    _, jacobian = _linearised(model, potential)
    # The smallest eigenvalues of the Jacobian are the best known ones of its inverse.
    eigenvalues = 1 / np.linalg.eigvals(np.linalg.inv(jacobian))
    relevant, omega = eigenvalues[lowest_eigenvalues(eigenvalues)].real
    kappa, l2, _ = potential.minimum(potential.w)
    unit = ball(math, model.dim)  # of chi
    eta = _eta(model, potential, potential.w)
    return np.array([-1 / relevant, omega, eta, kappa * unit, l2 / unit])
