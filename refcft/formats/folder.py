"""The result folder of docs/files.md. No other module knows the names of its files.

    settings.json        what was asked for. Whoever writes it first owns the folder
    runs/000000.json     each finished run
    unfinished/          runs in progress, saved every few seconds

The other files are derived from those, and are written again each time.
"""

import json
import os
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from refcft._base.files import FIGURE_FORMATS, PathLike, read_json, write, write_csv, write_json
from refcft._base.types import Array
from refcft.formats import run_file, settings_file
from refcft.formats.run_file import reading
from refcft.result import Reconstruction
from refcft.settings import Settings
from refcft.solvers.curves import outputs
from refcft.solvers.loss import loss
from refcft.solvers.run import Run

SETTINGS, RUNS, UNFINISHED = "settings.json", "runs", "unfinished"
SUMMARY, CURVE, WINDOW = "summary.json", "curve.csv", "window.json"
FIGURES = ("figure.png", "figure.pdf", "positivity.png")  # the last is of format 1
CHECKPOINT_SECONDS = 4


class Folder:
    """A result folder that exists.

    settings: as they are stored in it.

    >>> from refcft import Problem
    >>> folder = Folder.claim("out", Settings(Problem(delta=1, gap=2)))
    >>> Folder("out").settings == folder.settings, list(folder.finished_runs())
    (True, [])
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        if not (self.path / SETTINGS).is_file():
            raise ValueError(f"{path} has no {SETTINGS}; give a folder written with --output-dir")
        self.settings, self.id = settings_file.read(self.path / SETTINGS)
        self._last_checkpoint = time.monotonic()
        self._unsaved: dict[int, Run] = {}

    @classmethod
    def claim(cls, path: PathLike, settings: Settings) -> "Folder":
        """Start a folder, or take up one that has the same settings."""
        path = Path(path)
        ours = (RUNS, UNFINISHED, SUMMARY, CURVE, WINDOW, *FIGURES)
        present = [name for name in ours if (path / name).exists()]
        if not (path / SETTINGS).exists():
            if present:
                raise ValueError(
                    f"{path} has a '{present[0]}' but no {SETTINGS}; use another folder"
                )
            content = json.dumps(settings_file.describe(settings), indent=1) + "\n"
            _write_unless_present(path / SETTINGS, content)
        folder = cls(path)
        folder.require(settings)
        return folder

    def require(self, settings: Settings) -> None:
        """Refuse settings under which the stored runs would answer another question."""
        ours = settings_file.decisive_settings(settings)
        theirs = settings_file.decisive_settings(self.settings)
        for name in [*ours, *theirs]:
            if ours.get(name) != theirs.get(name):
                raise ValueError(
                    f"{self.path} holds runs with {name} = {theirs.get(name)!s:.80}, not "
                    f"{ours.get(name)!s:.80}; use the same settings or another folder"
                )

    def finished_runs(self) -> Iterator[Run]:
        """Each finished run, by index."""
        for path in sorted((self.path / RUNS).glob("[0-9]*.json")):
            run, owner = run_file.read_finished(path, self.settings)
            if owner != self.id or (owner is None and not self._gives_its_loss(run)):
                raise ValueError(f"{path} belongs to other settings; remove it")
            yield run

    def unfinished_run(self, index: int) -> Run | None:
        """A run as it was last saved, if it was."""
        path = self._unfinished_path(index)
        try:
            run, owner = run_file.read_unfinished(path)
        except FileNotFoundError:
            return None
        if owner != self.id or run.index != index:
            raise ValueError(f"{path} belongs to other settings; remove it")
        return run

    def save(self, run: Run) -> None:
        """Store a finished run now, and an unfinished one within a few seconds."""
        if run.stopped:
            path = self.path / RUNS / f"{run.index:06d}.json"
            run_file.save_finished(path, run, self.settings, self.id)
            self._unsaved.pop(run.index, None)
            self._unfinished_path(run.index).unlink(missing_ok=True)
        else:
            self._unsaved[run.index] = run
        if time.monotonic() - self._last_checkpoint > CHECKPOINT_SECONDS:
            self.checkpoint()

    def checkpoint(self) -> None:
        """Store every unfinished run that has moved on."""
        for index, run in self._unsaved.items():
            run_file.save_unfinished(self._unfinished_path(index), run, self.id)
        self._unsaved.clear()
        self._last_checkpoint = time.monotonic()

    def publish(self, result: Reconstruction, figure_format: str) -> None:
        """Write the derived files, and remove those of an earlier result."""
        from refcft import plots

        for name in (CURVE, WINDOW, *FIGURES):
            (self.path / name).unlink(missing_ok=True)
        with suppress(OSError):  # it stays if another shard has runs in it
            (self.path / UNFINISHED).rmdir()

        write_json(self.path / SUMMARY, result.summary() | {"loss_cut": result.recipe.loss_cut})
        if result.refinement:
            from refcft.positivity.saved import describe_refinement

            indices = [run.index for run in result.kept]
            content = describe_refinement(result.refinement) | {"runs": indices}
            write_json(self.path / WINDOW, content)
        if result.kept:
            write_csv(self.path / CURVE, _curve(result))
            plots.save(result.plot(), self.path / f"figure.{figure_format}")

    def result(self) -> Reconstruction:
        """Every finished run, with the points, the cut and the refinement that were last used."""
        path, settings = self.path / SUMMARY, self.settings
        last = read_json(path) if path.exists() else {}
        with reading(path):
            cut = last.get("loss_cut", settings.recipe.loss_cut)
            settings = replace(settings, recipe=replace(settings.recipe, loss_cut=cut))
            z, zbar = settings.problem.points(last.get("z", settings.usual_points))
        result = Reconstruction(settings, list(self.finished_runs()), z, zbar)
        if "lower" not in last or not result.kept:
            return result

        from refcft.positivity import refine
        from refcft.positivity.saved import read_refinement

        stored = read_json(self.path / WINDOW) if (self.path / WINDOW).exists() else {}
        if stored.get("runs") == [run.index for run in result.kept]:
            with reading(self.path / WINDOW):
                return replace(result, refinement=read_refinement(stored))
        return replace(result, refinement=refine(result.problem, result, z))

    def _gives_its_loss(self, run: Run) -> bool:
        """A run of format 1 does not name its settings. But others would give another loss."""
        tables = self.settings.tables
        allowed = tables.anchor_errors + 1e-12 * abs(run.anchors)
        if np.any(abs(run.anchors - tables.anchors) > allowed):
            return False
        if not run.is_finite:
            return True
        f = outputs(self.settings.on_line, self.settings.recipe, run, tables.points)
        return bool(np.isclose(loss(f, tables, run.anchors), run.loss, rtol=1e-3, atol=1e-14))

    def _unfinished_path(self, index: int) -> Path:
        return self.path / UNFINISHED / f"{index:06d}.npz"


def load(folder: PathLike) -> Reconstruction:
    """The result in a folder that `reconstruct` wrote, in this release or an earlier one.

    It has every finished run, and the points, loss cut and refinement that were last used. Nothing
    is trained. The error bar is worked out again, which takes a few hundredths of a second. So is a
    refinement, which takes a second, if the folder has format 1 or has gained runs since.

    >>> from refcft import case, reconstruct
    >>> stored = reconstruct(case("gff-fermion"), method="kernel", output_dir="fermion")
    >>> load("fermion").G.tolist() == stored.G.tolist()
    True
    """
    return Folder(folder).result()


def circle_folder(parent: PathLike, radius: str, anchors: Sequence[float]) -> Path:
    """Where a circle of `plane` is stored. More runs on the line move its anchors, and its name."""
    values = "-".join(repr(value) for value in anchors)
    return Path(parent, f"radius-{radius.replace('/', '_')}-anchors-{values}")


def publish_circles(
    parent: PathLike, circles: Sequence[Reconstruction], figure_format: str
) -> None:
    """Write the map that the circles of `plane` make together."""
    from refcft import plots
    from refcft.plots.plane import of_circles

    for suffix in FIGURE_FORMATS:
        Path(parent, f"plane.{suffix}").unlink(missing_ok=True)
    drawn = [circle for circle in circles if circle.kept]
    if drawn:
        plots.save(of_circles(drawn), Path(parent, f"plane.{figure_format}"))


def _write_unless_present(path: Path, content: str) -> None:
    """Create a file whole. Of several processes that try at once, exactly one succeeds."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.claim")
    write(draft, content)
    try:
        os.link(draft, path)
    except FileExistsError:
        pass
    except OSError:  # this file system has no hard links
        with suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
            file.write(content)
    finally:
        draft.unlink()


def _curve(result: Reconstruction) -> dict[str, Array]:
    """The columns of curve.csv."""
    points = result.settings.curve_points
    values = result.evaluate(points)
    axis = {"z": "z", "alpha/pi": "alpha_over_pi", "Im tau": "im_tau"}[result.variable]
    names = ["partner", *(f"partner_{i}" for i in range(2, len(values.G)))]

    columns = {axis: points, "G": values.G[0]}
    if values.spread is not None:
        columns["spread"] = values.spread[0]
    columns |= dict(zip(names, values.G[1:], strict=False))
    if result.refinement:
        columns["unrefined"] = values.unrefined[0]
    if values.error is not None:
        columns["error"] = values.error[0]
        columns |= {f"{name}_error": x for name, x in zip(names, values.error[1:], strict=False)}
    return columns
