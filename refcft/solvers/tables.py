"""A problem on its training grid. These arrays are all that the loss and the workers see."""

from dataclasses import dataclass, replace

import numpy as np

from refcft import crossing
from refcft._base.types import Array
from refcft.problem import Problem
from refcft.solvers.known import low_terms
from refcft.solvers.nodes import Nodes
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
    """Everything that is known, at the points that the loss needs. The grid has N points.

    points: the grid, then its N mirror images, then the points of all anchors.
    periodic: whether a point is an angle alpha / pi.
    ansatz: at those points.
    measure: (N,). The mean over the grid is the sum with these weights.
    left_sides: for each equation of crossing, the index of the correlator on its left.
    weight: (equations, correlators, N), the crossing matrix.
    source: (equations, N).
    anchors, anchor_errors: (anchors,), the values of G and their stated uncertainties.
    anchor_weights: (correlators, anchors). It is lambda where the anchor is that correlator's.
    coarse: the same tables on fewer points, which serve if the loss is a mean of smooth terms.
    """

    points: Array
    periodic: bool
    ansatz: Ansatz
    measure: Array
    left_sides: list[int]
    weight: Array
    source: Array
    anchors: Array
    anchor_errors: Array
    anchor_weights: Array
    coarse: "Tables | None" = None


def grid(problem: Problem, recipe: Recipe) -> Array:
    """Equally spaced points: from z_min to z_max, or once around the circle."""
    if problem.radius is None:
        return np.linspace(recipe.z_min, recipe.z_max, recipe.n_points)
    return np.linspace(0, 2, recipe.n_points, endpoint=False)


def ansatz(problem: Problem, points: Array) -> Ansatz:
    """The known parts of each correlator at these points.

    >>> ansatz(Problem(delta=1, gap=2), np.array([0.5])).prefactor.tolist()
    [[1.0]]
    """
    low, prefactor = [], []
    for each in problem.correlators:
        low.append(low_terms(each, points))
        with np.errstate(all="ignore"):  # whatever is not finite is refused
            values = each.value(np, each.prefactor, points)
        prefactor.append(crossing.real_values(values, points, f"prefactor = {each.prefactor!r}"))
    return Ansatz(np.array(low), np.array(prefactor), problem.output)


def tabulate(problem: Problem, recipe: Recipe) -> Tables:
    """The tables on the recipe's grid, with a coarse copy if that grid is fine.

    >>> tabulate(Problem(delta=1, gap=2, anchors={"0.3": "1.27"}), Recipe()).points.shape
    (2001,)
    """
    z = grid(problem, recipe)
    tables = _on_grid(problem, recipe, z, measure=np.full(len(z), 1 / len(z)))
    if len(z) < 2 * COARSE_POINTS:
        return tables

    # The mean of a smooth function over the grid is the mean of its interpolant. That is linear in
    # the values at the nodes, and so is a weighted sum over them.
    nodes = Nodes(COARSE_POINTS, tables.periodic, z[0], z[-1])
    measure = nodes.to_coefficients() @ nodes.basis(z).mean(axis=0)
    return replace(tables, coarse=_on_grid(problem, recipe, nodes.points, measure))


def _on_grid(problem: Problem, recipe: Recipe, z: Array, measure: Array) -> Tables:
    anchors = [anchor for each in problem.correlators for anchor in each.anchors]
    owners = [index for index, each in enumerate(problem.correlators) for _ in each.anchors]
    values = np.array([float(anchor.G.value) for anchor in anchors])
    points = np.concatenate([z, problem.mirror(z), [float(anchor.at) for anchor in anchors]])
    known = ansatz(problem, points)

    at_anchors = owners, 2 * len(z) + np.arange(len(anchors))
    H = values - known.low[at_anchors]
    _require_reachable(problem, points[2 * len(z) :], H, known.prefactor[at_anchors])
    anchor_weights = recipe.anchor_weight * np.eye(len(problem.correlators))[:, owners]
    if problem.radius is not None and len(anchors) > 1 and H.all():
        # Around a circle H spans many powers of ten, so equal relative misses must count the same.
        anchor_weights *= (abs(H).min() / H) ** 2

    rows = crossing.independent_rows(problem)
    weight, source = crossing.tabulated(problem, z)
    return Tables(
        points=points,
        periodic=problem.radius is not None,
        ansatz=known,
        measure=measure,
        left_sides=rows,
        weight=weight[rows],
        source=source[rows],
        anchors=values,
        anchor_errors=np.array([float(anchor.G.error) for anchor in anchors]),
        anchor_weights=anchor_weights,
    )


def _require_reachable(problem: Problem, points: Array, H: Array, prefactors: Array) -> None:
    """Refuse an anchor that no output of the network could meet."""
    for at, remainder, prefactor in zip(points, H, prefactors, strict=True):
        wrong_sign = problem.output == "log" and remainder * prefactor <= 0
        if prefactor == 0 or wrong_sign:
            raise ValueError(
                f"no f meets the anchor at {at:g}, where G - L = {remainder:g} and the "
                f"prefactor is {prefactor:g}; change the prefactor or the output"
            )
