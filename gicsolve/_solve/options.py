"""The options of `solve`. Each is declared here and nowhere else; a job must then list it before it can be given.

`--help` reads this module, so it imports nothing that loads NumPy.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from gicsolve._model.exact import Number
from gicsolve._model.files import FilePath
from gicsolve._model.goal import Goal
from gicsolve._model.limits import MAX_ROUNDS, Limits, given_limits
from gicsolve._model.options import Option, check_values, given_options

MOST_STEPS = 10_000
KEY_SEARCH_SECONDS = 10  # for the search behind a key that may be partial, if no time limit is given


@dataclass(frozen=True, kw_only=True)
class SolveOptions:
    """What a caller asks of `solve`. `_model/options.py` says how keywords, flags and checks come from these fields."""

    goal: Annotated[
        Goal | None, Option("What to find out. By default the class, if any, or else the concept.", has_flag=False)
    ] = None
    limits: Annotated[Limits | None, Option("The time, memory and threads that it may take.", has_flag=False)] = None

    minimize: Annotated[
        str,
        Option(
            "Worst cost, average cost, number of questions, or chance of error.",
            choices=("worst", "average", "size", "error"),
        ),
    ] = "worst"
    cap: Annotated[
        Number | None,
        Option('The most that the worst case may cost; "best" is the least that it can.', "B|best"),
    ] = None
    front: Annotated[
        bool, Option("Find the least average cost or error under every cap; in rounds, the cost for each number.")
    ] = False
    plot: Annotated[
        FilePath | None, Option("Draw the front, as PNG, SVG or PDF.", "FILE", writes_file=True, is_rare=True)
    ] = None
    errors: Annotated[int, Option("Up to E answers may be wrong.", "E", audience="noisy answers")] = 0
    repeat: Annotated[bool, Option("A question may be asked again.", audience="noisy answers")] = False
    rounds: Annotated[
        int | None, Option("Ask in at most R batches. One round is a fixed set.", "R", between=(1, MAX_ROUNDS))
    ] = None
    round_cost: Annotated[Number | None, Option("Ask in batches, each of which costs X more.", "X")] = None
    proof: Annotated[
        FilePath | None, Option("Write a proof of the bounds, for `gicsolve check`.", "FILE", writes_file=True)
    ] = None

    confidence: Annotated[
        Number | None, Option("Be right with at least this chance, such as 0.95.", "C", audience="noisy answers")
    ] = None
    error_cost: Annotated[
        Number | None,
        Option("With `minimize=average`: a wrong result costs X.", "X", audience="noisy answers", is_rare=True),
    ] = None
    flip: Annotated[
        Number | None, Option("Each test shows a wrong state with this chance.", "P", audience="noisy answers")
    ] = None
    minimax: Annotated[
        bool,
        Option(
            "With a chance of error: for every target, by a lottery, and not under the priors.",
            audience="noisy answers",
            is_rare=True,
        ),
    ] = False

    first: Annotated[str | None, Option("Ask this test before any other.", "TEST", audience="key makers")] = None
    steps: Annotated[
        int | None,
        Option(
            f"A key of at most N steps, partial if need be. By default it searches for {KEY_SEARCH_SECONDS} s.",
            "N",
            audience="key makers",
            is_rare=True,
            between=(1, MOST_STEPS),
        ),
    ] = None
    partial: Annotated[
        bool,
        Option(
            "If no key can finish, give the one that separates all that can be separated.",
            audience="key makers",
            is_rare=True,
        ),
    ] = False
    groups: Annotated[
        bool,
        Option(
            "List every group of candidates that no test is sure to tell apart.", audience="key makers", is_rare=True
        ),
    ] = False
    without_each: Annotated[bool, Option("Report what it costs to do without each test.", audience="key makers")] = (
        False
    )

    pool_size: Annotated[
        int | None, Option("CC(m): the maximum over pools of at most M points.", "M", audience="theorists")
    ] = None
    pool_cost: Annotated[
        Callable[[str, tuple[str, ...], tuple[str, ...]], Number | None] | None,
        Option("A query's price on a pool, as in `gic`.", audience="theorists", has_flag=False),
    ] = None

    checkpoint: Annotated[
        FilePath | None,
        Option(
            "Save the search's progress here, and resume from it.",
            "FILE",
            audience="long runs",
            is_rare=True,
            writes_file=True,
        ),
    ] = None
    scheduler: Annotated[
        str | None, Option("Search on this dask.distributed cluster.", "ADDRESS", audience="long runs", is_rare=True)
    ] = None

    engine: Annotated[
        str,
        Option(
            "The method; the other serves to check the default.",
            audience="developers",
            is_rare=True,
            choices=("search", "reference"),
        ),
    ] = "search"
    stats: Annotated[
        bool, Option("Count the work and the pruning of each technique.", audience="developers", is_rare=True)
    ] = False

    def __post_init__(self) -> None:
        check_values(self)

    def settings(self) -> list[str]:
        """Return what is not at its default, in the form that jobs list: "proof", or for a choice "minimize=size".

        Every job takes a goal and limits, so those two are left out. Only a cluster cannot count to a node limit.
        """
        settings = []
        for declared, value in given_options(self):
            if declared.about.choices:
                settings.append(f"{declared.keyword}={value}")
            elif declared.keyword not in ("goal", "limits"):
                settings.append(declared.keyword)
        if given_limits(self.limits).node_limit is not None:
            settings.append("node_limit")
        return settings

    def output_files(self) -> dict[str, FilePath]:
        """Return the files that the run is asked to write, by keyword."""
        return {declared.keyword: value for declared, value in given_options(self) if declared.about.writes_file}
