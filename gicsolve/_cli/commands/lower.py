from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import instance_argument, load_with_notes, table_options
from gicsolve._cli.options import delta_option, noise_options, run_options
from gicsolve._cli.output import EXIT_STATUS, show
from gicsolve._cli.running import call

if TYPE_CHECKING:
    from gicsolve._io.reading import Reading

epsilon_option = click.option("--epsilon", metavar="E", required=True, help="The excess risk allowed.")


@click.group("lower")
def command() -> None:
    """Lower bounds on the labels that noise forces, and hard worlds."""


@command.command("coins", cls=GroupedCommand)
@click.argument("p")
@click.argument("q")
@delta_option
@run_options
def coins(p: str, q: str, delta: str, as_json: bool, limits: gicsolve.Limits) -> int:
    """The exact number of flips that tell two coins apart. P and Q are their chances of heads."""
    result = call(gicsolve.coin_bound, p, q, delta=delta, limits=limits)
    show(result, as_json)
    return EXIT_STATUS[result.status]


@command.command("worlds", cls=GroupedCommand)
@click.argument("sources", metavar="INSTANCE...", nargs=-1, required=True)
@epsilon_option
@delta_option
@click.option("--target", "targets", metavar="CONCEPT", multiple=True, help="A world's target; repeat it for each.")
@noise_options("world_bound")
@run_options
@table_options
def worlds(sources: tuple[str, ...], reading: Reading, as_json: bool, **options: Any) -> int:
    """Le Cam's and Tsybakov's bounds for noisy worlds.

    The worlds are several instances that differ only in their noise, or one instance with several targets.
    """
    instances = [load_with_notes(source, reading, options["limits"]) for source in sources]
    result = call(gicsolve.world_bound, instances, **options)
    show(result, as_json)
    return EXIT_STATUS[result.status]


@command.command("hard", cls=GroupedCommand)
@click.argument("kind", type=click.Choice(["shattered", "star"]))
@epsilon_option
@click.option("--nu", metavar="NU", help="The risk of the best concept, for shattered.")
@click.option("--output", "-o", metavar="FOLDER", help="Write the worlds there, as world-1.json and so on.")
@run_options
@instance_argument
def hard(kind: str, instance: gicsolve.Instance, as_json: bool, **options: Any) -> int:
    """Build worlds that are hard to tell apart, on a largest shattered set or on a largest star."""
    result = call(gicsolve.hard_worlds, kind, instance, **options)
    show(result, as_json)
    return EXIT_STATUS[result.status]
