"""The spectral method: its regression, its laws, and the error that every method takes from it."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from refcft import Problem, case, crossing, load, reconstruct
from refcft._base.precision import mp
from refcft._base.streams import stream
from refcft.settings import METHODS
from refcft.solvers.spectral import sizes
from refcft.solvers.spectral.regression import Posterior, Regression
from validation.calibration import correlators
from validation.calibration.families import FAMILIES
from validation.calibration.scores import score

ISING_3D = "--delta 0.518148806 --dim 3 --gap 3.8 --method spectral --json"


def spectral(subject, at=None, **options):
    return reconstruct(subject, at, method="spectral", **options)


def test_the_regression_is_the_textbook_one():
    """The second route is the other form of the posterior, with the precision of the weights."""
    random = stream(0)
    A, target, readout = (random.standard_normal(shape) for shape in [(3, 5), 3, (2, 5)])
    V, noise = random.uniform(0.5, 2, 5), np.array([0.1, 0.2, 0.3])
    covariance = np.linalg.inv(np.diag(1 / V) + A.T / noise @ A)

    variances = np.concatenate([V, noise])[None]
    data = Regression(np.hstack([A, np.eye(3)]), target, typical=np.ones(8))
    posterior = Posterior.average(data, data.fit(variances), log_evidence=np.zeros(1))
    assert posterior.mean(readout) == pytest.approx(readout @ covariance @ (A.T / noise) @ target)
    for each in (posterior, posterior.compressed()):
        assert each.covariance(readout) == pytest.approx(readout @ covariance @ readout.T)
        assert each.variance(readout) == pytest.approx(np.diag(each.covariance(readout)))

    both = np.vstack([variances, variances[:, ::-1]])
    ours = data.evidence(data.covariance(both)).terms.sum(axis=1)
    rows = np.hstack([A, np.eye(3)])
    theirs = [multivariate_normal(cov=rows * each @ rows.T).logpdf(target) for each in both]
    assert ours[0] - ours[1] == pytest.approx(theirs[0] - theirs[1])


def test_the_fitted_scale_has_the_greatest_evidence():
    random = stream(1)
    data = Regression(np.eye(6), 5 * random.standard_normal(6), typical=np.ones(6))
    K_scaled, K_fixed = data.covariance(random.uniform(0.5, 2, (1, 6))), 0.1 * np.eye(6)
    scale = data.best_scale(K_scaled, K_fixed)
    evidence = [data.evidence(x * scale * K_scaled + K_fixed).terms.sum() for x in (0.99, 1, 1.01)]
    assert np.argmax(evidence) == 1


def test_the_sizes_grow_as_a_free_fields_weights_do():
    h, growth = np.array([400.0, 800.0]), 1.7
    for size in (sizes.free_field, sizes.generic):
        near, far = size(h, growth)
        assert np.log2(far / near) == pytest.approx(2 * growth - 1 / 2, abs=0.01)  # terms in 1 / h


@pytest.mark.parametrize(
    "name", ["minimal", "ads2-contact", "n4-sym", "ising2d-sees", "on-vector-s"]
)
def test_G_obeys_crossing_and_meets_its_anchors(name):
    result, z = spectral(case(name)), np.array([2.0**-20, 0.125, 0.4375, 0.5])
    weights, sources = crossing.tabulated(result.problem, 1 - z)
    terms = weights * result.evaluate(z).G
    left, right = result.evaluate(1 - z).G, terms.sum(axis=1) + sources
    assert np.all(abs(left - right) <= 1e-13 * (abs(terms).sum(axis=1) + abs(sources)))  # rounding
    for which, each in enumerate(result.problem.correlators):
        [(at, G)] = each.anchors
        assert result(float(at), which) == pytest.approx(float(G.value), rel=1e-10)  # its noise


@pytest.mark.parametrize("family", FAMILIES)
def test_the_band_holds_the_truth(family):
    """make validate measures this on a hundred of each. Here one miss in five would fail."""
    assert score(family, trials=6).coverage() > 0.8


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("problem", "at", "truth"),
    [
        ("--delta 5 --gap 1 --anchor 0.3=1.7294485853823027", "0.5", 5.005),
        ("--delta 1 --gap 2 --low 0 --anchor 0.3=-0.085001599256", "0.9", 0.768),
    ],
)
def test_inputs_that_do_not_fix_the_answer(cli, method, problem, at, truth):
    words = f"reconstruct {problem} --at {at} --method {method} --num-runs 1 --max-epochs 500"
    data = cli(words, "--json").data
    assert abs(data["G"][0] - truth) < data["error"][0]
    first_line = cli(words).out.splitlines()[0]
    assert (
        first_line.startswith("The inputs do not fix the answer") and "anchor at z =" in first_line
    )


def test_inputs_that_do_fix_it_get_no_advice_and_no_unknown_digits(cli):
    header, row, *_ = cli("reconstruct gff-boson --method kernel --at 1/2").out.splitlines()
    assert header.split()[:4] == ["z", "G", "error", "spectral"]
    _, G, error = row.split()[:3]
    assert len(G.partition(".")[2]) == len(error.partition(".")[2]) <= 3


def test_the_advised_anchor_narrows_the_band_most():
    product = correlators.product(
        correlators.vertex(Fraction(1, 5)), correlators.power(1, Fraction(2))
    )

    def solved(*points):
        anchors = {z: float(product.G(mp(20), z, z)) for z in points}
        return spectral(Problem(product.delta, product.gap, anchors), np.arange(1, 20) / 20)

    def width(result):
        return np.linalg.norm(result.error / (1 + abs(result.G)))

    _, advised = solved(0.3).settings.spectral.best_anchor()
    others = [width(solved(0.3, z)) for z in (0.05, 0.15, 0.25, 0.35, 0.5)]
    assert width(solved(0.3, advised)) < 1.1 * min(others)  # it cannot know the new value


def test_an_uncertain_anchor_is_noise():
    exact, loose = (Problem("1/4", "1/2", {"0.3": G}) for G in ("2.20237623", "2.20(5)"))
    assert spectral(exact, 0.3).error < 1e-7 and 0.01 < spectral(loose, 0.3).error < 0.1

    z, random = np.linspace(0.05, 0.9, 30), stream(2)
    noisy = case("gff-boson").G(z) + 0.01 * random.standard_normal(30)
    result = spectral(exact.but(anchors=[(x, f"{G}+-0.01") for x, G in zip(z, noisy, strict=True)]))
    assert result.converged and result.error.max() < 0.02  # the band of any one of them
    assert np.median(result.error) < 0.02 / np.sqrt(30 / 3)  # they average down, to fix three modes
    assert np.all(abs(result.G - case("gff-boson").G(result.z)) < 1.5 * result.error)  # 3 sigma


@given(st.floats(0.3, 2), st.floats(0.5, 1))
def test_G_moves_smoothly_in_a_scan(delta, share):
    """A jump would not shrink with the step. Half of these steps cross the start of a tower."""
    for gap in (2 * delta * share, 2 * delta):
        G = [spectral(Problem(delta + step, gap, {"0.3": "3/2"}), 0.5) for step in (-1e-6, 1e-6)]
        assert abs(G[0].G - G[1].G) < 1e-3 * G[0].error + 2e-5 * abs(G[0].G)


def test_the_units_of_a_partner_do_not_matter():
    usual = case("ising2d-sees").problem
    [partner] = usual.partners
    [(at, G)] = partner.anchors
    larger = Problem(partner.delta, partner.gap, {at: 1000 * G.value}, low="1000")
    scaled = spectral(usual.but(weight=f"{usual.weight} / 1000", partner=larger))
    assert np.all(abs(scaled.G - spectral(usual).G) <= 0.01 * scaled.error + 1e-9)


def test_where_there_is_no_calibration_there_is_no_band(cli):
    words = "reconstruct --delta 9 --gap 2 --anchor 0.3=300.0 --method kernel"
    assert cli(words, "--json").data["error"] is None and "not calibrated" in cli(words).out
    assert "kind thermal" in cli("reconstruct circle-thermal-gff --method kernel").out


def test_a_spectral_result_is_stored_like_any_other(tmp_path):
    result = spectral(case("minimal"), ["0.2", "0.5+0.35j", "0.2:0.9"], output_dir=tmp_path)
    again = load(tmp_path)
    assert again.labels == [0.2, "0.5+0.35j", "0.2:0.9"] and np.array_equal(again.G, result.G)
    assert (tmp_path / "figure.png").exists() and (tmp_path / "curve.csv").exists()


# OPE data


def test_3d_ising_from_two_operators_and_no_anchor(cli):
    operators = "--operator 1.41263(1)=1.1064(1) 3,2=0.28364(1) --at 1/2 0.5+0.35j 0.2:0.6"
    data = cli(f"reconstruct {ISING_3D} {operators}").data
    table = case("ising3d-ssss")
    miss = abs(data["G"] - table.G(data["z"]))
    assert np.all(miss < data["error"]) and data["error"][0] < 1e-3


def test_the_network_gets_its_anchor_from_the_spectral_estimate(cli, tmp_path):
    words = "reconstruct --delta 1/8 --dim 2 --gap 2 --operator 1=1/4 --at 0.3 1/2 --num-runs 1"
    result = cli(words, *"--max-epochs 3000 --loss-cut 1 --json --output-dir".split(), tmp_path)
    [anchor] = result.data["estimated_anchors"]
    assert "from the spectral estimate" in result.err and anchor["z"] == 0.3
    assert np.all(abs(result.data["G"] - np.array([0.7, 0.5]) ** -0.25) < result.data["error"])
    assert load(tmp_path).error.tolist() == result.data["error"]


@pytest.mark.parametrize(
    ("problem", "weight"),
    [
        (Problem("1/8", 2, operators={1: None}, anchors={"0.3": "1.093265114"}), 0.25),
        (Problem(1, 4, operators={2: None}, anchors={"0.3": "1.273673469"}), 2),
        (
            Problem(
                "0.518148806", "3.8", dim=3, operators={"1.41263(1)": "1.1064(1)", (3, 2): None}
            ),
            0.28364,
        ),
    ],
)
def test_an_unknown_weight_is_estimated(problem, weight):
    [found] = spectral(problem).weights
    assert abs(found.weight - weight) < found.error < weight / 4  # so it says something


def test_the_errors_of_an_operator_reach_the_band():
    def error(dimension, weight):
        return spectral(Problem("1/8", 2, dim=2, operators={dimension: weight}), 0.05).error

    assert min(error(1, "0.25(2)"), error("1.00(3)", "1/4")) > 3 * error(1, "1/4")


# The plane


@pytest.mark.parametrize("spins", ["", "--scalar-gap 4 --twist 0"])
def test_the_twin_of_the_free_boson_lies_in_the_band(cli, spins):
    data = cli(f"reconstruct ising2d-eeee --method spectral --at 0.5+0.4j --json {spins}").data
    assert abs(data["G"][0] - 0.849) < data["error"][0]
    assert (data["error"][0] < 0.3) == bool(spins)  # without them the band must reach 2.41 too


def test_the_papers_circles_carry_that_error(cli):
    [circle] = cli("reconstruct ising2d-eeee --method kernel --radii 0.4 --json").data["circles"]
    assert circle["z"][2] == 0.5 and abs(circle["G"][2] - 0.849) < circle["error"][2]


def test_the_plane_obeys_crossing_and_meets_the_line():
    result = spectral(case("minimal", m=5))
    z = np.array([0.3 + 0.2j, 0.9 - 0.4j, -2 + 1j])
    weight = abs(z / (1 - z)) ** (2 * float(result.problem.delta))
    assert result(z) == pytest.approx(weight * result(1 - z), rel=1e-10)  # rounding
    assert result(z) == pytest.approx(result(z / (z - 1)), rel=1e-10)
    on_line = float(result(0.4))
    assert result([0.4 + 1e-6j, "0.399999:0.400001"]) == pytest.approx(on_line, rel=1e-10)
    assert result([0.4, 0.5 + 0.1j])[0] == pytest.approx(on_line, rel=1e-14)
    assert np.all(abs(result(z) - result.case.G(z)) < result.error_at(z))


def test_a_short_decimal_as_a_dimension_is_pointed_out(cli):
    words = "reconstruct --delta 1.3 --gap 4.6 --method spectral --operator"
    assert "+-0.05; if it is exact, write 13/5" in cli(words, "2.6=2").out
    assert "rounded" not in cli(words, "13/5=2").out
