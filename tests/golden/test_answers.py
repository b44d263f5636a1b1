"""Grading answers: parts and required stages, float32, and answers that are spoilt."""

import json
import os

import numpy as np
import pytest

import refcft
from refcft import check

VECTORS = refcft.vectors()
RIGHT = {vector.id: vector.output for vector in VECTORS}


def first_failure(answers, **options):
    return next(each for each in check(answers, **options).checks if not each.passed)


def in_float32(stages, factor=1.0):
    chosen = refcft.vectors(stages=stages, precision="single")
    return {v.id: (np.array(v.output, float) * factor).astype("float32") for v in chosen}


@pytest.mark.parametrize(
    "spoilt", [None, float("nan"), "abc", [], [1, 2], {"a": 1}, [[4.9e-4]], True, 1j, 10**400]
)
def test_a_spoilt_answer_fails_its_stage(spoilt):
    assert first_failure(RIGHT | {"schedule/501": spoilt}).name == "schedule"


def test_missing_and_unknown_answers():
    assert not check({}) and not check(RIGHT | {"schedule/typo": 1})
    assert first_failure({"schedule/1": 5e-4}).name == "schedule"
    without_the_hard_one = {id: x for id, x in RIGHT.items() if id != "blocks/sl2/40.0/0.90625"}
    assert "no answer" in first_failure(without_the_hard_one).detail


def test_a_partial_port_passes_what_it_answers_and_is_told_the_rest():
    gauss = {v.id: v.output for v in VECTORS if v.input.get("net") == "gauss"}
    sl2 = {v.id: v.output for v in VECTORS if "h" in v.input}
    for answers, stage, missing in (gauss, "kernel", "kernel/relu"), (sl2, "blocks", "blocks/3d"):
        verdict = check(answers)
        assert verdict and missing in verdict.left_out and "flow" in verdict.left_out
        assert str(verdict).endswith("but for what is left out.")
        assert first_failure(answers, require=stage).name == stage
    assert check(gauss, require=["couplings"]) and not check(gauss, require=["couplings", "flow"])


def test_the_command(cli, refused, tmp_path):
    path = tmp_path / "answers"
    for text, status in (json.dumps(RIGHT), 0), ("{}", 1), ("", 1), ('{"schedule/1": NaN}', 1):
        path.write_text(text)
        result = cli("check --json", path)
        assert (result.status, result.data["passed"]) == (status, status == 0)
    assert {"name", "error", "tolerance", "passed"} <= result.data["checks"][0].keys()

    path.write_text(json.dumps({id: x.tolist() for id, x in in_float32("all").items()}))
    assert cli(f"check {path}").status == 1
    assert cli(f"check {path} --precision single --require all").status == 0
    assert "no stage 'los'" in refused(f"check {path} --require los")
    assert "--rtol" in refused(f"check {path} --rtol 1e-3")
    for content, reason in [
        (b'{"schedule/1": 1, "schedule/1": 5e-4}', "twice"),
        (b'{"schedule/1": 5e-4,', "not valid JSON"),
        ('{"schedule/1": 5e-4}'.encode("utf-16"), "UTF-16"),
        (b"{{0.25, 2.07}, {0.5, 2.7}}", "--case or --delta"),
    ]:
        path.write_bytes(content)
        assert reason in refused(f"check {path}")


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="no /dev/fd")
def test_a_pipe_is_read_once():
    schedule = {id: x for id, x in RIGHT.items() if id.startswith("schedule/")}
    for text, case in (json.dumps(schedule), None), ("0.5,2.25\n", "ising2d-eeee"):
        reader, writer = os.pipe()
        os.write(writer, text.encode())
        os.close(writer)
        assert check(f"/dev/fd/{reader}", case)
        os.close(reader)


def test_rounding_is_blamed_only_for_errors_of_its_size():
    assert "float32" in first_failure(in_float32("gradient")).cause
    printed = {id: [f"{x:.7g}" for x in values] for id, values in in_float32("gradient").items()}
    assert "float32" in first_failure(printed).cause
    assert not first_failure(in_float32("gradient", factor=1.16)).cause

    one_is_wrong = in_float32("gradient")
    one_is_wrong["gradient/mixed"] *= np.float32(1.16)
    failure = first_failure(one_is_wrong)
    assert not failure.cause and "gradient/mixed" in failure.detail
    slightly_wrong = {id: np.array(RIGHT[id], float) * (1 + 1e-9) for id in one_is_wrong}
    assert not first_failure(slightly_wrong).cause


def test_single_precision_sees_a_change_of_a_thousandth_in_every_stage():
    verdict = check(in_float32("all", factor=1.001), precision="single")
    assert not any(each for each in verdict.checks if each.name != "window-varied")
    assert "beyond float32" in verdict.left_out[-1]


def test_one_vector_at_a_time():
    [too_large] = [v for v in VECTORS if v.id == "free/gff-boson/delta=8/0.999999"]
    assert too_large.check(too_large.output) and too_large not in refcft.vectors(precision="single")
    with pytest.raises(ValueError, match="float32 cannot"):
        too_large.check(np.inf, "single")
    with pytest.raises(AssertionError, match="free/gff-boson/delta=8"):
        assert too_large.check(1.0)
    with pytest.raises(ValueError, match="double or single"):
        check(RIGHT, precision="half")


def test_a_verdict_fits_on_a_screen_and_shows_its_failures():
    text = repr(check(RIGHT | {"flow/d3": [1, 2, 3]}))
    assert text.count("\n") < 5 and "flow/d3" in text
