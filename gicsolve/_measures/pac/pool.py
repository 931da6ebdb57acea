"""The games that masses on one pool of points give rise to. `search.py` says what E and K are.

An output is wrong if the set of points on which it differs from the target is *bad*: its mass is above ε. A set of mass
exactly ε is *tight*, and is bad under some masses nearby.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import contains
from typing import NamedTuple

from gicsolve._model.bits import mask_of, members, pack
from gicsolve._model.frozen import FrozenDict
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance, label_table
from gicsolve._model.limits import Clock, MemoryWatch, Stopped
from gicsolve._model.pools import on_pool
from gicsolve._model.problem import Problem
from gicsolve._model.queries import Query
from gicsolve._model.records import Record

from .answer_prices import Offer, TrueAnswers
from .families import FamilySearch, Masses
from .game import Rules, Target, World
from .symmetry import Permutations, keeping, within

MOST_CONCEPTS = 1024  # in a game, which takes a table of all their pairs


class Origin(NamedTuple):
    """What a target of a game stands for: a concept, and masses under which the tight sets that count are above ε."""

    concept: int
    towards: Mapping[int, Fraction] = FrozenDict()  # empty if none count


class Case(NamedTuple):
    """Masses on a pool's points, with a game. If `is_known`, it is the game of a learner who is told the masses."""

    masses: Masses
    rules: Rules
    origins: Sequence[Origin]  # one for each target
    is_known: bool


@dataclass(frozen=True)
class HardWorld(Record):
    """A `target` with a teacher, and its `weight` in the prior that forces the lower bound.

    `answers` has the teacher's choice wherever several are true. An output that is exactly ε from the target is wrong
    if it is further under the masses `towards`.
    """

    _sparse = True

    target: str
    weight: int
    answers: Mapping[str, str] | None
    towards: Mapping[str, Fraction] | None


class Concepts:
    """A table of labels, with a row for each concept."""

    def __init__(self, instance: Instance):
        self.instance = instance
        self.table = label_table(instance)
        self._differences: list[list[int]] = []

    def differences(self, clock: Clock) -> list[list[int]]:
        """Return, for each two concepts, the mask of the points at which they differ. Raises Stopped at a limit."""
        _check_size(len(self.table), clock)
        for row in self.table[len(self._differences) :]:
            clock.check_time()
            self._differences.append([pack(differing) for differing in self.table != row])
        return self._differences


def _check_size(concepts: int, clock: Clock) -> None:
    if concepts > MOST_CONCEPTS:
        clock.note("size")
        raise Stopped


class Pool:
    """Some points, with the queries that lie in them. Prices are whole multiples of `unit`.

    A *labelling* is a concept of C[U]: it stands for the concepts of the class that agree on the pool.
    """

    def __init__(self, whole: Concepts, points: Sequence[int], epsilon: Fraction, clock: Clock):
        self.whole, self.points, self.epsilon = whole, tuple(points), epsilon
        pooled = on_pool(whole.instance, points)
        _check_size(len(pooled.concepts), clock)
        self._own = Concepts(pooled)
        self.table = self._own.table
        game = Problem.of(pooled, Goal("concept"), clock).game
        self.unit = game.unit
        self._setup_prices = tuple(game.setup_costs)
        self._offers: list[Offer] = []
        self._queries: list[tuple[Query, list[int]]] = []  # each with the answers that are worth giving
        by_query = []
        for number, query in enumerate(game.queries):
            clock.check_time()
            masks = query.answers.masks
            prices = [game.price(number, answer) for answer in range(len(masks))]
            kept = _answers_worth_giving(masks, prices)
            self._queries.append((query, kept))
            if len(kept) > 1:
                self._offers.append(Offer(tuple(prices[answer] for answer in kept), game.setups_of.get(number, 0)))
                by_query.append([masks[answer] for answer in kept])
        self._answers: list[TrueAnswers] = [
            tuple(tuple(answer for answer, mask in enumerate(masks) if mask >> labelling & 1) for masks in by_query)
            for labelling in range(len(self.table))
        ]
        number_of = {tuple(row): number for number, row in enumerate(self.table.tolist())}
        self._labelling_of = [number_of[tuple(row)] for row in whole.table[:, list(self.points)].tolist()]
        self._concepts = [self._labelling_of.index(labelling) for labelling in range(len(self.table))]  # one for each
        # In the game of naming, only the target's own labelling is right, so no game on this pool is harder. It is the
        # game of equal masses, if each of them is above ε.
        equal = (Fraction(1, len(self.points)),) * len(self.points)
        targets = ((Origin(concept), 1 << labelling) for labelling, concept in enumerate(self._concepts))
        self.naming = self._case(equal, targets, clock, is_known=True)
        self._listed: dict[bool, list[Case]] = {}

    def cases(self, symmetries: Permutations, clock: Clock, *, known: bool) -> Iterator[Case]:
        """Yield games of which one is the hardest on this pool, at any budget, unless a smaller pool is as hard.

        They are those of E, or, if the masses are `known` to the learner, those of K. At masses that leave some sets
        tight, the game yielded calls all of those bad. That is quick to make, and no easier than the true game, which
        `near` makes. Raises Stopped at a limit.
        """
        size = len(self.points)
        if size * self.epsilon < 1:
            yield self.naming
            return
        if known in self._listed:
            yield from self._listed[known]
            return
        differences = self._own.differences(clock)
        sets = sorted(set().union(*differences) - {0})
        search = FamilySearch(sets, size, self.epsilon, clock, strict=known, symmetries=within(symmetries, self.points))
        listed = []
        for family, fit in search.largest():
            if all(fit.masses):  # or else a smaller pool has the same heavy sets, and no more queries
                bad = {sets[index] for index in members(family)}
                targets = _targets(self._concepts, differences, bad)
                listed.append(self._case(fit.masses, targets, clock, is_known=fit.margin > 0))
                yield listed[-1]
        self._listed[known] = listed

    def near(self, masses: Masses, symmetries: Permutations, clock: Clock, *, outside: bool) -> Case:
        """Return the game of a learner who cannot tell these masses from those near them.

        Those may weigh points `outside` the pool, and so part concepts that agree on it. Without them the game is
        smaller, and may be easier.
        """
        if outside:
            table, points = self.whole, tuple(range(self.whole.table.shape[1]))
            concepts = list(range(len(table.table)))
        else:
            table, points, concepts = self._own, self.points, self._concepts
            symmetries = within(symmetries, points)
        differences = table.differences(clock)
        mass_at = dict(zip(self.points, masses, strict=True))
        spread = [mass_at.get(point, Fraction(0)) for point in points]
        targets = (
            target
            for bad, towards in _bad_sets_near(set().union(*differences), spread, self.epsilon, symmetries, clock)
            for target in _targets(concepts, differences, bad, dict(zip(points, towards, strict=False)))
        )
        return self._case(masses, targets, clock, is_known=False)

    def offers_by_point(self) -> list[list[int]]:
        """Return, for each point, the numbers of the offers that are about it alone."""
        offered = [query for query, kept in self._queries if len(kept) > 1]
        return [
            [number for number, query in enumerate(offered) if set(query.points or ()) == {point}]
            for point in range(len(self.points))
        ]

    def in_names(self, case: Case, world: World, weight: int) -> HardWorld:
        """Return a world of the case's game in the instance's own terms."""
        origin = next(
            origin
            for origin, target in zip(case.origins, case.rules.targets, strict=True)
            if target.outputs == world.outputs and all(map(contains, target.answers, world.answers))
        )
        given = iter(world.answers)
        answers = {}
        for query, kept in self._queries:
            answer = kept[next(given)] if len(kept) > 1 else kept[0]
            if len(query.answers.of(self._labelling_of[origin.concept])) > 1:
                answers[query.name] = query.answers.names[answer]
        instance = self.whole.instance
        towards = {instance.points[point]: mass for point, mass in origin.towards.items() if mass}
        return HardWorld(instance.concepts[origin.concept], weight, answers or None, towards or None)

    def _case(self, masses: Masses, targets: Iterable[tuple[Origin, int]], clock: Clock, *, is_known: bool) -> Case:
        """Make a game of targets, each with a mask of right outputs, in a form that does not depend on their order.

        A target is left out if another has the same answers and only some of its outputs. So is an output that is right
        for only some of the targets of another.
        """
        origins: dict[TrueAnswers, dict[int, Origin]] = {}  # by their answers, and then by their outputs
        memory = MemoryWatch(clock)
        for origin, outputs in targets:
            clock.check_time()
            memory.check()
            answers = self._answers[self._labelling_of[origin.concept]]
            origins.setdefault(answers, {}).setdefault(outputs, origin)
        kept = [(answers, outputs) for answers in sorted(origins) for outputs in _least_masks(origins[answers], clock)]
        right_for: dict[int, int] = {}
        for number, (_, outputs) in enumerate(kept):
            clock.check_time()
            for output in members(outputs):
                right_for[output] = right_for.get(output, 0) | 1 << number
        everyone = (1 << len(kept)) - 1
        wrong_for = _least_masks({everyone ^ targets for targets in right_for.values()}, clock)
        listed = (
            Target(answers, tuple(output for output, column in enumerate(wrong_for) if not column >> number & 1))
            for number, (answers, _) in enumerate(kept)
        )
        rules = Rules(tuple(self._offers), self._setup_prices, tuple(listed))
        return Case(masses, rules, [origins[answers][outputs] for answers, outputs in kept], is_known)


def _bad_sets_near(
    sets: set[int], masses: Sequence[Fraction], epsilon: Fraction, symmetries: Permutations, clock: Clock
) -> Iterator[tuple[set[int], Masses]]:
    """Yield the sets that are above ε, together with each largest family of tight sets that can rise above it.

    With each come masses under which that family is above ε, unless it is empty.
    """
    weighed = mask_of(point for point, mass in enumerate(masses) if mass)
    mass_of = {part: sum(masses[point] for point in members(part)) for part in {each & weighed for each in sets}}
    bad = {each for each in sets if mass_of[each & weighed] > epsilon}
    tight = sorted(each for each in sets if mass_of[each & weighed] == epsilon)
    search = FamilySearch(tight, len(masses), epsilon, clock, strict=True, symmetries=keeping(symmetries, masses))
    for found, fit in search.largest():
        for family, towards in sorted(search.images(found, fit.masses).items()):
            yield bad.union(tight[index] for index in members(family)), towards if family else ()


def _least_masks(masks: Iterable[int], clock: Clock) -> list[int]:
    """Return those that hold no other, in rising order."""
    least: list[int] = []
    for mask in sorted(masks):
        clock.check_time()
        if not any(other & mask == other for other in least):
            least.append(mask)
    return least


def _targets(
    concepts: Sequence[int],
    differences: Sequence[Sequence[int]],
    bad: set[int],
    towards: Mapping[int, Fraction] = FrozenDict(),
) -> Iterator[tuple[Origin, int]]:
    """Yield each concept with the mask of the outputs that differ from it on no bad set."""
    for concept, row in zip(concepts, differences, strict=True):
        yield Origin(concept, towards), mask_of(output for output, points in enumerate(row) if points not in bad)


def _answers_worth_giving(masks: Sequence[int], prices: Sequence[int]) -> list[int]:
    """Leave out each answer that lies in another of at least its price, as a learner can take it for that other one."""
    kept: list[int] = []
    for answer in sorted(range(len(masks)), key=lambda each: (-masks[each].bit_count(), -prices[each])):
        mask = masks[answer]
        if mask and not any(masks[other] & mask == mask and prices[other] >= prices[answer] for other in kept):
            kept.append(answer)
    return sorted(kept)
