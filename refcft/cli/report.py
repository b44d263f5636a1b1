"""What a verb hands back to `main`, and the form that its figures take."""

from argparse import ArgumentParser
from typing import NamedTuple

from refcft._base.types import Json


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
    parser.add_argument("--figure-format", choices=("png", "pdf"), default="png", help="(png)")
