"""One leg of training: a few hundred steps, which any worker can take for any stack of members.

A leg has three parts. The members take their steps, using the shortcuts of nodes and of the coarse
grid. Then an audit tests those shortcuts. A member that passes moves on; one that fails goes back
to where it was, and will repeat the leg with more care.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from refcft._base.types import Array
from refcft.solvers.loss import loss
from refcft.solvers.mlp import MLP
from refcft.solvers.network import adam
from refcft.solvers.network.stack import Stack
from refcft.solvers.nodes import Nodes
from refcft.solvers.recipe import LEAST_GAIN, Recipe
from refcft.solvers.run import Run
from refcft.solvers.tables import Tables

LEG = 500  # steps
NODE_ERROR = 5e-9  # allowed in f / (1 + |f|) at an audit: half of the 1e-8 that is aimed at
GRID_ERROR = 1e-9  # allowed in the loss, relatively, for the coarse grid
LINE_NODES = (12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
CIRCLE_NODES = (25, 33, 49, 65, 97, 129, 193)


class Audit(NamedTuple):
    """For each member: whether the nodes follow its network, and if the coarse grid will do."""

    nodes_pass: Array
    coarse_passes: Array


def more_nodes(count: int, tables: Tables, recipe: Recipe) -> int:
    """The next number of nodes to try, or 0 if the network must be run on the whole grid."""
    if recipe.evaluation == "direct" or recipe.activation == "relu":  # ReLU has kinks
        return 0
    for candidate in CIRCLE_NODES if tables.periodic else LINE_NODES:
        if count < candidate < len(tables.points):
            return candidate
    return 0


@np.errstate(all="ignore")  # a member that overflows is reported as non_finite
def advance(runs: list[Run], tables: Tables, recipe: Recipe) -> list[Run]:
    """The members after one more leg. They must all have the same `nodes` and `coarse`."""
    mlp, nodes = MLP.of(recipe, tables.periodic), None
    if runs[0].nodes:
        nodes = Nodes(runs[0].nodes, tables.periodic, tables.points.min(), tables.points.max())
    in_use = tables.coarse if runs[0].coarse and tables.coarse else tables

    stepped, histories = _take_steps(runs, mlp, nodes, in_use, recipe)
    audit = _audit(runs, stepped, mlp, nodes, tables)

    results = []
    for i, run in enumerate(runs):
        if not audit.nodes_pass[i]:
            results.append(replace(run, nodes=more_nodes(run.nodes, tables, recipe), coarse=False))
        elif run.coarse and not audit.coarse_passes[i]:
            results.append(replace(run, coarse=False))
        else:
            moved_on = replace(stepped[i], coarse=bool(audit.coarse_passes[i]))
            results.append(_stop_if_done(moved_on, histories[i], mlp, tables, recipe))
    return results


def _take_steps(
    runs: list[Run], mlp: MLP, nodes: Nodes | None, tables: Tables, recipe: Recipe
) -> tuple[list[Run], Array]:
    """The loop of plain.train. Gives the members, and their losses as (members, steps)."""
    state = np.stack([np.asarray(run.state) for run in runs], axis=1)
    weights, anchors = state[0], np.array([run.anchors for run in runs])
    if nodes is None:
        stack = Stack(mlp, weights, tables, anchors, tables.points, interpolation=None)
    else:
        interpolation = nodes.interpolation(tables.points)
        stack = Stack(mlp, weights, tables, anchors, nodes.points, interpolation)

    # The members may be of different ages, so each has its own step numbers and rates.
    ages = [run.steps for run in runs]
    length = min(LEG, recipe.max_epochs - min(ages))
    step_numbers = np.add.outer(np.arange(1, length + 1), ages)
    rates, epsilons = adam.constants(step_numbers[:, :, None, None], recipe)

    best_weights = [run.weights.copy() for run in runs]
    best_loss = [run.loss for run in runs]
    best_step = [run.best_step for run in runs]
    history = []
    for steps, rate, epsilon in zip(step_numbers.tolist(), rates, epsilons, strict=True):
        losses, gradient = stack.losses_and_gradient()
        history.append(losses.tolist())
        for i, value in enumerate(history[-1]):
            # A member that has stopped is carried to the end of the leg, but gains nothing.
            if value < best_loss[i] - LEAST_GAIN and steps[i] <= _last_step(best_step[i], recipe):
                best_weights[i][...] = weights[i]
                best_loss[i], best_step[i] = value, steps[i]
        adam.step(state, gradient, rate, epsilon, recipe)

    stepped = [
        replace(
            run,
            state=state[:, i].copy(),
            weights=best_weights[i],
            loss=best_loss[i],
            best_step=best_step[i],
        )
        for i, run in enumerate(runs)
    ]
    return stepped, np.transpose(history)


def _last_step(best_step: int, recipe: Recipe) -> int:
    """The step at which a member stops, unless it improves first."""
    return min(best_step + recipe.patience, recipe.max_epochs)


def _audit(
    before: list[Run], after: list[Run], mlp: MLP, nodes: Nodes | None, tables: Tables
) -> Audit:
    """Test both shortcuts on three sets of weights: at the start, at the end, and the best."""
    no = np.zeros(len(before), dtype=bool)
    if nodes is None:
        return Audit(nodes_pass=~no, coarse_passes=no)
    weights = np.array(
        [
            [np.asarray(run.state)[0] for run in before],
            [np.asarray(run.state)[0] for run in after],
            [run.weights for run in after],
        ]
    )

    f = mlp(weights, nodes.points)
    direct = mlp(weights, nodes.midpoints)
    interpolated = f @ nodes.interpolation(nodes.midpoints)
    is_missed = abs(interpolated - direct) > NODE_ERROR * (1 + abs(direct))
    nodes_pass = ~is_missed.any(axis=(0, 2, 3))
    if tables.coarse is None:
        return Audit(nodes_pass, coarse_passes=no)

    anchors = np.array([run.anchors for run in before])
    fine_loss = loss(f @ nodes.interpolation(tables.points), tables, anchors)
    coarse_loss = loss(f @ nodes.interpolation(tables.coarse.points), tables.coarse, anchors)
    agree = abs(coarse_loss - fine_loss) <= GRID_ERROR * np.maximum(fine_loss, LEAST_GAIN)
    return Audit(nodes_pass, coarse_passes=agree.all(axis=0))


def _stop_if_done(run: Run, history: Array, mlp: MLP, tables: Tables, recipe: Recipe) -> Run:
    """Count the steps that the member really took in this leg, and stop it if its time has come."""
    history = history[: _last_step(run.best_step, recipe) - run.steps]
    overflows = np.flatnonzero(~np.isfinite(history))
    if overflows.size:
        history = history[: overflows[0] + 1]
    run = replace(run, steps=run.steps + len(history))
    if run.losses is not None:
        run = replace(run, losses=np.concatenate([run.losses, history]))

    if overflows.size:
        stopped = "non_finite"
    elif run.steps >= run.best_step + recipe.patience:
        stopped = "patience"
    elif run.steps >= recipe.max_epochs:
        stopped = "max_epochs"
    else:
        return run
    # The loss that is reported takes no shortcut.
    exact_loss = float(loss(mlp(run.weights, tables.points), tables, run.anchors))
    return replace(run, loss=exact_loss, stopped=stopped, state=None)
