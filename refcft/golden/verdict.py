"""The outcome of grading: single checks, and the verdict that they add up to."""

import textwrap
from dataclasses import dataclass

from refcft._base.text import shortened


@dataclass(frozen=True, repr=False)
class Check:
    """One comparison, at its worst place. It is true if it passed, so it can be asserted.

    name: what was compared: a vector, a stage, or a property of a curve.
    error, tolerance: it passes if the first is at most the second.
    detail: where the worst place is.
    cause: the likely cause of a failure, if one is known.

    >>> Check("crossing", error=3e-7, tolerance=1e-8, detail="at z = 0.2")
    FAILED  crossing: error 3e-07, tolerance 1e-08; at z = 0.2
    """

    name: str
    error: float
    tolerance: float
    detail: str = ""
    cause: str = ""

    @property
    def passed(self) -> bool:
        """Whether the error is within the tolerance. NaN is not."""
        return bool(self.error <= self.tolerance)

    @property
    def explanation(self) -> str:
        """The detail, and then the cause."""
        return f"{self.detail}; likely cause: {self.cause}" if self.cause else self.detail

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        outcome = "ok" if self.passed else "FAILED"
        line = f"{outcome:6}  {self.name}: error {self.error:.2g}, tolerance {self.tolerance:.2g}"
        return f"{line}; {self.explanation}" if self.explanation else line


@dataclass(frozen=True, repr=False)
class Verdict:
    """What `check` returns. It is true if there was something to check, and all of it passed.

    checks: a list of Check. If several fail, mend the first one first.
    left_out: what was not graded: stages with no answers, or rows that could not be tested.

    `print` shows every check. The repr, which a failed `assert` shows, drops the passed ones if
    there are many.

    >>> verdict = Verdict([Check("schedule", 0, 5e-17)], left_out=("adam",))
    >>> bool(verdict)
    True
    >>> print(verdict)
    ok      schedule: error 0, tolerance 5e-17
    left out: adam
    Passed, but for what is left out.
    """

    checks: list[Check]
    left_out: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """The same as its truth value."""
        return bool(self.checks) and all(self.checks)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join([*map(repr, self.checks), *self._closing_lines()])

    def __repr__(self) -> str:
        if len(self.checks) <= 12:
            return shortened(str(self))
        failures = [repr(check) for check in self.checks if not check]
        count = f"ok      {len(self.checks) - len(failures)} of {len(self.checks)} checks"
        return shortened("\n".join([count, *failures, *self._closing_lines()]))

    def _closing_lines(self) -> list[str]:
        if not self.checks:
            return ["Failed: nothing to check."]
        if not self.left_out:
            return ["Passed." if self.passed else "Failed."]
        left_out = "left out: " + "; ".join(self.left_out)
        lines = textwrap.wrap(left_out, 100, subsequent_indent="  ", break_on_hyphens=False)
        return [*lines, "Passed, but for what is left out." if self.passed else "Failed."]
