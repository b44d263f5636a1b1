"""The report as one web page, which needs no script and no network."""

import base64
import os
import re
from collections.abc import Iterable
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from refcft._base.files import read_text
from validation.claims import NOT_REPRODUCED, Claim
from validation.report import outline

ROOT = Path(__file__).parents[2]
TITLE = "Which of the papers' claims hold"
Row = tuple[int, Claim]  # a claim, with the number by which links find it


def render(claims: list[Claim], folder: Path) -> str:
    """The page, for claims in reading order. Its links to the code are relative to `folder`."""
    chapters: dict[str, dict[str, list[Row]]] = {}
    for (part, heading), rows in groupby(enumerate(claims), key=_part_and_chapter):
        chapters.setdefault(part, {})[heading] = list(rows)

    to_root = quote(Path(os.path.relpath(ROOT, folder)).as_posix())
    body = [
        f"<h1>{TITLE}</h1><p><b>{outline.last_word(claims)}</b></p>",
        *(_summary(claims, part) for part in chapters),
        _counts(claims),
        f"<h2>Contents</h2><nav>{_join(_contents(*item) for item in chapters.items())}</nav>",
        '<div class="filter"><label><input type="checkbox" id="failures"> Show only what did not '
        'reproduce</label> · <a href="#">Top</a></div>',
        *(_part(part, each, to_root) for part, each in chapters.items()),
    ]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>refcft: {TITLE}</title>"
        f"<style>{read_text(Path(__file__).with_name('style.css'))}</style>\n{_join(body)}</html>\n"
    )


def _join(pieces: Iterable[str]) -> str:
    return "\n".join(pieces)


def _part_and_chapter(row: Row) -> tuple[str, str]:
    _, claim = row
    return claim.paper_label, outline.chapter(claim)


def _failed(claim: Claim) -> bool:
    return claim.verdict == NOT_REPRODUCED or not claim.as_recorded


def _mark(outcome: str) -> str:
    words = outcome if outcome.endswith(("reproduced", "checkable")) else f"✗ {outcome}"
    return f'<span class="mark {outcome.replace(" ", "-")}">{words}</span>'


def _summary(claims: list[Claim], part: str) -> str:
    changed = [claim for claim in claims if claim.paper_label == part and not claim.as_recorded]
    items = []
    for claim in dict.fromkeys([*outline.in_summary(claims, part), *changed]):
        words = escape(claim.headline or claim.statement)
        link = f'<a href="#row-{claims.index(claim)}">{words}</a>'
        remark = claim.finding if claim.as_recorded else "This differs from the record."
        mark = _mark(outline.outcome(claim))
        items.append(f"<li>{mark}<span>{link}<small>{escape(remark)}</small></span></li>")
    return f'<h2>{outline.PARTS[part]}</h2><ul class="summary">{_join(items)}</ul>'


def _counts(claims: list[Claim]) -> str:
    lines = ["<tr><th></th>" + "".join(f"<th>{name}</th>" for name in outline.OUTCOMES) + "</tr>"]
    for name, row in outline.counts(claims).items():
        lines.append(f"<tr><td>{name}</td>" + "".join(f"<td>{n}</td>" for n in row) + "</tr>")
    key = (
        f"<li>{_mark(name)}<span>{words}</span></li>" for name, words in outline.OUTCOMES.items()
    )
    return (
        f'<h2>Counts</h2><div class="wide"><table>{_join(lines)}</table></div>'
        f'<ul class="summary">{_join(key)}</ul>'
        '<p class="note">A claim that is not reproduced stands with its finding, which is checked '
        "again on each run. Stored rows read the full-size ensembles of <code>make reproduce</code>"
        ". Click a row for its numbers, its code and its test.</p>"
    )


def _contents(part: str, chapters: dict[str, list[Row]]) -> str:
    items = []
    for heading, rows in chapters.items():
        first, _ = rows[0]
        failed = sum(_failed(claim) for _, claim in rows)
        count = f"{len(rows)}, of which ✗ {failed}" if failed else len(rows)
        items.append(
            f'<li><a href="#chapter-{first}">{escape(heading)}</a> <small>({count})</small></li>'
        )
    return f"<div><b>{outline.PARTS[part].partition(',')[0]}</b><ul>{_join(items)}</ul></div>"


def _part(part: str, chapters: dict[str, list[Row]], to_root: str) -> str:
    sections = []
    for heading, rows in chapters.items():
        first, _ = rows[0]
        articles = _join(_row(number, claim, to_root) for number, claim in rows)
        sections.append(f'<section id="chapter-{first}"><h3>{escape(heading)}</h3>{articles}')
        sections.append("</section>")
    return f"<section><h2>{outline.PARTS[part]}</h2>{_join(sections)}</section>"


def _row(number: int, claim: Claim, to_root: str) -> str:
    """A line that opens. It starts open if it is a main claim or has changed."""
    tolerance = claim.tolerance
    if claim.hindsight:
        tolerance += " (set after seeing the result)"
    facts = {
        "Reference" if claim.paper_label == "ours" else "The paper": claim.paper,
        "Ours, stored" if claim.stored else "Ours": claim.ours,
        "Tolerance": tolerance,
        "Finding": claim.finding,
    }
    entries = [f"<dt>{name}</dt><dd>{escape(words)}</dd>" for name, words in facts.items() if words]
    entries.append(f"<dt>Source</dt><dd>{_links(claim, to_root)}</dd>")

    classes = ["failed"] if _failed(claim) else []
    if not claim.as_recorded:
        classes.append("changed")
    state = " open" if claim.headline or not claim.as_recorded else ""
    place = escape(claim.section.partition(" ")[2])
    if claim.figure:
        place = f"<b>figure</b> {place}"
    return (
        f'<article id="row-{number}" class="{" ".join(classes)}"><details{state}>'
        f"<summary>{_mark(outline.outcome(claim))}<span>{escape(claim.statement)}</span>"
        f"<small>{place}</small></summary><dl>{''.join(entries)}</dl>{_figure(claim)}"
        "</details></article>"
    )


def _links(claim: Claim, to_root: str) -> str:
    paths = {
        claim.code: claim.code,
        claim.test: files_of_tests().get(claim.test, ""),
        "this check": f"validation/claims/{claim.group}.py",
    }
    links = [
        f'<a href="{to_root}/{quote(path)}">{escape(name)}</a>'
        for name, path in paths.items()
        if path
    ]
    return " · ".join(links)


def _figure(claim: Claim) -> str:
    if claim.figure is None:
        return ""
    source = "data:image/png;base64," + base64.b64encode(claim.figure).decode()
    return (
        f"<figure><figcaption><b>{escape(claim.title)}.</b> {escape(claim.caption)}</figcaption>"
        f'<img alt="{escape(claim.title)}" src="{source}"></figure>'
    )


@cache
def files_of_tests() -> dict[str, str]:
    """For the name of each test, its file from the top of the repository."""
    return {
        name: path.relative_to(ROOT).as_posix()
        for path in sorted(ROOT.glob("tests/**/test_*.py"))
        for name in re.findall(r"^def (test_\w+)", read_text(path), re.MULTILINE)
    }
