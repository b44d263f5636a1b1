"""The Chebyshev spectrum (4.7) of f(x) = H(x/2), and its growth rate (4.8)."""

import numpy as np

from refcft._base.inputs import Number, integer, within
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


def chebyshev(H: Function | Profile, n_max: int = 1000) -> tuple[Array, Array]:
    """a_0 to a_n_max of f = sum a_n T_n(2x - 1), and their errors; NaN if they diverge.

    With x = sin^2(phi/2), a_n = (-1)^n (2/pi) times the integral of f cos(n phi) over (0, pi), and
    a_0 is half of that. Integrating, and not sampling, leaves no aliasing.
    """
    profile, n = Profile.of(H), np.arange(integer(n_max, "n_max", 0, 5000) + 1)
    panel_edges = 2 * np.arcsin(np.exp(-WIDTH * np.arange(PANELS + 1) / 2))[::-1]
    even_edges = np.linspace(0, np.pi, len(n) // 4 + 8)[1:-1]  # two periods of the last cosine
    phi, weights = panel_rule(np.union1d(panel_edges, even_edges), 18)
    t = -2 * np.log(np.sin(phi / 2))
    parts = [weights * interpolate(each, t) for each in (profile.fine, profile.rough)]
    # Below the last panel cos(n phi) = 1, so every coefficient gains the same rest.
    terms = [np.bincount((t // WIDTH).astype(int), part) for part in parts]
    total, total_error = summed(*terms)
    if total is None or total_error is None:
        return n * np.nan, n * np.nan
    fine, rough = np.array([parts @ np.cos(k * phi) for k in n]).T
    scale = np.where(n, 2, 1) / np.pi
    rest, rounding = total - terms[0].sum(), 1e-14 * abs(parts[0]).sum()
    errors = abs(fine - rough) + total_error + abs(rest) * (n * panel_edges[0]) ** 2 + rounding
    return (-1) ** n * scale * (fine + rest), scale * errors


def gamma(spectrum: tuple[Array, Array], s: Number) -> Estimate:
    """gamma(s) of the result of `chebyshev`, with the sums cut at its n_max as in the paper.

    For H ~ z^p the whole sums converge only if s < 2p + 1/2. Beyond that, gamma measures n_max.
    """
    a, errors = spectrum
    log = np.log1p(np.arange(len(a)) ** 2)
    weights = np.exp(float(within(s, "s", 0, 20)) * log)
    if not (norm := weights @ a**2) > 0:
        return Estimate(None, None)
    value = (weights * log) @ a**2 / norm
    change = weights * abs(log - value) @ (2 * abs(a) * errors + errors**2) / norm
    return Estimate(float(value), float(min(change, log[-1])))
