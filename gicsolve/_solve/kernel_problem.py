"""A problem in the kernel's terms, which can be sent to another machine."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from gicsolve import _kernel
from gicsolve._model.answers import Answers
from gicsolve._model.bits import members
from gicsolve._model.game import Game
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.stop_rules import NoConflict, SameClass, SharedOutput, StopRule

from .search_options import SearchOptions

MAX_ANSWERS = 2**16 - 1
PLAN_BYTES_PER_CONCEPT = 800  # the best plan and the next, which live outside the memo
SYMMETRY_TICKS_PER_SECOND = 100_000_000  # of the time left, so that finding symmetries takes at most a tenth of it


class KernelProblem(NamedTuple):
    """The first arguments of `native.Search`."""

    goal: _kernel.NativeGoal
    costs: Sequence[int]
    answer_counts: Sequence[int]
    arrays: Sequence[NDArray[Any]]
    prices: _kernel.NativePrices
    start: bytes
    first: int


class SumObjective(NamedTuple):
    """The arguments of `native.Search.aim`: which sum to minimise, and under which cap."""

    by_size: bool
    weights: bytes
    cap: int


def fits_kernel(problem: Problem, minimize: str = "worst") -> bool:
    """Return whether there is a kernel, and its integers can hold all that a search for this objective adds up."""
    if not fits_once_rounded(problem) or (minimize == "average" and not _weights_fit(problem)):
        return False
    return problem.game.ceiling <= _kernel.MAX_TOTAL_COST


def fits_once_rounded(problem: Problem) -> bool:
    """Return whether there is a kernel that could take the problem, if its prices and priors had fewer digits."""
    return _kernel.is_built() and problem.most_answers <= MAX_ANSWERS


def price_grain(game: Game) -> int:
    """Return the multiple of the game's unit in which its prices fit the kernel, even if they are rounded up."""
    return max(1, -(-game.ceiling // (_kernel.MAX_TOTAL_COST // 2)))


def why_no_kernel() -> str:
    """Return the cause, for a message about a problem that the kernel cannot take."""
    return "the numbers do not fit the compiled search" if _kernel.is_built() else "no kernel was compiled"


def _weights_fit(problem: Problem) -> bool:
    return sum(problem.weights) * (problem.game.ceiling + 1) <= _kernel.MAX_TOTAL_COST**2


def native_rule(rule: StopRule) -> _kernel.NativeGoal:
    if isinstance(rule, SharedOutput):
        outputs = b"".join(_kernel.as_words(row, len(rule.names)) for row in rule.acceptable)
        return native_rule(rule.pairs)._replace(outputs=outputs)
    classes = rule.classes if isinstance(rule, SameClass) else None
    conflicts = rule.conflicts if isinstance(rule, NoConflict) else None
    return _kernel.native_goal(rule.size, rule.survivors, classes, conflicts)


def kernel_problem(problem: Problem, first: int | None) -> KernelProblem:
    """Return the problem in the kernel's terms. `first` is a query that must be asked before any other."""
    answers = [query.answers for query in problem.queries]
    return KernelProblem(
        native_rule(problem.rule),
        problem.game.base_costs,
        [len(each.names) for each in answers],
        [each.matrix() if each.codes is None else each.codes for each in answers],
        _native_prices(problem.game),
        native_state(problem.game, problem.start),
        -1 if first is None else first,
    )


def sum_objective(problem: Problem, minimize: str, cap: int | None) -> SumObjective:
    """Return "average" or "size" in the kernel's terms. The cap is in the game's unit."""
    weights = b""
    if minimize == "average" and problem.priors and _weights_fit(problem):
        weights = b"".join(_kernel.as_words(weight, 128) for weight in problem.weights)
    return SumObjective(minimize == "size", weights, -1 if cap is None else min(cap, problem.game.ceiling))


def open_search(problem: Problem, clock: Clock, options: SearchOptions) -> _kernel.native.Search:
    """Hand the problem to the kernel, with the memory that the clock has left.

    Raises Stopped if the kernel's copy of the table is not made in time, or would not fit a limit that the caller set.
    """
    settings = kernel_settings(problem, clock, options)
    return _kernel.native.Search(*kernel_problem(problem, options.first), settings, clock.with_grace().check_time)


def symmetry_effort(most: int, clock: Clock) -> int:
    """Return the ticks that the kernel may spend on finding symmetries: `most`, or fewer if time is short."""
    return int(min(most, clock.seconds_left * SYMMETRY_TICKS_PER_SECOND))


def kernel_settings(problem: Problem, clock: Clock, options: SearchOptions) -> _kernel.Settings:
    """Return how a search is to run. Raises Stopped if its table would not fit a limit that the caller set."""
    clock = clock.share()
    if clock.given_limits.memory_limit:
        answers = [query.answers for query in problem.queries]
        clock.reserve(_table_bytes(answers, problem.size), "the search's copy of the table")
    clock.hold(min(PLAN_BYTES_PER_CONCEPT * problem.size, clock.memory_bytes * 3 // 4))
    return _kernel.Settings(clock.memory_bytes, clock.threads, options.recording, options.without)


def _table_bytes(columns: Sequence[Answers], size: int) -> int:
    """Return the size of the kernel's table of answers, as `core/table.hpp` lays it out."""
    planes = max((len(answers.names) - 1 for answers in columns), default=0).bit_length()  # one for each bit of a code
    bits_per_concept = planes * len(columns)
    for answers in columns:
        if answers.overlap:
            bits_per_concept += 3 * len(answers.names)  # copies of the masks
        elif len(answers.names) <= 16:
            bits_per_concept += 2 * len(answers.names)
        else:
            bits_per_concept += 16  # a code instead
    return bits_per_concept * (size + 63) // 8 + 64 * len(columns)


def _native_prices(game: Game) -> _kernel.NativePrices:
    """Return what goes beyond one price a query. A list is left empty if no query has that kind of price."""
    queries = range(len(game.queries))
    extra_lists = {id(extras): extras for extras in game.answer_extras.values()}  # a family shares one list
    list_numbers, sure_extras, target_extras, setups = [], [], [], []
    if extra_lists:
        numbers = {key: number for number, key in enumerate(extra_lists)}
        list_numbers = [numbers[id(game.answer_extras[q])] if q in game.answer_extras else -1 for q in queries]
        sure_extras = [game.sure_prices[q] - game.base_costs[q] for q in queries]
    if game.target_extras:
        target_extras = [game.target_extras.get(q, ()) for q in queries]
    if game.setups:
        setups = [list(members(game.setups_of.get(q, 0))) for q in queries]
    return _kernel.NativePrices(
        list(extra_lists.values()),
        list_numbers,
        sure_extras,
        target_extras,
        setups=setups,
        setup_costs=game.setup_costs,
        errors=game.errors,
        repeat=game.repeat,
        ceiling=game.ceiling,
    )


def native_state(game: Game, state: int) -> bytes:
    """Return a state of the game as the kernel holds it: each layer of survivors in whole words, and then the rest."""
    layers = b"".join(_kernel.as_words(layer, game.size) for layer in game.layers(state))
    rest = state >> (game.size * (game.errors + 1))
    return layers + _kernel.as_words(rest, rest.bit_length())
