"""Jobs on a dask.distributed cluster. Dask places them, and runs them again when a worker dies.

Any call to Dask may block for good if the scheduler is frozen. So a thread of our own makes them all, and may be left
behind, while the caller goes on heeding its limits.
"""

from __future__ import annotations

import asyncio
import pickle
import platform
import queue
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from gicsolve import __version__
from gicsolve._model.errors import GicsolveError, InputError, UnsupportedError
from gicsolve._model.limits import GRACE_SECONDS, Stopped
from gicsolve._model.sizes import available_bytes, resident_bytes
from gicsolve._model.spelling import option

from .backend import POLL_SECONDS, ClusterLost, Lost, pack_job, run_packed

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 2  # between two counts of the workers
FROZEN_SECONDS = 60  # after which a scheduler that has not answered counts as lost
JOBS_PER_THREAD = 3  # so that no worker waits for the network
WATCH_SECONDS = 0.25  # between two looks, on a worker, at whether its job was cancelled
USABLE_MEMORY = 0.7  # of a worker's limit. By default Dask pauses a worker at 0.8, and restarts it at 0.95.
LEAST_MEMORY_MB = 4  # that a job gets, however full its worker is


class Cluster:
    """The `Backend` of a scheduler's address."""

    def __init__(self, address: str, should_stop: Callable[[], bool]):
        """Connect, and check the versions on the cluster. Raises Stopped if `should_stop` says so first."""
        self._place = option("scheduler")  # another thread would not know the spelling
        if not isinstance(address, str) or not address.strip():
            raise InputError(f"expected an address such as tcp://HOST:8786, found {address!r:.60}", place=self._place)
        try:
            from distributed import Client
        except ImportError:
            raise UnsupportedError(
                "it needs dask; install gicsolve with its `cluster` extra", place=self._place
            ) from None
        self._address = address
        self._requests: queue.SimpleQueue[Callable[[Any], None] | None] = queue.SimpleQueue()  # None ends the thread
        self._futures: set[Any] = set()  # dask drops a job whose future is not held
        self._workers: dict[str, int] | None = None
        self._had_workers: bool | None = None  # when the caller last asked
        self._heard_at = time.perf_counter()
        self._failure: GicsolveError | None = None
        self._thread = threading.Thread(target=self._serve, args=(Client,), daemon=True)
        self._thread.start()
        while self._workers is None:
            self._check_health()
            if should_stop():
                self._requests.put(None)
                raise Stopped
            time.sleep(POLL_SECONDS)

    def workers(self) -> dict[str, int]:
        """Return each worker's address, with its threads, and warn when there are none. Raises if the cluster fails."""
        self._check_health()
        workers = self._workers or {}
        if not workers and self._had_workers is not False:
            state = "has lost all its workers" if self._had_workers else "has no workers yet"
            warnings.warn(f"the scheduler at {self._address} {state}; waiting for one", stacklevel=2)
        self._had_workers = bool(workers)
        return workers

    def capacity(self) -> int:
        return max(1, JOBS_PER_THREAD * sum(self.workers().values()))

    def submit(
        self, function: Callable[..., Any], job: object, done: Callable[[Any], None], worker: str | None = None
    ) -> None:
        """Start a job. If a `worker` is named and is still there, the job goes to it, and may use all its memory."""
        self._requests.put(partial(self._submit, pack_job(function, job), done, worker))

    def wind_down(self) -> bool:
        return False

    def close(self) -> None:
        self._requests.put(None)
        self._thread.join(GRACE_SECONDS / 2)

    def silence(self, seconds: float) -> ClusterLost:
        """Return the error for a cluster that seems frozen."""
        return ClusterLost(f"{self._address} has not answered for {seconds} seconds", place=self._place)

    def _dropped(self) -> ClusterLost:
        return ClusterLost(f"{self._address} dropped the work", place=self._place)

    def _check_health(self) -> None:
        if self._failure is not None:
            raise self._failure
        if time.perf_counter() > self._heard_at + FROZEN_SECONDS:
            self._requests.put(None)
            raise self.silence(FROZEN_SECONDS)

    # The rest runs on our own threads.

    def _serve(self, client_class: Callable[..., Any]) -> None:
        """Connect, and then carry out the requests, and count the workers from time to time."""
        try:
            client = client_class(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (Exception, asyncio.CancelledError) as error:
            self._failure = InputError(f"cannot reach {self._address}: {error}", place=self._place)
            return
        try:
            self._count_workers(client)
            while True:
                with suppress(queue.Empty):
                    request = self._requests.get(timeout=RECOUNT_SECONDS)
                    if request is None:
                        return
                    request(client)
                if time.perf_counter() >= self._heard_at + RECOUNT_SECONDS:
                    self._count_workers(client)
        except GicsolveError as error:
            self._failure = error
        except (Exception, asyncio.CancelledError):  # dask's errors for a closed connection have no common base
            self._failure = self._dropped()
        finally:
            with suppress(Exception, asyncio.CancelledError):
                client.close()

    def _count_workers(self, client: Any) -> None:
        workers = client.nthreads()
        self._heard_at = time.perf_counter()
        if workers.keys() - (self._workers or {}).keys():
            self._check_versions(client)
        self._workers = workers

    def _check_versions(self, client: Any) -> None:
        """Refuse a cluster that would misread a job: code travels as this Python's bytecode, and data as pickles."""
        own_python = ".".join(platform.python_version_tuple()[:2])
        versions = client.get_versions()
        machines = {"the scheduler": versions["scheduler"]}
        machines |= {f"the worker {address}": found for address, found in versions["workers"].items()}
        for name, found in machines.items():
            python = ".".join(found["host"]["python"].split(".")[:2])
            if python != own_python:
                raise UnsupportedError(f"{name} has Python {python}, and this is {own_python}", place=self._place)

        def version_there() -> str | None:
            try:
                return str(import_module("gicsolve").__version__)
            except ImportError:
                return None

        for address, version in client.run(version_there, on_error="ignore").items():
            if version != __version__:
                has = "lacks gicsolve" if version is None else f"has gicsolve {version}"
                cause = f"the worker {address} {has}, and this is gicsolve {__version__}"
                raise UnsupportedError(cause, place=self._place)

    def _submit(self, message: bytes, done: Callable[[Any], None], worker: str | None, client: Any) -> None:
        from dask import config

        def enter(version: str, message: bytes, is_alone: bool) -> bytes:
            """A local function travels as its code, so the scheduler need not have gicsolve to pass it on."""
            if import_module("gicsolve").__version__ != version:  # it has joined since the last count
                raise ImportError(f"it is not version {version}")
            result: bytes = import_module(__name__).run_on_worker(message, is_alone)
            return result

        is_placed = worker is not None
        with config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):  # its advice does not apply
            future = client.submit(
                enter, __version__, message, is_placed, pure=False, workers=worker, allow_other_workers=is_placed
            )
        self._futures.add(future)
        # Fetching a result may never end if the client closes meanwhile, and Python waits for dask's threads at exit.
        collector = threading.Thread(target=self._collect, args=(future, done), daemon=True)
        future.add_done_callback(lambda _: collector.start())

    def _collect(self, future: Any, done: Callable[[Any], None]) -> None:
        from distributed import KilledWorker

        try:
            result = pickle.loads(future.result())
            if isinstance(result, ImportError):
                result = InputError(f"a worker lacks a module that the job needs: {result}", place=self._place)
        except ImportError as error:
            result = InputError(f"a worker lacks gicsolve, or a part of it: {error}", place=self._place)
        except KilledWorker:
            result = Lost("every worker that ran it died")
        except (Exception, CancelledError):
            result = self._dropped()
        self._futures.discard(future)
        done(result)


def run_on_worker(message: bytes, is_alone: bool) -> bytes:
    """Run a job within the worker's memory limit, which it shares with the other threads unless it `is_alone`.

    Dask cannot end a running job, but marks it cancelled when its client goes. That sets the job's stop flag.
    """
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    stop, ended = threading.Event(), threading.Event()

    def watch() -> None:
        while not ended.wait(WATCH_SECONDS):
            if task is not None and task.state == "cancelled":
                stop.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        limit = worker.memory_manager.memory_limit or available_bytes()
        spare_mb = int(limit * USABLE_MEMORY - resident_bytes()) >> 20
        jobs = 1 if is_alone else worker.state.nthreads
        return run_packed(message, stop, max(spare_mb // jobs, LEAST_MEMORY_MB))
    finally:
        ended.set()
