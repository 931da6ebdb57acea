"""How a message spells an option: as a keyword for a Python caller, and as a flag on the command line."""

import shlex
from contextvars import ContextVar

on_command_line = ContextVar("on_command_line", default=False)  # set by the command line, for the length of one run
_REPEATED = {"targets": "target", "claims": "claim"}  # a list in Python, and a flag for each item


def flag(keyword: str) -> str:
    """The flag for a keyword: --pool-size for pool_size, and --class for class_column."""
    return "--" + _REPEATED.get(keyword, keyword).removesuffix("_column").replace("_", "-")


def option(keyword: str, value: object = None) -> str:
    """An option, with the value to give it if there is one. True and False switch it on and off.

    >>> option("pool_size"), option("blank", "no"), option("header", False)
    ('pool_size', "blank='no'", 'header=False')
    """
    if not on_command_line.get():
        return keyword if value is None else f"{keyword}={value!r}"
    if value is None or value is True:
        return flag(keyword)
    if value is False:
        return flag(f"no_{keyword}")
    words = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"{flag(keyword)} {shlex.quote(words)}"
