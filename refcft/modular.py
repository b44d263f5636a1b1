"""The torus and the annulus as correlators on the line: a change of variable.

Let t = Im tau, and let z = lambda(i t) be the modular lambda function. It falls from 1 to 0 as t
grows, with z = 16 exp(-pi t) + ... at large t, and t -> 1/t sends z to 1 - z.

A torus partition function obeys Z(t) = Z(1/t), and grows like exp(pi c t / 6). So

    G(z) = z^(c/4) (256 z (1 - z))^(-c/12) Z(t)

tends to 1 at z = 0, and obeys crossing (1.4) with Delta = c/8. A state of dimension X adds a term
z^(2X) to G. The factor in front of Z has no term of order z, but has one of order z^2, so the gap
is min(2X, 2).

An annulus has only one set of Virasoro generators, so c/2 stands in place of c. Its partition
function Z(t), a sum over boundary states, is not symmetric. But Z(1/t) is a sum over bulk states.
These two channels, open and closed, are a pair of correlators that crossing exchanges. In the
closed one a state of dimension X adds z^X, and the vacuum has an unknown weight.
"""

from fractions import Fraction

import numpy as np

from refcft._base.inputs import Measured, rational
from refcft._base.precision import Context, Real, mp
from refcft._base.types import Array, Curve
from refcft.problem import Anchor, Problem

DIGITS = 40  # to which an anchor is moved to the line: far beyond any accuracy that is claimed
STRESS_TENSOR = Fraction(2)  # the power z^2, which is always there


def cross_ratio(m: Context, t: Real) -> Real:
    """z = lambda(i t) = (theta_2 / theta_3)^4, for t >= 1. `m` may be NumPy or an mpmath context.

    >>> round(float(cross_ratio(np, 1.0)), 14)
    0.5
    """
    digits = 17 if m is np else m.dps
    terms = range(1, 3 + int(digits**0.5))  # the n-th is below exp(-pi n^2)
    nome = m.exp(-m.pi * t)
    theta_3 = 1 + 2 * sum(nome ** (n * n) for n in terms)
    theta_2_series = 1 + sum(nome ** (n * (n + 1)) for n in terms)  # theta_2 / (2 nome^(1/4))
    return 16 * nome * (theta_2_series / theta_3) ** 4


def scale(m: Context, problem: Problem, z: Real) -> Real:
    """Z / G at the cross-ratio z. In terms of Delta it is the same for both shapes.

    >>> torus = Problem(kind="torus", central_charge=12, gap=1)
    >>> round(float(scale(np, torus, 0.5)), 10)
    512.0
    """
    return problem.value(m, "(16 * (1 - z)^(1/2) / z)^(4 * delta / 3)", z)


def im_tau(z: float) -> float:
    """The inverse of `cross_ratio`: t = K(1 - z) / K(z), with K the elliptic integral.

    >>> round(im_tau(0.3), 4)
    1.2109
    """
    m = mp(15)
    return float(m.ellipk(1 - z) / m.ellipk(z))


def to_line(problem: Problem, t: Array) -> tuple[Array, Array]:
    """For each t, the cross-ratio of the larger of t and 1/t, and Z / G there.

    Such a z is at most 1/2, so that 1 - z loses no digits.

    >>> z, _ = to_line(Problem(kind="torus", central_charge=1, gap=1), np.array([0.5, 2.0]))
    >>> z.round(5).tolist()
    [0.02944, 0.02944]
    """
    z = cross_ratio(np, np.maximum(t, 1 / t))
    with np.errstate(over="ignore"):
        factor = scale(np, problem, z)
    if not np.isfinite(factor).all():
        raise ValueError("Z overflows a float64 at some Im tau; use points nearer to 1")
    return z, factor


def from_line(problem: Problem, at: Array, function: Curve) -> Array:
    """Values at a problem's own points, from a function that gives them for `on_line(problem)`.

    The function returns an array whose last two axes are (correlators, points).

    >>> torus = Problem(kind="torus", central_charge=12, gap=1)
    >>> from_line(torus, np.array([1.0]), lambda z: np.ones((1, len(z)))).round(9).tolist()
    [[512.0]]
    """
    if not problem.is_modular:
        return function(at)
    z, factor = to_line(problem, at)
    values = factor * function(z)
    return np.where(at < 1, values[..., ::-1, :], values)  # t -> 1/t exchanges the channels


def on_line(problem: Problem) -> Problem:
    """The four-point problem that a torus or an annulus amounts to. Any other is left as it is.

    >>> on_line(Problem(kind="torus", central_charge=1, gap="1/4"))
    Problem(delta='0.125', gap='0.5')
    """
    if not problem.is_modular:
        return problem
    gap = min(2 * problem.gap, STRESS_TENSOR)
    if problem.closed_gap is None:  # a torus
        anchors = [_moved(problem, anchor) for anchor in problem.anchors]
        return Problem(problem.delta, gap, anchors, no_positivity=problem.no_positivity)

    open_anchors = [_moved(problem, anchor) for anchor in problem.anchors if anchor.at >= 1]
    closed_anchors = [_moved(problem, anchor) for anchor in problem.anchors if anchor.at < 1]
    closed_gap = min(problem.closed_gap, STRESS_TENSOR)
    closed = Problem(problem.delta, closed_gap, closed_anchors, low="0", operators={0: None})
    return Problem(problem.delta, gap, open_anchors, partner=closed)


def _moved(problem: Problem, anchor: Anchor) -> Anchor:
    """An anchor on Z(t) as one on G(z), with z <= 1/2."""
    m = mp(DIGITS)
    z = cross_ratio(m, m.convert(max(anchor.at, 1 / anchor.at)))
    factor = rational(scale(m, problem, z))
    G = Measured(anchor.G.value / factor, anchor.G.uncertainty / factor)
    return Anchor(rational(z), G)
