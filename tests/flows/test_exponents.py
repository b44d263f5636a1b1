"""The Wilson-Fisher fixed point."""

import math
from fractions import Fraction

import numpy as np
import pytest

from refcft._base import files
from refcft._base.precision import mp
from refcft.flows import ball, beta_broken, exponents
from refcft.flows.fixed_point import _Model, _raised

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
def test_errors_cover_order_48(dim, n, eta):
    best = exponents(dim, 48, n, eta)
    for order in (4, 9, 16, 21, 30):
        result = exponents(dim, order, n, eta)
        for name, error in result.error.items():
            assert abs(getattr(result, name) - getattr(best, name)) <= error
    assert result.error["omega"] < 1e-7


def test_the_branch_is_continuous_from_4_to_2_8():
    nu = [exponents(Fraction(d, 100), 12).nu for d in range(280, 400, 17)]
    assert nu[0] < 0.72 and (np.diff(nu) < 0).all() and (np.diff(nu, 2) > 0).all() and nu[-1] > 0.5


def test_a_spurious_fixed_point_is_rejected():
    """At d = 2.8, raising the order from the solution at order 2 leaves Wilson and Fisher's."""
    with pytest.raises(ArithmeticError, match="relevant directions"):
        _raised(_Model(2.8, 1, "none"), np.array([3 / 8, 2 / 3]))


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
