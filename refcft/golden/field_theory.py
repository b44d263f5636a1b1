"""The questions about arXiv:2108.01403: kernels, cumulants, couplings, beta functions and flows."""

import math
from collections.abc import Iterator

import numpy as np

from refcft import flows, nnqft
from refcft._base.files import Json
from refcft._base.precision import Context, Real
from refcft._base.types import Array
from refcft.golden.question import Question, Tolerance
from refcft.nnqft.correlators import Correlators
from refcft.nnqft.networks import read_points
from refcft.nnqft.origin import origin_couplings

VARIANCE = "sigma_b taken as a variance"
FACTORIALS = "u4 and u6 without their 4! and 6!"
OTHER_ETA = "the Goldstone eta in place of the radial one"
FROM_ZERO = "k_from ignored, so that the flow starts at k = 0"
UNCLAMPED = "a cosine that rounding took beyond 1 or -1"
ABSOLUTE_TOLERANCE = "an absolute tolerance in the integrator"

CLOSED_FORM = Tolerance(1e-11, "closed forms in float64, which cancel a few digits")
QUADRATURE = Tolerance(1e-8, "our own quadrature is in float64", digits=10)
INTEGRATOR = Tolerance(1e-7, "an adaptive integrator", digits=9, is_rounding=False)
NEWTON = Tolerance(1e-8, "Newton's method and an eigensolve in float64", 12, is_rounding=False)

NETS = ("gauss", "erf", "relu")
USUAL = {"width": 10, "sigma_w": 1.25, "sigma_b": 0.5}
LINE = [[-1.0], [-0.5], [0.125], [0.25], [0.625], [1.0]]
PLANE = [[0.5, 0.25], [-0.25, 0.75], [0.125, 0.125], [0.75, 0.5]]
FLOW_STEPS = 512


def questions() -> Iterator[Question]:
    """Those of every stage of the second paper."""
    for net in NETS:
        yield from _kernels(net)
        yield from _cumulants(net)
    yield from _couplings()
    yield from _beta_functions()
    yield from _flows()
    yield from _fixed_points()


def _network_keys(net: str, width: int, sigma_w: float, sigma_b: float) -> Json:
    return {"net": net, "width": width, "sigma_w": sigma_w, "sigma_b": sigma_b}


def _at_usual_settings(stage: str, net: str, at: list[list[float]], why: Tolerance) -> Question:
    id = f"{stage}/{net}/{len(at)}-points/{len(at[0])}d"
    return Question(id, {"net": net, **USUAL, "at": at}, _connected, why, [VARIANCE])


def _kernels(net: str) -> Iterator[Question]:
    for at in (LINE[:2], PLANE[:2]):
        yield _at_usual_settings("kernel", net, at, CLOSED_FORM)

    # At the coincident, parallel and opposite points the ReLU's cosine is 1 or -1. They are chosen
    # so that the usual ways to compute it in float64 round beyond that.
    for name, (width, sigma_w, sigma_b, at) in {
        "obtuse": (1, 2.0, 0.25, [[-1.5], [0.75]]),
        "orthogonal": (3, 0.5, 0.0, [[1.0, 0.0, 2.0], [0.0, -3.0, 0.0]]),
        "origin": (1000, 3.0, 1.5, [[0.0], [0.0]]),
        "far": (7, 0.75, 2.0, [[8.0, -1.0, 0.5, 0.0, 2.0], [6.0, 1.0, -4.0, 0.25, 3.0]]),
        "first-is-zero": (5, 1.5, 0.0, [[0.0], [0.5]]),
        "second-is-zero": (6, 0.25, 0.0, [[-2.0], [0.0]]),
        "coincident": (2, 1.0, 0.5, [[0.3], [0.3]]),
        "parallel": (50, 1.0, 0.0, [[0.1, 0.7], [0.3, 2.1]]),
        "opposite": (4, 1.1, 0.0, [[0.3], [-0.7]]),
    }.items():
        is_aligned = name in ("coincident", "parallel", "opposite")
        yield Question(
            f"kernel-varied/{net}/{name}",
            _network_keys(net, width, sigma_w, sigma_b) | {"at": at},
            _connected,
            CLOSED_FORM,
            [VARIANCE],
            hint=UNCLAMPED if net == "relu" and is_aligned else "",
            atol=1e-14,  # some kernels vanish
            single_atol=1e-6,
        )


def _cumulants(net: str) -> Iterator[Question]:
    why = CLOSED_FORM if net == "gauss" else QUADRATURE
    for at in (LINE[2:], PLANE, LINE):
        yield _at_usual_settings("cumulants", net, at, why)

    settings = {
        "one-neuron": (1, 0.75, 0.25, [[-2.0], [0.5], [-0.25], [1.5]]),
        "origin": (1000, 2.0, 0.75, [[0.0]] * 4),
        "no-bias": (7, 1.0, 0.0, [[0.5], [1.0], [1.0], [0.25], [0.75], [1.5]]),
        "pairs": (3, 0.5, 0.375, [[-1.0], [-1.0], [0.0], [0.0], [2.0], [2.0]]),
        "plane": (64, 1.5, 0.625, [[-0.5, 0.0], [0.25, -0.75], [0.25, -0.75], [0.0, 0.5]]),
        "all-around": (5, 1.0, 0.25, [[0.0, -0.625], [-0.25, -0.125], [-0.75, 1.0], [0.625, -0.5]]),
    }
    if net == "gauss":
        space = [[0.5, 0.0, -0.25], [0.0, 0.75, 0.5], [-0.5, 0.25, 0.0]]
        settings["space"] = (2, 0.875, 1.0, [*space, [1.0, 1.0, 1.0], *space[:2]])
    for name, (width, sigma_w, sigma_b, at) in settings.items():
        inputs = _network_keys(net, width, sigma_w, sigma_b) | {"at": at}
        yield Question(f"cumulants-varied/{net}/{name}", inputs, _connected, why, [VARIANCE])


def _couplings() -> Iterator[Question]:
    for id, (width, sigma_w, sigma_b, dim) in {
        "couplings/1d": (10, 1.25, 0.5, 1),
        "couplings/3d": (10, 1.25, 0.5, 3),
        "couplings-varied/paper": (1000, 1.0, 1.0, 1),
        "couplings-varied/one-neuron": (1, 0.5, 0.125, 2),
        "couplings-varied/5d": (37, 3.0, 0.75, 5),
        "couplings-varied/no-bias": (4, 2.0, 0.0, 4),
    }.items():
        inputs = _network_keys("gauss", width, sigma_w, sigma_b) | {"dim": dim}
        yield Question(id, inputs, _at_the_origin, CLOSED_FORM, [FACTORIALS, VARIANCE])


def _beta_functions() -> Iterator[Question]:
    usual = {
        "symmetric": [0.25, -1.5, 4.0],
        "broken": [0.03125, 6.0, 30.0],
        "deep-uv": [0.75, -1.5, 4.0],
    }
    varied = {  # g, at each dim
        "symmetric": {0.0: [0.0, 2.0, 0.0], 2.0: [-0.75, 0.5, -3.0], 4.0: [9.0, 0.0, 20.0]},
        "broken": {2.0: [0.5, 0.75, -0.25], 2.5: [0.0, 3.0, 8.0], 4.0: [0.125, 20.0, 0.0]},
        "deep-uv": {0.0: [4.0, 3.0, 0.0], 2.0: [0.25, 5.0, -7.0], 5.0: [1.5, 0.0, 40.0]},
    }
    for scheme, g in usual.items():
        for stage, points in [("beta", {1.0: g, 3.0: g, 3.5: g}), ("beta-varied", varied[scheme])]:
            for dim, couplings in points.items():
                inputs = {"scheme": scheme, "dim": dim, "g": couplings}
                yield Question(f"{stage}/{scheme}/{dim}", inputs, _beta, CLOSED_FORM, [OTHER_ETA])


def _flows() -> Iterator[Question]:
    for id, (dim, u, k_from, k_to) in {
        "flow/d1": (1, [1.0, -0.5, 0.015625], 0.0, 2.0),
        "flow/d3": (3, [1.0, 2.0, 1.0], 0.0, 2.0),
        "flow/weak": (2, [1.0, 2.0**-24, 0.0], 0.0, 2.0),
        "flow-varied/upward": (2.5, [0.5, -3.0, 2.0], 0.75, 3.0),
        "flow-varied/down-to-zero": (0.0, [2.0, 1.5, 0.0], 4.0, 0.0),
        "flow-varied/downward": (4.0, [-0.25, 30.0, -5.0], 2.0, 0.875),
        "flow-varied/massless": (3.0, [0.0, 0.0, 12.0], 1.5, 1.0),
        "flow-varied/short": (1.0, [3.0, -2.0, 0.5], 1.25, 1.375),
    }.items():
        inputs = {"dim": dim, "u": u, "k_from": k_from, "k_to": k_to}
        mistakes = [FROM_ZERO] if u[0] > 0 else []  # or there would be a pole on the way
        hint = ABSOLUTE_TOLERANCE if id == "flow/weak" else ""
        yield Question(id, inputs, _flow, INTEGRATOR, mistakes, hint=hint)


def _fixed_points() -> Iterator[Question]:
    for stage, dim, order, components in [
        ("exponents", 3, 2, 1),
        ("exponents", 3, 6, 1),
        ("exponents", 3, 12, 1),
        ("exponents", 3, 8, 3),
        ("exponents-varied", 3.875, 4, 0),
        ("exponents-varied", 3.5, 5, 2),
        ("exponents-varied", 2.875, 7, 10),
    ]:
        inputs = {"dim": dim, "order": order, "components": components}
        yield Question(f"{stage}/{order}/n={components}", inputs, _exponents, NEWTON)


# The answers.


def _network(v: Json, mistake: str) -> nnqft.Network:
    sigma_b = math.sqrt(v["sigma_b"]) if mistake == VARIANCE else v["sigma_b"]
    return nnqft.Network(v["net"], v["width"], v["sigma_w"], sigma_b)


def _connected(m: Context, v: Json, mistake: str = "") -> list[Real]:
    correlators = Correlators(_network(v, mistake), read_points(v["at"]), m)
    return [correlators.connected(correlators.each_point_once)]


def _at_the_origin(m: Context, v: Json, mistake: str = "") -> list[Real]:
    u4, u6 = origin_couplings(m, _network(v, mistake), v["dim"])
    return [u4 / 24, u6 / 720] if mistake == FACTORIALS else [u4, u6]


def _beta(m: Context, v: Json, mistake: str = "") -> list[Real]:
    if v["scheme"] == "symmetric":
        return flows.beta_symmetric(m, v["dim"], v["g"])
    if v["scheme"] == "deep-uv":
        return flows.beta_deep_uv(m, v["dim"], v["g"])
    eta = "goldstone" if mistake == OTHER_ETA else "radial"
    return flows.beta_broken(flows.ball(m, v["dim"]), v["dim"], v["g"], eta)


def _flow(m: Context, v: Json, mistake: str = "") -> list[Real]:
    """By equal Runge-Kutta steps in float64, which share nothing with the integrator of `flow`."""

    def rates(k: float, u: Array) -> Array:
        return np.array(flows.symmetric_rates(math, float(v["dim"]), k, u.tolist()))

    start = 0.0 if mistake == FROM_ZERO else float(v["k_from"])
    u, h = np.array(v["u"], float), (float(v["k_to"]) - start) / FLOW_STEPS
    for step in range(FLOW_STEPS):
        k = start + step * h
        first = rates(k, u)
        second = rates(k + h / 2, u + first * h / 2)
        third = rates(k + h / 2, u + second * h / 2)
        fourth = rates(k + h, u + third * h)
        u += (first + 2 * second + 2 * third + fourth) * h / 6
    return u.tolist()


def _exponents(m: Context, v: Json) -> list[Real]:
    found = flows.exponents(v["dim"], v["order"], v["components"])
    return [found.nu, found.omega]
