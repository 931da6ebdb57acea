"""The choice among the tables of one file: a workbook's sheets, NEXUS matrices, or SDD data sets."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gicsolve._io.advice import Doubt, either, stop
from gicsolve._io.names import Finder
from gicsolve._io.reading import Reading
from gicsolve._text.wording import some


class Sheet(NamedTuple):
    position: int  # among the file's tables, from 0
    guessed: dict[str, str]  # the option that would force this choice, if the reader made it among several


def choose_sheet(titles: Sequence[str], likely: Iterable[int], noun: str, place: str, options: Reading) -> Sheet:
    """Return the table that the option `sheet` names, or else the only `likely` one. Stop if several are likely."""
    choice = options.get("sheet")
    if choice is not None:
        return Sheet(Finder(titles, noun, place, positions=True).one(choice, "sheet"), {})
    candidates = list(likely) or [0]
    names = [_name(titles, position) for position in candidates]
    if len(candidates) > 1:
        raise stop(Doubt(place, f"it has more than one {noun}: {some(names, 8)}", either("sheet", *names[:3])))
    return Sheet(candidates[0], {"sheet": names[0]} if len(titles) > 1 else {})


def _name(titles: Sequence[str], position: int) -> str:
    """Return what the option `sheet` calls a table: its title if that is its own, and otherwise its number."""
    title = titles[position]
    return title if title and titles.count(title) == 1 else str(position + 1)
