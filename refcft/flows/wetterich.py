"""The Wetterich equation of a local O(n) potential, and its polynomial truncations.

With the Litim regulator, chi = Psi^2 / 2, primes for d/dchi, and the field rescaled at each k to a
unit kinetic term (section 3.2 of arXiv:2108.01403; docs/flows.md has the derivation),

    k dU/dk = eta chi U' + V_d k^(d+2) (1 - eta / (d + 2)) trace,
    trace   = 1 / (k^2 + U' + 2 chi U'') + (n - 1) / (k^2 + U').

`rates` are d/dk of dimensionful couplings, and `beta` is k d/dk of dimensionless ones. `m` is an
mpmath context, or the module `math` for floats.
"""

from collections.abc import Sequence
from functools import cache
from math import factorial
from operator import mul, truediv

from refcft._base.inputs import integer
from refcft._base.precision import Context, Real
from refcft.flows.series import Series

Couplings = Sequence[Real]
ETAS = ("none", "radial", "goldstone")
MAX_COMPONENTS = 10**9


def check_modes(components: int, eta: str = "none") -> int:
    """The number of field components, if it suits this form of eta."""
    n = integer(components, "components", 0, MAX_COMPONENTS)
    if eta not in ETAS:
        raise ValueError(f"eta = {eta!r} is unknown; use one of {', '.join(ETAS)}")
    if eta == "radial" and n != 1:
        raise ValueError(f"the radial eta is for one component, not {n}; use the goldstone eta")
    return n


def ball(m: Context, dim: Real) -> Real:
    """V_d, the integral of d^dq / (2 pi)^d over |q| < 1."""
    return 1 / ((4 * m.pi) ** (dim / 2) * m.gamma(dim / 2 + 1))


def coupling_dimension(dim: Real, legs: int) -> Real:
    """The power of k in the coupling of Psi^legs, which is relevant if this is positive."""
    return dim - legs * (dim - 2) / 2


def trace(k: Real, about: Real, slope: Series, components: int) -> Series:
    """The propagators of the radial mode and of the n - 1 others, at momenta below k.

    `slope` is U'. Like the result, it is a series in chi - about.
    """
    transverse = slope + k * k
    radial = transverse + Series([2 * about, 2]) * slope.prime()
    if components == 1:
        return radial.inverse()
    return radial.inverse() + transverse.inverse() * (components - 1)


# The symmetric phase: U = u2 Psi^2 / 2! + u4 Psi^4 / 4! + ..., and eta = 0.


@cache
def _ratios(count: int) -> list[int]:
    """Psi^2j = (2 chi)^j, so u_2j is (2j)! / (2^j j) times the coefficient of chi^(j-1) in U'."""
    return [factorial(2 * j) // (2**j * j) for j in range(1, count + 1)]


def slope_of(u: Couplings) -> Series:
    """U' as a series in chi, from (u2, u4, ...)."""
    return Series(list(map(truediv, u, _ratios(len(u)))))


def couplings_of(slope: Series, count: int) -> Couplings:
    """The first few of (u2, u4, ...), from U' as a series in chi."""
    return list(map(mul, slope.c, _ratios(count)))


def trace_at_origin(k: Real, u: Couplings, components: int = 1) -> Couplings:
    """The 2nd, 4th, ... derivatives of the trace by Psi. The coupling after the last is zero."""
    return couplings_of(trace(k, 0, slope_of([*u, 0 * u[0]]), components).prime(), len(u))


def symmetric_rates(m: Context, dim: Real, k: Real, u: Couplings, components: int = 1) -> Couplings:
    """d(u2, u4, ...)/dk, for as many couplings as are given."""
    weight = ball(m, dim) * k ** (dim + 1)
    return [weight * x for x in trace_at_origin(k, u, components)]


def beta_symmetric(m: Context, dim: Real, g: Couplings, components: int = 1) -> Couplings:
    """The beta functions of g = (g2, g4, ...). Three couplings give the paper's sextic system."""
    return in_units_of_k(dim, g, symmetric_rates(m, dim, 1, g, components))


def in_units_of_k(dim: Real, g: Couplings, rates: Couplings) -> Couplings:
    """Beta functions from the rates at k = 1: g_n = u_n / k^dimension adds a term to each."""
    return [rates[j] - coupling_dimension(dim, 2 * j + 2) * g[j] for j in range(len(g))]


# The broken phase: U = l2 (chi - kappa)^2 / 2! + l3 (chi - kappa)^3 / 3! + ..., with couplings
# (kappa, l2, l3, ...). The units of chi absorb V_d, so `volume` may be any positive number.


def anomalous_dimension(volume: Real, dim: Real, k: Real, y: Couplings, eta: str) -> Real:
    """-d ln Z / d ln k, from the p^2 term of the bubble at the minimum.

    'radial' has two radial lines (appendix B.1); 'goldstone' has one radial and one transverse.
    """
    kappa, l2, l3 = (*y, 0)[:3]
    P = 1 / (k * k + 2 * kappa * l2)
    if eta == "radial":
        return 2 * volume * k ** (dim + 2) * kappa * (3 * l2 + 2 * kappa * l3) ** 2 * P**4
    if eta == "goldstone":
        return 4 * volume * k ** (dim - 2) * kappa * (l2 * P) ** 2
    return 0


def broken_rates(
    volume: Real, dim: Real, k: Real, y: Couplings, eta: str = "radial", components: int = 1
) -> Couplings:
    """d(kappa, l2, l3, ...)/dk, for as many couplings as are given."""
    kappa, *l = y
    anomalous = anomalous_dimension(volume, dim, k, y, eta)
    weight = volume * k ** (dim + 1) * (1 - anomalous / (dim + 2))
    slope = Series.from_derivatives([0, *l, 0])
    rescaling = Series([kappa, 1]) * slope * (anomalous / k)
    F = (rescaling + trace(k, kappa, slope, components) * weight).derivatives()
    drift = -F[1] / l[0]  # U'(kappa) stays zero, and the other derivatives move with kappa
    return [drift, *(x + above * drift for x, above in zip(F[2:], [*l[1:], 0], strict=True))]


def beta_broken(
    volume: Real, dim: Real, g: Couplings, eta: str = "radial", components: int = 1
) -> Couplings:
    """The beta functions of g = (kappa, l2, l3, ...), with volume = ball(m, dim)."""
    drift, *rates = broken_rates(volume, dim, 1, g, eta, components)
    # kappa has the dimension of Psi^2, and l_j that of u_2j, as if it stood in the same place.
    return [drift - (dim - 2) * g[0], *in_units_of_k(dim, g, [0, *rates])[1:]]
