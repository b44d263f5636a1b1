"""A result folder of the scripts of arXiv:2604.18686, github.com/andstergiou/nn-cft.

    model_000.json, ...   one for each run, written as it ends: `best_loss`, and G as `predictions`
    metadata.json         written last: `config`, the list `runs`, `z_values`, and their reference G

The scripts never empty the folder. So it may hold models of an earlier command that had more runs,
or of a later one that was interrupted.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from refcft._base.files import Json, PathLike, read_json
from refcft._base.inputs import Number, rational
from refcft._base.types import Array

METADATA = "metadata.json"


@dataclass(frozen=True, eq=False)
class AuthorsFolder:
    """What such a folder holds.

    config: the script's options.
    z: (points,).
    reference: (points,), what the script takes for the true G.
    is_block_sum: whether that is the 3d Ising sum of blocks, and not a closed form.
    curves, losses: (runs, points) and (runs,).
    stale: the names of model files that belong to none of those runs.
    """

    config: Json
    z: Array
    reference: Array
    is_block_sum: bool
    curves: Array
    losses: Array
    stale: list[str]

    def case(self) -> tuple[str, dict[str, Number]]:
        """The name and the parameters of its case. Each script has its own keys in `config`."""
        if "m" in self.config:
            return "minimal", {"m": self.config["m"]}
        if "delta_phi" in self.config:
            return "ads2-contact", {}
        if "delta" not in self.config:
            raise ValueError(f"{METADATA} is of a script that we do not know; name its case")
        if self.is_block_sum:
            return "ising3d-ssss" if rational(self.config["delta"]) < 1 else "ising3d-eeee", {}
        return "gff-boson", {"delta": self.config["delta"]}


def is_authors_folder(path: PathLike) -> bool:
    """Whether a folder has the file that the scripts write last."""
    return Path(path, METADATA).is_file()


def read_authors_folder(folder: PathLike) -> AuthorsFolder:
    """The runs that metadata.json lists, and no others.

    >>> from refcft._base.files import write_json
    >>> runs = [{"run_id": 0, "best_loss": 1e-6}]
    >>> metadata = {"config": {"m": "3"}, "runs": runs, "z_values": [0.5], "exact_values": [1.189]}
    >>> write_json("theirs/metadata.json", metadata)
    >>> for name in ("model_000.json", "model_001.json"):
    ...     write_json(f"theirs/{name}", {"best_loss": 1e-6, "predictions": [1.19]})
    >>> found = read_authors_folder("theirs")
    >>> found.case(), found.curves.tolist(), found.stale
    (('minimal', {'m': '3'}), [[1.19]], ['model_001.json'])
    """
    metadata = read_json(Path(folder, METADATA))
    try:
        return _read(Path(folder), metadata)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{folder} is not a whole result of the authors' scripts: {error!r:.90}"
        ) from None


def _read(folder: Path, metadata: Json) -> AuthorsFolder:
    present = sorted(path.name for path in folder.glob("model_*.json"))
    if "runs" in metadata:
        listed = {f"model_{int(run['run_id']):03d}.json": run for run in metadata["runs"]}
    else:
        listed = {name: {} for name in present}
    z = _numbers(metadata["z_values"], None, folder / METADATA)
    if not np.all((z > 0) & (z < 1)):
        raise ValueError(f"{folder / METADATA} has z_values outside (0, 1); restore it")
    is_block_sum = "bootstrap_values" in metadata
    reference = metadata["bootstrap_values" if is_block_sum else "exact_values"]

    curves, losses = [], []
    for name, entry in listed.items():
        if name not in present:
            raise ValueError(f"{folder / name} is listed in {METADATA}, but missing; restore it")
        run = read_json(folder / name)
        both = [run["best_loss"], entry.get("best_loss", run["best_loss"])]
        loss, listed_loss = _numbers(both, 2, folder / name)
        if not np.isclose(loss, listed_loss, rtol=1e-6, atol=0, equal_nan=True):
            raise ValueError(
                f"{folder / name} has another loss than {METADATA} lists, so a later command has "
                "overwritten it; run the script again in an empty folder"
            )
        curves.append(_numbers(run["predictions"], len(z), folder / name))
        losses.append(loss)

    return AuthorsFolder(
        config=dict(metadata.get("config", {}).items()),
        z=z,
        reference=_numbers(reference, len(z), folder / METADATA),
        is_block_sum=is_block_sum,
        curves=np.reshape(curves, (len(listed), len(z))),
        losses=np.array(losses),
        stale=[name for name in present if name not in listed],
    )


def _numbers(values: object, count: int | None, path: Path) -> Array:
    """A flat list of numbers, of this length if one is given."""
    try:
        numbers = np.array(values, float)
        if numbers.ndim == 1 and numbers.size and count in (None, numbers.size):
            return numbers
    except (TypeError, ValueError, OverflowError):
        pass
    wanted = f"{count} numbers" if count else "numbers"
    raise ValueError(f"{path} has {values!r:.40} where {wanted} belong; restore it")
