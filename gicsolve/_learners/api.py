"""`learn`: one noiseless learner, or all of them side by side."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Literal, TypedDict, Unpack, overload

from gicsolve._io.load import Source, load
from gicsolve._measures.quantities import Quantities
from gicsolve._model.arguments import read_chance, read_seed
from gicsolve._model.errors import UnsupportedError, reason
from gicsolve._model.exact import INFINITY, Exact, Number
from gicsolve._model.goal import Goal
from gicsolve._model.instance import concept_index
from gicsolve._model.limits import Clock, Limits, Status, Stopped
from gicsolve._model.records import RunRecord
from gicsolve._model.result import unstarted_result
from gicsolve._model.spelling import option
from gicsolve._model.terms import unknown_term
from gicsolve._policies.policy import Policy
from gicsolve._text.columns import columns
from gicsolve._text.terminal import plain, stop_lines
from gicsolve._text.values import show_number, show_span

from .contest import LEARNERS, Contest, Played, read_order
from .guarantees import Guarantees
from .learning import Learning, describe, unplayed, unsplittable_lines
from .pac_learner import learn_from_pool

_NAMES = (*LEARNERS, "pac", "all")
_BY_EFFORT = ("ratio", "halving", "mellow", "splitting", "prior", "information", "optimal", "spy")  # the quick first


class _Options(TypedDict, total=False):
    goal: Goal | None
    target: str | None
    order: Sequence[str] | None
    epsilon: Number | None
    delta: Number | None
    seed: int
    limits: Limits | None


@overload
def learn(learner: Literal["all"], source: Source, **options: Unpack[_Options]) -> Comparison: ...  # type: ignore[overload-overlap]
@overload
def learn(learner: str | Policy, source: Source, **options: Unpack[_Options]) -> Learning: ...
def learn(
    learner: str | Policy,
    source: Source,
    *,
    goal: Goal | None = None,
    target: str | None = None,
    order: Sequence[str] | None = None,
    epsilon: Number | None = None,
    delta: Number | None = None,
    seed: int = 0,
    limits: Limits | None = None,
) -> Learning | Comparison:
    """A noiseless learner's exact worst case, over every target and every choice of the teacher, beside the optimum.

    `learner` is "ratio", "halving", "spy", "splitting", "mellow", "optimal", "prior", "information" or "pac"; "all", to
    compare them; or a policy of your own (see `VersionSpace`). `target` picks the concept whose transcript is given.
    `order` lists the queries that the mellow learner tries first. `epsilon`, `delta` and `seed` draw the PAC learner's
    pool.

    >>> result = learn("ratio", "greedy-trap")
    >>> print(result.value, result.optimum, [exchange.query for exchange in result.transcript])
    3 2 ['half', 'which']
    """
    if not callable(learner) and learner not in _NAMES:
        raise unknown_term("learner", learner, _NAMES)
    if order is not None and learner not in ("mellow", "all"):
        raise UnsupportedError("it applies only to the mellow learner", place=option("order"))
    wants_pool = learner == "pac" or epsilon is not None or delta is not None
    if wants_pool and (learner not in ("pac", "all") or epsilon is None or delta is None):
        raise UnsupportedError(
            f"the pac learner needs both it and {option('delta')}, and no other learner takes it",
            place=option("epsilon"),
        )
    if learner == "pac" and goal not in (None, Goal(), Goal("concept")):
        raise UnsupportedError(
            "the pac learner identifies the labels of its pool, so it takes no goal", place=option("goal")
        )
    instance = load(source)
    clock = Clock(limits)
    if target is not None:
        concept_index(instance, target)

    play_pac = None
    if epsilon is not None and delta is not None:
        chances = read_chance(epsilon, "epsilon"), read_chance(delta, "delta")
        play_pac = partial(learn_from_pool, instance, *chances, read_seed(seed), target, clock)
        if learner == "pac":
            return play_pac()
    try:
        guarantees = Guarantees(Quantities(instance, goal), clock)
    except Stopped:
        nothing = unstarted_result("cost_complexity", instance, goal, clock)
        if learner != "all":
            return unplayed(learner, nothing, target)
        learners = tuple(unplayed(name, nothing, target) for name in LEARNERS)
        return Comparison(
            **clock.ending(complete=False), optimum=None, learners=learners, skipped={}, seconds=clock.seconds
        )
    contest = Contest(guarantees.problem, clock, read_order(order))
    if learner == "all":
        return _compare_all(contest, guarantees, target, play_pac)
    return describe(contest, guarantees, learner, contest.play(learner, clock), target)


def _compare_all(
    contest: Contest, guarantees: Guarantees, target: str | None, play_pac: Callable[[], Learning] | None
) -> Comparison:
    """Play every learner that applies, each with half of the time that is left."""
    instance = contest.problem.instance
    clock = contest.clock
    played: dict[str, Played] = {}
    skipped: dict[str, str] = {}
    pooled: list[Learning] = []
    for name in _BY_EFFORT:
        try:
            played[name] = contest.play(name, clock.share(clock.seconds_left / 2))
        except UnsupportedError as error:
            skipped[name] = reason(error, instance.name)
    if play_pac is None:
        skipped["pac"] = f"it needs {option('epsilon')} and {option('delta')}"
    else:
        try:
            pooled.append(play_pac())
        except UnsupportedError as error:
            skipped["pac"] = reason(error, instance.name)
    learners = (
        *(describe(contest, guarantees, name, played[name], target) for name in LEARNERS if name in played),
        *pooled,
    )
    return Comparison(
        **clock.ending(complete=all(learning.status == "optimal" for learning in learners)),
        optimum=next((each.optimum for each in learners if each.optimum is not None and each.sample is None), None),
        learners=learners,
        skipped=skipped,
        seconds=clock.seconds,
    )


@dataclass(frozen=True, kw_only=True)
class Comparison(RunRecord):
    """Every built-in learner on one instance. `skipped` says why a learner does not apply."""

    quantity = "learner_costs"

    status: Status
    optimum: Exact | None
    learners: tuple[Learning, ...]
    skipped: Mapping[str, str]
    seconds: float = field(compare=False, repr=False)

    def __str__(self) -> str:
        return comparison_text(self)


def _ratio(value: Exact | None, least: Exact | None) -> str:
    if isinstance(value, Fraction) and isinstance(least, Fraction) and least:
        return f"{float(value / least):.2f}"
    return "-"


def comparison_text(comparison: Comparison, *, target: str | None = None) -> str:
    """A line for each learner. With a `target`, its cost stands in the place of the worst target."""
    last = "worst target" if target is None else f"cost for {target}"
    rows = [("learner", "worst case", "/ optimum", "average", "/ least", "guarantee", last)]
    for learning in comparison.learners:
        worst_target = "-" if learning.target is None else learning.target
        rows.append(
            (
                f"{learning.learner} (on its pool)" if learning.sample else learning.learner,
                show_span(learning.lower_bound, learning.upper_bound),
                _ratio(learning.value, learning.optimum),
                "-" if learning.average_cost is None else f"{float(learning.average_cost):.2f}",
                _ratio(learning.average_cost, learning.least_average),
                show_number(learning.guarantee.value if learning.guarantee else None),
                worst_target if target is None else show_number(learning.target_cost),
            )
        )
    lines = columns(rows, right=(1, 2, 3, 4, 5))
    lows, highs = zip(*(each.least_average_bounds for each in comparison.learners if not each.sample), strict=True)
    if min(highs) < INFINITY:
        lines.append(f"Least average: {show_span(max(lows), min(highs))}")
    lines += unsplittable_lines(comparison.learners[0])
    lines += [plain(f"Not run: {name}; {why}") for name, why in comparison.skipped.items()]
    return "\n".join([*lines, *stop_lines(comparison)])
