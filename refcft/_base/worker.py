"""A worker process: it reads tasks from its parent on stdin, and answers on stdout."""

import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import BinaryIO

from refcft._base.parallel import keep_memory


def serve() -> None:
    """Answer each task (function, args, kwargs) with (result, None) or (None, exception)."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # at Ctrl-C the parent ends us
    keep_memory()
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    sys.stdout = sys.stderr  # so that a stray print cannot pass for an answer

    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, tasks), daemon=True).start()
    while True:
        task = tasks.get()
        try:
            function, args, kwargs = pickle.loads(task)
            answer = pickle.dumps((function(*args, **kwargs), None))
        except Exception as error:
            error.__notes__ = ["In a worker:", traceback.format_exc()]
            answer = pickle.dumps((None, error))
        try:
            answers.write(answer)
            answers.flush()
        except OSError:  # the parent has gone
            os._exit(1)


def _listen(pipe: BinaryIO, tasks: "queue.SimpleQueue[bytes]") -> None:
    """Pass the tasks on. When the parent dies the pipe ends, and so do we, even in mid-task."""
    try:
        while True:
            tasks.put(pickle.load(pipe))
    finally:
        os._exit(1)
