"""The smoothness measures. Run as a script, this file measures the coverage of their errors:

python tests/test_smoothness.py FIRST_SEED COUNT
"""

import math
import sys
from collections import Counter
from dataclasses import dataclass
from types import SimpleNamespace

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import elementwise_grad
from hypothesis import given, settings
from hypothesis import strategies as st

from refcft import CATALOG, case, diagnose, reconstruct
from refcft._base.precision import mp
from refcft._base.quadrature import panel_rule
from refcft.golden.vector import vectors
from refcft.smoothness import (
    Profile,
    chebyshev,
    curvature,
    deformations,
    gagliardo,
    gamma,
    precise,
    sobolev1,
    sobolev2,
)
from validation.claims import smoothness as rows
from validation.claims.oracle import REFERENCE

few = settings(max_examples=5)
GRID = np.linspace(0.01, 0.9, 90)
INTEGRALS = ("sobolev1", "sobolev2", "curvature")


def covers(measurement, truth, rtol):
    """The error reaches the truth, and is no larger than it need be."""
    return abs(measurement.value - truth) <= measurement.error < rtol * abs(truth)


def holds(found, name, truth):
    return abs(found[name] - truth) <= found["errors"][name]


# The measures, against second routes.


@pytest.mark.parametrize(
    ("table", "key"),
    [(rows.TABLE_1, "table1_Delta_0.4"), (rows.TABLE_2, "table2_m5"), (rows.TABLE_4, "table4_m3")],
)
def test_the_two_routes_agree_along_the_papers_families(table, key):
    stored = REFERENCE["smoothness"][key]
    for name, parabola in table.parabolas.items():
        assert table.routes_agree(name)
        assert [float(f"{c:.7e}") for c in parabola.coef] == stored[f"H{name[-1]}_quadratic"]
    a, _ = chebyshev(table.member(0))
    for n, value in stored["chebyshev_at_a_0"].items():
        assert a[int(n)] == pytest.approx(value, rel=1e-4 if n == "100" else 1e-7)  # as stored


def test_the_second_route_against_a_closed_form():
    """With x = sin^2(theta), [x]_2 is a sum of products of Beta functions."""
    m = mp(30)

    def moment(sines, cosines):
        return m.beta(m.mpf(3) / 4 + m.mpf(sines) / 2, m.mpf(5) / 4 + m.mpf(cosines) / 2) / 2

    exact = 4 / m.pi * (moment(2, 0) * moment(0, 2) + moment(1, 1) ** 2) / 4  # z = x / 2
    assert abs(precise.sobolev2_of_power(1, digits=16) / exact - 1) < 1e-16
    assert covers(sobolev2(lambda z: z), float(exact), 1e-11)


def test_the_golden_values_of_sobolev2_by_the_second_route():
    golden = [vector for vector in vectors() if vector.id.startswith("smoothness/sobolev2/")]
    assert len(golden) == 4
    for vector in golden:
        value = float(precise.sobolev2_of_power(vector.input["p"], digits=10))
        assert value == pytest.approx(float(vector.output[0]), rel=5e-10)  # ten digits are stored


def test_the_second_route_fails_where_it_cannot_reach_its_digits():
    with pytest.raises(ArithmeticError, match="not analytic"):
        precise.seminorm_matrices([lambda z: z * abs(z - 0.3)], power=1, digits=8)


def test_a_star():
    for m, stored in REFERENCE["a_star"].items():
        assert deformations.a_star(m) == pytest.approx(float(stored), rel=1e-13)


@few
@given(st.floats(0.01, 0.99))
def test_gagliardo_of_a_line(s):
    assert covers(gagliardo(lambda z: 2 * z, s), 2 / ((2 - 2 * s) * (3 - 2 * s)), 1e-8)


def test_closed_forms():
    def catenary(z):
        return (math.tanh(z) / math.cosh(z) + math.atan(math.sinh(z))) / 2

    assert covers(sobolev1(lambda z: np.sqrt(2 * z)), 4 * math.log(2) - 2, 1e-9)
    assert covers(curvature(lambda z: 1 - np.sqrt(1 - z * z)), math.pi / 6, 1e-4)  # a unit circle
    assert covers(curvature(math.cosh, "0.1"), catenary(0.5) - catenary(0.1), 1e-7)
    # All the curvature of a steep parabola lies within 1e-5 of its vertex.
    assert covers(curvature(lambda z: 1e5 * (z - 0.3) ** 2), 8e5 / 3, 1e-9)


@few
@given(st.floats(0.1, 3))
def test_the_spectrum_of_a_power_has_no_aliasing(p):
    m = mp(30)
    a, errors = chebyshev(lambda z: z**p)
    p = m.mpf(p)
    for n in (0, 1, 7, 500, 1000):
        exact = m.gamma(2 * p + 1) / 8**p * m.rgamma(p + n + 1) * m.rgamma(p - n + 1)
        assert abs(a[n] - (2 if n else 1) * exact) <= errors[n] < 1e-11


def test_gamma_of_one_polynomial():
    spectrum = chebyshev(lambda z: np.polynomial.Chebyshev.basis(3)(4 * z - 1), 20)
    assert covers(gamma(spectrum, 1), math.log(10), 1e-9)
    with pytest.raises(ArithmeticError, match="smaller than their errors"):
        gamma(spectrum, 20)  # the weights then lift rounding above a_3


@few
@given(st.floats(0.2, 3), st.floats(0.1, 10), st.floats(-5, 5))
def test_seminorms_are_quadratic_and_blind_to_constants(p, scale, shift):
    H, other = Profile.of(lambda z: z**p), Profile.of(lambda z: np.sin(50 * z))
    for measure in (sobolev1, sobolev2):
        moved = measure(lambda z: scale * z**p + shift).value
        assert moved == pytest.approx(scale**2 * measure(H).value, rel=1e-8)
    c = deformations.quadratic(lambda a: sobolev1(H.plus(a, other)), 1)
    direct = sobolev1(lambda z: z**p + shift * np.sin(50 * z))
    assert direct.value == pytest.approx(c @ shift ** np.arange(3), rel=1e-7)


def test_a_large_dimension():
    m = mp(15)

    def integrand(z):
        _, slope, bend = m.diffs(lambda z: z**16 + (z / (1 - z)) ** 16, z, 2)
        return bend**2 / (1 + slope**2) ** 2.5

    found = diagnose(case("gff-boson", delta=8))
    assert holds(found, "curvature", m.quad(integrand, m.linspace(0.1, 0.5, 17)))
    assert found["errors"]["curvature"] < 1e-7


# Divergence, and what cannot be told.


@pytest.mark.parametrize("p", [0.25, 0.6, 2 / 3, 0.9, 1, 1.2, 1.5, 1.6, 2])
def test_curvature_diverges_between_two_thirds_and_three_halves(p):
    for H in (lambda z: z**p + z * z), (lambda z: (1 + z**p + z * z) - 1):  # the second is noisy
        assert (curvature(H).value is None) == (2 / 3 <= p <= 3 / 2 and p != 1)


@pytest.mark.parametrize(
    ("measure", "H"),
    [
        (curvature, lambda z: 1e-6 * z**0.6),  # it converges, but only below z = 1e-15
        (curvature, lambda z: z * z + 1e-3 * abs(z - 0.3)),
        (sobolev1, lambda z: z * (z > 0.3)),
        (chebyshev, lambda z: 1 / (z - 0.3)),
    ],
)
def test_no_number_is_given_for_what_cannot_be_told(measure, H):
    with pytest.raises(ArithmeticError):
        measure(H)


def test_a_feature_inside_the_interval_is_seen():
    """1 - c sin^2(phi), whose logarithm has the mean 2 log((1 + sqrt(1 - c)) / 2)."""
    c = 0.9999999
    a, errors = chebyshev(lambda z: np.log(1 + 4 * c * (4 * z * z - 2 * z)))
    assert abs(a[0] - 2 * math.log((1 + math.sqrt(1 - c)) / 2)) < errors[0] < 1e-9
    assert round(a[0], 6) == -1.385662


def test_a_feature_between_all_nodes_is_seen():
    width, centre = 1e-4, 0.2137
    a, _ = chebyshev(lambda z: np.exp(-(((z - centre) / width) ** 2)))
    area = width * math.sqrt(math.pi)
    assert a[0] == pytest.approx(area / math.sqrt(centre * (0.5 - centre)) / math.pi, rel=1e-6)


def test_the_command_reports_divergence(cli):
    data = cli("smoothness lee-yang --order 0.05 --json").data
    assert data["sobolev1"] is data["sobolev2"] is None and data["gagliardo"] > 0
    assert len(data["chebyshev"]) == 1001 and data["undetermined"] == {}
    assert "divergent" in cli("smoothness gff-boson --set delta=0.4").out


# Tables.


@pytest.mark.parametrize(
    ("name", "z"),
    [
        ("gff-boson", np.linspace(0.01, 0.9, 200)),
        ("gff-fermion", np.geomspace(1e-5, 0.6, 300)),
        ("ising2d-ssss", np.geomspace(1e-5, 0.6, 300)),
        ("ising2d-eeee", np.linspace(0.01, 0.9, 200)),
    ],
)
def test_a_table_gives_its_cases_values_within_the_errors(name, z):
    table, exact = diagnose(np.transpose([z, case(name).G(z)])), diagnose(name)
    for key in INTEGRALS:
        assert holds(table, key, exact[key]) and table["errors"][key] < 1e-3 * exact[key]


@pytest.mark.parametrize("saved_as", ["%.6f", "%.18e"])
def test_rounding_in_a_table_does_not_hide_a_divergence(saved_as, cli, tmp_path):
    G = case("minimal", m=4).G(GRID).round(6)
    np.savetxt(tmp_path / "table", np.transpose([GRID, G]), saved_as)
    found = cli("smoothness --json", tmp_path / "table").data
    assert found["curvature"] is None and "curvature" not in found["undetermined"]
    assert holds(found, "sobolev1", diagnose(case("minimal", m=4))["sobolev1"])


def test_a_table_too_coarse_for_a_measure_says_so():
    found = diagnose((GRID, case("ising2d-ssss").G(GRID).round(3)))
    assert found["curvature"] is None and "curvature" in found["undetermined"]
    assert "cannot tell" in repr(found) and len(repr(found).split("\n")) < 15


def test_a_table_with_another_low_part_needs_it(cli, refused, tmp_path):
    contact = case("ads2-contact")
    np.savetxt(tmp_path / "table", np.transpose([GRID, contact.G(GRID)]))
    assert "--low" in refused("smoothness", tmp_path / "table")
    found = cli("smoothness --json", tmp_path / "table", "--low", contact.unanchored.low).data
    assert holds(found, "sobolev1", diagnose(contact)["sobolev1"])
    assert round(found["sobolev1"], 4) == 0.3529


def test_a_long_table_keeps_a_narrow_feature():
    def H(z):
        return np.sqrt(z) + 1e-3 * np.exp(-(((z - 0.2137) / 3e-4) ** 2))

    z = np.linspace(0.001, 0.6, 30_000)
    assert diagnose((z, 1 + H(z)))["curvature"] == pytest.approx(curvature(H).value, rel=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("z,G\n0.25,1.5\n0.25,4.5\n", "a second G"),
        ("alpha_over_pi,G\n0.25,1.5\n1.5,4.5\n", "on the circle"),
        ("im_tau,G\n0.25,1.5\n0.5,4.5\n", "on the torus"),
        ("z,G\n0.25,1.5\n0.5,2.5\n", "must start at"),
        ("z,G\n0.05,1.5\n0.5,2.5\n", "add rows"),
    ],
)
def test_bad_tables(text, cause, refused, tmp_path):
    (tmp_path / "table").write_text(text)
    assert cause in refused("smoothness", tmp_path / "table")


# Inputs that have an error of their own.


def test_the_error_of_an_input_is_part_of_the_measures():
    """The same wrong curve, as a table with errors, a result and an approximate case."""
    boson = case("gff-boson", delta=1)
    truth = diagnose(boson)

    def off(z):
        return 0.02 * z**2 * (z - 0.3)

    def wrong_H(z, digits=None):
        return z**2 + (z / (1 - z)) ** 2 + off(z)

    class Result:
        problem, converged, z, zbar = boson.unanchored, True, GRID, GRID
        H, __call__ = staticmethod(wrong_H), None
        error_at = staticmethod(lambda z: abs(off(z)))

    approximate = SimpleNamespace(
        H=wrong_H,
        error=Result.error_at,
        entry=SimpleNamespace(error=True),
        unanchored=Result.problem,
    )
    table = {"z": GRID, "G": 1 + wrong_H(GRID), "error": abs(off(GRID))}
    for subject in (table, Result(), deformations.profile_of(approximate)):
        found = diagnose(subject)
        for key in INTEGRALS:
            assert holds(found, key, truth[key]) and found["errors"][key] < 0.1 * truth[key]
    assert not holds(diagnose(wrong_H), "sobolev1", truth["sobolev1"])


def test_a_result_folder(cli, tmp_path):
    reconstruct(case("gff-fermion"), method="kernel", output_dir=tmp_path)
    found = cli("smoothness --json", tmp_path).data
    truth = diagnose("gff-fermion")["sobolev1"]
    assert found["sobolev1"] == pytest.approx(truth, rel=0.01) and holds(found, "sobolev1", truth)


def test_a_band_does_not_decide_a_divergence_above_the_leading_power():
    """The spectral estimate has powers just above the gap of 1, which the Ising model lacks."""
    found = diagnose(reconstruct(case("ising2d-ssss"), method="spectral"))
    assert "curvature" in found["undetermined"]
    assert holds(found, "sobolev1", diagnose("ising2d-ssss")["sobolev1"])


def test_a_result_that_has_not_converged_is_refused(cli, refused, tmp_path):
    cli("reconstruct gff-boson --num-runs 1 --jobs 1 --max-epochs 5 --output-dir", tmp_path)
    assert "not converged" in refused("smoothness", tmp_path)


# The families, and the command.


def test_minima_along_a_deformation(cli, tmp_path):
    words = "smoothness minimal --set m=5 --deform linear --json --figure-format pdf --output-dir"
    data = cli(words, tmp_path).data
    _, c1, c2 = REFERENCE["smoothness"]["table5_m5"]["H1_quadratic"]
    assert data["minima"]["sobolev1"][0] == pytest.approx(-c1 / (2 * c2), rel=1e-6)
    assert round(data["minima"]["curvature"][0], 1) == -2.6  # Table 6
    written = {path.name for path in tmp_path.iterdir()}
    assert written == {"spectrum.pdf", "deformation.pdf", "chebyshev.csv"}


def test_only_the_line_is_measured(refused):
    off_the_line = [name for name in CATALOG if name.startswith(("circle", "torus", "annulus"))]
    for name in off_the_line:
        assert "on the line" in refused("smoothness", name)
    plane = reconstruct(case("ising2d-ssss"), method="spectral", at=["0.5+0.3j"])
    for subject in (plane, lambda z: 1j * z):
        with pytest.raises(ValueError, match="on the line"):
            diagnose(subject)


@pytest.mark.parametrize(
    "words",
    [
        "gff-boson --order 1",
        "gff-boson --cutoff 0.5",
        "gff-boson --deform linear",
        "gff-boson --low 0",
        "none.csv",
    ],
)
def test_bad_input(refused, words):
    assert refused(f"smoothness {words}").startswith("refcft: ")


@pytest.mark.parametrize("kind", ["function", "table"])
def test_errors_cover_awkward_inputs(kind):
    """A small sample of the measurement below. At its 98%, three misses in 40 are rare."""
    make = {"function": awkward_function, "table": awkward_table}[kind]
    tally = Counter(each for seed in range(8) for each, _ in outcomes(*make(seed)).values())
    assert tally["missed"] + tally["wrong about divergence"] < 3 and tally["covered"] >= 32


# Inputs that are made to be awkward, with their measures by brute force.


@dataclass
class Awkward:
    """Two towers of powers, perhaps with a logarithm, and perhaps a feature at `centre`."""

    H: object
    centre: float
    has_curvature: bool

    @classmethod
    def draw(cls, random, narrowest):
        p = random.choice([random.uniform(0.2, 0.6), 1, random.uniform(0.75, 1.4), 2])
        p = random.uniform(1.6, 5) if p == 2 else p
        q = p + random.choice([1, random.uniform(0.6, 2)])
        size, second = 10 ** random.uniform(-0.7, 0.7), random.uniform(-1, 1)
        pole, logs = random.uniform(0, 3), random.choice([0, 0, 1])
        centre = random.uniform(0.1, 0.45)
        width = 10 ** random.uniform(math.log10(narrowest), -1)
        height = 10 ** random.uniform(-3, -0.5)
        features = [
            lambda x: 0 * x,
            lambda x: 0 * x,
            lambda x: 1 / (1 + x**2),
            lambda x: anp.exp(-(x**2)),
            lambda x: anp.arctan(x),
            lambda x: anp.log(1 + x**2) / 10,
        ]
        feature = features[random.randint(len(features))]

        def H(z):
            towers = z**p / (1 - z) ** pole + second * z**q * anp.log(z) ** logs
            return size * (towers + height * z ** (p + 1) * feature((z - centre) / width))

        return cls(H, centre, has_curvature=not 0.7 < p < 1.5 or p == 1)

    def truth(self):
        def rule(ratio, even, nodes):
            """Gauss rules on cells that shrink toward z = 0 and toward the feature."""
            toward_zero = 0.5 * ratio ** -np.arange(130 / math.log(ratio))
            steps = toward_zero[toward_zero > 1e-7] / 10
            cells = [toward_zero, self.centre + steps, self.centre - steps]
            return panel_rule(
                np.unique([*np.concatenate(cells), *np.linspace(0, 0.5, even)]), nodes
            )

        (x, dx), (y, dy) = rule(2.5, 20, 10), rule(2.5, 20, 11)
        slopes = (self.H(x)[:, None] - self.H(y)) / (x[:, None] - y)
        found = {"sobolev1": dx @ slopes**2 @ dy, "curvature": None}

        z, dz = rule(1.02, 4000, 8)
        if self.has_curvature:
            slope = elementwise_grad(self.H)
            found["curvature"] = elementwise_grad(slope)(z) ** 2 * (1 + slope(z) ** 2) ** -2.5 @ dz
        last = np.linspace(0, np.pi, 200)
        phi, dphi = panel_rule(np.union1d(2 * np.arcsin(np.sqrt(2 * z[::40])), last), 8)
        for n in (0, 5, 100):
            weights = (-1) ** n * (2 if n else 1) / np.pi * np.cos(n * phi) * dphi
            found[n] = self.H(np.sin(phi / 2) ** 2 / 2) @ weights
        return found


def awkward_function(seed):
    """A function with a feature down to a width of 1e-4, which may suffer from rounding."""
    random = np.random.RandomState(seed)
    made = Awkward.draw(random, narrowest=1e-4)
    ways = [made.H, made.H, lambda z: (1 + made.H(z)) - 1, lambda z: np.float32(made.H(z))]
    return ways[random.randint(len(ways))], made


def awkward_table(seed):
    """A table of 30 to 1,000 rows and 4 to 16 decimals. No feature is narrower than a row."""
    random = np.random.RandomState(seed)
    count = int(30 * 33 ** random.uniform())
    grids = [
        np.linspace(0.01, 0.9, count),
        np.linspace(0.05, 0.55, count),
        np.geomspace(1e-4, 0.6, count),
        np.sort([0.02, 0.6, *random.uniform(0.02, 0.6, count)]),
    ]
    z = grids[random.randint(len(grids))]
    made = Awkward.draw(random, narrowest=min(np.diff(z).max(), 0.09))
    decimals = random.choice([4, 6, 6, 8, 10, 16])
    return (z.round(max(decimals, 6)), (1 + made.H(z)).round(decimals)), made


def outcomes(subject, made):
    """For each measure: 'covered', 'missed', 'wrong about divergence' or 'cannot tell'."""
    try:
        found = diagnose(subject)
    except ValueError:
        return {"input": ("refused", 0)}
    results = {}
    for name, truth in made.truth().items():
        if isinstance(name, int):
            key = "chebyshev"
            value, error = found[key][name], found["errors"][key][name]
        else:
            key, value, error = name, found[name], found["errors"][name]
        if key in found["undetermined"]:
            results[name] = "cannot tell", 0
        elif truth is None or value is None:
            results[name] = ("covered" if truth is value else "wrong about divergence"), 0
        else:
            allowed = error + 1e-9 * abs(truth)  # the accuracy of the brute force
            ratio = abs(value - truth) / allowed
            results[name] = ("covered" if ratio <= 1 else "missed"), ratio
    return results


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for make in (awkward_function, awkward_table):
        tally = Counter()
        for seed in range(first, first + count):
            for name, (outcome, _) in outcomes(*make(seed)).items():
                tally[f"a_{name}" if isinstance(name, int) else name, outcome] += 1
        print(make.__name__, *(f"{a}, {b}: {n}" for (a, b), n in sorted(tally.items())), sep="\n  ")
