"""Lays the characters and taxa of a DELTA or SDD data set out as a grid."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from gicsolve._io.grid import Cell, Declared, Grid
from gicsolve._io.names import tidy
from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError
from gicsolve._model.legend import CharacterLegend, Legend
from gicsolve._model.measurements import Ranges
from gicsolve._model.queries import make_unique
from gicsolve._model.sizes import check_size
from gicsolve._model.spelling import option
from gicsolve._text.wording import counted

from .applicability import Scoring, score
from .characters import Character, Taxon, Value

BYTES_PER_VALUE = 50  # what a taxon's value takes at least while it is read


def grid_of(
    characters: Sequence[Character], taxa: Sequence[Taxon], place: str, remarks: Sequence[str], options: Reading
) -> Grid:
    """Return the grid with a row for each taxon and a column for each character."""
    if not characters or not taxa:
        raise InputError(f"it describes no {'taxa' if characters else 'characters'}", place=place)
    check_size(len(taxa), len(characters), place, rows=BYTES_PER_VALUE * len(characters))
    trust_marks = options.get("na") == "inapplicable"
    scorings = score(characters, taxa, place, trust_marks=trust_marks)
    asked = [each for each in scorings if each.character.kind != "text" and not each.character.is_excluded]
    remarks = [*remarks, *_remarks(asked, trust_marks=trust_marks)]
    declared, columns = zip(*map(_column, scorings), strict=True)
    headings = [character.name for character in characters]
    grid = Grid(
        place,
        [headings, *zip(*columns, strict=True)],
        [0, *(taxon.line for taxon in taxa)],
        remarks,
        header=True,
        names=[taxon.name for taxon in taxa],
        declared=declared,
        legend=_legend(scorings, declared, taxa, place),
    )
    if any(taxon.weight is not None for taxon in taxa):
        grid.weights = [Fraction(1) if taxon.weight is None else taxon.weight for taxon in taxa]
    return grid


def _remarks(scorings: Sequence[Scoring], *, trust_marks: bool) -> list[str]:
    remarks = []
    if count := sum(value.inapplicable for scoring in scorings for value in scoring.values):
        remarks.append(f"{counted(count, 'cell')} where a character may not apply")
    if count := sum(scoring.conflicts for scoring in scorings):
        remarks.append(f"{counted(count, 'value')} kept where a dependency rules the character out")
    if not trust_marks and (count := sum(scoring.unexplained for scoring in scorings)):
        hint = f"if a user can see that, use {option('na', 'inapplicable')}"
        remarks.append(f"{counted(count, 'cell')} marked not applicable for no stated reason taken as unknown ({hint})")
    if count := sum(_fits_no_key_state(each.character, value) for each in scorings for value in each.values):
        remarks.append(f"{counted(count, 'value')} outside every key state taken as unknown")
    return remarks


def _column(scoring: Scoring) -> tuple[Declared, list[Cell]]:
    character, values = scoring.character, scoring.values
    if character.kind == "text":
        return Declared("text"), [""] * len(values)
    kind, states = character.kind, [state.name for state in character.key_states or character.states]
    if character.key_states:
        kind, values = "states", [_in_key_states(character, value) for value in values]
    answers = make_unique([*states, scoring.not_applicable] if scoring.not_applicable else states)
    states, not_applicable = answers[: len(states)], answers[len(states) :]

    def cell(value: Value) -> Cell:
        if value.unknown and kind == "states":
            if value.inapplicable or not not_applicable:
                return None
            shown = states
        elif value.unknown:
            shown = ["?"]
        else:
            shown = [states[state] for state in sorted(value.states)]
            shown += [f"{low:f}..{high:f}" for low, high in value.ranges]
            shown += [f"~{mean:f}" for mean in value.means]
        return (*shown, *not_applicable) if value.inapplicable else tuple(shown)

    declared = Declared(
        kind, tuple(answers), character.unit, offer_all=True, cost=character.cost, excluded=character.is_excluded
    )
    return declared, [cell(value) for value in values]


def _in_key_states(character: Character, value: Value) -> Value:
    """Return the value in terms of the key states. One that lies in two of them may show either."""
    shown = {index for index, state in enumerate(character.key_states) if state.may_be_shown_by(value)}
    return replace(value, states=shown, ranges=[], unknown=value.unknown or _fits_no_key_state(character, value))


def _fits_no_key_state(character: Character, value: Value) -> bool:
    if not character.key_states or not value.is_recorded:
        return False
    return not any(state.may_be_shown_by(value) for state in character.key_states)


def _legend(scorings: Sequence[Scoring], declared: Sequence[Declared], taxa: Sequence[Taxon], place: str) -> Legend:
    """Return the captions, under the names that the instance will have."""
    test_names = make_unique(tidy(scoring.character.name) for scoring in scorings)
    taxon_names = make_unique(taxon.name for taxon in taxa)
    legends = {
        name: _character_legend(scoring, column.states, taxon_names)
        for name, scoring, column in zip(test_names, scorings, declared, strict=True)
        if scoring.character.kind != "text"
    }
    captions = {name: taxon.caption for name, taxon in zip(taxon_names, taxa, strict=True)}
    folder = place if os.path.isdir(place) else os.path.dirname(place)
    return Legend(os.path.abspath(folder), legends, captions)


def _character_legend(scoring: Scoring, answers: Sequence[str], taxon_names: Sequence[str]) -> CharacterLegend:
    def exact(end: Decimal | None) -> Fraction | None:
        return None if end is None else Fraction(end)

    def readings_of(value: Value) -> Ranges:
        return None if value.unknown else tuple((Fraction(low), Fraction(high)) for low, high in value.ranges)

    character = scoring.character
    states = character.key_states or character.states
    captions = {answer: state.caption for answer, state in zip(answers, states, strict=False)}
    ranges = {
        answer: (exact(state.low), exact(state.high))
        for answer, state in zip(answers, character.key_states, strict=False)
        if not state.states
    }
    readings = dict(zip(taxon_names, map(readings_of, scoring.values), strict=True)) if ranges else {}
    return CharacterLegend(character.caption, captions, character.is_count, ranges, character.unit, readings)
