"""refcft list: the catalogue of cases."""

from argparse import ArgumentParser, Namespace

from refcft._base.files import Json
from refcft._base.text import table
from refcft.cli.report import Report
from refcft.oracles.cases import case
from refcft.oracles.catalog import CATALOG, NOT_IN_PAPER, Entry


def configure(parser: ArgumentParser) -> None:
    """There are no options."""


def run(args: Namespace) -> Report:
    """A row for each case. The JSON adds each one's problem, without its anchors."""
    rows = [_row(name, entry) for name, entry in CATALOG.items()]
    columns = {
        "case": list(CATALOG),
        "parameters": [_settings(row["parameters"]) for row in rows],
        "equation": [row["equation"] for row in rows],
        "formula": [row["formula"] for row in rows],
        "off the line": ["yes" if row["off_line"] else "no" for row in rows],
        "summary": [row["summary"] for row in rows],
    }
    if args.json:
        for row in rows:
            row["problem"] = case(row["name"]).unanchored.describe()
    return Report({"cases": rows}, table(columns))


def _row(name: str, entry: Entry) -> Json:
    return {
        "name": name,
        "parameters": entry.parameters,
        "equation": entry.equation,
        "from_paper": entry.equation != NOT_IN_PAPER,
        "formula": _accuracy(entry),
        "off_line": entry.off_line,
        "partners": entry.partners,
        "summary": entry.summary,
    }


def _accuracy(entry: Entry) -> str:
    if entry.formula is None:
        return "none"
    return "approximate" if entry.error else "exact"


def _settings(parameters: dict[str, str]) -> str:
    return " ".join(f"{name}={value}" for name, value in parameters.items())
