"""The listed operators of a problem, as features of the regression."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from refcft._base.types import Array
from refcft.problem import Operator, Problem
from refcft.solvers.known import block
from refcft.solvers.spectral import sizes

UNKNOWN_SIZE = 30  # of an unknown weight, relative to the natural size: the data alone decide it


class Term(NamedTuple):
    """A feature: the block of an operator or, if `shifted`, its change with the dimension.

    Its weight has the variance scale * shape + fixed.
    """

    operator: Operator
    shifted: bool
    shape: float
    fixed: float


class OperatorFeatures:
    """What is not known about the listed operators: weights, and the errors of the inputs.

    >>> features = OperatorFeatures(Problem(1, 3, operators={2: "2.0(1)"}), growth=2)
    >>> features.fixed.round(6).tolist()
    [0.01]
    """

    def __init__(self, correlator: Problem, growth: float) -> None:
        self.correlator = correlator
        self.terms: list[Term] = []
        for operator in correlator.operators:
            self.terms += _terms(operator, growth)
        self.shapes = np.array([term.shape for term in self.terms])
        self.fixed = np.array([term.fixed for term in self.terms])

    def features(self, z: Array, zbar: Array) -> Array:
        """The features at these points, of shape (points, features)."""
        values = np.empty((len(z), len(self.terms)))
        for column, (operator, shifted, _, _) in enumerate(self.terms):
            dimension = operator.dimension
            values[:, column] = self._block(operator, dimension.value, z, zbar)
            if shifted:  # upward, since a block may not exist just below its dimension
                above = self._block(operator, dimension.value + dimension.uncertainty, z, zbar)
                values[:, column] = above - values[:, column]
        return values

    def _block(self, operator: Operator, dimension: Fraction, z: Array, zbar: Array) -> Array:
        return block(self.correlator, dimension, operator.spin, z, zbar)


def _terms(operator: Operator, growth: float) -> list[Term]:
    if operator.weight is None:
        h = np.array(float(operator.dimension.value))
        variance = float(UNKNOWN_SIZE * sizes.generic(h, growth) / 4**h) ** 2
        weight = Term(operator, shifted=False, shape=variance, fixed=0)
        shift = weight._replace(shifted=True, shape=variance / UNKNOWN_SIZE**2)
    else:
        weight = Term(operator, shifted=False, shape=0, fixed=float(operator.weight.uncertainty**2))
        shift = weight._replace(shifted=True, fixed=float(operator.weight.value**2))
    terms = [weight, shift] if operator.dimension.uncertainty else [weight]
    return [term for term in terms if term.shape or term.fixed]
