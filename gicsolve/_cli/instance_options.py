"""The INSTANCE argument, with the options that say how to read it."""

from __future__ import annotations

from functools import wraps
from typing import Any

import click

import gicsolve

from .options import Command
from .output import note


def instance_argument(command: Command) -> Command:
    """Adds INSTANCE and the table options. The command receives the loaded `instance`."""

    @click.argument("source", metavar="INSTANCE")
    @wraps(command)
    def wrapper(*, source: str, **rest: Any) -> Any:
        instance = gicsolve.load(source)
        for line in instance.notes:
            note(line)
        return command(instance=instance, **rest)

    return wrapper
