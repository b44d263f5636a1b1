"""What is asked for: all that decides the numbers of a reconstruction."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from refcft import modular
from refcft._base.types import Array
from refcft.oracles.cases import Case
from refcft.problem import Problem
from refcft.solvers.mlp import MLP
from refcft.solvers.recipe import LOSS_CUT, Recipe
from refcft.solvers.spectral.estimate import NoEstimate, SpectralEstimate
from refcft.solvers.tables import Tables, tabulate

METHODS = ("network", "kernel", "chebyshev", "spectral")
CURVE_POINTS = 90


@dataclass(frozen=True)
class Settings:
    """A problem, and how it is to be solved. A result folder stores exactly this.

    method: one of METHODS.
    seed: of the ensemble.
    start: a hash of the weights that every run starts from, if those were given.
    loss_history: whether each run keeps its loss at every step.
    case: the case that the problem came from. It is for comparisons afterwards: no solver sees it.
    known: what the user really knows, if `problem` has anchors that are only estimates. The error
        bar is worked out from this.

    >>> Settings(Problem(delta=1, gap=2), method="kernel").usual_points.tolist()[:3]
    [0.1, 0.2, 0.3]
    """

    problem: Problem
    recipe: Recipe = field(default_factory=Recipe)
    method: str = "network"
    seed: int = 0
    start: str | None = None
    loss_history: bool = False
    case: Case | None = None
    known: Problem | None = None

    @cached_property
    def on_line(self) -> Problem:
        """The problem as the solvers take it. That differs only for a torus or an annulus."""
        return modular.on_line(self.problem)

    @cached_property
    def tables(self) -> Tables:
        """That problem on the recipe's grid."""
        return tabulate(self.on_line, self.recipe)

    @property
    def mlp(self) -> MLP:
        """The shape of each network."""
        return MLP.of(self.recipe, periodic=self.problem.radius is not None)

    @property
    def loss_cut(self) -> float:
        """The greatest loss that passes. A case's stricter cut is meant for its networks alone."""
        if self.method == "network":
            return self.recipe.loss_cut
        return max(self.recipe.loss_cut, LOSS_CUT)

    @property
    def usual_points(self) -> Array:
        """Where a result is reported if no points are asked for."""
        if self.problem.is_modular:
            return np.array([0.5, 0.75, 1, 1.25, 1.5, 2, 3])
        if self.problem.radius is not None:
            return np.arange(8) / 4
        return np.arange(1, 10) / 10

    @property
    def curve_points(self) -> Array:
        """Where a result is drawn: evenly over the range of the grid."""
        if self.problem.is_modular:
            return np.geomspace(0.4, 2.5, CURVE_POINTS)
        if self.problem.radius is not None:
            return np.linspace(0, 2, CURVE_POINTS, endpoint=False)
        return np.linspace(self.recipe.z_min, self.recipe.z_max, CURVE_POINTS)

    def require_points(self, z: Array, zbar: Array) -> None:
        """Refuse points off the line, unless the method can reach them."""
        if self.method != "spectral" and np.any(z != zbar):
            raise ValueError(
                f"method {self.method} works on the line and on circles; for other points use "
                "method spectral"
            )

    @cached_property
    def spectral(self) -> SpectralEstimate:
        """The spectral estimate of what is known. Raises NoEstimate if there is none."""
        known = self.known or self.problem
        if known.radius is not None:
            known = _from_circle(known)
        return SpectralEstimate(known)


def _from_circle(circle: Problem) -> Problem:
    """The problem on the line that has the same inputs as one on a circle."""
    if circle.partners:
        raise NoEstimate("on a circle, the error is calibrated only for a single correlator")
    assert circle.radius is not None
    anchors = []
    for angle, G in circle.anchors:
        if angle.denominator != 1:
            raise NoEstimate("the spectral method takes anchors only where a circle meets the line")
        side = -1 if angle % 2 else 1
        anchors.append(((1 + 2 * side * circle.radius) / 2, G))
    return circle.but(radius=None, output="linear", prefactor=None, anchors=anchors)
