from __future__ import annotations

from functools import partial
from typing import Any

import click
from click.core import ParameterSource

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import instance_argument
from gicsolve._cli.options import goal_options, keyword_option, run_options
from gicsolve._cli.output import EXIT_STATUS, note, show
from gicsolve._cli.running import call


@click.command("learn", cls=GroupedCommand)
@click.argument("learner")
@click.option("--target", metavar="CONCEPT", help="Show the run against this concept, by default a worst one.")
@click.option("--order", metavar="QUERY,...", multiple=True, help="The queries that mellow tries first.")
@click.option("--epsilon", metavar="E", help="The error that pac may make. --delta is then its chance of failure.")
@keyword_option("learn", "--seed", type=int, metavar="S", help="The seed from which pac draws its pool.")
@goal_options
@run_options
@instance_argument
def command(
    learner: str,
    instance: gicsolve.Instance,
    goal: gicsolve.Goal,
    order: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> int:
    """A noiseless learner's exact worst case, beside the optimum.

    LEARNER is ratio, halving, spy, splitting, mellow, optimal, prior, information or pac; or all, to compare them.
    """
    from gicsolve._learners.api import comparison_text

    delta = None  # pac's chance of failure, for which --delta then stands in place of a goal
    if goal.delta is not None and (options["epsilon"] is not None or learner == "pac"):
        goal, delta = gicsolve.Goal(), goal.delta
    names = []
    for item in order:
        names += [item] if item in instance.query_names else item.split(",")  # a name may hold a comma
    result: Any = call(gicsolve.learn, learner, instance, goal=goal, order=names or None, delta=delta, **options)
    has_seed = click.get_current_context().get_parameter_source("seed") is ParameterSource.COMMANDLINE
    if has_seed and options["epsilon"] is None:
        note("note: --seed has no effect, as only the pac learner draws at random")
    show(result, as_json, partial(comparison_text, target=options["target"]) if learner == "all" else str)
    return EXIT_STATUS[result.status]
