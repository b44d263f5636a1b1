"""refcft bound: the window that positivity allows, or the proof of a saved one."""

import argparse
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from pathlib import Path

from refcft._base.files import write
from refcft._base.inputs import spell
from refcft._base.text import table
from refcft.cli.options import add_problem, read_subject
from refcft.cli.report import Report
from refcft.oracles.cases import Case
from refcft.positivity import Window, bound, save, verify_file
from refcft.positivity.window import CONSTRAINTS
from refcft.problem import Problem

NO_RESULT = {"z": None, "lower": None, "upper": None}
AT = [f"0.{n}" for n in range(1, 10)]
WITH_VERIFY = ("verify", "output_dir", "json", "run")


def configure(parser: argparse.ArgumentParser) -> None:
    add_problem(parser)
    parser.add_argument("--at", action="extend", nargs="+", metavar="Z", help="(0.1 to 0.9)")
    parser.add_argument(
        "--constraints",
        metavar="N",
        help=f"crossing points; more is tighter and slower ({CONSTRAINTS})",
    )
    parser.add_argument(
        "--output-dir", type=Path, metavar="DIR", help="for window.json and a figure"
    )
    parser.add_argument("--verify", metavar="FILE", help="prove a saved window.json again")


def run(args: argparse.Namespace) -> Report:
    if args.verify is None:
        subject = read_subject(args)
        problem = subject.problem if isinstance(subject, Case) else subject
        window = bound(problem, args.at or AT, args.constraints or CONSTRAINTS)
    elif any(value for name, value in vars(args).items() if name not in WITH_VERIFY):
        raise ValueError("--verify takes the problem and the points from its file; give no others")
    else:
        window = verify_file(args.verify)
    if args.output_dir:
        from refcft.plots import png
        from refcft.plots.positivity import figure

        save(window, args.output_dir / "window.json")
        write(args.output_dir / "window.png", png(figure(window)))
    data = {"z": window.z, "lower": window.lower, "upper": window.upper, "advice": window.advice}
    lines = [table(columns(window)), window.advice, args.verify and _inputs(window.problem)]
    return Report(data, "\n".join(filter(None, lines)))


def _inputs(problem: Problem) -> str:
    given = [f"delta = {spell(problem.delta)}", f"gap = {spell(problem.gap)}"]
    given += [f"G({spell(z)}) = {G}" for z, G in problem.anchors]
    given += [f"a weight {a} at dimension {h}" for h, a, _ in problem.operators]
    return f"Every bound is proven, given {', '.join(given)}."


def columns(window: Window) -> dict[str, list]:
    """The window for reading, rounded outward to ten digits."""

    def rounded(x: float, rounding: str) -> str:
        return f"{Context(prec=10, rounding=rounding).plus(Decimal(x)):g}"

    return {
        "z": list(window.z),
        "lower": [rounded(x, ROUND_FLOOR) for x in window.lower],
        "upper": [rounded(x, ROUND_CEILING) for x in window.upper],
        "half-width": [f"{100 * x:.2g}%" if x < 0.995 else None for x in window.half_width],
    }
