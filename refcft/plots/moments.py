"""Figures 8 to 13 of arXiv:2108.01403, with the exact curves drawn through the samples."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from refcft._base.types import Array
from refcft.nnqft.experiments import Table
from refcft.plots import RED, panels

Columns = dict[str, Array]

X_LABELS = {"width": "width $N$", "sigma_w": r"$\sigma_w$"}


def rows_where(table: Table | Columns, column: str, value: object) -> Columns:
    """The rows of a table that have this value in this column."""
    keep = np.array(table[column]) == value
    return {name: np.array(values)[keep] for name, values in table.items()}


def deviations(each: Table, means: Table) -> Figure:
    """m_n on each multiset (figure 10) above, and its mean size (figure 11) below."""
    figure, axes = panels(2, 3)
    for n, upper, lower in zip((2, 4, 6), axes[:3], axes[3:], strict=True):
        rows, mean = rows_where(each, "n", n), rows_where(means, "n", n)
        upper.plot(rows["width"], rows["plain"], ".", label="sampled, each multiset")
        upper.plot(mean["width"], mean["exact"], "k", label="exact, mean size")
        if n > 2:  # m_2 is small at every width
            upper.set_yscale("symlog", linthresh=0.01)
        upper.set(xscale="log", xlabel=X_LABELS["width"], ylabel=f"$m_{n}$")

        lower.loglog(mean["width"], mean["signal"], "o", label="sampled")
        lower.loglog(mean["width"], mean["background"], "s:", label="spread over bags")
        if n > 2:  # the exact m_2 is zero
            lower.loglog(mean["width"], mean["exact"], "k", label="exact")
        lower.set(xlabel=X_LABELS["width"], ylabel=rf"$\langle|m_{n}|\rangle$")
    axes[1].legend()
    axes[4].legend()
    return figure


def _coupling(panel: Axes, rows: Columns, x: str, factor: Array | float = 1) -> None:
    """Sizes on logarithmic axes. The label has the sign, and a sample with the other is a cross."""
    sign = np.sign(rows["exact"])
    panel.loglog(rows[x], abs(rows["exact"]) * factor, "k", label="exact")
    if "law" in rows:
        panel.loglog(rows[x], abs(rows["law"]) * factor, "k:", label="power law")
    for value, error, marker, label in (
        ("estimate", "error", "o", "importance sampling"),
        ("plain", "bag_error", "s", "whole networks, with bag error"),
    ):
        size = abs(rows[value]) * factor
        panel.errorbar(rows[x], size, rows[error] * factor, fmt=marker, ms=4, label=label)
        wrong = rows[value] * sign < 0
        if wrong.any():
            panel.plot(rows[x][wrong], size[wrong], "x", color=RED, ms=9, label="wrong sign")

    name = "u_" + rows["coupling"][0].removeprefix("u")
    if all(sign < 0):
        name = f"-{name}"
    elif any(sign < 0):
        name = f"|{name}|"
    panel.set(xlabel=X_LABELS[x], ylabel=f"${name}$")


def _add_legend(figure: Figure) -> None:
    """One legend for all the panels, below them."""
    handles = {}
    for panel in figure.axes:
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True):
            handles[label] = handle
    figure.legend(handles.values(), handles.keys(), loc="outside lower center", ncols=3)


def couplings(table: Table) -> Figure:
    """The mean u4 against the width (figure 12), and the same for u6."""
    figure, axes = panels(1, 2)
    for panel, name in zip(axes, ("u4", "u6"), strict=True):
        _coupling(panel, rows_where(table, "coupling", name), "width")
    _add_legend(figure)
    return figure


def active(table: Table) -> Figure:
    """Figures 8, 9 and 13, at one width: any other only rescales the exact curves."""
    figure, axes = panels(2, 2)
    width = f"$N = {table['width'][0]}$"
    for name, upper, lower in zip(("u4", "u6"), axes[:2], axes[2:], strict=True):
        rows = rows_where(table, "coupling", name)
        _coupling(upper, rows, "sigma_w")
        _coupling(lower, rows, "sigma_w", rows["to_canonical"])
        upper.set_title(f"network output $f$, {width}")
        lower.set_title(rf"canonical field $\sqrt{{Z_0}}\,f$, {width}")
    _add_legend(figure)
    return figure


def figures(tables: Mapping[str, Table]) -> dict[str, Figure]:
    """A figure for each of the tables of `refcft.nnqft.appendix` that has one."""
    drawn = {"deviations": deviations(tables["multisets"], tables["deviations"])}
    if "couplings" in tables:
        drawn["couplings"] = couplings(tables["couplings"])
    if "active" in tables:
        drawn["active"] = active(tables["active"])
    return drawn
