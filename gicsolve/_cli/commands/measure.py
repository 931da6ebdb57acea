from __future__ import annotations

from typing import Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import instance_argument
from gicsolve._cli.options import ALLOW_AMBIGUOUS_HELP, engine_option, run_options
from gicsolve._cli.output import after_plot, note, show
from gicsolve._cli.running import call
from gicsolve._measures.catalogue import MEASURES
from gicsolve._model.goal import NAMED_KINDS
from gicsolve._model.spelling import flag


@click.command("measure", cls=GroupedCommand, epilog=f"NAME is one of: {', '.join(MEASURES)}.")
@click.argument("name")
@click.option("--radius", metavar="R", help="The measure's length r, s or ε, by default 1/4; or else a radius goal.")
@click.option("--tau", metavar="T", help="For splitting and testing: the mass that must split well, by default 0.")
@click.option("--centre", metavar="CONCEPT", help="For disagreement and star: the centre, by default the worst one.")
@click.option("--delta", metavar="D", help="For budgeted, the share that it may get wrong; or else a partial goal.")
@click.option("--goal", type=click.Choice(NAMED_KINDS), help="What to name, for the measures that are costs.")
@click.option("--within", metavar="EPS", help="As a goal: name any concept that is at most EPS from the target.")
@click.option("--allow-ambiguous", is_flag=True, help=ALLOW_AMBIGUOUS_HELP)
@click.option("--plot", metavar="FILE", help="Draw disagreement or splitting against the radius.")
@click.option("--proof", metavar="FILE", help="For randomized and fixed-set: write a proof, for `gicsolve check`.")
@engine_option("measure")
@run_options
@instance_argument
def command(name: str, instance: gicsolve.Instance, as_json: bool, **options: Any) -> int:
    """A dimension or other measure of the class, with its witness.

    The costs teaching, recursive-teaching, fixed-set, randomized and budgeted take a goal, as `solve` does.
    """
    from gicsolve._measures.quantities import QUANTITIES

    of_goal = {key: options.pop(key) for key in ("goal", "within", "allow_ambiguous")}
    if name in MEASURES:  # an unknown one is refused by the call
        of_goal |= {key: options.pop(key) for key in QUANTITIES[name].goal_arguments}
        used = MEASURES[name].options
        unused = [key for key in ("radius", "tau", "centre", "delta") if options.get(key) and key not in used]
        if "goal" not in used:
            unused += [key for key, value in of_goal.items() if value]
        if unused:
            note(f"note: {name} does not use {' or '.join(map(flag, unused))}")
    goal = gicsolve.Goal(of_goal.pop("goal"), **of_goal)
    result = call(gicsolve.measure, name, instance, goal=goal, **options)
    show(result, as_json)
    return after_plot(result, options["plot"], options["limits"])
