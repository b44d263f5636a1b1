"""The nearest unitary correlator to an estimate.

The functions that the linear programme allows form a convex set, which holds the truth. So the
point of that set nearest to an estimate is no farther from the truth than the estimate was.
Distance is the root sum of squares of (G - estimate) / max(1, estimate) over NORM_POINTS.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from refcft._base.inputs import Measured, Number
from refcft.positivity.assumptions import HALF
from refcft.positivity.programme import Programme, Spectrum
from refcft.positivity.simplex import Unbounded
from refcft.positivity.window import CONSTRAINTS, Window, solve
from refcft.problem import Anchor, Problem

NORM_POINTS = [Fraction(j, 32) for j in range(1, 17)]  # crossing fixes G above 1/2
CLOSENESS = 1e-3  # the search ends when a step can gain no more than this share of the distance
RESOLUTION = 1e-6  # or when the distance itself is this small
MAX_STEPS = 100
CLUSTER = 1e-3  # the programme stands for one operator by two blocks, one on each side of it


@dataclass(frozen=True, eq=False)
class Refinement:
    """G = 1 + sum of weights * k_dimensions. Call it on an array of z in (0, 1).

    The spectrum is one that fits. Many others give nearly the same G, so it carries no error bar.
    """

    window: Window
    dimensions: np.ndarray  # for reading: blocks closer than CLUSTER are shown as one
    weights: np.ndarray
    terms: np.ndarray  # the dimensions and the weights before that, from which G is summed

    def __call__(self, z: np.ndarray) -> np.ndarray:
        z = np.asarray(z, dtype=float)
        if not np.all((z > 0) & (z < 1)):
            raise ValueError("a point is outside (0, 1); use points inside it")
        return self._folded(z, np.minimum(z, 1 - z))

    def _folded(self, z: np.ndarray, below: np.ndarray) -> np.ndarray:
        G = 1 + blocks(below, self.terms[0]) @ self.terms[1]
        return G * (z / below) ** float(2 * self.window.problem.delta)

    @property
    def G(self) -> np.ndarray:
        """At the window's points. G meets its constraints, so only rounding is clipped."""
        below = np.array([min(z, 1 - z) for z in self.window.at], dtype=float)
        return np.clip(self._folded(self.window.z, below), self.window.lower, self.window.upper)

    @property
    def advice(self) -> str:
        return self.window.advice


def blocks(z: np.ndarray, h: np.ndarray) -> np.ndarray:
    """k_h(z) in float64 for z <= 1/2. SciPy's 2F1 is safe in this form, with rho^2 < 0.03."""
    from scipy.special import hyp2f1

    rho = (z / (1 + np.sqrt(1 - z)) ** 2)[..., None]
    return (4 * rho) ** h * hyp2f1(0.5, h, h + 0.5, rho**2)


def refine(
    problem: Problem,
    estimate: Callable[[np.ndarray], np.ndarray],
    at: Iterable[Number],
    constraints: int = CONSTRAINTS,
) -> Refinement:
    """Project an estimate of G onto the unitary correlators that meet the problem's inputs."""
    target = np.asarray(estimate(np.array(NORM_POINTS, dtype=float)), dtype=float)
    if target.shape != (len(NORM_POINTS),) or not np.all(np.isfinite(target)):
        raise ValueError("the estimate must give one finite G for each z of an array in (0, 1/2]")
    window, programme = solve(problem, at, constraints)
    terms = h, a = np.reshape(sorted(_nearest(programme, target)), (-1, 2)).T
    starts = np.flatnonzero(np.diff(h, prepend=-1) > CLUSTER)
    weights = np.add.reduceat(a, starts)
    dimensions = np.maximum(np.add.reduceat(a * h, starts) / weights, h[starts])  # despite rounding
    return Refinement(window, dimensions, weights, terms)


def _nearest(programme: Programme, target: np.ndarray) -> Spectrum:
    """Wolfe's method: add the solution that lies farthest toward the target, and mix again."""
    z, scale = np.array(NORM_POINTS, dtype=float), np.maximum(1, target)
    spectra: list[Spectrum] = []
    offsets: list[np.ndarray] = []
    miss, distance = np.ones(len(z)), np.inf  # so the first step makes G least, which is bounded
    for _ in range(MAX_STEPS):
        direction = miss / scale / np.linalg.norm(miss / scale)
        objective = dict(zip(NORM_POINTS, direction, strict=True))
        try:
            spectrum = programme.extreme(objective, CLOSENESS / 10 * min(distance, 1))
        except Unbounded:  # the nearest point is well below this ceiling, so it is not moved
            programme = _capped(programme, target[-1] + 2 * scale[-1] * distance)
            continue
        h, a = np.reshape(spectrum, (-1, 2)).T
        offset = (1 + blocks(z, h) @ a - target) / scale
        if spectra and miss @ (miss - offset) <= CLOSENESS * distance**2:
            break
        spectra.append(spectrum)
        offsets.append(offset)
        shares = _least_mixture(np.array(offsets) / min(distance, 1))
        miss = shares @ offsets
        if (distance := float(np.linalg.norm(miss))) < RESOLUTION:
            break
    else:
        raise ArithmeticError(f"the projection did not settle in {MAX_STEPS} steps")
    mixture = zip(shares, spectra, strict=True)
    return [(h, share * a) for share, spectrum in mixture for h, a in spectrum if share * a > 0]


def _least_mixture(vectors: np.ndarray) -> np.ndarray:
    """Shares, positive and adding up to 1, that make the mixture of the vectors shortest.

    Asking least squares for both a zero mixture and a sum of 1 gives a multiple of them.
    """
    from scipy.optimize import nnls

    matrix = np.vstack([vectors.T, np.ones(len(vectors))])
    norms = np.linalg.norm(matrix, axis=0)
    shares = nnls(matrix / norms, np.eye(len(matrix))[-1], maxiter=10_000)[0] / norms
    return shares / shares.sum()


def _capped(programme: Programme, ceiling: float) -> Programme:
    """The same constraints, and G(1/2) <= ceiling."""
    problem, half = programme.problem, Fraction(ceiling) / 2
    anchors = (*problem.anchors, Anchor(HALF, Measured(half, half)))
    return Programme(problem.but(anchors=anchors), len(programme.points))
