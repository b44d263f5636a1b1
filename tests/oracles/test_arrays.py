"""Long arrays of floats: the same bits as single calls, from far fewer evaluations."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import refcft
from refcft import CATALOG, case
from refcft._base.precision import mp
from refcft.oracles import cases
from refcft.oracles.double_double import DoubleDouble
from refcft.oracles.interpolant import interpolated

COSTLY = ["ising3d-eeee", "thermal-ising3d-ss", "thermal-ising3d-ee", "ads2-bubble-printed"]
QUICK = [name for name, entry in CATALOG.items() if entry.formula and name not in COSTLY]


def uniform(least, most, size=2000):
    return np.random.RandomState(0).uniform(least, most, size)


def assert_same_bits(function, points, tried=12):
    values = function(points)
    step = len(points) // tried
    assert values[::step].tolist() == [function(float(x)) for x in points[::step]]


@pytest.mark.parametrize("name", QUICK)
def test_every_case(name):
    problem = case(name).unanchored
    if problem.is_modular:
        points = uniform(0.5, 5, 500)
    elif problem.radius:
        points = np.concatenate([uniform(-0.45, -0.1, 250), uniform(1.55, 1.9, 250)])
    else:
        points = uniform(0.5, 0.99, 500)
    assert_same_bits(case(name).G, points, tried=6)


def test_every_point_of_a_rational_function():
    """Dyadic points put many values exactly on a float, or half-way between two."""
    z = np.concatenate([uniform(0, 1, 20_000), np.arange(1, 4096) / 4096, 2.0 ** -uniform(1, 60)])
    expected = [float((2 - x) ** 2 / (4 - 4 * x)) for x in map(Fraction, z)]
    values = case("ising2d-ssee").G(z)
    differ = np.flatnonzero(values != expected)
    assert not len(differ)


def test_awkward_functions():
    assert_same_bits(case("gff-boson", delta=40).G, uniform(0, 0.99, 6000))  # spans 160 decades
    assert_same_bits(case("gff-boson", delta=3).H, uniform(0, 1e-30))  # all of G cancels
    assert_same_bits(case("wilson-fisher-2").G, uniform(0.5, 1))  # changes sign
    assert_same_bits(case("gff-boson").G, 0.5 - np.arange(400) * 2.0**-54)  # neighbouring floats
    assert_same_bits(case("gff-boson").G, uniform(1e-320, 1e-318))
    assert_same_bits(case("circle-gff-boson", radius="0.49").G, np.linspace(-2, 2, 4001))
    assert_same_bits(case("ising3d-ssss").error, uniform(0.2, 0.4, 400), tried=3)
    assert_same_bits(lambda z: refcft.block(z, "3.3", 2, "2.5"), uniform(0.1, 0.4, 400))


def test_shapes_lists_and_repeated_points():
    z = uniform(0.1, 0.4, 600)
    G = case("gff-boson").G
    assert np.array_equal(G(z.reshape(20, 30)), G(z.tolist()).reshape(20, 30))
    assert np.array_equal(G(z.astype(np.float32)), G(z.astype(np.float32).astype(float)))
    assert set(G(np.full(1000, 0.3))) == {G(0.3)}
    assert G(np.array([])).shape == (0,)


def test_a_long_array_needs_few_evaluations(monkeypatch):
    calls, settled = [], cases.settled
    monkeypatch.setattr(cases, "settled", lambda *a: calls.append(1) or settled(*a))
    case("minimal", m=5).G(uniform(0, 1, 20_000))
    assert 0 < len(calls) < 20_000 / 40


def test_a_long_array_is_refused_like_a_short_one():
    for bad in (0.0, 1.0, np.nan):
        with pytest.raises(ValueError):
            case("gff-boson").G(np.append(uniform(0.1, 0.9), bad))
    with pytest.raises(ArithmeticError, match="float64"):
        case("gff-boson", delta=100).G(uniform(0.99, 0.9901))


def test_where_a_polynomial_fails_no_value_is_given():
    x, kink = uniform(0.1, 0.4, 1500), Fraction(1, 5)
    values = interpolated(lambda x, digits: mp(digits).convert(1 + abs(x - kink) ** 3), x)
    found = ~np.isnan(values)
    assert 0.5 < found.mean() < 1
    assert values[found].tolist() == [float(1 + abs(Fraction(y) - kink) ** 3) for y in x[found]]


@given(st.fractions(Fraction(1, 100), 100), st.fractions(Fraction(1, 100), 100))
def test_double_double_arithmetic_has_thirty_digits(p, q):
    m = mp(60)
    p, q = m.convert(p), m.convert(q)
    a, b = DoubleDouble.of(p), DoubleDouble.of(q)
    for result, expected in [(a + b, p + q), (a * b, p * q), (a.sqrt(), m.sqrt(p))]:
        assert abs((m.mpf(result.high) + result.low) / expected - 1) < 1e-30
