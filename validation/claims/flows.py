"""Section 3 and appendix B of arXiv:2108.01403, and outside checks of the same equations."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from refcft import nnqft
from refcft._base import files
from refcft._base.precision import Real, mp
from refcft._base.text import supported
from refcft.flows import (
    ball,
    beta_symmetric,
    coupling_dimension,
    exponents,
    flow,
    zero_dimension_vertices,
)
from refcft.nnqft.experiments import WIDTHS
from refcft.nnqft.networks import PAPER_POINTS
from refcft.plots import png
from refcft.plots.flows import flow_figure, portraits
from validation.claims import CONCLUSION, MISPRINT, NUMBER, Claim

REFERENCE = files.read_json(files.DATA / "reference" / "nnqft_flows.json")
AUTHORS = files.read_json(files.DATA / "published" / "nnqft_authors.json")
FIG_7 = (1, "-0.5", "0.01")
EQUATIONS = "refcft/flows/wetterich.py"


def claims() -> Iterator[Claim]:
    """The rows on the paper, and then the outside checks."""
    yield from _paper()
    yield from _authors_code()
    yield from _errata()
    yield from _truncated_flows()
    yield from _whole_potential()
    yield from _fixed_point()
    yield from _limits()


def _distance(ours: Iterable[Real], theirs: Iterable[Real]) -> float:
    """The largest relative difference, over as many values as both have."""
    return float(np.max([abs(float(x / y) - 1) for x, y in zip(ours, theirs, strict=False)]))


def _close(
    statement: str, reference: str, distance: float, limit: float, why: str, code: str, test: str
) -> Claim:
    """A row of our own that holds if a relative distance is within its limit."""
    ours, tolerance = f"off by {distance:.1e}", f"{limit:g}: {why}"
    return Claim(
        "ours", statement, reference, ours, tolerance, distance <= limit, code=code, test=test
    )


def _growth(dim: float) -> list[float]:
    """d ln g / d ln(1/k) of g2, g4 and g6, each alone near the Gaussian point."""
    alone = (1e-20 * np.eye(3)).tolist()
    return [-beta_symmetric(math, dim, g)[j] / g[j] for j, g in enumerate(alone)]


def _paper() -> Iterator[Claim]:
    dims = (1, 2, 3, 4, 5)
    distance = max(max(abs(_growth(d)[0] - 2), abs(_growth(d)[1] - (4 - d))) for d in dims)
    yield Claim(
        "II 2.2.2",
        "The mass and the quartic coupling scale as powers 2 and 4 - d",
        "2, 4 - d",
        f"from the beta functions in d = 1 to 5, off by {distance:.0e}",
        "1e-12: rounding",
        distance < 1e-12 and all(coupling_dimension(d, 4) == 4 - d for d in dims),
        code=EQUATIONS,
        test="test_power_counting_of_quartic_graphs",
    )
    above, below = _growth(4.1), _growth(2.9)
    yield Claim(
        "II 3.2.1, Fig. 6",
        "Only u2 is relevant for d > 4, and u6 is relevant for d < 3",
        "as stated",
        f"powers at d = 4.1: u4 {above[1]:.1f}, u6 {above[2]:.1f}; at d = 2.9: u6 {below[2]:.1f}",
        "signs",
        above[0] > 0 > max(above[1:]) and below[2] > 0 > _growth(3.1)[2],
        code=EQUATIONS,
        test="test_symmetric_sextic",
        figure=png(portraits((2, 3, 4, 5))),
        title="The flow near the Gaussian point",
        caption="The dimensionless mass and quartic coupling in the plane g6 = 0, with arrows "
        "toward the infrared. Below d = 4 the quartic coupling grows away from the origin.",
    )
    flows = {f"$d = {dim}$": flow(dim, FIG_7, 0, 100, points=81) for dim in (1, 2, 3)}
    yield Claim(
        "II Fig. 7",
        "The flow from (u2, u4, u6) = (1, -0.5, 0.01), upward from k = 0 as in the authors' code",
        "a figure, with no numbers in the text",
        "({:.6f}, {:.6f}, {:.6f}) at k = 100 in d = 1".format(*flows["$d = 1$"].last),
        "none",
        None,
        code="refcft/flows/schemes.py",
        test="test_stored_flows",
        figure=png(flow_figure(flows)),
        title="The sextic flow of Fig. 7",
        caption="The three couplings against k. A band is the error of leaving out u8 and beyond.",
    )


def _authors_code() -> Iterator[Claim]:
    rows, distance = AUTHORS["passive_flows"], 0.0
    for row in rows:
        start = nnqft.authors_couplings(row["dim"], row["width"], 1, 1)
        for k, *theirs in zip(row["k"], row["sigma_w"], row["u4"], row["u6"], strict=True):
            u2, u4, u6 = flow(row["dim"], start, 0, k, points=2).last
            ours = math.sqrt(row["dim"] * u2 / 2), u4, u6
            distance = max(distance, _distance(ours, theirs))
    yield Claim(
        "II 3.2.1",
        "The sextic flow from a network gives the sigma_w(k), u4 and u6 of the authors' code",
        f"{len(rows)} widths, each at three k up to 100",
        f"off by {distance:.2e} at most",
        "2e-3: each of their steps is allowed 1e-3",
        distance < 2e-3,
        hindsight=True,
        headline="The sextic Wetterich flow is that of the authors' code",
        code="refcft/flows/schemes.py",
        test="test_the_authors_flows",
    )

    flows, ratios = {}, {}
    for width in (10, 100, 1000):
        result = flow(1, nnqft.authors_couplings(1, width, 1, 1), 0, 100, points=81)
        u2, u4, _ = result.last
        network = nnqft.Network("gauss", width, math.sqrt(u2 / 2))
        flows[f"$N = {width}$"] = result
        ratios[width] = u4 / nnqft.mean_couplings(network, PAPER_POINTS).u4
    # For a wide network the start has u4 = 0, and the u6 of the script alone drives the flow.
    from_u6_alone = flow(1, (2, 0, 50), 0, 100, points=2).last[1]
    is_driven_by_u6 = abs(flows["$N = 1000$"].last[1] / from_u6_alone - 1) < 0.1
    listed = ", ".join(f"{ratio:.1f} at width {N}" for N, ratio in ratios.items())
    yield Claim(
        "II App. A, code",
        "The sextic flow's u4 is the network's at sigma_w(k), as their code compares",
        "a plot of their code; the paper itself does not claim it",
        f"at k = 100 their ratio is {listed}",
        "10%, which is what a figure shows",
        all(abs(ratio - 1) < 0.1 for ratio in ratios.values()),
        finding="The network's u4 goes as 1/N, but the flow's is driven by the u6 = 50 set by "
        "hand. The truncation's error is as large as the difference.",
        confirmed=min(ratios.values()) > 1.5 and is_driven_by_u6,
        fault=CONCLUSION,
        hindsight=True,
        code="refcft/nnqft/passive.py",
        test="test_the_authors_start",
        figure=png(flow_figure(flows, against_network=True)),
        title="The passive flow from the authors' start",
        caption="The couplings against k, with the truncation's error as a band. The last panel "
        "compares the flowing u4 with that of a network whose sigma_w is sqrt(u2 / 2).",
    )

    def canonical_stop(width: int) -> str | None:
        return flow(1, nnqft.canonical_couplings(1, width, 1, 1), 0, 100, points=2).stopped

    poles = sum("pole" in (canonical_stop(width) or "") for width in WIDTHS)
    wide = canonical_stop(2000)
    yield Claim(
        "ours",
        "From the network's own u4 and u6, the flow meets a pole at each of the paper's widths",
        "widths 2 to 1000",
        f"{poles} of {len(WIDTHS)} do; width 2000 {'stops too' if wide else 'runs to k = 100'}",
        "all of them",
        poles == len(WIDTHS),
        code="refcft/nnqft/passive.py",
        test="test_the_authors_start",
    )


def _errata() -> Iterator[Claim]:
    low, high = _growth(2)[1], _growth(5)[1]
    yield Claim(
        "II 3.2.1",
        "u4 is relevant for d > 3",
        "d > 3",
        f"it grows as {low:.0f} at d = 2 and {high:.0f} at d = 5",
        "signs",
        high > 0 > low,
        finding="u4 is relevant for d < 4, as the sentence before it in the paper says",
        confirmed=low > 0 > high,
        fault=MISPRINT,
        code=EQUATIONS,
        test="test_symmetric_sextic",
    )

    starts = [(row["u4"], row["u6"]) for row in REFERENCE["signs"]]
    long = {u for u in starts if not flow(1, (1, *u), 0, "1e4", points=2).stopped}
    papers_signs = {(u4, u6) for u4, u6 in starts if u4 < 0 < u6}
    against = long - papers_signs
    examples = {(0.5, 0.01), (0.5, -0.01), (-5, -50)}
    runs_down = flow(1, (1, "0.5", "0.01"), "1e4", 0).stopped is None
    yield Claim(
        "II App. A",
        "Only flows with u4 < 0 and u6 > 0 run over a large range of k",
        "otherwise the flow diverges",
        f"of {len(starts)} starts at d = 1 and u2 = 1, {len(long)} run from k = 0 to 1e4, and "
        f"{len(against)} of those have other signs",
        "one counterexample",
        not against,
        finding="(u4, u6) = (0.5, 0.01), (0.5, -0.01) and (-5, -50) all run; the first also runs "
        "downward. The paper's signs were sufficient on this grid, but are not necessary",
        confirmed=runs_down and examples <= against and papers_signs <= long,
        fault=CONCLUSION,
        code="refcft/flows/schemes.py",
        test="test_which_signs_run_far",
    )

    p, mass = np.linspace(0, 0.99, 100), np.geomspace(0.1, 100, 20)[:, None]
    ratio = mass * (np.exp(1 / mass) - np.exp(p * p / mass)) / (1 - p * p)
    yield Claim(
        "II App. B.2",
        "The exponential regulator, in the form that we assume, is at most k^2 - p^2",
        "r <= k^2 - p^2",
        f"r / (k^2 - p^2) is {ratio.min():.3f} or more, for m^2 / k^2 from 0.1 to 100",
        "an inequality",
        bool(ratio.max() <= 1),
        finding="the bound is reversed: m^2 exp(p^2 / m^2) rises faster than p^2",
        confirmed=bool(ratio.min() > 1),
        fault=MISPRINT,
        code="refcft/flows/deep_uv.py",
        test="test_deep_uv_loops_are_integrals_of_the_regulator",
    )


def _truncated_flows() -> Iterator[Claim]:
    rows = REFERENCE["flows"]
    yield _close(
        f"{len(rows)} flows: Fig. 7 both ways, the deep UV, and d = 0 up to Psi^20",
        "a separate, model-written implementation",
        max(_distance(flow(**row["flow"], points=2).last, row["last"]) for row in rows),
        1e-8,
        "the stated accuracy",
        "refcft/flows/schemes.py",
        "test_stored_flows",
    )

    # In d = 1 the integral of G^n over q is 1/2, 1/4 and 3/16 at unit mass.
    u4 = 1e-7
    shift = np.subtract(flow(1, (1, u4, 0), "1e9", 0).last, (1, u4, 0))
    yield _close(
        "One-loop shifts of u2, u4 and u6, for u4 = 1e-7 in d = 1",
        "Feynman diagrams",
        _distance(shift, (u4 / 2 / 2, -3 / 2 * u4**2 / 4, 15 * u4**3 * 3 / 16)),
        1e-6,
        "two loops, a few times u4",
        EQUATIONS,
        "test_small_couplings_follow_one_loop",
    )


def _whole_potential() -> Iterator[Claim]:
    exact = {u4: zero_dimension_vertices(mp(30), 1, u4) for u4 in (0.1, 1, 10)}
    whole = {u4: flow(0, (1, u4), "1e6", 0, "untruncated", points=121) for u4 in exact}
    yield _close(
        "d = 0: the untruncated flow gives u2, u4 and u6, for bare u4 = 0.1, 1 and 10",
        "the integral",
        max(_distance(whole[u4].last, exact[u4]) for u4 in exact),
        1e-8,
        "the stated accuracy",
        "refcft/flows/untruncated.py",
        "test_untruncated_in_zero_dimensions",
    )

    errors = {
        n: _distance(flow(0, (1, 1), "1e6", 0, order=n).last, exact[1]) for n in (3, 6, 10, 16)
    }
    yield Claim(
        "ours",
        "d = 0: truncations come ever nearer to the integral's vertices, for bare u2 = u4 = 1",
        "the integral",
        ", ".join(f"Psi^{2 * n}: {error:.0e}" for n, error in errors.items()),
        "each below the one before",
        bool((np.diff(list(errors.values())) < 0).all()),
        code="refcft/flows/schemes.py",
        test="test_untruncated_is_the_limit_of_truncations",
    )

    sextic = {u4: flow(0, (1, u4, 0), "1e6", 0, points=121) for u4 in exact}
    ratios = [
        float(abs(sextic[u4].values[name][-1] - x)) / sextic[u4].truncation_errors[name][-1]
        for u4 in exact
        for name, x in zip(("u2", "u4", "u6"), exact[u4], strict=True)
    ]
    yield Claim(
        "ours",
        "d = 0: the sextic flow's stated truncation errors cover its distance to the integral",
        "the integral, for bare u4 = 0.1, 1 and 10",
        f"distance / error is from {min(ratios):.2f} to {max(ratios):.2f}",
        "at most 1",
        max(ratios) <= 1,
        code="refcft/flows/accuracy.py",
        test="test_truncation_errors_cover_the_integral",
        figure=png(flow_figure({"sextic": sextic[10], "untruncated": whole[10]})),
        title="The error of the sextic truncation",
        caption="In d = 0, from u2 = 1 and u4 = 10 at large k. The untruncated flow is exact here, "
        "and stays within the band that the sextic flow states for itself.",
    )

    convex = flow(4, ("-0.2", "107.4"), "0.65", "0.01", "untruncated", components=2)
    k, kappa = convex.k[-1], convex.values["kappa"][-1]
    series = flow(4, ("-0.2", "107.4"), "0.65", "0.01", "broken", components=2, eta="none", order=8)
    gap_off_by = _distance([k * k + convex.last[0]], [ball(math, 4) * k**4 / kappa])
    kappa_off_by = abs(series.values["kappa"][-1] - kappa)
    kappa_agrees = bool(kappa_off_by < series.truncation_errors["kappa"][-1])
    yield Claim(
        "ours",
        "The untruncated flow follows an O(2) potential in d = 4 to k = 0.01 as it becomes convex",
        "k^2 + u2 -> n V_d k^d / 2 kappa; and kappa from the series of order 8 about it",
        f"u2 = {convex.last[0]:.5g}, which meets that law to {gap_off_by:.0e}; "
        f"kappa = {kappa:.7f}, and the series is off by {kappa_off_by:.0e}",
        "3e-3, the relative width of the edge of the flat region; the series' own error",
        convex.stopped is None and gap_off_by < 3e-3 and kappa_agrees,
        hindsight=True,
        code="refcft/flows/convex.py",
        test="test_a_potential_is_followed_as_it_becomes_convex",
    )


def _fixed_point() -> Iterator[Claim]:
    best = exponents(3, 48)
    for name in ("nu", "omega"):
        printed, ours = REFERENCE["literature"][name], getattr(best, name)
        last_digit = Fraction(1, 10 ** len(printed.removeprefix("0.")))
        yield Claim(
            "ours",
            f"{name} at the Wilson-Fisher point: LPA, d = 3, order 48",
            f"{printed} (hep-th/0701172)",
            f"{supported(ours, best.error[name])} +- {best.error[name]:.0e}",
            "one unit of the last digit",
            abs(Fraction(ours) - Fraction(printed)) <= last_digit,
            code="refcft/flows/fixed_series.py",
            test="test_stored_fixed_points",
        )
    ratios = []
    for order in range(2, 41):
        result = exponents(3, order)
        for name in ("nu", "omega"):
            ratios.append(abs(getattr(result, name) - getattr(best, name)) / result.error[name])
    yield Claim(
        "ours",
        "The stated errors of nu and omega cover the distance to order 48, at orders 2 to 40",
        "order 48",
        f"distance / error is from {min(ratios):.2f} to {max(ratios):.2f}",
        "at most 1",
        max(ratios) <= 1,
        code="refcft/flows/fixed_series.py",
        test="test_errors_cover_the_whole_potential",
    )

    distance = 0.0
    for dim in ("2.8", 3, "3.5", "3.9"):
        series, whole = exponents(dim, 32), exponents(dim, untruncated=True)
        both_routes = series.order == 32 and whole.order is None
        off_by = _distance((series.nu, series.omega), (whole.nu, whole.omega))
        distance = max(distance, off_by if both_routes else math.inf)
    yield _close(
        "The whole fixed-point potential gives the nu and omega of the series, from d = 2.8 to 3.9",
        "order 32",
        distance,
        1e-6,
        "the accuracy that we promise for nu",
        "refcft/flows/fixed_potential.py",
        "test_errors_cover_the_whole_potential",
    )
    low, shooting = exponents("2.5"), REFERENCE["shooting"]
    yield _close(
        "nu and omega in d = 2.5, where the series fails",
        f"{shooting['nu']} and {shooting['omega']}, from a model-written shooting method",
        _distance((low.nu, low.omega), (shooting["nu"], shooting["omega"])),
        1e-6,
        "their last digit",
        "refcft/flows/fixed_potential.py",
        "test_against_shooting_in_polchinskis_equation",
    )


def _limits() -> Iterator[Claim]:
    large = {dim: exponents(dim, 8, components=10**8) for dim in (2.5, 3, 3.5)}
    row = _close(
        "Large n: nu = 1 / (d - 2) and omega = 4 - d, at n = 1e8 and d = 2.5, 3, 3.5",
        "the spherical model",
        max(_distance((x.nu, x.omega), (1 / (d - 2), 4 - d)) for d, x in large.items()),
        1e-7,
        "a few times 1 / n",
        "refcft/flows/fixed_series.py",
        "test_large_n",
    )
    yield replace(row, hindsight=True)

    eps = 1e-6
    models = (1, "none"), (1, "radial"), (1, "goldstone"), (3, "none"), (3, "goldstone")
    near = {(n, eta): exponents(4 - Fraction(eps), 5, n, eta) for n, eta in models}
    distances = [
        _distance((result.nu - 0.5, result.omega), (eps * (n + 2) / (4 * n + 32), eps))
        for (n, _), result in near.items()
    ]
    row = _close(
        "First order in eps = 1e-6: nu = 1/2 + eps (n + 2) / (4n + 32) and omega = eps",
        "the eps expansion",
        max(distances),
        2e-6,
        "the next order, about eps",
        "refcft/flows/fixed_series.py",
        "test_epsilon_expansion",
    )
    yield replace(row, hindsight=True)

    radial, goldstone = near[1, "radial"].eta / eps**2, near[1, "goldstone"].eta / eps**2
    yield Claim(
        "II 3.2.2",
        "The anomalous dimension of appendix B.1 has the known leading term (our test of it)",
        "eta = eps^2 / 54",
        f"eps^2 / {1 / radial:.3f}; with the Goldstone form, eps^2 / {1 / goldstone:.3f}",
        "1e-5: the next order, a few times eps",
        abs(54 * radial - 1) < 1e-5,
        finding="the radial form, with Z independent of the field, is 4.5 times too large",
        confirmed=_distance((radial, goldstone), (1 / 12, 1 / 54)) < 1e-5,
        fault=NUMBER,
        code=EQUATIONS,
        test="test_eta_is_the_slope_of_the_bubble",
    )
