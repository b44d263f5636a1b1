"""The curvature functional (4.9): the squared curvature of the graph of H, along its length."""

import numpy as np

from refcft._base.inputs import Number, rational, within
from refcft._base.quadrature import panel_rule
from refcft._base.types import Array, Curve
from refcft.smoothness.piecewise import PANEL_EDGES, PANEL_WIDTH, Piecewise, halved, t_at, z_at
from refcft.smoothness.profile import Profile, by_panel, each_version
from refcft.smoothness.sums import DIVERGENT, RELIABLE, SAFETY, Measurement, infinite_sum

FINE_NODES, ROUGH_NODES = 14, 11  # in each cell
MOST_TURN = 0.7  # by which arcsinh(H') may change within a cell
MAX_CELLS = 3000


def curvature(H: Curve | Profile, cutoff: Number = 0) -> Measurement:
    """The integral of H''^2 / (1 + H'^2)^(5/2) over z from `cutoff` to 1/2.

    It returns the value and its error, which are None if the integral diverges. For H ~ z^p and no
    cutoff, it converges if p < 2/3, p = 1 or p > 3/2. If it cannot tell, it raises ArithmeticError.

    >>> round(curvature(lambda z: 1 - np.sqrt(1 - z**2)).value, 6)  # a twelfth of a unit circle
    0.523599
    >>> curvature(lambda z: z**1.2)
    Measurement(value=None, error=None)
    """
    has_cutoff = rational(cutoff, "cutoff") != 0
    last_t = PANEL_EDGES[-1]
    if has_cutoff:
        last_t = t_at(np.array(float(within(cutoff, "cutoff", "1e-12", "0.499"))))

    profile = Profile.of(H)
    profile.require_regularity(1.5)
    edges = _cell_edges(profile.fine, last_t)
    fine = _shares(profile.fine, edges, FINE_NODES)
    rough = _shares(profile.rough, edges, ROUGH_NODES)
    total = _finite_sum if has_cutoff else infinite_sum
    result = profile.combined(each_version(fine, rough, total))
    if result == DIVERGENT and profile.band_power == 1:
        raise ArithmeticError(
            "it depends on the powers above z^1, which the error band leaves open"
        )
    if result == DIVERGENT and _turns_steep_later(profile):
        raise ArithmeticError("the integral converges, but only at z too small to be sampled")
    return result


def _finite_sum(terms: Array, errors: Array) -> Measurement:
    return Measurement(float(terms.sum()), float(SAFETY * errors.sum() + 1e-12 * terms.sum()))


def _slope(H: Piecewise, t: Array) -> Array:
    """H' = dH/dz. As t = -log(2z), d/dz is -(1/z) d/dt."""
    return -H(t, derivative=1) / z_at(t)[..., None]


def _second_derivative(H: Piecewise, t: Array) -> Array:
    return (H(t, derivative=2) + H(t, derivative=1)) / z_at(t)[..., None] ** 2


def _shares(H: Piecewise, edges: Array, nodes: int) -> Array:
    """The integral over each panel, of shape (panels, versions)."""
    t, dt = panel_rule(edges, nodes)
    dz = (z_at(t) * dt)[:, None]
    arc = np.hypot(1, _slope(H, t))  # the length of the graph, per unit of z
    return by_panel(t, (_second_derivative(H, t) / arc) ** 2 * arc**-3 * dz)


def _cell_edges(H: Piecewise, last_t: float) -> Array:
    """Cells in t, which are small where the graph turns quickly.

    If a steep H has a minimum, H' sweeps through zero there and the integrand has a narrow peak.
    """
    edges = np.append(H.edges[H.edges < last_t], last_t)
    edges = halved(edges, np.full(len(edges) - 1, True))
    for _ in range(50):  # by then a cell is as narrow as float64 allows
        t = np.linspace(edges[:-1], edges[1:], 9)
        turn = np.ptp(np.arcsinh(_slope(H, t)[..., 0]), axis=0)
        too_wide = turn > MOST_TURN
        if not too_wide.any() or len(edges) > MAX_CELLS:
            break
        edges = halved(edges, too_wide)
    return edges


def _turns_steep_later(profile: Profile) -> bool:
    """Whether H ~ z^p with p < 2/3, in the last panel that rounding spares.

    The integrand of c z^p grows until H' reaches 1, and then falls. If c is tiny, the panels end
    before that, and look like those of a divergent integral.
    """
    fine = _second_derivative(profile.fine, PANEL_EDGES)[:, 0]
    rough = _second_derivative(profile.rough, PANEL_EDGES)[:, 0]
    reliable = abs(fine - rough) < RELIABLE * abs(fine)
    pairs = np.flatnonzero(reliable[:-1] & reliable[1:])
    if not pairs.size:
        return False
    k = pairs[-1]
    power = 2 - np.log(abs(fine[k + 1] / fine[k])) / PANEL_WIDTH  # as H'' ~ z^(p - 2)
    return bool(power < 2 / 3 - 2 * RELIABLE)
