"""One training step: the fast path against plain autograd, mpmath and the authors' PyTorch."""

from dataclasses import replace

import numpy as np
import pytest
from autograd import grad
from refcft.solvers.network.fused import Stack, losses

from refcft import Problem, Recipe, case, reconstruct
from refcft._base.files import DATA, read_json
from refcft.solvers.loss import loss, relative_error
from refcft.solvers.mlp import MLP
from refcft.solvers.network import adam, train
from refcft.solvers.network.ensemble import new_run
from refcft.solvers.nodes import Nodes
from refcft.solvers.tables import tabulate

TRAJECTORY = DATA / "published" / "pytorch_trajectory.json"
CIRCLE = case("circle-minimal").problem
PROBLEMS = {name: case(name).problem for name in ("gff-boson", "ising2d-sees", "n4-sym")}
PROBLEMS |= {"log": CIRCLE, "arcsinh": CIRCLE.but(output="arcsinh")}


def test_the_authors_trajectory(cli):
    words = "reconstruct gff-boson --num-runs 1 --max-epochs 1200 --loss-history --json --weights"
    [run] = cli(words, TRAJECTORY).data["runs"]
    assert run["losses"] == pytest.approx(read_json(TRAJECTORY)["loss"], rel=1e-9, abs=0)


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize(("activation", "depth"), [("gelu", 2), ("tanh", 3), ("relu", 1)])
def test_the_fused_gradient_is_autograds(name, activation, depth):
    recipe = Recipe(n_points=40, width=5, depth=depth, activation=activation)
    tables = tabulate(PROBLEMS[name], recipe)
    mlp, runs = MLP.of(recipe, tables.periodic), [new_run(tables, recipe, 0, i) for i in range(3)]
    w, anchors, mix = (
        np.array([r.weights for r in runs]),
        np.array([r.anchors for r in runs]),
        [1, 2, 3],
    )
    plain = grad(lambda w: loss(mlp(w, tables.points), tables, anchors) @ np.array(mix))(w)
    for nodes in [None] + [Nodes(49, tables.periodic)] * (activation != "relu"):
        stack = Stack(mlp, tables, anchors, nodes)
        fused = grad(lambda w, stack=stack: losses(w, stack, []) @ np.array(mix))(w)
        assert abs(fused - plain).max() < 1e-12 * abs(plain).max()  # rounding


@pytest.mark.parametrize("name", ["gff-fermion", "wilson-fisher-1", "circle-gff-boson"])
def test_the_fast_path_follows_direct_evaluation(name):
    settings = dict(num_runs=1, max_epochs=1100, width=16, n_points=300)
    fast, direct = (
        reconstruct(case(name), **settings, evaluation=how) for how in ("nodes", "direct")
    )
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
    run, tables = start(
        Problem(1, 2, {0.3: 1}, low="100 * (z - 0.3) + 1"), recipe
    )  # |G| has a kink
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
    assert run.losses[run.best_step :].min() >= run.loss - 1.01 * train.GAIN


def test_plain_gradient_descent():
    recipe, w = Recipe(optimizer="gd", weight_decay=0.5, learning_rate=0.25), np.array([2.0])
    adam.step(w, 0 * w, 0 * w, np.array([3.0]), *adam.constants(np.array([1]), recipe), recipe)
    assert w == 1


def test_initial_weights_fill_their_range():
    mlp = MLP.of(Recipe(width=400))
    for W, _ in mlp.layers(mlp.initial(np.random.RandomState(0))):
        assert 0.97 < abs(W).max() * np.sqrt(len(W)) < 1  # 0.97^400 is 5e-6
