"""Checks a proof about a game on items, whose queries it never lists.

The argument is in docs/reference/proof-format.md. This also finds the few queries that a saved strategy or result
needs, so that those are checked as on any instance.
"""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import inf
from operator import ge
from typing import Any, NamedTuple

from gicsolve._model.bits import mask_of, members
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.frozen import as_json
from gicsolve._model.instance import Instance
from gicsolve._model.item_instance import ItemInstance, needs_no_list
from gicsolve._model.items import Counts, ItemGame, sum_range
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.saved_strategy import read_strategy
from gicsolve._model.statement import Statement
from gicsolve._model.stop_rules import SameClass

from .fields import (
    Lines,
    Rejected,
    read,
    read_bound,
    read_final_step,
    read_new_number,
    read_numbers,
    read_set,
    read_state,
    require,
    require_numbers,
    whole_numbers,
)
from .position import volume
from .saved import ProofBody
from .strategies import check_strategy
from .verdict import Proved

DEEPEST_COUNT = 200  # queries; past this, counting says nothing of any class that fits in memory


def game_fingerprint(instance: ItemInstance) -> str:
    """Return a digest of the game. It only explains a failure."""
    game = instance.game
    tables = [game.values, game.roles, sorted(game.answer_to.items()), sorted(game.prices.items())]
    parts = [instance.concepts, instance.classes, game.items, game.answer_names, *tables]
    return hashlib.sha256(json.dumps(as_json(parts)).encode()).hexdigest()


def with_queries_of(instance: ItemInstance, strategy: object) -> Instance:
    """Return the ordinary instance with just the queries that a saved strategy asks."""
    questions = (node for node in read_strategy(strategy).nodes if node.query is not None)
    return instance.asking_by_name(name for node in questions for name in (str(node.query), *node.batch))


def check_item_proof(instance: ItemInstance, bare: Problem, lines: Lines, clock: Clock) -> Proved:
    """Read and check the lines up to the conclusion. `bare` is the problem with its goal and errors, and no query."""
    require(needs_no_list(bare.goal), "a proof on items is about the concept or the class")
    require(not bare.is_in_rounds, "a proof on items is not about rounds")
    rules = ItemRules(instance.game, bare, clock)
    steps: dict[int, _Step] = {}
    strategy = None
    body = ProofBody(lines, clock)
    for line in body:
        if "strategy" in line:
            problem = Problem.under_rule(with_queries_of(instance, line["strategy"]), bare.goal, bare.rule)
            strategy = check_strategy(problem.with_errors(bare.errors, bare.repeat), line["strategy"], clock)
        else:
            number = read_new_number(line, "step", steps)
            steps[number] = _check_step(line, rules, steps)
    lower_bound = _lower_bound(body.conclusion, rules, steps)
    upper_bound = strategy.worst_cost if strategy else INFINITY
    require_numbers(body.conclusion, lower_bound=lower_bound, upper_bound=upper_bound)
    return Proved(Statement.about("cost_complexity", bare), lower_bound, upper_bound, strategy)


class _Step(NamedTuple):
    """What a step proves: finishing its state costs at least `bound`."""

    layers: list[int]  # mask j holds the survivors that can bear j more errors
    bound: int
    items: list[int]  # those of its blocks, in order


class _Cut(NamedTuple):
    """An answer that leaves an earlier step's state, once that step's items are renamed."""

    answer: int
    child: _Step
    images: Mapping[int, int]  # of the child's items


def _lower_bound(conclusion: dict[str, Any], rules: ItemRules, steps: Mapping[int, _Step]) -> Exact:
    require(conclusion.keys().isdisjoint(["first", "cap"]), "a proof on items has no first query and no cap")
    if "unsplittable" in conclusion:
        rules.check_unsplittable(read_set(conclusion, "unsplittable", rules.problem))
        return INFINITY
    number = read_final_step(conclusion, steps)
    return Fraction(0) if number is None else steps[number].bound * rules.game.unit


def _check_step(step: dict[str, Any], rules: ItemRules, earlier: Mapping[int, _Step]) -> _Step:
    layers = rules.problem.game.layers(read_state(step, rules.problem))
    bound = read_bound(step)
    require(not rules.problem.rule.is_finished(layers[0]), "the step's set is finished")
    rule = read(step, "rule", str)
    if rule == "count":
        require(rules.has_too_much_volume(layers, bound - 1), "counting does not give the bound")
        return _Step(layers, bound, [])
    require(rule == "items", f"there is no rule {rule!r:.40} for a game on items")

    blocks = [whole_numbers(block, "a block") for block in read(step, "blocks", list, [])]
    cuts = {}
    for cut in read(step, "cuts", list, []):
        number, answer, images = read(cut, "child", int), read(cut, "answer", int), read_numbers(cut, "images")
        require(number in earlier, "a child is not an earlier step")
        require(0 <= answer < len(rules.game.answer_names), "there is no such answer")
        child = earlier[number]
        require(len(images) == len(child.items), "a cut must give an image for each item of its child's blocks")
        cuts[tuple(read_numbers(cut, "roles"))] = _Cut(answer, child, dict(zip(child.items, images, strict=True)))
    rules.check_blocks(layers, blocks)
    rules.check_moves(layers, bound - 1, blocks, cuts)
    return _Step(layers, bound, [item for block in blocks for item in block])


class _Start(NamedTuple):
    """The start of a query: the roles of the first few items of the blocks."""

    roles: tuple[int, ...]  # each choice so far, by its place among the game's roles
    place: int  # of the next item, among those of the blocks
    counts: Counts
    offer: int  # no offer before this one has room for the counts
    unsettled: Mapping[tuple[int, int], int]  # the survivors whose answer is open, by their least and greatest sum
    settled: Mapping[int, int]  # the others, by their answer


class ItemRules:
    """The arguments about one game. Costs are in the game's unit, and a state is its list of layers."""

    def __init__(self, game: ItemGame, problem: Problem, clock: Clock):
        self.game, self.problem, self.clock = game, problem, clock
        self._classes = problem.rule.classes if isinstance(problem.rule, SameClass) else None
        self._concept_with = {values: concept for concept, values in enumerate(game.values)}
        by_range = defaultdict(list)
        by_value: list[dict[int, list[int]]] = [defaultdict(list) for _ in game.items]
        for concept, values in enumerate(game.values):
            by_range[sum_range(values, game.roles)].append(concept)
            for item, value in values:
                by_value[item][value].append(concept)
        # Masks of concepts: by their least and greatest sum; by an item and their value for it; and by an item alone.
        self._ranges = {sums: mask_of(concepts) for sums, concepts in by_range.items()}
        self._holders = [{value: mask_of(concepts) for value, concepts in each.items()} for each in by_value]
        self._any_holders = [sum(each.values()) for each in self._holders]

    def has_too_much_volume(self, layers: Sequence[int], budget: float) -> bool:
        """Berlekamp's bound, for the queries that the budget buys. A class counts as its survivor of most lives."""
        if not self.game.offers:
            return False
        _, cheapest = self.game.offers[0]
        if budget > DEEPEST_COUNT * cheapest:
            return False
        depth, width = int(budget) // cheapest, len(self.game.answer_names)
        return bool(volume(map(self._count_classes, layers), depth, width) > width**depth)

    def _count_classes(self, concepts: int) -> int:
        if self._classes is None:
            return concepts.bit_count()
        return len({self._classes[concept] for concept in members(concepts)})

    def check_blocks(self, layers: Sequence[int], blocks: Sequence[Sequence[int]]) -> None:
        """The blocks must hold every live item, and the items of each must be interchangeable."""
        items = [item for block in blocks for item in block]
        self._check_items(items)
        require(all(blocks) and set(self._live_items(layers[0])) <= set(items), "the blocks leave an item out")
        for first, *others in blocks:
            for other in others:
                is_symmetry = self._embeds({first: other, other: first}, layers, layers)
                require(is_symmetry, f"items {first} and {other} are not interchangeable")

    def _live_items(self, survivors: int) -> list[int]:
        return [item for item, holders in enumerate(self._any_holders) if holders & survivors]

    def _check_items(self, items: Sequence[int]) -> None:
        are_items = all(item < len(self.game.items) for item in items)
        require(are_items and len(set(items)) == len(items), "an item is unknown, or is listed twice")

    def _embeds(self, images: Mapping[int, int], source: Sequence[int], target: Sequence[int]) -> bool:
        """Whether renaming items takes each layer of one state into the other's, and keeps classes apart.

        An item that has no image keeps its name. No two live items may get one name.
        """
        self.clock.check_time()
        renamed = 0
        for item, image in images.items():
            if item != image:
                renamed |= self._any_holders[item]
        moved = {}
        for concept in members(source[0] & renamed):
            values = tuple(sorted([(images.get(item, item), value) for item, value in self.game.values[concept]]))
            if values not in self._concept_with:
                return False
            moved[concept] = self._concept_with[values]
        for own, other in zip(source, target, strict=True):
            layer_image = (own & ~renamed) | mask_of(moved[concept] for concept in members(own & renamed))
            if layer_image & ~other:
                return False
        if self._classes is None:
            return True
        pairs = {(self._classes[h], self._classes[moved.get(h, h)]) for h in members(source[0])}
        return len(pairs) == len({image for _, image in pairs})

    def check_unsplittable(self, concepts: int) -> None:
        """No query may split this unfinished set, which makes the cost infinite."""
        require(not self.problem.rule.is_finished(concepts), "the unsplittable set is finished")
        layers = [concepts] + [0] * self.problem.errors
        blocks: list[list[int]] = []
        for item in self._live_items(concepts):
            alike = (block for block in blocks if self._embeds({item: block[0], block[0]: item}, layers, layers))
            block = next(alike, None)
            if block is None:
                blocks.append([item])
            else:
                block.append(item)
        self.check_moves(layers, inf, blocks, {})

    def check_moves(
        self, layers: Sequence[int], budget: float, blocks: Sequence[Sequence[int]], cuts: Mapping[Counts, _Cut]
    ) -> None:
        """Every query within the budget that splits the survivors must have an answer that is too hard."""
        game, survivors = self.game, layers[0]
        items = [item for block in blocks for item in block]
        block_ends: list[int] = []  # for each place, that of the next block
        for block in blocks:
            block_ends += [len(block_ends) + len(block)] * len(block)
        ranges = {sums: concepts & survivors for sums, concepts in self._ranges.items()}
        unsettled, settled = self._settle(ranges, {})
        stack = [
            _Start(roles=(), place=0, counts=(0,) * len(game.roles), offer=0, unsettled=unsettled, settled=settled)
        ]
        while stack:
            self.clock.step()
            start = stack.pop()
            offer = self._cheapest_offer(start, budget)
            if offer is None:
                continue
            _, price = game.offers[offer]
            if self._fails(start, layers, budget - price, cuts.get(start.roles)):
                continue
            if start.unsettled:
                stack += self._longer_starts(start._replace(offer=offer), items, block_ends)
            elif len(start.settled) > 1:
                fault = f"no answer is shown to be too hard for the queries that start with the roles {[*start.roles]}"
                raise Rejected("some query splits the set" if budget == inf else fault)

    def _cheapest_offer(self, start: _Start, budget: float) -> int | None:
        """Return the first offer that has room for the start's counts, if that is within the budget."""
        offers = self.game.offers
        for offer in range(start.offer, len(offers)):
            counts, price = offers[offer]
            if price > budget:
                break
            if all(map(ge, counts, start.counts)):
                return offer
        return None

    def _fails(self, start: _Start, layers: Sequence[int], left: float, cut: _Cut | None) -> bool:
        """Whether each query that starts like this has an answer that is too hard for what is left of the budget."""

        def after(answer: int) -> list[int]:
            true_of = start.settled.get(answer, 0)
            return [layer & true_of | above for layer, above in zip(layers, [*layers[1:], 0], strict=True)]

        if cut is not None:
            self._check_items(list(cut.images.values()))
            require(cut.images and cut.child.bound > left, "a cut's child has no blocks, or too low a bound")
            require(self._embeds(cut.images, cut.child.layers, after(cut.answer)), "a cut's answer lacks its child")
            return True
        return any(self.has_too_much_volume(after(answer), left) for answer in range(len(self.game.answer_names)))

    def _longer_starts(self, start: _Start, items: Sequence[int], block_ends: Sequence[int]) -> Iterator[_Start]:
        """Yield the start with each role that its next item may take. The last role goes to the rest of the block."""
        unsettled = sum(start.unsettled.values())
        place = start.place
        while not self._any_holders[items[place]] & unsettled:
            place += 1
        continues_block = start.place > 0 and block_ends[start.place - 1] == block_ends[place]
        last_role = len(self.game.roles) - 1
        for role in range(start.roles[-1] if continues_block else 0, last_role + 1):
            end = block_ends[place] if role == last_role else place + 1
            ranges = start.unsettled
            for item in items[place:end]:
                ranges = self._with_role(ranges, item, self.game.roles[role])
            counts = list(start.counts)
            counts[role] += end - place
            yield _Start((*start.roles, role), end, tuple(counts), start.offer, *self._settle(ranges, start.settled))

    def _with_role(self, ranges: Mapping[tuple[int, int], int], item: int, role: int) -> dict[tuple[int, int], int]:
        """Return the survivors by the least and the greatest sum that they can have once an item has its role."""
        narrowed: dict[tuple[int, int], int] = defaultdict(int)
        for (low, high), concepts in ranges.items():
            narrowed[low, high] |= concepts & ~self._any_holders[item]
            for value, holders in self._holders[item].items():
                if concepts & holders:
                    least, most = sum_range(((item, value),), self.game.roles)
                    narrowed[low + value * role - least, high + value * role - most] |= concepts & holders
        return narrowed

    def _settle(
        self, ranges: Mapping[tuple[int, int], int], settled_before: Mapping[int, int]
    ) -> tuple[dict[tuple[int, int], int], dict[int, int]]:
        """Return the survivors whose range has several answers, and by answer all those whose range has one."""
        game = self.game
        unsettled, settled = {}, dict(settled_before)
        for (low, high), concepts in ranges.items():
            if not concepts:
                continue
            if game.stretches[low - game.least_sum] == game.stretches[high - game.least_sum]:
                answer = game.answer_to[low]
                settled[answer] = settled.get(answer, 0) | concepts
            else:
                unsettled[low, high] = concepts
        return unsettled, settled
