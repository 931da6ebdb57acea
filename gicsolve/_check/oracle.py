"""The rule `oracle`: the teacher fixes its answers in advance, and no set of moves within the budget finishes.

Such a set of queries would be a *certificate*. The step's tree divides all the sets within the budget into families,
and each leaf shows that its family holds no certificate. A query *cuts* a set if the oracle's answer lacks some of it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from gicsolve._model.bits import mask_of, members

from .fields import Rejected, read, read_numbers, read_pairs, require
from .position import LowerBound, Position

MOST_ORDERS = 1 << 14  # the subsets of a certificate that an ending may take to refute


class Oracle(NamedTuple):
    """Fixed answers to some queries. Each mapping is by query."""

    answers: dict[int, int]
    kept: dict[int, int]  # the mask of the concepts in the answer
    costs: Mapping[int, int]
    setups: Mapping[int, int]  # the mask of the unpaid set-ups that the query needs


class QuerySets(NamedTuple):
    """What a node of a tree stands for: the sets that hold `asked`, and others of `allowed` that cost up to `left`."""

    asked: tuple[int, ...]
    alive: int  # the concepts that are in the answers to all of `asked`
    allowed: list[int]
    left: int
    paid_setups: int = 0


# It checks one node, and returns a set that some further query must cut, or None if the node is a leaf that holds.
NodeCheck: TypeAlias = Callable[[dict[str, Any], QuerySets], int | None]


def check_oracle(position: Position, step: dict[str, Any], earlier: Mapping[int, LowerBound]) -> None:
    """Shows that no strategy is within the budget. The step's exits may use any of the `earlier` steps."""
    oracle = _read_oracle(position, step)
    # A strategy does not pay for an answer that cannot occur.
    costs = {query: min(cost, position.game.sure_prices[query]) for query, cost in oracle.costs.items()}
    oracle = oracle._replace(costs=costs)
    exits = {read(entry, "query", int): read(entry, "trees", list) for entry in read(step, "exits", list, [])}
    require(all(0 <= query < len(position.base_costs) for query in exits), "an exit is not a query")
    _require_every_move_answered(position, [*oracle.answers, *exits])
    check_node = partial(_check_node, position, oracle, may_end=True)
    _check_tree(position, oracle, read(step, "tree", list), position.budget, check_node)
    for query, trees in exits.items():
        require(query not in oracle.answers, "an exit is also answered by the oracle")
        _check_exit(position, oracle, query, trees, earlier)


def check_no_certificate(position: Position, line: dict[str, Any]) -> None:
    """Shows that the oracle has no certificate within the budget, which bounds GIC. It may use no ending or exit."""
    oracle = _read_oracle(position, line)
    if position.game.answer_extras:  # a query of the same shape could not copy a costly answer that holds no concept
        require(len(oracle.answers) == len(position.base_costs), "the oracle leaves a query unanswered")
    require(not read(line, "exits", list, []), "an exit is not allowed")
    _require_every_move_answered(position, oracle.answers)
    check_node = partial(_check_node, position, oracle, may_end=False)
    _check_tree(position, oracle, read(line, "tree", list), position.budget, check_node)


def _read_oracle(position: Position, step: dict[str, Any]) -> Oracle:
    game = position.game
    answers = read_pairs(step, "oracle")
    for query, answer in answers.items():
        exists = query < len(position.base_costs) and answer < len(position.answers(query))
        require(exists, "the oracle gives no such answer")
    return Oracle(
        answers=answers,
        kept={query: position.answers(query)[answer] for query, answer in answers.items()},
        costs={query: game.price(query, answer) for query, answer in answers.items()},
        setups={query: setups & game.unpaid(position.state) for query, setups in game.setups_of.items()},
    )


def _require_every_move_answered(position: Position, queries: Iterable[int]) -> None:
    """A move that has the shape and the cost of an answered query can be answered as that one is."""
    answered = {(position.shape(query), position.base_costs[query]) for query in queries}
    for move, shape in position.moves.items():
        require((shape, position.base_costs[move]) in answered, "the oracle leaves a move unanswered")


def _check_tree(position: Position, oracle: Oracle, tree: Any, budget: int, check_node: NodeCheck) -> None:
    """Visits the nodes of a tree, which are listed in pre-order."""
    require(isinstance(tree, list), "a tree is not a list")
    costliest = max(oracle.costs.values(), default=0)
    pending = [QuerySets((), position.concepts, list(oracle.answers), budget)]
    for node in tree:
        position.clock.step()
        require(pending and isinstance(node, dict), "a tree has a node too many, or one that is not an object")
        sets = pending.pop()
        if sets.left < 0:
            continue
        if sets.left < costliest:
            sets = sets._replace(allowed=[query for query in sets.allowed if oracle.costs[query] <= sets.left])
        to_cut = check_node(node, sets)
        if to_cut is not None:
            cutters = read_numbers(node, "by")
            all_cutters = [query for query in sets.allowed if to_cut & ~oracle.kept[query]]
            require(sorted(cutters) == sorted(all_cutters), '"by" is not the set\'s cutters')
            pending += reversed(_divide(position, oracle, sets, cutters))
    require(not pending, "a tree ends too soon")


def _divide(position: Position, oracle: Oracle, sets: QuerySets, cutters: list[int]) -> list[QuerySets]:
    """Divides the sets of queries by the first of the cutters that each one holds."""
    allowed = sets.allowed
    children = []
    for query in cutters:
        allowed = allowed.copy()
        allowed.remove(query)
        due = oracle.setups.get(query, 0) & ~sets.paid_setups
        left = sets.left - oracle.costs[query] - position.game.setup_cost(due)
        alive = sets.alive & oracle.kept[query]
        children.append(QuerySets((*sets.asked, query), alive, allowed, left, sets.paid_setups | due))
    return children


def _check_node(
    position: Position, oracle: Oracle, node: dict[str, Any], sets: QuerySets, *, may_end: bool
) -> int | None:
    if "cut" in node:  # a certificate must remove a member of this unfinished set
        to_cut = _mask_of_alive(read_numbers(node, "cut"), sets.alive)
        require(not position.rule.is_finished(to_cut), "the set to cut is finished")
        return to_cut
    if "weights" in node:
        _check_weights(position, oracle, sets, read_pairs(node, "weights"))
    elif "rate" in node:
        _check_rate(position, oracle, sets, read_numbers(node, "rate"))
    elif "ending" in node:
        require(may_end, "an ending is not allowed")
        _check_ending(position, oracle, sets)
    else:
        _check_gains(position, oracle, sets)
    return None


def _mask_of_alive(concepts: Iterable[int], alive: int) -> int:
    require(all(alive >> h & 1 for h in concepts), "a concept that is named has been removed")
    return mask_of(concepts)


def _gains(oracle: Oracle, sets: QuerySets) -> dict[int, int]:
    """How many of the concepts alive each allowed query removes, if it removes any."""
    alive, size = sets.alive, sets.alive.bit_count()
    return {query: gain for query in sets.allowed if (gain := size - (alive & oracle.kept[query]).bit_count())}


def _check_gains(position: Position, oracle: Oracle, sets: QuerySets) -> None:
    """The queries that remove most must leave too many, even if no two of them remove the same concept."""
    gains = _gains(oracle, sets)
    cheapest = min((oracle.costs[query] for query in gains), default=1)
    affordable = sets.left // cheapest if cheapest else len(gains)
    fewest_left = sets.alive.bit_count() - sum(sorted(gains.values(), reverse=True)[:affordable])
    require(position.goal_is_by_size and fewest_left > position.rule.survivors, "the queries left may remove enough")


def _check_rate(position: Position, oracle: Oracle, sets: QuerySets, rate: list[int]) -> None:
    """At any rate of concepts per unit of cost, the budget removes its worth, plus what each query removes beyond.

    The rate is a fraction, and both sides are multiplied by its denominator.
    """
    require(len(rate) == 2, '"rate" is not a numerator and a denominator')
    numerator, denominator = rate
    most_removed = numerator * sets.left
    for query, gain in _gains(oracle, sets).items():
        most_removed += max(0, gain * denominator - numerator * oracle.costs[query])
    must_go = (sets.alive.bit_count() - position.rule.survivors) * denominator
    require(position.goal_is_by_size and most_removed < must_go, "the budget may remove enough at this rate")


def _check_weights(position: Position, oracle: Oracle, sets: QuerySets, weights: dict[int, int]) -> None:
    """No query may remove more weight than it costs, and more weight must go than the budget that is left."""
    rule = position.rule
    weighted = _mask_of_alive(weights, sets.alive)

    def weight_of(concepts: int) -> int:
        return sum(weights[h] for h in members(concepts & weighted))

    unremovable = sets.alive
    for query in sets.allowed:
        require(weight_of(~oracle.kept[query]) <= oracle.costs[query], "a query removes more weight than it costs")
        unremovable &= oracle.kept[query]
    if position.goal_is_by_size:
        room = max(0, rule.survivors - unremovable.bit_count())
        heaviest = sorted((weights[h] for h in members(weighted & ~unremovable)), reverse=True)
        spared = weight_of(unremovable) + sum(heaviest[:room])
    else:
        may_survive = weighted
        for h in members(unremovable):
            may_survive &= ~rule.rivals(h)
        spared = max((weight_of(may_survive & ~rule.rivals(h)) for h in members(may_survive)), default=0)
    require(weight_of(weighted) - spared > sets.left, "the weight that must go is within the budget")


def _check_ending(position: Position, oracle: Oracle, sets: QuerySets) -> None:
    """A strategy would ask exactly these queries, and in every order it must meet an answer that is too hard.

    The orders are built backwards from the last query. None may get back to the start.
    """
    require(not sets.allowed, "an ending leaves room for another query")
    pending = [frozenset(sets.asked)]  # the queries that must come before an end of the order that may work
    seen = set(pending)
    for unordered in pending:
        position.clock.step()
        require(unordered and len(seen) <= MOST_ORDERS, "an order of the certificate is not refuted")
        for last in unordered:
            before = unordered - {last}
            if before not in seen and not _has_other_answer_too_hard(position, oracle, before, last):
                seen.add(before)
                pending.append(before)


def _has_other_answer_too_hard(position: Position, oracle: Oracle, before: Iterable[int], query: int) -> bool:
    """Whether the teacher wins by leaving the oracle at this query, having followed it on those `before`."""
    alive, left = position.concepts, position.budget
    setups = oracle.setups.get(query, 0)
    for earlier in before:
        alive &= oracle.kept[earlier]
        left -= oracle.costs[earlier]
        setups |= oracle.setups.get(earlier, 0)
    left -= position.game.setup_cost(setups)
    return any(
        position.is_too_hard(alive & concepts, left - position.game.price(query, answer))
        for answer, concepts in enumerate(position.answers(query))
        if answer != oracle.answers[query]
    )


def _check_exit(
    position: Position, oracle: Oracle, exit_query: int, trees: list[Any], earlier: Mapping[int, LowerBound]
) -> None:
    """Tree s covers the strategies that spend exactly s on the oracle's queries, and then ask the exit.

    Here each query counts at its base cost.
    """
    oracle = oracle._replace(costs={query: position.base_costs[query] for query in oracle.answers}, setups={})
    most_spent = position.budget - position.base_costs[exit_query]
    require(len(trees) > most_spent, "an exit lacks a tree")

    def hard_set(number: int, alive: int, left_after_exit: int) -> int:
        if number not in earlier or earlier[number].bound <= left_after_exit:
            raise Rejected("a set is not shown to be too hard after the exit")
        state = earlier[number].state
        in_one_answer = any(not state & ~(answer & alive) for answer in position.answers(exit_query))
        require(in_one_answer, "a hard set is not within one answer of the exit")
        return state

    def check_node(node: dict[str, Any], sets: QuerySets, left_after_exit: int) -> int | None:
        numbers = read_numbers(node, "hard")
        require(numbers, "an exit's node names no hard set")
        if "by" in node:
            return hard_set(numbers[0], sets.alive, left_after_exit)
        _check_too_costly_to_cut(oracle, sets, [hard_set(number, sets.alive, left_after_exit) for number in numbers])
        return None

    for spent, tree in zip(range(most_spent + 1), trees, strict=False):
        _check_tree(position, oracle, tree, spent, partial(check_node, left_after_exit=most_spent - spent))


def _check_too_costly_to_cut(oracle: Oracle, sets: QuerySets, hard_sets: list[int]) -> None:
    """Each hard set must need a cutter of its own, and the cheapest ones must cost more than is left."""
    needed = 0
    used: set[int] = set()
    for concepts in hard_sets:
        cutters = {query for query in sets.allowed if concepts & ~oracle.kept[query]}
        require(not cutters & used, "two hard sets share a cutter")
        used |= cutters
        needed += min((oracle.costs[query] for query in cutters), default=sets.left + 1)
    require(needed > sets.left, "the hard sets can all be cut within the budget")
