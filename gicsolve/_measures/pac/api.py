"""`pac`: the (ε, δ)-cost complexity, within Hanneke's bracket, with its record and its text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil
from typing import Any, Literal, TypeAlias

from gicsolve._gic.growth import gic_growth
from gicsolve._io.load import Source, load
from gicsolve._measures.closed_forms import ClosedForm, consistent_sample_size, paper_bounds
from gicsolve._model.arguments import read_chance
from gicsolve._model.errors import InternalError
from gicsolve._model.exact import INFINITY, Exact, Number, show_exact
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance, on_single_points
from gicsolve._model.limits import Clock, Limits, Stopped
from gicsolve._model.pools import for_pools
from gicsolve._model.problem import Problem
from gicsolve._model.queries import PoolCost
from gicsolve._model.records import RunRecord
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._solve.growth import cost_growth
from gicsolve._solve.summary import show_names
from gicsolve._text.columns import columns
from gicsolve._text.terminal import show_bounds, why_stopped
from gicsolve._text.values import show_number

from .pool import HardWorld
from .search import QUANTITY, TIE, CostSearch, ErrorAtBudget
from .subclasses import SubclassSearch

# With no time limit, these parts get so many seconds.
SUBCLASS_SECONDS = 1.0  # the subclasses, and again the closed forms
SEARCH_SECONDS = 4.0  # the exact cost, on up to FEW_POINTS points
ERRORS_SECONDS = 4.0  # then the error at each budget
BRIEF_SECONDS = 1.0  # each of those two, on more points
FEW_POINTS = 8

LeftOpen: TypeAlias = Literal["tie", "allowance"]


@dataclass(frozen=True, kw_only=True)
class PacBracket(RunRecord):
    """The (ε, δ)-cost complexity lies from `lower_bound` to `upper_bound`. If they meet, `status` is "optimal".

    The status is "limit" or "interrupted" if that left it open. It is "bracket" if no limit did, and `left_open` then
    says what: the time that the search has by default ("allowance"), or an error of exactly δ ("tie").

    `masses` force the lower bound, if the search for the exact cost has reached it, and `worlds` show that to `check`.
    `errors` holds the least chance of failure at each budget; at a limit, only at the first few.

    `lower` is GPIC(`pool_size`, δ) and `upper` is CC(`sample_size`), both of the whole class: Hanneke's bracket.
    `subclass`, if not None, names concepts whose GPIC on `subclass_pool`, `subclass_bound`, raises its lower end.
    """

    quantity = QUANTITY

    value: Exact | None  # if the bounds meet
    epsilon: Fraction
    delta: Fraction
    status: str
    left_open: LeftOpen | None = field(repr=False)
    lower_bound: Exact
    upper_bound: Exact
    masses: Mapping[str, Fraction] | None = field(repr=False)
    worlds: tuple[HardWorld, ...] | None = field(compare=False, repr=False)
    errors: tuple[ErrorAtBudget, ...] = field(repr=False)
    has_all_errors: bool = field(repr=False)
    concepts: int
    seconds: float = field(compare=False)
    pool_size: int
    sample_size: int
    subclass: tuple[str, ...] | None
    subclass_pool: tuple[str, ...] | None
    subclass_bound: Exact | None = field(repr=False)
    lower: Result = field(repr=False)
    upper: Result = field(repr=False)
    closed_forms: tuple[ClosedForm, ...] = field(repr=False)
    passive_sample_sizes: tuple[ClosedForm, ...] = field(repr=False)
    reading: Mapping[str, Any] | None = field(repr=False)  # how the instance was read, so that `check` can do the same

    def __str__(self) -> str:
        return "\n".join(pac_lines(self))


def pac(
    source: Source, *, epsilon: Number, delta: Number, pool_cost: PoolCost | None = None, limits: Limits | None = None
) -> PacBracket:
    """The cost of reaching error ε with a chance of failure of δ, by queries on an unlabelled pool, under any masses.

    It is exact for a class on a few points. Otherwise the result has bounds, which lie within Hanneke's bracket, from
    GPIC(⌈(1 − ε)/ε⌉, δ) to CC(⌈ln(|C|/δ)/ε⌉). It adds the papers' closed forms and passive sample sizes. `pool_cost`
    is as in `gic`.

    >>> result = pac("singletons:n=5", epsilon="1/3", delta="2/5")
    >>> print(result.value, *(each.error for each in result.errors))
    3 4/5 3/5 2/5 1/5 0
    """
    error = read_chance(epsilon, "epsilon")
    failure = read_chance(delta, "delta")
    instance = load(source)
    instance = for_pools(instance, consistent_sample_size(len(instance.concepts), error, failure), pool_cost)
    return _pac(instance, error, failure, Clock(limits))


def _pac(instance: Instance, epsilon: Fraction, delta: Fraction, clock: Clock) -> PacBracket:
    """Compute Hanneke's bracket and closed forms, then search for the exact cost, and then for the errors."""
    pool_size = ceil((1 - epsilon) / epsilon)
    sample_size = consistent_sample_size(len(instance.concepts), epsilon, delta)
    goal = Goal(delta=delta)
    lower = gic_growth(instance, goal, pool_size, clock.share(clock.seconds_left / 4))
    upper = cost_growth(instance, None, sample_size, clock.share(clock.seconds_left / 2))
    subclasses = SubclassSearch(instance, goal, pool_size, lower, _spare_clock(clock))
    with suppress(Stopped):
        for _ in subclasses.trials():
            if subclasses.value >= upper.upper_bound:
                break
    closed_forms, passive = paper_bounds(instance, epsilon, delta, sample_size, _spare_clock(clock))

    hard_pools = [[instance.points.index(x) for x in pool] for pool in (subclasses.pool, lower.pool) if pool]
    search = CostSearch(instance, epsilon, hard_pools)
    search_clock = _search_clock(instance, SEARCH_SECONDS, clock)
    search.run(delta, search_clock, upper.upper_bound)
    lower_bound = search.lower_bound
    if _is_gpic_a_bound(instance):
        lower_bound = max(lower_bound, subclasses.value)
    if lower_bound > search.upper_bound:
        raise InternalError(f"the bounds {lower_bound} and {search.upper_bound} have crossed", place=instance.name)

    status: str = clock.status(lower_bound, search.upper_bound)
    left_open = _left_open(search, search_clock, clock) if status == "limit" else None
    if left_open:
        status = "bracket"
    elif status == "limit" and search_clock.stopped_by:
        clock.note(search_clock.stopped_by)
    stopped_by = None if status in ("optimal", "bracket") else clock.stopped_by

    has_witness = search.lower_bound == lower_bound
    errors, has_all_errors = _errors_by_budget(search, clock)
    return PacBracket(
        value=lower_bound if status == "optimal" else None,
        epsilon=epsilon,
        delta=delta,
        status=status,
        stopped_by=stopped_by,
        left_open=left_open,
        lower_bound=lower_bound,
        upper_bound=search.upper_bound,
        masses=search.masses if has_witness else None,
        worlds=search.worlds if has_witness and not instance._pool_cost else None,  # `check` lacks those prices
        errors=errors,
        has_all_errors=has_all_errors,
        concepts=len(instance.concepts),
        seconds=clock.seconds,
        pool_size=pool_size,
        sample_size=sample_size,
        subclass=subclasses.concepts,
        subclass_pool=subclasses.pool,
        subclass_bound=subclasses.value if subclasses.concepts else None,
        lower=lower,
        upper=upper,
        closed_forms=closed_forms,
        passive_sample_sizes=passive,
        reading=instance.reading,
    )


def _left_open(search: CostSearch, search_clock: Clock, clock: Clock) -> LeftOpen | None:
    """Return what has kept the bounds apart, or None if a limit of the caller's has."""
    if search.is_finished:
        return "tie"
    if clock.stopped_by is None and search_clock.stopped_by in ("time", "size"):
        return "allowance"
    return None


def _errors_by_budget(search: CostSearch, clock: Clock) -> tuple[tuple[ErrorAtBudget, ...], bool]:
    """Return the errors that there is time for, once the cost is found; and whether those are all."""
    errors = []
    if search.is_finished:
        with suppress(Stopped):
            for each in search.errors(_search_clock(search.instance, ERRORS_SECONDS, clock).aside()):
                errors.append(each)
            return tuple(errors), True
    return tuple(errors), False


def _is_gpic_a_bound(instance: Instance) -> bool:
    """Under prices by answer, an oracle may give a costly answer that no learner need ever pay for."""
    return Problem.of(on_single_points(instance), Goal("concept")).game.strategies_bound_gic


def _spare_clock(clock: Clock) -> Clock:
    """Return a clock for work that only adds to the bracket's two ends."""
    return clock.aside(SUBCLASS_SECONDS if clock.seconds_left == INFINITY else clock.seconds_left / 8)


def _search_clock(instance: Instance, seconds: float, clock: Clock) -> Clock:
    """Return all the time that is left of a time limit; or, without one, a default allowance, which is no limit."""
    if clock.seconds_left < INFINITY:
        return clock.share()
    return clock.aside(seconds if len(instance.points) <= FEW_POINTS else BRIEF_SECONDS)


def pac_lines(result: PacBracket) -> list[str]:
    """The cost with its hardest masses and the errors, and then Hanneke's bounds."""
    low, high = show_exact(result.lower_bound), show_exact(result.upper_bound)
    setting = f"at ε = {result.epsilon}, δ = {result.delta}"
    if result.value is None:
        lines = [f"{low} ≤ (ε, δ)-cost complexity ≤ {high}   {setting}", f"This is a bracket: {_why_open(result)}"]
    else:
        lines = [f"(ε, δ)-cost complexity:  {low}   {setting}"]
    if result.masses:
        lines.append(f"Masses that force {low}:  {_show_masses(result.masses)}")
    return [
        *lines,
        *_error_lines(result),
        "",
        "Hanneke's bracket:",
        *_bracket_lines(result),
        "",
        "Hanneke's looser upper bounds:",
        *_table(result.closed_forms),
        "",
        "Labelled examples for a passive learner:",
        *_table(result.passive_sample_sizes),
    ]


def _why_open(result: PacBracket) -> str:
    if result.left_open == "tie":
        return f"{TIE}."
    if result.left_open == "allowance":
        return (
            f"the search for the exact cost has used up its default allowance. A {option('time_limit')} replaces that."
        )
    return f"the run was {why_stopped(result.stopped_by)}."


def _show_masses(masses: Mapping[str, Fraction]) -> str:
    points_of: dict[Fraction, list[str]] = {}
    for point, mass in masses.items():
        points_of.setdefault(mass, []).append(point)
    return "; ".join(f"{mass} on {show_names(points, 60)}" for mass, points in points_of.items())


def _error_lines(result: PacBracket) -> list[str]:
    lines = []
    if result.errors:
        rows = [(show_exact(each.budget), str(each.error), _show_masses(each.masses)) for each in result.errors]
        if result.errors[-1].error == 0:
            rows[-1] = (*rows[-1][:2], "")
        lines = ["", *columns([("Budget", "Least chance of failure", "Hardest masses"), *rows], right=(0,))]
        if len(rows) > 1:
            lines.append("The true masses may differ slightly from these, so an error of exactly ε on them can fail.")
    if not result.has_all_errors and (result.errors or result.value is not None):
        which = "greater budgets" if result.errors else "each budget"
        lines.append(f"The chance of failure at {which} was not settled; a longer {option('time_limit')} may do it.")
    return lines


def _bracket_lines(result: PacBracket) -> list[str]:
    ends = [("Lower end:", f"GPIC(m = {result.pool_size:,}, δ) is {show_bounds(result.lower)}")]
    if result.lower.pool:
        ends.append(("", f"on the pool {show_names(result.lower.pool, 70)}"))
    if result.subclass and result.subclass_pool and result.subclass_bound is not None:
        names = show_names(result.subclass, 60)
        ends.append(("", f"raised to {show_exact(result.subclass_bound)} by the subclass {names}"))
        ends.append(("", f"on the pool {show_names(result.subclass_pool, 70)}"))
    ends.append(("Upper end:", f"CC(M = {result.sample_size:,}) is {show_bounds(result.upper)}"))
    if result.upper.pool:
        ends.append(("", f"on the pool {show_names(result.upper.pool, 70)}"))
    return list(columns(ends, indent="  "))


def _table(forms: Sequence[ClosedForm]) -> list[str]:
    def outcome(form: ClosedForm) -> str:
        if form.value is None:
            return f"does not apply: {form.reason}"
        value = f"{form.value:,}" if isinstance(form.value, int) else show_number(form.value)
        return f"{value}, from {form.formula}"

    return columns(((form.name, outcome(form)) for form in forms), indent="  ")
