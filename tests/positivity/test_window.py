"""Windows against exact correlators. Most use few constraints: those are quick, and as true."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from refcft import case
from refcft._base.precision import mp
from refcft.oracles.free import boson, fermion
from refcft.positivity import bound, require_positivity
from refcft.problem import Problem

m = mp(30)
ISING = Problem("1/8", 1, {"0.3": "1.093265114"})
AT = [Fraction(1, 100), Fraction(1, 2), Fraction(4, 5)]


def vertex(m, z, delta):
    return ((1 - z) ** (2 * delta) + (1 + z ** (4 * delta)) / (1 - z) ** (2 * delta)) / 2


GAPS = {boson: lambda d: 2 * d, fermion: lambda d: 2 * d + 1, vertex: lambda d: min(2, 4 * d)}
factors = st.tuples(
    st.sampled_from(list(GAPS)), st.integers(5, 250).map(lambda n: Fraction(n, 100))
)
points = st.integers(1, 99).map(lambda n: Fraction(n, 100))


def covers(window, G):
    ends = zip(window.at, window.lower, window.upper, strict=True)
    return all(float(lower) <= G(m.convert(z)) <= float(upper) for z, lower, upper in ends)


@given(
    st.lists(factors, min_size=1, max_size=2),
    st.lists(points, max_size=3),
    st.integers(2, 20),
    points,
    st.integers(1, 5),
)
@example([(fermion, Fraction(5))], [Fraction(3, 10)], 20, Fraction(99, 100), 4)
@example([(boson, Fraction(1, 20))], [Fraction(1, 2)], 20, Fraction(1, 100), 4)
@example([(vertex, Fraction(5))], [Fraction(1, 100)], 20, Fraction(1, 100), 4)
def test_every_unitary_correlator_is_covered(product, anchors, digits, z, constraints):
    def G(z):
        return m.fprod(f(m, z, m.convert(delta)) for f, delta in product)

    delta, gap = sum(d for _, d in product), min(GAPS[f](d) for f, d in product)
    values = [(at, m.nstr(G(m.convert(at)), digits, strip_zeros=False)) for at in anchors]
    window = bound(Problem(delta, gap, values), [z, "1/2"], constraints)
    assert covers(window, G)
    assert not anchors or np.all(np.isfinite(window.upper))


def test_ising_window_is_narrow_and_more_constraints_narrow_it():
    windows = [bound(ISING, AT, n) for n in (3, 4, 6)] + [bound(ISING, AT)]
    assert all(covers(window, lambda z: (1 - z) ** -0.25) for window in windows)
    assert np.all(np.diff([window.lower for window in windows], axis=0) > 0)
    assert np.all(np.diff([window.upper for window in windows], axis=0) < 0)
    assert windows[-1].half_width[1] < 2e-4 and windows[-1].advice == ""


def test_without_an_anchor_the_free_fields_are_extremal():
    """With gap 2 delta the exact window runs from the fermion to the boson (arXiv:2012.10454)."""
    coarse, fine = (bound(Problem(1, 2), ["1/2"], n) for n in (4, 8))
    least, most = (float(f(m, m.one / 2, 1)) for f in (fermion, boson))
    # Each end closes in like 1 / constraints, so twice as many leave about half the distance.
    assert 0.4 < (least - fine.lower[0]) / (least - coarse.lower[0]) < 0.6
    assert 0.4 < (fine.upper[0] - most) / (coarse.upper[0] - most) < 0.6


def test_the_fermion_is_allowed_when_its_inputs_come_from_floats():
    problem = Problem("1.618", 2 * 1.618 + 1, {0.3: fermion(np, 0.3, 1.618)})
    assert problem.gap > 2 * problem.delta + 1
    assert covers(bound(problem, AT, 8), lambda z: fermion(m, z, m.mpf("1.618")))


def test_a_small_gap_and_no_anchor_leave_no_upper_bound():
    """(z / (1 - z))^delta solves crossing with no identity, and any multiple may be added."""
    window = bound(Problem(1, 1), AT, 4)
    assert np.all(np.isinf(window.upper)) and np.all(window.lower >= 1)
    assert "do not fix" in window.advice


def test_the_advised_anchor_helps_most():
    def G(z):
        return (1 - z) ** -0.25 * (1 + z**5.75 + (z / (1 - z)) ** 5.75)

    at, anchors = [0.1, 0.2, 0.4, 0.5], {0.3: G(0.3)}
    window = bound(Problem(3, 1, anchors), at, 5)
    assert window.lower[-1] < 2.4005 and window.upper[-1] > 3.1175
    assert "at z = 0.5 " in window.advice
    left = [bound(Problem(3, 1, anchors | {z: G(z)}), at, 5).half_width.max() for z in at]
    assert np.argmin(left) == 3


def test_uncertainties_carry_through():
    """At the anchor and its mirror image the window is the anchor's own, plus the margin."""
    for typed, error in {"1.09(2)": 0.02, "1.09": 0.005, "1.09+-1e-3": 1e-3, "109/100": 0}.items():
        window = bound(Problem("1/8", "1/2", {"0.3": typed}), ["0.3", "0.7"], 3)
        mirror = np.array([1, (7 / 3) ** 0.25])
        assert window.lower / mirror == pytest.approx(1.09 - error, abs=1e-11)
        assert window.upper / mirror == pytest.approx(1.09 + error, abs=1e-11)


def test_known_operators_narrow_the_window():
    """The boson with delta = 1 is 1 + 2 k_2 + 6/5 k_4 + ..., with nothing else below h = 6."""
    exact, vague = {2: 2, 4: Fraction(6, 5)}, {"2.00(1)": "2.00(2)", "4.00(5)": "1.2(1)"}
    problems = [Problem(1, 2), Problem(1, 6, operators=vague), Problem(1, 6, operators=exact)]
    windows = [bound(problem, AT, 4) for problem in problems]
    assert all(covers(window, lambda z: boson(m, z, 1)) for window in windows)
    assert np.all(np.diff([window.half_width for window in windows], axis=0) < 0)


@pytest.mark.parametrize(
    "problem",
    [
        Problem(1, 2, {"0.3": "0.99"}),  # G >= 1
        Problem(1, 2, {"0.3": "1.45"}),  # above the boson, 1.2737
        Problem(1, "3.001"),  # the fermion has the largest gap, 3
        Problem(1, 6, operators={2: 2}),  # that weight needs the boson, which has k_4
        Problem(1, 1, {"0.3": "1.300", "0.7": "7.000"}),  # crossing asks for 7.078
        Problem(1, 2, operators={2: 3}),  # the boson has the largest weight, 2
    ],
)
def test_impossible_inputs_are_proven_so(problem):
    with pytest.raises(ArithmeticError, match="no unitary correlator"):
        bound(problem, ["1/2"], 6)


@pytest.mark.parametrize(
    "options, reason",
    [
        ({"no_positivity": "it is thermal"}, "it is thermal"),
        ({"source": "z"}, "identical"),
        ({"radius": "0.35"}, "leaves the line"),
        ({"delta": "-2/5"}, "delta = -0.4"),
        ({"delta": 11}, "delta = 11"),
        ({"gap": 0}, "gap = 0"),
        ({"low": "1 + 2*z^2"}, "--operator"),
        ({"low": "1 + 2*z^2", "gap": 4, "operators": {2: 2}}, "--operator"),  # k_2 holds z^3 too
        ({"low": "1 + z^2.99999"}, "--operator"),
        ({"low": "1 + z^99", "gap": 100}, "--operator"),
        ({"low": "1 + z", "operators": {2: None}}, "--operator"),
        ({"operators": {2: -1}}, "negative"),
        ({"operators": {"0.1(2)": 1}}, "dimension"),
        ({"anchors": [("0.3", 2)] * 31}, "31 anchors"),
    ],
)
def test_problems_without_positivity_are_refused(options, reason):
    with pytest.raises(ValueError, match=reason):
        require_positivity(Problem(**{"delta": 1, "gap": 3} | options))


def test_low_terms_are_accepted_once_their_blocks_are_listed():
    problem = Problem(1, 4, low="1 + 2*z^2 + 2*z^3", operators={2: 2})
    assert covers(bound(problem, AT, 3), lambda z: boson(m, z, 1))


def test_low_may_be_a_whole_block():
    """In 2d the scalar of dimension 2 is log(1 - z)^2, which holds k_4 and k_6 too."""
    whole = {"low": "1 + 2*log(1 - z)^2", "gap": 7, "operators": {2: 2}}
    require_positivity(Problem(1, dim=2, **whole))
    with pytest.raises(ValueError, match="--operator"):
        require_positivity(Problem(1, **whole))


def test_the_check_of_low_needs_few_digits_at_any_gap(monkeypatch):
    """At ten thousand digits, a special function in `low` would take minutes."""
    asked = []
    monkeypatch.setattr("refcft.positivity.assumptions.mp", lambda n: asked.append(n) or mp(n))
    with pytest.raises(ValueError, match="--operator"):
        require_positivity(Problem(1, 100, low="1 + z*zeta(2 + z)"))
    assert 0 < max(asked) < 500


@pytest.mark.parametrize(
    "anchor, shown",
    [
        ("643651", "[643650.5, 643651.5]"),
        (643651.0, "[643650.95, 643651.05]"),
        ("643651(2)", "[643649, 643653]"),
        (643651, "[643650.9999993563, 643651.0000006437]"),  # exact, but for 1e-12 of it
    ],
)
def test_the_interval_that_is_shown_is_the_one_that_is_used(anchor, shown):
    window = bound(Problem(3, 1, {"0.9": anchor}), "0.9", 3)
    assert f"G(0.9) is in {shown}" in window.assumptions
    ends = [float(end) for end in shown.strip("[]").split(",")]
    assert [window.lower[0], window.upper[0]] == pytest.approx(ends, rel=5e-13)  # the margin


def test_a_case_is_bounded_as_its_problem_is():
    spin = case("ising2d-ssss")
    assert bound(spin, "1/2", 2).lower == bound(spin.problem, ["1/2"], 2).lower
    with pytest.raises(ValueError, match="not a Problem"):
        bound("ising2d-ssss")
    with pytest.raises(ValueError, match="nothing to bound"):
        bound(spin, [])


def test_a_window_of_many_points_fits_on_a_screen():
    window = bound(ISING, [Fraction(n, 60) for n in range(1, 60)], 1)
    assert repr(window).count("\n") < 25 < 59 < str(window).count("\n")
    assert repr(window).endswith(window.assumptions)
    assert len(repr(window.certificates[0])) < 100


def test_floats_that_mirror_each_other_share_their_certificates():
    at = np.linspace(0.1, 0.9, 9)
    window = bound(ISING, at, 3)
    assert len({min(z, 1 - z) for z in window.at}) > 5 == len(window.certificates) / 2
    assert covers(window, lambda z: (1 - z) ** -0.25)
    alone = bound(ISING, at[6], 3)
    assert window.lower[6] == pytest.approx(alone.lower[0], abs=1e-12)  # the margin
    assert window.upper[6] == pytest.approx(alone.upper[0], abs=1e-12)
