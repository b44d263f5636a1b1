"""Intervals with exact ends, and the one place where a proven number is rounded."""

import math
import sys
from fractions import Fraction
from typing import NamedTuple

from refcft._base.inputs import rational, rounded, spell
from refcft._base.precision import Context, Real, mp

LOWER, UPPER = 1, -1  # a lower bound on -x is an upper bound on x


class Interval(NamedTuple):
    """A number that is known only to lie from `lower` to `upper`.

    >>> print(Interval.around(Fraction(2), Fraction(1, 20)))
    in [1.95, 2.05]
    """

    lower: Fraction
    upper: Fraction

    @staticmethod
    def around(value: Fraction, error: Fraction = Fraction(0)) -> "Interval":
        """From value - error to value + error."""
        return Interval(value - error, value + error)

    @staticmethod
    def from_mpmath(x: Real) -> "Interval":
        """The same interval as one of mpmath's."""
        m = mp(x.ctx.dps + 1)  # enough to hold each end exactly
        return Interval(rational(m.mpf(x.a)), rational(m.mpf(x.b)))

    def to_mpmath(self, iv: Context) -> Real:
        """An interval of the mpmath context `iv` that contains this one."""
        lower, upper = (iv.mpf(end.numerator) / end.denominator for end in self)
        return iv.mpf([lower.a, upper.b])

    def worst(self, y: Fraction) -> Fraction:
        """The least value of y x, for x in the interval."""
        if y >= 0:
            return y * self.lower
        return y * self.upper

    def shifted(self, step: int) -> "Interval":
        """The values of x + step."""
        return Interval(self.lower + step, self.upper + step)

    def divided_by(self, positive: "Interval") -> "Interval":
        """The values of x / p, for p in an interval of positive numbers."""
        lower = min(self.lower / p for p in positive)
        upper = max(self.upper / p for p in positive)
        return Interval(lower, upper)

    def __str__(self) -> str:
        if self.lower == self.upper:
            return f"= {spell(self.lower)}"
        return f"in [{rounded(self.lower, 16)}, {rounded(self.upper, 16)}]"


ONE = Interval.around(Fraction(1))


def outward(bound: Fraction, sign: int) -> float:
    """The nearest float that is still a bound: below a LOWER one, or above an UPPER one.

    >>> outward(Fraction(1, 10), LOWER), outward(Fraction(1, 10), UPPER)
    (0.09999999999999999, 0.1)
    """
    largest = Fraction(sys.float_info.max)
    nearest = float(max(-largest, min(bound, largest)))
    if sign * Fraction(nearest) <= sign * bound:
        return nearest
    return math.nextafter(nearest, -sign * math.inf)
