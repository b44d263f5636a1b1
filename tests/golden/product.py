"""The float64 product, answering the golden vectors as any other implementation would."""

import numpy as np

import refcft
from refcft import flows, nnqft, smoothness
from refcft.oracles.float_blocks import sl2_blocks
from refcft.solvers.mlp import MLP
from refcft.solvers.network import adam
from refcft.solvers.network.stack import Stack
from refcft.solvers.spectral import regression
from refcft.solvers.tables import Ansatz, Tables


def stack(v):
    """The fast trainer on a problem or a system: its state, and the stack that reads it."""
    count, grid = v["networks"], v["grid"]
    if "equations" in v:
        rows, equations = grid, v["equations"]
    else:  # the first correlator against the last
        last = np.outer(np.eye(count)[0], np.eye(count)[-1])
        rows = [
            {side: [row[side]] * count for side in ("left", "right")}
            | {"weight": row["weight"] * last, "source": [row["source"]] * count}
            for row in grid
        ]
        equations = [0]
    places = [row[side] for side in ("left", "right") for row in rows]
    places += [[anchor] * count for anchor in v["anchors"]]
    at, low, prefactor = np.transpose(
        [[[point[key] for key in ("at", "low", "prefactor")] for point in each] for each in places]
    )
    owners = [anchor["network"] for anchor in v["anchors"]]
    tables = Tables(
        points=at[0],
        periodic=v["widths"][0] > 1,
        ansatz=Ansatz(low, prefactor, v["output"]),
        measure=np.full(len(grid), 1 / len(grid)),
        left_sides=equations,
        weight=np.moveaxis([row["weight"] for row in rows], 0, -1)[equations],
        source=np.transpose([row["source"] for row in rows])[equations],
        anchors=np.array([anchor["G"] for anchor in v["anchors"]]),
        anchor_errors=None,
        anchor_weights=v["anchor_weight"] * np.eye(count)[:, owners],
    )
    state = np.zeros((3, 1, count, len(v["weights"]) // count))
    state[0] = np.reshape(v["weights"], (1, count, -1))
    mlp = MLP(tuple(v["widths"]), v["activation"])
    return state, Stack(mlp, state[0], tables, tables.anchors[None], tables.points, None)


def fits_the_trainer(v):
    """Its hidden layers are equally wide, and an equation is the same one in every row."""
    is_uniform = "equations" in v or all(row["left"]["network"] == 0 for row in v["grid"])
    return is_uniform and len(set(v["widths"][1:-1])) == 1


def forward(v):
    return MLP(tuple(v["widths"]), v["activation"])(np.array(v["weights"]), np.array(v["at"]))


def loss(v):
    return stack(v)[1].losses_and_gradient()[0]


def gradient(v):
    return stack(v)[1].losses_and_gradient()[1].ravel()


def trajectory(v):
    recipe = refcft.Recipe(**{name: v[name] for name in vars(refcft.Recipe()) if name in v})
    (state, members), history = stack(v), []
    for t in range(1, v["steps"] + 1):
        losses, g = members.losses_and_gradient()
        history.append(losses[0])
        adam.step(state, g, *adam.constants(t, recipe), recipe)
    return history


def blocks(v):
    if "h" in v:
        return refcft.sl2_block(v["z"], v["h"])
    if "dim" not in v:
        return refcft.block_3d(v["z"], v["dimension"], v["spin"])
    (x, y), (xbar, _) = v["z"], v["zbar"]
    return refcft.block(complex(x, y) if y else f"{x}:{xbar}", v["dimension"], v["spin"], v["dim"])


def correlator(v):
    return refcft.case(v["case"], **v["parameters"]).G(v["at"])


def measure(name, v):
    def H(z):
        return z ** v["p"]

    if name == "chebyshev":
        return smoothness.chebyshev(H)[0][v["n"]]
    cutoff = [v["cutoff"]] if "cutoff" in v else []
    return getattr(smoothness, name)(H, *cutoff).value


def window(v):
    problem = refcft.Problem(v["delta"], v["gap"], {v["anchor_at"]: v["anchor"]})
    found = refcft.bound(problem, [v["z"]], constraints=6)
    return [found.lower[0], found.upper[0]]


def kernel(v):
    network = nnqft.Network(v["net"], v["width"], v["sigma_w"], v["sigma_b"])
    if "dim" in v:
        return [nnqft.coupling(network, [[0] * v["dim"]] * n) for n in (4, 6)]
    return nnqft.connected(network, v["at"])


cumulants = couplings = kernel


def flow(v):
    return flows.flow(v["dim"], v["u"], v["k_from"], v["k_to"]).last


def spectral(name, v):
    """The regression of `reconstruct`. There noise is one more feature for each row."""

    def features(points):
        z = np.array(points, float)
        columns = [
            (sl2_blocks(z, f["dimension"]) if f["kind"] == "block" else z ** f["dimension"])
            * np.log(z) ** f["logs"]
            for f in v["features"]
        ]
        return np.transpose(columns)

    z, anchors = np.array(v["crossing"]), v["anchors"]
    w = (z / (1 - z)) ** (2 * v["delta"])
    forms = [features(z) - w[:, None] * features(1 - z), features([a["at"] for a in anchors])]
    target = np.concatenate([w - 1, [a["G"] - 1 for a in anchors]])
    noise = np.concatenate([0 * z, [a["noise"] ** 2 for a in anchors]])
    variances = np.array([[*each, *noise] for each in v["variances"]])
    rows = np.hstack([np.vstack(forms), np.eye(len(noise))])
    data = regression.Regression(rows, target, variances.mean(axis=0))

    # The product leaves out what is the same for every hypothesis: 2 pi, and its change of rows.
    common = np.log(abs(np.diag(data.rows[:, -len(noise) :])) / np.sqrt(2 * np.pi)).sum()
    log_evidence = data.evidence(data.covariance(variances)).terms.sum(axis=1) + common
    if name == "evidence":
        return log_evidence

    def read(hypotheses):
        fit = data.fit(variances[hypotheses])
        belief = regression.Posterior.average(data, fit, log_evidence[hypotheses])
        return [1 + belief.mean(features(v["at"])), belief.variance(features(v["at"]))]

    if name == "posterior":
        return np.ravel([read([k]) for k in range(len(variances))])
    return np.ravel(read(slice(None)))
