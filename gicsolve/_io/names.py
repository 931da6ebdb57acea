"""Names as users write them: their tidy form, and finding one among those of a source."""

import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TypeAlias

from gicsolve._model.errors import InputError, unknown_name
from gicsolve._model.spelling import option

Name: TypeAlias = str | int  # a name, or a position
Names: TypeAlias = str | int | Sequence[str | int]
_INVISIBLE = dict.fromkeys(map(ord, "\0\xad\u200b\u200e\u200f\u2060\ufeff"))


def listed(names: Names | None) -> list[str | int]:
    if names is None:
        return []
    return [names] if isinstance(names, str | int) else list(names)


def tidy(text: str) -> str:
    """Return the text without stray or invisible spaces, and with each accent in one form."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def fold(text: str) -> str:
    return tidy(text).casefold()


class Finder:
    """Finds a name as written; else in another letter case; else by number.

    `positions` is True for positions from 1, or gives each name's number. `offered` are the names that a message
    suggests.
    """

    def __init__(self, names: Sequence[str], kind: str, place: str, *, positions: bool | Sequence[int] = False):
        self.names, self.kind, self.place = names, kind, place
        self.offered = names
        if isinstance(positions, bool):
            positions = range(1, len(names) + 1) if positions else ()
        self.positions = {number: index for index, number in enumerate(positions)}
        self._exact = {name: index for index, name in enumerate(names)}
        self._folded: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            self._folded.setdefault(fold(name), []).append(index)

    def get(self, name: str | int) -> int | None:
        if isinstance(name, str) or not self.positions:
            if str(name) in self._exact:
                return self._exact[str(name)]
            alike = self._folded.get(fold(str(name)), [])
            if len(alike) == 1:
                return alike[0]
        return self.positions.get(int(name)) if re.fullmatch(r"\s*[0-9]{1,9}\s*", str(name)) else None

    def one(self, name: str | int, key: str) -> int:
        """Return the index of a name that the option `key` gives, or refuse it."""
        if (index := self.get(name)) is not None:
            return index
        place = f"{self.place}: {option(key)}"
        if self.positions and str(name).isdigit():
            raise InputError(
                f"no {self.kind} {name}; they run from {min(self.positions)} to {max(self.positions)}", place=place
            )
        raise unknown_name(self.kind, name, self.offered, place)

    def many(self, names: Names | None, key: str) -> list[int]:
        """Return the indices of the items, each a name or a list such as "colour,leaf*,7-9".

        >>> Finder(["a, b", "T1", "T2", "c"], "column", "", positions=True).many("a, b,t*,3-4", "tests")
        [0, 1, 2, 2, 3]
        """
        return [index for name in self.split(names) for index in self.matching(name, key)]

    def split(self, names: Names | None) -> list[str | int]:
        """Return the items of the lists. A comma that belongs to a name separates nothing."""
        items: list[str | int] = []
        longest = 1 + max((name.count(",") for name in self.names), default=0)
        for item in listed(names):
            if not isinstance(item, str):
                items.append(item)
                continue
            parts = item.split(",")
            while parts:
                ends = range(min(longest, len(parts)), 1, -1)
                end = next((end for end in ends if self.get(",".join(parts[:end])) is not None), 1)
                items.append(",".join(parts[:end]))
                parts = parts[end:]
        return items

    def matching(self, name: str | int, key: str) -> list[int]:
        """Return the indices of a name, of a run of positions, or of a pattern with the wildcards * and ?."""
        if isinstance(name, str) and self.get(name) is None:
            run = re.fullmatch(r"\s*([0-9]{1,9})-([0-9]{1,9})\s*", name)
            if run and self.positions and int(run[1]) <= int(run[2]):
                return list(range(self.one(int(run[1]), key), self.one(int(run[2]), key) + 1))
            pattern = fold(name).replace("[", "[[]")  # brackets often hold a heading's unit
            found = [index for folded in self._folded if fnmatchcase(folded, pattern) for index in self._folded[folded]]
            if found and ("*" in name or "?" in name):
                return sorted(found)
        return [self.one(name, key)]
