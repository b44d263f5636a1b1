"""`diagnose`: every smoothness measure of a case, a result, a table or a function."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from refcft import smoothness
from refcft._base.formula import evaluate
from refcft._base.inputs import Number
from refcft.formats.table_file import read_table
from refcft.oracles.cases import Case, case
from refcft.oracles.catalog import CATALOG
from refcft.problem import Problem
from refcft.smoothness import Estimate, Profile
from refcft.smoothness.deformations import remainder
from refcft.smoothness.profile import Function

if TYPE_CHECKING:
    from refcft.result import Reconstruction

GAMMA_AT = ("0.5", "1", "1.5", "2", "4")


def measures(cutoff: Number = 0, order: Number | None = None) -> dict[str, Callable[..., Estimate]]:
    """The measures that are one number each, by name."""
    named: dict[str, Callable[..., Estimate]] = {
        "sobolev1": smoothness.sobolev1,
        "sobolev2": smoothness.sobolev2,
        "curvature": partial(smoothness.curvature, cutoff=cutoff),
    }
    return named if order is None else named | {"gagliardo": partial(smoothness.gagliardo, s=order)}


def diagnose(
    subject: Any, cutoff: Number = 0, order: Number | None = None, low: str = "1"
) -> dict[str, Any]:
    """What `refcft smoothness --json` prints. A value is None where it diverges.

    subject: a case, a Reconstruction, the path of a result folder or of a table, or a function H.
    cutoff: the lower limit of the curvature integral.
    order: also give the Gagliardo seminorm of this order.
    low: the L(z) to take off a table's G.
    """
    profile = _profile(subject, low)
    spectrum = smoothness.chebyshev(profile)
    estimates = {name: measure(profile) for name, measure in measures(cutoff, order).items()}
    estimates |= {f"gamma({s})": smoothness.gamma(spectrum, s) for s in GAMMA_AT}
    return {
        **{name: value for name, (value, _) in estimates.items()},
        "chebyshev": spectrum[0],
        "errors": {
            **{name: error for name, (_, error) in estimates.items()},
            "chebyshev": spectrum[1],
        },
    }


def _profile(subject: Any, low: str) -> Profile:
    if isinstance(subject, str) and subject in CATALOG:
        subject = case(subject)
    elif isinstance(subject, str | PathLike):
        if not Path(subject).is_dir():
            from refcft.smoothness.samples import from_samples

            z, G = read_table(subject)
            with np.errstate(all="ignore"):
                return from_samples(z, G - evaluate(np, low, {"z": z}))
        from refcft.formats.folder import load

        subject = load(subject)
    if isinstance(subject, Case):
        _require_line(subject.unanchored)
        return Profile.of(remainder(subject))
    return Profile.of(_of_result(subject) if hasattr(subject, "runs") else subject)


def _of_result(result: "Reconstruction") -> Function:
    problem, refined = result.problem, result.refinement
    _require_line(problem)
    if not result.kept:
        raise ValueError("this result has no finished, finite run; complete it first")
    if refined:
        return lambda z: refined(z) - problem.value(np, problem.low, z)
    return replace(result, problem=problem.but(low="0"))  # H itself, with no rounding of G - L


def _require_line(problem: Problem) -> None:
    if problem.radius is not None:
        raise ValueError("smoothness is measured on the line, not on a circle; use a line problem")
