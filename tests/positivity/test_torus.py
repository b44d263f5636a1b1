"""Windows for a partition function, in the user's variables."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from refcft import Problem, bound, case
from refcft._base.precision import mp
from refcft.positivity import Certificate, refine, verify
from refcft.positivity.certificate import Target
from refcft.positivity.interval import LOWER, UPPER
from refcft.positivity.places import place

ISING = case("torus-ising")
im_tau = st.integers(10, 1000).map(lambda n: Fraction(n, 100))


@given(im_tau)
@example(Fraction(1))
@example(Fraction(10))
def test_a_place_encloses_the_irrational_point(t):
    """mpmath's own elliptic modulus, and the factor as the manual writes it, at c = 12."""
    m = mp(60)
    z = m.mfrom(q=m.exp(-m.pi * m.convert(max(t, 1 / t))))
    factor = 256 * z * (1 - z) / z**3
    found = place(Problem(kind="torus", central_charge=12, gap=1), t)
    for (lower, upper), truth in zip(found, (z, factor), strict=True):
        assert m.convert(lower) < truth < m.convert(upper) + 1e-55  # z = 1/2 is an end, at t = 1
        assert upper / lower - 1 < 1e-22
    assert found.z.upper <= Fraction(1, 2)


@given(st.integers(5, 80), st.sampled_from([1, 3, 24]), st.lists(im_tau, max_size=2), im_tau)
@example(20, 80, [Fraction(1)], Fraction(10))
def test_every_torus_is_covered(tenths, copies, anchors, t):
    """Copies of a compact boson."""
    m, boson = mp(30), case("torus-boson", r2=Fraction(tenths, 10))

    def Z(t):
        return m.mpf(boson.G(t, 30)) ** copies

    values = [(at, m.nstr(Z(at), 14, strip_zeros=False)) for at in anchors]
    problem = Problem(kind="torus", central_charge=copies, gap=boson.problem.gap, anchors=values)
    window = bound(problem, [t, 1], 3)
    for at, lower, upper in zip(window.at, window.lower, window.upper, strict=True):
        assert float(lower) <= Z(at) <= float(upper)
    if any(Fraction(1, 5) <= at <= 5 for at in anchors):  # the manual's limit: not all near an end
        assert np.all(np.isfinite(window.upper))


def test_at_an_anchor_and_its_mirror_image_the_window_is_the_anchor():
    problem = Problem(kind="torus", central_charge="1/2", gap="1/8", anchors={"4/5": "1.92(1)"})
    window = bound(problem, ["4/5", "5/4"], 3)
    assert window.z.tolist() == [0.8, 1.25]
    assert window.lower == pytest.approx(1.91, abs=2e-12)  # the margin
    assert window.upper == pytest.approx(1.93, abs=2e-12)
    assert "Z(0.8) is in [1.91, 1.93]" in window.assumptions and "Im tau" in window.columns()


@pytest.mark.parametrize("sign", [LOWER, UPPER])
def test_an_anchor_bounds_g_only_on_its_safe_side(sign):
    """Its least value says nothing of G just to its left, nor its greatest just to its right."""
    left, right = place(ISING.problem, ISING.problem.anchors[0].at).z
    safe, unsafe = (right, left) if sign == LOWER else (left, right)

    def from_the_anchor_alone(z):
        return verify(ISING.problem, Certificate(Target(sign, z), (), (Fraction(sign),), (), 40))

    assert from_the_anchor_alone(safe) > 1
    with pytest.raises(ArithmeticError, match="not positive"):
        from_the_anchor_alone(unsafe)


def test_a_torus_is_refined_in_its_own_variables():
    t = np.array([0.5, 1, 1.7, 4])
    refined = refine(ISING.problem, lambda t: 1.02 * ISING.G(t), t, constraints=6)
    assert pytest.approx(ISING.G(t), rel=3e-4) == refined.G  # the window's width
    assert refined(t) == pytest.approx(refined.G, rel=1e-13)
    assert refined(1 / t) == pytest.approx(refined.G, rel=1e-13)


@pytest.mark.parametrize(
    "words, reason",
    [
        ("torus-ising --at 11", "Im tau = 11 is out of range; use 0.1 to 10"),
        ("torus-ising --anchor 0.05", "an anchor's Im tau = 0.05"),
        ("--kind torus --central-charge 81 --gap 1", "central charge = 81"),
        ("annulus-ising", "annulus is two coupled"),
        ("on-vector-s", "several correlators"),
    ],
)
def test_refusals(refused, words, reason):
    assert reason in refused("bound " + words)


def test_too_large_a_gap_is_explained_in_the_terms_of_the_torus():
    with pytest.raises(ArithmeticError, match=r"at most c/8 \+ 1/2 = 0.625"):
        bound(Problem(kind="torus", central_charge=1, gap="0.7"))
