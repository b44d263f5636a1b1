"""A function of z on (0, 1/2], as a Chebyshev series on each of several pieces.

The variable is t = -log(2z), in which a power z^p is the smooth exponential e^(-pt). The range of t
is first cut into equal panels. Wherever a series fails to follow the function, its piece is halved.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import chebyshev

from refcft._base.types import Array, Curve

PANELS, PANEL_WIDTH = 18, 1.5  # down to z = 1e-12
PANEL_EDGES = PANEL_WIDTH * np.arange(PANELS + 1)
TERMS = 32  # of each series
TAIL = 5  # the last terms, whose size shows what the series leaves out

NODES = chebyshev.chebpts2(TERMS)  # on [-1, 1], ends included, so that neighbouring pieces meet
VALUES_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(NODES, TERMS - 1))

ROUNDING = 1e-15  # of a coefficient, relative to the largest of its series
# These two are relative to the size of H.
RESOLVED = 1e-13  # a series with a smaller misfit is good enough
NOISE = 1e-7  # a smaller misfit that halving does not cure is rounding in H, even in float32

NOISE_DRAWS = 6  # versions of a noisy H, with other noise of the same size

LARGEST = 1e120  # of |H|
MAX_PIECES = 200
MAX_HALVINGS = 26
SINGULAR_HALVINGS = 16  # a piece that needed more may hold a kink, a jump or a pole


@dataclass(frozen=True)
class Piecewise:
    """Several functions of t that share their pieces.

    edges: of the pieces, from t = 0 up. They include PANEL_EDGES.
    coefficients: of shape (terms, pieces, functions).
    """

    edges: Array
    coefficients: Array

    def __call__(self, t: Array, derivative: int = 0) -> Array:
        """The functions, or their derivatives in t, of shape (*t.shape, functions)."""
        half_widths = np.diff(self.edges) / 2
        series = chebyshev.chebder(self.coefficients, derivative)
        series = series / half_widths[:, None] ** derivative

        piece = np.searchsorted(self.edges[1:-1], t)
        x = (t - self.edges[piece]) / half_widths[piece] - 1
        polynomials = chebyshev.chebvander(x, len(series) - 1)
        values = np.empty((*t.shape, series.shape[-1]))
        for k in np.unique(piece):
            inside = piece == k
            values[inside] = polynomials[inside] @ series[:, k]
        return values

    def on(self, edges: Array) -> "Piecewise":
        """The same functions on smaller pieces."""
        if np.array_equal(edges, self.edges):
            return self
        t = edges[:-1] + np.diff(edges) * (NODES[:, None] + 1) / 2
        return Piecewise(edges, np.tensordot(VALUES_TO_COEFFICIENTS, self(t), axes=1))


def z_at(t: Array) -> Array:
    """The inverse of t = -log(2z)."""
    return np.exp(-t) / 2


def t_at(z: Array) -> Array:
    """t = -log(2z)."""
    return -np.log(2 * z)


def halved(edges: Array, chosen: Array) -> Array:
    """Edges, with the middle of each chosen interval added. `chosen` is a mask.

    >>> halved(np.array([0.0, 1.0, 2.0]), np.array([False, True])).tolist()
    [0.0, 1.0, 1.5, 2.0]
    """
    middles = (edges[:-1] + edges[1:]) / 2
    return np.union1d(edges, middles[chosen])


def sample(H: Curve, z: Array) -> Array:
    """H at an array of points, even if it takes only one number at a time."""
    try:
        values = np.asarray(H(z.ravel())) + np.zeros(z.size)
    except (TypeError, ValueError):
        values = np.array([H(point) for point in z.ravel().tolist()])
    if np.iscomplexobj(values) and values.imag.any():
        raise ValueError("H is complex, but smoothness is measured on the line; give a real H")
    values = values.real.astype(float).reshape(z.shape)
    require_finite(values, z)
    return values


def require_finite(H: Array, z: Array) -> None:
    """Raise ValueError unless the values H at z are numbers whose squares a float64 can sum."""
    bad = ~(abs(H) < LARGEST)  # also NaN
    if bad.any():
        raise ValueError(
            f"H = G - L is {H[bad][0]:.3g} at z = {z[bad][0]:.6g}, but must be finite and below "
            f"{LARGEST:g}; correct it"
        )


def expand(H: Curve, starts: Array, ends: Array) -> Array:
    """The Chebyshev coefficients of H on some pieces, of shape (terms, pieces)."""
    offsets = (ends - starts) * (NODES[:, None] + 1) / 2
    z = z_at(starts) * np.exp(-offsets)  # more accurate than z_at(starts + offsets)
    return VALUES_TO_COEFFICIENTS @ sample(H, z)


def with_noise(coefficients: Array, tolerance: float) -> Array:
    """Coefficients (terms, pieces) as (terms, pieces, versions). A clean H has only one version.

    Noise in H spoils all terms of a series alike, but shows only in its tail. So if a tail is above
    the tolerance, further versions follow, with random changes of that size in every term.
    """
    tails = abs(coefficients[-TAIL:]).max(axis=0)
    sizes = np.maximum.accumulate(abs(coefficients).max(axis=0))  # of H, down to each piece
    noise = np.where(tails > tolerance * sizes, tails, 0)
    if not noise.any():
        return coefficients[..., None]
    draws = np.random.RandomState(0).uniform(-1, 1, (*coefficients.shape, NOISE_DRAWS))
    return np.dstack([coefficients, coefficients[..., None] + noise[:, None] * draws])


def fine_and_rough(edges: Array, coefficients: Array) -> tuple[Piecewise, Piecewise]:
    """Two truncations of each series. How much they differ shows how well the function is known.

    Terms that are mere noise would spoil the derivatives, so the rough series has none of them,
    and the fine one only three. A series that has not converged is kept whole, and cut in half.
    """
    # The envelope at n is the largest term from n on.
    envelope = np.maximum.accumulate(abs(coefficients)[::-1])[::-1]
    largest, tail = envelope[0], envelope[-TAIL]
    above_noise = (envelope > np.maximum(ROUNDING * largest, 2 * tail)).sum(axis=0)
    converged = tail <= NOISE * largest
    fine_length = np.where(converged, above_noise + 3, TERMS)
    rough_length = np.where(converged, above_noise, np.minimum(above_noise, TERMS // 2))

    n = np.arange(TERMS)[:, None, None]
    fine = Piecewise(edges, np.where(n < fine_length, coefficients, 0))
    rough = Piecewise(edges, np.where(n < rough_length, coefficients, 0))
    return fine, rough


@dataclass(frozen=True)
class _Piece:
    """One piece, while they are being chosen.

    distance: how far its series is from H.
    misfit: the same, relative to the size of H.
    parent: the piece of which it is a half, or None for a panel.
    """

    start: float
    end: float
    coefficients: Array
    distance: float
    misfit: float
    is_resolved: bool
    parent: "_Piece | None"

    def regularity(self) -> float:
        """The r with which the distance fell, as width^r: 1 at a kink, 0 at a jump."""
        panel, halvings = self, 0
        while panel.parent:
            panel, halvings = panel.parent, halvings + 1
        if panel.misfit < NOISE or self.distance == 0 or halvings == 0:
            return np.inf
        power = np.log2(panel.distance / self.distance) / halvings
        if halvings >= SINGULAR_HALVINGS:
            return power
        if self.is_resolved:
            return np.inf
        return max(power, 1)  # too many features to follow them all: perhaps kinks


def approximate(H: Curve, probes: Array, tolerance: float = RESOLVED) -> tuple[Array, Array, float]:
    """Pieces on which H is resolved: their edges, the coefficients, and the regularity of H.

    probes: further z at which the series must match H. They find what lies between the nodes.
    The coefficients have the shape (terms, pieces). The regularity is the least power r with which
    H behaves as |z - z0|^r near any z0 > 0. It is infinite for a smooth H.
    """
    at_probes = sample(H, probes) if probes.size else probes
    t_probes = t_at(probes)
    panels = expand(H, PANEL_EDGES[:-1], PANEL_EDGES[1:])
    # The size of H is taken away from z = 0, where it may vanish or blow up.
    size = max(abs(panels[:, :3]).max(), abs(at_probes).max(initial=0), np.finfo(float).tiny)

    def piece(start: float, end: float, series: Array, parent: _Piece | None) -> _Piece:
        distance = abs(series[-TAIL:]).max()
        inside = (start <= t_probes) & (t_probes < end)
        if inside.any():
            x = 2 * (t_probes[inside] - start) / (end - start) - 1
            distance = max(distance, abs(chebyshev.chebval(x, series) - at_probes[inside]).max())
        misfit = distance / max(size, abs(series).max())
        return _Piece(start, end, series, distance, misfit, misfit <= tolerance, parent)

    def refined(parent: _Piece) -> list[_Piece]:
        start, middle, end = np.linspace(parent.start, parent.end, 3)
        series = expand(H, np.array([start, middle]), np.array([middle, end]))
        left = piece(start, middle, series[:, 0], parent)
        right = piece(middle, end, series[:, 1], parent)
        halving_helped = min(left.misfit, right.misfit) < parent.misfit / 5
        if not halving_helped and max(left.misfit, right.misfit) < NOISE:
            return [replace(parent, is_resolved=True)]
        return [left, right]

    pieces = [piece(PANEL_EDGES[k], PANEL_EDGES[k + 1], panels[:, k], None) for k in range(PANELS)]
    for _ in range(MAX_HALVINGS):
        pieces.sort(key=lambda each: (each.is_resolved, -each.misfit))  # the worst come first
        unresolved = sum(not each.is_resolved for each in pieces)
        count = min(unresolved, MAX_PIECES - len(pieces))
        worst, pieces = pieces[:count], pieces[count:]
        for parent in worst:
            pieces += refined(parent)

    pieces.sort(key=lambda each: each.start)
    edges = np.array([0, *(each.end for each in pieces)])
    coefficients = np.column_stack([each.coefficients for each in pieces])
    return edges, coefficients, min(each.regularity() for each in pieces)
