"""Sections 5 to 12 of arXiv:2604.18686, trained now: each experiment at a reduced size."""

from collections.abc import Iterator

import numpy as np

from refcft._base.files import DATA, read_json
from refcft.oracles.cases import case
from refcft.plots import png
from refcft.solve import reconstruct
from validation.claims import Claim, percent
from validation.experiments import EXPERIMENTS, Experiment, errors

RUNS, STEPS = 4, 15_000
FEW_PERCENT = 0.05
FINDINGS = {  # why, and the error that all three methods exceed
    "ads2-bubble": (
        "with the prefactor that matches (6.8), every method misses; not so with (6.10)",
        0.05,
    )
}


def claims() -> Iterator[Claim]:
    yield from training()
    largest = []
    for experiment in EXPERIMENTS:
        claim, three = _experiment(experiment)
        largest += [three] * (claim.holds is not None)
        yield claim
    network, *others = np.median(largest, axis=0)
    for method, error in zip(("kernel", "chebyshev"), others, strict=True):
        yield Claim(
            "ours",
            f"With no training, the {method} solver does as well as the network",
            "",
            f"median largest error over {len(largest)} experiments: {percent(error)}, against "
            f"{percent(network)} for {RUNS} runs of at most {STEPS:,} steps",
            "none",
            error <= network,
            "its median is larger, though by less than a factor 2",
            error < 2 * network,
        )


def training() -> Iterator[Claim]:
    path = DATA / "published" / "pytorch_trajectory.json"
    theirs, boson = read_json(path)["loss"], case("gff-boson")
    [run] = reconstruct(
        boson, num_runs=1, weights=path, max_epochs=len(theirs), loss_history=True
    ).runs
    distance = abs(run.losses / np.array(theirs) - 1).max()
    yield Claim(
        "I 2.3",
        "From the same weights, training follows the authors' script",
        f"{len(theirs):,} losses from PyTorch",
        f"they agree to {distance:.0e}",
        "1e-9, far above rounding and far below any change of method",
        distance < 1e-9,
    )
    losses = [run.loss for run in reconstruct(boson, num_runs=RUNS, jobs=1).runs]
    yield Claim(
        "I 5.1",
        "The final loss of the boson at Delta = 1/4",
        "2.56(37)e-6",
        f"{np.mean(losses):.2e} from {RUNS} runs of full length",
        "three of the paper's standard deviations, for a mean of so few",
        abs(np.mean(losses) - 2.56e-6) < 3 * 3.71e-7 / np.sqrt(RUNS),
    )


def _experiment(experiment: Experiment) -> tuple[Claim, list[float]]:
    known = experiment.case
    results = [
        reconstruct(known, method=method, num_runs=RUNS, max_epochs=STEPS, loss_cut=1e9, jobs=1)
        for method in ("network", "kernel", "chebyshev")
    ]
    size = f"{RUNS} runs of at most {STEPS:,} steps, with no loss cut"
    largest = [errors(result, experiment.up_to).max(initial=0) for result in results]
    ours = "largest error: network {}, kernel {}, chebyshev {}".format(*map(percent, largest))
    holds: bool | None = largest[0] < FEW_PERCENT
    if known.entry.formula is None:
        middle = (result(0.5) for result in results)
        ours, holds = (
            "G at alpha = pi/2: network {:.4f}, kernel {:.4f}, chebyshev {:.4f}".format(*middle),
            None,
        )
    elif known.entry.error and known.error(0.5) > FEW_PERCENT * known.G(0.5):
        ours, holds = f"{ours}, against an approximation that is itself too rough", None
    finding, floor = FINDINGS.get(experiment.label, ("", 0))
    claim = Claim(
        f"I {experiment.section}",
        f"{known} is reconstructed",
        "to a few percent",
        f"{ours}; {size}",
        "5% in (2.8), for the network",
        holds,
        finding,
        min(largest) > floor,
        figure=png(results[0].plot()),
    )
    return claim, largest
