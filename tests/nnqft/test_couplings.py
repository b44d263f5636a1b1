import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import erf

from refcft.nnqft import (
    Network,
    canonical_couplings,
    connected,
    coupling,
    dimensionless_couplings,
    mean_couplings,
    power_law_range,
    regulator_alpha,
)
from refcft.nnqft.vertices import ROUGH_TOLERANCE, TOLERANCE

X = [-0.5, -0.1, 0.2, 0.2, 0.6, 0.9]


def close(expected):
    return pytest.approx(expected, rel=TOLERANCE, abs=0)


def test_gaussian_vertex_integrals_against_quadrature():
    network = Network("gauss", 5, 1.3, 0.4)  # K_W has fallen to exp(-300) at the cutoff
    assert mean_couplings(network, X[:3]) == close(mean_couplings(network, X[:3], cutoff=20))


@pytest.mark.parametrize(("net", "function"), [("erf", erf), ("relu", lambda z: z * (z > 0))])
def test_a_kernel_by_quadrature_gives_the_couplings_of_its_closed_form(net, function):
    given, closed = (mean_couplings(Network(each), X[1:3], cutoff=3) for each in (function, net))
    assert given[:2] == pytest.approx(closed[:2], rel=ROUGH_TOLERANCE)


def test_a_cutoff_with_no_bias_has_a_single_cut():
    given, closed = (coupling(Network(each, sigma_b=0), X[2:], cutoff=2) for each in (erf, "erf"))
    assert given == pytest.approx(closed, rel=ROUGH_TOLERANCE)


def test_a_tiny_coupling_keeps_its_digits():
    """As at the origin, with x^2 in the place of sigma_b^2."""
    u4 = -3 * 4e-160 * np.sqrt(2 / np.pi) / 10
    assert coupling(Network(sigma_b=0), ["1e-80"] * 4) == close(u4)


def test_relu_without_bias_by_hand():
    """For x > 0, K_W = sigma^4 x y / 2 where y > 0; so J, T and the cumulants are monomials."""
    sigma, cutoff, width = 2, 3, 5
    half, network = sigma**4 / 2, Network("relu", width, sigma, 0)
    u4 = -15 * half**2 / width / (half**4 * cutoff**5 / 5)
    tree = 10 * half**7 * (cutoff**5 / 5) ** 2
    u6 = (u4**2 * tree - 660 * half**3 / width**2) / (half**6 * cutoff**7 / 7)
    assert mean_couplings(network, [0.2, 0.7], cutoff)[:2] == close((u4, u6))


@pytest.mark.parametrize("net", ["gauss", "erf", "relu"])
@pytest.mark.parametrize("n", [4, 6])
def test_active_law_is_exact_when_points_and_cutoff_move_too(net, n):
    moved = coupling(Network(net, 4, 1, 0.5), [3 * x for x in X[:n]], cutoff=6)
    assert coupling(Network(net, 4, 3, 0.5), X[:n], cutoff=2) == close(3.0 ** (1 - n) * moved)


def test_canonical_field_from_the_fourier_transform_of_the_kernel():
    network = Network("gauss", 7, 1.5, 0.3)

    def transform(p):
        def integrand(x):
            return 2 * np.cos(p * x) * (connected(network, [0, x]) - 0.3**2)

        return quad(integrand, 0, 8)[0]

    mass = 1 / np.log(transform(0) / transform(1))  # transform = exp(-p^2 / mass) / (Z0 mass)
    z0 = 1 / (mass * transform(0))
    expected = mass, coupling(network, [0] * 4) / z0**2, coupling(network, [0] * 6) / z0**3
    assert canonical_couplings(1, 7, 1.5, 0.3) == close(expected)


@pytest.mark.parametrize("dim", [1, 2, 3, 5])
@pytest.mark.parametrize("sigma_w", [0.5, 7])
def test_canonical_couplings_scale_with_their_dimension(dim, sigma_w):
    u2, u4, u6 = canonical_couplings(dim, 10, sigma_w, 1)
    h = np.expm1(4)
    g4 = -3 * h * (16 * np.pi) ** (dim / 2) / 10
    g6 = 15 * h**2 * (6 * (16 / 15) ** (dim / 2) - h - 3) * (96 * np.pi**2) ** (dim / 2) / 100
    assert (u4 * u2 ** (dim / 2 - 2), u6 * u2 ** (dim - 3)) == close((g4, g6))
    assert dimensionless_couplings(dim, 10, 1) == close((g4, g6))


def test_alpha_solves_the_flow_of_the_two_point_function():
    """At k = 1, p = 0: d_t (k^2 - alpha k^2) = -(g4 / 2) times the integral of d_t r G^2."""
    alpha = regulator_alpha(1, -11.4)
    loop = quad(lambda q: 2 * alpha * np.exp(-2 * q * q) / (2 * np.pi), -1, 1)[0]
    assert 2 * (1 - alpha) == close(11.4 / 2 * loop)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: coupling(Network("erf"), X), "give a cutoff"),
        (lambda: coupling(Network("erf"), [[0, 1]] * 4, 5), "one dimension"),
        (lambda: coupling(Network("relu", sigma_b=0), X, 5), "no vertex"),
        (lambda: power_law_range(Network(), [0, 0]), "off the origin"),
        (lambda: canonical_couplings(0, 10, 1, 1), "dim = 0"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
