"""Sections 5 to 12 of arXiv:2604.18686, and the rest of the catalogue, solved now by every method.

Each case is trained once, at a reduced size, for all the rows that need it. The group `stored`
has the same experiments at full size.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from refcft._base.files import DATA, read_json
from refcft._base.types import Array
from refcft.plots import BLUE, ORANGE, panels, png
from refcft.result import Reconstruction
from refcft.settings import METHODS
from refcft.solvers.spectral.estimate import NoEstimate
from validation.calibration.scores import Score, compare, together
from validation.claims import CONCLUSION, Claim, percent
from validation.experiments import EXPERIMENTS, NO_CUT, Experiment, curve
from validation.reproduce import SUMMARY

RUNS, STEPS = 2, 15_000
OTHER_STEPS = 6000  # for the cases that are not in the paper
FULL_RUNS = 4  # of the paper's first example, which trains to its end
FEW_PERCENT = 0.05
LEAST_COVERAGE = 0.9
TRAINING = "refcft/solvers/network/train.py"

BOSON = EXPERIMENTS[0]
NOT_IN_THE_PAPER = [
    Experiment("", name)
    for name in (
        "on-vector-s",
        "o2-vertex-s",
        "torus-ising",
        "torus-boson",
        "annulus-ising",
        "wilson-line-1",
        "wilson-line-2",
    )
]


class Outcome(NamedTuple):
    """One experiment, solved by each method.

    results, scores: by method. There are no scores if G is not known.
    at: the points that were scored.
    """

    experiment: Experiment
    results: dict[str, Reconstruction]
    scores: dict[str, Score]
    at: Array

    @property
    def is_exact(self) -> bool:
        """Whether the case's formula is the true G, and not an approximation."""
        return bool(self.scores) and self.experiment.case.entry.error is None

    @property
    def has_band(self) -> bool:
        """Whether there is a spectral estimate, and so an error bar for every method."""
        return "spectral" in self.results

    @property
    def can_be_judged(self) -> bool:
        """Whether its formula is good to a few percent."""
        if not self.scores:
            return False
        known = self.experiment.case
        return self.is_exact or known.error(0.5) < FEW_PERCENT * known.G(0.5)


def claims() -> Iterator[Claim]:
    """The rows of this group."""
    yield authors_trajectory()
    papers = [_solve(experiment) for experiment in EXPERIMENTS]
    yield _final_loss(papers[0].results["network"])
    yield from map(_reconstructed, papers)

    judged = [outcome for outcome in papers if outcome.can_be_judged]
    yield _few_percent(judged)
    yield from _without_training([outcome for outcome in judged if outcome.has_band])

    others = [_solve(experiment) for experiment in NOT_IN_THE_PAPER]
    yield from map(_beyond_the_paper, others)
    yield from _coverage([each for each in papers + others if each.is_exact and each.has_band])


def _solve(experiment: Experiment) -> Outcome:
    if experiment is BOSON:
        size = {"num_runs": FULL_RUNS}
    else:
        size = {"num_runs": RUNS, "max_epochs": STEPS if experiment.section else OTHER_STEPS}
    results = {}
    for method in METHODS:
        with suppress(NoEstimate):  # the spectral method refuses thermal circles
            results[method] = experiment.solve(method=method, loss_cut=NO_CUT, jobs=1, **size)
    at = curve(results["network"], experiment.up_to)
    truth = results["network"].truth(at)
    scores = {}
    if truth is not None:
        scores = {method: compare(result.evaluate(at), truth) for method, result in results.items()}
    return Outcome(experiment, results, scores, at)


def _size(result: Reconstruction) -> str:
    return (
        f"{len(result.runs)} runs of at most {result.recipe.max_epochs:,} steps, with no loss cut"
    )


def _largest_errors(outcome: Outcome) -> str:
    each = ", ".join(f"{method} {percent(score.error)}" for method, score in outcome.scores.items())
    return f"largest error: {each}; {_size(outcome.results['network'])}"


def authors_trajectory() -> Claim:
    """Our training, started from the weights of a run of the authors' script."""
    path = DATA / "published" / "pytorch_trajectory.json"
    theirs = np.array(read_json(path)["loss"])
    options = {"weights": path, "max_epochs": len(theirs), "loss_history": True}
    [run] = BOSON.solve(num_runs=1, **options).runs
    distance = abs(run.losses / theirs - 1).max()
    return Claim(
        "I 2.3",
        "From the same weights, training follows the authors' script",
        f"{len(theirs):,} losses from PyTorch",
        f"they agree to {distance:.0e}",
        "1e-9, far above rounding and far below any change of method",
        distance < 1e-9,
        headline="Our training is the authors', step for step",
        code=TRAINING,
        test="test_the_authors_trajectory",
    )


def _final_loss(result: Reconstruction) -> Claim:
    assert BOSON.loss
    mean, deviation = BOSON.loss
    ours = np.mean([run.loss for run in result.runs])
    return Claim(
        "I 5.1",
        "The final loss of the boson at Delta = 1/4",
        f"{mean:.2e} +- {deviation:.1e}",
        f"{ours:.2e} from {FULL_RUNS} runs of full length",
        "three standard errors of a mean of so few, from the paper's standard deviation",
        abs(ours - mean) < 3 * deviation / np.sqrt(FULL_RUNS),
        code=TRAINING,
        test="test_the_fast_path_is_the_plain_version",
        figure=png(result.plot()),
        title="The paper's first example: the free boson at Delta = 1/4",
        caption="Left: the mean of the networks. Middle: how far the exact curve and the spectral "
        "estimate are from that mean. The spread of the runs is far too narrow to reach the "
        "truth; the band does reach it. Right: the runs at z = 1/2.",
    )


def _reconstructed(outcome: Outcome) -> Claim:
    experiment, holds, finding = outcome.experiment, None, ""
    if not outcome.scores:
        middle = (f"{method} {result(0.5):.4f}" for method, result in outcome.results.items())
        ours = f"G at alpha = pi/2: {', '.join(middle)}. There is no formula to compare with"
    elif not outcome.can_be_judged:
        ours = f"{_largest_errors(outcome)}. The approximation is itself too rough to judge by"
    else:
        ours = _largest_errors(outcome)
        holds = outcome.scores["network"].error < FEW_PERCENT

    confirmed = False
    if experiment.name == "ads2-bubble":
        finding = (
            "With the prefactor that matches (6.8), the network and both direct solvers miss. "
            "With the printed one, (6.10), they do not."
        )
        same_loss = ("network", "kernel", "chebyshev")
        confirmed = all(outcome.scores[method].error > FEW_PERCENT for method in same_loss)
    return Claim(
        f"I {experiment.section}",
        f"The network reconstructs {experiment.case}",
        "to a few percent",
        ours,
        "5% in (2.8), for the network",
        holds,
        finding,
        confirmed,
        fault=CONCLUSION if finding else "",
        code=TRAINING,
        test="test_each_type_of_problem_is_solved",
    )


def _few_percent(outcomes: list[Outcome]) -> Claim:
    """The claim of the abstract. The bubble counts as the paper ran it, with (6.10)."""
    as_printed = [each for each in outcomes if each.experiment.name != "ads2-bubble"]
    largest = [each.scores["network"].error for each in as_printed]
    return Claim(
        "I 1",
        "From crossing, a gap and one anchor, the network reconstructs each of the paper's "
        "correlators that has a good reference",
        "to a few percent",
        f"over {len(largest)} experiments the largest error has the median "
        f"{percent(np.median(largest))}, and is at most {percent(max(largest))}",
        "5% in (2.8)",
        max(largest) < FEW_PERCENT,
        headline="Crossing, a gap and an anchor give its examples to a few percent",
        code=TRAINING,
        test="test_each_type_of_problem_is_solved",
        figure=_gallery(outcomes),
        title="The error in each experiment",
        caption="The size of the error (2.8), in percent, against z or the angle on the circle. "
        "Blue is the network, with its band shaded, and orange the spectral method. Of a pair of "
        "correlators the first is shown. For 3d Ising the reference is an approximation. "
        "The thermal circle has no band.",
    )


def _gallery(outcomes: list[Outcome]) -> bytes:
    columns = 4
    rows = -(-len(outcomes) // columns)
    figure, axes = panels(rows, columns)
    figure.set_size_inches(2.6 * columns, 1.7 * rows)
    for panel, (experiment, _, scores, at) in zip(axes, outcomes, strict=False):
        first = slice(len(at))
        panel.fill_between(at, 1e-4, 100 * scores["network"].bands[0][first], alpha=0.2, lw=0)
        for method, colour in (("network", BLUE), ("spectral", ORANGE)):
            if method in scores:
                panel.plot(at, 100 * scores[method].misses[0][first], color=colour)
        panel.set(yscale="log", ylim=(1e-4, 100))
        panel.set_yticks([1e-3, 0.1, 10], ["0.001%", "0.1%", "10%"])
        panel.set_title(f"{experiment.section} {experiment.label}", fontsize="medium")
    for panel in axes[len(outcomes) :]:
        panel.remove()
    return png(figure)


def _without_training(outcomes: list[Outcome]) -> Iterator[Claim]:
    """Each method that trains nothing, against the networks at full size."""
    stored = read_json(SUMMARY)
    network = np.median([stored[each.experiment.label]["largest_error"] for each in outcomes])
    for method in ("kernel", "chebyshev", "spectral"):
        error = together(each.scores[method] for each in outcomes).error
        is_spectral = method == "spectral"
        yield Claim(
            "ours",
            f"With no training, the {method} method does as well as the networks",
            f"the stored networks: {percent(network)}",
            f"median largest error over {len(outcomes)} of the paper's cases: {percent(error)}",
            "none",
            error <= network,
            "" if is_spectral else "Its median is larger, though by less than a factor 2.",
            error < 2 * network,
            fault="" if is_spectral else CONCLUSION,
            headline="The spectral method beats the networks on their cases" if is_spectral else "",
            code="refcft/solvers/" + ("spectral/line.py" if is_spectral else "minimum_norm.py"),
            test="test_each_type_of_problem_is_solved",
        )


def _beyond_the_paper(outcome: Outcome) -> Claim:
    coverage = {method: score.coverage() for method, score in outcome.scores.items()}
    return Claim(
        "ours",
        f"Every method's band holds the exact {outcome.experiment.case}",
        "",
        f"{_largest_errors(outcome)}. The spectral band is at most "
        f"{percent(outcome.scores['spectral'].band)}; the least coverage is "
        f"{min(coverage.values()):.0%}",
        "90% of the points",
        min(coverage.values()) >= LEAST_COVERAGE,
        hindsight=outcome.experiment.name.startswith("wilson-line"),  # it prompted a change
        code="refcft/solvers/spectral/estimate.py",
        test="test_every_method_solves_every_system",
    )


def _coverage(outcomes: list[Outcome]) -> Iterator[Claim]:
    for method in METHODS:
        each = [outcome.scores[method] for outcome in outcomes]
        coverage, least = together(each).coverage(), min(score.coverage() for score in each)
        yield Claim(
            "ours",
            f"On the catalogue's exact cases, the {method} method's band holds the truth",
            "",
            f"at {coverage:.1%} of the points of {len(each)} cases, and {least:.0%} in the worst. "
            "The thermal circle is given no band",
            "90% of the points",
            coverage >= LEAST_COVERAGE,
            code="refcft/result.py",
            test="test_the_band_holds_the_truth",
        )
