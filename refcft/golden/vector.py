"""A golden vector, how one answer to it is graded, and the files that hold the vectors."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from refcft._base.files import DATA, Json, PathLike, plain, read_json, write
from refcft.golden.verdict import Check

FORMAT = 1
GOLDEN = DATA / "golden"
PRECISIONS = ("double", "single")
LEAST_TOLERANCE = 1e-300  # so that an error can be divided by its tolerance
SINGLE_DIGITS = 9  # that a float32 is printed with, at most
ROUNDING = "single precision (float32), or too few printed digits; see --precision single"

# In these families the second word of an id names a formula, or a type of problem. A port may have
# some of them and not others.
DIVISIBLE = (
    "activation forward loss gradient trajectory blocks free minimal perturbative ising3d thermal "
    "circles smoothness kernel cumulants beta spectral"
).split()


@dataclass(frozen=True, repr=False)
class Vector:
    """One question, with its right answer. docs/vectors.md says what each stage asks.

    id: 'stage/...'. It never changes its meaning.
    input: the question, as JSON.
    output: the answer, as a list of decimal strings.
    rtol, atol: in float64, an entry passes if it is within atol + rtol |expected|.
    reason: for that tolerance.
    mistakes: the output that each of some known mistakes gives.
    hint: a likely cause of failure that gives no fixed output.
    single: in float32, the absolute tolerance of each entry. It is None if float32 cannot answer.

    >>> vector = vectors(stages="schedule")[2]
    >>> vector.id, vector.input["t"], vector.output
    ('schedule/501', 501, ['0.00049000000000000000132'])
    >>> bool(vector.check(5e-4 * 0.98))
    True
    >>> vector.check(5e-4)
    FAILED  schedule/501: error 1e-05, tolerance 4.9e-17; ...expected 0.00049, observed 0.0005
    """

    id: str
    input: Json
    output: list[str]
    rtol: float
    reason: str
    atol: float = 0
    mistakes: dict[str, list[str]] = field(default_factory=dict)
    hint: str = ""
    single: list[float] | None = None

    def __repr__(self) -> str:
        return f"<Vector {self.id}>"

    @property
    def stage(self) -> str:
        """The first word of its id, such as 'loss' or 'loss-varied'."""
        return self.id.partition("/")[0]

    @property
    def family(self) -> str:
        """Its stage up to the hyphen. The stages of a family ask for the same quantity."""
        return self.stage.partition("-")[0]

    @property
    def part(self) -> str:
        """The vectors that must be answered together with it, such as 'kernel/gauss'."""
        if self.family in DIVISIBLE:
            return "/".join(self.id.split("/")[:2])
        return self.stage

    def tolerances(self, precision: str = "double") -> list[float]:
        """How far each entry of an answer may be off, in 'double' or in 'single' precision."""
        if require_precision(precision) == "double":
            allowed = [self.atol + self.rtol * abs(float(x)) for x in self.output]
            return [max(each, LEAST_TOLERANCE) for each in allowed]
        if self.single is None:
            raise ValueError(f"float32 cannot answer {self.id}; use vectors(precision='single')")
        return self.single

    def check(self, answer: object, precision: str = "double") -> Check:
        """Grade one answer: a list, an array or a tensor of numbers, or a lone number.

        The result shows the entry that uses up most of its tolerance.
        """
        tolerances = self.tolerances(precision)
        try:
            observed = _numbers(answer, len(self.output))
        except ValueError as fault:
            return Check(self.id, math.inf, tolerances[0], f"{self.id}: {fault}")

        errors = _errors(self.output, observed)
        i = max(range(len(errors)), key=lambda i: errors[i] / tolerances[i])
        detail = f"{self.id}[{i}]: expected {float(self.output[i])!r}, observed {observed[i]!r}"
        cause = self._likely_cause(observed, tolerances) if errors[i] > tolerances[i] else ""
        return Check(self.id, errors[i], tolerances[i], detail, cause)

    def _likely_cause(self, observed: list[float], tolerances: list[float]) -> str:
        """Why these wrong numbers may be wrong, if that can be told."""
        for mistake, output in self.mistakes.items():
            # A mistake may change the size of the answer, and that of its rounding with it.
            scale = _largest(output) / _largest(self.output)
            allowed = [
                max(min(scale, 1) * tolerance, self.rtol * abs(float(x)))
                for tolerance, x in zip(tolerances, output, strict=True)
            ]
            if _is_within(output, observed, allowed):
                return mistake
        is_rounding_sized = self.single and _is_within(self.output, observed, self.single)
        if is_rounding_sized and all(map(_has_few_digits, observed)):
            return ROUNDING
        return self.hint


def require_precision(precision: str) -> str:
    """The same text, if it is one of PRECISIONS."""
    if precision not in PRECISIONS:
        raise ValueError(f"precision = {precision!r:.40} is unknown; use double or single")
    return precision


def require_stages(names: str | Iterable[str], known: Iterable[Vector]) -> list[str]:
    """The stages that one name or several stand for. 'all' is every stage."""
    stages = list(dict.fromkeys(vector.stage for vector in known))
    asked = [names] if isinstance(names, str) else list(names)
    for name in asked:
        if name != "all" and name not in stages:
            raise ValueError(f"there is no stage {name!r:.40}; use all, or {', '.join(stages)}")
    return stages if "all" in asked else asked


def vectors(
    folder: PathLike = GOLDEN, *, stages: str | Iterable[str] = "all", precision: str = "double"
) -> list[Vector]:
    """The golden vectors, as a list of Vector in the order of their files.

    folder: where they are stored. By default, in this package.
    stages: the name of one stage, or a list of them.
    precision: with 'single', the few that float32 cannot answer are left out.

    >>> vectors(stages=["flow", "couplings"])
    [<Vector couplings/1d>, <Vector couplings/3d>, <Vector flow/d1>, <Vector flow/d3>, ...]
    """
    paths = sorted(Path(folder).glob("[0-9][0-9]-*.json"))
    if not paths:
        raise ValueError(f"{folder} holds no vectors; write them with 'refcft vectors DIR'")
    stored = [Vector(**record) for path in paths for record in read_json(path)["vectors"]]
    wanted = require_stages(stages, stored)
    chosen = [vector for vector in stored if vector.stage in wanted]
    if require_precision(precision) == "single":
        return [vector for vector in chosen if vector.single]
    return chosen


def save(vectors: Iterable[Vector], folder: PathLike) -> list[Path]:
    """Write one file for each stage, numbered in order, with one vector on each line."""
    stages: dict[str, list[str]] = {}
    for vector in vectors:
        stages.setdefault(vector.stage, []).append(json.dumps(vars(vector)))
    paths = []
    for number, (stage, lines) in enumerate(stages.items(), 1):
        head = f'{{"format": {FORMAT}, "stage": "{stage}", "vectors": [\n'
        paths.append(Path(folder, f"{number:02d}-{stage}.json"))
        write(paths[-1], head + ",\n".join(lines) + "\n]}\n")
    return paths


def _numbers(answer: object, count: int) -> list[float]:
    """The numbers of an answer, each of which may be text; or ValueError, with what is wrong."""
    answer = plain(answer)  # this turns NaN into None
    entries = answer if isinstance(answer, list) else [answer]
    if any(isinstance(entry, list | bool | Mapping) for entry in entries):
        raise ValueError("the answer is not a flat list of numbers")
    if len(entries) != count:
        raise ValueError(f"the answer has length {len(entries)}, not {count}")
    try:
        return [math.nan if entry is None else float(entry) for entry in entries]
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{answer!r:.40} is not made of real float64 numbers") from None


def _largest(output: list[str]) -> float:
    return max(LEAST_TOLERANCE, *(abs(float(x)) for x in output))


def _errors(expected: list[str], observed: list[float]) -> list[float]:
    pairs = zip(expected, observed, strict=True)
    return [abs(float(x) - y) if math.isfinite(y) else math.inf for x, y in pairs]


def _is_within(expected: list[str], observed: list[float], tolerances: list[float]) -> bool:
    pairs = zip(_errors(expected, observed), tolerances, strict=True)
    return all(error <= tolerance for error, tolerance in pairs)


def _has_few_digits(x: float) -> bool:
    """Whether x fits in the 24 bits of a float32, or in the decimals that one is printed with."""
    mantissa, _ = math.frexp(x)
    return (mantissa * 2**24).is_integer() or float(f"{x:.{SINGLE_DIGITS}g}") == x
