"""One training step: plain.py against the authors' PyTorch, and the fast path against plain.py."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from autograd import grad

from refcft import CATALOG, Problem, Recipe, case, reconstruct
from refcft._base.files import DATA, read_json
from refcft._base.streams import stream
from refcft.solvers import plain
from refcft.solvers.loss import loss, relative_error
from refcft.solvers.mlp import MLP
from refcft.solvers.network import adam, train
from refcft.solvers.network.ensemble import new_run
from refcft.solvers.network.stack import Stack
from refcft.solvers.nodes import Nodes
from refcft.solvers.recipe import LEAST_GAIN
from refcft.solvers.tables import tabulate

TRAJECTORY = DATA / "published" / "pytorch_trajectory.json"
CIRCLE = case("circle-minimal").problem
NAMES = ("gff-boson", "ising2d-sees", "n4-sym", "on-vector-s")
PROBLEMS = {name: case(name).problem for name in NAMES}
PROBLEMS |= {"log": CIRCLE, "arcsinh": CIRCLE.but(output="arcsinh")}


def flat(parameters):
    return np.concatenate([each.ravel() for each in parameters])


def test_the_authors_trajectory(cli):
    words = "reconstruct gff-boson --num-runs 1 --max-epochs 1200 --loss-history --json --weights"
    [run] = cli(words, TRAJECTORY).data["runs"]
    assert run["losses"] == pytest.approx(read_json(TRAJECTORY)["loss"], rel=1e-9, abs=0)


def test_the_plain_version_follows_the_authors():
    theirs = read_json(TRAJECTORY)
    start = [np.array(layer[key]) for layer in theirs["layers"] for key in ("weight", "bias")]
    _, losses = plain.train(start, 0.25, 0.5, 0.3, case("gff-boson").G("0.3"), max_steps=60)
    assert losses == pytest.approx(theirs["loss"][:60], rel=1e-12, abs=0)  # rounding


def test_the_fast_path_is_the_plain_version(monkeypatch):
    """From the same seed: past a drop of the rate and an audit, up to an early stop."""
    monkeypatch.setattr(plain, "WIDTHS", [1, 8, 8, 1])
    monkeypatch.setattr(plain, "GRID", np.linspace(0.01, 0.9, 300))
    monkeypatch.setattr(plain, "LEAST_GAIN", 1e-3)
    monkeypatch.setattr(train, "LEAST_GAIN", 1e-3)
    start = plain.initial_parameters(stream(7, 0))
    best, losses = plain.train(start, 1.25, 1.5, 0.3, 1.5, patience=200)

    settings = dict(width=8, n_points=300, patience=200, loss_history=True, num_runs=1, seed=7)
    result = reconstruct(Problem("5/4", "3/2", {"0.3": "3/2"}), **settings)
    [run] = result.runs
    assert run.stopped == "patience" and run.nodes and run.steps == len(losses) > 510
    assert run.losses == pytest.approx(losses, rel=1e-8)  # what the audits promise
    assert run.weights[0] == pytest.approx(flat(best), abs=1e-8)
    expected = plain.correlator(best, result.z, 1.25, 1.5)
    assert abs(relative_error(result.G, expected)).max() < 1e-8


def test_the_plain_version_runs_as_it_stands(capsys):
    source = Path(plain.__file__).read_text()
    exec(source.replace("max_steps=3000", "max_steps=3"), {"__name__": "__main__"})
    assert "and exactly 2.500" in capsys.readouterr().out
    assert "import refcft" not in source and "from refcft" not in source


def test_the_gradient_by_hand_is_autograds():
    parameters = plain.initial_parameters(stream(0, 0))
    expected = flat(grad(plain.loss)(parameters, 0.25, 0.5, 0.3, 2.25))
    tables = tabulate(Problem("1/4", "1/2", {"0.3": "9/4"}), Recipe())
    weights, nodes = flat(parameters)[None, None], Nodes(24, False)
    interpolation = nodes.interpolation(tables.points)
    stack = Stack(
        MLP.of(Recipe()), weights, tables, tables.anchors[None], nodes.points, interpolation
    )
    _, gradient = stack.losses_and_gradient()
    assert abs(gradient.ravel() - expected).max() < 1e-12 * abs(expected).max()  # rounding


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize(("activation", "depth"), [("gelu", 2), ("tanh", 3), ("relu", 1)])
def test_the_gradient_is_the_slope_of_the_loss(name, activation, depth):
    recipe = Recipe(n_points=40, width=5, depth=depth, activation=activation)
    tables = tabulate(PROBLEMS[name], recipe)
    mlp, runs = MLP.of(recipe, tables.periodic), [new_run(tables, recipe, 0, i) for i in range(3)]
    weights, anchors = np.array([r.weights for r in runs]), np.array([r.anchors for r in runs])
    losses, gradient = Stack(
        mlp, weights, tables, anchors, tables.points, None
    ).losses_and_gradient()

    def loss_at(w):
        return loss(mlp(w, tables.points), tables, anchors)

    step = 1e-6 * stream(1).standard_normal(weights.shape)
    change = (loss_at(weights + step) - loss_at(weights - step)) / 2
    assert losses == pytest.approx(loss_at(weights), rel=1e-13)  # rounding
    # A central difference is good to step^2, and to rounding over the step.
    assert (gradient * step).sum(axis=(1, 2)) == pytest.approx(change, rel=1e-7)


EXACT = [
    case(name)
    for name, entry in CATALOG.items()
    if entry.formula and not entry.error and not case(name).unanchored.is_modular
]


@pytest.mark.parametrize("chosen", [*EXACT, case("gff-boson", delta=-2)], ids=str)
def test_the_loss_of_an_exact_solution_is_zero(chosen):
    tables = tabulate(chosen.problem, Recipe(n_points=7, z_max=0.99))
    H = np.array([each.H(tables.points) for each in (chosen, *chosen.partners)])
    f = H / tables.ansatz.prefactor
    f = np.log(f) if chosen.problem.output == "log" else f
    assert loss(f, tables, tables.anchors) < 1e-24  # a mismatch of 1e-12
    assert loss(1.01 * f, tables, tables.anchors) > 1e-12


@pytest.mark.parametrize(
    "name", ["gff-fermion", "wilson-fisher-1", "circle-gff-boson", "on-vector-s"]
)
def test_the_fast_path_follows_direct_evaluation(name):
    settings = dict(num_runs=1, max_epochs=1100, width=16, n_points=300)
    fast = reconstruct(case(name), **settings)
    direct = reconstruct(case(name), **settings, evaluation="direct")
    assert fast.runs[0].nodes > 0 and direct.runs[0].nodes == 0
    assert abs(relative_error(fast.G, direct.G)).max() < 1e-8  # what the audits promise


def start(problem, recipe, scale=1):
    tables = tabulate(problem, recipe)
    weights = scale * new_run(tables, recipe, 0, 0).weights
    return new_run(tables, recipe, 0, 0, weights), tables


def test_a_rough_network_is_sent_back_for_more_nodes():
    recipe = Recipe(width=16, max_epochs=20)
    run, tables = start(PROBLEMS["gff-boson"], recipe, scale=8)
    [again] = train.advance([run], tables, recipe)
    assert again.nodes > run.nodes and again.steps == 0 and np.array_equal(again.state, run.state)


def test_the_coarse_grid_is_used_only_for_a_smooth_summand():
    recipe = Recipe(width=16, max_epochs=1000)
    run, tables = start(PROBLEMS["gff-boson"], recipe)
    assert train.advance([replace(run, nodes=24)], tables, recipe)[0].coarse
    with_a_kink = Problem(1, 2, {0.3: 1}, low="100 * (z - 0.3) + 1")  # in |G|
    run, tables = start(with_a_kink, recipe)
    [again] = train.advance([replace(run, nodes=24, coarse=True)], tables, recipe)
    assert not again.coarse and again.steps == 0


def test_the_kept_weights_gave_the_reported_loss():
    result = reconstruct(
        case("gff-boson"), num_runs=1, learning_rate=0.05, patience=40, width=8, loss_history=True
    )
    [run], tables = result.runs, tabulate(result.problem, result.recipe)
    assert run.stopped == "patience" and run.steps == run.best_step + 40 == len(run.losses)
    assert run.loss == loss(MLP.of(result.recipe)(run.weights, tables.points), tables, run.anchors)
    assert run.loss == pytest.approx(run.losses[run.best_step - 1], rel=1e-8)
    assert run.losses[run.best_step :].min() >= run.loss - 1.01 * LEAST_GAIN


def test_plain_gradient_descent():
    recipe = Recipe(optimizer="gd", weight_decay=0.5, learning_rate=0.25)
    state = np.array([[2.0], [0], [0]])
    adam.step(state, np.array([3.0]), *adam.constants(np.array([1]), recipe), recipe)
    assert state[0] == 1


def test_initial_weights_fill_their_range():
    mlp = MLP.of(Recipe(width=400))
    for layer in mlp.layers(mlp.initial(np.random.RandomState(0))):
        assert 0.97 < abs(layer).max() * np.sqrt(len(layer) - 1) < 1  # 0.97^400 is 5e-6
