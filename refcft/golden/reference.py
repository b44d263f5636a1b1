"""Training once more, slowly: loops over single numbers in mpmath, on a vector's own inputs.

This shares no code with refcft.solvers, so each tests the other. The formulas are those of
docs/vectors.md. A `mistake` changes one line as a port plausibly would, so that the checker can
know such a port by its answers.

The gradient is carried along with the value. A `Tracked` number knows its derivative by every
weight, and each operation applies the chain rule.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from refcft._base.files import Json
from refcft._base.precision import Context, Real

TANH_GELU = "GELU in its tanh form"
TRANSPOSED = "matrices read as [fan_out][fan_in]"
COSINE_FIRST = "the cosine before the sine in the embedding"
FLOOR = "a floor of 1e-8 on (1 - z)^(2 delta)"
SUMMED = "the sum over the grid instead of the mean"
NO_ONE = "no 1 in the denominator of (2.7)"
AVERAGED = "the mean over the equations instead of the sum"
SWAPPED = "the crossing matrix transposed"
DETACHED = "no gradient through the denominator of (2.7)"
OFF_BY_ONE = "the schedule one step early"
NO_MINIMUM = "no minimum learning rate"
DECOUPLED = "decoupled weight decay (AdamW)"
EARLY_EPSILON = "epsilon added before the bias correction"
LOSS_AFTER = "the loss recorded after the step, not before it"
NO_DECAY = "no weight decay"


class Tracked(NamedTuple):
    """A number, and its derivative by each weight that it depends on, by that weight's index."""

    value: Real
    slopes: dict[int, Real]


def chain(value: Real, arguments: Iterable[tuple[Real, Tracked]]) -> Tracked:
    """The chain rule. `arguments` holds the derivative of `value` by each argument, and that one.

    >>> x = Tracked(3, {0: 1})
    >>> chain(x.value**2, [(2 * x.value, x)])
    Tracked(value=9, slopes={0: 6})
    """
    slopes: dict[int, Real] = {}
    for derivative, argument in arguments:
        for index, slope in argument.slopes.items():
            slopes[index] = slopes.get(index, 0) + derivative * slope
    return Tracked(value, slopes)


def linear(constant: Real, terms: list[tuple[Real, Tracked]]) -> Tracked:
    """The constant plus the sum of factor * argument, for each pair (factor, argument)."""
    return chain(constant + sum(factor * x.value for factor, x in terms), terms)


def activation(m: Context, name: str, x: Real, mistake: str = "") -> tuple[Real, Real]:
    """The value and the slope."""
    if name == "tanh":
        return m.tanh(x), 1 - m.tanh(x) ** 2
    if name == "relu":
        return (x, m.one) if x > 0 else (m.zero, m.zero)
    if mistake == TANH_GELU:
        scale, cubic = m.sqrt(2 / m.pi), m.mpf("0.044715")
        t = m.tanh(scale * (x + cubic * x**3))
        return x * (1 + t) / 2, (1 + t + x * (1 - t**2) * scale * (1 + 3 * cubic * x**2)) / 2
    below = m.erfc(-x / m.sqrt(2)) / 2  # the probability that a standard Gaussian is below x
    return x * below, below + x * m.npdf(x)


def network(m: Context, v: Json, weights: list[Tracked], at: Real, mistake: str = "") -> Tracked:
    """The output of one network at one point."""
    waves = (m.cos, m.sin) if mistake == COSINE_FIRST else (m.sin, m.cos)
    harmonics = range(1, v["widths"][0] // 2 + 1)
    embedding = [wave(k * m.pi * at) for k in harmonics for wave in waves]
    layer = [Tracked(x, {}) for x in embedding or [at]]

    for depth, (fan_in, fan_out) in enumerate(pairwise(v["widths"])):
        if depth > 0:
            layer = [_activated(m, v["activation"], x) for x in layer]
        matrix, weights = weights[: fan_in * fan_out], weights[fan_in * fan_out :]
        biases, weights = weights[:fan_out], weights[fan_out:]
        columns = [matrix[j::fan_out] for j in range(fan_out)]
        if mistake == TRANSPOSED:
            columns = [matrix[j * fan_in : (j + 1) * fan_in] for j in range(fan_out)]
        layer = [_neuron(layer, column, b) for column, b in zip(columns, biases, strict=True)]
    return layer[0]


def _activated(m: Context, name: str, x: Tracked) -> Tracked:
    value, slope = activation(m, name, x.value)
    return chain(value, [(slope, x)])


def _neuron(inputs: list[Tracked], weights: list[Tracked], bias: Tracked) -> Tracked:
    pairs = zip(inputs, weights, strict=True)
    products = [chain(x.value * w.value, [(w.value, x), (x.value, w)]) for x, w in pairs]
    return linear(0, [(1, each) for each in [*products, bias]])


def correlator(m: Context, v: Json, weights: list[Tracked], point: Json) -> Tracked:
    """G at a point: low + prefactor * h(f), with f from the point's own network."""
    size = len(weights) // v["networks"]
    start = point["network"] * size
    f = network(m, v, weights[start : start + size], point["at"])
    if v["output"] == "log":
        f = chain(m.exp(f.value), [(m.exp(f.value), f)])
    elif v["output"] == "arcsinh":
        f = chain(2 * m.sinh(f.value), [(2 * m.cosh(f.value), f)])
    return linear(point["low"], [(point["prefactor"], f)])


def _sides(
    m: Context, v: Json, weights: list[Tracked], mistake: str
) -> Iterator[tuple[Tracked, Tracked]]:
    """The two sides of crossing, for each row of the grid and each equation."""
    for row in v["grid"]:
        if "equations" not in v:  # a lone equation is a system with a 1 x 1 matrix
            row = {name: [entry] for name, entry in row.items()} | {"weight": [[row["weight"]]]}
        matrix = list(zip(*row["weight"], strict=True)) if mistake == SWAPPED else row["weight"]
        mirrored = [correlator(m, v, weights, point) for point in row["right"]]
        for i in v.get("equations", [0]):
            left = correlator(m, v, weights, row["left"][i])
            yield left, linear(row["source"][i], list(zip(matrix[i], mirrored, strict=True)))


def _mismatch(m: Context, left: Tracked, right: Tracked, mistake: str) -> Tracked:
    """(A - B) / (1 + |A| + |B|), the bracket of (2.7)."""
    top = linear(0, [(1, left), (-1, right)])
    one = 0 if mistake == NO_ONE else 1
    bottom = linear(one, [(m.sign(left.value), left), (m.sign(right.value), right)])
    ratio = top.value / bottom.value
    by_bottom = 0 if mistake == DETACHED else -ratio / bottom.value
    return chain(ratio, [(1 / bottom.value, top), (by_bottom, bottom)])


def _square(x: Tracked) -> Tracked:
    return chain(x.value**2, [(2 * x.value, x)])


def _objective(m: Context, v: Json, weights: list[Tracked], mistake: str) -> Tracked:
    """The loss (2.5)."""
    share = m.one if mistake == SUMMED else m.one / len(v["grid"])
    if mistake == AVERAGED:
        share /= len(v["equations"])
    terms = []
    for left, right in _sides(m, v, weights, mistake):
        terms.append((share, _square(_mismatch(m, left, right, mistake))))
    for anchor in v["anchors"]:
        miss = linear(-anchor["G"], [(1, correlator(m, v, weights, anchor))])
        terms.append((v["anchor_weight"], _square(miss)))
    return linear(0, terms)


def _loss_and_gradient(
    m: Context, v: Json, weights: list[Real], mistake: str = ""
) -> tuple[Real, list[Real]]:
    total = _objective(m, v, [Tracked(w, {i: 1}) for i, w in enumerate(weights)], mistake)
    return total.value, [total.slopes.get(i, 0) for i in range(len(weights))]


# The answer of each stage.


def value_and_slope(m: Context, v: Json, mistake: str = "") -> tuple[Real, Real]:
    """The stage `activation`."""
    return activation(m, v["activation"], v["x"], mistake)


def forward(m: Context, v: Json, mistake: str = "") -> list[Real]:
    """The network's output at each point."""
    weights = [Tracked(w, {}) for w in v["weights"]]
    return [network(m, v, weights, at, mistake).value for at in v["at"]]


def prefactor(m: Context, v: Json, mistake: str = "") -> list[Real]:
    """The prefactor of (2.3), and the weight of crossing in (1.4)."""
    z, power = v["z"], 2 * v["delta"]
    weight = (z / (1 - z)) ** power
    if mistake == FLOOR:
        weight = z**power / max((1 - z) ** power, 1e-8)
    return [z ** v["gap"] / (1 - z) ** power, weight]


def loss(m: Context, v: Json, mistake: str = "") -> list[Real]:
    """The loss, as a list of one."""
    return [_objective(m, v, [Tracked(w, {}) for w in v["weights"]], mistake).value]


def gradient(m: Context, v: Json, mistake: str = "") -> list[Real]:
    """Its derivative by each weight."""
    return _loss_and_gradient(m, v, v["weights"], mistake)[1]


def schedule(m: Context, v: Json, mistake: str = "") -> list[Real]:
    """The learning rate at step t, as a list of one."""
    steps_done = v["t"] if mistake == OFF_BY_ONE else v["t"] - 1
    rate = v["learning_rate"] * v["gamma"] ** (steps_done // v["step_size"])
    return [rate if mistake == NO_MINIMUM else max(rate, v["min_learning_rate"])]


def adam(m: Context, v: Json, mistake: str = "") -> tuple[Real, Real, Real]:
    """Step t for one weight: its change, and the two new moments."""
    b1, b2, epsilon = m.mpf("0.9"), m.mpf("0.999"), m.mpf("1e-8")
    t, rate, w = v["t"], v["rate"], v["w"]
    decay = v["weight_decay"] * w
    g = v["g"] if mistake in (DECOUPLED, NO_DECAY) else v["g"] + decay
    first = b1 * v["m"] + (1 - b1) * g
    second = b2 * v["v"] + (1 - b2) * g * g
    if mistake == EARLY_EPSILON:
        epsilon /= m.sqrt(1 - b2**t)
    new_w = w - rate * first / (1 - b1**t) / (m.sqrt(second / (1 - b2**t)) + epsilon)
    if mistake == DECOUPLED:
        new_w -= rate * decay
    return new_w - w, first, second  # a library's optimiser shows only the new weight


def trajectory(m: Context, v: Json, mistake: str = "") -> list[Real]:
    """The loss before each step."""
    weights = list(v["weights"])
    firsts, seconds = [m.zero] * len(weights), [m.zero] * len(weights)
    losses = []
    for t in range(1, v["steps"] + 1):
        value, slopes = _loss_and_gradient(m, v, weights)
        losses.append(value)
        [rate] = schedule(m, v | {"t": t})
        for i, g in enumerate(slopes):
            state = {"t": t, "rate": rate, "w": weights[i], "g": g, "m": firsts[i], "v": seconds[i]}
            change, firsts[i], seconds[i] = adam(m, v | state, mistake)
            weights[i] += change
    if mistake == LOSS_AFTER:
        return losses[1:] + loss(m, v | {"weights": weights})
    return losses
