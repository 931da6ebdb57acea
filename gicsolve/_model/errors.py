"""The three ways in which a call can fail."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from typing import TypeVar


class GicsolveError(Exception):
    """The base of every error that gicsolve raises on purpose.

    `place` is the file, line, instance or option at fault. `cause` says what is wrong there.
    """

    place: str
    cause: str

    def __init__(self, cause: object = "", *, place: object = ""):
        self.place, self.cause = str(place), str(cause)
        super().__init__(f"{self.place}: {cause}" if self.place else cause)


class InputError(GicsolveError, ValueError):
    """The input is malformed or too large, or a file cannot be read or written. It is also a ValueError."""


class TooLarge(InputError):
    """The input is well formed, but past a limit."""


class Unlisted(TooLarge):
    """Something needs the list of a game's queries, and that does not fit."""

    is_named = False  # whether the message says what needs it

    def named(self, needer: str) -> "Unlisted":
        """Return the error with the command or option that needs the list, unless it has one."""
        if self.is_named:
            return self
        error = Unlisted(self.cause.replace("this needs", f"{needer} needs", 1), place=self.place)
        error.is_named = True
        return error


class UnsupportedError(GicsolveError):
    """The input is well formed, but the quantity or the mix of options does not apply to it."""


class InternalError(GicsolveError):
    """A witness failed its own check: a fault in gicsolve."""


MOST_NAMES_COMPARED = 5000  # with a name that is unknown
MOST_NAMES_LISTED = 16
_Error = TypeVar("_Error", bound=GicsolveError)


def inside(place: object, error: _Error) -> _Error:
    """The same error, placed within a file or an instance."""
    return type(error)(error.cause, place=f"{place}: {error.place}" if error.place else place)


def reason(error: GicsolveError, known_place: str) -> str:
    """The message, for a reader who knows already which instance it is about."""
    if error.place.startswith(f"{known_place}: "):
        return f"{error.place.removeprefix(f'{known_place}: ')}: {error.cause}"
    return error.cause if error.place == known_place else str(error)


def unknown_name(
    kind: str, name: object, known: Iterable[str], place: str = "", *, meant: str | None = None
) -> InputError:
    """The error for a name that is not among `known`, with the one that is `meant`, or else the nearest."""
    choices = list(islice(known, MOST_NAMES_COMPARED))
    nearest = [meant] if meant else get_close_matches(str(name)[:200], choices, n=1)
    if nearest:
        hint = f"; did you mean {nearest[0]!r}?"
    else:
        hint = f"; the choices are {', '.join(choices)}" if 0 < len(choices) <= MOST_NAMES_LISTED else ""
    error = InputError(f"unknown {kind} {name!r}{hint}", place=place)
    error.place = place or kind  # the cause names it already
    return error


def exclusive(*options: str) -> UnsupportedError:
    """The error for options that were given together."""
    return UnsupportedError("they exclude each other; give one of them", place=" and ".join(options))
