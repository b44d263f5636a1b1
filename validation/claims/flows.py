"""Section 3 and appendix B of arXiv:2108.01403, and outside checks of the same equations."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from refcft._base import files
from refcft._base.precision import mp
from refcft.flows import (
    beta_symmetric,
    coupling_dimension,
    exponents,
    flow,
    zero_dimension_vertices,
)
from refcft.plots import png
from refcft.plots.flows import flow_figure, portraits
from validation.claims import Claim

REFERENCE = files.read_json(files.DATA / "reference" / "nnqft_flows.json")
FIG_7 = (1, "-0.5", "0.01")


def claims() -> Iterator[Claim]:
    for group in (_paper, _errata, _flows, _zero_dimension, _fixed_point, _limits):
        yield from group()


def _distance(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """The largest relative difference."""
    return max(abs(float(x / y) - 1) for x, y in zip(ours, theirs, strict=False))


def _close(statement: str, reference: str, distance: float, limit: float, why: str) -> Claim:
    ours = f"off by {distance:.1e}"
    return Claim("ours", statement, reference, ours, f"{limit:g}: {why}", distance <= limit)


def _growth(dim: float) -> list[float]:
    """d ln g / d ln(1/k) of g2, g4 and g6, each alone near the Gaussian point."""
    alone = (1e-20 * np.eye(3)).tolist()
    return [-beta_symmetric(math, dim, g)[j] / g[j] for j, g in enumerate(alone)]


def _paper() -> Iterator[Claim]:
    dims = (1, 2, 3, 4, 5)
    distance = max(abs(x - y) for d in dims for x, y in zip(_growth(d), (2, 4 - d), strict=False))
    yield Claim(
        "II 2.2.2",
        "The mass and the quartic coupling scale as powers 2 and 4 - d",
        "2, 4 - d",
        f"from the beta functions in d = 1 to 5, off by {distance:.0e}",
        "1e-12: rounding",
        distance < 1e-12 and all(coupling_dimension(d, 4) == 4 - d for d in dims),
    )
    above, below = _growth(4.1), _growth(2.9)
    yield Claim(
        "II 3.2.1, Fig. 6",
        "Only u2 is relevant for d > 4, and u6 is relevant for d < 3",
        "as stated",
        f"powers at d = 4.1: u4 {above[1]:.1f}, u6 {above[2]:.1f}; at d = 2.9: u6 {below[2]:.1f}",
        "signs",
        above[0] > 0 > max(above[1:]) and below[2] > 0 > _growth(3.1)[2],
        figure=png(portraits((2, 3, 4, 5))),
    )
    flows = {f"d = {dim}": flow(dim, FIG_7, 0, 100, points=81) for dim in (1, 2, 3)}
    yield Claim(
        "II Fig. 7",
        "The flow from (u2, u4, u6) = (1, -0.5, 0.01), which we read as upward from k = 0",
        "a figure, with no numbers in the text",
        "({:.6f}, {:.6f}, {:.6f}) at k = 100 in d = 1".format(*flows["d = 1"].last),
        "none",
        None,
        figure=png(flow_figure(flows)),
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
    )
    signs = [(row["u4"], row["u6"]) for row in REFERENCE["signs"]]
    long = [u for u in signs if not flow(1, (1, *u), 0, "1e4").stopped]
    against = [(u4, u6) for u4, u6 in long if not u4 < 0 < u6]
    down = flow(1, (1, "0.5", "0.01"), "1e4", 0).stopped is None
    yield Claim(
        "II App. A",
        "Only flows with u4 < 0 and u6 > 0 run over a large range of k",
        "otherwise the flow diverges",
        f"of {len(signs)} starts at d = 1 and u2 = 1, {len(long)} run from k = 0 to 1e4, and "
        f"{len(against)} of those have other signs",
        "one counterexample",
        not against,
        finding="(u4, u6) = (0.5, 0.01), (0.5, -0.01) and (-5, -50) all run; the first also runs "
        "downward. The paper's signs were sufficient on this grid, but are not necessary",
        confirmed=down
        and {(0.5, 0.01), (0.5, -0.01), (-5, -50)} <= set(against)
        and len(long) - len(against) == sum(u4 < 0 < u6 for u4, u6 in signs),
    )
    p, mass = np.linspace(0, 0.99, 100), np.geomspace(0.1, 100, 20)[:, None]
    ratio = mass * (np.exp(1 / mass) - np.exp(p * p / mass)) / (1 - p * p)
    yield Claim(
        "II App. B.2",
        "The exponential regulator is at most k^2 - p^2",
        "r <= k^2 - p^2",
        f"r / (k^2 - p^2) is {ratio.min():.3f} or more, for m^2 / k^2 from 0.1 to 100",
        "an inequality",
        bool(ratio.max() <= 1),
        finding="the bound is reversed: m^2 exp(p^2 / m^2) rises faster than p^2",
        confirmed=bool(ratio.min() > 1),
    )


def _flows() -> Iterator[Claim]:
    rows = REFERENCE["flows"]
    distance = max(_distance(flow(**row["flow"]).last, row["last"]) for row in rows)
    statement = f"{len(rows)} flows: Fig. 7 both ways, the deep UV, and d = 0 up to Psi^20"
    yield _close(statement, "an independent implementation", distance, 1e-8, "the stated accuracy")

    # In d = 1 the integral of G^n over q is 1/2, 1/4 and 3/16 at unit mass.
    u4 = 1e-7
    shift = np.subtract(flow(1, (1, u4, 0), "1e9", 0).last, (1, u4, 0))
    distance = _distance(shift.tolist(), (u4 / 2 / 2, -3 / 2 * u4**2 / 4, 15 * u4**3 * 3 / 16))
    statement = "One-loop shifts of u2, u4 and u6, for u4 = 1e-7 in d = 1"
    yield _close(statement, "Feynman diagrams", distance, 1e-6, "two loops, a few times u4")


def _zero_dimension() -> Iterator[Claim]:
    exact = {u4: zero_dimension_vertices(mp(30), 1, u4) for u4 in (0.1, 1, 10)}
    full = {u4: flow(0, (1, u4), "1e6", 0, "untruncated") for u4 in exact}
    distance = max(_distance(full[u4].last, exact[u4]) for u4 in exact)
    statement = "d = 0: the untruncated flow gives u2, u4 and u6, for bare u4 = 0.1, 1 and 10"
    yield _close(statement, "the integral", distance, 1e-8, "the stated accuracy")

    flows = {f"Psi^{2 * n}": flow(0, (1, 1), "1e6", 0, order=n) for n in (3, 6, 10, 16)}
    errors = [_distance(truncated.last, exact[1]) for truncated in flows.values()]
    yield Claim(
        "ours",
        "d = 0: truncations converge to the integral's vertices, for bare u2 = u4 = 1",
        "the integral",
        ", ".join(f"{name}: {error:.0e}" for name, error in zip(flows, errors, strict=True)),
        "each below the one before",
        bool((np.diff(errors) < 0).all()),
        figure=png(flow_figure({"Psi^6": flows["Psi^6"], "untruncated": full[1]}, "d = 0")),
    )


def _fixed_point() -> Iterator[Claim]:
    best = exponents(3, 48)
    for name in ("nu", "omega"):
        printed, ours = REFERENCE["literature"][name], getattr(best, name)
        unit = Fraction(1, 10 ** (len(printed) - 2))
        yield Claim(
            "ours",
            f"{name} at the Wilson-Fisher point: LPA, d = 3, order 48",
            f"{printed} (hep-th/0701172)",
            f"{ours:.14f} +- {best.error[name]:.0e}",
            "one unit of the last digit",
            abs(Fraction(ours) - Fraction(printed)) <= unit,
        )
    ratios = [
        abs(getattr(result, name) - getattr(best, name)) / result.error[name]
        for result in (exponents(3, order) for order in range(2, 41))
        for name in ("nu", "omega")
    ]
    yield Claim(
        "ours",
        "The stated errors of nu and omega cover the distance to order 48, at orders 2 to 40",
        "order 48",
        f"distance / error is from {min(ratios):.2f} to {max(ratios):.2f}",
        "at most 1",
        max(ratios) <= 1,
    )


def _limits() -> Iterator[Claim]:
    large = {dim: exponents(dim, 8, components=10**8) for dim in (2.5, 3, 3.5)}
    distance = max(_distance((x.nu, x.omega), (1 / (d - 2), 4 - d)) for d, x in large.items())
    statement = "Large n: nu = 1 / (d - 2) and omega = 4 - d, at n = 1e8 and d = 2.5, 3, 3.5"
    yield _close(statement, "the spherical model", distance, 1e-7, "a few times 1 / n")

    eps = Fraction(1, 10**6)
    models = (1, "none"), (1, "radial"), (1, "goldstone"), (3, "none"), (3, "goldstone")
    near = [(n, exponents(4 - eps, 5, n, eta)) for n, eta in models]
    distance = max(
        _distance((x.nu - 0.5, x.omega), (float(eps) * (n + 2) / (4 * n + 32), float(eps)))
        for n, x in near
    )
    statement = "First order in eps = 1e-6: nu = 1/2 + eps (n + 2) / (4n + 32) and omega = eps"
    yield _close(statement, "the eps expansion", distance, 2e-6, "the next order, about eps")

    radial, goldstone = (x.eta / float(eps) ** 2 for _, x in near[1:3])
    yield Claim(
        "II 3.2.2",
        "The anomalous dimension of appendix B.1 has the known leading term (our test of it)",
        "eta = eps^2 / 54",
        f"eps^2 / {1 / radial:.3f}; with the Goldstone form, eps^2 / {1 / goldstone:.3f}",
        "1e-5: the next order, a few times eps",
        abs(54 * radial - 1) < 1e-5,
        finding="the radial form, with Z independent of the field, is 4.5 times too large",
        confirmed=_distance((radial, goldstone), (1 / 12, 1 / 54)) < 1e-5,
    )
