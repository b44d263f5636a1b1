"""The few type names that every part of the package shares."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Array = np.ndarray
Curve = Callable[[Array], Array]  # a function that takes an array of points


class Estimate(NamedTuple):
    """A value and its estimated error.

    >>> value, error = Estimate(1.5, 0.25)
    >>> value + error
    1.75
    """

    value: float
    error: float
