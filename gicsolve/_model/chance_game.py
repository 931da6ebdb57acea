"""A game of chance, in numbers alone, and the exact replay of a plan in it.

One of some *worlds* is the true one. A test gives each answer with a chance that depends on the world, and on nothing
else. At the end a strategy names an *output*, which is right in some worlds. Its *loss* in a world is its chance of a
wrong output there; or, if an error has a price, the mean of all that it pays.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import lcm
from operator import mul
from typing import NamedTuple

from .bits import members
from .chances import Chances
from .errors import InputError
from .limits import Clock, MemoryWatch
from .odds import output_weights
from .strategy import Plan, Step, walk

PLACES_AT_ONCE = 64  # between two looks at the clock


class ChanceTest(NamedTuple):
    price: int
    chances: Chances
    setups: int = 0  # the mask of those that it needs
    name: str = ""  # for messages


@dataclass(frozen=True, eq=False)
class ChanceGame:
    """Worlds, tests and outputs go by their numbers. Prices are whole, and with `repeat` they are above 0."""

    tests: Sequence[ChanceTest]
    outputs_of: Sequence[Sequence[int]]  # for each world, the outputs that are right in it
    setup_prices: Sequence[int] = ()
    repeat: bool = False  # whether a test may be made again, with a fresh answer
    error_price: Fraction | None = None  # above 0

    @property
    def size(self) -> int:
        """The number of worlds."""
        return len(self.outputs_of)

    @cached_property
    def is_sure(self) -> bool:
        return all(test.chances.is_sure for test in self.tests)

    @property
    def repeats_help(self) -> bool:
        return self.repeat and not self.is_sure

    @cached_property
    def denominator(self) -> int:
        """The least common denominator of all the chances."""
        return lcm(*(test.chances.denominator for test in self.tests))

    @cached_property
    def total_price(self) -> int:
        """What it costs to make every test once."""
        return sum(test.price for test in self.tests) + sum(self.setup_prices)

    @cached_property
    def outcomes(self) -> list[list[list[tuple[int, int]]]]:
        """By test and kind of world: each possible answer, with the numerator of its chance. A sure test has none."""
        return [
            [
                [(answer, int(chance * self.denominator)) for answer, chance in enumerate(row) if chance]
                for row in test.chances.kinds
            ]
            for test in self.tests
        ]

    def price(self, test: int, paid: int) -> int:
        """Return what a test costs, with those of its set-ups that are not in the mask `paid`."""
        due = self.tests[test].setups & ~paid
        return self.tests[test].price + sum(self.setup_prices[setup] for setup in members(due))

    def split(self, test: int, weights: Mapping[int, int]) -> dict[int, dict[int, int]]:
        """Return, for each answer that these worlds can give, their weights times its chance in each.

        Unless the test is sure, the new weights are over `denominator`.
        """
        kind_of, outcomes = self.tests[test].chances.kind_of.data, self.outcomes[test]
        parts: dict[int, dict[int, int]] = {}
        for world, weight in weights.items():
            possible = outcomes[kind_of[world]] if outcomes else [(kind_of[world], 1)]
            for answer, numerator in possible:
                if answer in parts:
                    parts[answer][world] = weight * numerator
                else:
                    parts[answer] = {world: weight * numerator}
        return parts

    def output_weights(self, weights: Mapping[int, int]) -> dict[int, int]:
        return output_weights(self.outputs_of, weights)


@dataclass(slots=True)
class Place:
    """A step of a plan, together with the set-ups paid and the worlds that are still possible there."""

    step: int | None  # None for a leaf that the plan has left out
    paid: int
    # For each of those worlds, the chance of coming here: over the game's denominator to the power `scale`.
    likelihoods: dict[int, int]
    scale: int = 0
    spent: int = 0  # on the costliest way here
    made: int = 0  # the mask of the tests that some way here has made
    test: int | None = None
    following: dict[int, int] = field(default_factory=dict)  # the number of the place after each answer
    output: int | None = None  # at a leaf; None if it names none


@dataclass(frozen=True, eq=False)
class PlayedPlan:
    """A plan that has been replayed. Its first place is the root, and branches lead forward."""

    places: Sequence[Place]
    worst_costs: Sequence[int]  # in each world
    errors: Sequence[Fraction]  # likewise
    mean_costs: Sequence[Fraction]
    losses: Sequence[Fraction]

    @cached_property
    def worst_cost(self) -> int:
        return max(self.worst_costs)


def weighted_mean(values: Sequence[Fraction], weights: Sequence[int]) -> Fraction:
    denominator = lcm(*{value.denominator for value in values})
    numerators = (value.numerator * (denominator // value.denominator) for value in values)
    return Fraction(sum(map(mul, numerators, weights)), denominator * sum(weights))


def play(
    game: ChanceGame, plan: Plan, weights: Sequence[int], clock: Clock, outputs: Mapping[int, int | None] | None = None
) -> PlayedPlan:
    """Follow a plan in every world, exactly. Raises InputError if it breaks a rule, and Stopped at a limit.

    `outputs` gives those that some of the leaves name, by step. Any other leaf names the likeliest under the weights.
    An answer that has no branch is such a leaf too; but if `outputs` is given, it names none.
    """
    places = _find_places(game, plan, clock)
    wrong, paid = _Sums(game), _Sums(game)
    worst_costs = [0] * game.size
    for number, place in enumerate(places):
        if number % PLACES_AT_ONCE == 0:
            clock.check_time()
        if place.test is not None:
            price = game.price(place.test, place.paid)
            paid.add(place, price)
            _hand_down(game, place, price, places)
            continue
        if outputs is not None and (place.step is None or place.step in outputs):
            place.output = None if place.step is None else outputs[place.step]
        else:
            place.output = _likeliest_output(game, place.likelihoods, weights)
        wrong.add(place, 1, unless_right=place.output)
        for world in place.likelihoods:
            if place.spent > worst_costs[world]:
                worst_costs[world] = place.spent
    errors, mean_costs = wrong.totals(), paid.totals()
    losses = errors
    if game.error_price is not None:
        losses = [cost + game.error_price * error for cost, error in zip(mean_costs, errors, strict=True)]
    return PlayedPlan(places, worst_costs, errors, mean_costs, losses)


def _find_places(game: ChanceGame, plan: Plan, clock: Clock) -> list[Place]:
    """Return the places that can be reached, each after all that lead to it. Only the root has its likelihoods."""
    places = [Place(0, 0, dict.fromkeys(range(game.size), 1))]
    numbers = {(0, 0, tuple(range(game.size))): 0}
    memory = MemoryWatch(clock)
    # For each test, whether every world can give every answer, so that it rules none out.
    has_all_answers = [bool(test.chances.kinds) and all(map(all, test.chances.kinds)) for test in game.tests]

    def open_place(number: int) -> list[int]:
        if number % PLACES_AT_ONCE == 0:
            clock.check_time()
            memory.check()
        place = places[number]
        step: Step = None if place.step is None else plan[place.step]
        if step is None:
            return []
        place.test, branches = step
        test = game.tests[place.test]
        if has_all_answers[place.test]:
            parts = dict.fromkeys(range(test.chances.answer_count), place.likelihoods)
        else:
            parts = game.split(place.test, place.likelihoods)
        for answer in sorted(parts):
            following, paid = branches.get(answer), place.paid | test.setups
            child = len(places)
            if following is not None:
                child = numbers.setdefault((following, paid, tuple(parts[answer])), child)
            if child == len(places):
                places.append(Place(following, paid, dict.fromkeys(parts[answer], 0)))
            place.following[answer] = child
        return list(place.following.values())

    order = walk(0, open_place)
    position = {number: index for index, number in enumerate(order)}
    for place in places:
        place.following = {answer: position[child] for answer, child in place.following.items()}
    return [places[number] for number in order]


def _hand_down(game: ChanceGame, place: Place, price: int, places: Sequence[Place]) -> None:
    """Add the ways through a place to those that follow it."""
    assert place.test is not None
    test = game.tests[place.test]
    scale, made = place.scale, place.made
    if not test.chances.is_sure:
        if made >> place.test & 1 and not game.repeat:
            raise InputError(f"the strategy asks {test.name!r} twice on a path, and repeats are not allowed")
        scale += 1
        made |= 1 << place.test
    for answer, part in game.split(place.test, place.likelihoods).items():
        child = places[place.following[answer]]
        if any(child.likelihoods.values()):
            common = max(scale, child.scale)
            new, old = game.denominator ** (common - scale), game.denominator ** (common - child.scale)
            child.likelihoods = {world: new * part[world] + old * held for world, held in child.likelihoods.items()}
            child.scale = common
        else:
            child.likelihoods, child.scale = part, scale
        child.spent = max(child.spent, place.spent + price)
        child.made |= made


def _likeliest_output(game: ChanceGame, likelihoods: Mapping[int, int], weights: Sequence[int]) -> int | None:
    """Return the output to name. A tie goes to the one that is likeliest under equal weights, and then to the first."""
    totals = game.output_weights({world: weights[world] * chance for world, chance in likelihoods.items()})
    most = max(totals.values(), default=0)
    tied = [output for output, total in totals.items() if total == most]
    if len(tied) <= 1:
        return tied[0] if tied else None
    return max(sorted(tied), key=game.output_weights(likelihoods).__getitem__)


class _Sums:
    """For each world, a sum of multiples of its likelihoods. Each scale is summed apart, in whole numbers."""

    def __init__(self, game: ChanceGame):
        self.game = game
        self.by_scale: dict[int, list[int]] = {}

    def add(self, place: Place, factor: int, unless_right: int | None = None) -> None:
        """Add a multiple of the place's likelihoods, in the worlds where the output `unless_right` is not right."""
        if place.scale not in self.by_scale:
            self.by_scale[place.scale] = [0] * self.game.size
        sums, outputs_of = self.by_scale[place.scale], self.game.outputs_of
        for world, likelihood in place.likelihoods.items():
            if unless_right not in outputs_of[world]:
                sums[world] += factor * likelihood

    def totals(self) -> list[Fraction]:
        finest = max(self.by_scale, default=0)
        totals = [0] * self.game.size
        for scale, sums in self.by_scale.items():
            factor = self.game.denominator ** (finest - scale)
            totals = [total + factor * each for total, each in zip(totals, sums, strict=True)]
        exact = {total: Fraction(total, self.game.denominator**finest) for total in set(totals)}
        return [exact[total] for total in totals]
