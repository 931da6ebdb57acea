"""The options that say how to read a source.

Each option is declared once, in one of the groups that make up `Reading`. The keywords of `load`, their
validation and the flags of the command line all come from there.
"""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, Union, cast, get_args, get_origin

from gicsolve._model.errors import InputError, unknown_name
from gicsolve._model.exact import Number
from gicsolve._model.files import FilePath
from gicsolve._model.options import Option
from gicsolve._model.spelling import option

from .arrays import by_label, is_frame, is_series
from .names import Name, Names, listed

_PYTHON_ONLY = Option("As in an instance file.", has_flag=False)


class FileOptions(TypedDict, total=False):
    """How a file becomes rows of cells."""

    input_format: Annotated[
        Literal["delimited", "xlsx", "arff", "nexus", "delta", "sdd", "bits", "json"] | None,
        Option("One of delimited, xlsx, arff, nexus, delta, sdd, bits, json.", "FORMAT"),
    ]
    encoding: Annotated[str | None, Option("The encoding of the text files, if not UTF-8; such as cp1252.", "NAME")]
    separator: Annotated[str | None, Option("A character, or tab, comma, semicolon, bar or space.", "CHAR")]
    sheet: Annotated[Name | None, Option("A workbook's sheet, a NEXUS matrix or an SDD data set.", "SHEET")]
    skip_lines: Annotated[Names | None, Option("Lines to leave out; 0 keeps them all.", "N,N-N")]


class RowOptions(TypedDict, total=False):
    """The roles of the rows."""

    header: Annotated[bool | None, Option("Whether the first row names the tests.")]
    transpose: Annotated[bool | None, Option("Tests are rows, and candidates are columns.")]
    ignore_rows: Annotated[Names | None, Option("Rows to drop. ROW is a name, or a line's number.", "ROW,...")]
    cost_row: Annotated[Name | None, Option("The row of the tests' costs.", "ROW")]
    blank_cost: Annotated[Number | None, Option("The cost of a test that the row or file of costs leaves out.", "COST")]
    fault_free: Annotated[bool | None, Option("Add a candidate, 'no fault', that passes every test.")]
    fault_free_prior: Annotated[Number | None, Option("Its prior.", "WEIGHT")]
    passing: Annotated[Names | None, Option("The answers that mean a pass; TEST=ANSWER for one test.", "ANSWER,...")]


class ColumnOptions(TypedDict, total=False):
    """The roles of the columns."""

    name_column: Annotated[
        Name | Literal[False] | None,
        Option("The column of names. COL is a header, or a position from 1.", "COL"),
    ]
    class_column: Annotated[Name | None, Option("The column of classes.", "COL")]
    prior_column: Annotated[Name | None, Option("The column of weights: how common each row is.", "COL")]
    image_column: Annotated[Name | None, Option("The column of pictures for the page, as a.jpg|b.jpg.", "COL")]
    replace_column: Annotated[Name | None, Option("The column of what it costs to replace a part and retest.", "COL")]
    tests: Annotated[Names | None, Option("The only columns to ask. In a list, * is any text.", "COL,...")]
    ignore: Annotated[Names | None, Option("Columns to drop.", "COL,...")]
    states: Annotated[Names | None, Option("Tests whose every value is a state.", "COL,...")]
    signs: Annotated[Names | None, Option("Columns that list each row's signs; each sign becomes a test.", "COL,...")]
    thresholds: Annotated[Names | None, Option("Measurements to ask about as 'at most t?'.", "COL,...")]
    once: Annotated[Names | None, Option("Measurements that are answered with a range.", "COL,...")]
    measurements: Annotated[
        Literal["thresholds", "once", "states", "ignore"] | None,
        Option("What to do with all the other measurements."),
    ]
    ranges: Annotated[Names | None, Option("Pairs of columns that are the ends of a range.", "MIN,MAX,...")]


class CellOptions(TypedDict, total=False):
    """What the cells mean."""

    blank: Annotated[Literal["no", "yes", "unknown"] | None, Option("What a blank cell means.")]
    unknown: Annotated[Names | None, Option("Words that mean unknown, as ? does; COL=WORD for one column.", "WORD,...")]
    na: Annotated[Literal["unknown", "inapplicable"] | None, Option("What NA, N/A and a NEXUS gap mean.")]
    means: Annotated[
        Mapping[Any, Any] | None,
        Option("What a word stands for, as in 'rusty=red|brown'; COL:WORD for one column.", "WORD=CELL"),
    ]
    lists: Annotated[Names | None, Option("Columns in which / , ; and 'or' list states.", "COL,...")]
    literal: Annotated[Names | None, Option("Columns to take exactly as written.", "COL,...")]
    decimal: Annotated[Literal["point", "comma"] | None, Option("The decimal mark.")]
    tolerance: Annotated[
        Number | Mapping[Any, Number] | None,
        Option("Widen measurements each way, by a number or by a share such as 10%.", "[COL=]AMOUNT"),
    ]
    percent: Annotated[
        str | Sequence[Number] | None,
        Option("Cells are percentages of positives: up to LOW is no, and from HIGH yes.", "LOW,HIGH"),
    ]
    chances: Annotated[
        bool | None,
        Option("Numbers are percentages or fractions of positives, kept as chances. Lists are spread evenly."),
    ]
    words: Annotated[
        FilePath | Mapping[str, str | Mapping[Any, str]] | None,
        Option("Words for the codes of tests and states.", "FILE"),
    ]


class ChangeOptions(TypedDict, total=False):
    """Changes that suit any instance, whether or not it comes from a table."""

    costs: Annotated[
        FilePath | Mapping[str, Number] | None,
        Option("A test and its cost on each line, and any set-ups that they share.", "FILE"),
    ]
    cost_unit: Annotated[str | None, Option("The unit that costs are printed with, such as min.", "UNIT")]
    priors: Annotated[
        FilePath | Mapping[str, Number] | None, Option("A candidate and its weight on each line.", "FILE")
    ]
    without: Annotated[Names | None, Option("Tests that may not be asked.", "TEST,...")]
    known: Annotated[
        Mapping[str, object] | None,
        Option("An answer that is known already; may be repeated.", "TEST=ANSWER"),
    ]
    two_way: Annotated[bool | None, Option("Ask only questions with two answers.")]
    answer_costs: Annotated[Mapping[str, Mapping[Any, Number]] | None, _PYTHON_ONLY]
    target_costs: Annotated[Mapping[str, Mapping[str, Number]] | None, _PYTHON_ONLY]
    rates: Annotated[Mapping[str, Sequence[Number]] | None, Option("False alarms and misses.", has_flag=False)]
    setups: Annotated[Sequence[Mapping[str, Any]] | None, _PYTHON_ONLY]
    add_queries: Annotated[Sequence[str | Mapping[str, Any]] | None, _PYTHON_ONLY]


class Reading(FileOptions, RowOptions, ColumnOptions, CellOptions, ChangeOptions):
    """The keyword arguments of `load`. None leaves the choice to the reader."""


class ReadingOption(NamedTuple):
    """An option of `Reading`, with the types and the choices that its annotation allows."""

    about: Option
    types: tuple[type, ...]
    choices: tuple[str, ...]

    @property
    def is_switch(self) -> bool:
        return self.types == (bool,)

    @property
    def is_list(self) -> bool:
        """Whether it takes one item or several. Its flag may be repeated."""
        return str in self.types and Iterable in self.types

    @property
    def is_pairs(self) -> bool:
        """Whether it takes a mapping, for which the flag is repeated as KEY=VALUE."""
        return Mapping in self.types and "=" in (self.about.metavar or "")


def _declared(annotation: Any) -> ReadingOption:
    """Take apart an annotation of the form Annotated[A | B | None, Option(...)]."""
    hint, about = get_args(annotation)
    assert get_origin(hint) in (Union, UnionType)
    types: list[type] = []
    choices: tuple[str, ...] = ()
    for member in get_args(hint):
        origin = get_origin(member) or member
        if origin is Literal:
            types.append(type(get_args(member)[0]))
            choices = tuple(value for value in get_args(member) if isinstance(value, str))
        elif origin is Sequence:  # a set or a DataFrame's index serves as a list of names too
            types += [Iterable] if str in types else [list, tuple]
        elif origin is float:
            types.append(numbers.Real)
        elif origin is not NoneType:
            types.append(origin)
    return ReadingOption(about, tuple(types), choices)


OPTIONS = {key: _declared(annotation) for key, annotation in Reading.__annotations__.items()}
CHANGES = set(ChangeOptions.__annotations__)
OF_FILES = set(FileOptions.__annotations__) - {"skip_lines"}  # which rows from Python take too, if it is 0
SIDE_FILES = tuple(key for key, declared in OPTIONS.items() if declared.about.metavar == "FILE")
FOR_OBSERVATIONS = {"name_column", "header", "transpose", "blank", "decimal", *OF_FILES}
_NEEDS = {"passing": "fault_free", "fault_free_prior": "fault_free"}


def checked(options: Mapping[str, Any]) -> Reading:
    """Return the options that were really given, once each is known to be of the right kind."""
    given = {}
    for key, value in options.items():
        if key in ("name", "class", "class_", "prior"):
            raise InputError(f"unknown option {key!r}; did you mean '{key.rstrip('_')}_column'?", place="load")
        if key in ("masses", "noise"):
            advice = f"load(json.loads(export(instance)) | {{{key!r}: [...]}})"
            raise InputError(f"{key!r} is a key of the instance file, and no option; use {advice}", place="load")
        if key not in OPTIONS:
            raise unknown_name("option", key, OPTIONS)
        if value is None or (value is False and OPTIONS[key].is_switch and key != "header"):
            continue
        value = _checked_value(key, value)
        is_empty = isinstance(value, list | Mapping) and not value
        if not is_empty or key in ("priors", "tests"):  # to give none of these is a mistake, which is named later
            given[key] = value
    for key, needed in _NEEDS.items():
        if key in given and needed not in given:
            raise InputError(f"it needs {option(needed, OPTIONS[needed].is_switch or None)}", place=option(key))
    if {"chances", "percent"} <= given.keys():
        raise InputError(f"it excludes {option('percent')}, which rounds them", place=option("chances", True))
    if {"priors", "prior_column"} <= given.keys():
        raise InputError(f"it excludes {option('prior_column')}", place=option("priors"))
    if "fault_free_prior" in given and not given.keys() & {"priors", "prior_column"}:
        cause = f"the faults need priors too, from {option('prior_column')} or {option('priors')}"
        raise InputError(cause, place=option("fault_free_prior"))
    return cast(Reading, given)


def _checked_value(key: str, value: Any) -> Any:
    declared = OPTIONS[key]
    if is_frame(value) and key in ("costs", "priors", "known", "rates"):
        raise InputError("expected a mapping or a Series, indexed by name, and found a DataFrame", place=key)
    if hasattr(value, "to_dict") and Mapping in declared.types:
        value = by_label(value, key) if is_series(value) else value.to_dict()
    if not isinstance(value, declared.types):
        kinds = " or ".join(kind.__name__ for kind in declared.types)
        raise InputError(f"expected {kinds}, found {value!r:.60}", place=key)
    if key == "known" and any(answer is None for answer in cast(Mapping[str, object], value).values()):
        raise InputError("None is no answer; leave out a test whose answer is unknown", place=key)
    if declared.choices and value not in declared.choices:
        raise unknown_name("choice", value, declared.choices, key)
    return listed(cast(Names, value)) if declared.is_list else value
