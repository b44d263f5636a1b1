"""Section 4 of arXiv:2604.18686: Tables 1 to 6, a*, gamma(s) and Fig. 8."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from refcft.oracles.cases import case
from refcft.plots import panels, png
from refcft.plots import smoothness as plots
from refcft.smoothness import (
    Estimate,
    Profile,
    chebyshev,
    curvature,
    deformations,
    gamma,
    sobolev1,
    sobolev2,
)
from refcft.solvers.loss import relative_error
from validation.claims import Claim, percent
from validation.claims.oracle import REFERENCE

LINEAR_A = [-75, -45, -25, -10, 0, 5, 10, 50, 75]
TABLES: dict[str, tuple] = {  # name: section, values of a, printed [H]_1, printed [H]_2
    "table1_Delta_0.4": (
        "4.3.1 Table 1 at Delta = 0.4",
        [-500, -100, 0, 100, 500],
        [7.522, 2.044, 2.273, 3.143, 13.01],
        [0.7867, 0.217, 0.180, 0.187, 0.636],
    ),
    "table2_m5": (
        "4.3.2 Table 2",
        [-100, -10, 0, 10, 100],
        [0.1921, 0.09178, 0.1072, 0.128, 0.5538],
        [0.01887, 0.005487, 0.005712, 0.006279, 0.02679],
    ),
    "table4_m3": (
        "4.3.3 Tables 3 and 4",
        [*LINEAR_A, -57.033],
        [4.316, 2.998, 2.369, 2.029, 1.864, 1.801, 1.750, 1.791, 2.222, 3.473],
        [0.4425, 0.3486, 0.3331, 0.3462, 0.3667, 0.3805, 0.3967, 0.6107, 0.8211, 0.3761],
    ),
    "table5_m5": (
        "4.3.3 Table 5",
        [*LINEAR_A, -62.279],
        [3.345, 2.825, 2.532, 2.340, 2.225, 2.172, 2.121, 1.811, 1.704, 3.113],
        [0.2955, 0.2637, 0.2487, 0.2406, 0.2368, 0.2354, 0.2342, 0.2362, 0.2475, 0.2806],
    ),
}
TABLE_6 = [  # m, cutoff, a, K
    ("3", 0, -23.5, "0.209053"),
    ("5", 0, -2.6, "0.147764"),
    ("-3.2", 0, -0.3, "3.47993"),
    ("23", 0.05, -81.5, "0.0174311"),
    ("-23", 0.05, 247.7, "0.0637875"),
]
GRID_ERROR = 0.005, "0.5%, for the paper's grid of 5,000 points"
Z = np.linspace(0.005, 0.5, 100)


@cache
def family(table: str) -> Callable[[float], Profile]:
    if table.startswith("table1"):
        return deformations.polynomial(case("gff-boson", delta=table[-3:])).profiles()
    if table == "table2_m5":
        return deformations.polynomial(case("minimal", m=5)).profiles()
    return deformations.linear(table[-1]).profiles()


@cache
def parabola(table: str, measure: Callable[[Profile], Estimate]) -> np.polynomial.Polynomial:
    return np.polynomial.Polynomial(deformations.quadratic(lambda a: measure(family(table)(a))))


def confirmed(table: str, measure: Callable[[Profile], Estimate]) -> bool:
    """Whether our coefficients are those of the independent implementation, to its 8 digits."""
    stored = REFERENCE["smoothness"][table][f"H{measure.__name__[-1]}_quadratic"]
    return all(
        float(f"{c:.7e}") == s for c, s in zip(parabola(table, measure).coef, stored, strict=True)
    )


def claims() -> Iterator[Claim]:
    for group in (_seminorms, _minima, _chebyshev, _curvature, _moving_anchor):
        yield from group()


def _seminorms() -> Iterator[Claim]:
    def row(table: str, like: str, measure: Callable, finding: str, title: str = "") -> Claim:
        (place, a, *printed), which = TABLES[like], int(measure.__name__[-1])
        section, name = place.split(" ", 1)
        ratios = printed[which - 1] / parabola(table, measure)(np.array(a))
        return Claim(
            f"I {section}",
            f"{title or name}: [H]_{which}",
            f"{printed[which - 1][a.index(0)]} at a = 0",
            f"{parabola(table, measure)(0):.7f}; "
            f"printed / ours {min(ratios):.4f} to {max(ratios):.4f}",
            GRID_ERROR[1],
            max(abs(ratios - 1)) < GRID_ERROR[0],
            finding,
            confirmed(table, measure),
        )

    yield row(
        "table1_Delta_0.8",
        "table1_Delta_0.4",
        sobolev1,
        "the table is of Delta = 0.4",
        "Table 1 at the printed Delta = 0.8",
    )
    for table in TABLES:
        endpoint = (
            "the printed values are too high, except at a* where the z^(1/4) endpoint drops out"
        )
        yield row(table, table, sobolev1, endpoint * (table == "table4_m3"))
        yield row(table, table, sobolev2, "the printed values are not those of (4.6)")

    stars = [deformations.a_star(m) for m in (3, 4, 5)]
    yield Claim(
        "I 4.2",
        "a* for m = 3, 4 and 5, (4.15)",
        "-57.033, -55.0473, -62.279",
        ", ".join(f"{a:.6f}" for a in stars),
        "every printed digit",
        [f"{a:.6g}" for a in stars] == ["-57.033", "-55.0473", "-62.279"],
    )


def _minima() -> Iterator[Claim]:
    for table, (place, *_) in TABLES.items():
        section, name = place.split(" ", 1)
        curves = {each.__name__: parabola(table, each) for each in (sobolev1, sobolev2)}
        least = {key: float(curve.deriv().roots()[0]) for key, curve in curves.items()}
        along = {key: lambda a, curve=curve: Estimate(curve(a), 0) for key, curve in curves.items()}
        yield Claim(
            f"I {section}",
            f"{name}: the minimum of [H]_2 is nearer a = 0 than that of [H]_1",
            {"table4_m3": "-25 against 25", "table5_m5": "25 against 100"}.get(table, "nearer"),
            f"{least['sobolev2']:.1f} against {least['sobolev1']:.1f}",
            "none: both are exact parabolas",
            abs(least["sobolev2"]) < abs(least["sobolev1"]),
            "with converged integrals it is farther" * (table in ("table4_m3", "table5_m5")),
            confirmed(table, sobolev1) and confirmed(table, sobolev2),
            figure=png(plots.along(along, {k: (a, curves[k](a)) for k, a in least.items()})),
        )


def _chebyshev() -> Iterator[Claim]:
    spectra = [chebyshev(family("table1_Delta_0.4")(a)) for a in (0, -100, 100)]
    values = np.array([[gamma(each, s).value for each in spectra] for s in (1, 1.5, 2, 4)])
    yield Claim(
        "I 4.3.1",
        "At Delta = 0.4, gamma(s) is lower at a = 0 than at a = +-100 for s from 1 to 2, "
        "and levels off near 14",
        "Fig. 1",
        f"at s = 1.5: {values[1, 0]:.3f} against {values[1, 1]:.3f} and {values[1, 2]:.3f}; "
        f"gamma(4) = {values[3, 0]:.2f}",
        "the order at s = 1, 1.5 and 2; within 1 of 14",
        (values[:3].argmin(axis=1) == 0).all() and abs(values[3, 0] - 14) < 1,
        figure=png(plots.spectrum(*spectra[0])),
    )
    for m, table in (3, "table4_m3"), (5, "table5_m5"):
        pair = [gamma(chebyshev(family(table)(a)), 1.5).value for a in (deformations.a_star(m), 0)]
        yield Claim(
            "I 4.3.3",
            f"For m = {m} the Chebyshev spectrum prefers a* to a = 0",
            "Figs. 3 and 6",
            "gamma(1.5) = {:.3f} against {:.3f}".format(*np.array(pair)),
            "the order alone",
            np.less(*np.array(pair, float)),
        )


def _least_curvature(m: str, z0: str, cutoff: float) -> tuple[float, Callable, np.ndarray]:
    """The a of least K, K along the family, and the error (2.8) of that member against a = 0."""
    members = deformations.linear(m, z0)
    profiles = members.profiles()

    def K(a: float) -> Estimate:
        return curvature(profiles(a), cutoff)

    a, _ = deformations.minimum(K, reach=5000) or (np.nan, np.nan)
    G = 1 + members.H(Z)
    return a, K, relative_error(G + a * members.direction(Z), G)


def _curvature() -> Iterator[Claim]:
    errors = []
    for m, cutoff, printed_a, printed_K in TABLE_6:
        a, K, error = _least_curvature(m, deformations.Z0, cutoff)
        errors.append(abs(error).max())
        on_grid = K(round(a, 1)).value
        yield Claim(
            "I 4.4",
            f"Table 6, m = {m}: the least curvature" + f", from z = {cutoff}" * bool(cutoff),
            f"K = {printed_K} at a = {printed_a}",
            f"K = {on_grid:.7g} at a = {round(a, 1)}; between steps of 0.1, at a = {a:.3f}",
            "every printed digit",
            round(a, 1) == printed_a and f"{on_grid:.6g}" == printed_K,
        )
    yield Claim(
        "I 4.4",
        "Those minima differ from a = 0 by a few percent",
        "Fig. 7",
        ", ".join(map(percent, errors)),
        "10%, the most that 'a few' can mean",
        max(errors) < 0.1,
    )


def _moving_anchor() -> Iterator[Claim]:
    figure, [panel] = panels()
    largest = []
    for z0 in ("0.4", "0.3", "0.2", "0.1"):
        a, _, error = _least_curvature("3", z0, 0)
        largest.append(abs(error).max())
        panel.plot(Z, 100 * error, label=f"anchor {z0}, a = {a:.1f}")
    panel.set(xlabel="z", ylabel="least curvature against a = 0, %")
    panel.legend()
    yield Claim(
        "I 4.5",
        "For m = 3, the member of least curvature is farther from the boson with the anchor at "
        "0.1 than at 0.3",
        "Fig. 8",
        "largest error " + ", ".join(map(percent, largest)) + " at 0.4, 0.3, 0.2 and 0.1",
        "the order alone",
        largest[3] > largest[1],
        figure=png(figure),
    )
