"""The inner problem: the cheapest sets whose intersection is finished.

With the answers of an oracle as the sets, a cover is a certificate. With no survivor allowed it is a set cover.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gicsolve._model.bits import members
from gicsolve._model.errors import InternalError
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.stop_rules import StopRule


class Setups(NamedTuple):
    """Costs that a cover pays once, if any of its sets needs them. `needs[i]` is the mask of those of set i."""

    costs: Sequence[int] = ()
    needs: Mapping[int, int] = {}


NO_SETUPS = Setups()


def setups_of(problem: Problem) -> Setups:
    return Setups(problem.game.setup_costs, problem.game.setups_of)


@dataclass
class Bracket:
    """What is known of the cheapest cover. A search narrows it in place, so that a limit loses nothing."""

    lower_bound: int
    upper_bound: int
    chosen: list[int]  # a cover that costs `upper_bound`


class Cover:
    """Priced sets, which may be replaced between searches. `keeps[i]` is the mask of the elements that set i leaves.

    Each engine supplies `within`. Every search raises Stopped when the clock runs out.
    If `recording`, a search that finds no cover leaves the nodes of its proof in `refutation`, as JSON.
    """

    without: tuple[str, ...] = ()  # techniques that tests and benchmarks switch off
    refutation = b""

    def __init__(
        self,
        rule: StopRule,
        costs: Sequence[int],
        clock: Clock,
        setups: Setups = NO_SETUPS,
        *,
        recording: bool = False,
    ):
        self.recording = recording
        self.rule = rule
        self.costs = list(costs)
        self.setups = setups
        self.clock = clock
        self.alive = (1 << rule.size) - 1  # the elements that the sets start from
        self.keeps = [self.alive] * len(costs)

    def put(self, index: int, keep: int, cost: int | None = None) -> None:
        """Replaces a set, and its cost if one is given. That may be no more than it was at first."""
        self.keeps[index] = keep
        if cost is not None:
            self.costs[index] = cost

    def price(self, chosen: Sequence[int]) -> int:
        """What these sets cost together, with the set-ups that they need."""
        total = sum(self.costs[index] for index in chosen)
        if self.setups.costs:
            needed = 0
            for index in chosen:
                needed |= self.setups.needs.get(index, 0)
            total += sum(self.setups.costs[setup] for setup in members(needed))
        return total

    def left_by(self, chosen: Iterable[int]) -> int:
        """The mask of the elements that all these sets keep."""
        alive = self.alive
        for index in chosen:
            alive &= self.keeps[index]
        return alive

    def within(self, limit: int, offered: Sequence[int]) -> list[int] | None:
        """A cover from the offered sets that costs at most `limit`, or None if there is none."""
        raise NotImplementedError

    def bracket(self, lower_bound: int = 0) -> Bracket | None:
        """A first, greedy cover; or None if all the sets together are none."""
        offered = range(len(self.costs))
        chosen = self.within(self.price(offered), offered)
        return None if chosen is None else Bracket(lower_bound, self.price(chosen), chosen)

    def narrow(self, bracket: Bracket) -> None:
        """Close the bracket in place, by searches within limits between its bounds."""
        offered = range(len(self.costs))
        step = min(self.costs, default=1)
        while bracket.lower_bound < bracket.upper_bound:
            # Halving a wide gap gives a lower bound early. In a narrow one each refutation is as costly as the last.
            gap = bracket.upper_bound - bracket.lower_bound
            limit = bracket.lower_bound + (gap - 1) // 2 if gap > step else bracket.upper_bound - 1
            chosen = self.within(limit, offered)
            if chosen is None:
                bracket.lower_bound = limit + 1
            else:
                bracket.upper_bound = self.price(chosen)
                bracket.chosen = chosen
        if bracket.lower_bound > bracket.upper_bound:
            raise InternalError("a cover costs less than its proved lower bound")
