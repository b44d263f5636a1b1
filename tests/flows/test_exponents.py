"""The Wilson-Fisher fixed point."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from refcft._base import files
from refcft._base.precision import mp
from refcft.flows import ball, beta_broken, exponents
from refcft.flows.fixed_series import Model, _raised

REFERENCE = files.read_json(files.DATA / "reference" / "nnqft_flows.json")


@pytest.mark.parametrize("row", REFERENCE["fixed_points"])
def test_stored_fixed_points(row):
    result = exponents(**row["exponents"])
    for name in row.keys() - {"exponents"}:
        assert getattr(result, name) == pytest.approx(row[name], rel=1e-15, abs=0)  # rounding


def test_order_two_by_hand():
    result, volume = exponents(3, 2), ball(math, 3)
    expected = [1 / 2, 1 / 3, 4 * volume / 3, 3 / (16 * volume)]
    assert [result.nu, result.omega, result.kappa, result.l2] == pytest.approx(expected, rel=1e-15)


def test_omega_is_complex_at_order_three():
    m = mp(30)

    def beta(*g):
        return beta_broken(ball(m, m.mpf(3)), 3, g, "none")

    point = list(m.findroot(beta, (0.033, 6.2, 80)))
    jacobian = np.array(m.jacobian(lambda *g: beta(*g), point).tolist(), dtype=float)
    relevant, omega, _ = np.sort(np.linalg.eigvals(jacobian))
    result = exponents(3, 3)
    assert abs(omega.imag) > 0.9
    assert [result.nu, result.omega] == pytest.approx([-1 / relevant.real, omega.real], rel=1e-12)


@pytest.mark.parametrize(
    "dim, n, eta", [("2.8", 1, "none"), (3, 10, "none"), ("3.5", 0, "none"), (3, 1, "radial")]
)
def test_errors_cover_the_whole_potential(dim, n, eta):
    best = exponents(dim, None, n, eta, untruncated=True)
    for order in (4, 9, 21, 30):
        result = exponents(dim, order, n, eta)
        for name, error in result.error.items():
            assert abs(getattr(result, name) - getattr(best, name)) <= error + best.error[name]
    assert result.error["omega"] < 1e-7


def test_the_branch_is_continuous_from_4_to_2_1():
    nu = [exponents(Fraction(d, 100)).nu for d in range(210, 400, 23)]
    assert (np.diff(nu) < 0).all() and (np.diff(nu, 2) > 0).all() and nu[-1] > 0.5


def test_a_spurious_fixed_point_is_rejected():
    """At d = 2.8, raising the order from the solution at order 2 leaves Wilson and Fisher's."""
    with pytest.raises(ArithmeticError, match="relevant directions"):
        _raised(Model(2.8, 1, "none"), np.array([3 / 8, 2 / 3]))


@pytest.mark.parametrize("dim", [2.5, 3.5])
def test_large_n(dim):
    n, volume = 10**8, ball(math, dim)
    x = exponents(dim, 8, n)
    expected = [1 / (dim - 2), 4 - dim, n * volume / (dim - 2), (4 - dim) / (2 * n * volume)]
    assert [x.nu, x.omega, x.kappa, x.l2] == pytest.approx(expected, rel=20 / n, abs=0)


@pytest.mark.parametrize("n", [1, 3])
def test_epsilon_expansion(n):
    eps = Fraction(1, 10**6)
    x = exponents(4 - eps, 5, n, "goldstone")
    expected = [eps * (n + 2) / (4 * (n + 8)), eps, eps**2 * (n + 2) / (2 * (n + 8) ** 2)]
    assert [x.nu - 0.5, x.omega, x.eta] == pytest.approx(list(map(float, expected)), 3e-6, abs=0)


def test_the_whole_potential_takes_over_where_the_series_fails():
    for order in (None, 6, 64):
        result = exponents("2.5", order)
        assert result.order is None
        assert [result.nu, result.omega] == pytest.approx([0.865258, 0.891609], abs=5e-7)


def test_against_shooting_in_polchinskis_equation():
    """Its LPA has the same exponents. With f = v', it reads

        f'' = 2 f f' + (d - 2)/2 x f' - (d + 2)/2 f.

    Only the fixed point's f'(0) keeps f' between 0 and 4 at large x. An eigenfunction h is one that
    does not grow like a Gaussian.
    """
    d = 2.3

    def shoot(slope, end, eigenvalue=None):
        def rates(x, y):
            f, df, *mode = y
            fixed = [df, 2 * f * df + (d - 2) / 2 * x * df - (d + 2) / 2 * f]
            if not mode:
                return fixed
            h, dh = mode
            return [*fixed, dh, (eigenvalue - d) * h + ((d - 2) / 2 * x + 2 * f) * dh]

        def runs_away(x, y):
            return min(4 - y[1], y[1] if y[0] > 0 else 1)

        runs_away.terminal = True
        start = [0, slope] if eigenvalue is None else [0, slope, 1, 0]
        return solve_ivp(rates, (0, end), start, "DOP853", events=runs_away, rtol=1e-11, atol=1e-13)

    slope = brentq(lambda slope: shoot(slope, 40).y[1, -1] - 2, -1.1, -0.9, xtol=1e-11)
    end = 0.95 * shoot(slope, 40).t[-1]
    relevant, irrelevant = (
        brentq(lambda eigenvalue: shoot(slope, end, eigenvalue).y[2, -1], *bracket)
        for bracket in ((0.5, 1.5), (-1.5, -0.5))
    )
    result = exponents(d)
    assert [result.nu, result.omega] == pytest.approx([1 / relevant, -irrelevant], abs=1e-7)


@pytest.mark.parametrize("n, eta", [(10, "none"), (2, "goldstone"), (1, "none")])
def test_where_there_is_no_fixed_point(n, eta):
    with pytest.raises(ArithmeticError, match="there is no Wilson-Fisher fixed point in d = 2"):
        exponents(2, components=n, eta=eta)
