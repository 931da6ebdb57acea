"""The function `solve`, and its jobs: it picks the one that the options ask for, and refuses what that does not take.

To add a job, declare its options in `options.py`, write it as a module of `jobs/`, and list it in `JOBS`.
"""

from __future__ import annotations

import inspect
from collections.abc import Container

from gicsolve._io.load import Source, load
from gicsolve._io.reading import OPTIONS
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.files import check_outputs
from gicsolve._model.goal import Goal
from gicsolve._model.item_instance import ItemInstance
from gicsolve._model.limits import Clock, Limits
from gicsolve._model.options import spell_setting, takes_options
from gicsolve._model.result import Result
from gicsolve._text.plots import check_plot

from .front_plot import plot_front
from .jobs import best_strategy, chance, front, pools, rounds, without_each
from .jobs.job import Job
from .options import SolveOptions

# The first job whose setting is given is the one that runs, so the plainest come last.
JOBS = (
    pools.POOLS,
    rounds.ROUNDS,
    rounds.ROUND_COST,
    chance.CONFIDENCE,
    chance.LEAST_ERROR,
    chance.ERROR_COST,
    front.FRONT,
    best_strategy.SHORT_KEY,
    without_each.WITHOUT_EACH,
    best_strategy.SIZE,
    best_strategy.AVERAGE,
    best_strategy.WORST_CASE,
)

# These settings say how a search runs, whatever its job. Three of them each choose a way to search, which takes only
# the others that are listed with it. The first way that is given counts.
_SEARCH_SETTINGS = {"engine=reference", "scheduler", "checkpoint", "proof", "stats", "node_limit"}
_WAYS_TO_SEARCH = {
    "engine=reference": {"node_limit"},
    "scheduler": {"checkpoint"},
    "checkpoint": {"stats", "node_limit"},
}


_KEYWORDS_ELSEWHERE: dict[str, Container[str]] = {
    "source, limits=Limits({})": inspect.signature(Limits).parameters,
    "source, goal=Goal({})": inspect.signature(Goal).parameters,
    "load(source, {})": OPTIONS,
}


@takes_options(SolveOptions, _KEYWORDS_ELSEWHERE)
def solve(source: Source, options: SolveOptions) -> Result:
    """Return the best strategy for the goal. By default its value is the cost complexity: the least worst case.

    A run that meets a limit returns proved bounds and the best strategy that it has found. If that is none, the
    result may have a `partial` key. Options that do not combine raise UnsupportedError, before any search.

    >>> result = solve("thresholds:n=7")
    >>> print(result.status, result.value, result.strategy.nodes[0].query)
    optimal 3 x4
    """
    job = choose_job(options.settings())
    instance = load(source)
    check_outputs(instance._inputs, **options.output_files())
    if options.plot is not None:
        check_plot(options.plot)
    clock = Clock(options.limits)
    if isinstance(instance, ItemInstance):
        from .items.job import solve_game

        result = solve_game(instance, options, clock, job.run)
    else:
        result = job.run(instance, options, clock)
    if options.plot is not None:
        plot_front(options.plot, result)
    return chance.with_chance_of_error(result, clock)


def choose_job(settings: list[str]) -> Job:
    """Return the job that these settings ask for, or refuse the first of them that it does not take."""
    way = next((way for way in _WAYS_TO_SEARCH if way in settings), None)
    if way is not None:
        refused = _SEARCH_SETTINGS - _WAYS_TO_SEARCH[way] - {way}
        for setting in settings:
            if setting in refused:
                raise _cannot_combine(setting, way)
    job = next(job for job in JOBS if job.asked_by is None or job.asked_by in settings)
    for setting in settings:
        if not job.takes(setting):
            raise _refusal(job, setting, settings)
    return job


def _refusal(job: Job, setting: str, settings: list[str]) -> UnsupportedError:
    """Name the plainest jobs that would take the setting, or else the setting that is in its way."""
    takers = [other for other in reversed(JOBS) if other.takes(setting)]
    if not takers:
        return UnsupportedError("no job takes it", place=spell_setting(setting))
    if job.asked_by is not None:
        would_fit = takers[0].asked_by is not None and all(map(takers[0].takes, settings))
        if not would_fit:
            return _cannot_combine(job.asked_by, setting)
    named = takers if len(takers) <= 3 else takers[:2]  # a long list would not help
    needs = " or ".join(spell_setting(other.asked_by) for other in named if other.asked_by)
    return UnsupportedError(f"it needs {needs}", place=spell_setting(setting))


def _cannot_combine(setting: str, other: str) -> UnsupportedError:
    cause = f"it cannot be combined with {spell_setting(other)}"
    if {setting, other} == {"confidence", "minimize=average"}:
        cause += f"; for the least average cost, give the price of a wrong result with {spell_setting('error_cost')}"
    return UnsupportedError(cause, place=spell_setting(setting))
