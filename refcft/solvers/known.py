"""The known part of G: the formula `low`, and the blocks of the listed operators."""

from fractions import Fraction

import numpy as np

from refcft._base.types import Array
from refcft.crossing import real_values
from refcft.oracles.float_blocks import sl2_blocks, whole_block
from refcft.problem import Operator, Problem


def block(problem: Problem, dimension: Fraction, spin: int, z: Array, zbar: Array) -> Array:
    """What an operator of unit weight adds to G. On the line it tends to z^dimension.

    >>> z = np.array([0.5])
    >>> block(Problem(delta=1, gap=2), Fraction(1), 0, z, z).round(6).tolist()  # log 2
    [0.693147]
    """
    if problem.dim is not None:
        return whole_block(z, zbar, dimension, spin, problem.dim).real
    if problem.kind == "thermal" or dimension < 0:
        return z ** float(dimension)
    return sl2_blocks(z, float(dimension))


def block_sum(problem: Problem, operators: list[Operator], z: Array, zbar: Array) -> Array:
    """The sum of the blocks of those operators whose weights are known."""
    total = np.zeros(z.shape)
    for dimension, weight, spin in operators:
        if weight is not None:
            total += float(weight.value) * block(problem, dimension.value, spin, z, zbar)
    return total


def low_is_constant(problem: Problem) -> bool:
    """Whether `low` is just the identity's weight, so that the operators must be added to it.

    A formula in z is taken to hold the operators below the gap already.
    """
    return np.ndim(problem.value(np, problem.low, np.array([0.3, 0.4]))) == 0


def low_terms(problem: Problem, points: Array) -> Array:
    """L: all that is known of G below the gap, at points of the line or of a circle.

    >>> with_operator = Problem(delta=1, gap=2, operators={1: 2})
    >>> low_terms(with_operator, np.array([0.5])).round(6).tolist()  # 1 + 2 log 2
    [2.386294]
    """
    with np.errstate(all="ignore"):
        low = real_values(problem.value(np, problem.low, points), points, f"low = {problem.low!r}")
    below_gap = [each for each in problem.operators if each.dimension.value < problem.gap]
    if not below_gap or not low_is_constant(problem):
        return low
    z = problem.cross_ratio(np, points)
    return low + block_sum(problem, below_gap, z, z.conj())


def require_operators_in_low(problem: Problem) -> None:
    """Refuse a formula `low` that lacks a listed operator below the gap: it would be dropped.

    Where the operator's term is small, but far above rounding, `low` must follow it.
    """
    listed = [op for op in problem.operators if op.weight and op.dimension.value < problem.gap]
    if not listed or low_is_constant(problem):
        return
    identity = round(float(low_terms(problem, np.array([1e-200]))[0].real))
    for operator in listed:
        z = np.array([max(1e-10 ** (1 / max(float(operator.dimension.value), 0.1)), 1e-100)])
        missing = low_terms(problem, z) - identity - block_sum(problem, listed, z, z)
        if abs(missing) > abs(block_sum(problem, [operator], z, z)) / 2 + 1e-14:
            raise ValueError(
                f"the operator of dimension {float(operator.dimension.value):g} lies below the "
                f"gap, but low = {problem.low:.60} does not hold it; leave low out, and list each "
                "known term as an operator"
            )
