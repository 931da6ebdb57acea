"""A saved strategy, followed for new observations."""

import codecs
import csv
import json
import random
from pathlib import Path

import brute
import pandas
import pytest
from helpers import examples, goal_of, instance_of
from hypothesis import given
from hypothesis import strategies as st

from gicsolve import InputError, UnsupportedError, apply, from_table, load, play, render, solve

TREES = "Tree,Leaf,Length\nOak,lobed,8-12 cm\nMaple,lobed,15-20 cm\nBirch,oval,2-4 cm\nElm,oval,10-20 cm\nAsh,split,?\n"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("trees.csv").write_text(TREES)


@examples(60)
@given(brute.cases(most_extra=3), st.randoms(use_true_random=True))
def test_every_concept_reaches_its_own_leaf(case, rng):
    instance = instance_of(case)
    if (strategy := solve(instance, goal=goal_of(case)).strategy) is None:
        return
    rows = [
        {"id": h} | {query.name: query.answers.names[rng.choice(query.answers.of(h))] for query in instance.queries}
        for h in range(len(case.rows))
    ]
    for h, row in enumerate(apply(json.loads(render(strategy, "json")), rows).rows):
        left = frozenset(int(name[1:]) for name in row["candidates"])
        assert row["status"] == "finished" and h in left and case.finished()(left)


@pytest.mark.parametrize("options", [{"thresholds": "Length"}, {"once": "Length"}, {"thresholds": 3, "two_way": True}])
@pytest.mark.parametrize(
    ("line", "status", "left", "test"),
    [
        ("oval;3,5", "finished", "Birch", None),
        ("oval;4,5", "conflict", "Birch", None),
        (" OVAL ;11 cm", "finished", "Elm", None),
        ("split;", "finished", "Ash", None),
        ("lobed;12-16", "several", "Maple Oak", None),
        ("oval;3 or 12", "several", "Birch Elm", None),
        ("oval;", "missing", "Birch Elm", "Length"),
        ("oval;NA", "missing", "Birch Elm", "Length"),
        ("oval;3 mm", "unseen", "Birch Elm", "Length"),
        ("?;3", "missing", "Ash Birch Elm Maple Oak", "Leaf"),
        ("round;3", "unseen", "Ash Birch Elm Maple Oak", "Leaf"),
    ],
)
def test_where_a_row_ends(options, line, status, left, test):
    render(solve(load("trees.csv", **options, costs={"Length": 5}), minimize="average"), output="key.json")
    Path("new.csv").write_text(f"Survey of May\nPlot;leaf;Length\nA;{line}\n")
    (row,) = apply("key.json", "new.csv").rows
    assert (row["name"], row["status"], sorted(row["candidates"]), row.get("test")) == ("A", status, left.split(), test)


def test_a_data_frame_and_its_transpose():
    result = solve(from_table({"cat": {"legs": 4}, "hen": {"legs": 2}}))
    frame = pandas.DataFrame({"legs": [2.0, None, 3]}, index=["p", "q", "r"])
    for rows in (apply(result, frame).rows, apply(result, frame.T, transpose=True).rows):
        assert [(row["name"], row["status"]) for row in rows] == [("p", "finished"), ("q", "missing"), ("r", "unseen")]


def test_a_threshold_that_is_known_only_by_its_name():
    nodes = [{"query": "Length <= 4", "answers": {"yes": 1, "no": 2}}, {"concepts": ["a"]}, {"concepts": ["b"]}]
    for table in ([{"Length": 4}, {"Length": 4.5}], [{"Length <= 4": "y"}, {"Length <= 4": 0}]):
        assert [row["candidates"] for row in apply({"root": 0, "nodes": nodes}, table).rows] == [("a",), ("b",)]


def test_wrong_answers_and_partial_keys():
    rows = {name: {f"t{i}": name for i in range(3)} for name in "ab"}
    (row,) = apply(
        solve(from_table(rows, name_column=False), errors=1, first="t0"), [{"t0": "a", "t1": "b", "t2": "b"}]
    ).rows
    assert (row["candidates"], row["wrong"]) == (("b",), {"b": (("t0", "a"),)})
    (row,) = apply(solve("thresholds:n=3", steps=1), [{"x2": 1}]).rows
    assert (row["status"], len(row["candidates"])) == ("unfinished", 2)


def test_the_command_keeps_names_as_text(cli):
    Path("odd.csv").write_text('name,=t\n=cmd(),x\n"<b> ""q"" \\",\n')
    Path("new.csv").write_text("id,=t\n@one,x\n-two,\n\x1b[31m,+z\n")
    cli("solve", "odd.csv", "-o", "key.json")
    assert "\x1b" not in cli("apply", "key.json", "new.csv").out
    assert cli("apply", "key.json", "new.csv", "--json").json["rows"][1]["status"] == "missing"
    assert cli("apply", "key.json", "new.csv", "--blank", "no", "-o", "out.csv").out == "2 finished, 1 unseen\n"
    rows = list(csv.reader(Path("out.csv").read_text().splitlines()))
    assert [row[:3] for row in rows[1:3]] == [["'@one", "finished", "'=cmd()"], ["'-two", "finished", '<b> "q" \\']]
    assert rows[3][4] == "'=t"
    assert "is an input" in cli("apply", "key.json", "new.csv", "-o", "new.csv").err


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ([], "expected an object"),
        ({"quantity": "cost_complexity", "nodes": 3}, "no strategy"),
        ({"root": 1, "nodes": [{}]}, "not the number of a node"),
        ({"root": 0, "nodes": [{"query": "t", "answers": {"1": 0}}]}, "cycle"),
        ({"root": 0, "nodes": [{"query": "u", "answers": {}}]}, "no column is named as a test"),
        ({"root": 0, "nodes": [{"query": "t", "answers": {}, "reads": {"test": "t", "ranges": [1, 2]}}]}, "cuts"),
    ],
)
def test_bad_strategies(strategy, message):
    with pytest.raises(InputError, match=message):
        apply(strategy, [{"t": 1}])


def test_an_empty_table():
    Path("empty.csv").write_text("")
    with pytest.raises(InputError, match="empty"):
        apply(solve("fruit"), "empty.csv")


def test_an_option_that_does_not_apply_is_refused():
    with pytest.raises(UnsupportedError, match="costs"):
        apply(solve("fruit"), "trees.csv", costs={"size": 1})


def test_a_result_is_checked_against_the_other_cells(cli):
    Path("two.csv").write_text("Name,Leaf,Length,Bark\nA,oval,10-20,?\nB,lobed,21-30,smooth\nC,split,5-8,rough\n")
    Path("new.csv").write_text(
        "id,Leaf,Length,Bark,Site\nfits,oval,,pink,x\nlong,oval,25,,x\nhuge,lobed,5000,rough,x\n"
    )
    cli("solve", "two.csv", "--thresholds", "Length", "-o", "key.json")
    applied = apply("key.json", "new.csv")
    fits, long, huge = applied.rows
    assert (fits["status"], long["status"], applied.unchecked) == ("finished", "conflict", ("Site",))
    assert long["conflicts"] == ({"test": "Length", "value": "25", "recorded": "10–20", "outside": False},)
    assert [(each["test"], each["outside"]) for each in huge["conflicts"]] == [("Length", True), ("Bark", False)]
    assert (
        "B [Length is 5000, outside all that is recorded, but B has 21–30; Bark is rough"
        in cli("apply", "key.json", "new.csv").out
    )
    saved = json.loads(Path("key.json").read_text())
    broken = saved.pop("descriptions") | {"candidates": ["A"]}
    assert {row["status"] for row in apply(saved, "new.csv").rows} == {"finished"}  # as release 0.1 saved it
    with pytest.raises(InputError, match="malformed"):
        apply(saved | {"descriptions": broken}, "new.csv")


@pytest.mark.parametrize("seed", range(12))
def test_a_conflict_is_a_row_that_no_candidate_fits_within_the_errors(seed):
    rng, errors = random.Random(seed), seed % 2
    table = {f"h{h}": {f"t{t}": rng.sample("pqr", rng.choice([1, 1, 1, 2])) for t in range(9)} for h in range(4)}
    table |= {state: {f"t{t}": [state] for t in range(9)} for state in "pqr"}  # so that every test has all three
    rows = [
        {test: rng.choice(states if rng.random() < 0.8 else "pqr") for test, states in cells.items()}
        for cells in [*table.values()] * 4
    ]
    result = solve(from_table(table), errors=errors, partial=True)
    for row, outcome in zip(rows, apply(result, rows).rows, strict=True):
        fewest = min(sum(row[test] not in states for test, states in cells.items()) for cells in table.values())
        assert (outcome["status"] in ("conflict", "unseen")) == (fewest > errors)


KEY_STATES = """*NUMBER OF CHARACTERS 2
*CHARACTER TYPES 1,RN
*KEY STATES 1,~10/10-20/20~
*CHARACTER LIST
#1. span/ mm/
#2. wings/ 1. banded/ 2. plain/
*ITEM DESCRIPTIONS
# Ida/ 1,4-6 2,1
# Oda/ 1,12-14 2,1
# Uda/ 1,25-30 2,2
"""


def test_a_character_with_key_states_takes_a_number():
    Path("moths.delta").write_text(KEY_STATES)
    render(solve("moths.delta"), output="key.json")
    rows = apply("key.json", [{"span": span} for span in (5, "13 mm", "8-12", "20 mm or more", "3 cm")]).rows
    assert [row["candidates"] for row in rows[:4]] == [("Ida",), ("Oda",), ("Ida", "Oda"), ("Uda",)]
    assert rows[4]["status"] == "unseen"
    assert load("moths.delta", known={"span": 27.5}).concepts == ("Uda",)
    session = play("moths.delta")
    session.observe(13)
    assert session.to_confirm() == {"Oda": ("wings banded",)}


def test_the_outcome_opens_in_a_spreadsheet_and_its_lists_can_be_split():
    names = ["a|b", '"Ø"', "=c", "'d"]
    apply(
        solve(from_table({name: {"t": number} for number, name in enumerate(names)}, states="t")),
        [{"t": None}],
        output="out.csv",
    )
    assert Path("out.csv").read_bytes().startswith(codecs.BOM_UTF8)
    _, row = csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert sorted(next(csv.reader([row[2].removeprefix("'")], delimiter="|"))) == sorted(names)


def test_a_short_line_of_a_transposed_table_shifts_no_cells():
    key = solve(load("trees.csv", thresholds="Length"))
    Path("new.txt").write_text("Name s1 s2 s3\nLength 9 3\nLeaf oval lobed oval\n")
    with pytest.raises(InputError, match="line 2: it has 3 cells, and another line 4"):
        apply(key, "new.txt", transpose=True)


def test_options_for_files_are_refused_for_rows_from_python():
    with pytest.raises(InputError, match="separator is for files"):
        apply(solve("thresholds:n=1"), [{"x1": 0}], separator=";")


def test_a_typed_reading_with_its_unit_or_an_unclear_mark():
    Path("spores.csv").write_text("Name,Size (µm)\na,1-2\nb,4-6\n", encoding="utf-8")
    instance = load("spores.csv", once=2)
    assert apply(solve(instance), [{instance.query_names[0]: "5 µm"}]).rows[0]["candidates"] == ("b",)
    with pytest.raises(InputError, match=r"write 1\.234 or 1234"):
        play(instance).observe("1,234")


@pytest.mark.parametrize("heading", ["Petal (mm)", "Petal [mm]", "Petal, mm", "petal_mm", "Petal in mm", "Petal mm"])
def test_a_reading_must_be_in_the_unit_of_its_heading(heading):
    table = {"chickweed": {heading: "1-3"}, "campion": {heading: "12-18"}}
    instance = from_table(table, thresholds=[heading])
    wrong, right = apply(solve(instance), [{heading: "1.5 cm"}, {heading: "15 mm"}]).rows
    assert (wrong["status"], wrong["cause"]) == ("unseen", "it is measured in 'mm', not 'cm'")
    assert (right["status"], right["candidates"]) == ("finished", ("campion",))
    with pytest.raises(InputError, match="measured in 'mm'"):
        play(instance).observe("1.5 cm")
    with pytest.raises(InputError, match="measured in 'mm'"):
        from_table(table, thresholds=[heading], known={heading: "1.5 cm"})
    with pytest.raises(InputError, match=r"'1\.5 cm' is not in 'mm'"):
        from_table(table | {"pink": {heading: "1.5 cm"}}, thresholds=[heading])


def test_an_unreadable_measurement_is_not_said_to_lie_outside():
    key = solve(load("trees.csv", thresholds="Length"), first="Leaf")
    oak = solve(from_table({"oak": {"a": "x", "b": "4-6 cm"}, "elm": {"a": "y", "b": "4-7 cm"}}, thresholds="b"))
    (row,) = apply(oak, [{"a": "x", "b": "c. 5"}]).rows
    assert row["cause"] == "b is c. 5, which is no number or range in the key's unit (oak has 4–6 cm)"
    assert apply(key, [{"Leaf": "split", "Length": "c. 5"}]).rows[0]["status"] == "finished"  # nothing is recorded


def test_files_that_are_mixed_up_are_named_as_such():
    instance = load("trees.csv", thresholds="Length")
    render(solve(instance), output="key.json")
    with pytest.raises(InputError, match="not a key saved as JSON"):
        apply("trees.csv", "key.json")
    with pytest.raises(InputError, match="a saved key"):
        load("key.json")
    with pytest.raises(InputError, match=r"end the name with \.csv"):
        apply("key.json", "trees.csv", output="named.xlsx")
    with pytest.raises(InputError, match="name one of its questions: 'Length <= 4"):
        solve(instance, first="length")
