"""Picks the engine of the certificate search: the kernel, Python, or CP-SAT."""

from __future__ import annotations

from collections.abc import Sequence

from gicsolve import _kernel
from gicsolve._model.bits import members
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.stop_rules import StopRule
from gicsolve._solve.kernel_problem import native_rule

from .cover import NO_SETUPS, Cover, Setups, setups_of
from .cover_python import PythonCover
from .cpsat_models import CpsatCover


class KernelCover(Cover):
    """The search in the compiled kernel, which keeps its own copy of the sets."""

    def __init__(
        self,
        rule: StopRule,
        costs: Sequence[int],
        clock: Clock,
        setups: Setups = NO_SETUPS,
        *,
        recording: bool = False,
    ):
        super().__init__(rule, costs, clock, setups, recording=recording)
        goal = native_rule(rule)
        settings = _kernel.Settings(clock.memory_bytes // 2, clock.threads, recording, self.without)
        needs = [list(members(setups.needs.get(index, 0))) for index in range(len(costs))] if setups.costs else []
        self._search = _kernel.native.Cover(goal, costs, needs, setups.costs, settings)

    def put(self, index: int, keep: int, cost: int | None = None) -> None:
        super().put(index, keep, cost)
        self._search.put(index, _kernel.as_words(keep, self.rule.size), self.costs[index])

    def within(self, limit: int, offered: Sequence[int]) -> list[int] | None:
        self.clock.step()
        alive = _kernel.as_words(self.alive, self.rule.size)
        try:
            chosen = self._search.within(alive, min(limit, _kernel.MAX_TOTAL_COST), offered, self.clock.step)
        except MemoryError:  # the proof does not fit
            self.clock.note("memory")
            raise Stopped from None
        self.refutation = self._search.refutation
        return chosen


def make_cover(
    rule: StopRule,
    costs: Sequence[int],
    clock: Clock,
    engine: str = "search",
    setups: Setups = NO_SETUPS,
    *,
    recording: bool = False,
) -> Cover:
    """Make a cover whose sets still keep every element. The engine "search" is the kernel, where that can run."""
    kind: type[Cover] = PythonCover
    if engine == "cpsat":
        kind = CpsatCover
    elif _kernel.is_built() and sum(costs) + sum(setups.costs) <= _kernel.MAX_TOTAL_COST:
        kind = KernelCover
    return kind(rule, costs, clock, setups, recording=recording)


def certificate_cover(problem: Problem, clock: Clock, engine: str = "search", *, recording: bool = False) -> Cover:
    """A cover with a set for each query, which `put_answer` fills."""
    costs = problem.game.costliest_prices
    return make_cover(problem.rule, costs, clock, engine, setups_of(problem), recording=recording)


def put_answer(cover: Cover, problem: Problem, query: int, answer: int) -> None:
    """Make a query's set in the cover that of this answer, at the answer's price."""
    cover.put(query, problem.queries[query].answers.mask(answer), problem.game.price(query, answer))
