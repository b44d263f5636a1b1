"""The simplex method in Decimal, for a programme whose columns are supplied as it goes.

    minimise  sum_j cost_j x_j      subject to  sum_j x_j vector_j = target,   x_j >= 0

A vertex is a solution that uses only as many columns as there are rows. Its multipliers are the y
for which cost - y . vector vanishes on those columns. On any other column this is the reduced
cost: the change in the total for each unit of it that is brought in. If none is negative, the
vertex is the best.

Blocks at neighbouring points are so nearly dependent that float64 cannot solve this reliably.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal, getcontext
from typing import NamedTuple

import numpy as np

from refcft._base.types import Array


@dataclass(eq=False)
class Column:
    """One variable of the programme. `vector` is what a unit of it adds to each row."""

    vector: Array


Cost = Callable[[Column], Decimal]


class Unbounded(ArithmeticError):
    """The cost can fall without end."""


class Vertex(NamedTuple):
    """The columns in use, the amount x of each, and the inverse of their matrix."""

    columns: list[Column]
    amounts: Array
    inverse: Array

    def total(self, cost: Cost) -> Decimal:
        """The quantity that is minimised."""
        return self.amounts @ [cost(column) for column in self.columns]

    def multipliers(self, cost: Cost) -> Array:
        """y, with one entry for each row."""
        return [cost(column) for column in self.columns] @ self.inverse

    def descend(self, cost: Cost, offered: Sequence[Column], tolerance: Decimal) -> "Vertex":
        """Bring in offered columns while one has a reduced cost below -tolerance."""
        vectors = np.array([column.vector for column in offered])
        reduced = [cost(column) for column in offered] - vectors @ self.multipliers(cost)
        vertex = self
        for _ in range(2 * len(offered)):  # a limit, so that a cycle of exchanges cannot go on
            best = int(np.argmin(reduced))
            if reduced[best] >= -tolerance:
                break
            falls = vertex.inverse @ offered[best].vector
            leaving = vertex._first_to_vanish(falls)
            vertex = vertex._exchange(leaving, offered[best], falls)
            reduced = reduced - reduced[best] * (vectors @ vertex.inverse[leaving])
        return vertex

    def _exchange(self, leaving: int, column: Column, falls: Array) -> "Vertex":
        """Put a column in the place of another, and keep every row met.

        falls: inverse @ column.vector: by how much each amount falls for a unit of the column.
        """
        step = self.amounts[leaving] / falls[leaving]
        amounts = self.amounts - step * falls
        amounts[leaving] = step

        new_row = self.inverse[leaving] / falls[leaving]
        inverse = self.inverse - np.outer(falls, new_row)
        inverse[leaving] = new_row

        columns = list(self.columns)
        columns[leaving] = column
        return Vertex(columns, amounts, inverse)

    def _first_to_vanish(self, falls: Array) -> int:
        """Which amount first reaches zero. In a tie take the fastest: rounding then hurts least."""
        noise = Decimal(10) ** -(getcontext().prec // 2)
        falling = [i for i, fall in enumerate(falls) if fall > noise]
        if not falling:
            raise Unbounded("the linear programme is unbounded")
        return min(falling, key=lambda i: (self.amounts[i] / falls[i], -falls[i]))
