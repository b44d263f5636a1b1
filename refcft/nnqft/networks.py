"""Random networks with one hidden layer, arXiv:2108.01403 section 2.1.1.

    f(x) = b + sum over a = 1..N of v_a phi(z_a(x)),        z_a(x) = b_a + w_a . x

All parameters are independent centred Gaussians, with variances sigma_b^2 for b and b_a,
sigma_w^2 / N for v_a, and sigma_w^2 / d for each of the d components of w_a. So z is a Gaussian
field with covariance C(x, y) = sigma_b^2 + sigma_w^2 x.y / d.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from refcft._base.files import Json
from refcft._base.inputs import Number, integer, within
from refcft._base.types import Array, Curve
from refcft.nnqft.activations import Activation, activation_of
from refcft.nnqft.wick import count_pairings

MAX_WIDTH = 10**12
MAX_DIM = 10_000
MAX_POINTS = 8

Point = Number | Iterable[Number]  # as a user gives it: 0.1, '1/10', '0.1,0.2' or [0.1, 0.2]
Points = Sequence[tuple[Fraction, ...]]  # once they are read

# Those of appendix A, in one dimension.
PAPER_POINTS = [Fraction(k, 500) for k in range(-5, 6, 2)]


@dataclass(frozen=True, init=False, repr=False)
class Network:
    """An architecture, and the standard deviations of its parameters as exact fractions.

    net: the activation: 'gauss', 'erf', 'relu', 'tanh', 'gelu', or any real function.
    width: N, the number of hidden neurons.
    sigma_w, sigma_b: of the weights and of the biases.

    The defaults are the paper's, and the same for every net.

    >>> Network("relu", width=100, sigma_b="1/2")
    Network('relu', width=100, sigma_w=1, sigma_b=0.5)
    """

    net: str | Curve
    width: int
    sigma_w: Fraction
    sigma_b: Fraction

    def __init__(
        self,
        net: str | Curve = "gauss",
        width: Number = 10,
        sigma_w: Number = 1,
        sigma_b: Number = 1,
    ) -> None:
        activation_of(net)  # refuses an unknown one
        # A frozen class is filled in through object's own method.
        object.__setattr__(self, "net", net)
        object.__setattr__(self, "width", integer(width, "width", 1, MAX_WIDTH))
        object.__setattr__(self, "sigma_w", within(sigma_w, "sigma_w", "1e-6", "1e6"))
        object.__setattr__(self, "sigma_b", within(sigma_b, "sigma_b", 0, "1e6"))

    def __repr__(self) -> str:
        sigmas = f"sigma_w={float(self.sigma_w):.15g}, sigma_b={float(self.sigma_b):.15g}"
        return f"Network({self.activation.name!r}, width={self.width}, {sigmas})"

    def but(self, **changes: Number) -> "Network":
        """The same network with another width, sigma_w or sigma_b."""
        arguments: Json = vars(self) | changes
        return Network(**arguments)

    @property
    def activation(self) -> Activation:
        """What is known of phi."""
        return activation_of(self.net)

    def covariance(self, x: Sequence[Fraction], y: Sequence[Fraction]) -> Fraction:
        """C(x, y), exactly."""
        dot = sum(a * b for a, b in zip(x, y, strict=True))
        return self.sigma_b**2 + self.sigma_w**2 * dot / len(x)

    def output_moment(self, n: int) -> Fraction:
        """E[(sqrt(N) v)^n], for even n."""
        return count_pairings(n) * self.sigma_w**n

    def directions(self, points: Points | Array) -> Array:
        """Rows A_i such that z(x_i) = A_i . e, where e is a standard normal vector.

        They start as (sigma_b, sigma_w x_i / sqrt d). Since e is isotropic they may be rotated, so
        n points never need more than n components, whatever d is. There are always two at least.
        """
        x = np.array(points, dtype=float)
        bias = np.full((len(x), 1), float(self.sigma_b))
        rows = np.hstack([bias, float(self.sigma_w) * x / np.sqrt(x.shape[1])])
        if rows.shape[1] <= max(len(x), 2):
            return rows
        if len(x) == 1:
            return np.array([[np.linalg.norm(rows), 0]])
        _, triangle = np.linalg.qr(rows.T)
        return triangle.T

    def limit_variance(self, directions: Array, most: float | None = None) -> None:
        """Refuse points at which the variance of z exceeds `most`, or the activation's limit."""
        most = most or self.activation.largest_variance
        variance = np.sum(directions**2, axis=1).max()
        if variance > most:
            raise ValueError(
                f"sigma_b^2 + sigma_w^2 |x|^2 / d = {variance:.6g} is above {most:g}, the limit "
                f"for this function of the {self.activation.name} net; use smaller sigmas or points"
            )

    def activations(self, directions: Array, e: Array) -> Array:
        """phi(z(x_i)) in row i, for one neuron in each column of e."""
        z = directions @ e
        if self.net == "gauss":  # normalised so that E[phi^2] = 1
            z -= np.sum(directions**2, axis=1, keepdims=True)
        return self.activation.function(z)


def read_points(at: Iterable[Point], counts: Sequence[int] = range(2, MAX_POINTS + 1)) -> Points:
    """Exact points with equally many coordinates. Their number must be one of `counts`."""
    if isinstance(at, str) or not isinstance(at, Iterable):
        raise ValueError(f"at = {at!r:.60} is not a list of points; write [0.1, 0.2]")
    rows = [_coordinates(point) for point in at]
    if len(rows) not in counts:
        raise ValueError(f"the number of points is {len(rows)}; give one of {list(counts)}")
    dims = sorted({len(row) for row in rows})
    if len(dims) > 1:
        raise ValueError(f"the points have {dims} coordinates; give each the same number")
    integer(dims[0], "the dimension", 1, MAX_DIM)
    return [tuple(within(x, "a coordinate", "-1e6", "1e6") for x in row) for row in rows]


def _coordinates(point: Point) -> Sequence[Number]:
    if isinstance(point, str):
        return point.split(",")
    if isinstance(point, Iterable):
        return list(point)
    return [point]
