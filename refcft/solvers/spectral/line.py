"""The spectral estimate of one or more correlators on the line."""

import numpy as np

from refcft import crossing
from refcft._base.types import Array, Estimate
from refcft.problem import Operator, Problem
from refcft.solvers import known
from refcft.solvers.spectral import thermal
from refcft.solvers.spectral.conditions import impose
from refcft.solvers.spectral.operators import OperatorFeatures
from refcft.solvers.spectral.prior import LinePrior, growths, hypotheses

CROSSING_POINTS = 8
# A source can cancel the growth that crossing would give G at z = 1. That cancellation says much
# about G at small z, but only points near the end can see it.
NEAR_THE_END = [0.15, 0.08, 0.04]


def crossing_points(growth: float) -> Array:
    """The Chebyshev points of (1/4, 3/4) that lie below 1/2. There both sides converge fast.

    A G that grows steeply changes over a shorter range, so the points then move toward 1/2.

    >>> crossing_points(growth=1).round(2).tolist()
    [0.25, 0.26, 0.28, 0.31, 0.34, 0.38, 0.43, 0.48]
    """
    reach = 0.25 * min(1, (6 / growth) ** 0.5)
    angles = np.pi * (np.arange(CROSSING_POINTS) + 0.5) / (2 * CROSSING_POINTS)
    return 0.5 - reach * np.cos(angles)


class LineModel:
    """G as a linear function of the weights, and their posterior.

    >>> model = LineModel(Problem(delta="1/8", gap=1, anchors={"0.3": "1.093265114"}))
    >>> [[form]] = model.form(np.array([0.5]))
    >>> round(float(form[0] + model.posterior.mean(form[1:])), 4)  # 2^(1/4)
    1.1892
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        correlators = problem.correlators
        guesses = hypotheses(problem)
        most_logs = max(guess.logs for guess in guesses)
        self.priors = [
            LinePrior(each, growth, most_logs)
            for each, growth in zip(correlators, growths(problem), strict=True)
        ]
        self.operators = [
            OperatorFeatures(each, prior.growth)
            for each, prior in zip(correlators, self.priors, strict=True)
        ]
        self.has_thermal_solutions = thermal.applies(problem)

        # The features of each correlator: first its operators, then the rest of its spectrum.
        shapes, fixed = [], []
        for prior, operators, unit in zip(self.priors, self.operators, self._units(), strict=True):
            spectrum = prior.variances(guesses)
            if self.has_thermal_solutions:  # two more features, with no variance
                spectrum = np.pad(spectrum, [(0, 0), (0, 2)])
            listed = np.tile(operators.shapes, (len(guesses), 1))
            shapes.append(unit**2 * np.hstack([listed, spectrum]))
            fixed.append(np.pad(operators.fixed, (0, spectrum.shape[1])))
        self.starts = np.cumsum([0] + [len(each) for each in fixed])

        z = crossing_points(self.priors[0].growth)
        if any(each.source != "0" for each in correlators):
            z = np.concatenate([z, NEAR_THE_END])
        anchors = [(i, anchor) for i, each in enumerate(correlators) for anchor in each.anchors]
        anchor_forms = self.form(np.array([float(anchor.at) for _, anchor in anchors]))
        conditions = impose(
            left=np.concatenate(self._direct(z)),
            right=np.concatenate(self._image(z, self._direct(1 - z))),
            at_anchors=anchor_forms[[i for i, _ in anchors], np.arange(len(anchors))],
            anchors=[anchor.G for _, anchor in anchors],
            shapes=np.hstack(shapes),
            fixed=np.concatenate(fixed),
        )
        if self.has_thermal_solutions:
            self.posterior = thermal.posterior(problem, conditions, first=self.starts[-1] - 2)
        else:
            self.posterior = conditions.posterior()

    def form(self, z: Array) -> Array:
        """The form of each G at points of (0, 1), of shape (correlators, points, 1 + features).

        Above 1/2 it is the image of the form below, so crossing holds exactly, for any weights.
        """
        form = self._direct(np.minimum(z, 1 - z))
        above, middle = z > 0.5, z == 0.5
        form[:, above] = self._image(z[above], form[:, above])
        form[:, middle] = (form[:, middle] + self._image(z[middle], form[:, middle])) / 2
        return form

    def unknown_weights(self) -> list[tuple[Operator, Estimate]]:
        """Each operator whose weight is unknown, with that weight's mean and standard deviation."""
        found = []
        for start, operators in zip(self.starts, self.operators, strict=False):
            for column, term in enumerate(operators.terms, start):
                if term.operator.weight is None and not term.shifted:
                    readout = np.eye(1, self.starts[-1], column)
                    mean = float(self.posterior.mean(readout)[0])
                    variance = float(self.posterior.variance(readout)[0])
                    found.append((term.operator, Estimate(mean, variance**0.5)))
        return found

    def _direct(self, z: Array) -> Array:
        """The forms that the sum over features gives. They are good up to z = 3/4."""
        form = np.zeros((len(self.priors), len(z), 1 + self.starts[-1]))
        for i, correlator in enumerate(self.problem.correlators):
            heavy = [op for op in correlator.operators if op.dimension.value >= correlator.gap]
            listed = known.block_sum(correlator, heavy, z, z)  # L holds those below the gap
            form[i, :, 0] = known.low_terms(correlator, z) + listed
            features = [self.operators[i].features(z, z), self.priors[i].features(z)]
            if self.has_thermal_solutions:
                features.append(thermal.solutions(correlator, z))
            form[i, :, 1 + self.starts[i] : 1 + self.starts[i + 1]] = np.hstack(features)
        return form

    def _image(self, z: Array, mirrored: Array) -> Array:
        """The right side of crossing at z, from the forms at 1 - z."""
        weights, sources = crossing.tabulated(self.problem, z)
        form = np.einsum("ijp,jpf->ipf", weights, mirrored)
        form[..., 0] += sources
        return form

    def _units(self) -> Array:
        """The natural size of each correlator, so that the answer does not depend on its units.

        Multiplying G_j by x multiplies W_j1 / W_1j by x^2.
        """
        weights = abs(crossing.tabulated(self.problem, np.array([0.5]))[0][..., 0])
        to_first, from_first = weights[0, :], weights[:, 0]
        is_coupled = (to_first > 0) & (from_first > 0)
        return np.sqrt(np.divide(from_first, to_first, out=np.ones(len(weights)), where=is_coupled))
