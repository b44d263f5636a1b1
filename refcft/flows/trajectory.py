"""A flow from one scale to another: its inputs, its rows, and what comes back."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refcft._base.inputs import Number, integer, one_of, spell, within
from refcft._base.text import shortened, supported, table
from refcft._base.types import Array, Estimate
from refcft.flows import accuracy
from refcft.flows.integrate import Rows
from refcft.flows.schemes import (
    BROKEN_COLUMNS,
    FINE,
    Scheme,
    Start,
    broken,
    deep_uv,
    expanded,
    symmetric,
)
from refcft.flows.untruncated import UNTRUNCATED_COLUMNS, untruncated
from refcft.flows.wetterich import check_modes, coupling_dimension

SCHEMES: dict[str, Scheme] = {
    "symmetric": symmetric,
    "broken": broken,
    "deep-uv": deep_uv,
    "untruncated": untruncated,
}
MAX_DIM = 100
MAX_ORDER = 24
MAX_POINTS = 10_000
SHOWN_DIGITS = 8


@dataclass(frozen=True, repr=False)
class Flow:
    """The dimensionful couplings of the field with a unit kinetic term, row by row.

    k: the scale of each row, of shape (rows,).
    values: a column of that shape for each of u2, u4, ... The broken scheme adds kappa, l2, eta
        and Z, and the untruncated one adds kappa. NaN marks what the scheme cannot give.
    errors: of each value, from the integration alone. They are NaN at a singularity.
    stopped: where and why the flow ended, if the last row is short of k_to; otherwise None.
    start_errors: from the errors of the starting couplings, if any were given.
    scheme, start: what was solved.

    The largest error is usually in `truncation_errors`. Printing a flow shows all three kinds.

    >>> result = flow(0, (1, 10, 0), 1000, 0)
    >>> round(result.last[2], 2), round(float(result.truncation_errors["u6"][-1]))
    (20.46, 12)
    """

    k: Array
    values: dict[str, Array]
    errors: dict[str, Array]
    stopped: str | None
    start_errors: dict[str, Array]
    scheme: str
    start: Start

    @cached_property
    def truncation_errors(self) -> dict[str, Array]:
        """Of each value, from the couplings that the scheme leaves out.

        They are infinite where a higher truncation does not get as far, and zero in the
        untruncated scheme.
        """
        states = list(np.transpose(list(self.values.values())))
        rows = Rows(self.k.tolist(), states, self.stopped)
        return _columns(self.values, accuracy.truncation(SCHEMES[self.scheme], self.start, rows))

    @property
    def last(self) -> list[float]:
        """(u2, u4, ...) in the last row."""
        return [float(column[-1]) for name, column in self.values.items() if name.startswith("u")]

    def total_error(self, name: str) -> Array:
        """The sum of the three kinds of error of one column."""
        return self.errors[name] + self.truncation_errors[name] + self.start_errors[name]

    def __str__(self) -> str:
        """Every row, with its largest relative errors; then the last row with all of its errors."""
        kinds = {"integration": self.errors, "truncation": self.truncation_errors}
        kinds["start"] = self.start_errors
        kinds = {kind: errors for kind, errors in kinds.items() if np.any(list(errors.values()))}

        columns: dict[str, Iterable[object]] = {"k": self.k}
        for name, column in self.values.items():
            columns[name] = map(_solution_digits, column, self.errors[name])
        for kind, errors in kinds.items():
            columns[f"{kind} error"] = map(_one_digit, self._largest_relative(errors))
        lines = [table(columns), ""]

        if self.stopped:
            return "\n".join([*lines, f"stopped {self.stopped}"])
        lines.append("Each error above is the largest relative one in its row.")
        lines.append(f"At k = {self.k[-1]:.8g}, with all errors added:")
        for name in self._leading():
            error = self.total_error(name)[-1]
            lines.append(f"  {name} {_with_error(self.values[name][-1], error)}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return shortened(str(self))

    def _leading(self) -> list[str]:
        """The names of the columns, without the couplings beyond u6."""
        return [name for name in self.values if name in ("u2", "u4", "u6", *BROKEN_COLUMNS)]

    def _largest_relative(self, errors: dict[str, Array]) -> Array:
        """In each row, over the leading columns that have a value."""
        ratios = []
        for name in self._leading():
            size = abs(self.values[name])
            ratios.append(errors[name] / np.where(size == 0, 1, size))
        return np.fmax.reduce(ratios)


def _solution_digits(value: float, error: float) -> str:
    """A value to the digits that its integration supports; 0 if it is no larger than its error."""
    if abs(value) <= error:
        return "0"
    if error < 10.0 ** (1 - SHOWN_DIGITS) * abs(value):
        return f"{value:.{SHOWN_DIGITS}g}"
    return supported(value, error)


def _one_digit(error: float) -> str:
    if math.isnan(error):
        return "-"
    return "unknown" if math.isinf(error) else f"{error:.0e}"


def _with_error(value: float, error: float) -> str:
    if math.isnan(value):
        return "is beyond the reach of the expansion about kappa; use the untruncated scheme"
    if not math.isfinite(error):
        return "has no known error: with more couplings, or a start within its errors, it diverges"
    return f"= {supported(value, error)} +- {error:.2g}"


def flow(
    dim: Number,
    couplings: Sequence[Number | Estimate],
    k_from: Number,
    k_to: Number,
    scheme: str = "symmetric",
    *,
    order: Number | None = None,
    components: Number = 1,
    eta: str | None = None,
    kappa: Number | None = None,
    points: Number = 21,
) -> Flow:
    """Solve the Wetterich equation from one scale up or down to another, and return a `Flow`.

    dim: the dimension d, which need not be an integer.
    couplings: the dimensionful (u2, u4, ...) at k_from. Any may be an Estimate, with its error.
    k_from, k_to: the two scales. Either may be 0.
    scheme: 'symmetric', 'broken', 'deep-uv' or 'untruncated'.
    order: the potential is kept up to Psi^(2 order); by default, as far as the couplings given.
    components: the n of O(n).
    eta: for the broken scheme, 'radial' (the paper's, and the default), 'goldstone' or 'none'.
    kappa: for the broken scheme, a minimum to start from. The couplings are then (l2, l3, ...).
    points: the number of rows with k > 0, evenly spaced in ln k.

    >>> [round(u, 6) for u in flow(1, (1, -0.5, 0.01), k_from=0, k_to=100).last]
    [1.111492, -0.461987, 0.174972]
    """
    _check_options(scheme, order, components, eta, kappa)
    if isinstance(couplings, str) or not isinstance(couplings, Iterable):
        raise ValueError(f"couplings = {couplings!r:.60} is not a list; write (1, -0.5, 0.01)")
    d = float(within(dim, "dim", 0, MAX_DIM))
    eta = eta or ("radial" if scheme == "broken" else "none")
    n = check_modes(components, eta)

    def start_from(numbers: Sequence[Number]) -> Start:
        return _start(d, n, numbers, order, eta, kappa)

    given = [u.value if isinstance(u, Estimate) else u for u in couplings]
    start = start_from(given)
    scales = _scales(start, k_from, k_to, integer(points, "points", 2, MAX_POINTS))
    moved_starts = [[start_from(each) for each in pair] for pair in _moved(couplings, given)]

    solve = SCHEMES[scheme]
    with np.errstate(all="ignore"):  # overflow at a singularity is reported in `stopped`
        rows = solve(start, scales, FINE)
        rows, errors = accuracy.integration(solve, start, rows)
        start_errors = accuracy.from_start(solve, moved_starts, rows)
    names = _names(scheme, start)
    return Flow(
        k=np.array(rows.k),
        values=_columns(names, np.array(rows.states)),
        errors=_columns(names, errors),
        stopped=f"at k = {rows.k[-1]:.8g}, {rows.stopped}" if rows.stopped else None,
        start_errors=_columns(names, start_errors),
        scheme=scheme,
        start=start,
    )


def _names(scheme: str, start: Start) -> Sequence[str]:
    """The names of a scheme's columns."""
    if scheme == "untruncated":
        return UNTRUNCATED_COLUMNS
    names = [f"u{2 * j}" for j in range(1, len(start.couplings) + 1)]
    return [*names, *BROKEN_COLUMNS] if scheme == "broken" else names


def _columns(names: Iterable[str], rows: Array) -> dict[str, Array]:
    return dict(zip(names, rows.T, strict=True))


def _moved(couplings: Sequence[Number | Estimate], given: list[Number]) -> list[list[list[Number]]]:
    """For each coupling that has an error, the couplings with that one moved down and up by it."""
    pairs = []
    for j, coupling in enumerate(couplings):
        if isinstance(coupling, Estimate):
            error = float(within(coupling.error, "the error of a coupling", 0, "1e100"))
            ends = coupling.value - error, coupling.value + error
            pairs.append([[*given[:j], end, *given[j + 1 :]] for end in ends])
    return pairs


def _check_options(
    scheme: str, order: Number | None, components: Number, eta: str | None, kappa: Number | None
) -> None:
    """Refuse an option that the scheme would not use."""
    one_of(scheme, "scheme", SCHEMES)
    if scheme != "broken" and (eta is not None or kappa is not None):
        raise ValueError(f"the {scheme} scheme has no eta or kappa; use the broken scheme")
    if scheme == "untruncated" and order is not None:
        raise ValueError(f"order = {order} has no meaning in the untruncated scheme; leave it out")
    if scheme == "deep-uv" and check_modes(components) != 1:
        raise ValueError(
            f"the deep-uv scheme is for one component, not {components}; use another scheme"
        )


def _start(
    dim: float,
    components: int,
    couplings: Sequence[Number],
    order: Number | None,
    eta: str,
    kappa: Number | None,
) -> Start:
    """The checked numbers, with zeros for the couplings that the order adds."""

    def coupling(value: Number, name: str) -> float:
        return float(within(value, name, "-1e100", "1e100"))

    count = len(couplings) if kappa is None else len(couplings) + 1
    count = integer(count, "the number of couplings", 2, MAX_ORDER)
    if kappa is None:
        u = [coupling(value, f"u{2 * j}") for j, value in enumerate(couplings, 1)]
        start = Start(dim, components, u, None, eta)
    else:
        l = [coupling(value, f"l{j}") for j, value in enumerate(couplings, 2)]
        if l[0] <= 0:
            raise ValueError(f"l2 = {l[0]:.6g} does not make kappa a minimum; use a positive l2")
        minimum = [float(within(kappa, "kappa", "1e-100", "1e100")), *l]
        start = Start(dim, components, expanded(minimum), minimum, eta)
    if order is None:
        return start
    return start.with_more_couplings(integer(order, "order", count, MAX_ORDER) - count)


def _scales(start: Start, k_from: Number, k_to: Number, points: int) -> list[float]:
    """The k of each row. If an end is zero, the others begin well below the first mass scale."""
    largest = f"1e{min(30, int(250 / (start.dim + 2)))}"  # k^(d+2) has to fit in a float
    first, last = within(k_from, "k_from", 0, largest), within(k_to, "k_to", 0, largest)
    low, high = sorted([float(first), float(last)])
    too_small = 0 < low < 1e-30 or high < 1e-30
    if too_small or high - low <= 1e-9 * high:
        raise ValueError(
            f"k_from = {spell(first):.30} and k_to = {spell(last):.30} leave nothing to flow; "
            "use ends that differ by over 1e-9 of the larger, each zero or above 1e-30"
        )
    if low > 0:
        rising = np.geomspace(low, high, points).tolist()
    else:
        decade = math.floor(math.log10(min(_mass(start), high)))
        rising = [0.0, *np.geomspace(10.0 ** (decade - 2), high, points).tolist()]
    return rising if first < last else rising[::-1]


def _mass(start: Start) -> float:
    """The scale that is set by the first relevant coupling, or infinity if there is none."""
    for j, u in enumerate(start.couplings, 1):
        power = coupling_dimension(start.dim, 2 * j)
        if u != 0 and power >= 1:
            return abs(u) ** (1 / power)
    return math.inf
