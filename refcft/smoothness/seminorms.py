"""The seminorms (4.1), (4.5) and (4.6) of f(x) = H(x/2): double integrals over (0, 1)^2.

Put x = 1/(1 + e^-a) and x' = 1/(1 + e^-b), and take twice the half b > a. Both ends of the interval
then recede to infinity, where the integrand dies off exponentially. What is left is a power of
u = b - a on the diagonal, which Gauss-Jacobi quadrature takes exactly.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, log_expit, roots_jacobi

from refcft._base.inputs import Number, within
from refcft._base.quadrature import panel_rule
from refcft.smoothness.profile import (
    PANELS,
    WIDTH,
    Array,
    Estimate,
    Function,
    Profile,
    interpolate,
    summed,
)

FAR = 24  # panels toward x = 1, which reach 1 - x = 2e-16


def gagliardo(H: Function | Profile, s: Number) -> Estimate:
    """(4.1) with p = 2: the integral of (f(x) - f(x'))^2 / |x - x'|^(1 + 2s), for 0 < s < 1."""
    order = float(within(s, "the order s", "1e-6", "0.999"))

    def kernel(a: Array, u: Array) -> Array:
        return (-np.expm1(-u) * expit(a + u) * expit(-a)) ** (-1 - 2 * order)

    return _integral(Profile.of(H), kernel, 1 - 2 * order)


def sobolev1(H: Function | Profile) -> Estimate:
    """[H]_1 of (4.5)."""
    return gagliardo(H, "1/2")


def sobolev2(H: Function | Profile) -> Estimate:
    """[H]_2 of (4.6), with the kernel (4.4), in which sqrt(x / (1 - x)) = e^(a/2)."""

    def kernel(a: Array, u: Array) -> Array:
        ends = (expit(a) * expit(a + u)) ** -0.25 * (expit(-a) * expit(-a - u)) ** -0.75
        return ends / (2 * np.pi * np.exp(a) * np.expm1(u / 2) ** 2)

    return _integral(Profile.of(H), kernel, 0)


def _integral(H: Profile, kernel: Callable[[Array, Array], Array], power: float) -> Estimate:
    def terms(coefficients: Array, order: int) -> Array:
        points, da = panel_rule(WIDTH * np.arange(-PANELS, FAR + 1), order)
        a, da = points.reshape(-1, order, 1), da.reshape(-1, order)
        x, w = roots_jacobi(order, 0, power)
        far, far_du = panel_rule(WIDTH * np.arange(1, PANELS + FAR + 1), order)
        u = np.concatenate([WIDTH * (x + 1) / 2, far])
        du = np.concatenate([WIDTH / 2 * w / (x + 1) ** power, far_du])
        f, f_b = (interpolate(coefficients, -log_expit(c)) for c in (a, a + u))
        jacobian = expit(a) * expit(-a) * expit(a + u) * expit(-a - u)
        panels = 2 * (((f - f_b) ** 2 * kernel(a, u) * jacobian) @ du * da).sum(axis=1)
        toward_zero = panels[:PANELS][::-1]
        toward_zero[0] += panels[PANELS:].sum()
        return toward_zero

    value, error = summed(terms(H.fine, 10), terms(H.rough, 8))
    if value is None or error is None:
        return Estimate(None, None)
    # As s nears 1 the quadrature crowds the diagonal, where f - f_b is mostly rounding.
    return Estimate(value, error + 2e-13 * value / (1 + power))
