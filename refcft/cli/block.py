"""refcft block: a conformal block of identical scalars, to any number of digits."""

from argparse import ArgumentParser, Namespace

from refcft._base.points import read_point
from refcft._base.text import table
from refcft.cli.exact import USUAL_DIGITS, add_points
from refcft.cli.report import Report
from refcft.oracles.cases import block


def configure(parser: ArgumentParser) -> None:
    """Add the options of this verb."""
    parser.add_argument("--dim", required=True, metavar="D", help="of spacetime; any real D >= 2")
    parser.add_argument("--dimension", required=True, metavar="X", help="of the exchanged operator")
    parser.add_argument("--spin", default=0, metavar="L", help="even (0)")
    add_points(parser)
    parser.add_argument(
        "--digits", default=USUAL_DIGITS, metavar="N", help="significant digits (17)"
    )


def run(args: Namespace) -> Report:
    """The block at each point, as decimal text."""
    G = block(args.at, args.dimension, args.spin, args.dim, args.digits)
    columns = {"z": [str(read_point(text)) for text in args.at], "G": G}
    return Report(columns, table(columns))
