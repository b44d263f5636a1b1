"""A port of every stage of the golden vectors, which follows docs/vectors.md and uses no refcft.

It is the subject of mutants.py, which plants mistakes in it. It is also a second route
to each stored answer. It works in the precision of its inputs, so it is a float32 port as well.
The exceptions are what needs mpmath (the bubble, N = 4, and Hurwitz's zeta function), the linear
programme and the fixed point.

Each function takes `v`, the input of a vector. There is no `while`, so every mutant ends.
"""

import csv
import math
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

import mpmath
import numpy as np
from numpy import ndarray
from scipy import optimize, special

Input = dict[str, Any]
Real = Any  # a float32 or a float64, or an array of them
Layers = list[tuple[ndarray, ndarray]]

OPE_TABLE = Path(__file__).parents[2] / "data" / "published" / "ising3d_ope.csv"
MP, MP16 = mpmath.mp.clone(), mpmath.mp.clone()  # so that the global precision is left alone
MP.dps, MP16.dps = 50, 16


def answer(id: str, v: Input, dtype: type = np.float64) -> ndarray:
    """The answer to a vector, with its floats taken as `dtype`."""
    stage, name = id.split("/")[:2]
    family = stage.split("-")[0]
    v = _converted(v, dtype)
    if "case" in v:  # each case has a function of its own name
        function = globals()[v["case"].replace("-", "_")]
        return np.ravel(function(v["at"], **v["parameters"]))
    function = globals()[name if family in ("smoothness", "spectral") else family]
    return np.ravel(function(v))


def _converted(value: Any, dtype: type) -> Any:
    if isinstance(value, dict):
        return {key: _converted(each, dtype) for key, each in value.items()}
    if isinstance(value, list):
        return [_converted(each, dtype) for each in value]
    return dtype(value) if isinstance(value, float) else value


def _like(model: Real, values: Any) -> Real:
    """Numbers in the precision of `model`."""
    return np.asarray(values, np.real(model).dtype)


def _count(terms: Real, most: int) -> int:
    """The length of a series, with a limit, so that no mutant runs out of memory."""
    return min(int(terms), most)


# Training


def activate(name: str, x: Real) -> Real:
    if name == "tanh":
        return np.tanh(x)
    if name == "relu":
        return np.maximum(x, 0)
    return x / 2 * (1 + special.erf(x / math.sqrt(2)))


def slope(name: str, x: Real) -> Real:
    if name == "tanh":
        return 1 - np.tanh(x) ** 2
    if name == "relu":
        return _like(x, x > 0)
    return (1 + special.erf(x / math.sqrt(2))) / 2 + x * np.exp(-x * x / 2) / math.sqrt(2 * math.pi)


def activation(v: Input) -> list[Real]:
    return [activate(v["activation"], v["x"]), slope(v["activation"], v["x"])]


def layers(widths: list[int], weights: ndarray) -> Layers:
    found, start = [], 0
    for m, n in pairwise(widths):
        matrix = weights[start : start + m * n].reshape(m, n)
        found.append((matrix, weights[start + m * n : start + m * n + n]))
        start += m * n + n
    return found


def embed(width: int, at: Real) -> ndarray:
    if width == 1:
        return np.array([at])
    angles = [k * math.pi * at for k in range(1, width // 2 + 1)]
    return np.array([x for angle in angles for x in (np.sin(angle), np.cos(angle))])


def signals(v: Input, weights: ndarray, at: Real) -> list[ndarray]:
    """The input, and then the output of each layer before its activation."""
    found = [embed(v["widths"][0], at)]
    for depth, (matrix, bias) in enumerate(layers(v["widths"], weights)):
        x = activate(v["activation"], found[-1]) if depth > 0 else found[-1]
        found.append(x @ matrix + bias)
    return found


def forward(v: Input) -> list[Real]:
    return [signals(v, np.array(v["weights"]), at)[-1][0] for at in v["at"]]


def prefactor(v: Input) -> list[Real]:
    z = v["z"]
    return [z ** v["gap"] / (1 - z) ** (2 * v["delta"]), (z / (1 - z)) ** (2 * v["delta"])]


def own_weights(v: Input, point: Input) -> ndarray:
    return np.split(np.array(v["weights"]), v["networks"])[point["network"]]


def G_at(v: Input, point: Input) -> Real:
    f = signals(v, own_weights(v, point), point["at"])[-1][0]
    h = {"linear": f, "log": np.exp(f), "arcsinh": 2 * np.sinh(f)}[v["output"]]
    return point["low"] + point["prefactor"] * h


def equations(v: Input) -> Iterator[tuple[Input, list[tuple[Real, Input]], Real, Real]]:
    """For each: its left point, its right points with their weights, and A and B."""
    for row in v["grid"]:
        if "equations" not in v:  # a system of one equation
            row = {key: [row[key]] for key in row} | {"weight": [[row["weight"]]]}
        for i in v.get("equations", [0]):
            right = list(zip(row["weight"][i], row["right"], strict=True))
            B = sum(weight * G_at(v, point) for weight, point in right) + row["source"][i]
            yield row["left"][i], right, G_at(v, row["left"][i]), B


def loss(v: Input) -> Real:
    crossing = sum(((A - B) / (1 + abs(A) + abs(B))) ** 2 for _, _, A, B in equations(v))
    misses = sum((G_at(v, anchor) - anchor["G"]) ** 2 for anchor in v["anchors"])
    return crossing / len(v["grid"]) + v["anchor_weight"] * misses


def gradient_of_G(v: Input, point: Input) -> ndarray:
    """By backpropagation."""
    weights = own_weights(v, point)
    found = signals(v, weights, point["at"])
    f = found[-1]
    by_f = {"linear": np.ones_like(f), "log": np.exp(f), "arcsinh": 2 * np.cosh(f)}[v["output"]]
    back = point["prefactor"] * by_f
    pieces: list[ndarray] = []
    for depth, (matrix, _) in reversed(list(enumerate(layers(v["widths"], weights)))):
        x = activate(v["activation"], found[depth]) if depth > 0 else found[depth]
        pieces = [np.outer(x, back).ravel(), back, *pieces]
        back = matrix @ back * slope(v["activation"], found[depth])
    total = np.zeros((v["networks"], len(weights)), weights.dtype)
    total[point["network"]] = np.concatenate(pieces)
    return total.ravel()


def gradient(v: Input) -> ndarray:
    total = np.zeros_like(v["weights"])
    for left, right, A, B in equations(v):
        bottom = 1 + abs(A) + abs(B)
        ratio = (A - B) / bottom
        factor = 2 * ratio / bottom / len(v["grid"])
        total += factor * (1 - ratio * np.sign(A)) * gradient_of_G(v, left)
        for weight, point in right:
            total -= factor * (1 + ratio * np.sign(B)) * weight * gradient_of_G(v, point)
    for anchor in v["anchors"]:
        total += 2 * v["anchor_weight"] * (G_at(v, anchor) - anchor["G"]) * gradient_of_G(v, anchor)
    return total


def schedule(v: Input) -> Real:
    drops = (v["t"] - 1) // v["step_size"]
    return max(v["learning_rate"] * v["gamma"] ** drops, v["min_learning_rate"])


def adam(v: Input) -> list[Real]:
    g = v["g"] + v["weight_decay"] * v["w"]
    first = 0.9 * v["m"] + 0.1 * g
    second = 0.999 * v["v"] + 0.001 * g * g
    mean, square = first / (1 - 0.9 ** v["t"]), second / (1 - 0.999 ** v["t"])
    return [-v["rate"] * mean / (np.sqrt(square) + 1e-8), first, second]


def trajectory(v: Input) -> list[Real]:
    w = np.array(v["weights"])
    first, second, losses = np.zeros_like(w), np.zeros_like(w), []
    for t in range(1, v["steps"] + 1):
        now = v | {"weights": w, "t": t}
        losses.append(loss(now))
        state = {"w": w, "g": gradient(now), "m": first, "v": second, "rate": schedule(now)}
        change, first, second = adam(now | state)
        w = w + change
    return losses


# Conformal blocks


def rho(z: Real) -> Real:
    return z / (1 + np.sqrt(1 - z)) ** 2


def sl2_block(h: Real, z: Real) -> Real:
    r = rho(z)
    n = _like(z, np.arange(_count(20 / (1 - r) + 5, 20_000)))
    n = n[:, None] if np.ndim(h) else n  # the window asks for many h at once
    ratios = (n + 0.5) * (n + h) / ((n + h + 0.5) * (n + 1)) * r * r
    return (4 * r) ** h * (1 + np.sum(np.cumprod(ratios, axis=0), axis=0))


def whole_block(d: Real, X: Real, spin: int, z: Real, zbar: Real) -> Real:
    """The radial series. A level is the list of its coefficients of P_0, P_1, P_2, ..."""
    x, r2 = np.real(rho(z) + rho(zbar)) / 2, np.real(rho(z) * rho(zbar))
    levels = _count(4 - 45 / np.log(max(abs(rho(z)), abs(rho(zbar)))), 300)
    nu, j = d / 2 - 1, _like(z, range(levels + spin + 3))
    p = np.concatenate([j[:1], j[1:] / (2 * j[1:] + 2 * nu)])
    cosine = np.diag(1 - p[:-1], -1) + np.diag(p[1:], 1)
    derivative = np.diag((j * (1 - p))[:-1], -1) - np.diag(((j + 2 * nu) * p)[1:], 1)

    Q = [_like(z, 1), x]  # r^j P_j
    for k in range(1, len(j)):
        Q.append((x * Q[k] - p[k] * r2 * Q[k - 1]) / (1 - p[k]))

    def casimir(X: Real, spin: Real) -> Real:
        return X * (X - d) + spin * (spin + d - 2)

    g, total = _like(z, j == spin), Q[spin]
    U = V = older_U = older_Eg = np.zeros_like(g)
    for n in range(2, levels, 2):
        Eg = (X + n - 2) * g
        mixed = 2 * U + Eg
        new_U = 2 * cosine @ (cosine @ mixed + derivative @ g) - mixed - older_U - older_Eg
        U, V, older_U, older_Eg = new_U, V + Eg, U, Eg
        spins = slice(max(spin - n, 0), spin + n + 1, 2)
        g = np.zeros_like(g)
        g[spins] = 4 * (U + nu * V)[spins] / (casimir(X + n, j[spins]) - casimir(X, spin))
        total = total + g[spins] @ (np.array(Q[spins]) * r2 ** ((n + spin - j[spins]) / 2))
    return 4**spin * (16 * r2) ** ((X - spin) / 2) * total


def blocks(v: Input) -> Real:
    if "h" in v:
        return sl2_block(v["h"], v["z"])
    if "dim" not in v:
        return whole_block(3, v["dimension"], v["spin"], v["z"], v["z"])
    z, zbar = (real + 1j * imaginary for real, imaginary in (v["z"], v["zbar"]))
    return whole_block(v["dim"], v["dimension"], v["spin"], z, zbar)


# Correlators


def gff_boson(z: Real, delta: Real) -> Real:
    return 1 + z ** (2 * delta) + (z / (1 - z)) ** (2 * delta)


def gff_fermion(z: Real, delta: Real) -> Real:
    return 1 - z ** (2 * delta) + (z / (1 - z)) ** (2 * delta)


def ising2d_ssss(z: Real) -> Real:
    return (1 - z) ** -0.25


def ising2d_eeee(z: Real) -> Real:
    return (1 - z + z / (1 - z)) ** 2


def ising2d_ssee(z: Real) -> Real:
    return (2 - z) ** 2 / (4 * (1 - z))


def ising2d_sees(z: Real) -> Real:
    return z**0.125 * (1 + z) ** 2 / (4 * (1 - z) ** 2)


def gamma_ratio(x: Real) -> Real:
    return special.gamma(x) / special.gamma(1 - x)


def G_t(z: Real, t: Real) -> Real:
    y = abs(1 - z)
    first = y ** (2 - 3 * t) * abs(special.hyp2f1(1 - t, 2 - 3 * t, 2 - 2 * t, z)) ** 2
    second = y**t * abs(z) ** (4 * t - 2) * abs(special.hyp2f1(t, 3 * t - 1, 2 * t, z)) ** 2
    weight = gamma_ratio(2 - 2 * t) ** 2 * gamma_ratio(t) * gamma_ratio(3 * t - 1)
    return first - weight / (2 * t - 1) ** 2 * second


def minimal(z: Real, m: Real) -> Real:
    return G_t(z, m / (m + 1))


def lee_yang(z: Real) -> Real:
    return G_t(z, _like(z, 2 / 5))


def tricritical_spin(z: Real) -> Real:
    def matrix_and_weight(k: int) -> tuple[ndarray, Real]:
        p, F = _like(z, 1 / (k + 2)), special.hyp2f1
        top = [F(p, -p, 1 - 2 * p, z), z / k * F(1 + p, 1 - p, 2 - 2 * p, z)]
        bottom = np.array([F(p, 3 * p, 1 + 2 * p, z), -2 * F(p, 3 * p, 2 * p, z)]) * z ** (2 * p)
        weight = gamma_ratio(p) * gamma_ratio(3 * p) / (4 * gamma_ratio(2 * p) ** 2)
        return (1 - z) ** (p / 2) * np.array([top, bottom]), weight

    (M2, X2), (M3, X3) = matrix_and_weight(2), matrix_and_weight(3)
    ratio = M2 @ np.linalg.inv(M3)
    return sum(X2**i / X3**j * ratio[i, j] ** 2 for i in range(2) for j in range(2))


def ads2_contact(z: Real) -> Real:
    return 2 * z * np.log(1 - z) + 2 * z**2 * np.log(z) / (1 - z)


def wilson_fisher_1(z: Real) -> Real:
    return ads2_contact(z) / 3


def wilson_fisher_2_over_z2(z: Real) -> Real:
    y, a, b = 1 - z, np.log(z), np.log(1 - z)
    return ((9 * a**2 + 34 * a) / y + (9 * b**2 + 34 * b) / z + 36 * a * b / (z * y)) / 81


def wilson_fisher_2(z: Real) -> Real:
    return z**2 * wilson_fisher_2_over_z2(z)


def n4_sym(at: Real) -> Real:
    z = MP.mpf(float(at))
    y, a, b = 1 - z, MP.log(z), MP.log(1 - z)
    s = z * y
    top = 2 * z**5 * (2 * z**2 - 7 * z + 7) * (a - b) + 4 * s * (1 - s) ** 2 + 2 * (2 - 7 * s) * b
    return _like(at, float(1 / y**2 - z**4 * top / (35 * s**5)))


def ads2_bubble(at: Real) -> Real:
    z = MP.mpf(float(at))
    y, a, b, Li, pi = 1 - z, MP.log(z), MP.log(1 - z), MP.polylog, MP.pi
    B = 4 * z**3 * (z - 2) * Li(4, y) - 4 * y**3 * (1 + z) * Li(4, z)
    B += 4 * (2 * z - 1) * Li(4, -z / y)
    B -= 2 * y**2 * ((z**2 - 1) * b + (z**2 + 2) * a) * Li(3, y)
    B -= 2 * z**2 * ((y**2 + 2) * b + (y**2 - 1) * a) * Li(3, z)
    B += (2 * z - 1) * b**2 * (b**2 - 4 * a * b + 2 * pi**2) / 6 - y**2 * (1 + z**2) * a**2 * b**2
    B += pi**2 * y**2 * (2 + z**2) * a * b / 3 + pi**4 * z**2 * (7 - y**2) / 90
    B += z * y * (y * b + z * a) / 3
    logs = (-3 + 2 * z + 11 * z**2 - 4 * z**3) * b + (6 - 12 * z - z**2 + 4 * z**3) * a
    B += 2 * MP.zeta(3) * logs / 3
    return _like(at, float(MP.re(81 * B / (25 * y**2))))


def ising3d(z: Real, name: str, delta: float) -> Real:
    if z > 0.5:
        return (z / (1 - z)) ** (2 * delta) * block_sum(1 - z, name)
    return block_sum(z, name)


def block_sum(z: Real, name: str) -> Real:
    total = 1
    for row in csv.DictReader(OPE_TABLE.read_text(encoding="utf-8").splitlines()):
        if row["correlator"] == name:
            block = whole_block(3, float(row["dimension"]), int(row["spin"]), z, z)
            total += float(row["a"]) * block
    return total


def ising3d_ssss(z: Real) -> Real:
    return ising3d(z, "ssss", 0.518148806)


def ising3d_eeee(z: Real) -> Real:
    return ising3d(z, "eeee", 1.41262528)


def images(s: Real, z: Real) -> Real:
    return _like(z, float(MP16.zeta(float(s), float(z)) + MP16.zeta(float(s), float(1 - z))))


def thermal_gff(z: Real, delta: Real) -> Real:
    return z ** (2 * delta) * images(2 * delta, z)


def thermal_2d(z: Real, delta: Real) -> Real:
    return (math.pi * z / np.sin(math.pi * min(z, 1 - z))) ** (2 * delta)


def thermal_ising3d_ss(z: Real) -> Real:
    s = 2 * 0.518148806
    g = images(s, z) + 0.75 * images(s - 1.41262528, z) + 1.97 * images(s - 3, z)
    return z**s * (g + 0.19 * images(s - 3.82951, z) - 55.872165883552114)


def thermal_ising3d_ee(z: Real) -> Real:
    s = 2 * 1.41262528
    return z**s * (images(s, z) + 1.09 * images(s / 2, z) + 5.37 * images(s - 3, z) + 1.81)


def on_circle(at: Real, radius: Real) -> Real:
    return 0.5 + radius * np.exp(1j * math.pi * at)


def circle_gff_boson(at: Real, delta: Real, radius: Real) -> Real:
    z = on_circle(at, radius)
    return 1 + abs(z) ** (2 * delta) + abs(z / (1 - z)) ** (2 * delta)


def circle_minimal(at: Real, m: Real, radius: Real) -> Real:
    return G_t(on_circle(at, radius), m / (m + 1))


def circle_thermal_gff(at: Real, delta: Real, radius: Real) -> Real:
    z = on_circle(at, radius)
    near = sum(abs(n - z) ** (-2 * delta) for n in range(-8, 9))
    k = _like(z, range(0, 20, 2))
    gegenbauer = special.eval_gegenbauer(k, delta, z.real / abs(z))
    far = 2 * np.sum(gegenbauer * abs(z) ** k * special.zeta(2 * delta + k, _like(z, 9)))
    return abs(z) ** (2 * delta) * (near + far)


# Smoothness and the window


def unit_rule(model: Real, offset: float) -> tuple[ndarray, ndarray, ndarray]:
    """x in (0, 1), 1 - x and dx, for the trapezoid rule in log(x / (1 - x))."""
    reach = -1.5 * np.log(np.finfo(np.real(model).dtype).eps)
    t = _like(model, np.arange(-reach, reach / 2, 0.5) + offset)
    return special.expit(t), special.expit(-t), special.expit(t) * special.expit(-t) / 2


def chords(p: Real, weight: Any, position: Any) -> Real:
    """The integral of weight(x) weight(y) [(f(x) - f(y)) / (position(x) - position(y))]^2."""
    (x, x_bar, dx), (y, y_bar, dy) = unit_rule(p, 0), unit_rule(p, 0.25)
    rise = np.subtract.outer((x / 2) ** p, (y / 2) ** p)
    run = np.subtract.outer(position(x, x_bar), position(y, y_bar))
    return (weight(x, x_bar) * dx) @ (rise / run) ** 2 @ (weight(y, y_bar) * dy)


def sobolev1(v: Input) -> Real:
    return chords(v["p"], lambda x, x_bar: 1, lambda x, x_bar: x)


def sobolev2(v: Input) -> Real:
    total = chords(v["p"], lambda x, y: x**-0.25 * y**-0.75, lambda x, y: np.sqrt(x / y))
    return total / (2 * math.pi)


def curvature(v: Input) -> Real:
    p, length = v["p"], 0.5 - v["cutoff"]
    x, _, dx = unit_rule(p, 0)
    z = v["cutoff"] + length * x
    first, second = p * z ** (p - 1), p * (p - 1) * z ** (p - 2)
    return length * dx @ (second / (1 + first**2) ** 1.25) ** 2


def chebyshev(v: Input) -> ndarray:
    """Each coefficient of a power is a simple multiple of the one before."""
    p, n = v["p"], _like(v["p"], range(max(v["n"])))
    first = special.gamma(2 * p + 1) / special.gamma(p + 1) ** 2 / 8**p
    return np.append(first, 2 * first * np.cumprod((p - n) / (p + n + 1)))[v["n"]]


def window(v: Input) -> list[float]:
    """The least and the greatest G(z) among sums of blocks on a grid, with positive weights."""
    delta, gap, z, at = (float(v[key]) for key in ("delta", "gap", "z", "anchor_at"))
    h = gap + np.concatenate([np.arange(0, 10, 0.125), np.arange(10, 50)])

    def k(z: float) -> ndarray:
        return sl2_block(h, np.float64(z))

    def weight(z: float) -> float:
        return (z / (1 - z)) ** (2 * delta)

    points = np.linspace(0.25, 0.45, 6)
    rows = np.array([*(k(x) - weight(x) * k(1 - x) for x in points), k(at)])
    targets = np.array([*(weight(x) - 1 for x in points), v["anchor"] - 1])
    sizes = np.linalg.norm(rows, axis=0)
    orthonormal, triangle = np.linalg.qr((rows / sizes).T)
    targets = np.linalg.solve(triangle.T, targets)

    factor, below = (weight(z), 1 - z) if z > 0.5 else (1, z)
    cost = k(below) / sizes
    ends = [optimize.linprog(s * cost, A_eq=orthonormal.T, b_eq=targets).x for s in (1, -1)]
    return [factor * (1 + cost @ weights) for weights in ends]


# The spectral method


def features(v: Input, z: Real) -> ndarray:
    row = []
    for each in v["features"]:
        h = each["dimension"]
        row.append(
            (sl2_block(h, z) if each["kind"] == "block" else z**h) * np.log(z) ** each["logs"]
        )
    return np.array(row)


def data(v: Input) -> tuple[ndarray, ndarray, ndarray]:
    """A, r and N."""
    A, r, noise = [], [], []
    for z in v["crossing"]:
        w = (z / (1 - z)) ** (2 * v["delta"])
        A.append(features(v, z) - w * features(v, 1 - z))
        r.append(w - 1)
        noise.append(_like(z, 0))
    for anchor in v["anchors"]:
        A.append(features(v, anchor["at"]))
        r.append(anchor["G"] - 1)
        noise.append(anchor["noise"] ** 2)
    return np.array(A), np.array(r), np.diag(noise)


def evidence(v: Input) -> ndarray:
    A, r, N = data(v)
    found = []
    for variances in v["variances"]:
        K = A @ np.diag(variances) @ A.T + N
        found.append(-r @ np.linalg.solve(K, r) / 2 - np.log(np.linalg.det(2 * math.pi * K)) / 2)
    return np.array(found)


def posterior(v: Input) -> ndarray:
    A, r, N = data(v)
    phi = np.array([features(v, z) for z in v["at"]])
    found = []
    for variances in v["variances"]:
        V = np.diag(variances)
        gain = np.linalg.solve(A @ V @ A.T + N, A @ V @ phi.T).T
        found.append([1 + gain @ r, np.diag(phi @ V @ phi.T - gain @ A @ V @ phi.T)])
    return np.array(found)


def average(v: Input) -> list[ndarray]:
    means, variances = posterior(v).swapaxes(0, 1)
    mean = special.softmax(evidence(v)) @ means
    return [mean, special.softmax(v["caution"] * evidence(v)) @ (variances + (means - mean) ** 2)]


# The second paper


def covariance(v: Input, points: Sequence[Any]) -> ndarray:
    x = np.array(points)
    return v["sigma_b"] ** 2 + v["sigma_w"] ** 2 / x.shape[1] * (x @ x.T)


def pair_moment(v: Input, x: list[Real], y: list[Real]) -> Real:
    (xx, xy), (_, yy) = covariance(v, [x, y])
    if v["net"] == "gauss":
        return np.exp(xy - xx / 2 - yy / 2)
    if v["net"] == "erf":
        return 2 / math.pi * np.arcsin(xy / np.sqrt((xx + 0.5) * (yy + 0.5)))
    if xx * yy == 0:
        return xy
    cosine = np.clip(xy / np.sqrt(xx * yy), -1, 1)
    angle = np.arccos(cosine)
    return np.sqrt(xx * yy) / (2 * math.pi) * (np.sin(angle) + (math.pi - angle) * cosine)


def kernel(v: Input) -> Real:
    return v["sigma_b"] ** 2 + v["sigma_w"] ** 2 * pair_moment(v, *v["at"])


def gauss_legendre(model: Real, start: Real, stop: Real) -> tuple[ndarray, ndarray]:
    """Nodes and weights between each start and its stop, along a new last axis."""
    x, weights = _like(model, special.roots_legendre(32))
    half = (stop - start)[..., None] / 2
    return start[..., None] + half * (1 + x), half * weights


def erf_moment(bias: Real, slopes: ndarray) -> Real:
    """The trapezoid rule in each of the neuron's d + 1 standard Gaussians."""
    e = _like(bias, np.arange(-7, 7.1, 0.25))
    grids = np.meshgrid(*[e] * (1 + slopes.shape[1]), sparse=True)
    total = math.prod(np.exp(-(each**2) / 2) / math.sqrt(2 * math.pi) / 4 for each in grids)
    for row in slopes:
        z = bias * grids[0] + sum(a * each for a, each in zip(row, grids[1:], strict=True))
        total = total * special.erf(z)
    return np.sum(total)


def relu_moment(bias: Real, slopes: ndarray) -> Real:
    """In polar coordinates about the axis of the bias. The radial integral is a Gamma function."""
    n, d = slopes.shape
    if d == 1:
        directions, measure = _like(bias, [[1], [-1]]), _like(bias, [1, 1])
    else:  # cut the circle wherever another point's z becomes the least, or changes its sign
        normals = [*slopes, *(a - b for a, b in combinations(slopes, 2))]
        cuts = np.array([np.arctan2(a, -b) % math.pi for a, b in normals])
        edges = np.sort(_like(bias, [0, *cuts, *(cuts + math.pi), 2 * math.pi]))
        azimuth, measure = np.reshape(gauss_legendre(bias, edges[:-1], edges[1:]), (2, -1))
        directions = np.array([np.cos(azimuth), np.sin(azimuth)]).T
    along = slopes @ directions.T
    last = np.arctan2(bias, -along.min(axis=0))  # the polar angle up to which every z is positive
    polar, weights = gauss_legendre(bias, 0 * last, last)
    values = np.prod(bias * np.cos(polar) + along[..., None] * np.sin(polar), axis=0)
    radial = 2 ** ((n + d - 1) / 2) * math.gamma((n + d + 1) / 2) / (2 * math.pi) ** ((d + 1) / 2)
    return radial * measure @ np.sum(values * weights * np.sin(polar) ** (d - 1), axis=1)


def cumulant(v: Input, points: list[Any]) -> Real:
    """c_n: the moment, less each way to split off a smaller cumulant that holds the first point."""
    total = moment(v, points)
    first, *others = points
    for size in range(1, len(others) - 1, 2):
        for chosen in combinations(range(len(others)), size):
            rest = [x for i, x in enumerate(others) if i not in chosen]
            total = total - cumulant(v, [first, *(others[i] for i in chosen)]) * moment(v, rest)
    return total


def moment(v: Input, points: list[Any]) -> Real:
    n, C = len(points), covariance(v, points)
    slopes = v["sigma_w"] * np.array(points) / math.sqrt(len(points[0]))
    if n == 2:
        M = pair_moment(v, *points)
    elif v["net"] == "gauss":
        M = np.exp(np.sum(C) / 2 - np.trace(C))
    else:
        M = {"erf": erf_moment, "relu": relu_moment}[v["net"]](v["sigma_b"], slopes)
    return math.prod(range(1, n, 2)) * v["sigma_w"] ** n * M


def cumulants(v: Input) -> Real:
    return cumulant(v, v["at"]) / v["width"] ** (len(v["at"]) // 2 - 1)


def couplings(v: Input) -> list[Real]:
    N, sigma_w, d = v["width"], v["sigma_w"], v["dim"]
    h, s = np.exp(4 * v["sigma_b"] ** 2) - 1, sigma_w**2 / d
    u4 = -3 * h / (N * sigma_w**4) * (2 * s / math.pi) ** (d / 2)
    bracket = 6 * (16 / 15) ** (d / 2) - h - 3
    return [u4, 15 * h**2 / (N**2 * sigma_w**6) * bracket * (3 * s / math.pi) ** (d / 2)]


def ball(d: Real) -> Real:
    return 1 / ((4 * math.pi) ** (d / 2) * math.gamma(d / 2 + 1))


def loops(L2: Real, L3: Real, L4: Real, u4: Real, u6: Real) -> ndarray:
    return np.array([-L2 * u4, -L2 * u6 + 6 * L3 * u4**2, 30 * L3 * u4 * u6 - 90 * L4 * u4**3])


def inverse(series: ndarray) -> ndarray:
    """The Taylor coefficients of one over a function."""
    found = [1 / series[0]]
    for k in range(1, len(series)):
        found.append(-(series[k:0:-1] @ np.array(found)) / series[0])
    return np.array(found)


def broken(d: Real, volume: Real, n: int, eta: Real, g: ndarray) -> ndarray:
    """The beta functions of g = (kappa, l2, l3, ...). A function is its series in chi - kappa."""
    kappa, j = g[0], _like(g, range(len(g) + 1))
    factorials = special.gamma(j + 1)

    def prime(series: ndarray) -> ndarray:
        return np.roll(series * j, -1)

    def times_chi(series: ndarray) -> ndarray:
        return kappa * series + np.roll(series, 1)

    l = np.concatenate([_like(g, [0, 0]), g[1:]])
    U, one = l / factorials, _like(g, j == 0)
    goldstone = one + prime(U)
    trace = inverse(goldstone + 2 * times_chi(prime(prime(U)))) + (n - 1) * inverse(goldstone)
    F = -d * U + (d - 2 + eta) * times_chi(prime(U)) + volume * (1 - eta / (d + 2)) * trace
    F = F * factorials
    drift = -F[1] / l[2]
    return np.append(drift, (F + np.roll(l, -1) * drift)[2:])


def beta(v: Input) -> ndarray:
    d, g, volume = v["dim"], np.array(v["g"]), ball(v["dim"])
    if v["scheme"] == "broken":
        kappa, l2, l3 = g
        eta = 2 * volume * kappa * (3 * l2 + 2 * kappa * l3) ** 2 / (1 + 2 * kappa * l2) ** 4
        return broken(d, volume, 1, eta, g)
    g2, g4, g6 = g
    if v["scheme"] == "symmetric":
        L2, L3, L4 = (volume / (1 + g2) ** j for j in (2, 3, 4))
    else:
        z = 1 / g2
        F = -2 * z**2 / (d + 4) * special.hyp1f1(_like(z, 1), d / 2 + 3, -z)
        D = 1 + volume * g4 * F * np.exp(-z) / (2 * g2**2)
        L2, L3, L4 = (volume * np.exp((1 - j) * z) / (g2**j * D) for j in (2, 3, 4))
    return np.array([-2 * g2, (d - 4) * g4, (2 * d - 6) * g6]) + loops(L2, L3, L4, g4, g6)


def flow(v: Input) -> ndarray:
    d, volume = v["dim"], ball(v["dim"])

    def rates(k: Real, u: ndarray) -> ndarray:
        P = 1 / (k**2 + u[0])
        return volume * k ** (d + 1) * loops(P**2, P**3, P**4, u[1], u[2])

    u, h = np.array(v["u"]), (v["k_to"] - v["k_from"]) / 200
    for step in range(200):
        k = v["k_from"] + step * h
        first = rates(k, u)
        second = rates(k + h / 2, u + h / 2 * first)
        third = rates(k + h / 2, u + h / 2 * second)
        u = u + h / 6 * (first + 2 * second + 2 * third + rates(k + h, u + h * third))
    return u


def exponents(v: Input) -> list[float]:
    """The units of chi absorb V_d. They are chosen so that l2 is of order one."""
    n, units = v["components"], np.eye(v["order"])
    g = np.append([0.0005, (n + 2) / (2 * (n + 8))], np.zeros(v["order"] - 2))
    for d in np.linspace(3.999, float(v["dim"]), 12):
        for _ in range(5):  # Newton's method. A tiny imaginary step gives a derivative
            stepped = np.array([broken(d, (4 - d) / (n + 2), n, 0, g + 1e-30j * e) for e in units])
            jacobian = stepped.imag.T / 1e-30
            g = g - np.linalg.solve(jacobian, stepped[0].real)
    lowest = np.sort(np.linalg.eigvals(jacobian).real)
    return [-1 / lowest[0], lowest[1]]
