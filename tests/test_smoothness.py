import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refcft import case, diagnose, reconstruct
from refcft.smoothness import (
    Profile,
    chebyshev,
    curvature,
    deformations,
    gagliardo,
    gamma,
    sobolev1,
    sobolev2,
)
from validation.claims import smoothness as rows
from validation.claims.oracle import REFERENCE

few = settings(max_examples=6)


def covers(estimate, truth, rtol):
    return abs(estimate.value - truth) <= estimate.error < rtol * abs(truth)


@pytest.mark.parametrize("table", REFERENCE["smoothness"])
def test_independent_values(table):
    assert rows.confirmed(table, sobolev1) and rows.confirmed(table, sobolev2)
    a, _ = chebyshev(rows.family(table)(0))
    for n, stored in REFERENCE["smoothness"][table]["chebyshev_at_a_0"].items():
        assert a[int(n)] == pytest.approx(stored, rel=1e-4 if n == "100" else 1e-7)  # as stored


def test_a_star():
    for m, stored in REFERENCE["a_star"].items():
        assert deformations.a_star(m) == pytest.approx(float(stored), rel=1e-13)


@few
@given(st.floats(0.01, 0.99))
def test_gagliardo_of_a_line(s):
    assert covers(gagliardo(lambda z: 2 * z, s), 2 / ((2 - 2 * s) * (3 - 2 * s)), 1e-8)


def test_closed_forms():
    assert covers(sobolev1(lambda z: np.sqrt(2 * z)), 4 * math.log(2) - 2, 1e-9)
    assert covers(curvature(lambda z: 1 - np.sqrt(1 - z * z)), math.pi / 6, 1e-4)  # a unit circle
    assert covers(
        curvature(lambda z: math.cosh(z), "0.1"),
        math.fsum(
            sign * (math.tanh(z) / math.cosh(z) + math.atan(math.sinh(z))) / 2
            for sign, z in [(1, 0.5), (-1, 0.1)]
        ),
        1e-7,
    )


@few
@given(st.floats(0.1, 3))
def test_the_spectrum_of_a_power_has_no_aliasing(p):
    from mpmath import mp

    a, errors = chebyshev(lambda z: z**p)
    for n in (0, 1, 7, 500, 1000):
        exact = (
            (2 if n else 1)
            * mp.gamma(2 * p + 1)
            / 8**p
            * mp.rgamma(p + n + 1)
            * mp.rgamma(p - n + 1)
        )
        assert abs(a[n] - exact) <= errors[n] < 1e-11


def test_gamma_of_one_polynomial():
    spectrum = chebyshev(lambda z: np.polynomial.Chebyshev.basis(3)(4 * z - 1), 20)
    assert gamma(spectrum, 1).value == pytest.approx(math.log(10), rel=1e-9)


@few
@given(st.floats(0.2, 3), st.floats(0.1, 10), st.floats(-5, 5))
def test_seminorms_are_quadratic_and_blind_to_constants(p, scale, shift):
    H, other = Profile.of(lambda z: z**p), Profile.of(lambda z: np.sin(5 * z))
    for measure in (sobolev1, sobolev2):
        moved = measure(lambda z: scale * z**p + shift).value
        assert moved == pytest.approx(scale**2 * measure(H).value, rel=1e-8)
        c = deformations.quadratic(lambda a, measure=measure: measure(H.plus(a, other)), 1)
        assert measure(H.plus(shift, other)).value == pytest.approx(
            c @ shift ** np.arange(3), rel=1e-7
        )


@pytest.mark.parametrize("p", [0.25, 0.6, 2 / 3, 0.9, 1, 1.2, 1.5, 1.6, 2])
def test_curvature_diverges_between_two_thirds_and_three_halves(p):
    for H in (lambda z: z**p + z * z), (lambda z: (1 + z**p + z * z) - 1):  # the second is noisy
        assert (curvature(H).value is None) == (2 / 3 <= p <= 3 / 2 and p != 1)


def test_the_command_reports_divergence(cli):
    data = cli("smoothness lee-yang --order 0.05 --json").data
    assert data["sobolev1"] is data["sobolev2"] is None and data["gagliardo"] > 0
    assert len(data["chebyshev"]) == 1001
    assert "divergent" in cli("smoothness minimal --set m=4").out


@pytest.mark.parametrize("name", ["gff-boson", "ising2d-ssss", "gff-fermion", "ising2d-eeee"])
@pytest.mark.parametrize("z", [np.linspace(0.01, 0.9, 200), np.geomspace(1e-5, 0.6, 300)])
def test_a_table_gives_its_cases_values_within_the_errors(name, z, tmp_path):
    np.savetxt(tmp_path / "table", np.transpose([z, case(name).G(z)]))
    table, exact = diagnose(tmp_path / "table"), diagnose(case(name))
    for key in ("sobolev1", "sobolev2", "curvature"):
        assert abs(table[key] - exact[key]) <= table["errors"][key] < 0.01 * exact[key]


def test_a_large_dimension():
    from mpmath import mp

    def integrand(z):
        _, slope, bend = mp.diffs(lambda z: z**16 + (z / (1 - z)) ** 16, z, 2)
        return bend**2 / (1 + slope**2) ** 2.5

    found = diagnose(case("gff-boson", delta=8))
    truth = mp.quad(integrand, mp.linspace(0.1, 0.5, 17))
    assert abs(found["curvature"] - truth) < found["errors"]["curvature"] < 1e-3
    assert diagnose(case("gff-boson", delta=16))["sobolev1"] > found["sobolev1"]


def test_a_result_folder(cli, tmp_path):
    reconstruct(case("gff-fermion"), method="kernel", output_dir=tmp_path)
    measured = cli("smoothness --json", tmp_path).data["sobolev1"]
    assert measured == pytest.approx(sobolev1(case("gff-fermion").H).value, rel=0.01)


def test_minima_along_a_deformation(cli, tmp_path):
    data = cli("smoothness minimal --set m=5 --deform linear --json --output-dir", tmp_path).data
    _, c1, c2 = REFERENCE["smoothness"]["table5_m5"]["H1_quadratic"]
    assert data["minima"]["sobolev1"][0] == pytest.approx(-c1 / (2 * c2), rel=1e-6)
    assert round(data["minima"]["curvature"][0], 1) == -2.6  # Table 6
    assert {"spectrum.png", "deformation.png", "chebyshev.csv"} == {
        p.name for p in tmp_path.iterdir()
    }


@pytest.mark.parametrize(
    "words",
    [
        "circle-minimal",
        "minimal --order 1",
        "minimal --cutoff 0.5",
        "gff-boson --deform linear",
        "none.csv",
    ],
)
def test_bad_input(refused, words):
    assert refused(f"smoothness {words}").startswith("refcft: ")
