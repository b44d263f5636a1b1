"""`check` and `assert_crossing`, for the command line and for other people's test suites."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from refcft._base.files import Json, PathLike, decode, parse_json, read_bytes
from refcft._base.inputs import Number, within
from refcft.formats.authors_folder import is_authors_folder, read_authors_folder
from refcft.formats.table_file import CurveLike, Table, TabulatedCurve, read_curve
from refcft.golden.answers import grade
from refcft.golden.curves import Standard, grade_curve, largest_point
from refcft.golden.runs import Runs, of_result, of_tables
from refcft.golden.vector import require_precision, vectors
from refcft.golden.verdict import Verdict
from refcft.oracles.cases import Case
from refcft.oracles.cases import case as named_case
from refcft.problem import Problem

if TYPE_CHECKING:
    from refcft.result import Reconstruction

# About half of the digits, which leaves room for formulas that cancel.
RTOL = {"double": 1e-8, "single": 2e-4}
JSON_START = re.compile(r'\s*(\{\s*["}]|$)')  # Mathematica's tables begin with a brace too


def check(
    subject: Mapping[str, object]
    | CurveLike
    | Callable[[float], float]
    | Sequence[CurveLike]
    | Reconstruction,
    case: Case | str | None = None,
    *,
    delta: Number | None = None,
    gap: Number | None = None,
    unitary: bool = False,
    rtol: Number | None = None,
    precision: str = "double",
    require: str | Iterable[str] = (),
    ensemble: bool = False,
    paper_settings: bool = False,
    losses: CurveLike | None = None,
) -> Verdict:
    """Grade another implementation. The Verdict is true if it passes, so write `assert check(...)`.

    The subject is one of three things. docs/vectors.md has the details.

    Answers to the golden vectors: a mapping from each id to its numbers, or its JSON file.
        precision: 'single' grades them as float32.
        require: a stage, a list of them, or 'all'. These must be answered in full.

    A curve: a table file, an array of shape (N, 2), a pair of arrays (z, G), or a function of z.
        case: compare it with this case.
        delta: test it for crossing (1.4); with `unitary` and `gap`, against the window too.
        rtol: the relative tolerance. By default it is 1e-8, or 2e-4 in single precision, and the
            rounding of the table's own digits is allowed on top.

    A training: a result folder, ours or the authors'; a result of `reconstruct`; or, with
    ensemble=True, a list of table files, one table of many runs, or a pair (z, curves) in which
    `curves` has the shape (runs, points).
        case: the truth, for the mean of the runs. A folder knows its own.
        rtol: for that mean, in (2.8). By default it is the paper's few percent, 0.03.
        paper_settings: also compare the runs with our own, which have the paper's settings.
        losses: each run's final loss, as an array or a file, if the subject does not hold them.

    It raises ValueError if the subject cannot be read, or is too coarse to be judged.

    >>> check({"schedule/1": 5e-4}).passed  # the other vectors of this stage are missing
    False
    >>> z = np.array([0.2, 0.8])
    >>> verdict = check((z, 1 + z**0.5 + (z / (1 - z)) ** 0.5), "gff-boson", delta="1/4")
    >>> verdict.passed, [each.name for each in verdict.checks]
    (True, ['gff-boson delta=0.25', 'crossing'])
    """
    known = case if case is None or isinstance(case, Case) else named_case(case)
    tolerance = None if rtol is None else float(within(rtol, "rtol", "1e-17", 1))
    require_precision(precision)
    if unitary != (gap is not None) or (unitary and delta is None):
        raise ValueError("the window needs delta, gap and unitary together; give all three")

    if ensemble or _is_folder(subject) or _is_result(subject):
        is_single = precision == "single"
        _refuse("a training", delta=delta is not None, require=require, precision=is_single)
        return _training(subject, known, tolerance, paper_settings, losses)
    if paper_settings or losses is not None:
        raise ValueError("--paper-settings and --losses are for a training; add --ensemble")

    if known is None and delta is None:
        answers = _answers(subject)
        _refuse("answers, which have their own tolerances", rtol=tolerance)
        return grade(answers, vectors(), precision, require)

    _refuse("a curve", require=require)
    problem = None if delta is None else Problem(delta, 0 if gap is None else gap)
    if problem and largest_point(known) != 1:
        raise ValueError(f"a point of {known} is no z of the line; leave out --delta")
    standard = Standard(known, problem, unitary, tolerance or RTOL[precision], rtol is not None)
    return grade_curve(_curve(subject, known), standard)


def assert_crossing(G: Callable[[float], float], delta: Number, rtol: float = 1e-10) -> None:
    """Let Hypothesis look for a z from 0.001 to 0.999 at which G breaks crossing, (1.4).

    G: a function of one float.
    delta: the external dimension.
    rtol: how far the two sides may differ, relative to the larger.

    It raises AssertionError, with the simplest such z. It needs the package `hypothesis`.

    >>> assert_crossing(lambda z: 1 + z**2 + (z / (1 - z)) ** 2, delta=1)
    >>> try:
    ...     assert_crossing(lambda z: 1 + z**2, delta=1)
    ... except AssertionError as error:
    ...     print(error)
    G(...) = ..., but crossing gives ...
    """
    from hypothesis import given, settings, strategies

    power = 2 * float(Problem(delta, 0).delta)

    @settings(derandomize=True, database=None, deadline=None, max_examples=200)
    @given(strategies.floats(0.5, 0.999))
    def crossing(z: float) -> None:
        left, right = G(z), (z / (1 - z)) ** power * G(1 - z)  # 1 - z is exact for z >= 1/2
        is_finite = abs(left - right) < np.inf
        if not is_finite or abs(left - right) > rtol * max(abs(left), abs(right)):
            raise AssertionError(f"G({z!r}) = {left!r}, but crossing gives {right!r}")

    crossing()


def _refuse(subject: str, **is_given: object) -> None:
    """Refuse an option that would have no effect."""
    for name, given in is_given.items():
        if given:
            raise ValueError(f"--{name} does not apply to {subject}; leave it out")


def _is_folder(subject: object) -> bool:
    return isinstance(subject, str | os.PathLike) and Path(subject).is_dir()


def _is_result(subject: object) -> bool:
    """Whether it is a Reconstruction. That class is slow to import."""
    return hasattr(subject, "runs") and hasattr(subject, "settings")


def _answers(subject: object) -> Mapping[str, object]:
    if isinstance(subject, Mapping):
        return subject
    if isinstance(subject, str | os.PathLike):
        text = decode(read_bytes(subject), errors="replace")  # once, for it may be a pipe
        if "\0" in text and text.lstrip("\ufffd\0").startswith("{"):
            raise ValueError(f"{subject} is UTF-16; save it as UTF-8")
        if JSON_START.match(text):
            return parse_json(text.strip() or "{}", subject, object_pairs_hook=_without_repeats)
    raise ValueError(
        'answers are one JSON object, {"id": [numbers], ...}, and this is none; '
        "for a curve, give --case or --delta"
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    """JSON would keep the last of two answers to one id."""
    answers = dict(pairs)
    if len(answers) < len(pairs):
        [(id, _)] = Counter(id for id, _ in pairs).most_common(1)
        raise ValueError(f"{id!r:.80} is answered twice; keep one answer")
    return answers


def _curve(subject: Any, known: Case | None) -> TabulatedCurve:
    largest = largest_point(known)
    if not callable(subject):
        return read_curve(subject, largest)
    z = np.arange(1, 64) / 64 * min(largest, 4)
    values = [subject(point) for point in z.tolist()]
    G = Table.of({"G": values}, "what the function returns").column(0)
    if np.shape(values) != z.shape:
        raise ValueError("the function returns several numbers at one z; return G alone")
    return TabulatedCurve(z, G, *np.zeros((3, len(z))))


def _training(
    subject: Any,
    known: Case | None,
    rtol: float | None,
    paper_settings: bool,
    losses: CurveLike | None,
) -> Verdict:
    from refcft.golden.ensemble import grade_ensemble  # only a training needs the solvers' modules

    first_checks = []
    if _is_folder(subject) and is_authors_folder(subject):
        runs, known, reference = _authors_runs(subject, known)
        first_checks = [replace(each, name=f"reference: {known}") for each in reference.checks]
    elif _is_folder(subject) or _is_result(subject):
        result = subject if _is_result(subject) else _load(subject)
        runs, known = of_result(result), _required(known or result.case)
    else:
        known = _required(known)
        runs = of_tables(subject if _is_list_of_sources(subject) else [subject], known)
    if losses is not None:
        runs = runs.with_losses(losses)
    verdict = grade_ensemble(runs, known, rtol, paper_settings)
    return replace(verdict, checks=first_checks + verdict.checks)


def _required(known: Case | None) -> Case:
    if known is None:
        raise ValueError("a training is graded against the truth; name it with --case")
    return known


def _is_list_of_sources(subject: object) -> bool:
    """Whether each entry is a file, or a table of its own. In a pair (z, curves), z is neither."""
    if not isinstance(subject, list | tuple) or not subject:
        return False
    if any(_is_folder(each) for each in subject):
        raise ValueError("a folder is a whole training; give it alone")
    first = subject[0]
    return isinstance(first, str | os.PathLike) or hasattr(first, "items") or np.ndim(first) == 2


def _load(folder: PathLike) -> Reconstruction:
    from refcft.formats.folder import SETTINGS, load

    if not Path(folder, SETTINGS).is_file():
        raise ValueError(
            f"{folder} is no result folder, ours or the authors'; name the tables in it"
        )
    return load(folder)


def _authors_runs(path: PathLike, known: Case | None) -> tuple[Runs, Case, Verdict]:
    """The runs in a folder of the authors', its case, and the verdict on its reference G."""
    folder = read_authors_folder(path)
    if known is None:
        name, parameters = folder.case()
        known = named_case(name, **parameters)
    runs = Runs.unrounded(folder.z, folder.curves, folder.losses)
    if folder.stale:
        note = f"{len(folder.stale)} model files of an earlier command, from {folder.stale[0]}"
        runs = replace(runs, left_out=(note,))

    # Their sum of blocks is not improved by crossing, as ours is above z = 1/2.
    rows = folder.z <= (0.5 if folder.is_block_sum else np.inf)
    reference = TabulatedCurve(folder.z[rows], folder.reference[rows], *np.zeros((3, rows.sum())))
    standard = Standard(known, None, unitary=False, rtol=RTOL["double"], as_printed=True)
    return runs, known, grade_curve(reference, standard)
