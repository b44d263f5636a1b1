"""Grading a port's answers to all the vectors, stage by stage."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

from refcft.golden.vector import Vector, require_stages
from refcft.golden.verdict import Check, Verdict


def grade(
    answers: Mapping[str, object],
    vectors: list[Vector],
    precision: str = "double",
    require: str | Iterable[str] = (),
) -> Verdict:
    """One check for each stage that has answers or is required, and the list of what is left out.

    A part (see `Vector.part`) is answered in full or not at all, so that no port can pass by
    dropping the one vector that it gets wrong.

    >>> from refcft import vectors
    >>> known = vectors(stages=["blocks", "flow"])
    >>> grade({v.id: v.output for v in known if "h" in v.input}, known).left_out
    ('blocks/3d', 'flow')
    """
    required = require_stages(require, vectors)
    checks, left_out, beyond_float32 = [], [], []
    for stage, members in in_working_order(vectors).items():
        attempted = {vector.part for vector in members if vector.id in answers}
        if stage in required:
            attempted = {vector.part for vector in members}
        if not attempted:
            left_out.append(stage)
            continue
        left_out += dict.fromkeys(v.part for v in members if v.part not in attempted)

        due = [vector for vector in members if vector.part in attempted]
        if precision == "single":
            beyond_float32 += [vector.id for vector in due if not vector.single]
            due = [vector for vector in due if vector.single]
        if due:
            checks.append(_stage(stage, due, answers, precision))

    if beyond_float32:
        left_out.append(f"{len(beyond_float32)} beyond float32, such as {beyond_float32[0]}")
    known = {vector.id for vector in vectors}
    unknown = [id for id in answers if id not in known]
    if unknown:
        checks.append(Check("ids", len(unknown), 0, f"no vector is called {unknown[0]!r:.80}"))
    return Verdict(checks, tuple(left_out))


def in_working_order(vectors: list[Vector]) -> dict[str, list[Vector]]:
    """The vectors of each stage, with the stages of a family side by side.

    A stage then builds only on earlier ones, so the first that fails holds the mistake.
    """
    families = list(dict.fromkeys(vector.family for vector in vectors))
    stages: dict[str, list[Vector]] = {}
    for vector in sorted(vectors, key=lambda vector: families.index(vector.family)):
        stages.setdefault(vector.stage, []).append(vector)
    return stages


def _stage(stage: str, due: list[Vector], answers: Mapping[str, object], precision: str) -> Check:
    """The worst vector of a stage. One whose mistake has a name tells more, and so comes first."""
    graded = []
    for vector in due:
        if vector.id in answers:
            graded.append(vector.check(answers[vector.id], precision))
        else:
            graded.append(Check(vector.id, math.inf, vector.rtol, f"{vector.id}: no answer"))
    failed = [check for check in graded if not check]
    if not failed:
        return replace(max(graded, key=_share_of_tolerance), name=stage)

    # Rounding and a vector's hint are only guesses, which are shown if no failure is unexplained.
    mistakes = {mistake for vector in due for mistake in vector.mistakes}
    named = [check for check in failed if check.cause in mistakes]
    unexplained = [check for check in failed if not check.cause]
    shown = max(named or unexplained or failed, key=_share_of_tolerance)
    detail = f"{shown.detail}; {len(failed)} of {len(due)} vectors fail"
    return replace(shown, name=stage, detail=detail)


def _share_of_tolerance(check: Check) -> float:
    return check.error / check.tolerance
