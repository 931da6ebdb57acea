"""The best next question in a game under way, under any objective and any prices."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from gicsolve._model.answers import Answers
from gicsolve._model.bits import mask_of, members
from gicsolve._model.chance_problem import ChanceProblem
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.goal import Goal
from gicsolve._model.instance import query_index
from gicsolve._model.limits import Clock, Limit, Stopped
from gicsolve._model.objective import Objective
from gicsolve._model.odds import Odds, Sighting
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._model.strategy import Strategy, nodes_below
from gicsolve._solve.doubt import DoubtTable, prior_weights
from gicsolve._solve.engines import run_engine
from gicsolve._solve.search_options import SearchOptions

CELLS_AT_ONCE = 2_000_000  # that the greedy rule rates between two looks at the clock


@dataclass(frozen=True)
class Position:
    """Where a game stands."""

    problem: Problem
    state: int
    paid: int = 0  # in the game's unit, and without the extras by target
    used: frozenset[int] = frozenset()  # the queries that were answered or set aside
    closed: frozenset[int] = frozenset()  # those of them that may not be asked again
    at_hand: frozenset[int] = frozenset()  # in rounds: the queries of the batches so far, which are paid for
    rounds: int = 0  # how many batches those are
    sightings: tuple[Sighting, ...] = ()  # what has been seen, where answers have chances

    @cached_property
    def alive(self) -> tuple[int, ...]:
        return tuple(members(self.state & self.problem.everything))

    @property
    def spent(self) -> Fraction:
        """The cost so far. Under prices by target, it is the most that a survivor has paid."""
        game = self.problem.game
        debt = game.greatest_debt(self.state) if self.alive else 0
        return (self.paid + debt) * game.unit

    @property
    def layers_among_alive(self) -> list[int]:
        """The state's layers, with the survivors numbered afresh."""
        layers = self.problem.game.layers(self.state)
        return [mask_of(place for place, h in enumerate(self.alive) if layer >> h & 1) for layer in layers]


class Advice(NamedTuple):
    """The next query, or None at the end. Following `strategy` from `node` costs at most `cost` more."""

    query: int | None
    cost: Exact = Fraction(0)
    optimal: bool = True
    strategy: Strategy | None = None
    node: int = 0
    relaxed: bool = False  # the goal is out of reach, so inseparable candidates may stay together
    stopped_by: Limit | None = None


class Adviser:
    """Gives the next question in each position of one game.

    The worst case is solved afresh at each turn. Another objective is not, while its best strategy still applies.
    """

    guesses = False  # whether its strategies end before the result is certain

    def __init__(self, problem: Problem, objective: Objective, first: int | None):
        self.problem, self.objective, self.first = problem, objective, first

    @property
    def repeats(self) -> bool:
        """Whether a query may be asked again, for a fresh answer."""
        return self.problem.game.repeat

    @cached_property
    def odds(self) -> Odds | None:
        """The table for Bayes' rule, if the answers have chances."""
        return ChanceProblem(self.problem).odds() if self.problem.instance.chances else None

    def fitting(self, query: int, answers: Sequence[int]) -> int:
        """Return the mask of the concepts that may give one of these answers."""
        return reduce(or_, map(self.problem.queries[query].answers.mask, answers))

    def advise(self, position: Position, inherited: Advice | None, clock: Clock) -> Advice:
        """Return the advice in a position. `inherited` is what the strategy of the turn before would do here."""
        if not position.alive or self.problem.rule.are_finished(position.alive):
            return Advice(None)
        if inherited and inherited.query is not None:
            is_still_best = inherited.optimal and self.objective.minimize != "worst"
            if is_still_best or self.problem.is_in_rounds:
                return inherited
        # Off the strategy, the answers that are at hand are read before another round is planned.
        for query in sorted(position.at_hand - position.used):
            if self.problem.game.is_move(position.state, query):
                return Advice(query, INFINITY)
        try:
            advice = self._search(position, inherited, clock)
        except Stopped:
            advice = (inherited or Advice(None))._replace(optimal=False)
        if advice.query is None:
            advice = advice._replace(query=self._greedy_query(position, clock), cost=INFINITY, strategy=None)
        return advice._replace(stopped_by=None if advice.optimal else clock.stopped_by)

    def follow(self, advice: Advice, start: int, position: Position) -> Advice:
        """Return the advice of the same strategy at a later node."""
        assert advice.strategy is not None
        game, nodes, names = self.problem.game, advice.strategy.nodes, self.problem.instance.concepts
        # Under prices by target each survivor has its own bill. Otherwise one serves for all, under the name None.
        debts: dict[str | None, int] = {None: 0}
        if game.target_extras:
            debts = {names[concept]: game.debt(position.state, concept) for concept in position.alive}
        still_to_pay: dict[int, dict[str | None, Fraction]] = {}
        for index in reversed(nodes_below(nodes, start)):
            node = nodes[index]
            bills = still_to_pay[index] = {name: Fraction(0) for name in (*node.concepts, None) if name in debts}
            for answer, child in node.answers.items():
                for name, later in still_to_pay[child].items():
                    bills[name] = max(bills.get(name, later), node.price(answer, name) + later)
        most = max((position.paid + debts[name]) * game.unit + later for name, later in still_to_pay[start].items())
        asked = nodes[start].query
        query = None if asked is None else query_index(self.problem.instance, asked)
        return advice._replace(query=query, cost=most - position.spent, node=start)

    def _search(self, position: Position, inherited: Advice | None, clock: Clock) -> Advice:
        """Solve what is left. A search that a limit cuts short never replaces a better strategy from before."""
        rest = self._rest(position, clock)
        result = self._solve(rest, position, clock)
        relaxed = bool(result.unsplittable)
        if relaxed:
            result = self._solve(_allowing_ambiguity(rest, clock), position, clock)
        proved = result.status == "optimal"
        earlier = inherited._replace(optimal=False) if inherited and inherited.relaxed == relaxed else None
        if result.strategy is None:
            return earlier or Advice(None, optimal=proved, relaxed=relaxed)
        found = self.follow(Advice(None, optimal=proved, strategy=result.strategy, relaxed=relaxed), 0, position)
        if proved or earlier is None:
            return found
        if self.objective.minimize != "worst":
            return earlier
        if found.cost <= earlier.cost:
            return found
        lower_bound = found.cost - (result.upper_bound - result.lower_bound)
        return earlier._replace(optimal=earlier.cost <= lower_bound)

    def _rest(self, position: Position, clock: Clock) -> Problem:
        """Return the problem that is left. A query with prices by target stays in it, as answered, for its debts."""
        problem, game = self.problem, self.problem.game
        if not position.used:
            return problem
        owed = set(members(game.asked(position.state))) & game.target_extras.keys()
        kept = [query for query in range(len(problem.queries)) if query not in position.closed or query in owed]
        answered = Answers(["answered"], [0] * problem.size)
        queries = [replace(problem.queries[q], answers=answered) if q in owed else problem.queries[q] for q in kept]
        setups = [game.setups[setup] for setup in members(game.unpaid(position.state))]
        rest = problem.narrowed(position.alive, queries, setups, clock)
        asked = mask_of(place for place, query in enumerate(kept) if query in owed and place in rest.game.target_extras)
        return rest.starting_from(
            rest.game.state_of(position.layers_among_alive, rest.game.unpaid(rest.game.start), asked)
        )

    def _solve(self, rest: Problem, position: Position, clock: Clock) -> Result:
        """Solve the rest within what is left of the cap; or, if that cannot be, within the lowest cap that can."""
        cap, rounds = self.objective.cap, self.problem.rounds
        # A game that has left its strategy may need a round more than was allowed.
        rest = rest.in_rounds(None if rounds is None else max(1, rounds - position.rounds), self.problem.round_cost)

        def solve(own_cap: Fraction | None) -> Result:
            """With None, the cap is the lowest that can be met, if the game has a cap at all."""
            objective = self.objective._replace(cap="best" if own_cap is None and cap is not None else own_cap)
            options = SearchOptions(None if position.used else self.first, objective=objective)
            # Overlapping answers can make a strategy far larger than its class, so half the time is kept to check it.
            seconds = clock.seconds_left / 2 if rest.overlaps else clock.seconds_left
            return run_engine(rest, clock.share(seconds), "search", options)[0]

        if not isinstance(cap, Fraction):
            result = solve(None)
            if cap == "best" and not position.used and isinstance(result.cap, Fraction):
                self.objective = self.objective._replace(cap=result.cap)
            return result
        room = cap - position.spent + rest.game.greatest_debt(rest.start) * rest.game.unit  # the rest counts its debts
        if room < 0:
            return solve(None)
        result = solve(room)
        if result.value != INFINITY or result.unsplittable:
            return result
        if not position.used:
            cause = f"no strategy is within it; {option('cap', 'best')} is the lowest that can be met"
            raise UnsupportedError(cause, place=option("cap"))
        return solve(None)

    def _greedy_query(self, position: Position, clock: Clock) -> int | None:
        """Return the query that removes the most doubt for its price, of those that there is time to rate.

        One that is sure to help comes first. Any other is tried only once.
        """
        problem = self.problem
        if self.first is not None and not position.used:
            return self.first
        alive = np.array(position.alive)
        weights = prior_weights(problem)[alive]
        late = clock.with_grace()
        merits: dict[int, tuple[bool, float]] = {}  # of the queries that may help, in rising order of the queries
        for block in self._blocks([query for query in range(len(problem.queries)) if query not in position.closed]):
            ratings = DoubtTable(problem, block).rate(alive, weights, problem.game.unpaid(position.state))
            rows = zip(block, ratings.rates, ratings.is_sure_to_help, ratings.may_help, strict=True)
            for query, rate, is_sure, may_help in rows:
                if is_sure or (may_help and query not in position.used):
                    merits[query] = bool(is_sure), float(rate)
            if merits and (late.interrupted or not late.seconds_left):
                break
        return max(merits, key=merits.__getitem__, default=None)

    def _blocks(self, queries: Sequence[int]) -> Iterator[list[int]]:
        block, cells = [], 0
        for query in queries:
            block.append(query)
            cells += self.problem.size * len(self.problem.queries[query].answers.names)
            if cells >= CELLS_AT_ONCE:
                yield block
                block, cells = [], 0
        if block:
            yield block


def _allowing_ambiguity(problem: Problem, clock: Clock) -> Problem:
    """Return the problem of narrowing the candidates as far as the queries are sure to."""
    if problem.goal.radius:
        goal = Goal(radius=problem.goal.radius, allow_ambiguous=True)
    else:
        goal = Goal("class" if problem.goal.kind == "class" else "concept", allow_ambiguous=True)
    lenient = Problem.of(problem.instance, goal, clock)
    return lenient.with_errors(problem.errors, problem.repeat).starting_from(problem.start)
