"""refcft exponents: the Wilson-Fisher fixed point."""

import argparse
from dataclasses import asdict

from refcft._base.text import table
from refcft.cli.report import Report
from refcft.flows import ETAS, exponents


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dim", required=True, help="from 2 to just under 4; below 2.8 it may fail"
    )
    parser.add_argument("--order", default=24, help="the degree of U in Psi^2 (default 24)")
    parser.add_argument("--components", default=1, help="the n of O(n) (default 1)")
    parser.add_argument(
        "--eta", choices=ETAS, default="none", help="none is the LPA; radial is the paper's LPA'"
    )


def run(args: argparse.Namespace) -> Report:
    result = exponents(args.dim, args.order, args.components, args.eta)
    columns = {
        "": list(result.error),
        "value": [getattr(result, name) for name in result.error],
        "error from the order": [f"{error:.1e}" for error in result.error.values()],
    }
    return Report(asdict(result), table(columns, digits=14))
