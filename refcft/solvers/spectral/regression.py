"""Gaussian regression under several hypotheses at once. There is no physics in this file.

The unknowns are weights c_f, one for each feature f. The data are linear in them:

    rows @ c = target.

A hypothesis says that the weights are independent Gaussians, with means mu and variances V. Write
A for the rows and r = target - A mu. The data then have the covariance K = A V A^T, and given the
data the weights are again Gaussian, with

    mean = mu + V A^T K^-1 r,        covariance = V - V A^T K^-1 A V.

The evidence for the hypothesis is the probability that it gave to the data,

    log evidence = -r^T K^-1 r / 2 - log(det K) / 2 + a constant.

Noise needs no formula of its own: it is one more feature, which enters only its own row.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import softmax, stdtrit

from refcft._base.types import Array

ROUNDING = 1e-14  # the share of a variance that may be lost when most of it is subtracted
SCALE_ROUNDS = 4  # one is enough if the data have no noise
LEAST_SCALE = 1e-30  # so that data that are all zero leave a variance to divide by
CAUTION = 0.15  # see `Posterior.average`
NORMAL_QUANTILE = 1.96  # 95% of a Gaussian lies within this many standard deviations


class Evidence(NamedTuple):
    """How well each hypothesis explains the data. Both arrays are (hypotheses, rows).

    surprise: the distance of each datum from what the earlier ones predict, in standard deviations.
        With K = L L^T and L triangular, it is L^-1 r.
    terms: each datum's term of the log evidence.
    """

    surprise: Array
    terms: Array


class Fit(NamedTuple):
    """The posterior under each hypothesis.

    weights: its mean, (hypotheses, features).
    variances: the prior variances V, (hypotheses, features).
    explained: E = L^-1 A V, (hypotheses, rows, features). The covariance is V - E^T E.
    """

    weights: Array
    variances: Array
    explained: Array


class Regression:
    """Data that are linear in the weights.

    rows: (rows, features). target: (rows,). typical: a typical variance of each weight.

    >>> data = Regression(np.array([[1.0, 1.0]]), np.array([4.0]), typical=np.ones(2))
    >>> data.fit(np.array([[3.0, 1.0]])).weights.round(9).tolist()  # shared out by variance
    [[3.0, 1.0]]
    """

    def __init__(self, rows: Array, target: Array, typical: Array) -> None:
        # Crossing at nearby points gives rows that are almost dependent, and K would square the
        # trouble. So take the combinations of them that are orthonormal for typical weights. Each
        # involves only the rows before it, so the order of the data is kept.
        self.typical = typical
        triangle = _triangle((rows * np.sqrt(typical)).T).T
        self.rows = solve_triangular(triangle, rows, lower=True)
        self.target = solve_triangular(triangle, target, lower=True)

    def covariance(self, variances: Array) -> Array:
        """K = A V A^T, of shape (..., rows, rows), for variances of shape (..., features)."""
        count = len(self.rows)
        products = (self.rows[:, None, :] * self.rows[None, :, :]).reshape(count**2, -1)
        K = (variances @ products.T).reshape(*variances.shape[:-1], count, count)
        return K * (1 + ROUNDING * np.eye(count))  # so that rounding leaves it positive

    def evidence(self, K: Array, means: Array | None = None) -> Evidence:
        """The evidence for hypotheses under which the data have the covariances K."""
        L = np.linalg.cholesky(K)
        surprise = np.linalg.inv(L) @ self._residual(means)
        return Evidence(surprise, -(surprise**2) / 2 - np.log(np.diagonal(L, axis1=1, axis2=2)))

    def fit(self, variances: Array, means: Array | None = None) -> Fit:
        """The posterior. `variances` is (hypotheses, features), and `means` is (features,)."""
        inverse_L = np.linalg.inv(np.linalg.cholesky(self.covariance(variances)))
        explained = (inverse_L @ self.rows) * variances[:, None, :]
        weights = np.einsum("ki,kif->kf", inverse_L @ self._residual(means), explained)
        return Fit(weights if means is None else means + weights, variances, explained)

    def best_scale(self, K_scaled: Array, K_fixed: Array) -> Array:
        """For K = scale * K_scaled + K_fixed, the scale of greatest evidence: (hypotheses, 1, 1).

        Put alpha = K^-1 r. The derivative of the log evidence by the scale vanishes where
        alpha^T K_scaled alpha = trace(K^-1 K_scaled). Multiplying the scale by the ratio of these
        two, a few times over, finds that point (MacKay's rule).
        """
        scale = np.ones((len(K_scaled), 1, 1))
        for _ in range(SCALE_ROUNDS):
            inverse_L = np.linalg.inv(np.linalg.cholesky(scale * K_scaled + K_fixed))
            # In the basis where K is the unit matrix, alpha is just the surprise.
            surprise = inverse_L @ self.target
            scaled_part = inverse_L @ K_scaled @ inverse_L.swapaxes(1, 2)
            seen = np.einsum("ki,kij,kj->k", surprise, scaled_part, surprise)
            expected = np.trace(scaled_part, axis1=1, axis2=2)
            scale = np.maximum(scale * (seen / expected)[:, None, None], LEAST_SCALE)
        return scale

    def free_part(self, readout: Array) -> Array:
        """Linear functions of the weights, less the combination of rows that is nearest to each.

        The data fix that combination, so taking it off changes no variance. But it leaves less to
        cancel in V - E^T E.
        """
        return readout - ((readout * self.typical) @ self.rows.T) @ self.rows

    def _residual(self, means: Array | None) -> Array:
        return self.target if means is None else self.target - self.rows @ means


def scale_allowance(evidence: Evidence, groups: list[slice]) -> float:
    """A factor on the variances, because their scale is only an estimate.

    A scale that is estimated from few numbers may be far too small, which is what Student's t
    allows for. And a group of rows that brings no surprise at all, such as a crossing equation
    that G = L already obeys, says nothing about the scale. So each row counts by the typical
    surprise s of its group, and the degrees of freedom are (sum of s)^2 / (sum of s^2).
    """
    typical = np.empty_like(evidence.surprise)
    for group in groups:
        squares = evidence.surprise[:, group] ** 2 + LEAST_SCALE
        if squares.size:
            typical[:, group] = np.sqrt(squares.mean(axis=1, keepdims=True))
    each_hypothesis = typical.sum(axis=1) ** 2 / (typical**2).sum(axis=1)
    freedom = softmax(evidence.terms.sum(axis=1)) @ each_hypothesis
    student = stdtrit(freedom, 0.975) / NORMAL_QUANTILE
    return float(typical.shape[1] / freedom * student**2)


@dataclass(frozen=True, eq=False)
class Posterior:
    """What is believed of the weights, after averaging over the hypotheses.

    The estimate is `weights`. The mean square distance of the true weights from it is the matrix

        diag(variances) - explained^T explained + scatter^T scatter,

    whose last term is the disagreement between the hypotheses.
    """

    data: Regression
    weights: Array
    variances: Array
    explained: Array
    scatter: Array

    @classmethod
    def average(
        cls, data: Regression, fit: Fit, log_evidence: Array, groups: int = 1
    ) -> "Posterior":
        """Average the hypotheses of a fit, by Bayes' rule.

        No hypothesis is exactly true, so the evidence overstates how well they can be told apart.
        For the error, though not for the estimate, it is therefore raised to the power CAUTION.
        If the hypotheses come in `groups` of equal length, the error trusts the evidence only
        within each group, and gives every group the same share.
        """
        weights = softmax(log_evidence) @ fit.weights
        shares = softmax(CAUTION * log_evidence.reshape(groups, -1), axis=1).ravel() / groups
        explained = np.sqrt(shares)[:, None, None] * fit.explained
        scatter = np.sqrt(shares)[:, None] * (fit.weights - weights)
        return cls(data, weights, shares @ fit.variances, np.concatenate(explained), scatter)

    def compressed(self) -> "Posterior":
        """The same belief with no more rows than features, which is quicker at many points."""
        explained = _triangle(self.explained)
        return Posterior(self.data, self.weights, self.variances, explained, self.scatter)

    def mean(self, readout: Array) -> Array:
        """The estimate of readout @ c. `readout` is (points, the first features)."""
        return readout @ self.weights[: readout.shape[-1]]

    def variance(self, readout: Array) -> Array:
        """The mean square error of that estimate, at each point."""
        prior, explained, scatter = self._factors(readout)
        variance = (1 + ROUNDING) * _squares(prior) - _squares(explained) + _squares(scatter)
        return np.maximum(variance, 0)

    def covariance(self, readout: Array) -> Array:
        """The same between every two points, of shape (points, points)."""
        prior, explained, scatter = self._factors(readout)
        return (1 + ROUNDING) * prior @ prior.T - explained @ explained.T + scatter @ scatter.T

    def _factors(self, readout: Array) -> tuple[Array, Array, Array]:
        unread = len(self.weights) - readout.shape[-1]  # the noise, which is no part of G
        free = self.data.free_part(np.pad(readout, [(0, 0), (0, unread)]))
        return free * np.sqrt(self.variances), free @ self.explained.T, free @ self.scatter.T


def _triangle(matrix: Array) -> Array:
    """The upper triangular R for which R^T R = matrix^T matrix."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def _squares(matrix: Array) -> Array:
    return np.einsum("pf,pf->p", matrix, matrix)
