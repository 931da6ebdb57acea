"""What every command prints, and its exit status."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TextIO, TypeVar

import click

from gicsolve._model.limits import Limits
from gicsolve._model.records import Record
from gicsolve._text.terminal import plain

if TYPE_CHECKING:
    from gicsolve._model.result import Result

PROVED, FAILED_CHECK, BAD_INPUT, LIMIT, FAULT, INTERRUPTED = 0, 1, 2, 3, 70, 130
READER_LEFT = 141  # as a shell reports a program that wrote to a closed pipe
EXIT_STATUS = {"optimal": PROVED, "limit": LIMIT, "interrupted": INTERRUPTED}
_Record = TypeVar("_Record", bound=Record)
_STARTED = time.perf_counter()


def note(text: str) -> None:
    """Print one line on standard error."""
    try:
        click.echo(plain(text), err=True)
    except BrokenPipeError:
        raise
    except OSError:  # there is nowhere left to say so
        silence(sys.stderr)


def silence(*streams: TextIO) -> None:
    """Drop what a failed stream still holds, which Python would otherwise try to write as it exits."""
    for stream in streams:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def show(result: _Record, as_json: bool, text: Callable[[_Record], str] = str) -> None:
    """Print a result as JSON or as text."""
    if as_json:
        print_json(result.to_json())
    else:
        click.echo(text(result))


def after_plot(result: Result, plot: str | None, limits: Limits) -> int:
    """Say that the plot was written, and return the exit status. Ctrl-C may have stopped just the plot."""
    if plot is not None and os.path.exists(plot):
        note(f"wrote {plot}")
    return INTERRUPTED if limits.stop and limits.stop.is_set() else EXIT_STATUS[result.status]


def print_json(data: dict[str, Any]) -> None:
    """Print one object on standard output. Its `seconds`, if any, become those of the whole run."""
    if "seconds" in data:
        data = data | {"seconds": time.perf_counter() - _STARTED}
    click.echo(json.dumps(data, allow_nan=False))
