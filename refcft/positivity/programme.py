"""The search for a certificate: a linear programme in the weights c_h >= 0.

    minimise  s G(z)      subject to  crossing at a few points, the anchors, the known weights

A slack variable lets each constraint be missed at a high price. So there is always a solution, and
impossible inputs show as a lower bound above an upper one.

Each constraint is a row, and each dimension h is a column. The multipliers of the rows are the y of
certificate.py, and the reduced cost of a column is omega[k_h]. So we bring in the dimensions at
which omega[k_h] dips below zero, until there are none.

A fault here could cost time or tightness, but not truth: only the Prover turns multipliers into a
bound.
"""

import math
from collections.abc import Iterable
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from refcft._base.types import Array
from refcft.oracles.blocks import rho
from refcft.positivity.assumptions import Assumptions
from refcft.positivity.blocks import OUTERMOST, Functional, Tables
from refcft.positivity.certificate import Certificate, Dip, Proof, Prover, Target
from refcft.positivity.columns import BlockColumn, BlockRange, OperatorColumn, Slack, Tower, decimal
from refcft.positivity.interval import Interval
from refcft.positivity.places import HALF
from refcft.positivity.simplex import Column, Cost, Unbounded, Vertex

MAX_ROUNDS = 5000  # sixty are usual
KEPT_VERTICES = 4
DESCENDANTS_REACH = 6  # above the gap. Following levels further narrows a window by a few percent

Spectrum = list[tuple[float, float]]  # pairs of h and c_h


def crossing_points(count: int) -> list[Fraction]:
    """Points of [1/4, 1/2). The spacing is halved again and again, so each set holds the last.

    >>> [str(z) for z in crossing_points(5)]
    ['1/4', '3/8', '7/16', '5/16', '15/32']
    """
    points: list[Fraction] = []
    parts = 1
    while len(points) < count:
        spacing = (OUTERMOST - HALF) / parts
        points += [HALF - odd * spacing for odd in range(1, parts + 1, 2)]
        parts *= 2
    return points[:count]


class Row(NamedTuple):
    """A constraint: the functional of G - 1, or the weight of one operator, against a limit."""

    functional: Functional
    relation: Literal["=", ">=", "<="]
    limit: Fraction
    operator: int | None = None


class Scales(NamedTuple):
    """The sizes of numbers in a programme.

    price: of each unit by which a row is missed. No multiplier can then be larger than this.
    margin: omega[k_h] is asked to exceed the block's envelope times this, to leave room for the
        proof. The envelope of G is the sum of G(z_j), so a bound loses the margin times that sum.
    digits: to which the blocks are tabulated.
    """

    price: Decimal
    margin: Decimal
    digits: int


def scales_for(given: Assumptions, constraints: int) -> Scales:
    """A price above any multiplier that is needed, and digits enough to see the margin."""
    price_digits = max(2 * constraints + 4, 20)  # each crossing point adds about two
    margin_digits = 13

    # If all anchors are at small z, G(1/2) may exceed them by some z^(-3 delta / 2).
    innermost = max((anchor.z.lower for anchor in given.anchors), default=HALF)
    excess_digits = round(-1.5 * given.delta * math.log10(4 * innermost))
    excess_digits = min(max(excess_digits, 0), 20)
    price_digits += excess_digits
    margin_digits += excess_digits

    # An envelope can be as small as w(1/4) = 9^-delta, and up to a hundred multipliers add up.
    digits = price_digits + margin_digits + math.ceil(given.delta) + 3
    if given.operators:  # their multipliers y_on are as large as k_h(3/4), or about 10^(h/8)
        heaviest = max(operator.dimension.upper for operator in given.operators)
        digits += math.ceil(max(heaviest, given.gap + DESCENDANTS_REACH) / 8)
    return Scales(Decimal(f"1e{price_digits}"), Decimal(f"1e-{margin_digits}"), digits)


class Objective:
    """The cost of each column, if we minimise a functional of G, or s times an unknown weight."""

    def __init__(
        self, tables: Tables, functional: Functional, margin: Decimal, target: Target | None = None
    ) -> None:
        fixed = tables.fixed(functional)
        self._at_nodes = cache(lambda table: table.apply(fixed))
        self._margin, self._target = margin, target
        self._costs: dict[Column, Decimal] = {}

    def __call__(self, column: Column) -> Decimal:
        if column not in self._costs:
            self._costs[column] = self._cost(column)
        return self._costs[column]

    def _cost(self, column: Column) -> Decimal:
        if isinstance(column, Slack):
            return column.price
        if isinstance(column, BlockColumn):
            value = self._at_nodes(column.table) @ column.interpolation * column.scale
            return value - self._margin
        assert isinstance(column, OperatorColumn)
        cost = sum((amount * self(block) for block, amount in column.levels), Decimal(0))
        if self._target and self._target.unknown == column.index:
            cost += self._target.sign * column.weight
        return cost


class Programme:
    """One set of constraints, for any number of objectives."""

    def __init__(self, given: Assumptions, constraints: int) -> None:
        self.given = given
        self.points = crossing_points(constraints)
        self.scales = scales_for(given, constraints)
        self.prover = Prover(given, self.scales.digits)
        self._context = Context(prec=2 * self.scales.digits)
        rows = self._rows()
        with localcontext(self._context):
            self._slacks, first_vertex = _slack_only(rows, self.scales.price)
            self._above_gap, self._towers = self._columns(rows)
        self._vertices = [first_vertex]

    def best_proof(self, target: Target) -> Proof | None:
        """The best bound on a target that these constraints give, or None if they give none."""
        functional: Functional = {} if target.z is None else {target.z: Fraction(target.sign)}
        margin = self.scales.margin
        with localcontext(self._context):
            cost = Objective(self.prover.tables, functional, margin, target)
            self._forget_unused_blocks()
            failed: list[Certificate] = []
            while True:
                try:
                    vertex = self._minimise(cost, tolerance=margin / 4)
                except Unbounded:
                    return None
                certificate = self._certificate(target, cost, vertex)
                try:
                    return self.prover.prove(certificate)
                except Dip as dip:  # one that the search did not see: add its block, and go on
                    if certificate in failed:
                        raise
                    failed.append(certificate)
                    for blocks in self._ranges():
                        blocks.add(dip.piece, dip.t)

    def best_spectrum(self, functional: Functional, tolerance: float) -> Spectrum:
        """A spectrum that meets the constraints and minimises a functional of G; or Unbounded."""
        with localcontext(self._context):
            cost = Objective(self.prover.tables, functional, margin=Decimal(0))
            self._forget_unused_blocks()
            vertex = self._minimise(cost, Decimal(tolerance))

            blocks = []
            for column, amount in zip(vertex.columns, vertex.amounts, strict=True):
                if isinstance(column, BlockColumn):
                    blocks.append((column, amount))
                elif isinstance(column, OperatorColumn):
                    blocks += [(block, amount * share) for block, share in column.levels]
            return [(block.dimension, float(x * block.weight)) for block, x in blocks if x > 0]

    # Setting up

    def _rows(self) -> list[Row]:
        """One row for each crossing point; then two for each anchor, and for each known weight."""
        one = Fraction(1)
        rows = []
        for z in self.points:
            w = self.prover.crossing_factor(z).lower
            rows.append(Row({z: one, 1 - z: -w}, "=", w - 1))
        for anchor in self.given.anchors:
            rows.append(Row({anchor.z.upper: one}, ">=", anchor.G.lower - 1))
            rows.append(Row({anchor.z.lower: one}, "<=", anchor.G.upper - 1))
        for index, operator in enumerate(self.given.operators):
            if operator.weight is not None:
                rows.append(Row({}, ">=", operator.weight.lower, index))
                rows.append(Row({}, "<=", operator.weight.upper, index))
        return rows

    def _columns(self, rows: list[Row]) -> tuple[BlockRange, list[Tower]]:
        """The blocks above the gap, and those of each listed operator."""
        tables, gap = self.prover.tables, self.given.gap
        functionals = [tables.fixed(row.functional) for row in rows]
        envelope = tables.fixed({1 - z: self.prover.crossing_factor(z).lower for z in self.points})

        def blocks_in(dimensions: Interval) -> BlockRange:
            return BlockRange(dimensions, tables, functionals, envelope)

        towers = []
        for index, operator in enumerate(self.given.operators):
            count = operator.levels_below(gap + DESCENDANTS_REACH)
            levels = [blocks_in(operator.level(n)[0]) for n in range(count)]
            own_rows = np.array([int(row.operator == index) for row in rows], dtype=object)
            towers.append(Tower(index, operator, levels, own_rows))
        return blocks_in(Interval(gap, self._last_dimension())), towers

    def _last_dimension(self) -> Fraction:
        """A dimension beyond which a column has nothing left but the block at z = 3/4."""
        next_outermost = 1 - min([*self.points[1:], HALF])
        ratio = rho(math, OUTERMOST) / rho(math, next_outermost)
        last = 2 * self.given.gap
        while last * math.log10(ratio) < self.scales.digits:
            last *= 2
        return last

    # Solving

    def _minimise(self, cost: Cost, tolerance: Decimal) -> Vertex:
        """Descend from the best vertex yet seen. Often one is already best for a new objective."""
        vertex = min(self._vertices, key=lambda vertex: vertex.total(cost))
        for _ in range(MAX_ROUNDS):
            offered = self._improving_columns(cost, vertex, tolerance)
            if not offered:
                others = [other for other in self._vertices if other is not vertex]
                self._vertices = [vertex, *others][:KEPT_VERTICES]
                return vertex
            vertex = vertex.descend(cost, offered, tolerance)
        raise ArithmeticError("the linear programme did not settle; try other --constraints")

    def _improving_columns(self, cost: Cost, vertex: Vertex, tolerance: Decimal) -> list[Column]:
        """Columns that may lower the cost. If there are none, the vertex is the best."""
        reduced = _reduced_cost(cost, vertex.multipliers(cost))
        operators = [tower.cheapest(reduced, tolerance) for tower in self._towers]
        others = [each for each in (*self._slacks, *operators) if reduced(each) < -tolerance]
        in_use = dict(zip(vertex.columns, vertex.amounts, strict=True))
        return [*others, *self._above_gap.improving(reduced, tolerance, in_use)]

    def _certificate(self, target: Target, cost: Cost, vertex: Vertex) -> Certificate:
        """The multipliers of the best vertex, as exact numbers."""
        y = vertex.multipliers(cost)
        margin = self.scales.margin

        def exact(multipliers: Iterable[Decimal]) -> tuple[Fraction, ...]:
            denominator = int(10**20 / margin)  # so that rounding is far below the margin
            return tuple(Fraction(round(x * denominator), denominator) for x in multipliers)

        count = len(self.points)
        crossing = tuple(zip(self.points, exact(y[:count]), strict=True))
        anchor_rows = y[count : count + 2 * len(self.given.anchors)]
        anchors = exact(anchor_rows[0::2] + anchor_rows[1::2])  # each has a lower and an upper row

        # y_on is the least that omega gives on a level. Half of the margin is left for the proof.
        reduced = _reduced_cost(cost, y)
        operators = []
        for tower in self._towers:
            levels = []
            for level in tower.levels:
                _, least = level.cheapest(reduced, margin / 4)
                levels.append(least + margin / 2 * level.least_envelope)
            operators.append(exact(levels))
        return Certificate(target, crossing, anchors, tuple(operators), self.scales.digits)

    def _ranges(self) -> list[BlockRange]:
        return [self._above_gap, *(level for tower in self._towers for level in tower.levels)]

    def _forget_unused_blocks(self) -> None:
        in_use = {column for vertex in self._vertices for column in vertex.columns}
        for blocks in self._ranges():
            blocks.forget_all_but(in_use)


def _reduced_cost(cost: Cost, y: Array) -> Cost:
    return cache(lambda column: cost(column) - y @ column.vector)


def _slack_only(rows: list[Row], price: Decimal) -> tuple[list[Column], Vertex]:
    """Two slack variables for each row, and the vertex that needs no other column.

    One is used if the row falls short of its limit, and one if the row exceeds it. A slack
    that the row's inequality allows costs nothing.
    """
    free = Decimal(0)
    slacks: list[Column] = []
    in_use: list[Column] = []
    for i, row in enumerate(rows):
        unit = np.array([Decimal(int(i == j)) for j in range(len(rows))])
        shortfall = Slack(unit, free if row.relation == "<=" else price)
        excess = Slack(-unit, free if row.relation == ">=" else price)
        slacks += [shortfall, excess]
        in_use.append(shortfall if row.limit >= 0 else excess)

    amounts = np.array([decimal(abs(row.limit)) for row in rows])
    matrix = np.array([column.vector for column in in_use])  # it is its own inverse
    return slacks, Vertex(in_use, amounts, matrix)
