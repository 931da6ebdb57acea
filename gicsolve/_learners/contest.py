"""Plays noiseless learners against every target and teacher, for their exact worst cases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

from gicsolve._measures.quantities import Definition, Quantities
from gicsolve._model.errors import InputError
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result, make_result
from gicsolve._model.sizes import resident_bytes
from gicsolve._model.spelling import option
from gicsolve._model.statement import Statement
from gicsolve._model.strategy import Strategy
from gicsolve._policies.greedy import even_prior, halving, information_per_cost
from gicsolve._policies.policy import Policy, walk
from gicsolve._solve.engines import cost_complexity, ratio_learner
from gicsolve._solve.greedy import Greedy
from gicsolve._solve.incumbent import replay_in_time

from . import noiseless

LEARNERS = ("ratio", "halving", "spy", "splitting", "mellow", "optimal", "prior", "information")


@dataclass(frozen=True)
class Played:
    """A learner's strategy; or, without one, a cost that it is known to reach."""

    strategy: Strategy | None
    reached: Exact = Fraction(0)
    unsplittable: int = 0

    @property
    def bounds(self) -> tuple[Exact, Exact]:
        """The bounds on the learner's worst case."""
        if self.strategy is None:
            return self.reached, INFINITY
        return self.strategy.worst_cost, self.strategy.worst_cost


class Contest:
    """One problem, with the work that its learners share."""

    def __init__(self, problem: Problem, clock: Clock, order: Sequence[str] = ()):
        self.problem = problem
        self.clock = clock
        self._mellow = noiseless.mellow(problem.instance, order)
        self._optimum: Result | None = None

    @cached_property
    def greedy(self) -> Greedy:
        """The ratio learner's run, which also shows whether the cost is finite."""
        return ratio_learner(self.problem, self.clock)

    def optimum(self, clock: Clock | None = None) -> Result:
        """The cost complexity, which is searched for once: on this clock, or by default on the contest's."""
        if self._optimum is None:
            if clock is None:
                clock = self.clock
            if clock.is_overdue:
                statement = Statement.about("cost_complexity", self.problem)
                return make_result(statement, Fraction(0), INFINITY, self.problem.instance, clock)
            self._optimum = cost_complexity(self.problem, clock)
        return self._optimum

    def play(self, learner: str | Policy, clock: Clock) -> Played:
        """Play a learner, and count the memory that this leaves in use against all the work that follows."""
        before = resident_bytes()
        played = self.play_once(learner, clock)
        grown = max(resident_bytes() - before, 0)
        self.clock.memory_bytes = max(self.clock.memory_bytes - grown, 0)
        return played

    def play_once(self, learner: str | Policy, clock: Clock) -> Played:
        """Play a built-in learner, by its name, or a user's policy."""
        problem = self.problem
        if self.clock.is_overdue:
            return Played(None)
        if learner == "splitting":
            narrowed = noiseless.splitting_problem(problem)
            return self._follow(narrowed, ratio_learner(narrowed, clock))
        if learner == "ratio" or self.greedy.unsplittable:  # if a set is unsplittable, no learner finishes
            return self._follow(problem, self.greedy)
        if learner == "optimal":
            best = self.optimum(clock)
            return Played(best.strategy) if best.value is not None else Played(None, best.lower_bound)
        if not isinstance(learner, str):
            policy = learner
        elif learner == "spy":
            clock = clock.share()  # what the spy reserves is free again afterwards
            try:
                policy = noiseless.spy(problem, clock)
            except Stopped:
                return Played(None)
        elif learner == "information":
            policy = information_per_cost(problem)
        else:
            policy = {"halving": halving, "prior": even_prior, "mellow": self._mellow}[learner]
        plan, costliest = walk(problem, policy, clock, trusted=isinstance(learner, str))
        return Played(replay_in_time(problem, plan, self.clock), costliest)

    def _follow(self, problem: Problem, greedy: Greedy) -> Played:
        """What a run of the ratio learner comes to. One that a limit cut short is not that learner's strategy."""
        if greedy.unsplittable:
            return Played(None, INFINITY, greedy.unsplittable)
        return Played(replay_in_time(problem, greedy.plan, self.clock) if greedy.exact else None)


def read_order(order: Sequence[str] | None) -> Sequence[str]:
    """The names of the queries that the mellow learner tries first."""
    if order is None:
        return ()
    if isinstance(order, str) or not all(isinstance(name, str) for name in order):
        raise InputError(f"expected a list of query names, found {order!r:.60}", place=option("order"))
    return order


def _worst_case(quantities: Quantities, clock: Clock, learner: str | Policy) -> Result:
    low, high = Contest(quantities.problem(clock), clock.share()).play_once(learner, clock).bounds
    return quantities.between("learner_cost", low, high, clock)


def _learner_quantity(name: str, *options: str, same_under: tuple[str, ...] = ("labels",)) -> Definition:
    """Learners break ties by the order of the points, so permuting those may change a worst case."""
    return Definition("learner_cost", partial(_worst_case, learner=name), ("goal", *options), same_under)


# A learner's worst case as a quantity: of any learner, given as the argument; and of those that expressions may name.
ANY_LEARNER = Definition("learner_cost", _worst_case, ("goal", "learner"))
LEARNER_QUANTITIES = {
    "ratio": _learner_quantity("ratio"),
    "halving": _learner_quantity("halving"),
    "spy": _learner_quantity("spy", same_under=()),  # it breaks ties between labels too
    "mellow": _learner_quantity("mellow"),
    "prior": _learner_quantity("prior", "priors"),
    "information": _learner_quantity("information", "priors"),
}
