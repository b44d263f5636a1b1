from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import fields
from typing import Any

import numpy as np

from refcft._base.text import table
from refcft.cli.options import add_problem, read_subject
from refcft.cli.report import Report
from refcft.oracles.cases import Case
from refcft.result import METHODS, Reconstruction
from refcft.solve import circles, plane, reconstruct
from refcft.solvers.loss import relative_error
from refcft.solvers.recipe import Recipe

NO_RESULT: dict[str, Any] = {"z": None, "G": None, "spread": None, "converged": False, "runs": []}
LINE_ONLY = ("unitary", "no_anchor", "shard", "merge", "weights")
SHARED = ("method", "num_runs", "seed", "jobs", "output_dir", "loss_history")


def configure(parser: ArgumentParser) -> None:
    add_problem(parser)
    parser.add_argument("--at", action="extend", nargs="+", metavar="Z", help="where to report G")
    parser.add_argument("--radii", nargs="+", metavar="R", help="then solve on these circles")
    add = parser.add_argument_group("the solve", argument_default=SUPPRESS).add_argument
    add("--method", choices=METHODS, help="network, unless you say otherwise")
    add("--unitary", action="store_true", help="refine G by positivity, and bound it")
    add("--no-anchor", action="store_true", help="train with no anchor")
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
        names = setting.metadata["allowed"] if setting.type is str else None
        meaning = f"{setting.metadata['meaning']} ({setting.default})"
        flag = "--" + setting.name.replace("_", "-")
        add(flag, default=SUPPRESS, choices=names, metavar=None if names else "X", help=meaning)


def run(args: Namespace) -> Report:
    def given(*names: str) -> dict[str, Any]:
        return {name: getattr(args, name) for name in names if name in args}

    subject = read_subject(args)
    if args.radii and "shard" in args:
        raise ValueError("circles need the whole line solution; merge the shards, then add --radii")
    if args.radii:
        circles(subject.problem if isinstance(subject, Case) else subject, args.radii)
    shared = given(*SHARED, *(setting.name for setting in fields(Recipe)))
    shared["progress"] = True
    line = reconstruct(subject, args.at, **shared, **given(*LINE_ONLY))
    data, results = line.summary(), [line]
    if args.radii and line.converged:
        results += plane(line, args.radii, **shared)
        data["circles"] = [{"radius": r.problem.radius, **r.summary()} for r in results[1:]]
    return Report(data, "\n\n".join(map(_text, results)), all(r.converged for r in results))


def _text(result: Reconstruction) -> str:
    data, radius, lines = result.summary(), result.problem.radius, []
    if result.G is not None:
        names = ("G", "unrefined", "spread", "partner")
        axis = "z" if radius is None else f"alpha/pi (radius {float(radius):g})"
        columns: dict[str, Any] = {axis: result.z}
        columns |= {name: data[name] for name in names if data.get(name) is not None}
        if result.refinement:
            from refcft.cli import bound

            columns |= bound.columns(result.refinement.window)  # rounded outward
        if result.case and result.case.entry.formula:
            known = result.case.G(result.z)
            columns["approximation" if result.case.entry.error else "exact"] = known
            columns["error (2.8), %"] = np.round(100 * relative_error(result.G, known), 5) + 0
        lines.append(table(columns))
    losses = [run.loss for run in result.kept]
    if result.method != "network":
        lines.append(f"Loss {result.runs[0].loss:.3g}.")
    elif result.converged:
        lines.append(
            f"{len(losses)} of {len(result.runs)} runs pass the loss cut "
            f"{result.recipe.loss_cut:g}; their mean loss is {np.mean(losses):.3g}."
        )
    elif losses:
        lines.append(
            f"Not converged: the least loss, {min(losses):.3g}, is above the cut "
            f"{result.recipe.loss_cut:g}. Train longer or more runs, or raise --loss-cut."
        )
    else:
        lines.append("Every run diverged. Lower --learning-rate.")
    if result.refinement:
        spectrum = {name[:-1]: values for name, values in data["spectrum"].items()}
        lines += ["The spectrum of the refined G:", table(spectrum, 5), result.refinement.advice]
    elif result.method == "network":
        lines.append("The spread over seeds is not an error bar; --unitary gives a true one.")
    else:
        lines.append("There is no spread, and it is not an error bar; --unitary gives a true one.")
    return "\n".join(filter(None, lines))
