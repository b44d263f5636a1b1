"""The columns of the linear programme: one for each dimension h, made when it is wanted."""

import math
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from refcft._base.precision import FLOAT_DIGITS, mp
from refcft.positivity import bernstein
from refcft.positivity.blocks import GUARD, Piece, polynomial
from refcft.positivity.certificate import Terms
from refcft.positivity.simplex import Column


@dataclass(eq=False)
class Block(Column):
    """What the constraints make of k_h, divided by what the envelope makes of it."""

    sector: "Sector"
    t: Decimal
    basis: np.ndarray  # Bernstein's at t, over that same divisor

    def term(self, weight: Decimal) -> tuple[float, float]:
        """The dimension h and the coefficient a_h that a weight of this column stands for."""
        h = float(self.sector.piece.dimension(mp(FLOAT_DIGITS), float(self.t)))
        return h, float(weight * sum(self.basis)) * 0.75**h


class Sector:
    """The blocks of one piece, with the polynomials in t from which their columns are read."""

    def __init__(self, piece: Piece, rows: list[Terms], envelope: Terms, digits: int) -> None:
        self.piece, self.digits = piece, digits
        self.rows, self.envelope = np.array(list(map(self.apply, rows))), self.apply(envelope)
        self.blocks: dict[Decimal, Block] = {}
        # To start with, steps in h are about 1/2, but at least h / 24 and at most h / 4.
        steps = math.ceil(
            math.log(piece.stop / piece.start) * min(max(2 * float(piece.stop), 4), 24)
        )
        for j in range(steps + 1):
            self.block(Decimal(j) / max(steps, 1))
        self.grid = dict(self.blocks)

    def apply(self, terms: Terms) -> np.ndarray:
        """The terms applied to the scaled block, as a polynomial in t."""
        total = np.full(self.piece.count(self.digits), Decimal(0))
        for z, c in terms.items():
            factor = Decimal(str(c)).scaleb(-self.digits - GUARD)
            total += factor * polynomial(z, self.piece, self.digits)
        return total

    def block(self, t: Decimal) -> Block:
        if t not in self.blocks:
            basis = bernstein.basis(len(self.envelope), t)
            basis /= self.envelope @ basis
            self.blocks[t] = Block(self.rows @ basis, self, t, basis)
        return self.blocks[t]

    def forget(self, kept: Container[Column]) -> None:
        """Go back to the starting grid and these blocks, so that old objectives cost no time."""
        self.blocks = self.grid | {t: block for t, block in self.blocks.items() if block in kept}

    def dips(self, reduced: Callable[[Column], Decimal], tolerance: Decimal) -> Iterator[Block]:
        """The blocks at local minima of the reduced cost that are, or may be, below -tolerance.

        Where a parabola through three neighbours foretells a much deeper one, that block is made.
        """
        points = sorted((t, reduced(block)) for t, block in self.blocks.items())
        for i, (t, value) in enumerate(points):
            if any(other < value for _, other in points[max(i - 1, 0) : i + 2]):
                continue
            if value < -tolerance:
                yield self.blocks[t]
            if len(points) < 3:
                continue
            first = min(max(i - 1, 0), len(points) - 3)
            (a, fa), (b, fb), (c, fc) = points[first : first + 3]
            slope = (fb - fa) / (b - a)
            curvature = ((fc - fb) / (c - b) - slope) / (c - a)
            if curvature > 0 and 0 < (t := (a + b - slope / curvature) / 2) < 1:
                depth = fa + (t - a) * (slope + curvature * (t - b))
                if depth < min(-tolerance, 2 * value):
                    yield self.block(t)
