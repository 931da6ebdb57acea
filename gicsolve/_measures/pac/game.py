"""The least error of a lottery of strategies on one pool, against the worst target and the worst teacher.

A teacher fixes one true answer to each query beforehand, and a *world* is a target with a teacher. Where answers
overlap, the worlds are too many to list. So the game is solved on a few, and those in which its lottery does worse
are added, until there are none.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple, TypeAlias

from gicsolve._chance.api import Solver
from gicsolve._chance.minimax import MinimaxTask
from gicsolve._chance.task import Optimum, Task, Threshold
from gicsolve._model.chance_game import ChanceGame, ChanceTest, PlayedPlan
from gicsolve._model.chances import Chances
from gicsolve._model.limits import Clock

from .answer_prices import AnswerPricesTask, Offer, TrueAnswers

Lottery: TypeAlias = Sequence[tuple[Fraction, PlayedPlan]]


class Target(NamedTuple):
    answers: TrueAnswers
    outputs: tuple[int, ...]  # those that are right for it


class Rules(NamedTuple):
    """All that a game's value depends on, in whole numbers. Pools and masses that are alike share one game by this."""

    offers: tuple[Offer, ...]
    setup_prices: tuple[int, ...]
    targets: tuple[Target, ...]


class World(NamedTuple):
    answers: tuple[int, ...]  # the teacher's, one for each query
    outputs: tuple[int, ...]


class Prior(NamedTuple):
    """Weights on worlds, under which no strategy within some budget has less than this `error`."""

    error: Fraction
    weights: Mapping[World, int]

    def error_from(self, queries: Sequence[int]) -> Fraction:
        """Return the least error of a learner who is given the answers to these queries, and to no others."""
        right_weights: defaultdict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
        for world, weight in self.weights.items():
            answers = tuple(world.answers[query] for query in queries)
            right_weights[answers].update(dict.fromkeys(world.outputs, weight))
        right = sum(max(by_output.values()) for by_output in right_weights.values())
        return 1 - Fraction(right, sum(self.weights.values()))


class PoolGame:
    """One game, with the bounds on its error found so far at each budget. Its searches raise Stopped at a limit."""

    def __init__(self, rules: Rules):
        self.rules = rules
        self.ample_budget = sum(max(offer.prices) for offer in rules.offers) + sum(rules.setup_prices)
        self._priors: dict[int, Prior] = {}
        self._upper_bounds: dict[int, Fraction] = {}
        self._worlds = {
            World(tuple(pick(answers) for answers in target.answers), target.outputs): None
            for target in rules.targets
            for pick in (min, max)
        }

    def error(self, budget: int, clock: Clock) -> Fraction:
        return self._solve(budget, None, clock)

    def meets(self, threshold: Threshold, budget: int, clock: Clock) -> bool:
        return threshold.admits(self._solve(budget, threshold, clock))

    def least_budget(self, threshold: Threshold, too_little: int, clock: Clock) -> int | None:
        """Return the least budget above `too_little` that meets the threshold, or None if none does."""
        stride = max(1, min((max(offer.prices) for offer in self.rules.offers), default=1))
        while not self.meets(threshold, too_little + stride, clock):
            too_little += stride
            stride *= 2
            if too_little >= self.ample_budget:
                return None
        enough = too_little + stride
        while too_little + 1 < enough:
            middle = (too_little + enough) // 2
            if self.meets(threshold, middle, clock):
                enough = middle
            else:
                too_little = middle
        return enough

    def hardest_prior(self, budget: float) -> Prior:
        """Return the prior behind the best lower bound that is known at this budget."""
        budget = min(budget, self.ample_budget)
        priors = (prior for other, prior in self._priors.items() if other >= budget)
        return max(priors, key=lambda prior: prior.error, default=Prior(Fraction(0), {}))

    def _solve(self, budget: int, threshold: Threshold | None, clock: Clock) -> Fraction:
        """Return the least error, or an upper bound on it that lies on the same side of the threshold."""
        budget = min(budget, self.ample_budget)
        lower = self.hardest_prior(budget).error
        upper = min((bound for other, bound in self._upper_bounds.items() if other <= budget), default=Fraction(1))
        while lower < upper and (threshold is None or threshold.admits(lower) != threshold.admits(upper)):
            clock.step()
            task = self._task(budget, clock.share())
            task.threshold = threshold
            task.run()
            found = task.optimum()
            if found.lower_bound > lower:
                lower = found.lower_bound
                weights = {world: weight for world, weight in zip(self._worlds, found.prior, strict=True) if weight}
                self._priors[budget] = Prior(lower, weights)
            upper = min(upper, self._add_harder_worlds(found, clock))
        self._upper_bounds[budget] = upper
        return upper

    def _task(self, budget: int, clock: Clock) -> Task:
        """Return the search for the least error in the worlds found so far."""
        rules, worlds = self.rules, list(self._worlds)
        tests = [
            ChanceTest(
                min(offer.prices),
                Chances.sure([world.answers[query] for world in worlds], len(offer.prices)),
                offer.setups,
            )
            for query, offer in enumerate(rules.offers)
        ]
        game = ChanceGame(tests, [world.outputs for world in worlds], rules.setup_prices)
        if all(len(set(offer.prices)) == 1 for offer in rules.offers):
            return Solver(game, clock).task(budget)
        possible = [target.answers for target in rules.targets]
        return MinimaxTask(
            game, budget, partial(AnswerPricesTask, game, rules.offers, possible, budget, clock), [], clock
        )

    def _add_harder_worlds(self, found: Optimum, clock: Clock) -> Fraction:
        """Add each target's worst world, if the lottery errs more there than was found. Return its worst error."""
        worst = found.upper_bound
        for target in self.rules.targets:
            if any(len(answers) > 1 for answers in target.answers):
                error, teacher = _worst_teacher(found.lottery, target, found.upper_bound, clock)
                if teacher is not None:
                    self._worlds[World(teacher, target.outputs)] = None
                    worst = max(worst, error)
        return worst


def _worst_teacher(
    lottery: Lottery, target: Target, to_beat: Fraction, clock: Clock
) -> tuple[Fraction, tuple[int, ...] | None]:
    """Return the lottery's greatest error on a target, with the answers that cause it, if that is above `to_beat`.

    It follows one strategy after another, and branches at each query whose answer is not yet fixed.
    """
    teacher = None
    sure = {query: answers[0] for query, answers in enumerate(target.answers) if len(answers) == 1}
    stack = [(0, Fraction(1), sure)]  # the strategies followed, the most that the error can still be, and the answers
    while stack:
        clock.check_time()
        followed, error, fixed = stack.pop()
        if error <= to_beat:
            continue
        if followed == len(lottery):
            to_beat = error
            teacher = tuple(fixed.get(query, answers[0]) for query, answers in enumerate(target.answers))
            continue
        chance, plan = lottery[followed]
        place = plan.places[0]
        while place.test in fixed and fixed[place.test] in place.following:
            place = plan.places[place.following[fixed[place.test]]]
        if place.test is not None and place.test not in fixed:
            stack += [(followed, error, fixed | {place.test: answer}) for answer in target.answers[place.test]]
        elif place.test is None and place.output in target.outputs:
            stack.append((followed + 1, error - chance, fixed))
        else:  # a wrong output, or an answer that the strategy has no branch for
            stack.append((followed + 1, error, fixed))
    return to_beat, teacher
