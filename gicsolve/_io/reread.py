"""Reads a source again for a saved file about it: as that file says, and with no doubts."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

from gicsolve._model.errors import InputError, TooLarge, UnsupportedError
from gicsolve._model.files import noting_inputs
from gicsolve._model.instance import Instance
from gicsolve._model.limits import Limits
from gicsolve._model.spelling import option

from .advice import read_or_advise
from .changes.apply import changed
from .load import Source, memory_limit_of, open_source
from .load_table import GridReader, instance_of, read_table
from .reading import Reading, checked
from .saved_reading import PLACE, ReadingConflict, SavedReading, words_written_out
from .tables.build import build
from .tables.schema import resolve


@noting_inputs
def load_without_doubts(source: Source, *, limits: Limits | None = None, **options: Unpack[Reading]) -> Instance:
    """Return the instance that the options give, however doubtful. This is for files that hold no reading."""
    options, megabytes = checked(options), memory_limit_of(limits)
    place, opened = open_source(source, options)
    if isinstance(opened, Instance):
        return read_or_advise(lambda given: changed(opened, given), options, place)
    return read_or_advise(
        lambda given: instance_of(read_table(opened, given), megabytes, doubts_costs=False), options, place
    )


@noting_inputs
def reread(source: Source, reading: object, *, limits: Limits | None = None, **options: Unpack[Reading]) -> Instance:
    """Return the instance that a saved reading makes of the source, with no guess and no doubt.

    Raises ReadingConflict if it makes none, or if `options` would make another. A source that is an instance already,
    as an export is, has no use for the reading of a table, and is taken as it is.
    """
    options, megabytes = checked(options), memory_limit_of(limits)
    saved = SavedReading.parse(reading)
    place, opened = open_source(source, options)
    if isinstance(opened, Instance) and not _leads_to(opened, saved):
        return changed(opened, options)
    try:
        instance = _replay(opened, saved, options, megabytes)
    except TooLarge:
        raise
    except (InputError, UnsupportedError) as error:
        raise ReadingConflict(f"it does not fit {error}", place=PLACE) from None
    if not options:
        return instance
    with_options = f"with {', '.join(map(option, options))}"
    try:
        other = _replay(opened, saved.with_options(options), options, megabytes)
    except (InputError, UnsupportedError) as error:
        raise ReadingConflict(f"it does not go {with_options}: {error}", place=PLACE) from None
    if other != instance:
        raise ReadingConflict(f"{with_options}, {place} is read in another way; leave the options out", place=PLACE)
    return instance


def _leads_to(instance: Instance, saved: SavedReading) -> bool:
    """Tell whether the saved reading starts with the instance's own."""
    own = SavedReading.parse(dict(instance.reading or {}))
    return (own.options, own.guesses, own.changes) == (saved.options, saved.guesses, saved.changes[: len(own.changes)])


def _replay(opened: Instance | GridReader, saved: SavedReading, given: Reading, megabytes: int | None) -> Instance:
    """Read a table as it was read before, and make the saved changes that the source does not have yet."""
    if isinstance(opened, Instance):
        instance, other_names = opened, None
        changes_made = len((opened.reading or {}).get("changes", ()))
    else:
        # A reading of an export knows nothing of the table, which the user's options must then explain.
        options = given if saved.guesses is None else saved.table_options()
        grid = opened(options)
        schema = resolve(grid, options, saved.guesses)
        own = {**saved.options, "words": words_written_out(schema)} if "words" in saved.options else saved.options
        reading = {"options": own, "guesses": saved.guesses} if saved.guesses is not None else None
        instance, other_names = replace(build(schema, megabytes), reading=reading), schema.other_names()
        changes_made = 0
    for changes in saved.changes[changes_made:]:
        instance = changed(instance, changes, other_names)
        other_names = None  # only the first changes were made with the table at hand
    return instance
