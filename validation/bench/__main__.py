"""`make bench`: timings as tables. Run it on idle cores."""

import importlib
import sys

from refcft._base.parallel import keep_memory
from refcft._base.text import table

GROUPS = "training problem_types spectral oracle commands positivity moments networks flows"

if __name__ == "__main__":
    keep_memory()  # as the command line and the workers do
    for group in sys.argv[1:] or GROUPS.split():
        if group not in GROUPS.split():
            sys.exit(f"there is no group {group!r}; use any of: {GROUPS}")
        module = importlib.import_module(f"validation.bench.{group}")
        title = str(module.__doc__).splitlines()[0]
        print(f"{title}\n{table(module.measure(), 3)}\n", flush=True)
