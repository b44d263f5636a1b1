import numpy as np
import pytest

from refcft._base.precision import mp
from refcft.oracles.blocks import sl2_block
from refcft.plots.positivity import figure
from refcft.positivity import refine
from refcft.positivity.projection import NORM_POINTS, blocks
from refcft.problem import Problem

Z = np.array(NORM_POINTS, dtype=float)
AT = [0.01, 0.2, 0.5, 0.6, 0.99]


def truth(z):
    """A unitary correlator with delta = 3 and gap 1, which one anchor is far from fixing."""
    return (1 - z) ** -0.25 * (1 + z**5.75 + (z / (1 - z)) ** 5.75)


ANCHORED = Problem(3, 1, {0.3: truth(0.3)})


def test_float_blocks_match_the_oracle():
    m, h = mp(30), np.array([1e-4, 0.3, 1, 7.5, 40, 150])
    for z in (0.01, 0.3, 0.5):
        expected = np.array([float(sl2_block(m, m.mpf(z), m.mpf(x))) for x in h])
        # (4 rho)^h magnifies the few roundings in rho h times.
        assert np.all(abs(blocks(np.array(z), h) / expected - 1) < 1e-15 * (1 + h))


@pytest.mark.parametrize("problem", [ANCHORED, Problem(3, 1)])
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
    assert np.all(refined.weights > 0) and refined.dimensions.min() >= 1
    assert refined(np.array(AT)) == pytest.approx(refined.G, rel=1e-13)  # nothing was clipped


def test_the_spectrum_meets_crossing_and_the_anchor():
    refined, m = refine(ANCHORED, lambda z: 1 + z, AT, constraints=4), mp(20)

    def G(z, spectrum=refined.terms):
        terms = zip(*spectrum, strict=True)
        return 1 + sum(a * float(sl2_block(m, m.mpf(z), m.mpf(h))) for h, a in terms)

    assert G(0.3) == pytest.approx(truth(0.3), rel=1.1e-12)  # the anchor's least uncertainty
    assert G(0.75) == pytest.approx(3**6 * G(0.25), rel=1e-13)  # rounding of the spectrum
    # Merging blocks 1e-3 apart at their mean changes G at second order.
    assert G(0.5, (refined.dimensions, refined.weights)) == pytest.approx(G(0.5), rel=1e-6)
    assert "at z = 0.5 " in refined.advice


def test_the_truth_is_left_alone():
    assert refine(ANCHORED, truth, AT, constraints=4)(Z) == pytest.approx(truth(Z), rel=1e-6)


@pytest.mark.parametrize("estimate", [lambda z: z * np.nan, lambda z: 1.0])
def test_a_broken_estimate_is_refused(estimate):
    with pytest.raises(ValueError, match="one finite G"):
        refine(ANCHORED, estimate, AT)


def test_the_figure_shows_window_curves_and_spectrum():
    refined = refine(Problem(3, 1), truth, AT, constraints=2)
    G, _, spectrum = figure(refined, estimate=truth).axes
    labels = [text.get_text() for text in G.get_legend().get_texts()]
    assert labels == ["estimate", "projection", "window (no upper bound)"]
    assert set(spectrum.lines[0].get_xdata()) <= set(refined.dimensions)
