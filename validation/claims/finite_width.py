"""arXiv:2108.01403, sections 2 and 4 and appendix A: networks of finite width."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from refcft import nnqft
from refcft._base import files
from refcft._base.streams import stream
from refcft._base.types import Array, Estimate
from refcft.nnqft import Moment, Network
from refcft.nnqft.characteristic import FALSE_ALARM_RATE, largest_discrepancy, probes_of
from refcft.nnqft.correlators import Correlators
from refcft.nnqft.estimators import importance_polynomial, plain_polynomial, true_deviation
from refcft.nnqft.experiments import Tables
from refcft.nnqft.networks import PAPER_POINTS, read_points
from refcft.nnqft.sampling import Sampler
from refcft.plots import moments as plots
from refcft.plots import png
from refcft.plots.moments import rows_where
from validation.claims import CONCLUSION, NUMBER, Claim

AUTHORS = files.read_json(files.DATA / "published" / "nnqft_authors.json")
PULL = 4  # the most that passes. A pull is the distance from the exact value, in standard errors
FOUR_ERRORS = "4 standard errors, exceeded by chance once in 16,000"
SEEDS = 200


def claims() -> Iterator[Claim]:
    """The rows."""
    yield from _authors_code()
    yield _kernel()
    by_width = {width: _whole_networks(width) for width in (1, 2, 4)}
    yield _width_scaling(4, by_width)
    yield _width_scaling(6, by_width)
    tables = nnqft.appendix(Network(), jobs=1)
    yield _deviations(tables)
    yield from _couplings(tables)
    yield _translation()
    yield _power_law(tables, "u4", output=-3, canonical=3)
    yield _power_law(tables, "u6", output=-5, canonical=4)
    yield _alpha(tables)
    yield from _error_bars()
    yield from _samples()


def _pull(result: Moment) -> float:
    return abs(result.estimate - result.exact) / result.error


def _slope(x: ArrayLike, y: ArrayLike, error: ArrayLike) -> Estimate:
    """The weighted slope of log |y| on log x."""
    weights = np.abs(np.divide(y, error))
    fit, covariance = np.polyfit(np.log(x), np.log(np.abs(y)), 1, w=weights, cov="unscaled")
    return Estimate(float(fit[0]), float(np.sqrt(covariance[0, 0])))


def _authors_code() -> Iterator[Claim]:
    def network(row: dict) -> Network:
        return Network(row["net"], 10, row["sigma_w"], row["sigma_b"])

    rows = AUTHORS["kernels"]
    ours = [nnqft.connected(network(row), [row["x"], row["y"]]) for row in rows]
    distance = max(abs(K / row["K"] - 1) for K, row in zip(ours, rows, strict=True))
    yield Claim(
        "II (2.11)",
        "The kernels of the Gauss, erf and ReLU nets are those that the authors' code prints",
        f"{len(rows)} values, in d = 1 to 3",
        f"off by {distance:.0e}",
        "1e-14: the rounding of a float64 formula",
        distance < 1e-14,
        code="refcft/nnqft/activations.py",
        test="test_the_authors_kernels_and_vertex_integrals",
    )

    rows, distance = AUTHORS["vertex_integrals"], 0
    for row in rows:
        J = -nnqft.connected(network(row), row["at"]) / nnqft.coupling(network(row), row["at"])
        distance = max(distance, abs(J / row["J"] - 1))
    yield Claim(
        "II App. A",
        "The vertex integral J that defines u4 is the one that the authors' code prints",
        f"{len(rows)} values",
        f"off by {distance:.0e}",
        "1.5e-8: the default tolerance of a SciPy quadrature",
        distance < 1.5e-8,
        code="refcft/nnqft/vertices.py",
        test="test_the_authors_kernels_and_vertex_integrals",
    )


def _kernel() -> Claim:
    runs = []
    for net, sigma_b in ("gauss", 1), ("erf", 1), ("relu", 0):
        for width, count in (2, 50_000), (100, 3000):
            network = Network(net, width, 1, sigma_b)
            run = nnqft.moments(network, [0.2, 1], "plain", networks=count, seed=width, jobs=1)
            runs.append(run)
    worst = max(map(_pull, runs))
    precision = max(run.error / run.exact for run in runs)
    return Claim(
        "II 2.1.2",
        "The two-point function is the kernel at widths 2 and 100, for three kinds of net",
        "G2 = K at every width",
        f"whole networks agree within {worst:.1f} errors, of at most {precision:.1%}",
        FOUR_ERRORS,
        worst < PULL,
        code="refcft/nnqft/correlators.py",
        test="test_whole_networks_agree_with_the_exact_mean_and_variance",
    )


def _whole_networks(width: int) -> dict[int, Moment]:
    """G4c and G6c from one sample of whole Gauss-nets, with their true errors."""
    network, points = Network("gauss", width, 1, "1/3"), read_points(PAPER_POINTS)
    correlators, sampler = Correlators(network, points), Sampler(width, networks=300_000, jobs=1)
    all_legs = [tuple(range(4)), tuple(range(6))]
    polynomials = [plain_polynomial(correlators, {legs: 1}) for legs in all_legs]
    estimates = sampler.plain(network, points, polynomials)
    results = {}
    for legs, polynomial, estimate in zip(all_legs, polynomials, estimates, strict=True):
        error = true_deviation(correlators, polynomial) / math.sqrt(sampler.bags * sampler.networks)
        results[len(legs)] = Moment(float(correlators.connected(legs)), 0, estimate.value, error)
    return results


def _width_scaling(n: int, by_width: dict[int, dict[int, Moment]]) -> Claim:
    """From whole networks, since the other estimator has the power of N built in."""
    widths, power = list(by_width), 1 - n // 2
    runs = [by_width[width][n] for width in widths]
    slope = _slope(widths, [run.estimate for run in runs], [run.error for run in runs])
    worst = max(map(_pull, runs))
    return Claim(
        "II (2.27)",
        f"The connected {n}-point function falls as N^{power}",
        str(power),
        f"{slope.value:.2f} +- {slope.error:.2f} from whole Gauss-nets of widths 1, 2 and 4, each "
        f"within {worst:.1f} errors of the exact value; sigma_b = 1/3, to keep the tails light",
        f"{FOUR_ERRORS}, and less than 1/2",
        worst < PULL and abs(slope.value - power) < PULL * slope.error < 0.5,
        headline="Connected four-point functions fall as 1/N" if n == 4 else "",
        code="refcft/nnqft/correlators.py",
        test="test_whole_networks_agree_with_the_exact_mean_and_variance",
    )


def _deviations(tables: Tables) -> Claim:
    m2, m4, m6 = (rows_where(tables["deviations"], "n", n) for n in (2, 4, 6))
    have_fallen = all(m["signal"][-1] < m["signal"][0] / 10 for m in (m4, m6))
    return Claim(
        "II Figs. 10, 11",
        "m4 and m6 are far smaller at width 1000 than at 2, and m2 stays below its background",
        "figures only",
        f"from width 2 to 1000, m4 goes from {m4['signal'][0]:.2g} to {m4['signal'][-1]:.2g} and "
        f"m6 from {m6['signal'][0]:.2g} to {m6['signal'][-1]:.2g}; m2 is at most "
        f"{max(m2['signal'] / m2['background']):.2f} of its background",
        "a fall by 10 or more; the background is 5.4 standard errors",
        have_fallen and all(m2["signal"] < m2["background"]),
        hindsight=True,
        code="refcft/nnqft/experiments.py",
        test="test_mean_deviations",
        figure=png(plots.deviations(tables["multisets"], tables["deviations"])),
        title="How far a Gauss-net is from a Gaussian field",
        caption="m_n = G / G0 - 1 against the width, on each set of points (above) and its mean "
        "size (below), from 30 bags of 1,000 networks. The samples of m6 lie far below the exact "
        "curve, since they miss the rare networks that make up most of it.",
    )


def _couplings(tables: Tables) -> Iterator[Claim]:
    at_width_10 = rows_where(tables["couplings"], "width", 10)
    rows = zip(at_width_10["exact"], at_width_10["estimate"], at_width_10["error"], strict=True)
    u4, u6 = (Moment(exact, 0, estimate, error) for exact, estimate, error in rows)
    variation = at_width_10["spread"][0] / abs(u4.exact)
    yield Claim(
        "II Fig. 12",
        "u4 is negative, and nearly constant over the 126 sets of points",
        "u4 < 0",
        f"{u4.exact:.4f} at width 10, sampled {u4.estimate:.4f} +- {u4.error:.4f}; "
        f"it varies by {variation:.1e}",
        f"{FOUR_ERRORS}; constant to 1%, which is what a figure shows",
        bool(u4.exact < 0 and _pull(u4) < PULL and variation < 0.01),
        headline="The quartic coupling of a Gauss-net is negative",
        code="refcft/nnqft/couplings.py",
        test="test_couplings_on_the_papers_points",
        figure=png(plots.couplings(tables["couplings"])),
        title="The couplings against the width",
        caption="The mean u4 and u6 on the paper's points. Importance sampling lies on the exact "
        "line. Whole networks, which the paper samples, miss it by more than their bags' errors.",
    )

    below, above = (nnqft.canonical_couplings(1, 10, 1, sigma_b)[2] for sigma_b in (0.598, 0.599))
    yield Claim(
        "II App. A",
        "The network's u6 is positive, as a stable sextic action needs",
        "u6 > 0: assumed and not measured; the authors' code sets it to 50",
        f"{u6.exact:.0f} at width 10, sampled {u6.estimate:.0f} +- {u6.error:.0f}",
        "the sign",
        bool(u6.exact > 0),
        finding="The assumption fails at the paper's sigma_b = 1; u6 is positive only below 0.599",
        confirmed=bool(u6.exact < 0 and _pull(u6) < PULL and below > 0 > above),
        fault=CONCLUSION,
        headline="u6 > 0, which the paper assumes and its code sets by hand",
        code="refcft/nnqft/couplings.py",
        test="test_where_u6_changes_sign",
    )


def _translation() -> Claim:
    here = PAPER_POINTS[:4]
    there = [x + 1 for x in here]
    ratio = nnqft.coupling(Network(), there) / nnqft.coupling(Network(), here)
    near, far = (nnqft.moments(Network(), at, jobs=1) for at in (here, there))
    sampled = far.estimate / near.estimate
    noise = ratio * (near.error / near.exact + far.error / far.exact)
    return Claim(
        "II (2.29), App. A",
        "The Gauss-net's u4 stays the same when all the points are moved",
        "a local, translation-invariant interaction",
        f"moving the points by 1 multiplies u4 by {ratio:.2f}; sampled, {sampled:.2f}",
        "1%, as for its constancy on the paper's points",
        abs(ratio - 1) < 0.01,
        finding="Only the kernel is invariant; u4 looks constant because the points are close",
        confirmed=abs(sampled - ratio) < PULL * noise,
        fault=CONCLUSION,
        code="refcft/nnqft/couplings.py",
        test="test_couplings_on_the_papers_points",
    )


def _power_law(tables: Tables, name: str, output: int, canonical: int) -> Claim:
    rows = rows_where(tables["active"], "coupling", name)
    rows = {key: column[rows["sigma_w"] <= 10] for key, column in rows.items()}
    of_output, of_canonical = (
        _slope(rows["sigma_w"], rows["estimate"] * factor, rows["error"] * factor).value
        for factor in (1, rows["to_canonical"])
    )
    claim = Claim(
        "II (4.14)",
        f"{name} is a power of sigma_w, given by its canonical dimension",
        f"{canonical} for the canonical field in d = 1, hence {output} for the output",
        f"{of_canonical:.4f} and {of_output:.4f}, sampled for sigma_w from 1 to 10",
        "0.01: the corrections are of order (sigma_w x)^2, and sigma_w |x| <= 0.1",
        max(abs(of_output - output), abs(of_canonical - canonical)) < 0.01,
        code="refcft/nnqft/active.py",
        test="test_range_of_the_power_law",
    )
    if name != "u4":
        return claim
    reach = tables["power_law"]["largest_sigma_w"][0]
    return replace(
        claim,
        ours=f"{claim.ours}; the law holds to 1% up to sigma_w = {reach:.1f}",
        headline="The active RG: u4 is a power of sigma_w",
        figure=png(plots.active(tables["active"])),
        title="The active renormalisation group",
        caption="The mean couplings against sigma_w, for the output and for the field with a unit "
        "kinetic term. They leave their power laws once the points span a correlation length.",
    )


def _alpha(tables: Tables) -> Claim:
    widths, g4, alpha = (np.array(tables["alpha"][key]) for key in ("width", "g4", "alpha"))
    return Claim(
        "II (4.10)",
        "The regulator's alpha rises as the width falls",
        "rises from 1, up to a pole",
        ", ".join(f"{alpha[widths == N][0]:.3f} at width {N}" for N in (1000, 100, 10)),
        "the direction",
        bool(np.all(np.diff(alpha) < 0)),
        finding="That needs g4 > 0; the Gauss-net has g4 < 0, so alpha falls and meets no pole",
        confirmed=bool(np.all(g4 < 0) and np.all(np.diff(alpha) > 0)),
        fault=CONCLUSION,
        code="refcft/nnqft/active.py",
        test="test_alpha_solves_the_flow_of_the_two_point_function",
    )


def _error_bars() -> Iterator[Claim]:
    network, points = Network(), read_points(PAPER_POINTS[:4])
    correlators = Correlators(network, points)
    legs = correlators.each_point_once
    truth = float(correlators.connected(legs))

    def coverage_and_median(run: Callable[[int], list[Estimate]]) -> tuple[float, float]:
        value, error = np.transpose([run(seed)[0] for seed in range(SEEDS)])
        return float(np.mean(abs(value - truth) < 2 * error)), float(np.median(value) / truth)

    in_g = [importance_polynomial(correlators, {legs: 1})]
    in_f = [plain_polynomial(correlators, {legs: 1})]
    ours = coverage_and_median(
        lambda seed: Sampler(seed, neurons=30_000, jobs=1).importance(network, points, in_g)
    )
    plain = coverage_and_median(lambda seed: Sampler(seed, jobs=1).plain(network, points, in_f))
    tolerance = f"90% or more: 95% less three binomial errors over {SEEDS} seeds"
    text = "two errors cover it in {:.0%} of runs; the median is {:.3f} of it"
    yield Claim(
        "ours",
        "Importance sampling finds the exact G4c within its stated error",
        "95%",
        f"30,000 neurons: {text.format(*ours)}",
        tolerance,
        ours[0] >= 0.9,
        code="refcft/nnqft/draws.py",
        test="test_two_errors_cover_the_exact_value",
    )
    yield Claim(
        "II App. A",
        "Bags of whole networks measure G4c and its fluctuation at the paper's settings",
        "the spread over bags, with no stated coverage",
        f"30 bags of 1,000 at width 10: {text.format(*plain)}",
        tolerance,
        plain[0] >= 0.9,
        finding="activations are log-normal, so networks too rare to be drawn dominate the mean",
        confirmed=plain[1] < 0.8 and ours[0] >= 0.9,
        fault=NUMBER,
        code="refcft/nnqft/sampling.py",
        test="test_exact_variance_of_the_plain_estimator",
    )


def _gauss_net_outputs(x: Array, sigma_w: float, count: int, seed: int) -> Array:
    """Gauss-nets of width 10 with sigma_b = 1, drawn as a user would, with none of our sampler."""
    random = stream(seed)
    w, b, v = random.standard_normal((3, count, 10))
    phi = np.exp(np.multiply.outer(sigma_w * x, w) + b - 1 - (sigma_w * x[:, None, None]) ** 2)
    return (sigma_w * np.sum(v * phi, axis=2) / np.sqrt(10) + random.standard_normal(count)).T


def _samples() -> Iterator[Claim]:
    at = PAPER_POINTS[:4]
    x, probes = np.array(at, dtype=float), probes_of(Correlators(Network(), read_points(at)))

    def size(sigma_w: float, count: int, seed: int) -> float:
        return largest_discrepancy(probes, _gauss_net_outputs(x, sigma_w, count, seed)).size

    sizes = np.array([size(1, 5000, seed) for seed in range(SEEDS)])
    failures = int(np.sum(sizes > 1))
    yield Claim(
        "ours",
        "True samples of the paper's heavy-tailed net pass the test of --samples at its rate",
        f"at most {FALSE_ALARM_RATE} fail",
        f"{failures} of {SEEDS} samples of 5,000 networks fail; the worst strays by "
        f"{sizes.max():.2f} of what is allowed",
        "at most 1: at the stated rate, two or more fail once in 57 runs",
        failures <= 1,
        code="refcft/nnqft/characteristic.py",
        test="test_true_samples_pass_however_heavy_their_tails",
    )
    low, high = size(0.9, 200_000, 0), size(1.1, 200_000, 1)
    yield Claim(
        "ours",
        "That test rejects 200,000 networks whose sigma_w is 10% too small or too large",
        "rejected",
        f"they stray by {low:.1f} and {high:.1f} times what is allowed",
        "above 1",
        min(low, high) > 1,
        code="refcft/nnqft/characteristic.py",
        test="test_wrong_samples_fail",
    )
