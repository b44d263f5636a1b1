"""The figure of a reconstruction: for each correlator, its curve and how well that is known."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from refcft._base.types import Array
from refcft.plots import BLUE, GREEN, GREY, ORANGE, RED, panels

if TYPE_CHECKING:
    from refcft.result import Reconstruction, Values

AXES = {"z": "z", "alpha/pi": r"\alpha/\pi", "Im tau": r"\mathrm{Im}\,\tau"}


def figure(result: Reconstruction) -> Figure:
    """A row of panels for each correlator, or a map if the points asked for are off the line.

    The first panel has the curve, with its band and its anchors. The second magnifies the distances
    from that curve. An ensemble has a third, as in section 2.3 of the paper: the values of its runs
    at the midpoint.
    """
    if np.any(result.z != result.zbar):
        from refcft.plots.plane import of_result

        return of_result(result)

    at = _points(result)
    values, truth = result.evaluate(at), result.truth(at)
    is_ensemble = result.method == "network" and len(result.kept) > 1
    has_distances = is_ensemble or values.error is not None or truth is not None
    rows, columns = len(values.G), 1
    if has_distances:
        columns += 1
    if is_ensemble:
        columns += 1

    title = f"{result.case or 'Your problem'}: {result.method}"
    if result.method == "network":
        title += f", {len(result.kept)} of {len(result.runs)} runs"
    if not result.converged:
        title += ", not converged"
    drawing, axes = panels(rows, columns, title)

    for index in range(rows):
        name = f"G_{index + 1}" if rows > 1 else "G"
        if result.problem.is_modular:
            name = [r"Z_\mathrm{open}", r"Z_\mathrm{closed}"][index] if rows > 1 else "Z"
        row = axes[index * columns :]
        exact = None if truth is None else truth[index]
        _draw_curve(row[0], result, at, values, index, exact)
        row[0].set(xlabel=f"${AXES[result.variable]}$", ylabel=f"${name}$")
        if has_distances:
            _draw_distances(row[1], result, at, values, index, exact)
            label = rf"$(\mathrm{{curve}} - {name})\,/\,(1 + |{name}|)$ (%)"
            row[1].set(xlabel=f"${AXES[result.variable]}$", ylabel=label)
        if is_ensemble:
            _draw_histogram(row[2], result, index, name)
    for panel in axes[:columns]:
        panel.legend(fontsize="small")
    return drawing


def _points(result: Reconstruction) -> Array:
    """The usual points of a curve, and the anchors, where a band closes to nothing."""
    at = result.settings.curve_points
    anchors = [float(a.at) for each in result.problem.correlators for a in each.anchors]
    return np.union1d(at.round(12), [x for x in anchors if at[0] <= x <= at[-1]])


def _truth_label(result: Reconstruction) -> str:
    return "approximation" if result.case and result.case.entry.error else "exact"


def _draw_curve(
    panel: Axes, result: Reconstruction, at: Array, values: Values, index: int, exact: Array | None
) -> None:
    G = values.G[index]
    panel.plot(at, G, color=BLUE, label="refined estimate" if result.refinement else "estimate")
    if exact is not None:
        panel.plot(at, exact, "--", color="black", linewidth=1, label=_truth_label(result))
    correlators = result.problem.correlators
    if index < len(correlators) and correlators[index].anchors:
        points = [(float(point), float(value.value)) for point, value in correlators[index].anchors]
        panel.plot(*np.transpose(points), "o", color=RED, label="anchor", zorder=3)
    if G.min() > 0 and G.max() > 50 * G.min():
        panel.set_yscale("log")
    if values.error is not None:
        error = values.error[index]
        panel.fill_between(at, G - error, G + error, color=BLUE, alpha=0.2, lw=0, label="95% band")


def _draw_distances(
    panel: Axes, result: Reconstruction, at: Array, values: Values, index: int, exact: Array | None
) -> None:
    """Every other curve less the estimate, in the relative units of (2.8)."""
    G = values.G[index]
    unit = (1 + abs(G)) / 100

    if values.error is not None:
        width = values.error[index] / unit
        panel.fill_between(at, -width, width, color=BLUE, alpha=0.2, lw=0, label="95% band")
    if values.spread is not None and not result.refinement and len(result.kept) > 1:
        width = values.spread[index] / unit
        panel.fill_between(at, -width, width, color=GREY, alpha=0.35, lw=0, label="spread of runs")
    panel.axhline(0, color=BLUE)
    if result.method != "spectral" and values.spectral is not None and not result.refinement:
        panel.plot(at, (values.spectral[index] - G) / unit, color=ORANGE, label="spectral")
    if exact is not None:
        panel.plot(at, (exact - G) / unit, "--", color="black", lw=1, label=_truth_label(result))

    if result.refinement:
        window = result.curve_window
        order, centre = np.argsort(window.z), result(window.z)
        for edge, label in ((window.lower, "proven window"), (window.upper, None)):
            distance = 100 * (edge - centre) / (1 + abs(centre))
            panel.plot(window.z[order], distance[order], color=GREEN, lw=1, label=label)
        panel.set_ylim(panel.get_ylim())  # the window sets the scale, however far the next curve is
        panel.plot(at, (values.unrefined[index] - G) / unit, color=GREY, label="before positivity")


def _draw_histogram(panel: Axes, result: Reconstruction, index: int, name: str) -> None:
    middle = 1.0 if result.problem.is_modular else 0.5
    runs = result.curves([middle], index)[:, 0]
    panel.hist(runs, bins=min(max(len(runs) // 3, 5), 20), color=GREY, alpha=0.5)
    panel.axvline(runs.mean(), color=BLUE, label="mean of runs")
    truth = result.truth([middle])
    if truth is not None:
        panel.axvline(truth[index, 0], color="black", ls="--", lw=1, label=_truth_label(result))
    panel.set(xlabel=f"${name}$ at ${AXES[result.variable]} = {middle:g}$", ylabel="runs")
    panel.ticklabel_format(axis="x", useOffset=False)
    panel.locator_params(axis="x", nbins=4)
    panel.locator_params(axis="y", integer=True)
