"""The vectors of arXiv:2108.01403: kernels, cumulants, couplings, beta functions and flows."""

from collections.abc import Iterator

from refcft import flows, nnqft
from refcft._base.precision import Context, Real
from refcft.golden.reference import Inputs
from refcft.golden.vector import DIGITS, Vector, vector
from refcft.nnqft.origin import origin_couplings

VARIANCE = "sigma_b taken as a variance"
FACTORIALS = "u4 and u6 without their 4! and 6!"
OTHER_ETA = "the Goldstone eta in place of the radial one"

CLOSED_FORM = 1e-11, "closed forms in float64, which cancel a few digits"
LINE = [[-1.0], [-0.5], [0.125], [0.25], [0.625], [1.0]]
PLANE = [[0.5, 0.25], [-0.25, 0.75], [0.125, 0.125], [0.75, 0.5]]


def field_theory() -> Iterator[Vector]:
    inputs: Inputs
    dim: float
    common = {"width": 10, "sigma_w": 1.25, "sigma_b": 0.5}
    for stage, sets in ("kernel", [LINE[:2], PLANE[:2]]), ("cumulants", [LINE[2:], PLANE, LINE]):
        for net in ("gauss", "erf", "relu"):
            for at in sets:
                closed = stage == "kernel" or net == "gauss"
                why = CLOSED_FORM if closed else (1e-8, "our own quadrature is in float64")
                id = f"{stage}/{net}/{len(at)}-points/{len(at[0])}d"
                yield vector(id, {"net": net, **common, "at": at}, _connected, why, [VARIANCE])
    for dim in (1, 3):
        inputs = {"net": "gauss", **common, "dim": dim}
        yield vector(f"couplings/{dim}d", inputs, _couplings, CLOSED_FORM, [FACTORIALS, VARIANCE])

    for scheme, g in (
        ("symmetric", [0.25, -1.5, 4.0]),
        ("broken", [0.03125, 6.0, 30.0]),
        ("deep-uv", [0.75, -1.5, 4.0]),
    ):
        for dim in (1.0, 3.0, 3.5):
            inputs = {"scheme": scheme, "dim": dim, "g": g}
            yield vector(f"beta/{scheme}/{dim}", inputs, _beta, CLOSED_FORM, [OTHER_ETA])
    for name, dim, u in (
        ("d1", 1, [1.0, -0.5, 0.015625]),
        ("d3", 3, [1.0, 2.0, 1.0]),
        ("weak", 2, [1.0, 2.0**-24, 0.0]),
    ):
        inputs = {"dim": dim, "u": u, "k_from": 0.0, "k_to": 2.0}
        hint = "an absolute tolerance in the integrator" * (name == "weak")
        yield vector(f"flow/{name}", inputs, _flow, (1e-7, "an adaptive integrator"), hint=hint)
    for order, components in (2, 1), (6, 1), (12, 1), (8, 3):
        inputs = {"dim": 3, "order": order, "components": components}
        why = 1e-8, "Newton's method and an eigensolve in float64"
        yield vector(f"exponents/{order}/n={components}", inputs, _exponents, why)


def _network(v: Inputs, mistake: str) -> nnqft.Network:
    sigma_b = float(v["sigma_b"]) ** (0.5 if mistake == VARIANCE else 1)
    return nnqft.Network(v["net"], v["width"], float(v["sigma_w"]), sigma_b)


def _connected(m: Context, v: Inputs, mistake: str = "") -> list[Real]:
    network, at = _network(v, mistake), [[float(x) for x in point] for point in v["at"]]
    if len(at) == 2 or v["net"] == "gauss":
        return [nnqft.connected(network, at, DIGITS + 5)]
    return [f"{nnqft.connected(network, at):.9e}"]


def _couplings(m: Context, v: Inputs, mistake: str = "") -> list[Real]:
    u4, u6 = origin_couplings(m, _network(v, mistake), v["dim"])
    return [u4 / 24, u6 / 720] if mistake == FACTORIALS else [u4, u6]


def _beta(m: Context, v: Inputs, mistake: str = "") -> list[Real]:
    if v["scheme"] == "broken":
        eta = "goldstone" if mistake else "radial"
        return list(flows.beta_broken(flows.ball(m, v["dim"]), v["dim"], v["g"], eta))
    beta = flows.beta_symmetric if v["scheme"] == "symmetric" else flows.beta_deep_uv
    return list(beta(m, v["dim"], v["g"]))


def _flow(m: Context, v: Inputs) -> list[Real]:
    """By 512 equal Runge-Kutta steps in mpmath, of which nine digits are kept."""

    def rates(k: Real, u: Real) -> Real:
        return m.matrix(flows.symmetric_rates(m, m.mpf(v["dim"]), k, list(u)))

    u, h = m.matrix(v["u"]), (v["k_to"] - v["k_from"]) / 512
    for k in m.linspace(v["k_from"], v["k_to"] - h, 512):
        first = rates(k, u)
        second = rates(k + h / 2, u + first * h / 2)
        third = rates(k + h / 2, u + second * h / 2)
        u += (first + 2 * second + 2 * third + rates(k + h, u + third * h)) * h / 6
    return [m.nstr(each, 9) for each in u]


def _exponents(m: Context, v: Inputs) -> list[Real]:
    found = flows.exponents(v["dim"], v["order"], v["components"])
    return [f"{x:.11e}" for x in (found.nu, found.omega)]
