"""The rules between learner and teacher, in integers: what an answer costs, and what state it leads to.

A state is a row of bits, in which more bits never make it easier:

    the survivors | for j = 1, ..., errors: those that can bear j more | the set-ups unpaid | the queries asked

At plain prices only the first part is there, so a state is a concept mask. A query counts as asked only where that
matters: if it has extras by target, or if errors are allowed and repeats are not.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cache, cached_property
from heapq import nsmallest
from itertools import chain, count, islice
from typing import NamedTuple

from .answers import Answers
from .bits import members
from .exact import scale_to_integers
from .instance import Instance, game_setups
from .queries import Query, Setup

MOST_STATES_REMEMBERED = 200_000  # by `can_keep`, which forgets them rather than fill the memory


class Branch(NamedTuple):
    answer: int
    price: int
    state: int


class Game:
    """Every price is a whole number of `unit`.

    Each query has a *base cost*: a strategy that is within a budget is still within it if every query costs just that.
    An answer costs the base, its *extra by answer* (which may be negative), and the query's set-ups that are unpaid.
    Under prices by target, what a concept pays above the base is its *extra by target*. The learner does not see it,
    so these add up to the concept's *debt*, which is settled at the leaf.

    Where queries are asked in batches, each batch costs `round_cost` besides.
    """

    def __init__(
        self,
        instance: Instance,
        is_finished: Callable[[int], bool],
        errors: int = 0,
        repeat: bool = False,
        round_cost: Fraction = Fraction(0),
    ):
        self.queries, self.errors, self.repeat = instance.queries, errors, repeat
        self.size = len(instance.concepts)
        self.everything = (1 << self.size) - 1
        self.setups: list[Setup] = []  # those that cost something, and have a query that can be asked
        self.setups_of: dict[int, int] = {}  # for a query, the mask of its set-ups
        for setup in game_setups(instance, instance.setups):
            needing = [instance._query_indices[name] for name in setup.queries if name in instance._query_indices]
            if setup.cost and needing:
                self.setups_of |= {query: self.setups_of.get(query, 0) | 1 << len(self.setups) for query in needing}
                self.setups.append(setup)
        self._read_prices(is_finished, round_cost)
        self.asks_once = bool(errors) and not repeat
        self.is_plain = not (self.answer_extras or self.target_extras or self.setups or errors)
        self._unpaid_at = self.size * (errors + 1)
        self._asked_at = self._unpaid_at + len(self.setups)
        self.start = (1 << self._asked_at) - 1

    def _read_prices(self, is_finished: Callable[[int], bool], round_cost: Fraction) -> None:
        """Find the unit, and write each price as a base cost and extras.

        Thousands of queries may share one list of prices. So each list is worked on once, and is known by its `id`.
        """
        own_lists = [query.answer_costs or query.target_costs or () for query in self.queries]
        distinct_lists = {id(own): own for own in own_lists if own}
        # A query that has a list does not pay its `cost`, so that has no say in the unit.
        costs = [own[0] if own else query.cost for query, own in zip(self.queries, own_lists, strict=True)]
        setup_costs = [setup.cost for setup in self.setups]
        scaled, self.unit = scale_to_integers(chain(costs, setup_costs, [round_cost], *distinct_lists.values()))
        in_order = iter(scaled)
        self.base_costs = list(islice(in_order, len(costs)))
        self.setup_costs = list(islice(in_order, len(setup_costs)))
        self.round_cost = next(in_order)
        scaled_lists = {key: list(islice(in_order, len(own))) for key, own in distinct_lists.items()}
        cheapest = {key: nsmallest(2, zip(prices, count())) for key, prices in scaled_lists.items()}

        @cache
        def extras_over(key: int, base: int) -> tuple[int, ...]:
            return tuple(price - base for price in scaled_lists[key])

        self.answer_extras: dict[int, tuple[int, ...]] = {}  # for a query, one per answer
        self.target_extras: dict[int, tuple[int, ...]] = {}  # for a query, one per concept
        for index, own in enumerate(own_lists):
            if not own:
                continue
            query = self.queries[index]
            self.base_costs[index] = self._base_cost(query, cheapest[id(own)], is_finished)
            extras = extras_over(id(own), self.base_costs[index])
            if any(extras):
                by_query = self.answer_extras if query.answer_costs else self.target_extras
                by_query[index] = extras

    def _base_cost(self, query: Query, cheapest: list[tuple[int, int]], is_finished: Callable[[int], bool]) -> int:
        """Return the lowest price. `cheapest` has the two lowest, each with its answer.

        An answer that ends the game is passed over, as whoever asks must be able to pay for another.
        """
        least, answer = cheapest[0]
        if query.answer_costs and not self.errors and is_finished(query.answers.mask(answer)):
            return cheapest[-1][0]
        return least

    def price(self, query: int, answer: int) -> int:
        """The price of an answer, without set-ups and extras by target."""
        return self.base_costs[query] + (self.answer_extras[query][answer] if query in self.answer_extras else 0)

    def setup_cost(self, setups: int) -> int:
        """The price of the set-ups in this mask."""
        return sum(self.setup_costs[setup] for setup in members(setups))

    def setups_for(self, queries: Iterable[int]) -> int:
        """The mask of the set-ups that these queries need."""
        setups = 0
        for query in queries:
            setups |= self.setups_of.get(query, 0)
        return setups

    def certificate_cost(self, answers: dict[int, int]) -> int:
        """The price of these answers to these queries, with the set-ups that they need."""
        for_answers = sum(self.price(query, answer) for query, answer in answers.items())
        return for_answers + self.setup_cost(self.setups_for(answers))

    @cached_property
    def sure_prices(self) -> list[int]:
        """What the teacher can make each move cost. A move has two answers, so this is the second lowest price."""
        return self._plus_extra(self.answer_extras, lambda extras: max(nsmallest(2, extras)))

    @cached_property
    def costliest_prices(self) -> list[int]:
        """What each query can cost at most, without set-ups."""
        return self._plus_extra(self.answer_extras | self.target_extras, max)

    def _plus_extra(self, by_query: Mapping[int, Sequence[int]], pick: Callable[[Sequence[int]], int]) -> list[int]:
        """Return each query's base cost, plus the one of its extras that `pick` chooses."""
        distinct = {id(extras): extras for extras in by_query.values()}
        picked = {key: pick(extras) for key, extras in distinct.items()}
        prices = list(self.base_costs)
        for query, extras in by_query.items():
            prices[query] += picked[id(extras)]
        return prices

    @property
    def strategies_bound_gic(self) -> bool:
        """Whether GIC ≤ CC. It can fail if an oracle may give a costly answer that a strategy has already ruled out."""
        return self.sure_prices == self.costliest_prices

    @property
    def ceiling(self) -> int:
        """No strategy need cost more."""
        for_queries = sum(self.costliest_prices) * (self.size * self.errors + 1 if self.repeat else 1)
        return for_queries + sum(self.setup_costs) + self.round_cost * len(self.queries)

    def repriced(self, convert: Callable[[int], int], unit: Fraction) -> Game:
        """Return the game with each price converted to a new unit, by a function that never falls."""

        def converted(extras_by_query: dict[int, tuple[int, ...]]) -> dict[int, tuple[int, ...]]:
            bases = self.base_costs
            return {
                query: tuple(convert(bases[query] + extra) - convert(bases[query]) for extra in extras)
                for query, extras in extras_by_query.items()
            }

        other = self._copy()
        other.unit = unit
        other.base_costs = [convert(price) for price in self.base_costs]
        other.setup_costs = [convert(price) for price in self.setup_costs]
        other.round_cost = convert(self.round_cost)
        other.answer_extras = converted(self.answer_extras)
        other.target_extras = converted(self.target_extras)
        return other

    def at_costliest_answers(self) -> Game:
        """Return the game in which each query costs what its costliest answer does. It has no prices by target."""
        assert not self.target_extras
        other = self._copy()
        other.base_costs, other.answer_extras = self.costliest_prices, {}
        other.is_plain = not (self.setups or self.errors)
        return other

    def _copy(self) -> Game:
        """Return a copy that has worked nothing out yet, so that its prices may be changed."""
        other = copy(self)
        for name in vars(self):
            if isinstance(getattr(Game, name, None), cached_property):
                delattr(other, name)
        return other

    def layers(self, state: int) -> list[int]:
        """Mask j holds the survivors that can bear j more errors."""
        return [state >> self.size * spare & self.everything for spare in range(self.errors + 1)]

    def unpaid(self, state: int) -> int:
        """The mask of the set-ups that are still to be paid."""
        return state >> self._unpaid_at & (1 << len(self.setups)) - 1

    def asked(self, state: int) -> int:
        """The mask of the queries that count as asked."""
        return state >> self._asked_at

    def state_of(self, layers: Sequence[int], unpaid: int = 0, asked: int = 0) -> int:
        survivors = sum(layer << self.size * spare for spare, layer in enumerate(layers))
        return survivors | unpaid << self._unpaid_at | asked << self._asked_at

    def debt(self, state: int, concept: int) -> int:
        """What the queries asked so far cost this concept beyond their base costs."""
        if not self.target_extras:
            return 0
        return sum(self.target_extras[query][concept] for query in members(self.asked(state)))

    def greatest_debt(self, state: int) -> int:
        return max(self.debt(state, h) for h in members(state & self.everything)) if self.target_extras else 0

    def branches(self, state: int, query: int) -> list[Branch]:
        """The answers that can occur."""
        masks = self.queries[query].answers.masks
        if self.is_plain:
            return [
                Branch(answer, self.base_costs[query], part)
                for answer, mask in enumerate(masks)
                if (part := state & mask)
            ]
        setup_cost = self.setup_cost(self.unpaid(state) & self.setups_of.get(query, 0))
        after = self._outcomes(state, query, masks)
        return [
            Branch(answer, self.price(query, answer) + setup_cost, each)
            for answer, each in enumerate(after)
            if each & self.everything
        ]

    def after(self, state: int, query: int, fitting: int) -> int:
        """The state after a query, if `fitting` is the mask of the concepts that agree with what was answered."""
        return self._outcomes(state, query, [fitting])[0]

    def _outcomes(self, state: int, query: int, masks: Sequence[int]) -> list[int]:
        asked = self.asked(state)
        if self.remembers(query):
            asked |= 1 << query
        unpaid = self.unpaid(state) & ~self.setups_of.get(query, 0)
        # A concept that is excluded can bear one error fewer, so each layer keeps at least the one above it.
        kept = self.state_of(self.layers(state)[1:], unpaid, asked)
        if self.errors:
            masks = [self.state_of([mask] * (self.errors + 1)) for mask in masks]
        return [kept | state & mask for mask in masks]

    def remembers(self, query: int) -> bool:
        """Whether the state records that this query was asked."""
        return self.asks_once or query in self.target_extras

    def is_move(self, state: int, query: int) -> bool:
        """Whether a query may be asked, and has no answer that holds all the survivors. No other query helps."""
        survivors = state & self.everything
        if self.asks_once and self.asked(state) >> query & 1:
            return False
        return survivors not in map(survivors.__and__, self.queries[query].answers.masks)

    def moves(self, state: int) -> Iterator[tuple[int, list[Branch]]]:
        """Yield each query that is a move, with its branches."""
        for query in range(len(self.queries)):
            if self.is_move(state, query):
                yield query, self.branches(state, query)

    def can_keep(self, concepts: int, step: Callable[[], None]) -> bool:
        """Whether the teacher can keep all these concepts alive, whatever is asked. A search calls `step` often."""
        if not self.asks_once:  # then each query needs an answer that holds them all
            any_concept = concepts.bit_length() - 1

            def holds_all(answers: Answers) -> bool:
                return any(not concepts & ~answers.mask(answer) for answer in answers.of(any_concept))

            return all(holds_all(query.answers) for query in self.queries)
        # A depth-first search for one answer to each query that leaves them all alive.
        stack = [(0, self.state_of([concepts] * (self.errors + 1)))]
        tried: set[tuple[int, int]] = set()
        while stack:
            step()
            query, state = stack.pop()
            if query == len(self.queries):
                return True
            if len(tried) >= MOST_STATES_REMEMBERED:
                tried.clear()
            after = {branch.state & self.start for branch in self.branches(state, query)}
            for each in sorted(after, key=int.bit_count):  # the one that can bear most errors is tried first
                if each & self.everything == concepts and (query + 1, each) not in tried:
                    tried.add((query + 1, each))
                    stack.append((query + 1, each))
        return False
