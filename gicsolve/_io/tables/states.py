"""What the cells of one column mean: states, lists of states, unknowns and blanks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from unicodedata import normalize

import numpy as np

from gicsolve._io.grid import Cell
from gicsolve._io.names import fold, listed, tidy
from gicsolve._io.numerals import read_number, read_span
from gicsolve._io.reading import Reading
from gicsolve._io.units import known_unit
from gicsolve._model.answers import Answers
from gicsolve._text.wording import NO_WORDS, YES_WORDS

from .column import Column

MOST_LINKS = 20  # how far a chain such as a/b, b/c, c/d is followed
SYNONYMS = {"yes": "yes", "y": "yes", "true": "yes", "1": "yes", "no": "no", "n": "no", "false": "no", "0": "no"}
_OPPOSITES = {"1": "0", "Y": "N", "y": "n", "Yes": "No", "YES": "NO", "TRUE": "FALSE", "True": "False", "true": "false"}
_NOT_AVAILABLE = re.compile(
    r"n/a|na|n\.a\.?|<na>|nan|null"
    r"|#[¡¿]?[^\W\d][\w/.]*[!?]|#n/[adv]|#nv|#н/д|#getting_data|err:\d{3}|#{4,}"  # a spreadsheet's error values
)
_DATE_OR_FRACTION = re.compile(r"(?=[^/]*\d)[\d .,:+-]+(/[\d .,:+-]+)+\w{0,4}|\d+/[^\W\d]{3,9}/\d+")
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=[^\d ]+$)")  # as in "5 cm"
_FINAL_STOP = re.compile(r"(?<=[^\W\d]{2}) ?[.,;]$")  # as in "smooth."
_HYPHEN = re.compile(r"(?<=[^\W\d]{3})[-_](?=[^\W\d]{3})")  # as in "dark-red"


@dataclass(frozen=True)
class CellRules:
    """What the options say about the cells of one column.

    `way` is the option that names the column, if any. Under "literal" each cell is one state, as it is written. Under
    "lists" a cell is split at every slash, comma, semicolon and "or".
    """

    way: str
    unknown: frozenset[str]  # the words that mean unknown, in lower case
    means: Mapping[str, str]  # for a word in lower case, the cell that it stands for
    na: str | None
    decimal: str

    @classmethod
    def of(cls, column: Column, options: Reading, way: str = "") -> CellRules:
        name = fold(column.name)
        unknown = set() if way == "literal" else {"?"}
        for item in (fold(str(item)) for item in listed(options.get("unknown"))):
            own = re.findall(rf"(?:^|,) ?{re.escape(name)} ?=([^,]*)", item)
            unknown.update(word.strip() for word in (item, *item.split(","), *own))
        general, specific = {}, {}
        for word, cell in (options.get("means") or {}).items():
            text = "|".join(map(str, cell)) if isinstance(cell, list | tuple | set) else str(cell)
            text = "?" if cell is None else tidy(text)
            word = fold(str(word))
            if word.startswith(f"{name}:"):
                specific[word.removeprefix(f"{name}:").strip()] = text
            general[word] = text  # a word may itself hold a colon
        decimal = options.get("decimal") or "point"
        return cls(way, frozenset(unknown - {""}), general | specific, options.get("na"), decimal)

    def meaning(self, text: str) -> str:
        return self.means.get(fold(text), text) if self.means else text

    def parts(self, cell: Cell, slashed: Mapping[str, str]) -> list[str]:
        """Return the states that a cell lists. `slashed` rewrites the cells in which a slash was taken for "or"."""
        if not isinstance(cell, str):
            parts = list(cell or ())
        elif self.way == "literal" or fold(cell) in self.means or fold(cell) in self.unknown or is_not_available(cell):
            parts = [cell]
        else:
            parts = split_cell(slashed.get(cell, cell), every_mark=self.way == "lists")
        states = []
        for part in parts:
            states += split_cell(self.meaning(part)) if self.means and fold(part) in self.means else [part]
        return [state for state in states if state]


@dataclass(frozen=True)
class States:
    """A column, read. `cells[value]` holds the states of each distinct cell: none for a blank, None if unknown."""

    column: Column
    rules: CellRules
    cells: list[tuple[int, ...] | None]
    names: list[str]
    spellings: Mapping[str, str]  # each other spelling, and the state that it was taken for
    missing: list[int]  # the values that say NA, unless an option gives that a meaning
    blanks: int  # how many rows are blank

    @property
    def is_typed(self) -> bool:
        """Whether its states are words that someone typed into cells, and not ones that the source declares."""
        return not _is_exact(self.column, self.rules)

    def rows_with_several(self) -> int:
        return sum(count for cell, count in zip(self.cells, self.column.counts, strict=True) if cell and len(cell) > 1)

    def rows_unknown(self) -> int:
        return sum(count for cell, count in zip(self.cells, self.column.counts, strict=True) if cell is None)

    def with_blanks_as(self, meaning: str) -> States:
        """Return the column with each blank unknown, or in its state for yes or for no, which is added if need be."""
        if not self.blanks:
            return self
        names, filler = self.names, None
        if meaning != "unknown":
            name = _state_for(meaning, names)
            names = names if name in names else [*names, name]
            filler = (names.index(name),)
        return replace(self, names=names, cells=[filler if cell == () else cell for cell in self.cells])

    def size(self) -> tuple[int, int]:
        """Count the questions, and the cells that they take for each candidate."""
        is_sure = all(cell and len(cell) == 1 for cell in self.cells)
        return 1, (1 if is_sure else max(len(self.names), 1))

    def answers(self) -> Answers:
        """Return the column as a question. Numbers come in rising order, and other states as they first appear."""
        names = self.names or ["?"]
        if set(names) < {"0", "1"} and not (self.column.declared and self.column.declared.offer_all):
            names = ["0", "1"]
        elif all(read_number(name, "point") is not None for name in names):
            names = sorted(names, key=lambda name: read_number(name, "point") or 0)
        number = {name: index for index, name in enumerate(names)}
        cells = [cell and [number[self.names[state]] for state in cell] for cell in self.cells]
        if all(cell and len(cell) == 1 for cell in cells):
            return Answers(names, np.array(cells)[self.column.codes, 0])
        return Answers.from_cells(names, cells).take(self.column.codes)


def _state_for(meaning: str, states: Sequence[str]) -> str:
    """Return the state that says "yes" or "no": one of these, or else the opposite of the only one, or that word."""
    words = NO_WORDS if meaning == "no" else YES_WORDS
    if not {state.casefold() for state in states} <= YES_WORDS | NO_WORDS:  # among colours, "n" may stand for brown
        words = {"no", "false", "0"} if meaning == "no" else {"yes", "true"}
    for state in states:
        if state.casefold() in words:
            return state
    opposites = _OPPOSITES if meaning == "no" else {no: yes for yes, no in _OPPOSITES.items()}
    return opposites.get(states[0], meaning) if len(states) == 1 else meaning


def is_not_available(text: str) -> bool:
    return bool(_NOT_AVAILABLE.fullmatch(text.casefold()))


@lru_cache(maxsize=4096)
def state_key(text: str, style: str = "point") -> str | Fraction:
    """Return what two spellings of one state have in common."""
    if (number := read_number(text, style)) is not None:
        return number
    if text in ("–", "−"):
        return "-"
    plain = _FINAL_STOP.sub("", _HYPHEN.sub(" ", normalize("NFKC", text)))
    return _BEFORE_UNIT.sub("", fold(plain))


def with_unit_by_number(states: Iterable[str], style: str = "point") -> dict[object, str]:
    """Return the states such as "5 V" by their numbers, if all share the unit. The type 1a has none.

    >>> with_unit_by_number(["5 V", "5", "2 fused", "1a"])
    {Fraction(5, 1): '5 V'}
    """
    spans = {state: read_span(state) for state in states if " " in state or state.endswith("%")}
    numbers = {state: span for state, span in spans.items() if span and len(span.ends) == 1 and _is_unit(span.unit)}
    if len({span.unit for span in numbers.values()}) != 1:
        return {}
    return {state_key(span.ends[0], style): state for state, span in numbers.items()}


def _is_unit(word: str) -> bool:
    """Tell whether a word after a number is a unit of time or money, or a symbol: mm and kHz are, and "red" is not."""
    return 0 < len(word) <= 2 or (len(word) == 3 and not word.islower()) or bool(known_unit(word))


def split_cell(text: str, *, every_mark: bool = False) -> list[str]:
    """Return the parts of a list in brackets or between bars.

    >>> split_cell("['a', b]"), split_cell("a|b"), split_cell("a, b"), split_cell("a, b or c", every_mark=True)
    (['a', 'b'], ['a', 'b'], ['a, b'], ['a', 'b', 'c'])
    """
    if text.isalnum():
        return [text]
    if len(text) > 1 and text[0] + text[-1] in ("[]", "{}") and not re.search(r"[\[\]{}]", text[1:-1]):
        parts = [tidy(part) for part in re.split("[,;|]", text[1:-1])]
        return [part[1:-1] if len(part) > 2 and part[0] == part[-1] and part[0] in "'\"" else part for part in parts]
    parts = [tidy(part) for part in re.split("(?i)[/|,;]| or " if every_mark else r"\|", text)]
    return parts if all(parts) or (every_mark and any(parts)) else [text]


def _is_exact(column: Column, rules: CellRules) -> bool:
    """Tell whether the states are to be taken as spelled, by an option or since the source declares them."""
    return rules.way == "literal" or not any(isinstance(cell, str) and cell for cell in column.values)


def guess_slashed_lists(column: Column, rules: CellRules) -> dict[str, str]:
    """Return the cells such as "red/green" that are lists, written with bars. A part must be a state already."""
    texts = [cell for cell in column.values if isinstance(cell, str)]
    slashed = [text for text in texts if "/" in text and not is_not_available(text) and split_cell(text) == [text]]
    if not slashed or rules.way in ("literal", "lists"):
        return {}
    # No date or fraction is written 0/1 or 2/1, so beside those 1/2 is a list too.
    if not any(re.fullmatch(r"0(/\d)+|\d/[01]", text) for text in slashed):
        slashed = [text for text in slashed if not _DATE_OR_FRACTION.fullmatch(text)]
    parts = {text: [tidy(part) for part in text.split("/")] for text in slashed}
    keys = {text: {state_key(part, rules.decimal) for part in own} for text, own in parts.items() if all(own)}
    states = {state_key(text, rules.decimal) for text in texts}
    lists: dict[str, str] = {}
    for _ in range(MOST_LINKS):  # once red/green is a list, green is a state, and so green/blue is a list
        found = [text for text in keys if text not in lists and keys[text] & states]
        for text in found:
            lists[text] = "|".join(parts[text])
            states |= keys[text]
    return lists


def guess_spellings(column: Column, rules: CellRules, slashed: Mapping[str, str]) -> dict[str, str]:
    """Return each spelling that is taken for another, which is the first of its kind in the column."""
    if _is_exact(column, rules):
        return {}
    keys: dict[str, object] = {}
    for cell in column.values:
        parts = rules.parts(cell, slashed)
        if not _is_unknown(parts, rules):
            keys |= {part: "n/a" if is_not_available(part) else state_key(part, rules.decimal) for part in parts}
    with_unit = with_unit_by_number(keys, rules.decimal)
    keys |= {part: keys[with_unit[key]] for part, key in keys.items() if key in with_unit}
    if {str(key) for key in keys.values()} <= SYNONYMS.keys():
        keys = {part: SYNONYMS[str(key)] for part, key in keys.items()}
    names: dict[object, str] = {}
    for part, key in keys.items():
        names.setdefault(key, re.sub(r"^(-?\d+)\.0+$", r"\1", part))
    return {part: names[key] for part, key in keys.items() if part != names[key]}


def _is_unknown(parts: Sequence[str], rules: CellRules) -> bool:
    return any(fold(part) in rules.unknown or (rules.na == "unknown" and is_not_available(part)) for part in parts)


def read_states(
    column: Column,
    rules: CellRules,
    slashed: Mapping[str, str],
    spellings: Mapping[str, str],
    known: Sequence[str] = (),
) -> States:
    """Read a column under the guesses that were made for it. `known` are answers that the user has seen."""
    if _is_exact(column, rules):
        rules = replace(rules, unknown=rules.unknown - {"?"}, na="inapplicable")
    declared = column.declared.states if column.declared else ()
    numbers: dict[str, int] = {}
    if column.declared and column.declared.offer_all:
        offered = (state for state in declared if fold(state) not in rules.unknown and fold(state) not in rules.means)
        numbers = {state: number for number, state in enumerate(offered)}
    cells: list[tuple[int, ...] | None] = []
    missing = []
    for value, cell in enumerate(column.values):
        parts = rules.parts(cell, slashed)
        is_made_unknown = bool(rules.means) and parts == ["?"] and cell != "?"  # even where a written ? is a state
        if cell is None or is_made_unknown or _is_unknown(parts, rules):
            cells.append(None)
            continue
        if rules.na is None and any(map(is_not_available, parts)):
            missing.append(value)
        states = {numbers.setdefault(spellings.get(part, part), len(numbers)) for part in parts}
        cells.append(tuple(sorted(states)))
    # Saved strategies have no branch for a state that no row lists, so it is an answer only once it has been seen.
    seen = [state for state in declared if fold(state) in map(fold, known) and state not in numbers]
    blanks = sum(count for cell, count in zip(cells, column.counts, strict=True) if cell == ())
    return States(column, rules, cells, [*numbers, *seen], spellings, missing, blanks)
