"""[H]_1 and [H]_2 by a second route, in mpmath, to any number of digits.

It shares nothing with `seminorms`: H is evaluated and never interpolated, the kernels are written
as the paper prints them, and the rule is the plain trapezoidal one. In a = log(x / (1 - x)) the
integrand is analytic in the strip |Im a| < pi, also on the diagonal, and falls off exponentially.
So a step h leaves an error of order exp(-2 pi^2 / h). The nodes of y lie halfway between those of
x, so that the 0 / 0 of the diagonal is never met.
"""

import math
from collections.abc import Callable, Sequence

from refcft._base.inputs import Number, integer, within
from refcft._base.precision import Context, Real, mp

GUARD_DIGITS = 10


def seminorm_matrices(
    functions: Sequence[Callable[[Real], Real]], power: Number, digits: int
) -> dict[str, list[list[Real]]]:
    """For 'sobolev1' and 'sobolev2', the matrix M such that [sum of c_i H_i] = sum of c_i M_ij c_j.

    functions: the H_i. Each takes one mpmath number z, and is analytic as a correlator is.
    power: no H_i vanishes more slowly than z^power.

    >>> matrices = seminorm_matrices([lambda z: 2 * z], power=1, digits=12)
    >>> round(float(matrices["sobolev1"][0][0]), 12)  # the integrand is 1
    1.0
    """
    m = mp(integer(digits, "digits", 6, 40) + GUARD_DIGITS)
    decades = (digits + 2) * math.log(10)
    step = 2 * math.pi**2 / (decades + 5)
    # The integrand falls as x^(2 power) or x^(3/4) toward x = 0, and as 1 - x toward x = 1.
    slowest = min(2 * float(within(power, "power", "1/8", 100)), 0.75)
    first, last = -round(2 * decades / slowest / step), round(2 * decades / step)

    half_step = m.mpf(step) / 2
    x = [1 / (1 + m.exp(-k * half_step)) for k in range(first, last)]
    dx = [each * (1 - each) for each in x]  # times the step
    f = [[H(each / 2) for each in x] for H in functions]

    # Both kernels have the form weight(x) weight(y) / (position(x) - position(y))^2.
    quarter = m.mpf(1) / 4
    ends = [each**-quarter * (1 - each) ** (-3 * quarter) / m.sqrt(2 * m.pi) for each in x]
    kernels = {
        "sobolev1": (dx, x),
        "sobolev2": (_products(ends, dx), [m.sqrt(each / (1 - each)) for each in x]),
    }

    matrices = {}
    for name, (weights, positions) in kernels.items():
        matrix = _trapezoids(m, f, weights, positions, half_step, stride=1)
        # Twice the step must give half of the digits.
        coarse = _trapezoids(m, f, weights, positions, half_step, stride=2)
        for i in range(len(f)):
            if abs(coarse[i][i] - matrix[i][i]) > 10 ** (1 - digits / 2) * matrix[i][i]:
                raise ArithmeticError(f"{name} did not reach {digits} digits; H is not analytic")
        matrices[name] = matrix
    return matrices


def sobolev2_of_power(p: Number, digits: int = 20) -> Real:
    """[H]_2 of H = z^p, for p from 1/8 to 10, as an mpmath number that is good to `digits` digits.

    >>> f"{float(sobolev2_of_power('1/2', digits=12)):.11f}"
    '0.06619041101'
    """
    power = within(p, "p", "1/8", 10)

    def H(z: Real) -> Real:
        return z ** z.context.convert(power)

    return seminorm_matrices([H], power, digits)["sobolev2"][0][0]


def _trapezoids(
    m: Context,
    f: list[list[Real]],
    weights: list[Real],
    positions: list[Real],
    half_step: Real,
    stride: int,
) -> list[list[Real]]:
    """The double sum, with x and y on alternate nodes of those that `stride` keeps."""
    x_nodes = range(0, len(weights), 2 * stride)
    y_nodes = range(stride, len(weights), 2 * stride)
    matrix = [[m.zero for _ in f] for _ in f]
    for i in x_nodes:
        # For each function, (f(x) - f(y)) / (position(x) - position(y)) at every y.
        distances = [positions[i] - positions[j] for j in y_nodes]
        slopes = [[(F[i] - F[j]) / d for j, d in zip(y_nodes, distances, strict=True)] for F in f]
        for row, left in zip(matrix, slopes, strict=True):
            weighted = _products(left, weights[stride :: 2 * stride])
            for column, right in enumerate(slopes):
                row[column] += weights[i] * m.fdot(weighted, right)
    area = (2 * stride * half_step) ** 2
    return [[area * entry for entry in row] for row in matrix]


def _products(left: Sequence[Real], right: Sequence[Real]) -> list[Real]:
    return [a * b for a, b in zip(left, right, strict=True)]
