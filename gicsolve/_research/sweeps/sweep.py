"""`sweep`: expressions on many instances, and the record that it returns."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

from gicsolve._io.reading import SIDE_FILES, Reading, checked
from gicsolve._model.errors import UnsupportedError, unknown_name
from gicsolve._model.files import FilePath, check_outputs, files_read, write_text
from gicsolve._model.goal import Goal, given_goal
from gicsolve._model.limits import Clock, Limits
from gicsolve._model.records import RunRecord
from gicsolve._model.spelling import option
from gicsolve._research.claims.own import Learners, read_learners, shown_parameter
from gicsolve._research.sources import Counts, Entry, Sources, expand, with_errors, with_rounds
from gicsolve._text.plots import check_plot

from .jobs import run_sweep
from .plot import plot_sweep
from .rows import Column, Row, first_limit, gravest, read_columns
from .table import check_layout, sweep_html, sweep_table, table_format


@dataclass(frozen=True, kw_only=True)
class Sweep(RunRecord):
    """The `rows` of a sweep, in the order of its sources; `resumed` of them came whole from the sweep file.

    `status` is the gravest in any row: "interrupted", "fault", "error", "limit", or else "optimal". After an
    interruption there may be fewer rows than `instances`. `pivot` is the one that the sweep was given.
    """

    quantity = "sweep"

    status: str
    columns: tuple[str, ...]
    instances: int
    resumed: int = field(compare=False)
    rows: tuple[Row, ...] = field(repr=False)
    seconds: float = field(compare=False, repr=False)
    pivot: str | None = field(default=None, compare=False, repr=False)

    def table(self, format: str = "text", *, tally: bool = False, pivot: str | None = None, math: bool = False) -> str:
        """The rows as "text", "csv", "jsonl", "markdown" or "latex". `tally` counts the rows that have equal cells.

        `pivot` names a parameter whose values go across the top. `math` sets LaTeX headings as mathematics.
        """
        if pivot is None and not tally and format != "jsonl":
            pivot = self.pivot
        check_layout(format, [row.parameters for row in self.rows], tally=tally, pivot=pivot, math=math)
        return sweep_table(self.columns, self.rows, format, tally=tally, pivot=pivot, math=math)

    def __str__(self) -> str:
        return self.table().rstrip("\n")

    def _repr_html_(self) -> str:
        return sweep_html(self.columns, self.rows, self.pivot, self.instances)


def sweep(
    sources: Sources,
    compute: Column | Iterable[Column] | Mapping[str, Column] = ("cc", "gic"),
    *,
    parameters: Mapping[str, Any] | None = None,
    learners: Learners | None = None,
    goal: Goal | None = None,
    errors: Counts | None = None,
    repeat: bool = False,
    rounds: Counts | None = None,
    save: FilePath | None = None,
    output: FilePath | None = None,
    tally: bool = False,
    pivot: str | None = None,
    math: bool = False,
    plot: FilePath | None = None,
    against: str | None = None,
    scheduler: str | None = None,
    limits: Limits | None = None,
    **options: Unpack[Reading],
) -> Sweep:
    """Compute expressions such as "cc - gic" on many instances. One that fails or meets a limit is still a row.

    A source is anything that `load` takes, a folder, a family with ranges such as "intervals:n=4..12,k=2,4",
    "classes:points=4" for every class up to relabelling, or a function that returns a source.

    `compute` lists the columns, or is a dict of them by heading. A column is an expression, or a function of an
    instance. That also gets `goal`, `limits` and any parameter, if it has arguments of those names.

    Keywords:
        parameters: The values of each argument of a source that is a function. Every combination is a row.
        learners: Your own policies, whose names stand for their worst cases.
        goal, repeat: As in `solve`.
        errors, rounds: A range such as "1..3", for a row at each number of wrong answers, or of rounds.
        output: A file to write the table to.
        tally, pivot, math: The form of that table, as in `Sweep.table`.
        save: A file that keeps each row as it ends, for a later call to reuse. By default it is `output` with ".sweep"
            added.
        plot: A file to draw the columns in.
        against: The parameter or column on the plot's horizontal axis.
        scheduler: The address of a Dask cluster to run on.
        limits: They hold for each quantity of each instance, and `threads` counts processes.
        options: Those of `load`.

    >>> print(sweep("thresholds:n=3..15:4", "cc, gic", limits=Limits(threads=1)).table("csv"), end="")
    instance,n,cc,gic,status,note
    thresholds:n=3,3,2,2,optimal,
    thresholds:n=7,7,3,2,optimal,
    thresholds:n=11,11,4,2,optimal,
    thresholds:n=15,15,4,2,optimal,
    """
    clock = Clock(limits)
    reading = checked(options)
    goal = given_goal(goal)
    kind = "text" if output is None else table_format(output)
    if output is not None and save is None:
        save = f"{os.fspath(output)}.sweep"
    if plot is not None:
        check_plot(plot)
    elif against is not None:
        raise UnsupportedError(f"it needs {option('plot')}", place=option("against"))
    outputs = {"output": output, "save": save, "plot": plot}
    inputs = [path for path in map(reading.get, SIDE_FILES) if isinstance(path, str | os.PathLike)]
    check_outputs(inputs, **outputs)
    entries = expand(sources, parameters, _own_files(inputs, output, save, plot))
    entries = _under_rules(entries, errors, repeat, rounds)
    check_outputs((file for entry in entries for file in entry.files), **outputs)
    check_layout(kind, [entry.parameters for entry in entries], tally=tally, pivot=pivot, math=math)
    names = dict.fromkeys(name for entry in entries for name in entry.parameters)
    columns, own = read_columns(compute, names, read_learners(learners))
    if against is not None and against not in (*names, *columns):
        raise unknown_name("parameter or column", against, [*names, *columns], option("against"))
    if against and any(isinstance(shown_parameter(entry.parameters.get(against, 0)), str) for entry in entries):
        raise UnsupportedError(f"not every value of {against} is a number", place=option("against"))

    with files_read() as read:
        rows, resumed = run_sweep(
            entries, columns, own, clock, goal=goal, reading=reading, save=save, scheduler=scheduler
        )
    status = "interrupted" if len(rows) < len(entries) else gravest(row.status for row in rows)
    result = Sweep(
        status=status,
        stopped_by=first_limit(status, rows),
        columns=tuple(columns),
        instances=len(entries),
        resumed=resumed,
        rows=tuple(rows),
        seconds=clock.seconds,
        pivot=pivot,
    )
    if result.status != "interrupted":  # a part of a table does not replace a whole one
        check_outputs(read, **outputs)  # a source may have drawn on files that it does not name
        if output is not None:
            write_text(output, result.table(kind, tally=tally, math=math))
        if plot is not None:
            plot_sweep(plot, result.columns, result.rows, against)
    return result


def _own_files(
    inputs: Iterable[FilePath], output: FilePath | None, save: FilePath | None, plot: FilePath | None
) -> list[Path]:
    """The files that the sweep reads or writes, and that are therefore no instances in a folder.

    An `output` with no sweep file beside it is from no earlier run. It may be an instance, which must not be replaced.
    """
    files = [*inputs, save, plot]
    if save is not None and os.path.exists(save):
        files.append(output)
    return [Path(os.path.realpath(path)) for path in files if path is not None]


def _under_rules(entries: list[Entry], errors: Counts | None, repeat: bool, rounds: Counts | None) -> list[Entry]:
    """The entries, once for each number of wrong answers or of rounds, if either is given."""
    if errors is not None and rounds is not None:
        raise UnsupportedError(f"it cannot be combined with {option('errors')}", place=option("rounds"))
    if errors is not None:
        return with_errors(entries, errors, bool(repeat))
    if repeat:
        raise UnsupportedError(f"it needs {option('errors')}", place=option("repeat"))
    return entries if rounds is None else with_rounds(entries, rounds)
