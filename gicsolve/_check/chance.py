"""Strategies that guess, and the results that hold them. Each is replayed in every world, which proves one side."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from gicsolve._model.chance_game import ChanceGame, PlayedPlan, play, weighted_mean
from gicsolve._model.chance_problem import ChanceProblem
from gicsolve._model.chance_replay import chances_right, guessing_strategy
from gicsolve._model.exact import INFINITY, Exact, read_exact
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.saved_strategy import plan_from_json
from gicsolve._model.statement import Statement, has_uneven_weights

from .fields import Rejected, read, read_exact_bound, require, require_concept_count, require_numbers, require_same
from .results.result import ResultFields, check_agreement
from .strategies import node_of_step
from .verdict import Proved


def allows_error(record: dict[str, Any]) -> bool:
    """Whether a result or a strategy is about a chance of error."""
    is_about_error = record.get("quantity") == "error" or "confidence" in record or "error_cost" in record
    return is_about_error or record.get("guesses") is True


def check_guessing_strategy(problem: Problem, data: dict[str, Any], clock: Clock) -> Proved:
    """The strategy's error bounds the least error within its own worst cost."""
    flip, repeat = _optional(data, "flip", most=1), read(data, "repeat", bool, False)
    chancy = ChanceProblem.of(problem, flip, repeat)
    strategy = guessing_strategy(chancy, _play(chancy, chancy.game(clock), data, clock))
    require_same(data, error=strategy.error, right=strategy.right)
    assert strategy.error is not None
    weighted = has_uneven_weights(problem.priors)
    statement = Statement(
        quantity="error",
        goal=problem.goal,
        cap=strategy.worst_cost,
        flip=flip,
        repeat=repeat or None,
        weighted=weighted,
    )
    return Proved(statement, Fraction(0), strategy.error, strategy)


def check_chance_result(problem: Problem, data: dict[str, Any], clock: Clock) -> Proved:
    """Returns what the result's strategy or lottery proves. Its lower bound, its prior and its floor have no proof."""
    statement = _read_statement(problem, data)
    chancy = ChanceProblem.of(problem, statement.flip, bool(statement.repeat), statement.error_cost)
    result = ResultFields(problem, data, clock)
    proved = Proved(statement, Fraction(0), INFINITY)
    if "lottery" in data or "strategy" in data:
        proved = _check_witness(result, chancy, statement)
    require_numbers(data, upper_bound=proved.upper_bound)
    check_agreement(data)
    if "front" in data:
        _check_curve(data)
    if "floor" in data:
        is_out_of_reach = statement.confidence is not None and read_exact_bound(data, "lower_bound") == INFINITY
        require(is_out_of_reach, 'there is a "floor", but no confidence that is out of reach')
    return result.with_unchecked(proved)


def _read_statement(problem: Problem, data: dict[str, Any]) -> Statement:
    minimax = read(data, "minimax", bool, False)
    statement = Statement(
        quantity=read(data, "quantity", str),
        goal=problem.goal,
        cap=_optional(data, "cap"),
        confidence=_optional(data, "confidence", most=1),
        error_cost=_optional(data, "error_cost"),
        flip=_optional(data, "flip", most=1),
        repeat=read(data, "repeat", bool, False) or None,
        minimax=minimax or None,
        weighted=None if minimax else has_uneven_weights(problem.priors),
    )
    is_one_question = statement.confidence is None or statement.error_cost is None
    fits = is_one_question and statement.quantity == _quantity_for(statement)
    require(fits, '"quantity" does not fit "confidence" and "error_cost"')
    require_concept_count(data, problem.size)
    require_same(data, weighted=statement.weighted)
    return statement


def _quantity_for(statement: Statement) -> str:
    """Returns what is minimised under the statement's conditions."""
    if statement.confidence is not None:
        return "cost_complexity"
    return "error" if statement.error_cost is None else "average_cost"


def _number(record: object, key: str, most: Exact = INFINITY) -> Fraction:
    number = read_exact(read(record, key, str), f'"{key}"', any_length=True)
    require(0 <= number <= most, f'"{key}" is out of range')
    return number


def _optional(record: dict[str, Any], key: str, most: Exact = INFINITY) -> Fraction | None:
    return _number(record, key, most) if key in record else None


def _check_witness(result: ResultFields, chancy: ChanceProblem, statement: Statement) -> Proved:
    data, unit = result.data, chancy.problem.game.unit
    game = chancy.game(result.clock)
    entries = read(data, "lottery", list) if "lottery" in data else [{"chance": "1", "strategy": data["strategy"]}]
    chances = [_number(entry, "chance", most=1) for entry in entries]
    require(sum(chances) == 1, "the lottery's chances do not add up to 1")
    plans = [_play(chancy, game, read(entry, "strategy", dict), result.clock) for entry in entries]
    result.checked |= {"lottery", "strategy"}

    def by_world(rows: Sequence[Sequence[Fraction]]) -> list[Fraction]:
        """Returns the lottery's mean in each world, given a row of values for each strategy."""
        columns = zip(*rows, strict=True)
        return [sum((p * each for p, each in zip(chances, column, strict=True)), Fraction(0)) for column in columns]

    def overall(values: Sequence[Fraction]) -> Fraction:
        return max(values) if statement.minimax else weighted_mean(values, chancy.weights)

    errors = by_world([plan.errors for plan in plans])
    result.confirm(error=overall(errors), right=chances_right(chancy, errors))
    strategy = None
    if "strategy" in data:
        require([entry["strategy"] for entry in entries] == [data["strategy"]], '"strategy" is not the whole lottery')
        strategy = guessing_strategy(chancy, plans[0])
        result.confirm(average_cost=strategy.average_cost, costs=strategy.costs)
    worst_cost = max(plan.worst_cost for plan in plans) * unit
    require(not isinstance(statement.cap, Fraction) or worst_cost <= statement.cap, "the strategy breaks the cap")
    upper_bound = overall(errors)
    if statement.confidence is not None:
        require(overall(errors) <= 1 - statement.confidence, "the strategy is not right often enough")
        upper_bound = worst_cost
    elif statement.error_cost is not None:
        upper_bound = overall(by_world([plan.losses for plan in plans])) * unit
    return Proved(statement, Fraction(0), upper_bound, strategy)


def _play(chancy: ChanceProblem, game: ChanceGame, data: dict[str, Any], clock: Clock) -> PlayedPlan:
    """Replays a strategy in its JSON form, with the outputs that its leaves name."""
    plan = plan_from_json(chancy.problem, data)
    numbers = {name: number for number, name in enumerate(chancy.outputs[0])}
    outputs = {}
    for step, question in enumerate(plan):
        if question is None:
            number = node_of_step(data, step)
            name = _output_name(chancy.problem, data["nodes"][number], number)
            require(name in numbers, f"node {number} names {name!r:.40}, which is no output under this goal")
            outputs[step] = numbers[name]
    played = play(game, plan, chancy.weights, clock, outputs)
    for place in played.places:
        for answer, child in place.following.items():
            if place.test is not None and played.places[child].step is None:
                query = chancy.problem.queries[place.test]
                raise Rejected(f"the strategy has no branch for {query.answers.names[answer]!r} to {query.name!r}")
    return played


def _output_name(problem: Problem, leaf: dict[str, Any], number: int) -> str:
    instance = problem.instance
    if problem.goal.asks_for_output:
        names = [read(leaf, "output", str)]
    else:
        names = list(map(str, read(leaf, "classes" if problem.goal.kind == "class" else "concepts", list)))
    if problem.goal.kind in ("concept", "within"):  # a merged concept stands under its first name
        indices = instance._concept_indices
        names = [instance.concepts[indices[name]] if name in indices else name for name in names]
    require(len(set(names)) == 1, f"node {number} must name just one output, as the strategy guesses")
    return names[0]


def _check_curve(data: dict[str, Any]) -> None:
    """The points have no strategies, so they can only be held against each other and against the bounds."""
    points = [(read_exact_bound(p, "worst_cost"), read_exact_bound(p, "error")) for p in read(data, "front", list)]
    for (cost, error), (next_cost, next_error) in pairwise(points):
        require(cost < next_cost and error > next_error, 'a point of "front" is dominated, or out of order')
    require(points and points[-1][1] == read_exact_bound(data, "upper_bound"), '"front" does not end at the strategy')
