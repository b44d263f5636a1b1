"""A smooth function of one variable is fixed, to rounding, by its values on a few nodes.

On the line they are Chebyshev's. On a circle they are equally spaced, and odd in number.
"""

from dataclasses import dataclass

import numpy as np

from refcft._base.types import Array


@dataclass(frozen=True)
class Nodes:
    count: int
    periodic: bool
    start: float = 0.0  # the interval on the line
    end: float = 1.0

    @property
    def points(self) -> Array:
        return self._place(np.arange(self.count) + 0.5)

    @property
    def probes(self) -> Array:
        """Midway between the nodes and at both ends, where interpolation is at its worst."""
        return self._place(np.arange(self.count + 1))

    @property
    def frequencies(self) -> Array:
        """The degree of each column of `basis`."""
        k = np.arange(self.count)
        return (k + 1) // 2 if self.periodic else k

    def basis(self, points: Array) -> Array:
        """T_0, T_1, T_2, ... or 1, sin a, cos a, sin 2a, ...; of shape (points, count)."""
        if self.periodic:
            angles = np.pi * np.outer(points, self.frequencies)
            return np.where(np.arange(self.count) % 2, np.sin(angles), np.cos(angles))
        x = (2 * points - self.start - self.end) / (self.end - self.start)
        return np.polynomial.chebyshev.chebvander(x, self.count - 1)

    def analysis(self) -> Array:
        """values @ analysis are the coefficients, since the basis is orthogonal on the nodes."""
        basis = self.basis(self.points)
        return basis / (basis * basis).sum(axis=0)

    def carry(self, points: Array) -> Array:
        """values @ carry interpolates from the nodes to the points."""
        return self.analysis() @ self.basis(points).T

    def _place(self, k: Array) -> Array:
        if self.periodic:
            return 2 * k / self.count
        return self.start + (self.end - self.start) * (1 - np.cos(np.pi * k / self.count)) / 2
