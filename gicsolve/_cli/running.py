"""A long call from a command: stopping it at a signal, and showing its progress."""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from gicsolve._model.exact import Exact, show_exact
from gicsolve._model.limits import Limits

if TYPE_CHECKING:
    from rich.status import Status

_Result = TypeVar("_Result")
QUIET_SECONDS = 0.5  # before progress is shown
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _Spinner:
    """Shows a run's bounds on the terminal as they close, once it has taken a while."""

    def __init__(self) -> None:
        self._started = time.perf_counter()
        self._status: Status | None = None

    def show(self, quantity: str, lower_bound: Exact, upper_bound: Exact) -> None:
        seconds = time.perf_counter() - self._started
        if seconds < QUIET_SECONDS:
            return
        from rich.console import Console
        from rich.text import Text

        name, low, high = quantity.replace("_", " "), show_exact(lower_bound), show_exact(upper_bound)
        if quantity in ("rows", "classes"):  # of a sweep or a hunt: those done, of how many
            text = Text(f"{low} {name}" if high == "inf" else f"{low} of {high} {name}")
        else:
            text = Text(f"{low} ≤ {name} ≤ {high}   {seconds:.0f} s")
        if self._status is None:
            self._status = Console(stderr=True).status(text)
            self._status.start()
        self._status.update(text)

    def stop(self) -> None:
        if self._status is not None:
            self._status.stop()


@contextmanager
def _running(limits: Limits) -> Iterator[Limits]:
    """Yield the limits for one call, with the signals' handlers and the spinner in place."""
    stop = limits.stop or threading.Event()
    spinner = _Spinner()

    def interrupt(*_: object) -> None:
        stop.set()
        for number in STOP_SIGNALS:
            signal.signal(number, signal.default_int_handler)  # a second one does not wait

    previous = {number: signal.signal(number, interrupt) for number in STOP_SIGNALS}
    try:
        yield replace(limits, stop=stop, progress=spinner.show if sys.stderr.isatty() else None)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        spinner.stop()


def call(function: Callable[..., _Result], *arguments: Any, limits: Limits, **options: Any) -> _Result:
    """Call a public function, which Ctrl-C or SIGTERM stops in good order. A terminal sees its bounds as they close."""
    if options.get("scheduler"):
        import logging  # only a cluster needs it

        logging.getLogger("distributed.client").disabled = True  # it logs tracebacks for failures that get a message
    with _running(limits) as limits:
        return function(*arguments, limits=limits, **options)
