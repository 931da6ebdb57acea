"""Reads the steps of a procedure as they are written.

It has either a line for each answer, under `step, test, answer, then`; or a line for each step, under `step, test` and
a heading for each answer.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from gicsolve._io.grid import text_of
from gicsolve._io.names import fold, tidy
from gicsolve._io.readers.files import read_side_file
from gicsolve._model.errors import InputError
from gicsolve._model.files import FilePath
from gicsolve._text.wording import quoted

ENDINGS = (".csv", ".tsv", ".xlsx", ".md")
_HEADINGS = {
    "step": r"step|no\.?|#",
    "test": r"test|question|check",
    "answer": r"answer|result|outcome|reading|if",
    "then": r"then|next|next step|go ?to",
    "remark": r"notes?|remarks?|comments?|description|",
}
_OTHERWISE = ("otherwise", "else", "anything else")


class WrittenLead(NamedTuple):
    place: str
    answer: str
    then: str  # a step, or a conclusion

    @property
    def is_otherwise(self) -> bool:
        """Whether it is for every answer that has no lead of its own."""
        return fold(self.answer) in _OTHERWISE


@dataclass
class WrittenStep:
    place: str
    test: str
    leads: list[WrittenLead] = field(default_factory=list)


def step_label(text: str) -> str:
    """Return a step's label without the words around it: the 2 of "Go to step 2."."""
    return re.sub(r"^((go ?to|→|->) ?)?(step ?)?|\.0?$", "", fold(text))


def _role(heading: str) -> str | None:
    return next((role for role, words in _HEADINGS.items() if re.fullmatch(words, fold(heading))), None)


def read_steps(path: FilePath, encoding: str | None) -> dict[str, WrittenStep]:
    """Return the steps by their labels, in the file's order."""
    grid = read_side_file(path, encoding)
    rows = [[tidy(text_of(cell)) for cell in row] for row in grid.rows]
    top = next((index for index, row in enumerate(rows) if {"step", "test"} <= set(map(_role, row))), None)
    if top is None or top == len(rows) - 1:
        cause = "expected steps under the headings step, test, answer and then; or under step, test and each answer"
        raise InputError(cause, place=grid.place)
    header, roles = rows[top], [_role(cell) for cell in rows[top]]
    # Only the first of two headings has the role, as "no" may head the numbers and then an answer.
    at = {role: roles.index(role) for role in roles if role}
    answers = {
        column: re.sub(r"(?i)^(if|on) ", "", header[column])
        for column, role in enumerate(roles)
        if role != "remark" and column not in (at["step"], at["test"])
    }
    steps: dict[str, WrittenStep] = {}
    label = ""
    for index, cells in enumerate(rows[top + 1 :], top + 1):
        row, place = [*cells, *[""] * len(header)], grid.at(index)
        label, test = step_label(row[at["step"]]) or label, row[at["test"]]
        if not label or any(row[len(header) :]) or not (test or label in steps):
            raise InputError("expected a step and its test, and no more cells than the header has", place=place)
        step = steps.setdefault(label, WrittenStep(place, test))
        if fold(test) not in ("", fold(step.test)):
            raise InputError(f"step {label} already has the test {quoted(step.test)}", place=place)
        if {"answer", "then"} <= at.keys():
            if row[at["then"]] and not row[at["answer"]]:
                raise InputError('it has no answer; write "otherwise" for any', place=place)
            if row[at["answer"]]:
                step.leads.append(WrittenLead(place, row[at["answer"]], row[at["then"]]))
        else:
            step.leads += [WrittenLead(place, answer, row[column]) for column, answer in answers.items() if row[column]]
    first = next(iter(steps))
    reached = {first, *(step_label(lead.then) for step in steps.values() for lead in step.leads)}
    if "1" in steps and "1" not in reached:
        cause = f"no lead goes to step 1, and the procedure starts at the top, with step {first}; move step 1 there"
        raise InputError(cause, place=steps["1"].place)
    return steps
