"""The paper's protocol at full size: `make reproduce [RUNS=100] [CASES='minimal-3 n4-sym']`.

Runs are kept in build/reproduce, so the same command resumes or extends them. The summary goes to
data/reproduce.json, and its table to docs/results.md.
"""

import argparse
import re
from pathlib import Path
from typing import Any

from refcft._base.files import DATA, read_json, read_text, write, write_json
from refcft.solve import reconstruct
from validation.claims import percent
from validation.experiments import EXPERIMENTS, summarise

SUMMARY = DATA / "reproduce.json"
PAGE = DATA.parent / "docs" / "results.md"


def markdown(summary: dict[str, Any]) -> str:
    def pair(values: Any) -> str:
        return f"{values[0]:.2e} ± {values[1]:.1e}" if values else "–"

    rows = ["| Section | Case | Runs | Rejected | Loss, paper | Loss, ours | Error, paper "]
    rows[0] += "| Median error | Largest error |\n" + "|---" * 9 + "|"
    for each in EXPERIMENTS:
        if ours := summary.get(each.label):
            claimed = each.error and f"{'mostly ' * each.mostly}< {percent(each.error)}"
            errors = ours["median_error"], ours["largest_error"]
            cells = [each.section, each.label, ours["runs"], ours["rejected"]]
            cells += [pair(each.loss), pair(ours["loss"]), claimed or "–"]
            cells += ["–" if x is None else percent(x) for x in errors]
            rows.append("| " + " | ".join(map(str, cells)) + " |")
    return "\n".join(rows) + "\n"


def main() -> None:
    by_label = {each.label: each for each in EXPERIMENTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(by_label))
    parser.add_argument("--runs", type=int, default=100)
    args = parser.parse_args()
    for label in set(args.cases) - by_label.keys():
        parser.error(f"there is no experiment {label!r}; use any of {', '.join(by_label)}")
    for label in args.cases or by_label:
        experiment, folder = by_label[label], Path("build", "reproduce", label)
        result = reconstruct(experiment.case, num_runs=args.runs, output_dir=folder, progress=True)
        summary = read_json(SUMMARY) if SUMMARY.exists() else {}
        summary[label] = summarise(experiment, result)
        write_json(SUMMARY, {name: summary[name] for name in by_label if name in summary})
        table = re.compile(r"^\| Section \| Case \| Runs .*\n(\|.*\n)*", re.MULTILINE)
        write(PAGE, table.sub(markdown(summary), read_text(PAGE)))
        print(label, summary[label], flush=True)


if __name__ == "__main__":
    main()
