"""Any quantity of an instance by its name. `measure`, `report`, claims, sweeps and the learners all come here.

A new measure is one line in `catalogue.py`, and any other new quantity one line in QUANTITIES. A new argument is one
line in NUMBERS, and its name in the definitions that take it.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from gicsolve._gic.growth import gic_growth
from gicsolve._gic.identification import identification_cost
from gicsolve._model.arguments import read_chance, read_count, read_number
from gicsolve._model.errors import InputError, TooLarge, Unlisted, UnsupportedError
from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.goal import Goal, given_goal
from gicsolve._model.instance import Instance, concept_index
from gicsolve._model.item_instance import ItemInstance
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.objective import read_objective
from gicsolve._model.price_kinds import check_prices
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result, infinite_result, make_result, unstarted_result
from gicsolve._model.spelling import option
from gicsolve._model.statement import Statement
from gicsolve._model.terms import unknown_term
from gicsolve._solve.engines import cost_complexity, run_engine
from gicsolve._solve.growth import cost_growth
from gicsolve._solve.items.job import solve_game
from gicsolve._solve.jobs import chance
from gicsolve._solve.options import SolveOptions
from gicsolve._solve.search_options import SearchOptions

from .catalogue import MEASURES, RELABELLINGS
from .closed_forms import consistent_sample_size
from .pac.search import QUANTITY as PAC
from .pac.search import CostSearch
from .request import Measured, MeasureRequest

SIDE_SECONDS = 1.0  # the least that a quantity which stands beside a result gets
SIDE_SHARE = 1 / 20  # of the time left, which it gets if that is more


class Definition(NamedTuple):
    """How to compute a quantity: `compute(quantities, clock, **arguments)` returns a result with this `name`.

    `options` are the arguments that it takes, and "goal" and "priors" if it depends on those. `same_under` lists the
    relabellings of a class that cannot change it.
    """

    name: str
    compute: Callable[..., Result]
    options: tuple[str, ...] = ()
    same_under: tuple[str, ...] = ()

    @property
    def goal_arguments(self) -> tuple[str, ...]:
        """The words that set its goal in a command or an expression, unless it gives them a meaning of its own."""
        if "goal" in self.options and "delta" not in self.options and "radius" not in self.options:
            return ("delta", "radius")
        return ()


class Quantities:
    """The quantities of one instance under one goal. Each is computed once, on the clock of the first to ask for it.

    >>> from gicsolve import load
    >>> print(Quantities(load("warmuth")).result("packing", Clock(), radius="1/5").value)
    5
    """

    def __init__(self, instance: Instance, goal: Goal | None = None):
        self.instance = instance
        self.goal = given_goal(goal)
        self._problems: dict[Goal, Problem] = {}
        self._results: dict[Hashable, Result] = {}

    def problem(self, clock: Clock, goal: Goal | None = None) -> Problem:
        """The instance under this goal, or by default under its own. Raises Stopped if it is not built in time."""
        if goal is None:
            goal = self.goal
        if goal not in self._problems:
            self._problems[goal] = Problem.of(self.instance, goal, clock)
        return self._problems[goal]

    def result(self, quantity: str | Definition, clock: Clock, **given: Any) -> Result:
        """Compute a quantity, by its name in QUANTITIES or by its definition. At a limit, the result has bounds.

        An argument that is None has its default. One that the quantity does not take is checked, and left out.
        """
        definition = QUANTITIES[quantity] if isinstance(quantity, str) else quantity
        check_prices(self.instance, definition.name)
        arguments = {key: value for key, value in self._read(given).items() if key in definition.options}
        key = (definition.compute, frozenset(arguments.items()))
        if key not in self._results:
            try:
                self._results[key] = definition.compute(self, clock, **arguments)
            except Stopped:
                return self._without_work(definition, clock, given)
        return self._results[key]

    def bounds(self, quantity: str | Definition, clock: Clock, **given: Any) -> Result:
        """As `result`; but with no time left, or on too large an instance, a measure has bounds that take no work."""
        definition = QUANTITIES[quantity] if isinstance(quantity, str) else quantity
        if definition.name not in MEASURES:
            return self.result(definition, clock, **given)
        check_prices(self.instance, definition.name)
        try:
            if not clock.expired:
                return self.result(definition, clock, **given)
        except Unlisted:  # the machine's limit, and not the method's: the instance itself does not fit
            raise
        except TooLarge:
            clock.note("size")
        return self._without_work(definition, clock, given)

    def _without_work(self, definition: Definition, clock: Clock, given: dict[str, Any]) -> Result:
        name = definition.name
        if name not in MEASURES:
            return unstarted_result(name, self.instance, self.goal, clock)
        read = self._read(given)
        low, high = MEASURES[name].plain_bounds(len(self.instance.concepts), read["radius"], read["tau"])
        return self.between(name, low, high, clock)

    def between(
        self, name: str, low: Exact | int, high: Exact | int, clock: Clock, goal: Goal | None = None, **found: Any
    ) -> Result:
        """The result with these bounds. It states a `goal` if the quantity depends on one."""
        low, high = (bound if bound == INFINITY else Fraction(bound) for bound in (low, high))
        return make_result(Statement(quantity=name, goal=goal), low, high, self.instance, clock, **found)

    def _read(self, given: dict[str, Any]) -> dict[str, Any]:
        """The arguments as the functions take them: numbers exact, the centre as an index, and defaults filled in."""
        read: dict[str, Any] = {"radius": MeasureRequest.radius, "tau": MeasureRequest.tau}
        for key, value in given.items():
            if value is None:
                continue
            if key == "centre":
                read[key] = concept_index(self.instance, value)
            else:
                read[key] = NUMBERS[key](value) if key in NUMBERS else value
        return read


def side_clock(clock: Clock, sharers: int = 1) -> Clock:
    """A clock for a quantity that stands beside a result, and must not hold it up. `sharers` divide its time."""
    seconds = 0 if clock.seconds_left == INFINITY else clock.seconds_left * SIDE_SHARE
    return clock.aside(max(seconds, SIDE_SECONDS) / sharers)


def check_measure(name: object, **given: object) -> None:
    """Refuse an unknown measure, and an option that reads as its goal but would not set it.

    Any other option that a measure does not use has no bearing on it, so one set of options may serve several.
    """
    if not isinstance(name, str) or name not in MEASURES:
        raise unknown_term("measure", name, MEASURES)
    for key in QUANTITIES[name].goal_arguments:
        if given.get(key) is not None:
            raise UnsupportedError(f"for {name} it is a part of the goal; use Goal({key}=…)", place=key)


def _cost_complexity(
    quantities: Quantities,
    clock: Clock,
    pool_size: int | None = None,
    engine: str = "search",
    errors: int = 0,
    repeat: int = 0,
    rounds: int | None = None,
    round_cost: Fraction | None = None,
) -> Result:
    if pool_size is not None:
        if errors or rounds is not None or round_cost is not None:
            raise UnsupportedError("a pool cannot be combined with errors or rounds", place=option("pool_size"))
        return cost_growth(quantities.instance, quantities.goal, pool_size, clock, engine=engine)

    def on_list(*_: object) -> Result:
        problem = quantities.problem(clock).with_errors(errors, bool(repeat)).in_rounds(rounds, round_cost)
        return cost_complexity(problem, clock, engine=engine, polish=False)

    if isinstance(quantities.instance, ItemInstance):
        options = SolveOptions(goal=quantities.goal, engine=engine, errors=errors, repeat=bool(repeat and errors))
        return solve_game(quantities.instance, replace(options, rounds=rounds, round_cost=round_cost), clock, on_list)
    return on_list()


def _least(
    minimize: str, quantities: Quantities, clock: Clock, cap: Fraction | None = None, engine: str = "search"
) -> Result:
    """The least average or size, as `minimize` says."""
    problem = quantities.problem(clock)
    if minimize == "size":
        problem = problem.by_questions()
    result, *_ = run_engine(problem, clock, engine, SearchOptions(objective=read_objective(minimize, cap)))
    return result


def _gic(
    quantities: Quantities,
    clock: Clock,
    pool_size: int | None = None,
    engine: str = "search",
    strategy_cost: Exact = INFINITY,
) -> Result:
    if pool_size is not None:
        return gic_growth(quantities.instance, quantities.goal, pool_size, clock, engine=engine)
    return identification_cost(quantities.problem(clock), clock, engine=engine, strategy_cost=strategy_cost)


def _error(
    quantities: Quantities, clock: Clock, cap: Fraction | None = None, flip: Fraction | None = None, minimax: int = 0
) -> Result:
    """The least chance of a wrong result within a budget."""
    options = SolveOptions(goal=quantities.goal, minimize="error", cap=cap, flip=flip, minimax=bool(minimax))
    return chance.on_chances(chance.least_loss)(quantities.instance, options, clock)


def _pac_cost(
    quantities: Quantities,
    clock: Clock,
    epsilon: Fraction | None = None,
    delta: Fraction | None = None,
    engine: str = "search",
) -> Result:
    """The (ε, δ)-cost complexity. The search ends at Hanneke's upper bound, but not for the engine "reference"."""
    if epsilon is None or not delta:
        raise InputError("it needs both epsilon and delta, above 0", place="pac")
    search = CostSearch(quantities.instance, epsilon)
    upper_bound: Exact = INFINITY
    if engine == "search":
        sample_size = consistent_sample_size(len(quantities.instance.concepts), epsilon, delta)
        upper_bound = cost_growth(
            quantities.instance, None, sample_size, clock.aside(clock.seconds_left / 2)
        ).upper_bound
    search.run(delta, clock, upper_bound)
    return quantities.between(PAC, search.lower_bound, search.upper_bound, clock)


def _failure(
    quantities: Quantities, clock: Clock, epsilon: Fraction | None = None, cap: Fraction | None = None
) -> Result:
    """The least chance of an error above ε that a budget allows, under the hardest masses."""
    if epsilon is None or cap is None:
        raise InputError("it needs both epsilon and cap", place="failure")
    error, _ = CostSearch(quantities.instance, epsilon).greatest_error(cap, clock)
    return quantities.between("failure", error, error, clock)


def _measure(name: str, quantities: Quantities, clock: Clock, **arguments: Any) -> Result:
    """Call a measure's function, and make a result of what it returns."""
    entry = MEASURES[name]
    goal = quantities.goal if "goal" in entry.options else Goal()
    if "delta" in entry.options and goal.delta is not None:
        goal = Goal("concept")  # a partial goal counts concepts, and this measure has its own use for δ
    problem = quantities.problem(clock, goal)
    request = MeasureRequest(problem, clock.share(), **arguments)  # what it reserves is free again afterwards
    measured: Measured = pkgutil.resolve_name(f"gicsolve._measures.{entry.function}")(request)
    extra: dict[str, Any] = {"engine": request.engine, "witness": measured.witness}
    if measured.unsplittable:
        return infinite_result(Statement.about(name, problem), problem, measured.unsplittable, clock, **extra)
    if "goal" in entry.options:
        extra["goal"] = problem.goal
    return quantities.between(name, measured.lower_bound, measured.upper_bound, clock, **extra)


def _count(name: str, quantities: Quantities, clock: Clock) -> Result:
    count = len(getattr(quantities.instance, name))
    return quantities.between(name, count, count, clock)


def _whole(value: object) -> object:
    """A whole fraction as an int. Anything else is left for the option's own check to refuse."""
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else value


# The arguments that are numbers, which an expression may give too, each with its reader.
NUMBERS: dict[str, Callable[[Any], object]] = {
    "radius": lambda value: read_number(value, "radius"),
    "tau": lambda value: read_number(value, "tau", 1),
    "cap": lambda value: read_number(value, "cap"),
    "delta": lambda value: Goal(delta=value).delta,
    "epsilon": lambda value: read_chance(value, "epsilon"),
    "flip": lambda value: read_number(value, "flip", 1),
    "minimax": lambda value: read_count(_whole(value), "minimax", 0, 1),
    "pool_size": _whole,
    "errors": _whole,
    "rounds": _whole,
    "round_cost": lambda value: read_number(value, "round_cost"),
    "repeat": lambda value: read_count(_whole(value), "repeat", 0, 1),
}
SIZES = ("concepts", "points", "queries")
QUANTITIES = {
    "cc": Definition(
        "cost_complexity",
        _cost_complexity,
        ("goal", "pool_size", "engine", "errors", "repeat", "rounds", "round_cost"),
        RELABELLINGS,
    ),
    "gic": Definition("gic", _gic, ("goal", "pool_size", "engine", "strategy_cost"), RELABELLINGS),
    "average": Definition(
        "average_cost", partial(_least, "average"), ("goal", "cap", "engine", "priors"), RELABELLINGS
    ),
    "size": Definition("size", partial(_least, "size"), ("goal", "cap", "engine"), RELABELLINGS),
    "error": Definition("error", _error, ("goal", "cap", "flip", "minimax", "priors"), RELABELLINGS),
    "pac": Definition(PAC, _pac_cost, ("epsilon", "delta", "engine"), RELABELLINGS),
    "failure": Definition("failure", _failure, ("epsilon", "cap"), RELABELLINGS),
    **{
        name: Definition(name, partial(_measure, name), each.options, each.same_under)
        for name, each in MEASURES.items()
    },
    **{name: Definition(name, partial(_count, name), (), RELABELLINGS) for name in SIZES},
}
