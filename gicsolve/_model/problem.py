"""An instance under a goal: what every engine solves."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from math import floor

from .arguments import read_count
from .bits import mask_bytes, mask_of, members, pack
from .distances import Distances, look_alikes, reserve_pairs, separator_counts
from .errors import UnsupportedError
from .exact import scale_to_integers
from .game import Game
from .goal import Goal, given_goal
from .instance import Instance, asked_by_questions, game_setups, observed_whole, subclass
from .limits import MAX_ROUNDS, Clock
from .price_kinds import BY_ANSWER, BY_TARGET, kind_in_words
from .queries import Query, Setup, as_rule
from .spelling import option
from .stop_rules import AtMost, NoConflict, SharedOutput, StopRule, same_class, shared_output
from .thresholds import build_thresholds

MAX_ERRORS = 30


@dataclass(frozen=True, eq=False)
class Problem:
    """An immutable problem. `Problem.of` makes one, and the other methods that return one make a changed copy."""

    instance: Instance
    goal: Goal  # as the user would state it
    rule: StopRule  # what the goal comes to on this instance
    game: Game  # the prices, and the rules on wrong answers
    start: int  # the state to solve from
    priors: tuple[Fraction, ...] | None
    # Under a radius: for each concept, the distant ones that may survive beside it only because ambiguity is allowed.
    excused: Mapping[int, int] = field(default_factory=dict)
    rounds: int | None = None  # the most batches that a path may ask
    round_cost: Fraction | None = None  # of each batch. If either of the two is given, queries are asked in rounds.

    @classmethod
    def of(cls, instance: Instance, goal: Goal | None = None, clock: Clock | None = None) -> Problem:
        """Return the problem of a goal, by default the instance's own.

        Distances, ambiguity and thresholds can take long, so this raises Stopped at the limits of `clock`.
        """
        goal = goal_on(instance, goal)
        if clock:
            build_thresholds((query.answers for query in instance.queries), clock)
        clock = clock or Clock()
        rule = _stop_rule(instance, goal, clock)
        if not goal.allow_ambiguous:
            return cls.under_rule(instance, goal, rule)
        lenient, excused = _excuse_look_alikes(instance, rule, clock)
        return replace(cls.under_rule(instance, goal, lenient), excused=excused)

    @classmethod
    def under_rule(cls, instance: Instance, goal: Goal, rule: StopRule) -> Problem:
        """The problem whose rule is given, because it comes from another instance with the same goal."""
        game = Game(instance, rule.is_finished)
        return cls(instance, goal, rule, game, game.start, instance.priors)

    def with_errors(self, errors: int, repeat: bool) -> Problem:
        """The problem in which so many answers may be wrong, and in which a query may be asked again or not.

        Each test is then one query, so look the queries up in the new problem's own instance.
        """
        if not read_count(errors, "errors", 0, MAX_ERRORS):
            return self
        if any(query.target_costs for query in self.queries):
            raise UnsupportedError("it cannot be combined with prices by target", place=option("errors"))
        instance = observed_whole(self.instance)
        game = Game(instance, self.rule.is_finished, errors, bool(repeat))
        return replace(self, instance=instance, game=game, start=game.start)

    def in_rounds(self, rounds: int | None, round_cost: Fraction | None) -> Problem:
        """The problem in which queries are asked in at most so many batches, each of which costs so much besides."""
        if rounds is None and round_cost is None:
            return self
        place = option("round_cost" if rounds is None else "rounds")
        if rounds is not None:
            read_count(rounds, "rounds", 1, MAX_ROUNDS)
        if self.errors:
            raise UnsupportedError(f"it cannot be combined with {option('errors')}", place=place)
        for kind, extras in ((BY_ANSWER, self.game.answer_extras), (BY_TARGET, self.game.target_extras)):
            if extras:
                raise UnsupportedError(f"it cannot be combined with {kind_in_words(kind, self.instance)}", place=place)
        game = Game(self.instance, self.rule.is_finished, round_cost=round_cost) if round_cost else self.game
        return replace(self, game=game, rounds=rounds, round_cost=round_cost)

    @property
    def is_in_rounds(self) -> bool:
        return self.rounds is not None or self.round_cost is not None

    def as_fixed_set(self) -> Problem:
        """The problem of one round, in which each query counts at its costliest answer."""
        return replace(self, game=self.game.at_costliest_answers(), rounds=1)

    def by_questions(self) -> Problem:
        """The problem in which a test that is paid for once is still asked question by question, as the size counts."""
        instance = self.instance if self.errors else asked_by_questions(self.instance)
        if instance is self.instance:
            return self
        game = Game(instance, self.rule.is_finished, round_cost=self.round_cost or Fraction(0))
        return replace(self, instance=instance, game=game, start=game.start)

    def with_priors(self, weights: Sequence[int]) -> Problem:
        return replace(self, priors=tuple(map(Fraction, weights)))

    def starting_from(self, state: int) -> Problem:
        """The rest of a game that is under way. The state must still hold every concept."""
        return replace(self, start=state)

    def narrowed(
        self, concepts: Sequence[int], queries: Sequence[Query], setups: Sequence[Setup], clock: Clock
    ) -> Problem:
        """The problem on fewer concepts or queries, under the goal of the whole. Raises Stopped.

        The concepts are given in rising order, and are numbered afresh. No pair is excused for want of a query.
        The wrong answers carry over, but rounds do not.
        """
        # A set-up may name a question of a test that is observed whole, and either may be among the queries.
        renamed = zip(setups, game_setups(self.instance, setups), strict=True)
        both = tuple(replace(old, queries=tuple(dict.fromkeys(old.queries + new.queries))) for old, new in renamed)
        instance = replace(self.instance, rules=tuple(map(as_rule, queries)), setups=both, declared_tests=())
        rule = self.rule
        if len(concepts) < self.size:
            instance = subclass(instance, concepts)
            rule = rule.restricted_to(concepts, clock)
        return Problem.under_rule(instance, self.goal, rule).with_errors(self.errors, self.repeat)

    @cached_property
    def queries(self) -> tuple[Query, ...]:
        return self.instance.queries

    @cached_property
    def size(self) -> int:
        return self.game.size

    @cached_property
    def everything(self) -> int:
        """The mask of all the concepts."""
        return self.game.everything

    @property
    def errors(self) -> int:
        return self.game.errors

    @property
    def repeat(self) -> bool:
        return self.game.repeat

    @cached_property
    def overlaps(self) -> bool:
        """Whether some concept has two true answers to some query."""
        return any(query.answers.overlap for query in self.queries)

    @cached_property
    def most_answers(self) -> int:
        """The most answers that any query has, and at least 2, so that its powers grow."""
        return max([2, *(len(query.answers.names) for query in self.queries)])

    @cached_property
    def weights(self) -> list[int]:
        """The priors as coprime integers."""
        return scale_to_integers(self.priors)[0] if self.priors else [1] * self.size

    def potential(self, concept_mask: int) -> int:
        """What the ratio learner lowers: the concepts, those past the allowed survivors, or the conflicting pairs."""
        if isinstance(self.rule, SharedOutput):
            return self.rule.potential(concept_mask)
        if not isinstance(self.rule, AtMost):
            return self.rule.conflicting_pairs(concept_mask)
        if self.goal.kind == "partial":
            return max(concept_mask.bit_count() - self.rule.survivors, 0)
        return concept_mask.bit_count()

    def right_outputs(self, concept: int) -> list[str]:
        """Return what a leaf may name for a concept: its acceptable outputs, its class, or itself, as the goal says."""
        if isinstance(self.rule, SharedOutput):
            return [self.rule.names[output] for output in members(self.rule.acceptable[concept])]
        if self.goal.kind == "class" and self.instance.classes:
            return [self.instance.classes[concept]]
        return [self.instance.concepts[concept]]

    def output_for(self, concepts: Sequence[int]) -> str | None:
        """Return an output that is acceptable for all these concepts, if the goal asks for one and they share one.

        Under `within`, one of the concepts themselves is preferred. Otherwise it is the first that the instance lists.
        """
        if not isinstance(self.rule, SharedOutput) or not concepts:
            return None
        names = [self.rule.names[output] for output in members(self.rule.common_outputs(concepts))]
        if self.goal.kind == "within":
            survivors = {self.instance.concepts[concept] for concept in concepts}
            names.sort(key=lambda name: name not in survivors)
        return names[0] if names else None

    def accepting(self, output: str) -> int:
        """Return the mask of the concepts for which an output is acceptable. It is empty if there is no such one."""
        if not isinstance(self.rule, SharedOutput):
            return 0
        if self.goal.kind == "within" and output in self.instance._concept_indices:  # by any name of a merged concept
            output = self.instance.concepts[self.instance._concept_indices[output]]
        number = self.rule.numbers.get(output)
        return 0 if number is None else self.rule.served[number]

    def is_ambiguous(self, concepts: Sequence[int]) -> bool:
        """Whether a finished set would be unfinished if ambiguity were not allowed."""
        if self.goal.radius is not None:
            together = mask_of(concepts)
            return any(self.excused.get(h, 0) & together for h in concepts)
        if self.goal.kind == "class" and self.instance.classes:
            return len({self.instance.classes[h] for h in concepts}) > 1
        return len(set(concepts)) > 1

    @property
    def separators_needed(self) -> int:
        """How many queries must each be sure to separate a pair, for a strategy to tell it apart."""
        return 1 if self.repeat else 2 * self.errors + 1

    def separators_missing(self, g: int, h: int) -> int:
        """Return how many more such queries these two concepts need."""
        return self.separators_needed - int(separator_counts(self.instance, g, Clock())[h])

    def inseparable_rows(self, clock: Clock) -> Iterator[int]:
        """Yield, for each concept in turn, the mask of those that too few queries are sure to separate from it."""
        if self.separators_needed == 1:
            yield from look_alikes(self.instance, clock)
            return
        for concept in range(self.size):
            yield pack(separator_counts(self.instance, concept, clock) < self.separators_needed)

    def inseparable_pairs(self, most: int, clock: Clock) -> tuple[int, list[tuple[int, int]]]:
        """Return how many pairs of rivals too few queries are sure to separate, and the first `most` of them."""
        count = 0
        pairs: list[tuple[int, int]] = []
        for concept, alike in enumerate(self.inseparable_rows(clock)):
            later = (alike & self.rule.rivals(concept)) >> concept << concept
            count += later.bit_count()
            pairs += [(concept, other) for other in islice(members(later), most - len(pairs))]
        return count, pairs


def goal_on(instance: Instance, goal: Goal | None) -> Goal:
    """The goal, with the instance's own kind if it names none."""
    goal = given_goal(goal)
    if goal.kind is not None:
        return goal
    if instance.outputs:
        return Goal("outputs", allow_ambiguous=goal.allow_ambiguous)
    return Goal("class" if instance.classes else "concept", allow_ambiguous=goal.allow_ambiguous)


def _stop_rule(instance: Instance, goal: Goal, clock: Clock) -> StopRule:
    size = len(instance.concepts)
    if goal.radius is not None:
        everything = (1 << size) - 1
        return NoConflict([everything ^ ball for ball in Distances(instance).balls(goal.radius, clock, closed=False)])
    if goal.delta is not None:
        return AtMost(size, floor(goal.delta * size) + 1)
    if goal.within is not None:
        balls = list(Distances(instance).balls(goal.within, clock, copies=2))
        return shared_output(instance.concepts, balls, balls, clock)  # distance is symmetric
    if goal.kind == "outputs":
        return _rule_of_outputs(instance, clock)
    if goal.kind == "concept":
        return AtMost(size, 1)
    if instance.classes is None:
        ways = f'a table takes {option("class_column")}, an instance file "classes", and a game in Python class_of'
        cause = f"the class goal needs classes, and this instance has none; to give them, {ways}"
        raise UnsupportedError(cause, place=instance.name)
    return same_class(instance.classes)


def listed_outputs(instance: Instance) -> tuple[tuple[str, ...], ...]:
    """Return each concept's acceptable outputs, or refuse an instance that lists none."""
    if instance.outputs is None:
        cause = 'the goal "outputs" needs each concept\'s acceptable ones, from "outputs" in a file or from outputs_of'
        raise UnsupportedError(cause, place=instance.name)
    return instance.outputs


def _rule_of_outputs(instance: Instance, clock: Clock) -> SharedOutput:
    """The outputs are numbered in the order in which they appear."""
    lists = listed_outputs(instance)
    names = list(dict.fromkeys(name for outputs in lists for name in outputs))
    size = len(lists)
    reserve_pairs(instance, clock, 1, "the outputs of", size * mask_bytes(len(names)) + len(names) * mask_bytes(size))
    numbers = {name: number for number, name in enumerate(names)}
    acceptable = [mask_of(numbers[name] for name in outputs) for outputs in lists]
    served = [0] * len(names)
    for concept, outputs in enumerate(lists):
        for name in outputs:
            served[numbers[name]] |= 1 << concept
    return shared_output(names, acceptable, served, clock)


def _excuse_look_alikes(instance: Instance, rule: StopRule, clock: Clock) -> tuple[NoConflict, dict[int, int]]:
    """Drop the conflicts that no query is sure to settle. Under a radius it also returns them, by concept."""
    by_radius = isinstance(rule, NoConflict)
    reserve_pairs(instance, clock, 1, "the look-alikes among")
    conflicts = []
    excused = {}
    for concept, alike in enumerate(look_alikes(instance, clock)):
        rivals = rule.rivals(concept)
        conflicts.append(rivals & ~alike)
        if by_radius and rivals & alike:
            clock.hold(mask_bytes(rule.size))
            excused[concept] = rivals & alike
    return NoConflict(conflicts), excused
