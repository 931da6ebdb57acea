"""Jobs on the local cores: one child process a core, each fed through its standard input.

The process pools of `concurrent.futures` and loky do not serve here. Both lose every running job when one child dies,
cannot tell a running job to stop, and leave a busy child running when its parent is killed.
"""

from __future__ import annotations

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any

from gicsolve._model.limits import GRACE_SECONDS

from .backend import Lost, pack_job, run_packed

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Processes:
    """The `Backend` of `count` children, in each of which a search may take up to `memory_mb`."""

    def __init__(self, count: int, memory_mb: int):
        self._count, self._memory_mb = count, memory_mb
        self._threads = ThreadPoolExecutor(count)
        self._own = threading.local()  # each thread's child
        self._children: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._stopping = False

    def capacity(self) -> int:
        return 2 * self._count  # so that each child has its next job waiting

    def submit(self, function: Callable[..., Any], job: object, done: Callable[[Any], None]) -> None:
        future = self._threads.submit(self._run, pickle.dumps((pack_job(function, job), self._memory_mb)))
        future.add_done_callback(lambda _: done(future.exception() or future.result()))

    def _run(self, message: bytes) -> Any:
        """Have this thread's child run a job, after starting one if need be."""
        with self._lock:
            if self._stopping:
                return Lost("it was not started")
            child = getattr(self._own, "child", None)
            if child is None or child.poll() is not None:
                # In a session of its own, a child does not get the terminal's Ctrl-C.
                command, pipe = [sys.executable, "-c", _START, *sys.path], subprocess.PIPE
                child = self._own.child = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
                self._children.append(child)
        assert child.stdin and child.stdout
        try:
            child.stdin.write(message)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            if self._stopping:
                return Lost("it was stopped")
            child.kill()
            code = child.wait()
            how = f"of signal {-code}" if code < 0 else f"with status {code}"
            return Lost(f"its process died, {how}")

    def wind_down(self) -> bool:
        with self._lock:
            self._stopping = True
        for child in self._children:
            assert child.stdin
            with suppress(OSError):
                child.stdin.close()
        return True

    def close(self) -> None:
        with self._lock:
            self._stopping = True
        for child in self._children:
            child.kill()
        self._threads.shutdown()
        for child in self._children:
            with suppress(OSError), child:  # closes its pipes, and waits for it
                pass


def serve() -> None:
    """Run jobs, as a child. The end of its input, which also comes if the parent is killed, stops it and its job."""
    # On Windows, a library that is being loaded waits for any read of standard input to end (NumPy issue 24290). So
    # NumPy is loaded before our thread starts to read, and that reads a copy, which a user's function cannot touch.
    import_module("numpy")
    requests = os.fdopen(os.dup(0), "rb")
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
    jobs: queue.SimpleQueue[tuple[bytes, int]] = queue.SimpleQueue()
    stop = threading.Event()

    def listen() -> None:
        try:
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    jobs.put(pickle.load(requests))
            stop.set()
            time.sleep(GRACE_SECONDS)
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        message, memory_mb = jobs.get()
        result = run_packed(message, stop, memory_mb)
        try:
            results.write(result)
            results.flush()
        except BrokenPipeError:
            os._exit(1)
