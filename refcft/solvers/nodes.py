"""Interpolation: a smooth function is fixed, to rounding, by its values at a few nodes.

On the line the nodes are Chebyshev's, and the function is a sum of Chebyshev polynomials. On a
circle they are equally spaced and odd in number, and the function is a Fourier series.
"""

from dataclasses import dataclass

import numpy as np

from refcft._base.types import Array


@dataclass(frozen=True)
class Nodes:
    """`count` nodes: once around a circle if `periodic`, and if not from `start` to `end`.

    >>> nodes = Nodes(count=12, periodic=False)
    >>> values = np.exp(nodes.points)
    >>> (values @ nodes.interpolation(np.array([1.0]))).round(12).tolist()
    [2.718281828459]
    """

    count: int
    periodic: bool
    start: float = 0.0
    end: float = 1.0

    @property
    def points(self) -> Array:
        """The nodes themselves."""
        return self._position(np.arange(self.count) + 0.5)

    @property
    def midpoints(self) -> Array:
        """The points between the nodes, and both ends. Interpolation is at its worst there."""
        return self._position(np.arange(self.count + 1))

    @property
    def frequencies(self) -> Array:
        """The degree of each function of `basis`."""
        k = np.arange(self.count)
        return (k + 1) // 2 if self.periodic else k

    def basis(self, points: Array) -> Array:
        """T_0, T_1, T_2, ... or 1, sin a, cos a, sin 2a, ..., of shape (points, count)."""
        if self.periodic:
            angles = np.pi * np.outer(points, self.frequencies)
            is_sine = np.arange(self.count) % 2 == 1
            return np.where(is_sine, np.sin(angles), np.cos(angles))
        x = (2 * points - self.start - self.end) / (self.end - self.start)
        return np.polynomial.chebyshev.chebvander(x, self.count - 1)

    def to_coefficients(self) -> Array:
        """The matrix M for which values @ M are the coefficients of the basis.

        It is so simple because the basis functions are orthogonal on the nodes.
        """
        basis = self.basis(self.points)
        return basis / (basis * basis).sum(axis=0)

    def interpolation(self, points: Array) -> Array:
        """The matrix M for which values @ M are the values at these points."""
        return self.to_coefficients() @ self.basis(points).T

    def _position(self, k: Array) -> Array:
        if self.periodic:
            return 2 * k / self.count
        return self.start + (self.end - self.start) * (1 - np.cos(np.pi * k / self.count)) / 2
