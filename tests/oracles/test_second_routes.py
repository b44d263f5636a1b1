"""Each formula against another representation, since crossing misses factors and additions."""

from fractions import Fraction
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refcft import case, modular
from refcft._base.points import read_point
from refcft._base.precision import mp
from refcft.oracles import free, ising3d, minimal, partition, perturbative, thermal
from refcft.oracles.blocks import radial_block, sl2_block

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
    assert close(minimal.unitary_series(m, z, m.mpf(3)), 1 / m.root(1 - z, 4))
    for pair in [(z, z), (z, m.mpf("0.3")), (m.mpc(3 * z, "0.6"), m.mpc(3 * z, "-0.6"))]:
        assert close(minimal.phi12(m, pair[0], m.mpf(3) / 4, pair[1]), minimal.ising_ssss(m, *pair))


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


@pytest.mark.parametrize("at", ["0.3", "0.7+0.9j", "0.2:0.6"])
def test_the_sym_correlator_is_a_derivative_of_the_box_integral(at):
    m = mp(20)
    z, zbar = read_point(at).cross_ratios(m)
    u, v = m.re(z * zbar), m.re((1 - z) * (1 - zbar))

    def integrand(x, u, v):
        return -m.log(x * x * v / u) / (x + (1 - x) * (u - v * x))

    def derivatives(x):
        """Of log(u / (x^2 v)) / D, by hand; D is linear in u and v, with slopes p and q."""
        p, q, D = 1 - x, -x * (1 - x), x + (1 - x) * (u - v * x)
        f = integrand(x, u, v)
        uv = 2 * p * q * f / D**2 + (p / v - q / u) / D**2
        uuv = -6 * p * p * q * f / D**3 + (4 * p * q / u - 2 * p * p / v) / D**3 + q / (u * D) ** 2
        uvv = -6 * p * q * q * f / D**3 - (4 * p * q / v - 2 * q * q / u) / D**3 - p / (v * D) ** 2
        return 3 * uv + u * uuv + v * uvv

    box, dbar = m.quad(lambda x: integrand(x, u, v), [0, 1]), m.quad(derivatives, [0, 1])
    assert close(m.mpf(case("n4-sym").G(at, 20)), 1 / v - u**2 * dbar, 16)
    assert close(m.mpf(case("wilson-fisher-1").G(at, 20)), -u * box / 3, 16)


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
    for zbar in (None, m.conj(z)):
        G = thermal.free_field(m, z, delta, zbar)
        assert close(G, abs(z) ** (2 * delta) * g / m.gamma(delta), 16)


@pytest.mark.parametrize("delta", ["0.3", "1.618", "10"])
def test_far_apart_in_space_only_the_zero_mode_of_the_thermal_field_is_left(delta):
    z, delta = m.mpc("7.3", 40), m.mpf(delta)  # the next mode is exp(-80 pi) smaller
    g = m.sqrt(m.pi) * m.gamma(delta - 0.5) / m.gamma(delta) * z.imag ** (1 - 2 * delta)
    assert close(thermal.images(m, 2 * delta, z, m.conj(z)), g)


def test_in_the_real_square_the_image_sum_is_a_sum_of_partial_fractions():
    z, zbar = m.mpf("0.05"), m.mpf("0.9")
    expected = m.pi * (m.cot(m.pi * z) - m.cot(m.pi * zbar)) / (zbar - z)
    assert close(thermal.images(m, 2, z, zbar), expected)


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


@pytest.mark.parametrize("field", "se")
@pytest.mark.parametrize("at", ["0.45+0.3j", "0.4+0.7j", "0.35:0.6"])
def test_off_the_line_the_two_ising_channels_differ_by_less_than_their_errors(field, at):
    """Each sum lacks other operators, so their difference measures the error."""
    m = mp(15)
    z, zbar = read_point(at).cross_ratios(m)
    weight = abs(z * zbar / ((1 - z) * (1 - zbar))) ** m.mpf(ising3d.DELTA[field])
    other = weight * ising3d.block_sum(m, 1 - z, field, 1 - zbar)
    G = ising3d.four_point(m, z, field, zbar)
    errors = ising3d.four_point_error(m, z, field, zbar)
    errors += weight * ising3d.block_sum_error(m, 1 - z, field, 1 - zbar)
    assert 0 < abs(G - other) < errors


# The cases that are not in the paper.


@few
@given(numbers("0.3", 4), st.integers(1, 9), numbers("0.01", "0.3"))
def test_the_free_vector_has_even_spins_in_s_and_t_and_odd_ones_in_a(delta, n, z):
    terms = [free_weight(m, delta, k) * sl2_block(m, z, 2 * delta + k) for k in range(60)]
    even, odd = m.fsum(terms[::2]), m.fsum(terms[1::2])
    for channel, expected in [("S", 1 + even / n), ("T", even / 2), ("A", odd / 2)]:
        assert close(free.vector(m, z, n, delta, channel), expected)


@few
@given(numbers("0.05", 3))
def test_the_vertex_operator_is_a_coulomb_gas(delta):
    """<cos cos cos cos> and its kin, as a sum over neutral choices of four charges."""
    places = [m.mpc(0), m.mpc("0.3", "0.4"), m.mpc(2, -1), m.mpc(-1, 3)]
    x = {(i, j): places[i] - places[j] for i, j in combinations(range(4), 2)}
    z = x[0, 1] * x[2, 3] / (x[0, 2] * x[1, 3])

    def reduced(indices):
        total = 0
        for q in filter(lambda q: sum(q) == 0, product((1, -1), repeat=4)):
            phases = m.fprod(
                1 if i == 0 else -1j * sign for i, sign in zip(indices, q, strict=True)
            )
            total += phases * m.fprod(abs(x[i, j]) ** (2 * delta * q[i] * q[j]) for i, j in x) / 4
        return total * abs(x[0, 1] * x[2, 3]) ** (2 * delta)

    S, T, A = (free.vertex(m, z, delta, channel, m.conj(z)) for channel in "STA")
    assert close(reduced((0, 0, 1, 1)), S - T)
    assert close(reduced((0, 1, 0, 1)), T - A)
    assert close(reduced((0, 1, 1, 0)), T + A)


def test_the_vertex_operator_exchanges_the_current_and_the_stress_tensor():
    """With the weights of the Ward identities at c = 1, in any direction of the plane."""
    z, delta = m.mpc("3e-12", "1e-12"), m.mpf("0.3")
    stress = radial_block(m, z, m.conj(z), m.mpf(2), 2, m.mpf(2))
    marginal = radial_block(m, z, m.conj(z), m.mpf(2), 0, m.mpf(2))
    assert close(free.vertex(m, z, delta, "S") - 1, delta**2 * (stress + marginal), 14)
    assert close(free.vertex(m, z, delta, "A"), -2 * delta * m.re(m.log(1 - z)), 20)


def fermion_products(t):
    """A free fermion on the torus: antiperiodic, the same with a sign, and periodic in space."""
    q = m.exp(-2 * m.pi * t)
    n = range(1, int(20 / t) + 2)  # q^n is then below 1e-50
    plus = q ** (-m.one / 48) * m.fprod(1 + q ** (k - m.mpf(0.5)) for k in n)
    minus = q ** (-m.one / 48) * m.fprod(1 - q ** (k - m.mpf(0.5)) for k in n)
    return plus, minus, m.sqrt(2) * q ** (m.one / 24) * m.fprod(1 + q**k for k in n)


@few
@given(numbers("0.2", 8))
def test_the_ising_torus_and_annulus_are_products_over_fermion_modes(t):
    plus, minus, periodic = fermion_products(t)
    assert close(partition.ising_torus(m, t), (plus**2 + minus**2 + periodic**2) / 2)
    assert close(partition.ising_annulus(m, t), (plus + minus) / 2)
    # The closed channel: the boundary emits 1, e and s with the weights 1/2, 1/2 and 1/sqrt(2).
    assert close(partition.ising_annulus(m, 1 / t), (plus + periodic) / 2)


@few
@given(numbers("0.2", 8), numbers("0.2", 20))
def test_the_compact_boson_is_a_dirac_fermion_and_a_sum_over_classical_windings(t, r2):
    plus, minus, periodic = fermion_products(t)
    assert close(partition.boson_torus(m, t, m.mpf(4)), (plus**4 + minus**4 + periodic**4) / 2)
    thetas = [m.jtheta(3, 0, m.exp(-m.pi * r2 * x / 2)) for x in (t, 1 / t)]
    eta = m.exp(-m.pi * t / 12) * m.qp(m.exp(-2 * m.pi * t))
    assert close(partition.boson_torus(m, t, r2), m.sqrt(r2 / (2 * t)) * m.fprod(thetas) / eta**2)


@pytest.mark.parametrize(
    "chosen",
    [case("torus-ising"), case("torus-boson"), case("torus-boson", r2=1), case("annulus-ising")],
    ids=str,
)
def test_the_gap_and_central_charge_of_a_partition_function(chosen):
    """On the line G tends to 1, and G - 1 is of order z^gap."""
    m, problem = mp(150), chosen.problem
    z = {t: modular.cross_ratio(m, m.mpf(t)) for t in (20, 30)}
    H = {t: m.mpf(chosen.G(t, 140)) / modular.scale(m, problem, z[t]) - 1 for t in z}
    slope = m.log(H[30] / H[20]) / m.log(z[30] / z[20])
    assert (
        abs(slope - m.convert(modular.on_line(problem).gap)) < 1e-12
    )  # the next is z^(1/2) smaller


def test_the_wilson_line_is_a_sum_of_superconformal_blocks():
    """Each order in e = 1/sqrt(lambda), with long multiplets of dimension 2, 4, 6, 8 at e = 0.

    Their weights are fitted at four points, so a fifth point tests the anomalous dimensions, and
    that there is no multiplet of odd dimension. What is left is of order z^10.
    """
    m = mp(160)
    e = m.mpf("1e-40")

    def from_multiplet(f, z):
        return (2 / z - 1) * f(z) - (1 - z + z**2) * m.diff(f, z)

    def long(n, e, z):
        casimir = m.mpf(n * (n + 3))
        second = casimir * (2 * n + 3) / 4
        second += casimir / 8 * (4 * m.harmonic(n + 1) - 11 - 6 / (casimir + 2))
        D = n - e * casimir / 2 + e**2 * second
        return from_multiplet(lambda z: z ** (D + 1) * m.hyp2f1(D + 1, D + 2, 2 * D + 4, z), z)

    def long_part(e, z):
        short = 2 - 3 * e  # the weight of the protected multiplet has no term in e^2
        known = from_multiplet(lambda z: z + short * (z - z * m.hyp2f1(1, 2, 4, z)), z)
        G = free.boson(m, z, 1)
        G += e * perturbative.wilson_line_1(m, z) + e**2 * perturbative.wilson_line_2(m, z)
        return G - (1 + short) * z**2 - known

    *fitted, tested = [k * m.mpf("1e-6") for k in (1, 2, 3, 4, 7)]
    dimensions = (2, 4, 6, 8)

    def unexplained(e):
        matrix = m.matrix([[long(n, e, z) for n in dimensions] for z in fitted])
        weights = m.lu_solve(matrix, [long_part(e, z) for z in fitted])
        return long_part(e, tested) - m.fdot(weights, [long(n, e, tested) for n in dimensions])

    above, middle, below = unexplained(e), unexplained(0), unexplained(-e)
    orders = [middle, (above - below) / (2 * e), (above - 2 * middle + below) / (2 * e**2)]
    assert all(abs(order) < 1e3 * tested**10 for order in orders)  # 1e3 allows for log^2 z


@pytest.mark.parametrize(
    ("name", "logarithms", "coefficient"), [("wilson-line-1", 1, -2), ("wilson-line-2", 2, 5)]
)
def test_the_wilson_lines_remainder_starts_as_its_prefactor_says(name, logarithms, coefficient):
    z = m.mpf("1e-200")
    leading = m.mpf(case(name).H("1e-200", 10)) / (z**3 * m.log(z) ** logarithms)
    assert close(leading, coefficient, 2)  # the next term is 1 / log z smaller


def test_the_first_order_of_the_wilson_line_comes_from_the_manuals_f():
    def f(z):
        logarithms = -(1 - z**2) * m.log(1 - z) + z**3 * (2 - z) / (1 - z) ** 2 * m.log(z)
        return logarithms - z * (1 - 2 * z) / (1 - z)

    for z in (m.mpf("0.3"), m.mpf("0.9")):
        G = -3 * z**2 + (2 / z - 1) * f(z) - (1 - z + z**2) * m.diff(f, z)
        assert close(perturbative.wilson_line_1(m, z), G)
