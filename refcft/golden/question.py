"""From a question and its formula to a golden vector: the answer, and its tolerance in float32.

A formula is a function `answer(m, inputs)`, where `m` is an arithmetic of any precision. With 50
digits it gives the answer. With few digits it shows what rounding does to that answer, and so how
much a port in float32 must be allowed.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from refcft._base.files import Json, plain
from refcft._base.precision import Context, Real, mp
from refcft._base.types import Array
from refcft.golden.vector import Vector

DIGITS = 20  # that are stored
WORKING_DIGITS = 50

FLOAT32 = np.finfo(np.float32)
SHARE_OF_BITS = 24 / 53  # that a float32 has, next to a float64
TRIAL_DIGITS = range(7, 15)  # each precision rounds in its own way, and so is one sample
SAFETY = 16  # a port orders its sums in another way, and its functions are not rounded exactly
MEANINGLESS = 0.01  # if rounding may cost this share of an answer, float32 cannot give it


class Tolerance(NamedTuple):
    """How close an answer in float64 must be.

    rtol, reason: as in Vector.
    digits: how many digits of our own answer are kept. They are fewer if it is a quadrature.
    is_rounding: whether the error that it allows for is rounding, and not that of a method.
    """

    rtol: float
    reason: str
    digits: int = DIGITS
    is_rounding: bool = True


@dataclass(frozen=True)
class Question:
    """All that defines a vector.

    id, input, hint, atol: as in Vector.
    answer: `answer(m, inputs)` gives the outputs, and `answer(m, inputs, mistake)` wrong ones.
    mistakes: the names of those mistakes.
    atol_share: if given, atol is this share of the largest output.
    single_atol: what takes the place of atol in float32, if that must be larger.

    >>> def third(m, inputs):
    ...     return [inputs["x"] / 3]
    >>> vector = Question("third/1", {"x": 1.0}, third, Tolerance(1e-13, "rounding")).vector()
    >>> vector.output, vector.single
    (['0.33333333333333333333'], [6.1e-07])
    """

    id: str
    input: Json
    answer: Callable[..., Iterable[Real]]
    tolerance: Tolerance
    mistakes: Sequence[str] = ()
    _: KW_ONLY
    hint: str = ""
    atol: float = 0
    atol_share: float = 0
    single_atol: float = 0

    def output(self, *mistake: str) -> list[str]:
        """The right answer or, given a mistake, that wrong one."""
        m = mp(WORKING_DIGITS)
        rounded = [m.nstr(x, self.tolerance.digits) for x in self._evaluate(m, *mistake)]
        return [m.nstr(m.mpf(text), DIGITS) for text in rounded]

    def vector(self) -> Vector:
        """The vector, with everything in it computed."""
        output = self.output()
        right = np.array(output, float)
        wrong = {mistake: self.output(mistake) for mistake in self.mistakes}
        atol = self.atol
        if self.atol_share:
            atol = float(f"{self.atol_share * abs(right).max():.0e}")
        return Vector(
            self.id,
            plain(self.input),
            output,
            self.tolerance.rtol,
            self.tolerance.reason,
            atol,
            {mistake: text for mistake, text in wrong.items() if text != output},
            self.hint,
            self._single(right, max(atol, self.single_atol)),
        )

    def _evaluate(self, m: Context, *mistake: str) -> list[Real]:
        inputs = _converted(m, plain(self.input))
        return [m.convert(x) for x in self.answer(m, inputs, *mistake)]

    def _single(self, right: Array, atol: float) -> list[float] | None:
        """The tolerance of each entry in float32, or None if float32 cannot give this answer."""
        largest = abs(right).max()
        if largest > FLOAT32.max:
            return None
        rounding = SAFETY * self._float32_error() + float(FLOAT32.tiny)
        if largest > 0 and rounding.max() > MEANINGLESS * largest + atol:
            return None
        # Apart from that, float32 must get the same share of its digits right as float64.
        tolerances = atol + self.tolerance.rtol**SHARE_OF_BITS * abs(right) + rounding
        # A large atol is a width that is meant exactly, so it must not be rounded down.
        return [float(f"{each:.1e}" if each > 2 * atol else f"{each:.4e}") for each in tolerances]

    def _float32_error(self) -> Array:
        """The largest error of the formula at several low precisions, each scaled to float32."""
        if not self.tolerance.is_rounding:
            return np.zeros(1)
        exact = np.array(self._evaluate(mp(WORKING_DIGITS)), float)
        errors = []
        for digits in TRIAL_DIGITS:
            m = mp(digits)
            error = abs(np.array(self._evaluate(m), float) - exact)
            errors.append(error * float(FLOAT32.eps) / float(m.eps))
        return np.max(errors, axis=0)


def _converted(m: Context, value: object) -> Real:
    """JSON with each float rounded to the arithmetic `m`."""
    if isinstance(value, dict):
        return {name: _converted(m, each) for name, each in value.items()}
    if isinstance(value, list):
        return [_converted(m, each) for each in value]
    return m.mpf(value) if isinstance(value, float) else value
