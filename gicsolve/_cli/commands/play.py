"""The `play` command. What it says and hears is in `dialogue.py`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import instance_argument
from gicsolve._cli.options import goal_options, limit_options, objective_options, options_of
from gicsolve._cli.output import PROVED, print_json
from gicsolve._solve.options import SolveOptions

SECONDS_A_QUESTION = 5


@click.command("play", cls=GroupedCommand, for_tables=True)
@goal_options
@options_of(SolveOptions, "first", "rounds", "round_cost", "confidence", "error_cost", "flip")
@objective_options
@limit_options(time_limit=f"The time to search for each question, by default {SECONDS_A_QUESTION}.")
@instance_argument
def command(instance: gicsolve.Instance, limits: gicsolve.Limits, as_json: bool, **options: Any) -> int:
    """Identify one case, by answering the best questions one by one.

    Type an answer or its start, a reading, several answers as a|b, ? if you don't know, undo, list, help, or quit.
    """
    from gicsolve._cli.dialogue import converse

    if limits.time_limit is None:
        limits = replace(limits, time_limit=SECONDS_A_QUESTION)
    session = gicsolve.play(instance, limits=limits, **options)
    converse(session, to_stderr=as_json)
    if as_json:
        print_json(session.to_json())
    return PROVED
