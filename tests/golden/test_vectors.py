"""The vectors against the float64 product, and the tester against plausible mistakes."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.special

import refcft
from refcft import check, nnqft
from refcft.golden import correlators, field_theory, reference
from refcft.golden.vector import GOLDEN
from refcft.solvers import mlp
from refcft.solvers.network import adam
from tests.golden import port

VECTORS = refcft.vectors()
STAGES = list(dict.fromkeys(vector.stage for vector in VECTORS))
TRAINING = {name: getattr(port, name) for name in STAGES[:8] if name != "adam"}
TRAINING |= {"adam": port.adam_step}
RIGHT = {vector.id: vector.output for vector in VECTORS}


def answers(stages):
    return {v.id: stages[v.stage](v.input) for v in VECTORS if v.stage in stages}


def first_failure(given):
    return next(each for each in check(given).checks if not each.passed)


def test_the_product_passes_vectors_that_it_did_not_compute():
    given = answers(TRAINING | {"window": port.window, "flow": port.flow})
    smooth = (v for v in VECTORS if v.stage == "smoothness")
    given |= {v.id: port.measure(v.input, v.id.split("/")[1]) for v in smooth}
    verdict = check(given)
    assert verdict and len(verdict.checks) == 11 and "blocks" in verdict.left_out


def tanh_gelu(x, out=None):
    return np.divide(1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)), 2, out=out)


def decoupled(state, g, rate, epsilon, recipe, step=adam.step):
    shrink = recipe.learning_rate * recipe.weight_decay * state[0]
    step(state, g - recipe.weight_decay * state[0], rate, epsilon, recipe)
    state[0] -= shrink


def early_epsilon(t, recipe, constants=adam.constants):
    return constants(t, recipe)[0], adam.EPSILON / np.sqrt(1 - adam.BETA2)


def transposed(self, weights, layers=mlp.MLP.layers):
    def read(W):
        return W.reshape(*W.shape[:-2], *W.shape[:-3:-1]).swapaxes(-1, -2)

    both = layers(self, weights)
    return [np.concatenate([read(W[..., :-1, :]), W[..., -1:, :]], axis=-2) for W in both]


def summed(*fields, Tables=port.Tables):
    return Tables(*fields[:3], np.ones_like(fields[3]), *fields[4:])


TANH_GELU = mlp.Activation(
    tanh_gelu,
    np.multiply,
    lambda x, _: ((x + 1e-20j) * tanh_gelu(x + 1e-20j)).imag * 1e20,
)
PATCHES = [  # a change to the product; the stage that must catch it; the cause that it must name
    (mlp.ACTIVATIONS, "gelu", TANH_GELU, "activation", reference.TANH_GELU),
    (mlp.MLP, "layers", transposed, "forward", reference.TRANSPOSED),
    (port, "Tables", summed, "loss", reference.SUMMED),
    (
        adam,
        "learning_rate",
        lambda t, r, f=adam.learning_rate: f(t + 1, r),
        "schedule",
        reference.OFF_BY_ONE,
    ),
    (
        adam,
        "learning_rate",
        lambda t, r: r.learning_rate * r.gamma ** ((t - 1) // r.step_size),
        "schedule",
        reference.NO_MINIMUM,
    ),
    (adam, "step", decoupled, "adam", reference.DECOUPLED),
    (adam, "constants", early_epsilon, "adam", reference.EARLY_EPSILON),
]


@pytest.mark.parametrize(
    ("owner", "name", "wrong", "stage", "cause"), PATCHES, ids=[p[-1] for p in PATCHES]
)
def test_a_wrong_line_in_training(owner, name, wrong, stage, cause, monkeypatch):
    (monkeypatch.setitem if isinstance(owner, dict) else monkeypatch.setattr)(owner, name, wrong)
    failure = first_failure(answers(TRAINING))
    assert failure.name == stage and cause in failure.detail


def floored(v):
    return [
        port.prefactor(v)[0],
        v["z"] ** (2 * v["delta"]) / max((1 - v["z"]) ** (2 * v["delta"]), 1e-8),
    ]


def printed_bubble(v):
    z, G = v["at"], refcft.exact(v["case"], v["at"])
    if v["case"] != "ads2-bubble" or z < 0.01:
        return G
    logs = (z * z - 1) * np.log(1 - z) + (2 + z * z) * np.log(z)
    return G - 9 / 250 * 14 * 180 * logs * sum((1 - z) ** k / k**3 for k in range(1, 999))


def over_factorials(v):
    network = nnqft.Network("gauss", v["width"], v["sigma_w"], v["sigma_b"])
    return [
        nnqft.coupling(network, [[0] * v["dim"]] * n) / scipy.special.factorial(n) for n in (4, 6)
    ]


def block_over_four_to_h(v):
    h = v.get("h") or v["dimension"]
    return (refcft.sl2_block(v["z"], h) if "h" in v else port.scipy_blocks(v)) / 4**h


@pytest.mark.parametrize(
    ("stage", "wrong", "cause"),
    [
        ("prefactor", floored, reference.FLOOR),
        ("forward", lambda v: port.forward(v).astype("float32"), "float32"),
        ("blocks", block_over_four_to_h, correlators.FOUR_TO_H),
        ("blocks", port.scipy_blocks, "SciPy's hyp2f1"),
        ("perturbative", printed_bubble, correlators.PRINTED_BUBBLE),
        ("couplings", over_factorials, field_theory.FACTORIALS),
    ],
)
def test_a_wrong_formula(stage, wrong, cause):
    given = RIGHT | answers({stage: wrong})
    if cause == "SciPy's hyp2f1" and check(given):
        pytest.skip("this SciPy is right at large h")
    failure = first_failure(given)
    assert failure.name == stage and cause in failure.detail


@pytest.mark.parametrize("spoilt", [None, float("nan"), "abc", [], [1, 2], {"a": 1}])
def test_a_spoilt_answer_fails_its_stage(spoilt):
    assert first_failure(RIGHT | {"schedule/501": spoilt}).name == "schedule"


def test_missing_and_unknown_answers():
    assert not check({}) and not check(RIGHT | {"schedule/typo": 1})
    assert first_failure({"schedule/1": 5e-4}).name == "schedule"


def test_the_commands(cli, tmp_path):
    written = [Path(path) for path in cli("vectors --json", tmp_path).data["files"]]
    assert [p.read_bytes() for p in written] == [p.read_bytes() for p in sorted(GOLDEN.iterdir())]
    assert sum(path.stat().st_size for path in written) < 2e6 and len(RIGHT) == len(VECTORS)
    for text, status in (json.dumps(RIGHT), 0), ("{}", 1), ("", 1), ('{"schedule/1": NaN}', 1):
        (tmp_path / "answers").write_text(text)
        result = cli("check --json", tmp_path / "answers")
        assert (result.status, result.data["passed"]) == (status, status == 0)


def test_the_pytorch_example(tmp_path, monkeypatch, cli):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    cli("vectors vectors")
    runpy.run_path(str(Path(__file__).parents[2] / "docs" / "pytorch_port.py"), run_name="__main__")
    verdict = check("answers.json")
    assert verdict and [each.name for each in verdict.checks] == STAGES[:8]
