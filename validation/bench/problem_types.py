"""Each type of problem, for each network and step: a stack of 16 at width 64 on 25 nodes"""

from dataclasses import replace
from functools import partial
from typing import Any

from refcft.oracles.cases import case
from refcft.solvers.network.ensemble import new_run
from refcft.solvers.network.train import LEG, advance
from refcft.solvers.recipe import Recipe
from refcft.solvers.tables import tabulate
from validation.bench import cpu_seconds


def measure() -> dict[str, list[Any]]:
    names = "gff-boson", "ads2-contact", "ising2d-sees", "n4-sym", "circle-gff-boson"
    problems = {name: case(name).problem for name in names}
    problems["the same with arcsinh"] = problems[names[-1]].but(output="arcsinh")
    recipe, seconds = Recipe(), []
    for problem in problems.values():
        tables, members = tabulate(problem, recipe), 16 // len(problem.correlators)
        runs = [
            replace(new_run(tables, recipe, 0, i), nodes=25, coarse=True) for i in range(members)
        ]
        seconds.append(cpu_seconds(partial(advance, runs, tables, recipe), 3) / (16 * LEG))
    return {
        "problem": list(problems),
        "microseconds": [1e6 * x for x in seconds],
        "times the first": [x / seconds[0] for x in seconds],
    }
