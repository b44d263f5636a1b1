"""Saved windows and refinements. The files in version-1/ were written by refcft 0.1.0."""

import json
from pathlib import Path

import numpy as np
import pytest

from refcft import Problem, bound, case
from refcft.positivity import bernstein, refine, save, verify_file
from refcft.positivity.saved import describe_refinement, read_refinement

VERSION_1 = Path(__file__).parent / "version-1"
WITH_OPERATORS = Problem(
    "1/8", 4, {"0.3": "1.093265"}, dim=2, operators={"1.000(1)": None, "2,2": "0.031(1)"}
)


@pytest.fixture(scope="module")
def window():
    return bound(WITH_OPERATORS, ["0.2", "1/3", "0.8"], 3)


@pytest.fixture
def path(window, tmp_path):
    save(window, tmp_path / "window.json")
    return tmp_path / "window.json"


def test_a_saved_window_is_proven_again(cli, window, path):
    data = cli("bound --json --verify", path).data
    assert (data["lower"], data["upper"]) == (window.lower.tolist(), window.upper.tolist())
    assert data["weights"] == [window.weights[0]._asdict()]
    assert cli("bound --verify", path).out == f"{window}\n"


def test_a_torus_is_saved_and_proven_again(tmp_path):
    window = bound(case("torus-ising"), ["1/3", 1, "1.5"], 3)
    save(window, tmp_path / "window.json")
    assert str(verify_file(tmp_path / "window.json")) == str(window)


def test_a_second_proof_does_all_the_work_again(path, monkeypatch):
    calls, dip = [], bernstein.dip
    monkeypatch.setattr(bernstein, "dip", lambda c: calls.append(1) or dip(c))
    verify_file(path)
    first = len(calls)
    verify_file(path)
    assert len(calls) == 2 * first > 0


def first(content):
    return content["certificates"][0]


@pytest.mark.parametrize(
    "change, status, message",
    [
        (lambda c: c["lower"].insert(0, c["lower"].pop(0) + 1e-15), 1, "prove only"),
        (lambda c: c["weights"][0].update(lower=0.25), 1, "weight at dimension 1.0"),
        (lambda c: c["certificates"].pop(), 1, "prove only"),
        (lambda c: c["certificates"].pop(0), 1, "prove only"),
        (lambda c: c["problem"].update(gap="3"), 1, "not positive"),
        (lambda c: c["problem"].update(dim=None), 2, "has spin"),
        (lambda c: c["problem"].update(anchors=[["0.3", "1.09"]]), 1, "prove only"),
        (lambda c: c["problem"]["operators"][0].__setitem__(0, "1.0+-0.1"), 1, "not positive"),
        (lambda c: c["problem"].update(kind="thermal"), 2, "thermal"),
        (lambda c: first(c)["operators"][0].__delitem__(slice(1, None)), 1, "omits a descendant"),
        (lambda c: c.update(version=3), 2, "version = 3"),
        (lambda c: c.pop("upper"), 2, "has no 'upper'"),
        (lambda c: c.update(weights=[]), 2, "list of 1"),
        (lambda c: c["weights"][0].update(dimension=2), 2, "not those of the problem"),
        (lambda c: first(c).update(anchors=[]), 2, "list of 1"),
        (lambda c: first(c).update(unknown=0), 2, "either a point"),
        (lambda c: first(c).update(z=None, unknown=2), 2, "not listed"),
        (lambda c: first(c).update(crossing=[["0.1", "1"]]), 2, "crossing points"),
    ],
)
def test_a_changed_file_does_not_pass(cli, path, change, status, message):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))
    result = cli("bound --verify", path)
    assert result.status == status and message in result.err


@pytest.mark.parametrize("name", ["default", "integer-anchor", "operators", "unbounded"])
def test_a_window_of_version_1_is_proven_again(cli, name, tmp_path):
    old = VERSION_1 / f"{name}.json"
    stated, data = json.loads(old.read_text()), cli("bound --json --verify", old).data
    for side in ("lower", "upper"):  # version 1 rounded twice, and we round once
        ours, theirs = (np.array(each[side], dtype=float) for each in (data, stated))
        assert ours == pytest.approx(theirs, rel=5e-16, abs=0, nan_ok=True)  # null is NaN here

    save(verify_file(old), tmp_path / "new.json")
    assert cli("bound --json --verify", tmp_path / "new.json").data == data


def test_an_integer_anchor_of_version_1_is_exact_and_says_so(tmp_path):
    old = VERSION_1 / "integer-anchor.json"
    assert "G(0.9) is in [643650.9999993563, 643651.0000006437]" in verify_file(old).assumptions

    # Read by today's rule, the same anchor would not prove what the file states.
    save(verify_file(old), tmp_path / "new.json")
    text = (tmp_path / "new.json").read_text().replace('"643651/1"', '"643651"')
    (tmp_path / "new.json").write_text(text)
    with pytest.raises(ArithmeticError, match="prove only"):
        verify_file(tmp_path / "new.json")


@pytest.mark.parametrize("problem", [WITH_OPERATORS, Problem(1, 1), case("torus-ising").problem])
def test_a_refinement_is_restored_with_no_programme_and_no_proof(problem, tmp_path, monkeypatch):
    refined = refine(problem, lambda z: 1 + z, ["0.2", "1/3"], 3)
    text = json.dumps(describe_refinement(refined), allow_nan=False)
    with monkeypatch.context() as broken:
        broken.delattr("refcft.positivity.programme.Programme.best_proof")
        broken.delattr("refcft.positivity.certificate.Prover.prove")
        restored = read_refinement(json.loads(text))

    assert restored.G.tolist() == refined.G.tolist() and restored(0.7) == refined(0.7)
    assert str(restored.window) == str(refined.window)
    (tmp_path / "refined.json").write_text(text)
    assert verify_file(tmp_path / "refined.json").certificates == refined.window.certificates


def test_a_damaged_refinement_gets_one_line():
    data = describe_refinement(refine(Problem(1, 2), lambda z: 1 + z, "1/2", 1))
    with pytest.raises(ValueError, match="should be a list of 2"):
        read_refinement(data | {"blocks": [[1.0]]})
