"""Checks of someone else's G: against a case, against crossing, and against the window."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from refcft._base.files import read_json
from refcft._base.types import Array
from refcft.golden.grade import Check
from refcft.oracles.cases import Case, case
from refcft.problem import Problem
from refcft.solvers.loss import relative_error
from refcft.solvers.nodes import Nodes
from refcft.solvers.recipe import LOSS_CUT

EXACT_ROWS = 1000  # longer tables are screened with an interpolant first
COARSE = 1e-2  # a table that cannot be interpolated better than this cannot test crossing
FEW_PERCENT = 0.03  # the accuracy that the paper claims for its networks
WINDOW_ROWS = np.array([0.05, 0.1, 0.2, 0.4, 0.5, 0.6, 0.8, 0.9])


def against_case(z: Array, G: Array, known: Case, rtol: float) -> Check:
    """Every row, relatively. An approximation's own error is allowed on top."""
    if len(z) > EXACT_ROWS and known.unanchored.radius is None:
        off = np.nan_to_num(abs(G / _interpolated(known, z) - 1), nan=np.inf)
        chosen = np.union1d(
            np.argsort(off)[-EXACT_ROWS // 4 :], np.arange(0, len(z), len(z) // 250)
        )
        z, G = z[chosen], G[chosen]
    expected = known.G(z)
    allowed = rtol + (abs(known.error(z) / expected) if known.entry.error else 0 * z)
    return _worst(str(known), z, expected, G, abs(G / expected - 1), allowed)


def _interpolated(known: Case, z: Array) -> Array:
    """G to about twelve digits, from panels in log(z / (1 - z)) in which both ends are smooth."""
    t, values = 2 * np.log(z / (1 - z)), np.empty_like(z)
    for panel in np.unique(np.floor(t)):
        inside, nodes = np.floor(t) == panel, Nodes(16, False, panel, panel + 1)
        samples = known.G(1 / (1 + np.exp(-nodes.points / 2)))
        values[inside] = nodes.basis(t[inside]) @ (samples @ nodes.to_coefficients())
    return values


def against_crossing(z: Array, G: Array, delta: float, rtol: float) -> Check:
    """(1.4) at every row whose mirror image lies within the table.

    If the image is not itself a row it is interpolated, and that error is allowed on top.
    """
    from scipy.interpolate import make_interp_spline

    if not np.isfinite(G).all():
        return Check("crossing", np.inf, rtol, f"G is not finite at z = {z[~np.isfinite(G)][0]}")
    points, first = np.unique(z, return_index=True)
    g = G[first] * (1 - points) ** (2 * delta)  # crossing makes this symmetric, and it is bounded
    tested = (1 - z > points[0] - 1e-12) & (1 - z < points[-1] + 1e-12) & (z != 0.5)
    z, G = z[tested], G[tested]
    nearest = np.searchsorted(points, 1 - z - 1e-12)
    image, doubt = g[nearest], np.zeros_like(z)
    between = abs(points[nearest] - (1 - z)) > 1e-12
    if len(points) >= 12:
        t, mirrored = np.log(points / (1 - points)), np.log((1 - z) / z)[between]
        rough, image[between] = (make_interp_spline(t, g, k)(mirrored) for k in (3, 5))
        doubt[between] = 5 * abs(rough / image[between] - 1)
    else:
        doubt[between] = np.inf
    expected = image / (1 - z) ** (2 * delta)
    error = abs(G - expected) / np.maximum(abs(G), abs(expected))
    if z.size:
        worst = _worst("crossing", z, expected, G, error, rtol + doubt)
        if not worst.passed or doubt.max() < COARSE:
            allowed = (
                f"{len(z)} of {len(tested)} rows tested, to {rtol + doubt.max():.1g} or better"
            )
            return replace(worst, detail=f"{worst.detail}; {allowed}")
    raise ValueError(
        "the table is too short, coarse or noisy to test crossing; give rows at both z and 1 - z"
    )


def against_window(z: Array, G: Array, problem: Problem, rtol: float) -> Check:
    """The row nearest z = 0.3 is the anchor, and up to eight others must lie in its window."""
    from refcft.positivity import bound

    anchor = abs(z - 0.3).argmin()
    rows = np.setdiff1d([abs(z - each).argmin() for each in WINDOW_ROWS], [anchor])
    if not rows.size:
        raise ValueError("the window needs at least two rows; extend the table")
    if not np.isfinite(G).all():
        return Check("window", np.inf, rtol, "G is not finite")
    value = f"{float(G[anchor])!r}+-{abs(G[anchor]) * rtol:.3e}"
    try:
        window = bound(problem.but(anchors={float(z[anchor]): value}), z[rows].tolist())
    except ArithmeticError as error:
        return Check("window", np.inf, rtol, str(error))
    nearest = np.clip(G[rows], window.lower, window.upper)
    return _worst("window", z[rows], nearest, G[rows], abs(G[rows] / nearest - 1), rtol + 0 * rows)


def authors_folder(folder: Path, known: Case | None, rtol: float | None) -> list[Check]:
    """The output of the authors' scripts: its reference curve, its losses and its mean curve."""
    if not (folder / "metadata.json").is_file():
        raise ValueError(
            f"{folder} has no metadata.json of the authors' scripts; name a file in it"
        )
    metadata = read_json(folder / "metadata.json")
    runs = [read_json(path) for path in sorted(folder.glob("model_*.json"))]
    try:
        z = np.array(metadata["z_values"], float)
        summed = "exact_values" not in metadata
        theirs = np.array(metadata["bootstrap_values" if summed else "exact_values"], float)
        curves = np.array([run["predictions"] for run in runs], float).reshape(len(runs), len(z))
        losses = np.array([run["best_loss"] for run in runs], float)
        known = known or _identify(metadata["config"], summed)
        theirs = theirs.reshape(len(z))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"{folder} is not a whole result of the authors' scripts: {error!r:.90}"
        ) from None

    compared = z <= (0.5 if summed else 1)  # their block sum is not improved by crossing
    reference = against_case(z[compared], theirs[compared], known, 1e-8)
    usable = np.isfinite(curves).all(axis=1) & np.isfinite(losses)
    kept = usable & (losses <= LOSS_CUT)
    least = losses[usable].min(initial=np.inf)
    checks = [
        Check(f"reference: {known}", reference.error, reference.tolerance, reference.detail),
        Check(
            "least loss", least, LOSS_CUT, f"{kept.sum()} of {len(runs)} runs are finite and pass"
        ),
    ]
    if kept.any():
        mean, expected = curves[kept].mean(axis=0), known.G(z)
        off = abs(relative_error(mean, expected))
        checks.append(
            _worst("mean curve, (2.8)", z, expected, mean, off, (rtol or FEW_PERCENT) + 0 * z)
        )
    return checks


def _identify(config: dict, summed: bool) -> Case:
    if "m" in config:
        return case("minimal", m=config["m"])
    if "delta_phi" in config:
        return case("ads2-contact")
    boson = case("gff-boson", delta=config["delta"])
    if summed:
        return case("ising3d-ssss" if boson.parameters["delta"] < 1 else "ising3d-eeee")
    return boson


def _worst(name: str, z: Array, expected: Array, G: Array, error: Array, allowed: Array) -> Check:
    error = np.nan_to_num(error, nan=np.inf, posinf=np.inf)
    i = np.nan_to_num(error / allowed).argmax()
    detail = f"at z = {z[i]:.15g}: expected {expected[i]:.15g}, observed {G[i]:.15g}"
    return Check(name, float(error[i]), float(allowed[i]), detail)
