"""The last step of reading a table: its rows become concepts, and its columns tests."""

from __future__ import annotations

import math
import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from gicsolve._io.advice import stop
from gicsolve._io.grid import text_of
from gicsolve._io.numerals import read_amounts, stated_units
from gicsolve._io.units import Stated
from gicsolve._model.answers import Answers
from gicsolve._model.chances import ChanceTable, StateChances, spread_evenly
from gicsolve._model.equal_concepts import group_equal
from gicsolve._model.errors import InputError, TooLarge
from gicsolve._model.exact import Exact, read_cost, read_weight
from gicsolve._model.instance import Instance, build_instance
from gicsolve._model.legend import Caption, Legend
from gicsolve._model.queries import Membership, make_unique
from gicsolve._model.sizes import check_size, most_bytes
from gicsolve._model.spelling import option
from gicsolve._model.test import Test
from gicsolve._model.thresholds import room_for
from gicsolve._text.wording import counted, quoted, some

from .fault_free import FAULT_FREE, fault_free_prior
from .notes import notes_on
from .percentages import certainty
from .repairs import replacement_costs, replacement_steps
from .scales import Scale
from .schema import Schema
from .unreadable import unreadable_cells
from .vocabulary import refuse_lifetimes


def build(schema: Schema, megabytes: int | None = None) -> Instance:
    """Return the instance, whose notes say how it was read. Its answers may take no more than `megabytes`.

    Equal rows merge first, so that large arrays are made only once.
    """
    if doubts := unreadable_cells(schema):
        raise stop(*doubts)
    scales = scales_of(schema)
    _check_fit(schema, scales, megabytes)
    names, classes, prices = make_unique(schema.row_names()), _classes(schema), _prices(schema)
    row_answers = {index: test.answers() for index, test in schema.states.items()}
    chances = _chances(schema, row_answers)
    for index, (states, _) in chances.items():  # a state that is rounded away in every row still has a chance
        row_answers[index] = row_answers[index].with_names(states)
    parts = classes or names
    replacements = replacement_costs(schema, parts)

    # Rows that answer alike stay apart if they differ in their class, their replacement, their ranges or their chances.
    distinctions: list[Sequence[Hashable]] = [[part if classes or part in replacements else "" for part in parts]]
    distinctions += [scale.keys() for scale in scales.values()]
    if "chances" in schema.options:
        distinctions += [each.chances.kind_of.tolist() for each in chances.values()]
    same_for_all = Answers(("",), np.zeros(len(names)))  # so that there are answers, even if all tests are measurements
    groups = group_equal([same_for_all, *row_answers.values()], list(zip(*distinctions, strict=True)))
    firsts = [group[0] for group in groups]

    tests: list[Test] = []
    labels: list[Answers] = []
    costs: list[Exact] = []
    chances_at: dict[int, StateChances] = {}  # by the place of the test's one question
    for index in schema.columns.asked():
        cost = prices.get(index)
        price = cost if isinstance(cost, Fraction) else None
        if index in scales:
            tests.append(scales[index].test(price).on_groups(groups))
            labels += scales[index].questions(firsts)
        else:
            answers = row_answers[index].take(firsts) if len(firsts) < len(names) else row_answers[index]
            answers.names = tuple(schema.words[index].states(answers.names))
            tests.append(Test.of_states(schema.title(index), answers, price))
            if index in chances:
                chances_at[len(labels)] = chances[index]._replace(states=answers.names)
            labels.append(answers)
        costs += [cost or Fraction(1)] * len(tests[-1].questions)
    points = make_unique(name for test in tests for name in test.question_names)
    unique_names = iter(points)
    weights = _row_weights(schema)
    chance_table = None
    if schema.has_chances:
        by_test = {points[place]: each for place, each in chances_at.items()}
        by_name = None if weights is None else dict(zip(names, weights, strict=True))
        chance_table = ChanceTable(tuple(names), by_test, by_name, spreads=True, is_rounded="percent" in schema.options)
    instance = build_instance(
        schema.body.place,
        [names[first] for first in firsts],
        merged_names=[[names[row] for row in group] for group in groups],
        points=points,
        labels=labels,
        rules=[Membership(tuple(costs)), *replacement_steps(replacements, [parts[first] for first in firsts])],
        classes=classes and [classes[first] for first in firsts],
        priors=_priors(weights, groups),
        chances=chance_table,
        tests=[test.renamed([next(unique_names) for _ in test.questions]) for test in tests],
        notes=notes_on(schema, groups),
    )
    repairs = [query.name for query in instance.declared_queries if query.kind == "explicit"]
    return replace(instance, legend=_legend(schema, names, repairs))


def _legend(schema: Schema, names: Sequence[str], repairs: Sequence[str]) -> Legend:
    """Return the data set's own legend, or else the table's, with the pictures that a column names."""
    legend = schema.body.legend or Legend()
    if "image" in schema.columns.single:
        taxa = dict(legend.taxa)
        for name, cell in zip(names, schema.columns.all[schema.columns.single["image"]].texts(), strict=False):
            images = tuple(part.strip() for part in cell.split("|") if part.strip() not in ("", "?", "-"))
            taxa[name] = replace(taxa.get(name, Caption(name)), images=images)
        # Data from Python lie in no folder, so their pictures are looked for in the current one.
        legend = replace(legend, taxa=taxa, folder=legend.folder or os.path.abspath(os.path.dirname(schema.body.place)))
    finds_faults = "replacement" in schema.columns.single or bool(schema.options.get("fault_free"))
    return replace(legend, finds_faults=finds_faults, repairs=frozenset(repairs))


def scales_of(schema: Schema) -> dict[int, Scale]:
    return {
        index: Scale(measured, schema.title(index), once=schema.columns.roles[index] == "once")
        for index, measured in schema.measured.items()
    }


def _check_fit(schema: Schema, scales: Mapping[int, Scale], megabytes: int | None) -> None:
    """Refuse a table without a test; and, before they are built, answers that would not fit."""
    sizes = [test.size() for test in schema.states.values()] + [scale.size() for scale in scales.values()]
    questions = sum(count for count, _ in sizes)
    cells_per_row = sum(cells for _, cells in sizes)
    row_count, place = len(schema.body.rows), schema.body.place
    if not questions:
        raise InputError(_why_nothing_to_ask(schema), place=place)
    needed = math.ceil(room_for(row_count * cells_per_row) / 2**20)
    limit = ""
    if row_count * cells_per_row > most_bytes():
        limit = f"the size limit allows {room_for(most_bytes()) // 2**20:,} MB"
    elif megabytes is not None and needed > megabytes:
        limit = f"the memory limit is {megabytes:,} MB"
    if scales and limit:
        cause = f"{counted(questions, 'question')} on {row_count:,} rows would take {needed:,} MB, and {limit}"
        way = "round them"
        if "thresholds" in schema.columns.roles:
            way = f"read the measurements with {option('measurements', 'once')}, or round them"
        raise TooLarge(f"too large: {cause}; {way}", place=place)
    check_size(row_count, questions, place, rows=cells_per_row)


def _why_nothing_to_ask(schema: Schema) -> str:
    if schema.measured:
        names = some([schema.title(index) for index in schema.measured])
        cause = f"there is nothing to ask, as all rows may have the same value of {names}"
        remarks = schema.body.remarks[1:]  # the first only names the format
        return f"{cause}. It was read with {'; '.join(remarks)}" if remarks else cause
    cause = "no column is left as a test"
    if len(schema.columns.all) == 1 and not schema.body.declared:
        cause += f"; it has one column, so try {option('separator')}, or for a list of words the wordle family"
    elif "name" in schema.columns.single and "name_column" not in schema.options:
        names = quoted(schema.columns.all[schema.columns.single["name"]].name)
        cause += f"; {names} was taken for the rows' names, so to ask it add {option('name_column', False)}"
    return cause


def _classes(schema: Schema) -> list[str] | None:
    if schema.classes is None:
        return None
    names = schema.words[schema.columns.single["class"]].states(schema.classes.names)
    by_value = [names[states[0]] for states in schema.classes.cells if states]
    classes = [by_value[code] for code in schema.classes.column.codes.tolist()]
    return [*classes, FAULT_FREE] if schema.options.get("fault_free") else classes


def _chances(schema: Schema, row_answers: Mapping[int, Answers]) -> dict[int, StateChances]:
    """Return the chances of the tests that hold shares, or whose cells are spread, if the table is read for chances."""
    if not schema.has_chances:
        return {}
    whole, found = certainty(schema.shares.values(), schema.options), {}
    for index, answers in row_answers.items():
        if index in schema.shares:
            found[index] = schema.shares[index].chances(answers, whole)
        elif answers.overlap:
            found[index] = StateChances(answers.names, spread_evenly(answers.matrix()))
    return found


def _priors(weights: Sequence[Fraction] | None, groups: Sequence[Sequence[int]]) -> list[Fraction] | None:
    """Return each concept's weight, which is that of its rows. A row weighs 1 unless something says otherwise."""
    if weights is None:
        return [Fraction(len(group)) for group in groups] if any(len(group) > 1 for group in groups) else None
    return [sum((weights[row] for row in group), Fraction(0)) for group in groups]


def _row_weights(schema: Schema) -> Sequence[Fraction] | None:
    """Return each row's weight, if the table gives any."""
    options, place = schema.options, schema.body.place
    weights = _column_of_weights(schema) if "prior" in schema.columns.single else schema.body.weights
    if weights is None or "priors" in options:
        return None
    if options.get("fault_free"):
        if "fault_free_prior" not in options:
            cause = f"{quoted(FAULT_FREE)} has no prior; give it one, on the scale of the others, with "
            raise InputError(cause + option("fault_free_prior"), place=place)
        column = schema.columns.single.get("prior")
        weights = [*weights, fault_free_prior(options, () if column is None else schema.columns.all[column].words)]
    if not any(weights):
        raise InputError("the priors of the rows are all 0", place=place)
    return weights


def _column_of_weights(schema: Schema) -> list[Fraction]:
    body, column = schema.body, schema.columns.all[schema.columns.single["prior"]]
    refuse_lifetimes(column.name, body.place)
    places = [f"{body.at(row)}, prior {quoted(column.name)}" for row in np.unique(column.codes, return_index=True)[1]]
    entries = list(zip(places, map(text_of, column.values), strict=True))
    amounts = read_amounts(entries, "prior", schema.options.get("decimal"), body, column.name)
    weights = [read_weight(amount, place) for place, amount in zip(places, amounts, strict=True)]
    return [weights[code] for code in column.codes.tolist()]


def units_of_costs(schema: Schema) -> list[Stated]:
    """Return the units that the row of costs and the column of replacements state."""
    columns, stated = schema.columns, []
    if row := schema.rows.other("costs"):
        stated += stated_units(row.label, (columns.all[index].cost for index in columns.asked()))
    if "replacement" in columns.single:
        column = columns.all[columns.single["replacement"]]
        stated += stated_units(column.name, column.texts())
    return stated


def _prices(schema: Schema) -> dict[int, Exact]:
    """Return the price of each test that the row of costs, or else the format, gives one."""
    body, tests = schema.body, {index: schema.columns.all[index] for index in schema.columns.asked()}
    prices = {index: test.declared.cost for index, test in tests.items() if test.declared and test.declared.cost}
    if "blank_cost" in schema.options:
        prices = dict.fromkeys(tests, read_cost(schema.options["blank_cost"], option("blank_cost"))) | prices
    row = schema.rows.other("costs")
    if row is None:
        return prices
    at = schema.rows.at(row)
    cells = {index: (f"{at}, test {quoted(test.name)}", test.cost) for index, test in tests.items() if test.cost}
    amounts = read_amounts(list(cells.values()), "cost", schema.options.get("decimal"), body, row.label)
    return prices | {index: read_cost(amount, cells[index][0]) for index, amount in zip(cells, amounts, strict=True)}
