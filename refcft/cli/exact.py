"""refcft exact: a correlator of the catalogue, to any number of digits."""

import warnings
from argparse import ArgumentParser, Namespace

from refcft._base.files import Json
from refcft._base.inputs import integer, spell
from refcft._base.points import read_point
from refcft._base.precision import MAX_DIGITS
from refcft._base.text import supported, table
from refcft.cli.options import add_parameters, read_case
from refcft.cli.report import Report

USUAL_DIGITS = 17  # enough to tell any two float64 apart


def configure(parser: ArgumentParser) -> None:
    """Add the options of this verb."""
    parser.add_argument("case", metavar="CASE", help="from 'refcft list'")
    add_parameters(parser)
    add_points(parser, "; on a circle alpha/pi, and on a torus Im tau")
    parser.add_argument(
        "--digits", metavar="N", help="significant digits (17, or what an approximation supports)"
    )
    parser.add_argument("--remainder", action="store_true", help="also give H = G - L")


def add_points(parser: ArgumentParser, more_help: str = "") -> None:
    """--at, for points on the line or off it."""
    forms = "z on the line, as 0.3; complex z, as 0.5+0.35j; or real z:zbar, as 0.2:0.9"
    parser.add_argument(
        "--at", action="extend", nargs="+", required=True, metavar="POINT", help=forms + more_help
    )


def run(args: Namespace) -> Report:
    """G at each point, as decimal text. An approximation comes with its error."""
    case = read_case(args.case, args)
    points: list[str] = args.at
    digits = USUAL_DIGITS if args.digits is None else integer(args.digits, "digits", 1, MAX_DIGITS)
    parts = {"G": case.G, "H": case.H} if args.remainder else {"G": case.G}
    is_approximate = case.entry.error is not None

    columns: Json = {"z": [_label(text, max(digits, USUAL_DIGITS)) for text in points]}
    errors = case.error(points)
    for name, part in parts.items():
        if is_approximate and args.digits is None:
            columns[name] = list(map(supported, part(points), errors))
        else:
            columns[name] = part(points, digits)
    if is_approximate:
        columns["error"] = errors
        advice = "; digits below it mean nothing" if args.digits else ""
        warnings.warn(f"{case.name} is approximate, with an estimated error{advice}", stacklevel=1)
    return Report({**columns, "approximate": is_approximate}, table(columns, digits=2))


def _label(text: str, digits: int) -> str:
    """A point as it is printed. On the line that is always a decimal."""
    point = read_point(text)
    return spell(point.middle, digits) if point.on_line else str(point)
