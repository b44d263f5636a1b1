"""Work spread over any concurrent.futures Executor, and its progress."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any, TypeVar

from refcft._base.inputs import integer

T = TypeVar("T")

MAX_JOBS = 4096
ONE_BLAS_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")}


@cache
def keep_memory() -> None:
    """Freeing one large block teaches glibc's malloc to reuse temporary arrays.

    It would otherwise hand each back to the system, and fault it in again a moment later.
    """
    bytes(2**24)


def count_jobs(jobs: int | None) -> int:
    """The number of tasks to keep going at once: by default, one for each usable core."""
    if jobs is not None:
        return integer(jobs, "jobs", 1, MAX_JOBS)
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


@contextmanager
def workers(jobs: int, executor: Executor | None = None) -> Iterator[Executor]:
    """The caller's executor, left open; or else this process (one job) or a local pool."""
    if executor is not None or jobs == 1:
        yield executor or _ThisProcess()
        return
    pool = _Pool(jobs, multiprocessing.get_context("spawn"), initializer=_follow_parent)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def in_order(
    function: Callable[..., T],
    tasks: Iterable[tuple],
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Iterator[T]:
    """Yield `function(*task)` for each task in turn, holding only a few results at a time."""
    jobs = count_jobs(jobs)
    with workers(jobs, executor) as pool:
        pending: deque[Future[T]] = deque()
        for task in tasks:
            pending.append(pool.submit(function, *task))
            if len(pending) > 4 * (jobs - 1):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _ThisProcess(Executor):
    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(function(*args, **kwargs))
        return future


class _Pool(ProcessPoolExecutor):
    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """Workers start here, on demand. Each gets one BLAS thread and an empty main module.

        Python would otherwise run the user's script again in every worker. Tasks never need it.
        """
        script = sys.modules["__main__"]
        unset = {name: "1" for name in ONE_BLAS_THREAD if name not in os.environ}
        sys.modules["__main__"] = ModuleType("__main__")
        os.environ.update(unset)
        try:
            return super().submit(function, *args, **kwargs)
        finally:
            sys.modules["__main__"] = script
            for name in unset:
                del os.environ[name]


def _follow_parent() -> None:
    """End quietly at Ctrl-C, and end with the parent even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Progress:
    """Called with the fraction done, it writes the time left to stderr now and then."""

    def __init__(self, shown: bool = True) -> None:
        self.shown = shown
        self.start = self.last = time.monotonic()

    def __call__(self, fraction: float, status: str) -> None:
        now = time.monotonic()
        elapsed = now - self.start
        if self.shown and 0 < fraction < 1 and now - self.last > min(max(2, elapsed / 4), 30):
            self.last = now
            minutes, seconds = divmod(round(elapsed * (1 - fraction) / fraction), 60)
            print(f"{status}; about {minutes}:{seconds:02d} left", file=sys.stderr, flush=True)
