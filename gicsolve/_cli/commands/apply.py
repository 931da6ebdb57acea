from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import table_options
from gicsolve._cli.options import json_option
from gicsolve._cli.output import PROVED, note, print_json
from gicsolve._io.reading import FOR_OBSERVATIONS
from gicsolve._text.wording import some

if TYPE_CHECKING:
    from gicsolve._io.reading import Reading


@click.command("apply", cls=GroupedCommand, for_tables=True)
@click.argument("strategy")
@click.argument("table")
@click.option("--output", "-o", metavar="FILE", help="Write the outcome here, as CSV.")
@json_option
@partial(table_options, only=FOR_OBSERVATIONS)
def command(strategy: str, table: str, output: str | None, reading: Reading, as_json: bool) -> int:
    """Follow a saved key for each row of new observations.

    STRATEGY is the JSON that solve writes. TABLE has a column for each test, and a blank or ? where it was not done.
    A row stops at the first value that is missing, or that no candidate left shows. One whose other cells
    contradict its result is a conflict.
    """
    from gicsolve._keys.apply import applied_lines

    applied = gicsolve.apply(strategy, table, output=output, **reading)
    if as_json:
        print_json(applied.to_json())
    else:
        *rows, total = applied_lines(applied.rows)
        click.echo(total if output else "\n".join([*rows, total]))
    if applied.unchecked:
        note(f"note: the strategy has no record of {some(applied.unchecked, 8)}, so no result was checked against that")
    if output is not None:
        note(f"wrote {output}")
    return PROVED
