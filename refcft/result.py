"""The outcome of solving a problem: its runs, and the curve that they give."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from refcft.oracles.cases import Case
from refcft.problem import Problem
from refcft.solvers.loss import correlator
from refcft.solvers.minimum_norm import series
from refcft.solvers.mlp import MLP
from refcft.solvers.network.train import Run
from refcft.solvers.nodes import Array
from refcft.solvers.recipe import Recipe
from refcft.solvers.tables import ansatz

if TYPE_CHECKING:
    from refcft.positivity import Refinement

METHODS = ("network", "kernel", "chebyshev")


@dataclass(frozen=True)
class Reconstruction:
    problem: Problem
    recipe: Recipe
    method: str
    runs: list[Run]  # by index
    z: Array  # the points asked for; on a circle, angles alpha / pi
    case: Case | None = None  # for comparisons afterwards; no solver sees it
    refinement: "Refinement | None" = None  # by positivity, with its window

    @property
    def mlp(self) -> MLP:
        return MLP.of(self.recipe, self.problem.radius is not None)

    def accepts(self, run: Run) -> bool:
        cut = self.recipe.loss_cut if self.method == "network" else np.inf
        return _is_finite(run) and run.loss <= cut

    @property
    def converged(self) -> bool:
        return any(map(self.accepts, self.runs))

    @property
    def kept(self) -> list[Run]:
        """The accepted runs or, if there is none, all finite ones."""
        return list(filter(self.accepts if self.converged else _is_finite, self.runs))

    def curves(self, at: Any, which: int = 0) -> Array:
        """G of each kept run, (runs, points), evaluated directly. `which` = 1 is the partner."""
        points = np.asarray(at, float).ravel()
        periodic = self.problem.radius is not None
        if not (periodic or np.all((points > 0) & (points < 1))):
            raise ValueError("a point is outside (0, 1); use points inside it")
        known, mlp = ansatz(self.problem, points), self.mlp

        def curve(run: Run) -> Array:
            if self.method == "network":
                return correlator(mlp(run.weights, points), known)[which]
            return correlator(series(run.weights, points, periodic), known)[which]

        return np.array([curve(run) for run in self.kept]).reshape(len(self.kept), len(points))

    def __call__(self, at: Any, which: int = 0) -> Array:
        """The paper's estimate at any points: the mean of the kept runs, never refined."""
        if not self.kept:
            raise ArithmeticError("every run diverged; lower the learning rate")
        return self.curves(at, which).mean(axis=0).reshape(np.shape(at))

    @cached_property
    def G(self) -> Array | None:
        """The estimate at `z`, refined by positivity if that was asked for."""
        if self.refinement:
            return self.refinement.G
        return self(self.z) if self.kept else None

    @cached_property
    def spread(self) -> Array | None:
        """The standard deviation of the kept runs at `z`. It is not an error bar."""
        return self.curves(self.z).std(axis=0) if self.method == "network" and self.kept else None

    def summary(self) -> dict[str, Any]:
        """Everything that `refcft reconstruct --json` prints."""
        data: dict[str, Any] = dict(z=self.z, G=self.G, spread=self.spread, method=self.method)
        if self.problem.partners and self.kept:
            data["partner"] = self(self.z, 1)
        if refined := self.refinement:
            data.update(lower=refined.window.lower, upper=refined.window.upper)
            data.update(unrefined=self(self.z), advice=refined.advice)
            data["spectrum"] = dict(dimensions=refined.dimensions, weights=refined.weights)
        runs = [
            dict(loss=run.loss, steps=run.steps, stopped=run.stopped, accepted=self.accepts(run))
            | ({} if run.losses is None else {"losses": run.losses})
            for run in self.runs
        ]
        return data | {"converged": self.converged, "runs": runs}


def _is_finite(run: Run) -> bool:
    return run.stopped != "non_finite" and bool(np.isfinite(run.loss))
