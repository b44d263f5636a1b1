"""Claims that need the paper's full protocol, read from the summary of `make reproduce`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from refcft._base.files import read_json
from refcft.oracles.cases import case
from refcft.solve import reconstruct
from validation.claims import Claim, percent
from validation.experiments import EXPERIMENTS, Experiment
from validation.reproduce import SUMMARY

MIDDLE = {  # the paper's mean and spread at z = 1/2 or alpha = pi/2, and a better reference
    "ising3d-eeee": (3.987, 0.027, "positivity gives 3.940"),
    "n4-sym": (3.601, 0.006, "exactly 3.605163"),
    "thermal-ising3d-ss": (3.387, 0.002, "Monte Carlo 3.312, (11.19) 3.344"),
    "thermal-ising3d-ee": (
        21.731,
        0.337,
        "Monte Carlo 16.379, (11.20) with no constant term 21.371",
    ),
    "circle-gff-boson": (2.110, 0.075, "exactly 2.202340"),
}


def claims() -> Iterator[Claim]:
    summary = read_json(SUMMARY)
    for experiment in EXPERIMENTS:
        for row in (_loss, _error, _rejected, _middle):
            yield from row(experiment, summary[experiment.label])


def _row(experiment: Experiment, statement: str, *cells: Any) -> Claim:
    claim = Claim(f"I {experiment.section}", f"{experiment.case}: {statement}", *cells)
    return replace(claim, stored=True)


def _loss(experiment: Experiment, ours: dict[str, Any]) -> Iterator[Claim]:
    if experiment.loss is None:
        return
    ratio, finding, confirmed = ours["loss"][0] / experiment.loss[0], "", False
    if experiment.name == "ising2d-sees":
        runs = reconstruct(experiment.case, num_runs=4, anchor_weight=1, jobs=1).runs
        lower = np.mean([run.loss for run in runs])
        finding = (
            f"its settings are not public; with the text's lambda = 1, 4 runs reach {lower:.1e}"
        )
        confirmed = lower < ours["loss"][0] / 3
    yield _row(
        experiment,
        "the final loss",
        "{:.2e} +- {:.1e}".format(*experiment.loss),
        "{:.2e} +- {:.1e} from {} runs".format(*ours["loss"], ours["runs"]),
        "a factor 3 either way: the settings are public"
        if experiment.public
        else "at most 3 times the paper's: its settings are unknown, and a lower loss is no fault",
        ratio < 3 and (ratio > 1 / 3 or not experiment.public),
        finding,
        confirmed,
    )


def _error(experiment: Experiment, ours: dict[str, Any]) -> Iterator[Claim]:
    if experiment.error is not None:
        yield _row(
            experiment,
            "the error (2.8)" + f" up to z = {experiment.up_to}" * (experiment.up_to < 1),
            f"{'mostly ' * experiment.mostly}below {percent(experiment.error)}",
            f"median {percent(ours['median_error'])}, largest {percent(ours['largest_error'])}, "
            f"from {ours['runs']} runs",
            "the paper's bound, "
            + ("at half of the points" if experiment.mostly else "everywhere"),
            ours["median_error" if experiment.mostly else "largest_error"] < experiment.error,
        )


def _rejected(experiment: Experiment, ours: dict[str, Any]) -> Iterator[Claim]:
    if experiment.rejected is not None:
        share = experiment.rejected / 100
        deviation = np.sqrt(share * (1 - share) * (1 / 100 + 1 / ours["runs"]))
        yield _row(
            experiment,
            "runs above the loss cut 1e-5",
            f"{experiment.rejected} of 100",
            f"{ours['rejected']} of {ours['runs']}",
            "two standard deviations of the difference of two binomial shares",
            abs(ours["rejected"] / ours["runs"] - share) < 2 * deviation,
        )


def _middle(experiment: Experiment, ours: dict[str, Any]) -> Iterator[Claim]:
    if experiment.name in MIDDLE:
        theirs, their_spread, better = MIDDLE[experiment.name]
        thermal = experiment.name.startswith("thermal")  # the paper quotes g = 2^(2 Delta) G
        scale = 4 ** float(case(experiment.name).unanchored.delta) if thermal else 1
        mean, spread = scale * np.array(ours["middle"])
        yield _row(
            experiment,
            f"the network's {'g' if thermal else 'G'} at the midpoint",
            f"{theirs:.3f}, spread {their_spread} ({better})",
            f"{mean:.3f}, spread {spread:.2g}, from {ours['runs']} runs",
            "twice the two spreads combined; this compares ensembles, and is no error bar on G",
            abs(mean - theirs) < 2 * np.hypot(spread, their_spread),
        )
