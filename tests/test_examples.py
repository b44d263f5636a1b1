"""The docstrings: every public name has one with an example, and every example runs."""

import ast
import doctest
import importlib
import inspect
from pathlib import Path

import pytest

import refcft

ROOT = Path(__file__).parent.parent
SOURCES = sorted(path for path in ROOT.glob("refcft/**/*.py") if path.name != "__main__.py")
PUBLIC = [refcft, refcft.flows, refcft.nnqft, refcft.positivity, refcft.smoothness]


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


@pytest.mark.parametrize("name", [module_name(p) for p in SOURCES if ">>>" in p.read_text()])
def test_docstring_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, tried = doctest.testmod(importlib.import_module(name), optionflags=flags)
    assert tried and not failed


@pytest.mark.parametrize("package", PUBLIC, ids=lambda package: package.__name__)
def test_every_public_name_has_an_example(package):
    members = {name: getattr(package, name) for name in package.__all__}
    lacking = [
        name
        for name, member in members.items()
        if callable(member) and ">>>" not in (inspect.getdoc(member) or "")
    ]
    assert not lacking


@pytest.mark.parametrize("path", SOURCES, ids=module_name)
def test_every_name_without_an_underscore_says_what_it_is(path):
    tree = ast.parse(path.read_text())
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    methods = [node for owner in classes if owner.name[0] != "_" for node in owner.body]
    named = [n for n in tree.body + methods if isinstance(n, ast.FunctionDef | ast.ClassDef)]
    overloads = [node for node in named if "overload" in map(ast.unparse, node.decorator_list)]
    lacking = [
        node.name
        for node in named
        if node.name[0] != "_" and node not in overloads and not ast.get_docstring(node)
    ]
    assert ast.get_docstring(tree) and not lacking
