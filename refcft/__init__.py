"""Reference implementation and test oracle for arXiv:2604.18686 and arXiv:2108.01403.

The package is laid out as the work is done:

    problem, crossing, modular   what is known of a correlator
    solvers/                     how it is found; start with solvers/plain.py
    settings, solve, result      one reconstruction: what is asked, the steps, what comes back
    oracles/                     the true correlators, to any number of digits
    positivity/                  what unitarity proves about a correlator
    smoothness/                  the measures of section 4 of the first paper
    nnqft/, flows/               the second paper
    golden/                      checks for other people's code
    formats/, plots/, cli/       files, figures and the command line

>>> import refcft
>>> refcft.exact("gff-boson", "1/2", digits=10)
'2.707106781'
"""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.2.0"

__all__ = [
    "CATALOG",
    "Case",
    "Problem",
    "Recipe",
    "Reconstruction",
    "Vector",
    "Verdict",
    "assert_crossing",
    "block",
    "block_3d",
    "bound",
    "case",
    "check",
    "diagnose",
    "exact",
    "flows",
    "load",
    "nnqft",
    "o_n_crossing",
    "plane",
    "positivity",
    "read_problem",
    "reconstruct",
    "sl2_block",
    "smoothness",
    "vectors",
]

if TYPE_CHECKING:  # what an editor and mypy see
    from refcft import flows, nnqft, positivity, smoothness
    from refcft.crossing import o_n_crossing
    from refcft.formats.folder import load
    from refcft.formats.problem_file import read_problem
    from refcft.golden.check import assert_crossing, check
    from refcft.golden.vector import Vector, vectors
    from refcft.golden.verdict import Verdict
    from refcft.oracles.cases import Case, block, block_3d, case, exact, sl2_block
    from refcft.oracles.catalog import CATALOG
    from refcft.positivity import bound
    from refcft.problem import Problem
    from refcft.result import Reconstruction
    from refcft.smoothness.diagnosis import diagnose
    from refcft.solve import plane, reconstruct
    from refcft.solvers.recipe import Recipe
else:
    # At run time a name loads its module on first use, so that a quick command such as
    # `refcft list` waits for neither SciPy nor matplotlib.
    _SUBPACKAGES = ("flows", "nnqft", "positivity", "smoothness")
    _MODULE_OF = {
        "o_n_crossing": "crossing",
        "load": "formats.folder",
        "read_problem": "formats.problem_file",
        "assert_crossing": "golden.check",
        "check": "golden.check",
        "Vector": "golden.vector",
        "vectors": "golden.vector",
        "Verdict": "golden.verdict",
        "Case": "oracles.cases",
        "block": "oracles.cases",
        "block_3d": "oracles.cases",
        "case": "oracles.cases",
        "exact": "oracles.cases",
        "sl2_block": "oracles.cases",
        "CATALOG": "oracles.catalog",
        "bound": "positivity",
        "Problem": "problem",
        "Reconstruction": "result",
        "diagnose": "smoothness.diagnosis",
        "plane": "solve",
        "reconstruct": "solve",
        "Recipe": "solvers.recipe",
    }

    def __getattr__(name: str) -> object:
        if name in _SUBPACKAGES:
            return importlib.import_module(f"refcft.{name}")
        if name in _MODULE_OF:
            return getattr(importlib.import_module(f"refcft.{_MODULE_OF[name]}"), name)
        raise AttributeError(f"module 'refcft' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
