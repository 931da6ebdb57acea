"""Doubts about how to read a source, and the message that lists them with the options that settle them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

from gicsolve._model.errors import InputError
from gicsolve._model.spelling import on_command_line, option

from .reading import Reading

Settings: TypeAlias = Mapping[str, Any]  # options by keyword; a list or a mapping adds to the one that was given
_T = TypeVar("_T")


class Choice(NamedTuple):
    does: str  # such as "leave it out"; empty where the option speaks for itself
    settings: Settings


@dataclass(frozen=True)
class Doubt:
    """A place where the source may not mean what it would be read as, with the choices that settle that.

    The first choice is the likeliest, or the one that claims least. In an `even` doubt the second is as likely.
    A doubt without choices can be settled only by changing the file.
    """

    place: str
    cause: str
    choices: Sequence[Choice] = ()
    even: bool = False

    @property
    def text(self) -> str:
        ways = [f"{does} with {spell(settings)}" if does else spell(settings) for does, settings in self.choices]
        if not ways:
            return self.cause
        if not self.choices[0].does:
            return f"{self.cause}; say which with {' or '.join(ways)}"
        if len(ways) > 1:
            ways[-1] = f"or {ways[-1]}"
        return f"{self.cause}; {', '.join(ways)}"


def choose(does: str = "", **settings: Any) -> Choice:
    return Choice(does, settings)


def either(key: str, *values: object) -> list[Choice]:
    """Return a choice for each of these values of one option."""
    return [Choice("", {key: value}) for value in values]


def spell(settings: Settings) -> str:
    """Return the options as the caller would type them."""
    if not on_command_line.get():
        return ", ".join(option(key, value) for key, value in settings.items())
    flags = []
    for key, value in settings.items():
        if isinstance(value, Mapping):
            flags += [option(key, f"{left}={right}") for left, right in value.items()]
        else:
            flags.append(option(key, value))
    return " ".join(flags)


def joined(options: Settings, more: Settings) -> Any:
    """Return the options with more added. Lists and mappings grow, and any other value is replaced."""
    both = {**options, **more}
    for key in options.keys() & more.keys():
        old, new = options[key], more[key]
        if isinstance(old, list) and isinstance(new, list):
            both[key] = list(dict.fromkeys([*old, *new]))
        elif isinstance(old, Mapping) and isinstance(new, Mapping):
            both[key] = {**old, **new}
    return both


def first_choices(doubts: Sequence[Doubt]) -> Settings:
    """Return the options that settle each doubt by its first choice."""
    settings: Settings = {}
    for doubt in doubts:
        if doubt.choices:
            settings = joined(settings, doubt.choices[0].settings)
    return settings


class Stop(InputError):
    """A source has no reading until a choice is made, as among a workbook's sheets."""

    doubts: Sequence[Doubt]


def stop(*doubts: Doubt) -> Stop:
    error = Stop(doubts[0].text, place=doubts[0].place)
    error.doubts = doubts
    return error


def doubts_in(error: InputError) -> list[Doubt]:
    return list(error.doubts) if isinstance(error, Stop) else [Doubt(error.place, error.cause)]


class Unsettled(InputError):
    """Every doubt about a source. `ways_on` holds the options to add, each set after the words that introduce it."""

    lines: Sequence[str]
    ways_on: Sequence[tuple[str, Settings]]


def unsettled(
    doubts: Sequence[Doubt], options: Reading, place: str, doubts_under: Callable[[Reading], Sequence[Doubt]] | None
) -> Unsettled:
    """Return the error that lists the doubts, and ends with the options that make each first choice.

    If some doubt is even, a second set of options makes the other choice. `doubts_under` gives the doubts that then
    remain, so that this set leads through to the end too.
    """
    if len(doubts) == 1:
        place, lines = doubts[0].place, [doubts[0].text]
    else:
        lines = [f"{len(doubts)} things are in doubt"]
        for doubt in doubts:
            where = "" if doubt.place == place else doubt.place.removeprefix(f"{place}: ") + ": "
            lines.append(f"- {where}{doubt.text}")

    ways: list[tuple[str, Settings]] = []
    with_choices = [doubt for doubt in doubts if doubt.choices]
    if with_choices:
        words = "If the first choice is right each time" if len(with_choices) > 1 else "If the first choice is right"
        if len(with_choices) < len(doubts):
            words += ", and once the rest is mended"
        ways.append((words, first_choices(doubts)))
    if even := next((doubt for doubt in doubts if doubt.even), None):
        does, settings = even.choices[1]
        remaining = doubts_under(joined(options, settings)) if doubts_under else []
        if all(doubt.choices for doubt in remaining):
            ways.append((f"To {does}" if does else "If the second is", joined(settings, first_choices(remaining))))

    keywords = [f"{words}, add {spell(_in_full(options, added))}" for words, added in ways]
    error = Unsettled("\n".join([*lines, *keywords]), place=place)
    error.lines, error.ways_on = lines, ways
    return error


def read_or_advise(read: Callable[[Reading], _T], options: Reading, place: str) -> _T:
    """Return what is read, or turn its `Stop` into advice."""
    try:
        return read(options)
    except Stop as error:
        raise unsettled(error.doubts, options, place, None) from None


def _in_full(options: Settings, added: Settings) -> Settings:
    """Return the added options as they must be typed. A flag may be repeated, but a keyword needs its old items too."""
    if on_command_line.get():
        return added
    both = joined(options, added)
    return {key: both[key] for key in added}
