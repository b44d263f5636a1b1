"""The command line. Each verb is a module here, with `configure(parser)` and `run(args)`.

A verb may give, as `NO_RESULT`, the JSON to print when no solution exists. Only the verb in use is
imported, so a quick one does not wait for a slow one's libraries. Nothing here may import NumPy,
which must not load before `main` has set its number of threads.
"""

import argparse
import importlib
import json
import os
import re
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from typing import Any, NoReturn

from refcft import __version__
from refcft._base.files import Json, plain
from refcft._base.parallel import keep_memory, tell, thread_settings
from refcft.cli.report import Report

VERBS = {
    "list": "show the catalogue of cases",
    "exact": "evaluate a correlator to any number of digits",
    "block": "evaluate a conformal block in any dimension",
    "reconstruct": "find a correlator and its error from crossing, a gap and an anchor",
    "bound": "give the window that positivity allows",
    "smoothness": "measure how smooth a correlator is",
    "moments": "connected functions of a finite-width network, exact and sampled",
    "flow": "integrate a Wetterich flow",
    "exponents": "critical exponents at the Wilson-Fisher fixed point",
    "vectors": "write out the golden vectors",
    "check": "grade another implementation's answers, table or result folder",
}
DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


class _Parser(argparse.ArgumentParser):
    """A parser that reports a bad command line as ValueError, like any other bad input."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # -1/4 and -2e-1 are not options

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see '{self.prog} --help'")


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="refcft", description="Reference for arXiv:2604.18686 and 2108.01403.")
    parser.add_argument("--version", action="version", version=f"refcft {__version__}")
    verbs = parser.add_subparsers(metavar="VERB", required=True)
    for name, summary in VERBS.items():
        options = verbs.add_parser(name, help=summary, description=summary)
        if name in words[:1]:
            verb = importlib.import_module(f"refcft.cli.{name}")
            verb.configure(options)
            options.add_argument("--json", action="store_true", help="print one JSON object")
            options.set_defaults(run=verb.run, no_result=getattr(verb, "NO_RESULT", {}))
    return parser.parse_args(words)


def _say(message: object, *_: Any, **__: Any) -> None:
    """One line on stderr. It takes the arguments of `warnings.showwarning` too."""
    tell(" ".join(["refcft:", *str(message).split()]))


def main(words: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status.

    >>> main(["exact", "gff-boson", "--at", "1/2", "--digits", "5"])
    z    G
    0.5  2.7071
    0
    """
    words = sys.argv[1:] if words is None else words
    os.environ.update(thread_settings())  # before NumPy is imported
    keep_memory()
    no_result: Json = {}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)  # ours are part of the answer
            warnings.showwarning = _say
            args = _parse(words)
            no_result = vars(args).pop("no_result")
            report = args.run(args)
    except (ValueError, OSError) as error:
        _say(error)
        return BAD_INPUT
    except (ArithmeticError, MemoryError, BrokenExecutor) as error:
        _say(error)
        report = Report({"error": str(error), **no_result, "message": str(error)}, "", passed=False)
    except KeyboardInterrupt:
        _say("interrupted")
        return INTERRUPTED

    try:
        print(json.dumps(plain(report.data)) if "--json" in words else report.text, flush=True)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        pass
    except OSError as error:
        _say(f"the output could not be written: {error}")
        return BAD_INPUT
    return DONE if report.passed else FAILED


def program() -> NoReturn:
    """The `refcft` command."""
    status = main()
    # Python flushes both streams as it exits, and complains if it cannot. So drop what is left.
    for stream in (sys.stdout, sys.stderr):
        try:
            if stream is not None:
                stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
