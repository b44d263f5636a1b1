"""The oracle in CPU seconds: the slowest of 5 single points, and 1,000 points (~ if scaled up)"""

from functools import partial
from typing import Any

import numpy as np

from refcft.oracles.cases import Case, case
from refcft.oracles.catalog import CATALOG
from validation.bench import cpu_seconds

SINGLE = ("1e-12", "0.37", "0.5", "0.83", "0.999999999999")
BUDGET = 2  # seconds, after which the rest of the 1,000 points are not run


def _thousand(chosen: Case, digits: int) -> str:
    batches = np.linspace(0.001, 0.999, 1000).reshape(4, 250).T
    spent = done = 0.0
    for batch in np.random.RandomState(0).permutation(batches):
        spent, done = spent + cpu_seconds(partial(chosen.G, batch, digits)), done + len(batch)
        if spent > BUDGET:
            break
    return f"{'~' * (done < 1000)}{spent * 1000 / done:.3g}"


def measure() -> dict[str, list[Any]]:
    cases = [
        case(name) for name, entry in CATALOG.items() if entry.formula and "printed" not in name
    ]
    columns: dict[str, list[Any]] = {"case": [each.name for each in cases]}
    for digits in (15, 50, 500):
        columns[f"{digits} digits: one"] = [
            round(max(cpu_seconds(partial(each.G, z, digits)) for z in SINGLE), 4) for each in cases
        ]
        columns[f"{digits}: 1,000"] = [_thousand(each, digits) for each in cases]
    return columns
