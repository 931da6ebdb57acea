"""The best next question where answers have chances, and the result is the likeliest output."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from gicsolve._chance.api import Solver
from gicsolve._chance.budgets import least_cost
from gicsolve._chance.task import Optimum
from gicsolve._model.bits import mask_of, members
from gicsolve._model.chance_game import ChanceGame
from gicsolve._model.chance_problem import ChanceProblem
from gicsolve._model.chance_replay import guessing_strategy
from gicsolve._model.chances import Chances
from gicsolve._model.errors import TooLarge, UnsupportedError
from gicsolve._model.exact import INFINITY
from gicsolve._model.instance import query_index
from gicsolve._model.limits import LIMIT_WORDS, Clock
from gicsolve._model.objective import Objective
from gicsolve._model.odds import Odds
from gicsolve._model.spelling import option
from gicsolve._model.statement import Statement
from gicsolve._model.strategy import nodes_below
from gicsolve._solve.jobs.chance import scaled_cap

from .adviser import Advice, Adviser, Position


class ChanceAdviser(Adviser):
    """An adviser that follows one strategy to its end, as only that keeps the promised chance of being right.

    Where a test is skipped, or its answer is unsure, it solves the rest afresh. A confidence sets the budget at the
    start, and from then on the aim is the least error within what is left of it.
    """

    guesses = True

    def __init__(self, chancy: ChanceProblem, statement: Statement, clock: Clock):
        """Raises Stopped at a limit."""
        super().__init__(chancy.problem, Objective(), None)
        self.chancy, self.game, self.confidence = chancy, chancy.game(clock), statement.confidence
        self.budget = scaled_cap(statement, self.game, self.problem.game.unit) if self.confidence is None else None

    @property
    def repeats(self) -> bool:
        return self.chancy.repeat

    @cached_property
    def odds(self) -> Odds:
        return self.chancy.odds()

    def fitting(self, query: int, answers: Sequence[int]) -> int:
        parts = self.game.split(query, dict.fromkeys(range(self.game.size), 1))
        return mask_of({self.chancy.worlds[world].concept for answer in answers for world in parts.get(answer, ())})

    def advise(self, position: Position, inherited: Advice | None, clock: Clock) -> Advice:
        if inherited is not None:
            return inherited
        weights = self.odds.posterior(position.sightings, repeat=self.repeats)
        if not any(weights):
            return Advice(None)
        solver = Solver(self._rest_of_game(position), clock, weights)
        if self.budget is None and self.confidence is not None:
            found, is_optimal = self._meet_confidence(solver, self.confidence)
            self.budget = found.worst_cost
        else:
            found = solver.least_loss(None if self.budget is None else self.budget - position.paid)
            is_optimal = found.lower_bound == found.upper_bound
        _, played = found.lottery[0]
        strategy = guessing_strategy(self.chancy, played)
        advice = Advice(
            None, optimal=is_optimal, strategy=strategy, stopped_by=None if is_optimal else clock.stopped_by
        )
        return self.follow(advice, strategy.root, position)

    def follow(self, advice: Advice, start: int, position: Position) -> Advice:
        assert advice.strategy is not None
        game, nodes = self.problem.game, advice.strategy.nodes
        unpaid = {game.setups[setup].name for setup in members(game.unpaid(position.state))}
        to_pay: dict[int, Fraction] = {}
        for index in reversed(nodes_below(nodes, start)):
            node = nodes[index]
            price = node.cost + sum(cost for name, cost in node.setups.items() if name in unpaid)
            to_pay[index] = max((price + to_pay[child] for child in node.answers.values()), default=Fraction(0))
        asked = nodes[start].query
        query = None if asked is None else query_index(self.problem.instance, asked)
        return advice._replace(query=query, cost=to_pay[start], node=start)

    def _rest_of_game(self, position: Position) -> ChanceGame:
        """Return the game in which the tests that are closed tell nothing, and the set-ups that are paid are free."""
        game, unpaid = self.game, self.problem.game.unpaid(position.state)
        silent = Chances.sure([0] * game.size)
        tests = [
            test._replace(chances=silent) if query in position.closed else test for query, test in enumerate(game.tests)
        ]
        setup_prices = [price if unpaid >> setup & 1 else 0 for setup, price in enumerate(game.setup_prices)]
        return replace(game, tests=tests, setup_prices=setup_prices)

    def _meet_confidence(self, solver: Solver, confidence: Fraction) -> tuple[Optimum, bool]:
        """Return a strategy that is right so often, and whether its cost is proved to be the least."""
        found = least_cost(solver, 1 - confidence, lambda *_: None)
        if found.lower_bound == INFINITY:
            cause = "no strategy is right that often; solve gives the floor of the error"
            raise UnsupportedError(cause, place=option("confidence"))
        if found.witness is None:
            cause = f"the search for a strategy that meets it was {LIMIT_WORDS[solver.clock.stopped_by]}"
            raise TooLarge(cause, place=option("confidence"))
        return found.witness, found.lower_bound == found.upper_bound
