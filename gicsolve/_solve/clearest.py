"""Chooses, among keys that cost the same, one that a real specimen is least likely to lead astray.

The *risk* of a step is high if it cuts a measurement in a narrow gap, if its candidates vary in its test, or if no
second test separates them in the same way. A key's risk is the sum over its steps, each counted once for each candidate
that gets there. Floating point only guides the choice: costs stay exact, and the new key is replayed.

1. From the root down, each step takes the clearest of the queries that split its candidates as it does.
2. From the ends up, each part of the key is searched afresh for the least cost, and then the least risk.

Both stop after a fixed amount of work, so the choice does not depend on the machine's speed.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from gicsolve._model.bits import members
from gicsolve._model.descriptions import has_specimens, legend_of
from gicsolve._model.game import Branch
from gicsolve._model.instance import owning_test, question_of
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._model.replay import replay
from gicsolve._model.stop_rules import StopRule
from gicsolve._model.strategy import Plan, Step, Strategy

from .trees import Tree, counted_branches

# The risk of one step, for each of its candidates.
NO_GAP = 1000  # of a cut between ranges that touch; it falls with the cube of the gap, as a share of the readings
WIDE_GAP = 1 / 2  # from which a cut is as clear as a state
ALL_VARY = 500  # if every candidate may give several answers
UNCONFIRMED = 200  # if no second test confirms it

# A unit of work is one query tried on one set of candidates, and takes a few microseconds.
MOST_WORK = 60_000  # for each of the two passes
MOST_WORK_ON_CLEAR_TESTS = 15_000  # where only second characters are to be gained
CANDIDATES_PER_WORK = 8  # in rating a query's risk
MOST_SEARCHED = 200  # candidates of a part that is searched afresh
MOST_NODES = 20_000  # of a strategy that is taken for a key


class _OutOfWork(Exception):
    """Ends a pass that has used up its work."""


class _Move(NamedTuple):
    """A way to split some candidates, with the queries that do so at one price."""

    queries: list[int]
    parts: list[Branch]  # those that lie within no other
    is_confirmed: bool  # whether a second test splits them in the same way


@dataclass(frozen=True, eq=False)
class _Part(Tree):
    """A step with all that follows it, or an end; and what that comes to."""

    following: Mapping[int, _Part]
    size: int = 0
    total: int = 0  # each price, times the weight of the candidates that may pay it
    risk: int = 0


_END = _Part(None, {})


def clearest(
    strategy: Strategy, objective: Objective, clock: Clock, *, keeps_first: bool, rule: StopRule | None = None
) -> Strategy:
    """Return a strategy of less risk that is no worse in its worst case, its average or the objective; or this one.

    `rule` says when to stop, if that is not the problem's own. Under errors a key is safe already, and prices by target
    tie a path's cost to its past, so both are left as they are.
    """
    problem, clock = strategy._problem, clock.aside()
    if problem.errors or problem.game.target_extras or not has_specimens(problem.instance):
        return strategy
    has_unclear_tests = problem.overlaps or any(test.measurement for test in problem.instance.declared_tests)
    if has_unclear_tests or legend_of(problem.instance).characters:
        work = MOST_WORK
    elif len(strategy.nodes) * len(problem.queries) <= MOST_WORK_ON_CLEAR_TESTS:
        work = MOST_WORK_ON_CLEAR_TESTS
    else:
        return strategy
    if len(strategy.nodes) > MOST_NODES:
        return strategy
    try:
        chooser = _Chooser(problem, rule or problem.rule, objective.minimize == "size", clock)
        plan = chooser.improve(strategy, work, keeps_first=keeps_first)
        if plan is None:
            return strategy
        new = replay(problem, plan, clock, partial=strategy.partial)
    except Stopped:
        return strategy
    costs_no_more = new.worst_cost <= strategy.worst_cost and new.average_cost <= strategy.average_cost
    is_as_good = objective.value_of(problem, new) <= objective.value_of(problem, strategy)
    return new if costs_no_more and is_as_good else strategy


class _Risks:
    """Rates how easily a query is answered wrongly, for the candidates that are left."""

    def __init__(self, problem: Problem):
        self.problem, self.legend = problem, legend_of(problem.instance)
        self.test_of = cache(self._test_of)
        self._ranges = cache(self._ranges_of)

    def _test_of(self, query: int) -> str:
        return owning_test(self.problem.instance, self.problem.queries[query].name).name

    def of(self, query: int, concept_mask: int) -> int:
        """Return the risk for each of these candidates, from those that vary in the test and from its narrowest gap."""
        answers = self.problem.queries[query].answers
        seen = varying = 0
        for mask in answers.masks if answers.overlap else ():
            varying |= seen & mask
            seen |= mask & concept_mask
        risk = ALL_VARY * varying.bit_count() / concept_mask.bit_count()
        gap = self._narrowest_gap(query, concept_mask)
        return round(risk + NO_GAP * max(0, 1 - gap / WIDE_GAP) ** 3)

    def _ranges_of(self, query_name: str) -> list[list[tuple[float, float]]]:
        """Return each concept's ranges in a query's test, whether that is cut here or by its data set."""
        instance = self.problem.instance
        test = owning_test(instance, query_name)
        readings = self.legend.character(test.name).readings
        cells = test.measurement.ranges if test.measurement else [readings.get(name) for name in instance.concepts]
        return [[(float(low), float(high)) for low, high in cell or ()] for cell in cells]

    def _narrowest_gap(self, query: int, concept_mask: int) -> float:
        """Return the least gap between ranges on the two sides of a cut, as a share of the larger reading there."""
        instance, name = self.problem.instance, self.problem.queries[query].name
        character = self.legend.character(self.test_of(query))
        cuts = [*question_of(instance, name).cuts, *(most for _, most in character.ranges.values() if most is not None)]
        if not cuts or character.is_count:  # a count is not misread by a little
            return 1.0
        cells = self._ranges(owning_test(instance, name).questions[0].name)
        ranges = [one for concept in members(concept_mask) for one in cells[concept]]
        lows, highs = sorted(low for low, _ in ranges), sorted(high for _, high in ranges)
        gaps = [1.0]
        for cut in map(float, cuts):
            ended, started = bisect_right(highs, cut), bisect_right(lows, cut)
            if ended and started < len(lows):
                below, above = highs[ended - 1], lows[started]
                gaps.append((above - below) / max(abs(above), abs(below)))
        return min(gaps)


class _Chooser:
    """Improves one strategy. A state is the game's, so it holds the set-ups that are unpaid."""

    def __init__(self, problem: Problem, rule: StopRule, size_first: bool, clock: Clock):
        self.problem, self.game, self.rule, self.size_first, self.clock = problem, problem.game, rule, size_first, clock
        self.risks = _Risks(problem)
        self.work_left = 0
        self.has_changed = False
        self.cheapest = min(
            (base + min(self.game.answer_extras.get(query, [0])) for query, base in enumerate(self.game.base_costs)),
            default=0,
        )
        self.moves = cache(self._moves)
        self.risk = cache(self._risk)
        self.weight = cache(self._weight)
        self.is_finished = cache(self._is_finished)

    def improve(self, strategy: Strategy, work: int, *, keeps_first: bool) -> Plan | None:
        """Return the new plan, or None if nothing has changed."""
        steps, states = self._steps_of(strategy)
        free = [index for index, step in enumerate(steps) if step and not (keeps_first and index == 0)]
        self.work_left = work
        with suppress(_OutOfWork):
            for index in free:
                steps[index] = self._with_clearest_query(steps[index], states[index], len(steps) - 1)
        self.work_left = work
        root = self._searched_afresh(steps, states, set(free))
        return root.as_plan() if self.has_changed else None

    def _steps_of(self, strategy: Strategy) -> tuple[list[Step], list[int]]:
        """Return a step and a state for each node, and one more end."""
        steps: list[Step] = []
        states = [self.problem.start] + [0] * len(strategy.nodes)
        for index, node in enumerate(strategy.nodes):
            self.clock.check_time()
            if node.query is None:
                steps.append(None)
                continue
            query = self.problem.instance._query_indices[node.query]
            names, following = self.problem.queries[query].answers.names, {}
            for answer, _, after in self.game.branches(states[index], query):
                following[answer] = node.answers[names[answer]]
                states[following[answer]] |= after
            steps.append((query, following))
        return [*steps, None], states

    def spend(self, work: int) -> None:
        self.clock.check_time()
        self.work_left -= work
        if self.work_left < 0:
            raise _OutOfWork

    def _is_finished(self, state: int) -> bool:
        return self.rule.is_finished(state & self.game.everything)

    def _weight(self, state: int) -> int:
        if not self.problem.priors:
            return (state & self.game.everything).bit_count()
        return sum(self.problem.weights[concept] for concept in members(state & self.game.everything))

    def _risk(self, query: int, state: int) -> int:
        concept_mask = state & self.game.everything
        self.work_left -= concept_mask.bit_count() // CANDIDATES_PER_WORK
        return self.risks.of(query, concept_mask)

    def _moves(self, state: int) -> dict[int, _Move]:
        """Return the move that each query makes, if it helps."""
        self.spend(len(self.problem.queries))
        repairs, everything = self.risks.legend.repairs, self.game.everything
        alike: dict[Hashable, dict[Hashable, tuple[list[int], list[Branch]]]] = {}  # by the split, and by its price
        for query, branches in self.game.moves(state):
            if self.problem.queries[query].answers.overlap:
                self.spend(len(branches))
                branches = counted_branches(branches)
            split = frozenset(each.state & everything for each in branches)
            priced = frozenset((each.state, each.price) for each in branches)
            alike.setdefault(split, {}).setdefault(priced, ([], branches))[0].append(query)
        moves: dict[int, _Move] = {}
        for by_price in alike.values():
            tests = {self.risks.test_of(query) for queries, _ in by_price.values() for query in queries} - repairs
            for queries, parts in by_price.values():
                moves |= dict.fromkeys(queries, _Move(queries, parts, is_confirmed=len(tests) > 1))
        return moves

    def _hosts(self, state: int, query: int, parts: Sequence[Branch]) -> dict[int, Branch | None]:
        """Return, for each answer, a part that holds its candidates and costs no less; or None if they are finished."""
        hosts: dict[int, Branch | None] = {}
        for answer, price, after in self.game.branches(state, query):
            fitting = (part for part in parts if price <= part.price and not after & ~part.state)
            hosts[answer] = None if self.is_finished(after) else next(fitting)
        return hosts

    def _with_clearest_query(self, step: Step, state: int, end: int) -> Step:
        """Return the step with the clearest query that makes the same move. `end` is the number of a leaf."""
        assert step is not None
        query, following = step
        move = self.moves(state).get(query) if self.risk(query, state) else None
        best = min([query, *(move.queries if move else ())], key=lambda each: self.risk(each, state))
        if best == query:
            return step
        self.has_changed = True
        # The smallest part comes first, so that an answer goes where the same candidates went before.
        parts = sorted(self.game.branches(state, query), key=lambda part: part.state.bit_count())
        hosts = self._hosts(state, best, parts)
        return best, {answer: end if host is None else following[host.answer] for answer, host in hosts.items()}

    def _searched_afresh(self, steps: Sequence[Step], states: Sequence[int], free: set[int]) -> _Part:
        """Return the whole key, with its parts improved while the work lasts, those of the fewest candidates first."""
        sizes = [(state & self.game.everything).bit_count() for state in states]
        parts = [_END] * len(steps)
        # A step has more candidates than any that follows it. Only the first may not help, and that is done last.
        for index in sorted(range(len(steps)), key=lambda index: (sizes[index], -index)):
            step = steps[index]
            if step is None:
                continue
            parts[index] = _Part(step[0], {answer: parts[child] for answer, child in step[1].items()})
            if index in free and sizes[index] <= MOST_SEARCHED and self.work_left > 0:
                with suppress(_OutOfWork):
                    old = parts[index] = self._rated(states[index], step[0], parts[index].following)
                    new = _Search(self, self._allowances(states[index], old)).best(states[index], 0)
                    if new is not None and self.rank(new) < self.rank(old):
                        parts[index], self.has_changed = new, True
        return parts[0]

    def rank(self, part: _Part) -> tuple[int, int, int]:
        """Return what parts are compared by; the lower is the better."""
        return (part.size, part.total, part.risk) if self.size_first else (part.total, part.risk, part.size)

    def _rated(self, state: int, query: int, following: Mapping[int, _Part]) -> _Part:
        """Return the part that asks the query, with its size, its total and its risk."""
        move = self.moves(state).get(query)
        counted = counted_branches(self.game.branches(state, query))
        below = [following[each.answer] for each in counted]
        risk = self.risk(query, state) + (0 if move and move.is_confirmed else UNCONFIRMED)
        return _Part(
            query,
            following,
            size=1 + sum(part.size for part in below),
            total=sum(each.price * self.weight(each.state) for each in counted) + sum(part.total for part in below),
            risk=risk * (state & self.game.everything).bit_count() + sum(part.risk for part in below),
        )

    def joined(self, state: int, move: _Move, below: Mapping[Branch, _Part]) -> _Part:
        """Return the part that asks a move's clearest query, and goes on as `below` says."""
        query = min(move.queries, key=lambda each: self.risk(each, state))
        hosts = self._hosts(state, query, move.parts)
        return self._rated(state, query, {answer: below[host] if host else _END for answer, host in hosts.items()})

    def _allowances(self, state: int, part: _Part) -> dict[int, int]:
        """Return the most that each candidate may pay in a part that takes the place of this one.

        Where answers overlap, a candidate may reach other parts too, so none may pay more than it does. Otherwise the
        total is exact, and only the worst case must not rise.
        """
        paid: dict[int, int] = {}
        stack = [(state, part, 0)]
        while stack:
            state, part, spent = stack.pop()
            self.spend(1)
            if part.query is None:
                paid |= {h: max(spent, paid.get(h, 0)) for h in members(state & self.game.everything)}
            else:
                branches = self.game.branches(state, part.query)
                stack += [(after, part.following[answer], spent + price) for answer, price, after in branches]
        return paid if self.problem.overlaps else dict.fromkeys(paid, max(paid.values()))


class _Search:
    """Finds the part of the lowest rank in which no candidate pays more than its allowance."""

    def __init__(self, chooser: _Chooser, allowances: Mapping[int, int]):
        self.chooser, self.allowances = chooser, allowances
        self.best = cache(self._best)
        self.allowance = cache(self._allowance)

    def _allowance(self, state: int) -> int:
        return min(self.allowances[concept] for concept in members(state & self.chooser.game.everything))

    def _is_affordable(self, state: int, spent: int) -> bool:
        still_due = 0 if self.chooser.is_finished(state) else self.chooser.cheapest
        return spent + still_due <= self.allowance(state)

    def _best(self, state: int, spent: int) -> _Part | None:
        """Return the best part for a state that has cost so much to reach, or None if none is within the allowances."""
        chooser = self.chooser
        if chooser.is_finished(state):
            return _END
        moves = [move for query, move in chooser.moves(state).items() if query == move.queries[0]]
        chooser.spend(len(moves))
        found = []
        for move in moves:
            if not all(self._is_affordable(part.state, spent + part.price) for part in move.parts):
                continue
            below = {}
            for part in move.parts:
                best = self.best(part.state, spent + part.price)
                if best is None:
                    break
                below[part] = best
            else:
                chooser.spend(2 * len(below))
                found.append(chooser.joined(state, move, below))
        return min(found, key=chooser.rank, default=None)
