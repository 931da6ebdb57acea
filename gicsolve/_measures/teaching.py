"""Teaching cost and its recursive form: the search for the hardest oracle, among those that agree with a concept."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from gicsolve._gic.api import show_answers
from gicsolve._gic.identification import checked_witness
from gicsolve._gic.oracles import OracleSearch
from gicsolve._model.bits import mask_of, members
from gicsolve._model.bounds import exhaustive_bound
from gicsolve._model.distances import look_alikes
from gicsolve._model.exact import INFINITY
from gicsolve._model.limits import Clock, MemoryWatch, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result

from .request import Measured, MeasureRequest, WitnessText, require


def teaching_cost(request: MeasureRequest) -> Measured:
    """The cost of the cheapest certificate, for the concept and the oracle agreeing with it that make it costliest."""
    problem = request.problem
    search = OracleSearch(problem, request.clock, request.engine)
    unit = problem.game.unit
    memory = MemoryWatch(request.clock)
    taught: dict[str, list[dict[str, str]]] = {}
    hardest = 0
    with suppress(Stopped):
        for concept in range(problem.size):
            memory.check()
            before = search.hardest
            try:
                if not search.exhaust(search.choices_of(concept)):
                    return _infinite(search)
            finally:  # a harder oracle counts even if a limit then stops the search
                if search.hardest is not before:
                    hardest = concept
            taught[problem.instance.concepts[concept]] = _named(search, problem.everything, search.cost)
            request.clock.report("teaching", search.cost * unit, INFINITY)
    witness: dict[str, Any] = {}
    if search.hardest is not None:
        oracle = zip(problem.queries, search.hardest.oracle, strict=True)
        require(all(answer in query.answers.of(hardest) for query, answer in oracle), "the oracle fits its concept")
        witness = {"concept": problem.instance.concepts[hardest], **checked_witness(problem, search.hardest)}
    if len(taught) < problem.size:
        return Measured(search.cost * unit, exhaustive_bound(problem, request.clock.with_grace()), witness)
    return Measured(search.cost * unit, search.cost * unit, witness | {"teaching_sets": taught})


def teaching_text(result: Result, witness: Mapping[str, Any]) -> WitnessText:
    teaching_set = show_answers(witness["oracle"], witness["certificate"])
    return WitnessText([("Hardest concept", witness["concept"]), ("Its teaching set", teaching_set)])


def recursive_teaching_dimension(request: MeasureRequest) -> Measured:
    """Remove an easiest-to-teach concept until none is left, and return the greatest cost met.

    Teaching only gets cheaper as the class shrinks, so any concept within the cost met so far may go next.
    """
    problem = request.problem
    search = OracleSearch(problem, request.clock, request.engine)
    unit = problem.game.unit
    memory = MemoryWatch(request.clock)
    cost = 0
    hardest_subclass = problem.everything
    taught: dict[str, list[dict[str, str]]] = {}
    with suppress(Stopped):
        if pair := _inseparable_pair(problem, request.clock):
            return Measured(INFINITY, INFINITY, {}, pair)  # neither can be taught while the other is left
        while alive := search.cover.alive:
            request.clock.report("recursive-teaching", cost * unit, INFINITY)
            for concept in members(alive):
                memory.check()
                if _can_teach(search, concept, cost):
                    taught[problem.instance.concepts[concept]] = _named(search, search.cover.alive, cost)
                    search.cover.alive ^= 1 << concept
            if search.cover.alive == alive:
                easiest = _least_teaching_cost(search, cost + 1)
                if easiest is None:
                    return _infinite(search)
                cost = easiest
                hardest_subclass = alive
    witness: dict[str, Any] = {"hardest_subclass": request.concept_names(members(hardest_subclass))}
    if search.cover.alive:
        return Measured(cost * unit, exhaustive_bound(problem, request.clock.with_grace()), witness)
    return Measured(cost * unit, cost * unit, witness | {"order": list(taught), "teaching_sets": taught})


def _can_teach(search: OracleSearch, concept: int, cost: int, *, or_more: bool = False) -> bool:
    """Whether a concept can be taught among those alive at this cost. With `or_more`, `search.cost` rises to fit."""
    search.least_cost = cost
    search.rises = or_more
    search.hardest = None
    return search.exhaust(search.choices_of(concept))


def _least_teaching_cost(search: OracleSearch, lower_bound: int) -> int | None:
    """The cost of the concept alive that is easiest to teach, or None if none can be taught."""
    least = None
    for concept in members(search.cover.alive):
        if least == lower_bound:
            break
        is_cheaper = least is None or _can_teach(search, concept, least - 1)
        if is_cheaper and _can_teach(search, concept, lower_bound, or_more=True):
            least = search.cost
    return least


def _inseparable_pair(problem: Problem, clock: Clock) -> int:
    """The mask of two concepts that may not survive together, and that no query is sure to separate; or else 0."""
    if problem.rule.survivors > 1:
        return 0
    for concept, alike in enumerate(look_alikes(problem.instance, clock)):
        if clock.expired:
            raise Stopped
        if rivals := alike & problem.rule.rivals(concept):
            return mask_of((concept, next(members(rivals))))
    return 0


def _infinite(search: OracleSearch) -> Measured:
    """The result for an oracle with no certificate: what all its answers leave is unsplittable."""
    return Measured(INFINITY, INFINITY, {}, search.cover.left_by(range(len(search.oracle))))


def _named(search: OracleSearch, alive: int, cost: int) -> list[dict[str, str]]:
    """The certificates in names, once it is checked that each finishes `alive` within the cost."""
    problem, certificates = search.problem, search.certificates
    queries = problem.queries
    for certificate in certificates:
        left = alive
        for query, answer in certificate:
            left &= queries[query].answers.mask(answer)
        require(problem.rule.is_finished(left), "a teaching set finishes the goal")
        require(problem.game.certificate_cost(dict(certificate)) <= cost, "a teaching set is within the cost")
    return [{queries[q].name: queries[q].answers.names[a] for q, a in sorted(each)} for each in certificates]
