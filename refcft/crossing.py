"""The crossing equation of n correlators, of which a single correlator is the case n = 1.

    G_i(z) = sum_j W_ij(z) G_j(1 - z) + source_i(z)

Using it twice must give G_i(z) back, whatever G is. So W is an involution, W(z) W(1 - z) = 1, and
the source obeys source(z) + W(z) source(1 - z) = 0.
"""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from refcft._base.inputs import Number, rational, within
from refcft._base.precision import Context, Real
from refcft._base.types import Array

if TYPE_CHECKING:
    from refcft.problem import Problem

IDENTICAL_WEIGHT = "abs(z / (1 - z))^(2*delta)"  # of (1.4)
TEST_POINTS = np.array([0.31, 0.42, 0.47])  # at which the two conditions above are tested
TOLERANCE = 1e-9  # of that test, relative: far above rounding, and below a mistyped 1/3


def o_n_crossing(n: Number) -> list[list[str]]:
    """The crossing matrix of four O(n) vectors, as formulas. Row i is the `weight` of channel i.

    The channels are the singlet S, the traceless symmetric T and the antisymmetric A. With d_ij
    for the Kronecker delta, they are normalised by

        G_ijkl = d_ij d_kl S
               + (d_il d_jk + d_ik d_jl - 2/n d_ij d_kl) T
               + (d_il d_jk - d_ik d_jl) A,

    so that each is a positive sum of blocks, and only S holds the identity. Crossing exchanges
    the indices i and k. Collecting the three products of deltas on both sides gives the matrix.

    >>> o_n_crossing(3)[0][1]
    '10/9 * abs(z / (1 - z))^(2*delta)'
    """
    n = within(n, "n", -(10**9), 10**9)
    if n == 0:
        raise ValueError("n = 0 is a pole of the O(n) crossing matrix; use a nearby value")
    half = Fraction(1, 2)
    matrix = [
        [1 / n, (n + 2) * (n - 1) / n**2, (n - 1) / n],
        [half, (n - 2) / (2 * n), -half],
        [half, -(n + 2) / (2 * n), half],
    ]
    return [[f"{rational(entry)} * {IDENTICAL_WEIGHT}" for entry in row] for row in matrix]


def equation(m: Context, problem: Problem, at: Real) -> tuple[list[list[Real]], list[Real]]:
    """The matrix W and the sources at a point, in the arithmetic `m`.

    >>> from refcft import Problem
    >>> [[weight]], [source] = equation(np, Problem(delta=1, gap=2), 0.75)
    >>> float(weight), float(source)
    (9.0, 0.0)
    """
    matrix, sources = [], []
    for index, correlator in enumerate(problem.correlators):
        if _is_implied(problem, index):
            # Solve the first equation, taken at 1 - z, for the second correlator.
            first_weight = problem.value(m, _row(problem, 0)[1], problem.mirror(at))
            first_source = problem.value(m, problem.source, problem.mirror(at))
            matrix.append([1 / first_weight, 0])
            sources.append(-first_source / first_weight)
        else:
            matrix.append([correlator.value(m, entry, at) for entry in _row(problem, index)])
            sources.append(correlator.value(m, correlator.source, at))
    return matrix, sources


def tabulated(problem: Problem, points: Array) -> tuple[Array, Array]:
    """W, of shape (n, n, points), and the sources, of shape (n, points), in float64.

    >>> from refcft import Problem
    >>> tabulated(Problem(delta=1, gap=2), np.array([0.5, 0.75]))[0].tolist()
    [[[1.0, 9.0]]]
    """
    with np.errstate(all="ignore"):  # whatever is not finite is refused below
        matrix, sources = equation(np, problem, points)
    weights = [[real_values(entry, points, "weight") for entry in row] for row in matrix]
    return np.array(weights), np.array([real_values(s, points, "source") for s in sources])


def real_values(values: Real, points: Array, name: str) -> Array:
    """A formula's value at each point, or ValueError where it is no finite real number.

    >>> real_values(2, np.array([0.25, 0.5]), "low").tolist()
    [2.0, 2.0]
    """
    values = values + np.zeros(points.shape)
    bad = ~np.isfinite(values) | (values.imag != 0)
    if bad.any():
        raise ValueError(
            f"{name} is not a finite real float64 at {points[bad][0]:.6g}; "
            "change it, or keep the grid and the points farther from 0 and 1"
        )
    return values.real


def independent_rows(problem: Problem) -> list[int]:
    """The equations that say something new.

    If two correlators only turn into each other, as in (8.2), then the equation of the second is
    that of the first at 1 - z. It is left out.

    >>> from refcft import case
    >>> independent_rows(case("ising2d-sees").problem)
    [0]
    """
    weights, _ = tabulated(problem, TEST_POINTS)
    involves = [np.flatnonzero(row.any(axis=1)).tolist() for row in weights]
    rows = []
    for i, others in enumerate(involves):
        repeats = len(others) == 1 and others[0] < i and involves[others[0]] == [i]
        if not repeats:
            rows.append(i)
    return rows


def require_consistent(problem: Problem) -> None:
    """Raise ValueError, with the reason, unless using the equation twice gives G back.

    >>> from refcft import Problem
    >>> require_consistent(Problem(delta=1, gap=2, weight="2"))
    Traceback (most recent call last):
    ValueError: the crossing weight is not an involution: W(z) W(1 - z) has 4, not 1, in row 1, ...
    """
    here, source_here = tabulated(problem, TEST_POINTS)
    there, source_there = tabulated(problem, problem.mirror(TEST_POINTS))
    for k, z in enumerate(TEST_POINTS):
        W, mirrored_W = here[..., k], there[..., k]
        product, unit = W @ mirrored_W, np.eye(len(W))
        wrong = abs(product - unit) > TOLERANCE * (abs(W) @ abs(mirrored_W))
        if wrong.any():
            i, j = np.argwhere(wrong)[0]
            raise ValueError(
                f"the crossing weight is not an involution: W(z) W(1 - z) has {product[i, j]:.10g}"
                f", not {unit[i, j]:g}, in row {i + 1}, column {j + 1} at z = {z}; "
                "correct the weight, and write its numbers as exact fractions"
            )
        total = source_here[:, k] + W @ source_there[:, k]
        if np.any(abs(total) > TOLERANCE * (abs(W) @ abs(source_there[:, k]))):
            raise ValueError(
                f"no G can obey this source: source(z) + W(z) source(1 - z) is not zero at z = {z}"
                "; correct the source"
            )


def _row(problem: Problem, index: int) -> tuple[str, ...]:
    """Row `index` of the matrix. With one partner, a lone formula multiplies the other one."""
    weight, count = problem.correlators[index].weight, len(problem.correlators)
    if not isinstance(weight, str):
        row = weight
    elif count == 2:
        row = ("0", weight) if index == 0 else (weight, "0")
    else:
        row = (weight,)
    if len(row) != count:
        raise ValueError(
            f"the weight of correlator {index + 1} has {len(row)} formulas for {count} correlators"
            "; give one for each, in the order: the problem, then its partners"
        )
    return row


def _is_implied(problem: Problem, index: int) -> bool:
    """Whether this is the second of a pair, and leaves its equation to follow from the first."""
    if index != 1 or len(problem.correlators) != 2 or not isinstance(problem.weight, str):
        return False
    second = problem.correlators[1]
    return second.weight == IDENTICAL_WEIGHT and second.source == "0"
