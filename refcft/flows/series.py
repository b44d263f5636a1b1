"""Taylor series, cut off at a fixed length. A coefficient may be any kind of number or an array."""

from collections.abc import Iterable
from itertools import zip_longest
from math import factorial
from operator import mul

import numpy as np

from refcft._base.precision import Real
from refcft._base.types import Array


class Series:
    """c[0] + c[1] x + c[2] x^2 + ... A result is as long as the longer operand."""

    __slots__ = ("c",)

    def __init__(self, c: list[Real]) -> None:
        self.c = c

    @classmethod
    def from_derivatives(cls, derivatives: Iterable[Real]) -> "Series":
        """The series with this value and these derivatives at x = 0."""
        return cls([x / factorial(j) for j, x in enumerate(derivatives)])

    def derivatives(self) -> list[Real]:
        """The value and the derivatives at x = 0."""
        return [x * factorial(j) for j, x in enumerate(self.c)]

    def prime(self) -> "Series":
        """The derivative of the polynomial, at the same length."""
        return Series([j * x for j, x in enumerate(self.c)][1:] + [0])

    def shifted(self, by: Real) -> "Series":
        """The same polynomial expanded about x = by, with Horner's rule."""
        result = Series([0] * len(self.c))
        for x in reversed(self.c):
            result = result * Series([by, 1]) + x
        return result

    def roots(self) -> Array:
        """The complex zeros of the polynomial, whose coefficients must be floats."""
        return np.roots(self.c[::-1])

    def __add__(self, other: "Series | Real") -> "Series":
        if not isinstance(other, Series):
            return Series([self.c[0] + other, *self.c[1:]])
        return Series([x + y for x, y in zip_longest(self.c, other.c, fillvalue=0)])

    def __mul__(self, other: "Series | Real") -> "Series":
        if not isinstance(other, Series):
            return Series([x * other for x in self.c])
        short, long = sorted((self.c, other.c), key=len)
        product = [short[0] * x for x in long]
        for power, factor in enumerate(short[1:], 1):
            product[power:] = [x + factor * y for x, y in zip(product[power:], long, strict=False)]
        return Series(product)

    def inverse(self) -> "Series":
        """1 / self: each coefficient of self * inverse = 1 gives the next one of the inverse."""
        first, rest = 1 / self.c[0], self.c[1:]
        inverse = [first]
        for _ in rest:
            inverse.append(-first * sum(map(mul, rest, reversed(inverse))))
        return Series(inverse)
