"""Section 3 of arXiv:2604.18686: the tangent kernel, and which modes are learnt first."""

from collections.abc import Iterator

import numpy as np

from refcft._base.streams import stream
from refcft.oracles.cases import case
from refcft.plots import panels, png
from refcft.solvers import tangent_kernel
from refcft.solvers.mlp import MLP
from refcft.solvers.network.ensemble import new_run
from refcft.solvers.network.train import advance
from refcft.solvers.nodes import Nodes
from refcft.solvers.recipe import Recipe
from refcft.solvers.tables import tabulate
from validation.claims import Claim, percent

Z = np.linspace(0.01, 0.99, 24)
WIDTHS, DRAWS = (64, 256, 1024), 12
STEPS = (0, 25, 50, 100, 200, 400, 800, 1600, 3200, 6400, 12800, 25600)


def claims() -> Iterator[Claim]:
    for group in (_limit, _decay, _training):
        yield from group()


def _distance(theta: np.ndarray, other: np.ndarray) -> float:
    return float(np.linalg.norm(theta - other) / np.linalg.norm(other))


def _limit() -> Iterator[Claim]:
    """The output's bias adds exactly 1 at any width, so we compare the rest."""
    distances = []
    for width in WIDTHS:
        mlp = MLP.of(Recipe(width=width))
        z = Z[::4]
        wide = tangent_kernel.infinite_width(mlp, z)
        drawn = (tangent_kernel.measured(mlp, mlp.initial(stream(0, i)), z) for i in range(DRAWS))
        distances.append(np.sqrt(np.mean([_distance(theta - 1, wide - 1) ** 2 for theta in drawn])))
    slope = np.polyfit(np.log(WIDTHS), np.log(distances), 1)[0]
    yield Claim(
        "I 3.2",
        "At infinite width the tangent kernel (3.1) is deterministic",
        "it converges",
        f"{DRAWS} draws lie {', '.join(map(percent, distances))} from the limit at widths "
        f"{WIDTHS}: a power {slope:.2f}",
        "-1/2 from the central limit theorem, +-0.25 for so few draws",
        abs(slope + 0.5) < 0.25,
    )


def _decay() -> Iterator[Claim]:
    """A power law loses as much from k = 2 to 4 as from 4 to 8; an exponential loses twice that."""
    figure, [panel] = panels()
    z, rows = (np.arange(60) + 0.5) / 60, []
    for i, name in enumerate(("gelu", "tanh", "relu")):
        mlp = MLP.of(Recipe(activation=name))
        kernels = (
            tangent_kernel.infinite_width(mlp, z),
            tangent_kernel.measured(mlp, mlp.initial(stream(0, 0)), z),
        )
        wide, finite = (np.linalg.eigvalsh(theta)[::-1][:20] / len(z) for theta in kernels)
        panel.semilogy(range(1, 21), abs(wide), color=f"C{i}", label=name)
        panel.semilogy(range(1, 21), abs(finite), ".", color=f"C{i}")
        rows.append((name, np.log10(wide[1] / wide[3]), np.log10(wide[3] / wide[7])))
    panel.set(xlabel="k", ylabel="eigenvalue (dots: one network)", ylim=(1e-15, 1e2))
    panel.legend()
    for name, early, late in rows:
        law = "like a power" if name == "relu" else "exponentially"
        yield Claim(
            "I 3.2",
            f"The kernel's eigenvalues fall {law} for {name}",
            "as stated",
            f"by {early:.1f} decades from k = 2 to 4, and {late:.1f} from 4 to 8",
            "the ratio is 1 for a power and 2 for an exponential; 1.5 divides them",
            (late / early < 1.5) == (name == "relu"),
            figure=png(figure) if name == "relu" else None,
        )


def _weights_at_steps() -> list[np.ndarray]:
    """One free-boson network (Delta = 1.618), as it stands after each of STEPS."""
    problem = case("gff-boson", delta="1.618").problem
    kept: list[np.ndarray] = []
    for steps in STEPS[1:]:
        recipe = Recipe(max_epochs=steps + 1, patience=10**6)
        tables = tabulate(problem, recipe)
        run = new_run(tables, recipe, 0, 0)
        kept += [] if kept else [run.weights[0]]
        while not run.stopped:
            [run] = advance([run], tables, recipe)
        kept.append(run.weights[0])
    return kept


def _training() -> Iterator[Claim]:
    mlp, nodes, weights = MLP.of(Recipe()), Nodes(32, False), _weights_at_steps()
    target = 1 + (1 - nodes.points) ** (2 * 1.618)
    modes = abs((mlp(np.array(weights), nodes.points) - target) @ nodes.to_coefficients())[:, :5]
    errors = modes / abs(target @ nodes.to_coefficients())[:5]
    learnt = [
        STEPS[np.flatnonzero(column > 0.25)[-1] + 1] if column[-1] < 0.25 else np.inf
        for column in errors.T
    ]
    kernels = [tangent_kernel.measured(mlp, w, Z) for w in weights]
    moved = [_distance(theta, kernels[0]) for theta in kernels]
    figure, (left, right) = panels(1, 2)
    left.loglog(STEPS[1:], errors[1:], label=[f"$T_{k}$" for k in range(5)])
    left.set(xlabel="step", ylabel="relative error of the mode")
    left.legend()
    right.semilogx(STEPS[1:], moved[1:])
    right.set(xlabel="step", ylabel="relative change of the kernel")
    yield Claim(
        "I 3.1",
        "Low Chebyshev modes are learnt first (one network, boson at Delta = 1.618)",
        "the frequency principle",
        f"modes 0 to 4 stay within 25% from steps {', '.join(map(str, learnt))}".replace(
            "inf", "never"
        ),
        "no mode before a lower one, and the last after the first",
        learnt == sorted(learnt) and learnt[-1] > learnt[0],
        figure=png(figure),
    )
    yield Claim(
        "I 3.3",
        "The kernel stays frozen, as the argument from the RKHS norm needs",
        "assumed: 'in the lazy-training regime'",
        f"at width 64 it moves by {moved[-1]:.1f} times its own norm",
        "20%, about the scatter of the kernel between draws",
        moved[-1] < 0.2,
        "at the paper's settings training is not lazy, so (3.3) is a guide and not a derivation",
        moved[-1] > 1,
    )
