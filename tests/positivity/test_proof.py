"""The parts on which a bound's truth rests, each against a second route."""

import math
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refcft._base.precision import intervals, mp
from refcft.oracles.blocks import sl2_block
from refcft.positivity import Certificate, bernstein, bound, verify
from refcft.positivity.blocks import GUARD, Piece, polynomial
from refcft.positivity.certificate import LOWER, UPPER, outward
from refcft.problem import Problem

ISING = Problem("1/8", 1, {"0.3": "1.093265114"})
HALF = Fraction(1, 2)


def omega(m, problem, certificate, g):
    """The functional, written out again from its definition."""
    total = certificate.sign * g(m.convert(certificate.z))
    for z, y in certificate.crossing:
        z = m.convert(z)
        total -= m.convert(y) * (g(z) - (z / (1 - z)) ** m.convert(2 * problem.delta) * g(1 - z))
    for (z, _), y in zip(problem.anchors, certificate.anchors, strict=True):
        total -= m.convert(y) * g(m.convert(min(z, 1 - z)))
    return total


@given(
    st.sampled_from([Fraction(1, 10**9), Fraction(1, 100), HALF, Fraction(3, 4)]),
    st.sampled_from([Fraction(1, 10**4), Fraction(1, 3), Fraction(5), Fraction(60)]),
    st.sampled_from([Fraction(1), Fraction(1001, 1000), Fraction(4)]),
    st.fractions(0, 1, max_denominator=1000),
)
def test_polynomial_follows_the_block_as_closely_as_claimed(z, start, stretch, t):
    m, digits, piece = mp(60), 25, Piece(start, start * stretch)
    h = piece.dimension(m, m.convert(t))
    c = polynomial(z, piece, digits)
    n = len(c) - 1
    value = sum(c[i] * math.comb(n, i) * t**i * (1 - t) ** (n - i) for i in range(n + 1))
    expected = sl2_block(m, m.convert(z), h) * (m.mpf(3) / 4) ** h
    assert abs(m.convert(value / 10 ** (digits + GUARD)) - expected) < 1.11 * 10.0**-digits


def test_basis_reproduces_a_cube():
    m = mp(40)
    c = bernstein.through([int(t**3 * 10**30) for t in bernstein.nodes(m, 9)])
    with localcontext() as context:
        context.prec = 40
        assert abs(c @ bernstein.basis(9, Decimal("0.3")) - 27 * 10**27) < 5  # units of rounding


@pytest.mark.parametrize("lift", [-1, 1])
def test_dip_tells_a_narrow_dip_from_a_near_miss(lift):
    m = mp(60)
    values = [
        ((t - m.one / 3) ** 2 + lift * m.mpf("1e-30")) * m.exp(t) for t in bernstein.nodes(m, 40)
    ]
    found = bernstein.dip(bernstein.through([int(value * 10**45) for value in values]))
    if lift > 0:
        assert found is None
    else:
        assert abs(found - Fraction(1, 3)) < 1e-15  # where the function is negative


@pytest.fixture(scope="module")
def window():
    return bound(ISING, [HALF], constraints=4)


def test_functional_is_positive_on_the_oracles_blocks_and_gives_the_bound(window):
    m = mp(40)
    for certificate, stated in zip(window.certificates, (window.lower, window.upper), strict=True):
        for h in np.geomspace(1, 150, 25):
            assert omega(m, ISING, certificate, lambda z, h=h: sl2_block(m, z, m.mpf(h))) > 0
        y = m.convert(certificate.anchors[0])
        value = omega(m, ISING, certificate, lambda z: 1) + y * m.mpf("1.093265114")
        value = certificate.sign * (value - abs(y) * m.mpf("5e-10"))
        assert 0 <= certificate.sign * (value - stated[0]) < 2.3e-16  # outward, by under one ulp


def test_a_functional_that_dips_between_grid_points_is_rejected(window):
    """The margin is 1e-12, so this is negative only in slivers around the double zeros."""
    certificate = window.certificates[0]
    greedy = replace(certificate, anchors=(certificate.anchors[0] + Fraction(1, 10**8),))
    with pytest.raises(ArithmeticError, match="not positive near h"):
        verify(Problem("1/8", "1.5", ISING.anchors), greedy)


def test_a_functional_that_fails_only_at_large_h_is_rejected():
    """g(1/2) - 1e-60 g(3/4), in effect, is positive on blocks up to h = 200."""
    crossing = ((Fraction(1, 4), -Fraction(1, 10**60)),)
    with pytest.raises(ArithmeticError, match="not positive"):
        verify(Problem(1, 1), Certificate(HALF, LOWER, crossing, (), (), 20))


def test_a_certificate_does_not_carry_over_to_a_smaller_gap(window):
    with pytest.raises(ArithmeticError, match="not positive near h = 0.9"):
        verify(Problem("1/8", "0.999", ISING.anchors), window.certificates[0])


def test_a_known_operator_is_checked_over_its_whole_range():
    """g(1/2) >= y on the operator's block, with k_2(1/2) = 0.4766 and k_2.1(1/2) = 0.4603."""
    certificate = Certificate(HALF, LOWER, (), (), (Fraction(47, 100),), 20)
    assert verify(Problem(1, 3, operators={2: 1}), certificate) == pytest.approx(1.47, abs=1e-12)
    with pytest.raises(ArithmeticError, match="near h = 2.1"):
        verify(Problem(1, 3, operators={"2.0(1)": 1}), certificate)


def test_rounding_is_outward():
    third = intervals(30).mpf(1) / 3
    below, above = outward(third, LOWER), outward(third, UPPER)
    assert Fraction(below) < Fraction(1, 3) < Fraction(above)
    assert above == math.nextafter(below, 1)
    assert outward(third * 10**400, UPPER) == math.inf > outward(third * 10**400, LOWER)
