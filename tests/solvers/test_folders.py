"""Ensembles, and the folders that store them."""

import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from refcft import Problem, case, load, reconstruct
from refcft.formats.folder import Folder
from refcft.settings import Settings
from refcft.solvers.network.train import advance

QUICK = dict(max_epochs=1500, patience=60, width=12, learning_rate=0.02, loss_cut=1)
WORDS = "reconstruct minimal --set m=4 --max-epochs 60 --width 8 --loss-cut 10 --jobs 1 --json"
M4 = case("minimal", m=4)


def fingerprint(result):
    return [(run.index, run.loss, run.steps, run.weights.tobytes()) for run in result.runs]


@pytest.fixture(scope="module")
def six():
    return fingerprint(reconstruct(M4, num_runs=6, jobs=1, **QUICK))


def test_no_number_depends_on_jobs_executor_or_ensemble_size(six):
    assert len({steps for _, _, steps, _ in six}) > 1  # so the stacks do change
    assert fingerprint(reconstruct(M4, num_runs=6, jobs=2, **QUICK)) == six
    with ThreadPoolExecutor(2) as threads:
        assert (
            fingerprint(reconstruct(M4, num_runs=4, jobs=4, executor=threads, **QUICK)) == six[:4]
        )
    assert fingerprint(reconstruct(M4, num_runs=1, seed=1, **QUICK)) != six[:1]


def test_shards_merge_into_the_whole(six, tmp_path, monkeypatch):
    for i in range(2):
        reconstruct(M4, num_runs=6, jobs=1, shard=(i, 2), output_dir=tmp_path / str(i), **QUICK)
    monkeypatch.setattr("refcft.solvers.network.ensemble.advance", None)  # nothing is left to train
    shards = [tmp_path / "0", tmp_path / "1"]
    reconstruct(M4, num_runs=6, merge=shards, output_dir=tmp_path / "all", **QUICK)
    assert fingerprint(load(tmp_path / "all")) == six
    with pytest.raises(ValueError, match="seed"):
        reconstruct(M4, num_runs=6, seed=1, merge=shards, **QUICK)


def test_a_folder_extends_and_refuses_other_settings(cli, refused, tmp_path):
    first = cli(WORDS, "--num-runs", 2, "--output-dir", tmp_path).data
    written = (tmp_path / "runs" / "000001.json").stat().st_mtime_ns
    more = cli(WORDS, "--num-runs", 3, "--output-dir", tmp_path).data
    assert more == cli(WORDS, "--num-runs", 3).data and more["runs"][:2] == first["runs"]
    assert (tmp_path / "runs" / "000001.json").stat().st_mtime_ns == written
    z, G, _, _ = np.loadtxt(tmp_path / "curve.csv", delimiter=",", skiprows=1).T
    assert np.array_equal(load(tmp_path)(z), G)
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
    assert "patience = 5000, not 7" in refused(WORDS, "--patience", 7, "--output-dir", tmp_path)
    (tmp_path / "runs" / "000001.json").write_text("{}")
    assert "damaged" in refused(WORDS, "--output-dir", tmp_path)


def test_other_files_are_not_overwritten(refused, tmp_path):
    (tmp_path / "curve.csv").write_text("mine")
    assert "another folder" in refused(WORDS, "--output-dir", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


STORED = sorted(Path(__file__).parent.glob("format-*/*"))


@pytest.mark.parametrize("stored", STORED, ids=lambda path: f"{path.parent.name}-{path.name}")
@pytest.mark.filterwarnings("ignore:no anchor was given")
def test_stored_folders_open_whole(stored, tmp_path):
    """These were written by earlier releases, and are never written again."""
    folder = shutil.copytree(stored, tmp_path / "copy")
    summary, result = json.loads((folder / "summary.json").read_text()), load(folder)
    assert result.labels == summary["z"] and len(result.runs) == len(summary["runs"])
    own_G = result.values.unrefined[0]
    assert own_G == pytest.approx(summary.get("unrefined", summary["G"]), rel=1e-7)  # another BLAS
    if "partner" in summary:
        assert result(result.z, which=1) == pytest.approx(summary["partner"], rel=1e-7)
    if "lower" in summary:
        assert np.all((summary["lower"] <= result.G) & (summary["upper"] >= result.G))

    settings = vars(result.recipe) | {"method": result.method, "num_runs": len(result.runs)}
    subject = result.case or result.settings.known or result.problem
    again = reconstruct(subject, result.labels, output_dir=folder, **settings)
    assert fingerprint(again) == fingerprint(result)


def test_an_integer_anchor_of_format_1_was_exact_and_its_command_still_resumes(cli, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format-1" / "own", tmp_path / "copy")
    assert load(folder).problem.anchors[0].G.uncertainty == 0
    words = "reconstruct --delta -1 --gap -2 --anchor 0.3=17 --method kernel --json --output-dir"
    old_prefactor = "abs(z)^gap * abs(1 - z)^(-2*delta)"
    assert cli(words, folder, "--prefactor", old_prefactor).data["G"] == load(folder).G.tolist()


def test_a_run_of_other_settings_is_never_read(refused, cli, tmp_path):
    cli(WORDS, "--num-runs", 1, "--output-dir", tmp_path / "ours")
    cli(WORDS, "--num-runs", 1, "--seed", 1, "--output-dir", tmp_path / "theirs")
    shutil.copy(tmp_path / "theirs/runs/000000.json", tmp_path / "ours/runs")
    assert "other settings" in refused(WORDS, "--output-dir", tmp_path / "ours")

    format_1 = Path(__file__).parent / "format-1"
    folder = shutil.copytree(format_1 / "own", tmp_path / "old")
    stranger = json.loads((format_1 / "unitary/runs/000000.json").read_text()) | {"anchors": [17]}
    (folder / "runs/000000.json").write_text(json.dumps(stranger))
    with pytest.raises(ValueError, match="other settings"):
        load(folder)


def test_of_two_commands_that_start_together_one_owns_the_folder(tmp_path):
    def claim(folder, delta, barrier):
        barrier.wait()
        try:
            return Folder.claim(folder, Settings(Problem(delta, 1))).settings.problem.delta
        except ValueError:
            return None

    with ThreadPoolExecutor(2) as threads:
        for attempt in range(25):
            folder, barrier = tmp_path / str(attempt), threading.Barrier(2)
            owners = list(threads.map(claim, [folder] * 2, [1, 2], [barrier] * 2))
            assert owners in ([1, None], [None, 2])
            assert [path.name for path in folder.iterdir()] == ["settings.json"]


@pytest.mark.parametrize(
    "edit",
    [
        {"loss": "x"},
        {"index": "0"},
        {"steps": None},
        {"layers": 3},
        {"anchors": []},
        {"stopped": 1},
    ],
    ids=str,
)
def test_an_edited_run_gets_one_line(edit, cli, refused, tmp_path):
    cli(WORDS, "--num-runs", 1, "--output-dir", tmp_path)
    path = tmp_path / "runs" / "000000.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | edit))
    assert "000000.json" in refused(WORDS, "--output-dir", tmp_path)


def test_unfinished_runs_resume_to_the_same_bits(tmp_path, monkeypatch):
    """The folder is copied in mid-training, which is what a kill would leave of it."""
    settings = dict(num_runs=2, jobs=1, max_epochs=1700, width=8, loss_history=True)
    ages = []

    def watched(runs, *rest):
        ages.append(runs[0].steps)
        if runs[0].steps == 1000 and not (tmp_path / "killed").exists():
            shutil.copytree(tmp_path / "whole", tmp_path / "killed")
        return advance(runs, *rest)

    monkeypatch.setattr("refcft.formats.folder.CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr("refcft.solvers.network.ensemble.advance", watched)
    whole = reconstruct(M4, output_dir=tmp_path / "whole", **settings)
    ages.clear()
    resumed = reconstruct(M4, output_dir=tmp_path / "killed", **settings)
    assert min(ages) >= 500 and fingerprint(resumed) == fingerprint(whole)
    assert np.array_equal(resumed.runs[1].losses, whole.runs[1].losses)
    assert not (tmp_path / "killed" / "unfinished").exists()


def test_files_of_an_earlier_result_do_not_stay(cli, tmp_path):
    words = "reconstruct minimal --method spectral --at 1/2 --output-dir"
    cli(words, tmp_path, "--unitary")
    assert cli("bound --verify", tmp_path / "window.json").status == 0
    cli(words, tmp_path, "--figure-format", "pdf")
    names = {"settings.json", "runs", "summary.json", "curve.csv", "figure.pdf"}
    assert {path.name for path in tmp_path.iterdir()} == names


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_resumes(how, tmp_path):
    settings = dict(num_runs=150, max_epochs=600, width=4, n_points=20, loss_cut=1e9)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    command = [sys.executable, "-m", "refcft", "reconstruct", "minimal", "--jobs=2", *flags]
    command += ["--num-runs=5000", "--output-dir", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(tmp_path.glob("runs/0*.json")):
            time.sleep(0.01)
        process.send_signal(how)
        assert "Traceback" not in process.communicate(timeout=60)[1]  # so the workers ended too
    assert 0 < len(load(tmp_path).runs) < 5000
    resumed = reconstruct(case("minimal"), jobs=1, output_dir=tmp_path, **settings)
    assert fingerprint(resumed) == fingerprint(reconstruct(case("minimal"), jobs=1, **settings))


def test_runs_above_the_cut_are_left_out(cli):
    losses = sorted(run["loss"] for run in cli(WORDS, "--num-runs", 3).data["runs"])
    one = cli(WORDS, "--num-runs", 3, "--loss-cut", (losses[0] + losses[1]) / 2)
    assert one.status == 0 and sum(run["accepted"] for run in one.data["runs"]) == 1
    assert max(one.data["spread"]) == 0
    none = cli(WORDS, "--num-runs", 3, "--loss-cut", 0)
    assert none.status == 1 and not none.data["converged"] and min(none.data["spread"]) > 0


def test_runs_that_diverge(cli, tmp_path):
    result = cli(
        WORDS, *"--num-runs 2 --optimizer gd --learning-rate 100 --output-dir".split(), tmp_path
    )
    assert (result.status, result.data["G"], result.data["spread"]) == (1, None, None)
    assert [run.stopped for run in load(tmp_path).runs] == ["non_finite"] * 2


def test_each_run_draws_an_uncertain_anchor():
    result = reconstruct(
        Problem("1/4", "1/2", {"0.3": "2.20(5)"}), ["0.3"], num_runs=6, jobs=1, **QUICK
    )
    reached = result.curves([0.3])[:, 0]
    assert reached == pytest.approx([run.anchors[0] for run in result.runs], abs=2e-3)
    assert abs(reached - 2.2).max() < 0.052 and result.spread[0] > 0.01
