"""The record that a computation returns."""

from __future__ import annotations

import pkgutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import ceil, floor
from typing import Any

from .bounds import least_depth
from .distances import Distances
from .errors import InternalError
from .exact import INFINITY, Exact
from .goal import Goal
from .instance import Instance
from .limits import Clock, Status, Stopped
from .problem import Problem, goal_on
from .records import RunRecord
from .statement import Statement, is_weighted
from .strategy import Strategy, names_of

PAIRS_SHOWN = 10


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Statement, RunRecord):
    """Bounds on a quantity, with the checked witnesses behind them. `print` gives its summary.

    Exact numbers are Fractions, or `math.inf`. A field that does not apply is None. These are the main attributes;
    the manual's reference on output lists them all, as the fields of `to_json()`.

    Attributes:
        quantity: What is bounded, such as "cost_complexity". The `goal`, and conditions such as `first`, `cap` and
            `errors`, complete the statement.
        status: "optimal" if the bounds met, and otherwise "limit" or "interrupted".
        value: The quantity's value if the bounds met, and otherwise None.
        lower_bound: What the quantity is proved to be at least.
        upper_bound: What it is proved to be at most.
        stopped_by: The limit that left the bounds open, such as "time" or "memory".
        strategy: From `solve`, the best `Strategy` that was found.
        oracle: From `gic`, the hardest oracle: an answer for each query. `certificate` is its cheapest certificate.
        witness: From `measure`, what shows the measure's value.
        unsplittable: If the value is infinite, concepts that no query is sure to split, and that do not meet the goal.
    """

    # The bounds.
    status: Status
    value: Exact | None = field(init=False)  # None unless the bounds met
    lower_bound: Exact
    upper_bound: Exact

    # The instance.
    _instance: Instance = field(compare=False)
    concepts: int = field(init=False)  # how many there are
    merged: tuple[tuple[str, ...], ...] | None = field(init=False)  # the names of each concept that has several
    reading: Mapping[str, Any] | None = field(init=False)  # how it was read, so that `check` can read it again

    # The work that the run did.
    seconds: float = field(compare=False)
    search_seconds: float = field(compare=False)
    nodes: int = field(compare=False)
    engine: str | None = None
    stats: Mapping[str, Mapping[str, int]] | None = field(default=None, compare=False)  # if asked for

    # The witness of `solve`, which is a strategy, and what it costs.
    strategy: Strategy | None = None
    average_cost: Fraction | None = field(init=False)
    costs: Mapping[str, Fraction] | None = field(init=False)
    total_cost: Fraction | None = None  # with the priors as given
    ambiguous: tuple[Mapping[str, Any], ...] | None = None  # each a "leaf", with the "concepts" that stay together
    ratio_learner_cost: Exact | None = None  # the greedy worst case, to compare with
    partial: Strategy | None = None  # a key that stops short, and so bounds nothing

    # Where answers have chances, or an error is allowed. Under `minimax`, the error is that of the worst concept.
    error: Fraction | None = None  # the chance that the strategy, the lottery or the key is wrong
    right: Mapping[str, Fraction] | None = None  # each name's chance of a right result
    lottery: tuple[Mapping[str, Any], ...] | None = None  # each a "chance", with its "strategy"
    prior: Mapping[str, Fraction] | None = None  # under which no strategy does better than the lower bound
    floor: Fraction | None = None  # if no budget meets the confidence: an error that none gets below
    floor_at_most: Fraction | None = None  # only if that is a lower bound, and not the floor itself

    # The witnesses of GIC, of a measure and of a growth function.
    oracle: Mapping[str, str] | None = None
    certificate: tuple[str, ...] | None = None
    witness: Mapping[str, Any] | None = None
    pool: tuple[str, ...] | None = None  # the worst one; the other witnesses are then about it

    # The witness of an infinite value, and the pairs that explain it.
    unsplittable: tuple[str, ...] | None = None
    inseparable_count: int | None = None
    inseparable: tuple[tuple[str, str], ...] | None = None  # the first few
    missing_tests: tuple[int, ...] | None = None  # with errors: how many more each of those pairs needs

    # What `solve` finds besides, if it is asked to.
    front: tuple[Mapping[str, Any], ...] | None = None
    groups: tuple[tuple[str, ...], ...] | None = None  # the ambiguity groups
    without_each: tuple[Mapping[str, Any], ...] | None = None  # a row for each test

    def __post_init__(self) -> None:
        if self.lower_bound > self.upper_bound:
            cause = f"the bounds {self.lower_bound} and {self.upper_bound} have crossed"
            raise InternalError(cause, place=self.quantity)
        vars(self).update(
            prices_of(self.strategy),
            value=self.lower_bound if self.status == "optimal" else None,
            concepts=len(self._instance.concepts),
            merged=merged_concepts(self._instance, self.goal),
            reading=self._instance.reading,
        )
        super().__post_init__()
        key = self.partial or self.strategy
        if key and not self.minimax:
            vars(self).update(error=key.error, right=key.right)

    def __repr__(self) -> str:
        shown = ("quantity", "status", "lower_bound", "upper_bound", "concepts")
        return f"Result({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"

    def __str__(self) -> str:
        """Return the summary. Its module is found by name, as the model must not import those above it."""
        if self.quantity == "gic":
            lines = pkgutil.resolve_name("gicsolve._gic.api:gic_lines")(self)
        elif self.witness is not None:
            lines = pkgutil.resolve_name("gicsolve._measures.api:measure_lines")(self)
        else:
            lines = pkgutil.resolve_name("gicsolve._solve.summary:summary_lines")(self)
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        """Jupyter calls this."""
        return str(pkgutil.resolve_name("gicsolve._keys.notebook:result_html")(self))


def prices_of(strategy: Strategy | None) -> dict[str, Any]:
    """Return the fields that a record takes from its strategy."""
    if strategy is None:
        return {"average_cost": None, "costs": None}
    return {"average_cost": strategy.average_cost, "costs": strategy.costs}


def merged_concepts(instance: Instance, goal: Goal | None) -> list[tuple[str, ...]] | None:
    """Return the names that stand for one concept, unless the goal asks only for their class or an output."""
    if goal is None or goal.kind == "class" or goal.asks_for_output:
        return None
    return [names for names in instance.merged_names if len(names) > 1] or None


def make_result(
    statement: Statement, lower_bound: Exact, upper_bound: Exact, instance: Instance, clock: Clock, **found: Any
) -> Result:
    """Return a result whose status, time and node count are the clock's. `found` gives any other fields."""
    seconds = clock.seconds
    found.setdefault("search_seconds", seconds)
    return Result(
        **vars(statement.statement),
        **clock.ending(complete=lower_bound == upper_bound),
        lower_bound=lower_bound,
        upper_bound=upper_bound,
        _instance=instance,
        seconds=seconds,
        nodes=clock.nodes,
        **found,
    )


def unstarted_result(quantity: str, instance: Instance, goal: Goal | None, clock: Clock, **conditions: Any) -> Result:
    """Return the result of a run that was stopped while its problem was being built.

    `conditions` are the rest of its statement.
    """
    goal = goal_on(instance, goal)
    statement = Statement(quantity=quantity, goal=goal, weighted=is_weighted(quantity, instance.priors), **conditions)
    lower_bound = _bound_without_problem(instance, goal) if quantity == "cost_complexity" else Fraction(0)
    return make_result(statement, lower_bound, INFINITY, instance, clock)


def _bound_without_problem(instance: Instance, goal: Goal) -> Fraction:
    """Bound the worst case: rivals need a leaf each, and a query multiplies the leaves by at most its answers."""
    if goal.allow_ambiguous or goal.asks_for_output or not instance.queries:
        return Fraction(0)
    leaves = len(instance.concepts)
    if goal.kind == "class":
        leaves = len(set(instance.classes or ()))
    elif goal.radius is not None:
        leaves = Distances(instance).count_some_apart(goal.radius)
    elif goal.delta is not None:
        leaves = ceil(Fraction(leaves, floor(goal.delta * leaves) + 1))
    most_answers = max(2, *(len(query.answers.names) for query in instance.queries))
    cheapest = min(min(query.answer_costs or query.target_costs or [query.cost]) for query in instance.queries)
    return least_depth(leaves, most_answers) * cheapest


def infinite_result(statement: Statement, problem: Problem, unsplittable: int, clock: Clock, **found: Any) -> Result:
    """Return the result that an unfinished set proves, once it is checked that no query can split it.

    Under errors without repeats that check is a search, which may raise Stopped.
    """
    poll = clock.with_grace().check_time
    if problem.rule.is_finished(unsplittable) or not problem.game.can_keep(unsplittable, poll):
        cause = "the set that should prove an infinite cost is finished, or can be split"
        raise InternalError(cause, place=statement.quantity)
    found["unsplittable"] = names_of(problem, unsplittable)
    result = make_result(statement, INFINITY, INFINITY, problem.instance, clock, **found)
    if problem.rule.survivors == 1:
        with suppress(Stopped):  # the pairs only explain the value, which stands without them
            count, pairs = problem.inseparable_pairs(PAIRS_SHOWN, clock.aside())
            names = problem.instance.concepts
            named = tuple((names[g], names[h]) for g, h in pairs)
            missing = tuple(problem.separators_missing(g, h) for g, h in pairs) if problem.errors else None
            return replace(result, inseparable_count=count, inseparable=named, missing_tests=missing)
    return result
