"""A window and its certificates as JSON, and the proof of such a file."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, partial

import numpy as np

from refcft._base.files import Json, PathLike, plain, read_json, write_json
from refcft._base.inputs import integer, rational
from refcft.positivity.assumptions import MAX_DATA, assumptions_of, require_positivity
from refcft.positivity.certificate import Certificate, Prover, Target
from refcft.positivity.places import MAX_POINTS, read_points
from refcft.positivity.projection import Refinement
from refcft.positivity.window import WeightBounds, Window, window_from
from refcft.problem import Problem

FORMAT, VERSION = "refcft window", 2
MAX_CERTIFICATES = 2 * (MAX_POINTS + MAX_DATA)


def save(window: Window, path: PathLike) -> None:
    """Write a window with its certificates, so that anyone can prove it again.

    >>> from refcft import bound
    >>> save(bound(Problem(delta=1, gap=2), at="1/2", constraints=2), "window.json")
    """
    write_json(path, _describe(window))


def verify_file(path: PathLike) -> Window:
    """Prove a saved window again, with no search, and return it.

    Raises ArithmeticError if a bound in the file does not follow from its certificates.

    >>> from refcft import bound
    >>> save(bound(Problem(delta=1, gap=2), at="1/2", constraints=2), "window.json")
    >>> verify_file("window.json").z.tolist()
    [0.5]
    """
    content = read_json(path, parse_float=str)  # so that a multiplier keeps all its digits
    with _reading(str(path)):
        stated = _read(content)

    prover_with = cache(partial(Prover, assumptions_of(stated.problem)))
    proofs = [prover_with(each.digits).prove(each) for each in stated.certificates]
    proven = window_from(stated.problem, stated.at, proofs)

    pairs = zip(_bounds(stated), _bounds(proven), strict=True)
    for (name, lower, upper), (_, least, most) in pairs:
        if not (lower <= least and most <= upper):
            raise ArithmeticError(
                f"{path} states {lower} <= {name} <= {upper}, "
                f"but its certificates prove only {least} to {most}"
            )
    return proven


def describe_refinement(refinement: Refinement) -> Json:
    """Plain data, from which `read_refinement` builds the same refinement.

    It is a saved window with one more key, so `verify_file` can prove a file that holds it.
    """
    blocks = np.column_stack([refinement.dimensions, refinement.weights])
    return _describe(refinement.window) | {"blocks": blocks.tolist()}


def read_refinement(data: Json) -> Refinement:
    """A stored refinement, as it was. Nothing is solved or proven again."""
    with _reading("the stored refinement"):
        window = _read(data)
        pairs = [_listed(pair, 2) for pair in _listed(data["blocks"])]
        dimensions, weights = np.array(pairs, dtype=float).reshape(-1, 2).T
    return Refinement(window, dimensions.copy(), weights.copy())


def _bounds(window: Window) -> Iterator[tuple[str, float, float]]:
    """The name and the two ends of everything that a window bounds."""
    function = "Z" if window.problem.is_modular else "G"
    for z, lower, upper in zip(window.z, window.lower, window.upper, strict=True):
        yield f"{function}({z})", lower, upper
    for weight in window.weights:
        yield f"the weight at dimension {weight.dimension}", weight.lower, weight.upper


def _describe(window: Window) -> Json:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "problem": window.problem.describe(),
        "z": window.at,
        "lower": window.lower,
        "upper": window.upper,
        "weights": [weight._asdict() for weight in window.weights],
        "certificates": [_describe_certificate(each) for each in window.certificates],
    }
    return plain(content)


def _describe_certificate(certificate: Certificate) -> Json:
    return {
        **certificate.target._asdict(),
        "crossing": certificate.crossing,
        "anchors": certificate.anchors,
        "operators": certificate.operators,
        "digits": certificate.digits,
    }


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """Turn whatever goes wrong with the content into one line."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{name} has no {error}; write it again with bound") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise ValueError(f"{name} cannot be read: {error}") from None


def _read(content: Json) -> Window:
    """The window that the content states. None of it has been proven yet."""
    if content["format"] != FORMAT:
        raise ValueError(f"its format is {content['format']!r:.40}, and bound writes {FORMAT!r}")
    if integer(content["version"], "version", 1, VERSION) == 1:
        content = _from_version_1(content)

    problem = Problem(**content["problem"])
    require_positivity(problem)
    at = read_points(problem, _listed(content["z"]))
    lower = np.array([float(x) for x in _listed(content["lower"], len(at))])
    upper = np.array([_upper(x) for x in _listed(content["upper"], len(at))])

    unknowns = [operator for operator in problem.operators if operator.weight is None]
    weights = []
    for operator, entry in zip(unknowns, _listed(content["weights"], len(unknowns)), strict=True):
        label = float(entry["dimension"]), entry["spin"]
        if label != (float(operator.dimension.value), operator.spin):
            raise ValueError("its weights are not those of the problem's unknown operators")
        weights.append(WeightBounds(*label, float(entry["lower"]), _upper(entry["upper"])))

    entries = _listed(content["certificates"])
    integer(len(entries), "the number of certificates", 0, MAX_CERTIFICATES)
    certificates = tuple(_read_certificate(entry, problem) for entry in entries)
    return Window(problem, at, lower, upper, tuple(weights), certificates)


def _from_version_1(content: Json) -> Json:
    """In version 1 an integer anchor was exact, an operator had one level, and none was unknown."""
    anchors = []
    for at, value in content["problem"]["anchors"]:
        is_integer = re.fullmatch(r"\s*[+-]?\d+\s*", str(value))
        anchors.append([at, f"{value}/1" if is_integer else value])
    certificates = [
        entry | {"unknown": None, "operators": [[y] for y in _listed(entry["operators"])]}
        for entry in content["certificates"]
    ]
    problem = content["problem"] | {"anchors": anchors}
    return content | {"problem": problem, "weights": [], "certificates": certificates}


def _read_certificate(entry: Json, problem: Problem) -> Certificate:
    def numbers(values: object, count: int | None = None) -> tuple[Fraction, ...]:
        return tuple(rational(value, "a multiplier") for value in _listed(values, count))

    sign = integer(entry["sign"], "sign", -1, 1)
    z, unknown = entry["z"], entry["unknown"]
    if z is not None:
        z = rational(z, "z")
    if unknown is not None:
        unknown = integer(unknown, "unknown", 0, MAX_DATA)

    pairs = [numbers(pair, 2) for pair in _listed(entry["crossing"])]
    operators = _listed(entry["operators"], len(problem.operators))
    return Certificate(
        Target(sign, z, unknown),
        crossing=tuple((point, y) for point, y in pairs),
        anchors=numbers(entry["anchors"], len(problem.anchors)),
        operators=tuple(numbers(levels) for levels in operators),
        digits=integer(entry["digits"], "digits", 0, 10**9),
    )


def _upper(value: str | float | None) -> float:
    return math.inf if value is None else float(value)


def _listed(values: object, count: int | None = None) -> list:
    """The values themselves, if they are a list, and of the right length."""
    if not isinstance(values, list):
        raise ValueError(f"{values!r:.40} should be a list")
    if count is not None and len(values) != count:
        raise ValueError(f"{values!r:.40} should be a list of {count}")
    return values
