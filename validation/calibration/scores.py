"""How far a method's answers are from the truth, and how often its bands hold the truth."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from refcft._base.types import Array
from refcft.result import Values
from refcft.solve import reconstruct
from refcft.solvers.loss import relative_error
from validation.calibration.families import SCORE, trial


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


def compare(values: Values, truth: Array) -> Score:
    """The score of one result. `truth` has the shape (correlators, points).

    A result with no band counts as one whose band has no width.
    """
    error = np.zeros_like(values.G) if values.error is None else values.error
    known = len(truth)  # of an annulus, perhaps only the open channel
    miss = abs(relative_error(values.G[:known], truth))
    band = error[:known] / (1 + abs(truth))
    return Score([miss.ravel()], [band.ravel()])


def together(scores: Iterable[Score]) -> Score:
    """The score of all the trials of several scores."""
    misses, bands = [], []
    for each in scores:
        misses += each.misses
        bands += each.bands
    return Score(misses, bands)


def score(
    family: str, trials: int, method: str = "spectral", runs: int = 4, which_set: int = SCORE
) -> Score:
    """Solve the first trials of a family, with default settings. None is left out."""
    scores = []
    for index in range(trials):
        _, problem, at, truth = trial(family, which_set, index)
        result = reconstruct(problem, at, method=method, num_runs=runs, jobs=1)
        scores.append(compare(result.evaluate(at), truth))
    return together(scores)
