"""Random problems with known answers, in families.

There are two sets. The constants of the spectral method were chosen on DESIGN. Every figure that
we quote is from SCORE, which has other parameters, and constructions that DESIGN lacks.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from refcft._base.files import Json
from refcft._base.inputs import spell
from refcft._base.points import read_point
from refcft._base.precision import Context, Real, mp
from refcft._base.streams import stream
from refcft._base.types import Array
from refcft.crossing import o_n_crossing
from refcft.problem import Problem
from validation.calibration import correlators as exact
from validation.calibration import orders, partition_functions
from validation.calibration.correlators import Correlator

T = TypeVar("T")

DESIGN, SCORE = 0, 1
DIGITS = 20

LINE = ("0.1", "0.2", "0.4", "0.5", "0.6", "0.8", "0.9")  # not the anchors, nor their images
PLANE = ("0.5+0.15j", "0.5+0.35j", "0.3+0.2j", "0.2+0.15j", "0.75+0.25j", "0.3:0.6", "0.2:0.7")
IM_TAU = ("0.4", "0.6", "1", "1.5", "2", "3")


class Trial(NamedTuple):
    """A problem, and the truth at some points, of shape (correlators, points)."""

    name: str
    problem: Problem
    at: tuple[str, ...]
    truth: Array


class Dice:
    """The random choices of one trial.

    unseen: whether the trial may use the constructions that are kept out of the design set.
    """

    def __init__(self, which_set: int, index: int) -> None:
        self.random = stream(which_set, index)
        self.unseen = which_set == SCORE

    def number(self, least: float, most: float) -> Fraction:
        """A number with three decimals, the last of them odd, so that it is no special value."""
        thousandths = 10 * self.random.randint(round(100 * least), round(100 * most)) + 3
        return Fraction(int(thousandths), 1000)

    def integer(self, least: int, most: int) -> int:
        """An integer, ends included."""
        return int(self.random.randint(least, most + 1))

    def one_of(self, usual: Sequence[T], unseen: Sequence[T] = ()) -> T:
        """One of the options that this trial may use."""
        options = [*usual, *unseen] if self.unseen else usual
        return options[self.integer(0, len(options) - 1)]

    def anchor(self) -> Fraction:
        """A point from 0.25 to 0.35, where the paper advises to put the anchor."""
        return Fraction(self.integer(25, 35), 100)


def _values(formula: exact.Formula, at: Sequence[str | Fraction]) -> list[float]:
    m = mp(DIGITS)
    return [float(formula(m, *read_point(point).cross_ratios(m))) for point in at]


def _anchors(formula: exact.Formula, at: Fraction) -> dict[Fraction, str]:
    return {at: f"{_values(formula, [at])[0]:.15e}"}


def _identical(dice: Dice, known: Correlator, at: tuple[str, ...] = LINE, **more: Real) -> Trial:
    problem = Problem(known.delta, known.gap, _anchors(known.G, dice.anchor()), **more)
    return Trial(known.name, problem, at, np.array([_values(known.G, at)]))


def _field_in_the_plane(dice: Dice) -> Correlator:
    """A scalar of a unitary theory, in two dimensions or more."""
    m = dice.integer(3, 14)
    usual = [
        exact.power(1, dice.number(0.2, 2.5)),
        exact.power(dice.integer(2, 3), dice.number(0.1, 0.6)),
        exact.bilinear(dice.number(0.5, 2), dice.integer(2, 30)),
        exact.vertex(dice.number(0.05, 1.5)),
        exact.degenerate(Fraction(m, m + 1)),
        exact.degenerate(Fraction(m + 2, m + 1)),
        exact.su2(Fraction(dice.integer(2, 10))),
    ]
    unseen = [exact.total(dice.one_of(usual[3:]), copies=dice.integer(2, 4))]
    return dice.one_of(usual, unseen)


def _field(dice: Dice) -> Correlator:
    """The same, or an operator that lives on a line."""
    fermion = exact.free_field(dice.number(0.3, 2.2), Fraction(-1))
    boson = exact.power(1, dice.number(0.2, 2.5))
    return dice.one_of([fermion, boson, *[_field_in_the_plane(dice)] * 5])


def unitary(dice: Dice) -> Trial:
    """Free fields and their powers, vertex operators, minimal models and WZW models."""
    return _identical(dice, _field(dice))


def non_unitary(dice: Dice) -> Trial:
    """The same formulas, at parameters where some weights are negative."""
    usual = [
        exact.degenerate(dice.number(0.54, 0.74)),
        exact.degenerate(dice.number(1.34, 1.8)),
        exact.degenerate(dice.number(1.34, 1.8)),
        exact.degenerate(dice.number(0.36, 0.74)),
        exact.free_field(dice.number(0.3, 2), dice.number(1.2, 4)),
        exact.vertex(-dice.number(0.02, 0.2)),
    ]
    unseen = [exact.su2(dice.number(1.1, 1.9)), exact.bilinear(dice.number(0.5, 1.5), -8)]
    return _identical(dice, dice.one_of(usual, unseen))


def negative_dimensions(dice: Dice) -> Trial:
    """Free fields and vertex operators of negative dimension, where G is singular at z = 0."""
    delta = -dice.number(0.2, 1.9)
    usual = [exact.power(1, delta), exact.free_field(delta, Fraction(-1)), exact.vertex(delta / 2)]
    return _identical(dice, dice.one_of(usual, [exact.power(2, delta / 2)]))


def products(dice: Dice) -> Trial:
    """Products of two unitary fields, whose gap is mostly far below 2 delta."""
    return _identical(dice, exact.product(_field(dice), _field(dice)))


def low_terms(dice: Dice) -> Trial:
    """Correlators whose first terms are given in L(z), as powers of z."""
    delta, n, terms = dice.number(0.2, 2), dice.integer(2, 30), dice.integer(1, 3)
    # (z / (1 - z))^(2 delta) is a binomial series, and the boson has z^(2 delta) once more.
    series = ["2", "2*delta * z", "delta * (2*delta + 1) * z^2"][:terms]
    boson_low = f"1 + z^(2*delta) * ({' + '.join(series)})"
    options = [
        (exact.power(1, delta), boson_low, 2 * delta + terms),
        (exact.bilinear(delta, n), f"1 + 8/{n} * z^delta", min(2 * delta, delta + 1)),
        (exact.vertex(delta / 5), "1 + z^(4*delta) / 2", min(4 * delta / 5 + 1, Fraction(2))),
    ]
    known, low, gap = dice.one_of(options)
    return _identical(dice, known._replace(gap=gap), low=low)


def _thermal_field(dice: Dice) -> Correlator:
    free, cylinder = exact.thermal_free(dice.number(0.6, 3)), exact.thermal_2d(dice.number(0.2, 3))
    light = exact.thermal_free(dice.number(0.6, 1.5)), exact.thermal_2d(dice.number(0.1, 1))
    massive = exact.thermal_massive(dice.number(0.5, 2))
    usual = [free, free, cylinder, cylinder, massive, exact.product(*light)]
    unseen = [
        exact.thermal_2d(dice.number(0.1, 2), nome=dice.number(0.02, 0.2)),
        exact.product(massive, dice.one_of([massive, *light])),
    ]
    return dice.one_of(usual, unseen)


def thermal(dice: Dice) -> Trial:
    """Thermal two-point functions, posed as such."""
    return _identical(dice, _thermal_field(dice), kind="thermal")


def thermal_unannounced(dice: Dice) -> Trial:
    """The same functions, posed as if they were four-point functions."""
    return _identical(dice, _thermal_field(dice))


def logarithms(dice: Dice) -> Trial:
    """Single orders of perturbation theory, and equations with a source."""
    a = dice.number(0.2, 1)
    b = a + dice.number(0.2, 1)
    usual = [
        orders.contact(dice.number(0.5, 2.5)),
        orders.contact(dice.number(0.5, 2.5), regge=dice.number(-10, 10)),
        orders.shifted_product(a, b, order=1),
        orders.shifted_product(a, b, order=2),
        orders.with_source(exact.power(1, b), dice.number(0.3, 1.5)),
        orders.with_cancelling_source(a, dice.number(0.3, 1.5)),
    ]
    name, unanchored, formula = dice.one_of(usual, [orders.with_source(exact.vertex(b), a)])
    problem = unanchored.but(anchors=_anchors(formula, dice.anchor()))
    return Trial(name, problem, LINE, np.array([_values(formula, LINE)]))


def o_n(dice: Dice) -> Trial:
    """The three channels of an O(n) vector: free, a vertex operator, or those times a singlet."""
    delta, is_free = dice.number(0.1, 1.5), dice.one_of([True, False])
    n = dice.integer(2, 12) if is_free else 2
    singlet = dice.one_of([None, None, exact.degenerate(Fraction(3, 4))], [_field(dice)])

    def channel(index: int) -> exact.Formula:
        def G(m: Context, z: Real, zbar: Real) -> Real:
            u, v = z ** m.convert(2 * delta), (1 - z) ** m.convert(2 * delta)
            if is_free:
                channels = [1 + (u / v + u) / n, (u / v + u) / 2, (u / v - u) / 2]
            else:
                channels = [(1 / v + v) / 2, u * u / (2 * v), (1 / v - v) / 2]
            return channels[index] * (singlet.G(m, z, zbar) if singlet else 1)

        return G

    if is_free:
        gaps = [2 * delta, 2 * delta, 2 * delta + 1]
    else:
        gaps = [Fraction(2), 4 * delta, Fraction(1)]
    name = f"O({n}) {'free' if is_free else 'vertex'}({float(delta)})"
    if singlet:
        gaps[0] = min(gaps[0], singlet.gap)
        name += f" * {singlet.name}"
    each_channel: list[Json] = [
        {
            "delta": delta + (singlet.delta if singlet else 0),
            "gap": gaps[index],
            "low": "1" if index == 0 else "0",
            "weight": row,
            "anchors": _anchors(channel(index), dice.anchor()),
        }
        for index, row in enumerate(o_n_crossing(n))
    ]
    truth = np.array([_values(channel(index), LINE) for index in range(3)])
    return Trial(name, Problem(**each_channel[0], partner=each_channel[1:]), LINE, truth)


def mixed(dice: Dice) -> Trial:
    """<abba> and <aabb>, for the vertex operators cos(aX) and cos(bX), crossed as in (8.2)."""
    a, b = dice.number(0.2, 1), dice.number(0.2, 1) + Fraction(1, 200)

    def aabb(m: Context, z: Real, zbar: Real) -> Real:
        return m.cosh(m.convert(2 * a * b) * m.log(1 - z))

    def abba(m: Context, z: Real, zbar: Real) -> Real:
        weight = z ** m.convert(a * a + b * b) / (1 - z) ** m.convert(2 * b * b)
        return weight * aabb(m, 1 - z, 1 - z)

    problem = Problem(
        delta=b * b,
        gap=(a - b) ** 2,
        anchors=_anchors(abba, dice.anchor()),
        low="0",
        weight=f"z^{spell(a * a + b * b)} / (1 - z)^(2*delta)",
        partner=Problem(a * b, 2, _anchors(aabb, dice.anchor())),
    )
    truth = np.array([_values(abba, LINE), _values(aabb, LINE)])
    return Trial(f"vertices({float(a)}, {float(b)})", problem, LINE, truth)


def _partition_function(dice: Dice, known: partition_functions.Partition) -> Trial:
    m = mp(DIGITS)
    anchor = dice.number(1.15, 1.3)  # which is z from 0.25 to 0.35
    problem = known.problem.but(anchors={anchor: f"{float(known.Z(m, m.convert(anchor))):.15e}"})
    truth = np.array([[float(known.Z(m, m.mpf(t))) for t in IM_TAU]])
    return Trial(known.name, problem, IM_TAU, truth)


def _torus(dice: Dice) -> partition_functions.Partition:
    boson = partition_functions.boson_torus(dice.number(1.4, 4))
    return dice.one_of([boson, boson, partition_functions.minimal_torus(dice.integer(3, 9))])


def tori(dice: Dice) -> Trial:
    """Compact bosons and minimal models."""
    return _partition_function(dice, _torus(dice))


def products_of_tori(dice: Dice) -> Trial:
    """Two of those at once, which have many light states."""
    return _partition_function(dice, partition_functions.product(_torus(dice), _torus(dice)))


def annuli(dice: Dice) -> Trial:
    """Compact bosons between two Dirichlet boundaries."""
    known = partition_functions.boson_annulus(dice.number(0.8, 4), dice.one_of([0], [0, 1]))
    return _partition_function(dice, known)


def _plane_field(dice: Dice) -> Correlator:
    field = _field_in_the_plane(dice)
    light = exact.degenerate(Fraction(3, 4))
    return dice.one_of([field] * 5 + [exact.product(field, light)])


def plane(dice: Dice) -> Trial:
    """Points within 0.36 of z = 1/2, given the scalar gap and the least twist."""
    known = _plane_field(dice)
    return _identical(dice, known, PLANE, scalar_gap=known.scalar_gap, twist=known.twist)


def plane_without_spins(dice: Dice) -> Trial:
    """The same correlators, given only what the line needs."""
    return _identical(dice, _plane_field(dice), PLANE)


FAMILIES: dict[str, Callable[[Dice], Trial]] = {
    "unitary": unitary,
    "non-unitary": non_unitary,
    "negative dimensions": negative_dimensions,
    "thermal": thermal,
    "thermal, unannounced": thermal_unannounced,
    "products": products,
    "low terms": low_terms,
    "logarithms": logarithms,
    "mixed": mixed,
    "O(n)": o_n,
    "tori": tori,
    "products of tori": products_of_tori,
    "annuli": annuli,
    "plane": plane,
    "plane, without spins": plane_without_spins,
}
OFF_LINE = ("plane", "plane, without spins")  # only the spectral method reaches their points


@cache
def trial(family: str, which_set: int, index: int) -> Trial:
    """Member `index` of a family, in the set DESIGN or SCORE."""
    return FAMILIES[family](Dice(which_set, index))
