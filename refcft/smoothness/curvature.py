"""The curvature functional (4.9)."""

import numpy as np

from refcft._base.inputs import Number, within
from refcft._base.quadrature import panel_rule
from refcft.smoothness.profile import (
    PANELS,
    WIDTH,
    Array,
    Estimate,
    Function,
    Profile,
    interpolate,
    summed,
)


def curvature(H: Function | Profile, cutoff: Number = 0) -> Estimate:
    """The integral of H''^2 / (1 + H'^2)^(5/2) from `cutoff` to 1/2.

    For H ~ z^p and no cutoff, it converges if p < 2/3 or p > 3/2, or if H is smooth.
    """
    profile, start = Profile.of(H), cutoff and float(within(cutoff, "cutoff", 0, "0.499"))
    depth = -np.log(2 * float(within(cutoff, "cutoff", "1e-12", 1))) if start else PANELS * WIDTH

    def terms(coefficients: Array, order: int) -> Array:
        # H' can sweep through zero quickly, which makes a narrow peak; hence the small steps.
        t, dt = panel_rule(np.linspace(0, depth, 16 * PANELS + 1), order)
        z = np.exp(-t) / 2
        H_t, H_tt = interpolate(coefficients, t, 1), interpolate(coefficients, t, 2)
        integrand = ((H_tt + H_t) / z**2) ** 2 * np.hypot(1, H_t / z) ** -5
        return (integrand * z * dt).reshape(PANELS, -1).sum(axis=1)

    fine, rough = terms(profile.fine, 12), terms(profile.rough, 9)
    if start:
        return Estimate(float(fine.sum()), 3 * float(abs(fine - rough).sum()))
    return summed(fine, rough)
