"""The families of section 4.2, H + a * direction. Every member obeys crossing and the anchor."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from refcft._base.inputs import Number
from refcft._base.types import Array, Curve
from refcft.oracles.cases import Case, case
from refcft.smoothness.profile import BAND_POINTS, NO_PROBES, Profile
from refcft.smoothness.sums import Measurement, value_or_nan

Z0 = "0.4"  # the anchor of section 4
FIRST_STEP, STEP_GROWTH = 0.01, 1.5  # of the walk downhill in a

Along = Callable[[float], Measurement]  # a measure, as a function of a


@dataclass(frozen=True)
class Family:
    """The functions H + a * direction, where H is that of the case `base`.

    >>> family = polynomial(case("gff-boson"), z0="0.4")
    >>> float(family.direction(np.array(0.4)))  # the anchor does not move
    0.0
    """

    base: Case
    direction: Curve

    def H(self, z: Array) -> Array:
        """The member at a = 0."""
        return _remainder(self.base, z)

    def profiles(self) -> Callable[[float], Profile]:
        """The function from a to the profile of that member. It samples nothing anew."""
        base, direction = profile_of(self.base), Profile.of(self.direction, NO_PROBES)
        return lambda a: base.plus(a, direction)


def profile_of(chosen: Case) -> Profile:
    """The profile of a case's H. If its formula is approximate, that error is included."""
    profile = Profile.of(lambda z: _remainder(chosen, z), NO_PROBES)
    if chosen.entry.error is None:
        return profile
    return profile.with_band(chosen.error(BAND_POINTS), float(chosen.unanchored.gap))


def polynomial(base: Case, z0: Number = Z0) -> Family:
    """(4.10), added to any case that obeys (1.4). The anchor is at z0."""
    problem = base.unanchored
    if not problem.is_identical:
        raise ValueError(
            f"{base.name} does not obey (1.4), so (4.10) would break its crossing; use another case"
        )
    delta, anchor = float(problem.delta), float(problem.point(z0, "z0"))

    def direction(z: Array) -> Array:
        symmetric = z * (1 - z)
        return (1 - z) ** (-2 * delta) * symmetric**2 * (symmetric - anchor * (1 - anchor))

    return Family(base, direction)


def linear(m: Number, z0: Number = Z0) -> Family:
    """(4.12): the free boson, plus a times W(z) - (z / z0)^(2 Delta) W(z0).

    W is the free fermion minus the minimal model m. All three have the Delta of that model.
    """
    W, delta, anchor = _fermion_minus_minimal(m, z0)
    at_anchor = W(anchor)

    def direction(z: Array) -> Array:
        return W(z) - (z / float(anchor)) ** float(2 * delta) * at_anchor

    return Family(case("gff-boson", delta=delta), direction)


def a_star(m: Number, z0: Number = Z0) -> float:
    """(4.14): the a at which the leading power z^(2 Delta) drops out of (4.12).

    >>> round(a_star(3), 3)
    -57.033
    """
    W, delta, anchor = _fermion_minus_minimal(m, z0)
    return float(2 * float(anchor) ** float(2 * delta) / W(anchor))


def quadratic(measure: Along, step: float = 100) -> Array:
    """(c0, c1, c2) of a seminorm along a family, on which it is exactly c0 + c1 a + c2 a^2."""
    below, middle, above = np.array([measure(a).value for a in (-step, 0, step)], float)
    slope = (above - below) / (2 * step)
    half_second_derivative = (above + below - 2 * middle) / (2 * step**2)
    return np.array([middle, slope, half_second_derivative])


def minimum(measure: Along, reach: float = 500) -> tuple[float, float] | None:
    """The local minimum that lies downhill from a = 0, as (a, value).

    It is None if there is none with |a| < reach, or if the measure has no value on the way.
    A global search would mislead: the curvature also falls off for a steep H, however rough.

    >>> a, value = minimum(lambda a: Measurement(1 + (a - 3) ** 2, 0))
    >>> round(a, 4), round(value, 4)
    (3.0, 1.0)
    """
    from scipy.optimize import minimize_scalar

    def value(a: float) -> float:
        return value_or_nan(measure, a)

    step = -FIRST_STEP if value(-FIRST_STEP) < value(FIRST_STEP) else FIRST_STEP
    previous, a, lowest = -step, 0.0, value(0)
    while abs(a) < reach and not np.isnan(lowest):
        following = value(a + step)
        if following >= lowest:
            found = minimize_scalar(value, bounds=sorted([previous, a + step]))
            return float(found.x), float(found.fun)
        previous, a, lowest = a, a + step, following
        step *= STEP_GROWTH
    return None


def _remainder(chosen: Case, z: Array | Fraction) -> Array:
    """H of a case. It goes through text, so that a high power of a small z may underflow to 0."""
    return np.array(chosen.H(z, digits=17), float)


def _fermion_minus_minimal(
    m: Number, z0: Number
) -> tuple[Callable[[Array | Fraction], Array], Fraction, Fraction]:
    """W, Delta and the anchor of (4.12)."""
    minimal = case("minimal", m=m)
    delta, anchor = minimal.unanchored.delta, minimal.unanchored.point(z0, "z0")
    fermion = case("gff-fermion", delta=delta)

    def W(z: Array | Fraction) -> Array:
        return _remainder(fermion, z) - _remainder(minimal, z)

    return W, delta, anchor
