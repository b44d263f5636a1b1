"""An integral down to z = 0, as an infinite sum with one term for each panel.

Each panel is nearer to z = 0 than the one before by the same factor. So if the integrand behaves as
a power of z, the terms form a geometric series. Their ratio tells whether the integral converges
and, if it does, what the panels beyond the last would add.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from refcft._base.types import Array

RELIABLE = 1e-3  # a term whose relative error is smaller can tell us a ratio
NEARLY_ONE = 1e-3  # a ratio this near to 1 counts as 1: the integrand is within z^0.0007 of 1/z
NEGLIGIBLE = 1e-6  # relative to the sum
ROUNDING = 1e-14  # likewise
SAFETY = 3  # by which an estimated error is enlarged


class Measurement(NamedTuple):
    """The value of a measure and its estimated error. Both are None if the measure diverges.

    >>> value, error = Measurement(1.5, 0.25)
    >>> value + error
    1.75
    """

    value: float | None
    error: float | None


DIVERGENT = Measurement(None, None)


def value_or_nan(measure: Callable[[float], Measurement], at: float) -> float:
    """A measure at some value of its parameter, or NaN if it diverges there or cannot be told."""
    try:
        value = measure(at).value
    except ArithmeticError:
        return np.nan
    return np.nan if value is None else value


def infinite_sum(terms: Array, errors: Array) -> Measurement:
    """The sum of a series, from its first terms and the error of each.

    It raises ArithmeticError if these terms do not show whether the series converges.

    >>> round(infinite_sum(0.9 ** np.arange(18), np.zeros(18)).value, 12)
    10.0
    >>> infinite_sum(np.ones(18), np.zeros(18))
    Measurement(value=None, error=None)
    """
    # Rounding may spoil the terms nearest to z = 0. The last three that it spares decide.
    reliable = errors < RELIABLE * abs(terms)
    ends_of_three = 2 + np.flatnonzero(reliable[:-2] & reliable[1:-1] & reliable[2:])
    last = ends_of_three.max(initial=0)
    if last and _diverges(terms, errors, last):
        return DIVERGENT

    # Entry k of these arrays belongs to the sum that is cut after term k + 1.
    with np.errstate(all="ignore"):
        ratios = terms[1:] / terms[:-1]
    ratios = np.where(abs(ratios) < 1 - NEARLY_ONE, ratios, 0)
    rests = terms[1:] * ratios / (1 - ratios)
    sums = np.cumsum(terms)[1:] + rests

    # A cut is in error by the errors of its terms, and by the changes that are still to come. Its
    # last two changes show those. A ratio near 1 magnifies both kinds of error.
    cuts = np.arange(2, len(sums))
    ratio, changes = abs(ratios[cuts]), abs(np.diff(sums))
    from_terms = np.cumsum(errors)[cuts + 1] / (1 - ratio) ** 2
    to_come = (changes[cuts - 1] + ratio * changes[cuts - 2]) / (1 - ratio)
    cut_errors = SAFETY * (from_terms + to_come)
    # A cut must also agree with the reliable terms after it.
    early = cuts + 1 < last
    cut_errors[early] += 2 * abs(sums[cuts[early]] - sums[last - 1])

    best = cut_errors.argmin()
    total = float(sums[cuts[best]])
    return Measurement(total, float(cut_errors[best] + ROUNDING * abs(total)))


def _diverges(terms: Array, errors: Array, last: int) -> bool:
    """Whether the terms stop falling, as judged by those up to `last`."""
    sizes = abs(terms)
    if last + 1 < len(terms) and sizes[last + 1] + errors[last + 1] < sizes[last] / 2:
        return False  # the terms became unreliable only by becoming tiny

    three = slice(last - 2, last + 1)
    earlier_ratio, ratio = sizes[last - 1] / sizes[last - 2], sizes[last] / sizes[last - 1]
    noise = 2 * (errors[three] / sizes[three]).sum()
    one = 1 - NEARLY_ONE - noise
    drift = np.sign(ratio - earlier_ratio) * max(abs(ratio - earlier_ratio) - noise, 0)

    # A factor of log z makes the ratio fall to its limit as slowly as 1 / last.
    if min(earlier_ratio, ratio, ratio + last * drift) > one:
        return True
    if 0 < drift < 0.02 and ratio + drift > one:
        return True  # the ratio is settling at 1 from below
    if max(earlier_ratio, ratio, ratio + 3 * drift) < one:
        return False
    still_falling = sizes[three].max() < sizes[max(last - 6, 0) : last - 1].max()
    if still_falling and sizes[three].max() < NEGLIGIBLE * sizes[: last + 1].sum():
        return False
    raise ArithmeticError("H does not settle to a power of z, so the integral may diverge at z = 0")
