"""Solves for cost complexity while recording, and writes both halves of the proof."""

from __future__ import annotations

from .._engine.cost import QUANTITY, run_engine
from .._engine.cost_outcome import Request
from .._model.files import FilePath, atomic_writer
from .._model.limits import Budget
from .._model.problem import Problem
from .._model.result import Result
from .file import write_header, write_line


def solve_with_proof(problem: Problem, budget: Budget, path: FilePath, request: Request) -> Result:
    """`request` must ask for recording. A path that cannot be written is refused before the search."""
    with atomic_writer(path) as file:
        write_header(file, problem, QUANTITY)
        result, outcome = run_engine(problem, budget, "search", request)
        conclusion: dict[str, object] = {"lower_bound": result.lower_bound, "upper_bound": result.upper_bound}
        if outcome.unsplittable:
            conclusion["unsplittable"] = f"{outcome.unsplittable:x}"
        elif outcome.write_steps and (step := outcome.write_steps(file.write)):
            conclusion["step"] = step
        if request.first is not None:
            conclusion["first"] = request.first
        if result.strategy:
            write_line(file, {"strategy": result.strategy})
        write_line(file, {"conclusion": conclusion})
    return result
