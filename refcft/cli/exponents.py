"""refcft exponents: the Wilson-Fisher fixed point."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from refcft.cli.report import Report
from refcft.flows import ETAS, exponents

NO_RESULT = {"nu": None, "omega": None, "eta": None}


def configure(parser: ArgumentParser) -> None:
    """The options of the verb."""
    add = parser.add_argument
    add("--dim", required=True, metavar="D", help="from 2 to just under 4")
    add("--order", metavar="M", help="the degree of U in Psi^2 (default 24, where that converges)")
    add("--untruncated", action="store_true", help="solve for the whole potential")
    add("--components", default=1, metavar="N", help="the n of O(n) (default 1)")
    add("--eta", choices=ETAS, default="none", help="none is the LPA; radial is the paper's LPA'")


def run(args: Namespace) -> Report:
    """Find the exponents, and say which route gave them."""
    result = exponents(args.dim, args.order, args.components, args.eta, args.untruncated)
    lines = [str(result)]
    if args.order is not None and result.order is None:
        lines.append(f"The series of order {args.order} does not converge to this fixed point.")
    return Report(asdict(result), "\n".join(lines))
