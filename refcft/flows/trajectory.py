"""A flow from one scale to another, with its errors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from refcft._base.inputs import Number, integer, spell, within
from refcft.flows.schemes import (
    BROKEN_COLUMNS,
    TOLERANCE,
    Start,
    broken,
    deep_uv,
    expanded,
    symmetric,
    tolerances,
)
from refcft.flows.untruncated import ROUNDING, untruncated
from refcft.flows.wetterich import check_modes, coupling_dimension, couplings_of, slope_of

SCHEMES = {"symmetric": symmetric, "broken": broken, "deep-uv": deep_uv, "untruncated": untruncated}
MAX_DIM = 100
MAX_ORDER = 24
MAX_POINTS = 10_000
LOST = 1e-3  # a relative error in k^2 + |u2| or in u4 at which a flow is not worth continuing


@dataclass(frozen=True)
class Flow:
    """Dimensionful couplings of the field with a unit kinetic term, row by row."""

    k: np.ndarray
    values: dict[str, np.ndarray]  # u2, u4, ...; the broken scheme adds kappa, l2, eta and Z
    errors: dict[str, np.ndarray]  # of the integration, not of the truncation; NaN at a singularity
    stopped: str | None  # where and why, if the last row is short of k_to

    @property
    def last(self) -> list[float]:
        """(u2, u4, ...) in the last row."""
        return [float(x[-1]) for name, x in self.values.items() if name.startswith("u")]


def flow(
    dim: Number,
    couplings: Sequence[Number],
    k_from: Number,
    k_to: Number,
    scheme: str = "symmetric",
    *,
    order: int | None = None,
    components: int = 1,
    eta: str | None = None,
    kappa: Number | None = None,
    points: int = 21,
) -> Flow:
    """Carry the dimensionful couplings (u2, u4, ...) from k_from up or down to k_to.

    order: the potential is kept up to Psi^(2 order); by default, as far as the couplings given.
    eta: for the broken scheme, 'radial' (the paper's, and the default), 'goldstone' or 'none'.
    kappa: for the broken scheme, a minimum to start from. The couplings are then (l2, l3, ...).
    points: the number of rows with k > 0, evenly spaced in ln k.

    The flow is solved twice, the second time less accurately. The errors are the differences.
    """
    start = _start(dim, couplings, scheme, order, components, eta, kappa)
    scales = _scales(start, k_from, k_to, integer(points, "points", 2, MAX_POINTS))
    with np.errstate(all="ignore"):  # overflow at a singularity is reported in `stopped`
        k, rows, why = SCHEMES[scheme](start, scales, True)
        regular = k[:-1] if why else k
        values = np.array(rows)
        errors = _errors(scheme, start, regular, values)

    for row in range(1, len(regular)):
        if not (errors[row, :2] <= LOST * (abs(values[row, :2]) + [k[row] ** 2, 0])).all():
            why = f"the relative error passes {LOST} before the next row"
            k, values, errors = k[:row], values[:row], errors[:row]
            break
    extra = BROKEN_COLUMNS if scheme == "broken" else ()
    names = [*(f"u{2 * j + 2}" for j in range(values.shape[1] - len(extra))), *extra]
    columns = (dict(zip(names, x.T, strict=True)) for x in (values, errors))
    return Flow(np.array(k), next(columns), next(columns), why and f"at k = {k[-1]:.8g}, {why}")


def _errors(scheme: str, start: Start, k: list[float], values: np.ndarray) -> np.ndarray:
    """The distance to a rougher run, plus the tolerance, since two runs can agree by chance."""
    errors = np.full(values.shape, np.nan)
    errors[0] = 0
    if len(k) > 1:
        rough = SCHEMES[scheme](start, k, False)
        shared = len(rough.k) - bool(rough.stopped)
        errors[:shared] = abs(values[:shared] - rough.states[:shared])
    if scheme == "untruncated":
        return errors + ROUNDING * abs(values)
    order = len(start.couplings)
    floor = TOLERANCE * abs(values)
    floor[:, :order] = tolerances(order) * abs(values[:, :order])
    if scheme == "broken":  # each u is then a sum over powers of kappa, whose terms may cancel
        terms = slope_of(list(floor.T[:order])).shifted(abs(values[:, order]))
        floor[:, :order] = np.transpose(couplings_of(terms, order))
    return errors + floor


def _start(
    dim: Number,
    couplings: Sequence[Number],
    scheme: str,
    order: int | None,
    components: int,
    eta: str | None,
    kappa: Number | None,
) -> Start:
    if scheme not in SCHEMES:
        raise ValueError(f"scheme = {scheme!r} is unknown; use one of {', '.join(SCHEMES)}")
    if scheme != "broken" and (eta, kappa) != (None, None):
        raise ValueError(f"the {scheme} scheme has no eta or kappa; use the broken scheme")
    if scheme == "untruncated" and order is not None:
        raise ValueError(f"order = {order} has no meaning in the untruncated scheme; leave it out")
    eta = eta or ("radial" if scheme == "broken" else "none")
    n = check_modes(components, eta)
    if scheme == "deep-uv" and n != 1:
        raise ValueError(f"the deep-uv scheme is for one component, not {n}; use another scheme")

    given = integer(len(couplings) + (kappa is not None), "the number of couplings", 2, MAX_ORDER)
    padding = 0 if order is None else integer(order, "order", given, MAX_ORDER) - given
    names = (f"u{2 * j + 2}" if kappa is None else f"l{j + 2}" for j in range(len(couplings)))
    u = [
        float(within(x, name, "-1e100", "1e100")) for x, name in zip(couplings, names, strict=True)
    ]
    u, minimum = u + [0.0] * padding, None
    if kappa is not None:
        if u[0] <= 0:
            raise ValueError(f"l2 = {u[0]:.6g} does not make kappa a minimum; use a positive l2")
        minimum = [float(within(kappa, "kappa", "1e-100", "1e100")), *u]
        u = expanded(minimum)
    return Start(float(within(dim, "dim", 0, MAX_DIM)), u, minimum, n, eta)


def _scales(start: Start, k_from: Number, k_to: Number, points: int) -> list[float]:
    """The k of each row. If an end is zero, the others begin well below the first mass scale."""
    decades = min(30, int(250 / (start.dim + 2)))  # k^(d+2) has to fit in a float
    ends = [within(k_from, "k_from", 0, f"1e{decades}"), within(k_to, "k_to", 0, f"1e{decades}")]
    low, high = sorted(map(float, ends))
    if not high - low > 1e-9 * high or 0 < (low or high) < 1e-30:
        raise ValueError(
            f"k_from = {spell(ends[0]):.30} and k_to = {spell(ends[1]):.30} leave nothing to flow; "
            "use ends that differ by over 1e-9 of the larger, each zero or above 1e-30"
        )
    powers = ((u, coupling_dimension(start.dim, 2 * j)) for j, u in enumerate(start.couplings, 1))
    mass = next((abs(u) ** (1 / power) for u, power in powers if u and power >= 1), high)
    first = low or 10.0 ** math.floor(math.log10(min(mass, high)) - 2)
    scales = [0.0] * (low == 0) + np.geomspace(first, high, points).tolist()
    return scales if ends[0] < ends[1] else scales[::-1]
