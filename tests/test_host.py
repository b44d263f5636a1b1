"""The library in other people's programs: threads, pools, schedulers, pipes and type checkers."""

import os
import subprocess
import sys
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import pytest

from refcft import case, reconstruct
from refcft._base.parallel import THREAD_COUNTS, count_jobs, in_order, thread_settings

ROOT = Path(__file__).parent.parent
BARE = {name: x for name, x in os.environ.items() if name not in THREAD_COUNTS}
BARE["PYTHONPATH"] = str(ROOT)


def run_script(tmp_path, text):
    (tmp_path / "script.py").write_text(text)
    return subprocess.check_output([sys.executable, tmp_path / "script.py"], env=BARE, text=True)


def test_a_script_needs_no_guard_and_its_bits_do_not_depend_on_jobs(tmp_path):
    """The matrices are large enough for the script's own BLAS to use its threads."""
    script = """
import os, refcft
before = dict(os.environ)
settings = dict(num_runs=2, max_epochs=3, width=300, depth=3, n_points=300, evaluation="direct")
one, two = (refcft.reconstruct(refcft.case("minimal"), jobs=n, **settings) for n in (1, 2))
print((one.runs[1].weights == two.runs[1].weights).all(), before == os.environ)
"""
    assert run_script(tmp_path, script) == "True True\n"


def test_the_commands_bits_do_not_depend_on_jobs_either():
    """So it must set its threads before anything imports NumPy."""
    words = "reconstruct minimal --num-runs 2 --max-epochs 3 --loss-cut 1e9 --json"
    words += " --width 300 --depth 3 --n-points 300 --evaluation direct --jobs"
    command = [sys.executable, "-m", "refcft", *words.split()]
    one, two = (subprocess.check_output([*command, jobs], env=BARE) for jobs in "12")
    assert one == two


def test_the_command_line_starts_without_numpy(tmp_path):
    script = "import sys, refcft.cli; print('numpy' in sys.modules)"
    assert run_script(tmp_path, script) == "False\n"


def test_inside_another_pools_worker(tmp_path):
    script = """
import multiprocessing, refcft
def work(seed):
    return len(refcft.reconstruct(refcft.case("minimal"), num_runs=2, jobs=2, max_epochs=3).runs)
if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        print(pool.map(work, [0]))
"""
    assert run_script(tmp_path, script) == "[2]\n"


def test_from_two_threads():
    def work(_):
        return reconstruct(case("minimal"), num_runs=2, jobs=2, max_epochs=3).G.tolist()

    script = sys.modules["__main__"]
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(work, range(2))
    assert first == second and sys.modules["__main__"] is script


def test_what_goes_wrong_in_a_worker_comes_back():
    with pytest.raises(ValueError, match="literal"):
        list(in_order(int, [("x",)], jobs=2))
    with pytest.raises(BrokenExecutor):
        list(in_order(os._exit, [(1,)], jobs=2))


def test_schedulers_and_the_users_threads_are_heeded(monkeypatch):
    monkeypatch.setattr(os, "environ", {"SLURM_CPUS_PER_TASK": "7", "MKL_NUM_THREADS": "3"})
    assert count_jobs(None) == 7
    assert thread_settings() == dict.fromkeys(THREAD_COUNTS, "1") | {"MKL_NUM_THREADS": "3"}
    os.environ.update(PYTHON_CPU_COUNT="5", OMP_NUM_THREADS="2")
    assert count_jobs(None) == 5 and thread_settings()["OPENBLAS_NUM_THREADS"] == "2"


def test_training_goes_on_when_nobody_reads_its_output(tmp_path):
    """The two anchors give a warning, which is written before the training starts."""
    words = "reconstruct gff-boson --anchor 0.3 0.7 --num-runs 1 --max-epochs 9 --loss-cut 1e9"
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "refcft", *words.split(), "--output-dir", tmp_path]
    status = subprocess.call(command, stdout=writer, stderr=writer, env=BARE)
    os.close(writer)
    assert status == 0 and (tmp_path / "summary.json").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
def test_output_that_cannot_be_written_gets_one_line():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "refcft", "list"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, env=BARE, text=True)
    assert done.returncode == 2 and done.stderr.count("\n") == 1


@pytest.mark.skipif(not find_spec("mypy"), reason="mypy is a development tool")
def test_an_editor_sees_the_public_names(tmp_path):
    code = "import refcft\nrefcft.nonsense\nreveal_type(refcft.reconstruct(refcft.case('x')))"
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--config-file=",
        "--follow-imports=silent",
        "-c",
        code,
    ]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert 'has no attribute "nonsense"' in said and "result.Reconstruction" in said
