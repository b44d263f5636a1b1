"""From a formula to rounded numbers: float64, or decimal text, at one point or at an array."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from refcft._base.inputs import integer
from refcft._base.points import Point, PointLike, read_point
from refcft._base.precision import FLOAT_DIGITS, MAX_DIGITS, Real, decades_below_one, mp
from refcft._base.types import Array
from refcft.oracles.interpolant import FEWEST_POINTS, interpolated
from refcft.problem import Problem

Points = Array | list[Any] | tuple[Any, ...]  # of any shape
Function = Callable[[Point, int], Real]  # its value at a point, right to a number of digits

MAX_POINTS = 10_000_000
MAX_MODULUS = 10**6  # of a complex z
SMALLEST, LARGEST = 1e-307, 1e308  # between these, a float64 has all of its digits


def evaluate(
    function: Function, domain: Problem, at: PointLike | Points, digits: int | None
) -> float | str | Array:
    """A function at each point: the nearest float64, or text of `digits` significant digits.

    domain: the problem that says which real points there are, and what they mean.
    An array of points gives an array of the same shape.
    """
    wanted = FLOAT_DIGITS if digits is None else integer(digits, "digits", 1, MAX_DIGITS)
    if digits is None and _is_long_array_of_floats(at):
        return _on_floats(function, domain, np.asarray(at, dtype=float))

    given = np.array(at, dtype=object)
    _require_few_enough(given.size)
    points = [_read(each, domain) for each in given.flat]  # all of them, before any work is done
    if digits is None:
        values = np.array([_as_float(function, point) for point in points])
    else:
        values = np.array([_as_text(function, point, wanted) for point in points])
    return values.reshape(given.shape) if given.ndim else values.item()


class Cancellation(NamedTuple):
    """How many powers of a small distance cancel between the terms of a formula.

    The distance is that from z = 0, from z = 1, or from the line z = zbar.
    """

    at_zero: float = 0
    at_one: float = 0
    at_line: float = 0


NO_CANCELLATION = Cancellation()


def lost_digits(
    point: Point, parameters: Iterable[Fraction], cancels: Cancellation = NO_CANCELLATION
) -> int:
    """How many digits a formula may lose at a point.

    `settled` finds most losses by itself, but not all. At a point such as 2^-200, large terms may
    cancel with no rounding at all, and leave the same wrong value at two precisions.

    One power of each small distance is always lost, when the point is rounded. A parameter that
    is typed with many digits may lie that near to a pole.

    >>> lost_digits(Point(Fraction(1, 1000)), [], Cancellation(at_zero=2))
    9
    """
    lost = sum(max(math.log10(each.denominator) - 5, 0) for each in parameters)
    if point.on_line:
        to_zero, to_one = point.middle, 1 - point.middle
    else:
        offset = abs(point.offset)
        lost += decades_below_one(offset) * (1 + cancels.at_line)
        if point.euclidean:
            to_zero, to_one = abs(point.middle) + offset, abs(1 - point.middle) + offset
        else:
            to_zero, to_one = point.middle - offset, 1 - point.middle - offset
    lost += decades_below_one(to_zero) * (1 + cancels.at_zero)
    lost += decades_below_one(to_one) * (1 + cancels.at_one)
    return int(lost)


def _read(at: PointLike, domain: Problem) -> Point:
    """A point of the line, of the real square (0, 1) x (0, 1), or of the complex plane."""
    point = read_point(at)
    if point.on_line:
        domain.point(point.middle)
    elif domain.is_modular or domain.radius is not None:
        meaning = "Im tau" if domain.is_modular else "the angle alpha / pi"
        raise ValueError(
            f"{point!s:.60} is not real, but a point here is {meaning}; use a real one"
        )
    elif not point.euclidean:
        domain.point(point.middle + point.offset, "z")
        domain.point(point.middle - point.offset, "zbar")
    elif point.middle**2 + point.offset**2 > MAX_MODULUS**2:
        raise ValueError(f"z = {point!s:.60} is too large; keep |z| below {MAX_MODULUS:,}")
    return point


def _require_few_enough(size: int) -> None:
    if size > MAX_POINTS:
        raise ValueError(f"there are {size:,} points; ask for {MAX_POINTS:,} at a time at most")


def _value(function: Function, point: Point, digits: int) -> Real:
    try:
        return function(point, digits)
    except ArithmeticError as error:
        raise ArithmeticError(f"at {_briefly(point)}: {error}") from error


def _as_text(function: Function, point: Point, digits: int) -> str:
    value = _value(function, point, digits)
    return mp(digits).nstr(value, digits, strip_zeros=False, min_fixed=-5).rstrip(".")


def _as_float(function: Function, point: Point) -> float:
    value = float(_value(function, point, FLOAT_DIGITS))
    if not SMALLEST < abs(value) < LARGEST:
        raise ArithmeticError(
            f"at {_briefly(point)} the value does not fit a float64; ask for digits, and get text"
        )
    return value


def _briefly(point: Point) -> str:
    text = str(point)
    if len(text) <= 40:
        return text
    z, _ = point.floats()
    return f"z = {z if point.euclidean else z.real:.15g}"


def _is_long_array_of_floats(at: PointLike | Points) -> bool:
    if not isinstance(at, np.ndarray | list | tuple):
        return False
    if isinstance(at, np.ndarray):
        return at.size >= FEWEST_POINTS and at.dtype in (np.float64, np.float32)
    given = np.array(at, dtype=object)
    return given.size >= FEWEST_POINTS and all(isinstance(each, float) for each in given.flat)


def _on_floats(function: Function, domain: Problem, at: Array) -> Array:
    """The same float64 as `_as_float` gives at each point, most of them by interpolation."""
    _require_few_enough(at.size)
    _read(float(at.min()), domain)
    _read(float(at.max()), domain)
    if domain.radius is not None:  # G is even in the angle, and has period 2; neither step rounds
        at = np.where(abs(at) > 1, 2 - abs(at), abs(at))
    points, places = np.unique(at, return_inverse=True)

    def from_zero(x: Fraction, digits: int) -> Real:
        return _value(function, Point(x), digits)

    def from_one(x: Fraction, digits: int) -> Real:
        return _value(function, Point(1 - x), digits)

    values = np.full(len(points), np.nan)
    if domain.is_modular:
        values = interpolated(from_zero, points)
    else:  # G is singular at both ends, so measure from the nearer one; 1 - z does not round
        lower, upper = (points > 0) & (2 * points <= 1), (2 * points > 1) & (points < 1)
        values[lower] = interpolated(from_zero, points[lower])
        values[upper] = interpolated(from_one, 1 - points[upper])

    is_found = (abs(values) > SMALLEST) & (abs(values) < LARGEST)
    for i in np.flatnonzero(~is_found):
        values[i] = _as_float(function, Point(Fraction(points[i])))
    return values[places].reshape(at.shape)
