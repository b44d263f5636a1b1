"""The untruncated flow of potentials that are not convex to begin with."""

import math
from functools import cache

import numpy as np
import pytest

from refcft._base.precision import mp
from refcft.flows import ball, flow, zero_dimension_vertices

O2 = {"dim": 4, "couplings": ("-0.2", "107.4"), "k_from": "0.65", "components": 2}


@cache
def flattening():
    return flow(**O2, k_to="0.01", scheme="untruncated", points=7)


def test_a_potential_is_followed_as_it_becomes_convex():
    """Inside its minimum U tends to -k^2 chi, which the flow allows only if the propagators make
    up for it: V_d k^(d+2) trace = 2 k^2 (kappa - chi). At the origin the trace is n / (k^2 + u2).
    The edge of the flat region, of width k^2 / l2, blurs kappa by a thousandth or two."""
    result, k = flattening(), 0.01
    u2, kappa = result.last[0], result.values["kappa"][-1]
    assert result.stopped is None and u2 == pytest.approx(-1.0e-4, rel=1e-3)
    assert k * k + u2 == pytest.approx(2 * ball(math, 4) * k**4 / (2 * kappa), rel=3e-3)


def test_the_expansion_about_the_minimum_finds_it_too_but_not_the_origin():
    whole = flattening().values["kappa"]
    series = flow(**O2, k_to="0.01", scheme="broken", eta="none", order=8, points=7)
    distance, error = abs(series.values["kappa"] - whole), series.truncation_errors["kappa"]
    assert np.all(distance[1:] < error[1:]) and error[-1] < 1e-6
    assert whole[-1] == pytest.approx(0.004568, abs=5e-7)
    assert math.isnan(series.last[0]) and series.values["u2"][0] == pytest.approx(-0.2)
    assert np.isnan(series.values["u4"][1:]).all() and "beyond the reach" in str(series)


def test_the_limit_of_a_flat_potential():
    """The last Goldstone modes lower kappa by V_4 k^2 / 2."""
    result = flow(**O2, k_to=0, scheme="untruncated", points=2)
    expected = flattening().values["kappa"][-1] - ball(math, 4) * 0.01**2 / 2
    assert (result.last, result.stopped) == ([0, 0, 0], None)
    assert result.values["kappa"][-1] == pytest.approx(expected, rel=1e-7)  # their two errors


def test_a_deep_double_well_in_zero_dimensions():
    """At each k, the flow is the integral with the mass u2 + k^2."""
    result = flow(0, (-4, 1), 1e6, 0, "untruncated", points=12)
    assert result.stopped is None
    for row in np.flatnonzero(result.k < 10):
        mass = result.k[row] ** 2
        exact = np.subtract(zero_dimension_vertices(mp(30), mass - 4, 1), [mass, 0, 0])
        for name, x in zip(("u2", "u4", "u6"), exact, strict=True):
            assert abs(result.values[name][row] - x) <= result.errors[name][row] < 1e-2 * abs(x)


def test_a_barrier_that_leaves_the_origin_alone():
    """The flat region lies away from the origin, where a series therefore still holds."""
    whole, series = (
        flow(3, (1, -3, 6), 10, 0.01, **how, points=2)
        for how in ({"scheme": "untruncated"}, {"order": 10})
    )
    assert whole.stopped is None and whole.values["kappa"][-1] == 0
    assert whole.last[:2] == pytest.approx(series.last[:2], rel=1e-5)  # the series' own error


def test_a_first_order_transition():
    """The outer minimum is the lower one, so the flat region spreads in to the origin."""
    whole = flow(3, (1, -3, 3), 10, 0.3, "untruncated", points=2)
    # U' = 1 - chi + chi^2 / 10, whose larger zero is 5 + sqrt(15).
    minimum = {"couplings": (math.sqrt(15) / 5, 0.2), "kappa": 5 + math.sqrt(15)}
    series = flow(3, k_from=10, k_to=0.3, scheme="broken", eta="none", order=8, **minimum)
    assert whole.values["kappa"][-1] == pytest.approx(series.values["kappa"][-1], rel=1e-4)
    assert whole.last[0] == pytest.approx(-(0.3**2), rel=1e-3)  # V_3 k / 2 kappa is left
