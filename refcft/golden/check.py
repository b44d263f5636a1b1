"""`check`, for the command line and for other people's test suites."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from refcft._base.files import read_json, read_text
from refcft._base.inputs import Number, within
from refcft.formats.table_file import read_table
from refcft.golden import curves
from refcft.golden.grade import Verdict, grade
from refcft.golden.vector import vectors
from refcft.oracles.cases import Case
from refcft.oracles.cases import case as named_case
from refcft.problem import Problem

RTOL = 1e-8  # room for float64 formulas that cancel


@np.errstate(all="ignore")  # whatever is not finite fails its check
def check(
    subject: Any,
    case: Case | str | None = None,
    *,
    delta: Number | None = None,
    gap: Number | None = None,
    unitary: bool = False,
    rtol: Number | None = None,
) -> Verdict:
    """Grade another implementation. In a test, write `assert check(...)`.

    subject: answers to the vectors (a mapping from id, or its JSON file); a curve (a table file,
        a pair of arrays z and G, or a function of z); or a result folder of the authors' scripts.
    case: compare a curve with this case.
    delta: test a curve for crossing (1.4); with `unitary` and `gap`, against the window too.
    """
    known = named_case(case) if isinstance(case, str) else case
    tolerance = None if rtol is None else float(within(rtol, "rtol", "1e-17", 1))
    if unitary != (gap is not None) or (unitary and delta is None):
        raise ValueError("the window needs delta, gap and unitary together; give all three")
    is_path = isinstance(subject, str | PathLike)
    if is_path and Path(subject).is_dir():
        if delta is not None:
            raise ValueError("a folder is compared with its case; leave out delta")
        return Verdict(curves.authors_folder(Path(subject), known, tolerance))
    if known is None and delta is None:
        text = read_text(subject) if is_path else ""
        if is_path and not text.strip():
            return grade({}, vectors())
        if not (isinstance(subject, Mapping) or "{" in text[:100]):
            raise ValueError("a curve needs something to compare with; give --case or --delta")
        if tolerance:
            raise ValueError("each vector has its own tolerance; leave out rtol")
        return grade(read_json(subject) if is_path else subject, vectors())

    if callable(subject):
        z = np.arange(1, 64) / 64
        G = np.array([subject(point) for point in z.tolist()], float)
    elif is_path:
        z, G = read_table(subject, largest=2 if known and known.unanchored.radius else 1)
    elif np.ndim(subject) == 2 and len(subject) == 2:
        z, G = np.array(subject, float)
    else:
        raise ValueError("a curve is a pair (z, G) of equal lengths, a function or a path")
    if known is None or known.unanchored.radius is None:
        z, G = z[(z != 0) & (z != 1)], G[(z != 0) & (z != 1)]  # G is singular at the ends
        if not (z.size and np.all((z > 0) & (z < 1))):
            raise ValueError("z must lie in (0, 1), in at least one row; correct the curve")
    checks, tolerance = [], tolerance or RTOL
    if known:
        checks.append(curves.against_case(z, G, known, tolerance))
    if delta is not None:
        problem = Problem(delta, gap or 0)
        checks.append(curves.against_crossing(z, G, float(problem.delta), tolerance))
        if unitary:
            checks.append(curves.against_window(z, G, problem, tolerance))
    return Verdict(checks)


def assert_crossing(G: Callable[[float], float], delta: Number, rtol: float = 1e-10) -> None:
    """Let Hypothesis look for a z from 0.001 to 0.999 at which G breaks (1.4)."""
    from hypothesis import given, settings, strategies

    power = 2 * float(Problem(delta, 0).delta)

    @settings(derandomize=True, database=None, deadline=None, max_examples=200)
    @given(strategies.floats(0.5, 0.999))
    def crossing(z: float) -> None:
        left, right = G(z), (z / (1 - z)) ** power * G(1 - z)  # 1 - z is exact for z >= 1/2
        if not abs(left - right) <= rtol * max(abs(left), abs(right)) < np.inf:
            raise AssertionError(f"G({z!r}) = {left!r}, but crossing gives {right!r}")

    crossing()
