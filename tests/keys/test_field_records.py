"""Keys meet records as field workers write them."""

import pytest

from gicsolve import InputError, apply, check, from_items, from_table, load, render, solve

CRICKETS = """*CHARACTER TYPES 3,RN
*DEPENDENT CHARACTERS 1,2:2
*CHARACTER LIST
#1. tegmina <presence>/ 1. present/ 2. absent/
#2. tegmina <pattern>/ 1. spotted/ 2. plain/
#3. body/ mm long/
#4. tegmina <of the nymph>/ 1. present/ 2. absent/
*ITEM DESCRIPTIONS
# Decticus/ 1,1 2,1 3,24-44 4,2
# Tettigonia/ 1,1 2,2 3,28-42 4,1
# Saga/ 1,2 3,40-70 4,2
"""


@pytest.fixture
def crickets(tmp_path):
    (path := tmp_path / "crickets.delta").write_text(CRICKETS)
    return path


def outcomes(key, rows):
    return [row["candidates"][0] if row["status"] == "finished" else row["status"] for row in apply(key, rows).rows]


def test_a_specimen_that_lists_signs_is_not_taken_for_the_header(tmp_path):
    key = solve(from_table({"aphid": {"Damage": "honeydew, curl"}, "mite": {"Damage": "webbing"}}, signs="Damage"))
    (path := tmp_path / "new.csv").write_text("id,Damage 1,Damage 2\na,curl,honeydew\nb,webbing,\n")
    with pytest.raises(InputError, match="give each sign a column"):
        apply(key, path)
    path.write_text("Survey of May\nid,honeydew,curl,webbing\na,yes,yes,no\n")
    assert outcomes(key, path) == ["aphid"]


def test_a_test_that_is_a_row_is_not_taken_for_the_header(tmp_path):
    key = solve(from_table({"ant": {"Legs": "red", "Waist": "thin"}, "bee": {"Legs": "black", "Waist": "thick"}}))
    (path := tmp_path / "new.csv").write_text("Trait,a,b\nLegs,red,black\nWaist,thin,thick\n")
    with pytest.raises(InputError, match="if tests are rows"):
        apply(key, path)


def test_codes_mean_what_they_meant_in_the_table():
    words = {"c1": {"": "Winged", "0": "yes", "1": "no"}}
    key = solve(from_table({"fly": {"c1": 0}, "flea": {"c1": 1}}, words=words))
    for heading in ("c1", "Winged"):
        assert outcomes(key, [{heading: cell} for cell in (0, 1, "yes", "0|1")]) == ["fly", "flea", "fly", "several"]


def test_a_known_code_means_what_it_meant_in_the_table():
    rows, words = {"fly": {"c1": 0}, "flea": {"c1": 1}}, {"c1": {"0": "yes", "1": "no"}}
    assert from_table(rows, words=words, known={"c1": 1}).concepts == ("flea",)


def test_words_that_are_numbers_are_codes_only_under_the_code():
    key = solve(from_table({"two": {"c1": 1}, "seven": {"c1": 2}}, words={"c1": {"": "Spots", "1": "2", "2": "7"}}))
    assert (outcomes(key, [{"c1": 2}]), outcomes(key, [{"Spots": 2}])) == (["seven"], ["two"])


@pytest.mark.parametrize("heading", ["Body length (mm)", "body_length"])
def test_other_headings_for_a_test(heading):
    rows = {"small": {"Body length": "3-4 mm"}, "large": {"Body length": "20-30 mm"}}
    key = solve(from_table(rows, thresholds="Body length"))
    assert outcomes(key, [{heading: 25}]) == ["large"]
    with pytest.raises(InputError, match="no column is named"):
        apply(key, [{"Body length (cm)": 3}])


def test_a_controlling_character_shows_that_another_does_not_apply(crickets):
    key = solve(load(crickets))
    control, pattern = "tegmina (presence)", "tegmina (pattern)"
    rows = [{control: "Absent", pattern: ""}, {control: "absent", pattern: "n/a"}, {control: "present", pattern: ""}]
    assert outcomes(key, rows) == ["Saga", "Saga", "missing"]
    assert outcomes(key, [{control: "absent"}]) == ["Saga"]
    assert outcomes(key, [{"tegmina (of the nymph)": "absent"}]) == ["missing"]


def test_a_known_character_by_its_number(crickets, tmp_path):
    assert load(crickets, known={"3": 60}).concepts == ("Saga",)
    winged = load(crickets, known={1: "present"})
    assert winged.concepts == ("Decticus", "Tettigonia")
    render(solve(winged), output=tmp_path / "key.json")
    assert check(crickets, tmp_path / "key.json")


@pytest.mark.parametrize(("test", "recorded"), [("Lobes", "0–1"), ("Frost (°C)", "-1 to 1"), ("Volts", "-1 to 1")])
def test_a_tolerance_takes_no_count_below_zero(test, recorded):
    table = from_table({"a": {test: "0"}, "b": {test: "8-9"}}, thresholds=test, tolerance=1)
    assert f"(recorded {recorded})" in render(solve(table), "key")


def test_a_lead_of_a_game_has_one_query():
    assert ";" not in render(solve(from_items(4, [{1}, {2}, {3}, {4}], bool)), "key")
