"""A strategy as the numbered steps of a key, which every output shares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.answers import Answers
from gicsolve._model.batches import outcome_count
from gicsolve._model.descriptions import legend_of
from gicsolve._model.instance import owning_test, question_of
from gicsolve._model.strategy import Node, Strategy, walk
from gicsolve._model.test import Question, Test

from .characters import Character
from .leads import ANYTHING_ELSE, Seen, StateOrder, each_seen, joined, lead_words, wrong_words
from .terminal import plain
from .values import fit, show_chance, show_price
from .wording import counted

NAMES_OF_A_CLASS = 60  # characters of the names that follow a leaf's class
RUN_TOGETHER = "Run together"  # which opens a batch
ANY_RESULT = "any"  # in a table of outcomes, for a test that does not matter there
LONGEST_CELL = 40  # characters of a result in such a table
MOST_EXTRA_ROWS = 5000  # of all those tables, beyond two for each concept


class Reading(NamedTuple):
    """What a lead says of a test, whatever its question: states, and intervals whose open ends are None."""

    test: str
    states: tuple[str, ...]
    spans: tuple[tuple[Fraction | None, ...], ...]

    @classmethod
    def of(cls, question: Question, seen: Seen) -> Reading:
        bounds = (None, *question.cuts, None)
        return cls(question.test, seen.states, tuple(bounds[interval : interval + 2] for interval in seen.intervals))


class Lead(NamedTuple):
    """One way on from a step: what is seen, and the node that it leads to."""

    seen: Seen
    node: int
    price: Fraction | None = None  # only where the answers differ in price
    words: tuple[str, ...] = ()
    cost_unit: str = ""
    cells: tuple[str, ...] = ()  # from a panel: what each of its tests shows
    readings: tuple[Reading, ...] = ()  # from a panel: the same, question by question

    def text(self, width: int | None = None) -> str:
        words = fit(self.words, width, " or ")
        return words if self.price is None else f"{words} (cost {show_price(self.price, self.cost_unit)})"


class Outline:
    """The steps and the ends of a key. A step or an end is known by its place in `nodes`.

    `nodes` holds the strategy's own, and then those that only the key has: a leaf for leaves that are merged, and the
    two-way steps that follow up a test which is observed whole. Of nodes that read the same, one is used.

    In rounds, a batch is one step, a *panel*, whose leads are the rows of its table of outcomes. If overlapping
    answers would make those too many, or the answers are whole sentences, each is read at a step of its own.

    All text is free of control characters. A `width` asks for text that is cut to about so many characters.
    """

    def __init__(self, strategy: Strategy):
        self.strategy, self.instance = strategy, strategy._problem.instance
        self.legend = legend_of(self.instance)
        self.nodes = list(strategy.nodes)
        self.used = list(range(len(self.nodes)))  # for each node, the one that stands for it
        self.leads: dict[int, list[Lead]] = {}  # for each question
        self.questions: dict[int, Question] = {}  # for each question, as the reader meets it
        self._first_alike: dict[Hashable, int] = {}
        self._characters: dict[str, Character] = {}
        self.panels: dict[int, tuple[str, ...]] = {}  # for each step that is one, its tests
        self._read_questions()
        most_rows = 2 * strategy._problem.size + MOST_EXTRA_ROWS
        has_panels = bool(strategy.rounds) and outcome_count(strategy.nodes) <= most_rows
        for index in reversed(range(len(strategy.nodes))):  # children before their parents
            if index in self.questions:
                self._set_leads(index, self._leads_of_answers(index))
            if has_panels and len(self.nodes[index].batch) > 1:
                self._make_panel(index)
            self.used[index] = self._shared(index)
        self.root = self.used[strategy.root]
        order = walk(self.root, lambda index: [lead.node for lead in self.leads.get(index, ())])
        asking = (index for index in order if index in self.leads)
        self.steps = {index: number for number, index in enumerate(asking, 1)}  # each step's number in the key
        self.priced = any(self._has_a_price(index) for index in self.steps)

    def _read_questions(self) -> None:
        """Find each node's question, with its states in the key's order and its cuts between the concepts left."""
        order = StateOrder()
        in_order: dict[str, Question] = {}
        for index, node in enumerate(self.nodes):
            if node.query is None:
                continue
            if node.query not in in_order:
                question = question_of(self.instance, node.query)
                states = {state: question.states[state] for state in order.of(question.states)}
                in_order[node.query] = replace(question, states=states)
            self.questions[index] = in_order[node.query]
            if recut := self.strategy._reads.get(index):
                self.questions[index] = replace(recut, states=in_order[node.query].states)

    def _leads_of_answers(self, index: int) -> list[Lead]:
        """Return one lead for all the answers that lead to one place at one price. A class or output is one place."""
        node, question = self.nodes[index], self.questions[index]
        prices_differ = len(set(node.answer_costs.values())) > 1
        groups: dict[tuple[Hashable, Fraction | None], list[Seen]] = {}
        for seen, answer in each_seen(question):
            if answer in node.answers:
                child = self.used[node.answers[answer]]
                results = _results(self.nodes[child])
                has_remarks = self.nodes[child].wrong or self.nodes[child].chance is not None
                place = results if len(results) == 1 and not has_remarks else child
                groups.setdefault((place, node.answer_costs[answer] if prices_differ else None), []).append(seen)
        leads = []
        for (_, price), parts in groups.items():
            seen = joined(parts)
            leads.append(Lead(seen, self._merged([node.answers[answer] for answer in seen.answers(question)]), price))
        return leads

    def _set_leads(self, index: int, leads: list[Lead]) -> None:
        """Give a step its leads, in words, with "anything else" last."""
        test = self.test_at(index)
        if test.is_cut and self.nodes[index].query == test.name and not self.strategy.rounds:
            leads = self._two_way(index, leads)
        words = lead_words(self.questions[index], [lead.seen for lead in leads])
        if test.is_cut and not test.measurement and not self.strategy.errors and self.strategy.error is None:
            leads = [self._without_stray_states(test, lead) for lead in leads]
            words = [
                each if each == ANYTHING_ELSE else lead.seen.words(self.questions[index])
                for lead, each in zip(leads, words, strict=True)
            ]
        worded = [
            lead._replace(words=each, cost_unit=self.legend.cost_unit) for lead, each in zip(leads, words, strict=True)
        ]
        self.leads[index] = sorted(worded, key=lambda lead: lead.words == ANYTHING_ELSE)

    def _without_stray_states(self, test: Test, lead: Lead) -> Lead:
        """Keep the states that some candidate behind a lead may show. A two-way question's "no" has many more."""
        assert isinstance(test.recorded, Answers)
        is_shown = np.asarray(test.recorded.take(self.left(lead.node)).matrix().any(axis=1))
        shown = set(compress(test.states, is_shown))
        return lead._replace(seen=Seen(states=tuple(state for state in lead.seen.states if state in shown)))

    def _make_panel(self, index: int) -> None:
        """Replace a batch's leads by one for each way through the nodes that read its answers, if those are short."""
        tests = self.tests_of_batch(index)
        rows = []
        # Each way so far: the node that it has come to, the words for each test, and what was read at each question.
        ways: list[tuple[int, dict[str, str], tuple[Reading, ...]]] = [(index, {}, ())]
        while ways:
            at, read, readings = ways.pop()
            if at != index and not self.is_reading(at):
                words = "; ".join(f"{plain(test)}: {read[test]}" for test in tests if test in read)
                cells = tuple(read.get(test, ANY_RESULT) for test in tests)
                rows.append(Lead(Seen(), at, words=(words,), cells=cells, readings=readings))
                continue
            test = self.questions[at].test
            for lead in reversed(self.leads[at]):
                shown = f"{read[test]} and {lead.text()}" if test in read else lead.text()
                if len(shown) > LONGEST_CELL:
                    return
                ways.append((lead.node, read | {test: shown}, (*readings, Reading.of(self.questions[at], lead.seen))))
        self.panels[index] = tests
        self.leads[index] = rows

    def tests_of_batch(self, index: int) -> tuple[str, ...]:
        return tuple(dict.fromkeys(owning_test(self.instance, query).name for query in self.nodes[index].batch))

    def is_reading(self, index: int) -> bool:
        """Whether a node only reads an answer to a batch that was asked above it."""
        return bool(self.strategy.rounds) and index in self.questions and not self.nodes[index].batch

    def _two_way(self, index: int, leads: list[Lead]) -> list[Lead]:
        """Halve the leads of a test that is observed whole, as the user asked for thresholds or two-way questions."""
        to_halve, aside = leads, []
        if self.questions[index].ranges:
            # A threshold has one run of intervals on each side. Not applying stays a lead of its own.
            to_halve = sorted(Lead(Seen(intervals=run), lead.node) for lead in leads for run in lead.seen.runs())
            aside = [Lead(Seen(states=lead.seen.states), lead.node) for lead in leads if lead.seen.states]
        if len(to_halve) <= 2:
            return leads
        middle = len(to_halve) // 2
        return [self._follow_up(index, to_halve[:middle]), self._follow_up(index, to_halve[middle:]), *aside]

    def _follow_up(self, index: int, leads: list[Lead]) -> Lead:
        """Return a lead to a new, free step that separates these leads by the observation already made."""
        if len(leads) == 1:
            return leads[0]
        seen, question = joined(lead.seen for lead in leads), self.questions[index]
        answers = {answer: lead.node for lead in leads for answer in lead.seen.answers(question)}
        new = self._add(Node(question.name, Fraction(0), answers, ()))
        self.questions[new] = replace(question, states={state: question.states[state] for state in seen.states})
        self._set_leads(new, leads)
        self.used[new] = self._shared(new)
        return Lead(seen, self.used[new])

    def _merged(self, children: Sequence[int]) -> int:
        """Return the node that stands for all these. If they differ they are leaves of one result, and are merged."""
        distinct = list(dict.fromkeys(self.used[child] for child in children))
        if len(distinct) == 1:
            return distinct[0]
        names = dict.fromkeys(name for leaf in distinct for name in self.nodes[leaf].concepts)
        new = self._add(replace(self.nodes[distinct[0]], concepts=tuple(names)))
        self.used[new] = self._shared(new)
        return self.used[new]

    def _add(self, node: Node) -> int:
        self.nodes.append(node)
        self.used.append(len(self.used))
        return len(self.nodes) - 1

    def _shared(self, index: int) -> int:
        """Return the first node that was found to read as this one does."""
        node = self.nodes[index]
        text: Hashable = node.concepts, node.output, tuple(node.wrong.items())
        if node.query is not None:
            text = node.query, tuple(self.leads[index]), tuple(node.setups), node.batch, self.is_follow_up(index)
        return self._first_alike.setdefault((text, node.chance, tuple(node.likeliest.items())), index)

    def test_at(self, index: int) -> Test:
        return owning_test(self.instance, str(self.nodes[index].query))

    def character(self, index: int) -> Character:
        test = self.test_at(index)
        if test.name not in self._characters:
            self._characters[test.name] = Character(self.instance, test)
        return self._characters[test.name]

    def predicate(self, index: int, lead: Lead) -> str:
        """Return what a lead says of its character, with the recorded ranges of what lies behind it."""
        if lead.words == ANYTHING_ELSE:
            return ANYTHING_ELSE[0]
        return self.character(index).lead_predicate(self.questions[index], lead.seen, self.left(lead.node).tolist())

    def is_follow_up(self, index: int) -> bool:
        """Whether a step goes back to an observation that was made and paid for earlier on the path."""
        node, test = self.nodes[index], self.test_at(index)
        is_free = node.cost == 0 and not node.answer_costs and not node.target_costs
        return test.is_cut and is_free and not self.strategy.rounds and test.name not in node.setups

    def left(self, index: int) -> NDArray[np.int32]:
        """Return the concepts that are left at a node."""
        if index < len(self.strategy.nodes):
            return self.strategy._left[index]
        if index in self.leads:
            return np.unique(np.concatenate([self.left(lead.node) for lead in self.leads[index]]))
        indices = self.instance._concept_indices
        return np.unique(np.array([indices[name] for name in self.nodes[index].concepts], np.int32))

    @cached_property
    def ends(self) -> list[int]:
        """The leaves, in the order of the key."""
        places = [self.root, *(lead.node for index in self.steps for lead in self.leads[index])]
        return [index for index in dict.fromkeys(places) if index not in self.steps]

    @cached_property
    def parents(self) -> dict[int, list[int]]:
        """The questions that lead to each node."""
        parents: dict[int, list[int]] = {}
        for index in self.steps:
            for child in dict.fromkeys(lead.node for lead in self.leads[index]):
                parents.setdefault(child, []).append(index)
        return parents

    @cached_property
    def class_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(dict.fromkeys(self.instance.classes or ()))}

    @cached_property
    def warning(self) -> str:
        """What every output says first of a partial key. It is empty for any other key."""
        if not self.strategy.partial:
            return ""
        short = [index for index in self.ends if self.nodes[index].unfinished]
        verb = "stops" if len(short) == 1 else "stop"
        return f"Partial key: {len(short):,} of its {counted(len(self.ends), 'end')} {verb} short of a result."

    def chance_notes(self, width: int | None = None) -> list[str]:
        """What every output says first where answers have chances: how often the key is right, and for whom."""
        error, right = self.strategy.error, self.strategy.right
        if error is None or right is None:
            return []
        notes = [f"The result is right {show_chance(1 - error)} of the time."]
        if any(chance != 1 - error for chance in right.values()):
            each = [f"{plain(name)} {show_chance(right[name])}" for name in sorted(right, key=right.__getitem__)]
            notes.append(f"By what it truly is: {fit(each, width)}.")
        if self.strategy.guesses and self.strategy.repeat:
            notes.append("Where a question comes again, make the test again.")
        return notes

    def heading(self, index: int, width: int | None = None) -> str:
        """Return the name of a step's test, as a question; or the tests of a panel."""
        if index in self.panels:
            return self._run_together(index, width)
        return fit([plain(self.questions[index].test)], width).removesuffix("?") + "?"

    def _run_together(self, index: int, width: int | None) -> str:
        return f"{RUN_TOGETHER}: {fit([plain(test) for test in self.tests_of_batch(index)], width)}"

    def _prices(self, index: int) -> tuple[Fraction, dict[str, Fraction]]:
        """Return a step's cost and its set-ups. One that is named as a cut test is that test's own price."""
        node, test = self.nodes[index], self.test_at(index)
        setups = dict(node.setups)
        if test.is_cut and not node.cost and test.name in setups:
            own_price = setups.pop(test.name)
            return own_price, setups
        return node.cost, setups

    def _has_a_price(self, index: int) -> bool:
        node, (cost, setups) = self.nodes[index], self._prices(index)
        return bool(setups or node.answer_costs or node.target_costs) or (cost != 1 and not self.is_follow_up(index))

    def price(self, index: int, width: int | None = None) -> str:
        """Say what is paid at a step, but for the prices that stand on its leads. It is empty if all steps cost 1."""
        cost, unit = self._prices(index)[0], self.legend.cost_unit
        if self.is_follow_up(index):
            text = "same observation"
        elif self.is_reading(index):
            text = "same batch"
        elif len(self.nodes[index].batch) > 1 and index not in self.panels:
            text = f"{self._run_together(index, None)}; cost {show_price(cost, unit)}"
        elif not self.priced:
            return ""
        elif self.leads[index][0].price is not None:
            text = "cost by answer"
        elif self.nodes[index].target_costs:
            text = _cost_by_target(self.nodes[index], unit, width)
        else:
            text = f"cost {show_price(cost, unit)}"
        return text + self.setup_words(index)

    def setup_words(self, index: int) -> str:
        setups, unit = self._prices(index)[1], self.legend.cost_unit
        return "".join(f" + {show_price(amount, unit)} set-up: {plain(name)}" for name, amount in setups.items())

    def outcome(self, index: int, width: int | None = None) -> str:
        """Say what a leaf concludes, which answers must have been wrong, and its chance of being right."""
        node, text = self.nodes[index], self._conclusion(index, width)
        remarks = []
        for name, exchanges in node.wrong.items():
            if exchanges:
                said = ", ".join(wrong_words(question_of(self.instance, query), answer) for query, answer in exchanges)
                remarks.append(f"if {plain(name)}, wrong: {said}" if len(node.wrong) > 1 else f"wrong: {said}")
        if node.chance is not None and not node.unfinished:
            remarks.append(odds_words(node))
        return f"{text} [{fit(remarks, width, '; ')}]" if remarks else text

    def _conclusion(self, index: int, width: int | None) -> str:
        """Name a leaf's concepts; or their class or output, and then some of them."""
        node = self.nodes[index]
        names = [plain(name) for name in node.concepts]
        if not names:  # a guess that is right for none who get here
            return fit([plain(name) for name in _results(node)] or ["nothing"], width)
        if node.concepts == (node.output,):
            return fit(names, width)
        noun = "class" if node.output is None else "output"
        classes = [f"{noun} {name}" if name.isdigit() else plain(name) for name in _results(node)]
        if node.unfinished:
            among = f" of {fit(classes, width, ' or ')}" if classes else ""
            return f"unfinished, {len(names):,} left{among}: {fit(names, width)}"
        if len(classes) > 1 and width is None:
            return f"{' or '.join(classes)} ({', '.join(names)})"
        if classes:
            return f"{fit(classes, width, ' or ')} ({fit(names, NAMES_OF_A_CLASS if width is None else width // 2)})"
        return fit(names, width, " or ")


def odds_words(leaf: Node) -> str:
    """Say how often a leaf is right, and what is likeliest of all that it does not name."""
    assert leaf.chance is not None
    named = _results(leaf) or leaf.concepts
    others = [name for name in leaf.likeliest if name not in named]
    words = f"{show_chance(leaf.chance)} right"
    if others and leaf.chance < 1:
        rival = leaf.likeliest[others[0]]
        words += f"; {'likelier:' if rival > leaf.chance else 'next'} {plain(others[0])} {show_chance(rival)}"
    return words


def _results(node: Node) -> tuple[str, ...]:
    """Return what a leaf names in place of its concepts: its output, or its classes."""
    return node.classes if node.output is None else (node.output,)


def _cost_by_target(node: Node, unit: str, width: int | None) -> str:
    """Give the price that most candidates pay, and then who pays another."""
    payers = defaultdict(list)
    for name, cost in node.target_costs.items():
        payers[cost].append(plain(name))
    usual, *others = sorted(payers, key=lambda cost: -len(payers[cost]))
    half = None if width is None else width // 2
    exceptions = " and ".join(f"{show_price(cost, unit)} for {fit(payers[cost], half)}" for cost in others)
    text = f"cost {show_price(usual, unit)}"
    return f"{text}, but {exceptions}" if others else text
