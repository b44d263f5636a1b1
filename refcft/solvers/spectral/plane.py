"""The spectral estimate off the line.

The line does not fix the plane: a scalar and an operator with spin can look the same at z = zbar.
But in any dimension from two up, G is a sum of two-dimensional blocks,

    k_h(z) k_hbar(zbar) + k_hbar(z) k_h(zbar),      hbar = twist / 2,   h = hbar + spin,

with even spin. So these are the features, and the regression is the same as on the line.
"""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from refcft._base.types import Array
from refcft.problem import Problem
from refcft.solvers import known
from refcft.solvers.spectral import prior, sizes
from refcft.solvers.spectral.conditions import impose
from refcft.solvers.spectral.operators import OperatorFeatures

TOWER_STEPS = np.arange(0.0, 10, 2)
USUAL_TWISTS = (0, 1, 2)  # of the stress tensor in two, three and four dimensions
CHOICES: dict[str, list[Any]] = {  # as on the line, but every dimension is now a twist
    "towers": [
        (prior.DESCENDANTS,),
        (prior.DESCENDANTS, prior.DOUBLE_TWIST),
        (prior.DESCENDANTS, prior.DOUBLE_TWIST, prior.SQUARE, prior.ODD),
    ],
    "continuum": [1.0, 0.003],
    "next_gap": [0],
    "light": [1.0, 0.01],
    "powers": [0],
    "logs": [0],
}
REACH = 24  # the dimension at which blocks stop counting at the crossing points, if Delta is small
ORDER = 8  # of the triangle of crossing points, which has ORDER (ORDER + 1) / 2 of them
# Some solutions of crossing vanish on the whole line, such as the difference of the Ising energy
# correlator and the free boson. The data cannot tell how large those are. So the error never takes
# the variances to be less than this multiple of the natural ones.
LEAST_SCALE = 3


class Lightest(NamedTuple):
    """Where the unlisted operators begin: the least dimension of a scalar, and the least twist."""

    scalar_gap: float
    twist: float


def candidates(problem: Problem) -> list[Lightest]:
    """The values of the scalar gap and the twist that the inputs leave open.

    The operator at the gap is either a scalar, or has spin 2. If the twist is not given, it may be
    that of the operator at the gap, or that of a stress tensor.

    >>> candidates(Problem(delta=1, gap=2, twist=0))
    [Lightest(scalar_gap=2.0, twist=0.0), Lightest(scalar_gap=4.0, twist=0.0)]
    """
    gap = float(problem.gap)
    least_twist = 0.0 if problem.dim is None else float(problem.dim) - 2  # the unitarity bound
    if problem.twist is not None:
        twists = [float(problem.twist)]
    else:
        usual = USUAL_TWISTS if problem.dim is None else [least_twist]
        twists = [max(twist, gap - 2, least_twist) for twist in (*usual, gap - 2, gap)]

    found = []
    for twist in sorted(set(twists)):
        if problem.scalar_gap is not None:
            found.append(Lightest(float(problem.scalar_gap), twist))
            continue
        found.append(Lightest(gap, twist))
        if twist + 2 <= gap:  # spin 2 can be at the gap, so the scalars may begin later
            found.append(Lightest(gap + 2, twist))
    return found


def crossing_points() -> tuple[Array, Array]:
    """z and zbar = 1/2 - a +- sqrt(b). The point is Euclidean if b < 0.

    Near z = 1/2, crossing is a series in a^2 and b. A triangle of Chebyshev points in those two
    fixes all of its terms up to some order.

    >>> len(crossing_points()[0])
    36
    """
    angles = np.pi * (np.arange(ORDER) + 0.5) / ORDER
    a_values = 0.22 * np.sin(angles / 2)
    b_values = sorted(-0.015 + 0.045 * np.cos(angles), key=abs)
    triangle = [(a_values[i], b_values[j]) for i in range(ORDER) for j in range(ORDER - i)]
    a, b = np.transpose(triangle)
    root = np.sqrt(b + 0j)
    return 0.5 - a + root, 0.5 - a - root


def fold(delta: float, z: Array, zbar: Array) -> tuple[Array, Array, Array]:
    """The image of each point under crossing that is nearest to 0, and G here over G there.

    With u = z zbar and v = (1 - z)(1 - zbar), exchanging the four operators permutes u, v and 1,
    and leaves G (v / u^2)^(Delta / 3) unchanged. Three exchanges sort them into u <= v <= 1.

    >>> z, _, factor = fold(1.0, np.array([0.75]), np.array([0.75]))
    >>> z.tolist(), factor.round(9).tolist()
    ([0.25], [9.0])
    """

    def u_and_v() -> tuple[Array, Array]:
        return (z * zbar).real, ((1 - z) * (1 - zbar)).real

    u_before, v_before = u_and_v()
    z, zbar = (np.where(u_before > 1, 1 / x, x) for x in (z, zbar))
    u, v = u_and_v()
    z, zbar = (np.where(v > 1, x / (x - 1), x) for x in (z, zbar))
    u, v = u_and_v()
    z, zbar = (np.where(u > v, 1 - x, x) for x in (z, zbar))
    u, v = u_and_v()
    return z, zbar, ((u_before / u) ** 2 * v / v_before) ** (delta / 3)


def on_diagonal(z: Array, zbar: Array) -> Array:
    """The point x of the line that has the same u / v, and so the same weight in crossing.

    >>> on_diagonal(np.array([0.5 + 0.4j]), np.array([0.5 - 0.4j])).tolist()
    [0.5]
    """
    root_u, root_v = np.sqrt((z * zbar).real), np.sqrt(((1 - z) * (1 - zbar)).real)
    return root_u / (root_u + root_v)


class PlanePrior:
    """The two-dimensional blocks, and the variances of their weights under each hypothesis.

    >>> plane = PlanePrior(Problem(delta=1, scalar_gap=2, twist=2))
    >>> len(plane.variances)
    12
    """

    def __init__(self, problem: Problem) -> None:
        self.gap, self.delta = float(problem.gap), float(problem.delta)
        options = candidates(problem)
        reach = self.gap + REACH + 4 * abs(self.delta)

        # The twists: an even spread, and the towers of every candidate.
        lowest = min(min(option) for option in options)
        above = np.concatenate([np.arange(0, 4, 0.5), np.arange(4, 10), np.arange(10, reach, 2)])
        self.spread, self.spacing = lowest + above, np.gradient(above)
        towers = [t for option in options for t in self._towers(option).values()]
        twists = np.unique(np.concatenate([self.spread, *towers]).round(9))
        twist, spin = np.meshgrid(twists, np.arange(0, reach, 2))
        within_reach = twist + spin < reach
        self.twist, self.spin = twist[within_reach], spin[within_reach]

        guesses = [prior.Hypothesis(*each) for each in product(*CHOICES.values())]
        self.variances = np.array([self._variance(g, each) for each in options for g in guesses])
        is_used = self.variances.any(axis=0)
        self.twist, self.spin = self.twist[is_used], self.spin[is_used]
        self.variances = self.variances[:, is_used]

    def features(self, z: Array, zbar: Array) -> Array:
        """The blocks over 4^dimension, of shape (points, features)."""
        labels = np.concatenate([self.twist / 2 + self.spin, self.twist / 2]).round(9)
        h, place = np.unique(labels, return_inverse=True)
        left = prior.scaled_blocks(z, h)
        right = left.conj() if np.array_equal(zbar, z.conj()) else prior.scaled_blocks(zbar, h)
        of_h, of_hbar = np.split(place, 2)
        return (left[:, of_h] * right[:, of_hbar] + left[:, of_hbar] * right[:, of_h]).real

    def _towers(self, lightest: Lightest) -> dict[str, Array]:
        """The twists of each tower."""
        starts = {
            prior.DESCENDANTS: [lightest.scalar_gap, lightest.twist],
            prior.DOUBLE_TWIST: [2 * self.delta],
            prior.SQUARE: [2 * abs(lightest.scalar_gap)],
            prior.ODD: [lightest.scalar_gap + 1],
        }
        return {name: np.add.outer(at, TOWER_STEPS).ravel() for name, at in starts.items()}

    def _variance(self, guess: prior.Hypothesis, lightest: Lightest) -> Array:
        least = np.where(self.spin == 0, lightest.scalar_gap, lightest.twist)
        least = np.maximum(least, self.gap - self.spin)  # nothing lies below the gap

        towers = self._towers(lightest)
        count = np.zeros(len(self.twist))
        for name in guess.towers:
            count += np.isin(self.twist, towers[name].round(9))
        is_lightest = (self.twist < least + 1e-6) & (self.spin <= 2)
        count[is_lightest] *= prior.LIGHTEST_SIZE**2

        # The towers end, and beyond them the continuum stands for everything.
        in_spread = np.isin(self.twist, self.spread.round(9))
        spacing = in_spread * np.interp(self.twist, self.spread, self.spacing)
        is_far = self.twist > least + TOWER_STEPS[-1] + 1
        begun = prior.fade(self.twist - least - guess.next_gap)
        count += spacing * begun * np.where(is_far, 1, guess.continuum**2)
        count *= self.twist > least - 1e-6

        # Each half of a two-dimensional block has half of the singularity of G.
        growth = max(self.delta, sizes.LEAST_GROWTH / 2)
        for h in (self.twist / 2 + self.spin, self.twist / 2):
            light = (guess.light * sizes.generic(h, growth)) ** 2
            count *= sizes.free_field(h, growth) ** 2 + light
        return count


class PlaneModel:
    """G(z, zbar) as a linear function of the weights, and their posterior.

    >>> boson = Problem(delta=1, scalar_gap=2, twist=2, anchors={"0.3": "1.273673469387755"})
    >>> model, z = PlaneModel(boson), np.array([0.5 + 0.4j])
    >>> [form] = model.form(z, z.conj())
    >>> round(float(form[0] + model.posterior.mean(form[1:])), 2)
    2.41
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, self.prior = problem, PlanePrior(problem)
        self.operators = OperatorFeatures(problem, *prior.growths(problem))
        delta, spectrum = float(problem.delta), self.prior.variances

        z, zbar = crossing_points()
        weight = (z * zbar / ((1 - z) * (1 - zbar))).real ** delta
        at = np.array([float(anchor.at) for anchor in problem.anchors])
        at, _, anchor_factor = fold(delta, at, at)
        conditions = impose(
            left=self.form(z, zbar),
            right=weight[:, None] * self.form(1 - z, 1 - zbar),
            at_anchors=anchor_factor[:, None] * self.form(at, at),
            anchors=[anchor.G for anchor in problem.anchors],
            shapes=np.hstack([np.tile(self.operators.shapes, (len(spectrum), 1)), spectrum]),
            fixed=np.pad(self.operators.fixed, (0, spectrum.shape[1])),
            least_scale=LEAST_SCALE,
        )
        self.posterior = conditions.posterior(groups=len(candidates(problem)))

    def form(self, z: Array, zbar: Array) -> Array:
        """The form of G, of shape (points, 1 + features). It is best at points that are folded."""
        known_part = 1 + known.block_sum(self.problem, list(self.problem.operators), z, zbar)
        features = self.operators.features(z, zbar), self.prior.features(z, zbar)
        return np.column_stack([known_part, *features])
