"""The training stages of the golden vectors in PyTorch. It follows vectors.md, and uses no refcft.

refcft vectors vectors
python pytorch_port.py && refcft check answers.json
python pytorch_port.py float32 && refcft check answers.json --precision single
"""

import json
import sys
from itertools import pairwise
from pathlib import Path

import torch

DTYPE = torch.float32 if "float32" in sys.argv[1:] else torch.float64
ACTIVATIONS = {"gelu": torch.nn.functional.gelu, "tanh": torch.tanh, "relu": torch.relu}
OUTPUTS = {"linear": lambda f: f, "log": torch.exp, "arcsinh": lambda f: 2 * torch.sinh(f)}


def tensor(values, requires_grad=False):
    return torch.tensor(values, dtype=DTYPE, requires_grad=requires_grad)


def network(spec, weights, at):
    """One network's output at each point of the list `at`."""
    widths = spec["widths"]
    x = tensor(at)[:, None]
    if widths[0] > 1:
        angles = torch.pi * x * torch.arange(1, widths[0] // 2 + 1)
        x = torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
    for layer, (fan_in, fan_out) in enumerate(pairwise(widths)):
        if layer > 0:
            x = ACTIVATIONS[spec["activation"]](x)
        size = fan_in * fan_out
        x = x @ weights[:size].view(fan_in, fan_out) + weights[size : size + fan_out]
        weights = weights[size + fan_out :]
    return x[:, 0]


def objective(spec, weights):
    """The crossing loss plus the anchor loss."""
    networks = weights.view(spec["networks"], -1)

    def G(point):
        f = network(spec, networks[point["network"]], [point["at"]])[0]
        return point["low"] + point["prefactor"] * OUTPUTS[spec["output"]](f)

    def sides(row):
        """A and B of each equation."""
        if "equations" not in spec:
            return G(row["left"]), row["weight"] * G(row["right"]) + row["source"]
        left, right = (torch.stack([G(point) for point in row[side]]) for side in ("left", "right"))
        right = tensor(row["weight"]) @ right + tensor(row["source"])
        return left[spec["equations"]], right[spec["equations"]]

    crossing = 0
    for row in spec["grid"]:
        A, B = sides(row)
        crossing += ((A - B) / (1 + A.abs() + B.abs())).square().sum() / len(spec["grid"])
    misses = sum((G(anchor) - anchor["G"]) ** 2 for anchor in spec["anchors"])
    return crossing + spec["anchor_weight"] * misses


def learning_rate(spec, t):
    """The rate at step t, which counts from 1."""
    decayed = spec["learning_rate"] * spec["gamma"] ** ((t - 1) // spec["step_size"])
    return max(decayed, spec["min_learning_rate"])


# One function for each family of stages. Each takes a vector's input, and gives its answer.


def activation(spec):
    x = tensor(spec["x"], requires_grad=True)
    y = ACTIVATIONS[spec["activation"]](x)
    y.backward()
    return [y.item(), x.grad.item()]


def forward(spec):
    return network(spec, tensor(spec["weights"]), spec["at"]).tolist()


def prefactor(spec):
    z, power = tensor(spec["z"]), 2 * spec["delta"]
    return [(z ** spec["gap"] / (1 - z) ** power).item(), ((z / (1 - z)) ** power).item()]


def loss(spec):
    return [objective(spec, tensor(spec["weights"])).item()]


def gradient(spec):
    weights = tensor(spec["weights"], requires_grad=True)
    objective(spec, weights).backward()
    return weights.grad.tolist()


def schedule(spec):
    return [learning_rate(spec, spec["t"])]


def adam(spec):
    w = tensor(spec["w"], requires_grad=True)
    w.grad = tensor(spec["g"])
    m, v = tensor(spec["m"]), tensor(spec["v"])
    optimizer = torch.optim.Adam([w], lr=spec["rate"], weight_decay=spec["weight_decay"])
    # PyTorch's step counts the updates already made; step() changes m and v in place.
    optimizer.state[w] = {"step": tensor(spec["t"] - 1), "exp_avg": m, "exp_avg_sq": v}
    optimizer.step()
    return [(w - tensor(spec["w"])).item(), m.item(), v.item()]


def trajectory(spec):
    weights = tensor(spec["weights"], requires_grad=True)
    optimizer = torch.optim.Adam([weights], weight_decay=spec["weight_decay"])
    losses = []
    for t in range(1, spec["steps"] + 1):
        optimizer.param_groups[0]["lr"] = learning_rate(spec, t)
        optimizer.zero_grad()
        value = objective(spec, weights)
        value.backward()
        optimizer.step()
        losses.append(value.item())
    return losses


def main():
    answers = {}
    for family in (activation, forward, prefactor, loss, gradient, schedule, adam, trajectory):
        for path in Path("vectors").glob(f"??-{family.__name__}*.json"):  # loss, loss-varied, ...
            for vector in json.loads(path.read_text(encoding="utf-8"))["vectors"]:
                answers[vector["id"]] = family(vector["input"])
    Path("answers.json").write_text(json.dumps(answers, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
