"""What a pair of bounds is a statement about: a quantity, and every condition under which the bounds hold.

A result, its summary, its page, its proof and the verdict on them all take their statement from here. So a new
condition needs one field of `Statement`, and its words in `Statement.conditions`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, NamedTuple

from .exact import show_exact
from .goal import Goal
from .problem import Problem
from .records import Record

COST_QUANTITIES = ("cost_complexity", "average_cost", "gic")  # those that have the unit of the prices


class Condition(NamedTuple):
    """One condition in words: as a line of a summary, and briefly for a sentence."""

    heading: str
    in_full: str
    briefly: str


class Nouns(NamedTuple):
    """What a user calls a concept and a query."""

    concept: str
    query: str
    queries: str


IN_THEORY = Nouns("concept", "query", "queries")
IN_A_TABLE = Nouns("candidate", "test", "tests")


def is_of_table(reading: object) -> bool:
    """Whether an instance's `reading` is that of a table, and not only a list of changes to some other instance."""
    return isinstance(reading, Mapping) and "options" in reading


@dataclass(frozen=True, kw_only=True)
class Statement(Record):
    """A quantity with its conditions. A condition that does not apply is None, and is left out of the JSON."""

    _sparse = True

    quantity: str
    goal: Goal | None = None
    first: str | None = None  # the query that every strategy must ask first
    cap: Fraction | str | None = None  # on the worst case; "best" if a limit came before that was known
    errors: int | None = None  # how many answers may be wrong
    confidence: Fraction | None = None  # the least chance of a right result
    error_cost: Fraction | None = None  # what a wrong result adds to the average
    flip: Fraction | None = None  # the chance that a test shows a wrong state
    minimax: bool | None = None  # whether a chance of error is that of the worst target, under a lottery
    repeat: bool | None = None  # with errors or a chance of error: whether a query may be asked again
    rounds: int | None = None  # the most batches in which the queries may be asked
    round_cost: Fraction | None = None  # what each batch costs besides its queries
    pool_size: int | None = None  # the quantity is its greatest value over the pools of at most this many points
    pool_cost: bool | None = None  # whether a function of the caller's priced the queries on each pool
    weighted: bool | None = None  # whether an average is taken under priors

    @staticmethod
    def about(quantity: str, problem: Problem, **conditions: Any) -> Statement:
        """Return the statement with the problem's goal, errors, rounds and priors, and any further `conditions`."""
        if problem.errors:
            conditions |= {"errors": problem.errors, "repeat": problem.repeat}
        if problem.is_in_rounds:
            conditions |= {"rounds": problem.rounds, "round_cost": problem.round_cost}
        weighted = is_weighted(quantity, problem.priors)
        return Statement(quantity=quantity, goal=problem.goal, weighted=weighted, **conditions)

    @property
    def statement(self) -> Statement:
        """The statement alone, of a record that extends it."""
        return Statement(**{each.name: getattr(self, each.name) for each in fields(Statement)})

    def conditions(
        self, nouns: Nouns = IN_THEORY, show_cost: Callable[[Fraction], str] = show_exact
    ) -> list[Condition]:
        """Return every condition in words, the goal first."""
        found = []
        if self.goal is not None:
            found.append(_goal_condition(self.goal, nouns))
        if self.first is not None:
            in_full = f"{self.first}, which is forced; the costs hold under that rule"
            found.append(Condition(f"First {nouns.query}", in_full, f"{self.first!r} asked first"))
        if isinstance(self.cap, Fraction):
            found.append(Condition("Cap", show_cost(self.cap), f"cap {show_cost(self.cap)}"))
        elif self.cap is not None:
            found.append(Condition("Cap", "the least worst cost, which is not settled", f"cap {self.cap}"))
        if self.errors and self.repeat:
            in_full = f"up to {self.errors}; {nouns.queries} may be repeated"
            found.append(Condition("Wrong answers", in_full, f"errors {self.errors}; with repeats"))
        elif self.errors:
            in_full = f"up to {self.errors}; no {nouns.query} is repeated"
            found.append(Condition("Wrong answers", in_full, f"errors {self.errors}; without repeats"))
        if self.allows_error:
            found += self._conditions_on_chance(nouns, show_cost)
        if self.rounds is not None:
            in_full = f"at most {self.rounds:,}; each asks a batch of {nouns.queries} together, and pays for them all"
            found.append(Condition("Rounds", in_full, f"rounds {self.rounds}"))
        if self.round_cost is not None:
            price = show_cost(self.round_cost)
            found.append(Condition("Round cost", f"{price} for each batch of {nouns.queries}", f"round cost {price}"))
        if self.pool_size is not None:
            in_full = f"the worst of those with at most {self.pool_size:,} points"
            found.append(Condition("Pool", in_full, f"pool size {self.pool_size}"))
        if self.pool_cost:
            found.append(Condition("Prices", "by pool, from pool_cost", "prices by pool"))
        if self.weighted:
            found.append(Condition("Weights", f"each {nouns.concept} counts by its prior", "under the priors"))
        return found

    @property
    def allows_error(self) -> bool:
        """Whether a strategy may end with a wrong result."""
        return self.quantity == "error" or self.confidence is not None or self.error_cost is not None

    def _conditions_on_chance(self, nouns: Nouns, show_cost: Callable[[Fraction], str]) -> list[Condition]:
        found = []
        if self.confidence is not None:
            chance = show_exact(self.confidence)
            found.append(Condition("Confidence", f"right with a chance of at least {chance}", f"confidence {chance}"))
        if self.error_cost is not None:
            cost = show_cost(self.error_cost)
            found.append(Condition("Cost of an error", cost, f"an error costs {cost}"))
        if self.flip is not None:
            chance = show_exact(self.flip)
            found.append(Condition("Flips", f"each {nouns.query} is wrong with a chance of {chance}", f"flip {chance}"))
        if self.repeat:
            found.append(Condition("Repeats", f"a {nouns.query} may be repeated, with a fresh answer", "with repeats"))
        if self.minimax:
            found.append(Condition("Minimax", f"for every {nouns.concept}, by a lottery of strategies", "minimax"))
        return found


def is_weighted(quantity: str, priors: Sequence[Fraction] | None) -> bool | None:
    """Return True if the quantity depends on priors that are not all equal, and otherwise None."""
    return has_uneven_weights(priors) if quantity == "average_cost" else None


def has_uneven_weights(priors: Sequence[Fraction] | None) -> bool | None:
    """Return True if there are priors that are not all equal, and otherwise None."""
    return True if priors and len(set(priors)) > 1 else None


def _goal_condition(goal: Goal, nouns: Nouns) -> Condition:
    if goal.radius is not None:
        in_full = f"leave no two {nouns.concept}s {goal.radius} or more apart"
        briefly = f"radius {goal.radius}"
    elif goal.delta is not None:
        in_full = f"leave at most {goal.delta}·|C| + 1 {nouns.concept}s"
        briefly = f"δ = {goal.delta}"
    elif goal.within is not None:
        in_full = f"name a {nouns.concept} within {goal.within} of the true one"
        briefly = f"within {goal.within}"
    elif goal.kind == "outputs":
        in_full, briefly = "name an acceptable output", "outputs"
    elif goal.kind == "class":
        in_full, briefly = "name the class", "class"
    else:
        in_full, briefly = f"name the {nouns.concept}", "concept"
    if goal.allow_ambiguous:
        in_full += ", as far as any question can tell"
        briefly += ", ambiguity allowed"
    return Condition("Goal", in_full, f"goal: {briefly}")
