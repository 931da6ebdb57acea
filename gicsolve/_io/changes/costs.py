"""Lists of names with a number each, from a file or a mapping: the costs of tests, with their set-ups, and priors."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from gicsolve._io.grid import Grid, text_of
from gicsolve._io.names import fold, tidy
from gicsolve._io.numerals import is_amount, read_amounts, stated_units
from gicsolve._io.readers.files import read_side_file
from gicsolve._io.reading import Reading
from gicsolve._io.tables.fault_free import FAULT_FREE, fault_free_prior
from gicsolve._io.tables.vocabulary import refuse_lifetimes, suggests
from gicsolve._io.units import Stated, known_unit, shared_unit
from gicsolve._model.errors import InputError
from gicsolve._model.exact import Exact, Number, read_cost, read_weight
from gicsolve._model.files import FilePath
from gicsolve._model.spelling import option
from gicsolve._text.wording import quoted, some

_TIME = "time|duration|effort|seconds|minutes|hours"
_HEADINGS = {  # of the column of numbers, the surest first
    "cost": (r"^(test.)?(cost|price)s?( ?\(.*\))?$", "cost|price", _TIME),
    "prior": ("prior|prob|weight|rate|freq|count|failures",),
}
# The patterns of other headings.
_RATES = {"false alarms": r"false.?(alarm|pos)|^(p.?)?fa$|^fpr?$", "misses": r"\bmiss(es|ed)?(\b|_)|false.?neg|^fnr?$"}
_ACCURACIES = {  # for each rate, what is 1 less that rate, and its headings
    "false alarms": ("specificity", r"specificit|^sp(ec)?\.?( ?\(?%\)?)?$|true.?neg|^tnr$"),
    "misses": ("sensitivity", r"sensitivit|^s(ens|e|n)\.?( ?\(?%\)?)?$|true.?pos|^tpr$"),
}
_COLUMN_OF_UNITS = r"\bunits?$|^currency$|^per$"
_SHARED = "set.?up|overhead|shared"
_SETUP_COST = rf"({_SHARED}|group).?(cost|price|{_TIME})|(cost|price|{_TIME}) (of|for) .*({_SHARED}|group)"
_UNIT = re.compile(r"[(\[](?P<bracketed>[^()\[\]]{1,12})[)\]]$|^(seconds|minutes|hours)$", re.IGNORECASE)


class Entry(NamedTuple):
    """One line of a list: where it stands, its name, and its number."""

    place: str
    name: str
    amount: Exact


class RateEntry(NamedTuple):
    """A test's rates of false alarms and of misses, as they were given."""

    place: str
    name: str
    false_alarm: object
    miss: object


@dataclass
class Costs:
    """What a list of costs holds."""

    prices: list[Entry]
    setups: dict[str, tuple[Fraction, list[str]]] = field(default_factory=dict)  # by name: the cost, and the tests
    rates: list[RateEntry] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)  # the columns that were not read
    unit: str = ""  # as the file gives it


class _NumberList:
    """A file with a column of names and one of numbers, under any titles and header; or with a row of each.

    `noun` is "cost" or "prior". `is_name` says whether a text names a test or a concept of the instance. The names are
    in the column that holds the most of them. Each other column is `untaken` until it has been given a use.
    """

    def __init__(self, path: FilePath, noun: str, is_name: Callable[[str], bool], options: Reading):
        self.grid = read_side_file(path, options.get("encoding"))
        self.noun, self.decimal = noun, options.get("decimal")
        rows, places = _upright(self.grid, is_name)
        names_in = Counter(position for row in rows for position, text in enumerate(row) if is_name(text))
        self.name_column = min(names_in, key=lambda position: (-names_in[position], position), default=0)
        start = self._first_line(rows, is_name)
        self.places: list[str] = []
        body = []
        for place, row in zip(places[start:], rows[start:], strict=True):
            is_comment = any(row) and row[0].startswith("#") and not is_name(row[0])
            name = "".join(row[self.name_column : self.name_column + 1])
            is_total = not is_name(name) and suggests(name, "total")
            if any(row) and not is_comment and not is_total:
                self.places.append(place)
                body.append(row)
        if not body:
            raise InputError(f"expected a name and its {noun} on each line, such as colour,2.5", place=self.grid.place)
        self.width = max(self.name_column + 2, *map(len, body))
        self.rows = [self._padded(row) for row in body]
        self.header = self._padded(rows[start - 1] if start else [])
        others = (position for position in range(self.width) if position != self.name_column)
        self.column = 0  # of the numbers, once `entries` has chosen it
        self.untaken = [position for position in others if any(row[position] for row in self.rows)]
        self.numeric = {position for position in self.untaken if any(is_amount(row[position]) for row in self.rows)}

    def _padded(self, row: list[str]) -> list[str]:
        return [*row, *[""] * self.width][: self.width]

    def _first_line(self, rows: Sequence[list[str]], is_name: Callable[[str], bool]) -> int:
        """Find the first row below any titles and header: it has a number, or a name with no heading beside it."""
        heading, column = re.compile("|".join(_HEADINGS[self.noun]), re.IGNORECASE), self.name_column
        for index, row in enumerate(rows):
            before, after = row[:column], row[column + 1 :]
            if any(map(is_amount, before + after)):
                return index
            if after and is_name(row[column]) and not any(map(heading.search, after)):
                return index
        return len(rows)

    def headed(self, heading: str) -> list[int]:
        """Return the columns that are not yet taken, and whose heading matches."""
        return [position for position in self.untaken if re.search(heading, self.header[position], re.IGNORECASE)]

    def take(self, *headings: str, numeric: bool = False) -> int | None:
        """Take the first column that is left, under the first of these headings that has one."""
        for heading in headings:
            for position in self.headed(heading):
                if position in self.numeric or not numeric:
                    self.untaken.remove(position)
                    return position
        return None

    def entries(self) -> list[tuple[str, str, str]]:
        """Return each line's place, name and number, from the one column that can hold the numbers."""
        headed = next(filter(None, map(self.headed, _HEADINGS[self.noun])), [])
        is_clear = len(headed) == 1
        beside_the_names = 1 if self.name_column == 0 else 0
        column = headed[0] if is_clear else min(self.numeric.intersection(self.untaken), default=beside_the_names)
        self.untaken = [position for position in self.untaken if position != column]
        self.column = column
        if self.noun == "prior":
            refuse_lifetimes(self.header[column], self.grid.place)
        # Other numbers on a line are harmless only if both columns are headed. A bare 2,5 would else be read as 2.
        rivals = [position for position in self.untaken if not (is_clear and self.header[position])]
        for place, row in zip(self.places, self.rows, strict=True):
            if any(is_amount(row[position]) for position in rivals):
                cause = f'it has several numbers; head one column "{self.noun}", or quote a decimal comma as "2,5"'
                raise InputError(cause, place=place)
            if not row[self.name_column] or row[column] in ("", "-"):
                what = "test" if self.noun == "cost" else "name"
                found = quoted(" ".join(row).strip())
                raise InputError(f"expected a {what} and its {self.noun}, found {found}", place=place)
        names = [row[self.name_column] for row in self.rows]
        return list(zip(self.places, names, self.amounts(column).values(), strict=True))

    def amounts(self, position: int, noun: str | None = None) -> dict[int, str]:
        """Return the numbers in a column, by row, where it has one."""
        filled = [index for index, row in enumerate(self.rows) if row[position] not in ("", "-")]
        cells = [(self.places[index], self.rows[index][position]) for index in filled]
        amounts = read_amounts(cells, noun or self.noun, self.decimal, self.grid, self.header[position])
        return dict(zip(filled, amounts, strict=True))

    def units_in(self, position: int) -> list[Stated]:
        return stated_units(self.header[position], (row[position] for row in self.rows))

    def units_beside(self) -> list[Stated]:
        """Take a column that gives each number's unit, if there is one, and return those units."""
        for position in self.headed(_COLUMN_OF_UNITS):
            cells = [row[position] for row in self.rows]
            if self.noun == "prior":
                cells = [re.sub(r"(?i)^(.*\bper |.*/)", "", text) for text in cells]  # "failures per year"
            if any(map(known_unit, cells)) or fold(self.header[position]) == "currency":
                self.untaken.remove(position)
                return [Stated(text, known_unit(text) or fold(text)) for text in cells]
        return []

    def unused(self) -> list[str]:
        return [self.header[position] or f"column {position + 1}" for position in self.untaken]


def _upright(grid: Grid, is_name: Callable[[str], bool]) -> tuple[list[list[str]], list[str]]:
    """Return the rows and their places. A row of names above a row of numbers is turned, to give each name a row."""
    rows = [[tidy(text_of(cell)) for cell in row] for row in grid.rows]
    places = [grid.at(index) for index in range(len(rows))]
    if len(rows) == 2 and len(rows[0]) == len(rows[1]):
        numbered = len(rows[0]) == 2 and is_name(rows[1][0])  # names such as 1, 2 and so on
        if sum(map(is_name, rows[0])) > max(1, sum(map(is_name, rows[1]))) and not numbered:
            return [list(pair) for pair in zip(*rows, strict=True)], places[1:] * len(rows[0])
    return rows, places


def read_priors(
    source: FilePath | Mapping[str, Number], is_concept: Callable[[str], bool], options: Reading
) -> tuple[list[Entry], list[str]]:
    """Return the weights, with any that an option gives "no fault"; and the columns that were not read."""
    if isinstance(source, Mapping):
        weights = {name: read_weight(weight, f"priors: {quoted(name)}") for name, weight in source.items()}
        entries = [Entry("priors", str(name), weight) for name, weight in weights.items()]
        written, unused = [], []
    else:
        listed = _NumberList(source, "prior", is_concept, options)
        entries = [Entry(at, name, read_weight(text, at)) for at, name, text in listed.entries()]
        shared_unit(listed.units_beside(), "priors", listed.grid.place)
        written, unused = [row[listed.column] for row in listed.rows], listed.unused()
    if "fault_free_prior" in options:
        entries.append(Entry(option("fault_free_prior"), FAULT_FREE, fault_free_prior(options, written)))
    return entries, unused


def read_costs(source: FilePath | Mapping[str, Number], is_test: Callable[[str], bool], options: Reading) -> Costs:
    """Read the costs of tests, and any set-ups that they share.

    Beside a column of groups, a file may give each group's set-up cost, or each test's cost once that is paid.
    The second form is Turney's: test, full cost, discounted cost and group. The set-up is then the difference.
    """
    if isinstance(source, Mapping):
        prices = {test: read_cost(cost, f"costs: {quoted(test)}") for test, cost in source.items()}
        return Costs([Entry("costs", str(test), price) for test, price in prices.items()])
    listed = _NumberList(source, "cost", is_test, options)
    if not any(listed.header) and listed.untaken == [1, 2, 3] and listed.numeric == {1, 2} and listed.grid.spaced:
        listed.header = ["test", "cost", "discount", "group"]  # Turney's own files have no header
    false_alarms, misses = _read_rates(listed, "false alarms"), _read_rates(listed, "misses")
    discount = listed.take("discount", numeric=True)
    setup = None
    if discount is None:
        setup = listed.take(_SETUP_COST, rf"^({_SHARED})(?!.*(group|name|id))", numeric=True)
    shared = discount if setup is None else setup
    group = None if shared is None else listed.take("group", "set.?up|fixture")
    if shared is not None and group is None:
        cause = f'{quoted(listed.header[shared])} needs a column headed "group", to say which tests share a set-up'
        raise InputError(cause, place=listed.grid.place)
    costs = Costs([Entry(at, test, read_cost(text, at)) for at, test, text in listed.entries()])
    costs.unit = _unit_of_costs(listed, shared, options.get("cost_unit") or "")
    costs.unused = listed.unused()
    for row, entry in enumerate(costs.prices):
        if row in false_alarms or row in misses:
            costs.rates.append(RateEntry(entry.place, entry.name, false_alarms.get(row, "0"), misses.get(row, "0")))
    if shared is not None and group is not None:
        groups = _groups_in([row[group] for row in listed.rows])
        _add_setups(costs, groups, listed.amounts(shared), discounted=setup is None)
    return costs


def _unit_of_costs(listed: _NumberList, setup_column: int | None, asked_for: str) -> str:
    """Return the unit to print. The tests, the set-ups and the unit that is `asked_for` must agree on it."""
    stated = listed.units_beside() + listed.units_in(listed.column)
    if setup_column is not None:
        stated += listed.units_in(setup_column)
    unit = shared_unit(stated, "costs", listed.grid.place)
    if known_unit(unit.unit):
        shared_unit([unit, Stated(option("cost_unit", asked_for), known_unit(asked_for))], "costs", listed.grid.place)
    written = _UNIT.search(listed.header[listed.column])
    if written and (not unit.unit or known_unit(written["bracketed"] or written[0])):
        return written["bracketed"] or written[0].lower()
    return known_unit(unit.unit)


def _groups_in(cells: Sequence[str]) -> list[list[str]]:
    """Return the groups that each cell names. Letter case does not count, and a group keeps its first spelling."""
    spellings: dict[str, str] = {}
    groups = []
    for cell in cells:
        names = [name for name in map(tidy, re.split("[|;]", cell)) if name.strip("-")]
        groups.append([spellings.setdefault(fold(name), name) for name in names])
    return groups


def _read_rates(listed: _NumberList, noun: str) -> dict[int, str]:
    """Return the rates by row, from their own column, or else from that of the sensitivities or specificities."""
    if (position := listed.take(_RATES[noun], numeric=True)) is not None:
        return {row: str(rate) for row, rate in _read_chances(listed, position, f"rate of {noun}").items()}
    accuracy, heading = _ACCURACIES[noun]
    if (position := listed.take(heading, numeric=True)) is not None:
        return {row: str(1 - chance) for row, chance in _read_chances(listed, position, accuracy).items()}
    return {}


def _read_chances(listed: _NumberList, position: int, noun: str) -> dict[int, Fraction]:
    """Return a column of chances by row. They are fractions, unless the column has a percent sign."""
    whole = 100 if any("%" in row[position] for row in (listed.header, *listed.rows)) else 1
    chances = {}
    for row, text in listed.amounts(position, "rate").items():
        if text == "inf" or not 0 <= Fraction(text) <= whole:
            found = quoted(listed.rows[row][position])
            cause = f"a {noun} must be from 0 to 1, or a percentage with its sign; found {found}"
            raise InputError(cause, place=listed.places[row])
        chances[row] = Fraction(text) / whole
    return chances


def _add_setups(costs: Costs, groups: Sequence[list[str]], amounts: Mapping[int, str], *, discounted: bool) -> None:
    """Add a set-up for each group. By row, `amounts` are the set-ups' costs, or else the tests' discounted costs."""
    setup_costs: dict[str, Fraction] = {}
    for row, text in amounts.items():
        price = costs.prices[row]
        setup_cost = read_weight(text, price.place)
        if discounted and isinstance(price.amount, Fraction):
            setup_cost = read_weight(price.amount - setup_cost, f"{price.place}: the cost less the discounted cost")
            costs.prices[row] = price._replace(amount=read_cost(text, price.place))
        elif discounted:
            continue
        if len(groups[row]) != 1 and (setup_cost or groups[row]):
            raise InputError(f"its set-up costs {setup_cost}, so the line must name one group", place=price.place)
        for name in groups[row]:
            if setup_costs.setdefault(name, setup_cost) != setup_cost:
                cause = f"here the set-up of {quoted(name)} costs {setup_cost}, and above it costs {setup_costs[name]}"
                raise InputError(cause, place=price.place)
    for row, (price, names) in enumerate(zip(costs.prices, groups, strict=True)):
        if isinstance(price.amount, Fraction) and (lacking := [name for name in names if name not in setup_costs]):
            raise InputError(f"no line gives the set-up cost of {some(lacking)}", place=price.place)
        if discounted and names and row not in amounts:
            raise InputError("it names a group, but no discounted cost", place=price.place)
        for name in filter(setup_costs.get, names):
            costs.setups.setdefault(name, (setup_costs[name], []))[1].append(price.name)
