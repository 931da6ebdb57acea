"""What `sweep` and `hunt` share on the command line: where they run, and their progress."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from typing import Any

import click

from .._model.exact import INFINITY, Exact
from .._model.limits import DEFAULT_MEMORY_MB, Limits
from .options import Command, json_option, running


def spread_options(time_limit_help: str) -> Callable[[Command], Command]:
    """The run options, as they apply to many searches. The command receives `as_json`, `limits` and `scheduler`."""

    def decorate(command: Command) -> Command:
        @json_option
        @click.option("--time-limit", type=float, metavar="SECONDS", help=time_limit_help)
        @click.option("--threads", type=int, metavar="N", help="Processes to run at once. [default: the cores]")
        @click.option("--memory-limit", type=int, metavar="MB", help=f"For each search. [default: {DEFAULT_MEMORY_MB}]")
        @click.option("--scheduler", metavar="ADDRESS", help="Run on this dask.distributed cluster instead.")
        @wraps(command)
        def wrapper(*, time_limit: float | None, threads: int | None, memory_limit: int | None, **rest: Any) -> Any:
            return command(limits=Limits(time_limit=time_limit, threads=threads, memory_limit=memory_limit), **rest)

        return wrapper

    return decorate


@contextmanager
def counting(limits: Limits) -> Iterator[Limits]:
    """As `running`, but a terminal sees a count of the work done."""
    logging.getLogger("distributed.client").disabled = True  # it logs tracebacks for failures that get a message here
    with running(limits) as limits:
        if limits.progress is None:
            yield limits
            return
        from rich.console import Console

        with Console(stderr=True).status("starting") as spinner:

            def show(noun: str, done: Exact, total: Exact) -> None:
                spinner.update(f"{int(done):,}{'' if total == INFINITY else f' of {int(total):,}'} {noun}")

            yield replace(limits, progress=show)
