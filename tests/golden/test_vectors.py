"""The vectors themselves: that they are right, stay what they were, and vary every input."""

import copy
import hashlib
import json
import runpy
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import refcft
from refcft import check
from refcft.golden import build
from refcft.golden.vector import GOLDEN
from tests.golden import product
from validation.mutation import port

VECTORS = refcft.vectors()
RELEASED = refcft.vectors(stages=build.STAGES[:23])
TRAINING = build.STAGES[:8]


def product_answer(vector, monkeypatch):
    """None where the product computed the vector itself, or has no such piece of its own."""
    v, name = vector.input, vector.id.split("/")[1]
    if vector.family in ("loss", "gradient", "trajectory") and not product.fits_the_trainer(v):
        return None
    if vector.family == "spectral":
        monkeypatch.setattr(product.regression, "CAUTION", v.get("caution", 1))
        return product.spectral(name, v)
    if vector.family == "smoothness":
        return product.measure(name, v)
    if "case" in v:
        return product.correlator(v)
    answer = getattr(product, vector.family, None)
    return answer(v) if callable(answer) else None


def test_the_product_passes_vectors_that_it_did_not_compute(monkeypatch):
    graded = set()
    for vector in VECTORS:
        answer = product_answer(vector, monkeypatch)
        if answer is not None:
            assert vector.check(answer)
            graded.add(vector.stage)
    assert {"gradient-coupled", "trajectory-varied", "spectral", "blocks-general"} < graded
    assert len(graded) == 34


@pytest.mark.parametrize(("precision", "dtype"), [("double", np.float64), ("single", np.float32)])
def test_a_plain_port_passes_every_stage(precision, dtype):
    known = refcft.vectors(precision=precision)
    answers = {v.id: port.answer(v.id, v.input, dtype) for v in known}
    verdict = check(answers, precision=precision, require="all")
    assert verdict and len(verdict.checks) == len(build.STAGES)
    if precision == "single" and int(np.__version__[0]) > 1:  # NumPy 1 widens lone numbers
        widened = {v.family for v in known if answers[v.id].dtype != np.float32}
        assert widened == {"window", "exponents"} and not check(answers)


def test_the_released_vectors_are_unchanged_and_their_answers_still_pass():
    records = [[v.id, v.input, v.output, v.rtol, v.atol] for v in RELEASED]
    assert hashlib.sha256(json.dumps(records).encode()).hexdigest()[:16] == "a1b5466f9ded403d"
    verdict = check({v.id: v.output for v in RELEASED})
    assert verdict and sorted(verdict.left_out) == sorted(build.STAGES[23:])
    for number, stage in enumerate(build.STAGES, 1):  # as a port looks for its file
        assert [path.name for path in GOLDEN.glob(f"*-{stage}.json")] == [
            f"{number:02}-{stage}.json"
        ]


def test_what_is_stored_is_what_make_golden_writes():
    stored = {vector.id: vector for vector in VECTORS}
    questions = build.questions()
    assert [question.id for question in questions] == [vector.id for vector in VECTORS]
    assert len(stored) == len(VECTORS)
    for question in questions[3::40]:  # make validate computes every output again
        fresh, old = question.vector(), stored[question.id]
        assert old.check(fresh.output) and fresh.mistakes.keys() == old.mistakes.keys()
        assert fresh.single == pytest.approx(old.single, rel=0.9)  # mpmath's versions round apart


def test_make_golden_never_changes_a_stored_vector(monkeypatch):
    [question] = build.questions()[:1]
    monkeypatch.setattr(build, "questions", lambda: [question])
    first = VECTORS[0]
    shorter = replace(first, output=[f"{float(x):.14e}" for x in first.output])
    assert build.rebuilt([shorter]) == [shorter]
    for other in replace(first, output=["1", "1"]), replace(first, rtol=1e-3), VECTORS[1]:
        with pytest.raises(ArithmeticError, match="new id"):
            build.rebuilt([other])


def leaves(value, path=()):
    """Each input with the keys that lead to it, however deep in lists of objects it lies."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, (*path, key))
    elif value and isinstance(value, list) and isinstance(value[0], dict):
        for item in value:
            yield from leaves(item, path)
    elif value != []:
        yield path, value


def frozen(value, path, constant):
    """The same input, as a port would see it that had a constant in place of one key."""
    if not path:
        return copy.deepcopy(constant)
    if isinstance(value, list):
        return [frozen(item, path, constant) for item in value]
    if path[0] not in value:
        return value
    return value | {path[0]: frozen(value[path[0]], path[1:], constant)}


def largest_failure(vectors, path, constant, enough):
    """In tolerances. A port that cannot run with the constant fails too."""
    worst = 0
    for vector in vectors:
        changed = frozen(vector.input, path, constant)
        if changed != vector.input:
            try:
                result = vector.check(port.answer(vector.id, changed))
            except (ValueError, TypeError, LookupError, ArithmeticError):
                return np.inf
            worst = max(worst, result.error / result.tolerance)
            if worst > enough:
                break
    return worst


NEW_AND_UNVARIED = [s for s in build.STAGES if f"{s}-varied" not in build.STAGES]
ONLY_VALUES = {  # inputs that have fewer than three possible values
    ("couplings-varied", ("net",)): 1,
    ("spectral", ("features", "kind")): 2,
    ("ising3d", ("case",)): 2,
    ("free-varied", ("case",)): 2,
    ("thermal-varied", ("case",)): 2,  # the stage `thermal` has the two with no parameter
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("stage", NEW_AND_UNVARIED)
def test_every_input_varies_and_none_can_be_ignored(stage):
    members = [vector for vector in VECTORS if vector.stage == stage]
    seen = defaultdict(dict)
    for vector in members:
        for path, value in leaves(vector.input):
            seen[path][json.dumps(value)] = value
    for path, values in seen.items():
        assert len(values) >= ONLY_VALUES.get((stage, path), 3), path
        if len(values) == 1 or (stage, path) == ("kernel-varied", ("width",)):
            continue  # the kernel is the same at every width, and the stage tests just that
        enough = 10 if stage == "window-varied" else 1e4  # a window's tolerance is its width
        for constant in values.values():
            assert largest_failure(members, path, constant, enough) > enough, (path, constant)


def test_leaving_out_weight_decay_fails_by_far():
    for stage in ("adam-varied", "trajectory-varied"):
        assert largest_failure(refcft.vectors(stages=stage), ("weight_decay",), 0.0, np.inf) > 1e8


def test_the_command_writes_the_stored_files(cli, tmp_path):
    written = [Path(path) for path in cli("vectors --json", tmp_path).data["files"]]
    assert [p.read_bytes() for p in written] == [p.read_bytes() for p in sorted(GOLDEN.iterdir())]
    assert sum(path.stat().st_size for path in written) < 500_000
    assert refcft.vectors(tmp_path) == VECTORS
    with pytest.raises(ValueError, match="holds no vectors"):
        refcft.vectors(tmp_path / "elsewhere")


@pytest.mark.parametrize(("words", "precision"), [([], "double"), (["float32"], "single")])
def test_the_pytorch_example(words, precision, tmp_path, monkeypatch, cli):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["pytorch_port.py", *words])
    cli("vectors vectors")
    runpy.run_path(str(Path(__file__).parents[2] / "docs" / "pytorch_port.py"), run_name="__main__")
    training = {vector.stage for vector in VECTORS if vector.family in TRAINING}
    assert check("answers.json", precision=precision, require=training)
