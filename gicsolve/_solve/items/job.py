"""Chooses how `solve` takes a game on items: by the search that needs no list, or by the job's own on the list."""

from __future__ import annotations

from dataclasses import replace

from gicsolve import _kernel
from gicsolve._check.header import open_with_header
from gicsolve._check.items import game_fingerprint
from gicsolve._model.item_instance import ItemInstance, needs_no_list, with_list
from gicsolve._model.limits import Clock
from gicsolve._model.objective import read_objective
from gicsolve._model.options import spell_setting
from gicsolve._model.problem import Problem, goal_on
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._solve.jobs.job import Run, check_repeat
from gicsolve._solve.options import SolveOptions
from gicsolve._solve.proof import write_conclusion
from gicsolve._solve.search_options import SearchOptions

from .search import ItemRun, prices_fit_kernel

ACCEPTED = frozenset({"minimize=average", "errors", "repeat", "proof", "partial", "stats", "node_limit"})
# A list of up to so many answers, one for each concept and query, is searched in milliseconds. That search also runs
# the ratio learner, and lowers the average within the worst case.
FEW_CELLS = 1 << 14


def list_needer(instance: ItemInstance, options: SolveOptions) -> str | None:
    """Return what keeps the search on items from taking the request, as a message would name it; or None."""
    settings = options.settings()
    for setting in settings:
        if setting not in ACCEPTED:
            return spell_setting(setting)
    goal = goal_on(instance, options.goal)
    if not needs_no_list(goal):
        return option("allow_ambiguous") if goal.allow_ambiguous else f"the {goal.kind} goal"
    if options.minimize == "average" and options.proof is not None:
        return f"{option('proof')} for the average"
    if options.minimize == "average" and len(set(instance.priors or ())) > 1:
        return "an average under priors"
    if not _kernel.is_built():
        return "a search without the compiled kernel"
    if not prices_fit_kernel(instance.game, options.errors):
        return "a search at prices with so many digits"
    return None


def is_small(instance: ItemInstance, options: SolveOptions) -> bool:
    """Return whether the list is too short to be worth avoiding. With repeated questions it never is."""
    return instance.game.query_count * len(instance.concepts) <= FEW_CELLS and not options.repeat


def bare_problem(instance: ItemInstance, options: SolveOptions) -> Problem:
    """Return the problem with its goal and errors, and no query."""
    check_repeat(options)
    return Problem.of(instance.asking([]), options.goal).with_errors(options.errors, options.repeat)


def with_standard_first(instance: ItemInstance, options: SolveOptions) -> SolveOptions:
    """Return the options with the first query under the name that it has in the list."""
    if options.first is None:
        return options
    return replace(options, first=instance.game.standard_name(str(options.first)))


def solve_game(instance: ItemInstance, options: SolveOptions, clock: Clock, on_list: Run) -> Result:
    """Return the result of `solve`. `on_list` is the job that the options ask for."""
    needer = list_needer(instance, options)
    if needer is not None or is_small(instance, options):
        return on_list(with_list(instance, needer or "solve"), with_standard_first(instance, options), clock)

    search_options = SearchOptions(
        recording=options.proof is not None,
        stats=options.stats,
        objective=read_objective(options.minimize, None, options.errors),
        outlasts_interrupt=True,
    )
    bare = bare_problem(instance, options)
    result, solution = ItemRun(instance, bare, clock, search_options).solve()
    # The list explains an infinite cost by its pairs, and settles a cost that the ban on repeats has raised.
    if (result.unsplittable or result.stopped_by == "size") and instance.can_be_listed and not clock.expired:
        return on_list(instance.listed(), options, clock)
    if options.proof is not None:
        header = {"instance": game_fingerprint(instance), "unit": instance.game.unit, "on_items": True}
        with open_with_header(options.proof, result.statement, instance, **header) as file:
            write_conclusion(file, result, solution, None)
    return replace(result, seconds=clock.seconds)
