"""The recursion that defines the least loss under a prior. It checks the kernel, and stands in where there is none.

For weights w on the worlds and a budget b,

    loss(w, b) = min(what stopping loses, min over tests of price c ≤ b of  Σₐ loss(w · P(a | test), b − c))

Stopping loses the weight that the best output gets wrong. If an error has a price, that weight is multiplied by it,
and each test adds c times all the weight.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import gcd
from typing import NamedTuple

from gicsolve._model.chance_game import ChanceGame, play, weighted_mean
from gicsolve._model.limits import Clock, MemoryWatch, Stopped
from gicsolve._model.strategy import Step

from .task import Optimum, Task

TICKS_PER_NODE = 100_000  # what a node counts as, in the kernel's unit of work


class Best(NamedTuple):
    loss: Fraction  # for each unit of weight
    step: int  # the number of the step of `Recursion.plan` that meets it


class Recursion:
    def __init__(self, game: ChanceGame, clock: Clock):
        self.game, self.clock = game, clock
        self.memory = MemoryWatch(clock)
        self.known: dict[Hashable, Best] = {}
        self.plan: list[Step] = [None]  # step 0 is kept for the root

    def best(self, weights: Mapping[int, int], budget: int, made: int, paid: int) -> Best:
        """Return the least loss. `made` and `paid` are masks: of the tests that are used up, and of the set-ups."""
        divisor = gcd(*weights.values())  # the loss grows in proportion to the weights
        state = tuple((world, weight // divisor) for world, weight in weights.items()), budget, made, paid
        if state in self.known:
            return self.known[state]
        self.clock.step()
        self.memory.check()
        game, total = self.game, sum(weights.values())
        least = Fraction(total - max(game.output_weights(weights).values(), default=0), total)
        if game.error_price is not None:
            least *= game.error_price
        best_step: Step = None
        for number, test in enumerate(game.tests):
            price = game.price(number, paid)
            kinds = {test.chances.kind_of[world] for world in weights}
            if least == 0 or price > budget or made >> number & 1 or len(kinds) == 1:
                continue
            made_after = made if game.repeat or test.chances.is_sure else made | 1 << number
            parts = game.split(number, weights)
            whole = sum(sum(part.values()) for part in parts.values())
            loss = Fraction(0 if game.error_price is None else price)
            branches = {}
            for answer, part in parts.items():
                below = self.best(part, budget - price, made_after, paid | test.setups)
                loss += Fraction(sum(part.values()), whole) * below.loss
                branches[answer] = below.step
            if loss < least:
                least, best_step = loss, (number, branches)
        self.plan.append(best_step)
        self.known[state] = Best(least, len(self.plan) - 1)
        return self.known[state]


class ReferenceTask(Task):
    """It has nothing to show until the recursion ends, but for the strategy that makes no test."""

    def __init__(self, game: ChanceGame, weights: Sequence[int], budget: int, clock: Clock):
        self.game, self.weights, self.budget, self.clock = game, weights, budget, clock
        self.played = play(game, [None], weights, Clock())
        super().__init__(Fraction(0), weighted_mean(self.played.losses, weights))

    def steps(self) -> Iterator[None]:
        recursion = Recursion(self.game, self.clock)
        try:
            best = recursion.best({world: w for world, w in enumerate(self.weights) if w}, self.budget, 0, 0)
        except RecursionError:
            self.clock.note("size")
            raise Stopped from None
        recursion.plan[0] = recursion.plan[best.step]
        self.played = play(self.game, recursion.plan, self.weights, self.clock.with_grace())
        self.lower_bound = best.loss
        self.upper_bound = weighted_mean(self.played.losses, self.weights)
        self.work += TICKS_PER_NODE * len(recursion.known)
        yield

    def optimum(self) -> Optimum:
        return Optimum(self.lower_bound, self.upper_bound, [(Fraction(1), self.played)], self.weights)
