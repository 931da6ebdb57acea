"""`gic`, and its result as text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from gicsolve._check.header import with_empty_proof
from gicsolve._io.load import Source, load
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.files import FilePath, check_outputs
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance
from gicsolve._model.limits import Clock, Limits, Stopped
from gicsolve._model.pools import for_pools
from gicsolve._model.price_kinds import check_prices
from gicsolve._model.problem import Problem, goal_on
from gicsolve._model.queries import PoolCost
from gicsolve._model.result import Result, unstarted_result
from gicsolve._model.spelling import option
from gicsolve._solve.summary import infinite_lines, question_facts, show_names, show_value
from gicsolve._text.columns import columns
from gicsolve._text.curves import plot_curves
from gicsolve._text.plots import check_plot

from .growth import gic_growth, growth_curves, partial_curve
from .identification import check_engine, identification_cost
from .proof import gic_with_proof


def gic(
    source: Source,
    *,
    goal: Goal | None = None,
    engine: str = "search",
    limits: Limits | None = None,
    pool_size: int | None = None,
    pool_cost: PoolCost | None = None,
    proof: FilePath | None = None,
    plot: FilePath | None = None,
) -> Result:
    """Return GIC: the cost of the cheapest certificate, for the oracle that makes it costliest.

    The result's `oracle` picks an answer to every query, and need not agree with any concept. Its `certificate` is the
    cheapest set of queries whose picked answers meet the goal.

    Keywords:
        goal: What to find out. `Goal(delta=...)` gives GPIC.
        engine: "search", or "cpsat" for a second opinion.
        pool_size: Take the greatest value over all pools of at most this many points. The result's `pool` is the worst
            one.
        pool_cost: A function of `query, points, pool` that returns the query's price on that pool, or None for its own.
            The price must not rise as the pool grows.
        proof: A file to write a proof to, for `check`.
        plot: A file to draw GPIC against δ in; or with `pool_size`, the values against the size of the pool.

    >>> result = gic("singletons:n=4")
    >>> print(result.value, set(result.oracle.values()), len(result.certificate))
    3 {'0'} 3
    """
    check_engine(engine)
    if plot is not None:
        check_plot(plot)
    instance = for_pools(load(source), pool_size, pool_cost, proof)
    check_prices(instance, "gic")
    check_outputs(instance._inputs, proof=proof, plot=plot)
    clock = Clock(limits)
    share = clock if plot is None else clock.share(clock.seconds_left / 2)
    if pool_size is not None:
        result = gic_growth(instance, goal, pool_size, share, engine=engine, proof=proof)
        if plot is not None:
            curves = growth_curves(instance, goal, pool_size, clock, engine)
            plot_curves(plot, curves, source=instance.name, x_label="pool size m", y_label="cost")
        return result
    goal = goal_on(instance, goal)
    if plot is not None and (goal.kind not in ("concept", "partial") or goal.allow_ambiguous):
        raise UnsupportedError(
            f"it draws GPIC against δ, so it needs the concept goal or {option('delta')}, with no ambiguity",
            place=option("plot"),
        )
    result = _gic_of_whole(instance, goal, share, engine, proof)
    if plot is not None:
        plot_curves(plot, [partial_curve(instance, clock, engine)], source=instance.name, x_label="δ", y_label="cost")
    return result


def _gic_of_whole(instance: Instance, goal: Goal, clock: Clock, engine: str, proof: FilePath | None) -> Result:
    try:
        problem = Problem.of(instance, goal, clock)
    except Stopped:
        return with_empty_proof(unstarted_result("gic", instance, goal, clock), proof)
    if proof is None:
        return identification_cost(problem, clock, engine=engine)
    return gic_with_proof(problem, clock, proof, engine)


def gic_name(goal: Goal | None, pool_size: int | None = None) -> str:
    """The quantity's name with its arguments, such as "GPIC(m = 4, δ = 1/4)"."""
    name = "GIC"
    arguments = [] if pool_size is None else [f"m = {pool_size}"]
    if goal is not None and goal.delta is not None:
        name = "GPIC"
        arguments.append(f"δ = {goal.delta}")
    return f"{name}({', '.join(arguments)})" if arguments else name


def value_lines(title: str, result: Result, facts: Sequence[tuple[str, str]]) -> list[str]:
    """A quantity's question and its value, then more facts under their headings, and then any reason for infinity."""
    opening = [*question_facts(result), (title, show_value(result))]
    lines = columns((f"{heading}:", value) for heading, value in (*opening, *facts))
    return [*lines, "", *infinite_lines(result)] if result.unsplittable else lines


def gic_lines(result: Result) -> list[str]:
    """GIC with its worst pool, its hardest oracle and that oracle's certificate."""
    facts = []
    if result.pool is not None:
        facts.append(("Worst pool", show_names(result.pool)))
    if result.oracle is not None and result.certificate is not None:
        heading = "Hardest oracle so far" if result.value is None else "Hardest oracle"
        facts.append((heading, show_answers(result.oracle, result.oracle)))
        facts.append(("Its certificate", show_answers(result.oracle, result.certificate)))
    return value_lines(gic_name(result.goal, result.pool_size), result, facts)


def show_answers(oracle: Mapping[str, str], queries: Iterable[str]) -> str:
    """An oracle's answers to these queries, as far as they fit on a line."""
    return show_names(f"{query} = {oracle[query]}" for query in queries)
