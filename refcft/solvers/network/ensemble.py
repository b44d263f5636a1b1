"""Many runs of one problem, spread over workers.

The parent process holds every live member, and hands out stacks of them for one leg at a time. So
a finished member leaves at once, a new one takes its place, and the last few still share all the
workers.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from itertools import islice

import numpy as np

from refcft._base.parallel import Progress, workers
from refcft._base.streams import stream
from refcft._base.types import Array
from refcft.solvers.mlp import MLP
from refcft.solvers.network.train import advance, more_nodes
from refcft.solvers.recipe import Recipe
from refcft.solvers.run import Run
from refcft.solvers.tables import Tables

STACK_FLOATS = 150_000  # a stack's weights, activations and grid values should stay in the cache


def new_run(
    tables: Tables,
    recipe: Recipe,
    seed: int,
    index: int,
    weights: Array | None = None,
    loss_history: bool = False,
) -> Run:
    """Member `index` before its first step. It draws uncertain anchors from their intervals.

    weights: where to start, in place of random weights.
    """
    mlp, random = MLP.of(recipe, tables.periodic), stream(seed, index)
    drawn = np.array([mlp.initial(random) for _ in tables.ansatz.low])
    anchors = tables.anchors + tables.anchor_errors * random.uniform(-1, 1, len(tables.anchors))
    start = drawn if weights is None else weights
    return Run(
        index,
        start,
        anchors,
        nodes=more_nodes(0, tables, recipe),
        losses=np.empty(0) if loss_history else None,
        state=np.array([start, np.zeros_like(start), np.zeros_like(start)]),
    )


def train(
    start: Callable[[int], Run],
    indices: Sequence[int],
    tables: Tables,
    recipe: Recipe,
    jobs: int,
    executor: Executor | None,
    progress: Progress,
) -> Iterator[Run]:
    """Train the member `start(index)` for each index. Yield each after every one of its legs."""
    if not indices:
        return
    jobs = min(jobs, len(indices))
    most_live = 2 * jobs * _stack_size(start(indices[0]), tables, recipe)
    waiting = map(start, indices)
    live: dict[int, Run] = {}
    busy: dict[Future[list[Run]], list[int]] = {}  # the members that each worker has
    finished_lengths: list[int] = []

    with workers(jobs, executor, same_bits=True) as pool:
        while len(finished_lengths) < len(indices):
            for run in islice(waiting, most_live - len(live)):
                live[run.index] = run

            while len(busy) < jobs:
                away = {index for stack in busy.values() for index in stack}
                ready = [run for index, run in live.items() if index not in away]
                if not ready:
                    break
                stack = _fullest_stack(ready, math.ceil(len(live) / jobs), tables, recipe)
                busy[pool.submit(advance, stack, tables, recipe)] = [run.index for run in stack]

            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                del busy[future]
                for run in future.result():
                    live[run.index] = run
                    if run.stopped:
                        finished_lengths.append(live.pop(run.index).steps)
                    yield run

            fraction = _fraction_done(finished_lengths, list(live.values()), len(indices), recipe)
            progress(fraction, f"{len(finished_lengths)} of {len(indices)} runs finished")


def _stack_size(run: Run, tables: Tables, recipe: Recipe) -> int:
    """How many members like this one fit in a stack."""
    points = len(tables.coarse.points if run.coarse and tables.coarse else tables.points)
    activations = (run.nodes or points) * recipe.width * recipe.depth
    floats = run.weights.size + len(run.weights) * (activations + points)
    return max(1, STACK_FLOATS // floats)


def _fullest_stack(ready: list[Run], most: int, tables: Tables, recipe: Recipe) -> list[Run]:
    """Members with the commonest nodes and grid, since a full stack costs least for each."""
    [(commonest, _)] = Counter((run.nodes, run.coarse) for run in ready).most_common(1)
    alike = [run for run in ready if (run.nodes, run.coarse) == commonest]
    return alike[: min(most, _stack_size(alike[0], tables, recipe))]


def _fraction_done(lengths: list[int], live: list[Run], total: int, recipe: Recipe) -> float:
    """Steps taken over steps expected, if a run is as likely to stop at one step as at another.

    The mean length of the finished runs would be too short, since the short ones finish first.
    """
    taken = sum(lengths) + sum(run.steps for run in live)
    typical = min(taken / len(lengths), recipe.max_epochs) if lengths else recipe.max_epochs
    left_for_live = sum(min(typical, recipe.max_epochs - run.steps) for run in live)
    left_for_waiting = typical * (total - len(lengths) - len(live))
    return taken / (taken + left_for_live + left_for_waiting)
