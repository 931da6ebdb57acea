"""The two lines that tell the user how a table was read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from gicsolve._io.numerals import read_fraction
from gicsolve._model.spelling import option
from gicsolve._text.wording import counted, quoted, some

from .fault_free import FAULT_FREE
from .roles import ASKED
from .schema import Schema
from .vocabulary import suggests

# The kinds of heading that the notes point out on a test, even where its cells raise no doubt.
_POINTED_OUT = ("name", "class", "kind", "group", "remarks", "amounts", "price", "duration", "total")


def notes_on(schema: Schema, groups: Sequence[Sequence[int]]) -> tuple[str, str]:
    """Return what the table holds, and what was decided about it. `groups` are the rows of each concept."""
    remarks = [*schema.body.remarks, *_on_rows(schema), *_on_columns(schema), *_on_blanks(schema), *_on_cells(schema)]
    facts = [*_outline(schema), *_on_candidates(schema, groups)]
    return f"{schema.body.place}: {', '.join(facts)}", f"read as {'; '.join(remarks)}"


def _outline(schema: Schema) -> Iterator[str]:
    body, columns = schema.body, schema.columns
    heading = {role: quoted(columns.all[index].name) for role, index in columns.single.items()}
    yield counted(len(body.rows), "row")
    yield counted(len(columns.asked()), "test")
    if "name" in heading:
        yield f"names from {heading['name']}"
    elif body.names is None:
        yield "no name column"
    if body.header is None and not schema.rows.other("header") and set(columns.roles) <= set(ASKED):
        yield f"every column asked (for one of labels, see {option('class_column')} and {option('ignore')})"
    if schema.classes:
        count = len(schema.classes.names) + (1 if schema.options.get("fault_free") else 0)
        yield f"{counted(count, 'class')} from {heading['class']}"
    if "prior" in heading:
        yield f"priors from {heading['prior']}"
    elif body.weights and "priors" not in schema.options:
        yield "priors from the rows' weights"
    if "image" in heading:
        yield f"pictures from {heading['image']}"
    if "replacement" in heading:
        yield f"a step to replace each part that has a cost in {heading['replacement']}"


def _on_candidates(schema: Schema, groups: Sequence[Sequence[int]]) -> Iterator[str]:
    names = schema.row_names()
    if merged := len(names) - len(groups):
        yield f"{counted(merged, 'row')} merged with identical ones, leaving {len(groups):,}"
    fault_free_row = len(schema.body.rows)
    if hidden := [names[row] for group in groups if group[-1] == fault_free_row for row in group[:-1]]:
        yield f"no test detects {some(hidden)}"
    if repeats := len(names) - len(set(names)):
        yield f"{counted(repeats, 'repeated name')} numbered"
    name_index = schema.columns.single.get("name")
    if name_index is not None and (nameless := schema.columns.all[name_index].blanks):
        yield f"{counted(nameless, 'row')} with no name"
    tests = [schema.columns.all[index] for index in schema.columns.asked()]
    if len(tests) > 1 and all(column.blanks for column in tests):
        is_bare = np.logical_and.reduce([column.codes == column.values.index("") for column in tests])
        if is_bare.any():
            yield f"no cell filled for {some([names[row] for row in np.flatnonzero(is_bare)])}"


def _on_rows(schema: Schema) -> Iterator[str]:
    if schema.rows.other("states"):
        yield "one state to a line"
    if ignored := [row.label for row in schema.rows.others if row.role == "ignored"]:
        yield f"{counted(len(ignored), 'row')} ignored: {some(ignored)}"
    if row := schema.rows.other("costs"):
        tests = (schema.columns.all[index] for index in schema.columns.asked())
        unpriced = [test.name for test in tests if not test.cost]
        yield f"costs from {schema.body.unit} {row.line}" + (f", but none for {some(unpriced)}" if unpriced else "")
    if schema.options.get("fault_free"):
        yield f"{quoted(FAULT_FREE)} added, which passes every test (see {option('passing')})"


def _on_columns(schema: Schema) -> Iterator[str]:
    columns = schema.columns

    def with_role(role: str) -> list[str]:
        return [column.name for column, own in zip(columns.all, columns.roles, strict=True) if own == role]

    if repeats := [column for column in columns.all if column.heading not in ("", column.name)]:
        yield f"{counted(len(repeats), 'repeated test name')} numbered"
    if empty := with_role("empty"):
        yield f"{counted(len(empty), 'empty column')} dropped"
    if texts := with_role("text"):
        yield f"{counted(len(texts), 'text character')} left out"
    if schema.shares:
        yield f"{counted(len(schema.shares), 'test')} read as percentages"
    if lists := with_role("signs"):
        yield f"each sign in {some(lists)} made a test"
    if names := with_role("thresholds"):
        yield f"{some(names)} asked as thresholds"
    if names := with_role("once"):
        yield f"{some(names)} read once, as ranges"
    if "tolerance" in schema.options:
        yield "measurements widened by their tolerance"
    way = schema.options.get("measurements")
    if columns.seem_measured and way in ("states", "ignore"):
        names = [columns.all[index].name for index in sorted(columns.seem_measured)]
        yield f"the measurements in {some(names)} {'ignored' if way == 'ignore' else 'taken as states'}"
    unnamed = (columns.all[index] for index in columns.asked() if not columns.is_named(index))
    typed = (column for column in unnamed if not column.declared and not column.is_yes_or_no)
    headed = [column.name for column in typed if suggests(column.heading, *_POINTED_OUT)]
    if headed:
        yield f"{some(headed)} {'each ' if len(headed) > 1 else ''}taken as a test (see {option('ignore')})"


def _on_blanks(schema: Schema) -> Iterator[str]:
    """A blank measurement is always unknown."""
    blanks = sum(test.blanks for test in schema.states.values())
    gaps = sum(test.column.blanks for test in schema.measured.values())
    if schema.blank == "unknown":
        blanks, gaps = blanks + gaps, 0
    if blanks:
        yield f"{counted(blanks, 'blank')} taken as {schema.blank}"
    elif not gaps and not schema.body.declared:
        yield "no blanks"
    if gaps:
        yield f"{counted(gaps, 'blank measurement')} taken as unknown"


def _on_cells(schema: Schema) -> Iterator[str]:
    tests = schema.states.values()
    unknown = sum(test.rows_unknown() - (test.blanks if schema.blank == "unknown" else 0) for test in tests)
    if unknown:
        yield counted(unknown, "unknown cell")
    kept_as_chances = schema.shares if "chances" in schema.options else {}
    if several := sum(
        test.rows_with_several() for index, test in schema.states.items() if index not in kept_as_chances
    ):
        yield f"{counted(several, 'cell')} with several states"
    if spellings := [pair for test in tests for pair in test.spellings.items()]:
        more = f" and {counted(len(spellings) - 1, 'more spelling')} alike" if len(spellings) > 1 else ""
        yield f"{quoted(spellings[0][0])} taken as {quoted(spellings[0][1])}{more}"
    if fractions := [test.column.name for test in tests if any(read_fraction(name) is not None for name in test.names)]:
        yield f"the fractions in {some(fractions)} taken as states (see {option('lists')})"
