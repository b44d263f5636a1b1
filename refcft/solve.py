"""`reconstruct` and `plane`: check the request, solve it, and store the result."""

import hashlib
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import fields, replace
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from refcft import crossing, modular
from refcft._base.files import FIGURE_FORMATS, PathLike, read_json
from refcft._base.inputs import Number, integer, one_of, rational, spell
from refcft._base.parallel import Progress, count_jobs
from refcft._base.streams import MAX_SEED
from refcft._base.text import supported
from refcft._base.types import Array
from refcft.formats.folder import Folder, circle_folder, publish_circles
from refcft.formats.run_file import network_weights
from refcft.oracles.cases import Case
from refcft.oracles.catalog import CIRCLE_RECIPE, on_circle
from refcft.problem import Problem
from refcft.result import Reconstruction
from refcft.settings import METHODS, Settings
from refcft.solvers import minimum_norm
from refcft.solvers.curves import curves
from refcft.solvers.known import low_terms, require_operators_in_low
from refcft.solvers.network import ensemble
from refcft.solvers.recipe import Recipe
from refcft.solvers.run import Run

MAX_RUNS = 100_000
MAX_POINTS = 100_000
MAX_RADII = 100
MAX_KEPT_FLOATS = 500_000_000  # weights, curves and loss histories of all runs: 4 GB
USUAL_ANCHOR = "0.3"
HALF = Fraction(1, 2)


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
    figure_format: str = "png",
    shard: tuple[int, int] = (0, 1),
    merge: Iterable[PathLike] = (),
    weights: PathLike | None = None,
    loss_history: bool = False,
    progress: bool = False,
    known: Problem | None = None,
    **recipe: Number,
) -> Reconstruction:
    """Find the correlator of a problem or a case, with its error.

    at: a point, or any array of them, at which to report it. By default there are a few. Only the
        spectral method takes points off the line: a complex z, or text such as '0.2:0.9'.
    method: 'network' trains `num_runs` networks, as the paper does. 'kernel' and 'chebyshev' solve
        its loss directly. 'spectral' is our own: it is the quickest, and usually the best.
    unitary: refine the estimate by positivity, and prove a window for it.
    no_anchor: leave the anchors out.
    seed: with its index, this fixes every number of a run.
    jobs, executor: how many tasks to keep going, and where. Neither changes any number.
    output_dir: store the result there, and take up the runs that it already holds.
    figure_format: 'png' or 'pdf', for the figure in that folder.
    shard: (i, n) trains only the runs whose index is i modulo n.
    merge: other result folders with the same settings, whose runs are taken in.
    weights: a JSON file whose `layers` every run starts from.
    loss_history: keep each run's loss at every step.
    progress: write the time that is left to stderr.
    known: what is really known, if the subject's anchors are only estimates. The error is from it.
    recipe: any fields of Recipe, such as max_epochs=5000.

    >>> problem = Problem(delta="1/4", gap="1/2", anchors={"0.3": "2.2023762"})
    >>> result = reconstruct(problem, at=[0.1, 0.5], method="spectral")
    >>> result.G.round(3).tolist(), bool(result.error.max() < 0.02)
    ([1.65, 2.707], True)
    """
    settings = _settings(subject, method, no_anchor, known, recipe)
    z, zbar = _points(settings, at)
    indices = _indices(num_runs, shard)
    is_sharded = indices.step > 1
    if method == "network":
        seed = integer(seed, "seed", 0, MAX_SEED)
        settings = replace(settings, seed=seed, loss_history=bool(loss_history))
    elif weights or loss_history or is_sharded:
        raise ValueError(f"method {method} trains nothing, so it has no weights, losses or shards")
    else:
        indices = range(1)
    one_of(figure_format, "figure_format", FIGURE_FORMATS)

    if not no_anchor:
        settings = _with_an_anchor(settings)
    start = None
    if weights is not None:
        start = network_weights(read_json(weights), settings, weights)
        settings = replace(settings, start=hashlib.sha256(start.astype("<f8").data).hexdigest())
    jobs = count_jobs(jobs)
    _require_possible(settings, z, zbar, len(indices), unitary)

    # Nothing has been written so far, so bad input leaves no trace.
    paths = [merge] if isinstance(merge, str | Path) else merge
    sources = [Folder(path) for path in paths]
    for source in sources:
        source.require(settings)
    folder = None if output_dir is None else Folder.claim(output_dir, settings)

    runs = _stored_runs(folder, sources)
    missing = [index for index in indices if index not in runs]
    try:
        for run in _solve(settings, missing, start, folder, jobs, executor, Progress(progress)):
            if folder:
                folder.save(run)
            if run.stopped:
                runs[run.index] = run
    finally:
        if folder:
            folder.checkpoint()  # so that an interruption loses nothing

    result = Reconstruction(settings, [runs[index] for index in indices], z, zbar)
    if unitary and result.kept:
        from refcft.positivity import refine

        result = replace(result, refinement=refine(settings.problem, result, z))
    if folder:
        folder.publish(result, figure_format)
    return result


def plane(line: Reconstruction, radii: Sequence[Number], **options: Any) -> list[Reconstruction]:
    """Go on from the line to circles about z = 1/2, as in section 12. Gives a result for each.

    Each circle is anchored on the line's result at the two points where it meets the line. The line
    does not fix the plane, and the errors of the circles allow for that.

    options: as for `reconstruct`. Each circle gets its own folder in `output_dir`.

    >>> from refcft import case
    >>> line = reconstruct(case("gff-boson"), method="spectral")
    >>> [circle] = plane(line, ["0.2"], at=[1])
    >>> bool(abs(circle.G[0] - line(0.3)) < 1e-12)
    True
    """
    output_dir = options.pop("output_dir", None)
    known = line.settings.known or line.problem
    results = []
    for circle in circles(known, radii):
        radius = circle.radius
        assert radius is not None
        near, far = line([float(HALF - radius), float(HALF + radius)]).tolist()
        circle = circle.but(anchors={1: near, 0: far})
        H_near, H_far = np.array([near, far]) - low_terms(circle, np.array([1.0, 0.0]))
        if min(H_near, H_far) <= 0:  # then it has no logarithm
            circle = circle.but(output="arcsinh")

        # On a wide circle H is tiny at the anchor, and (2.6) would not notice even a miss of 100%.
        anchor_weight = max(Recipe().anchor_weight, 1 / max(H_near**2, 1e-12))
        usual: dict[str, Any] = {"method": line.method, "anchor_weight": anchor_weight}
        if output_dir is not None:
            usual["output_dir"] = circle_folder(output_dir, spell(radius), [near, far])
        usual |= CIRCLE_RECIPE | options
        results.append(reconstruct(circle, known=known, **usual))
    if output_dir is not None:
        publish_circles(output_dir, results, options.get("figure_format", "png"))
    return results


def circles(problem: Problem, radii: Sequence[Number]) -> list[Problem]:
    """The problem on each circle, with no anchors yet. Refuses a problem that has no circles."""
    if not problem.is_identical or problem.low != "1":
        raise ValueError("circles need a problem on the line with identical operators and L = 1")
    if isinstance(radii, str) or not 1 <= len(radii) <= MAX_RADII:
        raise ValueError(f"radii must be a list of 1 to {MAX_RADII} numbers")
    setup: dict[str, Any] = {"delta": problem.delta, "gap": problem.gap, "kind": problem.kind}
    if problem.dim is not None:
        setup |= {"dim": problem.dim, "operators": problem.operators}
    elif problem.operators:  # an SL(2) block says nothing off the line, except where G begins
        setup["gap"] = min(problem.gap, *(each.dimension.value for each in problem.operators))
    return [Problem(**on_circle(setup, rational(radius, "radius"))) for radius in radii]


def _settings(
    subject: Problem | Case,
    method: str,
    no_anchor: bool,
    known: Problem | None,
    changes: dict[str, Any],
) -> Settings:
    """The request as Settings. Whatever is wrong with the problem itself is refused here."""
    if not isinstance(subject, Problem | Case):
        raise ValueError(f"{subject!r:.60} is not a problem; give a Problem or case('name')")
    one_of(method, "method", METHODS)
    unknown = changes.keys() - {setting.name for setting in fields(Recipe)}
    if unknown:
        raise ValueError(f"there is no setting {min(unknown)!r}; see the fields of Recipe")

    case = subject if isinstance(subject, Case) else None
    problem = subject.problem if isinstance(subject, Case) else subject
    if no_anchor:
        if method in ("kernel", "chebyshev"):
            raise ValueError(f"method {method} needs an anchor; give one, or use another method")
        partners = [each.but(anchors=()) for each in problem.partners]
        problem = problem.but(anchors=(), partner=partners)
    if not problem.is_modular:
        crossing.require_consistent(problem)
    for correlator in problem.correlators:
        require_operators_in_low(correlator)
        _check_anchors(correlator, is_alone=not problem.partners)

    usual = case.entry.recipe if case else {}
    return Settings(problem, Recipe(**(usual | changes)), method, case=case, known=known)


def _check_anchors(problem: Problem, is_alone: bool) -> None:
    """Refuse two values at one point, and point out anchors that repeat each other."""
    may_warn = is_alone and problem.radius is None and not problem.is_modular
    for first, second in combinations(problem.anchors, 2):
        allowed = first.G.uncertainty + second.G.uncertainty
        if first.at == second.at and abs(first.G.value - second.G.value) > allowed:
            raise ValueError(f"there are two different anchors at {spell(first.at)}; keep one")
        if may_warn and abs(first.at + second.at - 1) < 1e-15:
            [[weight]], [source] = crossing.equation(np, problem, np.float64(first.at))
            warnings.warn(
                f"the anchors at {float(first.at):g} and {float(second.at):g} should say the same "
                f"thing: crossing gives {weight * float(second.G.value) + source:.8g} for the "
                f"first, which is {float(first.G.value):.8g}; move one to learn more",
                stacklevel=4,
            )
            may_warn = False  # once is enough


def _with_an_anchor(settings: Settings) -> Settings:
    """The paper's methods need an anchor. Known operators can give one, by the spectral method."""
    problem = settings.problem
    if any(each.anchors for each in problem.correlators):
        return settings
    operators = [operator for each in problem.correlators for operator in each.operators]
    if not any(operator.weight for operator in operators) or problem.radius is not None:
        raise ValueError(
            "there is no anchor; give one (--anchor 0.3=VALUE), or an operator with its weight, "
            "or say --no-anchor"
        )
    if settings.method == "spectral":
        return settings

    G, error = settings.spectral.at(np.array([float(USUAL_ANCHOR)]))
    values = [supported(*pair) for pair in zip(G[:, 0], error[:, 0] / 10, strict=True)]
    warnings.warn(
        f"no anchor was given, so the {settings.method} method takes G({USUAL_ANCHOR}) = "
        f"{', '.join(values)} from the spectral estimate; its error is part of the band",
        stacklevel=3,
    )
    first, *partners = [
        each.but(anchors={USUAL_ANCHOR: value}, partner=None)
        for each, value in zip(problem.correlators, values, strict=True)
    ]
    return replace(settings, problem=first.but(partner=partners), known=problem)


def _points(settings: Settings, at: Any) -> tuple[Array, Array]:
    if at is None:
        return settings.usual_points, settings.usual_points
    integer(np.size(np.asarray(at, dtype=object)), "the number of points", 1, MAX_POINTS)
    z, zbar = settings.problem.points(at)
    settings.require_points(z, zbar)
    return z, zbar


def _indices(num_runs: int, shard: tuple[int, int]) -> range:
    """The runs of this shard."""
    count = integer(num_runs, "num_runs", 1, MAX_RUNS)
    shards = integer(shard[1], "the number of shards", 1, count)
    return range(integer(shard[0], "shard", 0, shards - 1), count, shards)


def _require_possible(settings: Settings, z: Array, zbar: Array, count: int, unitary: bool) -> None:
    """Fail now, and not after the training. Each step is tried here only for what it may raise."""
    problem, recipe = settings.on_line, settings.recipe
    if settings.method == "spectral":
        on_line = z[z == zbar].real
        if len(on_line) < len(z) or problem.radius is not None:
            settings.spectral.require_plane()
        if problem.radius is None:  # G is largest at one of the ends
            settings.spectral.at(np.array([on_line.min(initial=0.5), on_line.max(initial=0.5)]))
    else:
        _ = settings.tables
        modular.from_line(settings.problem, z, lambda points: curves(problem, recipe, [], points))

    floats = len(problem.correlators) * (settings.mlp.size + len(z))
    if settings.loss_history:
        floats += recipe.max_epochs
    if count * floats > MAX_KEPT_FLOATS:
        raise ValueError(f"{count} runs of this size would need over 4 GB; use shards")

    if unitary:
        from refcft import positivity

        if np.any(z != zbar):
            raise ValueError("positivity gives a window only on the line; use real points")
        positivity.require_positivity(settings.problem, z)
        if settings.method == "network":  # one bound shows if no unitary G meets the inputs
            positivity.bound(settings.problem, [1 if settings.problem.is_modular else "1/2"])


def _stored_runs(folder: Folder | None, sources: list[Folder]) -> dict[int, Run]:
    """The finished runs of our folder, and those of the others, which are copied into ours."""
    runs = {run.index: run for run in folder.finished_runs()} if folder else {}
    for source in sources:
        for run in source.finished_runs():
            if run.index not in runs:
                runs[run.index] = run
                if folder:
                    folder.save(run)
    return runs


def _solve(
    settings: Settings,
    indices: list[int],
    start: Array | None,
    folder: Folder | None,
    jobs: int,
    executor: Executor | None,
    progress: Progress,
) -> Iterable[Run]:
    """The runs with these indices. A network also comes after each leg, while it is unfinished."""
    if not indices:
        return []
    if settings.method == "spectral":
        return [_spectral_run(settings)]
    tables, recipe = settings.tables, settings.recipe
    if settings.method != "network":
        return [minimum_norm.solve(tables, recipe, settings.method)]

    def begin(index: int) -> Run:
        saved = folder.unfinished_run(index) if folder else None
        if saved is not None:
            return saved
        return ensemble.new_run(tables, recipe, settings.seed, index, start, settings.loss_history)

    return ensemble.train(begin, indices, tables, recipe, jobs, executor, progress)


def _spectral_run(settings: Settings) -> Run:
    """The spectral estimate obeys crossing exactly, so its loss is that of the anchors alone."""
    misses, _, _ = settings.spectral.anchor_misses
    correlators = settings.on_line.correlators
    anchors = np.array([float(G.value) for each in correlators for _, G in each.anchors])
    loss = float(settings.recipe.anchor_weight * misses @ misses)
    return Run(0, np.empty((len(correlators), 0)), anchors, loss, stopped="solved")
