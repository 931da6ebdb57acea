from __future__ import annotations

from typing import Any

import click

import gicsolve
from gicsolve._cli.help import GroupedCommand
from gicsolve._cli.instance_options import instance_argument
from gicsolve._cli.options import delta_option, keyword_option, noise_options, run_options
from gicsolve._cli.output import EXIT_STATUS, note, show
from gicsolve._cli.running import call
from gicsolve._model.exact import read_exact
from gicsolve._model.files import check_outputs
from gicsolve._text.plots import check_plot

PLOTTED_DOUBLINGS = 7  # of a single ε, at most


@click.command("simulate", cls=GroupedCommand)
@click.argument("learner")
@click.option("--epsilon", metavar="E,...", required=True, help="The excess risk allowed; several give a table.")
@delta_option
@keyword_option("simulate", "--trials", type=int, metavar="N", help="The number of independent runs.")
@click.option("--target", metavar="CONCEPT", help="The concept whose labels get the noise, by default the middle one.")
@noise_options("simulate")
@keyword_option("simulate", "--scale", type=str, metavar="F", help="Multiply each sample size; below 1, no guarantee.")
@click.option("--repeats", type=int, metavar="K", help="Repeat each splitting test this often.")
@click.option("--plot", metavar="FILE", help="Plot labels against 1/ε. One ε is joined by 2ε, 4ε, … up to 1/2.")
@run_options
@instance_argument
def command(
    learner: str, instance: gicsolve.Instance, epsilon: str, plot: str | None, as_json: bool, **options: Any
) -> int:
    """Run a learner under noise, and count its labels and failures.

    LEARNER is erm, a2, dhm, test-splitting or two-phase; all, for those five; or one of the unsound
    test-splitting-as-printed and test-splitting-as-described. Without a noise option, the instance's noise is used.
    """
    from gicsolve._research.noise.simulate import plot_labels

    epsilons = [read_exact(value, "--epsilon") for value in epsilon.split(",")]
    if plot is not None:
        check_plot(plot)
        check_outputs(instance._inputs, plot=plot)
        if len(epsilons) == 1:
            larger = (epsilons[0] * 2**power for power in range(PLOTTED_DOUBLINGS, 0, -1))
            epsilons[:0] = [value for value in larger if 2 * value <= 1]
    wanted = epsilons if "," in epsilon or plot is not None else epsilons[0]
    result: Any = call(gicsolve.simulate, learner, instance, epsilon=wanted, **options)
    show(result, as_json)
    if plot is not None:
        plot_labels(result.runs, plot, instance.name)
        note(f"wrote {plot}")
    return EXIT_STATUS[result.status]
