"""From the cells of a table to an instance.

A table is read in four steps, none of which changes what an earlier one returned:

    grid     = read_grid(data, name, options)   its cells, with no meaning yet          readers/files.py
    schema   = resolve(grid, options)           each role, and each cell's meaning      tables/schema.py
    doubts   = find_doubts(grid, schema)        where that may not be what was meant    tables/doubts/find.py
    instance = build(schema)                                                            tables/build.py
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from gicsolve._model.descriptions import legend_of
from gicsolve._model.errors import InputError
from gicsolve._model.instance import Instance

from .advice import Doubt, Stop, doubts_in, first_choices, joined, read_or_advise, stop, unsettled
from .changes.apply import changed
from .grid import Grid
from .reading import Reading
from .saved_reading import reading_of_table
from .tables.build import build, units_of_costs
from .tables.doubts.find import find_doubts
from .tables.schema import Schema, resolve
from .tables.unpriced import unpriced_tests
from .units import Stated, known_unit, shared_unit

GridReader: TypeAlias = Callable[[Reading], Grid]


class Table(NamedTuple):
    grid: Grid
    schema: Schema


def load_table(read: GridReader, options: Reading, place: str, megabytes: int | None = None) -> Instance:
    table, doubts = examine(read, options)
    if table is None or doubts:
        raise unsettled(doubts, options, place, lambda other: _doubts_under(read, other))
    return read_or_advise(lambda _: instance_of(table, megabytes), options, place)


def read_table(read: GridReader, options: Reading) -> Table:
    grid = read(options)
    return Table(grid, resolve(grid, options))


def examine(read: GridReader, options: Reading) -> tuple[Table | None, list[Doubt]]:
    """Return the table, and every doubt about it.

    A file may hold no table until a choice is made, as among sheets. The doubts then include those about the table
    that the first choice gives.
    """
    try:
        table = read_table(read, options)
    except Stop as error:
        choices = first_choices(error.doubts)
        return None, [*error.doubts, *(_doubts_under(read, joined(options, choices)) if choices else ())]
    return table, find_doubts(*table)


def _doubts_under(read: GridReader, options: Reading) -> list[Doubt]:
    try:
        return find_doubts(*read_table(read, options))
    except InputError as error:
        return doubts_in(error)


def instance_of(table: Table, megabytes: int | None = None, *, doubts_costs: bool = True) -> Instance:
    """Return a table's instance, with the changes that its options ask for, and with its reading."""
    instance = replace(build(table.schema, megabytes), reading=reading_of_table(*table))
    instance = changed(instance, table.schema.options, table.schema.other_names())
    unit = legend_of(instance).cost_unit
    shared_unit([*units_of_costs(table.schema), Stated(unit, known_unit(unit))], "costs", table.grid.place)
    if doubts_costs and (doubts := unpriced_tests(table.schema, instance)):
        raise stop(*doubts)
    return instance
