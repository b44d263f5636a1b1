"""The questions about smoothness: the four measures of H = z^p, for which f(x) = (x/2)^p."""

from collections.abc import Iterator

from refcft._base.files import Json
from refcft._base.precision import Context, Real
from refcft.golden.question import Question, Tolerance
from refcft.smoothness.precise import sobolev2_of_power

WHOLE_A0 = "a_0 not halved"
ALIASING = "aliasing, from too few sample points"

QUADRATURE = Tolerance(1e-7, "a quadrature with a singular endpoint", is_rounding=False)
DOUBLE_INTEGRAL = QUADRATURE._replace(digits=10)

USUAL_N = [0, 1, 2, 10, 100, 1000]
POWERS = [  # the stage, p, the cutoff of the curvature, and the n of the Chebyshev coefficients
    ("smoothness", 0.25, 0.0, USUAL_N),
    ("smoothness", 0.5, 0.0, USUAL_N),
    ("smoothness", 1.25, 0.0625, USUAL_N),
    ("smoothness", 1.75, 0.0, USUAL_N),
    ("smoothness-varied", 0.75, 0.01, [7, 0, 3]),
    ("smoothness-varied", 2.0, 0.25, [1, 2, 3]),
    ("smoothness-varied", 3.5, 0.0, [5]),
]


def questions() -> Iterator[Question]:
    """Those of the stages `smoothness` and `smoothness-varied`."""
    for stage, p, cutoff, n in POWERS:
        yield Question(f"{stage}/sobolev1/{p}", {"p": p}, _sobolev1, QUADRATURE)
        yield Question(f"{stage}/sobolev2/{p}", {"p": p}, _sobolev2, DOUBLE_INTEGRAL)
        yield Question(f"{stage}/curvature/{p}", {"p": p, "cutoff": cutoff}, _curvature, QUADRATURE)
        yield _spectrum(stage, p, n)
    yield _spectrum("smoothness-varied", -0.125, [0, 4])  # the other measures diverge, or nearly


def _spectrum(stage: str, p: float, n: list[int]) -> Question:
    return Question(
        f"{stage}/chebyshev/{p}",
        {"p": p, "n": n},
        _chebyshev,
        QUADRATURE,
        [WHOLE_A0],
        hint=ALIASING,
        atol=1e-12,
        single_atol=1e-6,  # 16 roundings of f, which is of order 1
    )


def _sobolev1(m: Context, v: Json) -> list[Real]:
    """Put y = u x in the double integral, and that over x is elementary."""
    p = v["p"]
    return [m.quad(lambda u: ((1 - u**p) / (1 - u)) ** 2, [0, 1]) / (p * 4**p)]


def _sobolev2(m: Context, v: Json) -> list[Real]:
    return [sobolev2_of_power(v["p"], DOUBLE_INTEGRAL.digits)]


def _curvature(m: Context, v: Json) -> list[Real]:
    p = v["p"]

    def integrand(t: Real) -> Real:
        z, dz = t**4, 4 * t**3  # this variable softens the endpoint
        slope, bend = p * z ** (p - 1), p * (p - 1) * z ** (p - 2)
        return bend**2 / (1 + slope**2) ** 2.5 * dz

    return [m.quad(integrand, m.linspace(m.root(v["cutoff"], 4), m.root(0.5, 4), 5))]


def _chebyshev(m: Context, v: Json, mistake: str = "") -> list[Real]:
    p, coefficients = v["p"], []
    for n in v["n"]:
        a = 2 * m.gamma(2 * p + 1) / 8**p * m.rgamma(p + n + 1) * m.rgamma(p - n + 1)
        coefficients.append(a / 2 if n == 0 and mistake != WHOLE_A0 else a)
    return coefficients
