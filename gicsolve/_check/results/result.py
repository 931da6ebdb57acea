"""Checks a result's witness, compares all that the result says with what that proves, and names what is left over."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from gicsolve._check.cost import read_capped
from gicsolve._check.fields import (
    Rejected,
    read,
    read_exact_bound,
    require,
    require_concept_count,
    require_numbers,
    require_same,
)
from gicsolve._check.pools import problem_on_pool
from gicsolve._check.position import Position
from gicsolve._check.split import check_split
from gicsolve._check.strategies import (
    check_strategy,
    check_unsplittable,
    upper_bound_from,
    upper_bound_without_strategy,
)
from gicsolve._check.strategy_details import check_details
from gicsolve._check.verdict import Proved
from gicsolve._model.bits import mask_of
from gicsolve._model.chance_replay import with_any_chances
from gicsolve._model.exact import INFINITY
from gicsolve._model.groups import ambiguity_groups
from gicsolve._model.instance import Instance, queries_by_test
from gicsolve._model.limits import Clock
from gicsolve._model.objective import QUANTITIES, Objective
from gicsolve._model.price_kinds import check_prices
from gicsolve._model.problem import Problem
from gicsolve._model.result import merged_concepts
from gicsolve._model.statement import Statement
from gicsolve._model.strategy import Strategy

from . import queries
from .quantities import MEASURES, has_goal
from .witness import NO_WITNESS, ZERO, Witness

_OBJECTIVES = {quantity: minimize for minimize, quantity in QUANTITIES.items()}
# The fields that tell how a run went, and claim nothing about the instance.
_ON_THE_RUN = {"format", "reading", "status", "stopped_by", "engine", "seconds", "search_seconds", "nodes", "stats"}


class ResultFields(Witness):
    """A result that is being checked. It keeps track of the fields that have been borne out."""

    def __init__(self, problem: Problem, data: dict[str, Any], clock: Clock):
        super().__init__(problem, data, clock)
        self.checked: set[str] = set()

    def confirm(self, **found: object) -> None:
        """Those of these fields that the result has must hold these values."""
        require_same(self.data, **found)
        self.checked.update(found)

    def take(self, key: str) -> Any:
        """Returns a field that the caller goes on to check in full."""
        self.checked.add(key)
        return self.data[key]

    def with_unchecked(self, proved: Proved) -> Proved:
        """Returns what is proved, with the fields that have not been borne out."""
        data = self.data
        checked = self.checked | _ON_THE_RUN | {"concepts", "merged", "value", *proved.statement.to_json()}
        if proved.statement.quantity == data["quantity"]:
            sides = ("lower_bound", "upper_bound")
            checked |= {side for side in sides if read_exact_bound(data, side) == getattr(proved, side)}
        return proved._replace(unchecked=tuple(key for key in data if key not in checked))


def check_result(
    instance: Instance, problem: Problem, statement: Statement, data: dict[str, Any], clock: Clock
) -> Proved:
    """Returns what the result's witness proves. All that the result says must agree with that, and with itself.

    Every field that is not borne out, even one that this release does not know, is named as unchecked.
    """
    quantity = statement.quantity
    require(quantity in (*_OBJECTIVES, "gic", *MEASURES), f"results of {quantity!r:.40} cannot be checked")
    check_prices(instance, quantity)
    require_concept_count(data, problem.size)
    require_same(data, merged=merged_concepts(instance, statement.goal), weighted=statement.weighted)
    result = ResultFields(problem, data, clock)
    if statement.pool_size is not None:
        proved = _check_worst_pool(result, instance, statement)
    elif quantity in _OBJECTIVES:
        proved = _check_solved(result, statement)
    elif "unsplittable" in data:
        proved = _check_infinite(result, statement)
    elif quantity == "gic":
        proved = _check_oracle_and_certificate(result, statement)
    else:
        proved = _check_measure(result, statement)
    check_agreement(data)
    return result.with_unchecked(proved)


def check_agreement(record: dict[str, Any]) -> None:
    """The side that no witness proves must still fit the other, and the value and the status must follow from both."""
    lower_bound = read_exact_bound(record, "lower_bound")
    upper_bound = read_exact_bound(record, "upper_bound")
    require(0 <= lower_bound <= upper_bound, '"lower_bound" is below 0, or above "upper_bound"')
    front_is_open = "front" in record and record.get("status") != "optimal"
    if lower_bound == upper_bound and not front_is_open:
        require_same(record, value=lower_bound)
        require(record.get("status", "optimal") == "optimal", '"status" does not fit the bounds')
        require("stopped_by" not in record, '"stopped_by" does not fit the bounds')
    else:
        require_same(record, value=None)
        require(record.get("status", "limit") in ("limit", "interrupted"), '"status" does not fit the bounds')
    if "ratio_learner_cost" in record:
        is_possible = read_exact_bound(record, "ratio_learner_cost") >= lower_bound
        require(is_possible, '"ratio_learner_cost" is below the lower bound')


def _check_solved(result: ResultFields, statement: Statement) -> Proved:
    """Checks a result of `solve`, with all that was asked for beside the value."""
    data, problem = result.data, result.problem
    objective = read_capped(data, _OBJECTIVES[statement.quantity])
    first = read(data, "first", str) if "first" in data else None
    statement = replace(statement, cap=objective.cap, first=first)
    first_index = None if first is None else result.query(first)
    if "unsplittable" in data:
        proved = _check_infinite(result, statement)
    elif "strategy" in data:
        strategy = _check_strategy(result)
        proved = Proved(statement, ZERO, upper_bound_from(strategy, problem, objective, first), strategy)
    else:
        upper_bound = upper_bound_without_strategy(data, problem, objective, first_index, result.clock)
        proved = Proved(statement, ZERO, upper_bound)
        if read_exact_bound(data, "lower_bound") == INFINITY:
            require(isinstance(objective.cap, Fraction), 'the value is infinite, but there is no "unsplittable" set')
            if _is_plainly_above_cap(problem, objective, result.clock):
                proved = proved._replace(lower_bound=INFINITY)
    require_numbers(data, upper_bound=proved.upper_bound)
    if "partial" in data:
        key = check_strategy(problem, result.take("partial"), result.clock, partial=True)
        check_details(key, result.take("partial"), result.clock)
        require(first is None or key.nodes[0].query == first, "the partial key starts with another query")
    if "groups" in data:
        result.confirm(groups=ambiguity_groups(problem, result.clock))
    if "front" in data and problem.is_in_rounds:
        _check_cost_by_rounds(result)
    elif "front" in data:
        _check_front(result, objective, proved.strategy)
    for row in read(data, "without_each", list, []):
        _check_rise(Witness(problem, row, result.clock), data)
    return proved


def _check_strategy(result: ResultFields) -> Strategy:
    """Replays the result's strategy, and confirms the fields that describe it."""
    problem = result.problem
    strategy = with_any_chances(check_strategy(problem, result.take("strategy"), result.clock), result.clock)
    total_cost = strategy.average_cost * sum(problem.priors or [problem.size])
    result.confirm(total_cost=total_cost, average_cost=strategy.average_cost, costs=strategy.costs)
    if strategy.error is not None and "partial" not in result.data and "pool" not in result.data:
        result.confirm(error=strategy.error, right=strategy.right)
    if "ambiguous" in result.data:
        ambiguous = []
        for number, node in enumerate(result.data["strategy"]["nodes"]):
            names = read(node, "concepts", list, [])
            if problem.is_ambiguous([result.concept(name) for name in names]):
                ambiguous.append({"leaf": number, "concepts": names})
        result.confirm(ambiguous=ambiguous)
    return strategy


def _is_plainly_above_cap(problem: Problem, objective: Objective, clock: Clock) -> bool:
    """Whether one `split` step with no children shows that no strategy is within the cap. More takes a proof."""
    cap = objective.scaled_cap(problem)
    if cap is None or problem.rule.is_finished(problem.everything):
        return False
    position = Position(problem, problem.game.start, cap, [], clock)
    with suppress(Rejected):
        if not position.is_too_hard(position.state, cap):
            check_split(position, {})
        return True
    return False


def _check_front(result: ResultFields, objective: Objective, strategy: Strategy | None) -> None:
    """The points have no strategies, so they can only be held against each other and against the rest of the result."""
    points = []
    for point in read(result.data, "front", list):
        points.append((read_exact_bound(point, "worst_cost"), read_exact_bound(point, "average_cost")))
    least_average = read_exact_bound(result.data, "lower_bound")
    for worst, average in points:
        require(average >= least_average, 'a point of "front" is below the lower bound')
        require(average <= worst < INFINITY, 'a point of "front" has an average above its worst cost')
        if isinstance(objective.cap, Fraction):
            require(worst <= objective.cap, 'a point of "front" breaks the cap')
    for (worst, average), (next_worst, next_average) in pairwise(points):
        require(worst < next_worst and average > next_average, 'a point of "front" is dominated, or out of order')
    if strategy is None:
        require(not points, 'there is a "front", but no strategy')
        result.checked.add("front")
    elif result.data.get("status") == "optimal":
        require(points[-1:] == [(strategy.worst_cost, strategy.average_cost)], '"front" does not end at the strategy')


def _check_cost_by_rounds(result: ResultFields) -> None:
    """The rows have no strategies either. More rounds never cost more, and the last row has the result's strategy."""
    rows = read(result.data, "front", list)
    numbers = [read(row, "rounds", int) for row in rows]
    fits = numbers == list(range(1, len(rows) + 1)) and 0 < len(rows) <= (result.problem.rounds or len(rows))
    require(fits, '"front" does not have a row for 1 round, 2 rounds and so on')
    bounds = [(read_exact_bound(row, "lower_bound"), read_exact_bound(row, "upper_bound")) for row in rows]
    bounds.append((read_exact_bound(result.data, "lower_bound"), read_exact_bound(result.data, "upper_bound")))
    for (lower, upper), (next_lower, next_upper) in pairwise(bounds):
        require(next_lower <= lower <= upper and next_upper <= upper, 'a row of "front" costs more with more rounds')
    require(bounds[-2][1] == bounds[-1][1], '"front" does not end at the strategy')


def _check_rise(row: Witness, whole: dict[str, Any]) -> None:
    """A row of `without_each` has no strategy. It must fit the whole result, and its unsplittable set must be one."""
    problem = row.problem
    queries_of = queries_by_test(row.instance)
    test = read(row.data, "test", str)
    require(test in queries_of, f"there is no test {test!r:.40}")
    check_agreement(row.data)
    without = read_exact_bound(row.data, "lower_bound")
    with_it = read_exact_bound(whole, "lower_bound")
    require(without >= with_it, f"the result is lower without {test!r} than with it")
    is_known = row.data.get("value") is not None and whole.get("value") is not None and with_it != INFINITY
    require_same(row.data, rise=without - with_it if is_known else None)
    if "unsplittable" in row.data:
        others = [query for index, query in enumerate(problem.queries) if index not in queries_of[test]]
        rest = problem.narrowed(range(problem.size), others, row.instance.setups, row.clock)
        check_unsplittable(rest, mask_of(row.distinct("unsplittable", row.concept)), row.clock)
        require_numbers(row.data, lower_bound=INFINITY)


def _check_infinite(result: ResultFields, statement: Statement) -> Proved:
    """Checks a result whose witness is an unsplittable set, and the inseparable pairs that explain it."""
    data, problem = result.data, result.problem
    is_cost_of_goal = has_goal(statement.quantity) and statement.quantity != "budgeted"
    require(is_cost_of_goal, f"an unsplittable set says nothing of {statement.quantity}")
    kept = mask_of(result.distinct("unsplittable", result.concept))
    check_unsplittable(problem, kept, result.clock)
    require_numbers(data, lower_bound=INFINITY, upper_bound=INFINITY)
    if "oracle" in data:
        require(not any(kept & ~concepts for concepts in queries.oracle_masks(result)), "the oracle splits the set")
    result.checked |= {"unsplittable", "oracle"}
    paid_for = ("strategy", "average_cost", "costs", "certificate")
    require(data.keys().isdisjoint(paid_for), "the cost is infinite, yet is paid")
    if "inseparable" in data or "inseparable_count" in data:
        count, pairs = problem.inseparable_pairs(len(read(data, "inseparable", list, [])), result.clock)
        names = result.instance.concepts
        result.confirm(inseparable_count=count, inseparable=[(names[g], names[h]) for g, h in pairs])
        result.confirm(missing_tests=[problem.separators_missing(g, h) for g, h in pairs])
    return Proved(statement, INFINITY, INFINITY)


def _check_measure(result: ResultFields, statement: Statement) -> Proved:
    measure = MEASURES[statement.quantity]
    witness = Witness(result.problem, read(result.data, "witness", dict), result.clock)
    if measure.main_field == "teaching_sets" and "teaching_sets" not in witness.data:
        return _check_stopped_teaching(result, statement)
    require(measure.main_field in witness.data, NO_WITNESS)
    found = measure.check(witness)
    bound = found if found == INFINITY else Fraction(found)
    result.checked.add("witness")
    proved = Proved(statement, ZERO, INFINITY, parameters=witness.parameters)
    if measure.proves != "upper" or bound == INFINITY:
        require_numbers(result.data, lower_bound=bound)
        proved = proved._replace(lower_bound=bound)
    if measure.proves != "lower":
        require_numbers(result.data, upper_bound=bound)
        proved = proved._replace(upper_bound=bound)
    return proved


def _check_stopped_teaching(result: ResultFields, statement: Statement) -> Proved:
    """A stopped run has no teaching sets, and its upper bound is the cost of asking every useful query.

    That needs no witness: the answers along any strategy's path are a teaching set, in every subclass too.
    """
    upper_bound = upper_bound_without_strategy(result.data, result.problem, Objective(), None, result.clock)
    require(upper_bound != INFINITY, NO_WITNESS)
    return Proved(statement, ZERO, upper_bound)


def _check_oracle_and_certificate(result: ResultFields, statement: Statement) -> Proved:
    """This bounds one oracle's cheapest certificate from above, and so bounds GIC from neither side."""
    require("certificate" in result.data, NO_WITNESS)
    cost = queries.check_certificate(result)
    require(result.number("lower_bound") <= cost, "the certificate costs less than the lower bound that it stands for")
    result.checked |= {"quantity", "oracle", "certificate"}
    return Proved(replace(statement, quantity="certificate"), ZERO, cost)


def _check_worst_pool(result: ResultFields, instance: Instance, statement: Statement) -> Proved:
    """A growth function's witness is about one pool. So it bounds nothing, unless that pool's cost is infinite."""
    data = result.data
    if read(data, "pool_cost", bool, False):  # the caller's prices are not in the file
        return Proved(replace(statement, pool_cost=True), ZERO, INFINITY)
    if "pool" not in data:
        return Proved(statement, ZERO, INFINITY)
    pool = result.distinct("pool", result.point)
    on_pool = ResultFields(problem_on_pool(instance, statement, pool), data, result.clock)
    proved = Proved(statement, ZERO, INFINITY)
    if "unsplittable" in data:
        proved = _check_infinite(on_pool, statement)
    elif "certificate" in data:
        _check_oracle_and_certificate(on_pool, statement)
    elif "strategy" in data:
        fits = result.number("lower_bound") <= _check_strategy(on_pool).worst_cost
        require(fits, "the worst pool costs less than the lower bound that it stands for")
    result.checked |= on_pool.checked
    return proved
