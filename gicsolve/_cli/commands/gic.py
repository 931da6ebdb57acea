from __future__ import annotations

import click

import gicsolve

from ..instance_options import ReadingCommand, check_outputs, instance_argument
from ..options import engine_option, goal_options, run_options, running
from ..output import EXIT_STATUS, note, print_json


@click.command("gic", cls=ReadingCommand)
@goal_options
@click.option("--pool-size", type=int, metavar="M", help="GIC(m): the maximum over pools of at most M points.")
@click.option("--proof", metavar="FILE", help="Write a proof of the bounds, for `gicsolve check`.")
@click.option("--plot", metavar="FILE", help="Draw GPIC against δ; with --pool-size, the growth functions against m.")
@engine_option("cpsat")
@run_options
@instance_argument
def command(
    instance: gicsolve.Instance,
    goal: gicsolve.Goal,
    limits: gicsolve.Limits,
    as_json: bool,
    engine: str,
    pool_size: int | None,
    proof: str | None,
    plot: str | None,
) -> int:
    """The general identification cost, with the hardest oracle.

    It is the cost of the cheapest certificate, for the oracle that makes that dearest. --delta gives GPIC.
    """
    from ..._render.measures import gic_lines

    check_outputs(instance, proof=proof, plot=plot)
    with running(limits) as limits:
        result = gicsolve.gic(
            instance, goal=goal, engine=engine, limits=limits, pool_size=pool_size, proof=proof, plot=plot
        )
    if as_json:
        print_json(result.to_json())
    else:
        click.echo("\n".join(gic_lines(result, pool_size)))
    if plot is not None:
        note(f"wrote {plot}")
    return EXIT_STATUS["interrupted" if limits.stop and limits.stop.is_set() else result.status]
