import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import erf, ndtr

from refcft._base.precision import mp
from refcft._base.quadrature import refined
from refcft.nnqft import Network, connected, correlator, free_correlator, orthants, relu_pair_moment
from refcft.nnqft.correlators import Correlators
from refcft.nnqft.networks import read_points
from refcft.nnqft.neuron import ACCURACY

NETS = ("gauss", "erf", "relu")
numbers = st.fractions(-1, 1, max_denominator=20)
networks = st.builds(
    Network,
    st.sampled_from(NETS),
    st.integers(1, 1000),
    st.fractions("1/4", 2, max_denominator=8),
    st.fractions(0, "3/2", max_denominator=8),
)


@st.composite
def point_sets(draw, counts=(2, 4, 6)):
    n, dim = draw(st.sampled_from(counts)), draw(st.integers(1, 3))
    return draw(st.lists(st.tuples(*[numbers] * dim), min_size=n, max_size=n))


def with_error(network, points):
    """A connected function and its stated error, with a floor for 50-digit rounding."""
    theory, legs = Correlators(network, points), tuple(range(len(points)))
    value = theory.connected(legs)
    return value, theory.error(legs) + 1e-35 * (1 + abs(value))


@settings(max_examples=12)
@given(networks, point_sets(), st.randoms())
def test_points_may_be_permuted(network, points, random):
    value, error = with_error(network, points)
    assert abs(with_error(network, random.sample(points, len(points)))[0] - value) <= 2 * error


@given(networks, point_sets([6]))
def test_kernel_is_positive(network, points):
    theory = Correlators(network, points)
    kernel = np.array([[theory.cumulant((i, j)) for i in range(6)] for j in range(6)], float)
    assert np.linalg.eigvalsh(kernel)[0] >= -1e-14 * kernel.trace()  # the eigensolver's rounding


@given(networks, point_sets([4, 6]))
def test_sigma_w_is_a_change_of_units(network, points):
    sigma = network.sigma_w
    value, error = with_error(network, points)
    moved = [tuple(sigma * x for x in point) for point in points]
    unit = with_error(network.but(sigma_w=1), moved)[0]
    assert abs(unit * mp(50).convert(sigma) ** len(points) - value) <= 2 * error


@pytest.mark.parametrize("net", ["gauss", "erf"])
@pytest.mark.parametrize("n", [2, 4, 6])
def test_neuron_moments_against_direct_integration(net, n):
    """The trapezoid rule over (b, w_1, w_2), with the activations written out from the paper."""
    x = np.array([[0.3, -0.2], [0.7, 0.1], [-0.5, 0.6], [0.4, 0.4], [0.4, 0.4], [0, -0.9]])[:n]
    grid = np.arange(-10, 10.1, 0.25)
    e = np.array(np.meshgrid(grid, grid, grid)).reshape(3, -1)
    weights = np.exp(-np.sum(e**2, axis=0) / 2) * (0.25 / np.sqrt(2 * np.pi)) ** 3
    z = 0.4 * e[0] + 0.8 / np.sqrt(2) * x @ e[1:]
    variance = 0.4**2 + 0.8**2 / 2 * np.sum(x**2, axis=1, keepdims=True)
    direct = (erf(z) if net == "erf" else np.exp(z - variance)).prod(axis=0) @ weights
    ours = Correlators(Network(net, 1, 0.8, 0.4), read_points(x)).neuron.moment(tuple(range(n)))
    assert float(ours) == pytest.approx(direct, rel=ACCURACY, abs=0)


@pytest.mark.parametrize("net", ["erf", "relu"])
@pytest.mark.parametrize(
    ("sigma_w", "sigma_b", "x"),
    [
        (1, 1, [-1, -0.6, -0.6, 0.2, 0.2001, 1]),  # repeated and nearly repeated
        (1, 0, [-1, 1, 1, 0.5, 0.3, -0.2]),  # opposite
        (1, 0, [0, 1, 1, 0.5]),  # z vanishes at one point
        (2, 0.01, [-1, 1, 1, 0.5, 0.3, 1e-7]),
        (1e-3, 1e-3, [-1, 1, 1, 0.5, 0.3, 0]),
        (5, 1e-9, [0, -1, 0.3, 0]),  # a very thin wedge
        (30, 1, [-1, -0.6, 0.2, 1]),
        (1, 0.0133846, [0.85361, 0.244627, -0.76658, -0.773652, -0.0681335, -0.815822]),
    ],
)
def test_a_line_inside_the_plane_gives_the_same(net, sigma_w, sigma_b, x):
    """Polar quadrature (d = 1) against the orthant recursions, where those are most degenerate."""
    network = Network(net, 1, sigma_w, sigma_b)
    line, error = with_error(network, read_points(x))
    assert abs(with_error(network, read_points([[v, v] for v in x]))[0] - line) <= error


def test_orthants_with_known_values():
    halves = (np.ones((6, 6)) + np.eye(6)) / 2  # z_i = e_i - e_0: the rank of e_0 is uniform
    assert orthants.mean_of_signs(halves, 1) == pytest.approx(1 / 7, abs=ACCURACY)
    assert orthants.mean_of_ramps(np.eye(6)) == pytest.approx((2 * np.pi) ** -3, abs=ACCURACY)
    assert orthants.mean_of_ramps(np.ones((6, 6))) == pytest.approx(15 / 2, abs=ACCURACY)


@pytest.mark.parametrize("net", ["erf", "relu"])
def test_kernels_to_100_digits_in_their_textbook_form(net):
    m = mp(120)
    cxx, cyy, cxy = (m.convert(Fraction(1, 4) + 9 * Fraction(p, 100)) for p in (9, 49, -21))
    angle = m.acos(cxy / m.sqrt(cxx * cyy))
    textbook = {
        "erf": 2 / m.pi * m.asin(2 * cxy / m.sqrt((1 + 2 * cxx) * (1 + 2 * cyy))),
        "relu": m.sqrt(cxx * cyy) * (m.sin(angle) + (m.pi - angle) * m.cos(angle)) / (2 * m.pi),
    }[net]
    ours = connected(Network(net, 7, 3, "1/2"), ["0.3", "-0.7"], digits=100)
    assert abs(m.convert(ours) / (9 * textbook + m.mpf(1) / 4) - 1) < m.mpf(10) ** -100


@pytest.mark.parametrize("sigma_b", ["1", "1e-20"])  # the second cancels 80 digits
def test_gauss_net_at_the_origin_to_100_digits(sigma_b):
    m, network = mp(120), Network("gauss", 7, 2, sigma_b)
    h = m.expm1(4 * m.mpf(sigma_b) ** 2)
    for n, value in (4, 3 * 2**4 * h / 7), (6, 15 * 2**6 * h**2 * (h + 3) / 7**2):
        assert abs(m.convert(connected(network, [0] * n, 100)) / value - 1) < m.mpf(10) ** -100
        assert connected(network, [0] * n) == float(value)


def test_a_constant_activation_gives_a_gaussian_field():
    network = Network("gauss", 3, 2, 0)  # at x = 0, z vanishes and phi = 1
    assert connected(network, [0] * 4) == connected(network, [0] * 6, digits=30) == 0
    assert correlator(network, [0] * 6) == free_correlator(network, [0] * 6) == 15 * 2**6


def test_refusals():
    with pytest.raises(ValueError, match="closed form"):
        connected(Network("erf"), [0, 1, 2, 3], digits=30)
    with pytest.raises(ValueError, match="not a list"):
        connected(Network(), "12")
    with pytest.raises(ValueError, match="overflows"):
        connected(Network(sigma_b=100), [0] * 4)
    with pytest.raises(ArithmeticError, match="did not reach"):
        refined(lambda nodes: 1 / nodes, 1e-3)


def test_one_chance_agreement_does_not_end_a_quadrature():
    values = iter([2, 2, 1, 1, 1])
    assert refined(lambda nodes: next(values), 1e-9) == 1


@pytest.mark.parametrize("x", ["1e-80", "1e-20"])
def test_a_tiny_cumulant_is_not_taken_for_zero(x):
    """With no bias, h = exp(4 x^2) - 1 takes the place of exp(4 sigma_b^2) - 1."""
    network, h = Network("gauss", 10, 1, 0), 4 * float(x) ** 2
    assert connected(network, [x] * 4) == pytest.approx(3 * h / 10, rel=1e-15, abs=0)
    assert connected(network, [x] * 6, digits=20) / h / h == pytest.approx(45 / 100, rel=1e-15)


@pytest.mark.parametrize(
    ("net", "at"),
    [
        ("gauss", np.eye(4)),  # independent activations
        ("gauss", [0, 0, 0, 0, 0, 1]),
        ("erf", [[1, 2], [-2, 1]]),
        ("relu", ["-1/3", "0.7"]),
        ("relu", ["-1/3", "0.7", "0.1", "0.2"]),
    ],
)
def test_a_true_zero_is_known_to_be_one(net, at):
    assert connected(Network(net, sigma_b=0), at) == 0


def test_a_value_that_quadrature_cannot_pin_down_is_not_returned():
    with pytest.raises(ArithmeticError, match="does not reach"):
        connected(Network(lambda z: z > 0.4), [1, 1])


def test_the_relu_moment_of_arrays_against_an_integral_over_the_angle():
    angle, turn = np.linspace(0, np.pi, 7), np.linspace(0, 2 * np.pi, 20_000, endpoint=False)
    ramps = np.maximum(2 * np.cos(turn), 0) * np.maximum(3 * np.cos(turn - angle[:, None]), 0)
    ours = relu_pair_moment(4, 9, 6 * np.cos(angle))
    assert ours == pytest.approx(2 * ramps.mean(axis=1), abs=1e-6)  # the square of the step


@pytest.mark.parametrize(
    ("net", "phi"), [("tanh", np.tanh), ("gelu", lambda z: z * ndtr(z)), (math.sin, np.sin)]
)
@pytest.mark.parametrize("x", [[0.3, -0.7], [0.3, -0.7, 0.9, 0.9], [-1, -0.4, 0, 0.2, 0.5, 1]])
def test_other_activations_against_the_trapezoid_rule(net, phi, x):
    grid = np.arange(-10, 10.1, 0.125)
    b, w = np.reshape(np.meshgrid(grid, grid), (2, -1))
    weights = np.exp(-(b**2 + w**2) / 2) * 0.125**2 / (2 * np.pi)
    direct = phi(0.6 * b + 1.2 * np.outer(x, w)).prod(axis=0) @ weights
    neuron, legs = Correlators(Network(net, 1, 1.2, 0.6), read_points(x)).neuron, (*range(len(x)),)
    assert abs(neuron.moment(legs) - direct) <= neuron.error(legs) < 1e-8


def test_two_points_lie_in_a_plane_in_any_dimension():
    x, y = np.cos(np.arange(7)), np.sin(np.arange(7) ** 2)
    covariance = 1 + np.array([[x @ x, x @ y], [x @ y, y @ y]]) / 7
    sine_kernel = np.exp(-covariance.trace() / 2) * np.sinh(covariance[0, 1])
    assert connected(Network(np.sin), [x, y]) == pytest.approx(1 + sine_kernel, rel=ACCURACY)
    with pytest.raises(ValueError, match="use moments"):
        connected(Network("tanh"), [x, y, x + y, x - y])


@pytest.mark.parametrize("shift", [0.4, 1.5])
def test_the_stated_error_covers_a_kink_and_a_step(shift):
    """For z of variance 2, and s = shift / sqrt(2), the means of the squares are elementary."""
    s = shift / math.sqrt(2)
    tail, density = ndtr(-s), math.exp(-s * s / 2) / math.sqrt(2 * math.pi)
    for phi, truth, accuracy in (
        (lambda z: np.maximum(z - shift, 0), 2 * ((1 + s * s) * tail - s * density), 1e-5),
        (lambda z: z > shift, tail, 1e-2),
    ):
        neuron = Correlators(Network(phi), read_points([1, 1])).neuron
        assert abs(neuron.moment((0, 1)) - truth) < neuron.error((0, 1)) < accuracy


@pytest.mark.parametrize(
    ("phi", "error", "message"),
    [
        (lambda z: np.exp(z * z / 5), ArithmeticError, "grows too fast"),
        (lambda z: np.where(z > 3, np.nan, z), ValueError, "finite real number"),
        (np.sum, ValueError, "for each z"),
    ],
)
def test_a_function_that_is_no_activation(phi, error, message):
    with pytest.raises(error, match=message):
        connected(Network(phi), [0, 0.5, 0.5, 1])
