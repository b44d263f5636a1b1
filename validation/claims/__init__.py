"""One module for each group of claims. Its `claims()` yields the rows of `make validate`."""

import importlib
import traceback
from dataclasses import KW_ONLY, dataclass

REPRODUCED, NOT_REPRODUCED, NOT_CHECKABLE = "reproduced", "not reproduced", "not checkable"
MISPRINT, NUMBER, CONCLUSION = "misprint", "number", "conclusion"


@dataclass(frozen=True)
class Claim:
    """One row, which is also the record: a claim is expected to hold unless it has a finding.

    section: 'I 5.1' for arXiv:2604.18686, 'II App. A' for arXiv:2108.01403, or 'ours'.
    statement: the claim, in words that `holds` really tests.
    paper: the value as printed, or as the outside reference gives it.
    ours: the value as measured now, with any reduction in size.
    tolerance: how close the two must be, and why.
    holds: computed, never typed in. None if there is nothing to compare with.
    finding: why the claim is known not to hold.
    confirmed: whether the evidence for that finding was measured again just now.
    fault: what a finding says is wrong: a MISPRINT, a NUMBER or a CONCLUSION.
    stored: whether the row reads a stored result, and so runs none of today's code.
    hindsight: whether the tolerance was set after seeing the result.
    headline: if the row belongs in the summary, its line there, in at most 70 characters.
    code: the file that computes our value, from the top of the repository.
    test: the name of a test of that code.
    figure: a PNG, which needs a `title` and a `caption`.
    """

    section: str
    statement: str
    paper: str
    ours: str
    tolerance: str
    holds: bool | None
    finding: str = ""
    confirmed: bool = False
    _: KW_ONLY
    fault: str = ""
    stored: bool = False
    hindsight: bool = False
    headline: str = ""
    code: str = ""
    test: str = ""
    figure: bytes | None = None
    title: str = ""
    caption: str = ""

    @property
    def verdict(self) -> str:
        if self.holds is None:
            return NOT_CHECKABLE
        return REPRODUCED if self.holds else NOT_REPRODUCED

    @property
    def as_recorded(self) -> bool:
        if self.finding:
            return self.verdict == NOT_REPRODUCED and bool(self.confirmed)
        return self.verdict != NOT_REPRODUCED


def rows_of(group: str) -> list[Claim]:
    """A group's rows. One that breaks off ends with a failed row, and the other groups go on."""
    rows = []
    try:
        for claim in importlib.import_module(f"validation.claims.{group}").claims():
            rows.append(claim)
    except Exception as error:
        traceback.print_exc()
        rows.append(Claim("ours", f"The group {group} runs", "", repr(error), "", False))
    return rows


def percent(x: float) -> str:
    return f"{100 * x:.2g}%"
