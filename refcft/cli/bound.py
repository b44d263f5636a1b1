"""refcft bound: the window that positivity allows, or the proof of a saved one."""

import argparse
from pathlib import Path

from refcft.cli.options import add_problem, read_subject
from refcft.cli.report import Report, add_figure_format
from refcft.positivity import bound, save, verify_file
from refcft.positivity.window import CONSTRAINTS

NO_RESULT = {"z": None, "lower": None, "upper": None, "weights": None}
ALLOWED_WITH_VERIFY = ("verify", "output_dir", "figure_format", "json", "run")


def configure(parser: argparse.ArgumentParser) -> None:
    """The options of this verb."""
    add_problem(parser)
    parser.add_argument(
        "--at",
        action="extend",
        nargs="+",
        metavar="Z",
        help="where to bound G; Im tau for a torus (a few points, or none if a weight is unknown)",
    )
    parser.add_argument(
        "--constraints",
        metavar="N",
        help=f"crossing points; more is tighter and slower ({CONSTRAINTS})",
    )
    parser.add_argument(
        "--output-dir", type=Path, metavar="DIR", help="for window.json and a figure"
    )
    add_figure_format(parser)
    parser.add_argument("--verify", metavar="FILE", help="prove a saved window.json again")


def run(args: argparse.Namespace) -> Report:
    """Find a window or prove a saved one, and write its files if they are wanted."""
    if args.verify is None:
        constraints = CONSTRAINTS if args.constraints is None else args.constraints
        window = bound(read_subject(args), args.at, constraints)
    elif any(value for name, value in vars(args).items() if name not in ALLOWED_WITH_VERIFY):
        raise ValueError("--verify takes the problem and the points from its file; give no others")
    else:
        window = verify_file(args.verify)

    if args.output_dir:
        from refcft import plots
        from refcft.plots.positivity import figure

        drawing = figure(window)
        save(window, args.output_dir / "window.json")
        plots.save(drawing, args.output_dir / f"window.{args.figure_format}")
    data = {
        "z": window.z,
        "lower": window.lower,
        "upper": window.upper,
        "weights": [weight._asdict() for weight in window.weights],
        "assumptions": window.assumptions,
        "advice": window.advice,
    }
    return Report(data, str(window))
