"""The second step of reading a table: every row and column gets its role, and every cell its meaning.

Nothing here asks whether the result is what the user meant: that is for `doubts`. A cell that has no meaning yet, such
as NA, is only marked, so that all the doubts can be told together.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from gicsolve._io.grid import Cell, Grid
from gicsolve._io.names import fold
from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError

from .column import Column
from .fault_free import FAULT_FREE, passing_cells
from .guesses import Guesses
from .measurements import Measured, read_measured, read_tolerances
from .percentages import Shares, certainty, read_limits, read_shares
from .roles import Columns, assign_columns
from .row_roles import Rows, assign_rows
from .states import CellRules, States, guess_slashed_lists, guess_spellings, read_states
from .words import Words, read_words


@dataclass(frozen=True)
class Schema:
    """How a grid is read. The mappings are by the index of a column.

    Under `fault_free`, the columns of the tests have one more row than `rows.body`, for the candidate "no fault".
    """

    options: Reading
    guesses: dict[str, Any]  # what no option decided, as JSON data
    rows: Rows
    columns: Columns
    words: list[Words]
    states: dict[int, States]  # the tests that have states, with their blanks filled in
    measured: dict[int, Measured]  # the tests that are measurements
    shares: dict[int, Shares]  # those among `states` whose cells are shares of positives, before they are rounded
    classes: States | None
    blank: str  # what a blank means: "no", "yes" or "unknown"
    passing: dict[int, Cell]  # under `fault_free`, each test's cell for "no fault"; None where nothing tells

    @property
    def body(self) -> Grid:
        return self.rows.body

    @property
    def has_names(self) -> bool:
        """Whether a column or the format names the rows."""
        return "name" in self.columns.single or (self.body.names is not None and not self.body.weak_names)

    @property
    def has_chances(self) -> bool:
        """Whether the cells are read for their chances, be they kept or rounded."""
        return "chances" in self.options or "percent" in self.options

    def tests_in_file(self) -> list[int]:
        """Return the tests but for those made of signs, which have no place in the file."""
        return [index for index in self.columns.asked() if index < len(self.rows.columns)]

    def folded_states(self, index: int) -> frozenset[str]:
        """Return a test's states in lower case. A measurement has none."""
        return frozenset(map(fold, self.states[index].names if index in self.states else ()))

    def row_names(self) -> list[str]:
        """Return each candidate's name, which may repeat. One without a name is called after its line."""
        body, single = self.body, self.columns.single
        given = self.columns.all[single["name"]].texts() if "name" in single else body.names or [""] * len(body.rows)
        unit = "column" if body.unit == "column" else "row"
        names = [name or f"{unit} {line}" for name, line in zip(given, body.lines, strict=True)]
        return [*names, FAULT_FREE] if self.options.get("fault_free") else names

    def title(self, index: int) -> str:
        """Return the name of a column's test."""
        return self.words[index].title(self.columns.all[index])

    def other_names(self) -> dict[str, str | None]:
        """Return each heading that is not the name of a test: with the test's name, or None if it is no test.

        A position by which `known` names a column counts as its heading.
        """
        asked = set(self.columns.asked())
        columns = enumerate(self.columns.all)
        titles = {column.name: self.title(index) if index in asked else None for index, column in columns}
        known = set(map(str, self.options.get("known") or ())) - {*titles, *titles.values()}
        for position, column in enumerate(self.columns.all, 1):
            if str(position) in known:
                titles[str(position)] = titles[column.name]
        return {heading: title for heading, title in titles.items() if title != heading}


def resolve(grid: Grid, options: Reading, saved_guesses: Mapping[str, Any] | None = None) -> Schema:
    """Decide how to read the grid. Given the guesses of an earlier schema, it repeats those and makes none."""
    guesses = Guesses(saved_guesses)
    rows = assign_rows(grid, options, guesses)
    columns = assign_columns(rows.body, rows.columns, options, guesses)
    body, roles = rows.body, columns.roles
    tests = {index: columns.all[index] for index in columns.asked()}
    numeric = {index for index in tests if roles[index] in ("thresholds", "once")}

    shares = {index: read_shares(column, options) for index, column in tests.items() if roles[index] == "percent"}
    if shares:
        limits = read_limits(options) if "percent" in options else (Fraction(0), certainty(shares.values(), options))
        tests |= {index: own.rounded(limits) for index, own in shares.items()}
    passing: dict[int, Cell] = {}
    if options.get("fault_free"):
        passing = passing_cells(tests, numeric, options, guesses, body.place)
        tests = {index: column.with_row(passing[index]) for index, column in tests.items()}

    tolerances = read_tolerances(columns.all, numeric, options, body.place)
    measured = {index: read_measured(tests[index], body, options, tolerances.get(index)) for index in sorted(numeric)}
    with_states = {index: column for index, column in tests.items() if index not in numeric}
    class_index = columns.single.get("class")
    if class_index is not None:
        with_states[class_index] = columns.all[class_index]
    states = _read_states(with_states, columns, options, guesses)
    classes = None if class_index is None else states.pop(class_index)

    blank: str | None = options.get("blank")
    if blank is None:
        blank = guesses.decide("blank", "unknown", lambda: _guess_blank([*states.values()], [*measured.values()]))
    if blank not in ("no", "yes", "unknown"):
        raise InputError(f"a blank cannot mean {blank!r:.40}", place="the saved reading")
    states = {index: test.with_blanks_as(blank) for index, test in states.items()}
    words = read_words(options.get("words"), columns.all, options.get("encoding"))
    return Schema(
        options=options,
        guesses=guesses.made,
        rows=rows,
        columns=columns,
        words=words,
        states=states,
        measured=measured,
        shares=shares,
        classes=classes,
        blank=blank,
        passing=passing,
    )


def _read_states(
    chosen: Mapping[int, Column], columns: Columns, options: Reading, guesses: Guesses
) -> dict[int, States]:
    rules = {index: CellRules.of(column, options, columns.way_to_read(index)) for index, column in chosen.items()}
    lists = guesses.decide_by_column("lists", chosen, lambda index: guess_slashed_lists(chosen[index], rules[index]))
    spellings = guesses.decide_by_column(
        "spellings", chosen, lambda index: guess_spellings(chosen[index], rules[index], lists[index])
    )
    known = {fold(str(test)): [str(answer)] for test, answer in (options.get("known") or {}).items()}
    return {
        index: read_states(column, rules[index], lists[index], spellings[index], known.get(fold(column.name), ()))
        for index, column in chosen.items()
    }


def _guess_blank(tests: Sequence[States], measurements: Sequence[Measured]) -> str:
    """A blank means no in a table of ticks, where every test with blanks has only one other value."""
    gapped = [test for test in tests if test.blanks]
    if not gapped or any(measured.column.blanks for measured in measurements):
        return "unknown"
    return "no" if all(len(test.names) <= 1 for test in gapped) else "unknown"
