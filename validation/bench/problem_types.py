"""Each type of problem, for each network and step: a stack of 12 at width 64 on 25 nodes"""

from dataclasses import replace
from functools import partial

from refcft.oracles.cases import case
from refcft.problem import Problem
from refcft.solvers.network.ensemble import new_run
from refcft.solvers.network.train import LEG, advance
from refcft.solvers.recipe import Recipe
from refcft.solvers.tables import tabulate
from validation.bench import cpu_seconds

NETWORKS = 12  # which systems of one, two and three correlators all fill
CASES = "gff-boson ads2-contact ising2d-sees on-vector-s n4-sym circle-gff-boson".split()


def _step(problem: Problem) -> float:
    """Seconds for one step of one network."""
    recipe = Recipe()
    tables, members = tabulate(problem, recipe), NETWORKS // len(problem.correlators)
    runs = [replace(new_run(tables, recipe, 0, i), nodes=25, coarse=True) for i in range(members)]
    return cpu_seconds(partial(advance, runs, tables, recipe), repeats=5) / (NETWORKS * LEG)


def measure() -> dict[str, list]:
    """The table, as named columns."""
    problems = {name: case(name).problem for name in CASES}
    problems["the same with arcsinh"] = problems["circle-gff-boson"].but(output="arcsinh")
    seconds = [_step(problem) for problem in problems.values()]
    return {
        "problem": list(problems),
        "microseconds": [1e6 * x for x in seconds],
        "times the first": [x / seconds[0] for x in seconds],
    }
