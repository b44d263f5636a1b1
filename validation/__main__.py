"""`make validate`: each claim with its verdict. The status is 1 if any is not as recorded."""

import sys
import time
from concurrent.futures import as_completed
from pathlib import Path

from refcft._base.parallel import count_jobs, workers
from validation import report
from validation.claims import rows_of

# The slowest first, so that the cores finish together.
GROUPS = (
    "reconstruction side_claims positivity finite_width spectral_bias "
    "flows smoothness protocol oracle"
)


def main(chosen: list[str]) -> int:
    groups, start = chosen or GROUPS.split(), time.monotonic()
    if unknown := set(groups) - set(GROUPS.split()):
        sys.exit(f"there is no group {min(unknown)!r}; use any of: {GROUPS}")
    with workers(min(count_jobs(None), len(groups))) as pool:
        tasks = {pool.submit(rows_of, group): group for group in groups}
        for task in as_completed(tasks):
            print(f"{tasks[task]} done after {time.monotonic() - start:.0f} s", file=sys.stderr)
    claims = [claim for task in tasks for claim in task.result()]
    print(report.publish(claims, Path("build", "validate")))
    return not all(claim.as_recorded for claim in claims)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
