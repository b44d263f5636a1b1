"""The runs of a training, from wherever they were saved: tables, arrays, or a result."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from refcft._base.types import Array
from refcft.formats.table_cells import number
from refcft.formats.table_file import CurveLike, Table, TabulatedCurve, read_curve, read_numbers
from refcft.golden.curves import largest_point, regular_rows
from refcft.golden.printed import z_uncertainty
from refcft.oracles.cases import Case

if TYPE_CHECKING:
    from refcft.result import Reconstruction

RUN_COLUMNS = ("run", "run_id", "seed", "model", "member")  # of a long table
LOSS_COLUMNS = ("loss", "best_loss")
# In a table with a column for each run, one with such a word in its name is no run.
SUMMARY_WORDS = re.compile(r"mean|average|median|std|spread|sigma|err|exact|true|truth|ref|loss")


@dataclass(frozen=True, eq=False)
class Runs:
    """An ensemble of trained networks, as curves on common points.

    z: (points,), rising.
    curves: (runs, points).
    z_rounding, G_rounding: (points,), how far those may be off through printing.
    losses: (runs,), the final loss of each, if it is known.
    loss_cut: the greatest loss of a run that counts, if the source has its own.
    left_out: what the source holds besides.
    """

    z: Array
    curves: Array
    z_rounding: Array
    G_rounding: Array
    losses: Array | None = None
    loss_cut: float | None = None
    left_out: tuple[str, ...] = ()

    @classmethod
    def unrounded(cls, z: Array, curves: Array, losses: Array | None) -> "Runs":
        """Runs that have all their digits, at points in any order."""
        order = np.argsort(z)
        return cls(z[order], curves[:, order], np.zeros(len(z)), np.zeros(len(z)), losses)

    def with_losses(self, losses: CurveLike) -> "Runs":
        """The same runs with a loss each, from a file or an array, in the order of the runs."""
        if self.losses is not None:
            raise ValueError("these runs have their losses already; leave out --losses")
        if isinstance(losses, str | os.PathLike):
            values = read_numbers(losses)
        else:
            values = Table.of(losses, "losses").cells
        if 1 not in values.shape or values.size != len(self.curves):
            raise ValueError(
                f"the losses have the shape {values.shape}, for {len(self.curves)} runs; "
                "give one number for each run"
            )
        return replace(self, losses=values.ravel())


class Piece(NamedTuple):
    """One run of a table: its columns z and G, and its loss if that is given."""

    table: Table
    loss: float | None


def of_result(result: "Reconstruction") -> Runs:
    """The runs of our own `reconstruct`, along the range of its grid."""
    if not result.kept:
        raise ValueError("the result has no finite run; train it first")
    settings, grid = result.settings, result.settings.curve_points.round(12)
    usual = settings.usual_points  # the stored ensembles are known at these
    z = np.union1d(grid, usual[(usual >= grid[0]) & (usual <= grid[-1])])
    if result.method == "network":
        curves = np.full((len(result.runs), len(z)), np.nan)
        losses = np.full(len(result.runs), np.inf)
        for i, run in enumerate(result.runs):
            if run.is_finite:
                curves[i], losses[i] = replace(result, runs=[run]).curves(z)[0], run.loss
        runs = replace(Runs.unrounded(z, curves, losses), loss_cut=settings.loss_cut)
    else:
        runs = Runs.unrounded(z, result.curves(z), None)
    if result.problem.partners:
        return replace(runs, left_out=("the partners of the first correlator",))
    return runs


def of_tables(sources: Sequence[CurveLike], case: Case) -> Runs:
    """The runs in some files or arrays. Each holds one run or several, all at the same z."""
    curves, losses, left_out = [], [], []
    for source in sources:
        table = _table(source, largest_point(case))
        pieces, skipped = _split(table)
        left_out += [f"the column {name!r}, which is no run" for name in skipped]
        for piece, loss in pieces:
            curves.append(_sorted(read_curve(piece, largest_point(case))))
            losses.append(loss)
            _require_same_points(curves[0], curves[-1], table.source)

    known_losses = [loss for loss in losses if loss is not None]
    if 0 < len(known_losses) < len(losses):
        raise ValueError("only some of the tables have a column of losses; give it in all or none")
    z = curves[0].z
    regular = regular_rows(z, case)
    if not regular.all():
        left_out.append("the rows at z = 0 or 1, where G is singular")
    return Runs(
        z[regular],
        np.array([curve.G[regular] for curve in curves]),
        z_uncertainty(z[regular], curves[0].z_rounding[regular]),
        np.max([curve.G_rounding[regular] for curve in curves], axis=0),
        np.array(known_losses) if known_losses else None,
        left_out=tuple(dict.fromkeys(left_out)),
    )


def _table(source: CurveLike, largest: float) -> Table:
    """A file, named columns, an array whose first column is z, or a pair (z, curves)."""
    if isinstance(source, str | os.PathLike):
        table = Table.read(source)
    elif isinstance(source, list | tuple) and len(source) == 2:
        z, curves = source
        by_run = Table.of(curves).cells
        has_a_row_for_each_run = np.ndim(curves) == 2 and by_run.shape[1] == np.size(z)
        table = Table.of({"z": z, "runs": by_run.T if has_a_row_for_each_run else by_run})
    else:
        table = Table.of(source)
    return table.transposed() if _has_z_in_a_row(table, largest) else table


def _has_z_in_a_row(table: Table, largest: float) -> bool:
    """Whether the first row is labelled z, or could be z while the first column could not."""

    def could_be_z(cells: Array) -> bool:
        values = [number(str(cell), table.decimal_comma) for cell in cells]
        return all(value is not None and 0 <= value <= largest for value in values)

    if table.find("z") is not None:
        return False
    is_labelled = str(table.cells[0, 0]).strip().lower() == "z"
    return is_labelled or (could_be_z(table.cells[0]) and not could_be_z(table.cells[:, 0]))


def _split(table: Table) -> tuple[list[Piece], list[str]]:
    """The runs of a table, and the names of the columns that they do not use."""
    columns = table.data_columns() if len(table.names) > 2 else list(range(len(table.names)))
    if len(columns) < 2 or table.find("H") is not None:
        raise ValueError(f"{table.source} needs a column z, and G of at least one run; add them")
    z = table.find("z")
    z = columns[0] if z is None else z
    others = [i for i in columns if i != z]
    G = others[0] if len(others) == 1 else table.find("G")
    run, loss = _find_any(table, RUN_COLUMNS), _find_any(table, LOSS_COLUMNS)

    if G is None:  # a column for each run
        used = [i for i in others if not SUMMARY_WORDS.search(table.names[i].lower())]
        z_repeats = len(set(table.labels(z))) < len(table.cells)
        if run is not None or z_repeats or not used:
            raise ValueError(f"{table.source}: cannot tell which column is G; name it in a header")
        pieces = [Piece(_z_and_G(table, z, i), None) for i in used]
    else:  # a row for each run and point
        used = [i for i in (G, run, loss) if i is not None]
        labels = _occurrences(table.labels(z)) if run is None else table.labels(run)
        parts = [table.select(rows) for rows in _rows_by_label(labels)]
        pieces = [Piece(_z_and_G(part, z, G), _loss(part, loss)) for part in parts]

    unused = [i for i, name in enumerate(table.names) if name or i in others]
    return pieces, [table.names[i] or str(i + 1) for i in unused if i not in (z, *used)]


def _z_and_G(table: Table, z: int, G: int) -> Table:
    return replace(table.select(slice(None), [z, G]), names=("z", "G"))


def _rows_by_label(labels: Sequence[object]) -> list[Array]:
    rows: dict[object, list[int]] = {}
    for row, label in enumerate(labels):
        rows.setdefault(label, []).append(row)
    return [np.array(each) for each in rows.values()]


def _find_any(table: Table, names: Sequence[str]) -> int | None:
    found = (table.find(name) for name in names)
    return next((index for index in found if index is not None), None)


def _occurrences(points: list[str]) -> list[int]:
    """With no column to name the run, the k-th row at each z belongs to run k."""
    seen: dict[str, int] = {}
    counts = []
    for point in points:
        counts.append(seen.get(point, 0))
        seen[point] = counts[-1] + 1
    return counts


def _loss(run: Table, column: int | None) -> float | None:
    if column is None:
        return None
    values = np.unique(run.column(column))
    if len(values) > 1:
        raise ValueError(f"{run.where(0, column)}: this run has several losses; give its last one")
    return float(values[0])


def _sorted(curve: TabulatedCurve) -> TabulatedCurve:
    _, rows = np.unique(curve.z, return_index=True)
    return TabulatedCurve(*(column[rows] for column in curve))


def _require_same_points(first: TabulatedCurve, other: TabulatedCurve, source: str) -> None:
    if len(first.z) != len(other.z) or np.any(abs(first.z - other.z) > 1e-12):
        raise ValueError(
            f"a run in {source} has other points z than the first run; save all at the same points"
        )
