"""The best next question in a game on items, whose queries are not listed."""

from __future__ import annotations

from fractions import Fraction
from math import gcd

from gicsolve._model.exact import INFINITY
from gicsolve._model.item_instance import ItemInstance, needs_no_list
from gicsolve._model.items import Sets
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result, make_result
from gicsolve._model.statement import Statement
from gicsolve._solve.items.search import ItemRun
from gicsolve._solve.search_options import SearchOptions

from .adviser import Advice, Adviser, Position


class ItemAdviser(Adviser):
    """An adviser whose `problem` has only the queries that have come up so far. Each keeps its number."""

    def __init__(self, instance: ItemInstance, bare: Problem, objective: Objective):
        """`bare` is the problem with its goal and errors, and no query."""
        super().__init__(bare, objective, None)
        self._instance = instance
        self._queries: list[Sets] = []
        # What has been paid is counted in the problem's unit, which must not change. So it starts with queries whose
        # prices have the unit of the whole game.
        divisor = 0
        for counts, price in instance.game.offers:
            if gcd(divisor, price) != divisor:
                divisor = gcd(divisor, price)
                self._add(instance.game.first_query_with(counts))

    def _add(self, query: Sets) -> None:
        if query not in self._queries:
            self._queries.append(query)
            old = self.problem
            new = Problem.under_rule(self._instance.asking(self._queries), old.goal, old.rule)
            self.problem = new.with_errors(old.errors, old.repeat)

    def follow(self, advice: Advice, start: int, position: Position) -> Advice:
        assert advice.strategy is not None
        name = advice.strategy.nodes[start].query
        if name is not None:
            self._add(self._instance.game.query_named(name))
        return super().follow(advice, start, position)

    def _rest(self, position: Position, clock: Clock) -> Problem:
        rest = self.problem.narrowed(position.alive, [], [], clock)
        return rest.starting_from(rest.game.state_of(position.layers_among_alive))

    def _solve(self, rest: Problem, position: Position, clock: Clock) -> Result:
        """Solve the rest. A goal that allows ambiguity needs the list of queries, and so gets no strategy."""
        if not needs_no_list(rest.goal):
            statement = Statement.about(self.objective.quantity, rest)
            return make_result(statement, Fraction(0), INFINITY, rest.instance, clock)
        closed = [self._queries[query] for query in sorted(position.closed)]
        options = SearchOptions(objective=self.objective)
        return ItemRun(self._instance.among(position.alive), rest, clock.share(), options, closed).solve()[0]
