"""Numbers and tables for people to read."""

import math
from collections.abc import Collection, Iterable, Mapping

from refcft._base.files import plain

MOST_DIGITS = 15  # that a float64 is sure to hold


def supported(value: float, error: float) -> str:
    """A value, down to the digit in the place of its error's second digit.

    >>> supported(2.7071067, 0.0034), supported(15801.99, 1200)
    ('2.7071', '15800')
    """
    if not math.isfinite(value) or not math.isfinite(error):
        return "-"
    if value == 0:
        return "0"
    if error == 0:
        return f"{value:.{MOST_DIGITS}g}"
    first_place = math.floor(math.log10(abs(value)))
    last_place = math.floor(math.log10(error)) - 1
    digits = min(max(first_place - last_place + 1, 1), MOST_DIGITS)
    text = f"{value:#.{digits}g}"  # '#' keeps trailing zeros
    if "e+" in text and first_place < 5:
        return f"{float(text):.0f}"
    return text.replace(".e", "e").rstrip(".")


def with_errors(values: Iterable[float], errors: Collection[float]) -> tuple[list[str], list[str]]:
    """Two columns: the values as `supported` gives them, and their errors to two digits.

    >>> with_errors([2.7071067], [0.00341])
    (['2.7071'], ['0.0034'])
    """
    shown = [supported(value, error) for value, error in zip(values, errors, strict=True)]
    return shown, [supported(error, error) for error in errors]


def table(columns: Mapping[str, Iterable[object]], digits: int = 8) -> str:
    """Named columns, aligned. Floats show `digits` digits, and a missing value shows as '-'.

    >>> print(table({"z": [0.25, 0.5], "G": [2 / 3, None]}, digits=3))
    z     G
    0.25  0.667
    0.5   -
    """

    def cell(value: object) -> str:
        if value is None:
            return "-"
        if isinstance(value, float):
            return f"{value:.{digits}g}"
        return str(value)

    padded_columns = []
    for name, values in columns.items():
        cells = [name] + [cell(value) for value in plain(list(values))]
        width = max(len(text) for text in cells)
        padded_columns.append([text.ljust(width) for text in cells])
    rows = zip(*padded_columns, strict=True)
    return "\n".join("  ".join(row).rstrip() for row in rows)


def shortened(text: str, most_lines: int = 22) -> str:
    """Text that fits on a screen: if it is too long, its middle is left out.

    >>> shortened("\\n".join("abcdefg"), most_lines=4).split("\\n")
    ['a', 'b', '... (3 more lines)', 'f', 'g']
    """
    lines = text.split("\n")
    if len(lines) <= most_lines + 1:
        return text
    half = most_lines // 2
    gap = f"... ({len(lines) - 2 * half} more lines)"
    return "\n".join([*lines[:half], gap, *lines[-half:]])
