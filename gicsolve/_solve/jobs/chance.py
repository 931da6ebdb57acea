"""The jobs that allow a chance of error: the least error, its curve, the cost at a confidence, and an error's price."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import wraps
from math import floor
from typing import Any, NamedTuple

from gicsolve._chance.api import Solver
from gicsolve._chance.budgets import error_curve, least_cost
from gicsolve._chance.task import Optimum, Task
from gicsolve._model.arguments import read_number, read_positive
from gicsolve._model.chance_game import ChanceGame
from gicsolve._model.chance_problem import ChanceProblem
from gicsolve._model.chance_replay import chances_right, guessing_strategy, with_chances
from gicsolve._model.errors import InputError, UnsupportedError
from gicsolve._model.exact import INFINITY, Exact, read_weight, rounded_down
from gicsolve._model.instance import Instance
from gicsolve._model.limits import LIMIT_WORDS, Clock, Stopped
from gicsolve._model.objective import QUANTITIES
from gicsolve._model.problem import Problem, goal_on
from gicsolve._model.result import Result, make_result
from gicsolve._model.spelling import option
from gicsolve._model.statement import Statement, has_uneven_weights
from gicsolve._solve.options import SolveOptions

from .job import Job, Run

SEARCH_SHARE = 0.95  # of a time limit; the rest is for putting the strategy into names


class ChanceRun(NamedTuple):
    """What each of these jobs starts from. The solver's prices and budgets are in `unit`."""

    statement: Statement
    chancy: ChanceProblem
    solver: Solver
    clock: Clock

    @property
    def unit(self) -> Fraction:
        return self.chancy.problem.game.unit

    @property
    def budget(self) -> int | None:
        return scaled_cap(self.statement, self.solver.game, self.unit)

    def result(self, lower_bound: Exact, upper_bound: Exact, witness: Optimum | None, **found: Any) -> Result:
        """Return the result with these bounds. `found` gives any other fields."""
        found |= {"search_seconds": self.clock.seconds, "engine": self.solver.engine}
        if witness is not None:
            found |= self._witness_fields(witness)
        return make_result(self.statement, lower_bound, upper_bound, self.chancy.problem.instance, self.clock, **found)

    def _witness_fields(self, witness: Optimum) -> dict[str, Any]:
        """Return the strategy, if there is just one; and under `minimax` the lottery, with the hardest prior."""
        chancy = self.chancy
        lottery = [{"chance": chance, "strategy": guessing_strategy(chancy, plan)} for chance, plan in witness.lottery]
        fields: dict[str, Any] = {"strategy": lottery[0]["strategy"]} if len(lottery) == 1 else {}
        if not self.statement.minimax:
            return fields
        worlds = range(len(chancy.worlds))
        errors = [sum((chance * plan.errors[w] for chance, plan in witness.lottery), Fraction(0)) for w in worlds]
        total = sum(witness.prior)
        weighted_worlds = zip(chancy.worlds, witness.prior, strict=True)
        prior = {world.names[0]: Fraction(weight, total) for world, weight in weighted_worlds if weight}
        return fields | {
            "lottery": lottery,
            "prior": prior,
            "error": max(errors),
            "right": chances_right(chancy, errors),
        }


def scaled_cap(statement: Statement, game: ChanceGame, unit: Fraction) -> int | None:
    """Return the cap in the game's unit, if there is one. Without it, repeats would never end."""
    if isinstance(statement.cap, Fraction):
        return floor(statement.cap / unit)
    if game.repeats_help:
        cause = f"every repeat may lower the error, so it needs {option('cap')}, or else {option('confidence')}"
        raise UnsupportedError(cause, place=option("repeat"))
    return None


def read_statement(instance: Instance, options: SolveOptions) -> Statement:
    """Return what the options ask about, once their numbers are checked."""
    if options.cap == "best":
        raise UnsupportedError("under a chance of error it must be a number", place=option("cap"))
    minimize = options.minimize if options.error_cost is None else "average"
    return Statement(
        quantity="error" if minimize == "error" else QUANTITIES[minimize],
        goal=goal_on(instance, options.goal),
        cap=None if options.cap is None else read_weight(options.cap, option("cap")),
        confidence=None if options.confidence is None else _read_share(options.confidence, "confidence"),
        error_cost=None if options.error_cost is None else read_positive(options.error_cost, "error_cost"),
        flip=None if options.flip is None else _read_share(options.flip, "flip"),
        repeat=options.repeat or None,
        minimax=options.minimax or None,
        weighted=None if options.minimax else has_uneven_weights(instance.priors),
    )


def _read_share(value: Any, keyword: str) -> Fraction:
    """Return a number from 0 to 1, which may be written as a percentage with its sign."""
    if isinstance(value, str) and value.strip().endswith("%"):
        return read_number(value.strip().removesuffix("%"), keyword, 100) / 100
    try:
        return read_number(value, keyword, 1)
    except InputError as error:
        raise InputError(f"{error.cause}; a percentage needs its sign, as in 95%", place=error.place) from None


def on_chances(run: Callable[[ChanceRun, SolveOptions], Result]) -> Run:
    """Turn a job on a game of chance into one on an instance."""

    @wraps(run)
    def run_on_instance(instance: Instance, options: SolveOptions, clock: Clock) -> Result:
        statement = read_statement(instance, options)
        if options.plot is not None and not options.front:
            raise UnsupportedError(f"it needs {option('front', True)}", place=option("plot"))
        try:
            problem = Problem.of(instance, options.goal, clock)
            chancy = ChanceProblem.of(problem, statement.flip, options.repeat, statement.error_cost)
            game = chancy.game(clock)
        except Stopped:
            return make_result(statement, Fraction(0), INFINITY, instance, clock)
        searching = clock.share(clock.seconds_left * SEARCH_SHARE)
        solver = Solver(game, searching, None if options.minimax else chancy.weights, options.engine)
        return run(ChanceRun(statement, chancy, solver, clock), options)

    return run_on_instance


def least_loss(run: ChanceRun, options: SolveOptions) -> Result:
    """Return the least error within the cap; or, if an error has a price, the least expected cost."""
    if options.front:
        return _trace_curve(run)
    unit = Fraction(1) if run.statement.error_cost is None else run.unit

    def report(task: Task) -> None:
        lower_bound, upper_bound = rounded_down(task.lower_bound * unit), _rounded_up(task.upper_bound * unit)
        run.clock.report(run.statement.quantity, lower_bound, upper_bound)

    found = run.solver.least_loss(run.budget, after_step=report)
    upper_bound = found.upper_bound * unit
    return run.result(_shown_lower_bound(found.lower_bound * unit, upper_bound), upper_bound, found)


def _rounded_up(number: Fraction) -> Fraction:
    return -rounded_down(-number)


def _shown_lower_bound(lower_bound: Fraction, upper_bound: Fraction) -> Fraction:
    """A bound that is not the value needs only a few digits."""
    return lower_bound if lower_bound == upper_bound else rounded_down(lower_bound)


def cost_at_confidence(run: ChanceRun, options: SolveOptions) -> Result:
    """Return the least budget within which a strategy is right with at least that chance."""
    assert run.statement.confidence is not None

    def in_costs(budget: float) -> Exact:
        return INFINITY if budget == INFINITY else int(budget) * run.unit

    def report(lower_bound: float, upper_bound: float) -> None:
        run.clock.report(run.statement.quantity, in_costs(lower_bound), in_costs(upper_bound))

    found = least_cost(run.solver, 1 - run.statement.confidence, report)
    fields = {}
    if found.floor is not None:
        fields["floor"] = _shown_lower_bound(found.floor.lower_bound, found.floor.upper_bound)
        if found.floor.lower_bound < found.floor.upper_bound:
            fields["floor_at_most"] = _rounded_up(found.floor.upper_bound)
    return run.result(in_costs(found.lower_bound), in_costs(found.upper_bound), found.witness, **fields)


def _trace_curve(run: ChanceRun) -> Result:
    """Return the least error within the cap, with the least error at each lower budget as its front."""
    curve = error_curve(run.solver, run.budget)
    front = [{"worst_cost": point.worst_cost * run.unit, "error": point.upper_bound} for point in curve.points]
    best = curve.points[-1]._replace(prior=curve.prior)
    result = run.result(_shown_lower_bound(curve.lower_bound, best.upper_bound), best.upper_bound, best, front=front)
    return replace(result, **run.clock.ending(complete=curve.is_complete))


def with_chance_of_error(result: Result, clock: Clock) -> Result:
    """Return a result that allows no error, with the chance that its key is wrong under the instance's chances."""
    field = "partial" if result.partial else "strategy"
    key = result.partial or result.strategy
    if key is None or key.guesses or result.pool is not None or key._problem.instance.chances is None:
        return result
    late = clock.aside().with_grace(count_nodes=False)
    try:
        fields: dict[str, Any] = {field: with_chances(key, late)}
        return replace(result, **fields)
    except Stopped:
        cause = f"computing it was {LIMIT_WORDS[late.stopped_by]}"
    except UnsupportedError as error:
        cause = error.cause
    warnings.warn(f"this key may be wrong, with a chance that is not known: {cause}", RuntimeWarning, stacklevel=3)
    return result


_ANY = frozenset({"flip", "repeat", "minimax", "partial", "engine=reference", "node_limit"})

LEAST_ERROR = Job("minimize=error", _ANY | {"cap", "front", "plot"}, on_chances(least_loss))
CONFIDENCE = Job("confidence", _ANY, on_chances(cost_at_confidence))
ERROR_COST = Job("error_cost", _ANY | {"minimize=average", "cap"}, on_chances(least_loss))
