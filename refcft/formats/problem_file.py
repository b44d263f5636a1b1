"""Problem files: lines of 'name = value', or the same names as one JSON object (docs/files.md)."""

import inspect
import re
from typing import Any

from refcft._base.files import PathLike, read_json, read_text
from refcft.problem import Problem

MAX_BYTES = 100_000
REPEATED = {"anchor": "anchors", "operator": "operators"}
SINGLE = ("delta", "gap", "low", "prefactor", "weight", "source", "radius", "output")


def pair(text: str, name: str) -> tuple[str, str]:
    """The two sides of 'left=right'."""
    left, equals, right = text.partition("=")
    if not equals:
        raise ValueError(f"{name} {text!r:.60} has no '='; write two parts, as in 0.3=2.2024")
    return left.strip(), right.strip()


def operator_pair(text: str) -> tuple[str, str | None]:
    """An operator's label and its weight, which is None if there is no '='."""
    if "=" not in text:
        return text.strip(), None
    return pair(text, "operator")


def read_problem(path: PathLike) -> Problem:
    text = read_text(path, MAX_BYTES)
    if re.search(r"^\s*{", text, re.MULTILINE):
        given = read_json(path, parse_float=str)  # decimals stay exact
    else:
        given = _from_lines(text, path)
    for name in given.keys() - inspect.signature(Problem).parameters.keys():
        raise ValueError(f"{path}: {name!r:.40} is unknown; use anchors, {', '.join(SINGLE)}")
    for name in {"delta", "gap"} - given.keys():
        raise ValueError(f"{path} gives no {name}; add a line '{name} = ...'")
    try:
        return Problem(**given)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None


def _from_lines(text: str, path: PathLike) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for number, line in enumerate(text.splitlines(), 1):
        line = line.partition("#")[0].strip(" \t\N{NO-BREAK SPACE},;")
        if not line:
            continue
        name, value = re.findall(r"(\w*)\s*[=:,;]?\s*(.*)", line)[0]
        name, value, place = name.lower(), value.strip("\"'"), f"{path}, line {number}:"
        if name in REPEATED:
            sides = re.split(r"\s*[=:;\t]\s*|,\s+", value, maxsplit=1)
            given.setdefault(REPEATED[name], []).append(pair("=".join(sides), f"{place} {name}"))
        elif name in given:
            raise ValueError(f"{place} {name} is given twice; keep one")
        elif name in SINGLE:
            given[name] = value
        elif given or re.match(
            r"\w+\s*[=:]", line
        ):  # anything else above the first setting is a title
            raise ValueError(
                f"{place} {line!r:.40} is unknown; use {', '.join([*REPEATED, *SINGLE])}"
            )
    return given
