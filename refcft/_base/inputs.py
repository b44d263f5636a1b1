"""Numbers as users type them, kept exact."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from numbers import Integral, Rational

Number = int | float | str | Fraction | Decimal

MAX_CHARACTERS = 2500
MAX_BINARY_EXPONENT = 10_000  # of an mpmath or SymPy number; text has the same reach

_DIGITS = r"(?:\d+\.?\d*|\.\d+)"
_EXPONENT = r"(?:[eE][+-]?\d{1,3})?"
UNSIGNED = _DIGITS + _EXPONENT
_FRACTION = re.compile(rf"[+-]?{UNSIGNED}(\s*/\s*[+-]?{UNSIGNED})?")
_PLUS_MINUS = re.compile(r"(.+?)\s*(?:\+-|\+/-|±)\s*(.+)")
_BRACKETED = re.compile(rf"([+-]?{_DIGITS})(?:\((\d{{1,30}})\))?({_EXPONENT})")


def rational(value: Number, name: str = "value") -> Fraction:
    """The exact value of '0.25', '1/4' or '2.5e-1'.

    A float means its binary value, and so does a number of NumPy, mpmath or SymPy.

    >>> rational("0.1"), rational(0.5)
    (Fraction(1, 10), Fraction(1, 2))
    """
    try:
        if isinstance(value, str):
            return _from_text(value)
        if isinstance(value, Rational):
            return Fraction(int(value.numerator), int(value.denominator))
        if hasattr(value, "_mpf_"):
            return _from_binary(*value._mpf_)
        return Fraction(*value.as_integer_ratio())
    except (ValueError, ArithmeticError, AttributeError):
        raise ValueError(
            f"{name} = {value!r:.60} must be a finite number, given as a decimal or a fraction; "
            "write 0.25, 1/4 or 2.5e-1"
        ) from None


def _from_text(text: str) -> Fraction:
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if len(text) > MAX_CHARACTERS or not _FRACTION.fullmatch(text):
        raise ValueError
    numerator, _, denominator = text.partition("/")
    return Fraction(numerator) / Fraction(denominator or 1)


def _from_binary(sign: int, mantissa: int, exponent: int, _bits: int) -> Fraction:
    """mpmath and SymPy hold a number as (-1)^sign * mantissa * 2^exponent."""
    is_special = mantissa == 0 and exponent != 0  # infinity, or not a number
    if is_special or abs(exponent) > MAX_BINARY_EXPONENT:
        raise ValueError
    return (-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent)


def within(value: Number, name: str, least: Number, most: Number) -> Fraction:
    """An exact number from `least` to `most`, ends included.

    >>> within("3/2", "gap", 0, 1)
    Traceback (most recent call last):
    ValueError: gap = 1.5 is out of range; use 0 to 1
    """
    number = rational(value, name)
    if not rational(least) <= number <= rational(most):
        raise ValueError(f"{name} = {rounded(number)} is out of range; use {least} to {most}")
    return number


def integer(value: Number, name: str, least: int, most: int) -> int:
    """An integer from `least` to `most`, ends included.

    >>> integer("1e3", "steps", 1, 5000)
    1000
    """
    number = within(value, name, least, most)
    if number.denominator != 1:
        raise ValueError(f"{name} = {value} is not an integer; use {least} to {most}")
    return int(number)


def one_of(value: str, name: str, allowed: Collection[str], any_case: bool = False) -> str:
    """One of the `allowed` words, which are in lower case. With `any_case`, capitals will do too.

    >>> one_of("Torus", "kind", ["torus", "annulus"], any_case=True)
    'torus'
    """
    if isinstance(value, str):
        word = value.lower() if any_case else value
        if word in allowed:
            return word
    raise ValueError(f"{name} = {value!r:.40} is unknown; use one of {', '.join(allowed)}")


def spell(number: Fraction, digits: int | None = None) -> str:
    """The exact decimal if there is one. If not, a fraction, or a decimal of `digits` digits.

    >>> spell(Fraction(1, 8)), spell(Fraction(1, 3)), spell(Fraction(1, 3), digits=4)
    ('0.125', '1/3', '0.3333')
    """
    places = number.denominator.bit_length()  # a decimal that ends has no more than these
    decimal_ends = 10**places % number.denominator == 0
    if decimal_ends:
        return rounded(number, digits=places + number.numerator.bit_length() + 1)
    if digits is None:
        return str(number)
    return rounded(number, digits)


def rounded(number: Fraction, digits: int = 15) -> str:
    """A decimal of at most `digits` significant digits.

    >>> rounded(Fraction(2, 3), 3)
    '0.667'
    """
    return str(Context(prec=digits).divide(number.numerator, number.denominator)).lower()


@dataclass(frozen=True)
class Measured:
    """A value with what is known of its accuracy.

    error: the stated uncertainty. The truth lies within it.
    rounding: half the last digit, for a decimal that was typed with no uncertainty.

    >>> float(measured("2.20").uncertainty)
    0.005
    """

    value: Fraction
    error: Fraction = Fraction(0)
    rounding: Fraction = Fraction(0)

    @property
    def uncertainty(self) -> Fraction:
        """How far the truth may be from the value, for either reason."""
        return self.error or self.rounding

    def __str__(self) -> str:
        """Text that `measured` reads back exactly."""
        if self.error:
            return f"{spell(self.value)}+-{spell(self.error)}"
        if not self.rounding:
            return f"{self.value.numerator}/{self.value.denominator}"
        last_digit = 2 * self.rounding
        exponent = Decimal(spell(last_digit)).normalize().as_tuple().exponent
        digits = self.value / last_digit
        if exponent == 0:
            return f"{digits}."  # the point marks it as rounded
        return str(Decimal(f"{digits}e{exponent}")).lower()


def measured(
    value: Number | Measured, name: str = "value", round_integers: bool = False
) -> Measured:
    """Read '2.2024', '2.2024(3)' or '2.2024+-0.0003'.

    A decimal may have been rounded, and so may a float, which is read as Python prints it.
    A fraction is exact. So is an integer, unless it is text and `round_integers` is true.

    >>> float(measured("2.2024(3)").error), measured("9/4").uncertainty
    (0.0003, Fraction(0, 1))
    """
    if isinstance(value, Measured):
        return value
    if isinstance(value, Integral | Fraction):
        return Measured(rational(value))

    text = str(value).strip().replace("\N{MINUS SIGN}", "-")
    if parts := _PLUS_MINUS.fullmatch(text):
        error = within(parts[2], f"the uncertainty of {name}", 0, "1e300")
        return Measured(rational(parts[1], name), error)
    if parts := _BRACKETED.fullmatch(text):
        digits, in_brackets, exponent = parts.groups()
        number = rational(digits + exponent, name)
        last_digit = Fraction(10) ** int(Decimal(digits + exponent).as_tuple().exponent)
        if in_brackets:
            return Measured(number, error=int(in_brackets) * last_digit)
        if "." in digits or exponent or round_integers:
            return Measured(number, rounding=last_digit / 2)
    return Measured(rational(text, name))
