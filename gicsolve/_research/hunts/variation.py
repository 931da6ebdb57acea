"""What a hunt varies beside the class: prices, set-ups and priors, all in small whole numbers.

The choices are closed under relabelling, so every choice on one class of each orbit covers every priced class.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations, product
from math import comb
from typing import NamedTuple

from gicsolve._model.arguments import read_count
from gicsolve._model.errors import InputError, UnsupportedError, unknown_name
from gicsolve._model.spelling import option
from gicsolve._research.arguments import as_list
from gicsolve._research.small_classes import Relabellings, SmallClass

KINDS = ("prices", "answer-prices", "setups", "priors")
DEFAULT_MOST_PRICE = 4
HIGHEST_MOST_PRICE = 1000


class Variation(NamedTuple):
    """The `kinds` of number that vary. A plain price is from 1 to `most`, and the others are from 0."""

    kinds: tuple[str, ...] = ()
    most: int = DEFAULT_MOST_PRICE

    def about_how_many(self, points: int, most_concepts: int, group: Relabellings) -> int:
        """Estimate how many priced classes `every` would list. It is a lower bound, and close if they are many."""
        values = self.most + 1
        count = 0
        for size in range(1, min(most_concepts, 2**points) + 1):
            orbits = math.ceil(Fraction(comb(2**points, size), group.how_many(points)))
            priors = values**size - 1 if "priors" in self.kinds else 1
            count += orbits * priors
        if "answer-prices" in self.kinds:
            count *= (values**2 - 1) ** points
        elif "prices" in self.kinds:
            count *= self.most**points
        if "setups" in self.kinds:
            count *= values ** len(_groups(points))
        return count

    def every(self, small: SmallClass) -> Iterator[SmallClass]:
        """Yield the class under every choice of what varies. A hunt file's keys depend on this order."""
        for prices in self._every_prices(small.points):
            for setups in self._every_setups(small.points):
                for priors in self._every_priors(len(small.concepts)):
                    yield small._replace(prices=prices, setups=setups, priors=priors)

    def _every_prices(self, points: int) -> Iterable[tuple[tuple[int, int], ...]]:
        values = range(self.most + 1)
        if "answer-prices" in self.kinds:
            return product([(no, yes) for no, yes in product(values, values) if no or yes], repeat=points)
        if "prices" in self.kinds:
            return product([(price, price) for price in values[1:]], repeat=points)
        return [()]

    def _every_setups(self, points: int) -> Iterator[tuple[tuple[tuple[int, ...], int], ...]]:
        groups = _groups(points) if "setups" in self.kinds else []
        for costs in product(range(self.most + 1), repeat=len(groups)):
            yield tuple((group, cost) for group, cost in zip(groups, costs, strict=True) if cost)

    def _every_priors(self, concepts: int) -> Iterable[tuple[int, ...]]:
        if "priors" not in self.kinds:
            return [()]
        return filter(any, product(range(self.most + 1), repeat=concepts))

    def draw(self, rng: random.Random, points: int) -> SmallClass:
        """Prices and set-ups for a class that has no concepts yet. Few different prices keep more of its symmetry."""
        small = SmallClass(points, ())
        if {"prices", "answer-prices"}.intersection(self.kinds):
            choices = [self._price(rng) for _ in range(rng.choice((1, 1, 2, points)))]
            small = small._replace(prices=tuple(rng.choices(choices, k=points)))
        if "setups" in self.kinds:
            for _ in range(rng.randrange(points) + 1):
                small = self._nudge_setups(rng, small)
        return small

    def with_concepts(self, rng: random.Random, small: SmallClass, concepts: Iterable[int]) -> SmallClass:
        """The same prices on other concepts. Those that stay keep their priors, and the new ones draw theirs."""
        kept = tuple(sorted(concepts))
        if "priors" not in self.kinds:
            return small._replace(concepts=kept)
        weights = dict(zip(small.concepts, small.priors, strict=True))
        priors = tuple(weights[each] if each in weights else rng.randint(0, self.most) for each in kept)
        return small._replace(concepts=kept, priors=priors)

    def nudge(self, rng: random.Random, small: SmallClass) -> SmallClass:
        """One price, set-up or prior drawn afresh. A price may change at all the points that share it."""
        kind = rng.choice(self.kinds)
        if kind == "setups":
            return self._nudge_setups(rng, small)
        if kind == "priors":
            return _with_entry(small, "priors", rng.randrange(len(small.priors)), rng.randint(0, self.most))
        place = rng.randrange(small.points)
        price = self._price(rng)
        if rng.random() < 0.5:
            return _with_entry(small, "prices", place, price)
        return small._replace(prices=tuple(price if old == small.prices[place] else old for old in small.prices))

    def simpler(self, small: SmallClass) -> Iterator[SmallClass]:
        """The class with one number at its least, or 1 lower."""
        for place, (no, yes) in enumerate(small.prices):
            lower = [(1, 1), (no - 1, yes - 1)]
            if "answer-prices" in self.kinds:
                lower += [(no - 1, yes), (no, yes - 1)]
            pairs = (pair for pair in lower if min(pair) >= 0 and 0 < sum(pair) < no + yes)
            yield from (_with_entry(small, "prices", place, pair) for pair in pairs)
        for place, (group, cost) in enumerate(small.setups):
            yield small._replace(setups=small.setups[:place] + small.setups[place + 1 :])
            if cost > 1:
                yield _with_entry(small, "setups", place, (group, cost - 1))
        for place, weight in enumerate(small.priors):
            yield from (_with_entry(small, "priors", place, lower) for lower in (0, weight - 1) if weight)

    def _price(self, rng: random.Random) -> tuple[int, int]:
        """Draw the prices of the labels 0 and 1 at one point."""
        price = rng.randint(1, self.most)
        if "answer-prices" not in self.kinds:
            return price, price
        other = rng.choice((0, 1, rng.randint(0, self.most)))  # extremes are often lopsided
        return (price, other) if rng.random() < 0.5 else (other, price)

    def _nudge_setups(self, rng: random.Random, small: SmallClass) -> SmallClass:
        """Add a set-up; or take one and drop it, price it afresh, or move a point in or out."""
        setups = dict(small.setups)
        members = set(rng.sample(range(small.points), rng.randint(1, small.points)))
        cost = rng.randint(1, self.most)
        change = rng.choice(("add", "drop", "price", "move")) if setups else "add"
        if change != "add":
            group, old_cost = rng.choice(small.setups)
            del setups[group]
            members = set() if change == "drop" else set(group)
            if change == "move":
                members ^= {rng.randrange(small.points)}
                cost = old_cost
        if len(members) > 1:
            setups[tuple(sorted(members))] = cost
        return small._replace(setups=tuple(sorted(setups.items())))


def _groups(points: int) -> list[tuple[int, ...]]:
    """The sets of points that may share a set-up. One on a single point would only be a price."""
    return sorted(group for size in range(2, points + 1) for group in combinations(range(points), size))


def _with_entry(small: SmallClass, field: str, place: int, value: object) -> SmallClass:
    """The class with one entry of its prices, set-ups or priors replaced."""
    old = getattr(small, field)
    return small._replace(**{field: (*old[:place], value, *old[place + 1 :])})  # type: ignore[arg-type]


def read_variation(vary: str | Iterable[str], most: int | None) -> Variation:
    """Read a hunt's options `vary` and `most_price`."""
    given = as_list(vary)
    if not all(isinstance(text, str) for text in given):
        raise InputError(f"expected names such as 'prices', found {vary!r:.60}", place=option("vary"))
    names = {name.strip().replace("_", "-") for text in given for name in text.split(",")}
    for name in sorted(names.difference(KINDS)):
        raise unknown_name("thing to vary", name, KINDS, option("vary"))
    if most is not None and not names:
        raise UnsupportedError(f"it needs {option('vary')}", place=option("most_price"))
    most = DEFAULT_MOST_PRICE if most is None else read_count(most, "most_price", 1, HIGHEST_MOST_PRICE)
    return Variation(tuple(kind for kind in KINDS if kind in names), most)
