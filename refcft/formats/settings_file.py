"""settings.json of a result folder, in today's format and in the earlier one."""

import hashlib
import json
import platform
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from refcft import __version__
from refcft._base.files import Json, plain, read_json
from refcft._base.inputs import measured, rational
from refcft.formats.run_file import reading
from refcft.oracles.cases import Case
from refcft.oracles.catalog import CATALOG
from refcft.problem import Problem
from refcft.settings import METHODS, Settings
from refcft.solvers.recipe import Recipe

FORMAT = 2
LIBRARIES = ("numpy", "scipy", "mpmath", "autograd")


def versions() -> dict[str, str]:
    """The versions of everything that can change a number's last digits."""
    ours = {"refcft": __version__, "python": platform.python_version()}
    return ours | {name: version(name) for name in LIBRARIES}


def describe(settings: Settings) -> Json:
    """The content of the file. Its `id` is a hash of all that decides the runs."""
    decisive = json.dumps(decisive_settings(settings), sort_keys=True)
    content = {
        "format": FORMAT,
        "id": hashlib.sha256(decisive.encode()).hexdigest()[:16],
        "case": settings.case and asdict(settings.case),
        "problem": settings.problem.describe(),
        "known": settings.known and settings.known.describe(),
        "recipe": asdict(settings.recipe),
        "start": _start(settings),
        "versions": versions(),
    }
    return plain(content)


def decisive_settings(settings: Settings) -> Json:
    """What must be the same for two sets of runs to belong together, by name."""
    decisive = _decisive_of(settings.problem) | asdict(settings.recipe) | _start(settings)
    del decisive["loss_cut"]  # it only selects among the runs
    if settings.known:
        decisive["known"] = _decisive_of(settings.known)
    return plain(decisive)


def read(path: Path) -> tuple[Settings, str | None]:
    """The settings in a file, and their id. Format 1 has none."""
    content = read_json(path)
    if content.get("format") not in (1, FORMAT):
        raise ValueError(
            f"{path} has format {content.get('format')!r:.20}, and this refcft reads 1 and "
            f"{FORMAT}; upgrade refcft or use another folder"
        )
    with reading(path):
        if content["format"] == 1:
            content |= {"problem": _from_format_1(content["problem"]), "id": None, "known": None}
        start = content["start"]
        if start["method"] not in METHODS:
            raise ValueError("the method is unknown")
        settings = Settings(
            problem=Problem(**content["problem"]),
            recipe=Recipe(**content["recipe"]),
            method=start["method"],
            seed=start["seed"],
            start=start["weights"],
            loss_history=start["loss_history"],
            case=content["case"] and _read_case(content["case"]),
            known=content["known"] and Problem(**content["known"]),
        )
        return settings, content["id"]


def _start(settings: Settings) -> Json:
    return {
        "method": settings.method,
        "seed": settings.seed,
        "weights": settings.start,
        "loss_history": settings.loss_history,
    }


def _decisive_of(problem: Problem) -> Json:
    """A problem's description, without how its anchors were written or why it is not unitary."""
    described = problem.describe()
    described["anchors"] = [[at, G.value, G.error] for at, G in problem.anchors]
    described["partner"] = [_decisive_of(partner) for partner in problem.partners]
    del described["no_positivity"]
    return described


def _read_case(stored: Json) -> Case:
    parameters = {
        name: rational(stored["parameters"][name]) for name in CATALOG[stored["name"]].parameters
    }
    return Case(stored["name"], parameters, tuple(map(rational, stored["anchor_points"])))


def _from_format_1(problem: Json) -> Json:
    """A problem as format 1 meant it."""
    problem = dict(problem)
    # An anchor that was typed as an integer was exact.
    problem["anchors"] = [[at, str(measured(G))] for at, G in problem["anchors"]]
    # There were no kinds, and a thermal case was marked only by this reason.
    if problem["no_positivity"].startswith("thermal one-point coefficients"):
        problem |= {"kind": "thermal", "no_positivity": ""}
    if problem["partner"]:
        # Of a partner, only the gap, L, the prefactor and the anchors were read.
        partner = _from_format_1(problem["partner"])
        partner |= {"partner": None, "output": problem["output"], "radius": problem["radius"]}
        problem["partner"] = partner
        try:
            Problem(**problem)
        except ValueError:  # its own equation, which was never used, contradicts the first's
            del partner["weight"], partner["source"]
    return problem
