"""Files in and out: the package's data, text and JSON from users, and atomic writes."""

import io
import json
import math
import os
import uuid
from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

from refcft._base.inputs import spell

PathLike = str | os.PathLike[str]
Json = dict[str, Any]  # an object that is read from, or written to, a JSON file

MAX_BYTES = 200_000_000
FIGURE_FORMATS = ("png", "pdf")

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the data inside the package, and a checkout holds it alongside.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"


def read_bytes(path: PathLike, max_bytes: int = MAX_BYTES) -> bytes:
    """All that a file holds. It is opened once, so it may be a pipe, which has no size to ask."""
    with open(path, "rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise ValueError(f"{path} is too large; the limit is {max_bytes:,} bytes")
    return content


def decode(content: bytes, errors: str = "strict") -> str:
    """UTF-8 as text, with no byte-order mark and one kind of line end. `errors` is as in `open`."""
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors=errors).read()


def read_text(path: PathLike, max_bytes: int = MAX_BYTES) -> str:
    """The text of a UTF-8 file, with or without a byte-order mark."""
    try:
        return decode(read_bytes(path, max_bytes))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_json(path: PathLike, **options: Any) -> Json:
    """The JSON object in a file. `options` go to json.loads."""
    return parse_json(read_text(path), path, **options)


def parse_json(text: str, path: PathLike, **options: Any) -> Json:
    """The JSON object in text that was read from `path`. A pipe cannot be read a second time.

    >>> parse_json('{"z": 0.5}', "/dev/stdin")
    {'z': 0.5}
    """
    try:
        content = json.loads(text, **options)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(content, dict):
        raise ValueError(f"{path} must hold one JSON object, in braces")
    return content


def plain(value: Any) -> Any:
    """A copy made of strict JSON types: arrays become lists, and NaN and infinity become None."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Fraction):
        return spell(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def write(path: PathLike, content: str | bytes) -> None:
    """Write a file so that it is either whole or untouched, whenever the process dies."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: PathLike, content: Any, indent: int | None = 1) -> None:
    """Write strict JSON, with the changes that `plain` makes."""
    write(path, json.dumps(plain(content), indent=indent) + "\n")


def write_csv(path: PathLike, columns: Mapping[str, Iterable[Any]]) -> None:
    """Named columns of numbers, each with all its digits; a missing number is left empty."""
    lines = [",".join(columns)]
    for row in zip(*plain(columns).values(), strict=True):
        lines.append(",".join("" if value is None else str(value) for value in row))
    write(path, "\n".join(lines) + "\n")
