"""The spectral estimate of a problem: G and its error at any point, and what would improve it."""

from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from refcft import crossing, modular
from refcft._base.types import Array
from refcft.problem import Problem
from refcft.solvers.known import low_terms
from refcft.solvers.spectral.line import LineModel
from refcft.solvers.spectral.plane import PlaneModel, fold, on_diagonal
from refcft.solvers.spectral.regression import NORMAL_QUANTILE, Posterior

# The error bar was measured to hold within these limits, and was seen to fail beyond them.
DELTA_RANGE = (-3, 20)
MAX_GAP = 50
MAX_DEPTH = 10  # of the gap below 2 delta
DELTA_RANGE_OFF_LINE = (Fraction(-2, 5), 6)

ROUNDING = 1e-8  # relative. Many exact anchors can make the solve lose this much to rounding
ANCHOR_TOLERANCE = 1e-6  # in (2.8): a larger miss, beyond its own error, means a contradiction
BATCH = 1000  # points at a time, so that memory stays small
CANDIDATES = np.arange(1, 11) / 20  # for a further anchor. Crossing makes those above 1/2 the same


class NoEstimate(ValueError):
    """The spectral method does not apply, or its error is not known to hold. The text says why."""


class Weight(NamedTuple):
    """The estimate of an operator's unknown weight, and the half-width of its 95% band."""

    dimension: float
    spin: int
    weight: float
    error: float


class SpectralEstimate:
    """The posterior for a problem on the line, a torus or an annulus.

    >>> ising = SpectralEstimate(Problem(delta="1/8", gap=1, anchors={"0.3": "1.093265114"}))
    >>> [[G]], [[error]] = ising.at(np.array([0.5]))
    >>> bool(abs(G - 2**0.25) < error < 1e-3)
    True
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, self.on_line = problem, modular.on_line(problem)
        _require_calibrated(self.on_line)
        try:
            with np.errstate(over="raise", invalid="raise", under="ignore"):
                crossing.require_consistent(self.on_line)
                self.line = LineModel(self.on_line)
        except (ValueError, ArithmeticError) as error:
            raise NoEstimate(f"the spectral method cannot be set up: {error}") from None

    def at(self, z: Array, zbar: Array | None = None) -> tuple[Array, Array]:
        """G and the half-width of its 95% band, each of shape (correlators, points).

        z, zbar: the points. On the line zbar may be left out. For a torus z holds Im tau.
        """
        off_line = np.zeros(len(z), dtype=bool) if zbar is None else z != zbar
        values = np.empty((2, len(self.on_line.correlators), len(z)))
        values[..., ~off_line] = modular.from_line(self.problem, z[~off_line].real, self._on_line)
        if zbar is not None and off_line.any():
            self.require_plane()
            values[..., off_line] = self._in_plane(z[off_line], zbar[off_line])
        G, deviation = values
        if not np.isfinite(G + deviation).all():
            raise NoEstimate("G overflows a float64 at one of the points; keep farther from z = 1")
        return G, NORMAL_QUANTILE * deviation + ROUNDING * abs(G)

    def H(self, z: Array) -> Array:
        """G - L of the first correlator on the line, with no digits lost at small z."""
        form = self.line.form(z)[0]
        return (form[:, 0] - low_terms(self.on_line, z)) + self.line.posterior.mean(form[:, 1:])

    @cached_property
    def anchor_misses(self) -> Array:
        """Of shape (3, anchors): the estimate less each anchor, its value, and its uncertainty."""
        rows = []
        for index, correlator in enumerate(self.on_line.correlators):
            at = np.array([float(anchor.at) for anchor in correlator.anchors])
            for G, (_, given) in zip(self._on_line(at)[0, index], correlator.anchors, strict=True):
                rows.append([G - float(given.value), float(given.value), float(given.uncertainty)])
        return np.reshape(rows, (-1, 3)).T

    @property
    def meets_anchors(self) -> bool:
        """False if the anchors contradict one another, given crossing."""
        miss, value, uncertainty = self.anchor_misses
        return bool(np.all(abs(miss) <= 5 * uncertainty + ANCHOR_TOLERANCE * (1 + abs(value))))

    def weights(self) -> list[Weight]:
        """The weights that the problem lists as unknown, in its order."""
        if self.problem.is_modular:
            return []
        weights = []
        for operator, (mean, deviation) in self.line.unknown_weights():
            dimension = float(operator.dimension.value)
            weights.append(Weight(dimension, operator.spin, mean, NORMAL_QUANTILE * deviation))
        return weights

    def best_anchor(self) -> tuple[int, float]:
        """The correlator and the point at which one more anchor would narrow the band most.

        Knowing G at a takes covariance(a, p)^2 / variance(a) off the variance at each point p.
        We add that up over the line, with G in the relative units of (2.8).
        """
        form = self.line.form(np.concatenate([CANDIDATES, 1 - CANDIDATES]))
        G = form[..., 0] + self.line.posterior.mean(form[..., 1:])
        readout = np.concatenate(form[..., 1:] / (1 + abs(G[..., None])))
        covariance = self.line.posterior.covariance(readout)
        variance = np.maximum(np.diag(covariance), ROUNDING**2)
        gain = ((covariance**2).sum(axis=1) / variance).reshape(G.shape)[:, : len(CANDIDATES)]
        index, place = np.unravel_index(gain.argmax(), gain.shape)

        z = float(CANDIDATES[place])
        if not self.problem.is_modular:
            return int(index), z
        t = modular.im_tau(z)
        return 0, round(1 / t if index else t, 2)  # the closed channel at t is the open one at 1/t

    def require_plane(self) -> None:
        """Raise NoEstimate, with the reason, unless there is an estimate off the line."""
        problem = self.problem
        if problem.kind != "four-point":
            raise NoEstimate(f"off the line, the error is not calibrated for kind {problem.kind}")
        if not problem.is_identical or problem.low != "1":
            raise NoEstimate(
                "a formula in z says nothing off the line, so there the problem must have four "
                "identical operators and L = 1; give known terms as operators, with dim"
            )
        if problem.operators and problem.dim is None:
            raise NoEstimate("an SL(2) block says nothing off the line; give dim and whole blocks")
        least, most = DELTA_RANGE_OFF_LINE
        if not least <= problem.delta <= most:
            raise NoEstimate(
                f"off the line, the error is calibrated only for delta from {least} to {most}"
            )

    @cached_property
    def plane(self) -> PlaneModel:
        """The posterior off the line. It is made when it is first needed."""
        return PlaneModel(self.problem)

    def _on_line(self, z: Array) -> Array:
        """G and its standard deviation, of shape (2, correlators, points)."""
        posterior = _for_points(self.line.posterior, len(z))
        values = np.empty((2, len(self.on_line.correlators), len(z)))
        for batch in _batches(len(z)):
            for index, form in enumerate(self.line.form(z[batch])):
                values[:, index, batch] = _read(posterior, form)
        return values

    def _in_plane(self, z: Array, zbar: Array) -> Array:
        """The same off the line: G(z, zbar) = G(x) + [G(z, zbar) - G(x, x)].

        Here x is the point of the line with the same u / v. The first term comes from the line,
        and only the bracket from the plane, so the two agree where they meet.
        """
        z, zbar, factor = fold(float(self.problem.delta), z, zbar)
        x = on_diagonal(z, zbar)
        values = self._on_line(x)
        posterior = _for_points(self.plane.posterior, len(z))
        for batch in _batches(len(z)):
            form = self.plane.form(z[batch], zbar[batch]) - self.plane.form(x[batch], x[batch])
            change, deviation = _read(posterior, form)
            values[0, 0, batch] += change
            values[1, 0, batch] = np.hypot(values[1, 0, batch], deviation)
        return factor * values


def _require_calibrated(problem: Problem) -> None:
    least, most = DELTA_RANGE
    for each in problem.correlators:
        if not (least <= each.delta <= most and abs(each.gap) <= MAX_GAP):
            raise NoEstimate(
                f"the spectral method is calibrated only for delta from {least} to {most}, and a "
                f"gap of size up to {MAX_GAP}"
            )
        if 2 * each.delta - each.gap > MAX_DEPTH:
            raise NoEstimate(
                f"the gap is more than {MAX_DEPTH} below 2 delta, where so much is unknown that "
                "the spectral method is not calibrated; give the light operators, and raise the gap"
            )


def _batches(count: int) -> list[slice]:
    return [slice(start, start + BATCH) for start in range(0, count, BATCH)]


def _for_points(posterior: Posterior, count: int) -> Posterior:
    """Compressing a posterior costs about as much as two points for each feature."""
    return posterior.compressed() if count > 2 * len(posterior.weights) else posterior


def _read(posterior: Posterior, form: Array) -> Array:
    """The mean and the standard deviation of G, from its form."""
    readout = form[:, 1:]
    size = abs(readout).max(axis=1, keepdims=True) + 1e-300  # so that no square overflows
    deviation = size[:, 0] * np.sqrt(posterior.variance(readout / size))
    return np.array([form[:, 0] + posterior.mean(readout), deviation])
