"""Sampling G4c at the paper's settings, beside a plain vectorised NumPy sampler.

The two networks columns are networks drawn per CPU second. `time to the same error` compares the
default estimator's run with the time that the NumPy sampler would need to reach its standard
error, which follows from that sampler's speed and the exact variance of f^4.
"""

from functools import partial

import numpy as np
from scipy.special import erf

from refcft._base.types import Array
from refcft.nnqft import Network, moments
from refcft.nnqft.experiments import usual_points
from validation.bench import cpu_seconds

NEURONS = 10**7  # in each timing of whole networks
BAGS = 10
SIGMA_B = {"gauss": 1, "erf": 1, "relu": 0}


def numpy_sampler(net: str, x: Array, width: int, networks: int) -> float:
    """The mean of f(x_1)..f(x_4) for sigma_w = 1, as one would write it in a notebook."""
    random, sigma_b, total = np.random.default_rng(0), SIGMA_B[net], 0.0
    count = 10**5 // width
    for _ in range(networks // count):
        w, b, v = random.standard_normal((3, count, width))
        z = w * x[:, None, None] + sigma_b * b
        if net == "gauss":
            phi = np.exp(z - sigma_b**2 - x[:, None, None] ** 2)
        else:
            phi = erf(z) if net == "erf" else np.maximum(z, 0)
        f = (phi * v).sum(axis=2) / np.sqrt(width) + sigma_b * random.standard_normal(count)
        total += f.prod(axis=0).sum()
    return total / networks


def measure() -> dict[str, list]:
    """A row for each net and width."""
    rows = []
    for net in SIGMA_B:
        at = usual_points(Network(net))[:4]
        for width in (10, 100, 1000):
            network, count = Network(net, width, 1, SIGMA_B[net]), NEURONS // width
            plain = partial(
                moments, network, at, "plain", bags=BAGS, networks=count // BAGS, jobs=1
            )
            default = partial(moments, network, at, jobs=1)
            theirs = cpu_seconds(partial(numpy_sampler, net, np.array(at, float), width, count), 2)
            ours = cpu_seconds(plain, 2)
            needed = theirs * (plain().error / default().error) ** 2
            rows.append(
                {
                    "net": net,
                    "width": width,
                    "NumPy, networks/s": count / theirs,
                    "plain, networks/s": count / ours,
                    "plain is faster by": theirs / ours,
                    "default, time to the same error": cpu_seconds(default) / needed,
                }
            )
    return {name: [row[name] for row in rows] for name in rows[0]}
