"""Figures of the Wetterich flows."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from refcft.flows import Flow, ball, beta_symmetric
from refcft.nnqft import along_authors_flow
from refcft.plots import BLUE, GREY, panels

LABELS = {
    "u2": "$u_2$",
    "u4": "$u_4$",
    "u6": "$u_6$",
    "kappa": r"$\kappa$",
    "eta": r"$\eta$",
    "Z": "$Z$",
}


def flow_figure(flows: Mapping[str, Flow], against_network: bool = False) -> Figure:
    """Each coupling against k, as in Fig. 7 of arXiv:2108.01403, for flows by their labels.

    A band shows the errors, which are mostly the truncation's. A dotted line marks a stop.
    against_network: add the authors' comparison of u4 with the network's at sigma_w(k).
    """
    names = [name for name in LABELS if _is_worth_a_panel(name, list(flows.values()))]
    figure, axes = _some_panels(len(names) + 1 if against_network else len(names))
    for panel, name in zip(axes, names, strict=False):
        _against_k(panel, flows, name)
    if against_network:
        _against_network(axes[len(names)], flows)
    axes[0].legend()
    return figure


def _some_panels(count: int) -> tuple[Figure, list[Axes]]:
    """So many panels, in one row or two."""
    rows = 1 if count <= 3 else 2
    figure, axes = panels(rows, math.ceil(count / rows))
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def _is_worth_a_panel(name: str, flows: Sequence[Flow]) -> bool:
    """The three couplings always are. Another column is if it changes."""
    if not all(name in flow.values for flow in flows):
        return False
    return name.startswith("u") or any(np.ptp(flow.values[name]) > 0 for flow in flows)


def _against_k(panel: Axes, flows: Mapping[str, Flow], name: str) -> None:
    bands = []
    for label, flow in flows.items():
        error = flow.total_error(name)
        drawn = (flow.k > 0) & np.isfinite(flow.errors[name])
        k, value = flow.k[drawn], flow.values[name][drawn]
        (line,) = panel.plot(k, value, label=label)
        bands.append((k, value, error[drawn], line.get_color()))
        if flow.stopped:
            panel.axvline(flow.k[-1], color=line.get_color(), linestyle=":")
    panel.set(xscale="log", xlabel="$k$", ylabel=LABELS[name])

    # The curves set the range. A band may overflow it, and an unknown error fills it.
    low, high = panel.set_ylim(panel.get_ylim())
    for k, value, error, colour in bands:
        error = np.minimum(error, high - low)
        panel.fill_between(k, value - error, value + error, color=colour, alpha=0.15, linewidth=0)
    panel.fill_between([], [], color=GREY, alpha=0.15, linewidth=0, label="error")


def _against_network(panel: Axes, flows: Mapping[str, Flow]) -> None:
    """The flowing u4 against sigma_w(k), and the u4 of the network that has this sigma_w."""
    for flow in flows.values():
        drawn = np.isfinite(flow.errors["u4"])
        u2, u4 = flow.values["u2"][drawn], flow.values["u4"][drawn]
        sigma_w, network_u4 = along_authors_flow(flow.start.dim, u2, u4[0])
        (flowing,) = panel.plot(sigma_w, u4)
        (network,) = panel.plot(sigma_w, network_u4, "--", color=flowing.get_color())
    panel.set(xlabel=r"$\sigma_w(k)$", ylabel="$u_4$")
    panel.legend([flowing, network], ["along the flow", "of the network"])


def portraits(dims: Sequence[float]) -> Figure:
    """The flow of (g2, g4) in the plane g6 = 0, after Fig. 6. Arrows point toward small k."""
    figure, axes = _some_panels(len(dims))
    g2, scaled_g4 = np.meshgrid(np.linspace(-0.6, 0.6, 61), np.linspace(-0.3, 0.4, 61))
    for panel, dim in zip(axes, dims, strict=True):
        volume = ball(math, dim)
        beta2, beta4 = beta_symmetric(math, dim, [g2, scaled_g4 / volume])
        arrows = -beta2, -beta4 * volume
        panel.streamplot(g2, scaled_g4, *arrows, density=0.8, linewidth=0.7, color=BLUE)
        panel.plot(0, 0, "ko")
        panel.set(title=f"$d = {dim}$", xlabel="$g_2$", ylabel=r"$V_d\,g_4$")
    return figure
