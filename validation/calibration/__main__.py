"""`make calibrate`: the error of a method, and the coverage of its band, in every family.

For example, `make calibrate OPTIONS='--method network --trials 20 --family tori'`.
"""

import argparse

from refcft._base.parallel import in_order
from refcft.settings import METHODS
from validation.calibration.families import DESIGN, FAMILIES, OFF_LINE, SCORE
from validation.calibration.scores import score
from validation.claims import percent


def main() -> None:
    """Print a Markdown table, with a row for each family."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", choices=METHODS, default="spectral")
    parser.add_argument("--family", choices=FAMILIES, nargs="+")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--runs", type=int, default=4, help="networks for each trial")
    parser.add_argument("--design", action="store_true", help="the set for choosing constants")
    args = parser.parse_args()

    reachable = [name for name in FAMILIES if args.method == "spectral" or name not in OFF_LINE]
    families = args.family or reachable
    which_set = DESIGN if args.design else SCORE
    tasks = [(family, args.trials, args.method, args.runs, which_set) for family in families]

    print("| Family | Error | Band | Covered |\n| --- | --- | --- | --- |")
    for family, outcome in zip(families, in_order(score, tasks), strict=True):
        cells = [percent(outcome.error), percent(outcome.band), f"{outcome.coverage():.1%}"]
        print(f"| {family} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
