"""Ensembles and their folders."""

import json
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import refcft
from refcft import Problem, case, load, reconstruct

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


@pytest.mark.parametrize("method", ["network", "kernel"])
def test_folders_of_format_1_still_open(method, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format-1" / method, tmp_path / "copy")
    stored, result = json.loads((folder / "summary.json").read_text()), load(folder)
    assert pytest.approx(stored["G"], rel=1e-12) == result.G  # another BLAS rounds otherwise
    settings = vars(result.recipe) | {"method": method, "num_runs": len(result.runs)}
    assert fingerprint(reconstruct(result.case, output_dir=folder, **settings)) == fingerprint(
        result
    )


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


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import sys; sys.path.insert(0, {str(Path(refcft.__file__).parent.parent)!r})\n"
        "from refcft import case, reconstruct\n"
        "print(len(reconstruct(case('minimal'), num_runs=2, jobs=2, max_epochs=5).runs))\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "2\n"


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
