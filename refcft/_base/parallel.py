"""Work spread over any concurrent.futures Executor, and its progress.

Our own workers are fresh Python processes that read tasks from a pipe (worker.py). So they never
run the user's script again, they can be started from a thread or from another pool's worker, and
starting them changes nothing in this process.
"""

import os
import pickle
import queue
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar

from refcft._base.inputs import integer

T = TypeVar("T")

MAX_JOBS = 4096
CORE_COUNTS = ("PYTHON_CPU_COUNT", "SLURM_CPUS_PER_TASK")
THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def thread_settings() -> dict[str, str]:
    """The environment that gives linear algebra one thread, except where the user said otherwise.

    Our matrices are small, so more threads only slow them. NumPy reads these when it is imported.
    """
    default = os.environ.get("OMP_NUM_THREADS", "1")  # the others fall back on this one
    return {name: os.environ.get(name, default) for name in THREAD_COUNTS}


@cache
def keep_memory() -> None:
    """Teach glibc's malloc to reuse temporary arrays, by freeing one large block.

    It would otherwise hand each back to the system, and fault it in again a moment later. This
    lasts for the whole process, so only our own programs call it, and the library does not.
    """
    bytes(2**24)


def count_jobs(jobs: int | None) -> int:
    """The number of tasks to keep going at once. By default, one for each core that we may use.

    >>> count_jobs(3)
    3
    """
    if jobs is not None:
        return integer(jobs, "jobs", 1, MAX_JOBS)
    for name in CORE_COUNTS:
        stated = os.environ.get(name, "")
        if stated.isdecimal() and int(stated) > 0:
            return min(int(stated), MAX_JOBS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def workers(
    jobs: int, executor: Executor | None = None, same_bits: bool = False
) -> Iterator[Executor]:
    """The caller's executor, which is left open; or else this process, or workers of our own.

    same_bits: the rounding of a matrix product depends on the number of threads. With this, a
        single job stays in this process only if its threads are set as a worker's would be.
    """
    threads_are_set = all(name in os.environ for name in THREAD_COUNTS)
    if executor is not None:
        yield executor
    elif jobs == 1 and (threads_are_set or not same_bits):
        yield _ThisProcess()
    else:
        pool = _Pool(jobs)
        try:
            yield pool
        finally:
            pool.close()


def in_order(
    function: Callable[..., T],
    tasks: Iterable[tuple],
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Iterator[T]:
    """Yield `function(*task)` for each task in turn, holding only a few results at a time.

    >>> list(in_order(pow, [(2, 3), (3, 2)], jobs=1))
    [8, 9]
    """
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
    """No workers: each task is done at once, where it is submitted."""

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(function(*args, **kwargs))
        return future


class _Pool(Executor):
    """Worker processes. For each task, a thread borrows one and waits for its answer."""

    def __init__(self, jobs: int) -> None:
        environment = os.environ | thread_settings()
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        # This form of the command keeps a stray module in the working folder from hiding ours.
        code = "import sys; sys.path.pop(0); from refcft._base.worker import serve; serve()"
        self.threads = ThreadPoolExecutor(jobs)
        self.processes = [
            subprocess.Popen(
                [sys.executable, "-c", code],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
            )
            for _ in range(jobs)
        ]
        self.idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        for process in self.processes:
            self.idle.put(process)

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self.threads.submit(self._run, pickle.dumps((function, args, kwargs)))

    def _run(self, task: bytes) -> Any:
        process = self.idle.get()
        assert process.stdin and process.stdout
        try:
            pickle.dump(task, process.stdin)  # as plain bytes, which the worker can always read
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise BrokenExecutor("a worker was killed, perhaps for lack of memory") from None
        finally:
            self.idle.put(process)
        if error is not None:
            raise error
        return result

    def close(self) -> None:
        """End the workers, even in mid-task."""
        for process in self.processes:
            process.kill()
        self.threads.shutdown(cancel_futures=True)
        for process in self.processes:
            with suppress(OSError), process:  # this closes its pipes, and waits for its end
                pass


def tell(message: str) -> None:
    """Write a line to stderr. If nobody reads it any more, the work goes on without it."""
    with suppress(OSError, ValueError):
        if sys.stderr is not None:
            print(message, file=sys.stderr, flush=True)


class Progress:
    """Called with the fraction done, it tells the time that is left, now and then."""

    def __init__(self, shown: bool = True) -> None:
        self.shown = shown
        self.start = self.last = time.monotonic()

    def __call__(self, fraction: float, status: str) -> None:
        now = time.monotonic()
        elapsed = now - self.start
        pause = min(max(2, elapsed / 4), 30)  # seconds between lines
        if self.shown and 0 < fraction < 1 and now - self.last > pause:
            self.last = now
            minutes, seconds = divmod(round(elapsed * (1 - fraction) / fraction), 60)
            tell(f"{status}; about {minutes}:{seconds:02d} left")
