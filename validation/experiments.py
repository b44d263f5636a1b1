"""The experiments of sections 5 to 12 of arXiv:2604.18686, with the figures that it reports."""

from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from refcft._base.types import Array
from refcft.oracles.cases import Case, case
from refcft.result import Reconstruction
from refcft.solve import reconstruct
from refcft.solvers.loss import relative_error

NO_CUT = 1e9  # a loss cut that keeps every run


@dataclass(frozen=True)
class Experiment:
    """An ensemble of networks, and what the paper says of it.

    name, parameters: its case in the catalogue.
    loss: the mean and the standard deviation over its runs.
    public: whether the authors' settings are public.
    error: the paper's bound on (2.8) for the mean curve.
    mostly: whether that bound is claimed only for most z.
    up_to: the largest z at which the paper compares.
    rejected: the runs out of 100 that the paper leaves out, if it leaves out any.
    changes: to the case's own recipe.
    variant: a name for those changes.
    """

    section: str
    name: str
    parameters: dict[str, str] = field(default_factory=dict)
    loss: tuple[float, float] | None = None
    public: bool = False
    error: float | None = None
    mostly: bool = False
    up_to: float = 1.0
    rejected: int | None = None
    changes: dict[str, Any] = field(default_factory=dict)
    variant: str = ""

    @property
    def case(self) -> Case:
        """Its case."""
        return case(self.name, **self.parameters)

    @property
    def label(self) -> str:
        """Its name in data/reproduce.json."""
        return "-".join(filter(None, [self.name, *self.parameters.values(), self.variant]))

    def solve(self, **options: Any) -> Reconstruction:
        """Its result. `options` go to `reconstruct`."""
        return reconstruct(self.case, **(self.changes | options))


EXPERIMENTS = [
    Experiment("5.1", "gff-boson", {"delta": "0.25"}, (2.56e-6, 3.71e-7), True, 0.01, True),
    Experiment("5.2", "gff-boson", {"delta": "1.618"}, (2.93e-7, 1.8e-7), True, 0.01, up_to=0.6),
    Experiment("5.3", "gff-fermion", {}, (6.58e-8, 4.59e-8), error=0.01),
    Experiment("6.1", "ads2-contact", {}, (7.19e-8, 2.82e-8), True, 0.01, True),
    Experiment("6.2", "ads2-bubble-printed", {}, (1.19e-6, 6.4e-7), error=0.007),
    Experiment("6.2", "ads2-bubble"),
    Experiment("7.2.1", "minimal", {"m": "3"}, (2.94e-6, 6.91e-7), True, 0.01, rejected=57),
    Experiment("7.2.2", "minimal", {"m": "4"}, (4.72e-6, 3.17e-6), True, 0.01, rejected=49),
    Experiment("7.2.3", "minimal", {"m": "7"}),
    Experiment("7.2.3", "minimal", {"m": "13"}),
    Experiment("7.2.3", "tricritical-spin"),
    Experiment("7.2.4", "lee-yang", {}, (2.63e-7, 2.35e-7)),
    Experiment("8.2.1", "ising2d-eeee", {}, (7.1e-8, 5.8e-8), error=0.01),
    Experiment("8.2.2", "ising2d-sees", {}, (7.68e-9, 5.22e-9), error=0.01),
    Experiment("8.3.1", "ising3d-ssss", {}, (1.25e-7, 1.5e-8), True, up_to=0.7),
    Experiment("8.3.2", "ising3d-eeee", {}, (2.42e-6, 7.89e-7), True, 0.02, up_to=0.7),
    Experiment("9.2", "wilson-fisher-1", {}, (2.52e-8, 1.31e-8)),
    Experiment("9.2", "wilson-fisher-2", {}, (6.87e-9, 3.22e-9)),
    Experiment("9.2", "wilson-fisher-2-over-z2", {}, (8.01e-8, 2.55e-8)),
    Experiment("10.2", "n4-sym", {}, (8.06e-8, 6.99e-8), error=0.01, mostly=True),
    Experiment("11.2", "thermal-gff", {}, (3.2e-7, 2.37e-7)),
    Experiment("11.3", "thermal-2d", {}, (2.14e-6, 2.34e-6)),
    Experiment("11.4.2", "thermal-ising3d-ss", {}, (2.25e-7, 3.2e-8)),
    Experiment("11.4.3", "thermal-ising3d-ee", {}, (1.89e-4, 2.23e-4)),
    Experiment("12.3", "circle-gff-boson"),
    Experiment("12.4", "circle-minimal"),
    Experiment("12.5", "circle-thermal-gff"),
    Experiment("12.6", "circle-thermal-ising3d-ss"),
    Experiment("12.6", "circle-thermal-ising3d-ee"),
]

# What the paper says in passing is tested on three cases: a free one and two that interact.
SAMPLE = [
    Experiment("2.3", "gff-boson", {"delta": "1.618"}),
    Experiment("2.3", "minimal", {"m": "7"}),
    Experiment("2.3", "ising2d-eeee"),
]

# ReLU's kinks rule out every shortcut, so these use the 200 points of the paper's text.
WITH_ACTIVATION = {
    activation: [
        replace(
            each,
            changes=dict(activation=activation, n_points=200, max_epochs=50_000, loss_cut=NO_CUT),
            variant=activation,
        )
        for each in SAMPLE
    ]
    for activation in ("gelu", "tanh", "relu")
}
LIGHT_ANCHOR = Experiment("8.2.2", "ising2d-sees", changes={"anchor_weight": 1}, variant="lambda-1")

STORED = [*EXPERIMENTS, *chain(*WITH_ACTIVATION.values()), LIGHT_ANCHOR]


def curve(result: Reconstruction, up_to: float = 1.0) -> Array:
    """The points at which a result is judged: the range of its grid, or a part of that."""
    at = result.settings.curve_points
    return np.linspace(at[0], up_to, len(at)) if up_to < 1 else at


def errors(result: Reconstruction, up_to: float = 1.0) -> Array:
    """|(2.8)| at those points, for every correlator. It is empty if G is not known."""
    at = curve(result, up_to)
    truth = result.truth(at)
    if truth is None:
        return np.empty(0)
    estimate = np.array([result(at, which) for which in range(len(truth))])
    return abs(relative_error(estimate, truth)).ravel()
