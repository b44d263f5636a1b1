"""Proven windows and projections, from Python, each with no tables in store"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from refcft.oracles.cases import case
from refcft.positivity import bernstein, blocks, bound, refine, verify
from validation.bench import cpu_seconds
from validation.claims.positivity import AT, ising_problem
from validation.unitary import CORRELATORS


def measure() -> dict[str, list[Any]]:
    ising, wide = case("minimal").problem, CORRELATORS["spin x boson 23/8"].problem()
    work: dict[str, Callable[[], object]] = {
        "M(3,4), one point": partial(bound, ising, ["1/2"]),
        "M(3,4), 9 points": partial(bound, ising, AT),
        "M(3,4), 99 points": partial(bound, ising, [f"{n}/100" for n in range(1, 100)]),
        "M(3,4), one point, 8 constraints": partial(bound, ising, ["1/2"], 8),
        "M(3,4), one point, 24 constraints": partial(bound, ising, ["1/2"], 24),
        "delta = 0.05, one point": partial(bound, CORRELATORS["boson 0.05"].problem(), ["1/2"]),
        "delta = 5, one point": partial(bound, CORRELATORS["boson 5"].problem(), ["1/2"]),
        "3d Ising, 11 operators, one point": partial(bound, ising_problem("e"), ["1/2"]),
        "projection, narrow window, 9 points": partial(refine, ising, lambda z: 1 + z / 3, AT),
        "projection, wide window, 9 points": partial(refine, wide, lambda z: np.exp(8 * z**3), AT),
    }
    return {"work": list(work), "CPU seconds": [round(_cold(call), 2) for call in work.values()]}


def _cold(work: Callable[[], object]) -> float:
    for cached in (blocks.polynomial, blocks._series, bernstein._from_values, verify):
        cached.cache_clear()
    return cpu_seconds(work)
