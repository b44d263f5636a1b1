"""The vectors of the correlators and blocks, their smoothness and their windows."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from refcft import smoothness
from refcft._base.precision import Context, Real
from refcft.golden.reference import Inputs
from refcft.golden.vector import DIGITS, Vector, vector
from refcft.oracles.cases import Case, block_3d, case, sl2_block
from refcft.oracles.catalog import CATALOG

FOUR_TO_H = "a block normalised by 4^h"
PRINTED_BUBBLE = "(6.7) as printed, with the Li3(1 - z) term inside the bracket"
CHIRAL = "the chiral weight h = delta / 2 in place of delta"
WHOLE_A0 = "a_0 not halved"

SPECIAL = 1e-11, "special functions in float64, and formulas that cancel a few digits"
HARD = 1e-9, "near an end; a formula as printed may need rearranging or more precision"
STAGES = {  # by the start of a case's name
    "free": ("gff",),
    "minimal": ("minimal", "tricritical", "lee-yang", "ising2d"),
    "perturbative": ("ads2", "wilson-fisher", "n4"),
    "ising3d": ("ising3d",),
    "thermal": ("thermal",),
    "circles": ("circle",),
}
OTHER_PARAMETERS: dict[str, list[Inputs]] = {
    "gff-boson": [{"delta": 8}],
    "minimal": [{"m": 4}, {"m": 13}, {"m": "-3.25"}],
}


def correlators() -> Iterator[Vector]:
    for h, z in (
        (0.125, 2.0**-30),
        (1.0, 0.5),
        (2.5, 1 - 2.0**-20),
        (30.0, 0.90625),
        (40.0, 0.90625),
    ):
        hint = "SciPy's hyp2f1, which is unreliable at large h" * (h > 20)
        inputs: Inputs = {"h": h, "z": z}
        yield vector(f"blocks/sl2/{h}/{z:.7g}", inputs, _block, SPECIAL, [FOUR_TO_H], hint=hint)
    for dimension, spin in (1.40625, 0), (3.0, 2), (5.03125, 4), (13.03125, 12):
        for z in (2.0**-20, 0.5, 0.96875):
            inputs = {"dimension": dimension, "spin": spin, "z": z}
            id = f"blocks/3d/{dimension}/{spin}/{z:.7g}"
            yield vector(id, inputs, _block, SPECIAL, [FOUR_TO_H])

    for stage, starts in STAGES.items():
        for name, entry in CATALOG.items():
            if name.startswith(starts) and entry.formula and name != "ads2-bubble-printed":
                for parameters in [{}, *OTHER_PARAMETERS.get(name, [])]:
                    yield from _of_case(stage, case(name, **parameters))

    for p in (0.25, 0.5, 1.25, 1.75):
        why = 1e-7, "a quadrature with a singular endpoint"
        yield vector(f"smoothness/sobolev1/{p}", {"p": p}, _sobolev1, why)
        yield vector(f"smoothness/sobolev2/{p}", {"p": p}, _sobolev2, why)
        inputs = {"p": p, "cutoff": 1 / 16 if 2 / 3 <= p <= 3 / 2 else 0.0}
        yield vector(f"smoothness/curvature/{p}", inputs, _curvature, why)
        inputs = {"p": p, "n": [0, 1, 2, 10, 100, 1000]}
        hint = "aliasing, from too few sample points"
        id = f"smoothness/chebyshev/{p}"
        yield vector(id, inputs, _chebyshev, why, [WHOLE_A0], atol=1e-12, hint=hint)

    for name, z, width in ("ising2d-ssss", 0.5, 4e-4), ("ising2d-eeee", 0.125, 1e-2):
        yield _window(name, z, width)


def _of_case(stage: str, chosen: Case) -> Iterator[Vector]:
    parameters = {name: float(x) for name, x in chosen.parameters.items()}
    label = str(chosen).replace(" ", "/")
    mistakes = {"ads2-bubble": [PRINTED_BUBBLE], "gff-boson": [CHIRAL]}.get(chosen.name, [])
    line = [2.0**-20, 0.0625, 0.5, 0.75, 1 - 2.0**-20]
    for at in [0.0, 0.25, 0.5, 0.875] if stage == "circles" else line:
        inputs = {"case": chosen.name, "parameters": parameters, "at": at}
        tolerance = HARD if 0 < min(at, 1 - at) < 1e-3 else SPECIAL
        yield vector(f"{stage}/{label}/{at:.7g}", inputs, _correlator, tolerance, mistakes)


def _correlator(m: Context, v: Inputs, mistake: str = "") -> list[Real]:
    parameters = {k: float(x) / (2 if mistake == CHIRAL else 1) for k, x in v["parameters"].items()}
    G = m.mpf(case(v["case"], **parameters).G(float(v["at"]), DIGITS + 5))
    return [G + (bubble_misprint(m, v["at"]) if mistake == PRINTED_BUBBLE else 0)]


def bubble_misprint(m: Context, z: Real) -> Real:
    """(6.7) as printed, less the correct one: its Li3(1 - z) term has -2700 for -180."""
    logs = (z**2 - 1) * m.log(1 - z) + (2 + z**2) * m.log(z)
    return 9 * (180 - 2700) * logs * m.re(m.polylog(3, 1 - z)) / 250


def _block(m: Context, v: Inputs, mistake: str = "") -> list[Real]:
    z, h = float(v["z"]), float(v.get("h") or v["dimension"])
    block = partial(block_3d, spin=v["spin"]) if "spin" in v else sl2_block
    return [m.mpf(block(z, h, digits=DIGITS + 5)) * (m.mpf(4) ** -h if mistake else 1)]


# The measures of H = z^p, for which f = (x/2)^p.


def _sobolev1(m: Context, v: Inputs) -> list[Real]:
    p = v["p"]  # put x' = u x, and the integral over x is elementary
    return [m.quad(lambda u: ((1 - u**p) / (1 - u)) ** 2, [0, 1]) / (p * 4**p)]


def _sobolev2(m: Context, v: Inputs) -> list[Real]:
    """The only value here from float64: a true double integral. Ten digits are kept."""
    return [f"{smoothness.sobolev2(lambda z: z ** float(v['p'])).value:.9e}"]


def _curvature(m: Context, v: Inputs) -> list[Real]:
    def integrand(t: Real) -> Real:  # z = t^4 softens the endpoint
        p, z = v["p"], t**4
        return 4 * t**3 * (p * (p - 1) * z ** (p - 2)) ** 2 / (1 + (p * z ** (p - 1)) ** 2) ** 2.5

    return [m.quad(integrand, m.linspace(m.root(v["cutoff"], 4), m.root(0.5, 4), 5))]


def _chebyshev(m: Context, v: Inputs, mistake: str = "") -> list[Real]:
    p = v["p"]
    top = m.gamma(2 * p + 1) / 8**p
    return [
        (2 if n or mistake else 1) * top * m.rgamma(p + n + 1) * m.rgamma(p - n + 1) for n in v["n"]
    ]


def _window(name: str, z: float, width: float) -> Vector:
    """Each bound is right anywhere between the true G and `width` of G beyond it."""
    problem = case(name).anchored_at(Fraction(5, 16)).problem
    [(at, G)] = problem.anchors
    inputs = dict(delta=float(problem.delta), gap=float(problem.gap), z=z)
    inputs |= dict(anchor_at=float(at), anchor=float(G.value))
    truth = case(name).G(z)
    margin = float(f"{truth * width / 2:.1e}")
    reason = f"lower and upper must hold the true G between them, and lie within {width:g} of it"
    each = vector(
        f"window/{name}/{z}",
        inputs,
        lambda m, v: [m.mpf(case(name).G(z, DIGITS + 5)) + side * margin for side in (-1, 1)],
        (1e-12, reason),
    )
    return replace(each, atol=margin)
