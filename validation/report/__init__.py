"""The rows of `make validate`, for a terminal, a browser and a program."""

from pathlib import Path

from refcft._base.files import write, write_json
from validation.claims import Claim
from validation.report import page, text
from validation.report.outline import in_reading_order


def publish(claims: list[Claim], folder: Path, full: bool = False) -> str:
    """Write report.html and report.json. Gives the summary as text, after every row if `full`."""
    claims = in_reading_order(claims)
    passed = all(claim.as_recorded for claim in claims)
    write_json(folder / "report.json", {"passed": passed, "claims": list(map(_record, claims))})
    write(folder / "report.html", page.render(claims, folder))

    parts = [text.table(claims)] if full else []
    parts.append(text.summary(claims))
    parts.append(f"Every row and figure: {folder / 'report.html'}, or make validate FULL=1")
    return "\n\n".join(parts)


def _record(claim: Claim) -> dict[str, object]:
    left_out = ("figure", "title", "caption", "holds", "confirmed")
    record = {name: value for name, value in vars(claim).items() if name not in left_out}
    return record | {"verdict": claim.verdict, "as_recorded": claim.as_recorded}
