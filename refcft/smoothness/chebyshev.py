"""The Chebyshev spectrum (4.7) of f(x) = H(x/2), and its growth rate (4.8).

With x = sin^2(phi/2), the polynomial T_n(2x - 1) is (-1)^n cos(n phi). So

    a_n = (-1)^n (2 / pi) * integral of f cos(n phi) over phi from 0 to pi,

and a_0 is half of that. These integrals are computed as such. Sampling f at n_max points, as is
usual, would alias the slowly falling tail of the spectrum onto the coefficients that are kept.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from refcft._base.inputs import Number, integer, within
from refcft._base.quadrature import panel_rule
from refcft._base.types import Array, Curve
from refcft.smoothness.profile import SPREAD_FACTOR, Profile, by_panel, each_version
from refcft.smoothness.sums import DIVERGENT, ROUNDING, SAFETY, Measurement

N_MAX = 1000  # the paper's
NODES = 24  # in each cell
PERIODS = 4  # of the last cosine, in each cell


def chebyshev(H: Curve | Profile, n_max: int = N_MAX) -> tuple[Array, Array]:
    """The coefficients of H(x/2) = sum of a_n T_n(2x - 1), and their errors.

    Both have the shape (n_max + 1,). They are NaN if the integrals diverge, as they do for H ~ z^p
    with p <= -1/2. If it cannot tell, it raises ArithmeticError.

    >>> a, errors = chebyshev(lambda z: 16 * z**2, n_max=2)
    >>> a.round(12).tolist(), bool(errors.max() < 1e-12)
    ([1.5, 2.0, 0.5], True)
    """
    n = np.arange(integer(n_max, "n_max", 0, 5000) + 1)
    profile = Profile.of(H)
    profile.require_regularity(-0.7)

    piece_edges = 2 * np.arcsin(np.exp(-profile.fine.edges / 2))  # x = e^-t, solved for phi
    even_edges = np.linspace(0, np.pi, len(n) // (2 * PERIODS) + 8)[1:-1]
    phi, dphi = panel_rule(np.union1d(piece_edges, even_edges), NODES)
    t = -2 * np.log(np.sin(phi / 2))
    fine, rough = profile.fine(t) * dphi[:, None], profile.rough(t) * dphi[:, None]

    # Below the last panel cos(n phi) = 1, so every integral lacks the same rest as that of n = 0.
    totals = each_version(by_panel(t, fine), by_panel(t, rough))
    total_error = totals[0].error
    if total_error is None:
        return n * np.nan, n * np.nan
    rests = np.array([total.value for total in totals]) - fine.sum(axis=0)
    rest_error = total_error + abs(rests[0]) * (n * piece_edges.min()) ** 2

    sums = _cosine_sums(phi, np.column_stack([fine, fine[:, 0] - rough[:, 0]]), len(n))
    integrals, roughness = sums[:, :-1] + rests, abs(sums[:, -1])
    spread = abs(integrals - integrals[:, :1]).max(axis=1)
    # A difference may vanish at one n by chance, so its neighbours count too.
    errors = SAFETY * _largest_nearby(roughness, 4) + SPREAD_FACTOR * _largest_nearby(spread, 1)
    errors += rest_error + ROUNDING * abs(fine[:, 0]).sum()
    if errors[0] > abs(fine[:, 0]).sum():
        raise ArithmeticError("the input does not fix even the first digit")

    scale = np.where(n == 0, 1, 2) / np.pi
    return (-1) ** n * scale * integrals[:, 0], scale * errors


def _largest_nearby(values: Array, reach: int) -> Array:
    return sliding_window_view(np.pad(values, reach), 2 * reach + 1).max(axis=1)


def _cosine_sums(phi: Array, columns: Array, count: int) -> Array:
    """The sum over phi of cos(n phi) times each column, for each n < count: (count, columns).

    Writing n = m + k, with m a multiple of a block length and k below it, needs few cosines:
    cos(n phi) = cos(m phi) cos(k phi) - sin(m phi) sin(k phi).
    """
    block = math.isqrt(count) + 1
    k_phi = np.outer(np.arange(block), phi)
    cos_k, sin_k = np.cos(k_phi), np.sin(k_phi)
    blocks = []
    for m in range(0, count, block):
        m_phi = m * phi[:, None]
        blocks.append(cos_k @ (np.cos(m_phi) * columns) - sin_k @ (np.sin(m_phi) * columns))
    return np.concatenate(blocks)[:count]


def gamma(spectrum: tuple[Array, Array], s: Number) -> Measurement:
    """gamma(s) of (4.8): the mean of log(1 + n^2), with the weights (1 + n^2)^s a_n^2.

    spectrum: what `chebyshev` returns. The sums are cut at its n_max, as in the paper. For H ~ z^p
    the uncut sums converge only if s < 2p + 1/2; beyond that, gamma measures n_max.

    It returns the value and its error, which are None if the coefficients diverge. If the errors
    of the coefficients leave no digit of it, it raises ArithmeticError.

    >>> round(gamma(chebyshev(lambda z: 4 * z - 1), s=1).value, 10)  # only a_1 is there: log 2
    0.6931471806
    """
    a, errors = spectrum
    logs = np.log1p(np.arange(len(a)) ** 2)
    growth = np.exp(float(within(s, "s", 0, 20)) * logs)
    if np.isnan(a).any():
        return DIVERGENT
    if not a.any():
        raise ArithmeticError("H is zero, so its spectrum has no growth rate")

    def means(below: Array, above: Array) -> Array:
        """The mean for each k, if |a_n| is `below` up to n = k, and `above` from there on."""

        def totals(weights: Array) -> Array:
            first = np.cumsum(weights * (below / abs(a).max()) ** 2)
            rest = np.cumsum((weights * (above / abs(a).max()) ** 2)[::-1])[::-1]
            return first + np.append(rest[1:], 0)

        with np.errstate(invalid="ignore"):  # 0 / 0, if every coefficient could vanish
            return totals(growth * logs) / totals(growth)

    value = float(means(abs(a), abs(a))[0])
    # The mean is greatest if the early coefficients are as small as can be, and the later as large.
    least, most = np.maximum(abs(a) - errors, 0), abs(a) + errors
    highest, lowest = np.nanmax(means(least, most)), np.nanmin(means(most, least))
    error = float(max(highest - value, value - lowest) + ROUNDING * value)
    if error > max(value / 2, 0.01):
        raise ArithmeticError("it depends on coefficients that are smaller than their errors")
    return Measurement(value, error)
