"""The questions about the correlators of the first paper, and about their windows."""

from collections.abc import Iterator
from functools import partial

from refcft._base.files import Json
from refcft._base.precision import Context, Real
from refcft.golden.question import DIGITS, Question, Tolerance
from refcft.oracles.cases import Case, case

PRINTED_BUBBLE = "(6.7) as printed, with the Li3(1 - z) term inside the bracket"
CHIRAL = "the chiral weight h = delta / 2 in place of delta"
MISTAKES = {"ads2-bubble": [PRINTED_BUBBLE], "gff-boson": [CHIRAL]}

SPECIAL = Tolerance(1e-11, "special functions in float64, and formulas that cancel a few digits")
HARD = Tolerance(1e-9, "near an end; a formula as printed may need rearranging or more precision")

LINE = [2.0**-20, 0.0625, 0.5, 0.75, 1 - 2.0**-20]
ANGLES = [0.0, 0.25, 0.5, 0.875]
OTHER_POINTS = [0.01, 0.3, 0.9]
OTHER_ANGLES = [-0.3, 1.0, 1.6]


def questions() -> Iterator[Question]:
    """Those of the stages that ask for G, and of `window`."""
    for stage, (cases, points) in _stages().items():
        for chosen in cases:
            label = str(chosen).replace(" ", "/")
            parameters = {name: float(x) for name, x in chosen.parameters.items()}
            for at in points:
                inputs = {"case": chosen.name, "parameters": parameters, "at": at}
                tolerance = HARD if 0 < min(at, 1 - at) < 1e-3 else SPECIAL
                mistakes = MISTAKES.get(chosen.name, [])
                yield Question(f"{stage}/{label}/{at:.7g}", inputs, _G, tolerance, mistakes)

    yield _window("window", case("ising2d-ssss"), anchor_at=0.3125, z=0.5, width=4e-4)
    yield _window("window", case("ising2d-eeee"), anchor_at=0.3125, z=0.125, width=1e-2)
    yield _window("window-varied", case("minimal", m=5), anchor_at=0.125, z=0.75, width=2e-3)
    yield _window("window-varied", case("gff-fermion", delta="1/2"), 0.625, z=0.25, width=4e-4)
    yield _window("window-varied", case("gff-boson", delta="3/2"), 0.5, z=0.875, width=4e-3)


def _stages() -> dict[str, tuple[list[Case], list[float]]]:
    """The cases of each stage, and the points at which each of them is asked for."""

    def named(names: str) -> list[Case]:
        return [case(name) for name in names.split()]

    def at_deltas(name: str, *deltas: str) -> list[Case]:
        return [case(name, delta=delta) for delta in deltas]

    free = [*at_deltas("gff-boson", "1/4", "8"), case("gff-fermion")]
    minimal = [case("minimal", m=m) for m in ("3", "4", "13", "-3.25")]
    minimal += named("tricritical-spin lee-yang")
    minimal += named("ising2d-ssss ising2d-eeee ising2d-sees ising2d-ssee")
    perturbative = named("ads2-contact ads2-bubble wilson-fisher-1 wilson-fisher-2")
    perturbative += named("wilson-fisher-2-over-z2 n4-sym")
    thermal = named("thermal-gff thermal-2d thermal-ising3d-ss thermal-ising3d-ee")

    other_free = at_deltas("gff-boson", "-0.375", "0", "1.25")
    other_free += at_deltas("gff-fermion", "-0.75", "0.125", "3")
    other_thermal = at_deltas("thermal-gff", "0.25", "1", "3.5")
    other_thermal += at_deltas("thermal-2d", "-0.5", "0.125", "4")
    other_circles = [
        case("circle-gff-boson", delta="-0.25", radius="0.125"),
        case("circle-gff-boson", delta="2", radius="0.484375"),
        case("circle-minimal", m="3.5", radius="0.0625"),
        case("circle-minimal", m="6", radius="0.25"),
        case("circle-minimal", m="-4.5", radius="0.4375"),
        case("circle-thermal-gff", delta="0.75", radius="0.25"),
        case("circle-thermal-gff", delta="3", radius="0.46875"),
    ]
    return {
        "free": (free, LINE),
        "minimal": (minimal, LINE),
        "perturbative": (perturbative, LINE),
        "ising3d": (named("ising3d-ssss ising3d-eeee"), LINE),
        "thermal": (thermal, LINE),
        "circles": (named("circle-gff-boson circle-minimal circle-thermal-gff"), ANGLES),
        "free-varied": (other_free, OTHER_POINTS),
        "thermal-varied": (other_thermal, OTHER_POINTS),
        "circles-varied": (other_circles, OTHER_ANGLES),
    }


def _G(m: Context, v: Json, mistake: str = "") -> list[Real]:
    parameters = v["parameters"]
    if mistake == CHIRAL:
        parameters = {"delta": parameters["delta"] / 2}
    chosen = case(v["case"], **parameters)
    assert chosen.entry.formula
    G = chosen.entry.formula(m, chosen.unanchored.cross_ratio(m, v["at"]), *parameters.values())
    return [G + bubble_misprint(m, v["at"]) if mistake == PRINTED_BUBBLE else G]


def bubble_misprint(m: Context, z: Real) -> Real:
    """(6.7) as printed, less the correct one: its Li3(1 - z) term has -2700 for -180."""
    logs = (z**2 - 1) * m.log(1 - z) + (2 + z**2) * m.log(z)
    return 9 * (180 - 2700) * logs * m.re(m.polylog(3, 1 - z)) / 250


def _window(stage: str, chosen: Case, anchor_at: float, z: float, width: float) -> Question:
    """A bound is right anywhere from the true G to the share `width` of G beyond it.

    So the stored answer is the middle of that range, and atol is half of its length.
    """
    problem = chosen.unanchored
    inputs = {"delta": float(problem.delta), "gap": float(problem.gap), "z": z}
    inputs |= {"anchor_at": anchor_at, "anchor": chosen.G(anchor_at)}
    margin = float(f"{chosen.G(z) * width / 2:.1e}")
    reason = f"lower and upper must hold the true G between them, and lie within {width:g} of it"
    tolerance = Tolerance(1e-12, reason, is_rounding=False)
    answer = partial(_middles, truth=chosen.G(z, DIGITS + 5), margin=margin)
    return Question(f"{stage}/{chosen.name}/{z}", inputs, answer, tolerance, atol=margin)


def _middles(m: Context, v: Json, truth: str, margin: float) -> list[Real]:
    return [m.mpf(truth) - margin, m.mpf(truth) + margin]
