"""What DELTA and SDD data sets hold: characters, and the taxa that they describe.

A character is a test and a taxon is a concept. Characters and states are referred to by their index, from 0.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from decimal import Decimal, DecimalException
from fractions import Fraction
from typing import Literal, TypeAlias

from gicsolve._model.errors import InputError
from gicsolve._model.legend import Caption
from gicsolve._text.wording import quoted

LONGEST_NUMBER = 25  # characters
MOST_POWERS_OF_TEN = 19  # by which a number may be above or below 1

# A dependency. The character that has it does not apply to a specimen which shows, for each of these controlling
# characters, one of the states beside it.
Dependency: TypeAlias = Mapping[int, Set[int]]


@dataclass
class Value:
    """What the specimens of one taxon may show for one character. With nothing set, that is unknown."""

    states: set[int] = field(default_factory=set)
    ranges: list[tuple[Decimal, Decimal]] = field(default_factory=list)
    means: list[Decimal] = field(default_factory=list)  # those that come without any measure of spread
    unknown: bool = False  # whether any other state or number may be seen too
    inapplicable: bool = False  # whether the character may not apply

    @property
    def is_recorded(self) -> bool:
        return bool(self.states or self.ranges or self.means)


@dataclass
class State:
    name: str
    caption: Caption


@dataclass
class KeyState(State):
    """A state that a key asks for in place of a character's own: several of them together, or a range of numbers."""

    states: Set[int] = frozenset()
    low: Decimal | None = None  # None for an open end; the ends are part of the range
    high: Decimal | None = None

    def may_be_shown_by(self, value: Value) -> bool:
        if self.states:
            return not self.states.isdisjoint(value.states)
        return any(
            (self.low is None or self.low <= high) and (self.high is None or low <= self.high)
            for low, high in value.ranges
        )


@dataclass
class Character:
    name: str
    caption: Caption
    kind: Literal["states", "measurement", "text"] = "states"
    states: list[State] = field(default_factory=list)
    is_ordered: bool = False  # whether a range of its states holds those between the ends
    unit: str = ""
    is_count: bool = False
    dependencies: list[Dependency] = field(default_factory=list)
    implicit_state: int | None = None  # that of a taxon which leaves the character out
    key_states: list[KeyState] = field(default_factory=list)
    cost: Fraction | None = None
    is_excluded: bool = False

    @property
    def all_states(self) -> set[int]:
        return set(range(len(self.states)))


@dataclass
class Taxon:
    name: str
    caption: Caption
    line: int
    values: dict[int, Value] = field(default_factory=dict)  # by character
    weight: Fraction | None = None


def short_or_long_names(short_names: Sequence[str], long_names: Sequence[str]) -> list[str]:
    """Return each short name, or the long one where the short one is blank or shared.

    >>> short_or_long_names(["Poa", "Poa", "Zea"], ["Poa (wild)", "Poa (sown)", "Zea (L.)"])
    ['Poa (wild)', 'Poa (sown)', 'Zea']
    """
    uses = Counter(short_names)
    return [short if short and uses[short] == 1 else long for short, long in zip(short_names, long_names, strict=True)]


def read_decimal(text: str, place: str) -> Decimal:
    """Read a number, and refuse one so long or so far from 1 that it would be costly to work with exactly."""
    try:
        number = Decimal(text)
        if number.is_finite() and len(text) <= LONGEST_NUMBER and abs(number.adjusted()) <= MOST_POWERS_OF_TEN:
            return number
    except DecimalException:
        pass
    raise InputError(f"{quoted(text)} is not a number of a usual size", place=place)
