"""How a source is read, row by row and column by column."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Unpack

from gicsolve._model.errors import InputError
from gicsolve._model.exact import Exact
from gicsolve._model.instance import Instance
from gicsolve._model.queries import make_unique
from gicsolve._model.records import Record
from gicsolve._text.columns import columns
from gicsolve._text.terminal import plain
from gicsolve._text.wording import counted, quoted, some

from .advice import Doubt, Settings, Stop, doubts_in, first_choices, joined
from .changes.apply import changed
from .changes.query_names import QueryNames
from .load import Source, open_source
from .load_table import Table, examine, instance_of, read_table
from .reading import Reading, checked
from .tables.build import scales_of
from .tables.scales import Scale
from .tables.schema import Schema
from .tables.states import States

LONGEST_NAME = 48  # characters
_WITHOUT_A_TEST = {  # the role that is shown, and the reading where the cells would say little
    "empty": ("ignored", "empty"),
    "text": ("ignored", "text"),
    "maximum": ("measurement", "the upper end of a range"),
    "signs": ("test", "lists signs, each of which is a test below"),
}


@dataclass(frozen=True)
class Description(Record):
    """`columns` and `rows` each have a `number` in the source, a `name`, a `role` and a `reading` in words.

    A column's role is name, class, prior, image, replacement, test, measurement or ignored, and a test has a `cost`.
    A row's is header, candidate, costs, states or ignored. Each of the `doubts` has a `place`, a `cause`, a whole
    `message`, and the `choices` of options that settle it. The rest shows the reading under `assumed`, which holds each
    first choice; it is empty if some doubt can be settled only by changing the file.
    """

    source: str
    notes: tuple[str, ...]
    columns: tuple[dict[str, Any], ...]
    rows: tuple[dict[str, Any], ...]
    doubts: tuple[dict[str, Any], ...]
    assumed: Settings

    def __str__(self) -> str:
        lines = list(self.notes)
        if self.columns:
            tests = [(c["number"], _fitted(c["name"]), c["role"], c["cost"] or "", c["reading"]) for c in self.columns]
            rows = [(row["number"] or "", _fitted(row["name"]), row["role"], row["reading"]) for row in self.rows]
            lines += ["", *columns([("", "Column", "Role", "Cost", "Reading"), *tests], right=(0, 3))]
            lines += ["", *columns([("", "Row", "Role", "Reading"), *rows], right=(0,)), ""]
        lines += ["In doubt:" if self.doubts else "Nothing is in doubt."]
        lines += [f"- {doubt['place']}: {doubt['message']}" for doubt in self.doubts]
        return "\n".join(map(plain, lines))


def describe(source: Source, **options: Unpack[Reading]) -> Description:
    """Return how `load` reads a source under these options, with every doubt that would stop it. Solves nothing.

    >>> [(column["name"], column["role"]) for column in describe("thresholds:n=2").columns]
    [('x1', 'test'), ('x2', 'test')]
    """
    options = checked(options)
    place, opened = open_source(source, options)
    table, doubts = (None, []) if isinstance(opened, Instance) else examine(opened, options)
    description = Description(place, (), (), (), (), {})
    if all(doubt.choices for doubt in doubts):
        try:
            if isinstance(opened, Instance):
                description = _of_instance(place, changed(opened, options))
            elif table is None or doubts:
                description = _of_table(place, read_table(opened, joined(options, first_choices(doubts))))
            else:
                description = _of_table(place, table)
        except InputError as error:
            if not doubts and not isinstance(error, Stop):
                raise
            doubts += [doubt for doubt in doubts_in(error) if doubt not in doubts]
    return replace(description, doubts=tuple(map(_doubt, doubts)), assumed=first_choices(doubts))


def _of_instance(place: str, instance: Instance) -> Description:
    return Description(place, instance.notes, tuple(_queries(instance)), _rows(None, instance), (), {})


def _of_table(place: str, table: Table) -> Description:
    schema, instance = table.schema, instance_of(table)
    return Description(place, instance.notes, tuple(_columns(schema, instance)), _rows(schema, instance), (), {})


def _doubt(doubt: Doubt) -> dict[str, Any]:
    choices = [choice.settings for choice in doubt.choices]
    return {"place": doubt.place, "cause": doubt.cause, "message": doubt.text, "choices": choices}


def _column(number: int, name: str, role: str, reading: str, cost: Exact | None = None) -> dict[str, Any]:
    return {"number": number, "name": name, "role": role, "reading": reading, "cost": cost}


def _queries(instance: Instance) -> Iterator[dict[str, Any]]:
    for number, query in enumerate(instance.queries, 1):
        yield _column(number, query.name, "test", _answers(query.answers.names), query.cost)


def _answers(names: Sequence[str]) -> str:
    return f"{counted(len(names), 'answer')}: {some(names, 6)}"


def _columns(schema: Schema, instance: Instance) -> Iterator[dict[str, Any]]:
    tests, scales = QueryNames(instance, schema.other_names()), scales_of(schema)
    for index, (column, role) in enumerate(zip(schema.columns.all, schema.columns.roles, strict=True)):
        if index in scales:
            kind, facts = "measurement", list(_on_scale(scales[index]))
        elif index in schema.states:
            test = schema.states[index]
            kind, facts = "test", list(_on_states(test, schema.words[index].states(test.answers().names)))
        else:
            yield _column(index + 1, column.name, *_WITHOUT_A_TEST.get(role, (role, some(column.words))))
            continue
        group = tests.finder.get(column.name)
        queries = [] if group is None else [instance.declared_queries[each] for each in tests.groups[group]]
        if role == "percent":
            facts.insert(0, "percentages")
        if not queries:
            facts.append("not asked as it is")
        yield _column(index + 1, column.name, kind, "; ".join(facts), queries[0].cost if queries else None)


def _on_states(test: States, names: Sequence[str]) -> Iterator[str]:
    yield _answers(names)
    if several := test.rows_with_several():
        yield f"{several:,} with several"
    if unknown := test.rows_unknown():
        yield f"{unknown:,} unknown"


def _on_scale(scale: Scale) -> Iterator[str]:
    measured = scale.measured
    if scale.once:
        yield f"read once, in {counted(len(scale.cuts) + 1, 'range')}"
    else:
        yield counted(len(scale.cuts), "threshold")
    if ends := [end for ranges in measured.ranges for one in ranges or () for end in one]:
        yield f"from {_short(min(ends))} to {_short(max(ends))} {measured.unit}".strip()
    if scale.may_not_apply:
        yield quoted(measured.not_applicable)
    counts = zip(measured.column.counts, measured.ranges, strict=True)
    if unknown := sum(count for count, ranges in counts if ranges is None):
        yield f"{unknown:,} unknown"


def _short(number: Exact) -> str:
    numerator, denominator = number.as_integer_ratio()
    return f"{Decimal(numerator) / denominator:.8g}"


def _rows(schema: Schema | None, instance: Instance) -> tuple[dict[str, Any], ...]:
    concept_of = {name: concept for concept, names in enumerate(instance.merged_names) for name in names}
    rows: list[dict[str, Any]] = []
    names = list(concept_of)
    lines: list[int | None] = list(range(1, len(names) + 1))
    if schema:
        others = (row for row in schema.rows.others if row.line)  # a header that the format keeps apart has no line
        rows = [{"number": row.line, "name": row.label, "role": row.role, "reading": ""} for row in others]
        names, lines = make_unique(schema.row_names()), [*schema.body.lines, None]  # "no fault" has none
    for line, name in zip(lines, names, strict=False):
        reading = "; ".join(_on_candidate(instance, name, concept_of.get(name)))
        rows.append({"number": line, "name": name, "role": "candidate", "reading": reading})
    return tuple(sorted(rows, key=lambda row: (row["number"] is None, row["number"])))


def _on_candidate(instance: Instance, name: str, concept: int | None) -> Iterator[str]:
    if concept is None:
        yield "does not fit the known answers"
        return
    first = instance.concepts[concept]
    if first != name:
        yield f"merged with {quoted(first)}"
    if instance.classes:
        yield f"class {quoted(instance.classes[concept])}"
    if instance.priors and first == name:
        yield f"prior {_short(instance.priors[concept])}"


def _fitted(name: str) -> str:
    """Return a name that leaves room for the rest of its line."""
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 3] + "..."
