"""`diagnose`: every smoothness measure of a case, a result, a table or a function."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from refcft._base.formula import evaluate
from refcft._base.inputs import Number
from refcft._base.text import shortened, supported, table
from refcft._base.types import Array, Curve
from refcft.formats.table_file import CurveLike, Table, read_curve
from refcft.oracles.cases import Case, case
from refcft.oracles.catalog import CATALOG
from refcft.problem import Problem
from refcft.smoothness.chebyshev import N_MAX, chebyshev, gamma
from refcft.smoothness.curvature import curvature
from refcft.smoothness.deformations import profile_of
from refcft.smoothness.profile import BAND_POINTS, NO_PROBES, Profile
from refcft.smoothness.seminorms import gagliardo, sobolev1, sobolev2
from refcft.smoothness.sums import Measurement

if TYPE_CHECKING:
    from refcft.result import Reconstruction

GAMMA_AT = ("0.5", "1", "1.5", "2", "4")
SHOWN_COEFFICIENTS = 6
OTHER_VARIABLES = {"alpha_over_pi": "circle", "im_tau": "torus or annulus"}  # in a curve.csv
COMPUTED = 1e-13  # relative: no program's G is trusted further, however many digits it prints

Measure = Callable[[Profile], Measurement]


class Diagnosis(dict):
    """The dictionary that `diagnose` returns. It prints as a table."""

    def columns(self) -> dict[str, list[str | None]]:
        """The measures that are one number each, with the digits that their errors support."""
        names = [name for name in self["errors"] if name != "chebyshev"]
        values: list[str | None] = []
        errors: list[str | None] = []
        for name in names:
            value, error = self[name], self["errors"][name]
            if value is None:
                values.append("cannot tell" if name in self["undetermined"] else "divergent")
                errors.append(None)
            else:
                values.append(supported(value, error))
                errors.append(f"{error:.1e}")
        return {"measure": names, "value": values, "error": errors}

    def notes(self) -> str:
        """The first Chebyshev coefficients, and why a measure could not be told."""
        lines = []
        a, errors = self["chebyshev"], self["errors"]["chebyshev"]
        if np.isfinite(a).all():
            first = zip(a[:SHOWN_COEFFICIENTS], errors, strict=False)
            shown = [_briefly(value, error) for value, error in first]
            lines.append(f"Chebyshev coefficients: {' '.join(shown)} ...")
        elif "chebyshev" not in self["undetermined"]:
            lines.append("The Chebyshev coefficients diverge.")
        names_by_reason: dict[str, list[str]] = {}
        for name, reason in self["undetermined"].items():
            names_by_reason.setdefault(reason, []).append(name)
        for reason, names in names_by_reason.items():
            lines.append(f"Cannot tell {', '.join(names)}: {reason}.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return shortened(f"{table(self.columns())}\n{self.notes()}")


def _briefly(value: float, error: float) -> str:
    """A coefficient to about six digits, if that many are known."""
    if abs(value) <= error:
        return f"0+-{error:.0e}"
    return supported(value, max(error, 1e-4 * abs(value)))


def measures(cutoff: Number = 0, order: Number | None = None) -> dict[str, Measure]:
    """The integrals that `diagnose` reports, by name."""
    named: dict[str, Measure] = {
        "sobolev1": sobolev1,
        "sobolev2": sobolev2,
        "curvature": partial(curvature, cutoff=cutoff),
    }
    if order is not None:
        named["gagliardo"] = partial(gagliardo, s=order)
    return named


def diagnose(
    subject: Case | Reconstruction | CurveLike | Curve | Profile,
    cutoff: Number = 0,
    order: Number | None = None,
    low: str = "1",
) -> Diagnosis:
    """Every smoothness measure of H = G - L on (0, 1/2], as `refcft smoothness --json` prints it.

    subject: a case or its name; a converged Reconstruction or its folder; a table of z and G, as a
        file, an array of shape (N, 2) or a pair of arrays; or the function H itself.
    cutoff: the lower limit of the curvature integral.
    order: if given, the Gagliardo seminorm of this order is measured too.
    low: the L(z) to take off a table's G, as a formula.

    It returns a dictionary. 'sobolev1', 'sobolev2', 'curvature' and 'gamma(s)' for several s are
    numbers; 'chebyshev' has the shape (1001,); 'errors' holds the error of each, by the same names.
    A number is None if it diverges, or if the input cannot tell it. In the second case,
    'undetermined' gives the reason under its name.

    >>> found = diagnose("ising2d-ssss")
    >>> round(found["sobolev1"], 6), found["errors"]["sobolev1"] < 1e-10
    (0.035578, True)
    >>> z = np.linspace(0.01, 0.6, 60)
    >>> diagnose((z, 1 + z**1.2))["curvature"] is None
    True
    """
    profile = _profile(subject, low)
    found = Diagnosis()
    errors: dict[str, float | Array | None] = {}
    undetermined: dict[str, str] = {}

    def record(name: str, measure: Callable[[], tuple], unknown: Array | None = None) -> None:
        try:
            found[name], errors[name] = measure()
        except ArithmeticError as reason:
            found[name], errors[name] = unknown, unknown
            undetermined[name] = str(reason)

    for name, measure in measures(cutoff, order).items():
        record(name, partial(measure, profile))
    record("chebyshev", partial(chebyshev, profile), unknown=np.full(N_MAX + 1, np.nan))
    spectrum = found["chebyshev"], np.asarray(errors["chebyshev"])
    for s in GAMMA_AT:
        record(f"gamma({s})", partial(gamma, spectrum, s))
        if "chebyshev" in undetermined:
            undetermined[f"gamma({s})"] = undetermined["chebyshev"]
    found.update(errors=errors, undetermined=undetermined)
    return found


def _profile(subject: Case | Reconstruction | CurveLike | Curve | Profile, low: str) -> Profile:
    if isinstance(subject, str) and subject in CATALOG:
        subject = case(subject)
    elif isinstance(subject, str | os.PathLike) and os.path.isdir(subject):
        from refcft.formats.folder import load

        subject = load(subject)
    if isinstance(subject, Problem):
        raise ValueError("a problem has no G to measure; reconstruct it, and give the result")

    if not isinstance(subject, Case) and not callable(subject):
        return _of_table(subject, low)
    if low != "1":
        raise ValueError("--low is for a table; a case or a result knows its own L(z)")
    if isinstance(subject, Case):
        _require_line(subject.unanchored)
        return profile_of(subject)
    if hasattr(subject, "converged"):
        return _of_result(cast("Reconstruction", subject))
    return Profile.of(subject)


def _of_result(result: Reconstruction) -> Profile:
    _require_line(result.problem)
    if np.any(result.z != result.zbar):
        raise ValueError(_not_on_the_line("plane"))
    if not result.converged:
        raise ValueError(
            "this result has not converged, so its curve is no correlator; solve it again"
        )
    profile = Profile.of(result.H, NO_PROBES)
    half_widths = result.error_at(BAND_POINTS)
    if half_widths is None:
        return profile
    return profile.with_band(half_widths, float(result.problem.leading_power))


def _of_table(subject: CurveLike, low: str) -> Profile:
    from refcft.smoothness.samples import from_samples, require_enough_rows

    source: CurveLike | Table = subject
    if isinstance(subject, str | os.PathLike):
        source = Table.read(subject)
        for column, place in OTHER_VARIABLES.items():
            if source.find(column) is not None:
                raise ValueError(_not_on_the_line(place))
    curve = read_curve(source)
    _, rows = np.unique(curve.z, return_index=True)  # in rising order, and each z once
    rows = rows[(curve.z[rows] > 0) & (curve.z[rows] < 1)]
    z, G, z_rounding, G_rounding, error = (column[rows] for column in curve)

    require_enough_rows(z)
    with np.errstate(all="ignore"):  # what is not finite is refused by `from_samples`
        H = G - evaluate(np, low, {"z": z})
    if np.iscomplexobj(H):
        raise ValueError(f"low = {low!r:.40} is not real; correct it")

    # G may scatter by more than its last digit: if z was rounded too, as on an uneven grid; if G
    # was rounded and then saved with more digits, which Python's shortest form reveals; or by its
    # stated error.
    steps = np.diff(z)
    if np.allclose(steps, steps[0], rtol=1e-6, atol=0):
        z_rounding = 0 * z
    with np.errstate(all="ignore"):
        possible = z_rounding * abs(np.gradient(G, z)) + Table.of(G).rounding(0) + error
    rounding = np.maximum(G_rounding, COMPUTED * np.maximum(abs(G), abs(H)))
    return from_samples(z, H, rounding, np.nan_to_num(possible), band=np.nan_to_num(error))


def _require_line(problem: Problem) -> None:
    if problem.is_modular:
        raise ValueError(_not_on_the_line(problem.kind))
    if problem.radius is not None:
        raise ValueError(_not_on_the_line("circle"))


def _not_on_the_line(place: str) -> str:
    return f"smoothness is measured on the line, and this is on the {place}; use a line problem"
