"""Follows a plan against every teacher, to check it and to price it. Every strategy that is shown comes from here."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .answers import Answers
from .batches import batches_of, most_rounds
from .bits import mask_of, members
from .errors import InputError
from .frozen import FrozenDict
from .limits import Clock, MemoryWatch, Stopped
from .problem import Problem
from .strategy import Node, Plan, Strategy

MANY = 48  # concepts, from which NumPy splits them faster
OPENED_AT_ONCE, PRICED_AT_ONCE = 64, 1024  # small places, between two looks at the clock
MOST_NODES_NAMING_ERRORS = 20_000  # of a strategy's tree, for its leaves to say which answers were wrong

Concepts: TypeAlias = tuple[int, ...] | NDArray[np.intp]
Exchange: TypeAlias = tuple[int, int]  # a query and its answer
Contradictions: TypeAlias = tuple[tuple[Exchange, ...], ...]  # for each survivor, the exchanges that exclude it
AtLeaf: TypeAlias = Callable[[int, Sequence[int]], None]

_UNNAMED = -1, -1  # stands for a wrong answer of which only the count is kept


class Place(NamedTuple):
    """A step of the plan, with all that the path to it has fixed. Each place becomes one node."""

    step: int
    alive: Concepts
    paid: int = 0  # the mask of the set-ups
    asked: tuple[int, ...] = ()  # in rising order; only where that matters
    wrong: Contradictions = ()  # only with errors
    batch: tuple[int, ...] = ()  # in rounds: the queries whose answers are at hand, if the step reads one of them


def replay(
    problem: Problem, plan: Plan, clock: Clock | None = None, at_leaf: AtLeaf | None = None, *, partial: bool = False
) -> Strategy:
    """Return the plan's strategy. Raises InputError unless it always finishes, and Stopped at the clock's limits.

    `at_leaf` is told of each leaf's step, and the concepts that reach it. With `partial`, a plan that stops short is
    not refused, but marked.

    With errors, paths that agree on how many answers each concept contradicts share their nodes. To say at each leaf
    *which* answers were wrong, the strategy must be unfolded. That is done only if it is small, and there is time.
    """
    strategy = _Replay(problem, plan, clock, at_leaf, partial=partial, names_errors=False).run()
    if problem.errors and _unfolded_size(strategy) <= MOST_NODES_NAMING_ERRORS:
        with suppress(Stopped):
            return _Replay(problem, plan, clock and clock.aside(), None, partial=partial, names_errors=True).run()
    return strategy


def _unfolded_size(strategy: Strategy) -> int:
    """Count the nodes of the strategy as a tree, in which none is shared."""
    sizes = [1] * len(strategy.nodes)
    for index in reversed(range(len(sizes))):
        sizes[index] += sum(sizes[child] for child in strategy.nodes[index].answers.values())
    return sizes[0]


class _Replay:
    """One replay. It first finds every place that can be reached, and then prices them from the root down."""

    def __init__(
        self,
        problem: Problem,
        plan: Plan,
        clock: Clock | None,
        at_leaf: AtLeaf | None,
        *,
        partial: bool,
        names_errors: bool,
    ):
        self.problem, self.game, self.plan, self.clock = problem, problem.game, plan, clock
        self.at_leaf, self.may_stop_short, self.names_errors = at_leaf, partial, names_errors
        self.is_tree = not (problem.errors or problem.overlaps)
        self.places: list[Place] = []
        self.numbers: dict[Hashable, int] = {}  # of the places, by what tells them apart
        self.branches: dict[int, dict[int, int]] = {}  # for each place that was opened, the one after each answer
        self.unfinished: set[int] = set()
        self.memory = MemoryWatch(clock) if clock else None
        self.batches = batches_of(problem, plan)

    def run(self) -> Strategy:
        stack = [self._number(self._start())]
        finished: dict[int, None] = {}  # each after all the places below it
        while stack:
            number = stack[-1]
            if number in self.branches:
                finished.setdefault(stack.pop())
                continue
            self._open(number)
            children = self.branches[number].values()
            if any(child in self.branches and child not in finished for child in children):
                raise self._cycle(self.places[number])
            stack.extend(reversed(children))
        self.numbers.clear()
        return self._priced(list(reversed(finished)))

    def _check_limits(self) -> None:
        if self.clock and self.memory:
            self.clock.check_time()
            self.memory.check()

    def _start(self) -> Place:
        size, game, state = self.problem.size, self.game, self.problem.start
        everyone = np.arange(size) if size > MANY and not game.errors else tuple(range(size))
        wrong: Contradictions = ()
        if game.errors:
            layers = game.layers(state)
            wrong = tuple(tuple(_UNNAMED for layer in layers if not layer >> h & 1) for h in range(size))
        return Place(0, everyone, ~game.unpaid(state), tuple(members(game.asked(state))), wrong)

    def _cycle(self, place: Place) -> InputError:
        step = self.plan[place.step]
        assert step is not None
        return InputError(f"the strategy goes round in a cycle at {self.problem.queries[step[0]].name!r}")

    def _number(self, place: Place) -> int:
        """Return the number of a place, which is added if it is new."""
        key: Hashable
        if self.is_tree:  # the sets of survivors are nested or apart, so each is known by its size and one member
            key = place.step, len(place.alive), int(place.alive[0])
        else:
            key = place.step, _as_tuple(place.alive), place.paid, place.asked, place.wrong, place.batch
        number = self.numbers.setdefault(key, len(self.places))
        if number == len(self.places):
            self.places.append(place)
        return number

    def _open(self, number: int) -> None:
        """Check a place, and find the places that follow it."""
        place, game = self.places[number], self.game
        is_slow = len(place.alive) > MANY or not self.is_tree
        if is_slow or number % OPENED_AT_ONCE == 0:
            self._check_limits()
        branches = self.branches[number] = {}
        step = self.plan[place.step]
        if step is None:
            self._check_leaf(number)
            return
        index, following = step
        query = self.problem.queries[index]
        if game.asks_once and index in place.asked:
            raise InputError(f"the strategy asks {query.name!r} twice on a path, and repeats are not allowed")
        if len(place.asked) > len(self.plan) + len(game.queries):  # each time round a cycle would make a new place
            raise self._cycle(place)
        bought = self._bought_at(place, index)
        paid = place.paid | game.setups_for(bought)
        asked = tuple(sorted((*place.asked, index))) if game.remembers(index) else place.asked
        wrong: Mapping[int, Contradictions] = {}
        if game.errors:
            parts, wrong = self._split_with_errors(place, index)
        else:
            parts = _split(query.answers, place.alive)
        for answer in parts:
            if answer not in following:
                raise InputError(f"the strategy has no branch for {query.answers.names[answer]!r} to {query.name!r}")
        if query.answers.overlap and not game.errors:
            parts = self._widened(index, following, parts)
        for answer in reversed(parts):
            after = following[answer]
            at_hand = () if self.batches is None else self._at_hand(after, place.batch or bought)
            branches[answer] = self._number(Place(after, parts[answer], paid, asked, wrong.get(answer, ()), at_hand))
        if self.is_tree and index not in game.target_extras:
            self.places[number] = place._replace(alive=())  # pricing does not need them, and a deep tree has many

    def _bought_at(self, place: Place, query: int) -> tuple[int, ...]:
        """Return the queries that are paid for at a place: its own, or a batch, or none if it only reads an answer."""
        if place.batch:
            return ()
        return (query,) if self.batches is None else self.batches.get(place.step, (query,))

    def _at_hand(self, number: int, batch: tuple[int, ...]) -> tuple[int, ...]:
        """Return the batch of the round that is under way, if this step reads one of its answers."""
        step = self.plan[number]
        reads = step is not None and step[0] in batch and number not in (self.batches or ())
        return batch if reads else ()

    def _check_leaf(self, number: int) -> None:
        place = self.places[number]
        alive = _as_tuple(place.alive)
        if not self.problem.rule.are_finished(alive):
            if not self.may_stop_short:
                names = ", ".join(self.problem.instance.concepts[concept] for concept in alive[:4])
                raise InputError(f"the strategy stops unfinished, with {len(alive)} concepts left, such as {names}")
            self.unfinished.add(number)
        if self.at_leaf:
            self.at_leaf(place.step, alive)

    def _widened(self, query: int, following: Mapping[int, int], parts: dict[int, Concepts]) -> dict[int, Concepts]:
        """Give an answer the survivors of a wider one that is no cheaper, if the plan asks on in the same way.

        The two then share one node.
        """
        widened = dict(parts)
        by_step: dict[int, list[tuple[int, int, int]]] = {}  # the answers so far, each with its mask and its price
        for answer in sorted(parts, key=lambda answer: -len(parts[answer])):
            if self.plan[following[answer]] is None:
                continue
            mask, price = mask_of(_as_tuple(parts[answer])), self.game.price(query, answer)
            others = by_step.setdefault(following[answer], [])
            others.append((answer, mask, price))
            host = next(other for other, wider, costlier in others if costlier >= price and not mask & ~wider)
            widened[answer] = parts[host]
        return widened

    def _split_with_errors(self, place: Place, query: int) -> tuple[dict[int, Concepts], dict[int, Contradictions]]:
        """Return, for each answer that can occur, the survivors and what each of them contradicts."""
        parts: dict[int, Concepts] = {}
        wrong: dict[int, Contradictions] = {}
        for answer, mask in enumerate(self.problem.queries[query].answers.masks):
            exchange = (query, answer) if self.names_errors else _UNNAMED
            left = {}
            for concept, before in zip(_as_tuple(place.alive), place.wrong, strict=True):
                if mask >> concept & 1:
                    left[concept] = before
                elif len(before) < self.game.errors:
                    left[concept] = tuple(sorted((*before, exchange)))
            if left:
                parts[answer], wrong[answer] = tuple(left), tuple(left.values())
        return parts, wrong

    def _priced(self, order: Sequence[int]) -> Strategy:
        """Make a node of each place, in an order in which branches lead forward, and charge the concepts."""
        problem, game = self.problem, self.game
        position = {number: index for index, number in enumerate(order)}
        spent = [0] * len(self.places)  # on the costliest way to each place
        charges = [0] * problem.size
        nodes = []
        for number in order:
            if number % PRICED_AT_ONCE == 0:
                self._check_limits()
            place, branches = self.places[number], self.branches.pop(number)
            self.places[number] = _DONE  # frees its memory as the nodes grow
            step = self.plan[place.step]
            if step is None:
                for concept in _as_tuple(place.alive):
                    debt = sum(game.target_extras[q][concept] for q in place.asked) if game.target_extras else 0
                    charges[concept] = max(charges[concept], spent[number] + debt)
                nodes.append(self._leaf(place, unfinished=number in self.unfinished))
                continue
            query = step[0]
            bought = self._bought_at(place, query)
            due = game.setups_for(bought) & ~place.paid
            before = spent[number] + (game.setup_cost(due) if due else 0)
            following = {answer: position[child] for answer, child in reversed(branches.items())}
            node = self._question(place, query, following, due)
            if self.batches is None:
                prices = [game.price(query, answer) for answer in branches]
            else:
                price = game.round_cost + sum(game.base_costs[each] for each in bought) if bought else 0
                prices = [price] * len(branches)
                names = tuple(problem.queries[each].name for each in bought)
                node = replace(node, cost=price * game.unit, batch=names)
            for price, child in zip(prices, branches.values(), strict=True):
                spent[child] = max(spent[child], before + price)
            nodes.append(node)
        rounds = None if self.batches is None else most_rounds(nodes)
        if rounds is not None and problem.rounds is not None and rounds > problem.rounds:
            raise InputError(f"the strategy takes {rounds:,} rounds, and only {problem.rounds:,} are allowed")
        exact = {charge: charge * game.unit for charge in set(charges)}
        total = sum(weight * charge for weight, charge in zip(problem.weights, charges, strict=True))
        return Strategy(
            nodes=tuple(nodes),
            costs=FrozenDict(zip(problem.instance.concepts, (exact[charge] for charge in charges), strict=True)),
            worst_cost=exact[max(charges)],
            average_cost=total * game.unit / sum(problem.weights),
            errors=game.errors,
            repeat=game.repeat,
            partial=bool(self.unfinished),
            rounds=rounds,
            _problem=problem,
        )

    def _leaf(self, place: Place, *, unfinished: bool) -> Node:
        instance, queries, alive = self.problem.instance, self.problem.queries, _as_tuple(place.alive)
        names = tuple(name for concept in alive for name in instance.merged_names[concept])
        classes: tuple[str, ...] = ()
        if self.problem.goal.kind == "class" and instance.classes:
            classes = tuple(dict.fromkeys(instance.classes[concept] for concept in alive))
        wrong = {}
        if self.names_errors:
            for concept, exchanges in zip(alive, place.wrong, strict=True):
                named = [(queries[query], answer) for query, answer in exchanges if (query, answer) != _UNNAMED]
                wrong[instance.concepts[concept]] = tuple((query.name, query.answers.names[a]) for query, a in named)
        output = self.problem.output_for(alive)
        return Node.leaf(names, classes, FrozenDict(wrong), unfinished=unfinished, output=output)

    def _question(self, place: Place, index: int, following: Mapping[int, int], due: int) -> Node:
        query, game = self.problem.queries[index], self.game
        names = query.answers.names
        answers = FrozenDict({names[answer]: node for answer, node in following.items()})
        if not (due or query.answer_costs or query.target_costs):
            return Node(query.name, query.cost, answers, ())
        base = game.base_costs[index]
        by_answer: dict[str, Fraction] = {}
        by_target: dict[str, Fraction] = {}
        if index in game.answer_extras:
            by_answer = {names[answer]: game.price(index, answer) * game.unit for answer in following}
        if extras := game.target_extras.get(index):
            concepts = self.problem.instance.concepts
            by_target = {concepts[h]: (base + extras[h]) * game.unit for h in _as_tuple(place.alive)}
        setups = {game.setups[setup].name: game.setups[setup].cost for setup in members(due)}
        cost = max((*by_answer.values(), *by_target.values()), default=base * game.unit)
        return Node(
            query.name,
            cost,
            answers,
            (),
            answer_costs=FrozenDict(by_answer),
            target_costs=FrozenDict(by_target),
            setups=FrozenDict(setups),
        )


_DONE = Place(0, ())


def _as_tuple(concepts: Concepts) -> tuple[int, ...]:
    return concepts if isinstance(concepts, tuple) else tuple(concepts.tolist())


def _split(answers: Answers, alive: Concepts) -> dict[int, Concepts]:
    """Return the survivors of each answer that can occur."""
    if isinstance(alive, tuple) or answers.codes is None:
        return dict(answers.split(_as_tuple(alive)))
    codes = answers.codes[alive]
    occurring = range(2) if len(answers.names) <= 2 else np.unique(codes).tolist()
    parts = {answer: alive[codes == answer] for answer in occurring}
    return {answer: part if len(part) > MANY else _as_tuple(part) for answer, part in parts.items() if len(part)}
