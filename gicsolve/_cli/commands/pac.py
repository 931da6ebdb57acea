from __future__ import annotations

from typing import Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import instance_argument
from gicsolve._cli.options import delta_option, run_options
from gicsolve._cli.output import EXIT_STATUS, PROVED, show
from gicsolve._cli.running import call


@click.command("pac", cls=GroupedCommand)
@click.option("--epsilon", required=True, metavar="E", help="The error allowed.")
@delta_option
@run_options
@instance_argument
def command(instance: gicsolve.Instance, as_json: bool, **options: Any) -> int:
    """The (ε, δ)-cost complexity, with Hanneke's bounds and passive sample sizes.

    It is exact on a few points, and otherwise bracketed. The exact search gets some seconds, or the rest of a
    --time-limit. With more than about 16 points, give one: the bracket is then wider, but still proved.
    """
    bracket = call(gicsolve.pac, instance, **options)
    show(bracket, as_json)
    return EXIT_STATUS.get(bracket.status, PROVED)
