"""The three ways in which a call can fail."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class GicsolveError(Exception):
    """The base of every error that gicsolve raises on purpose."""


class InputError(GicsolveError, ValueError):
    """The input is malformed or too large. The message names the place and the cause."""


class UnsupportedError(GicsolveError):
    """The input is well formed, but the quantity or the mix of options does not apply to it."""


class InternalError(GicsolveError):
    """A witness failed its own check: a fault in gicsolve."""


def unknown_name(kind: str, name: object, known: Iterable[str], place: str = "") -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    choices = list(islice(known, 5000))
    nearest = get_close_matches(str(name)[:200], choices, n=1)
    if nearest:
        hint = f"; did you mean {nearest[0]!r}?"
    else:
        hint = f"; the choices are {', '.join(choices)}" if 0 < len(choices) <= 16 else ""
    return InputError(f"{place + ': ' if place else ''}unknown {kind} {name!r}{hint}")
