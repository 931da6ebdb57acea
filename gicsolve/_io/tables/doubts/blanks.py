"""Doubts about what a blank means."""

from __future__ import annotations

from collections.abc import Sequence

from gicsolve._io.advice import Doubt, choose, either
from gicsolve._io.names import fold
from gicsolve._io.tables.cell_advice import FoundCell, one_doubt
from gicsolve._io.tables.column import Column
from gicsolve._io.tables.schema import Schema
from gicsolve._text.wording import NO_WORDS, YES_WORDS, quoted


def unclear_blanks(schema: Schema) -> list[Doubt]:
    """Doubt a blank that would mean no beside a word that does, or unknown in a table of ticks."""
    if "blank" in schema.options:
        return []
    gapped = [test.column for test in schema.states.values() if test.blanks and test.column.blanks]
    if schema.blank == "no":
        noes = [column for column in gapped if any(fold(word) in NO_WORDS for word in column.words)]
        if not noes:
            return []
        cause = f"would mean no, but so does {quoted(noes[0].words[0])}, the only other value"
        return one_doubt(schema, _blanks_in(noes), cause, either("blank", "unknown", "yes", "no"))
    ticks = [column for column in gapped if column.words and all(fold(word) in YES_WORDS for word in column.words)]
    if len(ticks) < max(2, len(gapped) / 2):
        return []
    ticked = {column.name for column in ticks}
    others = {f"{column.name}:": "?" for column in gapped if column.name not in ticked and not column.is_yes_or_no}
    among_ticks = choose("let it mean no among ticks", blank="no", **({"means": others} if others else {}))
    cause = "stands among ticks, and would be unknown only because other tests have gaps"
    return one_doubt(schema, _blanks_in(ticks), cause, [among_ticks, choose("unknown everywhere", blank="unknown")])


def _blanks_in(columns: Sequence[Column]) -> list[FoundCell]:
    return [FoundCell(column, column.values.index("")) for column in columns]
