"""One cell of a table: whether it is a number, which number, and to how many digits."""

import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation

import numpy as np

from refcft._base.types import Array

# The names of the columns that have a meaning, as regular expressions in lower case.
NAMES = {
    "z": r"z|z[_ ]?values?|alpha_over_pi",
    "G": r"g|g\s*[(\[]z[)\]]|g[_ ]?values?",
    "H": r"h|h\s*[(\[]z[)\]]",
    "error": r"err|error",
}

EXPONENT = re.compile(r"\*\^|[dD]|\s*[*x×]\s*10\^")  # 1*^-3, 1D-3 and 1*10^-3 all mean 1e-3
PRECISION_MARK = re.compile(r"`+[\d.]*")  # Mathematica writes 1.5`16.
SWAP_MARKS = str.maketrans(",.", ".,")
DECIMAL = re.compile(r"\S?\d*[.,/]\d+(?![\d./])")  # how 0.25, 1/4 or a mistyped O.25 begins


def number(cell: str, decimal_comma: bool = False) -> float | None:
    """The number in a cell, or None if there is none.

    >>> number("1/4"), number("2.5D-1"), number("0,25", decimal_comma=True), number("0,25")
    (0.25, 0.25, 0.25, None)
    """
    numerator, slash, denominator = _as_python_writes(cell, decimal_comma).partition("/")
    try:
        return float(numerator) / float(denominator) if slash else float(numerator)
    except (ValueError, ZeroDivisionError):
        return None


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    return number(cell, decimal_comma="," in cell) is not None


def is_integer(cell: str) -> bool:
    """Whether a cell holds digits and nothing else."""
    return cell.strip().isdecimal()


def is_word(cell: str) -> bool:
    """Whether a cell begins with a letter, and is not a number or a mistyped one."""
    cell = cell.strip()
    return cell[:1].isalpha() and not DECIMAL.match(cell) and not is_number(cell)


def find_name(names: Iterable[str], name: str) -> list[int]:
    """The places at which `name` stands, in any letter case and in any spelling of NAMES.

    >>> find_name(["run", "Z", "G(z)"], "G")
    [2]
    """
    pattern = NAMES.get(name, re.escape(name.lower()))
    return [i for i, each in enumerate(names) if re.fullmatch(pattern, each.strip().lower())]


def printed_rounding(values: Array, cells: Iterable[str], decimal_comma: bool = False) -> Array:
    """Half a unit in the last digit of each value of a column, of which `cells` is a sample.

    A program prints a column to a fixed number of decimals, or of significant digits, and may drop
    zeros at the end. So the longest cells show the format, and 1.5 next to 1.318242 means 1.500000.
    The two kinds of format cannot always be told apart, so each value gets the coarser one.
    Fractions are exact.

    >>> printed_rounding(np.array([1.5, 1.318, 27.07]), ["1.5", "1.318", "27.07"]).tolist()
    [0.0005, 0.0005, 0.005]
    """
    last_places, digit_counts = [], []
    for cell in cells:
        try:
            _, digits, last_place = Decimal(_as_python_writes(cell, decimal_comma)).as_tuple()
        except InvalidOperation:
            continue
        if isinstance(last_place, int):  # it is a letter for NaN and infinity
            last_places.append(last_place)
            digit_counts.append(len(digits))
    if not last_places:
        return np.zeros_like(values)
    with np.errstate(all="ignore"):
        first_place = np.floor(np.log10(abs(values)))
        return 10 ** np.fmax(min(last_places), first_place + 1 - max(digit_counts)) / 2


def _as_python_writes(cell: str, decimal_comma: bool) -> str:
    if decimal_comma:
        cell = cell.translate(SWAP_MARKS)
    if "`" in cell:
        cell = PRECISION_MARK.sub("", cell)
    return EXPONENT.sub("e", cell)
