"""Bounds on the worst case that take no search: counting from below, and asking everything from above."""

from __future__ import annotations

from .bits import mask_of, members
from .equal_concepts import group_equal
from .exact import INFINITY, Exact
from .limits import Clock, Stopped
from .problem import Problem
from .stop_rules import AtMost, SharedOutput

QUERIES_TRIED = 1000  # in the quick test of whether the cost is finite


def least_depth(leaves: int, most_answers: int) -> int:
    """Return the least depth of a tree with so many leaves, if no query has over `most_answers`, which is at least 2.

    >>> least_depth(8, 2), least_depth(9, 2), least_depth(1, 2)
    (3, 4, 0)
    """
    depth = 0
    while most_answers**depth < leaves:
        depth += 1
    return depth


def counting_bound(problem: Problem, concept_mask: int) -> tuple[int, int]:
    """Return how many queries an unfinished set needs at least, and the subset that shows it.

    The concepts of that subset are each other's rivals, so a leaf can hold only as many of them as may survive. But a
    set that shares no output may hold no rivals. Its subset is then just an unfinished one, which needs one query.
    """
    rule = problem.rule
    if isinstance(rule, SharedOutput) and rule.pairs.is_finished(concept_mask):
        return 1, mask_of(rule.unfinished_subset(members(concept_mask)))
    core = concept_mask
    if not isinstance(rule, AtMost):
        core = 0
        candidates = concept_mask
        concept = next(h for h in members(concept_mask) if rule.rivals(h) & concept_mask)
        while candidates:
            core |= 1 << concept
            candidates &= rule.rivals(concept)
            concept = candidates.bit_length() - 1
    leaves = -(-core.bit_count() // rule.survivors)
    return least_depth(leaves, problem.most_answers), core


def exhaustive_bound(problem: Problem, clock: Clock, first: int | None = None, *, is_finite: bool = False) -> Exact:
    """Return the worst case of a strategy so plain that it need not be written down, or INFINITY if that may fail.

    Under errors without repeats, the strategy asks every query. Otherwise it takes any query that splits the
    survivors, and asks it until one answer has come more often than the errors allow. That removes a concept, and
    leaves the survivors within one answer, so no query is taken twice. The query `first` is asked before all that.

    It finishes whenever the cost is finite. That is shown here within the clock's time, unless the caller knows it.
    """
    if not is_finite and not _is_surely_finite(problem, clock):
        return INFINITY
    game = problem.game
    if game.asks_once:
        cost = sum(game.costliest_prices)
    else:
        prices = []
        for query, price in zip(problem.queries, game.costliest_prices, strict=True):
            # Where answers overlap all of them may be true. Otherwise a survivor's own answer must hold a majority.
            contenders = len(query.answers.names) if query.answers.overlap else 2
            prices.append(price * (contenders * problem.errors + 1))
        removals = max(problem.size - problem.rule.survivors, 0)
        cost = sum(sorted(prices, reverse=True)[:removals])
        if first is not None:
            cost += game.costliest_prices[first]
    return (cost + sum(game.setup_costs)) * game.unit


def _is_surely_finite(problem: Problem, clock: Clock) -> bool:
    """Return True only if asking every query is sure to meet the goal. False may also mean that a limit was met.

    Concepts that survive all the queries together are pairwise inseparable. Take the last concept of such a set. If
    the set is unfinished, at least `rule.survivors` of that concept's rivals come before it and are inseparable from
    it. Under a goal of outputs, it shares no output with all the inseparable concepts before it, rivals or not.
    """
    rule = problem.rule
    if problem.separators_needed == 1:  # a sample of the queries often shows it, with no work on pairs
        clean = [query.answers for query in problem.queries if not query.answers.overlap]
        tried = clean[:: len(clean) // QUERIES_TRIED + 1]
        if tried and all(rule.are_finished(group) for group in group_equal(tried, singles=False)):
            return True
    try:
        for concept, alike in enumerate(problem.inseparable_rows(clock)):
            clock.check_time()
            earlier = alike & ((1 << concept) - 1)
            if isinstance(rule, SharedOutput):
                may_stay_unfinished = not rule.is_finished(earlier | 1 << concept)
            else:
                may_stay_unfinished = (earlier & rule.rivals(concept)).bit_count() >= rule.survivors
            if may_stay_unfinished:
                return False
    except Stopped:
        return False
    return True
