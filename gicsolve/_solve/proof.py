"""Solves while recording, and writes both halves of the proof."""

from __future__ import annotations

import warnings
from contextlib import AbstractContextManager
from typing import BinaryIO

from gicsolve._check.header import proof_writer, write_line
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.exact import INFINITY, Exact, show_exact
from gicsolve._model.files import FilePath
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result
from gicsolve._model.spelling import option

from .engines import run_engine
from .search_options import SearchOptions, Solution

SEARCH_SHARE = 2 / 3  # of a time limit, where a proof takes work of its own after the search


def clock_before_proof(clock: Clock) -> Clock:
    """Return the clock for a search that leaves some time to prove its result afterwards."""
    return clock.share(clock.seconds_left * SEARCH_SHARE)


def open_proof(path: FilePath, problem: Problem, objective: Objective) -> AbstractContextManager[BinaryIO]:
    """Return the proof's file, with its header written. What cannot be proved is refused, before the search."""
    if objective.minimize == "average" and problem.overlaps:
        cause = "the least average has no proof file where answers overlap, as in a cell a|b or ?"
        way_on = "leave it out, and check the saved strategy, which proves the upper bound"
        raise UnsupportedError(f"{cause}; {way_on}", place=option("proof"))
    return proof_writer(path, problem, objective.quantity)


def solve_with_proof(problem: Problem, clock: Clock, path: FilePath, options: SearchOptions) -> Result:
    """Search, and write the whole proof. `options` must ask for recording."""
    with open_proof(path, problem, options.objective) as file:
        return write_cost_lines(file, problem, clock, options)


def write_cost_lines(file: BinaryIO, problem: Problem, clock: Clock, options: SearchOptions) -> Result:
    """Search, and write all of the proof but its header. `options` must ask for recording."""
    result, solution = run_engine(problem, clock, "search", options)
    write_conclusion(file, result, solution, options.first)
    return result


def write_conclusion(file: BinaryIO, result: Result, solution: Solution, first: int | None) -> None:
    """Write the steps behind the result's lower bound, the strategy behind its upper bound, and the two bounds."""
    conclusion: dict[str, object] = {"lower_bound": result.lower_bound, "upper_bound": result.upper_bound}
    if solution.unsplittable:
        conclusion["unsplittable"] = f"{solution.unsplittable:x}"
    elif solution.write_steps and (step := solution.write_steps(file.write)):
        conclusion["step"] = step
    if first is not None:
        conclusion["first"] = first
    if result.cap is not None:
        conclusion["cap"] = result.cap
    if result.strategy and result.upper_bound != INFINITY:
        write_line(file, {"strategy": result.strategy})
    write_line(file, {"conclusion": conclusion})


def warn_if_weaker(result: Result, lower_bound: Exact, upper_bound: Exact) -> None:
    """Warn if a proof shows only these bounds, and they are not as close as the result's."""
    if lower_bound < result.lower_bound or upper_bound > result.upper_bound:
        shown = f"between {show_exact(lower_bound)} and {show_exact(upper_bound)}"
        message = f"the proof was cut short, and is weaker than the result: it shows only that the value is {shown}"
        warnings.warn(message, RuntimeWarning, stacklevel=4)
