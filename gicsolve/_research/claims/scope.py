"""What the names in an expression stand for on one instance: its parameters, and its quantities."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from gicsolve._learners.contest import ANY_LEARNER, LEARNER_QUANTITIES
from gicsolve._measures.pac.search import TIE, is_open_at_a_tie
from gicsolve._measures.quantities import NUMBERS, QUANTITIES, Definition, Quantities
from gicsolve._model.errors import InputError, TooLarge, UnsupportedError, reason
from gicsolve._model.exact import Exact
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance
from gicsolve._model.limits import Clock, Limit, Limits
from gicsolve._model.spelling import option

from .own import OwnQuantity, own_failure, read_value
from .truth import NoValue

ALIASES = {"rtd": "recursive_teaching"}
# The built-in quantities, under the words for them in an expression, where a hyphen would subtract.
DEFINITIONS = {name.replace("-", "_"): each for name, each in (QUANTITIES | LEARNER_QUANTITIES).items()}
# The arguments that each may have in an expression: those of its options that are numbers.
ARGUMENTS = {
    word: tuple(key for key in (*each.goal_arguments, *each.options) if key in NUMBERS)
    for word, each in DEFINITIONS.items()
}


class Term(NamedTuple):
    """A quantity with its arguments, as an expression names it."""

    name: str
    arguments: tuple[tuple[str, Fraction], ...] = ()  # sorted

    def __str__(self) -> str:
        listed = ", ".join(f"{key}={value}" for key, value in self.arguments)
        return f"{self.name}({listed})" if listed else self.name


class TermValue(NamedTuple):
    """What is known of a quantity.

    It has bounds if `status` is "optimal", "limit", "interrupted" or "undecided" (no more time would close them).
    It has none if that is "not_applicable", or "error": the user's code failed, or the instance is too large.
    """

    status: str
    lower_bound: Exact | None = None
    upper_bound: Exact | None = None
    note: str | None = None
    seconds: float = 0.0
    stopped_by: Limit | None = None


class Missing(Exception):
    """A quantity is not known yet, and there is no instance to compute it on."""


@dataclass
class Scope:
    """One instance's quantities, each computed when it is first asked for, and then kept in `known`.

    With no instance, only what is known can be asked for. Each quantity gets the `limits` for itself; if they are a
    clock, all share it. `rules` holds "errors" and "repeat", if answers may be wrong; or "rounds".
    """

    instance: Instance | None = None
    known: dict[str, TermValue] = field(default_factory=dict)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    goal: Goal = field(default_factory=Goal)
    limits: Limits | Clock = field(default_factory=Limits)
    own: Mapping[str, OwnQuantity] = field(default_factory=dict)
    rules: Mapping[str, int] = field(default_factory=dict)

    def look_up(self, term: Term) -> TermValue:
        """What is known of a quantity, once it has been computed. Raises Missing if there is no instance for that."""
        key = str(term)
        if key not in self.known:
            if self.instance is None:
                raise Missing(key)
            clock = self.limits.share(quiet=True) if isinstance(self.limits, Clock) else Clock(self.limits)
            if key in self.own:
                self.known[key] = self._compute_own(key, self.instance, clock)
            else:
                self.known[key] = self._compute(term, self.instance, clock)
        return self.known[key]

    def value(self, term: Term) -> Exact:
        """The exact value of a quantity. Raises NoValue if it has none, or is not settled."""
        found = self.look_up(term)
        if found.status != "optimal" or found.lower_bound is None:
            note = f"{term} is not settled" if found.note is None else found.note
            raise NoValue(found.status, note, found.stopped_by)
        if isinstance(found.lower_bound, float) and math.isfinite(found.lower_bound):
            raise NoValue("undecided", f"{term} is a float, which may be rounded; return a Fraction")
        return found.lower_bound

    def _compute(self, term: Term, instance: Instance, clock: Clock) -> TermValue:
        """Compute a built-in quantity. If it does not apply to the instance, that is its value."""
        definition = DEFINITIONS[term.name]
        try:
            self._refuse_other_rules(definition)
            arguments: dict[str, Any] = {**self.rules, **dict(term.arguments)}
            goal = self.goal
            setting = {key: arguments.pop(key) for key in definition.goal_arguments if key in arguments}
            if setting:  # such as the delta of gic(delta=1/4)
                goal = Goal(**setting, allow_ambiguous=goal.allow_ambiguous)
            result = Quantities(instance, goal).bounds(definition, clock, **arguments)
        except (InputError, UnsupportedError) as error:
            # An error in an argument is placed at the command's option, which the user did not type here.
            is_in_term = error.place in (term.name, *(option(name) for name, _ in term.arguments))
            cause = error.cause if is_in_term else reason(error, instance.name)
            status = "error" if isinstance(error, TooLarge) else "not_applicable"  # a larger machine may manage it
            return TermValue(status, note=f"{term}: {cause}")
        low, high = result.lower_bound, result.upper_bound
        if is_open_at_a_tie(result):
            return TermValue("undecided", low, high, note=f"{term}: {TIE}", seconds=clock.seconds)
        return TermValue(result.status, low, high, seconds=clock.seconds, stopped_by=result.stopped_by)

    def _compute_own(self, name: str, instance: Instance, clock: Clock) -> TermValue:
        """Run the user's code, which may return a number or a record with bounds, and may fail in any way."""
        own = self.own[name]
        try:
            if own.is_policy:
                self._refuse_other_rules(ANY_LEARNER)
                returned = Quantities(instance, self.goal).result(ANY_LEARNER, clock, learner=own.function)
            else:
                returned = own.call(instance, {"goal": self.goal, "limits": clock.limits, **self.parameters})
            low = read_value(getattr(returned, "lower_bound", returned))
            high = read_value(getattr(returned, "upper_bound", returned))
        except UnsupportedError as error:
            return TermValue("not_applicable", note=f"{name}: {reason(error, instance.name)}")
        except Exception as error:
            return TermValue("error", note=f"{name}: {own_failure(error, instance.name)}")
        stopped_by = None if low == high else getattr(returned, "stopped_by", None)
        return TermValue(clock.status(low, high), low, high, seconds=clock.seconds, stopped_by=stopped_by)

    def _refuse_other_rules(self, definition: Definition) -> None:
        """A quantity that has a goal or an ε is a cost, which wrong answers or rounds would change."""
        is_cost = "goal" in definition.options or "epsilon" in definition.options
        for keyword, words in (("errors", "wrong answers"), ("rounds", "rounds")):
            if keyword in self.rules and is_cost and keyword not in definition.options:
                raise UnsupportedError(f"of the costs, only cc is defined for {words}", place=option(keyword))
