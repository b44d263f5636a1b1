"""Figures of the smoothness measures."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from refcft._base.types import Array
from refcft.plots import BLUE, COLOURS, GREY, ORANGE, panels
from refcft.smoothness import Measurement, gamma
from refcft.smoothness.sums import value_or_nan

SYMBOLS = {
    "sobolev1": "$[H]_1$",
    "sobolev2": "$[H]_2$",
    "curvature": "curvature $K[H]$",
    "gagliardo": "$[f]^2_{W^{s,2}}$",
}


def spectrum(spectra: Mapping[str, tuple[Array, Array]]) -> Figure:
    """The Chebyshev coefficients and gamma(s), as in Fig. 1.

    spectra: what `chebyshev` returns, by label. Only coefficients above their error are drawn.
    """
    figure, (decay, growth) = panels(1, 2)
    s = np.linspace(0, 4, 81)
    for colour, (label, (a, errors)) in zip(COLOURS, spectra.items(), strict=False):
        n = np.arange(1, len(a))
        known = n[abs(a[1:]) > errors[1:]]
        decay.plot(known, abs(a[known]), ".", markersize=4, color=colour, label=label or "$|a_n|$")
        values = [value_or_nan(partial(gamma, (a, errors)), each) for each in s]
        growth.plot(s, values, color=colour)
    largest_errors = np.max([errors[1:] for _, errors in spectra.values()], axis=0)
    decay.plot(n, largest_errors, color=GREY, linewidth=0.8, label="error")
    decay.set(xlabel="$n$", ylabel="$|a_n|$", xscale="log", yscale="log")
    decay.legend()
    growth.set(xlabel="$s$", ylabel=r"$\gamma(s)$", yscale="log")
    growth.yaxis.set_major_formatter("{x:g}")
    return figure


def along(
    measures: Mapping[str, Callable[[float], Measurement]],
    minima: Mapping[str, tuple[float, float] | None],
    printed: Mapping[str, tuple[list[float], list[float]]] | None = None,
) -> Figure:
    """Each measure along a deformation, with its minimum, as in Figs. 4 and 5.

    printed: for each measure, the paper's a and its values there.
    """
    figure, axes = panels(1, len(measures))
    for panel, (name, measure) in zip(axes, measures.items(), strict=True):
        least = minima[name]
        reach = max(2 * abs(least[0]), 10) if least else 100
        if printed:
            reach = max(0.6 * reach, *map(abs, printed[name][0]))
        a = np.linspace(-reach, reach, 41)
        panel.plot(a, [value_or_nan(measure, each) for each in a], color=BLUE)
        panel.axvline(0, color=GREY, linewidth=0.8, linestyle="--", label="undeformed")
        if least:
            panel.plot(*least, "o", color=BLUE, label=f"least, at $a = {least[0]:.4g}$")
        if printed:
            panel.plot(*printed[name], "s", color=ORANGE, markersize=4, label="as printed")
        panel.set(xlabel="deformation $a$", ylabel=SYMBOLS[name])
        panel.legend()
    return figure


def departures(z: Array, errors: Mapping[str, Array]) -> Figure:
    """Relative differences from the undeformed correlator, by label, as in Figs. 7 and 8."""
    figure, [panel] = panels()
    for label, error in errors.items():
        panel.plot(z, 100 * error, label=label)
    panel.set(xlabel="$z$", ylabel=r"difference from $\mathcal{G}$ at $a = 0$ (%)")
    panel.legend(loc="lower right", fontsize="small")
    return figure
