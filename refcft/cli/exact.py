import warnings
from argparse import ArgumentParser, Namespace

from refcft._base.inputs import rational, spell
from refcft._base.text import table
from refcft.cli.options import add_parameters, read_case
from refcft.cli.report import Report


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("case", metavar="CASE", help="from 'refcft list'")
    add_parameters(parser)
    parser.add_argument(
        "--at", action="extend", nargs="+", required=True, metavar="Z", help="on a circle, alpha/pi"
    )
    parser.add_argument("--digits", default=17, metavar="N", help="significant digits (17)")
    parser.add_argument("--remainder", action="store_true", help="also give H = G - L")


def run(args: Namespace) -> Report:
    case = read_case(args.case, args)
    G = case.G(args.at, args.digits)
    points = [spell(rational(z), digits=max(int(rational(args.digits)), 17)) for z in args.at]
    columns = {"z": points, "G": G}
    if args.remainder:
        columns["H"] = case.H(args.at, args.digits)
    if case.entry.error:
        columns["error"] = case.error(args.at)
        message = f"{case.name} is approximate; digits below the estimated error mean nothing"
        warnings.warn(message, stacklevel=1)
    return Report({**columns, "approximate": "error" in columns}, table(columns, digits=2))
