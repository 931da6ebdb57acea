"""The exact (ε, δ)-cost complexity, by the theorem that docs/explanations/pac-theorem.md states and proves.

E(t) is the greatest error, over all masses, of a game at the budget t; K(t) is the same for a learner who is told the
masses. The cost is the least t that buys the label of any one point and has E(t) < δ, unless a smaller t has E(t) = δ
and nothing rules that tie out. `pool.py` lists the games that matter, and `game.py` solves them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, combinations, islice
from math import ceil, lcm
from typing import NamedTuple

from gicsolve._chance.task import Threshold
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.instance import Instance
from gicsolve._model.limits import Clock, MemoryWatch, Stopped
from gicsolve._model.pools import check_pool_form
from gicsolve._model.records import Record
from gicsolve._model.result import Result

from .game import PoolGame, Prior, Rules
from .pool import Case, Concepts, HardWorld, Pool
from .symmetry import Permutations, point_symmetries, unlike_subsets

QUANTITY = "pac_cost_complexity"
FIRST_POOLS = 16  # on which equal masses are tried before all else
NO_ERROR = Threshold(Fraction(0))
TIE = "at its lower end the least chance of failure is exactly δ, and no known argument settles that tie"


def is_open_at_a_tie(result: Result) -> bool:
    """Whether this is an (ε, δ)-cost whose search ran to its end, and yet left the bounds apart. `TIE` says why."""
    return result.quantity == QUANTITY and result.value is None and result.stopped_by is None


@dataclass(frozen=True)
class ErrorAtBudget(Record):
    """From this `budget` up to the next one listed, E is `error`. It is met at these `masses`."""

    budget: Fraction
    error: Fraction
    masses: Mapping[str, Fraction]


class Trial(NamedTuple):
    """A game, with budgets at the instance's own prices. Its methods raise Stopped at a limit."""

    game: PoolGame
    pool: Pool
    case: Case

    @property
    def masses(self) -> dict[str, Fraction]:
        names = self.pool.whole.instance.points
        return {names[point]: mass for point, mass in zip(self.pool.points, self.case.masses, strict=True)}

    def error(self, budget: Fraction, clock: Clock) -> Fraction:
        return self.game.error(budget // self.pool.unit, clock)

    def meets(self, threshold: Threshold, budget: Exact, clock: Clock) -> bool:
        return budget == INFINITY or self.game.meets(threshold, int(budget // self.pool.unit), clock)

    def cost(self, threshold: Threshold, at_least: Exact, clock: Clock) -> Exact:
        """Return the least budget that meets the threshold, or `at_least` if that is more."""
        if self.meets(threshold, at_least, clock):
            return at_least
        found = self.game.least_budget(threshold, int(at_least // self.pool.unit), clock)
        return INFINITY if found is None else found * self.pool.unit

    def prior_below(self, cost: Exact) -> Prior:
        """Return the prior that has ruled out the budgets below a cost which this game has forced."""
        return self.game.hardest_prior(INFINITY if cost == INFINITY else cost // self.pool.unit - 1)

    def rules_out(self, prior: Prior, delta: Fraction) -> bool:
        """Return whether every learner fails more often than δ in some world of a prior, whose error is at least δ.

        At exactly δ, that takes one of the three arguments under "Ties" in docs/explanations/pac-theorem.md.
        """
        if prior.error > delta or self.case.is_known:
            return True
        if any(prior.error_from(offers) > delta for offers in self.pool.offers_by_point()):
            return True
        common = lcm(*(mass.denominator for mass in self.case.masses))
        return pow(common, delta.denominator.bit_length(), delta.denominator) != 0  # δ has a prime that they lack


class CostSearch:
    """The search for the (ε, δ)-cost of one instance, whose bounds hold at every moment.

    `masses` and `worlds` are those that have raised the lower bound last.
    If it `is_finished` and the bounds differ, then E is exactly δ at the lower one, and no argument decides the tie.
    `first_pools` are worth trying before the others.

    >>> from gicsolve import load
    >>> search = CostSearch(load("cube:n=2"), Fraction(1, 2))
    >>> search.run(Fraction(1, 5), Clock())
    >>> print(search.lower_bound, search.upper_bound, *(each.error for each in search.errors(Clock())))
    2 2 1/2 1/4 0
    """

    def __init__(self, instance: Instance, epsilon: Fraction, first_pools: Sequence[Sequence[int]] = ()):
        check_pool_form(instance)
        self.instance, self.epsilon, self.first_pools = instance, epsilon, first_pools
        self.whole = Concepts(instance)
        self.most_heavy = min(ceil(1 / epsilon) - 1, len(instance.points))  # points that can each weigh above ε
        self.lower_bound: Exact = Fraction(0)
        self.upper_bound: Exact = INFINITY
        self.masses: Mapping[str, Fraction] | None = None
        self.worlds: tuple[HardWorld, ...] | None = None
        self.is_finished = False
        self._symmetries: Permutations | None = None
        self._pools: dict[tuple[int, ...], Pool] = {}
        self._games: dict[Rules, PoolGame] = {}
        self._near_cases: dict[tuple[Pool, tuple[Fraction, ...], bool], Case] = {}

    def run(self, delta: Fraction, clock: Clock, upper_bound: Exact = INFINITY) -> None:
        """Close the bounds, as far as the clock allows. A known `upper_bound` ends the search once it is met."""
        self.upper_bound = upper_bound
        with suppress(Stopped):
            self._close_bounds(delta, clock)
            self.is_finished = True

    def _close_bounds(self, delta: Fraction, clock: Clock) -> None:
        for trial in self._first_trials(clock):
            self._force(trial, delta, clock)
        for point in range(len(self.instance.points)):  # a constant sample leaves no room for chance
            if self.lower_bound < self.upper_bound:
                pool = self._pool([point], clock)
                trial = self._trial(pool, pool.naming)
                self._raise_lower_bound(trial, trial.cost(NO_ERROR, self.lower_bound, clock), clock)
        if self.lower_bound >= self.upper_bound:
            return
        below = Threshold(delta, strict=True)
        enough = self.lower_bound  # for an error below δ in every game so far

        def is_easy(trial: Trial) -> bool:
            return trial.meets(below, self.lower_bound, clock)

        for trial in self._trials(clock, is_easy):
            enough = max(enough, self._force(trial, delta, clock))
            if self.lower_bound >= self.upper_bound:
                return
        self.upper_bound = min(self.upper_bound, enough)
        if self.lower_bound < self.upper_bound:  # E is exactly δ at the lower bound, and K may be too
            for trial in self._trials(clock, is_easy, known=True):
                self._force(trial, delta, clock)
                if self.lower_bound >= self.upper_bound:
                    return

    def _force(self, trial: Trial, delta: Fraction, clock: Clock) -> Exact:
        """Raise the lower bound as far as this game can. Return a budget, no lower, at which its error is below δ."""
        enough = needed = trial.cost(Threshold(delta, strict=True), self.lower_bound, clock)
        if enough > self.lower_bound and not trial.rules_out(trial.prior_below(enough), delta):
            needed = trial.cost(Threshold(delta), self.lower_bound, clock)
        self._raise_lower_bound(trial, needed, clock)
        return enough

    def _raise_lower_bound(self, trial: Trial, needed: Exact, clock: Clock) -> None:
        if needed > self.lower_bound:
            self.lower_bound = needed
            self.masses = trial.masses
            prior = trial.prior_below(needed)
            self.worlds = tuple(trial.pool.in_names(trial.case, *each) for each in prior.weights.items())
            clock.report(QUANTITY, self.lower_bound, self.upper_bound)

    def errors(self, clock: Clock) -> Iterator[ErrorAtBudget]:
        """Yield E at the budget 0, and at each budget at which it falls. Raises Stopped at a limit."""
        budget: Exact = Fraction(0)
        last = None
        while isinstance(budget, Fraction):
            error, hardest = self.greatest_error(budget, clock)
            if error != last:
                yield ErrorAtBudget(budget, error, hardest.masses)
            if error == 0:
                return
            # E cannot fall before the error of this game does.
            last, budget = error, hardest.cost(Threshold(error, strict=True), budget, clock)

    def greatest_error(self, budget: Fraction, clock: Clock) -> tuple[Fraction, Trial]:
        """Return E at a budget, and the game that has this error. Raises Stopped at a limit."""
        hardest = next(self._first_trials(clock))
        error = hardest.error(budget, clock)

        def is_no_harder(trial: Trial) -> bool:
            return trial.meets(Threshold(error), budget, clock)

        for trial in self._trials(clock, is_no_harder):
            if not is_no_harder(trial):
                error, hardest = trial.error(budget, clock), trial
        return error, hardest

    # ---- The games

    def _first_trials(self, clock: Clock) -> Iterator[Trial]:
        """Yield the games of equal masses on a few pools, in which every point counts. They are often the hardest."""
        in_order = islice(combinations(range(len(self.instance.points)), self.most_heavy), FIRST_POOLS)
        for points in chain(self.first_pools, in_order):
            pool = self._pool(points, clock)
            yield self._trial(pool, pool.naming)

    def _trials(self, clock: Clock, is_easy: Callable[[Trial], bool], *, known: bool = False) -> Iterator[Trial]:
        """Yield the games of E, or of K if the masses are `known`. One is left out if a harder one `is_easy`.

        The games near tight sets take longest to make, so they come last, when most of them can be left out.
        """
        if self._symmetries is None:
            self._symmetries = point_symmetries(self.instance, clock)
        symmetries = self._symmetries
        memory = MemoryWatch(clock)
        tight = []
        for pool in self._unlike_pools(symmetries, clock):
            memory.check()
            naming = self._trial(pool, pool.naming)
            if is_easy(naming):
                continue
            for case in pool.cases(symmetries, clock, known=known):
                memory.check()
                if case.is_known:
                    yield self._trial(pool, case)
                elif not is_easy(self._trial(pool, case)):
                    tight.append((pool, case))
                    yield self._trial(pool, self._near(pool, case, symmetries, clock, outside=False))
                if is_easy(naming):  # what the caller asks of a game may have changed
                    break
        for pool, case in tight:
            if len(pool.points) < len(self.instance.points) and not is_easy(self._trial(pool, case)):
                yield self._trial(pool, self._near(pool, case, symmetries, clock, outside=True))

    def _unlike_pools(self, symmetries: Permutations, clock: Clock) -> Iterator[Pool]:
        """Yield one pool of each kind, first those that are just too large for every point to weigh above ε."""
        count = len(self.instance.points)
        for size in (*range(self.most_heavy + 1, count + 1), *range(self.most_heavy, 0, -1)):
            for points in unlike_subsets(symmetries, size, clock):
                yield self._pool(points, clock)

    def _near(self, pool: Pool, case: Case, symmetries: Permutations, clock: Clock, *, outside: bool) -> Case:
        key = pool, case.masses, outside
        if key not in self._near_cases:
            self._near_cases[key] = pool.near(case.masses, symmetries, clock, outside=outside)
        return self._near_cases[key]

    def _pool(self, points: Sequence[int], clock: Clock) -> Pool:
        clock.step()
        key = tuple(sorted(points))
        if key not in self._pools:
            self._pools[key] = Pool(self.whole, key, self.epsilon, clock)
        return self._pools[key]

    def _trial(self, pool: Pool, case: Case) -> Trial:
        if case.rules not in self._games:
            self._games[case.rules] = PoolGame(case.rules)
        return Trial(self._games[case.rules], pool, case)
