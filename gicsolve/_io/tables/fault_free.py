"""The state in which nothing is wrong, as one more row of a table of faults: it passes every test."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

from gicsolve._io.grid import Cell, text_of
from gicsolve._io.names import Finder, fold, listed, tidy
from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError
from gicsolve._model.exact import read_weight
from gicsolve._model.spelling import option
from gicsolve._text.wording import NO_WORDS, YES_WORDS, quoted

from .column import Column
from .guesses import Guesses

FAULT_FREE = "no fault"
PASSES = ("pass", "passed", "passes", "ok", "good", "normal")
FAILS = {"fail", "failed", "fails", "bad", "abnormal"}
_BLANK = "(blank)"  # how a blank is recorded among the guesses


def passing_cells(
    tests: Mapping[int, Column], measured: set[int], options: Reading, guesses: Guesses, place: str
) -> dict[int, Cell]:
    """Return each test's cell when there is no fault: as `passing` gives it, or else as tables of faults usually do.

    The cell is None where nothing tells.
    """
    own, words = _given_answers(list(tests.values()), options, place)
    cells: dict[int, Cell] = {}
    for index, column in tests.items():
        if column.name in own:  # the faults need not show it
            cells[index] = _cell_saying(column, [fold(own[column.name])]) or own[column.name]
        else:
            cells[index] = None if index in measured else _cell_saying(column, words)
    undecided = [index for index, cell in cells.items() if cell is None and index not in measured]
    for index, guess in guesses.decide_by_column("passing", undecided, lambda index: _guess(tests[index])).items():
        if FAULT_FREE in guess:
            text = "" if guess[FAULT_FREE] == _BLANK else guess[FAULT_FREE]
            cells[index] = _cell_saying(tests[index], [text]) or text
    return cells


def _given_answers(tests: Sequence[Column], options: Reading, place: str) -> tuple[dict[str, str], list[str]]:
    """Return the answers that `passing` gives to single tests, and the words that it gives for all."""
    finder = Finder([column.name for column in tests], "test", place)
    own: dict[str, str] = {}
    words: list[str] = []
    for item in (part for given in listed(options.get("passing")) for part in _items(str(given))):
        test, _, answer = item.rpartition("=")
        if test:
            own[finder.names[finder.one(test.strip(), "passing")]] = tidy(answer)
        elif any(_cell_saying(column, [fold(answer)]) is not None for column in tests):
            words.append(fold(answer))
        else:
            raise InputError(f"no test has the answer {quoted(fold(answer))}", place=f"{place}: {option('passing')}")
    return own, words


def _items(text: str) -> list[str]:
    """Return the items of a list, in which a decimal comma stays."""
    items: list[str] = []
    for part in text.split(","):
        if items and part.isdecimal() and "=" in items[-1] and items[-1][-1].isdecimal():
            items[-1] += f",{part}"
        else:
            items.append(part)
    return items


def _cell_saying(column: Column, words: Sequence[str]) -> Cell:
    """Return the column's cell that says one of the words, perhaps as another word for yes or no."""
    cells = {fold(text_of(cell)): cell for cell in column.values}
    for word in words:
        if word in cells:
            return cells[word]
        for alike in (YES_WORDS, NO_WORDS):
            if column.is_yes_or_no and word in alike:
                return next((cells[state] for state in sorted(cells.keys() & alike)), word)
    return None


def _guess(column: Column) -> dict[str, str]:
    texts = {fold(text_of(cell)) for cell in column.values}
    states = {state for word in column.words for state in fold(word).split("|")}
    if passes := texts.intersection(PASSES):
        return {FAULT_FREE: passes.pop()} if len(passes) == 1 else {}
    if "" in texts and len(states) == 1 and states <= {"1", "x", "✓", "✔", *FAILS}:
        return {FAULT_FREE: _BLANK}  # a tick marks the faults that the test detects
    if states <= {"0", "1", "0/1"}:
        return {FAULT_FREE: "0"}
    return {FAULT_FREE: "pass"} if states <= FAILS or states == {"x"} else {}


def fault_free_prior(options: Reading, others: Sequence[str]) -> Fraction:
    """Return the prior of "no fault", on the scale of the other priors as they are written."""
    given, place = options["fault_free_prior"], option("fault_free_prior")
    percentage = next((text for text in others if text.endswith("%")), None)
    if percentage and str(given).endswith("%"):
        return read_weight(str(given).removesuffix("%").strip(), place)
    weight = read_weight(given, place)
    if percentage and 0 < weight < 1:
        raise InputError(f"the other priors are such as {quoted(percentage)}; write it with a % too", place=place)
    return weight
