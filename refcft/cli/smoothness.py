import math
import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from refcft._base.files import write, write_csv
from refcft._base.text import table
from refcft.cli.options import add_parameters, read_case
from refcft.cli.report import Report
from refcft.oracles.cases import Case
from refcft.oracles.catalog import CATALOG
from refcft.smoothness import deformations
from refcft.smoothness.diagnosis import diagnose, measures


def configure(parser: ArgumentParser) -> None:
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


def run(args: Namespace) -> Report:
    subject = args.subject
    if subject in CATALOG or not (Path(subject).exists() or Path(subject).suffix):
        subject = read_case(subject, args)
    elif args.set or args.deform:
        raise ValueError("--set and --deform need a case, not a file; see 'refcft list'")
    if args.low != "1" and (isinstance(subject, Case) or Path(subject).is_dir()):
        raise ValueError("--low is for a table; a case or a result knows its own L(z)")
    family = _family(subject, args).profiles() if args.deform else None
    data = diagnose(family(0) if family else subject, args.cutoff, args.order, args.low)
    if isinstance(subject, Case) and subject.entry.error:
        warnings.warn(f"{subject.name} is approximate, which these errors omit", stacklevel=1)
    names = [name for name in data["errors"] if name != "chebyshev"]
    columns: dict[str, Any] = {
        "measure": names,
        "value": [_shown(data[name], data["errors"][name]) for name in names],
        "error": [data["errors"][name] and f"{data['errors'][name]:.1g}" for name in names],
    }
    if family:
        along = {
            name: lambda a, measure=measure: measure(family(a))
            for name, measure in measures(args.cutoff, args.order).items()
        }
        data["minima"] = {name: deformations.minimum(measure) for name, measure in along.items()}
        found = [data["minima"].get(name) or (None, None) for name in names]
        columns |= {
            "least at a": [a and round(a, 3) for a, _ in found],
            "least": [y for _, y in found],
        }
    text = table(columns, 10) + "\nChebyshev coefficients: "
    text += " ".join(f"{a:.6g}" for a in data["chebyshev"][:6]) + " ... (all with --json)"
    if args.deform == "linear":
        data["a_star"] = deformations.a_star(subject.parameters["m"], args.z0)
        text += f"\nThe family is the boson at a = 0, and a* = {data['a_star']:.8g}."
    if args.output_dir:
        from refcft.plots import png, smoothness

        a, errors = data["chebyshev"], data["errors"]["chebyshev"]
        write_csv(args.output_dir / "chebyshev.csv", {"n": range(len(a)), "a": a, "error": errors})
        write(args.output_dir / "spectrum.png", png(smoothness.spectrum(a, errors)))
        if family:
            write(args.output_dir / "deformation.png", png(smoothness.along(along, data["minima"])))
    return Report(data, text)


def _shown(value: float | None, error: float) -> str:
    """The digits that are known, and one more."""
    if value is None:
        return "divergent"
    digits = math.log10(abs(value) / error) if value and error else 10
    return f"{value:.{min(max(int(digits) + 2, 1), 10)}g}"


def _family(subject: Case, args: Namespace) -> deformations.Family:
    if args.deform == "polynomial":
        return deformations.polynomial(subject, args.z0)
    if subject.name != "minimal":
        raise ValueError("the family (4.12) is labelled by m; use 'minimal --set m=...'")
    return deformations.linear(subject.parameters["m"], args.z0)
