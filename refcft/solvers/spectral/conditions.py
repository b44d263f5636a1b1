"""Crossing and the anchors as linear data, and the posterior that they give.

G is linear in the weights. A *form* holds that dependence at some points: its first column is the
known part of G, and the others are the features, so that G = form @ [1, c_1, c_2, ...].
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refcft._base.inputs import Measured
from refcft._base.types import Array
from refcft.solvers.spectral.regression import Posterior, Regression, scale_allowance

CROSSING_NOISE = 1e-14  # relative: the rounding of the known terms
ANCHOR_NOISE = 1e-12  # relative: an anchor may have been computed in float64


class Conditions(NamedTuple):
    """The data, and the hypotheses with their scale fitted. The last features are the noise.

    scaled, fixed: the two parts of the variances, (hypotheses, features) and (features,). The scale
        in the first allows for its own uncertainty.
    log_evidence: each row's term of it, (hypotheses, rows). The anchors' rows come last.
    """

    data: Regression
    scaled: Array
    fixed: Array
    log_evidence: Array

    def posterior(self, groups: int = 1) -> Posterior:
        """The average over the hypotheses. `groups` is as for `Posterior.average`."""
        fit = self.data.fit(self.scaled + self.fixed)
        return Posterior.average(self.data, fit, self.log_evidence.sum(axis=1), groups)


def impose(
    left: Array,
    right: Array,
    at_anchors: Array,
    anchors: Sequence[Measured],
    shapes: Array,
    fixed: Array,
    least_scale: float = 0,
) -> Conditions:
    """Set up the regression, and fit the scale of each hypothesis.

    left, right: the forms of the two sides of crossing, one row for each equation and point.
    at_anchors, anchors: the form of G at each anchor, and its value there.
    shapes, fixed: the variances of the weights are scale * shapes + fixed, with the scale unknown.
        `shapes` is (hypotheses, features) and `fixed` is (features,).
    least_scale: a floor on the scale, for the errors. It leaves the evidence as it is.
    """
    values = np.array([float(anchor.value) for anchor in anchors])
    errors = np.array([float(anchor.uncertainty) for anchor in anchors])
    forms = np.vstack([left - right, at_anchors])
    target = np.concatenate([np.zeros(len(left)), values]) - forms[:, 0]

    crossing_noise = CROSSING_NOISE * (abs(left[:, 0]) + abs(right[:, 0]))
    anchor_noise = np.maximum(errors, ANCHOR_NOISE * (abs(values) + abs(at_anchors[:, 0])))
    noise = np.concatenate([crossing_noise, anchor_noise])
    rows = np.hstack([forms[:, 1:], np.eye(len(noise))])
    shapes = np.pad(shapes, [(0, 0), (0, len(noise))])
    fixed = np.concatenate([fixed, noise**2])

    data = Regression(rows, target, typical=shapes.mean(axis=0) + fixed)
    K_scaled, K_fixed = data.covariance(shapes), data.covariance(fixed)
    scale = data.best_scale(K_scaled, K_fixed)
    evidence = data.evidence(scale * K_scaled + K_fixed)

    allowance = scale_allowance(evidence, groups=[slice(len(left)), slice(len(left), None)])
    cautious_scale = np.maximum(allowance * scale[:, 0], least_scale)
    return Conditions(data, cautious_scale * shapes, fixed, evidence.terms)
