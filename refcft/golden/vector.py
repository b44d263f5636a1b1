"""A golden vector, and the files that hold them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from refcft._base.files import DATA, PathLike, plain, read_json, write
from refcft._base.precision import Real, mp

FORMAT = 1
GOLDEN = DATA / "golden"
DIGITS = 20  # that are stored
WORKING_DIGITS = 50


@dataclass(frozen=True)
class Vector:
    id: str  # 'stage/...'; it never changes its meaning
    input: dict[str, Any]
    output: list[str]
    rtol: float
    reason: str  # for the tolerance
    atol: float = 0
    mistakes: dict[str, list[str]] = field(default_factory=dict)  # the outputs that each gives
    hint: str = ""  # a likely cause that has no fixed signature

    @property
    def stage(self) -> str:
        return self.id.partition("/")[0]


def vector(
    id: str,
    input: dict[str, Any],
    answer: Callable[..., Iterable[Real]],
    tolerance: tuple[float, str],
    mistakes: Iterable[str] = (),
    **more: Any,
) -> Vector:
    """`answer(m, inputs)` gives the outputs, and `answer(m, inputs, mistake)` the wrong ones."""
    m = mp(WORKING_DIGITS)

    def convert(x: Any) -> Any:
        if isinstance(x, dict):
            return {name: convert(each) for name, each in x.items()}
        if isinstance(x, list | tuple):
            return [convert(each) for each in x]
        return m.convert(x) if isinstance(x, float) else x

    def outputs(*mistake: str) -> list[str]:
        return [m.nstr(m.convert(x), DIGITS) for x in answer(m, convert(plain(input)), *mistake)]

    output = outputs()
    wrong = {mistake: text for mistake in mistakes if (text := outputs(mistake)) != output}
    return Vector(id, plain(input), output, *tolerance, mistakes=wrong, **more)


def save(vectors: Iterable[Vector], folder: PathLike) -> list[Path]:
    """One file for each stage, numbered in order, with one vector on each line."""
    stages: dict[str, list[str]] = {}
    for each in vectors:
        stages.setdefault(each.stage, []).append(json.dumps(vars(each)))
    paths = [Path(folder, f"{i:02d}-{stage}.json") for i, stage in enumerate(stages, 1)]
    for path, (stage, lines) in zip(paths, stages.items(), strict=True):
        head = f'{{"format": {FORMAT}, "stage": "{stage}", "vectors": [\n'
        write(path, head + ",\n".join(lines) + "\n]}\n")
    return paths


def vectors(folder: PathLike = GOLDEN) -> list[Vector]:
    """The golden vectors, in the order of their stages."""
    return [
        Vector(**record)
        for path in sorted(Path(folder).glob("[0-9][0-9]-*.json"))
        for record in read_json(path)["vectors"]
    ]
