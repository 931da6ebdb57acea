"""The INSTANCE argument, with the options that say how to read it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Collection, Sequence
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

import gicsolve
from gicsolve._io.advice import Settings, Unsettled, spell
from gicsolve._io.reading import (
    OPTIONS,
    CellOptions,
    ChangeOptions,
    ColumnOptions,
    FileOptions,
    Reading,
    RowOptions,
)
from gicsolve._model.errors import InputError, Unlisted
from gicsolve._model.spelling import flag

from .help import Flag
from .options import Command, rare_option
from .output import BAD_INPUT, note

_HEADINGS = {
    key: heading
    for heading, group in {
        "For reading a file": FileOptions,
        "For a table's rows": RowOptions,
        "For a table's columns": ColumnOptions,
        "For a table's cells": CellOptions,
        "For changing any instance": ChangeOptions,
    }.items()
    for key in group.__annotations__
}
# The short help shows only these. Where a table needs another, the message about it names that one.
_COMMON = {"name_column", "class_column", "prior_column", "tests", "ignore", "costs", "chances"}


def _flag_of(key: str) -> Callable[[Command], Command]:
    declared = OPTIONS[key]
    settings: dict[str, Any] = {"help": declared.about.help, "metavar": declared.about.metavar}
    settings |= {"cls": Flag, "heading": _HEADINGS[key], "is_rare": key not in _COMMON}
    if key == "header":
        return click.option("--header/--no-header", default=None, **settings)
    if declared.is_switch:
        return click.option(flag(key), key, is_flag=True, **settings)
    if declared.choices:
        settings["type"] = click.Choice(declared.choices)
    return click.option(flag(key), key, multiple=declared.is_list or declared.is_pairs, **settings)


def command_line(added: Settings) -> str:
    """Return the command that is running, with more options."""
    context = click.get_current_context()
    typed = [shlex.quote(argument) for argument in context.meta["typed"]]
    end = typed.index("--") if "--" in typed else len(typed)
    return " ".join([context.command_path, *typed[:end], spell(added), *typed[end:]])


def table_options(command: Command, only: Collection[str] = ()) -> Command:
    """Add the options for reading a source, or `only` some. The command receives `reading`, as keyword arguments."""
    keys = [key for key, declared in OPTIONS.items() if declared.about.has_flag and (not only or key in only)]

    @wraps(command)
    def wrapper(*, no_name: bool, **rest: Any) -> Any:
        context = click.get_current_context()
        reading: dict[str, Any] = {}
        for key in keys:
            value = rest.pop(key)
            if context.get_parameter_source(key) is ParameterSource.COMMANDLINE:
                reading[key] = _pairs(key, value) if OPTIONS[key].is_pairs else value
        if no_name and reading.setdefault("name_column", False) is not False:
            raise InputError("--name and --no-name exclude each other")
        try:
            return command(reading=reading, **rest)
        except Unlisted as error:
            raise error.named(str(context.info_name)) from None
        except Unsettled as error:
            note(f"error: {error.place}: {error.lines[0]}")
            for line in error.lines[1:]:
                note(line)
            for words, added in error.ways_on:
                note(f"{words}, run:")
                note(f"  {command_line(added)}")
            return BAD_INPUT

    with_flags: Command = wrapper
    for key in reversed(keys):
        if key == "name_column":
            no_name = rare_option("--no-name", is_flag=True, heading=_HEADINGS[key], help="No column holds names.")
            with_flags = no_name(with_flags)
        with_flags = _flag_of(key)(with_flags)
    return with_flags


def instance_argument(command: Command) -> Command:
    """Add INSTANCE and the table options. The command receives the loaded `instance`."""

    @click.argument("source", metavar="INSTANCE")
    @table_options
    @wraps(command)
    def wrapper(*, source: str, reading: Reading, **rest: Any) -> Any:
        return command(instance=load_with_notes(source, reading, rest.get("limits")), **rest)

    return wrapper


def load_with_notes(source: str, reading: Reading, limits: gicsolve.Limits | None) -> gicsolve.Instance:
    """Load an instance, and tell the user how it was read."""
    instance = gicsolve.load(source, limits=limits, **reading)
    for line in instance.notes:
        note(line)
    return instance


def _pairs(key: str, items: Sequence[str]) -> dict[str, str]:
    """Split each item NAME=VALUE at its last =, but not within <=, >= or ==, as names may hold those.

    Where the part before the = is optional, as [COL=] is, an item without it is for every name: *.
    """
    form = OPTIONS[key].about.metavar or ""
    pairs: dict[str, str] = {}
    for item in items:
        match = re.fullmatch(r"(.*[^<>=])=(.+)", item, re.DOTALL)
        if not match and not form.startswith("["):
            raise InputError(f"{flag(key)}: expected {form}, found {item!r}")
        name, value = (match[1].strip(), match[2].strip()) if match else ("*", item)
        if pairs.setdefault(name, value) != value:
            raise InputError(f"{flag(key)}: {name!r} is given two {'answers' if key == 'known' else 'values'}")
    return pairs
