"""The columns of the linear programme. There is one for each real h, so they are made on demand.

Blocks differ in size by many powers of ten. So each is divided by its envelope, which is a positive
measure of that size: the sum of w(z_j) k_h(1 - z_j) over the crossing points.
"""

import math
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import pairwise

import numpy as np

from refcft._base.types import Array
from refcft.positivity.assumptions import Exchange
from refcft.positivity.blocks import FixedFunctional, Piece, Table, Tables, pieces
from refcft.positivity.interval import Interval
from refcft.positivity.simplex import Column, Cost

NARROWING = 30  # of a pair of blocks in one round; 10 or 100 does about as well


@dataclass(eq=False)
class Slack(Column):
    """A slack variable: the amount by which one row is missed. Each unit costs `price`."""

    price: Decimal


@dataclass(eq=False)
class BlockColumn(Column):
    """The SL(2) block of one dimension h, over its envelope.

    position: where h lies in its BlockRange: the number of its piece, plus t.
    table, interpolation, scale: a functional gives table.apply(...) @ interpolation * scale.
    weight: the c_h that a unit of this column stands for.
    """

    position: Decimal
    dimension: float
    table: Table
    interpolation: Array
    scale: Decimal
    weight: Decimal


@dataclass(eq=False)
class OperatorColumn(Column):
    """A listed operator, with one choice of the dimension and of d_n at each of its levels.

    index: of the operator in the problem.
    weight: the operator's weight that a unit of this column stands for.
    levels: the blocks in that unit, with the amount of each.
    """

    index: int
    weight: Decimal
    levels: list[tuple[BlockColumn, Decimal]]


BlockCost = Callable[[BlockColumn], Decimal]


def decimal(x: Fraction) -> Decimal:
    """A fraction, to the current precision of Decimal."""
    return Decimal(x.numerator) / x.denominator


class BlockRange:
    """The blocks of an interval of dimensions: a grid of them at first, and more where needed.

    rows: the functional of each row of the programme.
    envelope: the functional that gives a block's envelope.
    """

    def __init__(
        self,
        dimensions: Interval,
        tables: Tables,
        rows: list[FixedFunctional],
        envelope: FixedFunctional,
    ) -> None:
        self.pieces = pieces(dimensions)
        self._tables = [tables.on(piece) for piece in self.pieces]
        functionals = [*rows, envelope, tables.fixed({None: Fraction(1)})]
        self._values = [np.array([table.apply(f) for f in functionals]) for table in self._tables]

        self._blocks: dict[Decimal, BlockColumn] = {}
        for number, piece in enumerate(self.pieces):
            steps = _grid_steps(piece)
            for step in range(steps + 1):
                self._block(number + Decimal(step) / max(steps, 1))
        self._grid = dict(self._blocks)
        self.least_envelope = 1 / max(block.weight for block in self._grid.values())

    def add(self, piece: Piece, t: Fraction) -> None:
        """Make the block at a point of a piece, if that is a piece of this range."""
        if piece in self.pieces:
            self._block(self.pieces.index(piece) + decimal(t))

    def forget_all_but(self, kept: Container[Column]) -> None:
        """Go back to the grid and these blocks, so that earlier searches cost no time."""
        useful = {position: block for position, block in self._blocks.items() if block in kept}
        self._blocks = self._grid | useful

    def improving(
        self, reduced: Cost, tolerance: Decimal, in_use: Mapping[Column, Decimal]
    ) -> list[BlockColumn]:
        """Blocks whose reduced cost is, or is likely to be, below -tolerance.

        in_use: the amount of each column of the present vertex.

        New blocks take time to make, so we first use up those that exist.
        """
        minima = self._local_minima(reduced)
        existing = [block for block, _ in minima if reduced(block) < -tolerance]
        if existing:
            return existing
        dips = self._dips_between_blocks(reduced, tolerance)
        return dips + self._narrower_pairs(in_use, dips)

    def cheapest(self, reduced: Cost, tolerance: Decimal) -> tuple[BlockColumn, Decimal]:
        """The block with the least reduced cost for each unit of c_h, and that cost.

        We take the best block so far, and look between the blocks for one that undercuts it.
        """

        def excess(least: Decimal, block: BlockColumn) -> Decimal:
            return reduced(block) - least * block.weight

        while True:
            ranked = sorted(self._blocks.values(), key=lambda block: reduced(block) / block.weight)
            least = reduced(ranked[0]) / ranked[0].weight
            self._dips_between_blocks(partial(excess, least), tolerance)
            if len(self._blocks) == len(ranked):
                self.forget_all_but(ranked[:5])  # enough for the next parabola
                return ranked[0], least

    def _local_minima(self, reduced: BlockCost) -> list[tuple[BlockColumn, list[BlockColumn]]]:
        """Each block that costs no more than its neighbours, and three blocks in a row with it."""
        blocks = [self._blocks[position] for position in sorted(self._blocks)]
        costs = [reduced(block) for block in blocks]
        minima = []
        for i, block in enumerate(blocks):
            if costs[i] == min(costs[max(i - 1, 0) : i + 2]):
                first = max(min(i - 1, len(blocks) - 3), 0)
                minima.append((block, blocks[first : first + 3]))
        return minima

    def _dips_between_blocks(self, reduced: BlockCost, tolerance: Decimal) -> list[BlockColumn]:
        """Make a block wherever a parabola through a local minimum dips below -tolerance."""
        found = []
        for _, three in self._local_minima(reduced):
            if len(three) == 3:
                x, y = [block.position for block in three], [reduced(block) for block in three]
                position, depth = _bottom_of_parabola(x, y)
                if depth < -tolerance and 0 < position < len(self.pieces):
                    found.append(self._block(position))
        return found

    def _narrower_pairs(
        self, in_use: Mapping[Column, Decimal], dips: list[BlockColumn]
    ) -> list[BlockColumn]:
        """Blocks that will soon be wanted. They save most of the rounds.

        Two blocks in use with a dip between them stand for a single block. That one is very near
        their weighted mean, so we offer a much narrower pair around the mean.
        """
        used = [block for _, block in sorted(self._blocks.items()) if in_use.get(block, 0) > 0]
        found = []
        for left, right in pairwise(used):
            if any(left.position < dip.position < right.position for dip in dips):
                width = right.position - left.position
                mean = left.position + width * in_use[right] / (in_use[left] + in_use[right])
                for position in (mean - width / NARROWING, mean + width / NARROWING):
                    if 0 < position < len(self.pieces):
                        found.append(self._block(position))
        return found

    def _block(self, position: Decimal) -> BlockColumn:
        if position not in self._blocks:
            number = min(int(position), len(self.pieces) - 1)
            t, table = Fraction(position - number), self._tables[number]
            interpolation = table.interpolation(t)
            *rows, envelope, constant = self._values[number] @ interpolation
            scale = 1 / Decimal(envelope)
            self._blocks[position] = BlockColumn(
                vector=np.array([row * scale for row in rows]),
                position=position,
                dimension=table.piece.dimension(float(t)),
                table=table,
                interpolation=interpolation,
                scale=scale,
                weight=constant * scale,
            )
        return self._blocks[position]


class Tower:
    """The columns of one listed operator.

    levels: the range of blocks for each level n.
    own_rows: 1 in the rows that limit this operator's weight, and 0 in the others.
    """

    def __init__(
        self, index: int, operator: Exchange, levels: list[BlockRange], own_rows: Array
    ) -> None:
        self.index, self.operator, self.levels, self.own_rows = index, operator, levels, own_rows

    def cheapest(self, reduced: Cost, tolerance: Decimal) -> OperatorColumn:
        """The column with the least reduced cost. Each level chooses for itself."""
        weight = 1 / self.levels[0].least_envelope
        vector = weight * self.own_rows
        chosen = []
        for n, level in enumerate(self.levels):
            block, cost = level.cheapest(reduced, tolerance)
            _, c = self.operator.level(n)
            amount = decimal(c.lower if cost >= 0 else c.upper) * weight / block.weight
            vector = vector + amount * block.vector
            chosen.append((block, amount))
        return OperatorColumn(vector, self.index, weight, chosen)


def _grid_steps(piece: Piece) -> int:
    """Steps in h of about 1/2, within h/24 and h/4. Far out, where nothing happens, of h/4."""
    if piece.start == piece.stop:
        return 0
    per_unit_of_log_h = 4 if piece.start > 200 else min(max(2 * float(piece.stop), 4), 24)
    return max(math.ceil(math.log(piece.stop / piece.start) * per_unit_of_log_h), 2)


def _bottom_of_parabola(x: list[Decimal], y: list[Decimal]) -> tuple[Decimal, Decimal]:
    """The lowest point of the parabola through three points. If it has none, the middle one."""
    slope = (y[1] - y[0]) / (x[1] - x[0])
    curvature = ((y[2] - y[1]) / (x[2] - x[1]) - slope) / (x[2] - x[0])
    if curvature <= 0:
        return x[1], y[1]
    lowest = (x[0] + x[1] - slope / curvature) / 2
    return lowest, y[0] + (lowest - x[0]) * (slope + curvature * (lowest - x[1]))
