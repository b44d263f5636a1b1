"""`refcft check`: grade answers to the golden vectors, a table of G, or a whole training."""

from argparse import ArgumentParser, Namespace

from refcft.cli.options import add_parameters, read_case
from refcft.cli.report import Report
from refcft.golden.check import check
from refcft.golden.vector import PRECISIONS

OPTIONS = "delta gap unitary rtol precision require ensemble paper_settings losses".split()


def configure(parser: ArgumentParser) -> None:
    """The options of this verb."""
    parser.add_argument("subjects", nargs="+", metavar="ANSWERS|TABLE|FOLDER")
    parser.add_argument(
        "--precision", choices=PRECISIONS, default="double", help="single is float32 (double)"
    )

    answers = parser.add_argument_group("answers to the vectors")
    answers.add_argument(
        "--require",
        action="extend",
        nargs="+",
        default=[],
        metavar="STAGE",
        help="stages that must be answered in full, or all",
    )

    table = parser.add_argument_group("a table of z and G")
    table.add_argument("--case", help="compare it with this case")
    add_parameters(parser)
    table.add_argument("--delta", help="test it for crossing")
    table.add_argument("--gap", help="with --unitary")
    table.add_argument("--unitary", action="store_true", help="also test it against the window")
    table.add_argument("--rtol", help="relative tolerance (1e-8; 0.03 for the mean of a training)")

    training = parser.add_argument_group("a training: a result folder, or tables with --ensemble")
    training.add_argument("--ensemble", action="store_true", help="the tables hold trained runs")
    training.add_argument(
        "--paper-settings", action="store_true", help="also compare the runs with our stored ones"
    )
    training.add_argument("--losses", metavar="FILE", help="the final loss of each run, in order")


def run(args: Namespace) -> Report:
    """The verdict."""
    if args.set and not args.case:
        raise ValueError("--set changes a case; give --case too")
    if len(args.subjects) > 1 and not args.ensemble:
        raise ValueError("there are several files; check them one by one, or add --ensemble")
    subject = args.subjects if len(args.subjects) > 1 else args.subjects[0]
    case = read_case(args.case, args) if args.case else None
    verdict = check(subject, case, **{name: getattr(args, name) for name in OPTIONS})

    checks = [
        {"name": each.name, "error": each.error, "tolerance": each.tolerance}
        | {"detail": each.explanation, "passed": each.passed}
        for each in verdict.checks
    ]
    data = {"passed": verdict.passed, "checks": checks, "left_out": verdict.left_out}
    return Report(data, str(verdict), verdict.passed)
