"""Training the free boson on 1,000 grid points, for each network and step

PyTorch is optional. Its version below is the plain way: the whole grid, one network at a time.
It gets the same tuning of malloc as we do, without which it can be several times slower.
"""

import time
from importlib.util import find_spec
from typing import Any

from refcft.oracles.cases import case
from refcft.solve import reconstruct
from validation.bench import cpu_seconds

BOSON = case("gff-boson")


def pytorch_step(steps: int = 300) -> float:
    """CPU seconds for one step of the same training in PyTorch."""
    import torch
    from torch.nn import GELU, Linear, Sequential

    torch.set_num_threads(1)
    network = Sequential(Linear(1, 64), GELU(), Linear(64, 64), GELU(), Linear(64, 1)).double()
    optimizer = torch.optim.Adam(network.parameters(), lr=5e-4, weight_decay=1e-6)
    schedule = torch.optim.lr_scheduler.StepLR(optimizer, step_size=500, gamma=0.98)
    z = torch.linspace(0.01, 0.9, 1000, dtype=torch.float64)[:, None]
    z0, G0 = torch.tensor([[0.3]], dtype=torch.float64), BOSON.G("0.3")

    def G(z: Any) -> Any:
        return 1 + (z / (1 - z)) ** 0.5 * network(z)

    def train() -> None:
        for _ in range(steps):
            optimizer.zero_grad()
            left, right = G(z), (z / (1 - z)) ** 0.5 * G(1 - z)
            crossing = (((left - right) / (1 + left.abs() + right.abs())) ** 2).mean()
            (crossing + 100 * ((G(z0) - G0) ** 2).sum()).backward()
            optimizer.step()
            schedule.step()

    return cpu_seconds(train, repeats=2) / steps


def _ours(runs: int, jobs: int, **settings: Any) -> float:
    """With set-up and audits: CPU time on one core, and wall time on two."""
    clock = time.process_time if jobs == 1 else time.perf_counter
    start = clock()
    result = reconstruct(BOSON, num_runs=runs, jobs=jobs, **settings)
    return (clock() - start) / sum(run.steps for run in result.runs)


def measure() -> dict[str, list[Any]]:
    """The table, as named columns."""
    peer = pytorch_step() if find_spec("torch") else None
    rows: list[tuple] = [("PyTorch", round(1e6 * peer), None, None)] if peer else []
    sizes: dict[str, dict[str, Any]] = {
        "1 whole run": {"runs": 1},
        "16 whole runs": {"runs": 16},
        "64 runs of 10,000 steps": {"runs": 64, "max_epochs": 10_000},
    }
    for name, size in sizes.items():
        one_core = _ours(jobs=1, **size)
        against_peer = peer / one_core if peer else None
        second_core = one_core / _ours(jobs=2, **size) if size["runs"] > 1 else None
        rows.append((name, 1e6 * one_core, against_peer, second_core))
    names = "work", "microseconds on one core", "times PyTorch", "gain from a second core"
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
