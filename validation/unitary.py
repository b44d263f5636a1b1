"""A benchmark of exact unitary correlators that arXiv:2604.18686 does not treat.

`python -m validation.unitary` gives each method delta, the gap and G(0.3), with and without
positivity. It resumes from build/unitary/ and stores its summary in data/unitary.json.
"""

import re
import sys
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from refcft._base import files
from refcft._base.inputs import Number, rational
from refcft._base.precision import FLOAT_DIGITS, Context, Real, mp
from refcft._base.text import table
from refcft.oracles import free, minimal
from refcft.problem import Problem
from refcft.result import METHODS
from refcft.solve import reconstruct
from refcft.solvers.loss import relative_error

SUMMARY = files.DATA / "unitary.json"
BUILD = Path("build", "unitary")
RUNS = 3
AT = [Fraction(n, 10) for n in (1, 2, 4, 5, 6, 8, 9)]  # not the anchor, nor its mirror image


class Correlator(NamedTuple):
    delta: Fraction
    gap: Fraction
    G: Callable[[Context, Real], Real]

    def exact(self, at: list[Fraction]) -> np.ndarray:
        m = mp(FLOAT_DIGITS)
        return np.array([float(self.G(m, m.convert(z))) for z in at])

    def problem(self) -> Problem:
        anchor = Fraction(3, 10)
        return Problem(self.delta, self.gap, {anchor: f"{self.exact([anchor])[0]:.14e}"})


def boson(delta: Number) -> Correlator:
    d = rational(delta)
    return Correlator(d, 2 * d, lambda m, z: free.boson(m, z, m.convert(d)))


def fermion(delta: Number) -> Correlator:
    d = rational(delta)
    return Correlator(d, 2 * d + 1, lambda m, z: free.fermion(m, z, m.convert(d)))


def vertex(delta: Number) -> Correlator:
    """cos(alpha X) of a free boson in two dimensions: the three ways to pair opposite charges."""
    d = rational(delta)

    def G(m: Context, z: Real) -> Real:
        u, v = z ** m.convert(2 * d), (1 - z) ** m.convert(2 * d)
        return (v + (1 + u * u) / v) / 2

    return Correlator(d, min(4 * d, Fraction(2)), G)


def power(n: int, delta: Number) -> Correlator:
    """phi^n of a generalised free boson: i, j and k lines join the points in the three channels."""
    d = rational(delta)

    def G(m: Context, z: Real) -> Real:
        u, v = z ** m.convert(2 * d), (1 - z) ** m.convert(2 * d)
        lines = [(j, k) for j in range(n + 1) for k in range(n + 1 - j)]
        ways = [m.binomial(n, j) * m.binomial(n - j, k) for j, k in lines]
        return m.fsum(w**2 * u**j * (u / v) ** k for w, (j, k) in zip(ways, lines, strict=True))

    return Correlator(n * d, 2 * d, G)


def degenerate(t: Number) -> Correlator:
    """phi_{1,2} of M(m, m + 1) for t = m / (m + 1), and phi_{2,1} for t = (m + 1) / m."""
    t = rational(t)
    gap = min(4 * t - 2, Fraction(2))  # phi_{1,3} or phi_{3,1}, or else the stress tensor
    return Correlator((3 * t - 2) / 2, gap, lambda m, z: minimal.phi12(m, z, m.convert(t)))


def product(a: Correlator, b: Correlator) -> Correlator:
    """The product of fields of two decoupled theories."""
    return Correlator(a.delta + b.delta, min(a.gap, b.gap), lambda m, z: a.G(m, z) * b.G(m, z))


def total(a: Correlator, b: Correlator) -> Correlator:
    """The normalised sum of two decoupled fields of one dimension. Mixed terms are free."""
    mixed = boson(a.delta)
    gap = min(a.gap, b.gap, mixed.gap)
    return Correlator(a.delta, gap, lambda m, z: (a.G(m, z) + b.G(m, z) + 2 * mixed.G(m, z)) / 4)


SPIN, ENERGY = degenerate("3/4"), product(fermion("1/2"), fermion("1/2"))
CORRELATORS = {
    "boson 0.05": boson("0.05"),
    "boson 5": boson(5),
    "fermion 0.3": fermion("0.3"),
    "fermion 4": fermion(4),
    "phi^2, phi = 1/2": power(2, "1/2"),
    "phi^2, phi = 1": power(2, 1),
    "phi^2, phi = 2.2": power(2, "2.2"),
    "phi^3, phi = 1/2": power(3, "1/2"),
    "phi^4, phi = 0.2": power(4, "0.2"),
    "vertex 0.05": vertex("0.05"),
    "vertex 1/4": vertex("1/4"),
    "vertex 0.7": vertex("0.7"),
    "vertex 2.5": vertex("2.5"),
    "phi_21 of M(4,5)": degenerate("5/4"),
    "phi_21 of M(6,7)": degenerate("7/6"),
    "phi_12 of M(9,10)": degenerate("9/10"),
    "spin x spin x spin": product(SPIN, product(SPIN, SPIN)),
    "spin x energy": product(SPIN, ENERGY),
    "spin x boson 23/8": product(SPIN, boson("23/8")),
    "fermion 0.8 x fermion 1.3": product(fermion("0.8"), fermion("1.3")),
    "boson 0.4 x fermion 1": product(boson("0.4"), fermion(1)),
    "vertex 1/4 x phi_12 of M(4,5)": product(vertex("1/4"), degenerate("4/5")),
    "spin + spin": total(SPIN, SPIN),
    "energy + vertex 1": total(ENERGY, vertex(1)),
}


def trial(correlator: Correlator) -> dict[str, Any]:
    """Largest errors (2.8) over AT, and how many of those points each kind of error bar covers."""
    problem, truth = correlator.problem(), correlator.exact(AT)
    row: dict[str, Any] = {"delta": problem.delta, "gap": problem.gap}
    for method in METHODS:
        result = reconstruct(problem, AT, method=method, num_runs=RUNS, jobs=1, unitary=True)
        assert result.refinement is not None
        estimate, window = result(result.z), result.refinement.window
        for name, G in {method: estimate, f"{method} + positivity": result.refinement.G}.items():
            row[name] = max(abs(relative_error(G, truth)))
        if result.spread is not None:
            row["within twice the spread"] = sum(abs(estimate - truth) <= 2 * result.spread)
            row["converged"] = result.converged
    row["within the window"] = sum((window.lower <= truth) & (truth <= window.upper))
    return row | {"half-width": max(window.half_width)}


def overview(rows: dict[str, dict[str, Any]]) -> dict[str, list[Any]]:
    """For each method, its errors over all correlators and the coverage of its error bar."""
    names = [method + extra for method in METHODS for extra in ("", " + positivity")]
    errors = [[row[name] for row in rows.values()] for name in names]

    def coverage(name: str) -> str | None:
        key = "within the window" if "+" in name else "within twice the spread"
        share = sum(row[key] for row in rows.values()) / (len(rows) * len(AT))
        return f"{share:.0%}" if "+" in name or name == "network" else None

    return {
        "method": names,
        "median error, %": list(100 * np.median(errors, axis=1)),
        "worst error, %": list(100 * np.max(errors, axis=1)),
        "coverage": list(map(coverage, names)),
    }


def main() -> None:
    rows = {}
    for index, (name, correlator) in enumerate(CORRELATORS.items(), 1):
        path = BUILD / (re.sub(r"[^\w.+]+", "-", name) + ".json")
        if not path.exists():
            print(f"{index} of {len(CORRELATORS)}: {name}", file=sys.stderr, flush=True)
            files.write_json(path, trial(correlator))
        rows[name] = files.read_json(path)
    files.write_json(
        SUMMARY,
        {"command": "python -m validation.unitary", "z": AT, "runs": RUNS, "correlators": rows},
    )
    print(table(overview(rows), 3))


if __name__ == "__main__":
    main()
