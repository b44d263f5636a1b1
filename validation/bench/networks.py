"""Finite-width networks from Python: other activations, a user's samples, and the tables"""

from collections.abc import Callable
from functools import partial

import numpy as np

from refcft import nnqft
from refcft.nnqft import Network, appendix, mean_couplings, moments
from refcft.nnqft.draws import draw_networks
from refcft.nnqft.networks import read_points
from validation.bench import cpu_seconds

POINTS = [-0.9, -0.4, 0.1, 0.3, 0.6, 0.8]


def measure_samples(rows: int) -> Callable[[], object]:
    """The work of testing so many outputs at six points."""
    network = Network("erf", width=3)
    outputs = draw_networks(network, network.directions(read_points(POINTS)), rows, key=(0,))
    return partial(nnqft.measure, network, POINTS, outputs.T)


def measure() -> dict[str, list]:
    """A row for each piece of work."""
    hard_tanh = Network(lambda z: np.clip(z, -1, 1))
    work: dict[str, Callable[[], object]] = {
        "moments, tanh, 6 points": partial(moments, Network("tanh"), POINTS, jobs=1),
        "moments, gelu, 6 points": partial(moments, Network("gelu"), POINTS, jobs=1),
        "moments, a function with kinks": partial(moments, hard_tanh, POINTS),
        "couplings, tanh, cutoff 5": partial(mean_couplings, Network("tanh"), POINTS, 5),
        "samples, 1e5 rows of 6": measure_samples(10**5),
        "samples, 1e6 rows of 6": measure_samples(10**6),
        "the appendix's tables": partial(appendix, Network(), jobs=1),
    }
    return {"work": list(work), "CPU seconds": [round(cpu_seconds(x), 3) for x in work.values()]}
