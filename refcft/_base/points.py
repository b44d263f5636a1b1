"""Points at which a correlator is taken: on the line z = zbar, or off it.

Off the line there are two cross-ratios, z and zbar. In Euclidean space they are complex conjugates.
In Minkowski space, with all four operators spacelike apart, they are independent numbers in (0, 1):
the real square.
"""

import re
from dataclasses import dataclass
from fractions import Fraction
from numbers import Complex
from numbers import Real as RealNumber

from refcft._base.inputs import UNSIGNED, Number, rational, spell
from refcft._base.precision import Context, Real


@dataclass(frozen=True)
class Point:
    """An exact point (z, zbar).

    middle: (z + zbar) / 2, which is always real.
    offset: (z - zbar) / 2 in the real square, and Im z in the Euclidean plane.
    euclidean: which of those two it is.

    >>> str(Point(Fraction(1, 2), Fraction(1, 4), euclidean=False))
    '0.75:0.25'
    """

    middle: Fraction
    offset: Fraction = Fraction(0)
    euclidean: bool = False

    @property
    def on_line(self) -> bool:
        """Whether z = zbar."""
        return self.offset == 0

    def cross_ratios(self, m: Context) -> tuple[Real, Real]:
        """z and zbar in the arithmetic `m`, which is an mpmath context."""
        if self.euclidean and not self.on_line:
            z = m.mpc(m.convert(self.middle), m.convert(self.offset))
            return z, m.conj(z)
        return m.convert(self.middle + self.offset), m.convert(self.middle - self.offset)

    def floats(self) -> tuple[complex, complex]:
        """z and zbar, rounded to float64."""
        if self.euclidean:
            z = complex(self.middle, self.offset)
            return z, z.conjugate()
        return complex(self.middle + self.offset), complex(self.middle - self.offset)

    def __str__(self) -> str:
        """Text that `read_point` reads back exactly."""
        if self.on_line:
            return spell(self.middle)
        if self.euclidean:
            sign = "+" if self.offset > 0 else "-"
            return f"{spell(self.middle)}{sign}{spell(abs(self.offset))}j"
        return f"{spell(self.middle + self.offset)}:{spell(self.middle - self.offset)}"


PointLike = Number | complex | Point

_MAGNITUDE = rf"{UNSIGNED}(?:/{UNSIGNED})?"
_COMPLEX = re.compile(rf"(?:([+-]?{_MAGNITUDE})(?=[+-]))?([+-]?{_MAGNITUDE})[ji]", re.IGNORECASE)


def read_point(value: PointLike, name: str = "z") -> Point:
    """A real z; '0.5+0.35j' or a complex number, with zbar its conjugate; or '0.2:0.9'.

    >>> read_point("1/2+0.35j").floats()
    ((0.5+0.35j), (0.5-0.35j))
    >>> read_point("0.3:0.3") == read_point("0.3")
    True
    """
    if isinstance(value, Point):
        return value
    if isinstance(value, complex | Complex) and not isinstance(value, RealNumber):  # mpmath's too
        return _point(rational(value.real, name), rational(value.imag, name), euclidean=True)
    if not isinstance(value, str):
        return Point(rational(value, name))

    text = "".join(value.replace("\N{MINUS SIGN}", "-").split())
    if ":" in text:
        first, _, second = text.partition(":")
        z, zbar = rational(first, name), rational(second, f"{name}bar")
        return _point((z + zbar) / 2, (z - zbar) / 2, euclidean=False)
    if parts := _COMPLEX.fullmatch(text.strip("()")):
        return _point(rational(parts[1] or 0, name), rational(parts[2], name), euclidean=True)
    return Point(rational(value, name))


def _point(middle: Fraction, offset: Fraction, euclidean: bool) -> Point:
    """A point of the line is the same point, whichever way it was written."""
    return Point(middle, offset, euclidean and offset != 0)


def label(z: complex, zbar: complex) -> float | str:
    """A point in float64 for a table: the number z on the line, and text off it.

    >>> label(0.5, 0.5), label(0.5 + 0.25j, 0.5 - 0.25j), label(0.2, 0.9)
    (0.5, '0.5+0.25j', '0.2:0.9')
    """
    if z == zbar:
        return z.real
    if z.imag:
        return f"{z.real!r}{z.imag:+}j"
    return f"{z.real!r}:{zbar.real!r}"
