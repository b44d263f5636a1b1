"""Arithmetic at any precision: the only module that imports mpmath.

A formula takes its arithmetic as the first argument, `f(m, ...)`, and is written with operators,
integer literals and `m.<function>`. The contexts are private, so the caller's mpmath precision is
never read or changed.
"""

import math
import threading
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from mpmath.ctx_iv import MPIntervalContext
from mpmath.ctx_mp import MPContext
from mpmath.libmp import NoConvergence

Context = Any  # an mpmath context; mpmath has no type annotations
Real = Any  # a number of that context, or an array where the formula says so
Formula = Callable[[Context], Real]  # a number, as a function of the arithmetic

MAX_DIGITS = 1000
MAX_WORKING_DIGITS = 6000
FLOAT_DIGITS = 20  # enough that rounding to float64 is the only visible error


def mp(digits: int) -> Context:
    """A context with this many decimal digits. Bring exact numbers in with `m.convert`.

    >>> print(mp(25).pi)
    3.141592653589793238462643
    """
    return _context(MPContext, digits, threading.get_ident())


def intervals(digits: int) -> Context:
    """A context whose numbers are intervals that are sure to contain the true result."""
    return _context(MPIntervalContext, digits, threading.get_ident())


@lru_cache(maxsize=256)
def _context(kind: type, digits: int, thread: int) -> Context:
    # mpmath raises a context's precision while it works, so threads must not share one.
    context = kind()
    context.dps = digits
    return context


def decades_below_one(x: Fraction) -> float:
    """How many powers of ten a positive x lies below 1, even beyond the range of float64.

    >>> decades_below_one(Fraction(1, 1000)), decades_below_one(Fraction(5))
    (3.0, 0)
    """
    return max(math.log10(x.denominator) - math.log10(x.numerator), 0)


def settled(formula: Formula, digits: int, guard: int = 0) -> Real:
    """`formula(m)` to `digits` significant digits, or ArithmeticError.

    The working precision rises until two successive values agree to `digits` + 2 digits, and the
    later one is returned. A zero agrees with nothing, since total cancellation gives zero at every
    precision that is too low. `guard` is the number of digits that the caller expects to lose.

    >>> print(mp(10).nstr(settled(lambda m: m.exp(m.mpf("1e-30")) - 1, digits=10)))
    1.0e-30
    """
    # Rounded up to a multiple of ten: with few distinct precisions, mpmath's caches are reused.
    working = 10 * math.ceil((digits + guard + 5) / 10)
    limit = min(3 * working + 500, MAX_WORKING_DIGITS)
    previous, step = 0, 10
    while working <= limit:
        m = mp(working)
        try:
            value = formula(m)
        except NoConvergence as error:
            raise ArithmeticError(f"a series did not converge at {working} digits") from error
        if previous and abs(value - previous) * 10 ** (digits + 2) < abs(value):
            return value
        previous = value
        working += step
        step *= 3
    raise ArithmeticError(
        f"{digits} digits did not settle within {limit} working digits; "
        "the value may be exactly zero"
    )
