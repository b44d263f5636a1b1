"""Correlators and blocks in CPU seconds: the slowest of 5 points, and many (~ if scaled up)"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from refcft._base.types import Array
from refcft.oracles.cases import block, case
from refcft.oracles.catalog import CATALOG
from refcft.oracles.float_blocks import sl2_blocks, whole_block
from validation.bench import cpu_seconds

ON_LINE = ["1e-12", "0.37", "0.5", "0.83", "0.999999999999"]
IM_TAU = ["0.01", "0.37", "1", "8.3", "100"]
OFF_LINE = ["0.5+0.35j", "0.2+0.6j", "0.01:0.3", "0.2:0.888", "0.9+1.5j"]  # |rho| up to 0.5
BUDGET = 1  # seconds, after which the rest of the 1,000 points are not run


class Subject(NamedTuple):
    """A function of (points, digits), with its hard single points and the range of its arrays."""

    name: str
    function: Callable[..., object]
    singles: list[str]
    least: float = 0.001
    most: float = 0.999


def measure() -> dict[str, list[Any]]:
    """A row for each case, and for each kind of block."""
    rows = [_row(subject) for subject in _subjects()] + _other_block_rows()
    return {column: [row.get(column) for row in rows] for column in rows[0]}


def _subjects() -> list[Subject]:
    subjects = []
    for name, entry in CATALOG.items():
        if entry.formula is None or name.endswith(("printed", "-t", "-a")):  # near copies
            continue
        chosen = case(name)
        if chosen.unanchored.is_modular:
            subjects.append(Subject(name, chosen.G, IM_TAU, least=0.2, most=5))
        else:
            subjects.append(Subject(name, chosen.G, ON_LINE))
    return [*subjects, Subject("block, on the line", _block, ON_LINE)]


def _block(at: Array | str, digits: int | None = None) -> object:
    return block(at, dimension="5.3", spin=4, dim="2.7", digits=digits)


def _row(subject: Subject) -> dict[str, Any]:
    row: dict[str, Any] = {"case": subject.name}
    for digits in (15, 50, 500):
        row[f"{digits} digits: one"] = _slowest(subject.function, subject.singles, digits)
        row[f"{digits}: 1,000"] = _thousand(subject, digits)
    for size in (20_000, 1_000_000):
        points = np.random.RandomState(0).uniform(subject.least, subject.most, size)
        row[f"float64: {size:,}"] = round(cpu_seconds(partial(subject.function, points)), 3)
    return row


def _other_block_rows() -> list[dict[str, Any]]:
    off_line: dict[str, Any] = {"case": "block, off the line"}
    for digits in (15, 50):
        off_line[f"{digits} digits: one"] = _slowest(_block, OFF_LINE, digits)
    off_line["500 digits: one"] = _slowest(_block, OFF_LINE[:1], 500)

    # Here a value is one pair (z, h), or one point of a map of the plane.
    sl2: dict[str, Any] = {"case": "SL(2) blocks for the solvers"}
    whole: dict[str, Any] = {"case": "whole blocks for the solvers"}
    for size in (20_000, 1_000_000):
        line, h = np.linspace(0.01, 0.8, size // 200), np.linspace(0, 110, 200)
        plane = line[:, None] + 1j * np.linspace(-0.4, 0.4, 200)
        column = f"float64: {size:,}"
        sl2[column] = round(cpu_seconds(partial(sl2_blocks, line, h), repeats=3), 5)
        whole[column] = round(
            cpu_seconds(partial(whole_block, plane, plane.conj(), 5.3, 4, 2.7)), 3
        )
    return [off_line, sl2, whole]


def _slowest(function: Callable[..., object], points: list[str], digits: int) -> float:
    return round(max(cpu_seconds(partial(function, at, digits)) for at in points), 4)


def _thousand(subject: Subject, digits: int) -> str:
    """The time for 1,000 points, which are taken four at a time from all over the range."""
    batches = np.linspace(subject.least, subject.most, 1000).reshape(4, 250).T
    spent, done = 0.0, 0
    for batch in np.random.RandomState(0).permutation(batches):
        spent += cpu_seconds(partial(subject.function, batch, digits))
        done += len(batch)
        if spent > BUDGET:
            return f"~{spent * 1000 / done:.3g}"
    return f"{spent:.3g}"
