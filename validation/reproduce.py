"""The paper's protocol at full size: `make reproduce [RUNS=100] [CASES='minimal-3 n4-sym']`.

Runs are kept in build/reproduce, so the same command resumes or extends them. Their summary goes to
data/reproduce.json, with the settings and versions that made it, and its table to docs/results.md.
"""

import argparse
import re
from dataclasses import asdict
from pathlib import Path

import numpy as np

from refcft._base.files import DATA, Json, read_json, read_text, write, write_json
from refcft._base.types import Array
from refcft.formats.settings_file import versions
from refcft.result import Reconstruction
from validation.claims import percent
from validation.experiments import EXPERIMENTS, STORED, Experiment, errors

SUMMARY = DATA / "reproduce.json"
PAGE = DATA.parent / "docs" / "results.md"
START = (1, 100, 600)  # steps at which the loss of the first run is kept. The last is past an audit
HEADINGS = (
    "Section",
    "Case",
    "Runs",
    "Rejected",
    "Loss, paper",
    "Loss, ours",
    "Error, paper",
    "Median error",
    "Largest error",
)


def start_of(experiment: Experiment) -> Array:
    """The loss of the experiment's first run at the steps START, from today's code."""
    result = experiment.solve(num_runs=1, max_epochs=START[-1], loss_history=True)
    return np.asarray(result.runs[0].losses)[np.array(START) - 1]


def summarise(experiment: Experiment, result: Reconstruction) -> Json:
    """The figures that the paper reports, each run's curve at a few points, and their origin."""
    counted = result.kept if experiment.rejected else result.runs  # unless the paper makes a cut
    losses, error = [run.loss for run in counted], errors(result, experiment.up_to)
    middle, at = result.curves([0.5])[:, 0], result.settings.usual_points
    return {
        "case": {"name": experiment.name, "parameters": experiment.case.parameters},
        "recipe": asdict(result.recipe),
        "seed": result.settings.seed,
        "versions": versions(),
        "start": start_of(experiment),
        "runs": len(result.runs),
        "rejected": sum(not result.accepts(run) for run in result.runs),
        "steps": int(np.median([run.steps for run in result.runs])),
        "loss": [np.mean(losses), np.std(losses)],
        "largest_error": error.max() if error.size else None,
        "median_error": np.median(error) if error.size else None,
        "middle": [middle.mean(), middle.std()],
        "all_losses": [float(f"{run.loss:.4g}") for run in result.runs],
        "at": at,
        "kept_curves": [[float(f"{G:.8g}") for G in curve] for curve in result.curves(at)],
    }


def markdown(summary: Json) -> str:
    """The table of docs/results.md."""

    def mean_and_deviation(pair: tuple[float, float] | None) -> str:
        return f"{pair[0]:.2e} ± {pair[1]:.1e}" if pair else "–"

    def percentage(x: float | None) -> str:
        return "–" if x is None else percent(x)

    rows = [list(HEADINGS), ["---"] * len(HEADINGS)]
    for each in EXPERIMENTS:
        ours = summary.get(each.label)
        if ours is None:
            continue
        claimed = "–"
        if each.error:
            claimed = f"{'mostly <' if each.mostly else '<'} {percent(each.error)}"
        rows.append(
            [
                each.section,
                each.label,
                str(ours["runs"]),
                str(ours["rejected"]),
                mean_and_deviation(each.loss),
                mean_and_deviation(ours["loss"]),
                claimed,
                percentage(ours["median_error"]),
                percentage(ours["largest_error"]),
            ]
        )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> None:
    """Train the experiments that the command line names, and store each as it ends."""
    by_label = {each.label: each for each in STORED}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(by_label))
    parser.add_argument("--runs", type=int, default=100)
    args = parser.parse_args()
    unknown = set(args.cases) - by_label.keys()
    if unknown:
        parser.error(f"there is no experiment {min(unknown)!r}; use any of {', '.join(by_label)}")

    for label in args.cases or by_label:
        experiment, folder = by_label[label], Path("build", "reproduce", label)
        result = experiment.solve(num_runs=args.runs, output_dir=folder, progress=True)
        summary = read_json(SUMMARY) if SUMMARY.exists() else {}
        summary[label] = summarise(experiment, result)
        in_order = {name: summary[name] for name in by_label if name in summary}
        write_json(SUMMARY, in_order, indent=None)

        table = re.compile(r"^\| Section \| Case \| Runs .*\n(\|.*\n)*", re.MULTILINE)
        write(PAGE, table.sub(markdown(summary), read_text(PAGE)))
        print(f"{label}: {len(result.runs)} runs are stored", flush=True)


if __name__ == "__main__":
    main()
