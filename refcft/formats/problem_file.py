"""Problem files: lines of 'name = value', or the same names as one JSON object (docs/files.md)."""

import difflib
import inspect
import re
from typing import Any

from refcft._base.files import Json, PathLike, parse_json, read_text
from refcft.problem import Problem

MAX_BYTES = 100_000
ARGUMENTS = list(inspect.signature(Problem).parameters)
REPEATED = {"anchor": "anchors", "operator": "operators"}  # a line for each entry
SINGLE = [name for name in ARGUMENTS if name not in ("anchors", "operators", "partner")]
NAMES = [*REPEATED, *SINGLE]

# A name may have two words, as in 'central charge'. Its value follows after any separator.
_NAME = "|".join(name.replace("_", "[-_ ]") for name in NAMES)
_SETTING = re.compile(rf"[\"']?({_NAME})\b[\"']?\s*[=:,;]?\s*(.*)", re.IGNORECASE)


def pair(text: str, name: str) -> tuple[str, str]:
    """The two sides of 'left=right'.

    >>> pair("0.3 = 2.2024", "anchor")
    ('0.3', '2.2024')
    """
    left, equals, right = text.partition("=")
    if not equals:
        raise ValueError(f"{name} {text!r:.60} has no '='; write two parts, as in 0.3=2.2024")
    return left.strip(), right.strip()


def operator_pair(text: str) -> tuple[str, str | None]:
    """An operator's label and its weight, which is None if there is no '='.

    >>> operator_pair("3,2=0.28"), operator_pair("3.83")
    (('3,2', '0.28'), ('3.83', None))
    """
    if "=" not in text:
        return text.strip(), None
    return pair(text, "operator")


def read_problem(path: PathLike) -> Problem:
    """The Problem in a file.

    >>> with open("boson.txt", "w") as file:
    ...     print("delta = 1/4", "gap = 1/2", "anchor = 0.3=2.2024", sep="\\n", file=file)
    >>> read_problem("boson.txt")
    Problem(delta='0.25', gap='0.5', anchors=[['0.3', '2.2024']])
    """
    text = read_text(path, MAX_BYTES)
    try:
        if re.search(r"^\s*{", text, re.MULTILINE):
            return Problem(**_from_json(text, path))
        return Problem(**_from_lines(text))
    except (ValueError, TypeError) as error:
        message = str(error)
        raise ValueError(message if str(path) in message else f"{path}: {message}") from None


def _from_json(text: str, path: PathLike) -> Json:
    """Numbers stay text, so that each keeps the digits that it was written with."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> Json:
        content = {}
        for name, value in pairs:
            if name.lower() in content:
                raise ValueError(f"{name!r:.40} is given twice; keep one")
            content[name.lower()] = value
        return content

    text = re.sub(r"^[ \t]*#.*", "", text, flags=re.MULTILINE)  # a comment on a line of its own
    given = parse_json(
        text, path, parse_float=str, parse_int=str, object_pairs_hook=without_repeats
    )
    unknown = given.keys() - set(ARGUMENTS)
    if unknown:
        raise ValueError(f"{min(unknown)!r:.40} is unknown; use {', '.join(ARGUMENTS)}")
    return given


def _from_lines(text: str) -> Json:
    given: Json = {}
    for number, whole_line in enumerate(text.splitlines(), 1):
        line = whole_line.partition("#")[0].strip(" \t\N{NO-BREAK SPACE},;")
        setting = _SETTING.fullmatch(line)
        if setting is None:
            if line and (given or not _is_a_title(line)):
                raise ValueError(
                    f"line {number}: {line!r:.40} is unknown; use {', '.join(NAMES)}, "
                    "or put # before a remark"
                )
            continue

        name, value = re.sub("[- ]", "_", setting[1].lower()), setting[2].strip("\"'")
        if name in REPEATED:
            given.setdefault(REPEATED[name], []).append(_entry(name, value, number))
        elif name in given:
            raise ValueError(f"line {number}: {name} is given twice; keep one")
        else:
            given[name] = value
    return given


def _entry(name: str, value: str, number: int) -> tuple[str, str | None]:
    """An anchor or an operator. A spreadsheet may have put another separator in place of '='."""
    if "=" not in value:
        if name == "operator" and re.search(r",\s", value):
            raise ValueError(
                f"line {number}: {value!r:.40} may give a spin or a weight; "
                "write X,SPIN or X=WEIGHT"
            )
        value = re.sub(r"\s*[:;\t]\s*|,\s+", "=", value, count=1)
    if name == "operator":
        return operator_pair(value)
    return pair(value, f"line {number}: anchor")


def _is_a_title(line: str) -> bool:
    """Whether a line above the first setting is surely not a setting whose name we do not know."""
    first_word, *rest = re.split(r"[\s,;]+", line, maxsplit=1)
    assigns = "=" in line or re.match(r"\S+\s*:", line)
    has_a_formula = re.search(r"[-+*/^(]\s*z\b|\bz\s*[-+*/^)]", "".join(rest))
    is_misspelt = difflib.get_close_matches(first_word.lower(), NAMES, cutoff=0.8)
    return not (assigns or has_a_formula or is_misspelt)
