"""Exact partition functions at tau = i t, with q = exp(-2 pi t)."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from refcft._base.precision import Context, Real
from refcft.problem import Problem

NEGLIGIBLE = 60  # a term below exp(-60) is lost in rounding


class Partition(NamedTuple):
    """A problem with no anchor yet, and its solution Z(m, t) in the arithmetic m."""

    name: str
    problem: Problem
    Z: Callable[[Context, Real], Real]


def _eta(m: Context, t: Real) -> Real:
    return m.exp(-m.pi * t / 12) * m.qp(m.exp(-2 * m.pi * t))


def _lattice_sum(m: Context, t: Real, unit: Fraction, shift: Fraction = Fraction(0)) -> Real:
    """The sum of q^(unit (n + shift)^2) over the integers n."""
    reach = math.sqrt(NEGLIGIBLE / (2 * math.pi * float(t) * unit))
    charges = range(math.floor(-reach - shift), math.ceil(reach - shift) + 1)
    return m.fsum(m.exp(-2 * m.pi * t * m.convert(unit * (n + shift) ** 2)) for n in charges)


def boson_torus(radius: Fraction) -> Partition:
    """A compact boson. Momentum n and winding w give the dimension n^2 / R^2 + w^2 R^2 / 4."""
    momentum, winding = 1 / radius**2, radius**2 / 4

    def Z(m: Context, t: Real) -> Real:
        return _lattice_sum(m, t, momentum) * _lattice_sum(m, t, winding) / _eta(m, t) ** 2

    problem = Problem(kind="torus", central_charge=1, gap=min(momentum, winding, Fraction(1)))
    return Partition(f"torus, radius {float(radius)}", problem, Z)


@cache
def minimal_torus(index: int) -> Partition:
    """M(index, index + 1): the sum of the squares of its characters."""
    n = index * (index + 1)

    @cache
    def Z(m: Context, t: Real) -> Real:
        total = 0
        for r in range(1, index):
            for s in range(1, index + 1):  # each field comes twice
                kept = _lattice_sum(m, t, Fraction(n), Fraction((index + 1) * r - index * s, 2 * n))
                null = _lattice_sum(m, t, Fraction(n), Fraction((index + 1) * r + index * s, 2 * n))
                total += (kept - null) ** 2 / 2
        return total / _eta(m, t) ** 2

    problem = Problem(kind="torus", central_charge=1 - Fraction(6, n), gap=Fraction(3, 2 * n))
    return Partition(f"torus, M({index}, {index + 1})", problem, Z)


def product(a: Partition, b: Partition) -> Partition:
    """Two decoupled theories on one torus."""
    central_charge = 8 * (a.problem.delta + b.problem.delta)
    gap = min(a.problem.gap, b.problem.gap)
    problem = Problem(kind="torus", central_charge=central_charge, gap=gap)
    return Partition(f"{a.name} * {b.name}", problem, lambda m, t: a.Z(m, t) * b.Z(m, t))


def boson_annulus(radius: Fraction, extra_bosons: int) -> Partition:
    """Compact bosons with equal Dirichlet boundaries: open strings wind, closed ones move."""
    copies, winding = 1 + extra_bosons, radius**2 / 2

    def Z(m: Context, t: Real) -> Real:
        return (_lattice_sum(m, t, winding) / _eta(m, t)) ** copies

    open_gap, closed_gap = min(winding, Fraction(1)), min(1 / radius**2, Fraction(2))
    problem = Problem(kind="annulus", central_charge=copies, gap=open_gap, closed_gap=closed_gap)
    return Partition(f"annulus, {copies} of radius {float(radius)}", problem, Z)
