"""A guarded CP-SAT model. No other module imports that solver."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gicsolve._model.errors import InternalError, UnsupportedError
from gicsolve._model.limits import Clock, Stopped

MAX_TOTAL = 2**53  # above it the solver's objective is no longer exact
MAX_TERMS = 10_000_000  # in a model, since the solver itself cannot be held to a memory limit
WAKE_SECONDS = 0.02  # between two looks at the clock, while the solver runs


class Reply(NamedTuple):
    """`values` is None if no solution was found. `settled` means proved optimal, or proved to have no solution."""

    settled: bool
    values: list[int] | None
    bound: int  # no solution's objective is below it


class Model:
    """Boolean variables, numbered from 0. The literal `~v` is the negation of v."""

    def __init__(self, clock: Clock):
        from ortools.sat.python import cp_model

        self._library: Any = cp_model
        self._model: Any = cp_model.CpModel()
        self._clock = clock
        self._count = 0
        self._terms = 0
        self._least = 0  # the objective's trivial lower bound

    def variables(self, count: int) -> range:
        """Add so many variables, and return their numbers."""
        self._grow(count)
        for _ in range(count):
            self._model.proto.variables.add().domain.extend([0, 1])
        self._count += count
        return range(self._count - count, self._count)

    def clause(self, literals: Iterable[int]) -> None:
        """At least one of the literals is true."""
        literals = list(literals)
        self._grow(len(literals))
        self._model.proto.constraints.add().bool_or.literals.extend(literals)

    def at_most(self, variables: Sequence[int], weights: Sequence[int], limit: int, when: Sequence[int] = ()) -> None:
        """The weighted sum is at most `limit`, whenever all the literals of `when` are true."""
        total = _checked_total(weights)
        self._grow(len(variables))
        constraint = self._model.proto.constraints.add()
        constraint.enforcement_literal.extend(list(when))
        constraint.linear.vars.extend(list(variables))
        constraint.linear.coeffs.extend(list(weights))
        constraint.linear.domain.extend([-total - 1, max(min(limit, total), -total - 1)])

    def minimise(self, variables: Sequence[int], weights: Sequence[int]) -> None:
        _checked_total(weights)
        self._least = sum(weight for weight in weights if weight < 0)
        self._model.proto.objective.vars.extend(list(variables))
        self._model.proto.objective.coeffs.extend(list(weights))

    def solve(self, **settings: int | bool) -> Reply:
        """Stops with the clock. `settings` are CP-SAT's own parameters."""
        self._clock.step()
        solver = self._library.CpSolver()
        # One worker: two run no second complete search, and one repeats its answers. The default gap can end a
        # search early, and the default signal handler swallows Ctrl-C.
        fixed = {"num_workers": 1, "absolute_gap_limit": 0, "catch_sigint_signal": False}
        for name, value in (fixed | settings).items():
            setattr(solver.parameters, name, value)
        status = self._run(solver)
        if status not in ("OPTIMAL", "FEASIBLE", "INFEASIBLE", "UNKNOWN"):
            raise InternalError(f"CP-SAT refused a model: {self._model.validate() or solver.solution_info()}")
        if status in ("INFEASIBLE", "UNKNOWN"):
            return Reply(status == "INFEASIBLE", None, self._least)
        response = solver.response_proto
        return Reply(status == "OPTIMAL", list(response.solution), response.inner_objective_lower_bound)

    def decide(self, **settings: int | bool) -> list[int] | None:
        """A solution, or None if there is none. Raises Stopped if the clock ends first."""
        reply = self.solve(**settings)
        if reply.values is None and not reply.settled:
            raise Stopped
        return reply.values

    def _run(self, solver: Any) -> str:
        """Solves in a thread, so that this one can see Ctrl-C. A stop before the start is lost, so it is repeated."""
        statuses: list[str] = []
        done = threading.Event()

        def work() -> None:
            try:
                statuses.append(solver.solve(self._model).name)
            finally:
                done.set()

        threading.Thread(target=work).start()
        try:
            while not done.wait(WAKE_SECONDS) and not self._clock.expired:
                pass
        finally:
            while not done.is_set():
                solver.stop_search()
                done.wait(WAKE_SECONDS)
        return statuses[0] if statuses else "FAILED"

    def _grow(self, terms: int) -> None:
        """Count the terms of one more constraint. Refuses a model that is too large, and stops with the clock."""
        self._terms += terms + 1
        if self._terms > MAX_TERMS:
            raise UnsupportedError(f"too large for the cpsat engine, with over {MAX_TERMS:,} terms; use the default")
        if self._clock.expired:
            raise Stopped


def _checked_total(weights: Sequence[int]) -> int:
    total = sum(map(abs, weights))
    if total >= MAX_TOTAL:
        raise UnsupportedError("the cpsat engine needs costs and masses that scale to below 2^53; use the default")
    return total
