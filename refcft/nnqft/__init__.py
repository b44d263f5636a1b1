"""Finite-width neural networks as field theories, arXiv:2108.01403.

docs/finite-width.md derives what is computed here. Read the modules in this order:

    networks, activations, wick     the network, and the combinatorics of its correlators
    neuron, orthants, correlators   the exact correlators
    draws, sampling, estimators     Monte Carlo
    vertices, couplings, origin     the couplings u4 and u6
    active, passive                 the two renormalisation groups
    experiments                     the paper's tables
    characteristic, measurement     outputs that were drawn elsewhere
"""

from refcft.nnqft.activations import relu_pair_moment
from refcft.nnqft.active import dimensionless_couplings, power_law_range, regulator_alpha
from refcft.nnqft.correlators import connected, correlator, free_correlator
from refcft.nnqft.couplings import MeanCouplings, coupling, mean_couplings
from refcft.nnqft.estimators import Moment, moments
from refcft.nnqft.experiments import appendix
from refcft.nnqft.measurement import Measurement, measure
from refcft.nnqft.networks import Network
from refcft.nnqft.passive import along_authors_flow, authors_couplings, canonical_couplings

__all__ = [
    "MeanCouplings",
    "Measurement",
    "Moment",
    "Network",
    "along_authors_flow",
    "appendix",
    "authors_couplings",
    "canonical_couplings",
    "connected",
    "correlator",
    "coupling",
    "dimensionless_couplings",
    "free_correlator",
    "mean_couplings",
    "measure",
    "moments",
    "power_law_range",
    "regulator_alpha",
    "relu_pair_moment",
]
