"""Laws that hold for every case, over its parameters as well as z."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refcft import CATALOG, case
from refcft._base.precision import mp
from refcft.smoothness import deformations
from validation.claims.oracle import REFERENCE, crossing_residual, errata, reference_distance

m = mp(80)
KNOWN = [name for name, entry in CATALOG.items() if entry.formula]
points = st.fractions(Fraction(1, 1000), Fraction(999, 1000), max_denominator=1000)
PARAMETERS = {
    "delta": st.fractions(Fraction(1, 20), 8, max_denominator=40).filter(lambda d: 2 * d != 1),
    "m": st.fractions(Fraction(5, 2), 30, max_denominator=7),
    "radius": st.fractions(Fraction(1, 50), Fraction(49, 100), max_denominator=100),
}


def draw_case(data, name):
    return case(name, **{key: data.draw(PARAMETERS[key]) for key in CATALOG[name].parameters})


@pytest.mark.parametrize("name", KNOWN)
@settings(max_examples=5)
@given(data=st.data(), z=points)
def test_crossing(name, data, z):
    assert crossing_residual(draw_case(data, name), z, 30) < 1e-28  # the rounding of the text


@pytest.mark.parametrize("name", KNOWN)
@settings(max_examples=3)
@given(data=st.data(), z=points | st.sampled_from(["1e-12", "0.999999999999"]))
def test_n_digits_agree_with_twice_as_many(name, data, z):
    chosen = draw_case(data, name)
    for part in (chosen.G, chosen.H):
        assert abs(m.mpf(part(z, 30)) / m.mpf(part(z, 60)) - 1) < 6e-30  # half the last digit


@pytest.mark.parametrize("row", REFERENCE["line"] + REFERENCE["circle"], ids=lambda r: r["case"])
def test_independent_values(row):
    assert reference_distance(row) < 1e-29  # the last stored digit


def test_each_misprint_fails_and_its_correction_holds():
    rows = list(errata())
    assert [(row.holds, row.confirmed) for row in rows] == [(False, True)] * 10


@given(PARAMETERS["delta"], PARAMETERS["m"])
@settings(max_examples=5)
def test_gap_and_leading_coefficient(delta, index):
    d = m.convert(delta)
    x, w = 1 / m.convert(index + 1), m.mpf("0.838054399167")
    structure = m.gamma(2 * x) ** 2 * m.gamma(1 - x) * m.gamma(2 - 3 * x)
    structure /= -(m.gamma(2 - 2 * x) ** 2) * m.gamma(x) * m.gamma(3 * x - 1)
    for chosen, coefficient in [
        (case("gff-boson", delta=delta), 2),
        (case("gff-fermion", delta=delta), 2 * d),
        (case("thermal-gff", delta=delta), 2 * m.zeta(2 * d)),
        (case("thermal-2d", delta=delta), m.pi**2 * d / 3),
        (case("minimal", m=index), structure),
        (case("tricritical-spin"), w),
        (case("lee-yang"), m.mpf("-3.65311623681715")),
        (case("ising2d-ssss"), 0.25),
        (case("ising2d-eeee"), 2),
        (case("ising2d-ssee"), 0.25),
        (case("ising2d-sees"), 0.25),
        (case("n4-sym"), 2),
    ]:
        tiny = "1e-100" if chosen.name == "minimal" else "1e-14"  # its next power may be z^(1/8) on
        leading = m.mpf(chosen.H(tiny, 20)) / m.mpf(tiny) ** m.convert(chosen.unanchored.gap)
        assert abs(leading / coefficient - 1) < 1e-11, chosen  # w has twelve digits


@given(PARAMETERS["delta"], PARAMETERS["m"], points)
@settings(max_examples=8)
def test_products_and_deformations_keep_crossing(delta, index, point):
    z = np.array([float(point), float(1 - point)])
    boson, minimal = case("gff-boson", delta=delta), case("minimal", m=index)
    dimension = float(minimal.unanchored.delta)
    polynomial, linear = deformations.polynomial(boson), deformations.linear(index)
    for G, total in [
        (boson.G(z) * minimal.G(z), float(delta) + dimension),
        (1 + polynomial.H(z) + 7 * polynomial.direction(z), float(delta)),
        (1 + linear.H(z) + 7 * linear.direction(z), dimension),
    ]:
        # 1 - z is rounded, by 1e-13 of itself near an end, and then raised to a power up to 17.
        assert G[0] == pytest.approx((z[0] / z[1]) ** (2 * total) * G[1], rel=1e-11)
    for family in (polynomial, linear):
        assert abs(family.direction(np.array([0.4]))) < 1e-14  # the anchor stays
