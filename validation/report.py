"""The rows of `make validate` as a table, as JSON and as one self-contained page."""

import base64
import re
from collections import Counter
from html import escape
from itertools import zip_longest
from pathlib import Path
from textwrap import wrap

from refcft._base.files import write, write_json
from validation.claims import Claim

HEADINGS = {"section": 11, "claim": 36, "the paper": 22, "ours": 36, "tolerance": 28, "verdict": 14}
STYLE = """
body { font: 14px/1.4 sans-serif; margin: 2em auto; max-width: 90em; padding: 0 1em }
table { border-collapse: collapse } img { max-width: 100% }
td, th { border-top: 1px solid #ccc; padding: .4em .6em; text-align: left; vertical-align: top }
.finding { background: #fff6dd } .changed { background: #fcc }
"""
INTRODUCTION = (
    "I is arXiv:2604.18686 and II is arXiv:2108.01403. A claim that is not reproduced stands with "
    "its finding, which is checked too. Stored rows come from make reproduce."
)


def publish(claims: list[Claim], folder: Path) -> str:
    """Write report.html and report.json, and return the table as text."""
    claims = sorted(claims, key=_reading_order)
    rows = [
        {name: x for name, x in vars(claim).items() if name not in ("figure", "holds", "confirmed")}
        | {"verdict": claim.verdict, "as_recorded": claim.as_recorded}
        for claim in claims
    ]
    counts = Counter(claim.verdict for claim in claims)
    changed = sum(not claim.as_recorded for claim in claims)
    summary = f"{len(claims)} claims: {', '.join(f'{n} {name}' for name, n in counts.items())}. "
    summary += f"{changed} DIFFER FROM THE RECORD." if changed else "All are as recorded."
    write_json(folder / "report.json", {"passed": not changed, "claims": rows})
    write(folder / "report.html", _page(claims, summary))
    lines = [_line(list(HEADINGS)), *(_line(_cells(claim)) for claim in claims)]
    return "\n\n".join([*lines, INTRODUCTION, f"{summary} See {folder / 'report.html'}"])


def _reading_order(claim: Claim) -> tuple[str, bool, list[int]]:
    paper, _, place = claim.section.partition(" ")
    return paper, not place[:1].isdigit(), [int(n) for n in re.findall(r"\d+", place)]


def _cells(claim: Claim) -> list[str]:
    ours = claim.ours + f". Finding: {claim.finding}" * bool(claim.finding)
    verdict = claim.verdict + " (stored)" * claim.stored + " CHANGED" * (not claim.as_recorded)
    return [claim.section, claim.statement, claim.paper, ours, claim.tolerance, verdict]


def _line(cells: list[str]) -> str:
    columns = [wrap(cell, width) for cell, width in zip(cells, HEADINGS.values(), strict=True)]
    rows = zip_longest(*columns, fillvalue="")
    return "\n".join("  ".join(map(str.ljust, row, HEADINGS.values())).rstrip() for row in rows)


def _page(claims: list[Claim], summary: str) -> str:
    rows = ["<tr>" + "".join(f"<th>{heading}</th>" for heading in HEADINGS) + "</tr>"]
    for claim in claims:
        kind = "changed" if not claim.as_recorded else "finding" if claim.finding else "plain"
        cells = "".join(f"<td>{escape(cell)}</td>" for cell in _cells(claim))
        rows.append(f'<tr class="{kind}">{cells}</tr>')
        if claim.figure:
            source = "data:image/png;base64," + base64.b64encode(claim.figure).decode()
            image = f'<img alt="{escape(claim.statement)}" src="{source}">'
            rows.append(f'<tr><td colspan="{len(HEADINGS)}">{image}</td></tr>')
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>refcft validation</title>'
        f"<style>{STYLE}</style><h1>Which of the papers' claims hold</h1>"
        f"<p>{escape(summary)}</p><p>{INTRODUCTION}</p><table>\n"
        + "\n".join(rows)
        + "</table></html>\n"
    )
