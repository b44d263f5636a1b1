"""The Wilson-Fisher fixed point of a polynomial potential, as a zero of the beta functions.

A truncated flow has many fixed points. Wilson and Fisher's is the one that leaves the Gaussian
point at d = 4, so it is followed down from there. It has exactly one relevant direction.

The unknowns are x = (kappa, l2 / 2!, l3 / 3!, ...), with chi in the units that make
V_d = (4 - d) / (n + 2). Then l2 is of order one at any d and n, and float64 is enough to find x.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from refcft._base.precision import Real, mp
from refcft._base.types import Array
from refcft.flows.wetterich import anomalous_dimension, ball, beta_broken

SAFE_ORDER = 16  # from here on, the solution at one order is a good guess for the next
HIGHER_ORDERS = 6  # the truncation error oscillates, and this many hold a whole period
DIM_STEP = 0.04
ARTEFACT = 10  # no relevant eigenvalue exceeds d in size; far larger ones belong to the truncation
DIGITS = 60  # half of them go to a finite difference


class Model(NamedTuple):
    """The O(n) model in d dimensions, with one form of the anomalous dimension."""

    dim: Real
    components: int
    eta: str


def from_series(model: Model, order: int) -> tuple[Array, Array]:
    """(nu, omega, eta, kappa, l2) at this order, and their errors.

    An error is twice the largest distance to the values at several higher orders.
    """
    values = values_at(model, order)
    distance = np.spacing(values)
    first = max(order, SAFE_ORDER) + 1
    for higher in range(first, first + HIGHER_ORDERS):
        distance = np.maximum(distance, abs(values_at(model, higher) - values))
    return values, 2 * distance


@lru_cache(maxsize=256)  # a scan over orders asks for each of them seven times
def values_at(model: Model, order: int) -> Array:
    """(nu, omega, eta, kappa, l2) at this order."""
    precise = model._replace(dim=mp(DIGITS).convert(model.dim))
    in_floats = model._replace(dim=float(model.dim))
    return _measured(in_floats, precise, solution(in_floats, order))


@lru_cache(maxsize=256)
def solution(model: Model, order: int) -> Array:
    """The unknowns x at the fixed point."""
    if order <= SAFE_ORDER:
        return _followed(model, order)
    return _raised(model, solution(model, order - 1))


def lowest_eigenvalues(eigenvalues: Array) -> Array:
    """The indices of -1/nu and omega, or ArithmeticError unless just one direction is relevant."""
    physical = np.flatnonzero(abs(eigenvalues) < ARTEFACT)
    relevant = np.sum(eigenvalues[physical].real < 0)
    if relevant != 1:
        raise ArithmeticError(f"the solution has {relevant} relevant directions, not one")
    return np.lexsort((eigenvalues.real, abs(eigenvalues) >= ARTEFACT))[:2]


def _volume(model: Model) -> Real:
    return (4 - model.dim) / (model.components + 2)


def _couplings(x: Array) -> list[Real]:
    """(kappa, l2, l3, ...)."""
    return [entry * math.factorial(j) for j, entry in enumerate(x, 1)]


def _beta(model: Model, x: Array) -> Array:
    """k dx/dk."""
    beta = beta_broken(_volume(model), model.dim, _couplings(x), model.eta, model.components)
    return np.array([entry / math.factorial(j) for j, entry in enumerate(beta, 1)])


def _linearised(model: Model, x: Array) -> tuple[Array, Array]:
    """beta and its Jacobian. For a tiny h, f(x + ih) = f(x) + ih f'(x), with no cancellation."""
    h = 1e-60
    stepped = _beta(model, x[:, None] + 1j * h * np.eye(len(x))).astype(complex)
    return stepped.real[:, 0], stepped.imag / h


def _followed(model: Model, order: int) -> Array:
    """Start from the one-loop solution near d = 4, and lower d in small steps."""
    n, first = model.components, max(model.dim, 3.999)
    x = np.zeros(order)
    x[:2] = (4 - first) / 2, (n + 2) / (4 * (n + 8))
    for dim in np.linspace(first, model.dim, 2 + int((first - model.dim) / DIM_STEP)):
        x = _newton(model._replace(dim=dim), x)
    return _accepted(model, x)


def _raised(model: Model, x: Array) -> Array:
    """The solution at the next order."""
    return _accepted(model, _newton(model, np.append(x, 0)))


def _accepted(model: Model, x: Array) -> Array:
    """x itself, if it has one relevant direction."""
    _, jacobian = _linearised(model, x)
    lowest_eigenvalues(1 / np.linalg.eigvals(np.linalg.inv(jacobian)))
    return x


def _newton(model: Model, x: Array) -> Array:
    for _ in range(12):
        beta, jacobian = _linearised(model, x)
        has_minimum = x[0] > 0 and x[1] > 0
        if not (has_minimum and np.isfinite(jacobian).all()):
            break
        change = np.linalg.solve(jacobian, beta)
        x = x - change
        # The highest coefficients are ill conditioned, and get only a few digits in float64.
        if max(abs(change[:2] / x[:2])) < 1e-9 and max(abs(change)) < 1e-3 * max(abs(x)):
            return x
    raise ArithmeticError(f"Newton's method fails at d = {model.dim:.4g} and order {len(x)}")


def _measured(model: Model, precise: Model, x: Array) -> Array:
    """(nu, omega, eta, kappa, l2). float64 finds the directions, and mpmath supplies the digits."""
    m = mp(DIGITS)
    inverse = np.linalg.inv(_linearised(model, x)[1])
    point = np.array([m.convert(entry) for entry in x.tolist()])
    for _ in range(3):  # Newton steps, with the Jacobian held fixed
        point = point - inverse @ _beta(precise, point).astype(float)
    residual = _beta(precise, point)

    # The smallest eigenvalues of the Jacobian J are the best known ones of its inverse.
    reciprocals, right = np.linalg.eig(inverse)
    left = np.linalg.inv(right)
    h = m.mpf(10) ** (-DIGITS // 2)

    def eigenvalue(i: int) -> Real:
        """u J v / u v, whose error is the product of the errors of the eigenvectors u and v."""
        u, v = left[i], right[:, i]
        J_v = (_beta(precise, point + v * h) - residual) / h
        return (m.fdot(u, J_v) / m.fdot(u, v)).real

    relevant, omega = map(eigenvalue, lowest_eigenvalues(1 / reciprocals))
    couplings = _couplings(point)
    kappa, l2 = couplings[:2]
    eta = anomalous_dimension(_volume(precise), precise.dim, 1, couplings, precise.eta)
    unit = ball(m, precise.dim) / _volume(precise)  # of chi
    return np.array([-1 / relevant, omega, eta, kappa * unit, l2 / unit], dtype=float)
