"""Tables of z and G, as programs and spreadsheets save them (docs/files.md)."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from refcft._base.files import PathLike, read_text

MAX_ROWS = 2_000_000
COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])|^\s*(%|!|//|\(\*)")  # not a spreadsheet's #REF!
NAMES = {"z": r"z|z[_ ]?values?|alpha_over_pi", "G": r"g|g\s*[(\[]z[)\]]|g[_ ]?values?"}


def read_table(path: PathLike, largest: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The columns z, from 0 to `largest`, and G, in the file's order. G may hold NaN."""
    lines = read_text(path).split("\n")
    if len(lines) > MAX_ROWS:
        raise ValueError(f"{path} has {len(lines):,} lines; the limit is {MAX_ROWS:,}")
    first, separator, columns, width = _find_data(lines, path)
    top = islice(_rows(lines, first, separator), 3)
    comma = any("," in "".join(cells[columns[0] :][:1]) for _, cells in top)
    rows = []
    for place, cells in _rows(lines, first, separator):
        try:
            if any(cells[width:]):
                raise ValueError(f"there are {len(cells)} cells, not {width}; check the separators")
            z_text, G_text = [cells[i] if i < len(cells) else "" for i in columns]
            if not 0 <= (z := _number(z_text, comma)) <= largest:
                raise ValueError(f"z = {z} is outside 0 to {largest}")
            singular = largest == 1 and z in (0, 1)  # whatever stands for G there is left unread
            rows.append((z, np.nan if singular else _number(G_text, comma)))
        except ValueError as error:
            raise ValueError(f"{path}, line {place + 1}: {error}") from None
    points, values = np.array(rows).reshape(-1, 2).T
    return points, values


def _find_data(lines: list[str], path: PathLike) -> tuple[int, str, list[int], int]:
    """The first line of numbers, its separator, the columns of z and G, and the number of cells."""
    header: list[str] = []
    for place, line in enumerate(lines[:1000]):
        separator = _separator(line)
        cells = _split(line.lstrip("#%! "), separator)
        numeric = [_is_number(cell) for cell in cells if cell]
        names = f"{NAMES['z']}|{NAMES['G']}"
        if not any(numeric) and any(re.fullmatch(names, cell.lower()) for cell in cells):
            header = [cell.lower() for cell in cells]
            continue
        # A row with a typing mistake in it must not pass for a title.
        under_header = len(cells) == len(header) and re.search(r"\d", line)
        like_numbers = any(numeric) and (all(numeric) or re.match(r"\W*\d*[.,/]\d", line))
        if COMMENT.match(line.lstrip()) or not (under_header or like_numbers):
            continue
        named = [
            [i for i, cell in enumerate(header) if re.fullmatch(pattern, cell)]
            for pattern in NAMES.values()
        ]
        if all(len(found) == 1 for found in named):
            return place, separator, [found[0] for found in named], len(header)
        filled = [i for i, cell in enumerate(cells) if cell]
        if len(filled) == 2 and not {"h", "h(z)"} & set(header):
            swapped = named[0] == filled[1:] or named[1] == filled[:1]
            return place, separator, filled[::-1] if swapped else filled, len(cells)
        raise ValueError(
            f"{path}, line {place + 1}: cannot tell which of {len(filled)} cells are z and G; "
            "name those columns z and G in a header"
        )
    raise ValueError(f"{path} has no row of numbers in its first 1000 lines; give columns z and G")


def _separator(line: str) -> str:
    for separator in ";\t|":
        if separator in line.strip():
            return separator
    decimal_commas = re.fullmatch(r"\s*[^\s,]+,\d\S*(\s+[^\s,]+(,\d\S*)?)+\s*", line)
    return "," if "," in line and not decimal_commas else " "


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.replace('"', "").split()
    if '"' in line:
        line = line[: csv.field_size_limit()]
        return [
            c.strip() for c in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        ]
    return [cell.strip() for cell in line.split(separator)]


def _rows(lines: list[str], first: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    for place in range(first, len(lines)):
        comment = COMMENT.search(line := lines[place])
        cells = _split(line[: comment.start()] if comment else line, separator)
        if any(cells):
            yield place, cells


def _number(cell: str, decimal_comma: bool) -> float:
    """Also Fortran's 1.0D-3, and Mathematica's {1.0`16.*^-3}."""
    if not decimal_comma:
        try:
            return float(cell)
        except ValueError:
            pass
    text = re.sub(r"`[\d.]*", "", cell.strip("{}[]")).replace("\N{MINUS SIGN}", "-")
    text = re.sub(r"\*\^|[dD]", "e", text)
    try:
        return float(text.translate(str.maketrans(",.", ".,")) if decimal_comma else text)
    except ValueError:
        mark = "comma" if decimal_comma else "point"
        raise ValueError(
            f"{cell!r:.40} is not a number with a decimal {mark}; correct it"
        ) from None


def _is_number(cell: str) -> bool:
    try:
        _number(cell, "," in cell)
    except ValueError:
        return False
    return True
