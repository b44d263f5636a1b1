"""Tables of numbers, as programs and spreadsheets save them, and the curves that they hold.

`Table.read` gives any table, `read_numbers` only its numbers, and `read_curve` its z and G.
"""

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refcft._base.files import MAX_BYTES, PathLike, decode, read_bytes
from refcft._base.types import Array
from refcft.formats import table_text
from refcft.formats.table_cells import find_name, is_word, number, printed_rounding

NUMPY_FILES = (b"\x93NUMPY", b"PK\x03\x04")  # how an .npy and an .npz file begin
ROUNDING_SAMPLE = 1000  # cells of a column that are studied to learn its format
SAME_VALUE = 1e-12  # relative: one G that was computed twice may differ by rounding

Arrays = ArrayLike | Mapping[str, ArrayLike]
CurveLike = PathLike | Arrays


@dataclass(frozen=True, repr=False)
class Table:
    """Rows and columns, with no title, header or comments.

    A cell is read only when its column is asked for, so other columns may hold anything.

    source: what messages call the table.
    names: of the columns; '' where there is none.
    cells: text or numbers, of shape (rows, columns).
    lines: for each cell, the line of its file or the row of its array.
    decimal_comma: whether a quarter is written 0,25.

    >>> table = Table.parse(b"run,z,G\\nA,0.25,1.50\\nB,0.25,1.52\\n", "runs.csv")
    >>> table
    <Table runs.csv: 2 rows of the columns ['run', 'z', 'G']>
    >>> G = table.find("G")
    >>> table.column(G).tolist(), table.rounding(G).tolist(), table.labels(0)
    ([1.5, 1.52], [0.005, 0.005], ['A', 'B'])
    """

    source: str
    names: tuple[str, ...]
    cells: Array
    lines: Array
    decimal_comma: bool = False

    @classmethod
    def read(cls, path: PathLike) -> "Table":
        """The table in a text file, or in an .npy or .npz file. The file is read once."""
        return cls.parse(read_bytes(path), str(path))

    @classmethod
    def parse(cls, content: bytes, source: str) -> "Table":
        """The table in the bytes of a file."""
        if content.startswith(NUMPY_FILES):
            return cls.of(_load_numpy(content, source), source)
        # Numbers are the same in every encoding that extends ASCII, and titles are not needed.
        text = decode(content, errors="replace")
        if "\0" in text:
            raise ValueError(f"{source} is binary or UTF-16; save it as UTF-8 text or as .npy")
        names, cells, lines, decimal_comma = table_text.cut(text, source)
        lines = np.broadcast_to(lines[:, None], cells.shape)
        return cls(source, tuple(names), cells, lines, decimal_comma)

    @classmethod
    def of(cls, arrays: Arrays, source: str = "the array") -> "Table":
        """The table in an array of one or two dimensions, or in named columns."""
        try:
            names, cells = _named_cells(arrays)
        except (TypeError, ValueError):
            raise ValueError(
                f"{source} is not a table of real numbers; give rows or columns of equal lengths"
            ) from None
        rows = np.arange(1, len(cells) + 1)
        return cls(source, tuple(names), cells, np.broadcast_to(rows[:, None], cells.shape))

    def __repr__(self) -> str:
        names = list(self.names)
        return f"<Table {self.source}: {len(self.cells)} rows of the columns {names!s:.200}>"

    def find(self, name: str) -> int | None:
        """The column of this name, in any letter case, or None. 'G' also finds 'G(z)'."""
        places = find_name(self.names, name)
        if len(places) > 1:
            raise ValueError(f"{self.source} has {len(places)} columns named {name}; keep one")
        return places[0] if places else None

    def column(self, index: int) -> Array:
        """A column as floats. NaN is a float; a cell that is no number is refused."""
        cells = self.cells[:, index]
        if not self.decimal_comma:
            try:
                return cells.astype(float)
            except ValueError:
                pass  # some cell is not as Python writes it
        values = [number(cell, self.decimal_comma) for cell in cells]
        if None in values:
            row = values.index(None)
            mark = "comma" if self.decimal_comma else "point"
            raise ValueError(
                f"{self.where(row, index)}: {cells[row].strip()!r:.40} is not a number "
                f"with a decimal {mark}; correct it"
            )
        return np.array(values, float)

    def rounding(self, index: int) -> Array:
        """How far each value of a column may be from the number that was printed or stored."""
        values = self.column(index)
        sample = self.cells[:: len(values) // ROUNDING_SAMPLE + 1, index]
        printed = printed_rounding(values, map(str, sample), self.decimal_comma)
        with np.errstate(all="ignore"):
            single = values.astype(np.float32)
            is_single = np.array_equal(single, values, equal_nan=True)
            stored = np.spacing(abs(single if is_single else values)) / 2
        return np.fmax(printed, stored)

    def labels(self, index: int) -> list[str]:
        """A column as text."""
        return [str(cell).strip() for cell in self.cells[:, index]]

    def where(self, row: int, column: int) -> str:
        """The place of a cell, for a message."""
        unit = "line" if self.cells.dtype == object else "row"
        return f"{self.source}, {unit} {self.lines[row, column]}"

    def select(self, rows: Array | slice, columns: Sequence[int] | None = None) -> "Table":
        """Some of the rows, by index or by mask, and some or all of the columns."""
        kept = list(range(len(self.names)) if columns is None else columns)
        names = tuple(self.names[i] for i in kept)
        cells, lines = self.cells[rows][:, kept], self.lines[rows][:, kept]
        return replace(self, names=names, cells=cells, lines=lines)

    def transposed(self) -> "Table":
        """Rows for columns. Row labels that are words become the names."""
        if self._is_text(0):
            names, start = tuple(self.labels(0)), 1
        else:
            names, start = ("",) * len(self.cells), 0
        end = max(self.data_columns(), default=0) + 1
        cells, lines = self.cells[:, start:end].T, self.lines[:, start:end].T
        return replace(self, names=names, cells=cells, lines=lines)

    def data_columns(self) -> list[int]:
        """The columns that are left without row labels, row numbers and notes at either side."""
        columns = list(range(len(self.names)))
        while columns and self._is_text(columns[-1]):
            columns.pop()
        while columns and self._is_text(columns[0]):
            columns.pop(0)
        if len(columns) > 1 and self._numbers_the_rows(columns[0], columns[1]):
            columns.pop(0)
        return columns

    def _is_text(self, index: int) -> bool:
        texts = (str(cell).strip() for cell in self.cells[:, index])
        return all(is_word(text) or not text for text in texts)

    def _numbers_the_rows(self, index: int, following: int) -> bool:
        """Whether a column counts 0, 1, 2, ..., or is what sorting or filtering left of that."""
        top = self.select(slice(ROUNDING_SAMPLE), [index, following])
        values = [number(cell, self.decimal_comma) for cell in top.labels(0)]
        if not all(value is not None and value.is_integer() for value in values):
            return False
        if all(cell.lstrip("-").isdecimal() for cell in top.labels(1)):
            return False  # in a table of integers, it is a column like any other
        is_unnamed = not self.names[index] and any(self.names)
        counts = len(values) > 1 and bool(np.all(np.diff(np.array(values)) == 1))
        return is_unnamed or counts


class TabulatedCurve(NamedTuple):
    """G at some points, in the order given. Each field has the shape (points,).

    z_rounding, G_rounding: half a unit in the last digit that was printed or stored.
    error: the column of that name, or zeros.
    """

    z: Array
    G: Array
    z_rounding: Array
    G_rounding: Array
    error: Array


def read_numbers(path: PathLike) -> Array:
    """The numbers in a file, of shape (rows, columns), without titles, headers and row labels.

    >>> from pathlib import Path
    >>> _ = Path("samples.csv").write_text(",x,y\\n0,0.5,1.5\\n1,2.5,3.5\\n")
    >>> read_numbers("samples.csv").tolist()
    [[0.5, 1.5], [2.5, 3.5]]
    """
    table = Table.read(path)
    return np.column_stack([table.column(index) for index in table.data_columns()])


def read_curve(curve: CurveLike | Table, largest: float = 1) -> TabulatedCurve:
    """z and G from a file, an array of shape (N, 2), a pair of arrays, or named columns.

    z runs from 0 to `largest`. If that is 1, G is singular at the ends: whatever stands for it
    there is left unread, and comes back as NaN. Two different G at one z are refused.

    >>> read_curve([(0.25, 1.5), (0.5, 2.5), (0.75, 4.5)]).G.tolist()
    [1.5, 2.5, 4.5]
    """
    if isinstance(curve, Table):
        table = curve
    elif isinstance(curve, str | os.PathLike):
        table = Table.read(curve)
    else:
        table = Table.of(curve)
    table = _with_a_row_for_each_point(table, largest, is_pair=isinstance(curve, list | tuple))
    z_column, G_column = _columns_of_curve(table)

    z = table.column(z_column)
    outside = np.flatnonzero(~((z >= 0) & (z <= largest)))
    if outside.size:
        row = outside[0]
        raise ValueError(
            f"{table.where(row, z_column)}: z = {z[row]} is outside 0 to {largest}; "
            "correct it, or name the columns z and G in a header"
        )

    regular = (z > 0) & (z < 1) if largest == 1 else np.full(len(z), True)
    inner = table.select(regular)
    G, G_rounding, error = np.full(len(z), np.nan), np.zeros(len(z)), np.zeros(len(z))
    G[regular], G_rounding[regular] = inner.column(G_column), inner.rounding(G_column)
    error_column = table.find("error")
    if error_column is not None:
        is_given = np.array([bool(cell.strip()) for cell in table.labels(error_column)]) & regular
        error[is_given] = table.select(is_given).column(error_column)
    _require_one_value(z, G, table, G_column)
    return TabulatedCurve(z, G, table.rounding(z_column), G_rounding, abs(error))


def _with_a_row_for_each_point(table: Table, largest: float, is_pair: bool) -> Table:
    """The table, transposed if z and G run along its rows."""
    if table.find("z") is not None or table.find("G") is not None:
        return table
    if find_name(table.select(slice(ROUNDING_SAMPLE), [0]).labels(0), "z"):
        return table.transposed()
    if len(table.cells) != 2:
        return table
    if len(table.data_columns()) != 2:
        return table.transposed()
    # Two by two can be read both ways. The usual way is taken, unless it has no column of z.
    usual, other = (table.transposed(), table) if is_pair else (table, table.transposed())
    first_cells = usual.labels(usual.data_columns()[0])
    points = np.array([number(cell, table.decimal_comma) for cell in first_cells], float)
    return other if np.any((points < 0) | (points > largest)) else usual


def _columns_of_curve(table: Table) -> tuple[int, int]:
    """Names decide. Without them there must be just two columns: z, then G."""
    z_column, G_column = table.find("z"), table.find("G")
    if z_column is not None and G_column is not None:
        return z_column, G_column
    columns = table.data_columns() if len(table.names) > 2 else list(range(len(table.names)))
    if len(columns) != 2 or table.find("H") is not None:
        raise ValueError(
            f"{table.where(0, 0)}: cannot tell which of {len(columns)} columns are z and G; "
            "name those columns z and G in a header"
        )
    first, second = columns
    if z_column == second or G_column == first:
        return second, first
    return first, second


def _require_one_value(z: Array, G: Array, table: Table, G_column: int) -> None:
    order = np.argsort(z, kind="stable")
    repeats = np.flatnonzero(np.diff(z[order]) == 0)
    earlier, later = order[repeats], order[repeats + 1]
    differs = ~np.isclose(G[later], G[earlier], rtol=SAME_VALUE, atol=0, equal_nan=True)
    if differs.any():
        first, second = earlier[differs][0], later[differs][0]
        raise ValueError(
            f"{table.where(second, G_column)}: z = {z[first]} has a second G, {G[second]} after "
            f"{G[first]}; give one curve, with one value at each z"
        )


def _load_numpy(content: bytes, source: str) -> Arrays:
    """The array of an .npy file, or the arrays of an .npz file by name. Nothing is unpickled."""
    try:
        loaded = np.load(io.BytesIO(content), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return loaded
        if sum(member.file_size for member in loaded.zip.infolist()) > MAX_BYTES:
            raise ValueError(f"the limit is {MAX_BYTES:,} bytes, unpacked")
        if not all(name.endswith(".npy") for name in loaded.zip.namelist()):
            raise ValueError("it is a spreadsheet or some other archive")
        return dict(loaded)
    except Exception as error:  # NumPy, zipfile and zlib each have their own ways to fail
        raise ValueError(
            f"{source} cannot be read as a NumPy file ({error!s:.80}); save it as CSV or .npy"
        ) from None


def _named_cells(arrays: Arrays) -> tuple[list[str], Array]:
    """The column names, and the numbers in the shape (rows, columns)."""
    if isinstance(arrays, np.ndarray) and arrays.dtype.names:
        arrays = {name: arrays[name] for name in arrays.dtype.names}
    if hasattr(arrays, "items"):
        # A lone number, such as a parameter saved with the columns, is no column.
        parts = {str(name): np.asarray(part) for name, part in arrays.items() if np.ndim(part)}
    else:
        parts = {"": np.asarray(arrays)}

    names = []
    for name, part in parts.items():
        if part.ndim not in (1, 2) or not part.size or np.iscomplexobj(part):
            raise ValueError
        names += [name] if part.ndim == 1 else [""] * part.shape[1]
    cells = np.column_stack(list(parts.values()))
    return names, cells if cells.dtype.kind == "f" else cells.astype(float)
