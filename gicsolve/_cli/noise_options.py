"""The options that put noise on a target's labels."""

from __future__ import annotations

import click

from .options import Command

_OPTIONS = [
    click.option("--flip", metavar="P", help="Flip every label at this rate."),
    click.option("--margin", metavar="M", help="Massart noise: flip at uneven rates, drawn from the seed, to 1/2 − M."),
    click.option("--massed", metavar="NU", help="Put this total noise on the points nearest the target's boundary."),
    click.option("--seed", type=int, default=0, show_default=True, metavar="S", help="The same seed repeats a run."),
]
delta_option = click.option("--delta", metavar="D", required=True, help="The chance of failure allowed.")


def noise_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
