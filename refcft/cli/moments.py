"""refcft moments: one connected function, a test of your own samples, or the paper's tables."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from refcft._base import files
from refcft._base.files import Json
from refcft._base.text import supported, table
from refcft.cli.report import Report, add_figure_format, flag, given
from refcft.nnqft import Moment, Network, appendix, measure, moments
from refcft.nnqft.activations import ACTIVATIONS
from refcft.nnqft.characteristic import FALSE_ALARM_RATE
from refcft.nnqft.estimators import ESTIMATORS
from refcft.nnqft.experiments import Table, Tables
from refcft.nnqft.measurement import moment_table
from refcft.nnqft.networks import MAX_POINTS, read_points
from refcft.nnqft.sampling import BAGS, NETWORKS

CAPTIONS = {
    "deviations": "Mean of |G / G0 - 1| over multisets: exact, sampled, and its spread over bags",
    "couplings": "Mean couplings against width; spread is over multisets",
    "active": "Mean couplings against sigma_w, for the output f and for the canonical field",
    "power_law": "How far the power law for u4 holds",
    "alpha": "The regulator of the active RG",
}
NOTE = (
    "signal and plain are the paper's estimator, and background and bag_error its spread over "
    "bags. That spread misses the networks too rare to be drawn; plain_error counts them."
)
ERROR_OF = {"estimate": "error", "plain": "plain_error"}

# The options that each of the three uses takes, beside those of the network and --at.
SAMPLING = ("seed", "neurons", "bags", "networks", "jobs")
OPTIONS = {
    "one connected function": (*SAMPLING, "estimator"),
    "--samples": ("cutoff", "output_dir"),
    "the tables": (*SAMPLING, "widths", "sigmas", "cutoff", "output_dir", "tables"),
}


def configure(parser: ArgumentParser) -> None:
    """The options of the verb."""
    several: Json = {"nargs": "+", "action": "extend"}
    add = parser.add_argument
    add("--net", choices=ACTIVATIONS, help="the activation (default gauss)")
    add("--width", metavar="N", help="hidden neurons (default 10)")
    add("--sigma-w", metavar="S", help="weights' standard deviation (default 1)")
    add("--sigma-b", metavar="S", help="biases' standard deviation (default 1)")
    add("--at", metavar="X", help="the points; 0.1,0.2 is one in two dimensions", **several)
    add("--cutoff", metavar="L", help="keep vertices to |y| < L; only gauss couplings need none")
    add("--output-dir", type=Path, metavar="DIR", help="write the tables or measured.json here")
    add_figure_format(parser)

    add = parser.add_argument_group("our own sampling").add_argument
    add("--estimator", choices=ESTIMATORS, help="importance (default), or the paper's plain one")
    add("--seed", metavar="S", help="default 0")
    add("--neurons", metavar="N", help="effort of the importance estimator")
    add("--bags", metavar="N", help=f"bags of the plain estimator (default {BAGS})")
    add("--networks", metavar="N", help=f"networks in each bag (default {NETWORKS})")
    add("--jobs", metavar="N", help="processes (default: every core, if the run is long)")

    add = parser.add_argument_group("your own networks").add_argument
    add(
        "--samples", metavar="FILE", help="outputs: a row for each network, a column for each point"
    )

    add = parser.add_argument_group("the appendix's tables: the default without --at").add_argument
    add("--tables", action="store_true", default=None, help="the tables on the points of --at")
    add("--widths", metavar="N", help="default: the paper's, 2 to 1000", **several)
    add("--sigmas", metavar="S", help="sigma_w for the active RG (default 1 to 100)", **several)


def run(args: Namespace) -> Report:
    """Do the one of the three jobs that the options ask for."""
    network = Network(**given(args, "net", "width", "sigma_w", "sigma_b"))
    if args.samples is not None:
        _check_options(args, "--samples")
        return _samples(args, network)
    if args.at and not args.tables:
        _check_options(args, "one connected function")
        return _one_function(args, network)
    _check_options(args, "the tables")
    return _tables(args, network)


def _check_options(args: Namespace, use: str) -> None:
    """Refuse, before any work, an option that this use would ignore or a folder that is no good."""
    for other_use, names in OPTIONS.items():
        unused = [name for name in given(args, *names) if name not in OPTIONS[use]]
        if unused:
            option = flag(unused[0])
            raise ValueError(f"{option} applies to {other_use}, not to {use}; leave it out")
    if args.output_dir:
        folders = [args.output_dir, *args.output_dir.absolute().parents]
        existing = next(folder for folder in folders if folder.exists())
        if not (existing.is_dir() and os.access(existing, os.W_OK)):
            raise ValueError(f"{existing} is not a folder to write in; name another --output-dir")


def _described(network: Network) -> Json:
    sigmas = {"sigma_w": float(network.sigma_w), "sigma_b": float(network.sigma_b)}
    return {"net": network.net, "width": network.width, **sigmas}


def _one_function(args: Namespace, network: Network) -> Report:
    result = moments(network, args.at, progress=True, **given(args, *SAMPLING, "estimator"))
    data = result._asdict() | {"network": _described(network)}
    return Report(data, f"{moment_table({'Gc': result})}\nfor {network}")


def _samples(args: Namespace, network: Network) -> Report:
    from refcft.formats.table_file import read_numbers

    if not args.at:
        raise ValueError("--samples needs the point of each column; add --at")
    points = read_points(args.at, range(1, MAX_POINTS + 1))
    result = measure(network, points, read_numbers(args.samples), args.cutoff)

    at_all_points = result.functions.get(tuple(range(len(points))))
    data = at_all_points._asdict() if at_all_points else dict.fromkeys(Moment._fields)
    data |= {
        "passed": result.passed,
        "false_alarm_rate": FALSE_ALARM_RATE,
        "discrepancy": result.discrepancy._asdict(),
        "network": _described(network),
        "dim": len(points[0]),
        "networks": result.networks,
        "functions": [{"columns": legs, **row._asdict()} for legs, row in result.functions.items()],
        "couplings": {name: row._asdict() for name, row in result.couplings.items()},
        "starts": result.starts,
    }
    if args.output_dir:
        files.write_json(args.output_dir / "measured.json", data)
    return Report(data, str(result), result.passed)


def _tables(args: Namespace, network: Network) -> Report:
    if args.width is not None and (network.net != "gauss" or args.cutoff is not None):
        raise ValueError("--width is that of the active RG, which these tables lack; use --widths")
    options = given(args, *SAMPLING, "widths", "sigmas", "cutoff", "at")
    tables = appendix(network, progress=True, **options)
    if args.output_dir:
        _write(tables, args.output_dir, args.figure_format)
    parts = [f"{CAPTIONS[name]}\n{_shown(tables[name])}" for name in CAPTIONS if name in tables]
    note = f"For {network}. {NOTE}"
    return Report({**tables, "note": note}, "\n\n".join([*parts, note]))


def _shown(columns: Table) -> str:
    """A table in which each estimate has the digits that its error supports."""
    shown = dict(columns)
    for value, error in ERROR_OF.items():
        if error in columns:
            shown[value] = list(map(supported, columns[value], columns[error]))
    for error in (*ERROR_OF.values(), "bag_error"):
        if error in columns:
            shown[error] = [f"{size:.2g}" for size in columns[error]]
    return table(shown, 6)


def _write(tables: Tables, folder: Path, figure_format: str) -> None:
    """The tables and their figures, in place of all those of an earlier run."""
    from refcft.plots import save
    from refcft.plots.moments import figures

    if (folder / "multisets.csv").exists():  # every run writes this one
        for name in CAPTIONS.keys() - tables.keys():
            for suffix in ("csv", *files.FIGURE_FORMATS):
                (folder / f"{name}.{suffix}").unlink(missing_ok=True)
    for name, columns in tables.items():
        files.write_csv(folder / f"{name}.csv", columns)
    for name, figure in figures(tables).items():
        save(figure, folder / f"{name}.{figure_format}")
