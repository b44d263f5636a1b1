"""Figures of a reconstruction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from refcft.plots import panels
from refcft.solvers.loss import relative_error
from refcft.solvers.tables import plot_points

if TYPE_CHECKING:
    from refcft.result import Reconstruction


def three_panels(result: Reconstruction) -> Figure:
    """Section 2.3: the mean curve, the error (2.8), and the runs' values at the midpoint.

    With no formula to compare with, the second panel shows the runs about their own mean.
    """
    case, z = result.case, plot_points(result.problem, result.recipe)
    title = (
        f"{case or 'your problem'}: {result.method}, {len(result.kept)} of {len(result.runs)} runs"
    )
    figure, (curve, error, histogram) = panels(1, 3, title)
    curves, middle = result.curves(z), result.curves([0.5])[:, 0]
    reference, name = curves.mean(axis=0), "the mean"
    if case and case.entry.formula:
        reference, name = case.G(z), "the approximation" if case.entry.error else "exact"
        curve.plot(z, reference, "k--", label=name, zorder=3)
        histogram.axvline(case.G(0.5), color="k", linestyle="--")
    axis = "z" if result.problem.radius is None else r"$\alpha/\pi$"
    for panel, values in (curve, curves), (error, 100 * relative_error(curves, reference)):
        mean, spread = values.mean(axis=0), values.std(axis=0)
        panel.plot(z, mean, label="estimate")
        panel.fill_between(z, mean - spread, mean + spread, alpha=0.3, label="spread, not an error")
        panel.set_xlabel(axis)
    if reference.min() > 0 and reference.max() > 50 * reference.min():
        curve.set_yscale("log")
    curve.set_ylabel("G")
    curve.legend()
    error.set_ylabel(f"error (2.8) against {name}, %")
    pad = 1e-6 * (1 + abs(middle[0]))
    histogram.hist(middle, bins=15, range=(middle.min() - pad, middle.max() + pad), alpha=0.5)
    histogram.axvline(middle.mean())
    histogram.set(xlabel=f"G at {axis} = 1/2", ylabel="runs")
    histogram.locator_params(axis="x", nbins=4)
    return figure


def window(result: Reconstruction) -> Figure:
    """The window of positivity, the estimate before and after, and the spectrum found."""
    from refcft.plots.positivity import figure

    assert result.refinement
    return figure(result.refinement, result, result.case.G if result.case else None)


def plane(circles: Sequence[Reconstruction]) -> Figure:
    """G on concentric circles, as a map of the z plane."""
    figure, [panel] = panels()
    angles = np.linspace(0, 2, 361)
    drawn = [circle for circle in circles if circle.kept]
    z = np.ravel([circle.problem.cross_ratio(np, angles) for circle in drawn])
    G = np.ravel([circle(angles) for circle in drawn])
    dots = panel.scatter(z.real, z.imag, c=G, s=25, norm="log" if G.size and G.min() > 0 else None)
    panel.set(xlabel="Re z", ylabel="Im z", aspect="equal")
    figure.colorbar(dots, label="G")
    return figure
