"""A proven window as a band, with its anchors."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from refcft._base.types import Array
from refcft.plots import BLUE, RED, panels
from refcft.positivity import Window, bound

# Each grid is its own mirror image, so that one pair of bounds serves two points.
GRID_Z = [f"{n}/40" for n in range(1, 40)]
TWENTIETHS = [*range(20, 30), *range(30, 61, 3)]
GRID_IM_TAU = [f"{n}/20" for n in TWENTIETHS] + [f"20/{n}" for n in TWENTIETHS[1:]]


class _Band(NamedTuple):
    at: Array
    lower: Array
    upper: Array


def figure(window: Window) -> Figure:
    """G with its window; and, if there is an upper bound, the same relative to the window's middle.

    The band is proven on a grid over the whole range. That takes a further `bound`, unless the
    window's own points are as dense.

    >>> from refcft import Problem
    >>> drawing = figure(bound(Problem(delta=1, gap=2), at="1/2", constraints=2))
    >>> len(drawing.axes)
    2
    """
    problem, band = window.problem, _band(window)
    name, variable = ("Z", r"\mathrm{Im}\,\tau") if problem.is_modular else ("G", "z")
    anchor_at = np.array([anchor.at for anchor in problem.anchors], dtype=float)
    anchor_values = np.array([anchor.G.value for anchor in problem.anchors], dtype=float)

    is_bounded = bool(np.all(np.isfinite(band.upper)))
    drawing, axes = panels(1, 2 if is_bounded else 1)
    axes[0].set(ylabel=f"${name}({variable})$")
    views = [lambda at, G: G]
    if is_bounded:
        middle = (band.lower + band.upper) / 2
        views.append(lambda at, G: 100 * (G / np.interp(at, band.at, middle) - 1))
        axes[1].set(ylabel=rf"${name}\,/\,{name}_\mathrm{{middle}} - 1$ (%)")
    if band.lower.max() > 20 * band.lower.min():
        axes[0].set(yscale="log")

    for panel, view in zip(axes, views, strict=True):
        if problem.anchors:
            shown = view(anchor_at, anchor_values)
            panel.plot(anchor_at, shown, "o", color=RED, markersize=5, label="anchor", zorder=3)
        _fill(panel, band.at, view(band.at, band.lower), view(band.at, band.upper))
        panel.set(xlabel=f"${variable}$")
    axes[0].legend()
    return drawing


def _band(window: Window) -> _Band:
    """The window at its own points, at the anchors, and wherever the grid has none of those near.

    A window is narrowest at an anchor and at its mirror image, so both must be among the points.
    """
    problem = window.problem
    grid = [problem.point(at) for at in (GRID_IM_TAU if problem.is_modular else GRID_Z)]
    spacing = float(grid[1] - grid[0])
    missing = {at for at in grid if not np.any(abs(window.z - float(at)) < 0.99 * spacing)}
    for anchor in problem.anchors:
        missing |= {anchor.at, problem.mirror(anchor.at)} - set(window.at)

    parts = [window]
    if missing:
        constraints = max([1, *(len(each.crossing) for each in window.certificates)])
        parts.append(bound(problem, missing, constraints))
    at, lower, upper = np.hstack([(part.z, part.lower, part.upper) for part in parts])
    order = np.argsort(at)
    return _Band(at[order], lower[order], upper[order])


def _fill(panel: Axes, at: Array, lower: Array, upper: Array) -> None:
    """The band. Where it has no upper end, it runs to the top of the panel."""
    for edge in (lower, upper):
        panel.plot(at, edge, color=BLUE, linewidth=0.8, zorder=1)
    label = "proven window"
    if not np.all(np.isfinite(upper)):
        bottom, top = panel.get_ylim()
        panel.set_ylim(bottom, top)
        upper = np.where(np.isfinite(upper), upper, top)
        label += " (no upper bound)"
    panel.fill_between(at, lower, upper, color=BLUE, alpha=0.25, linewidth=0, label=label)
