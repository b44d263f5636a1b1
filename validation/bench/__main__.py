"""`make bench`: timings as tables. Run it on idle cores."""

import importlib
import os
import sys

from refcft._base.parallel import THREAD_COUNTS, keep_memory
from refcft._base.text import table

GROUPS = "training problem_types spectral oracle commands positivity moments networks flows"

if __name__ == "__main__":
    # Otherwise training moves to a worker, whose CPU time this process would not count.
    if any(os.environ.get(name) != "1" for name in THREAD_COUNTS):
        sys.exit("the timings need one thread for linear algebra; run make bench, which sets that")
    keep_memory()  # as the command line and the workers do
    for group in sys.argv[1:] or GROUPS.split():
        if group not in GROUPS.split():
            sys.exit(f"there is no group {group!r}; use any of: {GROUPS}")
        module = importlib.import_module(f"validation.bench.{group}")
        title = str(module.__doc__).splitlines()[0]
        print(f"{title}\n{table(module.measure(), 3)}\n", flush=True)
