"""A window and its certificates as a JSON file, and the proof of such a file."""

from fractions import Fraction
from typing import Any

import numpy as np

from refcft._base.files import PathLike, plain, read_json, write_json
from refcft._base.inputs import integer, rational
from refcft._base.types import Json
from refcft.positivity.assumptions import MAX_POINTS, points, require_positivity
from refcft.positivity.certificate import Certificate
from refcft.positivity.projection import Refinement
from refcft.positivity.window import Window, proven
from refcft.problem import Problem

FORMAT, VERSION = "refcft window", 1


def save(window: Window, path: PathLike) -> None:
    """Write a window with its certificates."""
    write_json(path, _describe(window))


def describe_refinement(refinement: Refinement) -> Json:
    """Plain data, from which `read_refinement` builds the same refinement."""
    return plain(_describe(refinement.window) | {"spectrum": refinement.terms.T})


def read_refinement(data: Json) -> Refinement:
    """A stored refinement, as it was. Nothing is solved or proven again."""
    problem = Problem(**data["problem"])
    lower = np.array(data["lower"], dtype=float)
    upper = np.array([np.inf if x is None else x for x in data["upper"]])
    certificates = tuple(_certificate(problem, **entry) for entry in data["certificates"])
    window = Window(problem, points(data["z"]), lower, upper, certificates)
    terms = np.reshape(data["spectrum"], (-1, 2)).T
    return Refinement(window, terms[0], terms[1], terms)


def _describe(window: Window) -> Json:
    content = {"format": FORMAT, "version": VERSION, "problem": window.problem.describe()}
    content |= {"z": window.at, "lower": window.lower, "upper": window.upper}
    return content | {"certificates": [vars(c) for c in window.certificates]}


def verify_file(path: PathLike) -> Window:
    """Prove a saved window afresh, with no search. ArithmeticError if a bound does not follow."""
    content = read_json(path, parse_float=str)
    if (content.get("format"), content.get("version")) != (FORMAT, VERSION):
        raise ValueError(f"{path} is not a {FORMAT!r} of version {VERSION}; bound writes those")
    try:
        problem, at = Problem(**content["problem"]), points(_listed(content["z"]))
        require_positivity(problem)
        integer(len(content["certificates"]), "the number of certificates", 0, 2 * MAX_POINTS)
        certificates = [_certificate(problem, **entry) for entry in content["certificates"]]
        lower, upper = (
            [float("inf" if x is None else x) for x in _listed(content[side], len(at))]
            for side in ("lower", "upper")
        )
    except KeyError as error:
        raise ValueError(f"{path} has no {error}; write it again with bound") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    window = proven(problem, at, certificates)
    for z, *ends in zip(window.z, lower, window.lower, window.upper, upper, strict=True):
        if not (ends[0] <= ends[1] and ends[2] <= ends[3]):
            raise ArithmeticError(
                f"{path} states {ends[0]} <= G({z}) <= {ends[3]}, "
                f"but its certificates prove only {ends[1]} to {ends[2]}"
            )
    return window


def _certificate(
    problem: Problem, z: str, sign: int, crossing: list, anchors: list, operators: list, digits: int
) -> Certificate:
    def numbers(values: list, count: int) -> tuple[Fraction, ...]:
        return tuple(rational(value, "a multiplier") for value in _listed(values, count))

    return Certificate(
        rational(z, "z"),
        integer(sign, "sign", -1, 1),
        tuple((z, y) for z, y in (numbers(pair, 2) for pair in crossing)),
        numbers(anchors, len(problem.anchors)),
        numbers(operators, len(problem.operators)),
        integer(digits, "digits", 0, 10**9),
    )


def _listed(values: Any, count: int | None = None) -> list:
    if not isinstance(values, list) or count not in (None, len(values)):
        raise ValueError(f"{values!r:.40} should be a list" + (f" of {count}" if count else ""))
    return values
