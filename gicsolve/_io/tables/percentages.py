"""Cells that give the percentage of a candidate's strains or cases in which a test is positive."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from gicsolve._io.grid import Cell, text_of
from gicsolve._io.names import fold
from gicsolve._io.numerals import read_either_style, read_fraction, read_span
from gicsolve._io.reading import Reading
from gicsolve._model.answers import Answers
from gicsolve._model.chances import Chances, StateChances, spread_evenly
from gicsolve._model.errors import InputError
from gicsolve._model.exact import read_exact, without_float_noise
from gicsolve._model.measurements import Range
from gicsolve._model.spelling import option
from gicsolve._text.wording import NO_WORDS, YES_WORDS

from .column import Column
from .states import CellRules, is_not_available


@dataclass(frozen=True)
class Shares:
    """A column of shares of positives, as written: in percent or as fractions."""

    column: Column
    ranges: dict[int, Range]  # for each distinct cell that is a number or a range
    others: dict[int, Cell]  # for each other: a sure yes or no, a blank, NA, or None for unknown
    stray: list[int]  # the cells that are none of these, and are unknown for now

    def bare_numbers(self) -> dict[int, Fraction]:
        """Return the upper end of each distinct cell that has no percent sign."""
        cells = self.column.values
        return {value: high for value, (_, high) in self.ranges.items() if "%" not in text_of(cells[value])}

    def rounded(self, limits: Range) -> Column:
        """Return the column with no up to the lower limit, yes from the higher, and either in between."""
        cells = dict(self.others)
        for value, (low, high) in self.ranges.items():
            possible = {"yes": high > limits[0], "no": low < limits[1]}
            cells[value] = tuple(answer for answer in possible if possible[answer])
        return replace(self.column, values=[cells[value] for value in range(len(cells))])

    def chances(self, answers: Answers, whole: Fraction) -> StateChances:
        """Return each row's chances. A range counts as its middle, and any other cell is spread evenly.

        `answers` are those of the rounded column. They may lack yes or no, and have one more row, for "no fault".
        """
        states = tuple(dict.fromkeys([*answers.names, "yes", "no"]))
        padding = [Fraction(0)] * (len(states) - len(answers.names))
        rows = [(*row, *padding) for row in spread_evenly(answers.matrix()).rows()]
        for row, value in enumerate(self.column.codes.tolist()):
            if value in self.ranges:
                share = min(sum(map(without_float_noise, self.ranges[value])) / (2 * whole), Fraction(1))
                rows[row] = tuple({"yes": share, "no": 1 - share}.get(state, Fraction(0)) for state in states)
        return StateChances(states, Chances.from_rows(rows))


def certainty(columns: Iterable[Shares], options: Reading) -> Fraction:
    """Return the number that means always: 1 if the cells are fractions, and 100 if they are percentages."""
    for shares in columns:
        if any("%" in word for word in shares.column.words):
            has_sign = not _limits_are_fractions(options)  # if they are, such cells have become fractions too
        else:
            has_sign = "%" in shares.column.heading
        if has_sign or any(high > 1 for _, high in shares.ranges.values()):
            return Fraction(100)
    return Fraction(100 if "percent" in options and read_limits(options)[1] > 1 else 1)


def likely_fractions(columns: Sequence[Shares]) -> Iterator[tuple[Column, int]]:
    """Yield the cells of a table of percentages that look like fractions of 1, each by its column and its value.

    Those are such as 49/50; and such as 0.98, unless its column has % in the heading or a bare number over 1. So is 1,
    if no column has such a number.
    """
    bare = [shares.bare_numbers() for shares in columns]
    is_over_1 = [max(numbers.values(), default=0) > 1 for numbers in bare]
    one_is_percent = any(is_over_1)
    for shares, numbers, over_1 in zip(columns, bare, is_over_1, strict=True):
        is_in_percent = over_1 or "%" in shares.column.heading
        for value, number in numbers.items():
            is_small = 0 < number < 1 or (number == 1 and not one_is_percent)
            if (is_small and not is_in_percent) or read_fraction(text_of(shares.column.values[value])):
                yield shares.column, value


def _limits_are_fractions(options: Reading) -> bool:
    return "percent" in options and read_limits(options)[1] <= 1 and "%" not in str(options["percent"])


def read_limits(options: Reading) -> Range:
    place = option("percent")
    given = [part for item in options["percent"] or () for part in str(item).split(",")]
    limits = [read_exact(part.strip().removesuffix("%"), place) for part in given]
    if len(limits) != 2 or not 0 <= limits[0] < limits[1] <= 100:
        raise InputError("expected two percentages, the lower first, such as 15,85", place=place)
    return limits[0], limits[1]


def read_shares(column: Column, options: Reading) -> Shares:
    shares = Shares(column, ranges={}, others={}, stray=[])
    rules = CellRules.of(column, options)
    for value, cell in enumerate(column.values):
        text = fold(rules.meaning(text_of(cell)))
        span = read_span(text)
        ends = [read_either_style(end) or Fraction(0) for end in span.ends] if span and span.unit in ("", "%") else []
        if span and span.unit == "%" and _limits_are_fractions(options):
            ends = [end / 100 for end in ends]
        if "chances" in options and (fraction := read_fraction(text)) is not None:
            ends = [fraction]
        if text in rules.unknown or (not text and "blank" not in options):
            shares.others[value] = None
        elif not text or is_not_available(text):
            shares.others[value] = text
        elif ends and 0 <= ends[0] <= ends[-1] <= 100:
            shares.ranges[value] = ends[0], ends[-1]
        elif text in YES_WORDS | NO_WORDS:
            shares.others[value] = ("yes",) if text in YES_WORDS else ("no",)
        else:
            shares.others[value] = None
            shares.stray.append(value)
    return shares
