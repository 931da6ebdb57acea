"""Follows a saved strategy for each row of new observations, and says where it led."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

from gicsolve._io.file_kinds import starts_with_brace
from gicsolve._io.json_fields import expect, parse_json
from gicsolve._io.reading import FOR_OBSERVATIONS, Reading, checked
from gicsolve._io.saved_reading import ReadingConflict, SavedReading
from gicsolve._io.specimens import Specimens, Wanted
from gicsolve._io.tables.words import saved_words
from gicsolve._model.arguments import read_count
from gicsolve._model.descriptions import Descriptions, read_descriptions
from gicsolve._model.errors import InputError, UnsupportedError, inside
from gicsolve._model.files import FilePath, check_outputs, files_read, read_bytes
from gicsolve._model.odds import Odds
from gicsolve._model.problem import MAX_ERRORS
from gicsolve._model.records import Record
from gicsolve._model.result import Result
from gicsolve._model.saved_strategy import SavedStrategy, read_odds, read_strategy
from gicsolve._model.spelling import option
from gicsolve._model.strategy import STRATEGY_FORMAT, Strategy
from gicsolve._model.test import Question
from gicsolve._text.columns import columns
from gicsolve._text.values import fit, show_chance, show_likeliest

from .conflicts import ResultChecker
from .follow import Follower, questions_by_node
from .likeliest import Weigher
from .spreadsheets import as_number, listed, spreadsheet, write_spreadsheet
from .suffixes import check_ending

WIDTH = 60  # characters of the candidates in a row's line


@dataclass(frozen=True)
class Applied(Record):
    """Each of the `rows` has a `name`, a `status`, the `candidates` left and their `classes`, and its `path` of tests.

    The status is "finished"; "several", if a cell with several states led to different ends; "unfinished", at an open
    end of a partial key; or "missing" or "unseen", with the `test` that stopped it and the `cause`. A strategy that
    bears wrong answers adds those that were `wrong`, and one whose ends name outputs adds the `output`, if it is sure.

    It is "conflict" if the row's cells contradict every candidate that it reached. The row then has the `nearest` of
    those, its `conflicts` with that one, and their `cause` in words. `unchecked` names the columns that could not be
    compared with the results.

    Where answers have chances, a row has the `likeliest` outputs with their chances, in view of all its cells, and if
    it is finished the `chance` that its result is right. Only a cell that has no chance is then a conflict.
    """

    rows: tuple[Mapping[str, Any], ...]
    unchecked: tuple[str, ...] | None = None
    format: str = "gicsolve-applied/1"

    def __str__(self) -> str:
        return "\n".join(applied_lines(self.rows))


def apply(
    strategy: Strategy | Result | FilePath | Mapping[str, Any],
    table: Any,
    *,
    output: FilePath | None = None,
    **options: Unpack[Reading],
) -> Applied:
    """Where a strategy leads for each row of a table, which is a file or anything that `from_table` takes.

    `strategy` is a strategy or a result, or the JSON of either. Columns are found by the tests' names, and a
    measurement takes a number. `output` names a CSV file for the outcome. Of the options of `load`, these apply:
    `name_column`, `header`, `transpose`, `blank`, `decimal`, `input_format`, `separator`, `encoding` and `sheet`.

    >>> import gicsolve
    >>> key = gicsolve.solve(gicsolve.from_table({"wren": {"cm": "9-10"}, "crow": {"cm": "45-50"}}, once="cm"))
    >>> [(row["status"], row["candidates"]) for row in apply(key, [{"cm": 9}, {"cm": 20}, {"cm": None}]).rows]
    [('finished', ('wren',)), ('conflict', ('wren',)), ('missing', ('wren', 'crow'))]
    """
    options = checked(options)
    if stray := sorted(options.keys() - FOR_OBSERVATIONS):
        raise UnsupportedError("it does not apply to a table of observations", place=option(stray[0]))
    if output is not None:
        check_ending("csv", output)
    with files_read() as inputs:
        opened = _open_strategy(strategy)
        questions = questions_by_node(opened.strategy)
        specimens = Specimens(table, _wanted(opened, questions), options)
    check_outputs(inputs, output=output)
    checker = ResultChecker(opened.descriptions, opened.errors, specimens)
    follower = Follower(opened.strategy, questions, specimens, checker)
    rows = tuple(follower.outcome(row) for row in range(len(specimens.rows)))
    compared = set(checker.tests)
    if opened.odds is not None:
        weigher = Weigher(opened.odds, specimens, checker.tests)
        rows = tuple(outcome | weigher.fields(row, outcome) for row, outcome in enumerate(rows))
        compared.update(weigher.tests)
    applied = Applied(rows, tuple(specimens.headings_besides(compared)) or None)
    if output is not None:
        write_spreadsheet(output, applied_table(applied.rows))
    return applied


class _Opened(NamedTuple):
    """What a saved strategy holds."""

    strategy: SavedStrategy
    descriptions: Descriptions  # of the candidates
    errors: int  # the wrong answers that it bears
    odds: Odds | None
    table_options: Reading  # under which its own table was read


def _open_strategy(source: Strategy | Result | FilePath | Mapping[str, Any]) -> _Opened:
    """Read a strategy. A result stands for its partial key, or else for its strategy."""
    place = "strategy"
    data: Any = source
    if isinstance(source, str | os.PathLike):
        place = os.fspath(source)
        saved = read_bytes(source)
        if not starts_with_brace(saved):
            cause = f"it is not a key saved as JSON; solve writes one with {option('output', 'key.json')}"
            raise InputError(cause, place=place)
        data = parse_json(saved, place)
    elif isinstance(source, Strategy | Result):
        data = source.to_json()
    if "nodes" not in expect(data, dict, place) or "quantity" in data:  # a result, whose "nodes" counts its work
        data = data.get("partial") or data.get("strategy")
    if not isinstance(data, dict):
        raise InputError(f"it holds no strategy in the format {STRATEGY_FORMAT}", place=place)
    try:
        descriptions = read_descriptions(data["descriptions"]) if "descriptions" in data else Descriptions((), [])
        errors = read_count(data.get("errors", 0), "errors", 0, MAX_ERRORS)
        odds = read_odds(data["odds"]) if "odds" in data else None
        return _Opened(read_strategy(data), descriptions, errors, odds, _table_options(data))
    except InputError as error:
        raise inside(place, error) from None


def _table_options(data: Mapping[str, Any]) -> Reading:
    """A key can be followed without its reading, so one that this release cannot parse is passed over."""
    try:
        return SavedReading.parse(data.get("reading", {})).options
    except ReadingConflict:
        return {}


def _wanted(opened: _Opened, questions: Mapping[int, Sequence[Question]]) -> Wanted:
    asked = [question for ways in questions.values() for question in reversed(ways)]  # messages name the tests first
    if opened.odds:
        asked += [test.question for test in opened.odds.tests.values()]
    recorded = opened.descriptions.tests
    tests = dict.fromkeys([*(question.test for question in asked), *(test.name for test in recorded)])
    units = {question.test: question.unit for question in asked if question.ranges}
    units |= {test.name: test.unit for test in recorded if test.unit is not None}
    units |= {test.name: test.character.unit for test in recorded if test.character.ranges}
    words = opened.table_options.get("words")
    by_heading = saved_words(words) if isinstance(words, Mapping) else {}
    return Wanted(list(tests), units, by_heading, has_signs="signs" in opened.table_options)


def applied_lines(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return a line for each row, and a last one that counts them by status."""
    counts = Counter(row["status"] for row in rows)
    total = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    return [
        *columns([(row["name"], row["status"], _result_words(row) + _chance_words(row)) for row in rows]),
        "",
        total or "No rows.",
    ]


def applied_table(rows: Sequence[Mapping[str, Any]]) -> str:
    """Return the rows as CSV."""
    optional = [key for key in ("output", "chance", "likeliest") if any(key in row for row in rows)]

    def cells(row: Mapping[str, Any]) -> list[str]:
        lists = [listed(row.get(key, ())) for key in ("candidates", "classes")]
        remark = row.get("cause") or _wrong_words(row)
        return [
            row["name"],
            row["status"],
            *lists,
            row.get("test", ""),
            remark,
            *(_optional_cell(row, key) for key in optional),
        ]

    headings = ["name", "status", "candidates", "classes", "stopped at", "remark", *optional]
    return spreadsheet([headings, *map(cells, rows)])


def _optional_cell(row: Mapping[str, Any], key: str) -> str:
    if key == "likeliest":
        return listed(f"{name}: {as_number(chance)}" for name, chance in row.get(key, {}).items())
    return as_number(row[key]) if key == "chance" and key in row else str(row.get(key, ""))


def _chance_words(row: Mapping[str, Any]) -> str:
    if not row.get("likeliest"):
        return ""
    right = f"{show_chance(row['chance'])} right; " if "chance" in row else ""
    return f" [{right}likeliest: {show_likeliest(row['likeliest'], 2 * WIDTH)}]"


def _result_words(row: Mapping[str, Any]) -> str:
    left = fit(row.get("classes") or row["candidates"] or ["nothing is named"], WIDTH, " or ")
    if "output" in row:
        left = f"{fit([row['output']], WIDTH)} ({left})"
    if "test" in row:
        return f"{row['test']}: {row['cause']}; left: {left}"
    wrong = row.get("cause") or _wrong_words(row)
    return f"{left} [{wrong}]" if wrong else left


def _wrong_words(row: Mapping[str, Any]) -> str:
    wrong, remarks = row.get("wrong", {}), []
    for name, exchanges in wrong.items():
        if exchanges:
            queries = ", ".join(str(query) for query, _ in exchanges)
            remarks.append(f"if {name}, wrong: {queries}" if len(wrong) > 1 else f"wrong: {queries}")
    return "; ".join(remarks)
