"""The vectors of the training stages, from the activation to a short trajectory."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from refcft._base.precision import Context, Real, mp
from refcft._base.streams import stream
from refcft.golden import reference as ref
from refcft.golden.reference import Inputs
from refcft.golden.vector import WORKING_DIGITS, Vector, vector
from refcft.oracles.cases import case
from refcft.problem import Problem

ROUNDING = 1e-13, "a few hundred roundings of float64"
SUMS = 1e-11, "sums of terms of both signs may lose a few digits"
SCHEDULE = dict(learning_rate=5e-4, gamma=0.98, step_size=500, min_learning_rate=1e-5)


def training() -> Iterator[Vector]:
    for name in ("gelu", "tanh", "relu"):
        for x in (-6.0, -2.5, -0.5, 2.0**-20, 1.0, 2.5):
            inputs = {"activation": name, "x": x}
            id, mistakes = f"activation/{name}/{x:.4g}", [ref.TANH_GELU]
            yield vector(id, inputs, _value_and_slope, ROUNDING, mistakes, atol=1e-14)

    shapes = [(1, 4, 4, 1), (1, 5, 1), (1, 3, 3, 3, 1), (2, 4, 4, 1), (4, 3, 1)]
    for widths, name in zip(shapes, ["gelu", "relu", "tanh", "tanh", "gelu"], strict=True):
        yield vector(
            f"forward/{name}/{'-'.join(map(str, widths))}",
            _network(widths, name) | {"at": [1 / 128, 0.25, 0.625, 0.96875]},
            lambda m, v, *wrong: [ref.network(m, v, v["weights"], x, *wrong) for x in v["at"]],
            SUMS,
            [ref.TRANSPOSED, ref.COSINE_FIRST],
        )

    for delta, gap in (0.25, 0.5), (1.625, 4.25), (-0.375, -0.375), (8.0, 1.0):
        for z in (1 / 128, 0.375, 127 / 128):
            inputs = {"delta": delta, "gap": gap, "z": z}
            yield vector(f"prefactor/{delta}/{z}", inputs, _prefactor, ROUNDING, [ref.FLOOR])

    problems = loss_inputs()
    for name, inputs in problems.items():
        yield vector(
            f"loss/{name}",
            inputs,
            lambda m, v, *wrong: [ref.loss(m, v, v["weights"], *wrong)],
            SUMS,
            [ref.SUMMED, ref.NO_ONE],
        )
    for name, inputs in problems.items():
        each = vector(
            f"gradient/{name}",
            inputs,
            lambda m, v, *wrong: ref.gradient(m, v, v["weights"], *wrong),
            (SUMS[0], f"{SUMS[1]}; atol is 1e-13 of the largest entry"),
            [ref.DETACHED],
        )
        yield replace(each, atol=float(f"{1e-13 * max(abs(float(x)) for x in each.output):.0e}"))

    for t in (1, 500, 501, 1000, 1001, 96_500, 97_001, 200_000):
        yield vector(
            f"schedule/{t}",
            SCHEDULE | {"t": t},
            lambda m, v, *wrong: [ref.learning_rate(v, v["t"], *wrong)],
            ROUNDING,
            [ref.OFF_BY_ONE, ref.NO_MINIMUM],
        )

    for name, state in {
        "first": dict(t=1, w=0.5, g=0.25, m=0.0, v=0.0, weight_decay=1e-6),
        "small-gradient": dict(t=2, w=-0.75, g=2e-8, m=1e-9, v=1e-18, weight_decay=0.0),
        "decay": dict(t=10, w=1.5, g=-1e-3, m=2e-4, v=3e-8, weight_decay=1e-2),
        "late": dict(t=50_000, w=0.125, g=3e-7, m=-1e-7, v=4e-13, weight_decay=1e-6),
    }.items():
        why = 1e-10, "the change may be taken as the difference of two rounded weights"
        mistakes = [ref.DECOUPLED, ref.EARLY_EPSILON]
        yield vector(f"adam/{name}", state | {"rate": 5e-4}, ref.adam, why, mistakes)

    quick = dict(learning_rate=2**-6, gamma=0.5, step_size=4, min_learning_rate=2**-8 * 1.5)
    yield vector(
        "trajectory/identical",
        problems["identical"] | quick | {"weight_decay": 1e-6, "steps": 12},
        ref.trajectory,
        (1e-10, "rounding grows slowly at first; long trajectories are chaotic"),
        [ref.LOSS_AFTER],
    )


def loss_inputs() -> dict[str, Inputs]:
    """One small problem for each type of crossing, with everything known about it tabulated."""
    circle = case("circle-minimal").problem
    problems = {
        "identical": case("gff-boson").anchored_at("1/4", "3/8").problem,
        "large-delta": case("gff-boson", delta=8).problem,
        "negative-delta": case("lee-yang").problem,
        "logarithms": case("ads2-contact").problem,
        "mixed": case("ising2d-sees").problem,
        "inhomogeneous": case("n4-sym").problem,
        "circle-log": circle,
        "circle-arcsinh": circle.but(output="arcsinh"),
    }
    return {name: _tabulated(problem) for name, problem in problems.items()}


def _tabulated(problem: Problem) -> Inputs:
    m, both, line = mp(WORKING_DIGITS), problem.correlators, problem.radius is None

    def value(which: int, formula: str, at: float) -> float:
        return float(both[which].value(m, getattr(both[which], formula), m.convert(at)))

    def point(which: int, at: float) -> dict[str, Any]:
        known = {name: value(which, name, at) for name in ("low", "prefactor")}
        return {"network": which, "at": at, **known}

    grid = [
        {"left": point(0, at), "right": point(len(both) - 1, problem.mirror(at))}
        | {name: value(0, name, at) for name in ("weight", "source")}
        for at in ((1 / 16, 3 / 8, 7 / 8) if line else (1 / 8, 3 / 4, 3 / 2))
    ]
    anchors = [
        point(which, float(at)) | {"G": float(G.value)}
        for which, each in enumerate(both)
        for at, G in each.anchors
    ]
    network = _network((1 if line else 2, 3, 3, 1), "gelu" if line else "tanh", len(both))
    rest = {"output": problem.output, "anchor_weight": 100, "grid": grid, "anchors": anchors}
    return network | {"networks": len(both)} | rest


def _network(widths: tuple[int, ...], activation: str, copies: int = 1) -> Inputs:
    size = copies * sum((m + 1) * n for m, n in pairwise(widths))
    weights = (2 * stream(0, *widths).randint(-32, 32, size) + 1) / 64
    return {"widths": widths, "activation": activation, "weights": weights}


def _value_and_slope(m: Context, v: Inputs, mistake: str = "") -> list[Real]:
    return list(m.diffs(lambda x: ref.activation(m, v["activation"], x, mistake), v["x"], 1))


def _prefactor(m: Context, v: Inputs, mistake: str = "") -> list[Real]:
    below = max((1 - v["z"]) ** (2 * v["delta"]), 1e-8 if mistake == ref.FLOOR else 0)
    return [
        v["z"] ** v["gap"] / (1 - v["z"]) ** (2 * v["delta"]),
        v["z"] ** (2 * v["delta"]) / below,
    ]
