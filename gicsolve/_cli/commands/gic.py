from __future__ import annotations

from typing import Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import instance_argument
from gicsolve._cli.options import engine_option, goal_options, run_options
from gicsolve._cli.output import after_plot, show
from gicsolve._cli.running import call


@click.command("gic", cls=GroupedCommand)
@goal_options
@click.option("--pool-size", type=int, metavar="M", help="GIC(m): the maximum over pools of at most M points.")
@click.option("--proof", metavar="FILE", help="Write a proof of the bounds, for `gicsolve check`.")
@click.option("--plot", metavar="FILE", help="Draw GPIC against δ; with --pool-size, the growth functions against m.")
@engine_option("gic")
@run_options
@instance_argument
def command(instance: gicsolve.Instance, as_json: bool, **options: Any) -> int:
    """The general identification cost, with the hardest oracle.

    An oracle fixes one answer to each query in advance. A certificate is a set of queries whose answers meet the goal.
    GIC is the cost of the cheapest certificate, for the oracle that makes that costliest. --delta gives GPIC.
    """
    result = call(gicsolve.gic, instance, **options)
    show(result, as_json)
    return after_plot(result, options["plot"], options["limits"])
