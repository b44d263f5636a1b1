"""The oracle: a catalogue entry at given parameters, evaluated to any number of digits."""

import difflib
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from refcft._base.inputs import Number, integer, rational, spell, within
from refcft._base.points import read_point
from refcft._base.precision import FLOAT_DIGITS, MAX_DIGITS, Context, Real, mp, settled
from refcft.oracles import blocks
from refcft.oracles.catalog import CATALOG, Entry
from refcft.problem import Problem

MAX_POINTS = 1_000_000
ANCHOR_DIGITS = 30
LINE = Problem(0, 0)  # for its domain alone


@dataclass(frozen=True)
class Case:
    name: str
    parameters: dict[str, Fraction]
    anchor_points: tuple[Fraction, ...] = ()  # none: the paper's

    def __str__(self) -> str:
        return " ".join([self.name, *(f"{k}={spell(v)}" for k, v in self.parameters.items())])

    @property
    def entry(self) -> Entry:
        return CATALOG[self.name]

    @property
    def partner(self) -> "Case | None":
        """The other correlator of a mixed system."""
        return case(self.entry.partner) if self.entry.partner else None

    @cached_property
    def unanchored(self) -> Problem:
        """The crossing equation, the gap, L(z) and the prefactor."""
        setup = self.entry.setup
        return Problem(**(setup(*self.parameters.values()) if callable(setup) else setup))

    @cached_property
    def problem(self) -> Problem:
        """All that a solver may know: `unanchored`, and G at the anchor points."""
        points, partner = self.anchor_points, self.partner
        return self._anchored(points, partner._anchored(points) if partner else None)

    def anchored_at(self, *points: Number) -> "Case":
        """The same case with its anchors at other points."""
        return replace(
            self, anchor_points=tuple(self.unanchored.point(x, "anchor") for x in points)
        )

    def G(self, at: Any, digits: int | None = None) -> Any:
        """The correlator: rounded once to float64, or as decimal text of `digits` digits."""
        return self._evaluate(self.entry.formula, at, digits)

    def H(self, at: Any, digits: int | None = None) -> Any:
        """G - L, to the same relative accuracy however much cancels."""
        return self._evaluate(self.entry.formula, at, digits, self.unanchored.low)

    def error(self, at: Any) -> Any:
        """The estimated distance of G from the true correlator; None if the formula is exact."""
        return self.entry.error and self._evaluate(self.entry.error, at, None)

    def _anchored(self, points: tuple[Fraction, ...], partner: Problem | None = None) -> Problem:
        source, usual = self.entry.anchor or self.entry.formula, (rational(self.entry.anchor_at),)
        points = points or usual
        if not isinstance(source, str):
            values = self._evaluate(source, points, ANCHOR_DIGITS).tolist()
        elif points == usual:
            values = [source]
        else:
            raise ValueError(f"{self.name} has no formula; give the anchor's value too")
        if self.entry.error and not self.entry.anchor:  # an approximation passes on its error
            values = [
                f"{G}+-{error:.1e}" for G, error in zip(values, self.error(points), strict=True)
            ]
        return self.unanchored.but(anchors=zip(points, values, strict=True), partner=partner)

    def _evaluate(self, formula: Any, at: Any, digits: int | None, low: str | None = None) -> Any:
        if formula is None:
            raise ValueError(f"no formula is known for {self.name}; it can only be reconstructed")
        problem, parameters = self.unanchored, list(self.parameters.values())

        def value(m: Context, at: Real, *parameters: Real) -> Real:
            G = formula(m, problem.cross_ratio(m, at), *parameters)
            return G - problem.value(m, low, at) if low else G

        return _to_digits(value, problem, at, parameters, digits, problem.gap if low else 0)


def case(name: str, /, **parameters: Number) -> Case:
    """A case of the catalogue. Parameters that are left out take the paper's values."""
    if name not in CATALOG:
        hint = "".join(f"try {near} or " for near in difflib.get_close_matches(name, CATALOG, 1))
        raise ValueError(f"there is no case {name!r:.60}; {hint}see 'refcft list'")
    known = CATALOG[name].parameters
    for unknown in parameters.keys() - known.keys():
        takes = ", ".join(known) or "no parameters"
        raise ValueError(f"{name} has no parameter {unknown!r:.60}; it takes {takes}")
    chosen = Case(name, {k: rational(parameters.get(k, v), k) for k, v in known.items()})
    _ = chosen.unanchored  # refuses parameters at which the formula does not hold
    return chosen


def exact(name: str, at: Any, digits: int | None = None, **parameters: Number) -> Any:
    """G of a case at a point or an array of points, as float64 or as text of `digits` digits.

    Text and fractions are exact, and a float means its binary value. An approximation says so.
    """
    chosen = case(name, **parameters)
    if chosen.entry.error:
        warnings.warn(
            f"{name} is approximate; case('{name}').error(z) says by how much", stacklevel=2
        )
    return chosen.G(at, digits)


def sl2_block(z: Any, h: Number, digits: int | None = None) -> Any:
    """k_h(z) = z^h 2F1(h, h; 2h; z), with arguments and result as for `exact`."""
    return _to_digits(blocks.sl2_block, LINE, z, [within(h, "h", "1e-9", 1000)], digits)


def block(at: Any, dimension: Number, spin: Number, dim: Number, digits: int | None = None) -> Any:
    """The conformal block of four identical scalars, which tends to z^dimension on the diagonal.

    >>> block("1/2", dimension=3, spin=2, dim=3, digits=10)
    '0.3330444827'
    """
    exact_dimension, exact_spin, exact_dim = blocks.read_operator(dimension, spin, dim)
    wanted = FLOAT_DIGITS if digits is None else integer(digits, "digits", 1, MAX_DIGITS)
    given = np.array(at, dtype=object)
    points = [read_point(x) for x in given.flat]

    def one(point: Any) -> Any:
        if not point.euclidean:
            LINE.point(point.middle + point.offset), LINE.point(point.middle - point.offset)
        guard = max(0, int(_decades(Fraction(1, exact_dimension.denominator))) - 5)
        if point.on_line:
            guard += int(_decades(1 - point.middle))
        formula = blocks.route(point, exact_dimension, exact_spin, exact_dim, wanted)
        value = settled(formula, wanted, guard)
        if digits is not None:
            return mp(wanted).nstr(value, wanted, strip_zeros=False, min_fixed=-5).rstrip(".")
        if not 1e-307 < abs(value) < 1e308:
            raise ArithmeticError(f"at {point} the value does not fit a float64")
        return float(value)

    values = np.array([one(point) for point in points]).reshape(given.shape)
    return values if values.ndim else values.item()


def block_3d(z: Any, dimension: Number, spin: int, digits: int | None = None) -> Any:
    """`block` with dim = 3."""
    return block(z, dimension, spin, 3, digits)


def _to_digits(
    formula: Callable[..., Real],
    domain: Problem,
    at: Any,
    parameters: list[Fraction],
    digits: int | None,
    cancelled_power: Fraction | int = 0,
) -> Any:
    """`formula(m, point, *parameters)` at each point. Its value may be z^cancelled_power small."""
    wanted = FLOAT_DIGITS if digits is None else integer(digits, "digits", 1, MAX_DIGITS)
    given = np.array(at, dtype=object)
    integer(given.size, "the number of points", 0, MAX_POINTS)
    points = [domain.point(x) for x in given.flat]
    # A parameter typed with many digits may be that close to a pole.
    spare = sum(max(0, _decades(Fraction(1, p.denominator)) - 5) for p in parameters)

    def one(point: Fraction) -> float | str:
        z = point if domain.radius is None else Fraction(1, 2) - domain.radius
        guard = int(spare + _decades(1 - z) + _decades(z) * (1 + max(cancelled_power, 0)))
        try:
            value = settled(
                lambda m: formula(m, *map(m.convert, [point, *parameters])), wanted, guard
            )
        except ArithmeticError as error:
            raise ArithmeticError(f"at {float(point):.15g}: {error}") from error
        if digits is not None:
            return mp(wanted).nstr(value, wanted, strip_zeros=False, min_fixed=-5).rstrip(".")
        if not 1e-307 < abs(value) < 1e308:
            raise ArithmeticError(f"at {float(point):.15g} the value does not fit a float64")
        return float(value)

    values = np.array([one(point) for point in points]).reshape(given.shape)
    return values if values.ndim else values.item()


def _decades(x: Fraction) -> float:
    """How many powers of ten a positive x lies below 1, even beyond the range of float64."""
    return math.log10(x.denominator) - math.log10(x.numerator)
