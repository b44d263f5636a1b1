"""The numerical experiments of arXiv:2108.01403, appendix A and section 4, as tables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from statistics import fmean, pstdev
from typing import Any

import numpy as np

from refcft._base.inputs import Number
from refcft.nnqft import wick
from refcft.nnqft.active import (
    NEEDS,
    dimensionless_couplings,
    has_power_law,
    power_law_range,
    regulator_alpha,
)
from refcft.nnqft.couplings import Couplings
from refcft.nnqft.estimators import importance_polynomial, plain_polynomial
from refcft.nnqft.exact import ORDERS, Exact
from refcft.nnqft.networks import Network, Points, read_points
from refcft.nnqft.origin import field_strength, origin_couplings, to_float
from refcft.nnqft.sampling import MAX_GAUSS_EXPONENT, Sampler

Table = dict[str, list[Any]]  # named columns

WIDTHS = (2, 3, 4, 5, 10, 20, 50, 100, 500, 1000)
SIGMAS = (1, 2, 5, 10, 20, 30, 50, 70, 100)
NEURONS = 2**18  # for each row: a mean over hundreds of multisets needs fewer than one function
# The Gauss-net's settings are the paper's. The others are those of the code of arXiv:2008.08601.
POINTS = {
    "gauss": [Fraction(k, 500) for k in range(-5, 6, 2)],
    "erf": [Fraction(k, 5) for k in range(-5, 6, 2)],
    "relu": [Fraction(k, 5) for k in range(1, 7)],
}
SIGMA_B = {"gauss": 1, "erf": 1, "relu": 0}


def _sorted_columns(rows: Iterable[dict[str, Any]]) -> Table:
    """Rows, grouped by their first entry, as columns."""
    listed = sorted(rows, key=lambda row: next(iter(row.values())))
    return {name: [row[name] for row in listed] for name in listed[0]}


def _deviations(exact: Exact, widths: Sequence[int], sampler: Sampler) -> dict[str, Table]:
    """m_n = (G - G0) / G0 on each multiset (figure 10), and its mean size (figure 11).

    The background is the paper's: the standard deviation of m_n over bags, averaged over multisets.
    """
    blocks = [block for n in ORDERS for block in wick.multisets(len(exact.points), n)]
    free = wick.wick_sum(exact.connected)
    polynomials = [{block: float(1 / free(block)), (): -1} for block in blocks]
    order = np.array([len(block) for block in blocks])
    each, means = [], []
    for width in widths:
        full = wick.moments_from(partial(exact.connected, width=width))
        true = np.array([to_float(full(block) / free(block) - 1, "m_n") for block in blocks])
        plain, error = sampler.plain(replace(exact.network, width=width), exact.points, polynomials)
        each += [
            {"n": len(block), "width": width, "points": "".join(map(str, block))}
            | {"exact": float(true[i]), "plain": float(plain[i])}
            for i, block in enumerate(blocks)
        ]
        sizes = {"exact": true, "signal": plain, "background": error * np.sqrt(sampler.bags - 1)}
        means += [
            {"n": n, "width": width} | {key: fmean(abs(m[order == n])) for key, m in sizes.items()}
            for n in ORDERS
        ]
    return {"multisets": _sorted_columns(each), "deviations": _sorted_columns(means)}


def _sampled_couplings(table: Couplings, widths: Sequence[int], sampler: Sampler) -> list[dict]:
    """Rows of the mean u4 and u6. `table` is for width 1, since N enters only as a power."""
    exact, weights = table.exact, [table.weights(4), table.weights(6)]
    sums = [importance_polynomial(exact, each) for each in weights]
    estimate, error = table.from_sums(sampler.importance(exact.network, exact.points, sums))
    sums = [plain_polynomial(exact, each) for each in weights]
    rows = []
    for width in widths:
        network = replace(exact.network, width=width)
        plain, bag_error = table.from_sums(sampler.plain(network, exact.points, sums))
        for i, n in enumerate((4, 6)):
            power = width ** (n // 2 - 1)
            rows.append(
                {"coupling": f"u{n}", "width": width, "sigma_w": float(network.sigma_w)}
                | {"exact": fmean(table.all(n)) / power, "spread": pstdev(table.all(n)) / power}
                | {"estimate": float(estimate[i]) / power, "error": float(error[i]) / power}
                | {"plain": float(plain[i]), "bag_error": float(bag_error[i])}
            )
    return rows


def _active(network: Network, points: Points, sigmas: Iterable[Number], sampler: Sampler) -> Table:
    """The Gauss-net's mean u4 and u6 against sigma_w (figures 8, 9 and 13).

    `law` is the pure power. Any coupling or error times `to_canonical` is that of sqrt(Z0) f.
    """
    rows = []
    for sigma_w in sigmas:
        moved = replace(network, sigma_w=sigma_w)
        table = Couplings(Exact(replace(moved, width=1), points))
        m, dim = table.exact.m, len(points[0])
        z0, laws = field_strength(m, moved, dim), origin_couplings(m, moved, dim)
        pair = _sampled_couplings(table, [network.width], sampler)
        for row, law, power in zip(pair, laws, (2, 3), strict=True):
            canonical = {
                "to_canonical": float(z0**-power),
                "canonical": float(row["exact"] / z0**power),
            }
            rows.append(row | {"law": float(law)} | canonical)
    return _sorted_columns(rows)


def appendix(
    network: Network,
    widths: Iterable[Number] = WIDTHS,
    sigmas: Iterable[Number] | None = None,
    cutoff: Number | None = None,
    **sampling: Any,
) -> dict[str, Table]:
    """The paper's tables on its six points, with the exact values beside the sampled ones.

    Couplings of the erf and ReLU nets are given only with a cutoff. The active RG is given for
    the Gauss-net over all space, at the network's own width and each sigma_w in `sigmas`.
    `sampling` is as in `moments`.
    """
    sampling.setdefault("neurons", NEURONS)
    sampler, points = Sampler(**sampling), read_points(POINTS[network.net])
    listed = sorted({replace(network, width=width).width for width in widths})
    if not listed:
        raise ValueError("widths is empty; give at least one")
    sampler.count_plain(max(*listed, network.width))
    active = has_power_law(network) and cutoff is None
    if sigmas is not None and not active:
        raise ValueError(f"sigmas needs {NEEDS} and no cutoff; leave it out")
    scan = sorted({replace(network, sigma_w=sigma_w).sigma_w for sigma_w in sigmas or SIGMAS})
    if active:  # before any sampling
        largest = replace(network, sigma_w=scan[-1])
        largest.limit_variance(largest.directions(points), MAX_GAUSS_EXPONENT / max(ORDERS))

    exact, tables = Exact(replace(network, width=1), points), {}
    if network.net == "gauss" or cutoff is not None:
        rows = _sampled_couplings(Couplings(exact, cutoff), listed, sampler)
        tables["couplings"] = _sorted_columns(rows)
    if active:
        tables["active"] = _active(network, points, scan, sampler)
        tables["power_law"] = _sorted_columns(
            {"tolerance": t, "largest_sigma_w": power_law_range(network, points, t)}
            for t in (0.01, 0.1)
        )
        g4 = [dimensionless_couplings(1, width, network.sigma_b)[0] for width in listed]
        tables["alpha"] = {"width": listed, "g4": g4, "alpha": [regulator_alpha(1, g) for g in g4]}
    return _deviations(exact, listed, sampler) | tables
