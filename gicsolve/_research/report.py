"""`report`: the main quantities of one instance side by side, with the theorem that ties them together."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from gicsolve._gic.api import gic_name
from gicsolve._io.load import Source, load
from gicsolve._keys.notebook import grid_html, lines_html
from gicsolve._measures.catalogue import MEASURES
from gicsolve._measures.quantities import Quantities
from gicsolve._model.errors import InputError, UnsupportedError, reason
from gicsolve._model.exact import INFINITY, Exact, show_exact
from gicsolve._model.goal import Goal
from gicsolve._model.limits import Clock, Limits, Status, Stopped
from gicsolve._model.price_kinds import BY_TARGET, SETUPS, price_kinds
from gicsolve._model.problem import Problem, goal_on
from gicsolve._model.reals import harmonic, plain_number
from gicsolve._model.records import Record, RunRecord
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._model.statement import Statement
from gicsolve._model.stop_rules import AtMost
from gicsolve._solve.summary import infinite_lines, show_value
from gicsolve._text.columns import columns
from gicsolve._text.terminal import plain, why_stopped
from gicsolve._text.values import show_number, show_span, with_decimal
from gicsolve._text.wording import counted


@dataclass(frozen=True)
class Sandwich(Record):
    """Theorem 2.1 of Hanneke: GIC ≤ CC ≤ the ratio learner ≤ GIC·H(`terms`), where H is the harmonic number.

    `form` is "concept" (`terms` is |C| − 1), "partial" (|C| less the survivors) or "pairs" (the conflicting pairs);
    or "outputs", to which it does not apply. `log_bound` is GIC·log₂|C|, in the concept form. `status` is holds,
    violated, undecided or not_applicable; and `reason` says why the theorem does not apply.
    """

    form: str
    terms: int | None  # None if a limit came before the pairs were counted
    status: str
    harmonic_bound: float | None = None
    log_bound: float | None = None
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class Report(RunRecord):
    """The main quantities of one instance: `cost_complexity`, `gic`, the `theorem` that links them, and the `measures`.

    `status` is "optimal" if both CC and GIC are proved. `not_applicable` says why a measure is absent.
    `gic` is None under prices by target, where it is not defined.
    """

    format = "gicsolve-report/1"

    instance: str
    status: Status
    concepts: int
    queries: int
    goal: Goal
    seconds: float = field(compare=False)
    cost_complexity: Result
    gic: Result | None
    ratio_learner_cost: Exact | None  # None if a limit came first
    theorem: Sandwich
    measures: Mapping[str, Result] = field(repr=False)
    not_applicable: Mapping[str, str] = field(repr=False)

    def __str__(self) -> str:
        return "\n".join(report_lines(self))

    def _repr_html_(self) -> str:
        grid = [("Quantity", "Value", "Note"), *_cost_rows(self), *_measure_rows(self)]
        below = [*_infinite_lines(self), *_theorem_lines(self), *_absent_lines(self)]
        return f"<div>{lines_html(_heading(self))}{grid_html(grid, (0, 2), below)}</div>"


def report(
    source: Source, *, goal: Goal | None = None, limits: Limits | None = None, measure_time: float = 1.0
) -> Report:
    """CC, GIC, the ratio learner's worst case, Theorem 2.1 with their numbers, and the measures that apply.

    The measures share `measure_time` seconds, within any time limit; those left open come with bounds.

    >>> summary = report("warmuth")
    >>> print(summary.gic.value, summary.cost_complexity.value, summary.theorem.status, summary.measures["vc"].value)
    3 4 holds 2
    """
    if not isinstance(measure_time, int | float) or not measure_time >= 0:
        cause = f"expected a number of seconds, 0 or more, found {measure_time!r}"
        raise InputError(cause, place=option("measure_time"))
    instance = load(source)
    clock = Clock(limits)
    quantities = Quantities(instance, goal)
    problem = None
    with suppress(Stopped):
        problem = quantities.problem(clock)
    # Of a time limit, up to a fifth is kept for the measures. CC may take two thirds of the rest, and GIC what is left.
    kept = min(measure_time, clock.seconds_left / 5) if clock.seconds_left < INFINITY else 0
    cost = quantities.result("cc", clock.share((clock.seconds_left - kept) * 2 / 3))
    gic = None
    if BY_TARGET not in price_kinds(instance):
        gic = quantities.result("gic", clock.share(clock.seconds_left - kept), strategy_cost=cost.upper_bound)
    ratio = INFINITY if cost.value == INFINITY else cost.ratio_learner_cost
    measures, reasons = _run_measures(quantities, clock.aside(measure_time))
    is_proved = all(result.status == "optimal" for result in (cost, gic) if result is not None)
    return Report(
        instance=instance.name,
        **clock.ending(complete=is_proved and not clock.interrupted),
        concepts=len(instance.concepts),
        queries=len(instance.queries),
        goal=goal_on(instance, quantities.goal),
        seconds=clock.seconds,
        cost_complexity=cost,
        gic=gic,
        ratio_learner_cost=ratio,
        theorem=_sandwich(problem, None if gic is None else gic.value, cost.value, ratio),
        measures={name: measures[name] for name in MEASURES if name in measures},
        not_applicable={name: reasons[name] for name in MEASURES if name in reasons},
    )


def _run_measures(quantities: Quantities, clock: Clock) -> tuple[dict[str, Result], dict[str, str]]:
    """The results of the measures that apply, and the reasons why the others do not.

    Each gets an equal part of the time that is left, so the slow ones, which come last, get what the quick ones spare.
    """
    goal = quantities.goal
    results = {}
    reasons = {}
    names = sorted((name for name, each in MEASURES.items() if each.in_report), key=lambda name: MEASURES[name].effort)
    for done, name in enumerate(names):
        share = clock.share(clock.seconds_left / (len(names) - done))
        try:
            results[name] = quantities.result(name, share, radius=goal.radius, delta=goal.delta)
        except (InputError, UnsupportedError) as error:
            reasons[name] = reason(error, quantities.instance.name)
    return results, reasons


def _sandwich(problem: Problem | None, gic: Exact | None, cost: Exact | None, ratio: Exact | None) -> Sandwich:
    """Hold Theorem 2.1 against the values. Each argument is None if a limit came before it was known."""
    if problem is None:  # only a goal on pairs takes long to build
        return Sandwich("pairs", None, "undecided")
    if problem.goal.asks_for_output:
        reason = "under a goal of acceptable outputs the ratio learner has no guarantee"
        return Sandwich("outputs", None, "not_applicable", reason=reason)
    if isinstance(problem.rule, AtMost):
        form = "concept" if problem.goal.delta is None else "partial"
        terms = problem.size - problem.rule.survivors
    else:
        form = "pairs"
        terms = problem.potential(problem.everything)
    if why_not := _why_not_applicable(problem, gic):
        return Sandwich(form, terms, "not_applicable", reason=why_not)
    if gic is None:
        return Sandwich(form, terms, "undecided")
    bound = harmonic(terms) * gic
    status = "undecided"
    if cost is not None and ratio is not None:
        status = "holds" if gic <= cost <= ratio <= bound else "violated"
    log_bound = float(gic) * math.log2(problem.size) if form == "concept" else None
    return Sandwich(form, terms, status, float(plain_number(bound)), log_bound)


def _why_not_applicable(problem: Problem, gic: Exact | None) -> str | None:
    kinds = price_kinds(problem.instance)
    if BY_TARGET in kinds:
        return "GIC is not defined under prices by target"
    if gic == INFINITY:
        return "every side is infinite"
    if not problem.game.strategies_bound_gic:
        return "at these prices by answer, GIC may be above CC"
    if SETUPS in kinds:
        return "under set-ups GIC ≤ CC, but the ratio learner has no guarantee"
    return None


def report_lines(report: Report) -> list[str]:
    """The report on one screen."""
    sections = [
        columns(_cost_rows(report), indent="  "),
        _infinite_lines(report),
        _theorem_lines(report),
        ["Measures:", *columns(_measure_rows(report), indent="  "), *_absent_lines(report)],
    ]
    lines = _heading(report)
    for section in filter(None, sections):
        lines += ["", *section]
    return lines


def _heading(report: Report) -> list[str]:
    queries = f"{report.queries:,} {'query' if report.queries == 1 else 'queries'}"
    sizes = f"{report.instance}: {counted(report.concepts, 'concept')}, {queries}"
    (goal,) = Statement(quantity="report", goal=report.goal).conditions()
    return [plain(sizes), f"Goal: {goal.in_full}"]


def _infinite_lines(report: Report) -> list[str]:
    """Why the cost is infinite, by whichever of the two searches found that."""
    if report.cost_complexity.unsplittable or report.gic is None:
        return infinite_lines(report.cost_complexity)
    return infinite_lines(report.gic)


def _cost_rows(report: Report) -> list[tuple[str, str, str]]:
    cost = report.cost_complexity
    gic = "not defined" if report.gic is None else show_value(report.gic)
    ratio = report.ratio_learner_cost
    greedy = why_stopped(cost.stopped_by) if ratio is None else with_decimal(ratio)
    return [
        ("CC", show_value(cost), "the least worst-case cost of any strategy"),
        (gic_name(report.goal), gic, "the cheapest certificate of the hardest oracle"),
        ("Ratio learner", greedy, "the greedy worst case"),
    ]


def _span(result: Result) -> str:
    return show_span(result.lower_bound, result.upper_bound)


def _theorem_lines(report: Report) -> list[str]:
    """The chain of inequalities in symbols, and under it in numbers."""
    theorem = report.theorem
    if theorem.reason is not None:
        return [f"Theorem 2.1 (Hanneke) does not apply: {theorem.reason}."]
    if report.gic is None:
        return ["Theorem 2.1 (Hanneke) does not apply: there is no GIC."]
    name = "GPIC" if theorem.form == "partial" else "GIC"
    terms = "?" if theorem.terms is None else f"{theorem.terms:,}"
    ratio = "?" if report.ratio_learner_cost is None else show_exact(report.ratio_learner_cost)
    symbols = [name, "≤", "CC", "≤", "ratio learner", "≤", f"{name}·H({terms})"]
    numbers = [_span(report.gic), "≤", _span(report.cost_complexity), "≤", ratio, "≤", _rounded(theorem.harmonic_bound)]
    if theorem.form == "concept":
        symbols += ["≤", f"GIC·log₂ {report.concepts:,}"]
        numbers += ["≤", _rounded(theorem.log_bound)]
    counted_by_h = {"concept": "concepts less one", "partial": "concepts to be removed", "pairs": "conflicting pairs"}
    outcome = {"holds": "holds", "violated": "is VIOLATED", "undecided": "is undecided at the limit"}[theorem.status]
    heading = f"Theorem 2.1 (Hanneke) {outcome}; H is the harmonic number of the {counted_by_h[theorem.form]}:"
    return [heading, *columns([symbols, numbers], indent="  ")]


def _rounded(value: float | None) -> str:
    """A bound of the theorem: a whole number as it is, and any other rounded."""
    if value is None:
        return "?"
    return f"{value:.0f}" if value.is_integer() and value < 1e9 else show_number(value)


def _measure_rows(report: Report) -> list[tuple[str, str, str]]:
    rows = []
    for name, result in report.measures.items():
        witness = {} if result.witness is None else result.witness
        symbols = {"radius": "r", "tau": "τ", "delta": "δ"}
        notes = [f"{symbol} = {witness[key]}" for key, symbol in symbols.items() if key in witness]
        if name == "risk" and "concept" in witness:
            notes.append(f"h* = {witness['concept']}")
        if result.value is None:
            notes.append(f"open; try `gicsolve measure {name}`")
        rows.append((MEASURES[name].title, _span(result), ", ".join(notes)))
    return rows


def _absent_lines(report: Report) -> list[str]:
    """The measures that do not apply, grouped by their reason."""
    by_reason: dict[str, list[str]] = {}
    for name, why in report.not_applicable.items():
        by_reason.setdefault(why, []).append(name)
    absent = [plain(f"  {', '.join(names)}: {why}") for why, names in by_reason.items()]
    return ["Not applicable:", *absent] if absent else []
