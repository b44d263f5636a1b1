"""Checks of someone else's G: against a case, against crossing, and against the window.

A table is not exact even if its program is: its numbers were rounded, and crossing may need it
between its rows. So a row agrees if it is within the tolerance plus an allowance for those, and
fails if it is not. But a row that needs an allowance of more than 1% has not been tested.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from refcft._base.types import Array
from refcft.formats.table_file import TabulatedCurve
from refcft.golden.mirror import images, symmetric_form
from refcft.golden.printed import z_uncertainty
from refcft.golden.verdict import Check, Verdict
from refcft.oracles.cases import Case
from refcft.problem import Problem

MOST_ALLOWED = 0.01
ANCHOR_ROW = 0.3
WINDOW_ROWS = np.array([0.05, 0.1, 0.2, 0.4, 0.5, 0.6, 0.8, 0.9])
MIRROR_ROWS = "give rows at both z and 1 - z, with all their digits"
FEW_DIGITS = "the table's own rounding; print more digits, or leave out --rtol"


@dataclass(frozen=True)
class Standard:
    """What a curve is held to.

    case: compare it with this case.
    problem: test it for crossing at this problem's delta.
    unitary: test it against that problem's window too.
    rtol: the relative tolerance.
    as_printed: take its numbers as they stand, with no allowance for their rounding.
    """

    case: Case | None
    problem: Problem | None
    unitary: bool
    rtol: float
    as_printed: bool


class Outcome(NamedTuple):
    """A check, and for each row of the table whether it was tested."""

    check: Check
    tested: Array


Test = Callable[[TabulatedCurve, Standard], Outcome]


def largest_point(case: Case | None) -> int:
    """The upper end of the range of a point: of z, of the angle alpha / pi, or of Im tau."""
    if case is None:
        return 1
    if case.unanchored.is_modular:
        return 100
    return 1 if case.unanchored.radius is None else 2


def regular_rows(z: Array, case: Case | None) -> Array:
    """Which points are not the ends of the line, where G is singular."""
    regular = (z > 0) & (z < 1) if largest_point(case) == 1 else np.full(len(z), True)
    if not regular.any():
        raise ValueError("the table has no row with 0 < z < 1; correct it")
    return regular


@np.errstate(all="ignore")  # whatever is not finite fails its check
def grade_curve(curve: TabulatedCurve, standard: Standard) -> Verdict:
    """The checks that the standard asks for. It is a ValueError if most rows cannot be tested."""
    regular = regular_rows(curve.z, standard.case)
    left_out = []
    if not regular.all():
        left_out.append("the rows at z = 0 or 1, where G is singular")
    if curve.error.any():
        left_out.append("the column 'error', which widens no tolerance")
    rounded = TabulatedCurve(*(column[regular] for column in curve))
    rounded = rounded._replace(z_rounding=z_uncertainty(rounded.z, rounded.z_rounding))
    exact = rounded._replace(z_rounding=np.spacing(rounded.z), G_rounding=0 * rounded.z)

    tests: list[Test] = [_against_case] if standard.case else []
    if standard.problem:
        tests += [_against_crossing, _against_window] if standard.unitary else [_against_crossing]
    checks: list[Check] = []
    tested = np.full(len(rounded.z), False)
    for test in tests:
        try:
            check, rows = test(exact if standard.as_printed else rounded, standard)
        except ValueError as refusal:
            if all(checks):
                raise
            left_out.append(f"a further test, because {refusal}")  # the table has failed already
            break
        if not check and standard.as_printed and _passes_if_rounded(test, rounded, standard):
            check = replace(check, cause=FEW_DIGITS)
        checks.append(check)
        tested |= rows

    untested = np.flatnonzero(~tested)
    if untested.size:
        first = rounded.z[untested[0]]
        where = f"{untested.size} of {tested.size} rows, the first at z = {first:g}"
        if all(checks) and 2 * untested.size > tested.size:
            remedy = "print more digits" if standard.case else MIRROR_ROWS
            raise ValueError(f"{where}, cannot be tested, which is too many; {remedy}")
        left_out.append(f"{where}, which cannot be tested")
    return Verdict(checks, tuple(left_out))


def _passes_if_rounded(test: Test, curve: TabulatedCurve, standard: Standard) -> bool:
    try:
        return test(curve, standard).check.passed
    except ValueError:  # the digits are too few to tell
        return False


def _judge(name: str, z: Array, expected: Array, G: Array, strict: Array, extra: Array) -> Check:
    """The worst row. It may miss by `strict`, and by `extra` on top; both are absolute."""
    size = np.where(expected == 0, 1, abs(expected))
    error = np.nan_to_num(abs(G - expected) / size, nan=np.inf, posinf=np.inf)
    allowed = np.where(error <= strict / size, strict, strict + extra) / size
    i = np.nan_to_num(error / allowed).argmax()
    detail = f"at z = {z[i]:.15g}: expected {expected[i]:.15g}, observed {G[i]:.15g}"
    wrong = np.sum(error > allowed)
    if wrong:
        detail += f"; {wrong} of {len(z)} rows fail"
    else:
        detail += f"; {len(z)} rows agree, to {error.max():.1e} or better"
    return Check(name, float(error[i]), float(allowed[i]), detail)


def _against_case(curve: TabulatedCurve, standard: Standard) -> Outcome:
    """Every row against the oracle. An approximate case adds its own error to the tolerance."""
    case, z, G = standard.case, curve.z, curve.G
    assert case
    expected = case.G(z)
    strict = standard.rtol * abs(expected) + (case.error(z) if case.entry.error else 0)
    miss, extra = abs(G - expected), curve.G_rounding.copy()

    # Where that is not enough, see how far G moves while z stays within its rounding.
    rows = (miss > strict + extra) & (curve.z_rounding > 2 * np.spacing(z))
    if rows.any():
        ends = [_moved(z[rows], side * curve.z_rounding[rows], case) for side in (-1, 1)]
        extra[rows] += abs(case.G(np.array(ends)) - expected[rows]).max(axis=0)

    untested = (miss <= strict + extra) & (miss > strict + MOST_ALLOWED * abs(expected))
    if untested.all():
        raise ValueError("the table has too few digits to be tested to 1%; print more digits")
    columns = (column[~untested] for column in (z, expected, G, strict, extra))
    return Outcome(_judge(str(case), *columns), ~untested)


def _moved(z: Array, shift: Array, case: Case) -> Array:
    """z + shift, or z itself where that would leave the case's domain."""
    least = 0.01 if case.unanchored.is_modular else 0
    inside = (z + shift > least) & (z + shift < largest_point(case))
    return np.where(inside, z + shift, z)


def _against_crossing(curve: TabulatedCurve, standard: Standard) -> Outcome:
    """(1.4) at each row whose mirror image 1 - z is a row, or lies between nearby rows."""
    assert standard.problem
    z, G, rtol, delta = curve.z, curve.G, standard.rtol, float(standard.problem.delta)
    if not np.isfinite(G).all():
        detail = f"G is not finite at z = {z[~np.isfinite(G)][0]}"
        return Outcome(Check("crossing", np.inf, rtol, detail), np.full(len(z), True))
    symmetric = symmetric_form(curve, delta)
    f, image = symmetric.f, images(symmetric, delta, rtol)

    strict = rtol * np.maximum(abs(f), abs(image.value))
    excess = abs(f - image.value) - strict
    has_few_digits = (excess > MOST_ALLOWED * image.scale) & (excess <= image.rounding)
    tested = image.is_known & ~has_few_digits
    if not tested.any():
        raise ValueError(f"no row has its mirror image in the table; {MIRROR_ROWS}")
    columns = image.value, f, strict, image.rounding + image.truncation
    check = _judge("crossing", z[tested], *((x / symmetric.factor)[tested] for x in columns))

    # Wrong rows make their neighbours look rough, and must not excuse each other in that way.
    believable = np.minimum(image.rounding + image.if_smooth, MOST_ALLOWED * image.scale)
    excused = tested & (excess > believable)
    if check and excused.any():
        raise ValueError(
            f"near z = {1 - z[excused][0]:.3g} the table is too coarse or too noisy to test "
            f"crossing; {MIRROR_ROWS}"
        )
    return Outcome(check, tested)


def _against_window(curve: TabulatedCurve, standard: Standard) -> Outcome:
    """The row nearest z = 0.3 is the anchor, and up to eight others must lie in its window."""
    from refcft.positivity import bound
    from refcft.positivity.window import NotUnitary

    assert standard.problem
    z, G, rtol = curve.z, curve.G, standard.rtol
    anchor = abs(z - ANCHOR_ROW).argmin()
    tested = np.isin(np.arange(len(z)), [abs(z - each).argmin() for each in WINDOW_ROWS])
    tested[anchor] = False
    if not tested.any():
        raise ValueError("the window needs at least two rows; extend the table")
    if not np.isfinite(G).all():
        return Outcome(Check("window", np.inf, rtol, "G is not finite"), tested)

    symmetric = symmetric_form(curve, float(standard.problem.delta))
    strict, extra = rtol * abs(G), symmetric.noise / symmetric.factor
    value = f"{float(G[anchor])!r}+-{float(strict[anchor] + extra[anchor])!r}"
    try:
        window = bound(standard.problem.but(anchors={float(z[anchor]): value}), z[tested].tolist())
    except NotUnitary as error:
        return Outcome(Check("window", np.inf, rtol, str(error)), tested)
    inside = np.clip(G[tested], window.lower, window.upper)
    check = _judge("window", z[tested], inside, G[tested], strict[tested], extra[tested])
    return Outcome(check, tested)
