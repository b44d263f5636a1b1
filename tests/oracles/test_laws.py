"""Laws that hold for every case, over its parameters as well as z."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refcft import CATALOG, case, crossing
from refcft._base.points import Point, read_point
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
    "n": st.integers(1, 30),
    "r2": st.fractions(Fraction(1, 10), 40, max_denominator=10),
}
OFF_THE_LINE = ["0.3+0.2j", "0.6-0.7j", "0.35:0.6"]


def draw_case(data, name):
    return case(name, **{key: data.draw(PARAMETERS[key]) for key in CATALOG[name].parameters})


@pytest.mark.parametrize("name", [name for name in KNOWN if name != "annulus-ising"])
@settings(max_examples=5)
@given(data=st.data(), z=points)
def test_crossing(name, data, z):
    chosen = draw_case(data, name)
    at = z + Fraction(1, 100) if chosen.unanchored.is_modular else z
    assert crossing_residual(chosen, at, 30) < 1e-28  # the rounding of the text


@pytest.mark.parametrize("name", [name for name in KNOWN if CATALOG[name].off_line])
def test_the_line_is_the_limit_of_the_plane(name):
    chosen = case(name)
    on_line = m.mpf(chosen.G("0.37", 25))
    for at in ("0.37+1e-13j", "0.3700000000001:0.3699999999999"):  # G is even in the offset
        assert abs(m.mpf(chosen.G(at, 25)) / on_line - 1) < 1e-23


@pytest.mark.parametrize("name", [name for name in KNOWN if CATALOG[name].off_line])
@pytest.mark.parametrize("at", [*OFF_THE_LINE, "-2+0.5j"])
def test_crossing_off_the_line(name, at):
    """The weight is that of the line, with |z| and |1 - z| in place of z and 1 - z."""
    if name.startswith("ising3d") and at != OFF_THE_LINE[0]:
        return  # one point is enough for a sum that is extended by crossing
    chosen, point = case(name), read_point(at)
    image = replace(point, middle=1 - point.middle)
    z, zbar = point.cross_ratios(m)
    x, y = m.sqrt(abs(z * zbar)), m.sqrt(abs((1 - z) * (1 - zbar)))
    there = [m.mpf(each.G(image, 25)) for each in (chosen, *chosen.partners)]
    if name == "n4-sym":
        expected = (x**4 * there[0] + y**2 - x**2) / y**4
    elif name == "ising2d-sees":
        expected = x ** (m.mpf(9) / 8) / y**2 * there[1]
    elif name == "ising2d-ssee":
        expected = x**2 / y ** (m.mpf(9) / 8) * there[1]
    else:
        row = crossing.equation(m, chosen.problem, x / (x + y))[0][0]  # there z / (1 - z) = x / y
        expected = m.fdot(row, there)
    assert abs(m.mpf(chosen.G(point, 25)) / expected - 1) < 1e-21  # the three channels cancel


@pytest.mark.parametrize("name", [name for name in KNOWN if CATALOG[name].partners])
def test_partners_come_in_the_order_of_the_problem(name):
    chosen = case(name, **dict.fromkeys(CATALOG[name].parameters, 2)).anchored_at("0.2", "0.4")
    for partner, problem in zip(chosen.partners, chosen.problem.partners, strict=True):
        assert (problem.gap, problem.low) == (partner.unanchored.gap, partner.unanchored.low)
        assert [float(G.value) for _, G in problem.anchors] == partner.G(["0.2", "0.4"]).tolist()


@pytest.mark.parametrize("name", KNOWN)
@settings(max_examples=3)
@given(data=st.data(), z=points | st.sampled_from(["1e-12", "0.999999999999"]))
def test_n_digits_agree_with_twice_as_many(name, data, z):
    chosen = draw_case(data, name)
    if chosen.unanchored.is_modular:
        parts, z = [chosen.G], Fraction(z) + Fraction(1, 100)
    else:
        parts = [chosen.G, chosen.H]
    for part in parts:
        assert abs(m.mpf(part(z, 30)) / m.mpf(part(z, 60)) - 1) < 6e-30  # half the last digit


@pytest.mark.parametrize("name", [n for n in KNOWN if CATALOG[n].anchor_at in ("0.3", "0.4")])
def test_digits_hold_where_terms_cancel_with_no_rounding(name):
    """At powers of two, two precisions that are both too low can agree on a wrong value."""
    chosen, many, tiny = case(name), mp(480), Fraction(1, 2**170)
    if chosen.entry.error or name in ("tricritical-spin", "minimal", "thermal-gff"):
        many, tiny = mp(60), Fraction(1, 2**60)  # these are costly, and cancel little
    numbers = [many.convert(x) for x in chosen.parameters.values()]
    points = [Point(tiny), Point(1 - tiny)]
    if chosen.entry.off_line and many.dps > 60:
        points += [Point(Fraction(3, 8), tiny), Point(2 * tiny, tiny)]
    for point in points:
        z, zbar = point.cross_ratios(many)
        off_line = {} if point.on_line else {"zbar": zbar}
        expected = chosen.entry.formula(many, z, *numbers, **off_line)
        assert abs(many.mpf(chosen.G(point, 17)) / expected - 1) < 1e-16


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
        (case("on-vector-s", n=5, delta=delta), m.mpf(2) / 5),
        (case("on-vector-t", delta=delta), 1),
        (case("on-vector-a", delta=delta), d),
        (case("o2-vertex-s", delta=delta), 2 * d**2),
        (case("o2-vertex-t", delta=delta), 0.5),
        (case("o2-vertex-a", delta=delta), 2 * d),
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
