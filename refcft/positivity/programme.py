"""The linear programme over the weights a_h >= 0, and the certificates that it yields.

    minimise  s G(z)      subject to  crossing at a few points, the anchors, the known weights

Its multipliers are those of the functional omega, and the reduced cost of a_h is omega[k_h]. So we
bring in the dimensions at which that dips below zero, until there are none. A fault here could cost
time or tightness, but not truth: only `verify` turns multipliers into a bound.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from refcft._base.precision import Real, mp
from refcft.positivity.assumptions import HALF, fold, loose_span, ratio, span
from refcft.positivity.blocks import GUARD, OUTERMOST, STRIDE, Piece, pieces, rho
from refcft.positivity.certificate import Certificate, Terms, Unproven, verify
from refcft.positivity.sector import Block, Sector
from refcft.positivity.simplex import Column, Cost, Unbounded, Vertex
from refcft.problem import Problem

MAX_ROUNDS = 5000  # a hundred are usual
Spectrum = list[tuple[float, float]]  # h and a_h


@dataclass(eq=False)
class Slack(Column):
    """Leave to miss one row, at a price. That caps the row's multiplier at the same price."""

    price: Decimal


def crossing_points(count: int) -> list[Fraction]:
    """1/4, 3/8, 7/16, 5/16, 15/32, ...: the spacing is halved, so each set holds the last."""
    finest = range(count.bit_length() + 1)
    shares = [Fraction(j, 2**level) for level in finest for j in range(1, 2**level + 1, 2)]
    return [HALF - share * (OUTERMOST - HALF) for share in shares[:count]]


class Row(NamedTuple):
    """A constraint: the terms, applied to G - 1 or to one known operator, against a limit."""

    terms: Terms
    relation: str  # '=', '>' or '<'
    limit: Real
    operator: int | None = None


class Programme:
    """One set of constraints, for any number of objectives.

    The envelope, the sum of w(z_j) g(1 - z_j), measures the size of a block. A functional is asked
    to exceed `margin` times it, so that there is room for the proof. Applied to G the envelope is
    the sum of G(z_j), so a bound gives away `margin` times that.
    """

    def __init__(self, problem: Problem, constraints: int) -> None:
        self.problem, self.points = problem, crossing_points(constraints)
        # In digits. Multipliers grow a hundredfold with each crossing point. If all anchors are at
        # small z, G(1/2) may exceed them by some z^(-3 delta / 2), and both scales must follow.
        inmost = max((fold(anchor.at) for anchor in problem.anchors), default=HALF)
        far = min(max(round(-1.5 * problem.delta * math.log10(4 * inmost)), 0), 20)
        cap, margin = max(2 * constraints + 4, 20) + far, 12 + far
        # The proof must see margin * w(1/4) = margin / 9^delta beside 100 capped multipliers.
        self.digits = cap + margin + math.ceil(problem.delta) + 4
        self.margin, self.context = Decimal(f"1e-{margin}"), Context(prec=2 * self.digits)
        self.m = mp(self.digits + 2 * GUARD)
        self.envelope = {1 - z: ratio(self.m, problem, z, 1 - z) for z in self.points}
        self.slacks: list[Slack] = []
        rows = list(self._rows())
        with localcontext(self.context):
            self.vertices = [self._start(rows, Decimal(10) ** cap)]
            self.sectors = self._sectors(rows)

    def _rows(self) -> Iterator[Row]:
        m, problem = self.m, self.problem
        for z, w in zip(self.points, self.envelope.values(), strict=True):
            yield Row({z: 1, 1 - z: -w}, "=", w - 1)
        for z, G in problem.anchors:
            for relation, end in zip("><", map(m.convert, loose_span(G)), strict=True):
                yield Row({fold(z): 1}, relation, end * ratio(m, problem, fold(z), z) - 1)
        for index, (_, weight, _) in enumerate(problem.operators):
            for relation, end in zip("><", map(m.convert, loose_span(weight)), strict=True):
                yield Row({None: 1}, relation, end, index)

    def _start(self, rows: list[Row], price: Decimal) -> Vertex:
        """The solution made of slack alone. Slack is free where an inequality allows it."""
        columns: list[Column] = []
        identity = np.eye(len(rows), dtype=object) * np.array(Decimal(1))
        for unit, row in zip(identity, rows, strict=True):
            short = Slack(unit, price * (row.relation != "<"))
            over = Slack(-unit, price * (row.relation != ">"))
            self.slacks += [short, over]
            columns.append(short if row.limit >= 0 else over)
        weights = np.array([abs(Decimal(str(row.limit))) for row in rows])
        return Vertex(columns, weights, np.array([column.vector for column in columns]))

    def _sectors(self, rows: list[Row]) -> dict[tuple[int | None, Piece], Sector]:
        """The known operators; and the rest, up to where only the outermost block is left."""
        m, gap, second = self.m, self.problem.gap, 1 - sorted([*self.points, HALF])[1]
        tail = self.digits / m.log10(rho(m, OUTERMOST) / rho(m, second))
        spans: dict[int | None, tuple[Fraction, Fraction]]
        spans = {
            None: (gap, gap * STRIDE ** max(math.ceil(math.log(float(tail) / gap, STRIDE)), 1))
        }
        spans |= {index: span(h) for index, (h, _, _) in enumerate(self.problem.operators)}
        sectors = {}
        for index, ends in spans.items():
            own = [row.terms if row.operator in (None, index) else {} for row in rows]
            for piece in pieces(*ends):
                sectors[index, piece] = Sector(piece, own, self.envelope, self.digits)
        return sectors

    def _cost(self, objective: Terms, margin: Decimal) -> Cost:
        polynomials = {sector: sector.apply(objective) for sector in self.sectors.values()}

        @cache
        def cost(column: Block | Slack) -> Decimal:
            if isinstance(column, Slack):
                return column.price
            return polynomials[column.sector] @ column.basis - margin

        return cost

    def _minimise(self, cost: Cost, tolerance: Decimal) -> Vertex:
        """Descend from the best vertex yet seen. Often one is already best for a new objective."""
        vertex = min(self.vertices, key=lambda vertex: vertex.objective(cost))
        for _ in range(MAX_ROUNDS):
            y = vertex.multipliers(cost)

            def reduced(column: Column, y: np.ndarray = y) -> Decimal:
                return cost(column) - y @ column.vector

            offered: list[Column] = [x for x in self.slacks if reduced(x) < -tolerance]
            for sector in self.sectors.values():
                offered += sector.dips(reduced, tolerance)
            if not offered:
                self.vertices = [vertex, *(v for v in self.vertices[:8] if v is not vertex)]
                return vertex
            vertex = vertex.descend(cost, offered, tolerance)
        raise ArithmeticError("the linear programme did not settle; try other --constraints")

    def certificate(self, z: Fraction, sign: int) -> Certificate | None:
        """The best certificate for the least sign * G(z), with z <= 1/2, if there is any."""
        with localcontext(self.context):
            cost = self._cost({z: sign}, self.margin)
            while True:
                try:
                    y = self._minimise(cost, self.margin / 4).multipliers(cost)
                except Unbounded:
                    return None
                certificate = self._written(z, sign, y)
                try:
                    verify(self.problem, certificate)
                    return certificate
                except Unproven as dip:  # one that the parabolas missed
                    sector = self.sectors[dip.operator, dip.piece]
                    if (t := Decimal(dip.t.numerator) / dip.t.denominator) in sector.blocks:
                        raise
                    sector.block(t)

    def _written(self, z: Fraction, sign: int, y: np.ndarray) -> Certificate:
        """The multipliers, rounded far below the margin. Those of two inequalities are added."""
        n, k, unit = len(self.points), len(self.problem.anchors), int(10**20 / self.margin)
        exact = tuple(Fraction(round(x * unit), unit) for x in [*y[:n], *(y[n::2] + y[n + 1 :: 2])])
        crossing = tuple(zip(self.points, exact[:n], strict=True))
        return Certificate(z, sign, crossing, exact[n : n + k], exact[n + k :], self.digits)

    def extreme(self, objective: Terms, tolerance: float) -> Spectrum:
        """A spectrum that meets the constraints and minimises the objective; or Unbounded."""
        with localcontext(self.context):
            for sector in self.sectors.values():
                sector.forget({column for vertex in self.vertices for column in vertex.columns})
            vertex = self._minimise(self._cost(objective, Decimal(0)), Decimal(tolerance))
            used = zip(vertex.columns, vertex.weights, strict=True)
            return [x.term(weight) for x, weight in used if isinstance(x, Block) and weight > 0]
