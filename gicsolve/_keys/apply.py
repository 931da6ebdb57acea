"""Follows a saved strategy for each row of new observations, and says where it led."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Unpack

from gicsolve._io.grid import text_of
from gicsolve._io.json_fields import expect, parse_json
from gicsolve._io.observations import answers_seen, has_value
from gicsolve._io.reading import FOR_OBSERVATIONS, Reading, checked
from gicsolve._io.specimens import Specimens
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
from gicsolve._model.strategy import STRATEGY_FORMAT, Node, Strategy, nodes_below, walk
from gicsolve._model.test import Question
from gicsolve._text.columns import columns
from gicsolve._text.values import fit, show_chance, show_likeliest
from gicsolve._text.wording import quoted

from .conflicts import ResultChecker
from .likeliest import Weigher
from .tables import as_number, listed, spreadsheet, write_spreadsheet

WIDTH = 60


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
    with files_read() as inputs:
        saved, descriptions, errors, odds = _open_strategy(strategy)
        questions = _questions_by_node(saved)
        every = [question for each in questions.values() for question in reversed(each)]
        every += [test.question for test in odds.tests.values()] if odds else []
        tests = dict.fromkeys([*(question.test for question in every), *(test.name for test in descriptions.tests)])
        measured = {question.test for question in every if question.ranges}
        measured |= {test.name for test in descriptions.tests if test.unit is not None or test.character.ranges}
        specimens = Specimens(table, tests, measured, options)
    check_outputs(inputs, output=output)
    checker = ResultChecker(descriptions, errors, specimens)
    follower = _Follower(saved, questions, specimens, checker)
    rows = tuple(follower.outcome(row) for row in range(len(specimens.rows)))
    compared = set(checker.tests)
    if odds is not None:
        weigher = Weigher(odds, specimens, checker.tests)
        rows = tuple(outcome | weigher.fields(row, outcome) for row, outcome in enumerate(rows))
        compared.update(weigher.tests)
    applied = Applied(rows, tuple(specimens.headings_besides(compared)) or None)
    if output is not None:
        write_spreadsheet(output, applied_table(applied.rows))
    return applied


def _open_strategy(
    source: Strategy | Result | FilePath | Mapping[str, Any],
) -> tuple[SavedStrategy, Descriptions, int, Odds | None]:
    """Return a strategy, the descriptions that it holds, the wrong answers that it bears, and its odds.

    A result stands for its partial key, or else for its strategy.
    """
    place = "strategy"
    data: Any = source
    if isinstance(source, str | os.PathLike):
        place = os.fspath(source)
        data = parse_json(read_bytes(source), place)
    elif isinstance(source, Strategy | Result):
        data = source.to_json()
    if "nodes" not in expect(data, dict, place) or "quantity" in data:  # a result, whose "nodes" counts its work
        data = data.get("partial") or data.get("strategy")
    if not isinstance(data, dict):
        raise InputError(f"it holds no strategy in the format {STRATEGY_FORMAT}", place=place)
    try:
        descriptions = read_descriptions(data["descriptions"]) if "descriptions" in data else Descriptions((), [])
        errors = read_count(data.get("errors", 0), "errors", 0, MAX_ERRORS)
        return read_strategy(data), descriptions, errors, read_odds(data["odds"]) if "odds" in data else None
    except InputError as error:
        raise inside(place, error) from None


def _questions_by_node(saved: SavedStrategy) -> dict[int, list[Question]]:
    """Return the ways to answer each question: from a column named as its query, or else from its test's."""
    questions: dict[int, list[Question]] = {}
    for index, node in enumerate(saved.nodes):
        if node.query is None:
            continue
        reads = saved.reads.get(index)
        questions[index] = [] if reads and reads.test == node.query else [Question.direct(node.query, node.answers)]
        if reads:
            questions[index].append(reads)
    return questions


class _Stuck(Exception):
    """A row can go no further at some question."""

    def __init__(self, status: str, test: str, cause: str):
        self.fields = {"status": status, "test": test, "cause": cause}


class _Follower:
    """Follows one strategy for the rows of one table. A cell with several states follows several branches."""

    def __init__(
        self,
        saved: SavedStrategy,
        questions: Mapping[int, Sequence[Question]],
        specimens: Specimens,
        checker: ResultChecker,
    ):
        self.root, self.nodes, self.questions, self.specimens = saved.root, saved.nodes, questions, specimens
        self.checker = checker
        self.leaves_below = cache(self._leaves_below)

    def outcome(self, row: int) -> dict[str, Any]:
        asked_before: dict[int, frozenset[str | None]] = {self.root: frozenset()}
        tests_read: dict[int, str] = {}
        stuck: dict[int, _Stuck] = {}

        def children(index: int) -> list[int]:
            node = self.nodes[index]
            if node.query is None:
                return []
            try:
                tests_read[index], following = self._answer(index, row, is_repeat=node.query in asked_before[index])
            except _Stuck as error:
                stuck[index] = error
                return []
            asked_before.update(dict.fromkeys(following, asked_before[index] | {node.query}))
            return following

        reached = walk(self.root, children)
        leaves = [leaf for index in reached if index not in tests_read for leaf in self.leaves_below(index)]
        outcome = {"name": self.specimens.names[row], **_conclusion(leaves)}
        if stuck:
            outcome |= next(stuck[index].fields for index in reached if index in stuck)
        elif conflict := self.checker.conflict(row, outcome["candidates"]):
            outcome |= conflict
        elif len(leaves) == 1 and leaves[0].wrong:
            outcome["wrong"] = leaves[0].wrong
        path = (tests_read[index] for index in reached if index in tests_read)
        return outcome | {"path": {test: text_of(self.specimens.cell(row, test)) for test in path}}

    def _answer(self, index: int, row: int, *, is_repeat: bool) -> tuple[str, list[int]]:
        """Return the test that answers a question, and the nodes that may follow. Raises _Stuck."""
        node, specimens = self.nodes[index], self.specimens
        question = next((each for each in self.questions[index] if each.test in specimens.columns), None)
        if question is None:
            raise _Stuck("missing", self.questions[index][-1].test, "there is no such column")
        if is_repeat:
            raise _Stuck("missing", question.test, "the strategy asks for a second look")
        cell = specimens.cell(row, question.test)
        if not has_value(cell, list(question.states)):
            raise _Stuck("missing", question.test, "it has no value")
        recorded = self.checker.tests.get(question.test)
        character = recorded.character if recorded else None
        try:
            answers = answers_seen(question, cell, specimens.decimals.get(question.test), character)
        except InputError as error:
            raise _Stuck("unseen", question.test, error.cause) from None
        following = [node.answers[answer] for answer in answers if answer in node.answers]
        if not following:
            raise _Stuck("unseen", question.test, f"no candidate that is left shows {quoted(text_of(cell))}")
        return question.test, following

    def _leaves_below(self, start: int) -> list[Node]:
        leaves = [self.nodes[index] for index in nodes_below(self.nodes, start) if self.nodes[index].query is None]
        if not leaves:
            raise InputError(f"node {start} leads to no leaf", place="strategy")
        return leaves


def _conclusion(leaves: Sequence[Node]) -> dict[str, Any]:
    """Return the status, the candidates and their classes for a row that may end at any of these leaves."""
    candidates = tuple(dict.fromkeys(name for leaf in leaves for name in leaf.concepts))
    classes = tuple(dict.fromkeys(name for leaf in leaves for name in leaf.classes))
    outputs = {leaf.output for leaf in leaves}
    if len(outputs) > 1:  # the output of a leaf that holds every candidate still suits them all
        outputs = {leaf.output for leaf in leaves if len(leaf.concepts) == len(candidates)}
    output = min((each for each in outputs if each is not None), default=None)
    if any(leaf.unfinished for leaf in leaves):
        status = "unfinished"
    elif output is not None:
        status = "finished"
    elif any(len(leaf.classes or leaf.concepts) >= len(classes or candidates) for leaf in leaves):
        status = "finished"  # one leaf says all that the others do
    else:
        status = "several"
    conclusion: dict[str, Any] = {"status": status, "candidates": candidates}
    if classes:
        conclusion["classes"] = classes
    if output is not None:
        conclusion["output"] = output
    return conclusion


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
