"""Follows a saved strategy for one row of observations, down every branch that the row allows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from gicsolve._io.grid import text_of
from gicsolve._io.observations import answers_seen, has_value
from gicsolve._io.specimens import Specimens
from gicsolve._model.errors import InputError
from gicsolve._model.saved_strategy import SavedStrategy
from gicsolve._model.strategy import Node, nodes_below, walk
from gicsolve._model.test import Question
from gicsolve._text.wording import DASHES, quoted

from .conflicts import ResultChecker


def questions_by_node(saved: SavedStrategy) -> dict[int, list[Question]]:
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


class Follower:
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
        if inferred := self._not_applicable(node, question or self.questions[index][-1], row):
            return inferred
        if question is None:
            raise _Stuck("missing", self.questions[index][-1].test, "there is no such column")
        if is_repeat:
            raise _Stuck("missing", question.test, "the strategy asks for a second look")
        cell = specimens.seen(row, question.test, question.states)
        if not has_value(cell, list(question.states)):
            may_not_apply = any(state.startswith("not applicable") for state in question.states)
            hint = " (write 'not applicable' if it does not apply)" if may_not_apply else ""
            if text_of(specimens.cell(row, question.test)).strip() in DASHES:
                hint = " (a dash is taken for 'not done' here; write the answer in words)"
            raise _Stuck("missing", question.test, f"it has no value{hint}")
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

    def _not_applicable(self, node: Node, question: Question, row: int) -> tuple[str, list[int]] | None:
        """Answer a question for which the row has no value, if a controlling character shows that it does not apply."""
        specimens, test, states = self.specimens, question.test, question.states
        reason = next((state for state in states if state.startswith("not applicable")), None)
        if reason is None or states[reason] not in node.answers:
            return None
        if test in specimens.columns and has_value(specimens.seen(row, test, states), list(states)):
            return None
        control = self.checker.controlling_test(row, test, reason)
        return None if control is None else (control, [node.answers[states[reason]]])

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
