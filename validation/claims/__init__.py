"""One module for each group of claims. Its `claims()` yields the rows of `make validate`."""

import importlib
import traceback
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

REPRODUCED, NOT_REPRODUCED, NOT_CHECKABLE = "reproduced", "not reproduced", "not checkable"
MISPRINT, NUMBER, CONCLUSION = "misprint", "number", "conclusion"

GROUPS = {  # in the order of the report, each with the heading of its rows that are not in paper I
    "oracle": "Exact correlators",
    "smoothness": "Smoothness",
    "spectral_bias": "Spectral bias",
    "reconstruction": "Every method on the catalogue",
    "side_claims": "Circles",
    "stored": "Stored ensembles",
    "error_bars": "The spectral method and its error bar",
    "positivity": "Proven windows",
    "finite_width": "Networks of finite width",
    "flows": "Flows",
    "golden": "Checks for other people's code",
}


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
    group: the module that made the row. `rows_of` fills it in.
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
    group: str = ""

    @property
    def paper_label(self) -> str:
        """'I', 'II' or 'ours'."""
        return self.section.split()[0]

    @property
    def verdict(self) -> str:
        """REPRODUCED, NOT_REPRODUCED or NOT_CHECKABLE."""
        if self.holds is None:
            return NOT_CHECKABLE
        return REPRODUCED if self.holds else NOT_REPRODUCED

    @property
    def as_recorded(self) -> bool:
        """Whether it came out as expected: it holds, or it fails for the reason that is known."""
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
    return [replace(row, group=group) for row in rows]


def percent(x: float) -> str:
    """To two digits, and with no exponent."""
    return f"{np.format_float_positional(100 * x, precision=2, fractional=False, trim='-')}%"
