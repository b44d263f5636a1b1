"""Each formula against another representation, since crossing misses factors and additions."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refcft._base.precision import mp
from refcft.oracles import free, ising3d, minimal, perturbative, thermal
from refcft.oracles.blocks import sl2_block

m = mp(40)
few = settings(max_examples=5)


def numbers(least, most):
    return st.fractions(Fraction(least), Fraction(most), max_denominator=100).map(m.convert)


def close(x, y, digits=32):
    """By default eight of the forty digits are allowed for cancellation."""
    return abs(x - y) < abs(y) / 10**digits


def free_weight(m, delta, n):
    return 2 * m.rf(2 * delta, n) ** 2 / (m.factorial(n) * m.rf(4 * delta + n - 1, n))


@few
@given(numbers("0.3", 5), numbers("0.01", "0.3"))
def test_free_fields_are_sums_of_sl2_blocks(delta, z):
    terms = [free_weight(m, delta, n) * sl2_block(m, z, 2 * delta + n) for n in range(60)]
    assert close(1 + m.fsum(terms[::2]), free.boson(m, z, delta))
    assert close(1 + m.fsum(terms[1::2]), free.fermion(m, z, delta))


@settings(max_examples=4)
@given(numbers("0.3", "1.45").filter(lambda t: 2 * t % 1), numbers("0.1", "0.6"))
def test_minimal_models_obey_the_bpz_equation(t, x):
    """In z at fixed zbar, so with d/dz = (d/dx - i d/dy) / 2."""
    z, h = m.mpc(x, "0.2"), (3 * t - 2) / 4

    def d(*orders):
        def F(x, y):
            return abs(m.mpc(x, y)) ** (-4 * h) * minimal.phi12(m, m.mpc(x, y), +t)

        return m.diff(F, (z.real, z.imag), orders)

    first, second = (d(1, 0) - 1j * d(0, 1)) / 2, (d(2, 0) - d(0, 2) - 2j * d(1, 1)) / 4
    terms = [second / t, (1 / z + 1 / (z - 1)) * first, -h * d(0, 0) / (z * (z - 1)) ** 2]
    assert abs(m.fsum(terms)) < 1e-30 * (1 + m.fsum(terms, absolute=True))


@few
@given(numbers("0.01", "0.99"))
def test_the_first_minimal_model_is_ising(z):
    assert close(minimal.unitary_series(m, z, m.mpf(3)), minimal.ising_ssss(m, z))


@few
@given(numbers("0.01", "0.99"))
def test_ising_correlators_are_fermion_contractions(z):
    """The energy is a fermion bilinear, so each is the square of a chiral correlator."""
    pfaffian = 1 / z - 1 + 1 / (1 - z)
    assert close(minimal.ising_eeee(m, z), (z * pfaffian) ** 2)
    twisted = (m.sqrt(1 - z) + 1 / m.sqrt(1 - z)) / 2
    assert close(minimal.ising_ssee(m, z), twisted**2)


def test_the_tricritical_spin_exchanges_its_four_primaries():
    """At small z, G - 1 - w z^(1/5) (1 + z/10) starts with (w/36) z^(6/5)."""
    m = mp(90)
    z, gam = m.mpf("1e-30"), lambda x: m.gamma(x) / m.gamma(1 - x)
    w = gam(m.mpf(4) / 5) * gam(m.mpf(2) / 5) ** 3
    rest = minimal.tricritical_spin(m, z) - 1 - w * m.root(z, 5) * (1 + z / 10)
    assert close(rest, w / 36 * z * m.root(z, 5), 20)  # the stress tensor is z^(4/5) smaller


@few
@given(numbers("0.05", "0.95"))
def test_the_contact_diagram_is_a_feynman_integral(z):
    integral = m.quad(lambda x: m.log(x * (1 - z) / z) / (z + x * (1 - z)) ** 2, [0, z, 1])
    assert close(perturbative.contact(m, z), 2 * z**2 * integral)


def test_the_bubble_has_the_double_discontinuity_of_the_contact_diagram():
    """Its log^2 z part is half the sum of a_n gamma_n^2 k_(2+n); we fit six orders in z."""
    m = mp(300)
    z = [m.mpf(j) / 10**15 for j in range(1, 19)]
    basis = [[x**p * m.log(x) ** k for k in range(3) for p in range(2, 8)] for x in z]
    scale = [10 ** (15 * p) for _ in range(3) for p in range(2, 8)]
    scaled = m.matrix(basis) * m.diag(scale)
    fit = m.lu_solve(scaled, m.matrix([perturbative.bubble(m, x) for x in z]))
    x = m.mpf("1e-3")
    fitted = m.fsum(fit[12 + i] * scale[12 + i] * x ** (2 + i) for i in range(5))
    anomalous = {n: m.mpf(18) / 5 / ((n + 1) * (n + 2)) for n in (0, 2, 4)}
    blocks = (free_weight(m, 1, n) * g**2 * sl2_block(m, x, 2 + n) for n, g in anomalous.items())
    assert close(fitted, m.fsum(blocks) / 2, 14)  # the orders left out are x^5 smaller


def test_wilson_fisher_exchanges_phi_squared_the_stress_tensor_and_phi_fourth():
    """The expansion in d = 4 - e dimensions, through z^4 and e^2."""
    m = mp(250)
    e, z = m.mpf("1e-60"), m.mpf("1e-20")

    def rest(e):
        delta = 1 - e / 2 + e**2 / 108
        orders = e * perturbative.wilson_fisher_1(m, z) + e**2 * perturbative.wilson_fisher_2(m, z)
        H = free.boson(m, z, delta) - 1 + z ** (2 * delta - 2) * orders
        h, weight = 2 * delta + e / 3 + 8 * e**2 / 81, 2 - 2 * e / 3 - 34 * e**2 / 81
        X, a, nu = z**2 / (1 - z), h / 2, 1 - e / 2
        scalar = X**a * m.hyper([a, a, a - nu], [a + 0.5, h - nu], -X / 4)
        return H - weight * scalar - delta**2 * z ** (4 - e) / (1 - 5 * e**2 / 324)

    above, middle, below = rest(e), rest(m.zero), rest(-e)
    assert abs(middle) + abs(above - below) / e < 1e-15 * z**4  # what is left is z^5 log z
    assert close((above + below - 2 * middle) / (2 * e**2), z**4 / 54, 14)


def test_the_sym_correlator_is_a_derivative_of_the_box_integral():
    m = mp(15)

    def box(u, v):
        return -m.quad(lambda x: m.log(x * x * v / u) / (x + (1 - x) * (u - v * x)), [0, 1])

    z = m.mpf("0.3")
    u, v = z**2, (1 - z) ** 2
    d = {n: m.diff(box, (u, v), n) for n in [(1, 1), (2, 1), (1, 2)]}
    dbar = 3 * d[1, 1] + u * d[2, 1] + v * d[1, 2]
    assert close(perturbative.n4_sym(m, z), 1 / v - u**2 * dbar, 12)


@few
@given(numbers("0.6", 4), numbers("0.05", "0.8"))
def test_the_thermal_free_field_by_three_sums(delta, tau):
    for s in (2 * delta, delta - 4 + m.pi / 100):
        assert close(thermal.images(m, s, tau), m.zeta(s, tau) + m.zeta(s, 1 - tau))
    rho, nu = m.mpf("0.55"), delta - 0.5
    m20 = mp(20)
    modes = m.fsum(
        n**nu
        * m20.besselk(m20.convert(nu), 2 * m20.pi * n * m20.convert(rho))
        * m.cospi(2 * n * tau)
        for n in range(1, 15)
    )
    g = m.sqrt(m.pi) * m.gamma(nu) * rho ** (-2 * nu) + 4 * m.pi**delta * rho**-nu * modes
    z = m.mpc(tau, rho)
    assert close(thermal.free_field(m, z, delta), abs(z) ** (2 * delta) * g / m.gamma(delta), 16)


@pytest.mark.parametrize("s", ["1e-3", "2", "16", "199.5"])
def test_the_image_sum_at_high_precision_and_large_powers(s):
    m = mp(120)
    s, z = m.mpf(s), m.mpf("0.55")
    assert close(thermal.images(m, s, z), m.zeta(s, z) + m.zeta(s, 1 - z), 110)


@few
@given(numbers(-2, 5), numbers("0.01", "0.99"))
def test_the_cylinder_is_a_power_of_the_image_sum(delta, z):
    assert close(thermal.cylinder(m, z, delta), thermal.free_field(m, z, 1) ** delta)


@pytest.mark.parametrize(
    ("field", "window"), [("s", (1.768535, 1.768566)), ("e", (3.94004, 3.94072))]
)
def test_the_ising_error_estimate_reaches_the_window_of_positivity(field, window):
    G, error = (f(m, m.mpf("0.5"), field) for f in (ising3d.four_point, ising3d.four_point_error))
    assert max(abs(G - end) for end in window) < error < 0.01 * G
