"""Help in groups, by who needs it. `--help` shows the common options, and `--help-all` every one."""

from __future__ import annotations

from typing import Any

import click

from gicsolve._model.options import Audience, spell_options

HEADINGS: dict[Audience, str] = {
    "everyone": "Options",
    "theorists": "For theorists",
    "key makers": "For keys and protocols",
    "noisy answers": "When answers can be wrong",
    "long runs": "For long runs",
    "developers": "For checking gicsolve itself",
}


class Flag(click.Option):
    """An option that knows its place in the help: under a heading, and, if it is rare, only in `--help-all`."""

    def __init__(
        self,
        *arguments: Any,
        audience: Audience = "everyone",
        heading: str = "",
        is_rare: bool = False,
        **settings: Any,
    ):
        super().__init__(*arguments, **settings)
        self.heading = heading or HEADINGS[audience]
        self.is_rare = is_rare

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        record = super().get_help_record(ctx)
        return None if record is None else (record[0], spell_options(record[1]))


def _show_all_help(ctx: click.Context, _: click.Parameter, is_given: bool) -> None:
    if is_given and not ctx.resilient_parsing:
        click.echo(click.Command.get_help(ctx.command, ctx), color=ctx.color)
        ctx.exit()


class GroupedCommand(click.Command):
    """A command whose options are listed under headings. It remembers what was typed, so that advice can repeat it.

    One that is not `for_tables` reads them all the same, but keeps the options for that out of its short help.
    """

    def __init__(self, *arguments: Any, for_tables: bool = False, **settings: Any):
        super().__init__(*arguments, **settings)
        self.for_tables = for_tables
        self.params.append(
            click.Option(
                ["--help-all"],
                is_flag=True,
                is_eager=True,
                expose_value=False,
                callback=_show_all_help,
                help="Show every option and exit.",
            )
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["typed"] = list(args)
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write every option."""
        _write_groups([(_heading_of(parameter), parameter) for parameter in self.get_params(ctx)], ctx, formatter)

    def get_help(self, ctx: click.Context) -> str:
        """Return the short help."""
        shown = []
        left_out = 0
        for parameter in self.params:
            heading = _heading_of(parameter)
            is_for_reading = heading not in HEADINGS.values()
            if isinstance(parameter, Flag) and (parameter.is_rare or (is_for_reading and not self.for_tables)):
                left_out += 1
            elif parameter.name != "help_all":
                shown.append(("For reading a table" if is_for_reading else heading, parameter))
        formatter = ctx.make_formatter()
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        _write_groups(shown, ctx, formatter)
        self.format_epilog(ctx, formatter)
        if left_out:
            formatter.write_paragraph()
            formatter.write_text(f"`{ctx.command_path} --help-all` shows {left_out} more options.")
        return formatter.getvalue().rstrip("\n")


def _heading_of(parameter: click.Parameter) -> str:
    return parameter.heading if isinstance(parameter, Flag) else HEADINGS["everyone"]


def _write_groups(shown: list[tuple[str, click.Parameter]], ctx: click.Context, formatter: click.HelpFormatter) -> None:
    """Write each option under its heading. The audiences come first, and then any other headings."""
    groups: dict[str, list[tuple[str, str]]] = {heading: [] for heading in HEADINGS.values()}
    for heading, parameter in shown:
        if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
            groups.setdefault(heading, []).append(record)
    for heading, records in groups.items():
        if records:
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)
