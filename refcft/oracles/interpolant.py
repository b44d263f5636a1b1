"""The correctly rounded float64 of a costly function, at very many points.

The function is computed to 28 digits at a few nodes, and a polynomial through them is evaluated
with 32 digits. If the whole range value +- error rounds to one float64, that float64 is the answer,
the same as a direct call would give. If not, the point is left to a direct call.

The function must be analytic for x > 0, but may have any powers and logarithms at x = 0. So the
points are cut into pieces that shrink toward 0, and a polynomial's variable is x^(1/4), which moves
that singularity farther away.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cache

import numpy as np

from refcft._base.inputs import rational
from refcft._base.precision import Real, mp
from refcft._base.types import Array
from refcft.oracles.double_double import DoubleDouble

Function = Callable[[Fraction, int], Real]  # from an exact x and a number of digits

OCTAVES = 8  # a piece spans at most a factor 2^OCTAVES in x
NODES = 80  # on a piece; enough for the one that ends at 1/2, if x = 1 is singular too
FEWEST_POINTS = 300  # on a piece; for fewer, direct calls are as quick
NODE_DIGITS = 28
BITS = 128  # of the integers in which the coefficients are summed
BATCH = 8192  # points that are evaluated together, so that the arrays stay in the cache


def interpolated(function: Function, x: Array) -> Array:
    """The float64 nearest to the function at each x, or NaN where a direct call must decide.

    x: distinct positive floats, of shape (points,).

    >>> x = np.linspace(0.1, 0.4, 1000)
    >>> values = interpolated(lambda x, digits: mp(digits).convert(1 / x), x)
    >>> bool(np.all(values == 1 / x))
    True
    """
    values = np.full(len(x), np.nan)
    _, exponents = np.frexp(x)
    labels = exponents // OCTAVES
    pieces = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    while pieces:
        piece = pieces.pop()
        if len(piece) < FEWEST_POINTS:
            continue
        values[piece] = _on_piece(function, x[piece])
        # Where the polynomial was not good enough, try again on each half.
        left_over = piece[np.isnan(values[piece])]
        if len(left_over) >= FEWEST_POINTS:
            middle = np.sqrt(x[left_over].min()) * np.sqrt(x[left_over].max())
            is_below = x[left_over] < middle
            pieces += [left_over[is_below], left_over[~is_below]]
    return values


def _on_piece(function: Function, x: Array) -> Array:
    """`interpolated`, with one polynomial."""
    m = mp(40)
    # In units of a power of two, so that no step overflows or underflows, and none rounds.
    _, x_exponent = m.frexp(float(x.max()))
    x = np.ldexp(x, -x_exponent)
    first, last = m.root(float(x.min()), 4), m.root(float(x.max()), 4)
    centre, radius = (last + first) / 2, (last - first) / 2

    nodes = [centre + radius * m.ldexp(cosine, -BITS) for cosine in _cosines()[1]]
    exact_nodes = [rational(node**4) * Fraction(2) ** x_exponent for node in nodes]
    samples = [m.convert(function(node, NODE_DIGITS)) for node in exact_nodes]
    _, exponent = m.frexp(max(map(abs, samples)))
    coefficients = _chebyshev_coefficients([m.ldexp(sample, -exponent) for sample in samples])

    # The coefficients of an analytic function fall geometrically, so the last ones measure those
    # that are left out. The second term covers the error of the samples and our own rounding.
    error = 10 * sum(abs(c.high) for c in coefficients[-4:]) + 10.0 ** (1 - NODE_DIGITS)
    values = np.full(len(x), np.nan)
    if error > 1e-19:  # too many values would lie too near to the midpoint of two floats
        return values

    shift, stretch = DoubleDouble.of(centre), DoubleDouble.of(1 / radius)
    for start in range(0, len(x), BATCH):
        batch = slice(start, start + BATCH)
        fourth_root = DoubleDouble(x[batch], 0.0).sqrt().sqrt()
        value = _clenshaw(coefficients, (fourth_root - shift).normalised() * stretch)
        margin = error + 1e-22 * abs(value.high)  # a direct call is right to 22 digits at least
        lower, upper = value.rounded(-margin), value.rounded(margin)
        values[batch] = np.where(lower == upper, lower, np.nan)
    with np.errstate(over="ignore", under="ignore"):  # the caller checks the range
        return np.ldexp(values, np.clip(exponent, -2000, 2000))


@cache
def _cosines() -> list[list[int]]:
    """Row n holds the Chebyshev polynomial T_n at each node, in units of 2^-BITS."""
    m = mp(50)
    period = 4 * NODES
    table = [int(m.ldexp(m.cospi(m.mpf(2 * k) / period), BITS)) for k in range(period)]
    return [[table[n * (2 * k + 1) % period] for k in range(NODES)] for n in range(NODES)]


def _chebyshev_coefficients(samples: list[Real]) -> list[DoubleDouble]:
    """Those of the polynomial through samples of size 1 at most: a discrete cosine transform."""
    m = mp(40)
    integers = [int(m.ldexp(sample, BITS)) for sample in samples]
    sums = [sum(map(operator.mul, row, integers)) for row in _cosines()]
    coefficients = [m.ldexp(total, 1 - 2 * BITS) / NODES for total in sums]
    coefficients[0] /= 2
    return [DoubleDouble.of(c) for c in coefficients]


def _clenshaw(coefficients: list[DoubleDouble], t: DoubleDouble) -> DoubleDouble:
    """The sum of c_n T_n(t), by Clenshaw's recurrence b_n = c_n + 2 t b_(n+1) - b_(n+2)."""
    twice_t = t + t
    b = following = DoubleDouble(0.0, 0.0)
    for c in reversed(coefficients[1:]):
        b, following = c + twice_t * b - following, b
    return coefficients[0] + t * b - following
