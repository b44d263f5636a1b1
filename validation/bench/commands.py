"""Each verb from the shell, start-up included, at its usual size and at ten times that or more"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from refcft.golden.vector import vectors


def _points(n: int) -> str:
    return " ".join(f"{z:.6f}" for z in np.linspace(0.03, 0.97, n))


MOMENTS = "moments --net erf --width 7 --at -0.3 0.2 0.4 0.9 --jobs 1 --neurons"
FLOW = "flow --dim 2 --u2 2 --u4 0.3 --u6 0.1 --k-from 5 --k-to 0 --points"
COMMANDS = {  # the command, with {} for the size; and the two sizes
    "list": ("list {}", "", None),
    "exact, 10 and 1,000 points": ("exact minimal --set m=9 --at {}", _points(10), _points(1000)),
    "block, 1 and 1,000 points": (
        "block --dim 2.5 --dimension 4.7 --spin 2 --at {}",
        0.45,
        _points(1000),
    ),
    "spectral solve, 9 and 10,000 points": (
        "reconstruct minimal --set m=9 --method spectral --at {}",
        _points(9),
        _points(10_000),
    ),
    "kernel solve, 1,000 and 10,000 grid points": (
        "reconstruct thermal-gff --set delta=0.9 --method kernel --n-points {}",
        1000,
        10_000,
    ),
    "2,000 steps, 16 and 1,000 runs": (
        "reconstruct gff-fermion --max-epochs 2000 --loss-cut 1 --num-runs {}",
        16,
        1000,
    ),
    "kernel with --unitary, 9 and 90 points": (
        "reconstruct minimal --set m=6 --method kernel --unitary --at {}",
        _points(9),
        _points(90),
    ),
    "bound, 1 and 90 points": ("bound minimal --set m=6 --at {}", 0.45, _points(90)),
    "smoothness, a case": ("smoothness {}", "minimal --set m=9", None),
    "smoothness, 1e5 and 1e6 rows": ("smoothness {}.csv", 100_000, 1_000_000),
    "check, 1e5 and 1e6 rows": ("check {}.csv --case gff-boson --delta 1/4", 100_000, 1_000_000),
    "check, all answers": ("check {}", "answers.json", None),
    "vectors": ("vectors {}", "vectors", None),
    "moments, 2e6 and 2e7 neurons": (MOMENTS + " {}", 2_000_000, 20_000_000),
    "flow, 21 and 2,100 rows": (FLOW + " {}", 21, 2100),
    "exponents, orders 12 and 64": ("exponents --dim 3.2 --order {}", 12, 64),
}


# A child's peak memory starts at its parent's, so a small parent runs the command and reports it.
WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _run(command: str, folder: str) -> tuple[float, int]:
    """Wall seconds, and the peak megabytes of the largest process."""
    words = [sys.executable, "-c", WATCH, sys.executable, "-m", "refcft", *command.split()]
    environment = os.environ | {"PYTHONPATH": str(Path.cwd())}
    seconds, peak = subprocess.check_output(words, cwd=folder, env=environment).split()
    return round(float(seconds), 2), int(peak) // (1024 if sys.platform == "linux" else 1024**2)


def measure() -> dict[str, list[Any]]:
    """The table, as named columns."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "answers.json").write_text(json.dumps({v.id: v.output for v in vectors()}))
        for n in (100_000, 1_000_000):
            with Path(folder, f"{n}.csv").open("w") as file:
                for z in (0.001 + 0.99 * i / n for i in range(n)):
                    print(z, 1 + z**0.5 + (z / (1 - z)) ** 0.5, sep=",", file=file)
        rows = []
        for name, (words, small, large) in COMMANDS.items():
            of_large = _run(words.format(large), folder) if large else (None, None)
            rows.append((name, *_run(words.format(small), folder), *of_large))
    names = "command", "seconds", "MB", "large: seconds", "large: MB"
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
