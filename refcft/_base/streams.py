"""The random numbers of every computation that takes a seed."""

import numpy as np

MAX_SEED = 2**63 - 1


def stream(seed: int, *index: int) -> np.random.RandomState:
    """An independent stream that depends on the seed and the index alone.

    NumPy keeps PCG64's integers and RandomState's methods fixed between releases. It makes no
    such promise for Generator.
    """
    return np.random.RandomState(np.random.PCG64(np.random.SeedSequence(seed, spawn_key=index)))
