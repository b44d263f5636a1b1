"""The files of single runs: finished ones as JSON, and unfinished ones as NumPy arrays."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from refcft._base.files import Json, PathLike, read_json, write, write_json
from refcft._base.types import Array
from refcft.settings import Settings
from refcft.solvers.minimum_norm import TERMS
from refcft.solvers.run import Run

NUMBERS = ("index", "loss", "steps", "best_step", "stopped", "nodes")
STOPS = ("patience", "max_epochs", "non_finite", "solved")


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Turn whatever goes wrong with a stored file's content into one line that names the file."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        if str(path) in str(error):
            raise
        raise ValueError(f"{path} is damaged ({error!r:.120}); restore or remove it") from None
    except (zipfile.BadZipFile, EOFError):
        raise ValueError(f"{path} is damaged; restore or remove it") from None


def _layer_key(index: int) -> str:
    """Where a run file holds the network of each correlator."""
    if index == 0:
        return "layers"
    return "partner_layers" if index == 1 else f"partner_{index}_layers"


def save_finished(path: Path, run: Run, settings: Settings, owner: str | None) -> None:
    """Write a finished run. `owner` is the id of its folder's settings."""
    record: Json = {name: getattr(run, name) for name in NUMBERS}
    record |= {"anchors": run.anchors, "losses": run.losses, "settings": owner}
    if settings.method == "network":
        for index, weights in enumerate(run.weights):
            layers = settings.mlp.layers(weights)
            record[_layer_key(index)] = [{"weight": W[:-1], "bias": W[-1]} for W in layers]
    else:
        record["coefficients"] = run.weights
    write_json(path, record, indent=None)


def read_finished(path: Path, settings: Settings) -> tuple[Run, str | None]:
    """A finished run, and the id of the settings that made it. Format 1 has no such id."""
    record = read_json(path)
    with reading(path):
        if record["stopped"] not in STOPS or f"{record['index']:06d}" != path.stem:
            raise ValueError("its index or its reason to stop is wrong")
        correlators = settings.on_line.correlators
        if settings.method == "network":
            weights = network_weights(record, settings, path)
        else:
            terms = 0 if settings.method == "spectral" else TERMS
            weights = np.array(record["coefficients"], float).reshape(len(correlators), terms)
        run = Run(
            index=record["index"],
            weights=weights,
            anchors=np.array(record["anchors"], float),
            loss=np.nan if record["loss"] is None else float(record["loss"]),
            best_step=int(record["best_step"]),
            steps=int(record["steps"]),
            stopped=record["stopped"],
            nodes=int(record["nodes"]),
            losses=None if record["losses"] is None else np.array(record["losses"], float),
        )
        anchors_fit = run.anchors.shape == (sum(len(each.anchors) for each in correlators),)
        steps_fit = (run.steps > 0) == (settings.method == "network")  # only a network takes any
        if not (anchors_fit and steps_fit and np.isfinite(weights).all()):
            raise ValueError("its anchors, weights or steps do not fit the settings")
    return run, record.get("settings")


def network_weights(record: Json, settings: Settings, path: PathLike) -> Array:
    """The `layers` of a run file or of --weights, as an array (correlators, parameters)."""
    mlp = settings.mlp
    weights = np.zeros((len(settings.on_line.correlators), mlp.size))
    for index, flat in enumerate(weights):
        try:
            for stored, layer in zip(record[_layer_key(index)], mlp.layers(flat), strict=True):
                rows = np.vstack([stored["weight"], stored["bias"]]).astype(float)
                if rows.shape != layer.shape or not np.isfinite(rows).all():
                    raise ValueError
                layer[...] = rows
        except (KeyError, TypeError, ValueError):
            raise ValueError(
                f"{path} needs '{_layer_key(index)}': a finite weight[fan_in][fan_out] and bias "
                f"for each layer of {'-'.join(map(str, mlp.widths))}; for another shape set width "
                "and depth"
            ) from None
    return weights


def save_unfinished(path: Path, run: Run, owner: str | None) -> None:
    """Write all that a run needs to go on to the same bits. Text would take too long."""
    numbers = {name: getattr(run, name) for name in (*NUMBERS, "coarse")} | {"settings": owner}
    arrays = {"weights": run.weights, "anchors": run.anchors, "state": np.asarray(run.state)}
    if run.losses is not None:
        arrays["losses"] = run.losses
    buffer = io.BytesIO()
    np.savez(buffer, numbers=json.dumps(numbers), **arrays)  # type: ignore[arg-type]
    write(path, buffer.getvalue())


def read_unfinished(path: Path) -> tuple[Run, str | None]:
    """An unfinished run, and the id of the settings that made it."""
    with reading(path), np.load(path, allow_pickle=False) as stored:
        arrays = dict(stored)
        numbers = json.loads(arrays.pop("numbers").item())
        owner = numbers.pop("settings")
        return Run(**numbers, **arrays), owner
