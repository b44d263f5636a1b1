"""Training, in legs of a few hundred steps that any worker can run for any stack of members.

A member's numbers depend on that member alone, never on its neighbours in the stack.
"""

from dataclasses import dataclass, replace

import numpy as np
from autograd import make_vjp

from refcft._base.parallel import keep_memory
from refcft.solvers.loss import loss
from refcft.solvers.mlp import MLP
from refcft.solvers.network import adam
from refcft.solvers.network.fused import Stack, losses
from refcft.solvers.nodes import Nodes
from refcft.solvers.recipe import Recipe
from refcft.solvers.tables import Array, Tables

LEG = 500  # steps between audits of the nodes
GAIN = 1e-8  # a smaller drop of the loss is no improvement
NODE_ERROR = 5e-9  # allowed in f / (1 + |f|) at an audit: half of what is promised
GRID_ERROR = 1e-9  # allowed in the loss, relatively, for the coarse grid
LINE_NODES = (12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
CIRCLE_NODES = (25, 33, 49, 65, 97, 129, 193)


@dataclass(frozen=True)
class Run:
    """A member of an ensemble. `weights` are the best so far, and they gave `loss`."""

    index: int
    weights: Array  # (correlators, parameters)
    anchors: Array  # the anchor values that it aims at
    loss: float = np.inf
    best_step: int = 0
    steps: int = 0
    stopped: str = ""  # 'patience', 'max_epochs', 'non_finite' or 'solved'; empty while it trains
    nodes: int = 0  # their number; 0 for direct evaluation
    coarse: bool = False  # whether its next leg may use the coarse grid
    losses: Array | None = None  # the loss before each step, if that is kept
    state: Array | None = None  # while it trains: the current weights and Adam's two moments


def more_nodes(count: int, tables: Tables, recipe: Recipe) -> int:
    """The next number of nodes to try; 0 when direct evaluation is the better way."""
    if recipe.evaluation == "direct" or recipe.activation == "relu":  # ReLU has kinks
        return 0
    ladder = CIRCLE_NODES if tables.periodic else LINE_NODES
    return next((n for n in ladder if count < n < len(tables.points)), 0)


@np.errstate(all="ignore")  # a member that overflows is reported as non_finite
def advance(runs: list[Run], tables: Tables, recipe: Recipe) -> list[Run]:
    """Train members that share their nodes and their grid for one leg.

    A member that fails an audit comes back as it went in, with more nodes or the whole grid.
    """
    keep_memory()
    mlp, count = MLP.of(recipe, tables.periodic), runs[0].nodes
    nodes = Nodes(count, tables.periodic, *np.sort(tables.points)[[0, -1]]) if count else None
    used = tables.coarse if runs[0].coarse and tables.coarse else tables
    stack = Stack(mlp, used, np.array([run.anchors for run in runs]), nodes)
    w, m, v = np.stack([np.asarray(run.state) for run in runs], axis=1)
    first, best = w.copy(), np.array([run.weights for run in runs])
    best_loss = np.array([run.loss for run in runs])
    best_step = np.array([run.best_step for run in runs])

    done = np.array([run.steps for run in runs])
    steps = done + np.arange(1, min(LEG, recipe.max_epochs - done.min()) + 1)[:, None]
    rates, epsilons = adam.constants(steps[..., None, None], recipe)
    history, ones = np.empty(steps.shape), np.ones(len(runs))
    differentiate = make_vjp(lambda w: losses(w, stack, []))
    for t, rate, epsilon, now in zip(steps, rates, epsilons, history, strict=True):
        gradient, now[:] = differentiate(w)
        for i in (now < best_loss - GAIN).nonzero()[0]:
            if t[i] <= min(best_step[i] + recipe.patience, recipe.max_epochs):
                best[i], best_loss[i], best_step[i] = w[i], now[i], t[i]
        adam.step(w, m, v, gradient(ones), rate, epsilon, recipe)

    nodes_fail, coarse_holds = _audit(np.array([first, w, best]), stack, nodes, tables)
    results, last_steps = [], np.minimum(best_step + recipe.patience, recipe.max_epochs)
    for i, (run, last) in enumerate(zip(runs, last_steps, strict=True)):
        if nodes_fail[i]:
            run = replace(run, nodes=more_nodes(count, tables, recipe), coarse=False)
        elif run.coarse and not coarse_holds[i]:
            run = replace(run, coarse=False)
        else:
            run = replace(run, weights=best[i].copy(), state=np.array([w[i], m[i], v[i]]))
            run = replace(run, loss=float(best_loss[i]), best_step=int(best_step[i]))
            run = replace(run, coarse=bool(coarse_holds[i]))
            run = _close_leg(run, history[: last - run.steps, i], mlp, tables, recipe)
        results.append(run)
    return results


def _audit(
    weights: Array, stack: Stack, nodes: Nodes | None, tables: Tables
) -> tuple[Array, Array]:
    """For each member: whether the nodes miss the network, and whether the coarse grid will do.

    `weights` holds those at the leg's start, at its end and at its best; all must pass.
    """
    no = np.zeros(len(stack.anchors), bool)
    if nodes is None:
        return no, no
    f, direct = stack.mlp(weights, nodes.points), stack.mlp(weights, nodes.probes)
    missed = abs(f @ nodes.carry(nodes.probes) - direct) > NODE_ERROR * (1 + abs(direct))
    if tables.coarse is None:
        return missed.any(axis=(0, 2, 3)), no
    whole, coarse = (
        loss(f @ nodes.carry(each.points), each, stack.anchors) for each in (tables, tables.coarse)
    )
    agree = abs(coarse - whole) <= GRID_ERROR * np.maximum(whole, GAIN)
    return missed.any(axis=(0, 2, 3)), agree.all(axis=0)


def _close_leg(run: Run, history: Array, mlp: MLP, tables: Tables, recipe: Recipe) -> Run:
    """Count the leg's steps, and stop the run if its time has come."""
    finite = np.isfinite(history)
    if not finite.all():
        history = history[: finite.argmin() + 1]
    run = replace(run, steps=run.steps + len(history))
    if run.losses is not None:
        run = replace(run, losses=np.concatenate([run.losses, history]))
    if not finite.all():
        stopped = "non_finite"
    elif run.steps >= run.best_step + recipe.patience:
        stopped = "patience"
    elif run.steps >= recipe.max_epochs:
        stopped = "max_epochs"
    else:
        return run
    direct_loss = float(loss(mlp(run.weights, tables.points), tables, run.anchors))
    return replace(run, loss=direct_loss, stopped=stopped, state=None)
