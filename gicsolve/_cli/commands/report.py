from __future__ import annotations

from typing import Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import instance_argument
from gicsolve._cli.options import goal_options, keyword_option, run_options
from gicsolve._cli.output import EXIT_STATUS, FAILED_CHECK, show
from gicsolve._cli.running import call


@click.command("report", cls=GroupedCommand)
@goal_options
@keyword_option("report", "--measure-time", type=float, metavar="SECONDS", help="The time that the measures share.")
@run_options
@instance_argument
def command(instance: gicsolve.Instance, as_json: bool, **options: Any) -> int:
    """A class on one screen: its cost complexity, GIC and measures.

    It also checks Hanneke's Theorem 2.1, which bounds the cost complexity by GIC, and exits 1 if that is violated.
    """
    report = call(gicsolve.report, instance, **options)
    show(report, as_json)
    return FAILED_CHECK if report.theorem.status == "violated" else EXIT_STATUS[report.status]
