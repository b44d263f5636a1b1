"""Random networks with one hidden layer, arXiv:2108.01403 section 2.1.1, and their kernels.

    f(x) = b + sum over a = 1..N of v_a phi(z_a(x)),        z_a(x) = b_a + w_a . x

All parameters are independent centred Gaussians, with variances sigma_b^2 for b and b_a,
sigma_w^2 / N for v_a, and sigma_w^2 / d for each of the d components of w_a. So z is a Gaussian
field with covariance C(x, y) = sigma_b^2 + sigma_w^2 x.y / d.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from refcft._base.inputs import Number, integer, within
from refcft._base.precision import Context, Real
from refcft.nnqft.wick import count_pairings

NETS = ("gauss", "erf", "relu")
MAX_WIDTH = 10**12
MAX_DIM = 10_000
MAX_POINTS = 8
MAX_ERF_VARIANCE = 10_000  # beyond it erf is a step too thin for quadrature or sampling to find

Point = Number | Iterable[Number]  # 0.1, '1/10', '0.1,0.2' or [0.1, 0.2]
Points = Sequence[tuple[Fraction, ...]]


@dataclass(frozen=True)
class Network:
    """An architecture and the standard deviations of its parameters, kept as exact fractions."""

    net: str = "gauss"
    width: Any = 10
    sigma_w: Any = 1
    sigma_b: Any = 1

    def __post_init__(self) -> None:
        if self.net not in NETS:
            raise ValueError(f"net = {self.net!r:.60} is unknown; use one of {', '.join(NETS)}")
        object.__setattr__(self, "width", integer(self.width, "width", 1, MAX_WIDTH))
        object.__setattr__(self, "sigma_w", within(self.sigma_w, "sigma_w", "1e-6", "1e6"))
        object.__setattr__(self, "sigma_b", within(self.sigma_b, "sigma_b", 0, "1e6"))

    def covariance(self, x: Sequence[Fraction], y: Sequence[Fraction]) -> Fraction:
        """C(x, y), exactly."""
        dot = sum(a * b for a, b in zip(x, y, strict=True))
        return self.sigma_b**2 + self.sigma_w**2 * dot / len(x)

    def limit_variance(self, directions: np.ndarray, most: float) -> None:
        """Refuse points at which the variance of z exceeds `most`."""
        variance = np.sum(directions**2, axis=1).max()
        if variance > most:
            raise ValueError(
                f"sigma_b^2 + sigma_w^2 |x|^2 / d = {variance:.6g} is above {most:g}, the "
                f"limit for this function of the {self.net} net; use smaller sigmas or points"
            )

    def output_moment(self, n: int) -> Fraction:
        """E[(sqrt(N) v)^n], for even n."""
        return count_pairings(n) * self.sigma_w**n

    def directions(self, points: Points) -> np.ndarray:
        """Rows A_i such that z(x_i) = A_i . e, where e is a standard normal vector.

        They start as (sigma_b, sigma_w x_i / sqrt d). Since e is isotropic they may be rotated, so
        n points never need more than n components, whatever d is.
        """
        x = np.array(points, dtype=float)
        bias = np.full((len(x), 1), float(self.sigma_b))
        rows = np.hstack([bias, float(self.sigma_w) * x / np.sqrt(x.shape[1])])
        return np.linalg.qr(rows.T)[1].T if rows.shape[1] > len(x) else rows

    def activations(self, directions: np.ndarray, e: np.ndarray) -> np.ndarray:
        """phi(z(x_i)) in row i, for one neuron in each column of e."""
        z = directions @ e
        if self.net == "gauss":  # exp(z - C(x, x)), normalised so that E[phi^2] = 1
            z -= np.sum(directions**2, axis=1, keepdims=True)
            return np.exp(z, out=z)
        if self.net == "relu":
            return np.maximum(z, 0, out=z)
        from scipy.special import erf

        return erf(z, out=z)

    def pair_moment(self, m: Context, cxx: Real, cyy: Real, cxy: Real) -> Real:
        """E[phi(x) phi(y)] from the covariances of z; times sigma_w^2 it is the kernel K_W.

        Angles are written with atan2, which stays accurate when the points coincide or z vanishes.
        """
        if self.net == "gauss":  # exp(-sigma_w^2 |x - y|^2 / 2d)
            return m.exp(cxy - (cxx + cyy) / 2)
        area_squared = abs(cxx * cyy - cxy**2)
        if self.net == "erf":  # (2 / pi) asin(Cxy / sqrt((Cxx + 1/2) (Cyy + 1/2)))
            return 2 * m.atan2(2 * cxy, m.sqrt(1 + 2 * (cxx + cyy) + 4 * area_squared)) / m.pi
        area = m.sqrt(area_squared)  # sqrt(Cxx Cyy) (sin t + (pi - t) cos t) / 2 pi, at angle t
        return (area + cxy * m.atan2(area, -cxy)) / (2 * m.pi)


def read_points(at: Iterable[Point], counts: Sequence[int] = range(2, MAX_POINTS + 1)) -> Points:
    """Exact points of one dimension, as many as one of `counts`."""
    if isinstance(at, str) or not isinstance(at, Iterable):
        raise ValueError(f"at = {at!r:.60} is not a list of points; write [0.1, 0.2]")
    rows = [
        x.split(",") if isinstance(x, str) else list(x) if isinstance(x, Iterable) else [x]
        for x in at
    ]
    if len(rows) not in counts:
        raise ValueError(f"the number of points is {len(rows)}; give one of {list(counts)}")
    dims = sorted({len(row) for row in rows})
    if len(dims) > 1:
        raise ValueError(f"the points have {dims} coordinates; give each the same number")
    integer(dims[0], "the dimension", 1, MAX_DIM)
    return [tuple(within(x, "a coordinate", "-1e6", "1e6") for x in row) for row in rows]
