"""The search for the hardest oracle: propose one that holds no known certificate, then look for a cheap one in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np

from gicsolve._model.limits import Clock
from gicsolve._model.price_kinds import check_prices
from gicsolve._model.problem import Problem

from .cover import Bracket
from .cover_engines import certificate_cover, put_answer
from .cpsat_models import CpsatProposer
from .sat import SatProposer

Certificate: TypeAlias = tuple[tuple[int, int], ...]  # queries, each with its answer
Choices: TypeAlias = Sequence[Sequence[int]]  # for each query, the answers that an oracle may pick
FEW_QUERIES = 12  # the fewest among which a certificate is first sought
MANY_QUERIES = 64  # from which their number doubles after each failure, and no longer grows by a quarter


class Proposer(Protocol):
    """The outer problem: it proposes oracles that contain none of the certificates forbidden so far."""

    def forbid(self, certificate: Iterable[tuple[int, int]]) -> None: ...
    def propose(self) -> Mapping[int, int] | None: ...


@dataclass
class Hardest:
    """An oracle, with what is known of its cheapest certificate. `bracket` is None if it has no certificate."""

    oracle: list[int]
    bracket: Bracket | None


def hardest_answers(problem: Problem, query: int) -> list[int]:
    """The answers that lie in no other which is as costly, largest first.

    A certificate stays one, and gets no costlier, when an answer gives way to a cheaper one inside it.
    """
    answers = problem.queries[query].answers
    prices = problem.game.answer_extras.get(query, [0] * len(answers.names))
    if answers.codes is not None:
        sizes = np.bincount(answers.codes, minlength=len(prices)).tolist()
        occurring = sorted((answer for answer, size in enumerate(sizes) if size), key=lambda answer: -sizes[answer])
        costliest = max(prices)
        if all(prices[answer] < costliest for answer in occurring):
            occurring.append(prices.index(costliest))  # an empty answer lies in all the others, but none is as costly
        return occurring
    masks = answers.masks
    hardest: list[int] = []
    for answer in sorted(range(len(masks)), key=lambda answer: (-masks[answer].bit_count(), -prices[answer])):
        if all(masks[answer] & ~masks[other] or prices[answer] > prices[other] for other in hardest):
            hardest.append(answer)
    return hardest


class OracleSearch:
    """The greatest cost of a cheapest certificate, over the oracles met so far. Costs are the problem's scaled ones.

    No oracle met needs more than `cost` unless a limit cut its search short, and `hardest` needs that much.
    `certificates` are those that the outer loop found. Once `rounds(self.choices)` has ended, every oracle that
    picks from `choices` contains one of them, and every other answer lies inside one of `choices` that is as costly.
    """

    focus = True  # whether the most used queries are tried first; tests switch it off

    def __init__(self, problem: Problem, clock: Clock, engine: str = "search"):
        check_prices(problem.instance, "gic")
        self.problem = problem
        self.clock = clock
        self.engine = engine
        self.choices = [hardest_answers(problem, query) for query in range(len(problem.queries))]
        self.cover = certificate_cover(problem, clock, engine)
        self.oracle = [-1] * len(problem.queries)
        self.hardest: Hardest | None = None
        self.certificates: list[Certificate] = []
        self.least_cost = 0  # oracles that need no more than this are of no interest
        self.rises = True  # if not, an oracle that needs more than `cost` counts as having no certificate
        self._order = list(range(len(problem.queries)))  # those that certificates have used come first
        self._uses = [0] * len(problem.queries)  # by certificates
        self._longest = 0  # the most queries in a certificate

    @property
    def cost(self) -> int:
        """The lower bound on GIC so far."""
        if self.hardest is None or self.hardest.bracket is None:
            return self.least_cost
        return max(self.least_cost, self.hardest.bracket.lower_bound)

    @property
    def infinite(self) -> bool:
        """Whether an oracle with no certificate has been met."""
        return self.hardest is not None and self.hardest.bracket is None

    def choices_of(self, concept: int) -> list[list[int]]:
        """The choices that agree with a concept."""
        choices = []
        for query, hardest in zip(self.problem.queries, self.choices, strict=True):
            if query.answers.codes is not None:
                choices.append(query.answers.of(concept))
            else:
                choices.append([answer for answer in hardest if query.answers.masks[answer] >> concept & 1])
        return choices

    def adopt(self, answers: Iterable[tuple[int, int]]) -> None:
        """Changes the current oracle's answers to these queries."""
        for query, answer in answers:
            if self.oracle[query] != answer:
                self.oracle[query] = answer
                put_answer(self.cover, self.problem, query, answer)

    def certify(self) -> list[int] | None:
        """A certificate of the current oracle within `cost`, which rises if it must. None if the oracle has none."""
        lower_bound = 0
        if self.hardest is not None or self.least_cost or not self.rises:
            chosen = self._focused()
            if chosen is not None or not self.rises:
                return chosen
            lower_bound = self.cost + 1
        bracket = self.cover.bracket(lower_bound)
        self.hardest = Hardest(list(self.oracle), bracket)
        if bracket is None:
            return None
        self.cover.narrow(bracket)
        return bracket.chosen

    def find(self, order: list[int], width: int) -> list[int] | None:
        """A certificate of the current oracle within `cost`, sought among ever more of the queries in this order."""
        while True:
            chosen = self.cover.within(self.cost, order[:width])
            if chosen is not None or width >= len(order):
                return chosen
            width += width // 4 if width < MANY_QUERIES else width

    def rounds(self, choices: Choices) -> Iterator[None]:
        """Meets all the oracles that pick from `choices`, or one without a certificate. Yields between rounds."""
        self.certificates = []
        self.adopt((query, answers[0]) for query, answers in enumerate(choices))
        proposer: Proposer | None = None
        while (chosen := self.certify()) is not None:
            certificate = tuple((query, self.oracle[query]) for query in chosen)
            self.certificates.append(certificate)
            if all(len(choices[query]) == 1 for query in chosen):  # every oracle holds this certificate
                return
            yield
            self._count_uses(chosen)
            if proposer is None:
                proposer = (CpsatProposer if self.engine == "cpsat" else SatProposer)(choices, self.clock)
            variants = list(self._variants(chosen, choices))
            self.certificates += variants
            for each in (certificate, *variants):
                proposer.forbid(each)
            proposal = proposer.propose()
            if proposal is None:
                return
            self.adopt(proposal.items())
        self.certificates = []  # an oracle has none

    def exhaust(self, choices: Choices) -> bool:
        """Runs all the rounds, and says whether every oracle had a certificate."""
        for _ in self.rounds(choices):
            pass
        return bool(self.certificates)

    def _variants(self, chosen: list[int], choices: Choices) -> Iterator[Certificate]:
        """The certificates that differ from the current one in the answer to one query of many answers."""
        problem = self.problem
        spare = self.cost - self.cover.price(chosen)
        for query in chosen:
            if len(choices[query]) > 2:
                self.clock.step()
                rest = self.cover.left_by(other for other in chosen if other != query)
                answers = problem.queries[query].answers
                most = self.cover.costs[query] + spare
                for answer in choices[query]:
                    fits = answer != self.oracle[query] and problem.game.price(query, answer) <= most
                    if fits and problem.rule.is_finished(rest & answers.mask(answer)):
                        yield tuple((each, answer if each == query else self.oracle[each]) for each in chosen)

    def _count_uses(self, chosen: list[int]) -> None:
        """Move the queries of a new certificate forward in the order of search."""
        self._longest = max(self._longest, len(chosen))
        for query in chosen:
            self._uses[query] += 1
        self._order.sort(key=self._uses.__getitem__, reverse=True)

    def _focused(self) -> list[int] | None:
        """Looks among the most used queries first: certificates on few queries exhaust the oracles sooner."""
        width = max(FEW_QUERIES, 2 * self._longest) if self.focus and self._longest else len(self._order)
        return self.find(self._order, width)
