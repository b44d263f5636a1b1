"""A problem on its training grid: arrays, which are all that the loss and the workers see."""

from dataclasses import dataclass, replace

import numpy as np

from refcft.problem import Problem
from refcft.solvers.nodes import Array, Nodes
from refcft.solvers.recipe import Recipe

COARSE_POINTS = 129


@dataclass(frozen=True)
class Ansatz:
    """The known parts of G = low + prefactor * output(f), each of shape (correlators, points)."""

    low: Array
    prefactor: Array
    output: str


@dataclass(frozen=True)
class Tables:
    points: Array  # the N grid points, then their N mirror images, then the anchors
    periodic: bool  # whether a point is an angle alpha / pi
    ansatz: Ansatz
    measure: Array  # (N,): the mean over the grid is the sum with these weights
    weight: Array  # (N,)
    source: Array  # (N,)
    anchors: Array  # (anchors,): the values of G
    anchor_errors: Array  # (anchors,)
    anchor_weights: Array  # (correlators, anchors): lambda where the anchor is that correlator's
    coarse: "Tables | None" = None  # the same on fewer points, for a smooth summand


def grid(problem: Problem, recipe: Recipe) -> Array:
    """Equally spaced points: from z_min to z_max, or once around the circle."""
    if problem.radius is None:
        return np.linspace(recipe.z_min, recipe.z_max, recipe.n_points)
    return np.linspace(0, 2, recipe.n_points, endpoint=False)


def default_points(problem: Problem) -> Array:
    """Where a result is reported if no points are asked for."""
    return np.arange(1, 10) / 10 if problem.radius is None else np.arange(8) / 4


def plot_points(problem: Problem, recipe: Recipe) -> Array:
    """Where a result is drawn and compared: 90 points over the range of the grid."""
    return grid(problem, replace(recipe, n_points=90))


def ansatz(problem: Problem, points: Array) -> Ansatz:
    low = np.array([_table(each, each.low, points) for each in problem.correlators])
    prefactor = np.array([_table(each, each.prefactor, points) for each in problem.correlators])
    return Ansatz(low, prefactor, problem.output)


def tabulate(problem: Problem, recipe: Recipe) -> Tables:
    """The tables on the grid, with a coarse copy if the grid is fine.

    The mean of a smooth function over the grid is the mean of its interpolant, and that is a
    weighted sum over the interpolation nodes.
    """
    z = grid(problem, recipe)
    tables = _tabulate(problem, recipe, z, np.full(len(z), 1 / len(z)))
    for each in problem.correlators:
        for at, G in each.anchors:
            known = ansatz(each, np.array([float(at)]))
            H, prefactor = float(G.value) - known.low[0, 0], known.prefactor[0, 0]
            if prefactor == 0 or (problem.output == "log" and H * prefactor <= 0):
                raise ValueError(
                    f"no f meets the anchor at {float(at):g}, where G - L = {H:g} and the "
                    f"prefactor is {prefactor:g}; change the prefactor or the output"
                )
    if len(z) < 2 * COARSE_POINTS:
        return tables
    nodes = Nodes(COARSE_POINTS, tables.periodic, z[0], z[-1])
    measure = nodes.analysis() @ nodes.basis(z).mean(axis=0)
    return replace(tables, coarse=_tabulate(problem, recipe, nodes.points, measure))


def _tabulate(problem: Problem, recipe: Recipe, z: Array, measure: Array) -> Tables:
    anchors = [anchor for each in problem.correlators for anchor in each.anchors]
    owners = [i for i, each in enumerate(problem.correlators) for _ in each.anchors]
    points = np.concatenate([z, problem.mirror(z), [float(anchor.at) for anchor in anchors]])
    return Tables(
        points=points,
        periodic=problem.radius is not None,
        ansatz=ansatz(problem, points),
        measure=measure,
        weight=_table(problem, problem.weight, z),
        source=_table(problem, problem.source, z),
        anchors=np.array([float(anchor.G.value) for anchor in anchors]),
        anchor_errors=np.array([float(anchor.G.error) for anchor in anchors]),
        anchor_weights=recipe.anchor_weight * np.eye(len(problem.correlators))[:, owners],
    )


def _table(problem: Problem, formula: str, points: Array) -> Array:
    with np.errstate(all="ignore"):
        values = problem.value(np, formula, points) + np.zeros_like(points)
    bad = ~np.isfinite(values) | (values.imag != 0)
    if bad.any():
        raise ValueError(
            f"{formula!r:.80} is not a finite real float64 at {points[bad][0]:.6g}; "
            "change it, or keep the grid and the points farther from 0 and 1"
        )
    return values.real
