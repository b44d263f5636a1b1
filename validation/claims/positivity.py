"""Windows from positivity: on the paper's cases, on 3d Ising, and on our own benchmark."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from refcft._base.files import read_json
from refcft._base.inputs import Measured, rational
from refcft._base.precision import mp
from refcft.oracles import ising3d
from refcft.oracles.blocks import block_3d, sl2_block
from refcft.oracles.cases import case
from refcft.plots import png
from refcft.plots.positivity import figure
from refcft.positivity import Window, bound
from refcft.problem import Problem
from validation import unitary
from validation.claims import Claim

AT = [Fraction(n, 10) for n in range(1, 10)]
PAPER_CASES = [
    case("gff-boson"),
    case("gff-boson", delta="1.618"),
    case("gff-fermion"),
    *(case("minimal", m=m) for m in (3, 4, 13)),
    case("ising2d-eeee"),
    case("tricritical-spin"),
]


def claims() -> Iterator[Claim]:
    for group in (_paper_cases, _two_answers, _ising, _benchmark):
        yield from group()


def _interval(window: Window, i: int = 0) -> str:
    return f"{np.floor(window.lower[i] * 1e6) / 1e6} to {np.ceil(window.upper[i] * 1e6) / 1e6}"


def _paper_cases() -> Iterator[Claim]:
    for chosen in PAPER_CASES:
        window, truth = bound(chosen.problem, AT), np.array(chosen.G(AT))
        name = chosen.name + "".join(f", {k} = {float(x):g}" for k, x in chosen.parameters.items())
        ising = chosen == case("minimal", m=3)
        yield Claim(
            "ours",
            f"The window holds the truth at z = 0.1 to 0.9: {name}",
            f"G(1/2) = {truth[4]:.7f}",
            f"{_interval(window, 4)}, a half-width of {100 * window.half_width[4]:.2g}%",
            "none: the bounds are proven" + ising * "; our target for the half-width is 0.02%",
            all((window.lower <= truth) & (truth <= window.upper))
            and (not ising or window.half_width[4] < 2e-4),
        )


def _two_answers() -> Iterator[Claim]:
    """(z / (1 - z))^3 obeys crossing and is a positive sum of blocks: add it to the free boson."""
    at, known = [Fraction(3, 10), Fraction(1, 2)], unitary.CORRELATORS["spin x boson 23/8"]
    (anchor, first), free = known.exact(at), unitary.boson(3).exact(at)
    second = free[1] + (anchor - free[0]) / (3 / 7) ** 3
    window = bound(known.problem(), AT)
    yield Claim(
        "ours",
        f"Delta = 3, gap at least 1 and G(0.3) = {anchor:.8f} do not fix G(1/2)",
        f"two exact unitary correlators have {first:.4f} and {second:.4f}",
        _interval(window, 4),
        "none: the bounds are proven",
        window.lower[4] < first < second < window.upper[4] and bool(window.advice),
        figure=png(figure(window)),
    )


def descendants(dimension: Fraction, spin: int, count: int) -> list[Fraction]:
    """The first c_n in block_3d = sum_n c_n k_(dimension + 2n), fitted at very small z."""
    m = mp(40 * (count + 1))
    h, points = m.convert(dimension), [m.mpf(j + 1) / 10**10 for j in range(count)]
    matrix = [[sl2_block(m, z, h + 2 * n) / z**h for n in range(count)] for z in points]
    values = [block_3d(m, z, h, spin) / z**h for z in points]
    return [rational(float(c)) for c in m.lu_solve(matrix, values)]


def ising_problem(field: str, cut: int = ising3d.COMPLETE_BELOW, widen: int = 1) -> Problem:
    """The OPE table below a cut, as SL(2) blocks, and anything positive above it.

    The table has no error bars, so we assume some: relative in the weight, absolute in the
    dimension, and `widen` times these. The stress tensor's dimension is exact.
    """
    operators = []
    for text, spin, weight in ising3d.ope_table(field):
        h = rational(text)
        errors = ("3e-5", "1e-5") if h <= 3 else ("3e-3", "5e-4") if h < 6 else ("4e-2", "6e-3")
        share, shift = (widen * rational(error) for error in errors)
        shift *= h != 3
        if (count := -((h - shift - cut) // 2)) > 0:
            ends = descendants(h - shift, spin, count), descendants(h + shift, spin, count)
            for n, pair in enumerate(zip(*ends, strict=True)):
                least = rational(weight) * min(pair) * (1 - share)
                most = rational(weight) * max(pair) * (1 + share)
                a = Measured((least + most) / 2, (most - least) / 2)
                operators.append((Measured(h + 2 * n, shift), a))
    return Problem(ising3d.DELTA[field], cut, operators=operators)


def _ising() -> Iterator[Claim]:
    wide = {}
    for field in "se":
        window, wide[field] = (bound(ising_problem(field, widen=n), ["1/2"]) for n in (1, 3))
        reference = case(f"ising3d-{4 * field}")
        G, error = reference.G(["1/2"])[0], reference.error(["1/2"])[0]
        yield Claim(
            "ours",
            f"3d Ising <{4 * field}>: the window from the OPE table agrees with its truncated sum",
            f"G(1/2) = {G:.6f} +- {error:.1g}",
            f"{_interval(window)}; {_interval(wide[field])} with thrice the assumed errors",
            "the estimated error of the sum",
            G - error < window.lower[0] and window.upper[0] < G + error,
        )
    window, (G, sigma) = wide["e"], (3.987, 0.027)
    distance = (G - window.upper[0]) / sigma
    yield Claim(
        "I 8.3",
        "The network's 3d Ising <eeee> at z = 1/2 agrees with the OPE table",
        f"{G} +- {sigma}",
        f"{_interval(window)}: {distance:.1f} spreads lower, and far from the fuzzy sphere's 4.04",
        "twice the paper's spread",
        window.lower[0] - 2 * sigma < G < window.upper[0] + 2 * sigma,
    )


def _benchmark() -> Iterator[Claim]:
    rows = read_json(unitary.SUMMARY)["correlators"]
    columns = unitary.overview(rows)
    median = dict(zip(columns["method"], columns["median error, %"], strict=True))
    covered, total = (
        sum(row["within the window"] for row in rows.values()),
        len(rows) * len(unitary.AT),
    )
    yield Claim(
        "ours",
        f"The window holds the truth for {len(rows)} correlators outside the paper",
        "every point",
        f"{covered} of {total} points; twice the network's spread covers {columns['coverage'][0]}",
        "none: the bounds are proven",
        covered == total and rows.keys() == unitary.CORRELATORS.keys(),
        stored=True,
    )
    for method in ("network", "kernel"):
        refined = median[f"{method} + positivity"]
        yield Claim(
            "ours",
            f"With positivity, the {method} method's median error is far below the plain network's",
            f"{median['network']:.2g}% for the plain network",
            f"{refined:.2g}%",
            "our target: at most a third",
            3 * refined <= median["network"],
            stored=True,
        )
