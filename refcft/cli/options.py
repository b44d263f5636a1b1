"""Options that several verbs share: a case, or a whole problem."""

from argparse import ArgumentParser, Namespace

from refcft.cli.report import flag, given
from refcft.formats.problem_file import operator_pair, pair, read_problem
from refcft.oracles.cases import Case, case
from refcft.problem import Problem

# These say what the problem is, so they cannot go with a case or a file.
DEFINING = {
    "delta": ("D", "the external dimension"),
    "gap": ("G", "the leading power of G - L at small z; where the unlisted operators begin"),
    "low": ("FORMULA", "the known terms L(z); by default 1"),
    "prefactor": ("FORMULA", "by default z^gap * (1-z)^(-2*delta)"),
    "kind": ("KIND", "four-point (the default), thermal, torus or annulus"),
    "central_charge": ("C", "of a torus or an annulus, in place of --delta"),
    "closed_gap": ("X", "of an annulus: the lowest bulk dimension above the vacuum"),
}
# These add to what is known of any problem.
ADDING = {
    "dim": ("D", "of spacetime: operators are then whole blocks, and may have spin"),
    "scalar_gap": ("S", "off the line: the least dimension of the unlisted scalars"),
    "twist": ("T", "off the line: the least twist of the unlisted operators with spin"),
}
LISTS = {
    "anchor": ("Z=VALUE", "G(Z), such as 0.3=2.2024(3); a case takes Z alone too"),
    "operator": ("X[,SPIN][=WEIGHT]", "an exchanged operator; with no weight, that is found"),
}


def add_parameters(parser: ArgumentParser) -> None:
    """--set, for a verb that takes a case."""
    parser.add_argument(
        "--set", action="extend", nargs="+", default=[], metavar="NAME=VALUE", help="of the case"
    )


def read_case(name: str, args: Namespace) -> Case:
    """The case of this name, at the parameters of --set."""
    parameters = dict(pair(text, "--set") for text in args.set)
    if len(parameters) < len(args.set):
        raise ValueError("--set gives one parameter twice; keep one value")
    return case(name, **parameters)


def add_problem(parser: ArgumentParser) -> None:
    """The three ways to give a problem: as a case, as a file, or by options."""
    parser.add_argument("case", nargs="?", metavar="CASE", help="from 'refcft list'")
    add_parameters(parser)
    group = parser.add_argument_group("your own problem")
    group.add_argument("--problem", metavar="FILE", help="a problem file")
    for name, (form, meaning) in (DEFINING | ADDING).items():
        group.add_argument(flag(name), metavar=form, help=meaning)
    for name, (form, meaning) in LISTS.items():
        group.add_argument(
            flag(name), action="extend", nargs="+", default=[], metavar=form, help=meaning
        )


def read_subject(args: Namespace) -> Case | Problem:
    """The case or the problem that the options name.

    --anchor and --operator replace the lists that a case or a file had.
    """
    defining = given(args, *DEFINING)
    ways = [way for way in (args.case, args.problem, defining) if way]
    if len(ways) != 1 or (args.set and not args.case):
        raise ValueError("give one of: a case (with --set), --problem FILE, or --delta and --gap")

    changes = given(args, *ADDING)
    if args.operator:
        changes["operators"] = [operator_pair(text) for text in args.operator]
    only_moves_anchors = args.case and not any("=" in text for text in args.anchor)
    if args.anchor and not only_moves_anchors:
        changes["anchors"] = [pair(text, "--anchor") for text in args.anchor]

    if args.problem:
        return read_problem(args.problem).but(**changes)
    if not args.case:
        if "gap" not in defining and not {"scalar_gap", "twist"} <= changes.keys():
            raise ValueError("your own problem needs its gap; add --gap")
        return Problem(**defining, **changes)
    chosen = read_case(args.case, args)
    if only_moves_anchors:
        chosen = chosen.anchored_at(*args.anchor)
    if changes:
        return chosen.problem.but(**changes)
    return chosen
