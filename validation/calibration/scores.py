"""How far a method's answers are from the truth, and how often its bands hold the truth."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from refcft._base.types import Array
from refcft.solve import reconstruct
from refcft.solvers.loss import relative_error
from validation.calibration.families import Trial


@dataclass(frozen=True)
class Score:
    """The outcome of many trials.

    misses, bands: for each trial, an array over its points, in the relative units of (2.8).
    """

    misses: list[Array]
    bands: list[Array]

    @property
    def error(self) -> float:
        """The median over the trials of the largest miss."""
        return float(np.median([each.max() for each in self.misses]))

    @property
    def band(self) -> float:
        """The median over the trials of the widest band."""
        return float(np.median([each.max() for each in self.bands]))

    def coverage(self, stretch: float = 1) -> float:
        """The share of all points at which the band, times `stretch`, holds the truth."""
        return float(np.mean(np.concatenate(self.misses) <= stretch * np.concatenate(self.bands)))


def score(trials: Iterable[Trial], method: str = "spectral", **options: Any) -> Score:
    """Solve each trial. `options` go to `reconstruct`. No trial is left out."""
    misses, bands = [], []
    for trial in trials:
        values = reconstruct(trial.problem, trial.at, method=method, jobs=1, **options).values
        if values is None or values.error is None:
            raise ArithmeticError(f"{trial.name} has no answer with an error by method {method}")
        known = len(trial.truth)  # of an annulus, only the open channel
        misses.append(abs(relative_error(values.G[:known], trial.truth)).ravel())
        bands.append((values.error[:known] / (1 + abs(trial.truth))).ravel())
    return Score(misses, bands)
