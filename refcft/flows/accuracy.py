"""The errors of a flow. Each is a distance to the same flow with one thing changed.

    integration   a rougher tolerance, and in the untruncated scheme a coarser grid
    truncation    more couplings
    start         each starting coupling moved by its own error

Every function here returns an array with the shape of the flow's states: (rows, columns).
"""

from collections.abc import Sequence

import numpy as np

from refcft._base.types import Array
from refcft.flows.integrate import Rows
from refcft.flows.schemes import FINE, ROUGH, Scheme, Start, broken, tolerances
from refcft.flows.untruncated import untruncated
from refcft.flows.wetterich import couplings_of, slope_of

LOST = 1e-2  # a relative error, in k^2 + |u2| or in u4, past which a flow is not worth reporting
MORE_COUPLINGS = (1, 2, 3)  # the error oscillates with the order, so one comparison is too few
SAFETY = 2  # times a distance to a flow whose own error is not negligible
COMPARISON = 1e-6  # the tolerance of the steps at those higher orders


def integration(solve: Scheme, start: Start, rows: Rows) -> tuple[Rows, Array]:
    """The rows up to the last one that is still accurate, and their errors.

    An error is the distance to a rougher run, plus the tolerance: two runs can agree by chance.
    """
    values = np.array(rows.states)
    distance = _distance(solve, start, rows, ROUGH)
    if solve is untruncated:  # its rough run is not far worse than its fine one
        errors = SAFETY * (distance + rows.grid_error * abs(values))
    else:
        errors = distance + _allowed(solve, start, values)

    sizes = abs(values[:, :2])
    sizes[:, 0] += np.square(rows.k)
    lost = (errors[:, :2] > LOST * sizes).any(axis=1)
    kept = _regular(rows)
    while kept > 1 and lost[kept - 1]:
        kept -= 1
    if kept < _regular(rows):
        reason = f"the relative error passes {LOST} before the next row"
        return Rows(rows.k[:kept], rows.states[:kept], reason), errors[:kept]
    return rows, errors


@np.errstate(all="ignore")  # a higher order may overflow
def truncation(solve: Scheme, start: Start, rows: Rows) -> Array:
    """An estimate of what the couplings that were left out would change."""
    if solve is untruncated:
        return np.zeros(np.shape(rows.states))
    order = len(start.couplings)

    def higher(start: Start, scales: Sequence[float], tolerance: float) -> Rows:
        """A higher truncation, without the columns that it adds."""
        added = range(order, len(start.couplings))
        return solve(start, scales, tolerance).read(lambda k, row: np.delete(row, added).tolist())

    starts = [start.with_more_couplings(count) for count in MORE_COUPLINGS]
    return SAFETY * np.max([_distance(higher, each, rows, COMPARISON) for each in starts], axis=0)


def from_start(solve: Scheme, moved: Sequence[Sequence[Start]], rows: Rows) -> Array:
    """What the errors of the starting couplings would change.

    moved: for each coupling, the two starts with that one moved down and up by its error.

    The farther flow of each pair counts. These distances are added up, which is safe whatever the
    correlation of the couplings' errors.
    """
    total = np.zeros(np.shape(rows.states))
    for pair in moved:
        try:
            total += np.max([_distance(solve, each, rows, ROUGH) for each in pair], axis=0)
        except ValueError:  # a start within the errors has no flow at all
            total += np.inf
    return total


def _regular(rows: Rows) -> int:
    """The number of rows that are at a scale that was asked for."""
    return len(rows.k) - 1 if rows.stopped else len(rows.k)


def _distance(solve: Scheme, start: Start, rows: Rows, tolerance: float) -> Array:
    """From the rows to another flow through the same scales.

    It is infinite where the other flow does not arrive, and NaN where these rows have no value.
    """
    values, regular = np.array(rows.states), _regular(rows)
    distance = np.full(values.shape, np.inf)
    distance[0] = 0
    distance[regular:] = np.nan
    if regular > 1:
        other = solve(start, rows.k[:regular], tolerance)
        shared = _regular(other)
        distance[:shared] = np.nan_to_num(abs(values[:shared] - other.states[:shared]), nan=np.inf)
    return np.where(np.isnan(values), np.nan, distance)


def _allowed(solve: Scheme, start: Start, values: Array) -> Array:
    """The error that the tolerance alone allows a truncated flow."""
    order = len(start.couplings)
    floor = FINE * abs(values)
    floor[:, :order] = tolerances(FINE, order) * abs(values[:, :order])
    if solve is broken:  # each u is then a sum over powers of kappa, whose terms may cancel
        kappa = abs(values[:, order])
        terms = slope_of(list(floor.T[:order])).shifted(kappa)
        floor[:, :order] = np.transpose(couplings_of(terms, order))
    return floor
