"""Claims that need whole ensembles at full length. They read what `make reproduce` stored.

Such rows run none of today's code, so they are counted apart. The first row ties them to it.
"""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from statistics import geometric_mean

import numpy as np

from refcft._base.files import Json, read_json
from refcft.solvers.recipe import Recipe
from validation.claims import CONCLUSION, NUMBER, Claim, percent
from validation.experiments import EXPERIMENTS, LIGHT_ANCHOR, STORED, WITH_ACTIVATION, Experiment
from validation.reproduce import START, SUMMARY, start_of

PAPER_RUNS = 100
LOSS_FACTOR = 3
ERROR_FACTOR = 1.25

# Where the settings are not public and our loss is far below the paper's.
LOWER_LOSSES = ("n4-sym", "thermal-2d", "thermal-ising3d-ss", "thermal-ising3d-ee")

MIDDLE = {  # the paper's mean and spread at z = 1/2 or alpha = pi/2, and a better reference
    "ising3d-eeee": (3.987, 0.027, "positivity gives 3.940"),
    "n4-sym": (3.601, 0.006, "exactly 3.605163"),
    "thermal-ising3d-ss": (3.387, 0.002, "Monte Carlo gives 3.312"),
    "thermal-ising3d-ee": (21.731, 0.337, "Monte Carlo gives 16.379"),
    "circle-gff-boson": (2.110, 0.075, "exactly 2.202340"),
}

StoredClaim = partial(
    Claim,
    stored=True,
    code="validation/reproduce.py",
    test="test_the_fast_path_is_the_plain_version",
)


def claims() -> Iterator[Claim]:
    """The rows of this group."""
    summary = read_json(SUMMARY)
    yield same_start(summary, STORED)
    for experiment in EXPERIMENTS:
        ours = summary[experiment.label]
        if experiment.loss:
            yield _loss(experiment, summary)
        if experiment.error:
            yield _error(experiment, ours)
        if experiment.rejected:
            yield _rejected(experiment, ours)
        if experiment.name in MIDDLE:
            yield _middle(experiment, ours)
    yield from _activations(summary)
    yield _spread(summary)


def same_start(summary: Json, experiments: list[Experiment]) -> Claim:
    """Whether today's code, with today's settings, begins each stored ensemble as it was stored."""
    distances, changed = [], []
    for experiment in experiments:
        stored = summary[experiment.label]
        distances.append(abs(start_of(experiment) / stored["start"] - 1).max())
        recipe = Recipe(**(experiment.case.entry.recipe | experiment.changes))
        if asdict(recipe) != stored["recipe"] or not distances[-1] < 1e-6:
            changed.append(experiment.label)

    made_by = {
        ", ".join(f"{name} {version}" for name, version in summary[each.label]["versions"].items())
        for each in experiments
    }
    ours = f"{len(experiments)} ensembles agree to {max(distances):.0e}"
    if changed:
        ours = f"these differ, and need make reproduce: {', '.join(changed)}"
    return Claim(
        "ours",
        "Today's code has the settings of each stored ensemble, and gives its first run's loss at "
        f"steps {', '.join(map(str, START))}",
        f"stored by {'; '.join(sorted(made_by))}",
        ours,
        "1e-6: training magnifies the rounding of another machine, but not that much",
        not changed,
        headline="Today's code still gives the start of every stored ensemble",
        code="validation/reproduce.py",
        test="test_stored_rows_turn_red_if_the_training_changes",
    )


def _loss(experiment: Experiment, summary: Json) -> Claim:
    assert experiment.loss
    ours = summary[experiment.label]
    (mean, deviation), (their_mean, their_deviation) = ours["loss"], experiment.loss
    ratio = mean / their_mean

    if experiment.public:
        counted, their_counted = ours["runs"], PAPER_RUNS
        if experiment.rejected:
            counted -= ours["rejected"]
            their_counted -= experiment.rejected
        standard_error = np.sqrt(deviation**2 / counted + their_deviation**2 / their_counted)
        tolerance = "three standard errors of the difference, since the settings are public"
        holds = abs(mean - their_mean) < 3 * standard_error
    else:
        tolerance = f"a factor {LOSS_FACTOR} either way, since the settings are not public"
        holds = 1 / LOSS_FACTOR < ratio < LOSS_FACTOR

    finding, confirmed = "", False
    if experiment.name in LOWER_LOSSES:
        finding = f"Ours is {1 / ratio:.0f} times lower. The paper's settings are not public."
        confirmed = ratio < 1
    elif experiment.name == LIGHT_ANCHOR.name:
        lighter, _ = summary[LIGHT_ANCHOR.label]["loss"]
        finding = (
            f"Ours is {ratio:.0f} times higher. The paper's settings are not public; with the "
            f"lambda = 1 of its text, we reach {lighter:.1e}."
        )
        confirmed = lighter < mean / LOSS_FACTOR
    return StoredClaim(
        f"I {experiment.section}",
        f"The final loss of {experiment.case}",
        f"{their_mean:.2e} +- {their_deviation:.1e}",
        f"{mean:.2e} +- {deviation:.1e} from {ours['runs']} runs",
        tolerance,
        holds,
        finding,
        confirmed,
        fault=NUMBER if finding else "",
        hindsight=not experiment.public,
    )


def _error(experiment: Experiment, ours: Json) -> Claim:
    assert experiment.error
    statement = f"The error (2.8) of {experiment.case}"
    if experiment.up_to < 1:
        statement += f", up to z = {experiment.up_to}"
    if experiment.mostly:
        bound, where, error = "mostly below", "at half of the points", ours["median_error"]
    else:
        bound, where, error = "below", "everywhere", ours["largest_error"]
    return StoredClaim(
        f"I {experiment.section}",
        statement,
        f"{bound} {percent(experiment.error)}",
        f"median {percent(ours['median_error'])}, largest {percent(ours['largest_error'])}, "
        f"from {ours['runs']} runs",
        f"the paper's bound, {where}",
        error < experiment.error,
    )


def _rejected(experiment: Experiment, ours: Json) -> Claim:
    assert experiment.rejected
    share = experiment.rejected / PAPER_RUNS
    deviation = np.sqrt(share * (1 - share) * (1 / PAPER_RUNS + 1 / ours["runs"]))
    return StoredClaim(
        f"I {experiment.section}",
        f"The runs of {experiment.case} that end above the loss cut 1e-5",
        f"{experiment.rejected} of {PAPER_RUNS}",
        f"{ours['rejected']} of {ours['runs']}",
        "two standard deviations of the difference of two binomial shares",
        abs(ours["rejected"] / ours["runs"] - share) < 2 * deviation,
    )


def _middle(experiment: Experiment, ours: Json) -> Claim:
    theirs, their_spread, better = MIDDLE[experiment.name]
    name, scale = "G", 1.0
    if experiment.name.startswith("thermal"):  # the paper quotes g = 2^(2 Delta) G
        name, scale = "g", 4 ** float(experiment.case.unanchored.delta)
    mean, spread = scale * np.array(ours["middle"])
    return StoredClaim(
        f"I {experiment.section}",
        f"The networks' {name} at the midpoint, for {experiment.case}, is the paper's networks'",
        f"{theirs:.3f}, spread {their_spread} ({better})",
        f"{mean:.3f}, spread {spread:.2g}, from {ours['runs']} runs",
        "twice the two spreads combined. This compares ensembles, and is no error bar on G",
        abs(mean - theirs) < 2 * np.hypot(spread, their_spread),
        hindsight=True,
    )


def _activations(summary: Json) -> Iterator[Claim]:
    error = {
        name: geometric_mean(summary[each.label]["largest_error"] for each in experiments)
        for name, experiments in WITH_ACTIVATION.items()
    }
    first = summary[WITH_ACTIVATION["relu"][0].label]
    size = f"{first['runs']} runs of at most {first['recipe']['max_epochs']:,} steps"
    for smooth, finding in ("gelu", ""), ("tanh", "The two are about equal."):
        ratio = error["relu"] / error[smooth]
        yield StoredClaim(
            "I 2.3",
            f"ReLU gives larger errors than {smooth}",
            "as stated",
            f"{percent(error['relu'])} against {percent(error[smooth])}: the geometric mean of the "
            f"largest error in three cases, each with {size}",
            f"a factor {ERROR_FACTOR}; within that, either way, they are about equal",
            ratio > ERROR_FACTOR,
            finding,
            1 / ERROR_FACTOR < ratio < ERROR_FACTOR,
            fault=CONCLUSION if finding else "",
            hindsight=True,
        )


def _spread(summary: Json) -> Claim:
    """The paper gives each value as the mean +- the standard deviation over its runs."""
    covered: list[bool] = []
    for experiment in EXPERIMENTS:
        known, stored = experiment.case, summary[experiment.label]
        if known.entry.formula is None or known.entry.error or known.unanchored.radius:
            continue
        at, curves = np.array(stored["at"]), np.array(stored["kept_curves"])
        [(anchor, _)] = known.problem.anchors
        is_free = abs(abs(at - 0.5) - abs(float(anchor) - 0.5)) > 0.01  # not an anchor or its image
        miss = abs(curves.mean(axis=0) - known.G(at))
        covered.extend((miss < 2 * curves.std(axis=0))[is_free])
    coverage = float(np.mean(covered))
    return StoredClaim(
        "ours",
        "The spread over runs, which paper I quotes after each value, can be read as its error",
        "mean +- standard deviation",
        f"two standard deviations reach the truth at {coverage:.0%} of {len(covered)} points, on "
        "the exact cases on the line",
        "90% of the points; a true error bar would hold 95%",
        coverage >= 0.9,
        "The runs share one bias, which their spread cannot see.",
        coverage < 0.7,
        fault=CONCLUSION,
        headline="The spread over seeds can be read as an error bar",
    )
