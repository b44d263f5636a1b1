"""Section 3 of arXiv:2604.18686: the tangent kernel, and which modes are learnt first."""

from collections.abc import Iterator
from math import inf

import numpy as np

from refcft._base.streams import stream
from refcft._base.types import Array
from refcft.oracles.cases import case
from refcft.plots import panels, png
from refcft.solvers import tangent_kernel
from refcft.solvers.mlp import MLP
from refcft.solvers.network.ensemble import new_run
from refcft.solvers.network.train import advance
from refcft.solvers.nodes import Nodes
from refcft.solvers.recipe import Recipe
from refcft.solvers.tables import tabulate
from validation.claims import CONCLUSION, Claim, percent

Z = np.linspace(0.01, 0.99, 24)
WIDTHS, DRAWS = (64, 256, 1024), 12
STEPS = (0, 25, 50, 100, 200, 400, 800, 1600, 3200, 6400, 12800, 25600)
DELTA = "1.618"  # of the free boson that is trained
MODES = 5
KERNEL = "refcft/solvers/tangent_kernel.py"


def claims() -> Iterator[Claim]:
    """The rows of this group."""
    yield _infinite_width()
    yield from _eigenvalues()
    weights = _weights_at_steps()
    yield _low_modes_first(weights)
    yield _frozen_kernel(weights)


def _distance(theta: Array, other: Array) -> float:
    return float(np.linalg.norm(theta - other) / np.linalg.norm(other))


def _infinite_width() -> Claim:
    """The output's bias adds exactly 1 to the kernel at any width, so we compare the rest."""
    z, distances = Z[::4], []
    for width in WIDTHS:
        mlp = MLP.of(Recipe(width=width))
        limit = tangent_kernel.infinite_width(mlp, z)
        drawn = [tangent_kernel.measured(mlp, mlp.initial(stream(0, i)), z) for i in range(DRAWS)]
        squares = [_distance(theta - 1, limit - 1) ** 2 for theta in drawn]
        distances.append(np.sqrt(np.mean(squares)))
    slope, _ = np.polyfit(np.log(WIDTHS), np.log(distances), 1)
    return Claim(
        "I 3.2",
        "At infinite width the tangent kernel (3.1) is deterministic",
        "it converges",
        f"{DRAWS} draws lie {', '.join(map(percent, distances))} from the limit at widths "
        f"{WIDTHS}: a power {slope:.2f}",
        "-1/2 from the central limit theorem, +-0.25 for so few draws",
        abs(slope + 0.5) < 0.25,
        code=KERNEL,
        test="test_the_wide_kernel_is_the_mean_of_measured_ones",
    )


def _eigenvalues() -> Iterator[Claim]:
    """A power law loses as much from k = 2 to 4 as from 4 to 8; an exponential loses twice that."""
    z, k = (np.arange(60) + 0.5) / 60, np.arange(1, 21)

    def leading(theta: Array) -> Array:
        return abs(np.linalg.eigvalsh(theta)[::-1][: len(k)]) / len(z)

    figure, [panel] = panels()
    spectra = {}
    for name in ("gelu", "tanh", "relu"):
        mlp = MLP.of(Recipe(activation=name))
        spectra[name] = leading(tangent_kernel.infinite_width(mlp, z))
        of_one_network = leading(tangent_kernel.measured(mlp, mlp.initial(stream(0, 0)), z))
        [line] = panel.semilogy(k, spectra[name], label=name)
        panel.semilogy(k, of_one_network, ".", color=line.get_color())
    panel.set(xlabel="$k$", ylabel=r"eigenvalue $\lambda_k$", ylim=(1e-15, 1e2), xticks=k[1::2])
    panel.legend()

    for name, spectrum in spectra.items():
        second, fourth, eighth = np.log10(spectrum[[1, 3, 7]])
        early, late = second - fourth, fourth - eighth
        is_smooth = name != "relu"
        yield Claim(
            "I 3.2",
            f"For {name}, the kernel's eigenvalues fall "
            + ("exponentially" if is_smooth else "no faster than a power"),
            "as stated",
            f"by {early:.1f} decades from k = 2 to 4, and {late:.1f} from 4 to 8",
            "the ratio is 1 for a power and 2 for an exponential; 1.5 divides them",
            (late / early > 1.5) == is_smooth,
            code=KERNEL,
            test="test_the_features_multiply_to_the_kernel",
            figure=None if is_smooth else png(figure),
            title="Eigenvalues of the tangent kernel",
            caption="Lines are at infinite width, and dots are one network of width 64. A mode "
            "is learnt at a rate proportional to its eigenvalue.",
        )


def _weights_at_steps() -> Array:
    """One network's best weights within each of STEPS. The shape is (steps, parameters)."""
    tables = tabulate(case("gff-boson", delta=DELTA).problem, Recipe())
    run = new_run(tables, Recipe(), seed=0, index=0)
    weights = [run.weights[0]]
    for steps in STEPS[1:]:
        recipe = Recipe(max_epochs=steps + 1, patience=10**6)  # a loss is taken before its update
        run = new_run(tables, recipe, seed=0, index=0)
        while not run.stopped:
            [run] = advance([run], tables, recipe)
        weights.append(run.weights[0])
    return np.array(weights)


def _low_modes_first(weights: Array) -> Claim:
    mlp, nodes = MLP.of(Recipe()), Nodes(32, False)
    target = 1 + (1 - nodes.points) ** (2 * float(DELTA))  # the boson's H over its prefactor
    to_modes = nodes.to_coefficients()[:, :MODES]
    errors = abs((mlp(weights, nodes.points) - target) @ to_modes) / abs(target @ to_modes)

    learnt: list[float] = []  # for each mode, the step from which it stays within 25%
    for is_wrong in errors.T > 0.25:
        learnt.append(inf if is_wrong[-1] else STEPS[np.flatnonzero(is_wrong)[-1] + 1])

    figure, [panel] = panels()
    panel.loglog(STEPS[1:], errors[1:], label=[f"$T_{k}$" for k in range(MODES)])
    panel.set(xlabel="step", ylabel="relative error of the mode")
    panel.legend()
    listed = ", ".join("never" if step == inf else f"from step {step}" for step in learnt)
    return Claim(
        "I 3.1",
        f"Low Chebyshev modes are learnt first (one network, the boson at Delta = {DELTA})",
        "the frequency principle",
        f"modes 0 to {MODES - 1} stay within 25%: {listed}",
        "no mode before a lower one, and the last after the first",
        learnt == sorted(learnt) and learnt[-1] > learnt[0],
        hindsight=True,
        headline="The network learns smooth modes first",
        code="refcft/solvers/network/train.py",
        test="test_the_fast_path_is_the_plain_version",
        figure=png(figure),
        title="The order in which modes are learnt",
        caption="The error in each Chebyshev coefficient of the network's output, during training.",
    )


def _frozen_kernel(weights: Array) -> Claim:
    mlp = MLP.of(Recipe())
    first, last = (tangent_kernel.measured(mlp, each, Z) for each in weights[[0, -1]])
    moved = _distance(last, first)
    return Claim(
        "I 3.3",
        "The kernel stays frozen, as the argument from the RKHS norm needs",
        "assumed: 'in the lazy-training regime'",
        f"at width 64 it moves by {moved:.1f} times its own norm in {STEPS[-1]:,} steps",
        "20%, about the scatter of the kernel between draws",
        moved < 0.2,
        "At the paper's settings training is not lazy, so (3.3) is a guide and not a derivation.",
        moved > 1,
        fault=CONCLUSION,
        headline="The tangent kernel stays frozen, as its explanation assumes",
        code=KERNEL,
        test="test_the_wide_kernel_is_the_mean_of_measured_ones",
    )
