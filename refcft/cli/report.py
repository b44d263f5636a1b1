"""What any verb may need: its Report, and small tools for options. Nothing slow is imported."""

from argparse import ArgumentParser, Namespace
from typing import NamedTuple

from refcft._base.files import FIGURE_FORMATS, Json


class Report(NamedTuple):
    """The outcome of a verb.

    data: what is printed with --json.
    text: what is printed without it.
    passed: False gives exit status 1.
    """

    data: Json
    text: str
    passed: bool = True


def add_figure_format(parser: ArgumentParser) -> None:
    """--figure-format, for a verb that writes figures."""
    parser.add_argument("--figure-format", choices=FIGURE_FORMATS, default="png", help="(png)")


def flag(name: str) -> str:
    """An argument's name as an option: z_min is --z-min."""
    return "--" + name.replace("_", "-")


def given(args: Namespace, *names: str) -> Json:
    """The values, by name, of those of these options that have one."""
    return {name: getattr(args, name) for name in names if getattr(args, name, None) is not None}
