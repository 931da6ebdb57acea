"""The budgeted cost: the least budget with which one strategy gives enough of the concepts a right output.

Each leaf has one output. Under the concept goal that is a concept, under the class goal a class, and otherwise
one of the goal's acceptable outputs.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from math import ceil
from typing import Any

from gicsolve._chance.api import Solver
from gicsolve._chance.budgets import least_cost
from gicsolve._model.chance_game import PlayedPlan
from gicsolve._model.chance_problem import ChanceProblem
from gicsolve._model.equal_concepts import group_equal
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.exact import INFINITY
from gicsolve._model.limits import Stopped
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._solve.summary import show_names

from .request import Measured, MeasureRequest, WitnessText, tree_lines


def budgeted_cost(request: MeasureRequest) -> Measured:
    """The least worst case of a strategy that is right for all but δ of the concepts."""
    problem, instance, clock = request.problem, request.instance, request.clock
    if request.delta is None:
        cause = f"this needs {option('delta')}, the share of the concepts that may be got wrong"
        raise UnsupportedError(cause, place=instance.name)
    if problem.goal.radius is not None or problem.goal.allow_ambiguous:
        cause = "this needs the concept goal or the class goal, or acceptable outputs, with no ambiguity"
        raise UnsupportedError(cause, place=instance.name)
    for query in problem.queries:
        if query.answers.overlap:
            cause = f"this needs answers that do not overlap; {query.name!r} has some"
            raise UnsupportedError(cause, place=instance.name)

    need = ceil((1 - request.delta) * problem.size)
    groups = group_equal(query.answers for query in problem.queries) if problem.queries else [list(range(problem.size))]
    witness: dict[str, Any] = {"delta": request.delta}
    # A group that no query separates reaches one leaf, so only the concepts with its commonest output can be right.
    most_right = 0
    for group in groups:
        most_right += max(Counter(name for h in group for name in problem.right_outputs(h)).values())
    if most_right < need:
        alike = [request.concept_names(group) for group in groups if len(group) > 1]
        return Measured(INFINITY, INFINITY, witness | {"alike": alike})

    # It is the cost at a confidence, where all concepts weigh the same and every answer is sure.
    chancy = ChanceProblem(replace(problem, instance=replace(instance, chances=None)))
    unit, total = problem.game.unit, sum(problem.game.base_costs)

    def report(lower_bound: float, upper_bound: float) -> None:
        clock.report("budgeted", int(lower_bound) * unit, int(min(upper_bound, total)) * unit)

    try:
        solver = Solver(chancy.game(clock), clock, [1] * problem.size)
    except Stopped:
        return Measured(Fraction(0), total * unit, witness)
    found = least_cost(solver, request.delta, report, seeks_least_error=False)
    if found.witness is not None:
        _, played = found.witness.lottery[0]
        witness["nodes"] = _nodes(chancy, played)
    return Measured(int(found.lower_bound) * unit, int(min(found.upper_bound, total)) * unit, witness)


def _nodes(chancy: ChanceProblem, played: PlayedPlan) -> list[dict[str, Any]]:
    """The strategy as a flat tree, whose first node is the root."""
    nodes: list[dict[str, Any]] = []
    for place in played.places:
        if place.test is None:
            assert place.output is not None
            nodes.append({"guess": chancy.outputs[0][place.output]})
            continue
        query = chancy.problem.queries[place.test]
        answers = {query.answers.names[answer]: child for answer, child in place.following.items()}
        nodes.append({"query": query.name, "answers": answers})
    return nodes


def budgeted_text(result: Result, witness: Mapping[str, Any]) -> WitnessText:
    if "alike" in witness:
        return WitnessText(
            [("No query separates", show_names(f"{{{', '.join(group)}}}" for group in witness["alike"]))]
        )
    if "nodes" not in witness:
        return WitnessText()
    nodes = witness["nodes"]

    def branches_of(node: Mapping[str, Any]) -> list[tuple[str, Any]]:
        return [(f"{node['query']} = {answer}", nodes[child]) for answer, child in node.get("answers", {}).items()]

    return WitnessText(detail=["Strategy:", *tree_lines(nodes[0], branches_of, lambda leaf: f"guess {leaf['guess']}")])
