"""The project as a whole: its import order, its manual, and whether `make validate` can fail."""

import ast
import configparser
import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest

import refcft
from refcft._base.files import read_json
from refcft.cli import main
from validation import report, reproduce
from validation.__main__ import main as validate
from validation.claims import Claim, oracle, reconstruction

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


def test_the_table_of_results_is_the_stored_summary():
    assert reproduce.markdown(read_json(reproduce.SUMMARY)) in reproduce.PAGE.read_text()


def test_a_wrong_sign_in_the_loss_turns_validation_red(monkeypatch):
    assert next(reconstruction.training()).as_recorded

    def wrong(problem, points, tabulated=refcft.crossing.tabulated):
        weights, sources = tabulated(problem, points)
        return -weights, sources

    monkeypatch.setattr("refcft.crossing.tabulated", wrong)
    assert not next(reconstruction.training()).as_recorded


def test_a_wrong_formula_turns_validation_red(monkeypatch, tmp_path):
    contact = refcft.oracles.perturbative.contact
    monkeypatch.setattr("refcft.oracles.perturbative.contact", lambda m, z: 2 * contact(m, z))
    monkeypatch.setattr(oracle, "claims", oracle.formulas)
    monkeypatch.chdir(tmp_path)
    assert validate(["oracle"]) == 1
    rows = read_json("build/validate/report.json")["claims"]
    assert [row["as_recorded"] for row in rows] == [True, False]  # crossing alone cannot see it


def test_a_finding_must_stay_true_and_text_stays_text(tmp_path):
    def claim(holds, confirmed):
        return Claim("I 1", "<b>", "", "", "", holds, "a finding", confirmed)

    assert claim(False, True).as_recorded
    assert not claim(True, True).as_recorded and not claim(False, False).as_recorded
    report.publish([claim(False, True)], tmp_path)
    assert "&lt;b&gt;" in (tmp_path / "report.html").read_text()
