"""The seminorms (4.1), (4.5) and (4.6) of f(x) = H(x/2). Each is a double integral over (0, 1)^2,

    integral of K(x, y) (f(x) - f(y))^2 dx dy,      with a symmetric kernel K.

Put x = 1 / (1 + e^-a) and y = 1 / (1 + e^-b), and take twice the half b > a. Both ends of the
interval then recede to infinity, where the integrand dies off exponentially. The axis is cut into
cells. Where b is far from a, each cell has its Gauss-Legendre rule. Where it is near, the integrand
is a power of u = b - a times a smooth function, and that is what Gauss-Jacobi quadrature is for.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, log_expit, roots_jacobi

from refcft._base.inputs import Number, within
from refcft._base.quadrature import panel_rule
from refcft._base.types import Array, Curve
from refcft.smoothness.piecewise import Piecewise, halved
from refcft.smoothness.profile import Profile, by_panel, each_version
from refcft.smoothness.sums import DIVERGENT, Measurement

Kernel = Callable[[Array, Array, Array], Array]  # K as a function of a, b and u = b - a

FINE_NODES, ROUGH_NODES = 16, 12  # in each cell
EDGES_TOWARD_ONE = np.array([0, 1.5, 3, 5, 8, 12, 18, 26, 37])  # in a; the last is 1 - x = 1e-16
MOST_UNEVEN = 2.5  # the ratio of the widths of neighbouring cells
DIAGONAL_ROUNDING = 2e-13  # relative, at s = 1/2


def gagliardo(H: Curve | Profile, s: Number) -> Measurement:
    """(4.1) with p = 2: the integral of (f(x) - f(y))^2 / |x - y|^(1 + 2s), for 0 < s < 1.

    H is a function on (0, 1/2], and f(x) = H(x/2). It returns the value and its error, which are
    None if the integral diverges. If it cannot tell, it raises ArithmeticError.

    >>> round(gagliardo(lambda z: 2 * z, s="1/4").value, 10)  # 8/15
    0.5333333333
    """
    order = float(within(s, "the order s", "1e-6", "0.999"))

    def kernel(a: Array, b: Array, u: Array) -> Array:
        distance = -np.expm1(-u) * expit(b) * expit(-a)  # y - x, with no cancellation
        return distance ** (-1 - 2 * order)

    return _seminorm(Profile.of(H), kernel, order)


def sobolev1(H: Curve | Profile) -> Measurement:
    """[H]_1 of (4.5), which is `gagliardo` at s = 1/2. It takes and returns the same.

    >>> round(sobolev1(lambda z: np.sqrt(2 * z)).value, 10)  # 4 log 2 - 2
    0.7725887222
    >>> sobolev1(np.log)
    Measurement(value=None, error=None)
    """
    return gagliardo(H, "1/2")


def sobolev2(H: Curve | Profile) -> Measurement:
    """[H]_2 of (4.6), with the kernel (4.4). It takes and returns the same as `sobolev1`.

    >>> round(sobolev2(np.sqrt).value, 10)
    0.066190411
    """

    def ends(a: Array) -> Array:
        return expit(a) ** -0.25 * expit(-a) ** -0.75  # x^(-1/4) (1 - x)^(-3/4)

    def kernel(a: Array, b: Array, u: Array) -> Array:
        distance = np.exp(a / 2) * np.expm1(u / 2)  # as sqrt(x / (1 - x)) = e^(a/2)
        return ends(a) * ends(b) / (2 * np.pi * distance**2)

    return _seminorm(Profile.of(H), kernel, order=0.5)


def _seminorm(profile: Profile, kernel: Kernel, order: float) -> Measurement:
    """The double integral, for a kernel that grows as |x - y|^(-1 - 2 order) on the diagonal."""
    profile.require_regularity(order - 0.5)
    edges = _cell_edges(profile.fine.edges)
    fine = _shares(profile.fine, kernel, order, edges, FINE_NODES)
    rough = _shares(profile.rough, kernel, order, edges, ROUGH_NODES)
    value, error = profile.combined(each_version(fine, rough))
    if value is None or error is None:
        return DIVERGENT
    # As the order nears 1 the nodes crowd the diagonal, where f(x) - f(y) is mostly rounding.
    return Measurement(value, error + DIAGONAL_ROUNDING * value / (1 - order))


def _cell_edges(piece_edges: Array) -> Array:
    """Cells in a that follow the pieces of H. None is much wider than its neighbours."""
    edges = -np.log(np.expm1(piece_edges[1:]))  # x = e^-t, solved for a
    edges = np.union1d(edges, EDGES_TOWARD_ONE[edges.max() + 0.5 < EDGES_TOWARD_ONE])
    while True:
        widths = np.diff(edges)
        padded = np.pad(widths, 1, constant_values=np.inf)
        too_wide = widths > MOST_UNEVEN * np.minimum(padded[:-2], padded[2:])
        if not too_wide.any():
            return edges
        edges = halved(edges, too_wide)


def _shares(H: Piecewise, kernel: Kernel, order: float, edges: Array, nodes: int) -> Array:
    """The integral over x in each panel and all y > x, doubled: an array (panels, versions)."""

    def f(a: Array) -> Array:
        return H(-log_expit(a))  # t = -log x

    def dx_da(a: Array) -> Array:
        return expit(a) * expit(-a)

    a, da = panel_rule(edges, nodes)
    f_a, dx = f(a), dx_da(a) * da
    cell = np.arange(len(a)) // nodes

    # Near: b runs from a to the end of the next cell. The rule has the weight u^power built in.
    power = 1 - 2 * order
    roots, weights = roots_jacobi(3 * nodes // 2, 0, power)
    reach = edges[np.minimum(cell + 2, len(edges) - 1)] - a
    u = np.outer(reach, (roots + 1) / 2)
    du = np.outer(reach, weights / (roots + 1) ** power / 2)
    b = a[:, None] + u
    K_dy = kernel(a[:, None], b, u) * dx_da(b) * du
    inner = np.einsum("ij,ijv->iv", K_dy, (f_a[:, None] - f(b)) ** 2)

    # Far: b runs over the nodes of all later cells.
    for k in range(len(edges) - 3):
        here, far = slice(k * nodes, (k + 1) * nodes), slice((k + 2) * nodes, None)
        K_dy = kernel(a[here, None], a[far], a[far] - a[here, None]) * dx[far]
        inner[here] += np.einsum("ij,ijv->iv", K_dy, (f_a[here, None] - f_a[far]) ** 2)

    return by_panel(-log_expit(a), 2 * inner * dx[:, None])
