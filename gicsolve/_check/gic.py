"""Checks a proof of GIC or GPIC: an oracle with no cheap certificate, and cases that give every oracle one."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NamedTuple

from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.limits import Clock
from gicsolve._model.price_kinds import check_prices
from gicsolve._model.problem import Problem
from gicsolve._model.statement import Statement

from .fields import Lines, read, read_bound, read_new_number, read_pairs, read_set, require, require_numbers
from .oracle import check_no_certificate
from .position import Position
from .saved import ProofBody
from .strategies import check_strategy, check_unsplittable
from .verdict import Proved


class Case(NamedTuple):
    """What a case proves: every oracle that fits the answers `given` has a certificate within `cost`.

    An oracle fits a query's answer if its own answer lies inside that one, and is no costlier.
    """

    given: frozenset[tuple[int, int]]
    cost: int


def check_gic_proof(problem: Problem, lines: Lines, clock: Clock) -> Proved:
    """Reads and checks the lines up to the conclusion."""
    game = problem.game
    check_prices(problem.instance, "gic")
    lower_bound: Exact = Fraction(0)
    upper_bound: Exact = INFINITY
    cases: dict[int, Case] = {}
    body = ProofBody(lines, clock)
    for line in body:
        if "strategy" in line:  # what a strategy asks of an oracle is a certificate
            require(game.strategies_bound_gic, "at these prices by answer, a strategy does not bound GIC")
            upper_bound = min(upper_bound, check_strategy(problem, line["strategy"], clock).worst_cost)
        elif "oracle" in line:
            bound = read_bound(line)
            check_no_certificate(Position(problem, game.start, bound - 1, [], clock), line)
            lower_bound = max(lower_bound, bound * game.unit)
        else:
            number = read_new_number(line, "case", cases)
            case = _check_certificate(problem, line) if "certificate" in line else _check_branch(problem, line, cases)
            cases[number] = case
            if not case.given:
                upper_bound = min(upper_bound, case.cost * game.unit)
    if "unsplittable" in body.conclusion:  # the oracle that keeps the set has no certificate
        check_unsplittable(problem, read_set(body.conclusion, "unsplittable", problem), clock)
        lower_bound = INFINITY
    require_numbers(body.conclusion, lower_bound=lower_bound, upper_bound=upper_bound)
    return Proved(Statement.about("gic", problem), lower_bound, upper_bound)


def _concepts_in(problem: Problem, query: int, answer: int) -> int:
    require(0 <= query < len(problem.queries), "there is no such query")
    masks = problem.queries[query].answers.masks
    require(answer < len(masks), "there is no such answer")
    return masks[answer]


def _check_certificate(problem: Problem, line: dict[str, Any]) -> Case:
    """The answers must leave a finished set."""
    certificate = read_pairs(line, "certificate")
    alive = problem.everything
    for query, answer in certificate.items():
        alive &= _concepts_in(problem, query, answer)
    require(problem.rule.is_finished(alive), "the certificate leaves an unfinished set")
    return Case(frozenset(certificate.items()), problem.game.certificate_cost(certificate))


def _check_branch(problem: Problem, line: dict[str, Any], cases: dict[int, Case]) -> Case:
    """Whatever the oracle answers to the query, one of the branches must apply. So that answer need not be given."""
    query = read(line, "query", int)
    branches = read_pairs(line, "branches")
    covered = {(_concepts_in(problem, query, answer), problem.game.price(query, answer)) for answer in branches}
    require(covered and all(number in cases for number in branches.values()), "a branch is not an earlier case")
    for answer, concepts in enumerate(problem.queries[query].answers.masks):
        price = problem.game.price(query, answer)
        if (concepts, price) not in covered:
            fits = any(not concepts & ~wider and price <= costlier for wider, costlier in covered)
            require(fits, "an answer has no branch")
    given: set[tuple[int, int]] = set()
    for answer, number in branches.items():
        given |= cases[number].given - {(query, answer)}
    return Case(frozenset(given), max(cases[number].cost for number in branches.values()))
