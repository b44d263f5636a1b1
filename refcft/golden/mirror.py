"""What a table says about G at the mirror image 1 - z of each of its rows, and how well."""

from typing import NamedTuple

import numpy as np

from refcft._base.types import Array
from refcft.formats.table_file import TabulatedCurve
from refcft.golden.interpolation import FEWEST_ROWS, NODES, Interpolated, interpolate, nearest

SAME_POINT = 1e-9  # in t = log(z / (1 - z))
WIDEST_GAP = 1.5  # in t. Between rows that are farther apart, a whole feature of G could hide


class Symmetric(NamedTuple):
    """A curve as f(t), with f = (1 - z)^(2 delta) G and t = log(z / (1 - z)).

    Crossing says that f(t) = f(-t). Every array has an entry for each row.

    factor: f / G.
    slope: a generous bound on df/dt, and on how f moves if G is taken at another t.
    t_rounding, noise: how far t and f may be off, through the rounding of z and G.
    nodes: the rows in the order of t, without repeats.
    """

    t: Array
    f: Array
    factor: Array
    slope: Array
    t_rounding: Array
    noise: Array
    nodes: Array


def symmetric_form(curve: TabulatedCurve, delta: float) -> Symmetric:
    """The curve in the variables in which crossing is a reflection."""
    z = curve.z
    t, factor = np.log(z / (1 - z)), (1 - z) ** (2 * delta)
    f, order = factor * curve.G, np.argsort(t)
    nodes = order[np.diff(t[order], prepend=-np.inf) > SAME_POINT]

    secants = np.pad(abs(np.diff(f[nodes]) / np.diff(t[nodes])), 1)
    steepest = np.interp(t, t[nodes], np.maximum(secants[1:], secants[:-1]))
    slope = 3 * steepest + (1 + 4 * abs(delta)) * abs(f)  # a few rows show no slope at all
    t_rounding = curve.z_rounding / (z * (1 - z))
    noise = factor * curve.G_rounding + slope * t_rounding
    return Symmetric(t, f, factor, slope, t_rounding, noise, nodes)


class Images(NamedTuple):
    """f(-t) for each row, with what it may differ by from f(t) although crossing holds.

    is_known: whether the table gives it at all.
    scale: the size of f near there.
    rounding, truncation: the allowances for the printing of both, and for interpolation.
    if_smooth: the most that the latter could be for a correlator.
    """

    is_known: Array
    value: Array
    scale: Array
    rounding: Array
    truncation: Array
    if_smooth: Array


def images(curve: Symmetric, delta: float, rtol: float) -> Images:
    """The image of each row. `rtol` is the error that any row may have, and pass on to an image."""
    t, f, _, slope, t_rounding, noise, nodes = curve

    # First the images that are rows themselves.
    twin = nodes[nearest(t[nodes], -t)]
    distance = abs(t[twin] + t)
    has_twin = distance <= t_rounding + t_rounding[twin] + SAME_POINT
    value, scale = f[twin], abs(f[twin])
    rounding = noise + noise[twin] + slope[twin] * distance
    truncation, if_smooth = np.zeros((2, len(t)))
    is_known = has_twin & (abs(t) > t_rounding + SAME_POINT)  # z = 1/2 is its own image

    if len(nodes) >= FEWEST_ROWS:
        gaps = np.diff(t[nodes], prepend=-np.inf, append=np.inf)
        between = ~has_twin & (gaps[np.searchsorted(t[nodes], -t)] <= WIDEST_GAP)
        found = interpolate(t[nodes], f[nodes], (noise + rtol * abs(f))[nodes], -t[between])
        value[between], scale[between] = found.value, found.scale
        rounding[between] = noise[between] + found.noise
        truncation[between] = found.truncation
        if_smooth[between] = _if_smooth(found, t[between], delta)
        is_known |= between
    return Images(is_known, value, scale, rounding, truncation, if_smooth)


def _if_smooth(found: Interpolated, t: Array, delta: float) -> Array:
    """The most that interpolation can cost a correlator. A larger estimate is due to noise.

    Each derivative by t brings down a power such as 2 delta, and to be safe we leave out the
    1 / 6!. But a curve may have been joined to its own image at z = 1/2, with a kink there.
    """
    bound = found.distances * found.scale * (4 + 2 * abs(delta)) ** NODES
    return np.where(abs(t) <= found.reach, np.inf, bound)
