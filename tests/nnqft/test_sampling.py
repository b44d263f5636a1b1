"""Statistical tests, on fixed seeds. Four standard errors are exceeded once in 16,000 draws."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import brentq

from refcft.nnqft import Network, connected, moments
from refcft.nnqft.correlators import Correlators
from refcft.nnqft.draws import AT_ONCE
from refcft.nnqft.estimators import AIM, importance_polynomial, plain_polynomial, true_deviation
from refcft.nnqft.networks import read_points
from refcft.nnqft.sampling import NEURONS, Products, Sampler

NETS = ("gauss", "erf", "relu")
LINE = [-1, 0.3, 0.5, 0.5, 1, -0.2]
SPACE = np.sin(np.arange(1, 49) ** 2).reshape(6, 8) / 2 + 0.2  # six points in eight dimensions


def test_products_against_a_loop():
    field, root = np.sin(np.arange(60.0)).reshape(6, 10), np.linspace(1, 2, 10)
    products = [(), (1, 1), (0, 2, 2, 5), (0, 1, 2, 3, 4, 5)]
    direct = [field[list(legs)].prod(axis=0) @ root**2 for legs in products]
    assert Products(products).sums(field, root) == pytest.approx(direct, abs=1e-13)  # rounding


@pytest.mark.parametrize(
    ("net", "n"), [("gauss", 4), ("gauss", 6), ("erf", 6), ("relu", 4), ("gelu", 6)]
)
def test_two_errors_cover_the_exact_value(net, n):
    """True error bars cover 95%, give or take 1.5% over 200 seeds; their rms pull is 1 +- 0.05."""
    theory, legs = Correlators(Network(net, 10, 1, 1.5), read_points(LINE[:n])), tuple(range(n))
    polynomial = importance_polynomial(theory, {legs: 1})
    runs = [
        Sampler(seed, neurons=4096).importance(theory.network, theory.points, [polynomial])[0]
        for seed in range(200)
    ]
    pulls = np.array([(value - float(theory.connected(legs))) / error for value, error in runs])
    assert np.mean(abs(pulls) < 2) >= 0.9
    assert 0.8 < np.sqrt(np.mean(pulls**2)) < 1.2


@pytest.mark.parametrize("net", NETS)
@pytest.mark.parametrize("at", [LINE[:2], LINE[:4], LINE, SPACE[:4], SPACE])
def test_default_effort_is_within_two_percent(net, at):
    result = moments(Network(net, 10, 1, 1.5), at, jobs=1)
    assert abs(result.estimate - result.exact) < 4 * result.error < 0.08 * abs(result.exact)


def test_default_effort_grows_where_terms_cancel(monkeypatch):
    monkeypatch.setattr("refcft.nnqft.estimators.SECOND_TRY", 4)
    network = Network("relu")
    x = brentq(lambda x: connected(network, [-x, -x, x, x]), 0, 3)  # where G4c changes sign
    at = [-x, -x, x, x]
    first = moments(network, at, neurons=NEURONS, jobs=1)
    assert first.error > AIM * abs(first.estimate)
    assert moments(network, at, jobs=1).error < 0.65 * first.error  # 1/2, each known to 5%


@pytest.mark.parametrize("net", NETS)
@pytest.mark.parametrize(("n", "width"), [(2, 3), (4, 3), (6, 3), (6, 8)])
def test_whole_networks_agree_with_the_exact_mean_and_variance(net, n, width):
    """400 bags give their own spread to about 5% up to f^4. That of f^6 is itself heavy-tailed,
    even for a Gaussian f, and the next test checks its variance instead."""
    network, at = Network(net, width, 0.8, 0.2), [0.3 * x for x in LINE[:n]]
    theory, legs = Correlators(network, read_points(at)), tuple(range(n))
    polynomial = plain_polynomial(theory, {legs: 1}) if n > 2 else {legs: 1}
    [(value, error)] = Sampler(bags=400, networks=2000).plain(network, theory.points, [polynomial])
    true_error = true_deviation(theory, polynomial) / np.sqrt(400 * 2000)
    assert abs(value - connected(network, at)) < 4 * true_error
    if n < 6:
        assert error == pytest.approx(true_error, rel=0.2)


@pytest.mark.parametrize(
    ("n", "variance"), [(4, 105 - 3**2), (6, 10395 - 30 * 945 + 225 * 105 - 30**2)]
)
def test_the_plain_error_of_a_gaussian_field(n, variance):
    """The variances of f^4 and of f^6 - 15 f^4, from the moments (n - 1)!! of a unit Gaussian."""
    result = moments(Network("gauss", 1, 1, 0), [0] * n, "plain", bags=10, networks=10)
    assert result.error == pytest.approx(np.sqrt(variance / 100), rel=1e-14)


def test_plain_estimator_states_its_true_error():
    result = moments(Network(), [0.01] * 4, "plain", bags=3, networks=100)
    assert result.error > 100 * result.exact  # 1e9 networks would give 10%


@pytest.mark.parametrize(("net", "n"), [("erf", 4), ("relu", 6), ("tanh", 4)])
def test_the_true_error_beyond_the_reach_of_quadrature(net, n):
    """A line inside the plane has the line's error, which quadrature gives."""
    line, plane = LINE[:n], [[x, x] for x in LINE[:n]]
    results = [moments(Network(net, 2), at, "plain", bags=2, networks=9) for at in (line, plane)]
    assert results[1].error == pytest.approx(results[0].error, rel=0.03)  # as docs promise


def test_an_estimate_where_there_is_no_exact_value():
    result = moments(Network("tanh"), [[x, x] for x in LINE[:4]], neurons=10**5)
    assert np.isnan(result.exact)
    assert abs(result.estimate - connected(Network("tanh"), LINE[:4])) < 4 * result.error


def test_a_function_of_ones_own_stays_in_this_process():
    network = Network(lambda z: np.exp(z / 2))
    result = moments(network, LINE[:4], neurons=10**5)
    assert abs(result.estimate - result.exact) < 4 * result.error < 0.01 * result.exact
    with pytest.raises(ValueError, match="cannot see your activation"):
        moments(network, LINE[:4], jobs=2)


def test_every_network_of_an_uneven_bag_counts_once():
    sampler = Sampler(bags=2, networks=AT_ONCE + 7)
    assert sampler.plain(Network(), read_points([0, 1]), [{(): 1}])[0].value == 1


@pytest.mark.parametrize("sigma_b", [0, 1e-20])
def test_error_is_never_below_rounding(sigma_b):
    result = moments(Network("gauss", 1, 1, sigma_b), [0] * 4, neurons=1000)
    assert max(abs(result.estimate - result.exact), 1e-16) < result.error < 1e-12


@pytest.mark.parametrize("sigma_b", [1e-4, 1e-5, 1e-7])
def test_error_allows_for_a_wedge_that_few_neurons_hit(sigma_b):
    result = moments(Network("relu", 1, 1, sigma_b), [-1, 1])
    assert abs(result.estimate - result.exact) < 4 * result.error


def test_huge_correlators_do_not_overflow_on_the_way():
    result = moments(Network("gauss", 1, 1, 6), [1] * 6, neurons=10**5)
    assert abs(result.estimate - result.exact) < 4 * result.error < 0.04 * result.exact


@pytest.mark.parametrize(
    "effort", [{"neurons": 10**4}, {"estimator": "plain", "bags": 3, "networks": 9000}]
)
def test_result_depends_on_the_seed_alone(effort):
    def run(**options):
        return moments(Network(), LINE[:4], **effort, **options)

    with ThreadPoolExecutor(3) as threads:
        assert run(jobs=1) == run(jobs=2) == run(jobs=3, executor=threads) != run(seed=1)


@pytest.mark.parametrize(("estimator", "effort"), [("importance", "neurons"), ("plain", "bags")])
def test_memory_does_not_grow_with_effort(estimator, effort):
    def peak(count):
        tracemalloc.start()
        moments(Network(width=2), [0, 1], estimator, jobs=1, **{effort: count})
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    small = {"neurons": 2**19, "bags": 50}[effort]
    assert peak(10 * small) < 1.2 * peak(small) + 10**5  # slack for the interpreter's free lists
