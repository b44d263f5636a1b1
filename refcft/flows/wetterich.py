"""The Wetterich equation of a local O(n) potential, and its polynomial truncations.

With the Litim regulator, chi = Psi^2 / 2, primes for d/dchi, and the field rescaled at each k to a
unit kinetic term (section 3.2 of arXiv:2108.01403; docs/flows.md has the derivation),

    k dU/dk = eta chi U' + V_d k^(d+2) (1 - eta / (d + 2)) trace,
    trace   = 1 / (k^2 + U' + 2 chi U'') + (n - 1) / (k^2 + U').

`rates` are d/dk of dimensionful couplings, and `beta` is k d/dk of dimensionless ones. `m` is the
arithmetic: an mpmath context, or the module `math` for floats.
"""

from collections.abc import Sequence
from functools import cache
from math import factorial

from refcft._base.inputs import Number, integer, one_of
from refcft._base.precision import Context, Real
from refcft.flows.series import Series

ETAS = ("none", "radial", "goldstone")
MAX_COMPONENTS = 10**9


def check_modes(components: Number, eta: str = "none") -> int:
    """The number of field components, if it suits this form of eta."""
    n = integer(components, "components", 0, MAX_COMPONENTS)
    one_of(eta, "eta", ETAS)
    if eta == "radial" and n != 1:
        raise ValueError(f"the radial eta is for one component, not {n}; use the goldstone eta")
    return n


def ball(m: Context, dim: Real) -> Real:
    """V_d, the integral of d^dq / (2 pi)^d over |q| < 1, in the arithmetic `m`.

    >>> import math
    >>> round(1 / ball(math, 2) / math.pi, 12)
    4.0
    """
    return 1 / ((4 * m.pi) ** (dim / 2) * m.gamma(dim / 2 + 1))


def coupling_dimension(dim: Real, legs: int) -> Real:
    """The power of k in the coupling of Psi^legs, which is relevant if this is positive.

    >>> [coupling_dimension(3, legs) for legs in (2, 4, 6)]
    [2.0, 1.0, 0.0]
    """
    return dim - legs * (dim - 2) / 2


def trace(k: Real, about: Real, slope: Series, components: int) -> Series:
    """The propagators of the radial mode and of the n - 1 others, at momenta below k.

    `slope` is U'. Like the result, it is a series in x = chi - about. If its coefficients are c_j,
    those of U' + 2 chi U'' are (2j + 1) c_j + 2 about (j + 1) c_(j+1).
    """
    c = [*slope.c, 0]
    radial = [(2 * j + 1) * c[j] + 2 * about * (j + 1) * c[j + 1] for j in range(len(slope.c))]
    radial[0] = radial[0] + k * k
    propagator = Series(radial).inverse()
    if components == 1:
        return propagator
    return propagator + (slope + k * k).inverse() * (components - 1)


# The symmetric phase: U = u2 Psi^2 / 2! + u4 Psi^4 / 4! + ..., and eta = 0.


@cache
def _ratios(count: int) -> list[int]:
    """Psi^2j = (2 chi)^j, so u_2j is (2j)! / (2^j j) times the coefficient of chi^(j-1) in U'."""
    return [factorial(2 * j) // (2**j * j) for j in range(1, count + 1)]


def slope_of(u: Sequence[Real]) -> Series:
    """U' as a series in chi, from (u2, u4, ...)."""
    return Series([coupling / ratio for coupling, ratio in zip(u, _ratios(len(u)), strict=True)])


def couplings_of(slope: Series, count: int) -> list[Real]:
    """The first `count` of (u2, u4, ...), from U' as a series in chi."""
    return [c * ratio for c, ratio in zip(slope.c, _ratios(count), strict=False)]


def trace_at_origin(k: Real, u: Sequence[Real], components: int = 1) -> list[Real]:
    """The 2nd, 4th, ... derivatives of the trace by Psi. The coupling after the last is zero."""
    slope = slope_of([*u, 0 * u[0]])
    return couplings_of(trace(k, 0, slope, components).prime(), len(u))


def symmetric_rates(
    m: Context, dim: Real, k: Real, u: Sequence[Real], components: int = 1
) -> list[Real]:
    """d(u2, u4, ...)/dk at the scale k, for as many couplings as `u` holds.

    >>> import math
    >>> symmetric_rates(math, dim=0, k=1, u=[1, 4, 0])
    [-1.0, 12.0, -360.0]
    """
    weight = ball(m, dim) * k ** (dim + 1)
    return [weight * derivative for derivative in trace_at_origin(k, u, components)]


def beta_symmetric(m: Context, dim: Real, g: Sequence[Real], components: int = 1) -> list[Real]:
    """The beta functions of g = (g2, g4, ...). Three couplings give the paper's sextic system.

    >>> import math
    >>> beta_symmetric(math, dim=0, g=[1, 4, 0])
    [-3.0, -4.0, -360.0]
    """
    return in_units_of_k(dim, g, symmetric_rates(m, dim, 1, g, components))


def in_units_of_k(dim: Real, g: Sequence[Real], rates: Sequence[Real]) -> list[Real]:
    """Beta functions from the rates at k = 1: g_n = u_n / k^dimension adds a term to each."""
    return [rates[j] - coupling_dimension(dim, 2 * j + 2) * g[j] for j in range(len(g))]


# The broken phase: U = l2 (chi - kappa)^2 / 2! + l3 (chi - kappa)^3 / 3! + ...


def anomalous_dimension(volume: Real, dim: Real, k: Real, y: Sequence[Real], eta: str) -> Real:
    """-d ln Z / d ln k, from the p^2 term of the bubble at the minimum.

    volume: V_d. The units of chi absorb it, so it may be any positive number.
    y: (kappa, l2, l3, ...) at the scale k.
    eta: 'radial' has two radial lines (appendix B.1), 'goldstone' has one radial line and one
        transverse, and 'none' gives zero.

    >>> anomalous_dimension(volume=1, dim=3, k=1, y=[0.5, 1], eta="goldstone")
    0.5
    """
    kappa, l2 = y[0], y[1]
    l3 = y[2] if len(y) > 2 else 0
    P = 1 / (k * k + 2 * kappa * l2)
    if eta == "radial":
        return 2 * volume * k ** (dim + 2) * kappa * (3 * l2 + 2 * kappa * l3) ** 2 * P**4
    if eta == "goldstone":
        return 4 * volume * k ** (dim - 2) * kappa * (l2 * P) ** 2
    return 0


def broken_rates(
    volume: Real, dim: Real, k: Real, y: Sequence[Real], eta: str = "radial", components: int = 1
) -> list[Real]:
    """d(kappa, l2, l3, ...)/dk, for as many as `y` holds. See `anomalous_dimension` for the rest.

    >>> broken_rates(volume=1, dim=3, k=1, y=[0.5, 1], eta="none")
    [0.75, 2.25]
    """
    kappa, *l = y
    anomalous = anomalous_dimension(volume, dim, k, y, eta)
    weight = volume * k ** (dim + 1) * (1 - anomalous / (dim + 2))
    slope = Series.from_derivatives([0, *l, 0])
    chi = Series([kappa, 1])
    dU_dk = chi * slope * (anomalous / k) + trace(k, kappa, slope, components) * weight
    F = dU_dk.derivatives()

    # U'(kappa) stays zero, and each other derivative is taken at the moving kappa.
    drift = -F[1] / l[0]
    next_l = [*l[1:], 0]
    return [drift, *(rate + above * drift for rate, above in zip(F[2:], next_l, strict=True))]


def beta_broken(
    volume: Real, dim: Real, g: Sequence[Real], eta: str = "radial", components: int = 1
) -> list[Real]:
    """The beta functions of g = (kappa, l2, l3, ...), with volume = ball(m, dim).

    >>> beta_broken(volume=1, dim=3, g=[0.5, 1], eta="none")
    [0.25, 1.25]
    """
    drift, *rates = broken_rates(volume, dim, 1, g, eta, components)
    kappa, *l = g
    beta_kappa = drift - (dim - 2) * kappa  # kappa has the dimension of Psi^2
    beta_l = [rates[j] - coupling_dimension(dim, 2 * j + 4) * l[j] for j in range(len(l))]
    return [beta_kappa, *beta_l]
