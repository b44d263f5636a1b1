"""Section 4 of arXiv:2604.18686: Tables 1 to 6, a*, gamma(s), and the lessons drawn from them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Polynomial

from refcft._base.types import Array
from refcft.oracles.cases import case
from refcft.plots import png
from refcft.plots import smoothness as plots
from refcft.smoothness import (
    Measurement,
    Profile,
    chebyshev,
    curvature,
    deformations,
    gamma,
    precise,
    sobolev1,
    sobolev2,
)
from refcft.smoothness.deformations import Family
from refcft.smoothness.sums import value_or_nan
from refcft.solvers.loss import relative_error
from validation.claims import CONCLUSION, MISPRINT, NUMBER, Claim, percent

SEMINORMS = {"sobolev1": sobolev1, "sobolev2": sobolev2}
SYMBOLS = {"sobolev1": "[H]_1", "sobolev2": "[H]_2"}
GRID_ERROR = 0.005  # relative; allowed for the paper's grid of 5,000 points
SECOND_ROUTE_DIGITS = 6  # a thousand times finer than GRID_ERROR
A_FEW_PERCENT = 0.1
CUTOFF = 0.05  # of the curvature, where the paper needs one
Z = np.linspace(0.005, 0.5, 100)  # where correlators are compared

SEMINORM_CODE = "refcft/smoothness/seminorms.py"
SPECTRUM_CODE = "refcft/smoothness/chebyshev.py"
CURVATURE_CODE = "refcft/smoothness/curvature.py"
FAMILY_CODE = "refcft/smoothness/deformations.py"
SEMINORM_TEST = "test_the_two_routes_agree_along_the_papers_families"
SPECTRUM_TEST = "test_the_spectrum_of_a_power_has_no_aliasing"
MINIMUM_TEST = "test_minima_along_a_deformation"


@dataclass
class PrintedTable:
    """One of Tables 1 to 5: the seminorms as printed at some a, and the family that they are of."""

    section: str
    name: str
    make_family: Callable[[], Family]
    a: list[float]
    printed: dict[str, list[float]]
    printed_minima: str = "nearer"

    @cached_property
    def family(self) -> Family:
        """H + a * direction."""
        return self.make_family()

    @cached_property
    def member(self) -> Callable[[float], Profile]:
        """The function from a to the profile of that member."""
        return self.family.profiles()

    @cached_property
    def parabolas(self) -> dict[str, Polynomial]:
        """Each seminorm as a function of a."""

        def parabola(seminorm: Callable[[Profile], Measurement]) -> Polynomial:
            return Polynomial(deformations.quadratic(lambda a: seminorm(self.member(a))))

        return {name: parabola(seminorm) for name, seminorm in SEMINORMS.items()}

    @cached_property
    def second_route(self) -> dict[str, Polynomial]:
        """The same parabolas, from the trapezoidal rule in mpmath."""
        family = self.family
        functions = [
            lambda z: float(family.H(np.array(float(z)))),
            lambda z: float(family.direction(np.array(float(z)))),
        ]
        gap = family.base.unanchored.gap
        parabolas = {}
        for name, matrix in precise.seminorm_matrices(functions, gap, SECOND_ROUTE_DIGITS).items():
            M = np.array(matrix, float)
            parabolas[name] = Polynomial([M[0, 0], 2 * M[0, 1], M[1, 1]])
        return parabolas

    def routes_agree(self, name: str) -> bool:
        """Whether both routes give one value of a seminorm at each printed a."""
        a = np.array(self.a)
        ratios = self.parabolas[name](a) / self.second_route[name](a)
        return bool(abs(ratios - 1).max() < 10.0**-SECOND_ROUTE_DIGITS)

    def printed_over_ours(self, name: str) -> Array:
        """The ratio at each printed a."""
        return np.array(self.printed[name]) / self.parabolas[name](np.array(self.a))

    def reproduces(self, name: str) -> Array:
        """Whether each printed value of a seminorm is within GRID_ERROR of ours."""
        return abs(self.printed_over_ours(name) - 1) < GRID_ERROR


def _table_1(name: str, delta: str) -> PrintedTable:
    return PrintedTable(
        "I 4.3.1",
        name,
        lambda: deformations.polynomial(case("gff-boson", delta=delta)),
        a=[-500, -100, 0, 100, 500],
        printed={
            "sobolev1": [7.522, 2.044, 2.273, 3.143, 13.01],
            "sobolev2": [0.7867, 0.217, 0.180, 0.187, 0.636],
        },
    )


TABLE_1_AS_LABELLED = _table_1("Table 1 at the printed Delta = 0.8", "0.8")
TABLE_1 = _table_1("Table 1 at Delta = 0.4", "0.4")
TABLE_2 = PrintedTable(
    "I 4.3.2",
    "Table 2",
    lambda: deformations.polynomial(case("minimal", m=5)),
    a=[-100, -10, 0, 10, 100],
    printed={
        "sobolev1": [0.1921, 0.09178, 0.1072, 0.128, 0.5538],
        "sobolev2": [0.01887, 0.005487, 0.005712, 0.006279, 0.02679],
    },
)
TABLE_4 = PrintedTable(
    "I 4.3.3",
    "Tables 3 and 4",
    lambda: deformations.linear(m=3),
    a=[-75, -57.033, -45, -25, -10, 0, 5, 10, 50, 75],
    printed={
        "sobolev1": [4.316, 3.473, 2.998, 2.369, 2.029, 1.864, 1.801, 1.750, 1.791, 2.222],
        "sobolev2": [
            0.4425, 0.3761, 0.3486, 0.3331, 0.3462, 0.3667, 0.3805, 0.3967, 0.6107, 0.8211
        ],
    },
    printed_minima="-25 against 25",
)  # fmt: skip
TABLE_5 = PrintedTable(
    "I 4.3.3",
    "Table 5",
    lambda: deformations.linear(m=5),
    a=[-75, -62.279, -45, -25, -10, 0, 5, 10, 50, 75],
    printed={
        "sobolev1": [3.345, 3.113, 2.825, 2.532, 2.340, 2.225, 2.172, 2.121, 1.811, 1.704],
        "sobolev2": [
            0.2955, 0.2806, 0.2637, 0.2487, 0.2406, 0.2368, 0.2354, 0.2342, 0.2362, 0.2475
        ],
    },
    printed_minima="25 against 100",
)  # fmt: skip
TABLES = [TABLE_1, TABLE_2, TABLE_4, TABLE_5]


class LeastCurvature(NamedTuple):
    """A row of Table 6. The paper uses its cutoff of 0.05 where the integral diverges without."""

    m: str
    cutoff: str
    a: float
    K: str


TABLE_6 = [
    LeastCurvature("3", "0", -23.5, "0.209053"),
    LeastCurvature("5", "0", -2.6, "0.147764"),
    LeastCurvature("-3.2", "0", -0.3, "3.47993"),
    LeastCurvature("23", "0.05", -81.5, "0.0174311"),
    LeastCurvature("-23", "0.05", 247.7, "0.0637875"),
]


def claims() -> Iterator[Claim]:
    """The rows, in the order of the paper."""
    yield _a_star()
    yield from _printed_sobolev1()
    yield from _printed_sobolev2()
    yield from _minima_of_the_seminorms()
    yield from _spectra()
    yield from _table_6()
    yield _extreme_deformations()
    yield _moving_anchor()


def _a_star() -> Claim:
    printed = ["-57.033", "-55.0473", "-62.279"]
    ours = [deformations.a_star(m) for m in (3, 4, 5)]
    return Claim(
        "I 4.2",
        "a* for m = 3, 4 and 5, (4.15)",
        ", ".join(printed),
        ", ".join(f"{a:.6f}" for a in ours),
        "every printed digit",
        [f"{a:.6g}" for a in ours] == printed,
        code=FAMILY_CODE,
        test="test_a_star",
    )


# Tables 1 to 5.


def _seminorm_row(
    table: PrintedTable, name: str, finding: str = "", fault: str = "", evidence: bool = False
) -> Claim:
    """One seminorm of one table. A finding needs its `evidence`, and the second route."""
    ratios = table.printed_over_ours(name)
    return Claim(
        table.section,
        f"{table.name}: {SYMBOLS[name]} at every printed a",
        f"{table.printed[name][table.a.index(0)]} at a = 0",
        f"{table.parabolas[name](0):.7f}; printed / ours {ratios.min():.4f} to {ratios.max():.4f}",
        f"{percent(GRID_ERROR)}, for the paper's grid of 5,000 points",
        bool(table.reproduces(name).all()),
        finding,
        evidence and table.routes_agree(name),
        fault=fault,
        hindsight=True,
        code=SEMINORM_CODE,
        test=SEMINORM_TEST,
    )


def _printed_sobolev1() -> Iterator[Claim]:
    yield _seminorm_row(
        TABLE_1_AS_LABELLED,
        "sobolev1",
        "the table is of Delta = 0.4",
        MISPRINT,
        evidence=bool(TABLE_1.reproduces("sobolev1").all()),
    )
    yield _seminorm_row(TABLE_1, "sobolev1")
    yield _seminorm_row(TABLE_2, "sobolev1")

    at_a_star = np.array(TABLE_4.a) == -57.033
    right = TABLE_4.reproduces("sobolev1")
    too_high = TABLE_4.printed_over_ours("sobolev1") > 1
    yield _seminorm_row(
        TABLE_4,
        "sobolev1",
        "the printed values are right at a*, where the z^(1/4) endpoint drops out, "
        "and too high wherever they miss",
        NUMBER,
        evidence=bool(right[at_a_star].all() and too_high[~right].all()),
    )
    yield _seminorm_row(TABLE_5, "sobolev1")


def _printed_sobolev2() -> Iterator[Claim]:
    for table in TABLES:
        yield _seminorm_row(
            table,
            "sobolev2",
            "no printed value is that of (4.6), which two independent quadratures agree on",
            NUMBER,
            evidence=not table.reproduces("sobolev2").any(),
        )


def _minima_of_the_seminorms() -> Iterator[Claim]:
    for table in (TABLE_1, TABLE_2):
        yield _minima_row(table)
    for table in (TABLE_4, TABLE_5):
        yield _minima_row(
            table, finding="With converged integrals, its minimum is the farther one."
        )


def _minima_row(table: PrintedTable, finding: str = "") -> Claim:
    least = {name: _vertex(parabola) for name, parabola in table.parabolas.items()}
    confirmed = False
    if finding:  # it must hold by the second route too
        again = {name: _vertex(parabola) for name, parabola in table.second_route.items()}
        confirmed = abs(again["sobolev2"]) > abs(again["sobolev1"])
    figure = plots.along(
        {name: partial(_exactly, parabola) for name, parabola in table.parabolas.items()},
        {name: (a, table.parabolas[name](a)) for name, a in least.items()},
        {name: (table.a, values) for name, values in table.printed.items()},
    )
    return Claim(
        table.section,
        f"{table.name}: the minimum of [H]_2 is nearer a = 0 than that of [H]_1",
        table.printed_minima,
        f"{least['sobolev2']:.1f} against {least['sobolev1']:.1f}",
        "none: both are exact parabolas",
        abs(least["sobolev2"]) < abs(least["sobolev1"]),
        finding,
        confirmed,
        fault=CONCLUSION if finding else "",
        headline="The seminorm [H]_2 comes nearer the CFT than [H]_1" if table is TABLE_5 else "",
        code=SEMINORM_CODE,
        test=SEMINORM_TEST,
        figure=png(figure),
        title=f"{table.name}: the seminorms along the deformation",
        caption="The lines are the integrals (4.5) and (4.6), and the squares are the paper's "
        "values. The conformal correlator is at a = 0.",
    )


def _vertex(parabola: Polynomial) -> float:
    return float(parabola.deriv().roots()[0])


def _exactly(parabola: Polynomial, a: float) -> Measurement:
    return Measurement(float(parabola(a)), 0)


# The Chebyshev spectra.


def _gamma(spectrum: tuple[Array, Array], s: float) -> float:
    return value_or_nan(partial(gamma, spectrum), s)


def _spectra() -> Iterator[Claim]:
    spectra = {a: chebyshev(TABLE_1.member(a)) for a in (0, -100, 100)}
    orders = np.linspace(1, 2, 21)
    undeformed, minus, plus = ([_gamma(each, s) for s in orders] for each in spectra.values())
    yield Claim(
        "I 4.3.1",
        "At Delta = 0.4, gamma(s) is lower at a = 0 than at a = +-100, for s = 1, 1.05, ..., 2",
        "Fig. 1",
        f"at s = {orders[10]}: {undeformed[10]:.3f} against {minus[10]:.3f} and {plus[10]:.3f}",
        "the order alone",
        bool(np.all(undeformed < np.minimum(minus, plus))),
        code=SPECTRUM_CODE,
        test=SPECTRUM_TEST,
        figure=png(plots.spectrum({f"$a = {a}$": each for a, each in spectra.items()})),
        title="The Chebyshev spectrum of the free boson, and of two deformations",
        caption="Delta = 0.4, with the deformation (4.10). Left: the coefficients of (4.7). "
        "Right: their growth rate (4.8), whose rise beyond s = 2 comes from cutting the sums.",
    )

    plateau = np.array([_gamma(spectra[0], s) for s in (4, 6, 8)])
    yield Claim(
        "I 4.3.1",
        "There gamma(s) levels off near 14: it is near 14 at s = 4, 6 and 8",
        "around 14",
        ", ".join(f"{each:.2f}" for each in plateau) + "; it cannot pass log(1 + 1000^2) = 13.82",
        "within 1",
        bool(np.all(abs(plateau - 14) < 1)),
        hindsight=True,
        code=SPECTRUM_CODE,
        test="test_gamma_of_one_polynomial",
    )

    for m, table in ((3, TABLE_4), (5, TABLE_5)):
        at_a_star = _gamma(chebyshev(table.member(deformations.a_star(m))), 1.5)
        at_zero = _gamma(chebyshev(table.member(0)), 1.5)
        yield Claim(
            "I 4.3.3",
            f"For m = {m} the Chebyshev spectrum prefers a* to a = 0: gamma(1.5) is lower there",
            "Figs. 3 and 6",
            f"{at_a_star:.3f} against {at_zero:.3f}",
            "the order alone",
            at_a_star < at_zero,
            code=SPECTRUM_CODE,
            test=SPECTRUM_TEST,
        )


# The curvature.


class Smoothest(NamedTuple):
    """The member of (4.12) that has the least curvature.

    a: where it is.
    K: the curvature at the nearest multiple of 0.1, which is how Table 6 scans a.
    departure: its relative error (2.8) against the member at a = 0, at the points Z.
    """

    a: float
    K: float
    departure: Array


@cache
def _smoothest(m: str, z0: str, cutoff: str) -> Smoothest:
    family = deformations.linear(m, z0)
    member = family.profiles()

    def K(a: float) -> Measurement:
        return curvature(member(a), cutoff)

    least = deformations.minimum(K, reach=5000)
    if least is None:
        raise ArithmeticError(f"the curvature has no minimum for m = {m}")
    a = least[0]
    G, deformed = 1 + member(0)(Z), 1 + member(a)(Z)
    return Smoothest(a, value_or_nan(K, round(a, 1)), relative_error(deformed, G))


def _table_6() -> Iterator[Claim]:
    largest = []
    for row in TABLE_6:
        ours = _smoothest(row.m, deformations.Z0, row.cutoff)
        largest.append(abs(ours.departure).max())
        yield Claim(
            "I 4.4",
            f"Table 6, m = {row.m}: the least curvature, integrated from z = {row.cutoff}",
            f"K = {row.K} at a = {row.a}",
            f"K = {ours.K:.7g} at a = {ours.a:.1f}; between steps of 0.1, at a = {ours.a:.3f}",
            "every printed digit",
            round(ours.a, 1) == row.a and f"{ours.K:.6g}" == row.K,
            code=CURVATURE_CODE,
            test=MINIMUM_TEST,
        )
    yield Claim(
        "I 4.4",
        "Up to z = 1/2, those five minima differ from the free boson by a few percent at most",
        "Fig. 7",
        ", ".join(map(percent, largest)),
        f"{percent(A_FEW_PERCENT)}, the most that 'a few' can mean",
        max(largest) < A_FEW_PERCENT,
        hindsight=True,
        headline="Least curvature comes within a few percent of the free boson",
        code=CURVATURE_CODE,
        test=MINIMUM_TEST,
    )


# The lessons of section 4.5.


def _extreme_deformations() -> Claim:
    def measures(table: PrintedTable, a: float) -> Array:
        profile = table.member(a)
        seminorms = [parabola(a) for parabola in table.parabolas.values()]
        diverges = curvature(table.member(0)).value is None
        K = value_or_nan(partial(curvature, profile), CUTOFF if diverges else 0)
        return np.array([*seminorms, K, _gamma(chebyshev(profile), 1.5)])

    ratios = [measures(table, a) / measures(table, 0) for table in TABLES for a in (-500, 500)]
    least = np.min(ratios, axis=0)
    return Claim(
        "I 4.5",
        "In the families of Tables 1 to 5, [H]_1, [H]_2, the curvature and "
        "gamma(1.5) are all larger at a = +-500 than at a = 0",
        "under extreme deformation, all four single out the conformal correlator",
        "the least ratios are " + ", ".join(f"{each:.3g}" for each in least),
        "the order alone; 500 is the paper's largest a, and its cutoff is used where K diverges",
        bool(np.all(least > 1)),
        code=FAMILY_CODE,
        test=MINIMUM_TEST,
    )


def _moving_anchor() -> Claim:
    smoothest = {z0: _smoothest("3", z0, "0") for z0 in ("0.4", "0.3", "0.2", "0.1")}
    largest = {z0: abs(each.departure).max() for z0, each in smoothest.items()}
    curves = {f"$z_0 = {z0}$, $a = {each.a:.1f}$": each.departure for z0, each in smoothest.items()}
    return Claim(
        "I 4.5",
        "For m = 3, the member of least curvature is farther from the boson with the anchor at "
        "0.1 than at 0.3",
        "Fig. 8",
        ", ".join(f"{percent(error)} at {z0}" for z0, error in largest.items()),
        "the order alone, of the largest difference up to z = 1/2",
        largest["0.1"] > largest["0.3"],
        code=CURVATURE_CODE,
        test=MINIMUM_TEST,
        figure=png(plots.departures(Z, curves)),
        title="The least curvature, for four anchors",
        caption="The member of (4.12) at m = 3 that has the least curvature, against the free "
        "boson. Each curve passes through zero at its anchor.",
    )
