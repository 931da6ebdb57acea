from __future__ import annotations

from itertools import pairwise
from typing import Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.options import keyword_option, spread_options
from gicsolve._cli.output import EXIT_STATUS, FAILED_CHECK, note, show
from gicsolve._cli.running import call


class ClaimCommand(GroupedCommand):
    """A command whose argument may start with a minus, as in -log2(cc), where click would look for short options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        take_values = {flag for each in options if not each.is_flag for flag in each.opts}
        hidden = []
        for before, argument in pairwise(["", *args]):
            is_option = argument == "-h" or argument.startswith(("--", "-o"))
            is_claim = argument.startswith("-") and not is_option and before not in take_values
            hidden.append(f" {argument}" if is_claim else argument)  # after a space, the minus starts no option
        return super().parse_args(ctx, hidden)


@click.command("hunt", cls=ClaimCommand)
@click.argument("claim")
@keyword_option("hunt", "--points", type=int, metavar="N", help="The most points of a class.")
@keyword_option("hunt", "--concepts", type=int, metavar="M", help="The most concepts of a class.")
@click.option("--vary", multiple=True, metavar="WHAT,...", help="Also vary prices, answer-prices, setups or priors.")
@click.option("--most-price", type=int, metavar="P", help="With --vary: the greatest price or prior, by default 4.")
@click.option("--exhaustive", is_flag=True, help="Examine every class, even past a few thousand.")
@keyword_option("hunt", "--steps", type=int, metavar="N", help="The classes that the local search tries at each size.")
@keyword_option("hunt", "--seed", type=int, metavar="S", help="The seed of the local search.")
@click.option("--output", "-o", metavar="FILE", help="Save the class found as an instance file.")
@click.option("--save", metavar="FILE", help="Save the work as it ends, and resume from it.")
@spread_options("Stop the whole hunt at this time, with the best class so far.")
def command(claim: str, as_json: bool, **options: Any) -> int:
    """Look for a class that breaks a claim, or maximises an expression.

    \b
    gicsolve hunt 'cc <= gic + 1' --points 6 --output gap.json
    gicsolve hunt 'ratio - cc' --points 4
    gicsolve hunt 'cc / gic' --points 5 --vary answer-prices --save ratio.hunt

    CLAIM may use cc, gic, the learners ratio, halving, spy and mellow, every measure, concepts and points; arithmetic,
    log2, ln, sqrt, floor, ceil, min and max; comparisons, and, or and not.

    Exits 1 for a counterexample, 0 if every class was examined, and 3 if the question stays open.
    """
    result = call(gicsolve.hunt, claim.strip(), **options)
    show(result, as_json)
    if options["output"] is not None:
        note("there is no class to write" if result.instance is None else f"wrote {options['output']}")
    return FAILED_CHECK if result.outcome == "counterexample" else EXIT_STATUS[result.status]
