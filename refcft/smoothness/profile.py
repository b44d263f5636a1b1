"""H on (0, 1/2], sampled once for every measure, with all that is uncertain about it.

There are two kinds of uncertainty, and each has its own device.

Our own approximation: H is held as a fine and as a rough piecewise polynomial. A measure is
computed from both, with a finer and a rougher quadrature, and the difference estimates the error.

The input: a table, a reconstruction or an approximate formula does not fix H exactly. So a profile
may hold several versions of H. Version 0 is the best one, and the others are alternatives that the
input allows just as well. How far their measures spread is added to the error.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import Chebyshev
from scipy.special import comb

from refcft._base.types import Array, Curve
from refcft.smoothness import piecewise
from refcft.smoothness.piecewise import PANEL_WIDTH, PANELS, Piecewise
from refcft.smoothness.sums import DIVERGENT, Measurement, infinite_sum

PROBES = (np.arange(500) + 0.5) / 1000  # an unknown function is also checked at these z
NO_PROBES = np.empty(0)
SPREAD_FACTOR = 3  # a few alternatives do not reach as far as all that the input allows
NEARLY_ZERO = 1e-9  # a measure below this, relative to H^2, is zero to all intents
REGULARITY_MARGIN = 0.2  # the regularity of H is measured no better than this

BAND_DEGREE = 8  # of the polynomial that stands for an error band
BAND_POINTS = np.linspace(0.002, 0.5, 4 * BAND_DEGREE + 1)
BAND_FACTOR = 1.5  # in place of SPREAD_FACTOR: each of these alternatives fills the band
BAND_SHAPES = 4  # the truth may cross from one edge of the band to the other up to three times


@dataclass(frozen=True, repr=False)
class Profile:
    """A function H on (0, 1/2], ready to be measured. Make one with `Profile.of`.

    fine, rough: two approximations of each version of H.
    regularity: H behaves no worse than |z - z0|^regularity at any z0 > 0.
    band_power: if H has an error band, its leading power. The band leaves the next ones open.

    >>> from refcft.smoothness import curvature, sobolev1
    >>> profile = Profile.of(lambda z: z**2)
    >>> round(sobolev1(profile).value, 6), round(curvature(profile).value, 6)
    (0.072917, 1.178511)
    """

    fine: Piecewise
    rough: Piecewise
    regularity: float
    band_power: float | None = None

    @classmethod
    def of(
        cls, H: "Curve | Profile", probes: Array = PROBES, tolerance: float = piecewise.RESOLVED
    ) -> "Profile":
        """The profile of a function, which takes an array of z or a single z.

        probes: points at which to look for narrow features. An analytic H needs none.
        tolerance: the relative accuracy that is aimed at.
        """
        if isinstance(H, Profile):
            return H
        edges, coefficients, regularity = piecewise.approximate(H, probes, tolerance)
        fine, rough = piecewise.fine_and_rough(edges, piecewise.with_noise(coefficients, tolerance))
        return cls(fine, rough, regularity)

    def __repr__(self) -> str:
        _, pieces, versions = self.fine.coefficients.shape
        return f"<Profile: {pieces} pieces, {versions - 1} alternatives>"

    def __call__(self, z: Array) -> Array:
        """The best version of H, at z from 1e-12 to 1/2."""
        return self.fine(piecewise.t_at(z))[..., 0]

    def plus(self, a: float, other: "Profile") -> "Profile":
        """The profile of H + a * other. The alternatives of either are kept."""
        edges = np.union1d(self.fine.edges, other.fine.edges)

        def added(first: Piecewise, second: Piecewise) -> Piecewise:
            ours, theirs = first.on(edges).coefficients, a * second.on(edges).coefficients
            versions = [ours + theirs[..., :1], ours[..., :1] + theirs[..., 1:]]
            return Piecewise(edges, np.concatenate(versions, axis=-1))

        fine, rough = added(self.fine, other.fine), added(self.rough, other.rough)
        return Profile(fine, rough, min(self.regularity, other.regularity), self.band_power)

    def with_alternatives(self, alternatives: Sequence[Curve]) -> "Profile":
        """The same profile, with further versions of H."""
        edges = self.fine.edges
        series = [piecewise.expand(H, edges[:-1], edges[1:]) for H in alternatives]
        fine, rough = piecewise.fine_and_rough(edges, np.stack(series, axis=-1))

        def joined(old: Piecewise, new: Piecewise) -> Piecewise:
            return Piecewise(edges, np.concatenate([old.coefficients, new.coefficients], axis=-1))

        return replace(self, fine=joined(self.fine, fine), rough=joined(self.rough, rough))

    def with_band(self, half_widths: Array, power: float) -> "Profile":
        """The same profile, if the true H is a smooth function within a band about it.

        half_widths: of the band, at BAND_POINTS.
        power: the leading power of H at small z. The truth shares it.
        """
        # A band may pinch at an anchor. It is replaced by z^power times a smooth polynomial,
        # whose Bernstein coefficients are the largest nearby values of half_widths / z^power.
        with np.errstate(all="ignore"):
            reduced = np.nan_to_num(half_widths / (2 * BAND_POINTS) ** power, posinf=0)
        k = np.arange(BAND_DEGREE + 1)
        heights = np.array([reduced[max(4 * i - 2, 0) : 4 * i + 3].max() for i in k])

        heights *= BAND_FACTOR / SPREAD_FACTOR

        def alternative(shape: Chebyshev) -> Curve:
            def H(z: Array) -> Array:
                x = 2 * z[:, None]
                bernstein = comb(BAND_DEGREE, k) * x**k * (1 - x) ** (BAND_DEGREE - k)
                return self(z) + (2 * z) ** power * (bernstein @ heights) * shape(z)

            return H

        shapes = [Chebyshev.basis(n, domain=[0, 0.5]) for n in range(BAND_SHAPES)]
        banded = self.with_alternatives([alternative(shape) for shape in shapes])
        return replace(banded, band_power=power)

    def require_regularity(self, least: float) -> None:
        """Raise ArithmeticError unless H is clearly smoother than |z - z0|^least at every z0."""
        if self.regularity < least + REGULARITY_MARGIN:
            narrowest = np.diff(self.fine.edges).argmin()
            z = piecewise.z_at(self.fine.edges[narrowest])
            raise ArithmeticError(f"H is not smooth near z = {z:.4g}, so the integral may diverge")

    def combined(self, integrals: Sequence[Measurement]) -> Measurement:
        """A positive integral of the best version, with an error that covers the other versions.

        It raises ArithmeticError if not even the first digit is known, unless that is of a zero.
        """
        value, error = integrals[0]
        if value is None or error is None:
            return DIVERGENT
        values = np.array([each.value for each in integrals])
        error += SPREAD_FACTOR * float(abs(values - value).max())
        size = abs(self.fine.coefficients[:, 0, 0]).max()  # of H, near z = 1/2
        if error > max(value, NEARLY_ZERO * size**2):
            raise ArithmeticError("the input does not fix even the first digit")
        return Measurement(value, error)


def by_panel(t: Array, contributions: Array) -> Array:
    """Contributions (points, versions) from the points t, summed into (panels, versions)."""
    panel = np.minimum(t // PANEL_WIDTH, PANELS - 1)
    return (panel == np.arange(PANELS)[:, None]) @ contributions


def each_version(
    fine: Array, rough: Array, total: Callable[[Array, Array], Measurement] = infinite_sum
) -> list[Measurement]:
    """An integral for each version of H. If they do not all converge or all diverge, it raises.

    fine, rough: the share of each panel in the integral, of shape (panels, versions).
    total: sums the shares of one version, given their errors.
    """
    integrals = [total(*pair) for pair in zip(fine.T, abs(fine - rough).T, strict=True)]
    if 0 < integrals.count(DIVERGENT) < len(integrals):
        raise ArithmeticError("the input does not fix H near z = 0, where the integral may diverge")
    return integrals
