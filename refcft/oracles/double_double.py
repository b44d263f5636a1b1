"""Arrays of numbers with 32 digits, each held as the sum of two float64 (Dekker's arithmetic).

It needs only the correctly rounded + - * of float64, so it gives the same bits on every platform.
NumPy's longdouble has 19 digits on some and 16 on others.
"""

from dataclasses import dataclass

import numpy as np

from refcft._base.precision import Real

Floats = Real  # a float, or an array of them


@dataclass(frozen=True)
class DoubleDouble:
    """The number high + low, where low is of the size of a rounding error in high.

    >>> one, tiny = DoubleDouble(1.0, 0.0), DoubleDouble(1e-20, 0.0)
    >>> ((one + tiny) * (one + tiny) - one).rounded()
    2e-20
    """

    high: Floats
    low: Floats

    @classmethod
    def of(cls, number: Real) -> "DoubleDouble":
        """The nearest to a number of mpmath."""
        high = float(number)
        return cls(high, float(number - high))

    def rounded(self, shift: Floats = 0.0) -> Floats:
        """The float64 that is nearest to this number plus a tiny `shift`."""
        number = self.normalised()
        return number.high + (number.low + shift)

    def __add__(self, other: "DoubleDouble") -> "DoubleDouble":
        high, error = _exact_sum(self.high, other.high)
        return DoubleDouble(high, error + (self.low + other.low))

    def __sub__(self, other: "DoubleDouble") -> "DoubleDouble":
        return self + DoubleDouble(-other.high, -other.low)

    def __mul__(self, other: "DoubleDouble") -> "DoubleDouble":
        high, error = _exact_product(self.high, other.high)
        return DoubleDouble(high, error + (self.high * other.low + self.low * other.high))

    def normalised(self) -> "DoubleDouble":
        """The same number with `low` as small as can be, which it is not after a cancellation."""
        return DoubleDouble(*_exact_sum(self.high, self.low))

    def sqrt(self) -> "DoubleDouble":
        """The square root in float64, improved by one step of Newton's method."""
        root = DoubleDouble(np.sqrt(self.high), 0.0)
        return DoubleDouble(root.high, (self - root * root).rounded() / (2 * root.high))


def _exact_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a + b as float64 gives it, and exactly what the rounding lost."""
    total = a + b
    part_of_b = total - a
    return total, (a - (total - part_of_b)) + (b - part_of_b)


def _exact_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a b as float64 gives it, and exactly what the rounding lost."""
    product = a * b
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    return product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def _halves(a: Floats) -> tuple[Floats, Floats]:
    """Two numbers of 26 bits that add up to a. A product of two such halves is exact."""
    shifted = a * (2**27 + 1)
    first = shifted - (shifted - a)
    return first, a - first
