"""`reconstruct`: from a problem to a finished, stored result."""

import hashlib
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import fields, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from refcft._base.files import PathLike, read_json, write, write_csv, write_json
from refcft._base.inputs import Number, integer, rational, spell
from refcft._base.parallel import Progress, count_jobs
from refcft._base.streams import MAX_SEED
from refcft.formats import folder
from refcft.oracles.cases import Case
from refcft.oracles.catalog import CIRCLE_RECIPE, on_circle
from refcft.problem import Problem
from refcft.result import METHODS, Reconstruction
from refcft.solvers import minimum_norm
from refcft.solvers.network import ensemble
from refcft.solvers.network.train import Run
from refcft.solvers.nodes import Array
from refcft.solvers.recipe import LOSS_CUT, Recipe
from refcft.solvers.tables import ansatz, default_points, plot_points, tabulate

MAX_RUNS = 100_000
MAX_KEPT_FLOATS = 500_000_000  # weights, curves and loss histories of all runs: 4 GB


def reconstruct(
    subject: Problem | Case,
    at: Any = None,
    *,
    method: str = "network",
    unitary: bool = False,
    no_anchor: bool = False,
    num_runs: int = 10,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    output_dir: PathLike | None = None,
    shard: tuple[int, int] = (0, 1),
    merge: Iterable[PathLike] = (),
    weights: PathLike | None = None,
    loss_history: bool = False,
    progress: bool = False,
    **settings: Number,
) -> Reconstruction:
    """Find the correlator of a problem or a case, and report it at the points `at`.

    method: 'network' trains `num_runs` networks; 'kernel' and 'chebyshev' solve once.
    unitary: refine the estimate by positivity, and bound it.
    no_anchor: train with no anchor at all.
    jobs, executor: how many tasks to keep going, and where. Neither changes any number.
    output_dir: store the result there, and take up the runs that it already holds.
    shard: (i, n) trains only the runs whose index is i modulo n.
    merge: other result folders with the same settings, whose runs are taken in.
    weights: a JSON file whose `layers` every run starts from.
    settings: any fields of Recipe.
    """
    result = _prepare(subject, at, method, no_anchor, settings)
    problem, recipe = result.problem, result.recipe
    tables, jobs = tabulate(problem, recipe), count_jobs(jobs)
    seed, num_runs = integer(seed, "seed", 0, MAX_SEED), integer(num_runs, "num_runs", 1, MAX_RUNS)
    shards = integer(shard[1], "the number of shards", 1, num_runs)
    indices = range(integer(shard[0], "shard", 0, shards - 1), num_runs, shards)
    if method != "network":
        if weights or loss_history or shards > 1 or not problem.anchors:
            raise ValueError(
                f"method {method} needs an anchor, and has no weights, losses or shards"
            )
        indices, seed = range(1), 0
    first = None if weights is None else folder.flat_weights(read_json(weights), result, weights)
    start = partial(
        ensemble.new_run, tables, recipe, seed, weights=first, loss_history=loss_history
    )
    size = start(0).weights.size + len(result.z) + loss_history * recipe.max_epochs
    if len(indices) * size > MAX_KEPT_FLOATS:
        raise ValueError(f"{len(indices)} runs of this size would need over 4 GB; use shards")
    if unitary:
        from refcft import positivity

        positivity.require_positivity(problem, result.z)
        if method == "network":  # impossible inputs should fail now, and not after the training
            positivity.bound(problem, ["1/2"])

    digest = None if first is None else hashlib.sha256(first.astype("<f8").tobytes()).hexdigest()
    identity = folder.settings_of(result, seed=seed, weights=digest, loss_history=loss_history)
    target = None if output_dir is None else Path(output_dir)
    sources = [Path(merge)] if isinstance(merge, str | Path) else [Path(each) for each in merge]
    for source in sources:
        folder.require_same(source, identity)
    runs: dict[int, Run] = {}
    if target:
        folder.claim(target, identity)
        runs = {run.index: run for run in folder.load_runs(target, result)}

    def keep(new: Iterable[Run]) -> None:
        for run in new:
            if runs.setdefault(run.index, run) is run and target:
                folder.save_run(target, run, result)

    for source in sources:
        keep(folder.load_runs(source, result))
    missing = [index for index in indices if index not in runs]
    if method == "network":
        keep(ensemble.train(start, missing, tables, recipe, jobs, executor, Progress(progress)))
    elif missing:
        keep([minimum_norm.solve(tables, recipe, method)])
    result = replace(result, runs=[runs[index] for index in indices])
    if method != "network" and (loss := result.runs[0].loss) > LOSS_CUT:
        message = f"the loss is {loss:.2g}, so this G does not meet crossing and the anchors"
        warnings.warn(f"{message}; check the gap and the anchors", stacklevel=2)
    if unitary and result.kept:
        result = replace(result, refinement=positivity.refine(problem, result, result.z))
    if target:
        _publish(target, result)
    return result


def plane(line: Reconstruction, radii: Sequence[Number], **options: Any) -> list[Reconstruction]:
    """Solve on concentric circles, each anchored on the line solution at z = 1/2 - radius.

    `options` go to `reconstruct`. Each circle gets a folder in `output_dir`, named for its radius
    and its anchor, since more runs on the line move the anchor.
    """
    problems, target = circles(line.problem, radii), options.pop("output_dir", None)
    results = []
    for radius, problem in zip(map(rational, radii), problems, strict=True):
        G = float((line.refinement or line)(np.array([0.5 - float(radius)]))[0])
        name = f"radius-{spell(radius).replace('/', '_')}-anchor-{G!r}"
        problem = problem.but(anchors={1: G}, output="log" if G > 1 else "arcsinh")
        # On a wide circle H is tiny at the anchor, and (2.6) would not notice even a miss of 100%.
        weight = max(Recipe().anchor_weight, 1 / max((G - 1) ** 2, 1e-12))
        common: Any = {"method": line.method, "anchor_weight": weight, **CIRCLE_RECIPE, **options}
        results.append(reconstruct(problem, output_dir=target and Path(target, name), **common))
    if target:
        from refcft.plots import png, reconstruction

        write(Path(target, "plane.png"), png(reconstruction.plane(results)))
    return results


def circles(problem: Problem, radii: Sequence[Number]) -> list[Problem]:
    """The problem on each circle, as yet with no anchor."""
    if not problem.is_identical or problem.low != "1":
        raise ValueError("circles need a problem on the line with identical operators and L = 1")
    if isinstance(radii, str) or not 1 <= len(radii) <= 100:
        raise ValueError("radii must be a list of 1 to 100 numbers")
    setup = dict(delta=problem.delta, gap=problem.gap)
    return [Problem(**on_circle(setup, rational(radius, "radius"))) for radius in radii]


def _prepare(
    subject: Problem | Case, at: Any, method: str, no_anchor: bool, settings: dict[str, Any]
) -> Reconstruction:
    """A result with no runs yet. Whatever is wrong with the problem is refused here."""
    if not isinstance(subject, Problem | Case):
        raise ValueError(f"{subject!r:.60} is not a problem; give a Problem or case('name')")
    if method not in METHODS:
        raise ValueError(f"method = {method!r} is unknown; use one of {', '.join(METHODS)}")
    for name in settings.keys() - {setting.name for setting in fields(Recipe)}:
        raise ValueError(f"there is no setting {name!r}; see the fields of Recipe")
    named = subject if isinstance(subject, Case) else None
    problem = subject.problem if isinstance(subject, Case) else subject
    recipe = replace(Recipe(**named.entry.recipe) if named else Recipe(), **settings)
    if no_anchor:
        partner = [each.but(anchors=()) for each in problem.partners]
        problem = problem.but(anchors=(), partner=partner)
    elif not any(each.anchors for each in problem.correlators):
        raise ValueError("there is no anchor; give one (--anchor 0.3=VALUE), or say --no-anchor")
    if problem.low == "1" and any(h.value < problem.gap for h, _, _ in problem.operators):
        raise ValueError("an operator lies below the gap but not in L(z); add its terms to --low")
    asked = default_points(problem) if at is None else np.array(at, object).ravel()
    integer(len(asked), "the number of points", 1, 100_000)
    z = np.array([float(problem.point(x)) for x in asked])
    ansatz(problem, z)  # refuses points at which G would overflow

    _advise(problem, recipe, z)
    return Reconstruction(problem, recipe, method, [], z, named)


def _advise(problem: Problem, recipe: Recipe, z: Array) -> None:
    """Warn of inputs that are allowed, but will not do what the user hopes."""

    def warn(message: str) -> None:
        warnings.warn(message, stacklevel=5)

    for (at, G), (other, other_G) in combinations(problem.anchors, 2):
        if at == other and abs(G.value - other_G.value) > G.error + other_G.error:
            raise ValueError(f"there are two different anchors at {spell(at)}; keep one")
        if not problem.partners and abs(problem.mirror(at) - other) < 1e-15:
            weight, source = (
                problem.value(np, f, float(at)) for f in (problem.weight, problem.source)
            )
            warn(
                f"the anchors at {float(at):g} and {float(other):g} should say the same thing: "
                f"crossing gives {weight * float(other_G.value) + source:.8g} for the "
                f"first, which is {float(G.value):.8g}; move one to learn more"
            )
    both = np.array([z, 1 - z])
    outside = ((both < recipe.z_min - 1e-12) | (both > recipe.z_max + 1e-12)).all(axis=0)
    if problem.radius is None and outside.any():
        warn(f"z = {z[outside][0]:g} is an extrapolation; widen the grid with z_min and z_max")


def _publish(target: Path, result: Reconstruction) -> None:
    """The files that are derived from the runs, and are written again each time."""
    from refcft.plots import png, reconstruction

    write_json(target / folder.SUMMARY, result.summary() | {"loss_cut": result.recipe.loss_cut})
    (target / folder.WINDOW).unlink(missing_ok=True)
    if not result.kept:
        return
    z = plot_points(result.problem, result.recipe)
    curves = result.curves(z)
    columns = {"z" if result.problem.radius is None else "alpha_over_pi": z, "G": curves.mean(0)}
    if result.method == "network":
        columns["spread"] = curves.std(axis=0)
    if result.problem.partners:
        columns["partner"] = result(z, 1)
    if result.refinement:
        columns |= {"G": result.refinement(z), "unrefined": columns["G"]}
        write(target / folder.WINDOW, png(reconstruction.window(result)))
    write_csv(target / folder.CURVE, columns)
    write(target / folder.FIGURE, png(reconstruction.three_panels(result)))
