"""Groups of options that commands share. Each decorator hands the command finished objects."""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from .._model.exact import Exact, show_exact
from .._model.goal import Goal
from .._model.limits import DEFAULT_MEMORY_MB, Limits

if TYPE_CHECKING:
    from rich.status import Status

Command: TypeAlias = Callable[..., Any]
QUIET_SECONDS = 0.5

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def goal_options(command: Command) -> Command:
    """Adds --goal, --radius, --delta and --allow-ambiguous. The command receives `goal`."""

    @click.option("--goal", type=click.Choice(["concept", "class"]), help="What to find out. [default: class, if any]")
    @click.option("--radius", metavar="R", help="Stop once all survivors are less than R apart.")
    @click.option("--delta", metavar="D", help="Stop at D·|C| + 1 survivors or fewer.")
    @click.option("--allow-ambiguous", is_flag=True, help="Let concepts stay together if no query can part them.")
    @wraps(command)
    def wrapper(*, goal: str | None, radius: str | None, delta: str | None, allow_ambiguous: bool, **rest: Any) -> Any:
        return command(goal=Goal(goal, radius=radius, delta=delta, allow_ambiguous=allow_ambiguous), **rest)

    return wrapper


def run_options(command: Command) -> Command:
    """Adds --json, --time-limit, --threads and --memory-limit. The command receives `as_json` and `limits`."""

    @json_option
    @click.option("--time-limit", type=float, metavar="SECONDS", help="Stop then, with bounds and the best witness.")
    @click.option("--threads", type=int, metavar="N", help="Search threads. [default: the cores, up to 8]")
    @click.option("--memory-limit", type=int, metavar="MB", help=f"The search's memory. [default: {DEFAULT_MEMORY_MB}]")
    @wraps(command)
    def wrapper(*, time_limit: float | None, threads: int | None, memory_limit: int | None, **rest: Any) -> Any:
        return command(limits=Limits(time_limit=time_limit, threads=threads, memory_limit=memory_limit), **rest)

    return wrapper


def engine_option(*engines: str) -> Callable[[Command], Command]:
    text = "The method; the others serve to check the default."
    return click.option(
        "--engine", type=click.Choice(["search", *engines]), default="search", show_default=True, help=text
    )


@contextmanager
def running(limits: Limits) -> Iterator[Limits]:
    """`limits` for one library call: Ctrl-C stops it in good order, and a terminal sees its bounds close."""
    stop = threading.Event()
    started = time.perf_counter()
    spinner: Status | None = None

    def interrupt(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second Ctrl-C does not wait

    def show(quantity: str, lower_bound: Exact, upper_bound: Exact) -> None:
        nonlocal spinner
        if (seconds := time.perf_counter() - started) < QUIET_SECONDS:
            return
        from rich.console import Console
        from rich.text import Text

        name = quantity.replace("_", " ")
        text = Text(f"{show_exact(lower_bound)} ≤ {name} ≤ {show_exact(upper_bound)}   {seconds:.0f} s")
        if spinner is None:
            spinner = Console(stderr=True).status(text)
            spinner.start()
        spinner.update(text)

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield replace(limits, stop=stop, progress=show if sys.stderr.isatty() else None)
    finally:
        signal.signal(signal.SIGINT, previous)
        if spinner is not None:
            spinner.stop()
