"""Every type of problem through every method, and the user's own."""

import numpy as np
import pytest

from refcft import Problem, Recipe, case, load, plane, read_problem, reconstruct
from refcft.settings import METHODS
from refcft.solvers import tangent_kernel
from refcft.solvers.minimum_norm import TERMS, feature_map
from refcft.solvers.mlp import MLP
from refcft.solvers.nodes import Nodes
from validation.experiments import errors

OWN = "reconstruct --delta 1/4 --gap 1/2 --anchor 0.3=2.2023762"


@pytest.mark.parametrize(
    "name", ["gff-fermion", "ads2-contact", "ising2d-ssee", "circle-gff-boson"]
)
@pytest.mark.parametrize("method", METHODS)
def test_each_type_of_problem_is_solved(name, method):
    result = reconstruct(case(name), method=method, num_runs=1, max_epochs=12_000)
    assert result.converged and (result.spread is None) == (method != "network")
    assert errors(result).max() < 0.05  # the paper's few percent
    assert np.all(abs(result.values.G - result.truth(result.z)) <= result.values.error)


@pytest.mark.parametrize("method", ["kernel", "chebyshev"])
def test_a_constant_is_found_from_an_inhomogeneous_equation(method):
    problem = Problem(0, 0, {"0.3": 3}, low="z - 0.3", source="2*z - 1")  # G = z + 2.7
    result = reconstruct(problem, [0.1, 0.8], method=method)
    assert result(0.3) == pytest.approx(3, abs=1e-6) and result.runs[0].loss < 1e-8
    assert result(0.8) - result(0.2) == pytest.approx(0.6, abs=1e-3)


@pytest.mark.parametrize(
    ("activation", "periodic"), [("gelu", False), ("relu", False), ("tanh", True)]
)
def test_the_wide_kernel_is_the_mean_of_measured_ones(activation, periodic):
    mlp, z = MLP.of(Recipe(activation=activation, width=128), periodic), np.array([0.1, 0.5, 0.9])
    random = np.random.RandomState(0)
    draws = np.array([tangent_kernel.measured(mlp, mlp.initial(random), z) for _ in range(150)])
    allowed = 4 * draws.std(axis=0) / np.sqrt(150) + draws.mean() / 128  # and terms in 1 / width
    assert (abs(draws.mean(axis=0) - tangent_kernel.infinite_width(mlp, z)) < allowed).all()


def test_the_features_multiply_to_the_kernel():
    z = np.linspace(0.05, 0.95, 7)
    phi = Nodes(TERMS, False).basis(z) @ feature_map("kernel", Recipe(), False)
    ratio = phi @ phi.T / tangent_kernel.infinite_width(MLP.of(Recipe()), z)
    assert np.ptp(ratio) < 1e-12 * ratio.max()


def test_flags_files_and_python_agree(cli, tmp_path):
    problem = Problem("1/4", "1/2", {"0.3": "2.2023762"})
    expected = reconstruct(problem, [0.5], method="kernel").G.tolist()
    assert cli(OWN, *"--method kernel --at 1/2 --json".split()).data["G"] == expected
    for text in [
        "delta = 1/4\ngap = 0.5\nanchor = 0.3=2.2023762\n",
        "\ufeffMy boson\r\n\r\nDelta: 1/4  # comment\r\nGAP\t0.5\r\nAnchor 0.3 = 2.2023762\r\n",
        '{"delta": 0.25, "gap": "1/2", "anchors": {"0.3": 2.2023762}}',
    ]:
        (tmp_path / "problem").write_bytes(text.encode())
        assert read_problem(tmp_path / "problem") == problem
    words = "reconstruct --method kernel --at 0.5 --json --problem"
    assert cli(words, tmp_path / "problem").data["G"] == expected


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("delta = 1\n", "no gap"),
        ("delta = 1\ngap = 2\ngap = 3", "line 3"),
        ("delta = 1\ngapp = 2", "line 2"),
        ("L(z) = 1 + 2*sqrt(z)\ndelta = 1\ngap = 2", "line 1"),
        ("known terms = 1 + z\ndelta = 1\ngap = 2", "line 1"),
        ("L 1 + 2*z\ndelta = 1\ngap = 2", "line 1"),
        ("ancor 0.3 2\ndelta = 1\ngap = 2", "line 1"),
        ("delta = 1\ngap = 2\noperator = 3, 2", "spin or a weight"),
        ('{"delta": 1, "gap": 2, "anchors": {"0.3": 1.2, "0.3": 1.3}}', "twice"),
        ('{"delta": 1, "gap": 2, "partner": {"gap": 1, "partner": {"gap": 1}}}', "has a partner"),
        ("lwo: 1 + z\ndelta = 1\ngap = 2", "line 1"),
        ('{"delta": 1, "gap": 2, "partner": "x"}', "partner"),
        ("delta = 0,25\ngap = 2", "0,25"),
        ('{"delta": 1, "gap": 2, "anchors": 3}', "problem"),
    ],
)
def test_bad_problem_files(refused, tmp_path, text, names):
    (tmp_path / "problem").write_text(text)
    assert names in refused("reconstruct --problem", tmp_path / "problem")


def test_known_low_terms_are_used(cli):
    words = (
        "reconstruct --delta 1/4 --gap 3/2 --anchor 0.3=2.2023762 --method kernel --at 1/2 --json"
    )
    data = cli(words, "--low", "1 + 2*sqrt(z)").data
    assert data["G"] == pytest.approx([2 + 0.5**0.5], rel=0.005)  # 7% is missed without them


def test_what_the_user_is_told(cli):
    result = cli(OWN, *"--anchor 0.7=3.364 --at 0.001 --num-runs 1 --max-epochs 5".split())
    assert "same thing" in result.err
    assert "not an error bar" in result.out


def test_unitary_refines_and_bounds(cli, tmp_path, monkeypatch):
    words = "reconstruct minimal --method kernel --unitary --at 1/2 --json --output-dir"
    data = cli(words, tmp_path).data
    [G], [error], [lower], [upper] = (data[key] for key in ("G", "error", "lower", "upper"))
    assert lower - 1e-15 <= G - error <= 2**0.25 <= G + error <= upper + 1e-15  # rounding
    assert abs(G - 2**0.25) < abs(data["unrefined"][0] - 2**0.25) / 3
    monkeypatch.setattr("refcft.positivity.window.Programme", None)  # loading solves nothing
    assert load(tmp_path).G.tolist() == [G] and len(repr(load(tmp_path))) < 500


def test_one_result_has_one_G():
    problem = Problem("1/8", 1, {"0.3": "1.093265114"})
    line = reconstruct(problem, [0.1, 0.5, 0.9], method="kernel", unitary=True)
    assert line([0.5, 0.9]) == pytest.approx(line.G[1:], rel=1e-13)  # rounding
    [circle] = plane(line, ["0.4"], at=[1, 0])
    assert pytest.approx(line.G[[0, 2]], rel=1e-8) == circle.G  # how firmly an anchor is held

    z = np.array([0.013, 0.234, 0.4567, 0.81])  # where no window was proven
    assert np.all(abs(line(z) - (1 - z) ** -0.25) <= line.error_at(z))


def test_positivity_prints_no_spectrum(cli):
    text = cli("reconstruct minimal --method spectral --unitary --at 1/2").out
    assert "spectrum" not in text and "calibrated" in text and "Proven if" in text


def test_circles_are_anchored_on_the_line(cli, tmp_path):
    words = "reconstruct gff-boson --method kernel --at 0.1 0.9 0.3 0.7 --radii 0.4 0.2 --json"
    data = cli(words, "--output-dir", tmp_path).data
    ends = [circle["G"][angle] for circle in data["circles"] for angle in (4, 0)]
    assert ends == pytest.approx(data["G"], rel=1e-7)  # how firmly an anchor is held
    assert (tmp_path / "plane.png").exists()


def test_beyond_the_grid_G_comes_from_crossing():
    fermion = case("gff-fermion", delta="1/4")
    [G] = reconstruct(fermion, [0.99], method="kernel").G
    assert pytest.approx(9.95, abs=0.005) == G  # the digits given


def test_circles_follow_a_line_that_gains_runs(cli, tmp_path):
    words = "reconstruct minimal --max-epochs 9 --jobs 1 --loss-cut 1e9 --radii 0.2 --output-dir"
    assert [cli(words, tmp_path, "--num-runs", n).status for n in (1, 2)] == [0, 0]
    [curve, _] = tmp_path.glob("radius-*/curve.csv")
    assert cli("check --case circle-minimal --set m=3 radius=0.2 --rtol 1 --", curve).status == 0


def test_with_a_negative_gap_f_is_finite_at_both_ends(cli):
    boson, ends = case("gff-boson", delta=-1), np.array([1e-6, 1 - 1e-6])
    f = boson.H(ends) / boson.problem.value(np, boson.problem.prefactor, ends)
    assert f == pytest.approx([2, 1], rel=1e-5)  # it is 1 + (1 - z)^2
    words = "reconstruct --delta -0.2 --gap -0.4 --anchor 0.3=4.022074447884561 --method kernel"
    [G] = cli(words, "--at", 0.1, "--json").data["G"]
    assert pytest.approx(5.92, rel=0.03) == G  # the paper's few percent


def test_the_solution_may_be_zero():
    assert reconstruct(case("minimal", m=2), [0.5], method="kernel").G == 1


def test_a_solve_that_fails_says_so(cli):
    result = cli("reconstruct --delta 1 --gap 2 --anchor 0.3=1.27 0.7=50 --method kernel")
    assert "gives 9.18" in result.err and "does not meet crossing" in result.out
    assert result.status == 1 and "contradict" in result.out
    result = cli("reconstruct gff-fermion --set delta=-0.8 --method kernel --at 0.1 --json")
    assert (result.status, result.data["converged"]) == (1, False)
    result = cli("reconstruct --delta 1 --gap 2 --anchor 0.3=0.27 --unitary --json")
    assert (result.status, result.data["converged"]) == (1, False)


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("--delta nan --gap 1 --anchor 0.3=1", "nan"),
        ("--delta 1/0 --gap 1 --anchor 0.3=1", "1/0"),
        ("--delta 1 --gap 1 --anchor 1.3=1", "outside (0, 1)"),
        ("--delta 1 --gap 1 --anchor 0.3", "="),
        ("--delta 1 --gap 1", "--no-anchor"),
        ("--delta 1 --anchor 0.3=1", "--gap"),
        ("--delta 1 --gap 1 --anchor 0.3=1 --low __import__('os')", "not allowed"),
        ("--delta 1 --gap 1 --anchor 0.3=1 --low 9^9^9^9", "exponent"),
        ("--delta 1 --gap 3 --anchor 0.3=1 --operator 2=2 --low 1+z^2.9", "does not hold it"),
        ("--delta 1 --gap 3 --operator 2", "no anchor"),
        ("--delta 1 --gap 3 --operator 2,2=1", "dim"),
        ("minimal --at 0.5+0.1j", "method spectral"),
        ("minimal --at 0.5+0.1j --method spectral --unitary", "only on the line"),
        ("minimal --at 0.5:1.5 --method spectral", "outside"),
        ("ads2-contact --at 0.5+0.1j --method spectral", "off the line"),
        ("--delta 1 --gap 2 --anchor 0.3=1.3 --kind thermal --unitary", "thermal"),
        ("--delta 1 --gap 2 --anchor 0.3=1.3 --kind sphere", "unknown"),
        ("--delta 1 --gap 2 --anchor 0.3=1.3 --central-charge 1", "takes no"),
        ("--delta 9 --gap 2 --anchor 0.3=1.3 --method spectral", "not calibrated"),
        ("--delta 1 --gap 1 --anchor 0.3=1 --prefactor 0", "no f"),
        ("--delta 1 --gap 1 --anchor 0.3=1.0 0.3=2.0", "keep one"),
        ("minimal --delta 1", "one of"),
        ("minimal --num-runs 0", "num_runs"),
        ("minimal --num-runs 1e9", "100000"),
        ("minimal --n-points 1", "n_points"),
        ("minimal --z-max 1", "z_max"),
        ("minimal --z-min 0.95", "z_min"),
        ("minimal --set k=1", "takes m"),
        ("minimal --seed -1", "seed"),
        ("minimal --radii 0.5", "radius"),
        ("minimal --weights nowhere.json", "nowhere"),
        ("minimal --method kernel --no-anchor", "anchor"),
        ("lee-yang --unitary", "not unitary"),
    ],
)
def test_bad_input_writes_nothing(refused, tmp_path, words, names):
    assert names in refused(f"reconstruct {words} --output-dir", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_blanks_around_a_formula_make_no_other_problem():
    assert Problem(1, 2, low=" 1", source="0 ") == Problem(1, 2)
