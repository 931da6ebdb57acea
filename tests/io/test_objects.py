"""Instances from Python objects."""

import io
import itertools
from fractions import Fraction

import networkx
import numpy as np
import pytest
from table_samples import CLEAN, cells, read

from gicsolve import InputError, apply, from_function, from_graph, from_items, from_sets, from_table, load, solve


def test_rows_arrays_and_mappings():
    top, *rows = [line.split(",") for line in CLEAN.splitlines()]
    clean = read(CLEAN)
    assert from_table([top, *rows], header=True) == clean
    assert from_table([dict(zip(top, row, strict=True)) for row in rows]) == clean
    assert from_table({row[0]: dict(zip(top[1:], row[1:], strict=True)) for row in rows}) == clean
    assert from_table(np.array([top, *rows]).T, header=True, transpose=True) == clean
    assert solve(from_table(np.eye(5))).value == solve(from_table(np.eye(5, dtype=bool))).value == 4
    assert from_table(["01", "11"]).query_names == ("x1", "x2")
    assert cells(from_table([[1], [{1, 2.0}], [None], [3]]), "x1") == ["1", "1|2", "1|2|3", "3"]


def test_data_frames():
    pandas = pytest.importorskip("pandas")
    frame = pandas.read_csv(io.StringIO(CLEAN))
    assert from_table(frame) == from_table(frame.set_index("Name")) == read(CLEAN)
    assert from_table(frame.set_index("Name").T, transpose=True) == read(CLEAN)
    assert from_table(frame[frame.Legs > 2], class_column="Flies").concepts == ("Café cat", "Dog", "Bee", "Ant")
    ticks = "name,hat,legs\na,Y,1\nb,,\nc,,1\nd,Y,\n"
    assert from_table(pandas.read_csv(io.StringIO(ticks))) == read(ticks)


def test_short_floats_are_read_as_they_print():
    pandas = pytest.importorskip("pandas")
    sizes = pandas.DataFrame({"x1": [0.1, 0.2, None]})
    meant = from_table(sizes, once="x1")
    for short in (sizes.astype("float32"), sizes.astype("Float32"), sizes.to_numpy("float32")):
        assert from_table(short, once="x1") == meant
    costs = pandas.Series({"x2": 0.3, "x1": 0.1}, dtype="float32")
    assert solve(load("cube:n=2", costs=costs)).value == Fraction(2, 5)


def test_labels_and_missing_values_of_pandas():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"a": [1, 0, 0], "b": [0, 1, 0]}, index=pandas.Index(["owl", "hen", "cat"], name="kind"))
    meant = from_table(frame)
    assert from_table({"owl": frame.iloc[0], "hen": frame.iloc[1, ::-1], "cat": frame.iloc[2]}) == meant
    assert from_table(frame.to_dict("series"), transpose=True) == from_table(frame.to_records()) == meant
    assert from_table(frame, class_column="kind").classes == ("owl", "hen", "cat")
    assert from_table(frame.reset_index(drop=True), transpose=True).concepts == ("a", "b")
    assert from_sets(pandas.Series({"a": {1}, "b": {2}})).concepts == ("a", "b")
    assert [row["candidates"] for row in apply(solve(meant), frame.set_index("a")).rows] == [(n,) for n in frame.index]
    gap = frame.assign(a=pandas.array([True, True, None], dtype="boolean"))
    assert from_table(gap) == from_table(frame.assign(a=[True, True, None]))
    assert from_table(gap, blank="no") == from_table(frame.assign(a=[True, True, False]))
    for call, message in [
        (lambda: load(meant, priors=pandas.Series(1, [*frame.index, "owl"])), "'owl' appears more than once"),
        (lambda: from_table(frame.assign(b=["red", "red", "blue"]).to_dict()), "transpose=True"),
        (lambda: load(meant, costs=frame), "found a DataFrame"),
        (lambda: from_table(frame, header=False), "header=None"),
        (lambda: from_table(frame.a), "to_frame"),
        (lambda: from_table(frame.groupby("a")), "holds a DataFrame"),
        (lambda: from_sets(frame), "from_table"),
        (lambda: from_function([1], [1], lambda h, q: pandas.NA), "return None"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_ranges_and_bytes_in_cells():
    assert cells(from_table([[range(1, 3)], [3], [[3, np.nan]]]), "x1") == ["1|2", "3", "1|2|3"]
    assert cells(from_table([[b"y"], [b"n"], [b"?"]]), "x1") == cells(from_table([["y"], ["n"], [None]]), "x1")


def test_sets():
    singletons = from_sets({frozenset({x}) for x in (10, 2, 3)}, points=[2, 3, 10, 11])
    assert (singletons.concepts, singletons.points) == (("{2}", "{3}", "{10}"), ("2", "3", "10", "11"))
    assert solve(singletons).value == 2
    assert from_sets({"a": "xy", "b": "yx", "c": ""}).merged_names == (("a", "b"), ("c",))


def test_functions():
    guessing = from_function(range(7), range(7), lambda secret, guess: (secret > guess) - (secret < guess))
    assert solve(guessing).value == 2
    vague = from_function("abc", [1], lambda h, _: {"a": (0, 1), "b": [(0, 1), 2], "c": None}[h], cost=lambda _: 0.1)
    assert (cells(vague, "1"), vague.queries[0].cost) == (["(0, 1)", "2|(0, 1)"], Fraction(1, 10))
    parity = from_function(
        range(8), range(3), lambda number, bit: number >> bit & 1, class_of=lambda number: number % 2
    )
    assert solve(parity).value == 1


class Twin:
    """Objects that differ, and print alike."""

    def __str__(self):
        return "twin"


@pytest.mark.parametrize(
    ("zeros", "ones"),
    [
        ((0, False, 0.0), (1, True, np.int8(1))),
        ((frozenset([0, 8]), frozenset([8, 0])), (frozenset("a"),)),
        (([0], [0.0]), ({"a": 1}, {"a": True})),
        ((1,), ("1",)),
        ((Twin(),), (Twin(),)),
    ],
)
def test_classes_are_compared_by_equality(zeros, ones):
    def selected_bit(number):
        spellings = ones if number >> 1 + number % 2 & 1 else zeros
        return spellings[number % len(spellings)]

    multiplexer = from_function(range(8), range(3), lambda number, bit: number >> bit & 1, class_of=selected_bit)
    assert (len(set(multiplexer.classes)), solve(multiplexer).value) == (2, 2)


def test_answers_points_and_cells_are_compared_by_equality():
    values = [1, True, 1.0, "1", Twin(), Twin()]
    instance = from_function(range(6), ["q"], lambda index, _: values[index])
    assert instance.merged_names == (("0", "1", "2"), ("3",), ("4",), ("5",))
    assert solve(from_sets([{1}, {"1"}, {1.0}])).value == 1
    rows = [[value] for value in (1, True, Fraction(1), 2, Twin(), Twin())]
    for table in (from_table(rows, name_column=False), from_table([[row[0] for row in rows]], transpose=True)):
        assert list(map(len, table.merged_names)) == [3, 1, 1, 1]
    assert len(from_table([{"a.b": 0, "a": {"b": 1}}, {"a.b": 1, "a": {"b": 1}}]).query_names) == 2


def test_graphs():
    # One end of a path locates any vertex; a cycle needs two; in a clique each query rules out one vertex.
    graphs = [networkx.path_graph(9), networkx.cycle_graph(9), networkx.complete_graph(5)]
    assert [solve(from_graph(graph, "distances")).value for graph in graphs] == [1, 2, 4]
    path = networkx.path_graph(3)
    assert cells(from_graph(path), "0") == ["1", "1", "0"]
    assert from_graph(path, "open-neighbourhoods").merged_names == (("0", "2"), ("1",))
    roads = networkx.DiGraph([("a", "b", {"km": 0.1}), ("b", "c", {"km": 0.2}), ("a", "d", {"km": 0.3})])
    roads.nodes["a"]["cost"] = 5
    instance = from_graph(roads, "distances", weight="km")
    assert (cells(instance, "a"), cells(instance, "b")) == (["0", "1/10", "3/10", "3/10"], ["inf", "0", "1/5", "inf"])
    assert instance.queries[0].cost == 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: from_table([]), "empty"),
        (lambda: from_table(7), "must be a collection"),
        (lambda: from_table("zoo.csv"), "load"),
        (lambda: from_table([[0, 1], [1]]), "row 2: it has 1 cell"),
        (lambda: from_table(np.zeros((2, 2, 2))), "two dimensions"),
        (lambda: from_table([{1}, {2}]), "from_sets"),
        (lambda: from_table([[0.5], [1]]), "measurement"),
        (lambda: from_sets([[1]], points=[2]), "not among the points"),
        (lambda: from_sets([[[1]]]), "hashable"),
        (lambda: from_function(itertools.count(), [1], max), "too large"),
        (lambda: from_function([1], [1], lambda h, q: []), "no possible answer"),
        (lambda: from_function([1], [1], lambda h, q: float("nan")), "return None if it is unknown"),
        (lambda: from_function([1], [1], max, class_of=lambda h: {h}), "a concept has one class"),
        (lambda: from_function([1], [1], max, class_of=lambda h: float("nan")), "not equal to itself"),
        (lambda: from_table([[1], ["1"]]), "row 2: one test holds both 1 and '1'"),
        (lambda: from_function([1], [1], max, cost=lambda q: 0), "above zero"),
        (lambda: from_graph({}), "networkx graph"),
        (lambda: from_graph(networkx.Graph()), "no concepts"),
        (lambda: from_graph(networkx.Graph(), "distance"), "did you mean 'distances'"),
    ],
)
def test_bad_objects(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_header_among_python_rows_is_not_taken_for_a_candidate():
    rows, columns = [["name", "legs"], ["hen", 2], ["cow", 4]], {"name": ["hen", "cow"], "legs": [2, 4]}
    for table, option in ((rows, "header"), (columns, "transpose")):
        with pytest.raises(InputError, match=f"{option}=True"):
            from_table(table)
        instance = from_table(table, **{option: True})
        assert (instance.concepts, instance.points) == (("hen", "cow"), ("legs",))


def test_truth_values_are_never_names():
    assert from_table(np.array([[True, False], [False, False]])).points == ("x1", "x2")


def test_a_number_means_the_column_with_that_label():
    frame = pytest.importorskip("pandas").DataFrame([[1, 0, 1], [0, 1, 0]])
    assert from_table(frame, class_column=2, ignore=0, name_column=False).points == ("1",)


def test_measurements_in_lists_are_not_taken_for_states():
    table = {"a": {"size": [1.5, 2.5]}, "b": {"size": (3, 4)}}
    with pytest.raises(InputError, match="range"):
        from_table(table)
    assert cells(from_table(table, thresholds="size"), "size <= 2.5") == ["yes", "no"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: from_graph(networkx.path_graph(3), "distances", weight="km"), "no edge has the attribute 'km'"),
        (lambda: from_table({"colour": ["red", "red", "blue"], "legs": [2, 2, 4]}), "transpose=True"),
        (lambda: from_function([1, 2], [1], lambda h, q: (bit for bit in "01")), "gave a generator"),
        (lambda: from_function([1, 2], [1], max, class_of=lambda h: (1, float("nan"))), "not equal to itself"),
        (lambda: from_sets(np.eye(3)), "row of 0s and 1s"),
        (lambda: from_sets([{"x": 1, "y": 0}]), "row of 0s and 1s"),
        (lambda: from_sets({"flu": "fever", "cold": ["cough"]}), "set of letters"),
        (lambda: load("cube:n=1", known={"x1": None}), "None is no answer"),
        (lambda: load("cube:n=1", rates={"x1": {0.2, 0.1}}), "in that order"),
        (lambda: from_items(2, [{1: 10**400}], abs), "expected a whole number"),
        (lambda: load({"concepts": {1: [0], "1": [1]}}), "'1' appears 2 times"),
    ],
)
def test_objects_that_would_be_misread_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
