"""`make bench`: timings as tables. Run it on idle cores."""

import importlib
import sys

from refcft._base.text import table

GROUPS = "training problem_types oracle commands positivity moments flows"

if __name__ == "__main__":
    for group in sys.argv[1:] or GROUPS.split():
        if group not in GROUPS.split():
            sys.exit(f"there is no group {group!r}; use any of: {GROUPS}")
        module = importlib.import_module(f"validation.bench.{group}")
        print(
            str(module.__doc__).splitlines()[0],
            table(module.measure(), 3),
            "",
            sep="\n",
            flush=True,
        )
