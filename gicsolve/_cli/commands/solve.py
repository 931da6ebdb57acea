from __future__ import annotations

import os
from collections.abc import Callable
from itertools import islice
from typing import Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import instance_argument
from gicsolve._cli.options import goal_options, options_of, rare_option, run_options
from gicsolve._cli.output import BAD_INPUT, EXIT_STATUS, INTERRUPTED, LIMIT, note, print_json
from gicsolve._cli.running import call
from gicsolve._keys.suffixes import FORMATS, LAYOUTS, TITLED, check_ending, check_format, format_of
from gicsolve._model.errors import InputError, UnsupportedError
from gicsolve._model.files import check_outputs
from gicsolve._solve.options import SolveOptions

WHOLE_TREE = 120  # the most lines of a tree that is printed whole
START_OF_TREE = 30  # the lines that are printed of a larger one
NAMES_WIDTH = 70  # characters, for the names on one line of it


@click.command("solve", cls=GroupedCommand, for_tables=True)
@goal_options
@options_of(SolveOptions)
@rare_option(
    "--format",
    "form",
    type=click.Choice(list(FORMATS)),
    help="The form of each --output, or else print in this form.",
)
@click.option(
    "--output",
    "-o",
    "outputs",
    metavar="FILE",
    multiple=True,
    help="Write the strategy here, as .html, .docx, .md, .svg, .json and so on.",
)
@rare_option("--title", audience="key makers", metavar="TEXT", help="The heading of a key or a page.")
@rare_option(
    "--layout", audience="key makers", type=click.Choice(LAYOUTS), help=f"A key's form, by default {LAYOUTS[0]}."
)
@run_options
@instance_argument
def command(
    instance: gicsolve.Instance,
    limits: gicsolve.Limits,
    as_json: bool,
    form: str | None,
    outputs: tuple[str, ...],
    title: str | None,
    layout: str | None,
    **options: Any,
) -> int:
    """Find the cheapest strategy, or key, and prove its cost.

    INSTANCE is a table, an instance file, or a name from `gicsolve families`.
    """
    if form and as_json and not outputs:
        raise UnsupportedError(
            "both print to standard output; add --output FILE for the strategy", place="--json and --format"
        )
    files = {output: form or format_of(output) for output in outputs}
    for output, own_form in files.items():
        check_outputs(instance._inputs, **SolveOptions(**options).output_files(), output=output)
        check_ending(own_form, output)
        check_format(own_form, output)
    if form and not files:
        check_format(form, None)
    if set(TITLED).isdisjoint([form, *files.values()]):
        if title is not None:
            raise UnsupportedError("it heads a key or a page; ask for one with --output or --format", place="--title")
        if layout is not None:
            raise UnsupportedError("it lays out a key; ask for one with --output or --format", place="--layout")
    is_exported = bool(form or files)
    if is_exported and options["minimax"]:
        cause = "the result is a lottery of strategies, and no single key; --json holds them all"
        raise UnsupportedError(cause, place=f"--minimax and {'--output' if files else '--format'}")
    if is_exported:
        options["partial"] = True  # a key that stops short is better than no file
    checkpoint = options["checkpoint"]
    resumes = checkpoint is not None and os.path.isfile(checkpoint) and os.path.getsize(checkpoint) > 0
    result = call(gicsolve.solve, instance, limits=limits, **options)
    if resumes:
        note(f"resumed from {checkpoint}")

    def render(form: str, output: str | None) -> str:
        default_title = os.path.basename(instance.name.rstrip(os.sep)) if form == "html" else ""
        return gicsolve.render(result, form, output=output, title=title or default_title, layout=layout or LAYOUTS[0])

    # The files come first, as printing may fail.
    strategy = result.partial or result.strategy
    are_written = strategy is None or _write_files(files, render)
    if as_json:
        print_json(result.to_json())
    else:
        click.echo(str(result), err=bool(form) and not files)
    if strategy is None:
        if is_exported:
            note(f"error: {', '.join(files) or '--format'}: there is no strategy to write")
            are_written = result.status != "optimal"  # at a limit, its own exit status says more
    elif form and not files:
        click.echo(render(form, None).encode(errors="backslashreplace"), nl=False)
    elif not files and not as_json:
        click.echo("\n".join(["", *_short_tree(strategy)]))

    if not are_written:
        return BAD_INPUT
    has_open_rows = any("stopped_by" in row for row in result.without_each or ())
    if has_open_rows or (options["groups"] and result.groups is None):
        return INTERRUPTED if limits.stop and limits.stop.is_set() else LIMIT
    return EXIT_STATUS[result.status]


def _write_files(files: dict[str, str], render: Callable[[str, str], object]) -> bool:
    """Write each file in its format, and return whether all were written. One that fails does not stop the others."""
    messages = []
    are_written = True
    for output, form in files.items():
        try:
            render(form, output)
            messages.append(f"wrote {output}")
        except (InputError, UnsupportedError) as error:
            messages.append(f"error: {error}")
            are_written = False
    for message in messages:
        note(message)
    return are_written


def _short_tree(strategy: gicsolve.Strategy) -> list[str]:
    from gicsolve._keys.tree import tree_lines
    from gicsolve._text.outline import Outline

    outline = Outline(strategy)
    lines = list(islice(tree_lines(outline, NAMES_WIDTH), WHOLE_TREE + 1))
    if len(lines) <= WHOLE_TREE:
        return lines
    return [*lines[:START_OF_TREE], f"... {len(outline.steps):,} steps in all; see --format and --output for the rest"]
