"""Whether the z of a table were chosen as they stand, or were rounded when they were printed.

A z printed as 0.233 may stand for 7/30, and then G is rightly not G(0.233). But if the same were
allowed to z = 0.1, 0.2, ..., almost any G would pass. The column as a whole tells which it is.
"""

import numpy as np

from refcft._base.types import Array

FEWEST_EVEN = 8  # fewer rows than these can be evenly spaced, or nearly so, by chance
FLOAT_NOISE = 1e-13  # what adding up a step in float64 may leave


def z_uncertainty(z: Array, rounding: Array) -> Array:
    """How far each true point may be from z, given half a unit of its last printed digit.

    >>> half_units = np.full(3, 5e-4)
    >>> bool(z_uncertainty(np.array([0.001, 0.25, 0.999]), half_units).max() < 1e-15)
    True
    >>> z_uncertainty(np.array([0.1, 0.233, 0.367]), half_units).tolist()
    [0.0005, 0.0005, 0.0005]
    """
    last_bit = np.spacing(z)
    return last_bit if _is_exact(np.unique(z), rounding.max()) else np.maximum(rounding, last_bit)


def _is_exact(z: Array, rounding: float) -> bool:
    if len(z) >= FEWEST_EVEN:
        even, step = np.linspace(z[0], z[-1], len(z), retstep=True)
        distance = abs(z - even).max()
        if distance <= FLOAT_NOISE and _is_multiple(z[0], step / 2):
            return True  # k / N, or (k + 1/2) / N
        if FLOAT_NOISE < distance <= 2 * rounding:
            return False  # an even grid, which the printing has made uneven
    return _is_round(z)


def _is_round(z: Array) -> bool:
    """Whether a person might have typed each z: 0.3, 0.125, 0.0625 or 0.9995, but not 0.233."""
    distance = np.maximum(abs(z - np.round(z)), FLOAT_NOISE)  # from the nearest integer
    first_digit = 10 ** np.floor(np.log10(distance))
    is_typed = _is_multiple(z, 0.005) | _is_multiple(z, 2.0**-10)
    return bool(np.all(is_typed | _is_multiple(distance, first_digit / 2)))


def _is_multiple(x: Array, unit: Array | float) -> Array:
    return abs(x - np.round(x / unit) * unit) <= np.minimum(FLOAT_NOISE, unit / 1000)
