"""The project as a whole: its import order, its manual and its Makefile."""

import ast
import configparser
import os
import re
import shlex
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

import refcft
from refcft.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SOURCES = sorted(ROOT.glob("refcft/**/*.py"))
ORDER = [  # a module imports only from earlier rows, and from its own entry
    "_base",
    "crossing nnqft flows",
    "problem",
    "modular",
    "oracles smoothness formats",
    "solvers positivity smoothness.deformations",
    "settings plots",
    "result formats.run_file",
    "formats.settings_file",
    "formats.folder",
    "solve smoothness.diagnosis",
    "golden",
    "cli",
    "__init__ __main__",
]
ROW = {name: i for i, row in enumerate(ORDER) for name in row.split()}


def entry_of(module):
    """The longest entry of ORDER that a dotted name starts with."""
    return max((name for name in ROW if f"{module}.".startswith(f"{name}.")), key=len)


def imports(node):
    """The names that are imported when the code runs, and not only for type checking."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def test_import_order():
    for path in SOURCES:
        module = ".".join(path.relative_to(ROOT / "refcft").with_suffix("").parts)
        own = entry_of(module)
        for name in imports(ast.parse(path.read_text())):
            library, _, rest = name.partition(".")
            if library == "refcft" and rest != "__version__" and entry_of(rest) != own:
                assert ROW[entry_of(rest)] < ROW[own], (path, name)
            only_in = {"mpmath": "_base.precision", "matplotlib": "plots"}.get(library, "")
            assert module.startswith(only_in), (path, name)


def test_the_top_of_the_package_shows_the_design():
    assert len(list(ROOT.glob("refcft/[a-z]*.py"))) <= 6


def test_every_subpackage_is_shipped_and_every_public_name_exists():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    found = {".".join(path.relative_to(ROOT).parent.parts) for path in SOURCES}
    assert set(setup["options"]["packages"].split()) == found | {"refcft.data"}
    assert all(getattr(refcft, name) for name in refcft.__all__)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    """Blocks run in order in an empty folder. One that starts '# name.ext' is saved so."""
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
        if file := re.match(r"# (\S+\.\w+)\n", code):
            Path(file[1]).write_text(code)
        elif kind == "python" and ("dask" not in code or find_spec("distributed")):
            exec(code, names)
        elif kind == "sh":
            for line in re.findall(r"^refcft (.*)", code, re.M):
                assert main(shlex.split(line, comments=True)) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_names_tests_and_files_that_exist(page):
    tests = "".join(f"{path.name} {path.read_text()}" for path in ROOT.glob("tests/**/*.py"))
    for name in re.findall(r"`(test_\w+)", page.read_text()):
        assert re.search(rf"\b{name}\b", tests), name
    for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link


def _make_with_python(version, folder):
    """The commands that `make test` would run, if python3 were of this version."""
    python = folder / "python3"
    python.write_text(f"#!/bin/sh\necho {version}\n")
    python.chmod(0o755)
    (folder / "setup.cfg").touch()
    environment = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    command = ["make", "--dry-run", "-f", ROOT / "Makefile", "test"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_make_refuses_an_old_python_and_rebuilds_for_another(tmp_path):
    old = _make_with_python("3.9", tmp_path)
    assert old.returncode and old.stdout == "" and old.stderr.count("\n") == 1
    assert "3.10 or later" in old.stderr

    (tmp_path / ".venv/lib/python3.10").mkdir(parents=True)
    assert "--clear" not in _make_with_python("3.10", tmp_path).stdout
    assert "--clear" in _make_with_python("3.12", tmp_path).stdout
