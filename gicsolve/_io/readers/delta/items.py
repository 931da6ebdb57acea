"""Reads DELTA's item descriptions, with the directives that say what their attributes stand for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from gicsolve._io.readers.characters import Character, Taxon, Value, short_or_long_names
from gicsolve._text.wording import quoted

from .character_list import state_indices
from .directives import Directives
from .text import REAL, SLASH, SPAN, WHOLE, Passage, read_wording, words_outside_comments

# Up to three normal values, perhaps between extreme ones in parentheses, as in (1-)2-3-4(-6).
_NUMBERS = re.compile(rf"(?:\(({REAL})-\))?({REAL})(?:-({REAL}))?(?:-({REAL}))?(?:\(-({REAL})\))?")
_STATES = re.compile(rf"{WHOLE}(-{WHOLE})*")
_BRACKET_OR_ITEM = re.compile(r"[<>]|(?<!\S)#")
NUMBER_FOR_NAME = re.compile(rf"\s*({WHOLE})\.\s")  # after a #, as in a list of images
ERROR_DIGITS = 6  # to which the ends of a range from *PERCENT ERROR are rounded outwards


def read_items(directives: Directives, characters: Sequence[Character]) -> list[Taxon]:
    """Return a taxon for each item. A variant item, marked #+, has the main item's values where it gives none."""
    reader = _AttributeReader(directives, characters)
    descriptions = directives["ITEM DESCRIPTIONS"]
    taxa, wordings = [], []
    main_values: dict[int, Value] = {}
    line, position = 1, 0  # in the file
    for item in split_at_hashes(descriptions):
        line += item.file_text.count("\n", position, item.start)
        position = item.start
        slash = SLASH.search(item.text)
        if not slash:
            raise item.error("the item's name does not end with a slash")
        name = item.text[: slash.start()]
        wording = read_wording(name.removeprefix("+"))
        values = reader.read(item.part(slash.end()), wording.short)
        if not name.startswith("+"):
            main_values = values
        taxa.append(Taxon(wording.short, wording.caption, line, main_values | values))
        wordings.append(wording)
    names = short_or_long_names([wording.short for wording in wordings], [wording.long for wording in wordings])
    for taxon, name in zip(taxa, names, strict=True):
        taxon.name = name
    return taxa


def split_at_hashes(passage: Passage) -> list[Passage]:
    """Return what follows each # that stands outside comments, up to the next."""
    text = passage.text
    starts = list(_hashes(text))
    stray = passage.part(0, starts[0] if starts else None).stripped()
    if stray.text:
        raise stray.error(f"expected # and the first item, found {quoted(stray.text)}")
    return [passage.part(start + 1, end) for start, end in zip(starts, [*starts[1:], len(text)], strict=False)]


def _hashes(text: str) -> Iterator[int]:
    """Yield the position of each #. An item's name after it is passed over, as its brackets need not pair."""
    depth = position = 0
    while mark := _BRACKET_OR_ITEM.search(text, position):
        position = mark.end()
        if mark[0] == "<":
            depth += 1
        elif mark[0] == ">":
            depth = max(depth - 1, 0)
        elif depth == 0:
            yield mark.start()
            if not NUMBER_FOR_NAME.match(text, position):
                slash = SLASH.search(text, position)
                position = slash.end() if slash else len(text)


class _AttributeReader:
    """Reads attributes such as 4,1/3 and 9,(1-)2-5. "And" is read as "or", since a user may notice either state."""

    def __init__(self, directives: Directives, characters: Sequence[Character]):
        self.characters = characters
        self.accepts_duplicates = "ACCEPT DUPLICATE VALUES" in directives
        self.state_when_bare: dict[int, int] = {}  # of a character that an item names without a value
        for at, entry in directives.entries("IMPLICIT VALUES", rf"({SPAN}),({WHOLE})(?::({WHOLE}))?", "6,2"):
            for index in self._indices(at, entry[1]):
                characters[index].implicit_state = state_indices(at, entry[2], characters, index)[0]
                if entry[3]:
                    self.state_when_bare[index] = state_indices(at, entry[3], characters, index)[0]
        self.without_extremes: set[int] = set()
        for at, entry in directives.entries("USE NORMAL VALUES", SPAN, "3-5"):
            self.without_extremes.update(self._indices(at, entry[0]))
        self.absolute_errors = self._errors(directives, "ABSOLUTE ERROR")
        self.percent_errors = self._errors(directives, "PERCENT ERROR")

    def _indices(self, at: Passage, span: str) -> range:
        return at.indices(span, len(self.characters), "character")

    def _errors(self, directives: Directives, name: str) -> dict[int, Decimal]:
        errors: dict[int, Decimal] = {}
        for at, entry in directives.entries(name, rf"({SPAN}),(?!-)({REAL})", "3-5,10"):
            errors.update(dict.fromkeys(self._indices(at, entry[1]), at.number(entry[2])))
        return errors

    def read(self, attributes: Passage, item_name: str) -> dict[int, Value]:
        """Return an item's values, by character."""
        values: dict[int, Value] = {}
        for attribute, at in words_outside_comments(attributes):
            number, comma, alternatives = attribute.partition(",")
            if not re.fullmatch(WHOLE, number):
                raise at.error(f"expected an attribute such as 4,1/2, found {quoted(attribute)}")
            index = self._indices(at, number)[0]
            value = Value()
            if not comma and index in self.state_when_bare:
                value.states.add(self.state_when_bare[index])
            if comma and self.characters[index].kind != "text":
                for alternative in re.split("[/&]", alternatives):
                    self._add(value, alternative, index, at)
            if values.get(index, value) != value and not self.accepts_duplicates:
                raise at.error(f"{quoted(item_name)} has character {number} twice")
            values[index] = value
        return values

    def _add(self, value: Value, text: str, index: int, at: Passage) -> None:
        """Add one alternative of an attribute: "-" for not applicable, U for unknown, V for variable, or values."""
        character = self.characters[index]
        if text == "-":
            value.inapplicable = True
        elif text == "U" or (text == "V" and character.kind == "measurement"):
            value.unknown = True
        elif text == "V":
            value.states |= character.all_states
        elif character.kind == "measurement" and (numbers := _NUMBERS.fullmatch(text)):
            value.ranges.append(self._range(numbers, index, at))
        elif character.kind == "states" and _STATES.fullmatch(text):
            states = [state_indices(at, state, self.characters, index)[0] for state in text.split("-")]
            value.states.update(range(min(states), max(states) + 1) if character.is_ordered else states)
        else:
            raise at.error(f"{quoted(text)} is not a value of character {index + 1}")

    def _range(self, match: re.Match[str], index: int, at: Passage) -> tuple[Decimal, Decimal]:
        """Return the least and the greatest of the numbers. A single number is widened by its character's error."""
        texts = match.groups()[1:-1] if index in self.without_extremes else match.groups()
        numbers = [at.number(text) for text in texts if text]
        if len(numbers) == 1:
            number = numbers[0]
            if index in self.absolute_errors:
                numbers += [number - self.absolute_errors[index], number + self.absolute_errors[index]]
            if index in self.percent_errors:
                factor = 1 + self.percent_errors[index] / 100
                low, high = sorted([number / factor, number * factor])
                numbers.append(low.normalize(Context(ERROR_DIGITS, ROUND_FLOOR)))
                numbers.append(high.normalize(Context(ERROR_DIGITS, ROUND_CEILING)))
        return min(numbers), max(numbers)
