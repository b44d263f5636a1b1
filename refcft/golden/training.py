"""The questions of the training stages, from the activation to a short trajectory."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from numpy.random import RandomState

from refcft import crossing
from refcft._base.files import Json
from refcft._base.precision import mp
from refcft._base.streams import stream
from refcft.golden import reference as ref
from refcft.golden.question import WORKING_DIGITS, Question, Tolerance
from refcft.oracles.cases import case
from refcft.problem import Problem

ROUNDING = Tolerance(1e-13, "a few hundred roundings of float64")
SUMS = Tolerance(1e-11, "sums of terms of both signs may lose a few digits")
GRADIENT = Tolerance(1e-11, f"{SUMS.reason}; atol is 1e-13 of the largest entry")
ADAM = Tolerance(1e-10, "the change may be taken as the difference of two rounded weights")
TRAJECTORY = Tolerance(1e-10, "rounding grows slowly at first; long trajectories are chaotic")

SCHEDULE_KEYS = ("learning_rate", "gamma", "step_size", "min_learning_rate")
ADAM_KEYS = ("t", "w", "g", "m", "v", "weight_decay", "rate")


def questions() -> Iterator[Question]:
    """Those of every training stage."""
    yield from _activations()
    yield from _networks()
    yield from _prefactors()
    for suffix, problems in [("", _cases()), ("-varied", _varied()), ("-coupled", _coupled())]:
        mistakes = [ref.SUMMED, ref.NO_ONE]
        if suffix == "-coupled":
            mistakes += [ref.AVERAGED, ref.SWAPPED]
        for name, inputs in problems.items():
            yield Question(f"loss{suffix}/{name}", inputs, ref.loss, SUMS, mistakes)
            id = f"gradient{suffix}/{name}"
            yield Question(id, inputs, ref.gradient, GRADIENT, [ref.DETACHED], atol_share=1e-13)
    yield from _schedules()
    yield from _adam_steps()
    yield from _trajectories()


def _activations() -> Iterator[Question]:
    points = {
        "activation": (-6.0, -2.5, -0.5, 2.0**-20, 1.0, 2.5),
        "activation-varied": (-800.0, -1.25, -(2.0**-20), 0.0, 0.3, 4.0, 9.0, 800.0),
    }
    for stage, values in points.items():
        for name in ("gelu", "tanh", "relu"):
            for x in values:
                yield Question(
                    f"{stage}/{name}/{x:.4g}",
                    {"activation": name, "x": x},
                    ref.value_and_slope,
                    ROUNDING,
                    [ref.TANH_GELU],
                    atol=1e-14,
                    single_atol=1e-6 * min(abs(x), 1),  # 1 + erf cancels to within 16 roundings
                )


def _networks() -> Iterator[Question]:
    inside = [1 / 128, 0.25, 0.625, 0.96875]
    for stage, activation, widths, at in [
        ("forward", "gelu", (1, 4, 4, 1), inside),
        ("forward", "relu", (1, 5, 1), inside),
        ("forward", "tanh", (1, 3, 3, 3, 1), inside),
        ("forward", "tanh", (2, 4, 4, 1), inside),
        ("forward", "gelu", (4, 3, 1), inside),
        ("forward-varied", "gelu", (1, 1), [0.0, -3.0]),
        ("forward-varied", "gelu", (1, 2, 5, 3, 1), [0.0, 0.3, 0.3, 1.0, 40.0]),
        ("forward-varied", "gelu", (2, 3, 2, 1), [-0.75, 0.0, 1.0, 1.9]),
        ("forward-varied", "tanh", (1, 1, 1), [0.7]),
        ("forward-varied", "tanh", (1, 6, 2, 1), [-1.0, 1e-9, 0.99]),
        ("forward-varied", "tanh", (6, 2, 3, 1), [0.1, 0.5, 1.3, 2.0]),
        ("forward-varied", "relu", (1, 3, 6, 1), [-2.0, 0.0, 0.45, 7.0]),
        ("forward-varied", "relu", (4, 5, 2, 1), [0.2, 1.0, 1.6]),
    ]:
        id = f"{stage}/{activation}/{'-'.join(map(str, widths))}"
        inputs = random_network(stream(0, *widths), widths, activation) | {"at": at}
        yield Question(id, inputs, ref.forward, SUMS, [ref.TRANSPOSED, ref.COSINE_FIRST])


def _prefactors() -> Iterator[Question]:
    usual = [(0.25, 0.5), (1.625, 4.25), (-0.375, -0.375), (8.0, 1.0)]
    extreme = [(0.0, 2.0), (0.5, 0.0), (-1.3, 0.7), (2.0, -1.5)]
    for stage, dimensions, points in [
        ("prefactor", usual, (1 / 128, 0.375, 127 / 128)),
        ("prefactor-varied", extreme, (2.0**-30, 0.5, 0.7, 1 - 2.0**-20)),
    ]:
        for delta, gap in dimensions:
            for z in points:
                id, inputs = f"{stage}/{delta}/{z:.7g}", {"delta": delta, "gap": gap, "z": z}
                yield Question(id, inputs, ref.prefactor, ROUNDING, [ref.FLOOR])


def _schedules() -> Iterator[Question]:
    for stage, settings, steps in [
        ("schedule", (5e-4, 0.98, 500, 1e-5), (1, 500, 501, 1000, 1001, 96_500, 97_001, 200_000)),
        ("schedule-varied", (1e-3, 0.5, 1, 0.0), (1, 2, 60)),
        ("schedule-varied", (0.25, 0.9, 7, 0.125), (7, 8, 49, 50)),
        ("schedule-varied", (2.0, 1.0, 3, 1e-6), (4, 10**7)),
        ("schedule-varied", (3e-2, 0.1, 2000, 3e-6), (2001, 6000, 10**6)),
    ]:
        for t in steps:
            inputs = dict(zip(SCHEDULE_KEYS, settings, strict=True)) | {"t": t}
            mistakes = [ref.OFF_BY_ONE, ref.NO_MINIMUM]
            yield Question(f"{stage}/{t}", inputs, ref.schedule, ROUNDING, mistakes)


def _adam_steps() -> Iterator[Question]:
    for id, state in {
        "adam/first": (1, 0.5, 0.25, 0.0, 0.0, 1e-6, 5e-4),
        "adam/small-gradient": (2, -0.75, 2e-8, 1e-9, 1e-18, 0.0, 5e-4),
        "adam/decay": (10, 1.5, -1e-3, 2e-4, 3e-8, 1e-2, 5e-4),
        "adam/late": (50_000, 0.125, 3e-7, -1e-7, 4e-13, 1e-6, 5e-4),
        "adam-varied/at-rest": (1, 0.0, 0.0, 0.0, 0.0, 1e-6, 1e-3),
        "adam-varied/decay-alone": (1, -2.0, 0.0, 0.0, 0.0, 0.25, 0.125),
        "adam-varied/momentum-alone": (3, 0.25, 0.0, -0.5, 0.01, 0.0, 1e-2),
        "adam-varied/epsilon": (5, 0.0, -3e-9, -1e-9, 2e-20, 1e-2, 1.0),
        "adam-varied/huge-gradient": (700, 0.1, -4e9, 2e8, 5e17, 1e-6, 3e-2),
        "adam-varied/strong-decay": (40, 3.0, -1.0, 0.3, 0.02, 0.5, 0.25),
    }.items():
        mistakes = [ref.DECOUPLED, ref.EARLY_EPSILON]
        if id.startswith("adam-varied"):
            mistakes.append(ref.NO_DECAY)
        yield Question(id, dict(zip(ADAM_KEYS, state, strict=True)), ref.adam, ADAM, mistakes)


def _trajectories() -> Iterator[Question]:
    def question(id: str, problem: Json, settings: tuple[float, ...], *mistakes: str) -> Question:
        keys = (*SCHEDULE_KEYS, "weight_decay", "steps")
        inputs = problem | dict(zip(keys, settings, strict=True))
        return Question(id, inputs, ref.trajectory, TRAJECTORY, [ref.LOSS_AFTER, *mistakes])

    boson = _cases()["identical"]
    yield question("trajectory/identical", boson, (2**-6, 0.5, 4, 2**-8 * 1.5, 1e-6, 12))
    settings = [
        (0.03, 0.5, 2, 0.01, 0.25, 7),
        (0.01, 0.75, 1, 0.0, 0.0, 4),
        (0.05, 0.25, 3, 0.02, 0.01, 6),
        (0.02, 1.0, 5, 1e-5, 1.0, 1),
        (0.04, 0.9, 2, 1e-3, 0.1, 5),
    ]
    for (name, problem), each in zip(_varied().items(), settings, strict=False):
        yield question(f"trajectory-varied/{name}", problem, each, ref.NO_DECAY, ref.DECOUPLED)


# Problems: real ones, with everything known about them tabulated, and made-up ones.


def _cases() -> dict[str, Json]:
    """One small problem for each type of crossing in the paper."""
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
    tabulated = {}
    for name, problem in problems.items():
        if problem.radius is None:
            system = _tabulated(problem, (1, 3, 3, 1), "gelu", (1 / 16, 3 / 8, 7 / 8), 100)
        else:
            system = _tabulated(problem, (2, 3, 3, 1), "tanh", (1 / 8, 3 / 4, 3 / 2), 100)
        tabulated[name] = one_equation(system)
    return tabulated


def _varied() -> dict[str, Json]:
    """Made-up problems, in which the anchors do not drown crossing as they do in the real ones."""
    shapes = {  # widths, activation, output, networks, rows, anchors, anchor weight
        "line/gelu": ((1, 2, 3, 1), "gelu", "linear", 1, 4, 1, 0.5),
        "line/relu": ((1, 4, 1), "relu", "arcsinh", 1, 1, 3, 2**-6),
        "circle/tanh": ((2, 2, 1), "tanh", "log", 2, 2, 2, 0.25),
        "mixed/three": ((1, 2, 1), "tanh", "linear", 3, 3, 3, 200.0),
        "line/no-anchor": ((1, 3, 2, 2, 1), "tanh", "log", 1, 5, 0, 7.0),
        "circle/gelu": ((4, 3, 1), "gelu", "arcsinh", 1, 3, 1, 0.0),
    }
    return {
        name: one_equation(random_system(stream(1, seed), *shape), take_turns=True)
        for seed, (name, shape) in enumerate(shapes.items())
    }


def _coupled() -> dict[str, Json]:
    """Systems with a crossing matrix."""
    vertex, vector = case("o2-vertex-s").problem, case("on-vector-s", n=4).problem
    pair = case("ising2d-sees").problem
    circle = random_system(stream(2, 0), (2, 2, 1), "tanh", "log", 2, 3, 3, 0.125)
    four = random_system(stream(2, 1), (1, 2, 1), "relu", "arcsinh", 4, 2, 0, 3.0)
    return {
        "line/o2-vertex": _tabulated(vertex, (1, 3, 1), "gelu", (1 / 8, 0.5, 3 / 4), 100),
        "line/o4-vector": _tabulated(vector, (1, 2, 2, 1), "tanh", (1 / 16, 5 / 8), 0.5),
        "line/pair": _tabulated(pair, (1, 2, 1), "gelu", (0.25,), 1),
        "line/sources": four | {"equations": [0, 2, 3]},
        "circle/sources": circle,
    }


def one_equation(system: Json, take_turns: bool = False) -> Json:
    """The form of the stage `loss`, with one correlator on each side.

    They are the first and the last. With `take_turns`, each row of the grid has another pair.
    """
    grid = []
    for number, row in enumerate(system["grid"]):
        i = number % system["networks"] if take_turns else 0
        j = -1 - i
        points = {"left": row["left"][i], "right": row["right"][j]}
        grid.append(points | {"weight": row["weight"][i][j], "source": row["source"][i]})
    return {name: value for name, value in system.items() if name != "equations"} | {"grid": grid}


def _tabulated(
    problem: Problem,
    widths: Sequence[int],
    activation: str,
    points: Sequence[float],
    anchor_weight: float,
) -> Json:
    """A problem in the form of the stage `loss-coupled`."""
    m, correlators = mp(WORKING_DIGITS), problem.correlators

    def point(index: int, at: float) -> Json:
        own = correlators[index]
        low = own.value(m, own.low, m.convert(at))
        prefactor = own.value(m, own.prefactor, m.convert(at))
        return {"network": index, "at": at, "low": float(low), "prefactor": float(prefactor)}

    def row(at: float) -> Json:
        matrix, sources = crossing.equation(m, problem, m.convert(at))
        return {
            "left": [point(index, at) for index in range(len(correlators))],
            "right": [point(index, problem.mirror(at)) for index in range(len(correlators))],
            "weight": [[float(entry) for entry in line] for line in matrix],
            "source": [float(source) for source in sources],
        }

    return random_network(stream(0, *widths), widths, activation, len(correlators)) | {
        "networks": len(correlators),
        "output": problem.output,
        "anchor_weight": anchor_weight,
        "equations": crossing.independent_rows(problem),
        "grid": [row(at) for at in points],
        "anchors": [
            point(index, float(at)) | {"G": float(G.value)}
            for index, correlator in enumerate(correlators)
            for at, G in correlator.anchors
        ],
    }


def random_network(
    random: RandomState, widths: Sequence[int], activation: str, copies: int = 1
) -> Json:
    """The keys of a network. Its weights are odd multiples of 1/64, which are exact in float32."""
    size = copies * sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(widths))
    weights = (2 * random.randint(-32, 32, size) + 1) / 64
    return {"widths": list(widths), "activation": activation, "weights": weights.tolist()}


def random_system(
    random: RandomState,
    widths: Sequence[int],
    activation: str,
    output: str,
    networks: int,
    rows: int,
    anchors: int,
    anchor_weight: float,
) -> Json:
    """A made-up system in the form of the stage `loss-coupled`. Its numbers have any sign."""

    def number() -> float:
        return random.randint(-12, 13) / 8

    def place() -> float:
        return random.randint(1, 64) / 64

    def point(index: int, at: float) -> Json:
        return {"network": index, "at": at, "low": number(), "prefactor": number()}

    def row() -> Json:
        left, right = place(), place()
        return {
            "left": [point(index, left) for index in range(networks)],
            "right": [point(index, right) for index in range(networks)],
            "weight": [[number() for _ in range(networks)] for _ in range(networks)],
            "source": [number() for _ in range(networks)],
        }

    return random_network(random, widths, activation, networks) | {
        "networks": networks,
        "output": output,
        "anchor_weight": anchor_weight,
        "equations": list(range(networks)),
        "grid": [row() for _ in range(rows)],
        "anchors": [point(i % networks, place()) | {"G": number()} for i in range(anchors)],
    }
