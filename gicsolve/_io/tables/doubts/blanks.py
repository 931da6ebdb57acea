"""Doubts about what a blank means."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from gicsolve._io.advice import Doubt, choose, either
from gicsolve._io.names import fold, listed
from gicsolve._io.numerals import read_either_style, read_span
from gicsolve._io.tables.cell_advice import FoundCell, one_doubt
from gicsolve._io.tables.column import Column
from gicsolve._io.tables.schema import Schema
from gicsolve._model.spelling import option
from gicsolve._text.wording import NO_WORDS, YES_WORDS, quoted, some


def unclear_blanks(schema: Schema) -> list[Doubt]:
    """Doubt a blank that would mean no beside a word that does, or unknown in a table of ticks."""
    if "blank" in schema.options:
        return []
    gapped = [test.column for test in schema.states.values() if test.blanks and "" in test.column.values]
    if schema.blank == "no":
        noes = [column for column in gapped if any(fold(word) in NO_WORDS for word in column.words)]
        if not noes:
            return []
        cause = f"would mean no, but so does {quoted(noes[0].words[0])}, the only other value"
        return one_doubt(schema, _blanks_in(noes), cause, either("blank", "unknown", "yes", "no"))
    ticks = [column for column in gapped if column.words and all(fold(word) in YES_WORDS for word in column.words)]
    if len(ticks) < 2 or 2 * len(ticks) < len(gapped):
        return []
    ticked = {column.name for column in ticks}
    others = {f"{column.name}:": "?" for column in gapped if column.name not in ticked and not column.is_yes_or_no}
    among_ticks = choose("let it mean no among ticks", blank="no", **({"means": others} if others else {}))
    cause = "stands among ticks, and would be unknown only because other tests have gaps"
    return one_doubt(schema, _blanks_in(ticks), cause, [among_ticks, choose("unknown everywhere", blank="unknown")])


def _blanks_in(columns: Sequence[Column]) -> list[FoundCell]:
    return [FoundCell(column, column.values.index("")) for column in columns]


def blank_costs(schema: Schema) -> list[Doubt]:
    """Doubt a blank in the row of costs, since no one price suits every scale."""
    row = schema.rows.other("costs")
    if row is None or schema.options.keys() & {"blank_cost", "costs"}:
        return []
    tests = [schema.columns.all[index] for index in schema.columns.asked()]
    forbidden = {fold(name) for item in listed(schema.options.get("without")) for name in str(item).split(",")}
    unpriced = [test.name for test in tests if not test.cost and fold(test.name) not in forbidden]
    if not unpriced:
        return []
    spans = [read_span(test.cost) for test in tests]
    dearest = max((read_either_style(span.ends[0]) or Fraction(1) for span in spans if span), default=Fraction(1))
    cause = f"it gives no cost for {some(unpriced)}, and is best filled in; or see {option('costs')}"
    choices = [choose("charge as for the dearest test", blank_cost=str(dearest)), choose("forbid it", without=unpriced)]
    return [Doubt(f"{schema.body.place}: {schema.body.unit} {row.line}", cause, choices)]
