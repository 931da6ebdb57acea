"""The tallies by which the guesses and the doubts weigh their evidence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise


def proportion(facts: Iterable[object]) -> float:
    """Return the proportion of the facts that are true, or 0 if there are none."""
    truths = [bool(fact) for fact in facts]
    return sum(truths) / len(truths) if truths else 0


def most(facts: Iterable[object]) -> bool:
    """Tell whether over half of the facts are true."""
    return proportion(facts) > 0.5


def counts_up(numbers: Sequence[int | Fraction]) -> bool:
    return all(after == before + 1 for before, after in pairwise(numbers))
