"""From the user's points to the half line 0 < z <= 1/2, on which all bounds are proven.

Crossing gives G above z = 1/2 from G below. For a torus, a point is t = Im tau, and modular.py
gives Z(t) from G at z = lambda(i t). That z is irrational, so it is put between two fractions.
Nothing is lost: every block increases with z, and so does G. A lower bound at the smaller fraction
and an upper bound at the larger one therefore hold at z.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from refcft import modular
from refcft._base.inputs import integer, rational, within
from refcft._base.points import PointLike, read_point
from refcft._base.precision import Real, intervals, mp
from refcft._base.types import Array
from refcft.positivity.interval import ONE, Interval
from refcft.problem import Problem

HALF = Fraction(1, 2)
MAX_POINTS = 1000
Z_RANGE = ("1e-9", "0.999999999")
IM_TAU_RANGE = ("0.1", "10")
FACTOR_DIGITS = 60  # so many that even a huge multiplier does not feel the rounding

Points = PointLike | Iterable[PointLike]


class Place(NamedTuple):
    """Where a point lies on the half line: the user's value there is `factor` times G(z)."""

    z: Interval
    factor: Interval


def read_points(problem: Problem, at: Points, name: str = "") -> tuple[Fraction, ...]:
    """One point or several, exactly. ValueError if there can be no window at one of them."""
    listed = list(at) if isinstance(at, Iterable) and not isinstance(at, str) else [at]
    integer(len(listed), "for positivity, the number of points", 0, MAX_POINTS)
    name += problem.variable
    allowed = IM_TAU_RANGE if problem.is_modular else Z_RANGE

    points = []
    for given in listed:
        point = read_point(given, name)
        if not point.on_line:
            raise ValueError(
                f"{name} = {given!s:.60} is off the line, and positivity gives a window only on "
                "it; use a real point, or leave the line with reconstruct --method spectral"
            )
        points.append(within(point.middle, f"for positivity, {name}", *allowed))
    return tuple(points)


def place(problem: Problem, at: Fraction) -> Place:
    """The place of an exact point.

    >>> z, factor = place(Problem(delta=1, gap=2), Fraction(3, 4))
    >>> print("z", z, "and factor", factor)
    z = 0.25 and factor = 9
    """
    if problem.is_modular:
        return _place_of_torus(problem, at)
    if at <= HALF:
        return Place(Interval.around(at), ONE)
    return Place(Interval.around(1 - at), crossing_factor(problem.delta, at, FACTOR_DIGITS))


def float_places(problem: Problem, at: Array) -> tuple[Array, Array]:
    """The same in float64, for an array of points: z, and the factor."""
    if problem.is_modular:
        if not np.all(at > 0):
            raise ValueError("a point has Im tau <= 0; use positive ones")
        return modular.to_line(problem, at)
    if not np.all((at > 0) & (at < 1)):
        raise ValueError("a point is outside (0, 1); use points inside it")
    z = np.minimum(at, 1 - at)
    return z, (at / z) ** float(2 * problem.delta)


def crossing_factor(delta: Fraction, z: Fraction, digits: int) -> Interval:
    """w(z) = (z / (1 - z))^(2 delta), which is G(z) / G(1 - z) by crossing (1.4)."""
    iv = intervals(digits)
    base = Interval.around(z / (1 - z)).to_mpmath(iv)
    exponent = Interval.around(2 * delta).to_mpmath(iv)
    return Interval.from_mpmath(base**exponent)


def _place_of_torus(problem: Problem, t: Fraction) -> Place:
    """We work to 40 digits, keep 25, and rely on 23."""
    m = mp(40)

    def enclosure(x: Real) -> Interval:
        kept = rational(m.nstr(x, 25))
        return Interval.around(kept, kept / 10**23)

    z = modular.cross_ratio(m, m.convert(max(t, 1 / t)))
    lower, upper = enclosure(z)
    return Place(Interval(lower, min(upper, HALF)), enclosure(modular.scale(m, problem, z)))
