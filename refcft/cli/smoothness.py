"""`refcft smoothness`: the measures of a case, a result folder or a table."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

import numpy as np

from refcft._base.files import write_csv
from refcft._base.text import supported, table
from refcft.cli.options import add_parameters, read_case
from refcft.cli.report import Report, add_figure_format
from refcft.oracles.cases import Case
from refcft.oracles.catalog import CATALOG
from refcft.smoothness import Profile, deformations
from refcft.smoothness.deformations import Along
from refcft.smoothness.diagnosis import Diagnosis, Measure, diagnose, measures


def configure(parser: ArgumentParser) -> None:
    """The options of this verb."""
    parser.add_argument("subject", metavar="CASE|FOLDER|TABLE")
    add_parameters(parser)
    parser.add_argument("--low", default="1", metavar="FORMULA", help="L(z) of a table (1)")
    parser.add_argument("--cutoff", default=0, metavar="Z", help="of the curvature integral (0)")
    parser.add_argument("--order", metavar="S", help="also the Gagliardo seminorm of this order")
    parser.add_argument(
        "--deform",
        choices=("polynomial", "linear"),
        help="find each minimum along (4.10), or along (4.12) for the case 'minimal'",
    )
    parser.add_argument("--z0", default=deformations.Z0, help="the deformation's anchor (0.4)")
    parser.add_argument("--output-dir", type=Path, metavar="DIR", help="for the spectrum and plots")
    add_figure_format(parser)


def run(args: Namespace) -> Report:
    """Measure the subject. The status is 1 if not one measure could be told."""
    subject = _subject(args)
    along: dict[str, Along] = {}
    if args.deform:
        member = _family(subject, args).profiles()
        for name, measure in measures(args.cutoff, args.order).items():
            along[name] = _along(measure, member)
        found = diagnose(member(0), args.cutoff, args.order, args.low)
    else:
        found = diagnose(subject, args.cutoff, args.order, args.low)

    columns, notes = found.columns(), found.notes()
    if along:
        found["minima"] = {name: deformations.minimum(measure) for name, measure in along.items()}
        columns |= _columns_of_minima(found, along)
    if args.deform == "linear":
        assert isinstance(subject, Case)
        found["a_star"] = deformations.a_star(subject.parameters["m"], args.z0)
        notes += f"\nThe family is the boson at a = 0, and a* = {found['a_star']:.8g}."
    if args.output_dir:
        _write(found, along, args.output_dir, args.figure_format)
    anything_told = len(found["undetermined"]) < len(found["errors"])
    return Report(found, f"{table(columns)}\n{notes}", anything_told)


def _subject(args: Namespace) -> Case | str:
    """A case, or else a path. A word that names neither is taken for a mistyped case."""
    path = Path(args.subject)
    if args.subject in CATALOG or not (path.exists() or path.suffix):
        return read_case(args.subject, args)
    if args.set:
        raise ValueError("--set needs a case, not a file; see 'refcft list'")
    return args.subject


def _family(subject: Case | str, args: Namespace) -> deformations.Family:
    if not isinstance(subject, Case):
        raise ValueError("--deform needs a case, not a file; see 'refcft list'")
    if args.deform == "polynomial":
        return deformations.polynomial(subject, args.z0)
    if subject.name != "minimal":
        raise ValueError("the family (4.12) is labelled by m; use 'minimal --set m=...'")
    return deformations.linear(subject.parameters["m"], args.z0)


def _along(measure: Measure, member: Callable[[float], Profile]) -> Along:
    return lambda a: measure(member(a))


def _columns_of_minima(found: Diagnosis, along: dict[str, Along]) -> dict[str, list[str | None]]:
    places: list[str | None] = []
    values: list[str | None] = []
    for name in found.columns()["measure"]:
        least = found["minima"].get(name)
        if name is None or least is None:
            places.append(None)
            values.append(None)
        else:
            a, value = least
            places.append(f"{a:.4g}")
            values.append(supported(value, along[name](a).error or 0))
    return {"least at a": places, "least": values}


def _write(found: Diagnosis, along: dict[str, Along], folder: Path, figure_format: str) -> None:
    from refcft.plots import save, smoothness

    a, errors = found["chebyshev"], found["errors"]["chebyshev"]
    write_csv(folder / "chebyshev.csv", {"n": np.arange(len(a)), "a": a, "error": errors})
    if np.any(abs(a[1:]) > errors[1:]):
        save(smoothness.spectrum({"": (a, errors)}), folder / f"spectrum.{figure_format}")
    finite = {name: measure for name, measure in along.items() if found[name] is not None}
    if finite:
        save(smoothness.along(finite, found["minima"]), folder / f"deformation.{figure_format}")
