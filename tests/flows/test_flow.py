"""Flows: exact answers, properties, and what happens at a singularity."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.integrate import quad, solve_ivp

from refcft import flows
from refcft._base import files
from refcft._base.precision import mp
from refcft._base.types import Estimate
from refcft.flows import flow

REFERENCE = files.read_json(files.DATA / "reference" / "nnqft_flows.json")
AUTHORS = files.read_json(files.DATA / "published" / "nnqft_authors.json")
ACCURACY = 1e-8  # as stated in docs/flows.md
TRUNCATED = st.sampled_from(["symmetric", "broken", "deep-uv"])
DIMS = st.floats(0, 5)
# Weak enough that no flow below meets a pole, and far enough from zero for a relative test.
COUPLINGS = st.tuples(st.floats(1, 3), st.floats(0.01, 0.1), st.floats(0.05, 0.1))


def close(expected, rel=ACCURACY):
    return pytest.approx([float(x) for x in expected], rel=rel, abs=0)


def assert_errors_cover(result, exact):
    for name, x in zip(result.values, exact, strict=False):
        assert abs(result.values[name][-1] - x) <= result.errors[name][-1]


@pytest.mark.parametrize("row", REFERENCE["flows"])
def test_stored_flows(row):
    result = flow(**row["flow"])
    assert result.stopped is None and result.k[-1] == row["flow"]["k_to"]
    assert result.last[:3] == close(row["last"])
    assert_errors_cover(result, row["last"])


def test_which_signs_run_far():
    for row in REFERENCE["signs"]:
        assert (flow(1, (1, row["u4"], row["u6"]), 0, 1e4).stopped is None) == row["reaches"]


@given(DIMS, COUPLINGS, st.floats(0.5, 3), TRUNCATED)
@example(3, (0.07, 0.8, 0.5), 100, "broken")  # leaves the origin on the way up
def test_up_then_down_returns(dim, u, k, scheme):
    up = flow(dim, u, 0, k, scheme)
    assert up.last != close(u, 1e-10)
    assert flow(dim, up.last, k, 0, scheme).last == close(u)


@given(DIMS, st.floats(1e-3, 1e3), st.sampled_from(sorted(flows.SCHEMES)))
@example(3, 0, "symmetric")
def test_a_free_theory_stays_free(dim, u2, scheme):
    result = flow(dim, (u2, 0, 0), 10, 0, scheme)
    assert (result.last, result.stopped) == ([u2, 0, 0], None)


@given(DIMS, COUPLINGS, st.floats(0.5, 2), st.sampled_from(["symmetric", "deep-uv"]))
def test_dimensionless_flows_agree(dim, g, k, scheme):
    beta = flows.beta_symmetric if scheme == "symmetric" else flows.beta_deep_uv
    powers = np.array([2, 4 - dim, 6 - 2 * dim])

    def rate(t, g):
        return [float(x) for x in beta(mp(15), dim, g.tolist())]

    end = solve_ivp(rate, (0, -1), g, "DOP853", rtol=1e-10, atol=0).y[:, -1]
    ours = flow(dim, g * k**powers, k, k / math.e, scheme).last
    assert ours == close(end * (k / math.e) ** powers)


@pytest.mark.parametrize("eta, n", [("radial", 1), ("goldstone", 3)])
def test_dimensionless_broken_flow_agrees(eta, n):
    volume, g = flows.ball(math, 3), [0.1, 6, 30]

    def rate(t, y):
        anomalous = flows.anomalous_dimension(volume, 3, 1, y[:3], eta)
        return [*flows.beta_broken(volume, 3, y[:3], eta, n), -anomalous * y[3]]

    kappa, l2, _, Z = solve_ivp(rate, (0, -math.log(4)), [*g, 1], rtol=1e-11, atol=0).y[:, -1]
    result = flow(3, (2 * g[1], g[2]), 2, 0.5, "broken", kappa=2 * g[0], eta=eta, components=n)
    assert [result.values[x][-1] for x in ("kappa", "l2", "Z")] == close([kappa / 2, l2 / 2, Z])


def test_the_handover_is_smooth():
    """The two expansions are of one potential, so at high order they reach the same end."""
    moving = flow(3, (-1.6, 1), 100, 0, "broken", order=10, eta="none")
    assert moving.values["kappa"][0] == pytest.approx(4.8) and moving.values["kappa"][-1] == 0
    assert moving.last[:3] == close(flow(3, (-1.6, 1), 100, 0, order=16).last[:3], 1e-6)


def test_the_fixed_point_does_not_flow():
    point = flows.exponents(3, 2, eta="radial")
    end = flow(3, [point.l2], 1, 0.5, "broken", kappa=point.kappa).values
    expected = [point.kappa / 2, point.l2 / 2, 2**point.eta]
    assert [end[name][-1] for name in ("kappa", "l2", "Z")] == close(expected)


@pytest.mark.parametrize("scheme", ["symmetric", "deep-uv", "untruncated"])
def test_small_couplings_follow_one_loop(scheme):
    """u6 is 15 u4^3 times a triangle, about 1e-21, and two loops change it by a few times u4."""
    u4 = 1e-7
    kernel = (lambda q: math.exp(-q * q)) if scheme == "deep-uv" else lambda q: 1 / (1 + q * q)
    loops = [quad(lambda q, n=n: kernel(q) ** n, 0, np.inf)[0] / math.pi for n in (1, 2, 3)]
    shift = np.subtract(flow(1, (1, u4, 0), 1e9, 0, scheme).last, (1, u4, 0))
    expected = [u4 * loops[0] / 2, -3 * u4**2 * loops[1] / 2, 15 * u4**3 * loops[2]]
    assert shift.tolist() == close(expected, 10 * u4)


@pytest.mark.parametrize("u", [(1, 10), (0, 1), (-1, 1), (1e6, 1e10)])
def test_untruncated_in_zero_dimensions(u):
    result, exact = flow(0, u, 1e9, 0, "untruncated"), flows.zero_dimension_vertices(mp(40), *u)
    assert_errors_cover(result, exact)
    assert result.last == close(exact, ACCURACY if u[0] >= 0 else 1e-6)  # a double well has a front


@pytest.mark.parametrize("dim, u, n", [(3, (-1.2, 1), 1), (2, (1, 1, 1), 4)])
def test_untruncated_is_the_limit_of_truncations(dim, u, n):
    full = flow(dim, u, 100, 0, "untruncated", components=n)
    assert full.last == close(flow(dim, u, 100, 0, order=20, components=n).last[:3])


def test_truncation_error_of_fig_7():
    top = flow(1, (1, -0.5, 0.01), 0, 100).last
    full = flow(1, top, 100, 0, "untruncated").last
    plateau = np.array([flow(1, top, 100, 0, order=n).last[:3] for n in range(5, 14)])
    assert (plateau.min(axis=0) < full).all() and (full < plateau.max(axis=0)).all()
    assert flow(1, top, 100, 0, order=24).stopped  # here the truncations are only asymptotic
    assert full[:2] == close((1, -0.5), 1e-3) and full[2] < 0


def test_a_step_cannot_leap_over_the_flow():
    assert flow(0, (1, 1), 1e25, 0).last == close(flow(0, (1, 1), 1e6, 0).last)


def test_a_free_pole_is_found_exactly():
    result = flow(3, (-2, 0), 5, 0)
    assert result.k[-1] == pytest.approx(math.sqrt(2), rel=1e-14)
    assert result.stopped == "at k = 1.4142136, the inverse propagator k^2 + u2 falls to zero"


@pytest.mark.parametrize(
    "scheme, cause", [("symmetric", "k^2 + u2"), ("deep-uv", "the denominator of du2/dk")]
)
def test_the_last_row_is_the_pole(scheme, cause):
    result = flow(1, (1, 5, 0), 0, 100, scheme)
    pole = result.k[-1]
    assert f"{pole:.8g}" in result.stopped and "pole" in result.stopped and cause in result.stopped
    assert np.isnan(result.errors["u4"][-1]) and np.isfinite(result.errors["u4"][:-1]).all()

    rates = flows.symmetric_rates if scheme == "symmetric" else flows.deep_uv_rates
    other = solve_ivp(
        lambda k, u: [float(x) for x in rates(mp(15), 1, k, u.tolist())],
        (0, 100),
        (1, 5, 0),
        rtol=1e-7,
        atol=1e-12,
    )
    assert other.status == -1 and pole == pytest.approx(other.t[-1], rel=1e-6)  # 10 times its rtol


def test_a_first_order_transition_stops_the_broken_scheme():
    assert "would jump" in flow(3, (0.01, -1, 1), 10, 0, "broken").stopped


def test_the_authors_flows():
    """Their steps have a tolerance of 1e-3, and their errors add up."""
    for row in AUTHORS["passive_flows"]:
        for k, *theirs in zip(row["k"], row["sigma_w"], row["u4"], row["u6"], strict=True):
            u2, u4, u6 = flow(row["dim"], row["start"], 0, k, points=2).last
            assert [math.sqrt(u2 / 2), u4, u6] == close(theirs, 2e-3)


@pytest.mark.parametrize("scheme", ["symmetric", "broken"])
@pytest.mark.parametrize("u4", [0.1, 1, 10])
@pytest.mark.parametrize("order", [3, 6])
def test_truncation_errors_cover_the_integral(scheme, u4, order):
    result = flow(0, (1, u4), 1e5, 0, scheme, order=order, points=2)
    exact = flows.zero_dimension_vertices(mp(20), 1, u4)
    for name, x in zip(("u2", "u4", "u6"), exact, strict=True):
        distance = abs(result.values[name][-1] - x)
        assert distance < result.truncation_errors[name][-1] < 10 * distance + 1e-6


def test_a_truncation_error_is_unknown_where_a_higher_order_diverges():
    top = flow(1, (1, -0.5, 0.01), 0, 100).last
    result = flow(1, top, 100, 0, order=16, points=3)
    assert result.stopped is None and np.isinf(result.truncation_errors["u2"][-1])
    assert "unknown" in str(result) and "no known error" in repr(result)


def test_the_error_of_the_start_is_carried_along():
    """At one loop the shift of u2 is u4 / 4, in d = 1 at unit mass."""
    result = flow(1, (1, Estimate(1e-4, 2e-5), 0), 1e9, 0)
    assert [result.start_errors[name][-1] for name in ("u2", "u4")] == close((5e-6, 2e-5), 1e-3)


def test_a_long_flow_fits_on_a_screen():
    assert repr(flow(1, (1, 1), 10, 0, points=500)).count("\n") < 24
