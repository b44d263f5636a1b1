"""The outcome of a check, and the grading of answers to the vectors."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from refcft._base.files import plain
from refcft.golden.vector import Vector


@dataclass(frozen=True)
class Check:
    name: str
    error: float
    tolerance: float
    detail: str = ""  # the worst case, and the likely cause of a failure

    @property
    def passed(self) -> bool:
        return bool(self.error <= self.tolerance)  # NaN fails


@dataclass(frozen=True)
class Verdict:
    """True if there was something to check, and all of it passed."""

    checks: list[Check]
    left_out: tuple[str, ...] = ()  # stages with no answer

    @property
    def passed(self) -> bool:
        return bool(self.checks) and all(check.passed for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        lines = [
            f"{'ok' if c.passed else 'FAILED':6}  {c.name}: error {c.error:.2g}, "
            f"tolerance {c.tolerance:.2g}; {c.detail}".rstrip("; ")
            for c in self.checks
        ]
        lines += [f"left out: {', '.join(self.left_out)}"] * bool(self.left_out)
        last = "Passed." if self else "Failed." if self.checks else "Failed: nothing to check."
        return "\n".join([*lines, last])


def grade(answers: Mapping[str, Any], vectors: Iterable[Vector]) -> Verdict:
    """One check for each stage that was attempted, which shows its worst vector."""
    checks, left_out, known = [], [], set()
    for stage, group in groupby(vectors, lambda vector: vector.stage):
        members = list(group)
        known |= {vector.id for vector in members}
        if not any(vector.id in answers for vector in members):
            left_out.append(stage)
            continue
        graded = [_grade_one(vector, answers.get(vector.id)) for vector in members]
        worst = max(graded, key=lambda check: check.error / check.tolerance)
        failed = [vector for vector, c in zip(members, graded, strict=True) if not c.passed]
        detail = worst.detail
        if failed:
            detail += f"; {len(failed)} of {len(members)} vectors fail"
            if cause := _likely_cause(failed, answers):
                detail += f"; likely cause: {cause}"
        checks.append(Check(stage, worst.error, worst.tolerance, detail))
    if strange := [id for id in answers if id not in known]:
        checks.append(Check("ids", len(strange), 0, f"no vector is called {strange[0]!r:.80}"))
    return Verdict(checks, tuple(left_out))


def _numbers(answer: Any) -> list[float]:
    """An answer is a number or a list of numbers, each of which may be text."""
    try:
        answer = plain(answer)
        return [
            math.nan if x is None else float(x)
            for x in (answer if isinstance(answer, list) else [answer])
        ]
    except (TypeError, ValueError, OverflowError):
        return []


def _grade_one(vector: Vector, answer: Any, output: list[str] | None = None) -> Check:
    """The entry that uses up most of its tolerance."""
    expected, observed = _numbers(output or vector.output), _numbers(answer)
    if answer is None or len(observed) != len(expected):
        given = "no answer" if answer is None else f"{len(observed)} numbers for {len(expected)}"
        return Check(vector.id, math.inf, vector.rtol, f"{vector.id}: {given}")
    entries = [
        Check(
            vector.id,
            abs(x - y) if math.isfinite(y) else math.inf,
            max(vector.atol + vector.rtol * abs(x), 1e-300),
            f"{vector.id}[{i}]: expected {x!r}, observed {y!r}",
        )
        for i, (x, y) in enumerate(zip(expected, observed, strict=True))
    ]
    return max(entries, key=lambda check: check.error / check.tolerance)


def _likely_cause(failed: list[Vector], answers: Mapping[str, Any]) -> str:
    answered = [(vector, answers[vector.id]) for vector in failed if vector.id in answers]
    for vector, answer in answered:
        for mistake, output in vector.mistakes.items():
            if _grade_one(vector, answer, output).passed:
                return mistake
    observed = [y for _, answer in answered for y in _numbers(answer) if math.isfinite(y)]
    if (
        observed
        and all(map(_is_float32, observed))
        and any(y and len(repr(y)) > 9 for y in observed)
    ):
        return "single precision (float32)"
    return failed[0].hint if all(vector.hint for vector in failed) else ""


def _is_float32(x: float) -> bool:
    return (math.frexp(x)[0] * 2**24).is_integer()
