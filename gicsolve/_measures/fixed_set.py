"""The cheapest set of queries that can be asked all at once: the inner problem, on the sets that must be split."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from .._engine.cover import Bracket, Cover, Target, make_cover
from .._engine.oracles import answer_mask
from .._model.bits import mask_of, members, pack
from .._model.exact import INFINITY
from .._model.limits import Budget, Stopped
from .._model.problem import Problem
from .measured import Measured, Request, require

CORES_PER_ROUND = 256


def unsplit_cores(problem: Problem, chosen: Sequence[int], budget: Budget) -> Iterator[tuple[int, ...]]:
    """Smallest unfinished sets that share an answer to every chosen query. There are none only if those suffice."""
    columns = [problem.queries[query].answers for query in chosen]
    if problem.survivors == 1 and any(answers.overlap for answers in columns):
        # Overlapping answers can leave exponentially many cells, but a goal on pairs can be checked pair by pair.
        for concept in range(problem.size):
            budget.step()
            alike = problem.rivals(concept) & (1 << concept) - 1
            for answers in columns:
                shared = 0
                for answer in answers.of(concept):
                    shared |= answer_mask(answers, answer)
                alike &= shared
            if alike:
                yield alike.bit_length() - 1, concept
        return
    cells = [(tuple(range(problem.size)), 0)]
    while cells:
        budget.step()
        cell, asked = cells.pop()
        if problem.are_finished(cell):
            continue
        if asked < len(columns):
            cells += [(part, asked + 1) for part in set(columns[asked].split(cell).values())]
        elif problem.survivors > 1:
            yield cell[: problem.survivors + 1]
        else:
            inside = mask_of(cell)
            yield from ((h, next(members(rivals))) for h in cell if (rivals := problem.rivals(h) & inside))


class _Splitters(Cover):
    """Covers the cores met so far, and adds those that the cover leaves unsplit, until it leaves none."""

    def __init__(self, problem: Problem, budget: Budget, engine: str):
        super().__init__(Target(0), problem.scaled_costs[0], budget)
        self._problem = problem
        self._engine = engine

    def within(self, limit: int, offered: Sequence[int]) -> list[int] | None:
        while True:
            inner = make_cover(self.target, self.costs, self.budget, self._engine)
            for index, keep in enumerate(self.keeps):
                inner.put(index, keep)
            if (chosen := inner.within(limit, offered)) is None:
                return None
            cores = np.array(list(islice(unsplit_cores(self._problem, chosen, self.budget), CORES_PER_ROUND)))
            if not len(cores):
                return chosen
            for index, query in enumerate(self._problem.queries):
                self.budget.step()
                if (codes := query.answers.codes) is None:
                    whole = query.answers.matrix()[:, cores].all(axis=2).any(axis=0)
                else:
                    whole = (codes[cores] == codes[cores[:, :1]]).all(axis=1)
                self.keeps[index] |= pack(np.asarray(whole)) << self.target.size
            self.target = Target(self.target.size + len(cores))


def fixed_set_cost(request: Request) -> Measured:
    problem, budget = request.problem, request.budget
    costs, unit = problem.scaled_costs
    bracket = None
    with suppress(Stopped):
        if core := next(unsplit_cores(problem, range(len(costs)), budget), None):
            return Measured(INFINITY, INFINITY, {}, mask_of(core))
        bracket = Bracket(0, sum(costs), list(range(len(costs))))
        search = _Splitters(problem, budget, request.engine)
        bracket = search.bracket() or bracket
        search.narrow(bracket)
    if bracket is None:
        return Measured(0, INFINITY, {})
    if len(bracket.chosen) < len(costs):
        require(not any(unsplit_cores(problem, bracket.chosen, Budget())), "the queries suffice for every oracle")
    witness = {"queries": request.query_names(bracket.chosen)}
    return Measured(bracket.lower_bound * unit, sum(costs[query] for query in bracket.chosen) * unit, witness)
