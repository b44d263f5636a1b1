"""Crossing as a matrix; the torus and the annulus; and what a Problem refuses."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refcft import Problem, case, crossing, load, modular, o_n_crossing, reconstruct
from refcft._base.formula import evaluate
from refcft._base.inputs import rational
from refcft._base.precision import mp
from refcft.settings import METHODS
from validation.calibration.families import FAMILIES, SCORE, trial

QUICK = dict(num_runs=1, max_epochs=4000, loss_cut=1e-2)
VECTOR = case("on-vector-s", n=4, delta="0.7").problem.describe()


def written(tmp_path, content):
    (tmp_path / "problem.json").write_text(json.dumps(content))
    return tmp_path / "problem.json"


@given(st.fractions(-20, 20, max_denominator=5).filter(bool))
def test_the_o_n_matrix_is_that_of_exchanging_two_indices(n):
    """Any three numbers can be the coefficients of d_ij d_kl, d_il d_jk and d_ik d_jl."""

    def channels(a, b, c):
        return np.array([a + (b + c) / float(n), (b + c) / 2, (b - c) / 2])

    at_half = {"z": 0.5, "delta": 1}
    matrix = np.array([[evaluate(np, entry, at_half) for entry in row] for row in o_n_crossing(n)])
    assert matrix @ channels(2, 3, 7) == pytest.approx(channels(3, 2, 7))


@pytest.mark.parametrize("name", ["o2-vertex-t", "torus-boson", "annulus-ising"])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_solves_every_system(name, method):
    result = reconstruct(case(name), method=method, **QUICK)
    miss = abs(result.values.G - result.truth(result.z))
    assert result.converged and np.all(miss <= result.values.error)
    anchored = result.z >= 1 if name == "annulus-ising" else ...  # the closed channel has none
    assert np.all((miss[0] < 0.05 * (1 + abs(result.G)))[anchored])  # the paper's few percent


def test_a_system_from_a_file(cli, tmp_path):
    words = "reconstruct --at 0.2 0.7 --max-epochs 600 --num-runs 1 --loss-cut 10 --json --problem"
    data = cli(words, written(tmp_path, VECTOR), "--output-dir", tmp_path / "out").data
    truth = [case(f"on-vector-{c}", n=4, delta="0.7").G([0.2, 0.7]) for c in "sta"]
    for each, G in zip(data["correlators"], truth, strict=True):
        assert np.all(abs(each["G"] - G) <= each["error"])
    stored = load(tmp_path / "out")
    assert stored([0.2, 0.7], which=2).tolist() == data["correlators"][2]["G"]
    assert stored.runs[0].nodes > 0 and len(stored.plot().axes) == 6


def test_a_pair_may_give_one_equation_or_both():
    both = case("ising2d-sees").problem
    [partner] = both.partners
    one = both.but(partner={"delta": "1/2", "gap": 2, "anchors": partner.anchors})
    rows = both.but(weight=["0", both.weight], partner=[partner.but(weight=[partner.weight, "0"])])
    z = np.array([0.2, 0.7])
    for other in (one, rows):
        assert crossing.tabulated(other, z)[0] == pytest.approx(crossing.tabulated(both, z)[0])
        assert crossing.independent_rows(other) == [0]


@pytest.mark.parametrize(
    ("change", "names"),
    [
        ({"weight": VECTOR["weight"][:2]}, "2 formulas for 3"),
        ({"weight": ["0.3333", *VECTOR["weight"][1:]]}, "not an involution"),
        ({"weight": "1"}, "1 formulas for 3"),
        ({"source": "z"}, "source"),
        ({"partner": None}, "3 formulas for 1"),
        ({"partner": [VECTOR["partner"][0], {"weight": ["0"] * 3}]}, "no gap"),
        ({"partner": [VECTOR["partner"][0]] * 8}, "1 to 8"),
        ({"partner": [VECTOR["partner"][0], {"gap": 1, "lwo": "0"}]}, "lwo"),
    ],
)
def test_bad_systems(refused, tmp_path, change, names):
    assert names in refused("reconstruct --problem", written(tmp_path, VECTOR | change))


def test_a_torus_from_the_command_line(cli):
    ising = case("torus-ising")
    words = f"reconstruct --kind torus --central-charge 1/2 --gap 1/8 --anchor 1.2={ising.G('1.2')}"
    data = cli(words, *"--at 0.5 1 2 --method spectral --unitary --json".split()).data
    truth = ising.G([0.5, 1, 2])
    assert np.all(abs(data["G"] - truth) <= data["error"]) and data["G"][0] == data["G"][2]
    assert np.all((data["lower"] <= truth) & (truth <= data["upper"]))


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("--kind torus --central-charge 1 --anchor 1=2.0", "gap"),
        ("--kind torus --gap 1 --anchor 1=2.0", "central charge"),
        ("--kind torus --central-charge 1 --gap 1 --anchor 0=2.0", "Im tau"),
        ("--kind torus --central-charge 1 --gap 1 --anchor=-1=2.0", "Im tau"),
        ("--kind torus --central-charge 1 --gap 1 --anchor 1=2.0 --at 0", "Im tau"),
        ("--kind torus --central-charge 1 --gap 1 --anchor 1=2.0 --low z", "takes no"),
        ("--kind annulus --central-charge 1 --gap 1 --anchor 1=2.0", "closed"),
    ],
)
def test_bad_tori(refused, words, names):
    assert names in refused(f"reconstruct {words}")


def test_the_change_of_variable_turns_a_torus_into_a_correlator():
    """Z(t) = Z(1/t) must become (1.4), and the vacuum must become 1 + O(z^gap)."""
    torus, m = case("torus-boson", r2=3), mp(30)

    def z_and_G(t):
        z = m.mfrom(q=m.exp(-m.pi * t))  # mpmath's own lambda function
        return z, m.mpf(torus.G(str(t), 30)) / modular.scale(m, torus.problem, z)

    (z, G), (mirrored, image) = z_and_G(m.mpf(2)), z_and_G(m.mpf(1) / 2)
    line = modular.on_line(torus.problem)
    assert abs(modular.cross_ratio(m, m.mpf(2)) - z) + abs(z + mirrored - 1) < 1e-28
    assert abs(G / image - (z / mirrored) ** m.convert(2 * line.delta)) < 1e-27
    z, G = z_and_G(m.mpf(10))
    assert abs((G - 1) / (z / 16) ** m.convert(line.gap) - 2) < 1e-6  # two states of momentum 1


def test_special_functions_in_formulas():
    m, z = mp(40), rational("0.3")
    for text, other in {
        "z * hyp2f1(1, 1, 2, z)": "-log(1 - z)",
        "polylog(2, z) + polylog(2, 1 - z)": "zeta(2) - log(z) * log(1 - z)",
        "gamma(z) * gamma(1 - z)": "pi / sin(pi * z)",
        "ellipk(z)": "pi / 2 * hyp2f1(1/2, 1/2, 1, z)",
        "polylog(3, -1) * z": "-3/4 * zeta3 * z",
    }.items():
        exact = evaluate(m, other, {"z": z})
        assert abs(evaluate(m, text, {"z": z}) - exact) < 1e-38
        assert evaluate(np, text, {"z": np.array([0.3])}) == pytest.approx(float(exact), rel=1e-14)
    assert evaluate(np, "hyp2f1(40, 40, 80, z)", {"z": 0.91}) > 0  # SciPy's is negative


@pytest.mark.parametrize(
    "formula",
    [
        "2z",
        "y",
        "1+z^9^9^9",
        "exp(exp(exp(99)))",
        "gamma(1e9)",
        "hyp2f1(1, z)",
        "polylog(z, z)",
        "1/0",
    ],
)
def test_a_bad_formula_is_refused_when_the_problem_is_made(formula):
    with pytest.raises(ValueError, match="formula|finite|integer"):
        Problem(1, 2, low=formula)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_problem_is_its_description(family):
    problem = trial(family, SCORE, 0).problem
    assert Problem(**json.loads(json.dumps(problem.describe()))) == problem == problem.but()


def test_numbers_of_mpmath_are_accepted():
    m = mp(30)
    assert Problem(m.mpf(1) / 4, m.mpf("0.5"), {m.mpf(0.25): m.mpf("2.07")}).delta == 0.25
    with pytest.raises(ValueError, match="finite"):
        Problem(m.inf, 1)
