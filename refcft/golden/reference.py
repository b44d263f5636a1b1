"""Training once more, slowly: scalar loops in mpmath that read a vector's own inputs.

This shares no code with refcft.solvers, so each tests the other. A `mistake` changes one line in
a way that a port plausibly would; the checker knows such ports by their answers.
"""

from itertools import pairwise
from typing import Any

from refcft._base.precision import Context, Real

Inputs = dict[str, Any]

TANH_GELU = "GELU in its tanh form"
TRANSPOSED = "matrices read as [fan_out][fan_in]"
COSINE_FIRST = "the cosine before the sine in the embedding"
FLOOR = "a floor of 1e-8 on (1 - z)^(2 delta)"
SUMMED = "the sum over the grid instead of the mean"
NO_ONE = "no 1 in the denominator of (2.7)"
DETACHED = "no gradient through the denominator of (2.7)"
OFF_BY_ONE = "the schedule one step early"
NO_MINIMUM = "no minimum learning rate"
DECOUPLED = "decoupled weight decay (AdamW)"
EARLY_EPSILON = "epsilon added before the bias correction"
LOSS_AFTER = "the loss recorded after the step, not before it"


def activation(m: Context, name: str, x: Real, mistake: str = "") -> Real:
    if name == "gelu" and mistake == TANH_GELU:
        return x * (1 + m.tanh(m.sqrt(2 / m.pi) * (x + m.mpf("0.044715") * x**3))) / 2
    if name == "gelu":
        return x * m.erfc(-x / m.sqrt(2)) / 2
    return m.tanh(x) if name == "tanh" else max(x, m.zero)


def network(m: Context, v: Inputs, weights: list[Real], at: Real, mistake: str = "") -> Real:
    waves = (m.cospi, m.sinpi) if mistake == COSINE_FIRST else (m.sinpi, m.cospi)
    x = [wave(k * at) for k in range(1, v["widths"][0] // 2 + 1) for wave in waves] or [at]
    for i, (fan_in, fan_out) in enumerate(pairwise(v["widths"])):
        x = [activation(m, v["activation"], each) for each in x] if i else x
        W, weights = weights[: fan_in * fan_out], weights[fan_in * fan_out :]
        bias, weights = weights[:fan_out], weights[fan_out:]
        columns = (
            W[j * fan_in : (j + 1) * fan_in] if mistake == TRANSPOSED else W[j::fan_out]
            for j in range(fan_out)
        )
        x = [m.fdot(x, column) + b for column, b in zip(columns, bias, strict=True)]
    return x[0]


def loss(m: Context, v: Inputs, weights: list[Real], mistake: str = "", frozen: Any = None) -> Real:
    """(2.5). `frozen` are other weights, from which the denominator of (2.7) is then taken."""
    output = {"linear": lambda f: f, "log": m.exp, "arcsinh": lambda f: 2 * m.sinh(f)}[v["output"]]
    size = len(weights) // v["networks"]

    def G(point: Inputs, weights: list[Real]) -> Real:
        own = weights[point["network"] * size :][:size]
        return point["low"] + point["prefactor"] * output(network(m, v, own, point["at"]))

    def sides(row: Inputs, weights: list[Real]) -> tuple[Real, Real]:
        return G(row["left"], weights), row["weight"] * G(row["right"], weights) + row["source"]

    crossing = 0
    for row in v["grid"]:
        left, right = both = sides(row, weights)
        scale = (mistake != NO_ONE) + m.fsum(sides(row, frozen) if frozen else both, absolute=True)
        crossing += ((left - right) / scale) ** 2 / (1 if mistake == SUMMED else len(v["grid"]))
    misses = [G(anchor, weights) - anchor["G"] for anchor in v["anchors"]]
    return crossing + v["anchor_weight"] * m.fdot(misses, misses)


def gradient(m: Context, v: Inputs, weights: list[Real], mistake: str = "") -> list[Real]:
    """By a difference so small that half of the working digits are right."""
    h, frozen = m.sqrt(m.eps), weights if mistake == DETACHED else None
    here = loss(m, v, weights)
    nudged = ([w + h * (i == j) for j, w in enumerate(weights)] for i in range(len(weights)))
    return [(loss(m, v, each, frozen=frozen) - here) / h for each in nudged]


def learning_rate(v: Inputs, t: int, mistake: str = "") -> Real:
    drops = (t if mistake == OFF_BY_ONE else t - 1) // v["step_size"]
    rate = v["learning_rate"] * v["gamma"] ** drops
    return rate if mistake == NO_MINIMUM else max(rate, v["min_learning_rate"])


def adam(m: Context, v: Inputs, mistake: str = "") -> tuple[Real, Real, Real]:
    """Step t for one weight: its change, and the new moments."""
    b1, b2, epsilon, t, rate = m.mpf("0.9"), m.mpf("0.999"), m.mpf("1e-8"), v["t"], v["rate"]
    decay = v["weight_decay"] * v["w"]
    g = v["g"] + (0 if mistake == DECOUPLED else decay)
    first, second = b1 * v["m"] + (1 - b1) * g, b2 * v["v"] + (1 - b2) * g * g
    if mistake == EARLY_EPSILON:
        epsilon /= m.sqrt(1 - b2**t)
    change = -rate * first / (1 - b1**t) / (m.sqrt(second / (1 - b2**t)) + epsilon)
    return change - (rate * decay if mistake == DECOUPLED else 0), first, second


def trajectory(m: Context, v: Inputs, mistake: str = "") -> list[Real]:
    """The loss before each step."""
    w = v["weights"]
    moments, losses = [(0, 0)] * len(w), [loss(m, v, w)]
    for t in range(1, v["steps"] + 1):
        common = {"t": t, "rate": learning_rate(v, t), "weight_decay": v["weight_decay"]}
        updates = [
            adam(m, common | {"w": each, "g": g, "m": first, "v": second})
            for each, g, (first, second) in zip(w, gradient(m, v, w), moments, strict=True)
        ]
        w = [each + update[0] for each, update in zip(w, updates, strict=True)]
        moments = [update[1:] for update in updates]
        losses.append(loss(m, v, w))
    return losses[1:] if mistake == LOSS_AFTER else losses[:-1]
