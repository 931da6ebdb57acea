from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import table_options
from gicsolve._cli.options import goal_options, keyword_option, spread_options
from gicsolve._cli.output import BAD_INPUT, EXIT_STATUS, FAULT, note, print_json
from gicsolve._cli.running import call
from gicsolve._model.errors import UnsupportedError, exclusive
from gicsolve._text.terminal import why_stopped
from gicsolve._text.wording import counted

if TYPE_CHECKING:
    from gicsolve._io.reading import Reading

FORMATS = ("text", "csv", "jsonl", "markdown", "latex")
MOST_ERRORS_SHOWN = 5


@click.command("sweep", cls=GroupedCommand)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@keyword_option("sweep", "--compute", "-c", metavar="EXPR,...", multiple=True, help="The columns.")
@click.option("--output", "-o", metavar="FILE", help="Write the table to a .csv, .jsonl, .md, .tex or .txt file.")
@click.option("--format", "kind", type=click.Choice(FORMATS), help="Print the table in this form.")
@click.option("--tally", is_flag=True, help="Count the instances with equal values, instead of listing them.")
@click.option("--pivot", metavar="PARAMETER", help="Set this parameter's values across the top, as in an n × d table.")
@click.option("--math", is_flag=True, help="In LaTeX, set the headings as mathematics, and keep their $...$.")
@click.option("--save", metavar="FILE", help="Save each row as it ends, and resume from it. By default OUTPUT.sweep.")
@click.option("--plot", metavar="FILE", help="Draw the columns, as .png, .svg or .pdf.")
@click.option("--against", metavar="NAME", help="The plot's x axis: a parameter or a column.")
@click.option("--errors", metavar="E,...", help="A row for each number of wrong answers, such as 0..2.")
@click.option("--repeat", is_flag=True, help="With --errors: a question may be asked again.")
@click.option("--rounds", metavar="R,...", help="A row for each number of rounds, such as 1..3.")
@goal_options
@spread_options("The time for each quantity of each instance.")
@table_options
def command(
    sources: tuple[str, ...],
    compute: tuple[str, ...],
    kind: str | None,
    math: bool,
    reading: Reading,
    as_json: bool,
    **options: Any,
) -> int:
    """Tabulate and plot quantities over many instances.

    \b
    gicsolve sweep intervals:n=4..16:4,k=2,4 -c 'cc, gic, bound: k + 4*log2(n)' --plot cc.png
    gicsolve sweep tables/ --time-limit 60 --output results.csv
    gicsolve sweep classes:points=4 -c 'vc, cc - gic' --tally

    A SOURCE is an instance, a folder, a family with lists and ranges (LOW..HIGH[:STEP] or LOW..HIGH:xFACTOR), or
    classes:points=N for every class up to relabelling. The expressions are those of `hunt`, and may use the family's
    parameters. An instance that fails or meets a limit is a row, and sets the exit status.
    """
    _check_options(options, kind, as_json=as_json)
    # --math is for whichever of the two tables is LaTeX. If neither is, the library refuses it.
    writes_latex = str(options["output"]).lower().endswith(".tex")
    options["math"] = math and (writes_latex or kind != "latex")
    result = call(gicsolve.sweep, sources, compute, **options, **reading)
    for line in (line for row in result.rows for line in row.notes):
        note(line)
    stopped = result.status == "interrupted"
    if as_json:
        print_json(result.to_json())
    elif kind is not None or options["output"] is None or stopped:
        click.echo(result.table(kind or "text", tally=options["tally"], math=math and kind == "latex"), nl=False)
    _note_totals(result)
    if stopped:
        saved = options["save"] is not None or options["output"] is not None
        note("run the same command to resume" if saved else "nothing was saved; with --save FILE, a rerun resumes")
    elif written := [options[key] for key in ("output", "plot") if options[key] is not None]:
        note(f"wrote {' and '.join(written)}")
    return (EXIT_STATUS | {"error": BAD_INPUT, "fault": FAULT})[result.status]


def _check_options(options: dict[str, Any], kind: str | None, *, as_json: bool) -> None:
    """Refuse an option that would have no effect on what is printed or written."""
    if kind is not None and as_json:
        raise exclusive("--format", "--json")
    if options["tally"] and as_json and options["output"] is None:
        raise UnsupportedError("it is for the table, and --json prints every row; use --format jsonl", place="--tally")
    if options["pivot"] is not None and (kind == "jsonl" or (as_json and options["output"] is None)):
        raise UnsupportedError("it is for a table, and JSON has an object for each instance", place="--pivot")


def _note_totals(result: gicsolve.Sweep) -> None:
    """Name the first few instances that failed, and count those that were resumed, stopped or failed."""
    from gicsolve._research.sweeps.table import row_note

    failed = [row for row in result.rows if row.status in ("error", "fault")]
    for row in failed[:MOST_ERRORS_SHOWN]:
        note(f"{row.status}: {row.instance}: {row_note(row)}")
    open_rows = (row for row in result.rows if row.status == "limit")
    counts = {
        "resumed": result.resumed,
        **Counter(why_stopped(row.stopped_by) if row.stopped_by else "left open" for row in open_rows),
        "failed": len(failed),
        "interrupted or not reached": result.instances - sum(row.status != "interrupted" for row in result.rows),
    }
    details = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    note(counted(result.instances, "instance") + details)
