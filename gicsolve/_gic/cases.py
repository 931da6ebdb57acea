"""Finds the cases that give every oracle a certificate within a cost. _check/gic.py gives their rules."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import Any, TypeAlias

from gicsolve._model.errors import InternalError
from gicsolve._model.limits import Clock, MemoryWatch
from gicsolve._model.problem import Problem

from .cover_engines import certificate_cover, put_answer
from .oracles import hardest_answers

Given: TypeAlias = frozenset[tuple[int, int]]  # queries, each with an answer
Branches: TypeAlias = tuple[int, dict[int, Given]]  # a query, and the case for each of its answers


class CaseSearch:
    """Fixes an oracle's answers one by one, depth first, until they hold a certificate.

    A case keeps only the answers that it needs. So a branch that does not need its own answer settles its siblings.
    """

    def __init__(self, problem: Problem, cost: int, clock: Clock):
        self.problem = problem
        self.cost = cost
        self.clock = clock
        self.choices = [hardest_answers(problem, query) for query in range(len(problem.queries))]
        self.cover = certificate_cover(problem, clock)
        self.oracle = [-1] * len(self.choices)  # the fixed answers, and the largest answer to each other query
        self.fixed: list[int] = []
        self.cases: dict[Given, Branches | None] = {}  # None for a certificate. Branches come before their case.
        self.costliest = 0  # of the certificates that `lines` has given
        self._uses = [0] * len(self.choices)  # by certificates
        self._order = list(range(len(self.choices)))
        self._memory = MemoryWatch(clock)
        for query, answers in enumerate(self.choices):
            self._adopt(query, answers[0])

    def run(self) -> Iterator[None]:
        """Yields between steps, and ends once the case with nothing given is settled. Raises Stopped at a limit."""
        stack = [self._settle(None)]
        reply: Any = None
        while stack:
            self.clock.step()
            yield
            try:
                stack.append(self._settle(stack[-1].send(reply)))
                reply = None
            except StopIteration as done:
                stack.pop()
                reply = done.value

    def lines(self) -> Iterator[dict[str, Any]]:
        """The cases that the last one rests on."""
        needed: set[Given] = {frozenset()}
        for given, branching in reversed(self.cases.items()):
            if branching and given in needed:
                needed.update(branching[1].values())
        numbers: dict[Given, int] = {}
        for given, branching in self.cases.items():
            if given in needed:
                number = len(numbers) + 1
                numbers[given] = number
                if branching is None:
                    self.costliest = max(self.costliest, self.problem.game.certificate_cost(dict(given)))
                    yield {"case": number, "certificate": [item for pair in sorted(given) for item in pair]}
                else:
                    branches = [item for answer, case in branching[1].items() for item in (answer, numbers[case])]
                    yield {"case": number, "query": branching[0], "branches": branches}

    def _settle(self, chosen: list[int] | None) -> Generator[list[int] | None, Given, Given]:
        """Return a case that needs only fixed answers. `chosen` is a certificate of the current oracle, if known.

        It is a recursion that `run` drives: to call itself it yields the argument, and is sent the result.
        """
        if chosen is None:
            chosen = self._certify()
        unfixed = [query for query in chosen if query not in self.fixed]
        if not unfixed:
            for query in chosen:
                self._uses[query] += 1
            return self._keep(frozenset((query, self.oracle[query]) for query in chosen), None)
        query = max(unfixed, key=self._uses.__getitem__)
        answers = self.choices[query]
        branches = {}
        self.fixed.append(query)
        for answer in answers:
            self._adopt(query, answer)
            case = yield chosen if answer == answers[0] else None  # the certificate holds only the first answer
            branches[answer] = case
            if (query, answer) not in case:
                break
        else:
            case = frozenset(pair for branch in branches.values() for pair in branch if pair[0] != query)
            self._keep(case, (query, branches))
        self.fixed.pop()
        self._adopt(query, answers[0])
        return case

    def _certify(self) -> list[int]:
        """Looks among the fixed queries first, then among ever more of the most used ones."""
        chosen = self.cover.within(self.cost, self.fixed)
        if chosen is not None:
            return chosen
        self._order.sort(key=self._uses.__getitem__, reverse=True)
        fixed = set(self.fixed)
        others = [query for query in self._order if query not in fixed]
        width = 1
        while (chosen := self.cover.within(self.cost, self.fixed + others[:width])) is None:
            if width >= len(others):
                raise InternalError("an oracle has no certificate within the upper bound")
            width += 1 + width // 2
        return chosen

    def _adopt(self, query: int, answer: int) -> None:
        if self.oracle[query] != answer:
            self.oracle[query] = answer
            put_answer(self.cover, self.problem, query, answer)

    def _keep(self, given: Given, branching: Branches | None) -> Given:
        """Note a case that is settled, and return it."""
        self.cases.setdefault(given, branching)
        self._memory.check()
        return given
