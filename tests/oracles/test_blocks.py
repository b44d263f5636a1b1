"""Conformal blocks: each route against closed forms, other series and the Casimir equation."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import refcft
from refcft._base.points import read_point
from refcft._base.precision import mp
from refcft.oracles.blocks import diagonal_block, radial_block, sl2_block
from refcft.oracles.float_blocks import sl2_blocks, whole_block

m = mp(40)
few = settings(max_examples=5)
OFF_THE_LINE = ["1/2+0.35j", "-2-1j", "1.2+0.9j", "0.2:0.9", "0.7:1e-9"]


def fractions(least, most):
    return st.fractions(Fraction(least), Fraction(most), max_denominator=100)


def numbers(least, most):
    return fractions(least, most).map(m.convert)


spins = st.integers(0, 6).map(lambda n: 2 * n)


def close(x, y, digits=32):
    """By default eight of the forty digits are allowed for cancellation."""
    return abs(x - y) < abs(y) / 10**digits


def block(at, dimension, spin, dim):
    return m.mpf(refcft.block(at, dimension, spin, dim, digits=34))


def k(z, h):
    return sl2_block(m, z, m.convert(h)) if h else 1


@pytest.mark.parametrize("at", OFF_THE_LINE)
@pytest.mark.parametrize(
    ("twist", "spin"), [("2/7", 0), ("0", 2), ("3.3", 8), ("-0.4", 0), ("-0.3", 4)]
)
def test_two_dimensions(at, twist, spin):
    """A twist of 0 is the unitarity bound, and a negative one is below it."""
    z, zbar = read_point(at).cross_ratios(m)
    low, high = Fraction(twist) / 2, Fraction(twist) / 2 + spin
    expected = (k(z, high) * k(zbar, low) + k(z, low) * k(zbar, high)) / 2
    assert close(block(at, low + high, spin, 2), expected)


@pytest.mark.parametrize("at", OFF_THE_LINE)
@pytest.mark.parametrize(("twist", "spin"), [("2", 0), ("2", 2), ("7.1", 12), ("1.3", 2)])
def test_four_dimensions(at, twist, spin):
    z, zbar = read_point(at).cross_ratios(m)
    low, high = Fraction(twist) / 2 - 1, Fraction(twist) / 2 + spin
    expected = z * zbar / (z - zbar) * (k(z, high) * k(zbar, low) - k(z, low) * k(zbar, high))
    assert close(block(at, low + 1 + high, spin, 4), expected / (spin + 1))


@few
@given(fractions(2, 7), fractions("0.01", 4), st.sampled_from(["0.15+0.1j", "0.05:0.25"]))
def test_scalars_are_the_double_series_of_dolan_and_osborn(dim, above, at):
    dimension = dim / 2 - 1 + above
    z, zbar = read_point(at).cross_ratios(m)
    u, y, h = m.re(z * zbar), m.re(z + zbar - z * zbar), m.convert(dimension) / 2
    total = m.fsum(
        m.rf(h, n) ** 4
        / (m.factorial(n) * m.rf(m.convert(above), n) * m.rf(2 * h, 2 * n))
        * u**n
        * m.hyp2f1(h + n, h + n, 2 * h + 2 * n, y)  # the sum over the powers of y = 1 - v
        for n in range(20)
    )
    assert close(block(at, dimension, 0, dim), u**h * total)


@few
@given(numbers(2, 7), numbers("0.01", 5), spins)
def test_blocks_obey_the_casimir_equation(dim, above, spin):
    dimension = spin + dim - 2 + above
    z, zbar, step = m.mpf("0.4"), m.mpf("0.15"), m.mpf("1e-10")

    def g(i, j):
        return radial_block(m, z + i * step, zbar + j * step, dimension, spin, dim)

    middle, total = g(0, 0), 0
    for x, other, above, below in [(z, zbar, g(1, 0), g(-1, 0)), (zbar, z, g(0, 1), g(0, -1))]:
        slope, bend = (above - below) / (2 * step), (above - 2 * middle + below) / step**2
        total += x**2 * ((1 - x) * bend - slope)
        total += (dim - 2) * x * other / (x - other) * (1 - x) * slope
    casimir = dimension * (dimension - dim) + spin * (spin + dim - 2)
    # The differences are good to step^2 times a fourth derivative.
    assert abs(2 * total - casimir * middle) < 1e-18 * (1 + dimension) ** 4 * middle


@pytest.mark.parametrize("dim", ["3", "2.5"])
@pytest.mark.parametrize("at", ["0.02", "0.01+0.015j", "0.02:0.005"])
def test_the_free_boson_is_a_sum_of_blocks(dim, at):
    """With the double-twist weights of mean field theory, times (2 nu)_spin / (nu)_spin."""
    z, zbar = read_point(at).cross_ratios(m)
    exact_delta = Fraction(9, 7)
    delta, h, rf = m.convert(exact_delta), m.mpf(dim) / 2, m.rf

    def term(n, l):
        top = 2 * rf(delta - h + 1, n) ** 2 * rf(delta, l + n) ** 2 / (rf(1, n) * rf(1, l))
        below = rf(l + h, n) * rf(2 * delta + n - 2 * h + 1, n) * rf(2 * delta + 2 * n + l - 1, l)
        weight = top / below / rf(2 * delta + n + l - h, n) * rf(2 * h - 2, l) / rf(h - 1, l)
        return weight * block(at, 2 * exact_delta + 2 * n + l, l, dim)

    total = m.fsum(term(n, l) for n in range(7) for l in range(0, 14 - 2 * n, 2))
    u, v = m.re(z * zbar), m.re((1 - z) * (1 - zbar))
    assert close(total, u**delta + (u / v) ** delta, 22)  # the sum stops at z^14


@settings(max_examples=8)
@given(numbers(2, 9), numbers(0, 6), spins, st.sampled_from(["0.3", "0.82", "0.8284", "0.9"]))
def test_the_two_routes_agree_on_the_line(dim, above, spin, z):
    """Near z = 0.8284 the functions 3F2 are summed by acceleration, and above it continued."""
    z, dimension = m.mpf(z), spin + dim - 2 + above + (0 if spin else m.mpf("0.01"))
    expected = radial_block(m, z, z, dimension, spin, dim)
    assert close(diagonal_block(m, z, dimension, spin, dim), expected)


@few
@given(fractions(2, 9), fractions("0.1", 30), spins)
def test_blocks_start_with_coefficient_one(dim, above, spin):
    dimension = spin + dim - 2 + above
    power = m.mpf("1e-35") ** m.convert(dimension)
    assert close(m.mpf(refcft.sl2_block("1e-35", dimension, 34)), power)
    assert close(block("1e-35", dimension, spin, dim), power)
    assert close(block("1e-35+1e-80j", dimension, spin, dim), power)


@few
@given(numbers("0.1", 40), numbers("0.01", "0.75"))
def test_sl2_blocks_obey_the_casimir_equation(h, z):
    k, slope, bend = m.diffs(lambda z: sl2_block(m, z, h), z, 2)
    assert abs(z**2 * ((1 - z) * bend - slope) - h * (h - 1) * k) < 1e-32 * k * (1 + h * h)


def test_the_diagonal_is_the_limit_from_both_sides():
    on_line = block("0.6", "4.2", 2, "3.5")
    for at in ("0.6:0.6", "0.6+0j", "0.6+1e-20j", "0.6:0.6000000000000000000000000000000000001"):
        assert close(block(at, "4.2", 2, "3.5"), on_line)


def test_near_the_scalars_pole_the_residue_is_the_block_of_the_null_state():
    """At Delta = 1/2 in d = 3 the state at level two is a primary; the series gives its weight."""
    near = Fraction(1, 2) + Fraction(1, 10**45)
    residue = m.mpf(1) / 4**4 / (m.mpf(3) / 4)  # h^4 / (Delta)_2
    for at in ("0.4", "0.4+0.2j"):
        assert close(block(at, near, 0, 3) / 10**45, residue * block(at, "5/2", 0, 3))


def test_the_ends_of_the_range():
    near_one = 1 - m.mpf("1e-12")
    assert close(block("0.999999999999", 4, 2, 2), k(near_one, 3) * k(near_one, 1), 28)
    assert close(block("0.9", 202, 200, 2), k(m.mpf("0.9"), 201) * k(m.mpf("0.9"), 1))
    many = mp(210)
    expected = abs(many.log(many.mpc("0.9", "0.1"))) ** 2
    assert refcft.block("0.1+0.1j", 2, 0, 2, 200) == many.nstr(expected, 200, strip_zeros=False)


def test_the_command(cli):
    words = "block --dim 2 --dimension 2 --spin 0 --at 1/2 0.5-0.4j 0.2:0.9 --digits 6 --json"
    data = cli(words).data
    assert data["z"] == ["0.5", "0.5-0.4j", "0.2:0.9"]
    logs = [np.log(2) ** 2, abs(np.log(0.5 + 0.4j)) ** 2, np.log(0.8) * np.log(0.1)]
    assert data["G"] == [f"{x:.6f}" for x in logs]


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("--dim 1.9 --dimension 3 --at 0.5", "dim = 1.9"),
        ("--dim 3 --dimension 5 --spin 3 --at 0.5", "odd"),
        ("--dim 3 --dimension 5 --spin 2.5 --at 0.5", "integer"),
        ("--dim 3 --dimension 1/2 --at 0.5", "pole"),
        ("--dim 3 --dimension 2 --spin 2 --at 0.5+0.1j", "pole"),
        ("--dim 3 --dimension 3 --at 1", "outside"),
        ("--dim 3 --dimension 3 --at 1.5+0j", "outside"),
        ("--dim 3 --dimension 3 --at 0.5:1", "outside"),
        ("--dim 3 --dimension 3 --at 2+1e-9j", "too near"),
        ("--dim 3 --dimension 3 --at 0.5+j0.1", "0.5+j0.1"),
    ],
)
def test_bad_input(refused, words, names):
    assert names in refused(f"block {words}")


@pytest.mark.parametrize(
    "z",
    [
        [1e-12, 0.01, 0.3],
        [0.8, 0.91, 0.999, 1 - 1e-9],  # SciPy's hyp2f1 is negative at z = 0.91 and h = 40
        [0.5 + 0.35j, -3 + 0.1j, 2 + 1e-6j, 1 - 1e-7j, 100 - 40j],
    ],
)
def test_float_sl2_blocks(z):
    h = np.array([0, 1e-9, 0.125, 0.5, 1, 7.3, 40, 300])
    expected = np.array([[complex(k(m.convert(x), y) / 4 ** m.mpf(y)) for y in h] for x in z])
    error = abs(sl2_blocks(z, h, scaled=True) - expected)
    assert np.all(error <= 1e-15 * (1 + h) * abs(expected) + 1e-300)  # the last is underflow


def test_float_sl2_blocks_keep_shapes_and_refuse_what_they_cannot_do():
    assert sl2_blocks(np.full((2, 3), 0.5), np.ones((4, 5))).shape == (2, 3, 4, 5)
    assert sl2_blocks([], [1, 2]).shape == (0, 2)
    assert sl2_blocks(0.5, 1) == pytest.approx(np.log(2), rel=1e-15)
    assert sl2_blocks(0.0, [0, 1]).tolist() == [1, 0]
    for z, h in [(1.0, 1), (-0.5, 1), (2 + 0j, 1), (np.nan, 1), (0.5, -1), (0.5, np.nan)]:
        with pytest.raises(ValueError):
            sl2_blocks(z, h)
    with pytest.raises(ArithmeticError, match="scaled"):
        sl2_blocks(0.999, 1000)


@pytest.mark.parametrize(
    "labels", [(1.41, 0, 3), (3, 2, 3), (0.01, 0, 2), (30.5, 20, 4.5), (2 + 1e-12, 2, 3)]
)
def test_float_whole_blocks(labels):
    points = ["1e-5", "0.5", "0.93", "0.5+0.6j", "-1+1j", "0.9:1e-7"]
    z, zbar = np.array([read_point(at).floats() for at in points]).T
    values = whole_block(z, zbar, *labels)
    assert values.dtype == float
    assert values == pytest.approx(refcft.block(points, *labels), rel=1e-12, abs=0)


def test_float_whole_blocks_at_unrelated_points_and_near_one():
    z, zbar = np.array([[0.3 + 0.2j], [0.7 - 0.1j]]), np.array([0.5j, 0.2, 0.6 + 0.3j])
    expected = sl2_blocks(z, 3.5) * sl2_blocks(zbar, 1.5) + sl2_blocks(z, 1.5) * sl2_blocks(
        zbar, 3.5
    )
    assert whole_block(z, zbar, 5, 2, 2) == pytest.approx(expected / 2, rel=1e-13, abs=0)
    assert whole_block(0.999, 0.999, 3, 2, 3) == pytest.approx(refcft.block(0.999, 3, 2, 3), 1e-13)
    assert whole_block([], [], 3, 2, 3).shape == (0,)
    with pytest.raises(ArithmeticError, match="too slowly"):
        whole_block(1 - 1e-9, 0.5, 3, 2, 3)
