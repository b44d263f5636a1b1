"""Each beta function against a formula derived by hand, an integral, or stored values."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad

from refcft import flows
from refcft._base import files
from refcft._base.precision import mp
from refcft.flows.deep_uv import feedback
from refcft.flows.series import Series

REFERENCE = files.read_json(files.DATA / "reference" / "nnqft_flows.json")
m = mp(40)
EXACT = 1e-33  # 40 digits, less 7 for the size of the terms that cancel


def real(low, high):
    return st.floats(low, high).map(m.convert)


def assert_close(ours, theirs, tolerance=EXACT):
    assert len(ours) == len(theirs)
    for x, y in zip(ours, theirs, strict=True):
        assert abs(x - y) <= tolerance * (1 + abs(y))


def sextic(d, g, L):
    g2, g4, g6 = g
    return [
        -2 * g2 - L(2) * g4,
        (d - 4) * g4 - L(2) * g6 + 6 * L(3) * g4**2,
        (2 * d - 6) * g6 + 30 * L(3) * g4 * g6 - 90 * L(4) * g4**3,
    ]


def test_series_arithmetic_matches_differentiation():
    c = [m.mpf(x) for x in (2, -1, 3, 5, -4)]

    def f(x):
        return sum(a * x**j for j, a in enumerate(c))

    s = Series(c)
    assert_close((s.inverse() * s.prime()).c, m.taylor(lambda x: m.diff(f, x) / f(x), 0, 4), 1e-25)
    assert_close(s.shifted(3).c, m.taylor(f, 3, 4), 1e-25)  # the accuracy of m.taylor


def test_ball():
    expected = [1, 1 / m.pi, 1 / (4 * m.pi), 1 / (6 * m.pi**2)]
    assert_close([flows.ball(m, m.mpf(d)) for d in range(4)], expected)


@given(st.integers(1, 6), st.integers(1, 5), st.integers(1, 4))
def test_power_counting_of_quartic_graphs(d, vertices, pairs):
    """A graph with its couplings has the dimension of the coupling that it corrects."""
    lines = 2 * vertices - pairs
    degree = d * (lines - vertices + 1) - 2 * lines
    total = degree + vertices * flows.coupling_dimension(d, 4)
    assert total == flows.coupling_dimension(d, 2 * pairs)


@given(real(0, 6), real(-0.5, 3), real(-5, 5), real(-5, 5))
def test_symmetric_sextic(d, g2, g4, g6):
    expected = sextic(d, (g2, g4, g6), lambda n: flows.ball(m, d) / (1 + g2) ** n)
    assert_close(flows.beta_symmetric(m, d, (g2, g4, g6)), expected)


@given(st.integers(0, 20), real(-5, 5))
def test_o_n_factors_are_those_of_one_loop_diagrams(n, g4):
    beta = flows.beta_symmetric(m, m.mpf(4), (m.zero, g4), n)
    loop = g4 / (16 * m.pi**2)
    assert_close(beta, [-loop * (n + 2) / 6, loop * g4 * (n + 8) / 3])


@given(real(2, 4), real(0.01, 0.1), real(1, 10), real(-30, 30), st.sampled_from(flows.ETAS))
def test_broken_sextic(d, kappa, l2, l3, form):
    V, P, B = flows.ball(m, d), 1 / (1 + 2 * kappa * l2), 3 * l2 + 2 * kappa * l3
    forms = {"radial": 2 * V * kappa * B**2 * P**4, "goldstone": 4 * V * kappa * (l2 * P) ** 2}
    eta = forms.get(form, 0)
    A = V * (1 - eta / (d + 2))
    expected = [
        -(d - 2 + eta) * kappa + A * B * P**2 / l2,
        (d - 4 + 2 * eta) * l2 + A * (2 * B**2 * P**3 - 5 * l3 * P**2 + l3 * B * P**2 / l2),
        (2 * d - 6 + 3 * eta) * l3 + A * (30 * l3 * B * P**3 - 6 * B**3 * P**4),
    ]
    assert_close(flows.beta_broken(V, d, (kappa, l2, l3), form), expected)


@pytest.mark.parametrize("form", ["radial", "goldstone"])
def test_eta_is_the_slope_of_the_bubble(form):
    """In d = 1, where the loop is one integral. The regulator's own eta term is left out."""
    kappa, l2, l3 = y = (0.3, 0.7, 0.4)
    radial = 2 * kappa * l2
    if form == "radial":
        vertex, masses = 3 * l2 + 2 * kappa * l3, [(radial, radial)]
    else:
        vertex, masses = l2, [(radial, 0), (0, radial)]

    def bubble(p):
        """Its dependence on p, from the strip where q is below k = 1 and q + p is above."""

        def integrand(q):
            return sum((1 / ((q + p) ** 2 + b) - 1 / (1 + b)) / (1 + a) ** 2 for a, b in masses)

        return 2 * kappa * vertex**2 * 2 * quad(integrand, 1 - p, 1)[0] / (2 * math.pi)

    p = 1e-5  # the next term is of relative size p
    eta = flows.anomalous_dimension(1 / math.pi, 1, 1, y, form)
    assert -bubble(p) / p**2 == pytest.approx(eta, rel=3 * p)


@pytest.mark.parametrize("d", [1, 3])
def test_deep_uv_loops_are_integrals_of_the_regulator(d):
    g = g2, g4, g6 = [m.mpf(x) / 10 for x in (8, -5, 3)]
    beta = flows.beta_deep_uv(m, m.mpf(d), g)

    def regulator(q, t):
        mass = g2 + (beta[0] + 2 * g2) * t
        return mass * (m.exp(m.exp(2 * t) / mass) - m.exp(q * q / mass))

    mean = m.quad(lambda q: d * q ** (d - 1) * m.diff(lambda t: regulator(q, t), 0), [0, 1])
    weight = flows.ball(m, m.mpf(d)) * mean / 2
    assert_close(beta, sextic(d, g, lambda n: weight / (g2 * m.exp(1 / g2)) ** n))


@pytest.mark.parametrize("x", [0.6, 1.5])
def test_deep_uv_vertices_obey_their_flow_equations(x):
    d, g = m.mpf(2), [m.mpf(x) / 10 for x in (8, -5, 3)]
    rates, P = flows.deep_uv_rates(m, d, 1, g), m.exp(-1 / g[0]) / g[0]
    L2 = flows.ball(m, d) * P / g[0] / feedback(m, d, 1, g)

    def along(t):
        """Gamma2 and Gamma4 at a fixed p, which do not depend on the unit k."""
        u = [a + rate * t for a, rate in zip(g, rates, strict=True)]
        return u[0] * m.exp(m.mpf(x) ** 2 / u[0]), flows.deep_uv_vertices(m, u, m.mpf(x))[0]

    four, six = flows.deep_uv_vertices(m, g, m.mpf(x))
    expected = [-L2 * four, -L2 * six + 2 * L2 * P * four * (g[1] + 2 * four * (x < 1))]
    assert_close([m.diff(lambda t, j=j: along(t)[j], 0) for j in (0, 1)], expected)
    assert_close(flows.deep_uv_vertices(m, g, 0), g[1:])


def test_zero_dimension_vertices_by_quadrature():
    """The derivatives of the Legendre transform of ln Z(j), by another route than cumulants."""
    phi = np.linspace(-12, 12, 2001)

    def field(j):
        weight = np.exp(phi**2 / 2 - phi**4 / 8 + j * phi)
        return (phi * weight).sum() / weight.sum()

    sources = 0.15 * np.cos(np.linspace(0, np.pi, 40))
    fit = np.polynomial.Chebyshev.fit([field(j) for j in sources], sources, 13)
    ours = flows.zero_dimension_vertices(m, -1, 3)
    assert_close(ours, [fit.deriv(n)(0) for n in (1, 3, 5)], 1e-7)  # a fifth derivative of a fit


def test_stored_beta_functions():
    row, rounding = REFERENCE["beta_broken"], 1e-14
    assert_close(flows.beta_broken(flows.ball(math, 3), 3, row["g"]), row["beta"], rounding)
    eta = flows.anomalous_dimension(flows.ball(math, 3), 3, 1, row["g"], "radial")
    assert_close([eta], [row["eta"]], rounding)
    for row in REFERENCE["deep_uv"]:
        assert_close(flows.beta_deep_uv(m, row["dim"], row["g"]), row["beta"], rounding)
        for x, vertices in row["vertices"].items():
            assert_close(flows.deep_uv_vertices(m, row["g"], float(x)), vertices, rounding)
