"""Two thermal correlators that the identity alone determines.

At zero temperature g = G / z^(2 Delta) is 1 / z^(2 Delta). There are two ways to make it periodic.
In a free theory one sums over images, (11.12). In two dimensions one maps the plane to a cylinder,
(11.14). A thermal correlator may be close to either, and the prior allows for that.
"""

import numpy as np
from scipy.special import binom, zetac

from refcft._base.types import Array
from refcft.problem import Problem
from refcft.solvers.spectral.conditions import Conditions
from refcft.solvers.spectral.prior import fade
from refcft.solvers.spectral.regression import Fit, Posterior

EVEN_POWERS = np.arange(2.0, 160, 2)  # the far images converge like (z / 2)^k
NEARNESS = (0.1, 0.01, 0.001)  # hypotheses: the size of the rest, relative to the general prior


def applies(problem: Problem) -> bool:
    """Whether the problem is a plain thermal one, to which those two functions belong."""
    is_plain = problem.is_identical and problem.low == "1" and not problem.operators
    return problem.kind == "thermal" and is_plain and problem.delta > 0


def solutions(problem: Problem, z: Array) -> Array:
    """G - 1 for the sum over images and for the cylinder, of shape (points, 2).

    >>> solutions(Problem(delta=1, gap=2), np.array([0.5])).round(6).tolist()  # equal at Delta = 1
    [[1.467401, 1.467401]]
    """
    s = 2 * float(problem.delta)
    near_images = (1 - z) ** -s + (1 + z) ** -s - 2
    # Expand |n - z|^-s in z, and sum over |n| >= 2. The function zetac is zeta - 1.
    coefficients = 2 * binom(s + EVEN_POWERS - 1, EVEN_POWERS) * zetac(s + EVEN_POWERS)
    far_images = z[:, None] ** EVEN_POWERS @ coefficients
    # The constant term of g is an operator of dimension 2 Delta. Its weight has a pole at s = 1.
    constant = 2 * (1 + zetac(s)) if abs(s - 1) > 1e-6 else 0
    constant *= fade(np.array(s - float(problem.gap)) * 10)
    images = z**s * (constant + near_images + far_images)
    cylinder = (np.pi * z / np.sin(np.pi * z)) ** s - 1
    return np.column_stack([images, cylinder])


def posterior(problem: Problem, conditions: Conditions, first: int) -> Posterior:
    """The average over the general hypotheses, and over those that G is near one of the two.

    first: the index of the first of the two features that `solutions` gives.

    The two obey crossing by construction, which is no evidence for them. So a new hypothesis keeps
    the evidence from crossing of the one that it is made from, and only the anchors decide.
    """
    data, scaled, fixed, log_evidence = conditions
    first_anchor = log_evidence.shape[1] - len(problem.anchors)
    from_crossing = log_evidence[:, :first_anchor].sum(axis=1)

    # Each is a solution plus a general function, whose variances shrink by nearness^2.
    hypotheses: list[tuple[Array | None, float, float]] = [(None, 1, 0)]
    leading_powers = 2 * float(problem.delta) + 2, 2
    for index, leading_power in enumerate(leading_powers):
        # The prior odds fall quickly, but smoothly, if the gap rules the solution out.
        shortfall = max(float(problem.gap) - leading_power, 0)
        log_odds = -np.log(2 * len(NEARNESS)) - (30 * shortfall) ** 2
        means = np.eye(1, len(fixed), first + index)[0]
        hypotheses += [(means, nearness, log_odds) for nearness in NEARNESS]

    fits, log_evidences = [], []
    for prior_means, nearness, log_odds in hypotheses:
        variances = nearness**2 * scaled + fixed
        fits.append(data.fit(variances, prior_means))
        terms = data.evidence(data.covariance(variances), prior_means).terms
        log_evidences.append(log_odds + from_crossing + terms[:, first_anchor:].sum(axis=1))
    together = Fit(*(np.concatenate(parts) for parts in zip(*fits, strict=True)))
    return Posterior.average(data, together, np.concatenate(log_evidences))
