"""Finds what kind of file this is and which problem it is about, and hands it to the check for its kind."""

from __future__ import annotations

import json
from fractions import Fraction
from functools import partial
from typing import Any

from gicsolve._model.bits import mask_of
from gicsolve._model.errors import InputError, TooLarge, UnsupportedError
from gicsolve._model.exact import INFINITY, read_weight, show_exact
from gicsolve._model.goal import Goal, goal_from_json
from gicsolve._model.instance import Instance, concept_index
from gicsolve._model.item_instance import ItemInstance, needs_no_list
from gicsolve._model.limits import Clock
from gicsolve._model.pools import pool_goal, stand_in
from gicsolve._model.problem import Problem, goal_on
from gicsolve._model.records import RESULT_FORMAT
from gicsolve._model.statement import Statement
from gicsolve._model.strategy import STRATEGY_FORMAT

from .chance import allows_error, check_chance_result, check_guessing_strategy
from .cost import check_cost_proof, read_capped
from .fields import Lines, Rejected, read, require, require_numbers
from .gic import check_gic_proof
from .header import PROOF_FORMAT, fingerprint
from .items import ItemRules, check_item_proof, game_fingerprint, with_queries_of
from .pools import ProofCheck, check_pools
from .randomized import check_randomized_proof
from .results.pac import check_pac_result
from .results.quantities import PAC, has_goal
from .results.result import check_result
from .rounds import check_fixed_set_proof, check_rounds_proof
from .saved import SavedFile, is_proof
from .strategies import check_strategy
from .strategy_details import check_details
from .verdict import Kind, Proved

_PROOF_CHECKS: dict[str, ProofCheck] = {
    "cost_complexity": partial(check_cost_proof, minimize="worst"),
    "average_cost": partial(check_cost_proof, minimize="average"),
    "size": partial(check_cost_proof, minimize="size"),
    "fixed-set": check_fixed_set_proof,
    "gic": check_gic_proof,
    "randomized": check_randomized_proof,
}
# The fields of a result that say nothing of the queries which its strategy does not ask.
_WITHOUT_A_LIST = {
    *("format", "quantity", "goal", "errors", "repeat", "weighted", "concepts"),
    *("status", "stopped_by", "value", "lower_bound", "upper_bound", "ratio_learner_cost"),
    *("strategy", "costs", "average_cost", "total_cost", "unsplittable"),
    *("engine", "seconds", "search_seconds", "nodes", "stats"),
}


class OtherInstance(Rejected):
    """A proof has failed, and its fingerprint shows that it was written for another instance."""


def check_file(saved: SavedFile, instance: Instance, asked: Goal | None, clock: Clock) -> tuple[Kind, Proved]:
    """Returns the file's kind, and what it proves. `asked` is the caller's goal, if they gave one.

    It raises Rejected, InputError or UnsupportedError if the file proves nothing, and Stopped at a limit.
    """
    head = saved.head
    if is_proof(head):
        _require_format(head["format"], PROOF_FORMAT)
        return "proof", _check_proof(saved, instance, asked, clock)
    require("format" in head or "nodes" in head, "this is not a proof, a strategy or a result")
    if head.get("format", STRATEGY_FORMAT) == STRATEGY_FORMAT:
        return "strategy", _with_details(_check_bare_strategy(head, instance, asked, clock), head, clock)
    _require_format(head["format"], RESULT_FORMAT)
    if isinstance(instance, ItemInstance):
        instance = _instance_for_result(instance, head, asked, clock)
    proved = _check_result(head, instance, asked, clock)
    if proved.strategy is None:
        return "witness", proved
    return "strategy", _with_details(proved, head["strategy"], clock) if "strategy" in head else proved


def _check_bare_strategy(data: dict[str, Any], instance: Instance, asked: Goal | None, clock: Clock) -> Proved:
    if allows_error(data):
        return check_guessing_strategy(Problem.of(instance, asked, clock), data, clock)
    if isinstance(instance, ItemInstance) and needs_no_list(goal_on(instance, asked)):
        instance = with_queries_of(instance, data)
    problem = _with_conditions(Problem.of(instance, asked, clock), data)
    strategy = check_strategy(problem, data, clock)
    return Proved(Statement.about("cost_complexity", problem), Fraction(0), strategy.worst_cost, strategy)


def _with_details(proved: Proved, data: dict[str, Any], clock: Clock) -> Proved:
    assert proved.strategy is not None
    return proved._replace(differing=check_details(proved.strategy, data, clock))


def _check_proof(saved: SavedFile, instance: Instance, asked: Goal | None, clock: Clock) -> Proved:
    """A proof that holds for this instance is accepted, whichever instance it was written for."""
    header = saved.head
    quantity = read(header, "quantity", str)
    require(quantity in _PROOF_CHECKS, f"there are no proofs of {quantity!r:.40}")
    on_items = _game_of(header, instance)
    problem = _stated_problem(header, on_items.asking([]) if on_items else instance, asked, clock)
    lines = saved.lines()
    try:
        unit = show_exact(on_items.game.unit if on_items else problem.game.unit)
        require(header.get("unit", unit) == unit, "the unit is not that of the costs")
        if on_items:
            proved = check_item_proof(on_items, problem, lines, clock)
        elif "unit" not in header:
            proved = _check_empty_proof(header, problem, lines)
        elif "pool_size" in header:
            statement = _statement_on_pools(header, instance, problem)
            proved = check_pools(instance, statement, _PROOF_CHECKS[quantity], lines, clock)
        elif problem.is_in_rounds:
            proved = check_rounds_proof(problem, lines, clock)
        else:
            proved = _PROOF_CHECKS[quantity](problem, lines, clock)
    except TooLarge:
        raise
    except (Rejected, InputError, UnsupportedError) as fault:
        digest = game_fingerprint(on_items) if on_items else fingerprint(problem.instance, quantity)
        if header.get("instance") != digest:
            raise OtherInstance(str(fault)) from None
        raise
    require(next(lines, None) is None, "something follows the conclusion")
    return proved


def _game_of(header: dict[str, Any], instance: Instance) -> ItemInstance | None:
    """Returns the instance if the proof is by the rules for a game on items, and None if it is on a list of queries."""
    if not read(header, "on_items", bool, False):
        return None
    if not isinstance(instance, ItemInstance):
        raise Rejected("the proof is about a game on items, and this instance lists its queries")
    is_worst_case = header["quantity"] == "cost_complexity" and "pool_size" not in header
    require(is_worst_case, "a proof on items is about the cost complexity")
    return instance


def _instance_for_result(instance: ItemInstance, result: dict[str, Any], asked: Goal | None, clock: Clock) -> Instance:
    """Returns the game with only the queries that a result needs, if all that it says can be checked on those."""
    is_solved = result.get("quantity") in ("cost_complexity", "average_cost") and result.keys() <= _WITHOUT_A_LIST
    if not is_solved or not needs_no_list(goal_from_json(read(result, "goal", dict))):
        return instance
    bare = instance.asking([])
    if "unsplittable" in result:
        if instance.can_be_listed:
            return instance
        kept = mask_of(concept_index(bare, str(name)) for name in read(result, "unsplittable", list))
        ItemRules(instance.game, _stated_problem(result, bare, asked, clock), clock).check_unsplittable(kept)
        return bare
    if "strategy" in result:
        return with_queries_of(instance, result["strategy"])
    return bare if result.get("upper_bound") == "inf" else instance


def _check_empty_proof(header: dict[str, Any], problem: Problem, lines: Lines) -> Proved:
    """A run that was stopped before it knew its unit proves nothing. Its header holds its whole statement."""
    require("pool_size" not in header, '"unit" is missing')
    require_numbers(read(next(lines, {}), "conclusion", dict), lower_bound=Fraction(0), upper_bound=INFINITY)
    first = read(header, "first", str) if "first" in header else None
    cap = read_capped(header, "average").cap
    return Proved(Statement.about(header["quantity"], problem, first=first, cap=cap), Fraction(0), INFINITY)


def _check_result(result: dict[str, Any], instance: Instance, asked: Goal | None, clock: Clock) -> Proved:
    quantity = read(result, "quantity", str)
    if quantity == PAC:
        proved = check_pac_result(instance, result, clock)
        _require_own_parameter(asked, proved)
        return proved
    if allows_error(result):
        other_conditions = result.keys() & {"errors", "rounds", "round_cost", "pool_size"}
        require(not other_conditions, "a chance of error takes no such condition")
        return check_chance_result(_stated_problem(result, instance, asked, clock), result, clock)
    if not has_goal(quantity):
        problem = Problem.of(instance, Goal("concept"))
        proved = check_result(instance, problem, Statement(quantity=quantity), result, clock)
        require("goal" not in result, f'a result of {quantity} has no "goal"')
        _require_own_parameter(asked, proved)
        return proved
    if quantity == "budgeted":  # its δ is a chance of being wrong, and no part of its goal
        problem = _stated_problem({"goal": Goal("concept").to_json()} | result, instance, None, clock)
        proved = check_result(instance, problem, Statement.about(quantity, problem), result, clock)
        if asked != problem.goal:
            _require_own_parameter(asked, proved)
        return proved
    problem = _stated_problem(result, instance, asked, clock)
    if "pool_size" in result:
        statement = _statement_on_pools(result, instance, problem)
    else:
        require("pool" not in result, "the result does not state its pool size, as none from release 0.1 does")
        statement = Statement.about(quantity, problem)
    return check_result(instance, problem, statement, result, clock)


def _stated_problem(record: dict[str, Any], instance: Instance, asked: Goal | None, clock: Clock) -> Problem:
    """Returns the problem under the goal and the conditions that a proof's header or a result states."""
    goal = goal_from_json(read(record, "goal", dict))
    require(goal.kind and goal.to_json() == record["goal"], '"goal" is malformed')
    if asked and asked != goal:
        raise Rejected(f"the file's goal is {json.dumps(record['goal'])}, and another was asked for")
    if "pool_size" in record:
        instance = stand_in(instance)
    problem = _with_conditions(Problem.of(instance, goal, clock), record)
    return problem.by_questions() if record.get("quantity") == "size" else problem


def _with_conditions(problem: Problem, record: dict[str, Any]) -> Problem:
    """Returns the problem with the wrong answers and the rounds that a record states."""
    problem = problem.with_errors(read(record, "errors", int, 0), read(record, "repeat", bool, False))
    rounds = read(record, "rounds", int) if "rounds" in record else None
    round_cost = read_weight(read(record, "round_cost", str), '"round_cost"') if "round_cost" in record else None
    problem = problem.in_rounds(rounds, round_cost)
    if problem.errors or problem.is_in_rounds:
        is_worst_case = record.get("quantity", "cost_complexity") == "cost_complexity" and "pool_size" not in record
        require(is_worst_case, "only the cost complexity is defined for wrong answers and for rounds")
    return problem


def _statement_on_pools(record: dict[str, Any], instance: Instance, problem: Problem) -> Statement:
    quantity, pool_size = read(record, "quantity", str), read(record, "pool_size", int)
    require(quantity in ("cost_complexity", "gic"), f"there are no proofs of {quantity} over pools")
    return Statement(quantity=quantity, goal=pool_goal(instance, problem.goal, pool_size), pool_size=pool_size)


def _require_own_parameter(asked: Goal | None, proved: Proved) -> None:
    """A measure may have a radius or a δ of its own. Only that may then be asked for as a goal option."""
    if asked is None:
        return
    own = {key: proved.parameters[key] for key in ("radius", "delta") if key in proved.parameters}
    if asked.allow_ambiguous or not any(getattr(asked, key) == value for key, value in own.items()):
        only = "".join(f", only the {key} {value}" for key, value in own.items())
        wanted = json.dumps(asked.to_json())
        raise Rejected(f"{proved.statement.quantity} has no such goal{only}, and {wanted} was asked for")


def _require_format(found: object, known: str) -> None:
    formats = f"{PROOF_FORMAT}, {STRATEGY_FORMAT} and {RESULT_FORMAT}"
    require(found == known, f"the format is {found!r:.60}, and this release checks {formats}")
