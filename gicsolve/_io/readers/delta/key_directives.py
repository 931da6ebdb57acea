"""Applies what the authors of a DELTA data set want of a key: its characters, their states and costs, its items."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Context, Decimal
from fractions import Fraction

from gicsolve._io.readers.characters import Character, KeyState, Taxon, Value
from gicsolve._io.reading import Reading
from gicsolve._model.legend import Caption
from gicsolve._model.spelling import option
from gicsolve._text.wording import counted, quoted

from .character_list import read_states, split_list, state_indices
from .directives import Directives
from .items import split_at_hashes
from .text import REAL, SPAN, WHOLE, Passage

# The guide's section 5.5: a character costs RBASE^(5 - reliability), and an item weighs ABASE^(abundance - 5).
DEFAULT_BASES = {"RBASE": Decimal("1.4"), "ABASE": Decimal(2)}
USUAL_RATING = 5  # a reliability or an abundance runs from 0 to 10
POWER_DIGITS = 4  # to which a power is rounded if its exponent is not whole, as it is then no fraction
_KEY_RANGE = re.compile(rf"~(?P<at_most>{REAL})|(?P<at_least>{REAL})~|(?P<low>{REAL})(?:-(?P<high>{REAL}))?")


def apply_key_directives(
    directives: Directives, characters: Sequence[Character], taxa: Sequence[Taxon], options: Reading
) -> tuple[list[Taxon], list[str]]:
    """Change the characters and the taxa in place. Return the taxa that are included, and remarks on what was done."""
    remarks = []
    excluded = _excluded(directives, "CHARACTERS", len(characters))
    for index in excluded:
        characters[index].is_excluded = True
    if excluded:
        remarks.append(f"{counted(len(excluded), 'character')} excluded")

    reliabilities = _ratings(directives, "CHARACTER RELIABILITIES", "CHARACTER WEIGHTS", len(characters), "character")
    if reliabilities:
        base = _base(directives, "RBASE")
        for character, reliability in zip(characters, reliabilities, strict=True):
            character.cost = _power(base, USUAL_RATING - reliability)
        remarks.append(f"each character priced at {base}^({USUAL_RATING} - its reliability)")

    _add_key_states(directives, characters, keep_measurements="measurements" in options)
    recut = [character for character in characters if character.key_states and not character.is_excluded]
    if recut:
        remarks.append(f"{counted(len(recut), 'character')} asked by key states")
    if any(character.kind == "measurement" for character in recut):
        remarks[-1] += f" (to cut measurements anywhere, use {option('measurements', 'thresholds')})"

    abundances = _ratings(directives, "ITEM ABUNDANCES", "ITEM WEIGHTS", len(taxa), "item")
    for taxon, abundance in zip(taxa, abundances, strict=False):
        taxon.weight = _power(_base(directives, "ABASE"), abundance - USUAL_RATING)
    _treat_as_variable(directives, characters, taxa)
    excluded = _excluded(directives, "ITEMS", len(taxa))
    for _, last in directives.entries("STOP AFTER ITEM", WHOLE, "12"):
        excluded.update(range(int(last[0]), len(taxa)))
    if excluded:
        remarks.append(f"{counted(len(excluded), 'item')} excluded")
    return [taxon for index, taxon in enumerate(taxa) if index not in excluded], remarks


def _excluded(directives: Directives, what: str, count: int) -> set[int]:
    """Return the indices that are left out, where `what` is CHARACTERS or ITEMS."""
    name = directives.one_of(f"EXCLUDE {what}", f"INCLUDE {what}")
    if name is None:
        return set()
    listed: set[int] = set()
    for at, entry in directives.entries(name, SPAN, "3-5"):
        listed.update(at.indices(entry[0], count, what.lower().removesuffix("s")))
    return listed if name.startswith("EXCLUDE") else set(range(count)) - listed


def _ratings(directives: Directives, by_rating: str, by_weight: str, count: int, noun: str) -> list[Decimal]:
    """Return the reliability of each character, or the abundance of each item; or nothing, if none is given.

    Either may be given as a weight instead, which is 2^(rating - 5).
    """
    name = directives.one_of(by_rating, by_weight)
    if name is None:
        return []
    least, most = (Decimal(0), Decimal(10)) if name == by_rating else (Decimal("0.03125"), Decimal(32))
    ratings = [Decimal(USUAL_RATING)] * count
    for at, entry in directives.entries(name, rf"({SPAN}),({REAL})", "3-5,7"):
        rating = at.number(entry[2])
        if not least <= rating <= most:
            raise at.error(f"the numbers of *{name} run from {least} to {most}, and this is {entry[2]}")
        if name == by_weight:
            rating = round(USUAL_RATING + rating.ln() / Decimal(2).ln(), 12)
        for index in at.indices(entry[1], count, noun):
            ratings[index] = rating
    return ratings


def _base(directives: Directives, name: str) -> Decimal:
    base = DEFAULT_BASES[name]
    for at, entry in directives.entries(name, REAL, "1.4"):
        base = at.number(entry[0])
        if not 1 <= base <= 5:
            raise at.error(f"*{name} runs from 1 to 5, and this is {entry[0]}")
    return base


def _power(base: Decimal, exponent: Decimal) -> Fraction:
    """Return the power, exactly if the exponent is whole.

    >>> print(_power(Decimal("1.4"), Decimal(-2)), float(_power(Decimal("1.4"), Decimal("0.5"))))
    25/49 1.183
    """
    if exponent == int(exponent):
        return Fraction(base) ** int(exponent)
    return Fraction(Context(POWER_DIGITS).power(base, exponent))


def _add_key_states(directives: Directives, characters: Sequence[Character], *, keep_measurements: bool) -> None:
    """Apply entries such as 2,1&3/2 and 9,~5/5-10/10~, in which slashes part the new states."""
    for at, entry in directives.entries("KEY STATES", rf"({SPAN}),(\S+)", "9,~5/5-10/10~"):
        for index in at.indices(entry[1], len(characters), "character"):
            character, parts = characters[index], entry[2].split("/")
            if character.kind == "states":
                character.key_states = [_joined_states(part, characters, index, at) for part in parts]
            elif character.kind == "text":
                raise at.error(f"character {index + 1} is text, and cannot have key states")
            elif not keep_measurements:
                character.key_states = [_range_state(part, character.unit, at) for part in parts]
    if "KEY CHARACTER LIST" in directives:
        _reword_key_states(directives["KEY CHARACTER LIST"], characters)


def _joined_states(text: str, characters: Sequence[Character], index: int, at: Passage) -> KeyState:
    if not re.fullmatch(rf"{SPAN}(&{SPAN})*", text):
        raise at.error(f"expected a key state of character {index + 1} such as 1&3 or 2-4, found {quoted(text)}")
    indices = {state for span in text.split("&") for state in state_indices(at, span, characters, index)}
    states = [characters[index].states[state] for state in sorted(indices)]
    name = " or ".join(state.name for state in states)
    return KeyState(name, states[0].caption if len(states) == 1 else Caption(name), states=indices)


def _range_state(text: str, unit: str, at: Passage) -> KeyState:
    ends = _KEY_RANGE.fullmatch(text)
    if not ends:
        raise at.error(f"expected a key state such as ~5, 5-10, 10~ or 7, found {quoted(text)}")
    if ends["at_most"]:
        low, high = None, at.number(ends["at_most"])
        words = f"up to {high:f} {unit}"
    elif ends["at_least"]:
        low, high = at.number(ends["at_least"]), None
        words = f"{low:f} {unit} or more"
    else:
        low, high = at.number(ends["low"]), at.number(ends["high"] or ends["low"])
        if low > high:
            raise at.error(f"the key state {quoted(text)} runs backwards")
        words = f"{low:f} {unit}" if low == high else f"{low:f} to {high:f} {unit}"
    name = " ".join(words.split())
    return KeyState(name, Caption(name), low=low, high=high)


def _reword_key_states(key_list: Passage, characters: Sequence[Character]) -> None:
    """Take the names of the key states from a character list that was written for them."""
    for listed, character in zip(split_list(key_list), characters, strict=False):
        if not character.key_states:
            continue
        states = read_states(listed)
        if len(states) != len(character.key_states):
            counts = f"{counted(len(states), 'state')} here, and {len(character.key_states)} in *KEY STATES"
            raise listed.feature.error(f"character {listed.number} has {counts}")
        character.key_states = [
            replace(key_state, name=state.name, caption=state.caption)
            for key_state, state in zip(character.key_states, states, strict=True)
        ]


def _treat_as_variable(directives: Directives, characters: Sequence[Character], taxa: Sequence[Taxon]) -> None:
    """Apply entries such as "#4. 44 66", by which item 4 may show any state of two characters."""
    if "TREAT CHARACTERS AS VARIABLE" not in directives:
        return
    for entry in split_at_hashes(directives["TREAT CHARACTERS AS VARIABLE"]):
        numbers = re.fullmatch(rf"\s*(?P<item>{WHOLE})\.(?P<spans>(?:\s+{SPAN})*)\s*", entry.text)
        if not numbers:
            raise entry.error(f"expected an entry such as #4. 44 66, found {quoted('#' + entry.text.strip())}")
        taxon = taxa[entry.indices(numbers["item"], len(taxa), "item")[0]]
        for span in numbers["spans"].split():
            for index in entry.indices(span, len(characters), "character"):
                states = characters[index].all_states
                taxon.values[index] = Value(states, unknown=not states)
