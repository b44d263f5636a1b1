"""How the text of a table is cut into a header and rows of cells.

The layout is learnt from a typical row. What stands above the first line like it is the title and
the header. Every line from there to the last row is kept, so that a damaged row is never lost
unnoticed.
"""

import csv
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from refcft._base.types import Array
from refcft.formats.table_cells import DECIMAL, find_name, is_integer, is_number, is_word

MAX_LINES = 2_000_000
MAX_CELLS = 20_000_000
MAX_TITLE_LINES = 1000
SAMPLE_LINES, SAMPLE_CHARACTERS = 50, 2000  # how much of a table is studied to learn its layout

SEPARATORS = ";\t|, "  # in order of preference; the last stands for any run of blanks
PLAIN_CHARACTERS = {
    "\N{MINUS SIGN}": "-",
    "\N{NO-BREAK SPACE}": " ",
    "\\\n": "",  # a line that goes on in the next
}
COMMENT_LINE = ("%", "!", "//")
COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")  # but not a spreadsheet's #N/A or #DIV/0!
MATHEMATICA_COMMENT = re.compile(r"\(\*[^*]*(?:\*(?!\))[^*]*)*(?:\*\)|\Z)")
NUMPY_SCALAR = re.compile(r"np\.float\d+\(([^()]*)\)")
AFTER_OPENING = re.compile(r"[\[{(][^\[\]{}()]*")
# Innermost brackets, and the name that they may be given, as in z = [...] or "z": [...].
BRACKETS = re.compile(r"""(?:\b(\w+)["']?\s*[:=]\s*)?[\[{(]([^\[\]{}()]*)[\]})]""")
PUNCTUATION = str.maketrans("[]{}(),", 7 * " ")


@dataclass(frozen=True)
class Layout:
    """What a typical row looks like.

    separator: one of SEPARATORS.
    width: its number of cells.
    numbers: how many of them are numbers.
    lead: the place of its first number that is no mere integer, and so cannot be a row label.
    decimal_comma: whether it writes 0,25 for a quarter.
    """

    separator: str
    width: int
    numbers: int
    lead: int
    decimal_comma: bool

    def is_row(self, line: str) -> bool:
        """Whether a line is a row, perhaps a damaged one, and not a title."""
        cells = split(line[:SAMPLE_CHARACTERS], self.separator)
        numbers = sum(map(is_number, cells))
        if len(cells) == self.width and numbers >= self.numbers:
            return True
        if self.lead < len(cells) and DECIMAL.match(cells[self.lead].strip()):
            return True
        return numbers > 0 and not any(map(is_word, cells))

    def numbers_in(self, line: str) -> int | None:
        """How many numbers a line holds, or None if it has not as many cells as a row."""
        cells = split(line[:SAMPLE_CHARACTERS], self.separator)
        return sum(map(is_number, cells)) if len(cells) == self.width else None


def cut(text: str, source: str) -> tuple[list[str], Array, Array, bool]:
    """The column names, the cells, the line of each row, and whether the decimal mark is a comma.

    `source` is what messages call the text. A column with no name gets an empty one.

    >>> names, cells, lines, _ = cut("A title\\nz;G\\n0,25;1,5\\n", "my.csv")
    >>> names, cells.tolist(), lines.tolist()
    (['z', 'G'], [['0,25', '1,5']], [3])
    """
    if text.count("\n") > MAX_LINES:
        raise ValueError(f"{source} has too many lines; the limit is {MAX_LINES:,}")
    written = _simplified(text).split("\n")
    lines = [_without_comment(line) for line in written]
    if _is_bracketed(lines):
        lines, line_numbers = _rows_in_brackets("\n".join(lines))
        written = lines
    else:
        line_numbers = list(range(1, len(lines) + 1))

    filled = [i for i, line in enumerate(lines) if line.strip(SEPARATORS + '"')]
    layout = _typical_layout([lines[i] for i in filled])
    rows = _without_titles(filled, lines, layout) if layout else []
    if not layout or not rows:
        raise ValueError(f"{source} has no row of numbers near its top; give a table of numbers")

    first_row = split(lines[rows[0]], layout.separator)
    header_line, names = _header(written[: rows[0]], first_row, layout)
    if names and lines[header_line]:  # joined files repeat the header
        rows = [i for i in rows if lines[i] != lines[header_line]]

    width = len(names) or len(first_row)
    if len(rows) * width > MAX_CELLS:
        raise ValueError(f"{source} has too many cells; the limit is {MAX_CELLS:,}")
    cells: list[str] = []
    for i in rows:
        row = split(lines[i], layout.separator)
        if len(row) != width:
            row = _fitted(row, width, f"{source}, line {line_numbers[i]}")
        cells += row
    grid = np.array(cells, dtype=object).reshape(len(rows), width)
    return names or [""] * width, grid, np.array(line_numbers)[rows], layout.decimal_comma


def split(line: str, separator: str) -> list[str]:
    """The cells of one line.

    >>> split('"0,25", 1.5', ",")
    ['0,25', '1.5']
    """
    if separator == " ":
        line = line.strip().replace("\t", " ")
    if '"' not in line:
        return line.split() if separator == " " else line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a quoted cell of enormous length, which is no number
        return [line]


def _fitted(row: list[str], width: int, where: str) -> list[str]:
    """A row may lack cells at its end, or have empty ones to spare."""
    if "".join(row[width:]).strip():
        raise ValueError(f"{where}: there are {len(row)} cells, not {width}; check the separators")
    return row[:width] + [""] * (width - len(row))


# Comments and brackets.


def _simplified(text: str) -> str:
    for written, plain in PLAIN_CHARACTERS.items():
        text = text.replace(written, plain)
    text = MATHEMATICA_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    return NUMPY_SCALAR.sub(r"\1", text)


def _without_comment(line: str) -> str:
    if line.lstrip().startswith(COMMENT_LINE):
        return ""
    if "#" in line:
        return COMMENT.split(line, maxsplit=1)[0]
    return line


def _is_bracketed(lines: list[str]) -> bool:
    """Whether most digits near the top stand in brackets."""
    top = "\n".join(line[:SAMPLE_CHARACTERS] for line in lines[:MAX_TITLE_LINES] if line)
    top = top[: 5 * SAMPLE_CHARACTERS]
    inside = "".join(AFTER_OPENING.findall(top))
    return 2 * sum(map(str.isdigit, inside)) > sum(map(str.isdigit, top))


def _rows_in_brackets(text: str) -> tuple[list[str], list[int]]:
    """Rows with blanks between their cells, and the line on which each begins.

    Each innermost pair of brackets is a row, however the lines break. But a lone pair holds a
    whole matrix, whose rows end at a semicolon or with the line.
    """
    pieces = BRACKETS.split(text)  # what is outside, a name, what is inside, what is outside, ...
    is_matrix = sum(1 for inside in pieces[2::3] if re.search(r"\d", inside)) == 1
    rows, line_numbers, line_number = [], [], 1

    def add(piece: str) -> None:
        for offset, line in enumerate(piece.translate(PUNCTUATION).split("\n")):
            for row in line.split(";"):
                if row.strip():
                    rows.append(row)
                    line_numbers.append(line_number + offset)

    for outside, name, inside in zip(pieces[0::3], pieces[1::3], pieces[2::3], strict=False):
        add(outside)
        line_number += outside.count("\n")
        add(inside if is_matrix else f"{name or ''} " + inside.replace("\n", " "))
        line_number += inside.count("\n")
    add(pieces[-1])
    return rows, line_numbers


# Which lines are rows, and which is the header.


def _typical_layout(lines: list[str]) -> Layout | None:
    """Lines from all over the table vote for their own layout, each with its count of numbers."""
    votes: Counter[Layout] = Counter()
    for line in lines[:: -(len(lines) // SAMPLE_LINES + 1)]:
        layout = _layout_of(line[:SAMPLE_CHARACTERS])
        if layout.numbers:
            votes[layout] += layout.numbers
    return votes.most_common(1)[0][0] if votes else None


def _layout_of(line: str) -> Layout:
    """The separator of a line is the one that leaves the most decimals in one piece."""

    def decimals(separator: str) -> list[int]:
        cells = split(line, separator)
        return [i for i, cell in enumerate(cells) if is_number(cell) and not is_integer(cell)]

    present = [each for each in SEPARATORS if each in line.strip()] or [" "]
    separator = max(present, key=lambda each: len(decimals(each)))
    cells = split(line, separator)
    numbers = [cell for cell in cells if is_number(cell)]
    commas, points = ("".join(numbers).count(mark) for mark in ",.")
    lead = min(decimals(separator), default=0)
    return Layout(separator, len(cells), len(numbers), lead, decimal_comma=commas > points)


def _without_titles(filled: list[int], lines: list[str], layout: Layout) -> list[int]:
    """The lines from the first row to the last."""
    starts = (k for k, i in enumerate(filled[:MAX_TITLE_LINES]) if layout.is_row(lines[i]))
    start = next(starts, None)
    if start is None:
        return []
    while start > 0 and _is_damaged_row([lines[i] for i in filled[:start][-2:]], layout):
        start -= 1
    rows = filled[start:]
    while rows and not layout.is_row(lines[rows[-1]]) and not layout.numbers_in(lines[rows[-1]]):
        rows.pop()
    if len(rows) > 1:
        top, below = (split(lines[i], layout.separator) for i in rows[:2])
        if _is_count(top, below, len(rows) - 1):
            return rows[1:]
    return rows


def _is_damaged_row(above: list[str], layout: Layout) -> bool:
    """Whether the last of these lines, which begins like a title, is a row after all.

    It is one if it has several decimals, or if it stands below a header. With no header,
    'delta 0.25' is a title.
    """
    line = above[-1]
    cells = split(line[:SAMPLE_CHARACTERS], layout.separator)
    if not layout.numbers_in(line) or find_name(cells, "z"):
        return False
    decimals = [cell for cell in cells if is_number(cell) and not is_integer(cell)]
    is_below_header = len(above) > 1 and layout.numbers_in(above[-2]) == 0
    return len(decimals) > 1 or is_below_header


def _is_count(top: list[str], below: list[str], rows: int) -> bool:
    """Whether the top line only numbers the columns, or gives the size of the table below it."""
    cells = [cell for cell in top if cell.strip()]
    if not all(map(is_integer, cells)):
        return False
    if len(top) == len(below) and all(map(is_integer, below)):
        return False  # in a table of integers, it is a row like any other
    counts = [int(cell) for cell in cells]
    return counts in ([rows], [rows, len(below)], list(range(len(counts))))


def _header(above: list[str], first_row: list[str], layout: Layout) -> tuple[int, list[str]]:
    """The line above the rows that best names their columns, and the names. It may be a comment.

    Best is a line that names z and G; then one with a name for each column; then one that is no
    comment; then the lowest.
    """
    width = len(first_row)
    has_labels = is_integer(first_row[0]) or is_word(first_row[0])
    candidates = []
    for i in range(max(len(above) - MAX_TITLE_LINES, 0), len(above)):
        line = above[i].lstrip("#%!/ ")
        for separator in {layout.separator, *(each for each in SEPARATORS if each in line)}:
            names = [cell.strip() for cell in split(line, separator)]
            if has_labels and len(names) == width - 1:
                names = ["", *names]  # R and pandas give the row labels no name
            known = sum(1 for name in ("z", "G", "H") if find_name(names[:width], name))
            fits = len(names) == width
            if any(names) and (fits or known > 1):
                is_comment = not _without_comment(above[i]).strip()
                rank = (known, fits, not is_comment, i, separator == layout.separator)
                candidates.append((rank, names, i))
    if not candidates:
        return 0, []
    _, names, i = max(candidates)
    return i, names
