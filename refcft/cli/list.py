from argparse import ArgumentParser, Namespace

from refcft._base.text import table
from refcft.cli.report import Report
from refcft.oracles.cases import case
from refcft.oracles.catalog import CATALOG


def configure(parser: ArgumentParser) -> None:
    """There are no options."""


def run(args: Namespace) -> Report:
    cases = [
        {
            "name": name,
            "parameters": entry.parameters,
            "equation": entry.equation,
            "formula": "approximate" if entry.error else "exact" if entry.formula else "none",
            "summary": entry.summary,
            "problem": case(name).unanchored.describe(),
        }
        for name, entry in CATALOG.items()
    ]
    columns: dict[str, list] = {
        "case": list(CATALOG),
        "parameters": [" ".join(map("=".join, e.parameters.items())) for e in CATALOG.values()],
        **{key: [row[key] for row in cases] for key in ("equation", "formula", "summary")},
    }
    return Report({"cases": cases}, table(columns))
