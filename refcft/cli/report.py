"""What a verb hands back to `main`."""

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
