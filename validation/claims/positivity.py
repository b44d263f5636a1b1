"""Windows from positivity: on the paper's cases, from OPE data and back to it, and on the torus."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from refcft._base.inputs import Measured, rational
from refcft.oracles import ising3d
from refcft.oracles.cases import Case, case
from refcft.plots import png
from refcft.plots.positivity import figure
from refcft.positivity import Window, bound
from refcft.problem import Problem
from validation.claims import NUMBER, Claim, percent

AT = [Fraction(n, 10) for n in range(1, 10)]
MIDDLE = AT.index(Fraction(1, 2))
IM_TAU = ["1/4", "1/2", "1", "3/2", "3", "8"]
PROVEN = "none: the bounds are proven"
CODE = "refcft/positivity/certificate.py"

# Delta_sigma, the energy and the stress tensor, and nothing on any other operator except that none
# is relevant. The uncertainties are ours, and cover the last digits of the OPE table.
ISING_FROM_TWO_OPERATORS = Problem(
    ising3d.DELTA["s"],
    gap=3,
    dim=3,
    operators={"1.41263(1)": "1.1064(1)", "3,2": "0.28364(1)"},
)
ONE_ANCHOR_IS_TOO_FEW = Problem(delta=3, gap=1, anchors={"0.3": "1.10271458"})


def claims() -> Iterator[Claim]:
    """The rows of this group."""
    yield from _paper_cases()
    yield _two_answers()
    yield _ising_from_two_operators()
    yield from _ising_from_the_table()
    yield from _unknown_weights()
    yield from _tori()


def _between(lower: float, upper: float) -> str:
    """Rounded outward, to six decimals."""
    return f"{math.floor(lower * 1e6) / 1e6} to {math.ceil(upper * 1e6) / 1e6}"


def _interval(window: Window, i: int = 0) -> str:
    return _between(window.lower[i], window.upper[i])


def _holds(window: Window, known: Case) -> bool:
    truth = np.array(known.G(window.at))
    return bool(np.all((window.lower <= truth) & (truth <= window.upper)))


def _paper_cases() -> Iterator[Claim]:
    spin = case("minimal", m=3)
    cases = [
        case("gff-boson"),
        case("gff-boson", delta="1.618"),
        case("gff-fermion"),
        spin,
        case("minimal", m=4),
        case("minimal", m=13),
        case("ising2d-eeee"),
        case("tricritical-spin"),
    ]
    for known in cases:
        window = bound(known, AT)
        half_width = window.half_width[MIDDLE]
        yield Claim(
            "ours",
            f"From the paper's inputs, the window holds the exact G at z = 0.1 to 0.9: {known}",
            f"G(1/2) = {known.G('1/2'):.7f}",
            f"{_interval(window, MIDDLE)}, a half-width of {percent(half_width)}",
            PROVEN,
            _holds(window, known),
            code=CODE,
            test="test_every_unitary_correlator_is_covered",
        )
        if known == spin:
            yield Claim(
                "ours",
                "For 2d Ising, the gap and one anchor fix G(1/2) to within 0.02%",
                "the paper claims 1%, with no proof",
                f"a half-width of {percent(half_width)}",
                "our target: 0.02%",
                half_width < 2e-4,
                hindsight=True,
                code=CODE,
                test="test_ising_window_is_narrow_and_more_constraints_narrow_it",
            )


def _two_answers() -> Claim:
    """One is the 2d Ising spin times a free boson of dimension 23/8.

    The other is the free boson of dimension 3, plus a multiple of (z / (1 - z))^3, which obeys
    crossing and is a positive sum of blocks.
    """
    at = ["0.3", "1/2"]
    anchor, first = case("ising2d-ssss").G(at) * case("gff-boson", delta="23/8").G(at)
    free_anchor, free_middle = case("gff-boson", delta=3).G(at)
    multiple = (anchor - free_anchor) / (0.3 / 0.7) ** 3
    second = free_middle + multiple

    [(_, typed)] = ONE_ANCHOR_IS_TOO_FEW.anchors
    meet_the_inputs = multiple > 0 and abs(anchor - typed.value) < typed.uncertainty
    window = bound(ONE_ANCHOR_IS_TOO_FEW, [Fraction(n, 40) for n in range(1, 40)])
    middle = window.at.index(Fraction(1, 2))
    both_inside = window.lower[middle] < first < second < window.upper[middle]
    return Claim(
        "ours",
        f"Two unitary correlators with Delta = 3, a gap of at least 1 and G(0.3) = {typed} differ "
        "at z = 1/2; the window holds both, and asks for another anchor",
        f"they have G(1/2) = {first:.4f} and {second:.4f}",
        _interval(window, middle),
        PROVEN,
        bool(meet_the_inputs and both_inside and window.advice),
        code=CODE,
        test="test_the_advised_anchor_helps_most",
        figure=png(figure(window)),
        title="Inputs that do not fix the answer",
        caption="The proven window for Delta = 3, gap 1 and one anchor. It closes only at the "
        "anchor and at its mirror image. The right panel divides by the middle of the window.",
    )


def _ising_from_two_operators() -> Claim:
    window = bound(ISING_FROM_TWO_OPERATORS, "1/2")
    truth, width = 1.76855, window.upper[0] - window.lower[0]
    return Claim(
        "ours",
        "3d Ising <ssss>, from Delta_sigma, the energy and the stress tensor alone: the window for "
        "G(1/2) holds the value from the whole OPE table, and is narrower than 6e-4",
        f"{truth}",
        f"{_interval(window)}, a width of {width:.1e}",
        "our target for the width: 6e-4",
        bool(window.lower[0] < truth < window.upper[0] and width < 6e-4),
        headline="Two operators prove 3d Ising's G(1/2), with no anchor",
        code="refcft/positivity/descendants.py",
        test="test_3d_ising_from_two_operators",
    )


def ising_problem(field: str, widen: int = 1) -> Problem:
    """The OPE table of 3d Ising below dimension 7, and anything positive above.

    field: 's' or 'e'.
    widen: a factor on the uncertainties. The table has none, so we assume some.
    """
    operators = []
    for dimension, spin, weight in ising3d.ope_table(field):
        X, a = rational(dimension), rational(weight)
        if X <= 3:
            weight_error, dimension_error = "3e-5", "1e-5"
        elif X < 6:
            weight_error, dimension_error = "3e-3", "5e-4"
        else:
            weight_error, dimension_error = "4e-2", "6e-3"
        if X == 3:  # the stress tensor
            dimension_error = "0"

        known_X = Measured(X, widen * rational(dimension_error))
        known_a = Measured(a, widen * rational(weight_error) * a)
        if X - known_X.error < ising3d.COMPLETE_BELOW:
            operators.append(((known_X, spin), known_a))
    return Problem(ising3d.DELTA[field], ising3d.COMPLETE_BELOW, dim=3, operators=operators)


def _ising_from_the_table() -> Iterator[Claim]:
    cautious = {}
    for field in "se":
        window = bound(ising_problem(field), "1/2")
        cautious[field] = bound(ising_problem(field, widen=3), "1/2")
        table = case(f"ising3d-{4 * field}")
        G, error = table.G("1/2"), table.error("1/2")
        yield Claim(
            "ours",
            f"3d Ising <{4 * field}>: the window for G(1/2) from the OPE table lies within the "
            "estimated error of the table's truncated sum",
            f"{G:.6f} +- {error:.1g}",
            f"{_interval(window)}; {_interval(cautious[field])} with thrice the assumed errors",
            "the estimated error of the sum",
            bool(G - error < window.lower[0] and window.upper[0] < G + error),
            hindsight=True,
            code="refcft/positivity/descendants.py",
            test="test_descendants_add_up_to_the_block",
        )

    window = cautious["e"]
    network, spread, fuzzy_sphere = 3.987, 0.027, 4.04
    lower, upper = window.lower[0], window.upper[0]
    excess = network / upper - 1
    yield Claim(
        "I 8.3",
        "3d Ising <eeee>: the network's G(1/2), give or take its spread, reaches the proven window",
        f"{network} +- {spread}; the fuzzy sphere has {fuzzy_sphere}",
        f"{_interval(window)}. The network is {percent(excess)} above it, and the fuzzy sphere "
        f"{percent(fuzzy_sphere / upper - 1)}",
        "the spread as printed; the window has thrice the errors that we assume for the OPE table",
        bool(lower - spread <= network <= upper + spread),
        "3.987 is 1.2% above a proven window. The spread over seeds, 0.7%, is no error bar.",
        bool(round(100 * excess, 1) == 1.2 and network - spread > upper),
        fault=NUMBER,
        headline="3d Ising's 3.987(27) reaches the proven window",
        code=CODE,
        test="test_functional_is_positive_on_the_oracles_blocks_and_gives_the_bound",
    )


def _unknown_weights() -> Iterator[Claim]:
    """Both exchange one operator below the stress tensor, at dimension 1."""
    correlators = [("the 2d Ising spin", "1/8", 1 / 4), ("a vertex operator", "1/4", 1 / 2)]
    for name, delta, truth in correlators:
        [weight] = bound(Problem(delta, gap=2, operators={1: None})).weights
        ratio = weight.upper / weight.lower
        yield Claim(
            "ours",
            f"For {name}, Delta = {delta} and the first two dimensions put the leading weight in "
            "an interval that holds the exact one, with ends within 30% of each other",
            f"{truth}",
            f"{_between(weight.lower, weight.upper)}, ends {percent(ratio - 1)} apart",
            "our target for the ends: 30%",
            weight.lower < truth < weight.upper and ratio < 1.3,
            code=CODE,
            test="test_the_leading_weight_is_bounded_from_both_sides",
        )


def _tori() -> Iterator[Claim]:
    for known in (case("torus-ising"), case("torus-boson")):
        window = bound(known, IM_TAU)
        square = IM_TAU.index("1")
        yield Claim(
            "ours",
            f"From c, the gap and one anchor, the window holds the exact Z at six Im tau from "
            f"1/4 to 8: {known}",
            f"Z(1) = {known.G(1):.7f}",
            f"{_interval(window, square)}, a half-width of {percent(window.half_width[square])}",
            PROVEN,
            _holds(window, known),
            code="refcft/positivity/places.py",
            test="test_every_torus_is_covered",
        )
