"""What comes back from a reconstruction: its runs, the G that they give, and its error."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from refcft import modular
from refcft._base.files import Json
from refcft._base.points import label
from refcft._base.text import shortened, table, with_errors
from refcft._base.types import Array
from refcft.oracles.cases import Case
from refcft.problem import Problem
from refcft.settings import Settings
from refcft.solvers import curves
from refcft.solvers.known import low_terms
from refcft.solvers.recipe import Recipe
from refcft.solvers.run import Run
from refcft.solvers.spectral.estimate import NoEstimate, Weight

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from refcft.positivity import Refinement, Window

WIDE = 0.03  # in (2.8). A wider band exceeds the few percent that the paper claims for its method


class Values(NamedTuple):
    """A result at some points. Each array has the shape (correlators, points).

    G, error: the estimate, and the half-width of a band that should hold the truth 95% of the time.
    spread: the standard deviation over the networks. It is not an error bar.
    unrefined: the method's own estimate, before positivity.
    spectral, spectral_error: the spectral estimate and its band, from which `error` follows.
    no_band: why the last two and `error` are None, if they are.
    """

    G: Array
    error: Array | None
    spread: Array | None
    unrefined: Array
    spectral: Array | None
    spectral_error: Array | None
    no_band: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Reconstruction:
    """The outcome of `reconstruct`. Call it on any points for G there.

    settings: what was asked for.
    runs: every finished run, by index.
    z, zbar: the points that were asked for, as flat arrays. They are equal on the line. On a circle
        they hold the angles alpha / pi, and on a torus Im tau.
    refinement: with unitary=True, the nearest unitary correlator and the proven window at `z`.

    >>> from refcft import case, reconstruct
    >>> result = reconstruct(case("ising2d-ssss"), at=[0.5], method="spectral")
    >>> bool(abs(result.G[0] - 2**0.25) < result.error[0] < 1e-3)
    True
    >>> result([0.25, 0.75]).round(3).tolist()
    [1.075, 1.414]
    """

    settings: Settings
    runs: list[Run]
    z: Array
    zbar: Array
    refinement: Refinement | None = None

    # What was asked for

    @property
    def problem(self) -> Problem:
        """The problem that was solved."""
        return self.settings.problem

    @property
    def recipe(self) -> Recipe:
        """The settings of the training."""
        return self.settings.recipe

    @property
    def method(self) -> str:
        """'network', 'kernel', 'chebyshev' or 'spectral'."""
        return self.settings.method

    @property
    def case(self) -> Case | None:
        """The case that the problem came from, if it came from one."""
        return self.settings.case

    # The runs

    def accepts(self, run: Run) -> bool:
        """Whether a run meets crossing and the anchors."""
        if self.method == "spectral":
            return self.settings.spectral.meets_anchors
        return run.is_finite and run.loss <= self.settings.loss_cut

    @property
    def converged(self) -> bool:
        """Whether any run does."""
        return any(self.accepts(run) for run in self.runs)

    @property
    def kept(self) -> list[Run]:
        """The runs that G comes from: the accepted ones or, if there is none, all finite ones."""
        accepted = [run for run in self.runs if self.accepts(run)]
        return accepted or [run for run in self.runs if run.is_finite]

    def curves(self, at: Any, which: int = 0) -> Array:
        """G of each kept run, of shape (runs, points). `which` picks a correlator of a system."""
        return self._curves(*self.problem.points(at))[:, which]

    # The estimate, at the points that were asked for

    @cached_property
    def values(self) -> Values | None:
        """Everything at `z`. It is None if no run is finite."""
        return self._evaluate(self.z, self.zbar) if self.kept else None

    @property
    def G(self) -> Array | None:
        """The estimate at `z`."""
        return None if self.values is None else self.values.G[0]

    @property
    def error(self) -> Array | None:
        """The half-width of a band about `G` that should hold the truth 95% of the time."""
        return None if self.values is None else _first(self.values.error)

    @property
    def spread(self) -> Array | None:
        """The standard deviation of the kept networks at `z`. It is not an error bar."""
        return None if self.values is None else _first(self.values.spread)

    @property
    def weights(self) -> list[Weight]:
        """The spectral estimate of each weight that the problem lists as unknown."""
        if self.values is None or self.values.no_band:
            return []
        return self.settings.spectral.weights()

    @property
    def advice(self) -> str:
        """If the inputs do not fix the answer, a line that says so and what would help."""
        values = self.values
        if values is None or values.spectral is None or values.spectral_error is None:
            return ""
        band = values.error if self.refinement else values.spectral_error
        width = band / (1 + abs(values.spectral))
        if width.max() <= WIDE:
            return ""

        widest, place = np.unravel_index(width.argmax(), width.shape)
        text = f"The inputs do not fix the answer: the band is +-{width.max():.0%} of 1 + |G| at "
        text += f"{self.variable} = {self.labels[place]}"
        if len(width) > 1:
            text += f", for {self.names[widest]}"
        text += ". "
        which, anchor = self.settings.spectral.best_anchor()
        owner = f" of {self.names[which]}" if self.problem.partners else ""
        variable = "Im tau" if self.problem.is_modular else "z"  # for a circle too: on the line
        text += f"A further anchor{owner} at {variable} = {anchor:g} would narrow it most"

        known = self.settings.spectral.problem
        is_off_line = self.problem.radius is not None or self.z[place] != self.zbar[place]
        if is_off_line and (known.scalar_gap is None or known.twist is None):
            text += " on the line. Off it, give the scalar gap and the least twist"
        return text + "."

    # The estimate, anywhere

    def evaluate(self, at: Any) -> Values:
        """Everything at any points. Raises ArithmeticError if no run is finite."""
        return self._evaluate(*self.problem.points(at))

    def __call__(self, at: Any, which: int = 0) -> Array:
        """G at any points, in the shape of `at`. `which` picks a correlator of a system."""
        z, zbar = self.problem.points(at)
        if self.refinement or self.method == "spectral":
            G = self._evaluate(z, zbar).G
        else:
            G = self._curves(z, zbar).mean(axis=0)  # the same, without working out the error
        return G[which].reshape(np.shape(at))

    def error_at(self, at: Any, which: int = 0) -> Array | None:
        """The error at any points, in the shape of `at`. It is None if there is no band."""
        error = self.evaluate(at).error
        return None if error is None else error[which].reshape(np.shape(at))

    def H(self, z: Array) -> Array:
        """G - L on the line, with no digits lost at small z.

        With positivity it is that of the refinement, which is smooth. `G` may differ from that by
        less than its error, so that its band fits in the window.
        """
        if self.refinement:
            return self.refinement(z) - low_terms(self.problem, z)
        if self.method == "spectral":
            return self.settings.spectral.H(z)
        _, H = curves.split(self.problem, self.recipe, self.kept, z)
        return H[:, 0].mean(axis=0)

    # For people and programs

    def truth(self, at: Any) -> Array | None:
        """The case's own G, of shape (correlators, points), if it has a formula at these points."""
        case = self.case
        z, zbar = self.problem.points(at)
        if case is None or case.entry.formula is None:
            return None
        if np.any(z != zbar) and not case.entry.off_line:
            return None
        if self.problem.kind == "annulus":
            return np.array([case.G(z), case.G(1 / z)])
        points = z if np.array_equal(z, zbar) else at
        return np.array([each.G(points) for each in (case, *case.partners)])

    @property
    def variable(self) -> str:
        """What a point is."""
        return self.problem.variable

    @property
    def names(self) -> list[str]:
        """What each correlator is called."""
        if self.problem.kind == "annulus":
            return ["the open channel Z(t)", "the closed channel Z(1/t)"]
        if self.case:
            return [str(each) for each in (self.case, *self.case.partners)]
        return [f"correlator {index + 1}" for index in range(len(self.problem.correlators))]

    @property
    def labels(self) -> list[float | str]:
        """The points: numbers on the line, and text such as '0.5+0.35j' off it."""
        return [label(z, zbar) for z, zbar in zip(self.z.tolist(), self.zbar.tolist(), strict=True)]

    def summary(self) -> Json:
        """Everything that `refcft reconstruct --json` prints. docs/commands.md lists the keys."""
        data: Json = {"z": self.labels, "G": self.G, "error": self.error, "spread": self.spread}
        data |= {"method": self.method, "converged": self.converged, "advice": self.advice}
        if self.values is not None:
            data |= self._summary_of(self.values)
        if self.settings.known:
            data["estimated_anchors"] = [
                {"z": float(at), "G": float(G.value)}
                for correlator in self.problem.correlators
                for at, G in correlator.anchors
            ]
        data["runs"] = []
        for run in self.runs:
            record: Json = {"loss": run.loss, "steps": run.steps, "stopped": run.stopped}
            record["accepted"] = self.accepts(run)
            if run.losses is not None:
                record["losses"] = run.losses
            data["runs"].append(record)
        return data

    def plot(self) -> Figure:
        """The figure that suits this result. A notebook shows it, and `savefig` writes it."""
        from refcft.plots.reconstruction import figure

        return figure(self)

    def __repr__(self) -> str:
        state = "converged" if self.converged else "not converged"
        lines = [f"Reconstruction by {self.method}, {state}, of {self.problem!r:.300}"]
        if self.G is not None and self.error is not None:
            G, error = with_errors(self.G, self.error)
            lines.append(table({self.variable: self.labels, "G": G, "error": error}))
        elif self.G is not None:
            lines.append(table({self.variable: self.labels, "G": self.G}, digits=4))
        return shortened("\n".join(filter(None, [*lines, self.advice])))

    def _summary_of(self, values: Values) -> Json:
        data: Json = {}
        if values.no_band:
            data["no_band"] = values.no_band
        else:
            data["spectral"] = {
                "G": _first(values.spectral),
                "error": _first(values.spectral_error),
            }
        if len(values.G) > 1:
            errors = [None] * len(values.G) if values.error is None else values.error
            data["correlators"] = [
                {"G": G, "error": error} for G, error in zip(values.G, errors, strict=True)
            ]
            data["partner"] = values.G[1]
        if self.weights:
            data["weights"] = [weight._asdict() for weight in self.weights]
        if self.refinement:
            window = self.refinement.window
            data |= {"lower": window.lower, "upper": window.upper, "unrefined": values.unrefined[0]}
            data["assumptions"] = window.assumptions
            data["spectrum"] = {
                "dimensions": self.refinement.dimensions,
                "weights": self.refinement.weights,
            }
            for entry, proven in zip(data.get("weights", []), window.weights, strict=False):
                entry |= {"lower": proven.lower, "upper": proven.upper}
        return data

    # How the values are worked out

    def _curves(self, z: Array, zbar: Array) -> Array:
        """G of each kept run, of shape (runs, correlators, points)."""
        kept = self.kept
        if not kept:
            raise ArithmeticError("every run diverged; lower the learning rate")
        if self.method == "spectral":
            return self._spectral(z, zbar)[0][None]
        self.settings.require_points(z, zbar)
        return modular.from_line(
            self.problem,
            z,
            lambda points: curves.curves(self.settings.on_line, self.recipe, kept, points),
        )

    def _spectral(self, z: Array, zbar: Array) -> tuple[Array, Array]:
        if self.problem.radius is not None:
            on_line = z % 1 == 0  # where rounding would leave a tiny imaginary part
            z = self.problem.cross_ratio(np, z)
            z = np.where(on_line, z.real, z)
            zbar = z.conj()
        return self.settings.spectral.at(z, zbar)

    def _evaluate(self, z: Array, zbar: Array) -> Values:
        """The spectral band holds the truth, so G is no farther from it than the band's far end."""
        spectral, band, no_band = None, None, ""
        try:
            spectral, band = self._spectral(z, zbar)
            if not self.settings.spectral.meets_anchors:
                no_band = "the anchors contradict one another, given crossing"
        except NoEstimate as reason:
            if self.method == "spectral":
                raise
            no_band = str(reason)

        if self.method == "spectral" and spectral is not None:
            each_run = spectral[None]
        else:
            each_run = self._curves(z, zbar)
        unrefined = each_run.mean(axis=0)
        spread = each_run.std(axis=0) if self.method == "network" else None
        G = self.refinement(z)[None] if self.refinement else unrefined
        if no_band or spectral is None or band is None:
            return Values(G, None, spread, unrefined, None, None, no_band)

        error = abs(G - spectral) + band
        if self.refinement:
            G, error = self._within_window(z, G[0], spectral[0], band[0])
        return Values(G, error, spread, unrefined, spectral, band)

    @cached_property
    def curve_window(self) -> Window:
        """With positivity, the proven window at the points of a curve. It takes a second or so."""
        from refcft.positivity import bound

        anchors = [anchor.at for anchor in self.problem.anchors]
        points = [f"{x:.12g}" for x in self.settings.curve_points]
        return bound(self.problem, [*points, *anchors])

    def _within_window(self, z: Array, G: Array, centre: Array, band: Array) -> tuple[Array, Array]:
        """The refined G and its error, with the band inside the window. Each is (1, points)."""
        from refcft.positivity.band import between_points, within_window

        assert self.refinement
        if np.array_equal(z, self.z):
            G, error = within_window(self.refinement.G, centre, band, self.refinement.window)
            return G[None], error[None]

        proven = []
        for window in (self.refinement.window, self.curve_window):
            [at_centre], [at_band] = self.settings.spectral.at(window.z)
            proven.append(within_window(self.refinement(window.z), at_centre, at_band, window))
        points = np.concatenate([self.z, self.curve_window.z])
        G, error = between_points(self.refinement, points, np.hstack(proven), z, centre, band)
        return G[None], error[None]


def _first(values: Array | None) -> Array | None:
    """The row of the first correlator."""
    return None if values is None else values[0]
