"""The correlators that finished runs stand for, at any points."""

from collections.abc import Sequence

import numpy as np

from refcft import crossing
from refcft._base.types import Array
from refcft.problem import Problem
from refcft.solvers.loss import remainder
from refcft.solvers.minimum_norm import series
from refcft.solvers.mlp import MLP
from refcft.solvers.recipe import Recipe
from refcft.solvers.run import Run
from refcft.solvers.tables import ansatz

PAPER_RANGE = 0.9  # the paper reads its networks up to here


def outputs(problem: Problem, recipe: Recipe, run: Run, points: Array) -> Array:
    """f of one run, of shape (correlators, points)."""
    periodic = problem.radius is not None
    if run.steps == 0:  # a direct solver's
        return series(run.weights, points, periodic)
    return MLP.of(recipe, periodic)(run.weights, points)


def split(
    problem: Problem, recipe: Recipe, runs: Sequence[Run], points: Array
) -> tuple[Array, Array]:
    """L, of shape (correlators, points), and each run's H, of shape (runs, correlators, points)."""
    known = ansatz(problem, points)
    H = [remainder(outputs(problem, recipe, run, points), known) for run in runs]
    return known.low, np.reshape(H, (len(runs), *known.low.shape))


def curves(problem: Problem, recipe: Recipe, runs: Sequence[Run], points: Array) -> Array:
    """G of each run, of shape (runs, correlators, points).

    Beyond the end of the grid a run is barely constrained. There G comes from crossing instead.
    """
    beyond = (points > max(recipe.z_max, PAPER_RANGE)) & (problem.radius is None)
    low, H = split(problem, recipe, runs, np.where(beyond, 1 - points, points))
    G = low + H
    weights, sources = crossing.tabulated(problem, points[beyond])
    G[..., beyond] = np.einsum("ijp,rjp->rip", weights, G[..., beyond]) + sources
    return G
