"""The float64 product, answering the golden vectors as any other implementation would."""

import numpy as np
import scipy.special

import refcft
from refcft import flows, smoothness
from refcft.solvers.mlp import ACTIVATIONS, MLP
from refcft.solvers.network import adam
from refcft.solvers.network.stack import Stack
from refcft.solvers.tables import Ansatz, Tables, ansatz, tabulate


def stack(v):
    points = [row[side] for side in ("left", "right") for row in v["grid"]] + v["anchors"]
    at, low, prefactor = np.array([[p["at"], p["low"], p["prefactor"]] for p in points]).T
    weight, source = np.array([[row["weight"], row["source"]] for row in v["grid"]]).T
    anchors, owners = ([p[key] for p in v["anchors"]] for key in ("G", "network"))
    count = v["networks"]
    tables = Tables(
        at,
        v["widths"][0] > 1,
        Ansatz(low[None], prefactor[None], v["output"]),
        np.full(len(weight), 1 / len(weight)),
        [0],
        np.eye(count)[-1][None, :, None] * weight,
        source[None],
        np.array(anchors),
        None,
        v["anchor_weight"] * np.eye(count)[:, owners],
    )
    weights = np.reshape(v["weights"], (1, count, -1))
    mlp = MLP(tuple(v["widths"]), v["activation"])
    state = np.array([weights, 0 * weights, 0 * weights])
    return state, Stack(mlp, state[0], tables, tables.anchors[None], at, None)


def recipe(v):
    return refcft.Recipe(**{name: v[name] for name in vars(refcft.Recipe()) if name in v})


def activation(v):
    chosen, x = ACTIVATIONS[v["activation"]], np.array([v["x"]])
    return [part(x, chosen.shared(x))[0] for part in (chosen.value, chosen.slope)]


def forward(v):
    return MLP(tuple(v["widths"]), v["activation"])(np.array(v["weights"]), np.array(v["at"]))


def prefactor(v):
    problem = refcft.Problem(v["delta"], v["gap"], prefactor=refcft.problem.PREFACTOR)
    weight = tabulate(problem, refcft.Recipe(z_min=v["z"], z_max=0.999)).weight[0, 0, 0]
    return [ansatz(problem, np.array([v["z"]])).prefactor[0, 0], weight]


def loss(v):
    return stack(v)[1].losses_and_gradient()[0]


def gradient(v):
    return stack(v)[1].losses_and_gradient()[1].ravel()


def schedule(v):
    return adam.learning_rate(v["t"], recipe(v))


def adam_step(v):
    state = np.array([[v["w"]], [v["m"] / (1 - adam.BETA1)], [v["v"] / (1 - adam.BETA2)]])
    fixed = recipe(v | {"learning_rate": v["rate"], "gamma": 1})
    adam.step(state, np.array([v["g"]]), *adam.constants(v["t"], fixed), fixed)
    w, m, second = state[:, 0]
    return [w - v["w"], m * (1 - adam.BETA1), second * (1 - adam.BETA2)]


def trajectory(v):
    (state, fixed), history = stack(v), []
    for t in range(1, v["steps"] + 1):
        losses, g = fixed.losses_and_gradient()
        history.append(losses[0])
        adam.step(state, g, *adam.constants(t, recipe(v)), recipe(v))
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
