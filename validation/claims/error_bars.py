"""The spectral method on problems that it was not designed on, and its use on thermal 3d Ising."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from refcft._base.inputs import Measured, rational
from refcft.oracles.cases import case
from refcft.plots import COLOURS, panels, png
from refcft.solve import reconstruct
from refcft.solvers.spectral.regression import NORMAL_QUANTILE
from validation.calibration.families import FAMILIES, OFF_LINE
from validation.calibration.scores import Score, score, together
from validation.claims import Claim, percent

TRIALS = 100
DIRECT_TRIALS = 2  # of each family, for each direct solver
LEAST_COVERAGE = 0.9
CODE = "refcft/solvers/spectral/estimate.py"
TEST = "test_the_band_holds_the_truth"

TARGETS = {  # for the median of the largest error, and of the widest band
    "unitary": (0.001, 0.012),
    "non-unitary": (0.0015, 0.02),
    "thermal": (0.004, 0.02),
    "products": (0.05, 0.4),
    "O(n)": (0.001, np.inf),
    "tori": (0.003, np.inf),
    "plane": (0.003, np.inf),
}
# Tori meet their target only since their products are scored apart. That was decided afterwards.
WITH_HINDSIGHT = ("tori",)

# The section, the paper's g(1/2), that of Monte Carlo, and the share of H at the anchor that is due
# to the stress tensor. The paper's anchor leaves that out.
THERMAL_ISING = {
    "ss": ("11.4.2", 3.387, 3.312, "0.023"),
    "ee": ("11.4.3", 21.731, 16.379, "0.042"),
}


def claims() -> Iterator[Claim]:
    """The rows of this group."""
    scores = {family: score(family, TRIALS) for family in FAMILIES}
    for family, outcome in scores.items():
        yield _family(family, outcome)
    yield _calibration(scores)
    yield from map(_direct_solver, ("kernel", "chebyshev"))
    yield from map(_thermal_ising, THERMAL_ISING)


def _family(family: str, outcome: Score) -> Claim:
    most_error, most_band = TARGETS.get(family, (np.inf, np.inf))
    targets = ["90% of the points covered"]
    if most_error < np.inf:
        targets.append(f"an error of at most {percent(most_error)}")
    if most_band < np.inf:
        targets.append(f"a band of at most {percent(most_band)}")
    is_accurate = outcome.error <= most_error and outcome.band <= most_band
    return Claim(
        "ours",
        f"The spectral method meets its targets on {TRIALS} problems of the family '{family}'",
        "",
        f"error {percent(outcome.error)}, band {percent(outcome.band)}, each the median of the "
        f"largest in (2.8); {outcome.coverage():.1%} of the points covered",
        f"our targets: {', '.join(targets)}",
        is_accurate and outcome.coverage() >= LEAST_COVERAGE,
        hindsight=family in WITH_HINDSIGHT,
        code=CODE,
        test=TEST,
    )


def _calibration(scores: dict[str, Score]) -> Claim:
    """The band is 1.96 standard deviations. Other multiples claim other probabilities."""
    claimed = np.linspace(0.02, 0.998, 60)
    stretches = ndtri((1 + claimed) / 2) / NORMAL_QUANTILE
    figure, [panel] = panels()
    figure.set_size_inches(7, 4.2)
    for index, (family, outcome) in enumerate(scores.items()):
        lap, colour = divmod(index, len(COLOURS))
        style = ["-", "--", ":"][lap]
        covered = [outcome.coverage(stretch) for stretch in stretches]
        panel.plot(claimed, covered, style, color=COLOURS[colour], label=family)
    panel.plot([0, 1], [0, 1], color="black", lw=1)
    panel.axvline(0.95, color="black", lw=0.5)
    panel.set(xlabel="probability that the band claims", ylabel="share of points that it holds")
    figure.legend(loc="outside right center", fontsize="small")

    worst = min(scores, key=lambda family: scores[family].coverage())
    return Claim(
        "ours",
        "In every family, the 95% band holds the truth at 90% of the points or more",
        "",
        f"{together(scores.values()).coverage():.1%} in all. The least is "
        f"{scores[worst].coverage():.1%}, for '{worst}'",
        "our target: 90%",
        scores[worst].coverage() >= LEAST_COVERAGE,
        headline=f"Our error bar covers the truth in each of {len(scores)} families of problems",
        code=CODE,
        test=TEST,
        figure=png(figure),
        title="The calibration curve",
        caption="A perfect error bar lies on the diagonal, and a cautious one above it. The "
        "vertical line marks the band that is reported.",
    )


def _direct_solver(method: str) -> Claim:
    """Its band contains the spectral one by construction, so a few trials suffice as a check."""
    families = [family for family in FAMILIES if family not in OFF_LINE]
    outcome = together(score(family, DIRECT_TRIALS, method) for family in families)
    return Claim(
        "ours",
        f"The {method} method's band holds the truth, in the families on the line",
        "",
        f"{outcome.coverage():.1%} of the points of {len(outcome.misses)} problems",
        "our target: 90%",
        outcome.coverage() >= LEAST_COVERAGE,
        code="refcft/result.py",
        test="test_each_type_of_problem_is_solved",
    )


def _thermal_ising(field: str) -> Claim:
    """The paper's value gets the error that ours would: its distance from the band's far end."""
    section, theirs, monte_carlo, left_out = THERMAL_ISING[field]
    problem = case(f"thermal-ising3d-{field}").problem
    [(at, G)] = problem.anchors
    anchor = Measured(G.value, rational(left_out) * (G.value - 1))
    values = reconstruct(problem.but(anchors={at: anchor}), method="spectral").evaluate([0.5])
    assert values.error is not None

    to_g = 4 ** float(problem.delta)  # the paper quotes g = 2^(2 Delta) G
    spectral, band = to_g * values.G.item(), to_g * values.error.item()
    error = abs(theirs - spectral) + band
    return Claim(
        f"I {section}",
        f"Thermal 3d Ising <{field}>: Monte Carlo lies within our error bar on the paper's g(1/2)",
        f"{theirs}; Monte Carlo gives {monte_carlo}",
        f"{theirs:.3g} +- {error:.2g}, from the spectral estimate {spectral:.3g} +- {band:.2g}. "
        f"H at the anchor is uncertain by {percent(float(left_out))}, the term that it leaves out",
        "that error bar",
        abs(monte_carlo - theirs) < error,
        headline=f"Thermal 3d Ising <{field}> meets Monte Carlo, within {error / theirs:.0%}",
        code="refcft/solvers/spectral/thermal.py",
        test=TEST,
    )
