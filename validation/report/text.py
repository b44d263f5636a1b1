"""The report in a terminal."""

from itertools import zip_longest
from textwrap import fill, wrap

from validation.claims import Claim
from validation.report import outline

WIDTH = 100
COLUMNS = {"section": 11, "claim": 36, "the paper": 22, "ours": 36, "tolerance": 28, "verdict": 14}


def summary(claims: list[Claim]) -> str:
    """The main claims of each paper, the conclusions that fail, and the counts."""
    blocks = []
    for part, title in outline.PARTS.items():
        lines = list(map(_item, outline.in_summary(claims, part)))
        if lines:
            blocks.append("\n".join([title, *lines]))
    blocks.append(_counts(claims))

    changed = [claim for claim in claims if not claim.as_recorded]
    if changed:
        blocks.append(table(changed))
    return "\n\n".join([*blocks, outline.last_word(claims)])


def table(claims: list[Claim]) -> str:
    """Every row in full."""
    rows = [list(COLUMNS), *map(_cells, claims)]
    return "\n\n".join(map(_side_by_side, rows))


def _item(claim: Claim) -> str:
    statement = claim.headline or claim.statement
    mark = {None: "?", True: "yes", False: "NO"}[claim.holds]
    place = claim.section.partition(" ")[2]
    item = _indented(f"{statement} [{place}]" if place else statement, f"  {mark:<5}")
    if claim.finding:
        item += "\n" + _indented(claim.finding, "       > ")
    return item


def _indented(words: str, first: str) -> str:
    return fill(words, WIDTH, initial_indent=first, subsequent_indent=" " * len(first))


def _counts(claims: list[Claim]) -> str:
    rows: dict[str, list] = {"": list(outline.OUTCOMES), **outline.counts(claims)}
    lines = [f"{name:<26}" + "".join(f"{x:>14}" for x in row) for name, row in rows.items()]
    return "\n".join([f"{'':<44}{' not reproduced ':-^38}", *lines])


def _cells(claim: Claim) -> list[str]:
    ours, tolerance, verdict = claim.ours, claim.tolerance, claim.verdict
    if claim.finding:
        ours += f". Finding: {claim.finding}"
        verdict += f": {claim.fault}"
    if claim.hindsight:
        tolerance += " (set after seeing the result)"
    if claim.stored:
        verdict += " (stored)"
    if not claim.as_recorded:
        verdict += " CHANGED"
    return [claim.section, claim.statement, claim.paper, ours, tolerance, verdict]


def _side_by_side(cells: list[str]) -> str:
    widths = COLUMNS.values()
    wrapped = [wrap(cell, width) for cell, width in zip(cells, widths, strict=True)]
    lines = zip_longest(*wrapped, fillvalue="")
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
