"""Instances from Python objects: arrays, DataFrames, sets, functions and graphs."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import islice
from numbers import Real
from types import NoneType
from typing import Any, Literal, TypeVar, Unpack, cast

import numpy as np

from gicsolve._model.answers import Answers
from gicsolve._model.errors import InputError, unknown_name
from gicsolve._model.exact import Number, read_cost
from gicsolve._model.files import noting_inputs
from gicsolve._model.instance import Instance, build_instance
from gicsolve._model.queries import Membership
from gicsolve._model.sizes import check_size
from gicsolve._model.spelling import option
from gicsolve._text.wording import counted

from .arrays import by_label, counts_from_zero, is_frame, is_series, with_index_levels
from .line_numbers import skips_a_line
from .load_table import load_table
from .readers.rows import read_rows
from .readers.values import (
    as_list,
    check_comparable,
    class_names,
    distinct_names,
    in_order,
    name_of,
    number_by_equality,
)
from .reading import OF_FILES, Reading, checked
from .tables.roles import COLUMN_LISTS, ONE_COLUMN

_Concept = TypeVar("_Concept")
_Query = TypeVar("_Query")
_SEVERAL_ANSWERS = (list, set, frozenset)


@noting_inputs
def from_table(table: Any, **options: Unpack[Reading]) -> Instance:
    """Return the instance with a concept for each row and a test for each column, read as `load` reads a file.

    `table` is a DataFrame, a 2-D or structured array, a list of rows or of dicts, or a mapping from names to rows. For
    a mapping of columns, give `transpose=True`. A DataFrame's index holds the names, unless it just counts from 0, or
    is unnamed and numeric beside a column of names. Arrays and lists have no header unless `header=True`. A dict within
    a dict gives columns such as "results.smell". A list or a set holds several states.

    None is unknown. NaN is a blank, which beside a single other value may mean no. As pandas turns None into NaN, give
    `blank="unknown"` for values that are missing.

    >>> from_table({"owl": {"flies": "yes", "legs": 2}, "cat": {"flies": "no", "legs": 4}}).query_names
    ('flies', 'legs')
    >>> from_table([[0, 0], [0, 1], [1, None]]).concepts
    ('row 1', 'row 2', 'row 3')
    """
    options, name = checked(options), "table"
    stray = sorted(options.keys() & OF_FILES)
    if skips_a_line(options.get("skip_lines")):
        stray.append("skip_lines")
    if stray:
        raise InputError(f"{option(stray[0])} is for files; read a file with load", place=name)
    if isinstance(table, str | bytes | os.PathLike):
        raise InputError(f"expected rows of cells, found {type(table).__name__}; read a file with load", place=name)
    if hasattr(table, "columns") and any(isinstance(label, int) for label in table.columns):
        options = _labels_first(options)
    if is_frame(table) and options.get("header") is False and not counts_from_zero(table.columns):
        cause = "a DataFrame's column labels are its header; if they are data, have pandas read it with header=None"
        raise InputError(cause, place=option("header", False))
    if not options.get("transpose"):
        table = with_index_levels(table, _named_columns(options))
    if isinstance(table, Iterator):  # it is read again after each doubt
        table = as_list(table, f"{name}: the table")
    return load_table(lambda given: read_rows(table, name, "Python data", given), options, name)


def _labels_first(options: Reading) -> Reading:
    """Make each number in an option mean the column with that label, and not the one in that position."""
    given: dict[str, Any] = dict(options)
    for key in given.keys() & ONE_COLUMN.keys():
        if given[key] is not False:
            given[key] = str(given[key])
    for key in given.keys() & set(COLUMN_LISTS):
        given[key] = [str(column) for column in given[key]]
    return checked(given)


def _named_columns(options: Mapping[str, Any]) -> list[object]:
    return [options.get(key) for key in ONE_COLUMN] + [each for key in COLUMN_LISTS for each in options.get(key, ())]


def from_sets(
    sets: Iterable[Iterable[Hashable]] | Mapping[Any, Iterable[Hashable]],
    *,
    points: Iterable[Hashable] | None = None,
    name: str = "sets",
) -> Instance:
    """Return the class of some sets, or of a mapping from names to sets, with a unit membership query at each point.

    `points` defaults to the union of the sets.

    >>> from_sets([set(), {1}, {1, 2}]).concepts
    ('{}', '{1}', '{1, 2}')
    """
    if is_frame(sets):
        raise InputError("expected sets, found a DataFrame; see from_table", place=name)
    if is_series(sets) and not counts_from_zero(cast(Any, sets).index):
        sets = by_label(sets, name)
    given = as_list(sets.values() if isinstance(sets, Mapping) else sets, f"{name}: the sets")
    listed = [as_list(one, f"{name}: set {number}") for number, one in enumerate(given, 1)]
    try:
        members = [frozenset(one) for one in listed]
        union = frozenset[Hashable]().union(*members)
        ground = in_order(union) if points is None else list(dict.fromkeys(as_list(points, f"{name}: the points")))
    except TypeError as error:
        raise InputError(f"a point must be hashable: {error}", place=name) from None
    _check_sets(given, listed, union, name)
    if stray := in_order(union.difference(ground)):
        raise InputError(f"a set holds {stray[0]!r}, which is not among the points", place=name)
    check_size(len(members), len(ground), name)
    position = {point: index for index, point in enumerate(ground)}
    inside = [sorted(position[point] for point in one) for one in members]
    if isinstance(sets, Set):
        inside.sort()
    table = np.zeros((len(ground), len(inside)), np.uint8)
    for concept, indices in enumerate(inside):
        table[indices, concept] = 1
    point_names = distinct_names(ground)
    if isinstance(sets, Mapping):
        names = [name_of(key) for key in sets]
    else:
        names = ["{" + ", ".join(point_names[index] for index in indices) + "}" for indices in inside]
    labels = [Answers(("0", "1"), row) for row in table]
    return _noting_merges(build_instance(name, names, points=point_names, labels=labels))


def _check_sets(given: Sequence[object], listed: Sequence[list[Hashable]], union: Set[Hashable], place: str) -> None:
    """Refuse what can be iterated, but does not list its points. `listed` has what each of those `given` yields."""
    has_words = any(isinstance(point, str) and len(point) > 1 for point in union)
    is_binary = union <= {0, 1}
    for number, (one, points) in enumerate(zip(given, listed, strict=True), 1):
        at = f"{place}: set {number}"
        if isinstance(one, str) and len(one) > 1 and has_words:
            raise InputError(f"{one!r:.40} would be a set of letters; put it in a list", place=at)
        values = one.values() if isinstance(one, Mapping) else ()
        has_zeros = any(isinstance(value, Real | np.bool_) and not value for value in values)
        if has_zeros or (is_binary and len(set(points)) < len(points)):
            raise InputError("it looks like a row of 0s and 1s, and not a list of points; see from_table", place=at)


def from_function(
    concepts: Iterable[_Concept],
    queries: Iterable[_Query],
    answer: Callable[[_Concept, _Query], object],
    *,
    cost: Callable[[_Query], Number] | None = None,
    class_of: Callable[[_Concept], object] | None = None,
    outputs_of: Callable[[_Concept], Iterable[object]] | None = None,
    name: str = "function",
) -> Instance:
    """Return the instance in which `answer(concept, query)` answers each query.

    A set or a list holds several possible answers, and None is unknown; any other value, a tuple too, is one answer.
    Concepts that answer alike are merged. `cost` prices a query, and `class_of` gives a concept's class, which may
    not be a `set`. `outputs_of` gives the collection of a concept's acceptable outputs, of which a strategy must name
    one. Answers, classes and outputs are compared by equality, and only named by their `str`.

    >>> guessing = from_function(range(1, 8), range(1, 8), lambda secret, guess: (secret > guess) - (secret < guess))
    >>> guessing.query_names
    ('1', '2', '3', '4', '5', '6', '7')
    """
    optional = [function for function in (cost, class_of, outputs_of) if function is not None]
    if not all(map(callable, [answer, *optional])):
        raise InputError("answer, cost, class_of and outputs_of must be functions", place=name)
    rows, columns = as_list(concepts, f"{name}: the concepts"), as_list(queries, f"{name}: the queries")
    check_size(len(rows), len(columns), name)
    labels = [_answers([answer(concept, query) for concept in rows], f"{name}: query {query}") for query in columns]
    costs = tuple(read_cost(1 if cost is None else cost(query), f"{name}: the cost of {query}") for query in columns)
    instance = build_instance(
        name,
        [name_of(concept) for concept in rows],
        points=[name_of(query) for query in columns],
        labels=labels,
        rules=[Membership(costs)],
        classes=None if class_of is None else class_names([class_of(concept) for concept in rows], name),
        outputs=None if outputs_of is None else _outputs(rows, outputs_of, name),
    )
    return _noting_merges(instance)


def from_graph(
    graph: Any,
    kind: Literal["neighbourhoods", "open-neighbourhoods", "distances"] = "neighbourhoods",
    *,
    weight: str | None = None,
    name: str = "graph",
) -> Instance:
    """Return a networkx graph as an instance, with a concept and a query for each vertex.

    A vertex's "cost" attribute prices its query.
    Under "neighbourhoods" the concepts are the closed neighbourhoods, and a query asks whether a vertex is inside.
    Under "distances" a vertex is hidden, and a query gives the distance to it, by the edge attribute `weight` if any.
    An edge without it has length 1. Directed edges lead out of a neighbourhood's centre, or out of the vertex asked.

    >>> import networkx
    >>> from_graph(networkx.cycle_graph(5), "distances")
    <Instance 'graph': 5 concepts, 5 queries>
    """
    import networkx

    kinds = ("neighbourhoods", "open-neighbourhoods", "distances")
    if kind not in kinds:
        raise unknown_name("kind", kind, kinds, name)
    if not isinstance(graph, networkx.Graph):
        raise InputError(f"expected a networkx graph, found {type(graph).__name__}", place=name)
    if weight is not None and kind != "distances":
        raise InputError("weight applies only to distances", place=name)
    if weight is not None and graph.edges and not networkx.get_edge_attributes(graph, weight):
        raise InputError(f"no edge has the attribute {weight!r}, which weight names", place=name)
    distances: dict[Any, Any] = {}  # from one vertex at a time

    def length(tail: Any, head: Any, data: Any) -> Any:
        edges = data.values() if graph.is_multigraph() else [data]
        return min(read_cost(edge.get(weight, 1), f"{name}: the edge from {tail} to {head}") for edge in edges)

    def distance(hidden: Any, asked: Any) -> object:
        if asked not in distances:
            distances.clear()
            distances[asked] = networkx.shortest_path_length(graph, asked, weight=None if weight is None else length)
        return distances[asked].get(hidden, "inf")

    def inside(centre: Any, asked: Any) -> object:
        return int(graph.has_edge(centre, asked) or (kind == "neighbourhoods" and centre == asked))

    answer = distance if kind == "distances" else inside
    return from_function(graph, graph, answer, cost=lambda vertex: graph.nodes[vertex].get("cost", 1), name=name)


def _outputs(
    concepts: Sequence[_Concept], outputs_of: Callable[[_Concept], Iterable[object]], place: str
) -> list[list[str]]:
    """Return the names of each concept's acceptable outputs. Equal objects are one output."""
    lists = []
    for concept in concepts:
        given = outputs_of(concept)
        where = f"{place}: outputs_of({name_of(concept)})"
        if isinstance(given, str | bytes) or not isinstance(given, Iterable):
            raise InputError(
                f"expected a collection of outputs, such as a set or a list, found {given!r:.40}", place=where
            )
        lists.append(as_list(given, where))
        if not lists[-1]:
            raise InputError("it is empty, and every concept needs an acceptable output", place=where)
    firsts, indices = number_by_equality(output for outputs in lists for output in outputs)
    check_comparable(firsts, "outputs_of", "leave it out", place)
    names = distinct_names(firsts)
    if "" in names:
        raise InputError("outputs_of gave an output whose name is empty", place=place)
    in_turn = (names[index] for index in indices)
    return [list(dict.fromkeys(islice(in_turn, len(outputs)))) for outputs in lists]


def _answers(given: Sequence[Any], place: str) -> Answers:
    """Return one query's answers, from what the user's function gave for each concept."""
    kinds = set(map(type, given))
    if not any(issubclass(kind, (*_SEVERAL_ANSWERS, NoneType)) for kind in kinds):
        names, index_of = _name_answers(given, place)
        return Answers(names, [index_of[value] for value in given])
    cells = [value if value is None or isinstance(value, _SEVERAL_ANSWERS) else [value] for value in given]
    if any(cell is not None and not cell for cell in cells):
        raise InputError("a concept has no possible answer", place=place)
    names, index_of = _name_answers([value for cell in cells if cell is not None for value in cell], place)
    check_size(len(given), 1, place, rows=len(names))
    return Answers.from_cells(names, [None if cell is None else [index_of[value] for value in cell] for cell in cells])


def _name_answers(given: Iterable[Any], place: str) -> tuple[list[str], dict[Any, int]]:
    """Return the names of the distinct answers, in order, and the index of each answer among them."""
    try:
        values = in_order(dict.fromkeys(given))
    except TypeError as error:
        advice = "return a tuple for one answer with several parts, or a set of possible answers"
        raise InputError(f"an answer must be hashable ({error}); {advice}", place=place) from None
    check_comparable(values, "answer", "return None if it is unknown", place)
    names = distinct_names(values)
    if names in (["0"], ["1"]):  # A point of a binary class has both labels, even if no concept takes one of them.
        return ["0", "1"], {values[0]: int(names[0])}
    return names or ["?"], {value: index for index, value in enumerate(values)}


def _noting_merges(instance: Instance) -> Instance:
    """Return the instance with a note on how many concepts were merged, if any were."""
    merged = sum(map(len, instance.merged_names)) - len(instance.concepts)
    note = f"{instance.name}: {counted(merged, 'concept')} merged with identical ones"
    return replace(instance, notes=(note,)) if merged else instance
