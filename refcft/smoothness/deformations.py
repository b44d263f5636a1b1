"""The crossing-symmetric families of section 4.2, H + a * direction, which keep the anchor."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from refcft._base.inputs import Number
from refcft.oracles.cases import Case, case
from refcft.smoothness import Estimate, Profile
from refcft.smoothness.profile import Array, Function

Z0 = "0.4"  # the anchor of section 4


@dataclass(frozen=True)
class Family:
    H: Function
    direction: Function

    def profiles(self) -> Callable[[float], Profile]:
        """a -> the profile of H + a * direction. Each function is sampled once."""
        H, direction = Profile.of(self.H), Profile.of(self.direction)
        return lambda a: H.plus(a, direction)


def remainder(chosen: Case) -> Function:
    """H of a case. It goes through text, so that a high power of a small z may underflow."""
    return lambda z: np.array(chosen.H(z, 17), float)


def polynomial(base: Case, z0: Number = Z0) -> Family:
    """(4.10), added to any case that obeys (1.4)."""
    if not base.unanchored.is_identical:
        raise ValueError(f"{base.name} does not obey (1.4), so (4.10) would break its crossing")
    delta, anchor = float(base.unanchored.delta), float(base.unanchored.point(z0, "z0"))

    def direction(z: Array) -> Array:
        s = z * (1 - z)
        return (1 - z) ** (-2 * delta) * s**2 * (s - anchor * (1 - anchor))

    return Family(remainder(base), direction)


def linear(m: Number, z0: Number = Z0) -> Family:
    """(4.12): the boson, plus a times (fermion - minimal model - a multiple of z^(2 Delta))."""
    W, delta, anchor = _difference(m, z0)
    at_anchor = W(anchor)
    return Family(
        case("gff-boson", delta=delta).H,
        lambda z: W(z) - (z / float(anchor)) ** float(2 * delta) * at_anchor,
    )


def a_star(m: Number, z0: Number = Z0) -> float:
    """(4.14): the a at which the leading power z^(2 Delta) drops out of (4.12)."""
    W, delta, anchor = _difference(m, z0)
    return 2 * float(anchor) ** float(2 * delta) / W(anchor)


def _difference(m: Number, z0: Number) -> tuple[Callable, Fraction, Fraction]:
    minimal = case("minimal", m=m)
    delta, anchor = minimal.unanchored.delta, minimal.unanchored.point(z0, "z0")
    fermion = case("gff-fermion", delta=delta)
    return lambda z: fermion.H(z) - minimal.H(z), delta, anchor


def quadratic(measure: Callable[[float], Estimate], step: float = 100) -> Array:
    """(c0, c1, c2) of a seminorm along a family, on which it is exactly c0 + c1 a + c2 a^2."""
    below, middle, above = np.array([measure(a).value for a in (-step, 0, step)], float)
    return np.array(
        [middle, (above - below) / (2 * step), (above + below - 2 * middle) / (2 * step**2)]
    )


def minimum(measure: Callable[[float], Estimate], reach: float = 500) -> tuple[float, float] | None:
    """The local minimum that lies downhill from a = 0, as (a, value); None if none is within reach.

    A global search would mislead: curvature also falls off for a steep H, however rough.
    """
    from scipy.optimize import minimize_scalar

    def value(a: float) -> float:
        result = measure(a).value
        return np.inf if result is None else result

    step = -0.01 if value(-0.01) < value(0.01) else 0.01
    before, here, least = -step, 0.0, value(0)
    while abs(here) < reach and np.isfinite(least):
        if (following := value(here + step)) >= least:
            found = minimize_scalar(value, bounds=sorted([before, here + step]))
            return float(found.x), float(found.fun)
        before, here, least, step = here, here + step, following, 1.5 * step
    return None
