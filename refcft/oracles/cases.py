"""What users call: the cases of the catalogue, and conformal blocks, to any number of digits.

Every function here takes its points, and gives its values, in the same way.

A point is a number, or text such as '0.3' or '1/3'. Text and fractions are exact, and a float means
its binary value. Off the line it is a complex z, with zbar its conjugate, or text: '0.5+0.35j', or
'0.2:0.9' for a real z and zbar. A list or an array of points gives an array of the same shape.

A value is the float64 nearest to the truth or, if `digits` is given, decimal text with that many
significant digits. Bad input raises ValueError. A value that cannot be had raises ArithmeticError.
"""

import difflib
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import overload

from refcft._base.inputs import Number, rational, spell, within
from refcft._base.points import Point, PointLike
from refcft._base.precision import Context, Real, settled
from refcft._base.types import Array
from refcft.oracles import blocks
from refcft.oracles.catalog import CATALOG, Entry
from refcft.oracles.digits import Function, Points, evaluate, lost_digits
from refcft.problem import Problem

ANCHOR_DIGITS = 30
LINE = Problem(delta=0, gap=0)  # blocks need a problem only for its domain, 0 < z < 1


@dataclass(frozen=True)
class Case:
    """A correlator of the catalogue, with its parameters fixed. `refcft.case` makes one.

    It holds the truth, `G`, apart from what a solver may know, `problem`.

    name: its key in CATALOG.
    parameters: their exact values, by name.
    anchor_points: where `problem` has its anchors. If there are none, it has the usual one.

    >>> ising = case("minimal", m=3)
    >>> ising.G("1/2", digits=10), ising.problem.gap
    ('1.189207115', Fraction(1, 1))
    """

    name: str
    parameters: dict[str, Fraction]
    anchor_points: tuple[Fraction, ...] = ()

    def __str__(self) -> str:
        settings = [f"{name}={spell(value)}" for name, value in self.parameters.items()]
        return " ".join([self.name, *settings])

    @property
    def entry(self) -> Entry:
        """Its row of the catalogue."""
        return CATALOG[self.name]

    @property
    def partners(self) -> tuple["Case", ...]:
        """The other correlators of its crossing equation, in the order of `problem.partners`.

        >>> [str(each) for each in case("o2-vertex-t").partners]
        ['o2-vertex-s delta=0.125', 'o2-vertex-a delta=0.125']
        """
        return tuple(replace(self, name=name) for name in self.entry.partners)

    @cached_property
    def unanchored(self) -> Problem:
        """Its own crossing equation, gap, L(z) and prefactor, with no anchors and no partners."""
        return self._unanchored(order=(self.name, *self.entry.partners))

    @cached_property
    def problem(self) -> Problem:
        """All that a solver may know: `unanchored`, with its anchors and its partners."""
        order = (self.name, *self.entry.partners)
        partners = [each._unanchored(order).but(anchors=each._anchors()) for each in self.partners]
        return self.unanchored.but(anchors=self._anchors(), partner=partners)

    def anchored_at(self, *points: Number) -> "Case":
        """The same case with its anchors at other points.

        >>> len(case("gff-boson").anchored_at("0.2", "0.4").problem.anchors)
        2
        """
        exact_points = tuple(self.unanchored.point(at, "anchor") for at in points)
        return replace(self, anchor_points=exact_points)

    @overload
    def G(self, at: PointLike, digits: None = None) -> float: ...
    @overload
    def G(self, at: PointLike, digits: int) -> str: ...
    @overload
    def G(self, at: Points, digits: int | None = None) -> Array: ...
    def G(self, at: PointLike | Points, digits: int | None = None) -> float | str | Array:
        """The correlator at a point or an array of points: float64, or text of `digits` digits.

        On a circle a point is the angle alpha / pi. On a torus or an annulus it is Im tau.
        A long array of floats is far quicker than a loop, and gives the same bits.

        >>> case("ising2d-eeee").G(["1/2", "1/2+0.4j", "0.2:0.9"], digits=4).tolist()
        ['2.250', '0.8490', '9.555']
        """
        return evaluate(self._function(self.entry.formula), self.unanchored, at, digits)

    @overload
    def H(self, at: PointLike, digits: None = None) -> float: ...
    @overload
    def H(self, at: PointLike, digits: int) -> str: ...
    @overload
    def H(self, at: Points, digits: int | None = None) -> Array: ...
    def H(self, at: PointLike | Points, digits: int | None = None) -> float | str | Array:
        """G - L, like `G`, and to the same relative accuracy however much cancels.

        >>> case("gff-boson", delta=8).H("1e-12", digits=5)
        '2.0000e-192'
        """
        if self.unanchored.is_modular:
            raise ValueError(f"{self.name} is a partition function, which has no H; use G")
        function = self._function(self.entry.formula, minus_low=True)
        return evaluate(function, self.unanchored, at, digits)

    @overload
    def error(self, at: PointLike) -> float: ...
    @overload
    def error(self, at: Points) -> Array: ...
    def error(self, at: PointLike | Points) -> float | str | Array | None:
        """The estimated distance of G from the true correlator; None if the formula is exact.

        >>> round(case("ising3d-eeee").error("1/2"), 3)
        0.011
        """
        if self.entry.error is None:
            return None
        return evaluate(self._function(self.entry.error), self.unanchored, at, None)

    def _unanchored(self, order: tuple[str, ...]) -> Problem:
        return _problem(self.name, tuple(self.parameters.values()), order)

    def _anchors(self) -> list[tuple[Fraction, str]]:
        """Each anchor's point and value."""
        entry, usual = self.entry, (rational(self.entry.anchor_at),)
        points = self.anchor_points or usual
        if isinstance(entry.anchor, str):
            if points != usual:
                raise ValueError(f"{self.name} has no formula; give the anchor's value too")
            return [(usual[0], entry.anchor)]

        function = self._function(entry.anchor or entry.formula)
        anchors = []
        for at in points:
            value = str(evaluate(function, self.unanchored, at, ANCHOR_DIGITS))
            if entry.error and not entry.anchor:  # an approximation passes on its error
                value += f"+-{self.error(at):.1e}"
            anchors.append((at, value))
        return anchors

    def _function(self, formula: Callable[..., Real] | None, minus_low: bool = False) -> Function:
        """A formula of the entry, at our parameters, as a function of a point and the digits."""
        if formula is None:
            raise ValueError(f"no formula is known for {self.name}; it can only be reconstructed")
        problem, parameters = self.unanchored, list(self.parameters.values())
        cancels = self.entry.cancels
        if minus_low:  # H is of order z^gap, and terms of order 1 may have to cancel first
            cancels = cancels._replace(at_zero=max(cancels.at_zero, float(problem.gap)))

        def value(m: Context, point: Point) -> Real:
            numbers = [m.convert(each) for each in parameters]
            if point.on_line:
                at = m.convert(point.middle)
                G = formula(m, problem.cross_ratio(m, at), *numbers)
            else:
                at, zbar = point.cross_ratios(m)
                G = formula(m, at, *numbers, zbar=zbar)
            return G - problem.value(m, problem.low, at) if minus_low else G

        def function(point: Point, digits: int) -> Real:
            if not point.on_line:
                self._require_off_line(point, minus_low)
            guard = lost_digits(_worst_z(problem, point), parameters, cancels)
            return settled(lambda m: value(m, point), digits, guard)

        return function

    def _require_off_line(self, point: Point, minus_low: bool) -> None:
        if not self.entry.off_line:
            raise ValueError(
                f"{point!s:.60} is off the line z = zbar, where no formula is known for "
                f"{self.name}; use a real z"
            )
        if minus_low and "z" in self.unanchored.low:
            raise ValueError(f"L(z) of {self.name} is given on the line only; off it, ask for G")


@lru_cache(maxsize=256)
def _problem(name: str, parameters: tuple[Fraction, ...], order: tuple[str, ...]) -> Problem:
    """A case's own problem. Its row of a crossing matrix follows `order`, the names of cases."""
    arguments = dict(CATALOG[name].arguments(*parameters))
    if isinstance(arguments.get("weight"), dict):
        arguments["weight"] = [arguments["weight"][each] for each in order]
    return Problem(**arguments)


def _worst_z(problem: Problem, point: Point) -> Point:
    """The z that tells how many digits are lost, where a point is not itself a z."""
    if problem.radius is not None:
        return Point(Fraction(1, 2) - problem.radius)
    if problem.is_modular:
        return Point(Fraction(1, 2))
    return point


def case(name: str, /, **parameters: Number) -> Case:
    """The Case of this name. Parameters that are left out take their usual values.

    `refcft list` shows the names, and CATALOG holds them.

    >>> print(case("gff-boson", delta="1/3"))
    gff-boson delta=1/3
    """
    if not isinstance(name, str) or name not in CATALOG:
        similar = difflib.get_close_matches(str(name), CATALOG, n=1)
        hint = f"try {similar[0]} or " if similar else ""
        raise ValueError(f"there is no case {name!r:.60}; {hint}see 'refcft list'")
    usual = CATALOG[name].parameters
    unknown = parameters.keys() - usual.keys()
    if unknown:
        takes = ", ".join(usual) or "no parameters"
        raise ValueError(f"{name} has no parameter {min(unknown)!r:.60}; it takes {takes}")
    chosen = Case(name, {key: rational(value, key) for key, value in (usual | parameters).items()})
    _ = chosen.unanchored  # this refuses parameters at which the formula does not hold
    return chosen


@overload
def exact(name: str, at: PointLike, digits: None = None, **parameters: Number) -> float: ...
@overload
def exact(name: str, at: PointLike, digits: int, **parameters: Number) -> str: ...
@overload
def exact(name: str, at: Points, digits: int | None = None, **parameters: Number) -> Array: ...
def exact(
    name: str, at: PointLike | Points, digits: int | None = None, **parameters: Number
) -> float | str | Array:
    """G of a case: `case(name, **parameters).G(at, digits)`, and a warning if it is approximate.

    at: a point, such as 0.3, '1/3', 0.5+0.35j or '0.2:0.9', or an array of points of any shape.
    digits: if given, each value is decimal text with this many digits. If not, it is a float64.

    >>> exact("gff-boson", [0.25, 0.5], delta=1).round(4).tolist()
    [1.1736, 2.25]
    >>> exact("torus-ising", 1, digits=20)
    '1.8963138961892685911'
    """
    chosen = case(name, **parameters)
    values = chosen.G(at, digits)
    if chosen.entry.error:
        message = f"{name} is approximate; case('{name}').error(z) says by how much"
        warnings.warn(message, stacklevel=2)
    return values


@overload
def block(
    at: PointLike, dimension: Number, spin: Number, dim: Number, digits: None = None
) -> float: ...
@overload
def block(at: PointLike, dimension: Number, spin: Number, dim: Number, digits: int) -> str: ...
@overload
def block(
    at: Points, dimension: Number, spin: Number, dim: Number, digits: int | None = None
) -> Array: ...
def block(
    at: PointLike | Points, dimension: Number, spin: Number, dim: Number, digits: int | None = None
) -> float | str | Array:
    """The conformal block of four identical scalars, which tends to z^dimension at z = zbar.

    dimension, spin: of the exchanged operator. The spin is even.
    dim: the dimension of spacetime, any real number from 2 up.
    at, digits, and the result: as for `exact`.

    >>> block(["1/2", "0.5+0.35j", "0.2:0.9"], dimension=3, spin=2, dim=3, digits=6).tolist()
    ['0.333044', '0.0506672', '1.37258']
    """
    return evaluate(_block_function(dimension, spin, dim), LINE, at, digits)


@overload
def block_3d(z: PointLike, dimension: Number, spin: Number, digits: None = None) -> float: ...
@overload
def block_3d(z: PointLike, dimension: Number, spin: Number, digits: int) -> str: ...
@overload
def block_3d(z: Points, dimension: Number, spin: Number, digits: int | None = None) -> Array: ...
def block_3d(
    z: PointLike | Points, dimension: Number, spin: Number, digits: int | None = None
) -> float | str | Array:
    """`block` with dim = 3.

    >>> block_3d("1/2", dimension=3, spin=2, digits=10)
    '0.3330444827'
    """
    return evaluate(_block_function(dimension, spin, dim=3), LINE, z, digits)


def _block_function(dimension: Number, spin: Number, dim: Number) -> Function:
    exact_dimension, exact_spin, exact_dim = blocks.read_operator(dimension, spin, dim)

    def function(point: Point, digits: int) -> Real:
        formula = blocks.route(point, exact_dimension, exact_spin, exact_dim, digits)
        return settled(formula, digits, lost_digits(point, [exact_dimension, exact_dim]))

    return function


@overload
def sl2_block(z: Number, h: Number, digits: None = None) -> float: ...
@overload
def sl2_block(z: Number, h: Number, digits: int) -> str: ...
@overload
def sl2_block(z: Points, h: Number, digits: int | None = None) -> Array: ...
def sl2_block(z: Number | Points, h: Number, digits: int | None = None) -> float | str | Array:
    """The block of one dimension, k_h(z) = z^h 2F1(h, h; 2h; z), for h > 0 and 0 < z < 1.

    z, digits, and the result: as for `exact`.

    >>> sl2_block("1/2", h=1, digits=10)  # log 2
    '0.6931471806'
    """
    exact_h = within(h, "h", "1e-9", blocks.MAX_BLOCK_DIMENSION)

    def function(point: Point, digits: int) -> Real:
        if not point.on_line:
            raise ValueError(f"{point!s:.60} is off the line; use a real z, or block with dim = 2")
        return settled(
            lambda m: blocks.sl2_block(m, m.convert(point.middle), m.convert(exact_h)),
            digits,
            lost_digits(point, [exact_h]),
        )

    return evaluate(function, LINE, z, digits)
