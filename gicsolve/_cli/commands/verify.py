from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import table_options
from gicsolve._cli.options import run_options
from gicsolve._cli.output import EXIT_STATUS, FAILED_CHECK, note, show
from gicsolve._cli.running import call
from gicsolve._model.errors import UnsupportedError, exclusive
from gicsolve._model.files import check_outputs
from gicsolve._model.spelling import option
from gicsolve._text.plots import check_plot

if TYPE_CHECKING:
    from gicsolve._io.reading import Reading


@click.command("verify", cls=GroupedCommand)
@click.argument("sources", metavar="[INSTANCE]...", nargs=-1)
@click.option(
    "--claim", "claims", metavar="NAME", multiple=True, help="Only this claim, or a pattern such as 'pairs-*'."
)
@click.option("--markdown", is_flag=True, help="Print the table as Markdown, with each claim's source and statement.")
@click.option("--plot", metavar="FILE", help="Plot GIC ≤ CC ≤ ratio learner ≤ bound for each instance.")
@click.option(
    "--save", default="violations", show_default=True, metavar="FOLDER", help="Save each violating instance there."
)
@run_options
@table_options
def command(
    sources: tuple[str, ...],
    reading: Reading,
    claims: tuple[str, ...],
    markdown: bool,
    plot: str | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Check the papers' theorems on these instances, or on bundled ones.

    An INSTANCE may be any source of `sweep`: a folder, a family with ranges, or classes:points=N.
    The exit status is 1 if a theorem is violated. A claim that is known to be false as it was printed counts as an
    erratum, and not as a violation.
    """
    from gicsolve._research.sources import build_all
    from gicsolve._research.theorems.plot import plot_chain
    from gicsolve._research.theorems.verification import verification_markdown

    if markdown and as_json:
        raise exclusive("--markdown", "--json")
    if reading and not sources:
        raise UnsupportedError("the table options need an INSTANCE to read", place=option(next(iter(reading))))
    if plot is not None:
        check_plot(plot)
    instances = build_all(sources, None, reading) if sources else []
    check_outputs((file for instance in instances for file in instance._inputs), plot=plot)
    for line in (line for instance in instances for line in instance.notes):
        note(line)
    result = call(gicsolve.verify, instances or None, claims=claims or None, **options)
    show(result, as_json, verification_markdown if markdown else str)
    status = FAILED_CHECK if result.violations else EXIT_STATUS[result.status]
    if plot is not None:
        try:
            plot_chain(result, plot)
            note(f"wrote {plot}")
        except UnsupportedError as error:
            note(f"warning: {error}")
    return status
