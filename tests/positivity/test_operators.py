"""OPE data in and out: whole blocks as towers of SL(2) blocks, and unknown weights."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from refcft import Problem, block, bound, case
from refcft.oracles.float_blocks import sl2_blocks
from refcft.oracles.radial import unitarity_bound
from refcft.positivity import require_positivity
from refcft.positivity.descendants import coefficient, coefficient_range
from refcft.positivity.interval import Interval

AT = [Fraction(1, 10), Fraction(1, 2)]
spins = st.sampled_from([0, 2, 4, 10])
dims = st.fractions(2, 7, max_denominator=10)
above_bound = st.fractions(Fraction(1, 100), 10, max_denominator=100)


def rising(x, n):
    return math.prod(x + k for k in range(n))


def casimir_series(X, spin, dim, length):
    """The coefficients of z^(X + m) in the block on the line, from the Casimir equation.

    Off the line, a block is a sum of terms |z|^E times Gegenbauer's polynomial of degree j in the
    cosine of arg z. The Casimir operator sends the term (E, j) to itself and to (E + 1, j +- 1).
    """
    nu = dim / 2 - 1

    def casimir(E, j):
        return E * (E - dim) + j * (j + dim - 2)

    terms, series = {spin: Fraction(1)}, [1]
    for m in range(1, length):
        E, fed = X + m - 1, dict.fromkeys(range(spin + m + 1), 0)
        for j, size in terms.items():
            down = j / (2 * (j + nu)) if j else 0
            fed[j + 1] += size * (E + j) ** 2 * (1 - down)
            fed[abs(j - 1)] += size * (E - j - 2 * nu) ** 2 * down
        terms = {j: x / (casimir(E + 1, j) - casimir(X, spin)) for j, x in fed.items() if x}
        series.append(sum(terms.values()))
    return series


@given(above_bound, spins, dims)
@example(Fraction(0), 2, Fraction(2))
@example(Fraction(0), 2, Fraction(3))
@example(Fraction(0), 6, Fraction(5, 2))
def test_descendants_solve_the_casimir_equation_exactly(excess, spin, dim):
    X = unitarity_bound(spin, dim) + excess
    c = [coefficient(X, spin, dim, n) for n in range(6)]

    def term_of_sl2_block(h, k):
        return rising(h, k) ** 2 / Fraction(rising(2 * h, k) * math.factorial(k))

    ours = [
        sum(c[n] * term_of_sl2_block(X + 2 * n, m - 2 * n) for n in range(m // 2 + 1))
        for m in range(12)
    ]
    assert ours == casimir_series(X, spin, dim, 12)
    assert min(c) >= 0


@pytest.mark.parametrize(
    "X, spin, dim", [("1.412625", 0, 3), ("3", 2, 3), ("5.02267", 4, 3), ("4.6", 2, "5/2")]
)
def test_descendants_add_up_to_the_block(X, spin, dim):
    c = [float(coefficient(Fraction(X), spin, Fraction(dim), n)) for n in range(14)]
    tower = sl2_blocks(0.5, float(X) + 2 * np.arange(14)) @ c
    assert tower == pytest.approx(block("1/2", X, spin, dim), rel=1e-13)  # float64 blocks


@given(above_bound, spins, dims, st.sampled_from([0, 1e-6, 0.3]), st.fractions(0, 1))
def test_the_range_of_a_descendant_holds_it_at_every_dimension(excess, spin, dim, width, share):
    lowest = unitarity_bound(spin, dim) + excess
    dimension = Interval(lowest, lowest + Fraction(width))
    lower, upper = coefficient_range(dimension, spin, dim, 2)
    assert lower <= coefficient(lowest + share * Fraction(width), spin, dim, 2) <= upper


def test_3d_ising_from_two_operators(cli):
    command = "bound --delta 0.5181489 --dim 3 --gap 3 --operator 1.41263=1.1064 3,2=0.283642"
    data = cli(command, "--at", "1/2", "--json").data
    [lower], [upper] = data["lower"], data["upper"]
    assert lower < 1.76855 < upper < lower + 6e-4
    assert "a 3d block of spin 2 has dimension = 3" in data["assumptions"]


@pytest.mark.parametrize("dim", [3, 4, Fraction(5, 2)])
def test_the_free_field_gives_its_stress_tensor(dim):
    """Its weight is delta^2 in any dimension, as the series of G shows."""
    delta = Fraction(dim) / 2 - 1
    # On the line, G = 1 + 2 z^(2 delta) + ...; the order z^2 beyond that belongs to two operators.
    X = 2 * delta
    scalar = casimir_series(X, 0, Fraction(dim), 3)[2]
    stress_tensor = X * (X + 1) / 2 - 2 * scalar
    assert stress_tensor == delta**2

    problem = Problem(delta, dim + 2, dim=dim, operators={X: 2, (dim, 2): None})
    window = bound(problem, AT, 6)
    [weight] = window.weights
    truth = case("gff-boson", delta=delta).G(AT)
    assert np.all((window.lower <= truth) & (truth <= window.upper))
    assert (weight.dimension, weight.spin) == (dim, 2)
    assert 0.9 * stress_tensor < weight.lower <= stress_tensor <= weight.upper < 1.1 * stress_tensor


@given(st.sampled_from([None, 2, 3]), st.integers(6, 30), st.integers(-10, 10), st.integers(0, 3))
def test_the_truth_is_covered_wherever_it_lies_in_the_intervals(dim, tenths, offset, decades):
    """The free boson exchanges a scalar of dimension 2 delta and weight 2; the rest is 2 higher."""
    delta, error = Fraction(tenths, 10), Fraction(1, 20 * 10**decades)
    shift = error * offset / 10
    dimension, gap = f"{2 * delta + shift}+-{error}", 2 * delta + 2
    truth = case("gff-boson", delta=delta).G(AT)

    window = bound(
        Problem(delta, gap, dim=dim, operators={dimension: f"{2 - shift}+-{error}"}), AT, 3
    )
    assert np.all((window.lower <= truth) & (truth <= window.upper))
    [weight] = bound(Problem(delta, gap, dim=dim, operators={dimension: None}), None, 3).weights
    assert weight.lower <= 2 <= weight.upper


@pytest.mark.parametrize(
    "words, truth",
    [
        ("--delta 1/8 --gap 2 --operator 1", 1 / 4),
        ("--delta 1/8 --gap 2 --operator 1 --dim 2", 1 / 4),
        ("--delta 1/4 --gap 2 --operator 1", 1 / 2),
        ("--delta 1/4 --gap 2 --operator 1 --dim 2", 1 / 2),
    ],
)
def test_the_leading_weight_is_bounded_from_both_sides(cli, words, truth):
    """2d Ising, and the vertex operator of dimension 1/4."""
    data = cli(f"bound {words} --json").data
    [weight] = data["weights"]
    assert data["z"] == data["lower"] == [] and (weight["dimension"], weight["spin"]) == (1, 0)
    assert weight["lower"] < truth < weight["upper"] < 1.3 * weight["lower"]


def test_two_unknown_weights_give_the_central_charge_of_2d_ising():
    """The stress tensor's weight is delta^2 / c."""
    problem = Problem("1/8", 4, dim=2, operators={1: None, (2, 2): None})
    energy, stress_tensor = bound(problem, constraints=8).weights
    assert 0.249 < energy.lower < 1 / 4 < energy.upper < 0.251
    assert 0.49 < 1 / 64 / stress_tensor.upper < 1 / 2 < 1 / 64 / stress_tensor.lower < 0.51


def test_an_unknown_at_the_gap_has_no_lower_bound_and_the_window_says_why():
    window = bound(Problem("1/8", 1, operators={1: None}), constraints=4)
    assert window.weights[0].lower == 0 and 1 / 4 < window.weights[0].upper < 1
    assert "raise the gap" in window.advice


def test_a_weight_that_can_grow_without_end_has_no_upper_bound(cli):
    """(z / (1 - z))^delta obeys crossing, and starts with k_delta."""
    data = cli("bound --delta 1 --gap 2 --operator 1 --constraints 3 --json").data
    assert data["weights"] == [{"dimension": 1, "spin": 0, "lower": 0, "upper": None}]


def test_impossible_inputs_are_proven_so_from_a_weight_alone():
    """2d Ising cannot do without its stress tensor."""
    with pytest.raises(ArithmeticError, match="no unitary correlator"):
        bound(Problem("1/8", 4, dim=2, operators={1: None}), constraints=4)


@pytest.mark.parametrize(
    "operator, reason",
    [
        ("3,1", "odd"),
        ("2.9,2", "below the unitarity bound 3"),
        ("0.4", "below the unitarity bound 0.5"),
        ("1/2", "is free"),
        ("0.5", "is free"),
    ],
)
def test_operators_that_unitarity_forbids_are_refused(operator, reason):
    with pytest.raises(ValueError, match=reason):
        require_positivity(Problem(1, 4, dim=3, operators={operator: 1}))


def test_an_interval_is_cut_at_the_unitarity_bound():
    window = bound(Problem("1/2", 5, dim=3, operators={1: 2, "3.0,2": None}), constraints=3)
    assert "spin 2 has dimension in [3, 3.05] and any weight" in window.assumptions
    assert window.weights[0].lower <= 1 / 4 <= window.weights[0].upper
