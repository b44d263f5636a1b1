"""Proven windows and projections, from Python"""

from collections.abc import Callable
from functools import partial

import numpy as np

from refcft.oracles.cases import case
from refcft.positivity import bound, refine
from refcft.problem import Problem
from validation.bench import cpu_seconds
from validation.claims.positivity import (
    AT,
    ISING_FROM_TWO_OPERATORS,
    ONE_ANCHOR_IS_TOO_FEW,
    ising_problem,
)


def measure() -> dict[str, list]:
    """Each call makes its own tables of blocks, so none is helped by those before it."""
    ising, wide = case("minimal").problem, ONE_ANCHOR_IS_TOO_FEW
    light, heavy = (case("gff-boson", delta=delta).problem for delta in ("0.05", "5"))
    work: dict[str, Callable[[], object]] = {
        "M(3,4), one point": partial(bound, ising, "1/2"),
        "M(3,4), 9 points": partial(bound, ising, AT),
        "M(3,4), 99 points": partial(bound, ising, [f"{n}/100" for n in range(1, 100)]),
        "M(3,4), one point, 8 constraints": partial(bound, ising, "1/2", 8),
        "M(3,4), one point, 24 constraints": partial(bound, ising, "1/2", 24),
        "delta = 0.05, one point": partial(bound, light, "1/2"),
        "delta = 5, one point": partial(bound, heavy, "1/2"),
        "3d Ising, 2 operators, one point": partial(bound, ISING_FROM_TWO_OPERATORS, "1/2"),
        "3d Ising, its table below 7, one point": partial(bound, ising_problem("e"), "1/2"),
        "one unknown weight": partial(bound, Problem("1/8", 2, dim=2, operators={1: None})),
        "the Ising torus, 5 points": partial(bound, case("torus-ising").problem),
        "projection, narrow window, 9 points": partial(refine, ising, lambda z: 1 + z / 3, AT),
        "projection, wide window, 9 points": partial(refine, wide, lambda z: np.exp(8 * z**3), AT),
    }
    seconds = [round(cpu_seconds(call), 2) for call in work.values()]
    return {"work": list(work), "CPU seconds": seconds}
