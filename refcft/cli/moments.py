"""refcft moments: one connected function or, without --at, the tables of the paper's appendix."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from refcft._base import files
from refcft._base.text import table
from refcft.cli.report import Report
from refcft.nnqft import Network, appendix, moments
from refcft.nnqft.estimators import ESTIMATORS, UNTRUSTED
from refcft.nnqft.experiments import SIGMA_B
from refcft.nnqft.networks import NETS
from refcft.nnqft.sampling import BAGS, NETWORKS

CAPTIONS = {
    "deviations": "Mean of |G / G0 - 1| over multisets: exact, sampled, and its spread over bags",
    "couplings": "Mean couplings against width; spread is over multisets",
    "active": "Mean couplings against sigma_w, for the output f and for the canonical field",
    "power_law": "How far the power law for u4 holds",
    "alpha": "The regulator of the active RG",
}
SAMPLING = ("seed", "neurons", "bags", "networks", "jobs")
ONE_FUNCTION, TABLES = ("estimator",), ("widths", "sigmas", "cutoff")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--net", choices=NETS, default="gauss", help="the activation (default gauss)")
    add("--width", default=10, metavar="N", help="hidden neurons (default 10)")
    add("--sigma-w", default=1, metavar="S", help="weights' standard deviation (default 1)")
    add("--sigma-b", metavar="S", help="biases' standard deviation (default 1; 0 for relu)")
    add("--seed", metavar="S", help="default 0")
    add("--neurons", metavar="N", help="effort of the importance estimator")
    add("--bags", metavar="N", help=f"bags of the plain estimator (default {BAGS})")
    add("--networks", metavar="N", help=f"networks in each bag (default {NETWORKS})")
    add("--jobs", metavar="N", help="processes (default: every core, if the run is long)")
    add = parser.add_argument_group("one connected function").add_argument
    add("--at", nargs="+", metavar="X", help="2, 4 or 6 points; 0.1,0.2 is one in two dimensions")
    add("--estimator", choices=ESTIMATORS, help="importance (default), or the paper's plain one")
    add = parser.add_argument_group("the appendix's tables, without --at").add_argument
    add("--widths", nargs="+", metavar="N", help="default: the paper's, 2 to 1000")
    add("--sigmas", nargs="+", metavar="S", help="sigma_w for the active RG (default 1 to 100)")
    add("--cutoff", metavar="L", help="keep vertices to |y| < L; erf and relu couplings need it")
    add("--output-dir", type=Path, metavar="DIR", help="write the tables and figures here")


def run(args: Namespace) -> Report:
    def given(*names: str) -> dict:
        return {name: getattr(args, name) for name in names if getattr(args, name) is not None}

    sigma_b = SIGMA_B[args.net] if args.sigma_b is None else args.sigma_b
    network = Network(args.net, args.width, args.sigma_w, sigma_b)
    for name in given(*TABLES, "output_dir") if args.at else given(*ONE_FUNCTION):
        side = "without" if args.at else "with"
        raise ValueError(f"--{name.replace('_', '-')} applies only {side} --at; leave it out")
    if args.at:
        result = moments(network, args.at, progress=True, **given(*SAMPLING, *ONE_FUNCTION))
        shown = {"exact": [result.exact], "estimate": [result.estimate]}
        return Report(result._asdict(), table(shown | {"error": [f"{result.error:.2g}"]}, 10))

    if args.output_dir:  # known before the run, not after it
        existing = next(filter(Path.exists, [args.output_dir, *args.output_dir.absolute().parents]))
        if not (existing.is_dir() and os.access(existing, os.W_OK)):
            raise ValueError(f"{existing} is not a folder to write in; name another --output-dir")
    tables = appendix(network, progress=True, **given(*SAMPLING, *TABLES))
    if args.output_dir:
        from refcft.plots.moments import figures

        for name, content in figures(tables).items():
            files.write(args.output_dir / f"{name}.png", content)
        for name, columns in tables.items():
            files.write_csv(args.output_dir / f"{name}.csv", columns)
    parts = [f"{CAPTIONS[name]}\n{table(tables[name], 6)}" for name in CAPTIONS if name in tables]
    note = f"For signal and plain, which are the paper's estimator, {UNTRUSTED}."
    return Report({**tables, "note": note}, "\n\n".join([*parts, note]))
