"""The nearest unitary correlator to an estimate.

The functions that the linear programme allows form a convex set, which holds the truth. So the
point of that set nearest to an estimate is no farther from the truth than the estimate was.
Distance is the root sum of squares of (G - estimate) / max(1, estimate) over sixteen points.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from refcft._base.inputs import Number
from refcft._base.text import shortened, supported, table
from refcft._base.types import Array, Curve
from refcft.oracles.float_blocks import sl2_blocks
from refcft.positivity.assumptions import KnownValue, require_positivity
from refcft.positivity.blocks import Functional
from refcft.positivity.interval import Interval
from refcft.positivity.places import HALF, Points, float_places, place
from refcft.positivity.programme import Programme, Spectrum
from refcft.positivity.simplex import Unbounded
from refcft.positivity.window import CONSTRAINTS, Window, solve
from refcft.problem import Problem

# Where distance is measured. Both lists end at z = 1/2, beyond which crossing fixes G.
NORM_Z = np.arange(1, 17) / 32
NORM_IM_TAU = np.linspace(2, 1, 16)
CLOSENESS = 1e-3  # the search ends when a step can gain no more than this share of the distance
RESOLUTION = 1e-6  # or when the distance itself is this small
MAX_STEPS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Refinement:
    """A unitary correlator that meets the inputs. Call it on an array of points for its values.

    window: the proven bounds, which hold both this correlator and the true one.
    dimensions, weights: arrays, with G(z) = 1 + sum of weight * k_dimension(z) for z <= 1/2.
        They are a way to write this G, and not the spectrum of the theory: very different ones
        give nearly the same G. For a weight that is known, list its operator and use `bound`.

    >>> problem = Problem(delta="1/8", gap=1, anchors={"0.3": "1.093265"})
    >>> refined = refine(problem, lambda z: 1 + z / 3, at=["1/2"], constraints=4)
    >>> refined([0.3, 0.7]).round(5).tolist()
    [1.09326, 1.3512]
    """

    window: Window
    dimensions: Array
    weights: Array

    def __call__(self, at: ArrayLike) -> Array:
        z, factor = float_places(self.window.problem, np.asarray(at, dtype=float))
        return factor * self._on_half_line(z)

    @property
    def G(self) -> Array:
        """At the window's points. G meets its constraints, so only rounding is clipped."""
        # The exact points keep the digits of 1 - z.
        places = [place(self.window.problem, point) for point in self.window.at]
        z = np.array([each.z.lower for each in places], dtype=float)
        factor = np.array([each.factor.lower for each in places], dtype=float)
        return np.clip(factor * self._on_half_line(z), self.window.lower, self.window.upper)

    @property
    def advice(self) -> str:
        """The window's."""
        return self.window.advice

    def __repr__(self) -> str:
        window, G = self.window, self.G
        errors = np.maximum(window.upper - G, G - window.lower)
        values = [supported(value, error) for value, error in zip(G, errors, strict=True)]
        return shortened(table(window.columns() | {"refined": values}) + "\n" + window.assumptions)

    def _on_half_line(self, z: Array) -> Array:
        return 1 + sl2_blocks(z, self.dimensions) @ self.weights


def refine(
    problem: Problem, estimate: Curve, at: Points | None = None, constraints: Number = CONSTRAINTS
) -> Refinement:
    """Project an estimate of G onto the unitary correlators that meet the problem's inputs.

    estimate: a function from an array of z to an array of G; for a torus, from Im tau to Z.
    at, constraints: as for `bound`.

    This estimate is 2% too low at z = 1/2, where the truth is 1.18921:

    >>> problem = Problem(delta="1/8", gap=1, anchors={"0.3": "1.093265"})
    >>> refine(problem, lambda z: 1 + z / 3, at=["1/2"], constraints=4).G.round(3).tolist()
    [1.189]
    """
    require_positivity(problem)
    points = NORM_IM_TAU if problem.is_modular else NORM_Z
    values = np.asarray(estimate(points.copy()), dtype=float)
    if values.shape != points.shape or not np.all(np.isfinite(values)):
        raise ValueError("the estimate must give one finite G for each point of an array")

    window, programme = solve(problem, at, constraints)
    z, factor = float_places(problem, points)
    dimensions, weights = _as_arrays(sorted(_nearest(programme, z, values / factor)))
    return Refinement(window, dimensions, weights)


def _nearest(programme: Programme, z: Array, target: Array) -> Spectrum:
    """The allowed spectrum whose G at the points z is nearest to the target, by Wolfe's method.

    We hold a mixture of allowed spectra, which misses the target by some vector. Each step finds
    the allowed spectrum that lies farthest against that miss, and mixes all of them anew.
    """
    scale = np.maximum(1, target)
    spectra: list[Spectrum] = []
    misses: list[Array] = []  # of each spectrum
    miss, distance = np.ones(len(z)), np.inf  # so the first step makes G least, which is bounded

    for _ in range(MAX_STEPS):
        direction = miss / scale / np.linalg.norm(miss / scale)
        terms = zip(z, direction, strict=True)
        functional: Functional = {Fraction(point): Fraction(c) for point, c in terms}
        try:
            spectrum = programme.best_spectrum(functional, CLOSENESS / 10 * min(distance, 1))
        except Unbounded:  # the nearest point is well below this ceiling, so it is not moved
            programme = _with_ceiling(programme, target[-1] + 2 * scale[-1] * distance)
            continue

        h, a = _as_arrays(spectrum)
        new_miss = (1 + sl2_blocks(z, h) @ a - target) / scale
        possible_gain = miss @ (miss - new_miss)
        if spectra and possible_gain <= CLOSENESS * distance**2:
            break
        spectra.append(spectrum)
        misses.append(new_miss)

        shares = _shortest_mixture(np.array(misses) / min(distance, 1))
        miss = shares @ misses
        distance = float(np.linalg.norm(miss))
        if distance < RESOLUTION:
            break
    else:
        raise ArithmeticError(f"the projection did not settle in {MAX_STEPS} steps")

    mixture = []
    for share, spectrum in zip(shares, spectra, strict=True):
        mixture += [(h, share * a) for h, a in spectrum if share * a > 0]
    return mixture


def _as_arrays(spectrum: Spectrum) -> tuple[Array, Array]:
    return np.array([h for h, _ in spectrum]), np.array([a for _, a in spectrum])


def _shortest_mixture(vectors: Array) -> Array:
    """Shares, positive and adding up to 1, that make the mixture of the vectors shortest.

    Asking least squares for both a zero mixture and a sum of 1 gives a multiple of them.
    """
    from scipy.optimize import nnls

    matrix = np.vstack([vectors.T, np.ones(len(vectors))])
    wanted = np.append(np.zeros(len(matrix) - 1), 1)
    norms = np.linalg.norm(matrix, axis=0)
    solution, _ = nnls(matrix / norms, wanted, maxiter=10_000)
    shares = solution / norms
    return shares / shares.sum()


def _with_ceiling(programme: Programme, ceiling: float) -> Programme:
    """The same constraints, and G(1/2) <= ceiling."""
    given = programme.given
    limit = KnownValue(Interval.around(HALF), Interval(Fraction(0), Fraction(ceiling)))
    return Programme(replace(given, anchors=(*given.anchors, limit)), len(programme.points))
