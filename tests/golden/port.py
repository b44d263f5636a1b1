"""The float64 product, answering the golden vectors as any other implementation would."""

import numpy as np
import scipy.special
from autograd import grad

import refcft
from refcft import flows, smoothness
from refcft.solvers.mlp import ACTIVATIONS, MLP
from refcft.solvers.network import adam
from refcft.solvers.network.fused import Stack, losses
from refcft.solvers.tables import Ansatz, Tables, ansatz, tabulate


def stack(v):
    points = [row[side] for side in ("left", "right") for row in v["grid"]] + v["anchors"]
    at, low, prefactor = np.array([[p["at"], p["low"], p["prefactor"]] for p in points]).T
    weight, source = np.array([[row["weight"], row["source"]] for row in v["grid"]]).T
    anchors, owners = ([p[key] for p in v["anchors"]] for key in ("G", "network"))
    tables = Tables(
        at,
        v["widths"][0] > 1,
        Ansatz(low[None], prefactor[None], v["output"]),
        np.full(len(weight), 1 / len(weight)),
        weight,
        source,
        np.array(anchors),
        None,
        v["anchor_weight"] * np.eye(v["networks"])[:, owners],
    )
    weights = np.reshape(v["weights"], (1, v["networks"], -1))
    return weights, Stack(
        MLP(tuple(v["widths"]), v["activation"]), tables, tables.anchors[None], None
    )


def recipe(v):
    return refcft.Recipe(**{name: v[name] for name in vars(refcft.Recipe()) if name in v})


def activation(v):
    chosen, x = ACTIVATIONS[v["activation"]], np.float64(v["x"])
    return [float(part(x, chosen.shared(x))) for part in (chosen.value, chosen.slope)]


def forward(v):
    return MLP(tuple(v["widths"]), v["activation"])(np.array(v["weights"]), np.array(v["at"]))


def prefactor(v):
    problem = refcft.Problem(v["delta"], v["gap"], prefactor=refcft.problem.PREFACTOR)
    weight = tabulate(problem, refcft.Recipe(z_min=v["z"], z_max=0.999)).weight[0]
    return [ansatz(problem, np.array([v["z"]])).prefactor[0, 0], weight]


def loss(v):
    return losses(*stack(v), [])


def gradient(v):
    return grad(lambda w, fixed: losses(w, fixed, [])[0])(*stack(v)).ravel()


def schedule(v):
    return adam.learning_rate(v["t"], recipe(v))


def adam_step(v):
    w, g = np.array([v["w"]]), np.array([v["g"]])
    m, second = np.array([v["m"] / (1 - adam.BETA1)]), np.array([v["v"] / (1 - adam.BETA2)])
    fixed = recipe(v | {"learning_rate": v["rate"], "gamma": 1})
    adam.step(w, m, second, g, *adam.constants(v["t"], fixed), fixed)
    return [w[0] - v["w"], m[0] * (1 - adam.BETA1), second[0] * (1 - adam.BETA2)]


def trajectory(v):
    (w, fixed), history = stack(v), []
    m, second = 0 * w, 0 * w
    for t in range(1, v["steps"] + 1):
        history.append(losses(w, fixed, [])[0])
        g = grad(lambda w: losses(w, fixed, [])[0])(w)
        adam.step(w, m, second, g, *adam.constants(t, recipe(v)), recipe(v))
    return history


def scipy_blocks(v):
    if "h" in v:
        return v["z"] ** v["h"] * scipy.special.hyp2f1(v["h"], v["h"], 2 * v["h"], v["z"])
    return refcft.block_3d(v["z"], v["dimension"], v["spin"])


def measure(v, name):
    def H(z):
        return z ** v["p"]

    if name == "chebyshev":
        return smoothness.chebyshev(H)[0][v["n"]]
    return getattr(smoothness, name)(H, *[v["cutoff"]] if "cutoff" in v else []).value


def window(v):
    found = refcft.bound(
        refcft.Problem(v["delta"], v["gap"], {v["anchor_at"]: v["anchor"]}), [v["z"]]
    )
    return [found.lower[0], found.upper[0]]


def flow(v):
    return flows.flow(v["dim"], v["u"], v["k_from"], v["k_to"]).last
