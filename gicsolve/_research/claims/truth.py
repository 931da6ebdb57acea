"""The one place where a comparison is decided, for a `Claim` in Python and for an `Expression` in text alike.

Evaluating either ends in a `Truth`, or in `NoValue` with the reason why there is none.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import NamedTuple

from gicsolve._model.limits import Limit
from gicsolve._model.reals import PRECISIONS, TooClose, Value, compare, plain_number

# Each relation, with the signs of left − right under which it holds.
RELATIONS = {"<=": (-1, 0), "<": (-1,), "=": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


class NoValue(Exception):
    """Ends an evaluation that has no value. `status` is that of the cell or the check, such as "undefined"."""

    def __init__(self, status: str, note: str, stopped_by: Limit | None = None):
        super().__init__(status, note)
        self.status = status
        self.note = note
        self.stopped_by = stopped_by


class Truth(NamedTuple):
    """Whether a claim holds, and its slack: how far it is from failing, which is negative once it has failed.

    An irrational slack is rounded. So the slack may be shown, or guide a search, but it decides nothing.
    """

    holds: bool
    slack: Fraction | float

    def negated(self) -> Truth:
        return Truth(not self.holds, -self.slack)


def decide(left: Value, relation: str, right: Value) -> Truth:
    """Compare two exact numbers. Call it within `exact_comparisons`.

    >>> decide(2, "<=", 5), decide(2, "=", 5)
    (Truth(holds=True, slack=Fraction(3, 1)), Truth(holds=False, slack=Fraction(-3, 1)))
    """
    sign = compare(left, right)
    holds = sign in RELATIONS[relation]
    if sign == 0:  # two infinities are equal too, but have no difference
        return Truth(holds, Fraction(0))
    gap = plain_number((left - right) * sign)
    return Truth(holds, gap if holds else -gap)


@contextmanager
def exact_comparisons() -> Iterator[None]:
    """Turn a tie that neither algebra nor intervals can settle into NoValue, so that rounding never decides."""
    try:
        yield
    except TooClose:
        note = f"two numbers agree to {PRECISIONS[-1]:,} bits, and cannot be proved equal"
        raise NoValue("undecided", note) from None
