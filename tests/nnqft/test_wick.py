from fractions import Fraction
from math import factorial

import pytest

from refcft.nnqft import wick


def test_the_appendix_has_21_126_and_462_multisets():
    assert [len(wick.multisets(6, n)) for n in (2, 4, 6)] == [21, 126, 462]


@pytest.mark.parametrize("n", [2, 4, 6, 8])
def test_wick_sum_counts_pairings(n):
    pairings = factorial(n) // (2 ** (n // 2) * factorial(n // 2))
    assert wick.wick_sum(lambda pair: 1)(tuple(range(n))) == wick.count_pairings(n) == pairings


def test_wick_sum_pairs_the_right_points():
    kernel = {(0, 1): 2, (2, 3): 3, (0, 2): 5, (1, 3): 7, (0, 3): 11, (1, 2): 13}
    assert wick.wick_sum(kernel.get)((0, 1, 2, 3)) == 2 * 3 + 5 * 7 + 11 * 13


def test_a_fair_sign_has_the_tangent_numbers_as_cumulants():
    cumulant = wick.cumulants_from(lambda legs: 1)  # log cosh t, whose derivative is tanh t
    assert [cumulant((0,) * n) for n in (2, 4, 6, 8)] == [1, -2, 16, -272]


def test_wick_ordering_at_one_point_is_a_hermite_polynomial():
    ordered = wick.wick_ordering(lambda pair: 1, largest=2)((0,) * 6)
    assert {len(legs): c for legs, c in ordered.items()} == {6: 1, 4: -15, 2: 45, 0: -15}


@pytest.mark.parametrize("legs", [(0, 1, 2, 3), (0, 1, 2, 3, 4, 5), (0, 0, 1, 3, 3, 3)])
def test_mean_of_a_wick_ordered_product_is_the_cumulant(legs):
    def cumulant(piece):  # any values will do
        return Fraction(1 + sum(3**i for i in piece), 7 + len(piece))

    moment = wick.moments_from(cumulant)
    ordered = wick.wick_ordering(moment, largest=2)(legs)
    assert sum(c * moment(part) for part, c in ordered.items()) == cumulant(legs)
    assert wick.cumulants_from(moment)(legs) == cumulant(legs)


def test_full_wick_ordering_gives_the_derivatives_of_a_cumulant():
    """c6 = m6 - 15 m4 m2 + 30 m2^3, at one point."""
    m2, m4, m6 = 2, 17, 300
    cumulant = wick.cumulants_from(lambda legs: {2: m2, 4: m4, 6: m6}[len(legs)])
    ordered = wick.wick_ordering(cumulant, largest=None)((0,) * 6)
    assert [ordered[(0,) * n] for n in (6, 4, 2)] == [1, -15 * m2, -15 * m4 + 90 * m2**2]


def test_six_legs_have_31_even_partitions():
    sizes = [sorted(map(len, pieces)) for pieces in wick.even_partitions(tuple(range(6)))]
    assert [sizes.count(kind) for kind in ([6], [2, 4], [2, 2, 2])] == [1, 15, 15]
