"""Many runs of one problem, over any Executor.

The parent holds every live member and hands out stacks for one leg at a time. So finished members
leave at once, new ones take their place, and the last few still share all the workers.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from itertools import islice

import numpy as np

from refcft._base.parallel import workers
from refcft._base.streams import stream
from refcft.solvers.mlp import MLP
from refcft.solvers.network.train import Run, advance, more_nodes
from refcft.solvers.recipe import Recipe
from refcft.solvers.tables import Array, Tables

STACK_FLOATS = 200_000  # a stack's weights, activations and grid values should stay in cache


def new_run(
    tables: Tables,
    recipe: Recipe,
    seed: int,
    index: int,
    weights: Array | None = None,
    loss_history: bool = False,
) -> Run:
    """Member `index` before its first step. It draws uncertain anchors from their intervals."""
    mlp, random = MLP.of(recipe, tables.periodic), stream(seed, index)
    drawn = np.array([mlp.initial(random) for _ in tables.ansatz.low])
    anchors = tables.anchors + tables.anchor_errors * random.uniform(-1, 1, len(tables.anchors))
    w = drawn if weights is None else weights
    return Run(
        index,
        w,
        anchors,
        nodes=more_nodes(0, tables, recipe),
        losses=np.empty(0) if loss_history else None,
        state=np.array([w, 0 * w, 0 * w]),
    )


def train(
    start: Callable[[int], Run],
    indices: Sequence[int],
    tables: Tables,
    recipe: Recipe,
    jobs: int,
    executor: Executor | None,
    progress: Callable[[float, str], None],
) -> Iterator[Run]:
    """Train the member `start(index)` for each index, and yield each as soon as it stops."""
    if not indices:
        return
    jobs = min(jobs, len(indices))
    room = 2 * jobs * _stack_size(start(indices[0]), tables, recipe)
    unborn = map(start, indices)
    live: dict[int, Run] = {}
    busy: dict[Future[list[Run]], list[int]] = {}
    lengths: list[int] = []
    with workers(jobs, executor) as pool:
        while len(lengths) < len(indices):
            live.update((run.index, run) for run in islice(unborn, room - len(live)))
            while len(busy) < jobs:
                away = {index for stack in busy.values() for index in stack}
                ready = [run for index, run in live.items() if index not in away]
                if not ready:
                    break
                stack = _fullest_stack(ready, -(-len(live) // jobs), tables, recipe)
                busy[pool.submit(advance, stack, tables, recipe)] = [run.index for run in stack]
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                del busy[future]
                for run in future.result():
                    live[run.index] = run
                    if run.stopped:
                        lengths.append(run.steps)
                        yield live.pop(run.index)
            fraction = _fraction_done(lengths, list(live.values()), len(indices), recipe)
            progress(fraction, f"{len(lengths)} of {len(indices)} runs finished")


def _stack_size(run: Run, tables: Tables, recipe: Recipe) -> int:
    points = len(tables.points)
    activations = (run.nodes or points) * recipe.width * recipe.depth
    return max(1, STACK_FLOATS // (run.weights.size + len(run.weights) * (activations + points)))


def _fullest_stack(ready: list[Run], share: int, tables: Tables, recipe: Recipe) -> list[Run]:
    """Members with the commonest nodes and grid, since a full stack is the cheapest by member."""
    [(commonest, _)] = Counter((run.nodes, run.coarse) for run in ready).most_common(1)
    alike = [run for run in ready if (run.nodes, run.coarse) == commonest]
    return alike[: min(share, _stack_size(alike[0], tables, recipe))]


def _fraction_done(lengths: list[int], live: list[Run], total: int, recipe: Recipe) -> float:
    """Steps taken over steps expected, if a run is as likely to stop at one step as at another.

    The mean length of the finished runs would be too short, since the short ones finish first.
    """
    taken = sum(lengths) + sum(run.steps for run in live)
    typical = min(taken / len(lengths) if lengths else np.inf, recipe.max_epochs)
    left = sum(min(typical, recipe.max_epochs - run.steps) for run in live)
    return taken / (taken + left + typical * (total - len(lengths) - len(live)))
