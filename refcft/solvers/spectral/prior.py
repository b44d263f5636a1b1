"""The prior on the line: which terms H may hold, and how large they may be.

    H(z) = sum over features f of c_f feature_f(z)

A feature is an SL(2) block k_h, or a plain power z^h, with h at or above the gap. Its weight c_f is
Gaussian, with mean zero. What the spectrum looks like is not known, so there are several
hypotheses about the variances, and the data choose among them.
"""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from refcft import crossing
from refcft._base.types import Array
from refcft.oracles.float_blocks import sl2_blocks
from refcft.problem import Problem
from refcft.solvers.known import low_terms
from refcft.solvers.spectral import sizes

# A tower is a row of operators two units apart. These are the places where theories have them.
DESCENDANTS = "descendants"  # of the operator at the gap
DOUBLE_TWIST = "double twist"  # from 2 Delta: the external operator squared, and its derivatives
STRESS_TENSOR = "stress tensor"  # from 2, as in every two-dimensional theory
SQUARE = "square"  # from twice the gap: the square of the lightest operator
CHARGES = "charges"  # at 4 and 9 times the gap: its square and cube, for a compact boson
ODD = "odd"  # from one above the gap
# The other roles that a feature can have.
LIGHTEST, CONTINUUM, POWER = "lightest", "continuum", "power"

TOWER_STEPS = np.arange(0.0, 40, 2)
LIGHTEST_SIZE = 3  # relative to its neighbours: the gap is where an operator is known to be
POWER_DECAY = 0.8  # the blocks already make the singularity at z = 1, so the powers need not


class Hypothesis(NamedTuple):
    """One guess at the spectrum.

    towers: the towers that are there.
    continuum: the relative size of all other operators, whose dimensions are spread evenly.
    next_gap: how far above the gap those others begin.
    light: the relative size of operators below 2 Delta, where a free field has none.
    powers: the size of plain powers, relative to the continuum. A sum of blocks is regular at
        z = -1 and grows slowly at infinity. A thermal correlator, or G less a polynomial, is not.
    logs: the highest power of log z that multiplies the features.
    """

    towers: tuple[str, ...]
    continuum: float
    next_gap: float
    light: float
    powers: float
    logs: int


# Every combination is a hypothesis, and all are equally likely beforehand.
CHOICES: dict[str, list[Any]] = {
    "towers": [
        (DESCENDANTS,),
        (DESCENDANTS, DOUBLE_TWIST),
        (DESCENDANTS, STRESS_TENSOR),
        (DESCENDANTS, STRESS_TENSOR, CHARGES),
        (DESCENDANTS, DOUBLE_TWIST, STRESS_TENSOR, SQUARE, ODD),
    ],
    "continuum": [1.0, 0.003],
    "next_gap": [0, 2],
    "light": [1.0, 0.01],
}
MOST_LOGS = 2


def hypotheses(problem: Problem) -> list[Hypothesis]:
    """Every combination of the choices, with the powers and logarithms that suit the problem.

    >>> len(hypotheses(Problem(delta=1, gap=2)))
    80
    """
    if may_have_logs(problem):  # an order of perturbation theory may grow fast at infinity
        powers, logs = [10.0], range(MOST_LOGS + 1)
    elif problem.kind == "thermal":
        powers, logs = [3.0], range(1)
    else:
        powers, logs = [0.0, 3.0], range(1)
    return [Hypothesis._make(each) for each in product(*CHOICES.values(), powers, logs)]


def may_have_logs(problem: Problem) -> bool:
    """Whether G may be an order of perturbation theory, where z^h comes with powers of log z.

    The signs of that are a logarithm in one of its formulas, or the lack of an identity.

    >>> may_have_logs(Problem(delta=1, gap=2)), may_have_logs(Problem(delta=1, gap=2, low="0"))
    (False, True)
    """
    formulas = [text for each in problem.correlators for text in (each.low, each.prefactor)]
    formulas += [each.source for each in problem.correlators]
    has_a_log = any("log" in text.lower() for text in formulas)
    return has_a_log or all(each.low == "0" for each in problem.correlators)


def growths(problem: Problem) -> list[float]:
    """For each correlator, the power of 1 / (1 - z) with which it grows toward z = 1.

    Crossing tells it, from the leading terms at z = 0. But a source may cancel those, and then we
    go by the prefactor.

    >>> [round(each, 3) for each in growths(Problem(delta="3/2", gap=1))]
    [3.0]
    """
    y = np.array([2.0**-16, 2.0**-20])
    weights, _ = crossing.tabulated(problem, 1 - y)
    # What leads at small z is L or, if L is zero, the term at the gap.
    leading = [
        abs(low_terms(each, y)) + 1e-3 * y ** float(each.leading_power)
        for each in problem.correlators
    ]
    found = []
    for row, each in zip(weights, problem.correlators, strict=True):
        if each.source == "0":
            far, near = (abs(row) * leading).sum(axis=0)
        else:
            far, near = abs(each.value(np, each.prefactor, 1 - y) + 0 * y)
        found.append(max(float(np.log(near / far) / np.log(y[0] / y[1])), sizes.LEAST_GROWTH))
    return found


def fade(distance: Array) -> Array:
    """1 at or above a threshold, falling to 0 half a unit below it.

    A tower that slides across the gap then leaves gradually, and G moves smoothly in a scan.

    >>> fade(np.array([-1, -0.25, 0, 3])).tolist()
    [0.0, 0.5, 1.0, 1.0]
    """
    x = np.clip(1 + 2 * distance, 0, 1)
    return x * x * (3 - 2 * x)


def scaled_blocks(z: Array, h: Array) -> Array:
    """k_h(z) / 4^h, of shape (points, h).

    Below h = 0 a block has poles. There z^h (1 - z)^(-h/2) stands in for it, which begins with the
    same two terms.

    >>> scaled_blocks(np.array([0.5]), np.array([-2.0, 0.0])).round(9).tolist()
    [[2.0, 1.0]]
    """
    values = sl2_blocks(z, np.maximum(h, 0), scaled=True)
    values[:, h < 0] = (z / np.sqrt(1 - z))[:, None] ** h[h < 0]
    return values


class LinePrior:
    """The features of one correlator, and the variances of their weights.

    Each feature is multiplied by its natural size, so the variances are numbers of order one.

    >>> problem = Problem(delta=1, gap=2)
    >>> prior = LinePrior(problem, growth=2, most_logs=0)
    >>> prior.features(np.array([0.1, 0.2])).shape, prior.variances(hypotheses(problem)).shape
    ((2, 247), (80, 247))
    """

    def __init__(self, correlator: Problem, growth: float, most_logs: int) -> None:
        self.gap, self.growth = float(correlator.gap), growth
        self.most_logs = most_logs
        gap = self.gap

        # High dimensions matter less, so the grid is coarser there. It ends where blocks no longer
        # count at z = 3/4, which is later if their weights grow fast.
        far = np.linspace(20, 80 + 4 * self.growth, 34)
        above_gap = np.concatenate([np.arange(0, 6, 0.25), np.arange(6, 20), far])
        places = {
            LIGHTEST: np.array([gap]),
            DESCENDANTS: gap + 2 + TOWER_STEPS,
            DOUBLE_TWIST: 2 * float(correlator.delta) + TOWER_STEPS,
            STRESS_TENSOR: 2 + TOWER_STEPS,
            SQUARE: 2 * abs(gap) + TOWER_STEPS,
            CHARGES: abs(gap) * np.array([4, 9]),
            ODD: gap + 1 + TOWER_STEPS,
            CONTINUUM: gap + above_gap,
            POWER: gap + above_gap,
        }
        self.role = np.concatenate([[role] * len(h) for role, h in places.items()])
        wanted = np.concatenate(list(places.values()))
        self.h = np.maximum(wanted, gap)

        # How many operators a feature stands for: one, or a stretch of the continuum.
        self.count = fade(wanted - gap)
        for role in (CONTINUUM, POWER):
            self.count[self.role == role] = np.gradient(above_gap)

        free, light = sizes.free_field(self.h, self.growth), sizes.generic(self.h, self.growth)
        self.size = np.hypot(free, light)
        self.free_share = (free / self.size) ** 2
        is_power = self.role == POWER
        self.size[is_power] = sizes.power(self.h[is_power], self.growth) * POWER_DECAY**above_gap
        self.free_share[is_power] = 1

    def features(self, z: Array) -> Array:
        """The features at points of (0, 1), of shape (points, features)."""
        column, is_block = z[:, None], self.role != POWER
        values = np.empty((len(z), len(self.h)))
        values[:, ~is_block] = column ** self.h[~is_block]
        values[:, is_block] = scaled_blocks(z, self.h[is_block])
        values *= self.size
        return np.hstack([values * np.log(column) ** n for n in range(self.most_logs + 1)])

    def variances(self, guesses: list[Hypothesis]) -> Array:
        """The variance of each weight under each hypothesis, of shape (hypotheses, features)."""
        is_a = {role: self.role == role for role in np.unique(self.role)}
        rows = []
        for guess in guesses:
            # At z = 1/2 the light operators and the powers outweigh the free field by 2^growth. If
            # they are to be few, that must be undone once it is large.
            damping = min(1, 2 ** (4 - self.growth)) if guess.light < 1 else 1

            discrete = LIGHTEST_SIZE**2 * is_a[LIGHTEST] + sum(is_a[role] for role in guess.towers)
            spread_out = is_a[CONTINUUM] + (damping * guess.powers) ** 2 * is_a[POWER]
            has_begun = self.h >= self.gap + guess.next_gap - 1e-9
            variance = self.count * (discrete + guess.continuum**2 * spread_out * has_begun)
            variance *= self.free_share + (damping * guess.light) ** 2 * (1 - self.free_share)

            has_this_log = [n <= guess.logs for n in range(self.most_logs + 1)]
            rows.append(np.outer(has_this_log, variance).ravel())
        return np.array(rows)
