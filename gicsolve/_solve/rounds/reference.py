"""The cost in rounds by its definition, memoized. It only skips the batches whose price alone is too high."""

from __future__ import annotations

from functools import cache
from itertools import combinations
from math import inf

from gicsolve._model.bits import mask_of
from gicsolve._model.limits import Clock, MemoryWatch
from gicsolve._model.problem import Problem

from .plans import Concepts, Protocol, Stage, unfinished_cells


def least_cost_in_rounds(problem: Problem, clock: Clock) -> tuple[int, Protocol]:
    """Return the least cost, which must be finite, and a protocol that meets it. Raises Stopped at a limit."""
    game, memory = problem.game, MemoryWatch(clock)

    def unpaid_after(unpaid: int, batch: tuple[int, ...]) -> int:
        for query in batch:
            unpaid &= ~game.setups_of.get(query, 0)
        return unpaid

    @cache
    def best(alive: Concepts, unpaid: int, rounds: float) -> tuple[float, tuple[int, ...]]:
        """The least cost of finishing an unfinished set, and a first batch that meets it."""
        if rounds == 0:
            return inf, ()
        moves = [query for query in range(len(game.queries)) if game.is_move(mask_of(alive), query)]
        rising_costs = sorted(game.base_costs[query] for query in moves)
        least: tuple[float, tuple[int, ...]] = inf, ()
        for size in range(1, len(moves) + 1):
            if game.round_cost + sum(rising_costs[:size]) >= least[0]:
                break
            for batch in combinations(moves, size):
                clock.step()
                memory.check()
                still_unpaid = unpaid_after(unpaid, batch)
                price = game.round_cost + game.setup_cost(unpaid & ~still_unpaid)
                price += sum(game.base_costs[query] for query in batch)
                if price >= least[0]:
                    continue
                cells = unfinished_cells(problem, alive, batch, clock)
                later = max((best(cell, still_unpaid, rounds - 1)[0] for cell in cells), default=0)
                if later < inf and price + later < least[0]:
                    least = price + later, batch
        return least

    start = tuple(range(problem.size)), game.unpaid(game.start), inf if problem.rounds is None else problem.rounds
    if problem.rule.are_finished(start[0]):
        return 0, [Stage((), {})]
    states = [start]
    protocol = []
    for alive, unpaid, rounds in states:  # which grows as the loop runs
        batch = best(alive, unpaid, rounds)[1]
        following = {}
        for cell in unfinished_cells(problem, alive, batch, clock):
            following[cell] = len(states)
            states.append((cell, unpaid_after(unpaid, batch), rounds - 1))
        protocol.append(Stage(batch, following))
    return int(best(*start)[0]), protocol
