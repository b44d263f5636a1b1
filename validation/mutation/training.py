"""How often is `check --paper-settings` wrong? `python -m validation.mutation.training`.

It trains the free boson again, from other seeds than the stored ensemble's. At the paper's settings
every failure is a false alarm, and with a wrong setting every pass is a miss. That takes about 25
minutes of one core. The runs are kept in build/mutation, so the command resumes. The first few of
each ensemble are stored for the tests and for `make validate`.
"""

from pathlib import Path

import numpy as np

from refcft._base.files import Json, read_json, write_json
from refcft._base.streams import stream
from refcft._base.text import table
from refcft.golden.ensemble import compare, stored_ensemble
from refcft.golden.runs import Runs
from refcft.oracles.cases import case
from refcft.solve import reconstruct

SAMPLES = Path(__file__).parents[2] / "tests" / "golden" / "ensembles.json"
SAMPLE_RUNS = 20
BOSON = case("gff-boson")
ENSEMBLES: dict[str, Json] = {
    "right": {"seed": 1, "num_runs": 200},
    "anchor weight 1": {"seed": 2, "num_runs": 80, "anchor_weight": 1},
    "anchor weight 10": {"seed": 5, "num_runs": 20, "anchor_weight": 10},
    "anchor weight 200": {"seed": 4, "num_runs": 20, "anchor_weight": 200},
    "tanh": {"seed": 3, "num_runs": 30, "activation": "tanh"},
}
SIZES = (5, 10, 20, 50)
DRAWS = 1000


def samples() -> dict[str, Runs]:
    """The stored runs of each ensemble."""
    return {
        name: Runs.unrounded(*(np.array(entry[key]) for key in ("z", "curves", "losses")))
        for name, entry in read_json(SAMPLES).items()
    }


def share_that_fails(runs: Runs, size: int, draws: int) -> float:
    """Of so many random groups of `size` of the runs. The groups overlap."""
    assert runs.losses is not None
    stored, random, failures = stored_ensemble(BOSON), stream(size), 0
    for _ in range(draws):
        chosen = random.permutation(len(runs.losses))[:size]
        group = Runs.unrounded(runs.z, runs.curves[chosen], runs.losses[chosen])
        failures += not compare(group, BOSON, stored)
    return failures / draws


def main() -> None:
    """Train, store the samples, and print the share of groups of each size that fail."""
    stored, rows = {}, []
    for name, settings in ENSEMBLES.items():
        folder = Path("build", "mutation", name.replace(" ", "-"))
        result = reconstruct(BOSON, output_dir=folder, progress=True, **settings)
        z, losses = result.settings.usual_points, np.array([run.loss for run in result.kept])
        runs = Runs.unrounded(z, result.curves(z), losses)
        stored[name] = {
            "settings": settings,
            "z": z,
            "curves": runs.curves[:SAMPLE_RUNS].round(10),
            "losses": [float(f"{loss:.5g}") for loss in losses[:SAMPLE_RUNS]],
        }
        draws = DRAWS if name == "right" else DRAWS // 5
        shares = [share_that_fails(runs, n, draws) if n <= len(losses) else None for n in SIZES]
        rows.append([name, len(losses), *shares])
    write_json(SAMPLES, stored, indent=None)
    headings = ["settings", "trained", *(f"{size} runs" for size in SIZES)]
    print(table(dict(zip(headings, zip(*rows, strict=True), strict=True))))


if __name__ == "__main__":
    main()
