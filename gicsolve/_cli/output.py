"""What every command prints, and its exit status."""

from __future__ import annotations

import json
import time
from typing import Any

import click

from .._render.terminal import plain

PROVED, FAILED_CHECK, BAD_INPUT, LIMIT, FAULT, INTERRUPTED = 0, 1, 2, 3, 70, 130
READER_LEFT = 141  # as a shell reports a program that wrote to a closed pipe
EXIT_STATUS = {"optimal": PROVED, "limit": LIMIT, "interrupted": INTERRUPTED}
_STARTED = time.perf_counter()


def note(text: str) -> None:
    click.echo(plain(text), err=True)


def print_json(data: dict[str, Any]) -> None:
    """One object on standard output. Its `seconds`, if any, become those of the whole run."""
    if "seconds" in data:
        data = data | {"seconds": time.perf_counter() - _STARTED}
    click.echo(json.dumps(data, allow_nan=False))
