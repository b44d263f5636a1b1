"""Wetterich flows: section 3 and appendix B of arXiv:2108.01403.

docs/flows.md derives what is computed here. Read the modules in this order:

    series, wetterich, deep_uv                    the equation, and its beta functions
    integrate, schemes                            the truncated flows
    grid, untruncated, convex, zero_dimension     the flow of the whole potential, and its check
    accuracy, trajectory                          `flow`, with its errors
    fixed_series, fixed_potential, fixed_point    `exponents`
"""

from refcft.flows.deep_uv import beta_deep_uv, deep_uv_rates, deep_uv_vertices
from refcft.flows.fixed_point import Exponents, exponents
from refcft.flows.trajectory import SCHEMES, Flow, flow
from refcft.flows.wetterich import (
    ETAS,
    anomalous_dimension,
    ball,
    beta_broken,
    beta_symmetric,
    broken_rates,
    coupling_dimension,
    symmetric_rates,
)
from refcft.flows.zero_dimension import zero_dimension_vertices

__all__ = [
    "ETAS",
    "SCHEMES",
    "Exponents",
    "Flow",
    "anomalous_dimension",
    "ball",
    "beta_broken",
    "beta_deep_uv",
    "beta_symmetric",
    "broken_rates",
    "coupling_dimension",
    "deep_uv_rates",
    "deep_uv_vertices",
    "exponents",
    "flow",
    "symmetric_rates",
    "zero_dimension_vertices",
]
