"""The parts on which a bound's truth rests, each against a second route."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refcft._base.inputs import rational
from refcft._base.precision import mp
from refcft.oracles.blocks import sl2_block
from refcft.positivity import Certificate, bernstein, bound, verify
from refcft.positivity.blocks import Piece, Tables, pieces
from refcft.positivity.certificate import Target
from refcft.positivity.interval import LOWER, UPPER, Interval, outward
from refcft.problem import Problem

ISING = Problem("1/8", 1, {"0.3": "1.093265114"})
HALF = Fraction(1, 2)
AT_HALF = Target(LOWER, HALF)


def omega(m, problem, certificate, g):
    """The functional, written out again from its definition."""
    total = certificate.target.sign * g(m.convert(certificate.target.z))
    for z, y in certificate.crossing:
        z = m.convert(z)
        total -= m.convert(y) * (g(z) - (z / (1 - z)) ** m.convert(2 * problem.delta) * g(1 - z))
    for (z, _), y in zip(problem.anchors, certificate.anchors, strict=True):
        total -= m.convert(y) * g(m.convert(min(z, 1 - z)))
    return total


def value_of(c, t):
    """A polynomial in Bernstein's form, exactly."""
    n = len(c) - 1
    return sum(c[i] * math.comb(n, i) * t**i * (1 - t) ** (n - i) for i in range(n + 1))


def scaled_block(m, z, piece, t):
    h = m.convert(piece.start) * m.convert(piece.stop / piece.start) ** t
    return sl2_block(m, m.convert(z), h) * (m.mpf(3) / 4) ** h


def coefficients_of(f, count):
    """Those of the polynomial through 2^150 f at the nodes."""
    m = mp(70)
    nodes = [(1 + m.cos(angle)) / 2 for angle in bernstein.node_angles(m, count)]
    return bernstein.through(np.array([int(f(m, t) * 2**150) for t in nodes], dtype=object), 160)


@given(
    st.sampled_from([Fraction(1, 10**9), Fraction(1, 100), HALF, Fraction(3, 4)]),
    st.sampled_from([Fraction(1, 10**4), Fraction(1, 3), Fraction(5), Fraction(60)]),
    st.sampled_from([Fraction(1), Fraction(1001, 1000), Fraction(2)]),
    st.fractions(0, 1, max_denominator=1000),
)
def test_polynomial_follows_the_block_as_closely_as_claimed(z, start, stretch, t):
    m, tables, piece = mp(60), Tables(digits=25), Piece(start, start * stretch)
    table = tables.on(piece)
    values = table.apply(tables.fixed({z: Fraction(1)}))
    expected = scaled_block(m, z, piece, m.convert(t))

    in_the_proof = value_of(bernstein.through(values, tables.bits + 1), t) / 2**tables.bits
    in_the_search = Fraction(values @ table.interpolation(t), 4**tables.bits)
    assert abs(m.convert(in_the_proof) - expected) < 1.11e-25
    assert abs(m.convert(in_the_search) - expected) < 1.11e-25


@pytest.mark.parametrize("z", [Fraction(7, 10), Fraction(7499, 10000), Fraction(3, 4)])
def test_rounding_stays_within_the_guard_bits_after_many_squarings(z):
    m, tables = mp(60), Tables(digits=12)
    for piece in pieces(Interval(Fraction(1, 10**4), Fraction(2**22, 10**4))):
        table = tables.on(piece)
    t = (1 + m.cos(bernstein.node_angles(m, table.count)[0])) / 2
    value = table.apply(tables.fixed({z: Fraction(1)}))[0]
    # 22 squarings, of an error of two units.
    assert abs(value - scaled_block(m, z, piece, t) * 2**tables.bits) < 2**24


def test_the_polynomial_through_a_cube_is_that_cube():
    c = coefficients_of(lambda m, t: t**3, 10)
    assert abs(value_of(c, Fraction(3, 10)) - Fraction(27, 1000) * 2**150) < 5  # units of rounding


@pytest.mark.parametrize("depth", ["1e-6", "1e-15", "1e-30"])
@pytest.mark.parametrize("bottom", [Fraction(1, 3), HALF, Fraction(999, 1000)])
def test_dip_tells_a_narrow_dip_from_a_near_miss(depth, bottom):
    """The last two depths are beyond float64."""

    def parabola(sign):
        return lambda m, t: ((t - m.convert(bottom)) ** 2 + sign * m.mpf(depth)) * m.exp(t)

    assert bernstein.dip(coefficients_of(parabola(+1), 40)) is None
    found = bernstein.dip(coefficients_of(parabola(-1), 40))
    assert (found - bottom) ** 2 < Fraction(depth)  # where the function is negative


@given(st.integers(1, 10**6), st.integers(60, 200))
def test_dip_never_passes_a_polynomial_that_is_negative_by_one_unit(k, bits):
    """2^bits (a (1 - t) - b t)^2 - 1 is -1 at t = a / (a + b)."""
    a, b = k, 10**6 + 3 - k
    c = np.array([a * a, -a * b, b * b], dtype=object) * 2**bits
    assert bernstein.dip(c - 1) is not None
    assert bernstein.dip(c + 1000) is None  # room for a few units of rounding at each cut


@pytest.fixture(scope="module")
def window():
    return bound(ISING, [HALF], constraints=4)


def test_functional_is_positive_on_the_oracles_blocks_and_gives_the_bound(window):
    m = mp(40)
    for certificate, stated in zip(window.certificates, (window.lower, window.upper), strict=True):
        for h in np.geomspace(1, 150, 25):
            assert omega(m, ISING, certificate, lambda z, h=h: sl2_block(m, z, m.mpf(h))) > 0
        sign, y = certificate.target.sign, m.convert(certificate.anchors[0])
        value = omega(m, ISING, certificate, lambda z: 1) + y * m.mpf("1.093265114")
        value = sign * (value - abs(y) * m.mpf("5e-10"))
        assert 0 <= sign * (value - stated[0]) < 2.3e-16  # outward, by under one ulp
        assert verify(ISING, certificate) == stated[0]


def test_a_functional_that_dips_between_grid_points_is_rejected(window):
    """The margin is 1e-13, so this is negative only in slivers around the double zeros."""
    certificate = window.certificates[0]
    greedy = replace(certificate, anchors=(certificate.anchors[0] + Fraction(1, 10**8),))
    with pytest.raises(ArithmeticError, match="not positive near h"):
        verify(Problem("1/8", "1.5", ISING.anchors), greedy)


def test_a_functional_that_fails_only_at_large_h_is_rejected():
    """g(1/2) - 1e-60 g(3/4), in effect, is positive on blocks up to h = 200."""
    crossing = ((Fraction(1, 4), -Fraction(1, 10**60)),)
    with pytest.raises(ArithmeticError, match="not positive"):
        verify(Problem(1, 1), Certificate(AT_HALF, crossing, (), (), 20))


def test_a_functional_that_is_positive_at_both_ends_of_the_tail_is_still_checked():
    """In effect g(1/2) - 1e-30 g(5/8) + 1e-90 g(3/4): negative from h = 210 to 400 only."""
    crossing = ((Fraction(3, 8), -Fraction(1, 10**30)), (Fraction(1, 4), Fraction(1, 10**90)))
    with pytest.raises(ArithmeticError, match="not positive"):
        verify(Problem(1, 1), Certificate(AT_HALF, crossing, (), (), 120))


def test_a_certificate_does_not_carry_over_to_a_smaller_gap(window):
    with pytest.raises(ArithmeticError, match="not positive near h = 0.9"):
        verify(Problem("1/8", "0.999", ISING.anchors), window.certificates[0])


def test_a_known_operator_is_checked_over_its_whole_range():
    """g(1/2) >= y on the operator's block, with k_2(1/2) = 0.4766 and k_2.1(1/2) = 0.4603."""
    certificate = Certificate(AT_HALF, (), (), ((Fraction(47, 100),),), 20)
    assert verify(Problem(1, 3, operators={2: 1}), certificate) == pytest.approx(1.47, abs=1e-12)
    with pytest.raises(ArithmeticError, match="near h = 2.1"):
        verify(Problem(1, 3, operators={"2.0(1)": 1}), certificate)


def test_every_descendant_below_the_gap_is_checked():
    """The 2d scalar of dimension 2 is k_2 + k_4 / 60 + ..., and k_4(1/2) = 0.2265."""
    problem = Problem(1, 5, dim=2, operators={2: 1})

    def proved(*levels):
        return verify(problem, Certificate(AT_HALF, (), (), (tuple(map(Fraction, levels)),), 20))

    assert proved("0.47", "0.21") == pytest.approx(1.47 + 0.21 / 60, abs=1e-12)
    with pytest.raises(ArithmeticError, match="near h = 4"):
        proved("0.47", "0.23")
    with pytest.raises(ArithmeticError, match="omits a descendant"):
        proved("0.47")


@pytest.mark.parametrize("y, worst_X", [("0.2", "1.9"), ("-0.2", "2.1")])
def test_a_descendant_counts_with_its_worst_coefficient(y, worst_X):
    """For a 2d scalar c_1 = X / (16 (2 X + 1)) * X / (X + 1), which grows with X."""
    X, levels = Fraction(worst_X), (Fraction("0.4"), Fraction(y))
    worst = 1.4 + float(y) * float(X * X / (16 * (2 * X + 1) * (X + 1)))
    problem = Problem(1, 5, dim=2, operators={"2.0(1)": 1})
    proved = verify(problem, Certificate(AT_HALF, (), (), (levels,), 20))
    assert worst - 2e-4 < proved < worst  # interval arithmetic gives away 4% of c_1


def test_a_functional_must_clear_the_error_of_its_polynomial():
    m = mp(50)
    y = rational(sl2_block(m, m.one / 2, m.mpf(2))) - Fraction(1, 10**25)
    problem = Problem(1, 3, operators={2: 1})
    assert verify(problem, Certificate(AT_HALF, (), (), ((y,),), 30)) > 1.47
    with pytest.raises(ArithmeticError, match="not positive"):
        verify(problem, Certificate(AT_HALF, (), (), ((y,),), 20))


def test_an_unknown_weight_is_dropped_only_if_it_cannot_hurt():
    problem = Problem(1, 3, operators={2: None})
    assert verify(problem, Certificate(AT_HALF, (), (), ((Fraction(2, 5),),), 20)) == 1
    with pytest.raises(ArithmeticError, match="unknown operator"):
        verify(problem, Certificate(AT_HALF, (), (), ((Fraction(-1, 10**9),),), 20))


def test_rounding_is_outward():
    third = Fraction(1, 3)
    below, above = outward(third, LOWER), outward(third, UPPER)
    assert Fraction(below) < third < Fraction(above)
    assert above == math.nextafter(below, 1)
    assert outward(third * 10**400, UPPER) == math.inf > outward(third * 10**400, LOWER)
