"""The spectral method from Python, with its error bar, and as a share of a default training"""

from collections.abc import Callable
from functools import partial

import numpy as np

from refcft.oracles.cases import case
from refcft.problem import Problem
from refcft.solve import reconstruct
from validation.bench import cpu_seconds


def _solve(problem: Problem, at: object = None) -> None:
    assert reconstruct(problem, at, method="spectral").error is not None


def _scan() -> None:
    for delta in np.linspace(0.2, 2.5, 1000):
        anchor = 1 + 0.3 ** (2 * delta) + (3 / 7) ** (2 * delta)
        _solve(Problem(delta, 2 * delta, {"0.3": anchor}))


def measure() -> dict[str, list]:
    """The table, as named columns."""
    minimal = case("minimal", m=9).problem
    ising = Problem("0.518149", 3, dim=3, operators={"1.41263": "1.1064", "3,2": "0.28364"})
    steps = np.linspace(-0.4, 0.4, 100)
    work: dict[str, Callable[[], None]] = {
        "one correlator": partial(_solve, minimal),
        "the same at 100,000 points": partial(_solve, minimal, np.linspace(0.01, 0.99, 100_000)),
        "thermal": partial(_solve, case("thermal-gff", delta="0.9").problem),
        "with logarithms": partial(_solve, case("ads2-bubble").problem),
        "a torus": partial(_solve, case("torus-boson", r2=5).problem),
        "an O(7) system": partial(_solve, case("on-vector-s", n=7).problem),
        "from two operators": partial(_solve, ising),
        "a 100 x 100 map of the plane": partial(_solve, minimal, 0.5 + steps + 1j * steps[:, None]),
    }
    seconds = {name: cpu_seconds(each, repeats=3) for name, each in work.items()}
    seconds["a scan of 1,000 problems"] = cpu_seconds(_scan)
    training = cpu_seconds(partial(reconstruct, minimal, jobs=1))
    seconds["the default training of the first"] = training
    return {
        "work": list(seconds),
        "seconds": list(seconds.values()),
        "percent of that training": [100 * x / training for x in seconds.values()],
    }
