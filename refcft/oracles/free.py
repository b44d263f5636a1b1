"""Generalised free fields, (5.2) and (12.5): the three Wick contractions."""

from refcft._base.precision import Context, Real


def boson(m: Context, z: Real, delta: Real) -> Real:
    return 1 + abs(z) ** (2 * delta) + abs(z / (1 - z)) ** (2 * delta)


def fermion(m: Context, z: Real, delta: Real) -> Real:
    return 1 - z ** (2 * delta) + (z / (1 - z)) ** (2 * delta)
