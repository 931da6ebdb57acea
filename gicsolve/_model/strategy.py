"""A strategy: a graph of questions without cycles, whose leaves hold the candidates that are left.

It has two forms. A `Plan` is what the searches make, in indices. `replay` checks a plan against the game and turns it
into a `Strategy`, in names and with prices. `saved_strategy` parses the JSON form into the same nodes.

Everything else goes through a strategy by `walk`, which knows only that a node has children. So a new kind of node
needs no new walker: what a question asks is up to its `query`, each outcome is a name in `answers`, and what a leaf
concludes is a field of the leaf.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .bits import members
from .descriptions import Descriptions, has_specimens, recorded_tests
from .errors import InputError
from .frozen import FrozenDict, as_json
from .instance import owning_test, question_of
from .odds import Odds
from .problem import Problem
from .test import Question

STRATEGY_FORMAT = "gicsolve-strategy/1"
# The fields that only some nodes have.
OPTIONAL_FIELDS = ("output", "answer_costs", "target_costs", "setups", "batch", "wrong", "unfinished", "likeliest")
MOST_CELLS_OF_NO_TABLE = 2000  # that a strategy saves; a larger family or game has no specimens to check

# Step 0 of a plan is the root. A step is a query with the step that follows each answer, or None for a leaf.
# Steps may be shared, even by different version spaces.
Step: TypeAlias = tuple[int, Mapping[int, int]] | None
Plan: TypeAlias = Sequence[Step]
WrongAnswers: TypeAlias = Mapping[str, tuple[tuple[str, str], ...]]

_FREE = Fraction(0)
_EMPTY = FrozenDict[str, Any]()  # shared, as a large strategy has millions of empty fields


@dataclass(frozen=True, slots=True)
class Node:
    """A question, with the node that follows each answer; or, if `query` is None, a leaf with its concepts.

    Where a question's price varies, `cost` is the most that it can be here, not counting the `setups` paid here.
    """

    query: str | None
    cost: Fraction
    answers: Mapping[str, int]
    concepts: tuple[str, ...]  # at a leaf, every name of every concept that is left
    classes: tuple[str, ...] = ()  # at a leaf under the class goal, their classes: several only if ambiguous
    answer_costs: Mapping[str, Fraction] = field(default_factory=lambda: _EMPTY)
    target_costs: Mapping[str, Fraction] = field(default_factory=lambda: _EMPTY)
    setups: Mapping[str, Fraction] = field(default_factory=lambda: _EMPTY)
    # At a leaf, with errors: for each concept, the questions and answers that were wrong if it is the one.
    wrong: WrongAnswers = field(default_factory=lambda: _EMPTY)
    unfinished: bool = False  # at a leaf of a partial key: whether it stops short of the goal
    output: str | None = None  # at a leaf, if the goal asks for one: the result that is named there
    # Where answers have chances: the outputs that are likeliest here, and at a leaf the chance that it is right.
    likeliest: Mapping[str, Fraction] = field(default_factory=lambda: _EMPTY)
    chance: Fraction | None = None
    # In rounds, at the question that opens one: all its queries. `cost` is then theirs and the round's; see batches.py.
    batch: tuple[str, ...] = ()

    @classmethod
    def leaf(
        cls,
        concepts: tuple[str, ...],
        classes: tuple[str, ...],
        wrong: WrongAnswers,
        *,
        unfinished: bool,
        output: str | None = None,
    ) -> Node:
        return cls(None, _FREE, _EMPTY, concepts, classes, wrong=wrong or _EMPTY, unfinished=unfinished, output=output)

    def price(self, answer: str, target: str | None = None) -> Fraction:
        """Return what is paid here for this answer if `target` is the concept; or else the most that any pays."""
        own = self.answer_costs.get(answer, self.cost)
        if target is not None:
            own = self.target_costs.get(target, own)
        return own + sum(self.setups.values())

    def to_json(self) -> dict[str, Any]:
        if self.query is None:
            data: dict[str, Any] = {"concepts": list(self.concepts)}
        else:
            data = {"query": self.query, "answers": dict(self.answers)}
        for key in ("classes", *OPTIONAL_FIELDS):
            if value := getattr(self, key):
                data[key] = as_json(value)
        if self.chance is not None:
            data["chance"] = as_json(self.chance)
        return data


def walk(root: int, children: Callable[[int], Iterable[int]]) -> list[int]:
    """Return the nodes that can be reached from `root`, each after all those that lead to it.

    Where that leaves a choice, a node's first child comes first. `children` is called once for each node that is
    reached, and may leave out branches. Raises InputError at a cycle.

    >>> walk(0, {0: [1, 2], 1: [3], 2: [3], 3: []}.get)
    [0, 1, 2, 3]
    """
    entered: set[int] = set()
    finished: dict[int, None] = {}  # in the order in which they were finished
    stack = [(root, False)]
    while stack:
        node, is_leaving = stack.pop()
        if is_leaving:
            finished[node] = None
        elif node not in entered:
            entered.add(node)
            stack.append((node, True))
            stack += [(child, False) for child in children(node)]
        elif node not in finished:
            raise InputError("it goes round in a cycle", place="strategy")
    return list(reversed(finished))


def nodes_below(nodes: Sequence[Node], start: int) -> list[int]:
    """Return `start` and all the nodes that can follow it, in the order of `walk`."""
    return walk(start, lambda index: nodes[index].answers.values())


@dataclass(frozen=True)
class Strategy:
    """A decision tree, perhaps with shared subtrees, that has been checked and priced on its instance.

    A node with a `query` asks it, and its `answers` give the number of the node that follows each answer. At a leaf
    `query` is None, and `concepts` names those that are left. `render` writes a strategy as a key, a picture or JSON.

    Attributes:
        nodes: The questions and the leaves. Every answer leads to a later node.
        root: The number of the first node, which is 0.
        costs: Each concept's cost against the least helpful teacher. A merged concept stands under its first name.
        worst_cost: The greatest of those costs.
        average_cost: Their mean, under the priors if there are any. If the strategy guesses, its expected cost.
        partial: Whether some leaves are `unfinished`. The costs are then only those of getting to a leaf.
        errors: How many wrong answers it can bear.
        repeat: Whether it may ask a question again.
        rounds: If it asks in batches, the most on any path; else None.
        guesses: Whether each leaf names one output, which may be wrong.
        flip: The chance of a wrong state that it was priced under, or None.
        error: If it guesses, or answers have chances: the chance of a wrong result under the priors; else None.
        right: Likewise, each name's chance of a right result.
    """

    nodes: tuple[Node, ...] = field(repr=False)
    costs: Mapping[str, Fraction] = field(repr=False)
    worst_cost: Fraction
    average_cost: Fraction
    root: int = field(default=0, repr=False)
    errors: int = field(default=0, repr=False)
    repeat: bool = field(default=False, repr=False)
    partial: bool = field(default=False, repr=False)
    guesses: bool = field(default=False, repr=False)
    flip: Fraction | None = field(default=None, repr=False)
    error: Fraction | None = field(default=None, repr=False)
    right: Mapping[str, Fraction] | None = field(default=None, repr=False)
    rounds: int | None = field(default=None, repr=False)
    _problem: Problem = field(kw_only=True, repr=False, compare=False)
    _odds: Callable[[], Odds] | None = field(default=None, kw_only=True, repr=False, compare=False)  # with `error`
    format = STRATEGY_FORMAT

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"format": STRATEGY_FORMAT}
        if self.errors:
            data |= {"errors": self.errors, "repeat": self.repeat}
        if self.guesses:
            data |= {"guesses": True, "repeat": self.repeat}
        for key in ("flip", "error", "right"):
            if getattr(self, key) is not None:
                data[key] = as_json(getattr(self, key))
        if self.rounds:
            data["rounds"] = self.rounds
        if self._problem.round_cost:
            data["round_cost"] = as_json(self._problem.round_cost)
        if self.partial:
            data["partial"] = True
        if self._problem.instance.reading is not None:
            data["reading"] = as_json(self._problem.instance.reading)
        nodes = [node.to_json() for node in self.nodes]
        for index, question in self._reads.items():
            nodes[index]["reads"] = question.to_json()
        data |= {"root": self.root, "nodes": nodes}
        if descriptions := self.descriptions:
            data["descriptions"] = descriptions
        if self._odds is not None:
            data["odds"] = self._odds().to_json()
        return data

    @property
    def descriptions(self) -> dict[str, Any] | None:
        """What `apply` checks a result against, as JSON. The tests that are asked have the first claim to room."""
        instance = self._problem.instance
        if self.flip:  # then any cell has a chance
            return None
        if not has_specimens(instance) and len(instance.concepts) * len(instance.queries) > MOST_CELLS_OF_NO_TABLE:
            return None
        asked = dict.fromkeys(node.query for node in self.nodes if node.query is not None)
        first = (owning_test(instance, query).name for query in asked)
        return Descriptions(instance.concepts, list(recorded_tests(instance, first, by_chance=True))).to_json()

    def _repr_html_(self) -> str:
        """Jupyter calls this. The renderer loads only then, as the model must not depend on it."""
        return str(pkgutil.resolve_name("gicsolve._keys.notebook:strategy_html")(self))

    @cached_property
    def _left(self) -> list[NDArray[np.int32]]:
        """The concepts that are left at each node, in any order."""
        indices = self._problem.instance._concept_indices
        is_tree = not (self._problem.overlaps or self.errors or self.guesses)
        at_leaves = [sorted({indices[name] for name in node.concepts}) for node in self.nodes]
        row = np.fromiter(chain(*at_leaves), np.int32)  # the concepts of all the leaves, one leaf after another
        starts = [0, *accumulate(map(len, at_leaves))]  # in that row, by node
        left: list[Any] = [None] * len(self.nodes)
        for index, node in reversed(list(enumerate(self.nodes))):
            below = [left[child] for child in set(node.answers.values())]
            if below and not is_tree:
                left[index] = np.unique(np.concatenate(below))
            else:  # a subtree's nodes stand together, so a deep tree takes no more memory than a flat one
                left[index] = row[starts[index] : starts[index + 1] + sum(map(len, below))]
        return left

    @cached_property
    def _reads(self) -> dict[int, Question]:
        """For each node that is not answered simply by its test's state, the question as a reader meets it there."""
        if not self._problem.instance.declared_tests:
            return {}
        found = {}
        for index, node in enumerate(self.nodes):
            if node.query is None or question_of(self._problem.instance, node.query).is_direct:
                continue
            if self.guesses:  # the leaves do not list all who get here
                found[index] = question_of(self._problem.instance, node.query)
            else:
                found[index] = question_among(self._problem, node.query, self._left[index].tolist())
        return found


def question_among(problem: Problem, query: str, concepts: Iterable[int]) -> Question:
    """Return a query's question, cut in the gaps between the concepts that are left.

    If the price of a reading depends on its range, the cuts stay between all the concepts, so that no price changes.
    """
    instance = problem.instance
    test = owning_test(instance, query)
    if not test.is_cut and instance._query_indices[query] in problem.game.answer_extras:
        concepts = range(problem.size)
    return test.as_read_among(question_of(instance, query), concepts)


def plan_from_policy(problem: Problem, choose: Callable[[int], int], first: int | None = None) -> list[Step]:
    """Return the plan that asks `choose(state)` in each unfinished state. That query must be a move there.

    The query `first`, if given, is asked before all others, whether it helps or not.
    """
    states = [problem.start]
    numbers: dict[int, int] = {}
    plan: list[Step] = []
    for state in states:  # which grows as the loop runs
        if first is not None and not plan:
            query = first
        elif problem.rule.is_finished(state & problem.everything):
            plan.append(None)
            continue
        else:
            query = choose(state)
        branches = {}
        for answer, _, after in problem.game.branches(state, query):
            if after not in numbers:
                numbers[after] = len(states)
                states.append(after)
            branches[answer] = numbers[after]
        plan.append((query, branches))
    return plan


def names_of(problem: Problem, concept_mask: int) -> tuple[str, ...]:
    """Return the first name of each concept in the mask."""
    return tuple(problem.instance.concepts[concept] for concept in members(concept_mask))
