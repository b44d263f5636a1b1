"""The activations phi, and the mean of phi(z) phi(z') for Gaussian z and z' where it is known.

A pair moment takes the covariances of z and z', and an arithmetic `m`: NumPy's by default, or an
mpmath context. Its angles are written with atan2, which stays accurate when the two coincide or one
of them vanishes.
"""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from refcft._base.precision import Context, Real
from refcft._base.types import Array, Curve

ARRAYS = SimpleNamespace(exp=np.exp, sqrt=np.sqrt, atan2=np.arctan2, pi=np.pi)
STEP_LIKE = 10_000  # a variance of z beyond which a bend is too thin for quadrature or sampling


def gauss_pair_moment(cxx: Real, cyy: Real, cxy: Real, m: Context = ARRAYS) -> Real:
    """For phi = exp(z - C(x, x)). In terms of the points it is exp(-sigma_w^2 |x - y|^2 / 2d)."""
    return m.exp(cxy - (cxx + cyy) / 2)


def erf_pair_moment(cxx: Real, cyy: Real, cxy: Real, m: Context = ARRAYS) -> Real:
    """(2 / pi) asin(Cxy / sqrt((Cxx + 1/2) (Cyy + 1/2)))."""
    determinant = abs(cxx * cyy - cxy**2)
    return 2 * m.atan2(2 * cxy, m.sqrt(1 + 2 * (cxx + cyy) + 4 * determinant)) / m.pi


def relu_pair_moment(cxx: Real, cyy: Real, cxy: Real, m: Context = ARRAYS) -> Real:
    """E[max(z, 0) max(z', 0)] for centred Gaussians of variances cxx, cyy and covariance cxy.

    The three are numbers, or arrays that broadcast. With cos t = Cxy / sqrt(Cxx Cyy), the result is
    sqrt(Cxx Cyy) (sin t + (pi - t) cos t) / 2 pi.

    >>> relu_pair_moment(1, 1, np.array([-1, 0, 1])).round(4).tolist()
    [0.0, 0.1592, 0.5]
    """
    area = m.sqrt(abs(cxx * cyy - cxy**2))  # sqrt(Cxx Cyy) sin t
    return (area + cxy * m.atan2(area, -cxy)) / (2 * m.pi)


def _erf(z: Array) -> Array:
    from scipy.special import erf

    return erf(z)


def _relu(z: Array) -> Array:
    return np.maximum(z, 0)


def _gelu(z: Array) -> Array:
    from scipy.special import ndtr

    return z * ndtr(z)


class Activation(NamedTuple):
    """What is known of an activation.

    function: phi on an array. The Gauss-net's is applied to z - C(x, x).
    pair_moment: its closed form, if there is one.
    largest_variance: of z, for quadrature and sampling.
    is_known: False for a user's function, which may have a kink anywhere, or grow fast.
    """

    name: str
    function: Curve
    pair_moment: Callable[..., Real] | None = None
    largest_variance: float = STEP_LIKE
    is_known: bool = True


ACTIVATIONS = {
    "gauss": Activation("gauss", np.exp, gauss_pair_moment, largest_variance=math.inf),
    "erf": Activation("erf", _erf, erf_pair_moment),
    "relu": Activation("relu", _relu, relu_pair_moment, largest_variance=math.inf),
    "tanh": Activation("tanh", np.tanh),
    "gelu": Activation("gelu", _gelu),
}


def activation_of(net: str | Curve) -> Activation:
    """The activation of this name, or that of a user's function of an array or of one float."""
    if isinstance(net, str) and net in ACTIVATIONS:
        return ACTIVATIONS[net]
    if not callable(net):
        names = ", ".join(ACTIVATIONS)
        raise ValueError(f"net = {net!r:.60} is unknown; use one of {names}, or a function")
    return Activation(getattr(net, "__name__", "given"), _OnArrays(net), is_known=False)


class _OnArrays:
    """A user's function, applied to each entry of an array and checked."""

    def __init__(self, function: Curve) -> None:
        self.function = function

    def __call__(self, z: Array) -> Array:
        try:
            phi = np.asarray(self.function(z))
        except (TypeError, ValueError):  # it takes one number at a time, as math.tanh does
            phi = np.vectorize(self.function, otypes=[float])(z)
        if phi.shape != z.shape or np.iscomplexobj(phi) or not np.isfinite(phi).all():
            raise ValueError(
                "the activation must give one finite real number for each z, and does not between "
                f"{z.min():.3g} and {z.max():.3g}; use another function or smaller sigmas"
            )
        return phi.astype(float)
