"""The record of one learner beside the optimum, with its transcript and its guarantee; and that record as text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from gicsolve._model.errors import InternalError
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.goal import Goal
from gicsolve._model.instance import concept_index, query_index
from gicsolve._model.limits import Status
from gicsolve._model.problem import Problem
from gicsolve._model.records import Bound, Record, RunRecord
from gicsolve._model.result import Result
from gicsolve._model.strategy import Strategy, names_of
from gicsolve._policies.policy import Policy
from gicsolve._text.columns import columns
from gicsolve._text.terminal import plain, stop_lines
from gicsolve._text.values import show_bound, show_number, show_span
from gicsolve._text.wording import counted

from .contest import Contest, Played
from .guarantees import Guarantees

NAMES_SHOWN = 8


@dataclass(frozen=True)
class Exchange(Record):
    """One question with its answer, and the number of concepts left after it. `cost` includes the `setups`."""

    query: str
    answer: str
    cost: Fraction
    left: int
    setups: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Learning(RunRecord):
    """A learner's worst case over every target and teacher, beside the cost complexity.

    Attributes:
        value: The learner's worst case, or None if a limit left it open.
        optimum: The cost complexity, likewise.
        status: "optimal" if both are proved.
        target: The concept that was asked for, or else a worst one.
        transcript: The run against the least helpful teacher for that target.
        target_cost, survivors: What that run costs, and the concepts that it leaves.
        average_cost: The learner's mean cost.
        least_average: The least mean cost of any strategy, if a brief search settles it.
    """

    quantity = "learner_cost"

    learner: str
    status: Status
    value: Exact | None
    lower_bound: Exact
    upper_bound: Exact
    optimum: Exact | None
    optimum_bounds: tuple[Exact, Exact]
    guarantee: Bound | None
    concepts: int
    goal: Goal = field(repr=False)
    seconds: float = field(compare=False, repr=False)
    average_cost: Fraction | None = None
    least_average: Exact | None = None
    least_average_bounds: tuple[Exact, Exact] = field(default=(Fraction(0), INFINITY), repr=False)
    target: str | None = None
    target_cost: Fraction | None = None
    transcript: tuple[Exchange, ...] | None = field(default=None, repr=False)
    survivors: tuple[str, ...] | None = field(default=None, repr=False)
    strategy: Strategy | None = field(default=None, repr=False)
    unsplittable: tuple[str, ...] | None = field(default=None, repr=False)  # proves an infinite value
    sample: Mapping[str, Any] | None = field(default=None, repr=False)  # the PAC learner's pool, and its errors

    def __str__(self) -> str:
        return learning_text(self)


def describe(
    contest: Contest, guarantees: Guarantees, learner: str | Policy, played: Played, target: str | None
) -> Learning:
    """Make the record of a learner that has been played. This searches for the optimum, if no one has yet."""
    problem = contest.problem
    guarantee = None
    if isinstance(learner, str) and not played.unsplittable:
        guarantee = guarantees.of(learner)  # before the optimum takes all the time
    average_low, average_high = guarantees.least_average
    best = contest.optimum()
    lower_bound, upper_bound = played.bounds
    strategy = played.strategy
    if learner == "optimal":
        strategy = best.strategy
        upper_bound = best.upper_bound
    if upper_bound < best.lower_bound:
        raise InternalError("a learner costs less than the proved optimum", place=problem.instance.name)
    # No learner beats the optimum, so each of the two bounds the other.
    lower_bound = max(lower_bound, best.lower_bound)
    optimum_bounds = best.lower_bound, min(best.upper_bound, upper_bound)
    value = _if_met(lower_bound, upper_bound)
    optimum = _if_met(*optimum_bounds)
    run: dict[str, Any] = {"target": target}
    if strategy is not None:
        if target is None:
            target = max(strategy.costs, key=strategy.costs.__getitem__)
        run = _hardest_run(problem, strategy, target)
        average_high = min(average_high, strategy.average_cost)
    return Learning(
        learner=learner_name(learner),
        **contest.clock.ending(complete=value is not None and optimum is not None),
        value=value,
        lower_bound=lower_bound,
        upper_bound=upper_bound,
        optimum=optimum,
        optimum_bounds=optimum_bounds,
        guarantee=guarantee,
        concepts=problem.size,
        goal=problem.goal,
        seconds=contest.clock.seconds,
        strategy=strategy,
        average_cost=None if strategy is None else strategy.average_cost,
        least_average=_if_met(average_low, average_high),
        least_average_bounds=(average_low, average_high),
        unsplittable=names_of(problem, played.unsplittable) if played.unsplittable else None,
        **run,
    )


def _if_met(lower_bound: Exact, upper_bound: Exact) -> Exact | None:
    return lower_bound if lower_bound == upper_bound else None


def unplayed(learner: str | Policy, nothing: Result, target: str | None) -> Learning:
    """For a run that was stopped before its problem was built, with the result `nothing` for the optimum."""
    shared = ("status", "stopped_by", "value", "lower_bound", "upper_bound", "concepts", "goal", "seconds")
    fields = {name: getattr(nothing, name) for name in shared}
    return Learning(
        learner=learner_name(learner),
        optimum=None,
        optimum_bounds=(Fraction(0), INFINITY),
        guarantee=None,
        target=target,
        **fields,
    )


def learner_name(learner: object) -> str:
    """The name of a built-in learner, or of a user's function."""
    return learner if isinstance(learner, str) else getattr(learner, "__name__", type(learner).__name__)


class _Branch(NamedTuple):
    answer: int
    price: Fraction  # for the target
    child: int


def _hardest_run(problem: Problem, strategy: Strategy, target: str) -> dict[str, Any]:
    """The costliest transcript that is true of the target, checked against the strategy's price for it."""
    instance, nodes = problem.instance, strategy.nodes
    concept = concept_index(instance, target)
    own_name = instance.concepts[concept]  # the target may be another name of a merged concept

    def true_answers(number: int) -> list[_Branch]:
        node = nodes[number]
        if node.query is None:
            return []
        answers = problem.queries[query_index(instance, node.query)].answers
        names = {answer: answers.names[answer] for answer in answers.of(concept)}
        return [_Branch(answer, node.price(name, own_name), node.answers[name]) for answer, name in names.items()]

    branches: dict[int, list[_Branch]] = {}
    stack = [strategy.root]
    while stack:
        number = stack.pop()
        if number not in branches:
            branches[number] = true_answers(number)
            stack += (branch.child for branch in branches[number])
    ahead: dict[int, Fraction] = {}  # the most that the target can still pay, from each node
    for number in sorted(branches, reverse=True):  # branches lead forward
        ahead[number] = max((price + ahead[child] for _, price, child in branches[number]), default=Fraction(0))

    transcript = []
    number = strategy.root
    alive = problem.everything
    while (name := nodes[number].query) is not None:
        query = problem.queries[query_index(instance, name)]
        setups = tuple(nodes[number].setups)
        answer, price, number = max(branches[number], key=lambda branch: branch.price + ahead[branch.child])
        alive &= query.answers.masks[answer]
        transcript.append(Exchange(name, query.answers.names[answer], price, alive.bit_count(), setups))
    cost = sum((exchange.cost for exchange in transcript), Fraction(0))
    ends_rightly = (alive >> concept) & 1 and problem.rule.is_finished(alive)
    if not ends_rightly or cost != strategy.costs[own_name]:
        raise InternalError("the transcript does not force the learner's cost", place=instance.name)
    return {"target": target, "target_cost": cost, "transcript": transcript, "survivors": names_of(problem, alive)}


def _some_names(names: tuple[str, ...]) -> str:
    more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return plain(", ".join(names[:NAMES_SHOWN]) + more)


def unsplittable_lines(learning: Learning) -> list[str]:
    names = learning.unsplittable
    return [f"The cost is infinite: no query is sure to split {_some_names(names)}."] if names else []


def learning_text(learning: Learning) -> str:
    """A learner's costs, and the transcript that forces its worst case."""
    rows = [
        ("worst case", show_span(learning.lower_bound, learning.upper_bound)),
        ("optimum", show_span(*learning.optimum_bounds)),
    ]
    if learning.guarantee:
        rows.append(("guarantee", show_bound(learning.guarantee)))
    if learning.average_cost is not None:
        rows.append(("average", show_number(learning.average_cost)))
        rows.append(("least average", show_span(*learning.least_average_bounds)))
    if sample := learning.sample:
        points = f"distinct points {len(sample['points']):,}, labellings {sample['labellings']:,}"
        rows.insert(0, ("pool", f"{sample['draws']:,} draws, seed {sample['seed']}: {points}"))
        failed = f"{sample['failed_targets']} of {learning.concepts} targets are above ε = {sample['epsilon']}"
        rows.append(("worst error", f"{sample['worst_error']}; {failed}"))
    lines = [plain(f"Learner {learning.learner}, on {counted(learning.concepts, 'concept')}")]
    lines += columns(rows, indent="  ")
    if learning.transcript is not None and learning.survivors is not None:
        steps = [
            (each.query, each.answer, each.cost, each.left, ", ".join(each.setups)) for each in learning.transcript
        ]
        has_setups = any(each.setups for each in learning.transcript)
        headings = ("query", "answer", "cost", "left", "set-ups paid" if has_setups else "")
        lines += [
            "",
            plain(f"Against {learning.target} the least helpful teacher makes it pay {learning.target_cost}:"),
            *columns([headings, *steps], right=(2, 3), indent="  "),
            f"That leaves {_some_names(learning.survivors)}.",
        ]
    return "\n".join([*lines, *unsplittable_lines(learning), *stop_lines(learning)])
