from __future__ import annotations

import click

import gicsolve

from ..instance_options import ReadingCommand, instance_argument
from ..options import run_options, running
from ..output import EXIT_STATUS, PROVED, print_json


@click.command("pac", cls=ReadingCommand)
@click.option("--epsilon", required=True, metavar="E", help="The error to reach.")
@click.option("--delta", required=True, metavar="D", help="The chance of failure.")
@run_options
@instance_argument
def command(instance: gicsolve.Instance, epsilon: str, delta: str, limits: gicsolve.Limits, as_json: bool) -> int:
    """A bracket on the (ε, δ)-cost complexity, and passive sample sizes.

    Each end is a maximum over pools of points. With more than about 16 points, give a --time-limit: the bracket is
    then wider, and as sound.
    """
    from ..._render.pac import pac_lines

    with running(limits) as limits:
        bracket = gicsolve.pac(instance, epsilon=epsilon, delta=delta, limits=limits)
    if as_json:
        print_json(bracket.to_json())
    else:
        click.echo("\n".join(pac_lines(bracket)))
    return EXIT_STATUS.get(bracket.status, PROVED)
