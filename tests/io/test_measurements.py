"""Measurements, as thresholds and read once, against what any single reading would show."""

import pickle
import re
from bisect import bisect_left
from fractions import Fraction
from itertools import product
from threading import Event

import pytest
from helpers import examples
from hypothesis import given
from hypothesis import strategies as st
from table_samples import cells, read, stop

from gicsolve import InputError, Limits, UnsupportedError, export, from_table, load, solve
from gicsolve._model.measurements import round_between

RANGES = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4)).map(lambda r: (r[0], r[0] + r[1])), max_size=2)
COLUMNS = st.lists(st.one_of(RANGES, RANGES, RANGES, st.none()), min_size=2, max_size=7).filter(any)
READINGS = [Fraction(quarters, 4) for quarters in range(-2, 60)]
VOLTS = "Fault,Volts,A,B\na,1.2,0,0\nb,2.4,0,1\nc,3.6,1,0\nd,4.8,1,1\n"


def table(column):
    """No range at all stands for a measurement that does not apply. The last column keeps the rows apart."""
    texts = ["?" if cell is None else "|".join(f"{low}-{high}" for low, high in cell) or "NA" for cell in column]
    return "name,m,own\n" + "".join(f"r{row},{text},{row}\n" for row, text in enumerate(texts))


def able(column, reading):
    return {row for row, cell in enumerate(column) if cell is None or any(a <= reading <= b for a, b in cell)}


def groups(query):
    return [set(map(int, row.nonzero()[0])) for row in query.answers.matrix()]


def holds(answer, reading):
    """Whether the answer's name says that it holds the reading."""
    low, high = re.fullmatch(r"any value|(?:over (\S+))? ?(?:(?:up )?to (\S+))?", answer).groups()
    return (low is None or Fraction(low) < reading) and (high is None or reading <= Fraction(high))


@examples(150)
@given(COLUMNS)
def test_one_reading_has_an_answer_for_every_group_that_can_share_one(column):
    instance = read(table(column), once="m", na="inapplicable", skip_lines=0, header=True)
    query, (test,) = instance.queries[0], instance.declared_tests
    ranges = [name for name in query.answers.names if name != "not applicable"]
    possible = [able(column, reading) for reading in READINGS]
    found = groups(query)[: len(ranges)]
    for reading, group in zip(READINGS, possible, strict=True):
        (answer,) = (index for index, name in enumerate(ranges) if holds(name, reading))
        assert group <= found[answer] and bisect_left(test.questions[0].cuts, reading) == answer
    assert all(group in possible for group in found)
    if [] in column:
        assert groups(query)[-1] == {row for row, cell in enumerate(column) if not cell}


@examples(150)
@given(COLUMNS)
def test_thresholds_answer_as_the_ranges_do(column):
    instance = read(table(column), thresholds="m", na="inapplicable", skip_lines=0, header=True)
    for query in instance.queries[:-1]:
        cut = Fraction(query.name.removeprefix("m <= "))
        sides = [set().union(*(able(column, x) for x in READINGS if (x <= cut) == low)) for low in (True, False)]
        absent = [{row for row, cell in enumerate(column) if not cell}] * ([] in column)
        assert groups(query) == sides + absent
        assert query.answers.overlap == (sum(map(len, groups(query))) > len(column))


@examples(60)
@given(COLUMNS, st.sampled_from(["once", "thresholds"]))
def test_rows_merge_just_when_they_answer_alike(column, way):
    options = {way: "m", "na": "inapplicable", "skip_lines": 0, "header": True}
    apart = read(table(column), **options)
    if len(apart.queries) > 1:
        merged = read(table(column), ignore="own", **options)
        concept = {name: index for index, names in enumerate(merged.merged_names) for name in names}
        for g, h in product(range(len(column)), repeat=2):
            alike = all(query.answers.of(g) == query.answers.of(h) for query in apart.queries[:-1])
            assert alike == (concept[f"r{g}"] == concept[f"r{h}"])


@examples(60)
@given(COLUMNS.filter(lambda column: all(len(cell or ()) <= 1 for cell in column)))
def test_one_reading_parts_the_same_rows_as_all_thresholds(column):
    options = {"na": "inapplicable", "skip_lines": 0, "header": True}
    text = re.sub(r"(?m),\d+$", ",0", table(column))
    once, thresholds = read(text, once="m", **options), read(text, thresholds="m", **options)
    assert once.merged_names == thresholds.merged_names
    assert solve(once).inseparable == solve(thresholds).inseparable


@given(st.fractions(-50, 50), st.fractions(Fraction(1, 10**6), 1000))
def test_a_cut_lies_in_the_middle_half_of_its_gap(low, gap):
    cut = round_between(low, low + gap)
    assert low + gap / 4 <= cut <= low + 3 * gap / 4 and 10**12 % cut.denominator == 0


def test_ranges_are_cut_at_round_numbers():
    instance = read("name,cap\na,2-4 cm\nb,(10-)12-20(-30) cm\nc,70 cm\n", once="cap")
    assert cells(instance, "cap") == ["up to 7 cm", "over 7 to 50 cm", "over 50 cm"]
    assert [load(instance, known={"cap": text}).concepts for text in ("7", "7.1 cm", "over 50 cm")] == [
        ("a",),
        ("b",),
        ("c",),
    ]
    with pytest.raises(UnsupportedError, match="paid for once"):
        load(instance, two_way=True)
    assert "measured in 'cm'" in stop("name,cap\na,2 cm\nb,9 cm\n", once="cap", known={"cap": "3 mm"})


def test_a_measurement_follows_its_concepts_and_survives_export(tmp_path):
    instance = read("name,m,t\na,1-2,0\nb,2,0\nc,5-9,1\nd,?,1\ne,7,0\n", thresholds="m")
    (test,) = instance.declared_tests
    assert (test.question_names, test.cuts_of(test.questions)) == (("m <= 2", "m <= 7"), (2, 7))
    assert test.measurement.ranges == (((1, 2), (2, 2)), ((5, 9),), None, ((7, 7),))
    assert load(instance, known={"t": 1}).declared_tests[0].measurement.ranges == (((5, 9),), None)
    assert load(instance, without="m").declared_tests[0].questions == ()
    export(instance, tmp_path / "again.json")
    again = load(tmp_path / "again.json")
    assert again == instance
    assert load(again, known={"m": 6}).concepts == load(instance, known={"m": 6}).concepts == ("c", "d", "e")


@pytest.mark.parametrize("price", [5, 10])
@pytest.mark.parametrize("way", ["--thresholds", "--once"])
def test_a_priced_measurement_is_paid_for_once(cli, tmp_path, price, way):
    (tmp_path / "t.csv").write_text(VOLTS)
    (tmp_path / "c.csv").write_text(f"Volts,{price}\nA,6\nB,6\n")
    run = cli("solve", tmp_path / "t.csv", "--costs", tmp_path / "c.csv", "--json", way, "Volts")
    assert run.json["value"] == str(price)


def test_thresholds_that_cannot_fit_are_refused_with_their_size():
    rows = "name,m\n" + "".join(f"r{row},{row}.5\n" for row in range(1500))
    assert "would take 4 MB, and the memory limit is 2 MB" in stop(rows, thresholds="m", limits=Limits(memory_limit=2))
    assert solve(read(rows, once="m", limits=Limits(memory_limit=2))).value == 1


def test_thresholds_are_built_by_the_search_within_its_limits(monkeypatch):
    instance = read("name,m\n" + "".join(f"r{row},{row}.5\n" for row in range(1500)), thresholds="m")
    with pytest.warns(RuntimeWarning, match="threshold questions would need 4 MB"):
        assert solve(instance, limits=Limits(memory_limit=2)).stopped_by == "memory"
    monkeypatch.setattr("gicsolve._model.limits.GRACE_SECONDS", 0)
    (interrupt := Event()).set()
    assert solve(instance, limits=Limits(stop=interrupt)).status == "interrupted"
    late = solve(instance, limits=Limits(time_limit=0))
    assert (late.stopped_by, late.lower_bound) == ("time", 11)
    assert len(load(instance, without="m <= 0.5").query_names) == 1498
    assert all(column.unbuilt_cells() == 1500 for column in instance.labels)
    assert solve(pickle.loads(pickle.dumps(instance))).value == 11


def test_cells_that_are_no_measurement():
    assert "--unknown big" in stop("name,m\na,1.5\nb,big\nc,3\n", once="m")
    assert "--unknown 45812" in stop("name,m\na,5-6\nb,45812\nc,8\n", thresholds="m")
    assert "--means '<5=0 to 4.9'" in stop("name,m\na,<5\nb,>9\nc,c. 7\n")


@pytest.mark.parametrize("cell", ["10³", "5¹", "10⁻³", "1e999"])
def test_a_power_or_a_footnote_is_not_read_as_more_digits(cell):
    assert cell in stop(VOLTS.replace("2.4", cell), thresholds="Volts")


@pytest.mark.parametrize("cell", ["0…5", "0...5", "０－５", "0-5e+000"])
def test_other_ways_to_write_a_range(cell):
    assert read(VOLTS.replace("2.4", cell), once="Volts") == read(VOLTS.replace("2.4", "0-5"), once="Volts")


def test_all_year_among_months_is_doubted():
    table = {"daisy": {"Flowers": "all year"}, "sloe": {"Flowers": "Mar-May"}, "ivy": {"Flowers": "Sep-Nov"}}
    with pytest.raises(InputError, match=r"jan\|feb\|mar\|apr\|may\|jun\|jul\|aug\|sep\|oct\|nov\|dec"):
        from_table(table)


def test_a_file_of_costs_may_be_headed_as_the_table_is(tmp_path):
    (tmp_path / "sedges.csv").write_text("Character,nigra,hirta\nUtricle,smooth,hairy\nBeak,short,long\n")
    (tmp_path / "costs.csv").write_text("Character,Difficulty\nUtricle,3\nBeak,2\n")
    assert solve(load(tmp_path / "sedges.csv", transpose=True, costs=tmp_path / "costs.csv")).value == 2
