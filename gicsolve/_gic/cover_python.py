"""The certificate search in Python, for when there is no kernel or the costs do not fit a machine word.

Each node is one of the checker's oracle rule, so a search that finds no cover has made the proof that there is none.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from gicsolve._model.bits import mask_of, members
from gicsolve._model.errors import InternalError
from gicsolve._model.stop_rules import AtMost, SharedOutput

from .cover import Cover

RATE_BITS = 64  # after the binary point, of a cost per element; it only orders the sets


class PythonCover(Cover):
    """A branch-and-bound search for a cover. Its techniques have the names of the kernel's."""

    def within(self, limit: int, offered: Sequence[int]) -> list[int] | None:
        self.clock.step()
        if not self.recording:  # these shortcuts leave no proof
            if not self.rule.is_finished(self.left_by(offered)):
                return None
            if "greedy_cover" not in self.without:
                chosen = self._greedy(offered)
                if self.price(chosen) <= limit:
                    return chosen
        return self.search(limit, offered) if limit >= 0 else None

    def search(self, limit: int, offered: Sequence[int]) -> list[int] | None:
        """Search depth first. A cover must cut any unfinished set, so a node branches on the sets that cut one."""
        nodes = bytearray()
        pending = [(self.alive, list(offered), list[int]())]
        while pending:
            self.clock.step()
            alive, allowed, chosen = pending.pop()
            money = limit - self.price(chosen)  # what is left to spend; only a set-up can take it below 0
            if money >= 0 and self.rule.is_finished(alive):
                return self.trim(chosen)
            gains = self._gains(alive, (index for index in allowed if self.costs[index] <= money))
            node = self._examine(alive, gains, money) if money >= 0 else {}
            if self.recording:
                nodes += json.dumps(node, separators=(",", ":")).encode() + b","
                self.clock.check_memory(len(nodes))
            branches = []
            for index in node.get("by", ()):
                del gains[index]  # this branch tries every cover with that set, so the later ones go without it
                branches.append((alive & self.keeps[index], list(gains), [*chosen, index]))
            pending += reversed(branches)
        self.refutation = b"[%b]" % bytes(nodes[:-1])
        return None

    def _greedy(self, offered: Sequence[int]) -> list[int]:
        """Takes the set that removes most per unit of cost, until done. The offered sets must hold a cover."""
        alive = self.alive
        chosen = []
        while not self.rule.is_finished(alive):
            self.clock.step()
            chosen.append(self._by_rate(self._gains(alive, offered))[0])
            alive &= self.keeps[chosen[-1]]
        return self.trim(chosen)

    def trim(self, chosen: Sequence[int]) -> list[int]:
        """Drops the sets that the others make needless."""
        after = [-1]  # for each set, from the last, what all the later ones keep
        for index in reversed(chosen[1:]):
            after.append(after[-1] & self.keeps[index])
        alive = self.alive
        needed = []
        for index in chosen:
            if not self.rule.is_finished(alive & after.pop()):
                needed.append(index)
                alive &= self.keeps[index]
        return needed

    def _gains(self, alive: int, offered: Iterable[int]) -> dict[int, int]:
        """For each offered set that removes any element, how many it removes."""
        removed = ((index, (alive & ~self.keeps[index]).bit_count()) for index in offered)
        return {index: gain for index, gain in removed if gain}

    def _by_rate(self, gains: dict[int, int]) -> list[int]:
        """The sets in rising order of cost per element removed, which is taken in fixed point for speed."""
        return sorted(gains, key=lambda index: (self.costs[index] << RATE_BITS) // gains[index])

    def _examine(self, alive: int, gains: dict[int, int], money: int) -> dict[str, Any]:
        """The proof's node: a bound that refutes it; or else an unfinished set, and the sets that cut it."""
        order = self._by_rate(gains)
        if isinstance(self.rule, AtMost) and "gains" not in self.without:
            need = alive.bit_count() - self.rule.survivors
            cheapest = min(map(self.costs.__getitem__, gains), default=1)
            # The money buys only so many sets, and even the best of them remove too few.
            if cheapest and sum(sorted(gains.values(), reverse=True)[: money // cheapest]) < need:
                return {}
            if rate := self._rate(order, gains, money, need):
                return {"rate": rate}
        tiers = self._tiers(alive, order)
        if "packing" not in self.without and self.rule.is_finished(tiers[0]):
            weights = self._packing(tiers, order, money)
            if weights:
                return {"weights": [number for pair in weights.items() for number in pair]}
        cut = self._cut(tiers)
        return {"cut": list(members(cut)), "by": [index for index in order if cut & ~self.keeps[index]]}

    def _tiers(self, alive: int, queries: list[int]) -> list[int]:
        """The concepts alive, grouped by how many of the queries remove them. The first group is removed by none."""
        digits = [0] * len(queries).bit_length()  # bit h of digits[d] is binary digit d of h's count
        for query in queries:
            carry = alive & ~self.keeps[query]
            place = 0
            while carry:
                digit = digits[place]
                digits[place] = digit ^ carry
                carry &= digit
                place += 1
        tiers = [alive]
        for digit in reversed(digits):
            first, *others = (half for tier in tiers for half in (tier & ~digit, tier & digit))
            tiers = [first, *filter(None, others)]
        return tiers

    def _cut(self, tiers: list[int]) -> int:
        """A least unfinished set, among the concepts that fewest queries remove, so that it gives few branches."""
        rarest = (h for tier in tiers for h in members(tier))
        if isinstance(self.rule, AtMost):
            return mask_of(islice(rarest, self.rule.survivors + 1))
        if isinstance(self.rule, SharedOutput):
            return mask_of(self.rule.unfinished_subset(rarest))
        earlier = 0
        for h in rarest:
            if rivals := self.rule.rivals(h) & earlier:
                rarest_rival = next(g for tier in tiers for g in members(tier & rivals))
                return mask_of((h, rarest_rival))
            earlier |= 1 << h
        raise InternalError("a finished set was searched")

    def _rate(self, order: list[int], gains: dict[int, int], money: int, need: int) -> list[int] | None:
        """The bound of the fractional knapsack: a rate of removal per cost that shows the money to remove too few.

        At any rate, a cover removes at most the rate times the money, plus what each set removes beyond that rate.
        The best rate is that of the set at which the money runs out. It is given as a gain and a cost.
        """
        left = money
        for query in order:
            left -= self.costs[query]
            if left < 0:
                top, bottom = gains[query], self.costs[query]
                beyond = sum(max(0, gain * bottom - top * self.costs[other]) for other, gain in gains.items())
                return [top, bottom] if top * money + beyond < need * bottom else None
        return None

    def _packing(self, tiers: list[int], order: list[int], money: int) -> dict[int, int] | None:
        """Weights on concepts that show the money to be too little, or None.

        No query removes more weight than it costs, so a cover costs at least the weight that it must remove. The
        concepts that fewest queries remove are loaded first, with all that those queries can still bear.
        """
        if isinstance(self.rule, AtMost):
            loadable = -1
            spared = self.rule.survivors - tiers[0].bit_count()  # so many of the loaded concepts may survive
        else:
            loadable = 0  # only the rivals of a concept that nothing removes are sure to have to go
            spared = 0
            for h in members(tiers[0]):
                loadable |= self.rule.rivals(h)
        slack = {query: self.costs[query] for query in order}
        weights = {}
        for tier in tiers[1:]:
            while tier & loadable:
                concept = next(members(tier & loadable))
                removers = [query for query in order if not (self.keeps[query] >> concept) & 1]
                weights[concept] = min(map(slack.__getitem__, removers))
                for query in removers:
                    slack[query] -= weights[concept]
                    if not slack[query]:
                        loadable &= self.keeps[query]
        return weights if sum(sorted(weights.values(), reverse=True)[spared:]) > money else None
