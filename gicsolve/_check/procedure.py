"""Prices a procedure that someone wrote as a table of steps, and finds what it leaves together.

With `api.py` and `wording.py`, this is the checker's front door, which may import more than the model.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from gicsolve._io.names import fold
from gicsolve._io.procedure import End, read_procedure
from gicsolve._model.files import FilePath
from gicsolve._model.instance import Instance
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.replay import replay
from gicsolve._model.stop_rules import SharedOutput
from gicsolve._model.strategy import Strategy
from gicsolve._text.wording import quoted

from .fields import Rejected


def price_procedure(
    problem: Problem, path: FilePath, encoding: str | None, clock: Clock
) -> tuple[Strategy, list[dict[str, Any]]]:
    """Returns the procedure as a priced strategy, and its unfinished ends."""
    procedure = read_procedure(path, problem, clock, encoding)
    instance = problem.instance
    conclusions = _Conclusions(instance)
    accepting_by_name = _accepting_by_name(problem)
    unfinished: dict[tuple[End, tuple[int, ...]], None] = {}  # a set that keeps its order

    def at_leaf(step: int, alive: Sequence[int]) -> None:
        end = procedure.ends[step]
        if not problem.rule.are_finished(alive):
            unfinished[end, tuple(alive)] = None
        elif accepting := accepting_by_name.get(fold(end.conclusion or "")):
            for h in alive:
                if not accepting >> h & 1:
                    raise _wrong_conclusion(end, instance.concepts[h])
        else:
            conclusions.check(end, alive)

    strategy = replay(procedure.problem, procedure.plan, clock, at_leaf, partial=True)
    ends = []
    for end, alive in unfinished:
        names = [name for h in alive for name in instance.merged_names[h]]
        ends.append({"step": end.step, "answer": end.answer, "concepts": names})
    return strategy, ends


def _accepting_by_name(problem: Problem) -> dict[str, int]:
    """Returns, for each output as a conclusion may spell it, the mask of the concepts that accept it."""
    accepting: dict[str, int] = {}
    if isinstance(problem.rule, SharedOutput):
        for name, served in zip(problem.rule.names, problem.rule.served, strict=True):
            accepting[fold(name)] = accepting.get(fold(name), 0) | served
    return accepting


def _wrong_conclusion(end: End, missed: str) -> Rejected:
    where = f"step {end.step}, answer {quoted(end.answer)}"
    return Rejected(f"{where} concludes {quoted(end.conclusion)}, but {missed!r} gets there")


class _Conclusions:
    """Checks that a conclusion which names candidates or classes names all that get there. Other text is free."""

    def __init__(self, instance: Instance):
        self._instance = instance
        self._names_of = [set(map(fold, names)) for names in instance.merged_names]
        for names, its_class in zip(self._names_of, instance.classes or (), strict=False):
            names.add(fold(its_class))
        self._known = set().union(*self._names_of)

    def check(self, end: End, alive: Sequence[int]) -> None:
        said = fold(end.conclusion or "")
        if said not in self._known:
            said = re.sub(r"^replace (the )?|[.!]$", "", said)
        named = {said}
        if said not in self._known:
            named = {part.strip() for part in re.split(r" or |[|,;=]", said)}
        if not named <= self._known:
            return
        for h in alive:
            if named.isdisjoint(self._names_of[h]):
                raise _wrong_conclusion(end, self._instance.concepts[h])
