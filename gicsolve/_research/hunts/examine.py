"""What a hunt is after, and the examining of classes for it: scoring them, keeping the best, and shrinking that."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from gicsolve._measures.catalogue import RELABELLINGS
from gicsolve._model.errors import InputError, UnsupportedError, unknown_name
from gicsolve._model.exact import INFINITY
from gicsolve._model.instance import Instance
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.reals import TooClose, compare, plain_number
from gicsolve._model.spelling import option
from gicsolve._research.arguments import as_list
from gicsolve._research.claims.arithmetic import Value
from gicsolve._research.claims.claim import Claim, check_claim
from gicsolve._research.claims.expressions import Expression
from gicsolve._research.claims.facts import CheckContext, Facts
from gicsolve._research.claims.own import OwnQuantity
from gicsolve._research.claims.scope import DEFINITIONS, Scope, TermValue
from gicsolve._research.claims.truth import NoValue, Truth
from gicsolve._research.small_classes import Relabellings, SmallClass

from .variation import Variation


class HuntTarget:
    """An expression to maximise or refute, or a `Claim` to refute. `own` are the user's learners that it may name."""

    def __init__(self, claim: str | Claim, own: Mapping[str, OwnQuantity]):
        self.claim = claim
        self.own = own
        self._parsed = claim if isinstance(claim, Claim) else Expression(claim, own=own)
        if isinstance(self._parsed, Claim):
            self.text = self._parsed.statement if self._parsed.statement else self._parsed.name
            self.is_claim = True
            self._names: set[str] = set()
        else:
            self.text = self._parsed.text
            self.is_claim = self._parsed.is_claim
            self._names = self._parsed.names
        if unused := sorted(own.keys() - self._names):
            raise UnsupportedError(f"{unused[0]!r} is in no expression; a Claim reads facts.learner", place="learners")

    def __reduce__(self) -> tuple[object, ...]:
        """A worker gets the text, and parses it again."""
        return HuntTarget, (self.claim, self.own)

    @property
    def _has_users_code(self) -> bool:
        return isinstance(self.claim, Claim) or bool(self.own)

    @property
    def may_read_priors(self) -> bool:
        return self._has_users_code or any("priors" in DEFINITIONS[name].options for name in self._names)

    def relabellings(self, vouched: str | Iterable[str] | None) -> Relabellings:
        """Those that the user vouches for; or else those that are known to change none of its quantities."""
        if vouched is not None:
            names = as_list(vouched)
            for name in names:
                if name not in RELABELLINGS:
                    raise unknown_name("relabelling", name, RELABELLINGS, option("relabellings"))
            return Relabellings.named(names)
        if self._has_users_code:
            return Relabellings.named(())
        harmless = set(RELABELLINGS).intersection(*(DEFINITIONS[name].same_under for name in self._names))
        return Relabellings.named(harmless)

    def evaluate(self, instance: Instance, known: dict[str, TermValue], clock: Clock) -> Value | Truth:
        """Its value on an instance. The quantities that it reads are added to `known`. Raises NoValue."""
        if isinstance(self._parsed, Expression):
            return self._parsed.evaluate(Scope(instance, known, limits=clock, own=self.own))
        share = clock.share(quiet=True)
        check = check_claim(self._parsed, Facts(instance, CheckContext(share, share, INFINITY)))
        if not check.cases:
            raise NoValue("limit" if check.status == "undecided" else check.status, str(check.note))
        known["left"] = TermValue("optimal", check.left, check.left)
        known["right"] = TermValue("optimal", check.right, check.right)
        return Truth(check.status == "holds", Fraction(0) if check.slack is None else check.slack)

    def value_of(self, find: Find) -> Value | Truth:
        """The value of a class that a worker has kept, from what it read there. For a claim, it is a counterexample."""
        if isinstance(self._parsed, Claim) or self.is_claim:
            return Truth(False, Fraction(0))
        return self._parsed.evaluate(Scope(None, find.quantities))


class Find(NamedTuple):
    """A class with the quantities that the target read on it. Those travel between processes; its value does not."""

    small: SmallClass
    quantities: dict[str, TermValue]


@dataclass
class Findings:
    """What a stretch of the hunt saw. `best` breaks the claim, or has the greatest value."""

    examined: int = 0
    without_value: Counter[str] = field(default_factory=Counter)  # the classes, by reason
    undecided: int = 0
    best: Find | None = None
    complete: bool = True


class Examiner:
    """Evaluates the target on classes, counts them, and keeps the best in its `findings`."""

    def __init__(self, target: HuntTarget, variation: Variation, clock: Clock):
        self.target = target
        self.variation = variation
        self.clock = clock
        self.findings = Findings()
        self.best_value: Value | Truth | None = None

    @property
    def refuted(self) -> bool:
        return self.target.is_claim and self.findings.best is not None

    def examine(self, small: SmallClass) -> float:
        """Count a class, and keep it if it is the best. Return its score, which the local search tries to raise."""
        try:
            find, value = self._evaluate(small)
        except NoValue as missing:
            self.findings.examined += 1
            if missing.status in ("undefined", "not_applicable"):
                self.findings.without_value[missing.note] += 1
            else:
                self.findings.undecided += 1
            return -math.inf
        self.findings.examined += 1
        self._offer(find, value)
        return float(-value.slack if isinstance(value, Truth) else plain_number(value))

    def absorb(self, findings: Findings) -> None:
        """Add what a worker has found."""
        self.findings.examined += findings.examined
        self.findings.without_value += findings.without_value
        self.findings.undecided += findings.undecided
        if findings.best is not None:
            self._offer(findings.best, self.target.value_of(findings.best))

    def shrink(self) -> bool:
        """Make the best class smaller until no single step keeps it as good. Return whether it got that far."""
        if self.findings.best is None:
            return False
        try:
            while self._shrink_once(self.findings.best):
                pass
        except Stopped:
            return False
        return True

    def _shrink_once(self, best: Find) -> bool:
        for smaller in chain(_reductions(best.small), self.variation.simpler(best.small)):
            if smaller.is_valid:
                with suppress(NoValue):
                    self._offer(*self._evaluate(smaller))
                if self.findings.best is not best:
                    return True
        return False

    def _evaluate(self, small: SmallClass) -> tuple[Find, Value | Truth]:
        """Raises NoValue if the target has no value here, and Stopped if the clock runs out."""
        if self.clock.expired:
            raise Stopped
        find = Find(small, {})
        instance = small.instance()
        try:
            return find, self.target.evaluate(instance, find.quantities, self.clock)
        except NoValue as missing:
            if missing.status == "error":
                raise InputError(missing.note, place=f"the class {instance.name}") from None
            if missing.status in ("limit", "interrupted") and self.clock.expired:
                raise Stopped from None
            raise

    def _offer(self, find: Find, value: Value | Truth) -> None:
        """Keep the class if it is better than the best so far, or as good and smaller."""
        best = self.findings.best
        try:
            rank = self._rank(value)
        except TooClose:
            self.findings.undecided += 1
            return
        if rank > 0 or (rank == 0 and best is not None and _size(find.small) < _size(best.small)):
            self.findings.best = find
            self.best_value = value

    def _rank(self, value: Value | Truth) -> int:
        """Whether a value is worse than the best, as good, or better: −1, 0 or 1."""
        if isinstance(value, Truth) and value.holds:
            return -1
        if self.best_value is None:
            return 1
        if isinstance(value, Truth) or isinstance(self.best_value, Truth):
            return 0  # one counterexample is as good as another
        return compare(value, self.best_value)


def _size(small: SmallClass) -> tuple[int, int, int]:
    """A key that sorts classes by their points, then their concepts, then the sum of their prices and priors."""
    numbers = sum(map(sum, small.prices)) + sum(cost for _, cost in small.setups) + sum(small.priors)
    return small.points, len(small.concepts), numbers


def _reductions(small: SmallClass) -> Iterator[SmallClass]:
    """The class without one point, keeping all its concepts or those with one label there; then without one concept."""
    places = range(len(small.concepts))
    if small.points > 1:
        for bit in range(small.points):
            for labels in ((0, 1), (0,), (1,)):
                kept = [place for place in places if (small.concepts[place] >> bit) & 1 in labels]
                yield small.on_concepts(kept).without_point(small.points - 1 - bit)
    for place in places:
        yield small.on_concepts([*places[:place], *places[place + 1 :]])
