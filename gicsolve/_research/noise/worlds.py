"""A noisy world: a class of 0/1 concepts, the masses of the points, and each point's chance of the label 1."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gicsolve._measures.risk import positive_table, risks
from gicsolve._model.answers import bit_of
from gicsolve._model.arguments import read_number
from gicsolve._model.distances import Distances
from gicsolve._model.errors import InputError, TooLarge, UnsupportedError
from gicsolve._model.exact import INFINITY, Exact, Number
from gicsolve._model.instance import Instance, concept_index
from gicsolve._model.limits import Clock
from gicsolve._model.spelling import option

HALF = Fraction(1, 2)
DEFAULT_MARGIN = Fraction(1, 20)  # under `massed`: no point is flipped at a rate above 1/2 less this
MAX_CELLS = 20_000_000


class NoisyInstance(NamedTuple):
    instance: Instance
    words: str  # a line that says where its noise comes from


def with_noise(
    instance: Instance,
    *,
    target: str | None = None,
    flip: Number | None = None,
    margin: Number | None = None,
    massed: Number | None = None,
    seed: int = 0,
) -> NoisyInstance:
    """Give an instance the noise that these options of `simulate` ask for. With none of them, it keeps its own."""
    if instance.noise is not None and all(value is None for value in (target, flip, margin, massed)):
        return NoisyInstance(instance, "the instance's own noise")
    if flip is not None and (margin is not None or massed is not None):
        raise UnsupportedError(
            f"it sets every point's noise, so it cannot be combined with {option('margin')} or {option('massed')}",
            place=option("flip"),
        )
    table = positive_table(instance)
    concept = len(table) // 2 if target is None else concept_index(instance, target)
    worst = HALF - (DEFAULT_MARGIN if margin is None else read_number(margin, "margin", HALF))
    if massed is not None:
        rates = _massed_rates(instance, concept, read_number(massed, "massed", HALF), worst)
        words = f"noise {massed} massed on the informative points, at rates up to {worst}"
    elif margin is not None:
        generator = Random(seed)
        percentages = [int(generator.random() * 101) for _ in instance.points]  # from 0 to 100
        rates = [worst * percentage / 100 for percentage in percentages]
        rates[_informative_first(instance, concept)[0]] = worst
        words = f"Massart margin {HALF - worst}"
    else:
        rates = [Fraction(0) if flip is None else read_number(flip, "flip", HALF)] * len(instance.points)
        words = f"labels flipped at rate {rates[0]}" if rates[0] else "no noise"
    noise = tuple(1 - rate if label else rate for label, rate in zip(table[concept].tolist(), rates, strict=True))
    return NoisyInstance(replace(instance, noise=noise), f"target {instance.concepts[concept]}, {words}")


def _informative_first(instance: Instance, concept: int) -> list[int]:
    """The points of positive mass, in the order in which they enter DIS(B(concept, r)) as r grows."""
    distances = Distances(instance).to(concept)
    columns = (np.asarray(column.codes) for column in instance.labels)
    differing = (codes != codes[concept] for codes in columns)
    entry = [distances[concepts].min() if concepts.any() else INFINITY for concepts in differing]
    return sorted((point for point, mass in enumerate(instance.masses) if mass), key=entry.__getitem__)


def _massed_rates(instance: Instance, concept: int, total: Fraction, worst: Fraction) -> list[Fraction]:
    """Spend the total noise on the most informative points first, each at a rate of up to `worst`."""
    if total > worst:
        raise InputError(
            f"{total} is more than fits at a rate of {worst} on every point; lower {option('margin')}",
            place=option("massed"),
        )
    rates = [Fraction(0)] * len(instance.points)
    for point in _informative_first(instance, concept):
        rates[point] = min(worst, total / instance.masses[point])
        total -= rates[point] * instance.masses[point]
    return rates


def reserve_worlds(instance: Instance, count: int, clock: Clock) -> None:
    """Refuses worlds that would not fit. They share one table, of which a few copies are made on the way."""
    concepts, points = len(instance.concepts), len(instance.points)
    clock.reserve(4 * concepts * points + count * (16 * concepts + 200 * points), "the noisy labels", refuse=True)


class World:
    """Exact risks for judging a learner, and floats for drawing labels.

    `support` lists the points of positive mass. `table[concept, point]`, `masses` and `noise` cover only those, as do
    `mass` and `eta`, which are the last two in floats. `best` is h*, and `nu` is its risk.
    """

    def __init__(self, instance: Instance):
        if len(instance.concepts) * len(instance.points) > MAX_CELLS:
            raise TooLarge(f"too large for noise; the limit is {MAX_CELLS:,} concepts × points", place=instance.name)
        table = positive_table(instance)
        if instance.noise is None:
            raise UnsupportedError(
                f'this needs noise; give the file a "noise" entry, or name a concept with {option("target")}',
                place=instance.name,
            )
        self.instance = instance
        self.size = len(table)
        self.support = [point for point, mass in enumerate(instance.masses) if mass]
        self.table = np.ascontiguousarray(table[:, self.support])
        self.masses = [instance.masses[point] for point in self.support]
        self.noise = [instance.noise[point] for point in self.support]
        self.mass = np.array(self.masses, np.float64)
        self.eta = np.array(self.noise, np.float64)
        self.risks, self.best, self.nu = risks(instance)

    @cached_property
    def distances(self) -> list[Fraction]:
        """Each concept's distance from h*."""
        distances = Distances(self.instance)
        totals = distances.to(self.best).tolist()
        as_fraction = {total: total * distances.unit for total in set(totals)}  # few differ, and fractions are slow
        return [as_fraction[total] for total in totals]

    @cached_property
    def agreement(self) -> list[Fraction]:
        """Each point's chance of the label that h* gives it."""
        return [
            eta if label else 1 - eta for label, eta in zip(self.table[self.best].tolist(), self.noise, strict=True)
        ]

    @cached_property
    def advantage(self) -> Fraction:
        """The greatest Δ such that every label agrees with h* with probability at least 1/2 + Δ."""
        return min(self.agreement) - HALF

    @cached_property
    def label_prices(self) -> LabelPrices:
        return LabelPrices(self)

    def good(self, epsilon: Fraction) -> list[bool]:
        """Whether each concept's excess risk is at most ε."""
        most = self.nu + epsilon
        return [risk <= most for risk in self.risks]


class LabelPrices:
    """A label has the price of the membership query at its point. A price by target is that for h*."""

    def __init__(self, world: World):
        at = {query.points: query for query in reversed(world.instance.queries) if query.kind == "membership"}
        queries = [at.get((point,)) for point in world.support]
        self.costs: list[Exact] = [query.cost if query else INFINITY for query in queries]
        self._by_label = np.array([self.costs, self.costs], np.float64)
        for place, query in enumerate(queries):
            if query and query.target_costs:
                self._by_label[:, place] = query.target_costs[world.best]
            elif query and query.answer_costs:
                self._by_label[[int(bit_of(name) == 1) for name in query.answers.names], place] = query.answer_costs
        places = {query.name: place for place, query in enumerate(queries) if query}
        self._setups = [
            (float(setup.cost), [places[name] for name in setup.queries if name in places])
            for setup in world.instance.setups
        ]

    def total(self, asked: NDArray[Any], ones: NDArray[Any]) -> NDArray[np.float64]:
        """What each trial paid, from its labels at each point and the 1s among them. A set-up is paid once."""
        total = np.zeros(len(asked))
        for counts, prices in zip((asked - ones, ones), self._by_label, strict=True):
            total += np.multiply(counts, prices, out=np.zeros(counts.shape), where=counts > 0).sum(axis=1)
        for cost, places in self._setups:
            total += cost * asked[:, places].any(axis=1)
        return total
