"""The checker's front door: it loads the instance, has the file checked, and gives the verdict."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from io import BufferedReader
from typing import Any, Unpack

from gicsolve._io.instance_file.read import INSTANCE_FORMAT
from gicsolve._io.load import Source, load
from gicsolve._io.procedure import ENDINGS
from gicsolve._io.reading import Reading
from gicsolve._io.reread import load_without_doubts, reread
from gicsolve._io.saved_reading import ReadingConflict
from gicsolve._model.chance_replay import with_any_chances
from gicsolve._model.errors import InputError, TooLarge, UnsupportedError
from gicsolve._model.files import FilePath, failing_as
from gicsolve._model.goal import Goal, given_goal
from gicsolve._model.instance import Instance, check_labels
from gicsolve._model.item_instance import ItemInstance
from gicsolve._model.limits import LIMIT_WORDS, Clock, Limits, Stopped
from gicsolve._model.problem import Problem, goal_on, listed_outputs
from gicsolve._model.statement import Statement, is_of_table
from gicsolve._text.terminal import plain
from gicsolve._text.wording import counted

from .fields import Rejected
from .file import OtherInstance, check_file
from .procedure import price_procedure
from .saved import SavedFile, is_proof
from .verdict import Kind, Proved, Verdict
from .wording import show_prices, verified_message

# Each of these ends a check with a verdict. The last two come of a file that is too deep or too large for Python.
_FAULTS = (Rejected, InputError, UnsupportedError, Stopped, MemoryError, RecursionError, OverflowError)


def check(
    source: Source,
    proof_path: FilePath,
    *,
    goal: Goal | None = None,
    limits: Limits | None = None,
    **options: Unpack[Reading],
) -> Verdict:
    """Checks a file against the instance, with no solver, and says exactly what it proves.

    The file is a proof from `solve` or `gic`, a strategy in JSON, or the JSON of a result of `solve`, `gic`, `pac` or
    `measure`. Proofs and results name their goal, and are rejected if `goal` is another. A file that proves nothing,
    for whatever reason, gives a verdict that is false; only one that cannot be read raises InputError.

    A file that ends in .csv, .tsv, .xlsx or .md is a procedure, written as a table of steps. It is priced, and verified
    if it always finishes.

    A saved file holds the reading of its table and any costs or priors, so it needs no `options`, and is rejected if
    they contradict it. A procedure, a strategy written by hand or a file from release 0.1 needs those of `load`.

    >>> import tempfile, gicsolve
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = gicsolve.solve("warmuth", proof=f"{folder}/proof.jsonl")
    ...     verdict = check("warmuth", f"{folder}/proof.jsonl")
    >>> print(verdict.status, verdict.quantity, verdict.value)
    verified cost_complexity 4
    """
    if not isinstance(proof_path, str | os.PathLike):
        cause = f"expected a file's path, found {type(proof_path).__name__}; solve and gic write one with proof=PATH"
        raise InputError(cause, place="check")
    clock = Clock(limits)
    with failing_as("read", proof_path), open(proof_path, "rb") as file:
        if _is_procedure(proof_path, file):
            instance = load(source, limits=limits, **options)
            verdict = _check_procedure(instance, goal, proof_path, options.get("encoding"), clock)
        else:
            saved = SavedFile(file, clock)
            try:
                instance = _load_for(saved.head, source, limits, options)
            except (Rejected, ReadingConflict, Stopped, MemoryError) as fault:
                return _not_verified(fault, proof_path, saved.line, clock)
            verdict = _check_saved(instance, goal, saved, proof_path, clock)
    return replace(verdict, reading=instance.reading, notes=instance.notes or None)


def _load_for(head: dict[str, Any], source: Source, limits: Limits | None, options: Reading) -> Instance:
    """Returns the instance as the file says that it was read, or else as the options say."""
    if head.get("format") == INSTANCE_FORMAT:
        raise Rejected("this is an instance file; give the instance first, and then the file to check")
    if "reading" not in head:
        return load_without_doubts(source, limits=limits, **options)
    try:
        return reread(source, head["reading"], limits=limits, **options)
    except ReadingConflict:
        if options or is_of_table(head["reading"]):
            raise
        # The source may be an export that has the file's changes already. Whatever it is, the file must hold for it.
        return load_without_doubts(source, limits=limits)


def _check_saved(instance: Instance, goal: Goal | None, saved: SavedFile, path: FilePath, clock: Clock) -> Verdict:
    asked = _asked_goal(instance, goal)
    head = saved.head
    # Release 0.1 saved no reading, and read some tables otherwise.
    may_be_old = "format" in head and "reading" not in head and is_of_table(instance.reading)
    correction = _correction(instance, head) if may_be_old else None
    try:
        if correction and "quantity" in head and not is_proof(head):  # nothing in a result would show its bounds wrong
            raise Rejected("the result is about other prices or weights than the table now has")
        kind, proved = check_file(saved, instance, asked, clock)
    except TooLarge:
        raise
    except _FAULTS as fault:
        verdict = _not_verified(fault, path, saved.line, clock)
        if may_be_old and verdict.status == "rejected":
            cause = correction or "tables are now read otherwise in some ways"
            way_on = "Such a file still checks against the instance file that its own release exports."
            return replace(verdict, message=f"{verdict.message}\nIf release 0.1 saved it: {plain(cause)}. {way_on}")
        return verdict
    return _verified(kind, proved, instance, clock)


def _correction(instance: Instance, head: dict[str, Any]) -> str | None:
    """Returns how release 0.1 priced or weighed this table otherwise, if it did and that matters to the file."""
    for test in instance.declared_tests:
        if len(test.questions) > 1 and head.get("errors"):
            return f"a wrong state of {test.name!r} is now one error, where each of its questions counted"
        if len(test.questions) > 1 and test.price is not None and head.get("quantity") != "size":
            return f"the price of {test.name!r} is now paid once, where each of its questions was charged"
    reading = instance.reading or {}
    options_given = {keyword for options in (reading["options"], *reading.get("changes", ())) for keyword in options}
    is_weighed_by_rows = len(set(instance.priors or ())) > 1 and options_given.isdisjoint(("prior_column", "priors"))
    states_an_average = "average_cost" in head or head.get("quantity") == "average_cost"
    if is_weighed_by_rows and states_an_average:
        return "each row now counts in an average, where rows that were merged counted as one"
    return None


def _is_procedure(path: FilePath, file: BufferedReader) -> bool:
    return os.fspath(path).lower().endswith(ENDINGS) and not file.peek().lstrip().startswith(b"{")


def _asked_goal(instance: Instance, goal: Goal | None) -> Goal | None:
    """Returns the caller's goal, if they gave one. One that does not apply is bad input, and no fault of the file."""
    if given_goal(goal) == Goal():
        return None
    asked = goal_on(instance, goal)
    if asked.kind == "class":
        Problem.of(instance.asking([]) if isinstance(instance, ItemInstance) else instance, Goal("class"))
    elif asked.kind == "outputs":
        listed_outputs(instance)
    elif asked.kind in ("radius", "within"):
        check_labels(instance)
    return asked


def _check_procedure(
    instance: Instance, goal: Goal | None, path: FilePath, encoding: str | None, clock: Clock
) -> Verdict:
    asked = _asked_goal(instance, goal)
    try:
        problem = Problem.of(instance, asked, clock)
        strategy, ends = price_procedure(problem, path, encoding, clock)
    except TooLarge:
        raise
    except _FAULTS as fault:
        return _not_verified(fault, path, None, clock)
    if not ends:
        proved = Proved(Statement.about("cost_complexity", problem), Fraction(0), strategy.worst_cost, strategy)
        return _verified("strategy", proved, instance, clock)
    message = plain(f"{path}: it stops short at {counted(len(ends), 'end')}, and pays {show_prices(strategy)}.")
    return Verdict(status="rejected", message=message, seconds=clock.seconds, strategy=strategy, unfinished=tuple(ends))


def _not_verified(fault: Exception, path: FilePath, line: int | None, clock: Clock) -> Verdict:
    place = f"{path}, line {line}" if line else os.fspath(path)
    ending: dict[str, Any] = {"status": "rejected"}
    if isinstance(fault, RecursionError | OverflowError):
        clock.note("size")
    if isinstance(fault, Stopped | MemoryError | RecursionError | OverflowError):
        limit = clock.stopped_by or "memory"
        ending = {"status": "interrupted" if clock.interrupted else "limit", "stopped_by": limit}
        sentences = [f"{place}: the check was {LIMIT_WORDS[limit]}"]
    elif isinstance(fault, OtherInstance):
        sentences = [
            f"{path}, line 1: the proof is about another instance, or about this one read with other options",
            f"Here it fails at line {line}: {fault}",
        ]
    elif str(fault).startswith(f"{path}:"):
        sentences = [str(fault)]
    else:
        sentences = [f"{place}: {fault}"]
    return Verdict(message="\n".join(map(plain, sentences)), seconds=clock.seconds, line=line, **ending)


def _verified(kind: Kind, proved: Proved, instance: Instance, clock: Clock) -> Verdict:
    strategy = proved.strategy
    if strategy and strategy.error is None and proved.statement.pool_size is None:
        with suppress(Stopped):
            strategy = with_any_chances(strategy, clock)
    return Verdict(
        status="verified",
        message=verified_message(kind, proved, strategy, instance),
        seconds=clock.seconds,
        kind=kind,
        quantity=proved.statement.quantity,
        lower_bound=proved.lower_bound,
        upper_bound=proved.upper_bound,
        goal=proved.statement.goal,
        weighted=proved.statement.weighted,
        given=proved.given,
        unchecked=(*proved.unchecked, *proved.differing) or None,
        strategy=strategy,
        error=strategy.error if strategy else None,
        right=strategy.right if strategy else None,
    )
