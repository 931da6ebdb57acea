"""One pass over a table, from its outline to its cells, that gathers every doubt."""

from __future__ import annotations

from gicsolve._io.advice import Doubt, doubts_in, first_choices, joined
from gicsolve._io.grid import Grid
from gicsolve._io.tables.schema import Schema, resolve
from gicsolve._io.tables.unpriced import blank_costs
from gicsolve._io.tables.unreadable import unreadable_cells
from gicsolve._model.errors import InputError

from . import blanks, cells, columns, edges, free_text, headers, labels, numbers, restated, rows, signs, third_words

# Each check takes a schema and returns its doubts. None can change the schema.
CHECKS = (
    headers.turned_table,
    headers.header_like_data,
    headers.header_further_down,
    rows.rows_about_tests,
    rows.rows_out_of_place,
    rows.rows_in_other_words,
    columns.names_that_are_ranges,
    signs.signs_in_slots,
    columns.names_remarks_and_weights,
    signs.signs_in_lists,
    signs.unsure_signs,
    free_text.free_text,
    free_text.among_remarks,
    edges.labels_at_the_edge,
    edges.class_among_tests,
    edges.count_at_the_edge,
    signs.columns_after_signs,
    labels.label_of_examples,
    labels.other_labels,
    signs.one_sign_to_a_row,
    numbers.shares_of_positives,
    numbers.ends_of_ranges,
    numbers.few_readings,
    numbers.measurements,
    numbers.graded_scale,
    cells.loose_lists,
    unreadable_cells,
    restated.states_written_twice,
    cells.unsure_states,
    restated.states_made_of_others,
    third_words.third_words,
    cells.dates_among_numbers,
    blanks.unclear_blanks,
    blank_costs,
)


def find_doubts(grid: Grid, schema: Schema) -> list[Doubt]:
    """Return every doubt about the schema, so that one command line can settle them all.

    The columns of a table that should be turned are not worth doubting. So each check, which runs once, looks at the
    table as the first choices in the doubts before it would leave it.
    """
    doubts: list[Doubt] = []
    for check in CHECKS:
        found = check(schema)
        doubts += found
        if choices := first_choices(found):
            try:
                schema = resolve(grid, joined(schema.options, choices))
            except InputError as error:
                return [*doubts, *doubts_in(error)]
    return doubts
