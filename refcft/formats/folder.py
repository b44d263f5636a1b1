"""The result folder, as docs/files.md specifies it: create, resume, merge and load."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from refcft import __version__
from refcft._base.files import PathLike, plain, read_json, write_json
from refcft.oracles.cases import case
from refcft.problem import Problem
from refcft.result import Reconstruction
from refcft.solvers.network.train import Run
from refcft.solvers.nodes import Array
from refcft.solvers.recipe import Recipe
from refcft.solvers.tables import default_points

FORMAT = 1
SETTINGS, RUNS, SUMMARY = "settings.json", "runs", "summary.json"
CURVE, FIGURE, WINDOW = "curve.csv", "figure.png", "positivity.png"
LAYERS = ("layers", "partner_layers")


def settings_of(result: Reconstruction, **start: Any) -> dict[str, Any]:
    """What a folder says about itself. `start` is whatever else decides the runs."""
    libraries = {name: version(name) for name in ("numpy", "scipy", "mpmath", "autograd")}
    return plain(
        {
            "format": FORMAT,
            "case": result.case and asdict(result.case),
            "problem": result.problem.describe(),
            "recipe": asdict(result.recipe),
            "start": {"method": result.method, **start},
            "versions": {"refcft": __version__, "python": platform.python_version(), **libraries},
        }
    )


def require_same(folder: Path, settings: dict[str, Any]) -> None:
    """Refuse a folder whose runs answer another question. The loss cut only selects among them."""
    stored = _read_settings(folder)
    stored["problem"] = Problem(**stored["problem"]).describe()
    for group in ("problem", "recipe", "start"):
        for name, value in settings[group].items():
            if name != "loss_cut" and (theirs := stored[group].get(name)) != value:
                raise ValueError(
                    f"{folder} holds runs with {name} = {theirs!s:.80}, not {value!s:.80}; "
                    "use the same settings or another folder"
                )


def claim(folder: Path, settings: dict[str, Any]) -> None:
    """Start a result folder, or make sure that an existing one can be continued."""
    if (folder / SETTINGS).exists():
        return require_same(folder, settings)
    for name in (RUNS, SUMMARY, CURVE, FIGURE, WINDOW):
        if (folder / name).exists():
            raise ValueError(f"{folder} has a '{name}' but no {SETTINGS}; use another folder")
    write_json(folder / SETTINGS, settings)


def save_run(folder: Path, run: Run, result: Reconstruction) -> None:
    record = {name: getattr(run, name) for name in _RECORDED}
    if result.method == "network":
        for key, weights in zip(LAYERS, run.weights, strict=False):
            record[key] = [{"weight": W, "bias": b[0]} for W, b in result.mlp.layers(weights)]
    else:
        record["coefficients"] = run.weights
    write_json(folder / RUNS / f"{run.index:06d}.json", record, indent=None)


_RECORDED = ("index", "loss", "steps", "best_step", "stopped", "nodes", "anchors", "losses")


def load_runs(folder: Path, result: Reconstruction) -> Iterator[Run]:
    for path in sorted((folder / RUNS).glob("[0-9]*.json")):
        record = read_json(path)
        with _whole(path):
            known = {name: record[name] for name in _RECORDED}
            known["loss"] = np.nan if known["loss"] is None else float(known["loss"])
            for name in ("anchors", "losses"):
                known[name] = None if known[name] is None else np.array(known[name], float)
            if result.method == "network":
                yield Run(weights=flat_weights(record, result, path), **known)
            else:
                yield Run(weights=np.array(record["coefficients"], float), **known)


def flat_weights(record: dict[str, Any], result: Reconstruction, path: PathLike) -> Array:
    """The `layers` of a run file or of --weights, as (correlators, parameters)."""
    mlp, keys = result.mlp, LAYERS[: len(result.problem.correlators)]
    weights = np.zeros((len(keys), mlp.size))
    for key, flat in zip(keys, weights, strict=True):
        try:
            for layer, (W, b) in zip(record[key], mlp.layers(flat), strict=True):
                W[...] = np.array(layer["weight"], float)
                b[...] = np.reshape(layer["bias"], b.shape).astype(float)
                if np.shape(layer["weight"]) != W.shape or not np.isfinite(flat).all():
                    raise ValueError
        except (KeyError, TypeError, ValueError):
            raise ValueError(
                f"{path} needs '{key}': a finite weight[fan_in][fan_out] and bias for each layer "
                f"of {'-'.join(map(str, mlp.widths))}; for another shape set width and depth"
            ) from None
    return weights


def load(folder: PathLike) -> Reconstruction:
    """Every finished run of a result folder, with its last points, cut and refinement."""
    folder = Path(folder)
    settings = _read_settings(folder)
    with _whole(folder / SETTINGS):
        problem, named = Problem(**settings["problem"]), settings["case"]
        last = read_json(folder / SUMMARY) if (folder / SUMMARY).exists() else {}
        settings["recipe"]["loss_cut"] = last.get("loss_cut", settings["recipe"]["loss_cut"])
        result = Reconstruction(
            problem,
            Recipe(**settings["recipe"]),
            settings["start"]["method"],
            [],
            np.array(last.get("z", default_points(problem)), float),
            named and case(named["name"], **named["parameters"]),
        )
    result.runs.extend(load_runs(folder, result))
    if "lower" in last and result.kept:
        from refcft.positivity import refine

        return replace(result, refinement=refine(problem, result, result.z))
    return result


def _read_settings(folder: Path) -> dict[str, Any]:
    if not (folder / SETTINGS).is_file():
        raise ValueError(f"{folder} has no {SETTINGS}; give a folder written with --output-dir")
    settings = read_json(folder / SETTINGS)
    if settings.get("format") != FORMAT:
        raise ValueError(
            f"{folder} has format {settings.get('format')!r:.20} and this refcft reads {FORMAT}; "
            "upgrade refcft or use another folder"
        )
    with _whole(folder / SETTINGS):
        return settings | {name: dict(settings[name]) for name in ("problem", "recipe", "start")}


@contextmanager
def _whole(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged ({error!r:.80}); restore or remove it") from None
