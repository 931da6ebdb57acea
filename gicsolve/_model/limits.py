"""When to stop: the caller's limits, and the clock that a run draws from them.

A run makes one `Clock`, and gives each of its parts a share. A search stops when its clock has expired. Work that only
saves what the search has found, such as checking a strategy, runs on `with_grace()`, and may go on a little longer.
"""

from __future__ import annotations

import math
import threading
import time
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, TypeAlias, TypedDict

from .errors import InputError, TooLarge
from .exact import INFINITY, Exact
from .options import Option, check_values, with_keywords
from .sizes import available_bytes, available_cores, resident_bytes
from .spelling import option

Status: TypeAlias = Literal["optimal", "limit", "interrupted"]
Limit: TypeAlias = Literal["time", "memory", "nodes", "interrupt", "size", "steps"]
LIMIT_WORDS: dict[Limit | None, str] = {
    "time": "stopped at the time limit",
    "memory": "stopped at the memory limit",
    "nodes": "stopped at the node limit",
    "interrupt": "interrupted",
    "size": "stopped at the limit on its size",
    "steps": "stopped at the limit on its steps",
}
GRACE_SECONDS = 1.0  # past a time limit or an interrupt, for handing in what has been found
DEFAULT_MEMORY_MB = 1024  # where the machine has that much to spare
MOST_DEFAULT_THREADS = 8
MAX_ROUNDS = 1_000_000
MEMORY_SAMPLE_SECONDS = 0.02

# The most that a search may take in a worker, which shares its machine with others or has a limit from its cluster.
worker_memory_mb: ContextVar[int | None] = ContextVar("worker_memory_mb", default=None)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The limits of a run. One that meets a limit returns its bounds, and the best witness that it has found.

    Time and memory are counted from when the instance has been loaded.
    """

    time_limit: Annotated[
        float | None,
        Option("Stop at this time, with bounds and the best witness.", "SECONDS", between=(0, INFINITY)),
    ] = None
    memory_limit: Annotated[
        int | None,
        Option(
            f"The most memory beyond the instance's. By default {DEFAULT_MEMORY_MB}, or at most half of the machine's.",
            "MB",
            audience="long runs",
            is_rare=True,
            between=(1, 2**40),
        ),
    ] = None
    threads: Annotated[
        int | None,
        Option(
            f"The threads of a search. By default one for each core, up to {MOST_DEFAULT_THREADS}.",
            "N",
            audience="long runs",
            is_rare=True,
            between=(1, 256),
        ),
    ] = None
    node_limit: Annotated[
        int | None,
        Option("The most search steps. On one thread, the stop is repeatable.", between=(0, 2**62), has_flag=False),
    ] = None
    stop: Annotated[
        threading.Event | None,
        Option('A threading.Event. Setting it ends the run as "interrupted".', has_flag=False),
    ] = field(default=None, compare=False)
    progress: Annotated[
        Callable[[str, Exact, Exact], None] | None,
        Option("A function that is called with the quantity's name and both bounds as they close.", has_flag=False),
    ] = field(default=None, compare=False)

    def __post_init__(self) -> None:
        check_values(self)


Limits.__doc__ = with_keywords(Limits, Limits)


def given_limits(limits: Limits | None) -> Limits:
    """Return a caller's `limits` argument, with the default for None."""
    if limits is None:
        return Limits()
    if not isinstance(limits, Limits):
        raise InputError(f"expected Limits such as Limits(time_limit=10), found {limits!r}", place="limits")
    return limits


def memory_limit_mb(limits: Limits) -> int:
    """Return the memory limit that holds in this process. By default it leaves half of the memory for all else."""
    megabytes = limits.memory_limit
    if megabytes is None:
        megabytes = min(DEFAULT_MEMORY_MB, available_bytes() // 2 >> 20)
    most = worker_memory_mb.get()
    return megabytes if most is None else min(megabytes, most)


def out_of_memory() -> str:
    """Return the message for a MemoryError."""
    return f"the system has no more memory for this; a lower {option('memory_limit')} stops a search before that"


class Stopped(Exception):
    """Unwinds a search whose clock has run out. It never leaves the library."""


class Ending(TypedDict):
    """How a run ended, as fields of its record."""

    status: Status
    stopped_by: Limit | None


class Clock:
    """One run's time, nodes and memory, passed down to every search that the run makes.

    `memory_bytes` is what the limit leaves, after all that was reserved on this clock and those above it.
    """

    def __init__(self, limits: Limits | None = None):
        self.given_limits = limits = given_limits(limits)  # the caller's, for the whole run
        self.started = time.perf_counter()
        self.deadline = self.started + (INFINITY if limits.time_limit is None else limits.time_limit)
        self.threads = limits.threads or min(available_cores(), MOST_DEFAULT_THREADS)
        self.memory_bytes = memory_limit_mb(limits) << 20
        self.nodes = 0
        self._node_limit = limits.node_limit
        self._stop = limits.stop
        self._progress = limits.progress
        self._parent: Clock | None = None
        self._reports_to: Clock | None = None  # the clock that hears which limit stopped this one
        self._noted: Limit | None = None
        self._grace = 0.0  # the seconds by which this clock is late in heeding a limit
        self._interrupted_at: list[float] = []  # when the run first saw that; all its clocks share this list

    def share(self, seconds: float = INFINITY, *, quiet: bool = False, nodes: int | None = None) -> Clock:
        """Return a clock that ends after `seconds` or `nodes`, or with this one. A quiet one reports no progress."""
        share = object.__new__(Clock)  # cheaper than `copy`, and a hunt makes thousands a second
        vars(share).update(vars(self))
        share.started = time.perf_counter()
        share.deadline = min(self.deadline, share.started + max(seconds, 0))
        share.nodes = 0
        share._node_limit = self.nodes_left
        if nodes is not None and (share._node_limit is None or nodes < share._node_limit):
            share._node_limit = nodes
        if quiet:
            share._progress = None
        share._parent = share._reports_to = self
        share._noted = None
        return share

    @property
    def limits(self) -> Limits:
        """This clock's own limits, to hand to a public function or to another process."""
        if self._parent is None:
            return self.given_limits
        return replace(
            self.given_limits,
            time_limit=max(0.0, self.deadline - self.started),
            threads=self.threads,
            node_limit=self._node_limit,
            stop=self._stop,
            progress=self._progress,
        )

    def aside(self, seconds: float = INFINITY, nodes: int | None = None) -> Clock:
        """Return a quiet share for work that the result can do without: what stops it has not stopped the run."""
        share = self.share(seconds, quiet=True, nodes=nodes)
        share._reports_to = None
        return share

    def with_grace(self, *, count_nodes: bool = True) -> Clock:
        """Return a quiet share that goes on for `GRACE_SECONDS` after this clock's deadline, or after an interrupt.

        All such shares end together, and a share of one gets no further grace. Without `count_nodes`, the node limit
        does not hold either; if that has been met, the grace starts now.
        """
        share = self.share(quiet=True)
        if not count_nodes:
            if self.nodes_left == 0:
                share.deadline = min(share.deadline, share.started)
            share._node_limit = None
        share.deadline += GRACE_SECONDS - self._grace
        share._grace = GRACE_SECONDS
        return share

    def regardless_of(self, *limits: Literal["time", "interrupt"]) -> Clock:
        """Return a quiet share that these limits do not stop."""
        share = self.share(quiet=True)
        if "time" in limits:
            share.deadline = INFINITY
        if "interrupt" in limits:
            share._stop = None
        return share

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.perf_counter())

    @property
    def nodes_left(self) -> int | None:
        if self._node_limit is None:
            return None
        return max(0, self._node_limit - self.nodes)

    @property
    def interrupted(self) -> bool:
        """Whether the caller has asked the run to stop, and this clock's grace, if it has any, is over."""
        return self._is_interrupted_for(self._grace)

    def _is_interrupted_for(self, seconds: float) -> bool:
        if self._stop is None or not self._stop.is_set():
            return False
        now = time.perf_counter()
        if not self._interrupted_at:
            self._interrupted_at.append(now)
        return now >= self._interrupted_at[0] + seconds

    @property
    def expired(self) -> bool:
        """Whether a search must stop."""
        if self.nodes_left == 0:
            self.note("nodes")
            return True
        if time.perf_counter() >= self.deadline:
            self.note("time")
            return True
        return self.interrupted

    @property
    def is_overdue(self) -> bool:
        """Whether even the grace is over, so that no further work should start."""
        if time.perf_counter() >= self.deadline - self._grace + GRACE_SECONDS:
            self.note("time")
            return True
        return self._is_interrupted_for(GRACE_SECONDS)

    @property
    def stopped_by(self) -> Limit | None:
        """The limit that this clock, or a share of it, has met."""
        if self.expired and self.interrupted:
            return "interrupt"
        return self._noted

    def note(self, limit: Limit) -> None:
        """Record a limit that was met. More time would not lift one on memory or size, so those two stay."""
        if self._noted not in ("memory", "size"):
            self._noted = limit
        if self._reports_to:
            self._reports_to.note(limit)

    def spend(self, nodes: int) -> None:
        """Count nodes that have been searched."""
        self.nodes += nodes
        if self._parent:
            self._parent.spend(nodes)

    def step(self) -> None:
        """Count one node, or raise Stopped."""
        if self.expired:
            raise Stopped
        self.spend(1)

    def check_time(self) -> None:
        """Raise Stopped at the time limit or an interrupt. It serves work that is no search, and counts no nodes."""
        if (self.interrupted or not self.seconds_left) and self.expired:  # `expired` notes which limit it was
            raise Stopped

    def check_memory(self, size: float) -> None:
        """Stop a search that has grown to `size` bytes, if that is past the limit."""
        if size > self.memory_bytes:
            self.note("memory")
            raise Stopped

    def hold(self, size: int) -> None:
        """Count `size` more bytes that a search keeps, or stop it if they do not fit."""
        self.check_memory(size)
        self.memory_bytes -= size

    def reserve(self, size: int, what: str, *, refuse: bool = False) -> None:
        """Set `size` bytes aside for `what`, before it is built. If they do not fit, say which limit would do.

        That is a warning, and Stopped; or TooLarge, for a caller that has no bounds to return and so must `refuse`.
        """
        if size > self.memory_bytes:
            limit = memory_limit_mb(self.given_limits)
            needed = limit + math.ceil((size - self.memory_bytes) / 2**20)
            cause = f"{what} would need {needed:,} MB, and the limit is {limit:,}"
            error = TooLarge(cause, place=option("memory_limit"))
            if refuse:
                raise error
            warnings.warn(str(error), RuntimeWarning, stacklevel=2)
        self.hold(size)

    def report(self, quantity: str, lower_bound: Exact, upper_bound: Exact) -> None:
        """Tell the caller's `progress` function the bounds as they stand."""
        if self._progress:
            self._progress(quantity, lower_bound, upper_bound)

    def ending(self, *, complete: bool) -> Ending:
        """Return how a run ended, as fields for its record. This is the one place where a run is called optimal."""
        if complete:
            return Ending(status="optimal", stopped_by=None)
        return Ending(status="interrupted" if self.interrupted else "limit", stopped_by=self.stopped_by)

    def status(self, lower_bound: Exact, upper_bound: Exact) -> Status:
        return self.ending(complete=lower_bound == upper_bound)["status"]


class MemoryWatch:
    """Keeps a search in Python within the memory limit, by measuring how much the process has grown since it began.

    It serves where many small objects pile up, as in a memo. An array whose size is known is `reserve`d instead.
    Asking is cheap, as the process is measured only every `MEMORY_SAMPLE_SECONDS`; a brief search is never measured.
    """

    def __init__(self, clock: Clock):
        self._clock = clock
        self._next_sample = time.perf_counter() + MEMORY_SAMPLE_SECONDS
        self._first_bytes: int | None = None

    def is_full(self) -> bool:
        """Return whether a sample is due, and shows growth past the limit."""
        if time.perf_counter() < self._next_sample:
            return False
        size = resident_bytes()
        self._next_sample = time.perf_counter() + MEMORY_SAMPLE_SECONDS
        if self._first_bytes is None:
            self._first_bytes = size
        return size - self._first_bytes > self._clock.memory_bytes

    def check(self) -> None:
        """Raise Stopped if the search has grown past the limit."""
        if self.is_full():
            self._clock.note("memory")
            raise Stopped
