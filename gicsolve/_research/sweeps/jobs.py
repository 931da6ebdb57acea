"""Fills in the rows of a sweep: from the sweep file where it can, and otherwise by a job for a worker."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError, InternalError, UnsupportedError
from gicsolve._model.files import FilePath
from gicsolve._model.goal import Goal
from gicsolve._model.limits import Clock, Limits, out_of_memory
from gicsolve._model.sizes import available_cores
from gicsolve._parallel.backend import Lost
from gicsolve._parallel.workers import spread
from gicsolve._research.claims.expressions import Expression
from gicsolve._research.claims.own import OwnQuantity, own_failure, shown_parameter
from gicsolve._research.claims.scope import Missing, Scope, TermValue
from gicsolve._research.saved_work import open_saved_work
from gicsolve._research.sources import Entry

from .rows import Cell, Row, first_limit, gravest, make_cell
from .sweep_file import SavedValues, row_key


class RowJob(NamedTuple):
    """All that a worker needs to compute the quantities of one row that are not `known`."""

    number: int
    key: str
    entry: Entry
    formulas: tuple[str, ...]
    parameter_names: tuple[str, ...]
    known: dict[str, TermValue]
    goal: Goal
    limits: Limits
    own: Mapping[str, OwnQuantity]


class JobResult(NamedTuple):
    """The quantities that a job added, and the cell that stands for any that it did not reach."""

    values: dict[str, TermValue]
    failure: Cell | None = None


def _failure(error: Exception, entry: Entry) -> Cell:
    """The cell for an instance that failed: an "error" in the input or the user's code, or else our "fault"."""
    if isinstance(error, MemoryError):
        return Cell("error", note=out_of_memory())
    is_users = callable(entry.source) and not entry.is_recipe and not isinstance(error, InternalError)
    status = "error" if is_users or isinstance(error, InputError | UnsupportedError) else "fault"
    return Cell(status, note=own_failure(error, entry.name))


def run_job(job: RowJob, stop: threading.Event) -> JobResult:
    """Evaluate the row's columns in a worker, for the sake of the quantities that they read. Only those travel back."""
    entry = job.entry
    try:
        instance = entry.build({})
    except Exception as error:
        return JobResult({}, _failure(error, entry))
    limits = replace(job.limits, stop=stop)
    scope = Scope(
        instance, dict(job.known), entry.parameters, goal=job.goal, limits=limits, own=job.own, rules=entry.rules
    )
    failure = None
    for formula in job.formulas:
        if stop.is_set():
            break
        try:
            make_cell(Expression(formula, job.parameter_names, job.own), scope)
        except Exception as error:
            failure = _failure(error, entry)
    return JobResult({term: value for term, value in scope.known.items() if term not in job.known}, failure)


def _make_row(
    entry: Entry, columns: Mapping[str, Expression], known: dict[str, TermValue], failure: Cell | None = None
) -> Row:
    """Build a row from known quantities. Raises Missing if it needs another, and no failure accounts for that."""
    scope = Scope(None, known, entry.parameters)
    cells = {}
    for heading, expression in columns.items():
        try:
            cells[heading] = make_cell(expression, scope)
        except Missing:
            if failure is None:
                raise
            cells[heading] = failure
    status = gravest(cell.status for cell in cells.values())
    seconds = sum(value.seconds for value in known.values())
    parameters = {name: shown_parameter(value) for name, value in entry.parameters.items()}
    return Row(entry.name, parameters, status, cells, seconds, stopped_by=first_limit(status, cells.values()))


def run_sweep(
    entries: Sequence[Entry],
    columns: Mapping[str, Expression],
    own: Mapping[str, OwnQuantity],
    clock: Clock,
    *,
    goal: Goal,
    reading: Reading,
    save: FilePath | None,
    scheduler: str | None,
) -> tuple[list[Row], int]:
    """The rows in the order of `entries`, and how many came from the sweep file. An interruption leaves rows out."""
    rows: dict[int, Row] = {}
    notes: dict[int, tuple[str, ...]] = {}
    resumed = 0
    limits = clock.limits
    saved = SavedValues(limits, own)
    cores = available_cores() if limits.threads is None else limits.threads
    threads = 1 if scheduler else max(cores // len(entries), 1)  # with fewer rows than cores, each gets several
    job_limits = replace(limits, threads=threads, stop=None, progress=None)
    formulas = tuple(expression.text for expression in columns.values())
    # Answers may be wrong in `cc(errors=1)`, in `error(flip=1/10)`, and in whatever the user's own code computes.
    may_have_wrong_answers = bool(own) or any("error" in formula for formula in formulas)
    parameter_names = tuple({name for entry in entries for name in entry.parameters})

    def finish(number: int, known: dict[str, TermValue], failure: Cell | None = None) -> None:
        rows[number] = replace(_make_row(entries[number], columns, known, failure), notes=notes.get(number, ()))
        clock.report("rows", len(rows), len(entries))

    def jobs() -> Iterator[RowJob]:
        """Finish each row that the sweep file settles, and yield a job for each other."""
        nonlocal resumed
        for number, entry in enumerate(entries):
            if clock.interrupted:
                return
            try:
                # Files are read and a user's families built here: workers need not see them, and a change shows.
                instance = None if entry.is_recipe and not reading else entry.build(reading)
            except Exception as error:
                finish(number, {}, _failure(error, entry))
                continue
            notes[number] = () if instance is None else instance.notes
            with_tests = may_have_wrong_answers or "errors" in entry.rules
            key = "" if save is None else row_key(entry.name, goal, instance, with_tests=with_tests)
            known = saved.known(key)
            try:
                finish(number, known)
                if known:
                    resumed += 1
            except Missing:
                sent = entry if instance is None else entry._replace(source=instance)
                yield RowJob(number, key, sent, formulas, parameter_names, known, goal, job_limits, own)

    with (
        open_saved_work(save, "sweep", saved.take) as save_line,
        closing(spread(run_job, jobs(), limits, scheduler, lambda: clock.interrupted)) as results,
    ):
        for job, done in results:
            if isinstance(done, Lost):
                done = JobResult({}, Cell("fault", note=done.cause))
            if line := saved.line_for(job.entry.name, job.key, done.values):
                save_line(line)
            unreached = Cell("interrupted") if done.failure is None else done.failure
            finish(job.number, job.known | done.values, unreached)
    return [rows[number] for number in sorted(rows)], resumed
