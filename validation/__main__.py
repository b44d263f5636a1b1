"""`make validate`: which of the papers' claims hold. The status is 1 if any is not as recorded."""

import argparse
import sys
import time
from concurrent.futures import as_completed
from pathlib import Path

from refcft._base.parallel import count_jobs, tell, workers
from validation import report
from validation.claims import GROUPS, rows_of

# The slowest group starts at once. Beside it come a quick one, so that something is seen soon, and
# then the slower before the quicker, so that the cores finish together.
FIRST = ("reconstruction", "spectral_bias", "side_claims", "error_bars", "finite_width", "flows")


def main(words: list[str]) -> int:
    """Check the groups that the command line names, or all. Gives the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=", ".join(GROUPS))
    parser.add_argument("--full", action="store_true", help="print every row")
    args = parser.parse_args(words)
    unknown = set(args.groups) - GROUPS.keys()
    if unknown:
        parser.error(f"there is no group {min(unknown)!r}; use any of {', '.join(GROUPS)}")

    groups = list(dict.fromkeys(args.groups or [*FIRST, *GROUPS]))
    jobs, start = min(count_jobs(None), len(groups)), time.monotonic()
    tell(f"Checking {len(groups)} groups of claims, {jobs} at a time.")
    with workers(jobs) as pool:
        tasks = {pool.submit(rows_of, group): group for group in groups}
        for done, task in enumerate(as_completed(tasks), start=1):
            seconds, rows = time.monotonic() - start, len(task.result())
            tell(f"{seconds:5.0f} s  {done:2}/{len(groups)}  {tasks[task]}: {rows} rows")

    claims = [claim for task in tasks for claim in task.result()]
    print("\n" + report.publish(claims, Path("build", "validate"), args.full))
    return 0 if all(claim.as_recorded for claim in claims) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
