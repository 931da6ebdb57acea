"""When the learner may stop: which sets of concepts are finished.

A `Goal` is what the user asks for. On an instance it becomes one of these rules, which the searches use. Under every
rule a subset of a finished set is finished too, and so is the empty set.

Two concepts are *rivals* if they may not survive together. A rule `is_about_pairs` if every unfinished set holds two
rivals. Under the other rules, rivals can show that a set is unfinished, but never that it is finished.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np

from .bits import mask_bytes, mask_of, members, pack, unpack
from .limits import Clock

# The work between two looks at the clock.
MASKS_AT_ONCE = 1 << 10  # that are restricted to fewer concepts
UNIONS_AT_ONCE = 1 << 14  # of masks


@dataclass(frozen=True)
class AtMost:
    """At most `survivors` of the `size` concepts may be left. It is 1 under the concept goal."""

    size: int
    survivors: int

    @property
    def is_about_pairs(self) -> bool:
        return self.survivors == 1

    def is_finished(self, concept_mask: int) -> bool:
        return concept_mask.bit_count() <= self.survivors

    def are_finished(self, concepts: Sequence[int]) -> bool:
        """`is_finished` for a list of indices, which is cheaper for a few concepts of a large class."""
        return len(concepts) <= self.survivors

    def rivals(self, concept: int) -> int:
        """The mask of the concepts that may not survive beside this one, if only one may survive."""
        return ((1 << self.size) - 1) ^ (1 << concept)

    def restricted_to(self, concepts: Sequence[int], clock: Clock) -> AtMost:
        """The same rule on these concepts alone, numbered afresh."""
        return AtMost(len(concepts), self.survivors)


@dataclass(frozen=True)
class SameClass:
    """The survivors must share a class. `classes[h]` is the number of h's class."""

    classes: Sequence[int]
    survivors: ClassVar[int] = 1  # of any concepts that are each other's rivals
    is_about_pairs: ClassVar[bool] = True

    @property
    def size(self) -> int:
        return len(self.classes)

    @cached_property
    def class_masks(self) -> list[int]:
        masks = [0] * (max(self.classes) + 1)
        for concept, number in enumerate(self.classes):
            masks[number] |= 1 << concept
        return masks

    def is_finished(self, concept_mask: int) -> bool:
        if not concept_mask:
            return True
        any_survivor = concept_mask.bit_length() - 1
        return not self.rivals(any_survivor) & concept_mask

    def are_finished(self, concepts: Sequence[int]) -> bool:
        return len({self.classes[h] for h in concepts}) <= 1

    def rivals(self, concept: int) -> int:
        return ((1 << self.size) - 1) ^ self.class_masks[self.classes[concept]]

    def conflicting_pairs(self, concept_mask: int) -> int:
        counts = Counter(self.classes[h] for h in members(concept_mask))
        return (concept_mask.bit_count() ** 2 - sum(count**2 for count in counts.values())) // 2

    def restricted_to(self, concepts: Sequence[int], clock: Clock) -> SameClass:
        return same_class([self.classes[h] for h in concepts])


@dataclass(frozen=True)
class NoConflict:
    """No conflicting pair may survive. `conflicts[h]` is the mask of the concepts that conflict with h."""

    conflicts: Sequence[int]
    survivors: ClassVar[int] = 1  # of any concepts that are each other's rivals
    is_about_pairs: ClassVar[bool] = True

    @property
    def size(self) -> int:
        return len(self.conflicts)

    def is_finished(self, concept_mask: int) -> bool:
        return not any(self.conflicts[h] & concept_mask for h in members(concept_mask))

    def are_finished(self, concepts: Sequence[int]) -> bool:
        return self.is_finished(mask_of(concepts))

    def rivals(self, concept: int) -> int:
        return self.conflicts[concept]

    def conflicting_pairs(self, concept_mask: int) -> int:
        return sum((self.conflicts[h] & concept_mask).bit_count() for h in members(concept_mask)) // 2

    def restricted_to(self, concepts: Sequence[int], clock: Clock) -> NoConflict:
        """This takes work for each pair of concepts, so it may raise Stopped."""
        conflicts = [self.conflicts[concept] for concept in concepts]
        return NoConflict(_restricted(conflicts, self.size, concepts, clock))


@dataclass(frozen=True)
class SharedOutput:
    """Some output must be acceptable for all the survivors.

    This is not about pairs: three concepts may share an output two by two, and none all together. Each concept has at
    least one acceptable output.
    """

    names: Sequence[str]  # of the outputs
    acceptable: Sequence[int]  # for each concept, the mask of its outputs
    served: Sequence[int]  # for each output, the mask of the concepts that accept it
    pairs: NoConflict  # the weaker rule that separates only the concepts with no output in common
    survivors: ClassVar[int] = 1  # of any concepts that are each other's rivals
    is_about_pairs: ClassVar[bool] = False

    @property
    def size(self) -> int:
        return len(self.acceptable)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each output, by its name."""
        return {name: number for number, name in enumerate(self.names)}

    def common_outputs(self, concepts: Iterable[int]) -> int:
        """Return the mask of the outputs that are acceptable for all these concepts."""
        common = (1 << len(self.names)) - 1
        for concept in concepts:
            common &= self.acceptable[concept]
            if not common:
                break
        return common

    def is_finished(self, concept_mask: int) -> bool:
        return self.common_outputs(members(concept_mask)) != 0

    def are_finished(self, concepts: Sequence[int]) -> bool:
        return self.common_outputs(concepts) != 0

    def rivals(self, concept: int) -> int:
        return self.pairs.rivals(concept)

    def potential(self, concept_mask: int) -> int:
        """Return the pairs of rivals, or the concepts less one if that is more; but 0 if the set is finished."""
        if self.is_finished(concept_mask):
            return 0
        return max(self.pairs.conflicting_pairs(concept_mask), concept_mask.bit_count() - 1)

    def unfinished_subset(self, concepts: Iterable[int]) -> list[int]:
        """Return concepts of an unfinished set that share no output, and of which none can be spared.

        Those that come first are preferred.
        """
        chosen: list[int] = []
        candidates = list(concepts)
        while common := self.common_outputs(chosen):
            # The first candidate that leaves no output is needed, and those after it are not.
            for place, concept in enumerate(candidates):
                common &= self.acceptable[concept]
                if not common:
                    chosen.append(concept)
                    candidates = candidates[:place]
                    break
            assert not common, "the set is finished"
        return chosen

    def restricted_to(self, concepts: Sequence[int], clock: Clock) -> SharedOutput:
        """Every output stays on offer. This may raise Stopped."""
        served = _restricted(self.served, self.size, concepts, clock)
        acceptable = [self.acceptable[concept] for concept in concepts]
        return SharedOutput(self.names, acceptable, served, self.pairs.restricted_to(concepts, clock))


StopRule: TypeAlias = AtMost | SameClass | NoConflict | SharedOutput


def _restricted(masks: Sequence[int], size: int, concepts: Sequence[int], clock: Clock) -> list[int]:
    """Return masks over `size` concepts as masks over just these, numbered afresh."""
    clock.hold(len(masks) * mask_bytes(len(concepts)))
    kept = np.array(concepts, np.intp)
    restricted = []
    for mask in masks:
        restricted.append(pack(unpack(mask, size)[kept]))
        if len(restricted) % MASKS_AT_ONCE == 0:
            clock.check_time()
    return restricted


def shared_output(names: Sequence[str], acceptable: Sequence[int], served: Sequence[int], clock: Clock) -> SharedOutput:
    """Return the rule for these outputs. Finding the rivals takes work for each pair, so it may raise Stopped."""
    everything = (1 << len(acceptable)) - 1
    rivals_for: dict[int, int] = {}  # by a concept's outputs, which many may have in common
    unions = 0
    for outputs in dict.fromkeys(acceptable):
        sharers = 0
        for output in members(outputs):
            sharers |= served[output]
            unions += 1
            if unions % UNIONS_AT_ONCE == 0:
                clock.check_time()
            if sharers == everything:
                break
        rivals_for[outputs] = everything ^ sharers
    return SharedOutput(names, acceptable, served, NoConflict([rivals_for[outputs] for outputs in acceptable]))


def same_class(labels: Sequence[object]) -> SameClass:
    """The rule for these class labels, one per concept. Classes are numbered in the order in which they appear."""
    numbers: dict[object, int] = {}
    return SameClass([numbers.setdefault(label, len(numbers)) for label in labels])
