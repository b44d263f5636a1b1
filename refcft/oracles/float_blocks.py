"""Conformal blocks in float64, on whole arrays at once: for the solvers, which need many."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from refcft._base.inputs import Number, rounded
from refcft._base.types import Array
from refcft.oracles import radial
from refcft.oracles.blocks import read_operator, rho

STEP = 0.25  # in log s. The trapezoidal rule's error is about exp(-pi^2 / STEP) = 1e-17.
LARGEST_S = 40  # beyond it, the weight exp(-s) is below 1e-17
RECURSION_DIGITS = 50  # the recursion loses digits near a pole, and in many dimensions
BATCH = 2000  # points that are summed together, so that memory stays small


def sl2_blocks(z: ArrayLike, h: ArrayLike, scaled: bool = False) -> Array:
    """k_h(z) = z^h 2F1(h, h; 2h; z) for every z and every h, of shape z.shape + h.shape.

    z: real in [0, 1), or complex and off the cut z >= 1. The result is complex if z is.
    h: not negative. k_0 is 1.
    scaled: give k_h / 4^h, which never overflows.

    The relative error is about 1e-15 (1 + h). SciPy's hyp2f1 is wrong at large h, so we use

        k_h(z) = (4 rho)^h 2F1(1/2, h; h + 1/2; rho^2).

    >>> sl2_blocks([0.5, 0.75], [0, 1]).round(6).tolist()  # k_1 is -log(1 - z)
    [[1.0, 0.693147], [1.0, 1.386294]]
    """
    z, h = _cross_ratios(z), np.asarray(h, dtype=float)
    if not np.all((h >= 0) & (h < np.inf)):
        raise ValueError(f"an SL(2) block needs a finite h >= 0, not {h.min()}; use a power of z")
    if not np.iscomplexobj(z) and np.any(z < 0):
        raise ValueError(f"z = {z.min()} is on the cut of z^h; use a complex z")

    column, row = z.reshape(-1, 1), h.reshape(-1)
    base = rho(np, column) if scaled else 4 * rho(np, column)
    with np.errstate(over="ignore", under="ignore", invalid="ignore"):  # see the test below
        blocks = abs(base) ** row * _hypergeometric(column, row)
        if np.iscomplexobj(z):
            blocks *= np.exp(1j * np.angle(base) * row)
    if not np.isfinite(blocks).all():
        raise ArithmeticError(f"an SL(2) block with h = {h.max():g} overflows; use scaled=True")
    return blocks.reshape(z.shape + h.shape)


def whole_block(
    z: ArrayLike, zbar: ArrayLike, dimension: Number, spin: Number, dim: Number
) -> Array:
    """The block in `dim` dimensions, which tends to z^dimension on the diagonal.

    z, zbar: arrays that broadcast together, real or complex, off the cut z >= 1. The result has
        their shape. It is real if rho rhobar > 0 and each pair is real or conjugate.

    The error is below 1e-14 (1 + dimension) of the block on the diagonal at the same |rho|. The
    work grows toward the cut, to 0.1 s at z = 0.999. Beyond z = 0.9999 or so, and sooner in many
    dimensions, it raises ArithmeticError.

    >>> whole_block([0.5, 0.5 + 0.4j], [0.5, 0.5 - 0.4j], 2, 0, 2).round(6).tolist()
    [0.480453, 0.654012]
    """
    exact_dimension, spin, exact_dim = read_operator(dimension, spin, dim)
    z, zbar = np.broadcast_arrays(_cross_ratios(z), _cross_ratios(zbar))
    first, second = rho(np, z.ravel()), rho(np, zbar.ravel())
    size = np.maximum(abs(first), abs(second))
    if radial.last_level(size.max(initial=0), exact_dim, digits=16) > radial.MAX_LEVEL:
        raise ArithmeticError(
            f"a whole block converges too slowly at |rho| = {size.max():.6g}; "
            "keep the points farther from z >= 1"
        )

    x, r2 = (first + second) / 2, first * second
    is_physical = (z == zbar.conj()) | ((z.imag == 0) & (zbar.imag == 0))
    if is_physical.all() and np.all(r2.real >= 0):
        x, r2 = x.real, r2.real

    labels = _decimal(exact_dimension), spin, _decimal(exact_dim)
    total = np.empty_like(x)
    order = np.argsort(size)  # so that only the batches near z = 1 need many levels
    with np.errstate(all="ignore"):  # see the test below
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            largest = float(size[batch].max())
            total[batch] = radial.series(x[batch], r2[batch], largest, *labels, RECURSION_DIGITS)
        blocks = (16 * r2) ** float((exact_dimension - spin) / 2) * (4.0**spin * total)
    if not np.isfinite(blocks).all():
        raise ArithmeticError(f"the block of dimension {dimension} does not fit a float64")
    return blocks.reshape(z.shape)


def _decimal(number: Fraction) -> Decimal:
    return Decimal(rounded(number, RECURSION_DIGITS))


def _cross_ratios(values: ArrayLike) -> Array:
    """An array of floats or of complex numbers, none of which is on the cut."""
    z = np.asarray(values)
    z = z.astype(complex if np.iscomplexobj(z) else float)
    bad = ~np.isfinite(z) | ((z.imag == 0) & (z.real >= 1))
    if bad.any():
        raise ValueError(f"z = {z[bad][0]} is not finite or is on the cut z >= 1; leave it out")
    return z


def _hypergeometric(z: Array, h: Array) -> Array:
    """F = 2F1(1/2, h; h + 1/2; x) at x = rho^2, for a column of z and a row of h.

    Put t = exp(-s) in Euler's integral, and take out its value at x = 0. This leaves

        F = 1 + h / (h + 1/2) * mean of x / (w + sqrt(w)),      w = 1 - x exp(-s),

    where the mean is over s > 0, with the weight exp(-(h + 1) s) / sqrt(1 - exp(-s)). The weight
    knows nothing of z, and w nothing of h, so one matrix product does every integral.
    """
    x, root = rho(np, z) ** 2, np.sqrt(1 - z)
    one_minus_x = 4 * root / (1 + root) ** 2  # with no cancellation near z = 1
    s, ds = _nodes(min(abs(one_minus_x).min(initial=1), 1 / (1 + h.max(initial=0))))

    one_minus_t = -np.expm1(-s)
    weights = np.exp(-np.outer(s, h + 1)) * (ds / np.sqrt(one_minus_t))[:, None]
    weights *= h / (h + 0.5) / weights.sum(axis=0)
    w = one_minus_x + x * one_minus_t
    return 1 + (x / (w + np.sqrt(w))) @ weights


def _nodes(smallest_feature: float) -> tuple[Array, Array]:
    """Nodes s > 0 and their weights, up to a factor.

    They are evenly spaced in log s. Well below the smallest feature of the integrand they thin out
    doubly exponentially, which takes care of the singularity 1 / sqrt(s).
    """
    bend = smallest_feature / 20
    u = np.arange(-4.5, math.log(LARGEST_S / bend) + STEP, STEP)
    s = bend * np.exp(u - np.exp(-u))
    return s, s * (1 + np.exp(-u))
