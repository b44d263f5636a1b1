"""The numerical experiments of arXiv:2108.01403, appendix A and section 4, as tables."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from statistics import fmean

import numpy as np

from refcft._base.files import Json
from refcft._base.inputs import Number
from refcft._base.types import Estimate
from refcft.nnqft import active, wick
from refcft.nnqft.correlators import ORDERS, Correlators, power_of_width, to_float
from refcft.nnqft.couplings import TreeMatching, has_couplings
from refcft.nnqft.draws import MAX_GAUSS_EXPONENT
from refcft.nnqft.estimators import importance_polynomial, plain_polynomial
from refcft.nnqft.networks import PAPER_POINTS, Network, Point, Points, read_points
from refcft.nnqft.origin import origin_couplings
from refcft.nnqft.passive import to_canonical
from refcft.nnqft.sampling import Sampler
from refcft.nnqft.wick import Correlator, Polynomial

Table = dict[str, list]  # named columns

WIDTHS = (2, 3, 4, 5, 10, 20, 50, 100, 500, 1000)
SIGMAS = (1, 2, 5, 10, 20, 30, 50, 70, 100)  # for the paper's points, whose reach is 0.01
NEURONS = 2**18  # for each row: a mean over hundreds of multisets needs fewer than one function
# The paper uses only the Gauss-net. These are the points of the code of arXiv:2008.08601.
SYMMETRIC_POINTS = [Fraction(k, 5) for k in range(-5, 6, 2)]
POSITIVE_POINTS = [Fraction(k, 5) for k in range(1, 7)]


class Tables(dict[str, Table]):
    """Tables by name. Each maps the name of a column to its list of values."""

    def __repr__(self) -> str:
        lines = []
        for name, columns in self.items():
            rows = len(next(iter(columns.values())))
            lines.append(f"{name}: {rows} rows of {', '.join(columns)}")
        return "\n".join(lines)


def usual_points(network: Network) -> list[Fraction]:
    """The six points that the tables use by default."""
    if network.net == "gauss":
        return PAPER_POINTS
    if network.net == "relu":
        return POSITIVE_POINTS
    return SYMMETRIC_POINTS


def appendix(
    network: Network,
    widths: Iterable[Number] = WIDTHS,
    sigmas: Iterable[Number] | None = None,
    cutoff: Number | None = None,
    *,
    at: Iterable[Point] | None = None,
    seed: Number = 0,
    neurons: Number | None = None,
    bags: Number | None = None,
    networks: Number | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> Tables:
    """The paper's tables by name, with the exact values beside the sampled ones.

    widths: one for each row. The network's own width is that of the active RG.
    sigmas: the sigma_w of the active RG, which is given for the Gauss-net with no cutoff. By
        default they run from 0.01 to 1 over the largest |x| / sqrt(d).
    cutoff: keep the vertices to |y| < cutoff. Other nets than the Gauss-net have no couplings
        without one.
    at: 2 to 8 points, in place of the paper's six.

    The other arguments are those of `moments`.

    >>> tables = appendix(Network("relu"), widths=[2, 10], at=[0.2, 0.7], bags=2, networks=10)
    >>> tables
    multisets: 30 rows of n, width, points, exact, plain
    deviations: 6 rows of n, width, exact, signal, background
    """
    if neurons is not None and not has_couplings(network, cutoff):
        raise ValueError("neurons applies only to the couplings; give a cutoff, or leave it out")
    effort = NEURONS if neurons is None else neurons
    sampler = Sampler(seed, effort, bags, networks, jobs, executor, progress)
    points = read_points(usual_points(network) if at is None else at)
    listed = sorted({network.but(width=width).width for width in widths})
    if not listed:
        raise ValueError("widths is empty; give at least one")
    sampler.count_plain(max(*listed, network.width))
    scan = _scan(network, points, sigmas, cutoff)

    correlators = Correlators(network.but(width=1), points)  # N enters only as a power
    tables = {}
    if has_couplings(network, cutoff):
        rows = _couplings(TreeMatching(correlators, cutoff), listed, sampler)
        tables["couplings"] = _as_table(rows)
    if scan:
        tables["active"] = _active(scan, points, sampler)
        tables["power_law"] = _power_law(network, points)
        tables["alpha"] = _alpha(network, len(points[0]), listed)
    return Tables(_deviations(correlators, listed, sampler) | tables)


def _scan(
    network: Network, points: Points, sigmas: Iterable[Number] | None, cutoff: Number | None
) -> list[Network]:
    """The networks of the active RG, if there is one. Bad ones are refused before any sampling."""
    if cutoff is not None or not active.has_power_law(network, points):
        if sigmas is not None:
            raise ValueError(f"sigmas needs {active.NEEDS}, and no cutoff; leave it out")
        return []
    if sigmas is None:
        unit = Fraction(f"{0.01 / active.reach_of(points):.1g}")
        sigmas = [unit * sigma_w for sigma_w in SIGMAS]
    scan = sorted({network.but(sigma_w=sigma_w) for sigma_w in sigmas}, key=lambda x: x.sigma_w)
    if not scan:
        raise ValueError("sigmas is empty; give at least one")
    scan[-1].limit_variance(scan[-1].directions(points), MAX_GAUSS_EXPONENT / max(ORDERS))
    return scan


def _as_table(rows: Sequence[Json]) -> Table:
    """Rows as columns, grouped by their first entry."""
    names = list(rows[0])
    grouped = sorted(rows, key=lambda row: row[names[0]])
    return {name: [row[name] for row in grouped] for name in names}


def _deviations(
    correlators: Correlators, widths: Sequence[int], sampler: Sampler
) -> dict[str, Table]:
    """m_n = (G - G0) / G0 on each multiset (figure 10), and its mean size (figure 11).

    The background is the paper's: the standard deviation of m_n over bags, averaged over multisets.
    """
    network, points, free = correlators.network, correlators.points, correlators.free()
    all_legs = [legs for n in ORDERS for legs in wick.multisets(len(points), n)]
    if any(free(legs) == 0 for legs in all_legs):
        raise ValueError("G0 vanishes on some of these points, so G / G0 has no value; use others")
    polynomials = [{legs: to_float(1 / free(legs), "1 / G0"), (): -1} for legs in all_legs]
    orders = np.array([len(legs) for legs in all_legs])

    each, means = [], []
    for width in widths:
        full = correlators.full(width)
        exact = np.array([to_float(full(legs) / free(legs) - 1, "m_n") for legs in all_legs])
        plain, errors = np.transpose(sampler.plain(network.but(width=width), points, polynomials))
        for legs, true, sampled in zip(all_legs, exact.tolist(), plain.tolist(), strict=True):
            name = "".join(map(str, legs))
            each.append(dict(n=len(legs), width=width, points=name, exact=true, plain=sampled))

        over_bags = errors * math.sqrt(sampler.bags - 1)
        for n in ORDERS:
            row: Json = {"n": n, "width": width}
            for name, column in ("exact", exact), ("signal", plain), ("background", over_bags):
                row[name] = fmean(abs(column[orders == n]))
            means.append(row)
    return {"multisets": _as_table(each), "deviations": _as_table(means)}


def _deviation_bound(polynomial: Polynomial, full: Correlator) -> float:
    """An upper bound on the standard deviation of a polynomial in f, from single points alone.

    By Hoelder's inequality, the rms of a product of n fields is at most the product of their norms
    E[f^2n]^(1/2n). The bound is close if the points are.
    """
    points = {i for legs in polynomial for i in legs}
    norms = {(i, n): float(full((i,) * 2 * n) ** (0.5 / n)) for i in points for n in ORDERS}
    total = 0.0
    for legs, factor in polynomial.items():
        if legs:
            total += abs(factor) * math.prod(norms[i, len(legs)] for i in legs)
    return total


def _couplings(matching: TreeMatching, widths: Sequence[int], sampler: Sampler) -> list[Json]:
    """A row for the mean u4 and one for u6, at each width. `matching` is for width 1."""
    correlators = matching.correlators
    network, points = correlators.network, correlators.points
    weights = [matching.weights(4), matching.weights(6)]
    in_g = [importance_polynomial(correlators, each) for each in weights]
    in_f = [plain_polynomial(correlators, each) for each in weights]
    importance = matching.from_sums(*sampler.importance(network, points, in_g))
    root_of_count = math.sqrt(sampler.bags * sampler.networks)

    rows = []
    for width in widths:
        from_bags = sampler.plain(network.but(width=width), points, in_f)
        full = correlators.full(width)
        bounded = [
            Estimate(estimate.value, _deviation_bound(polynomial, full) / root_of_count)
            for estimate, polynomial in zip(from_bags, in_f, strict=True)
        ]
        from_bags_alone, plain = matching.from_sums(*from_bags), matching.from_sums(*bounded)
        for i, n in enumerate((4, 6)):
            power = power_of_width(width, n)
            row = {
                "coupling": f"u{n}",
                "width": width,
                "sigma_w": float(network.sigma_w),
                "exact": matching.mean(n) / power,
                "spread": matching.spread(n) / power,
                "estimate": importance[i].value / power,
                "error": importance[i].error / power,
                "plain": plain[i].value,
                "plain_error": plain[i].error,
                "bag_error": from_bags_alone[i].error,
            }
            rows.append(row)
    return rows


def _active(scan: Sequence[Network], points: Points, sampler: Sampler) -> Table:
    """The Gauss-net's mean u4 and u6 against sigma_w (figures 8, 9 and 13).

    `law` is the pure power. Any coupling or error times `to_canonical` is that of sqrt(Z0) f.
    """
    rows, dim = [], len(points[0])
    for network in scan:
        correlators = Correlators(network.but(width=1), points)
        pair = _couplings(TreeMatching(correlators), [network.width], sampler)
        laws = origin_couplings(correlators.m, network, dim)
        for row, law, legs in zip(pair, laws, (4, 6), strict=True):
            row["law"] = float(law)
            row["to_canonical"] = to_canonical(network, dim, legs, 1)
            row["canonical"] = to_canonical(network, dim, legs, row["exact"])
            rows.append(row)
    return _as_table(rows)


def _power_law(network: Network, points: Points) -> Table:
    tolerances = [0.01, 0.1]
    largest = [active.power_law_range(network, points, tolerance) for tolerance in tolerances]
    return {"tolerance": tolerances, "largest_sigma_w": largest}


def _alpha(network: Network, dim: int, widths: list[int]) -> Table:
    g4 = [active.dimensionless_couplings(dim, width, network.sigma_b)[0] for width in widths]
    return {"width": widths, "g4": g4, "alpha": [active.regulator_alpha(dim, g) for g in g4]}
