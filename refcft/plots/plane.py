"""Maps of G and of its error, off the line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from refcft._base.types import Array
from refcft.plots import RED, panels

if TYPE_CHECKING:
    from refcft.result import Reconstruction

PIXELS = 60  # along each side; an even number keeps them off the line, and off z = 0 and 1
ERROR_LABEL = r"error $/\,(1 + |G|)$ (%)"
MARKED_POINTS = 50


def of_result(result: Reconstruction) -> Figure:
    """G and its error about z = 1/2: in the Euclidean plane, or in the real square."""
    steps = np.linspace(-0.45, 0.45, PIXELS)
    across, up = np.meshgrid(steps, steps)
    is_euclidean = np.iscomplexobj(result.z)
    if is_euclidean:
        x, y = 0.5 + across, up
        z, zbar = x + 1j * y, x - 1j * y
        asked = result.z[result.z == result.zbar.conj()]
        marks, labels = (asked.real, asked.imag), (r"$\mathrm{Re}\,z$", r"$\mathrm{Im}\,z$")
    else:
        x, y = 0.5 + across, 0.5 + up
        z, zbar = x, y
        marks, labels = (result.z, result.zbar), ("$z$", r"$\bar z$")
    [G], [error] = result.settings.spectral.at(z.ravel(), zbar.ravel())

    drawing, axes = panels(1, 2, f"{result.case or 'Your problem'}: spectral")
    for panel, (values, name, colours) in zip(axes, _layers(G, error), strict=True):
        mesh = panel.pcolormesh(
            x, y, values.reshape(x.shape), norm=_norm(values), cmap=colours, rasterized=True
        )
        drawing.colorbar(mesh, label=name)
        if len(marks[0]) <= MARKED_POINTS:
            panel.plot(*marks, "o", color=RED, markeredgecolor="white", markersize=5)
        panel.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()))  # whatever was marked
        _label(panel, *labels)
    return drawing


def of_circles(circles: Sequence[Reconstruction]) -> Figure:
    """G and its error on concentric circles."""
    angles = np.linspace(0, 2, 241)
    z = np.concatenate([circle.problem.cross_ratio(np, angles) for circle in circles])
    each = [circle.evaluate(angles) for circle in circles]
    G = np.concatenate([values.G[0] for values in each])
    errors = [values.error[0] for values in each if values.error is not None]
    layers = _layers(G, np.concatenate(errors) if len(errors) == len(each) else None)

    drawing, axes = panels(1, len(layers), f"Circles: {circles[0].method}")
    for panel, (values, name, colours) in zip(axes, layers, strict=True):
        dots = panel.scatter(z.real, z.imag, c=values, s=25, norm=_norm(values), cmap=colours)
        drawing.colorbar(dots, label=name)
        _label(panel, r"$\mathrm{Re}\,z$", r"$\mathrm{Im}\,z$")
    return drawing


def _layers(G: Array, error: Array | None) -> list[tuple[Array, str, str]]:
    """What each panel shows: its values, their name, and a colour map that suits all eyes."""
    layers = [(G, r"$G(z, \bar z)$", "viridis")]
    if error is not None:
        layers.append((100 * error / (1 + abs(G)), ERROR_LABEL, "cividis"))
    return layers


def _norm(values: Array) -> Normalize:
    """A logarithmic scale if the values span decades, but not more than six of them."""
    if values.min() > 0 and values.max() > 20 * values.min():
        return LogNorm(max(values.min(), values.max() / 1e6), values.max())
    return Normalize()


def _label(panel: Axes, x: str, y: str) -> None:
    panel.set(xlabel=x, ylabel=y, aspect="equal")
    panel.grid(False)
