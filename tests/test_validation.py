"""Whether `make validate` can fail, and whether its report says what happened."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import refcft
from refcft._base.files import read_json
from validation import report, reproduce
from validation.__main__ import main as validate
from validation.claims import CONCLUSION, MISPRINT, Claim, oracle, reconstruction, rows_of, stored
from validation.experiments import EXPERIMENTS, STORED
from validation.report.page import files_of_tests

ROOT = Path(__file__).parent.parent
SUMMARY = read_json(reproduce.SUMMARY)
HOLDS = Claim("I 5.1", "It holds", "1", "1", "none", True, group="oracle")
FAILS = replace(HOLDS, statement="It fails", holds=False, finding="Why.", confirmed=True)


def test_the_table_of_results_is_the_stored_summary():
    assert reproduce.markdown(SUMMARY) in reproduce.PAGE.read_text()
    assert list(SUMMARY) == [experiment.label for experiment in STORED]


def test_a_wrong_sign_in_the_loss_turns_validation_red(monkeypatch):
    assert reconstruction.authors_trajectory().as_recorded

    def wrong(problem, points, tabulated=refcft.crossing.tabulated):
        weights, sources = tabulated(problem, points)
        return -weights, sources

    monkeypatch.setattr("refcft.crossing.tabulated", wrong)
    assert not reconstruction.authors_trajectory().as_recorded


def test_a_wrong_formula_turns_validation_red(monkeypatch, tmp_path):
    contact = refcft.oracles.perturbative.contact
    monkeypatch.setattr("refcft.oracles.perturbative.contact", lambda m, z: 2 * contact(m, z))
    monkeypatch.setattr(oracle, "claims", oracle.formulas)
    monkeypatch.chdir(tmp_path)
    assert validate(["oracle"]) == 1
    rows = read_json("build/validate/report.json")["claims"]
    assert [row["as_recorded"] for row in rows] == [True, False]  # crossing alone cannot see it


def test_stored_rows_turn_red_if_the_training_changes(monkeypatch):
    boson = EXPERIMENTS[:1]
    assert stored.same_start(SUMMARY, boson).as_recorded
    assert not stored.same_start(
        SUMMARY, [replace(boson[0], changes={"patience": 7000})]
    ).as_recorded

    monkeypatch.setattr("refcft.solvers.network.adam.BETA2", 0.9989)
    assert not stored.same_start(SUMMARY, boson).as_recorded

    monkeypatch.setattr("validation.experiments.reconstruct", None)
    [only_row] = rows_of("stored")
    assert not only_row.as_recorded


def test_a_finding_must_stay_true():
    assert HOLDS.as_recorded and FAILS.as_recorded
    assert not replace(HOLDS, holds=False).as_recorded
    assert not replace(FAILS, holds=True).as_recorded
    assert not replace(FAILS, confirmed=False).as_recorded


def test_the_summary_has_conclusions_and_changes_but_no_misprints(tmp_path):
    claims = [
        HOLDS,
        replace(HOLDS, headline="A main claim", stored=True),
        replace(FAILS, statement="A slip", fault=MISPRINT),
        replace(FAILS, statement="A wrong idea", fault=CONCLUSION),
    ]
    text = report.publish(claims, tmp_path)
    assert "A main claim" in text and "A wrong idea" in text and "All 4 rows" in text
    assert "It holds" not in text and "A slip" not in text
    assert re.search(r"computed now +1 +1 +0 +1 +0\n.*stored runs +1 +0 +0 +0 +0", text)
    assert "A slip" in report.publish(claims, tmp_path, full=True)

    text = report.publish([*claims, replace(HOLDS, holds=False)], tmp_path)
    assert "CHANGED" in text and "FAILED: 1 of 5" in text


def test_text_stays_text(tmp_path):
    words = "statement paper ours tolerance finding headline title caption".split()
    claim = replace(FAILS, figure=b"", **dict.fromkeys(words, '"><script>'))
    report.publish([claim], tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page


@pytest.mark.parametrize("path", sorted(ROOT.glob("validation/claims/*.py")), ids=lambda p: p.stem)
def test_rows_link_to_code_and_tests_that_exist(path):
    source = path.read_text()
    assert set(re.findall(r'"(test_\w+)"', source)) <= files_of_tests().keys()
    for name in re.findall(r'"((?:refcft|validation)/[\w/]+\.py)"', source):
        assert (ROOT / name).exists(), name
