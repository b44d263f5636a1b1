"""The Wilson-Fisher fixed point and its critical exponents.

A truncated flow has many fixed points. Wilson and Fisher's is the one that leaves the Gaussian
point at d = 4, so it is followed down from there. It has exactly one relevant direction.

The unknowns are x = (kappa, l2 / 2!, l3 / 3!, ...), with chi in the units that make
V_d = (4 - d) / (n + 2). Then l2 is of order one at any d and n, and float64 is enough to find x.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from refcft._base.inputs import Number, integer, within
from refcft._base.precision import Real, mp
from refcft.flows.wetterich import anomalous_dimension, ball, beta_broken, check_modes

MAX_ORDER = 64
SAFE_ORDER = 16  # from here on, the solution at one order is a good guess for the next
SWING = 6  # the truncation error oscillates, and this many orders hold a whole period
DIM_STEP = 0.04
ARTEFACT = 10  # no relevant eigenvalue exceeds d in size; far larger ones belong to the truncation
DIGITS = 60  # half of them go to a finite difference


@dataclass(frozen=True)
class Exponents:
    nu: float
    omega: float  # the real part, where a low order (3 in d = 3) makes it complex
    eta: float
    kappa: float  # the dimensionless minimum,
    l2: float  # and U'' there
    error: dict[str, float]  # of each, due to the finite order; that of the LPA itself is larger


class _Model(NamedTuple):
    dim: Real
    components: int
    eta: str

    @property
    def volume(self) -> Real:
        return (4 - self.dim) / (self.components + 2)

    def beta(self, x: np.ndarray) -> np.ndarray:
        g = [a * math.factorial(j) for j, a in enumerate(x, 1)]
        beta = beta_broken(self.volume, self.dim, g, self.eta, self.components)
        return np.array([b / math.factorial(j) for j, b in enumerate(beta, 1)])

    def linearised(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """beta and its Jacobian. An imaginary step gives derivatives with no cancellation."""
        step = 1e-60
        stepped = self.beta(x[:, None] + 1j * step * np.eye(len(x))).astype(complex)
        return stepped.real[:, 0], stepped.imag / step


def exponents(dim: Number, order: int = 24, components: int = 1, eta: str = "none") -> Exponents:
    """nu, omega and eta for a potential of degree `order` in chi - kappa.

    `eta` is 'none' for the LPA, and 'radial' (the paper's) or 'goldstone' for the LPA'. An error is
    twice the largest distance to the values at `SWING` higher orders.
    """
    exact_dim = within(dim, "dim", 2, "3.999999999")
    order = integer(order, "order", 2, MAX_ORDER)
    model = _Model(float(exact_dim), check_modes(components, eta), eta)
    exact_model = model._replace(dim=mp(DIGITS).convert(exact_dim))

    x = _followed(model, min(order, SAFE_ORDER))
    while len(x) < order:
        x = _raised(model, x)
    values = _measured(model, exact_model, x)

    if order < SAFE_ORDER:
        x = _followed(model, SAFE_ORDER)
    distance = np.spacing(values)
    for _ in range(SWING):
        x = _raised(model, x)
        distance = np.maximum(distance, abs(_measured(model, exact_model, x) - values))
    names = ("nu", "omega", "eta", "kappa", "l2")
    error = dict(zip(names, np.where(values == 0, 0, 2 * distance).tolist(), strict=True))
    return Exponents(**dict(zip(names, values.tolist(), strict=True)), error=error)


def _followed(model: _Model, order: int) -> np.ndarray:
    """Start from the one-loop solution near d = 4, and lower d in small steps."""
    n, first = model.components, max(model.dim, 3.999)
    x = np.zeros(order)
    x[:2] = (4 - first) / 2, (n + 2) / (4 * (n + 8))
    for dim in np.linspace(first, model.dim, 2 + int((first - model.dim) / DIM_STEP)):
        x = _newton(model._replace(dim=dim), x)
    return _accepted(model, x)


def _raised(model: _Model, x: np.ndarray) -> np.ndarray:
    return _accepted(model, _newton(model, np.append(x, 0)))


def _accepted(model: _Model, x: np.ndarray) -> np.ndarray:
    eigenvalues = 1 / np.linalg.eigvals(np.linalg.inv(model.linearised(x)[1]))
    relevant = np.sum((eigenvalues.real < 0) & (abs(eigenvalues) < ARTEFACT))
    if relevant != 1:
        raise _lost(model, x, f"the solution has {relevant} relevant directions, not one")
    return x


def _newton(model: _Model, x: np.ndarray) -> np.ndarray:
    for _ in range(12):
        with np.errstate(all="ignore"):  # a search that overflows ends in the error below
            beta, jacobian = model.linearised(x)
            if not (np.isfinite(jacobian).all() and x[0] > 0 and x[1] > 0):
                break
            change = np.linalg.solve(jacobian, beta)
        x = x - change
        if max(abs(change[:2] / x[:2])) < 1e-9 and max(abs(change)) < 1e-3 * max(abs(x)):
            return x
    raise _lost(model, x, "Newton's method does not converge")


def _measured(model: _Model, exact: _Model, x: np.ndarray) -> np.ndarray:
    """(nu, omega, eta, kappa, l2). float64 finds directions, and mpmath supplies the digits."""
    m = mp(DIGITS)
    inverse = np.linalg.inv(model.linearised(x)[1])
    point = np.array([m.convert(a) for a in x.tolist()])
    for _ in range(3):
        beta = exact.beta(point)
        point = point - inverse @ beta.astype(float)
    beta = exact.beta(point)

    # The smallest eigenvalues of the Jacobian, -1/nu and omega, are the best known of its inverse.
    reciprocals, right = np.linalg.eig(inverse)
    eigenvalues = 1 / reciprocals
    lowest = np.lexsort((eigenvalues.real, abs(eigenvalues) >= ARTEFACT))[:2]
    left = np.linalg.inv(right)
    step = m.mpf(10) ** (-DIGITS // 2)

    def eigenvalue(u: np.ndarray, v: np.ndarray) -> Real:
        """u J v / u v, whose error is the product of those of the two eigenvectors."""
        return m.fdot(u, exact.beta(point + v * step) - beta) / step / m.fdot(u, v)

    relevant, omega = (eigenvalue(left[i], right[:, i]).real for i in lowest)
    g = [a * math.factorial(j) for j, a in enumerate(point[:3], 1)]
    eta = anomalous_dimension(exact.volume, exact.dim, 1, g, exact.eta)
    unit = ball(m, exact.dim) / exact.volume
    return np.array([-1 / relevant, omega, eta, g[0] * unit, g[1] / unit], dtype=float)


def _lost(model: _Model, x: np.ndarray, why: str) -> ArithmeticError:
    return ArithmeticError(
        f"the Wilson-Fisher fixed point is lost at d = {model.dim:.4g} and order {len(x)}: {why}; "
        "use another order or a larger dim"
    )
