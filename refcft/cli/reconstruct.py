"""refcft reconstruct: a correlator and its error, from crossing, a gap and an anchor."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import fields
from typing import Any

import numpy as np

from refcft._base.files import Json
from refcft._base.text import supported, table, with_errors
from refcft.cli.options import add_problem, read_subject
from refcft.cli.report import Report, add_figure_format, flag, given
from refcft.oracles.cases import Case
from refcft.result import Reconstruction, Values
from refcft.settings import METHODS
from refcft.solve import circles, plane, reconstruct
from refcft.solvers.loss import relative_error
from refcft.solvers.recipe import Recipe

NO_RESULT: Json = dict.fromkeys(["z", "G", "error", "spread"]) | {"converged": False, "runs": []}
COARSE_ROUNDING = 1e-4  # of an operator's dimension
LINE_ONLY = ("unitary", "no_anchor", "shard", "merge", "weights")
SHARED = ("method", "num_runs", "seed", "jobs", "output_dir", "figure_format", "loss_history")


def configure(parser: ArgumentParser) -> None:
    """The options of the verb."""
    add_problem(parser)
    parser.add_argument(
        "--at",
        action="extend",
        nargs="+",
        metavar="POINT",
        help="where to report G; with the spectral method also 0.5+0.35j or 0.2:0.9",
    )
    parser.add_argument("--radii", nargs="+", metavar="R", help="then solve on these circles")
    add_figure_format(parser)

    add = parser.add_argument_group("the solve", argument_default=SUPPRESS).add_argument
    add(
        "--method", choices=METHODS, help="network is the paper's and the default; spectral is ours"
    )
    add("--unitary", action="store_true", help="refine G by positivity, and prove a window for it")
    add("--no-anchor", action="store_true", help="leave the anchors out")
    add("--num-runs", metavar="N", help="networks in the ensemble (10)")
    add("--seed", metavar="N", help="of the ensemble (0)")
    add("--jobs", metavar="N", help="worker processes (all cores); changes no number")
    add("--output-dir", metavar="DIR", help="store the result, and resume from it")
    add("--shard", nargs=2, metavar=("I", "N"), help="train only the runs I, I + N, I + 2N, ...")
    add("--merge", nargs="+", metavar="DIR", help="take in the runs of other result folders")
    add("--weights", metavar="FILE", help="start every run from the layers in this JSON file")
    add("--loss-history", action="store_true", help="keep the loss before each step")

    add = parser.add_argument_group("training", "A case may have other defaults.").add_argument
    for setting in fields(Recipe):
        option = flag(setting.name)
        meaning = f"{setting.metadata['meaning']} ({setting.default})"
        if setting.type is str:
            add(option, default=SUPPRESS, choices=setting.metadata["allowed"], help=meaning)
        else:
            add(option, default=SUPPRESS, metavar="X", help=meaning)


def run(args: Namespace) -> Report:
    """Solve on the line, and then on any circles."""
    subject = read_subject(args)
    if args.radii:
        if "shard" in args:
            raise ValueError("circles need the whole line; merge the shards, then add --radii")
        problem = subject.problem if isinstance(subject, Case) else subject
        circles(problem, args.radii)  # so that bad radii are refused before the line is solved

    shared = given(args, *SHARED, *(setting.name for setting in fields(Recipe)))
    shared["progress"] = True
    line = reconstruct(subject, args.at, **shared, **given(args, *LINE_ONLY))
    data, results = line.summary(), [line]
    if args.radii and line.converged:
        solved = plane(line, args.radii, **shared)
        results += solved
        data["circles"] = [{"radius": each.problem.radius, **each.summary()} for each in solved]

    text = "" if args.json else "\n\n".join(_text(result) for result in results)
    return Report(data, text, passed=all(result.converged for result in results))


def _text(result: Reconstruction) -> str:
    values = result.values
    if values is None:
        return "Not converged: every run diverged. Lower --learning-rate, or check the inputs."

    lines = [result.advice]
    if result.problem.radius is not None:
        lines.append(f"On the circle of radius {float(result.problem.radius):g}:")
    for index in range(len(values.G)):
        if len(values.G) > 1:
            lines.append(f"For {result.names[index]}:")
        lines.append(table(_columns(result, values, index)))
    if result.weights:
        lines.append(table(_weight_columns(result)))
    lines += [_verdict(result), *_rounded_dimensions(result)]

    if values.no_band:
        lines.append(f"There is no error bar: {values.no_band}.")
    else:
        lines.append(
            "The error is calibrated, not proven: G +- error should hold the truth 95% of the time."
        )
    if result.method == "network":
        lines.append("The spread over seeds is not an error bar.")
    if result.refinement:
        lines.append(f"The window is from lower to upper. {result.refinement.window.assumptions}")
    return "\n".join(line for line in lines if line)


def _columns(result: Reconstruction, values: Values, index: int) -> dict[str, Any]:
    """The table of one correlator. A value has only the digits that its error supports."""
    G = values.G[index]
    columns: dict[str, Any] = {result.variable: result.labels}
    if values.error is None:
        columns["G"] = [f"{x:.3g}" for x in G]  # no method of the paper promises more
    else:
        columns["G"], columns["error"] = with_errors(G, values.error[index])
    if values.spread is not None:
        columns["spread"] = [f"{x:.2g}" for x in values.spread[index]]
    is_another_estimate = result.method != "spectral" or result.refinement is not None
    if is_another_estimate and values.spectral is not None:
        assert values.spectral_error is not None
        pair = with_errors(values.spectral[index], values.spectral_error[index])
        columns["spectral"], columns["its error"] = pair
    if result.refinement:
        window = result.refinement.window.columns()  # rounded outward
        columns |= {"lower": window["lower"], "upper": window["upper"]}

    truth = result.truth(result.labels)
    if truth is not None:
        assert result.case
        columns["approximation" if result.case.entry.error else "exact"] = truth[index]
        misses = 100 * relative_error(G, truth[index])
        columns["miss (2.8), %"] = [supported(miss, abs(miss)) for miss in misses]
    return columns


def _weight_columns(result: Reconstruction) -> dict[str, Any]:
    dimensions, spins, weights, errors = map(np.array, zip(*result.weights, strict=True))
    columns: dict[str, Any] = {"dimension": dimensions, "spin": spins}
    columns["weight"], columns["error"] = with_errors(weights, errors)
    if result.refinement:
        columns |= result.refinement.window.weight_columns()
    return columns


def _rounded_dimensions(result: Reconstruction) -> list[str]:
    """A short decimal may have been meant as exact, and would then widen the band for nothing."""
    return [
        f"The dimension {X} is taken as rounded, +-{float(X.rounding):g}; if it is exact, write "
        f"{X.value}."
        for correlator in result.problem.correlators
        for X, _, _ in correlator.operators
        if X.rounding > COARSE_ROUNDING
    ]


def _verdict(result: Reconstruction) -> str:
    """Whether the runs met crossing and the anchors."""
    losses, cut = [run.loss for run in result.kept], result.settings.loss_cut
    if result.method == "spectral":
        return "" if result.converged else "Not converged: no G meets crossing and these anchors."
    if result.method == "network" and result.converged:
        return (
            f"{len(losses)} of {len(result.runs)} runs pass the loss cut {cut:g}; "
            f"their mean loss is {np.mean(losses):.3g}."
        )
    if result.converged:
        return f"The loss is {losses[0]:.3g}."
    remedy = "Train longer or more runs" if result.method == "network" else "Check the inputs"
    return (
        f"Not converged: the least loss, {min(losses):.3g}, is above the cut {cut:g}, so this G "
        f"does not meet crossing and the anchors. {remedy}, or try --method spectral."
    )
