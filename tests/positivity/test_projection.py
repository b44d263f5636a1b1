"""The nearest unitary correlator to an estimate, and the figure."""

from fractions import Fraction

import numpy as np
import pytest

from refcft import Problem, bound, case
from refcft._base.precision import mp
from refcft.oracles.blocks import sl2_block
from refcft.plots.positivity import figure
from refcft.positivity import refine
from refcft.positivity.projection import NORM_Z as Z

AT = [0.01, 0.2, 0.5, 0.6, 0.99]


def truth(z):
    """A unitary correlator with delta = 3 and gap 1, which one anchor is far from fixing."""
    return (1 - z) ** -0.25 * (1 + z**5.75 + (z / (1 - z)) ** 5.75)


ANCHORED = Problem(3, 1, {0.3: truth(0.3)})
WITH_OPERATOR = Problem(3, 2, dim=2, operators={"1.00(1)": "0.25(1)"})


@pytest.mark.parametrize("problem", [ANCHORED, Problem(3, 1), WITH_OPERATOR])
@pytest.mark.parametrize("size", [0.002, 0.05, 3])
def test_projection_is_allowed_and_cannot_hurt(problem, size):
    def estimate(z):
        return truth(z) * (1 + size * np.sin(11 * z))

    def distance(f, g):
        return np.linalg.norm((f(Z) - g(Z)) / np.maximum(1, estimate(Z)))

    refined = refine(problem, estimate, AT, constraints=4)
    # The angle at the nearest point of a convex set is obtuse; 1% allows for stopping early.
    legs = distance(refined, truth) ** 2 + 0.99 * distance(refined, estimate) ** 2
    assert legs <= distance(estimate, truth) ** 2
    assert np.all(refined.weights > 0) and refined.dimensions.min() >= 0.99
    assert refined(np.array(AT)) == pytest.approx(refined.G, rel=1e-13)  # nothing was clipped


def test_the_blocks_meet_crossing_and_the_anchor():
    refined, m = refine(ANCHORED, lambda z: 1 + z, AT, constraints=4), mp(20)

    def G(z):
        terms = zip(refined.dimensions, refined.weights, strict=True)
        return 1 + sum(a * float(sl2_block(m, m.mpf(z), m.mpf(h))) for h, a in terms)

    assert G(0.3) == pytest.approx(truth(0.3), rel=1.1e-12)  # the anchor's least uncertainty
    assert G(0.75) == pytest.approx(3**6 * G(0.25), rel=1e-13)  # rounding of the weights
    assert "at z = 0.5 " in refined.advice


def test_the_truth_is_left_alone():
    assert refine(ANCHORED, truth, AT, constraints=4)(Z) == pytest.approx(truth(Z), rel=1e-6)


@pytest.mark.parametrize("estimate", [lambda z: z * np.nan, lambda z: 1.0])
def test_a_broken_estimate_is_refused(estimate):
    with pytest.raises(ValueError, match="one finite G"):
        refine(ANCHORED, estimate, AT)


def test_a_refinement_shows_no_spectrum_and_only_known_digits():
    """Its blocks are not those of 2d Ising, which start with (1, 1/4) and (2, 1/32)."""
    refined = refine(case("ising2d-ssss").problem, lambda z: 1 + z, "1/2", constraints=4)
    assert not np.any(abs(refined.dimensions - 2) < 0.1)
    header, row, *rest = repr(refined).splitlines()
    assert header.split() == ["z", "lower", "upper", "half-width", "refined"]
    assert row.split()[-1] == f"{refined.G[0]:.5f}"  # the window is 3e-4 wide
    assert "\n".join(rest) == refined.window.assumptions


def band_of(panel):
    """The points at which the filled band has corners."""
    return np.unique(panel.collections[0].get_paths()[0].vertices[:, 0])


def test_the_figure_has_a_band_over_the_whole_range_that_closes_at_the_anchor():
    problem = Problem(3, 1, {"0.31": truth(0.31)})
    G, relative = figure(bound(problem, "1/2", constraints=2)).axes
    labels = [text.get_text() for text in G.get_legend().get_texts()]
    assert labels == ["anchor", "proven window"]

    z = band_of(relative)
    assert z[0] < 0.03 and z[-1] > 0.97 and np.diff(z).max() < 0.026
    lower, upper = (line.get_ydata() for line in relative.lines[-2:])
    assert z[upper - lower < 1e-8].tolist() == [0.31, 0.69]


def test_a_dense_window_is_drawn_with_no_further_search(monkeypatch):
    window = bound(Problem(1, 1), [Fraction(n, 41) for n in range(1, 41)], 1)
    monkeypatch.delattr("refcft.plots.positivity.bound")
    [panel] = figure(window).axes
    assert band_of(panel).tolist() == window.z.tolist()
    assert "no upper bound" in panel.get_legend().get_texts()[0].get_text()


def test_the_figure_of_a_torus_is_in_its_own_variables():
    panel, _ = figure(bound(case("torus-ising"), 1, 1)).axes
    assert "tau" in panel.get_xlabel() and "Z" in panel.get_ylabel()
    assert band_of(panel)[[0, -1]] == pytest.approx([1 / 3, 3])
