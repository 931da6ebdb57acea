"""An instance's reading rebuilds it with no guess; and seeded fuzzing of tables, their advice and their readings."""

import json
import random

import pytest
from helpers import EFFORT
from table_samples import mutate

from gicsolve import InputError, UnsupportedError, describe, export, from_table, load
from gicsolve._io.advice import joined
from gicsolve._io.reading import checked
from gicsolve._io.reread import load_without_doubts, reread
from gicsolve._io.saved_reading import ReadingConflict
from gicsolve._io.tables.guesses import Guesses

MOTHS = "Moths of the garden\n\nMoth;Wing;Spots;Span\nAsh;Pale-grey;x;2,5\nBog;pale grey/tan;;4\nElm;tan;x;9\n"
FAULTS = "Trait,State,Minutes,Fuse,Bulb,Cord\nHum,low,2,1,0,1\n,high,,0,1,0\nGlow,on,3,1,0,0\n,off,,0,1,1\n"
SPREAD = "x,t min,t max,s1,s2,pos,n\na,1,4,hum,glow,99,3\nb,3,<6,glow,,2,1\nc,7,9,ash,hum,50,8\nd,NA,NA,?,pop,0,2\n"
LABELLED = "a1,a2,a3,hue,kind\n0,0,1,red,P\n1,0,1,red to tan,Q\n0,1,0,tan,R\n1,1,0,-,P\n0,0,0,may-jul,Q\n"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "moths.csv").write_text(MOTHS)
    (tmp_path / "costs.csv").write_text("test,cost,group,set-up cost\nWing,2.5,lamp,3\nSpots,1,lamp,\nSpan,1,,\n")
    (tmp_path / "priors.csv").write_text("Ash,1\nBog,2\nElm,5\n")
    (tmp_path / "words.csv").write_text("Wing,,Forewing\n,tan,buff\n")


FILES = {"costs": "costs.csv", "priors": "priors.csv", "words": "words.csv", "once": "Span"}


def saved(instance):
    return json.loads(json.dumps(instance.reading))


def test_a_reading_holds_every_guess_and_no_path(tmp_path, monkeypatch):
    instance = load("moths.csv", **FILES)
    reading = saved(instance)
    assert ".csv" not in json.dumps(reading)
    assert reading["guesses"] == {
        "input_format": "delimited",
        "separator": "semicolon",
        "titles": 1,
        "names": "1",
        "lists": {"2": {"pale grey/tan": "pale grey|tan"}},
        "spellings": {"2": {"pale grey": "Pale-grey"}},
        "blank": "no",
    }
    for name in ("costs", "priors", "words"):
        (tmp_path / f"{name}.csv").unlink()
    decide = Guesses.decide
    monkeypatch.setattr(Guesses, "decide", lambda self, name, default, _: decide(self, name, default, pytest.fail))
    assert reread("moths.csv", reading) == instance


def test_a_reading_outlives_a_change_of_guess():
    reading = saved(load("moths.csv", once="Span"))
    del reading["guesses"]["spellings"]
    assert reread("moths.csv", reading).labels[0].names == ("Pale-grey", "pale grey", "tan")


def test_changes_follow_each_other_on_any_source():
    whole = load("moths.csv", once="Span")
    narrowed = load(load(whole, costs={"Wing": 2}), known={"Spots": "x"}, two_way=False)
    export(narrowed, "narrowed.json")
    for source in ("moths.csv", whole, narrowed, "narrowed.json"):
        assert reread(source, saved(narrowed)) == narrowed
    family = load("thresholds:n=4", without="x2")
    assert saved(family) == {"changes": [{"without": ["x2"]}]}
    assert reread("thresholds:n=4", saved(family)) == family
    assert load("thresholds:n=4").reading is None


def test_options_may_repeat_a_reading_but_not_contradict_it():
    instance = load("moths.csv", **FILES)
    for options in (FILES, {"once": "span"}, {"name_column": "Moth", "separator": ";"}, {"blank": "no"}):
        assert reread("moths.csv", saved(instance), **options) == instance
    for options in ({"blank": "unknown"}, {"ignore": "Spots"}, {"costs": {"Wing": 9}}, {"thresholds": "Span"}):
        with pytest.raises(ReadingConflict):
            reread("moths.csv", saved(instance), **options)


@pytest.mark.parametrize(
    "reading",
    [
        [],
        {"option": {}},
        {"options": {"words": "words.csv"}, "guesses": {}},
        {"changes": [{"costs": "costs.csv"}]},
        {"changes": [{"ignore": "Wing"}]},
        {"options": {"ignore": "Leg"}, "guesses": {}},
        *({"guesses": guess} for guess in ({"titles": 9}, {"titles": "1"}, {"separator": 3}, {"names": "x"})),
        *({"guesses": {"titles": 1} | guess} for guess in ({"blank": "maybe"}, {"lists": {"2": {"tan": 1}}})),
    ],
)
def test_a_malformed_reading_is_refused(reading):
    with pytest.raises(ReadingConflict):
        reread("moths.csv", reading)


def test_a_wide_table_has_a_short_reading():
    rows = [[f"{row >> column % 3 & 1}.0" for column in range(500)] for row in range(8)]
    assert len(json.dumps(from_table(rows).reading)) < 200


def test_without_doubts_a_cell_still_needs_a_meaning(tmp_path):
    (tmp_path / "t.csv").write_text("x,p,Notes\na,0,old\nb,1,new\n")
    assert load_without_doubts("t.csv").points == ("p", "Notes")
    (tmp_path / "t.csv").write_text("x,p\na,0\nb,NA\n")
    with pytest.raises(InputError, match="na='unknown'"):
        load_without_doubts("t.csv")


OPTIONS = {
    "transpose": [True],
    "header": [True, False],
    "tests": ["*", "2-3", "s?"],
    "ignore": [1, 4],
    "signs": [2, "4-5"],
    "ranges": ["2,3", "3,2"],
    "means": [{"tan": "red|x"}, {"": "?"}, {"1": "2-3"}],
    "tolerance": ["10%", 1],
    "measurements": ["thresholds", "once", "states", "ignore"],
    "percent": ["15,85"],
    "class_column": [1, 4],
    "prior_column": [3],
    "cost_row": [3],
    "fault_free": [True],
    "blank": ["no", "yes"],
    "na": ["inapplicable"],
    "lists": [2],
    "literal": [2],
    "two_way": [True],
}


@pytest.mark.parametrize("sample", ["MOTHS", "FAULTS", "SPREAD", "LABELLED"])
def test_damaged_tables_are_refused_or_read_the_same_way_again(tmp_path, sample):
    rng, read = random.Random(sample), 0
    for _ in range(max(40, round(120 * EFFORT))):
        (tmp_path / "file").write_bytes(mutate(globals()[sample].encode(), rng))
        options = {key: rng.choice(values) for key, values in OPTIONS.items() if rng.random() < 0.06}
        try:
            assumed = describe("file", **options).assumed
            instance = load("file", **joined(checked(options), assumed))
        except (InputError, UnsupportedError):
            continue
        read += 1
        assert reread("file", saved(instance)) == instance
    assert read


def test_an_option_of_another_shape_than_the_saved_one(tmp_path):
    (tmp_path / "t.csv").write_text("Name,Span\na,1\nb,4\n")
    instance = load("t.csv", thresholds="Span", tolerance=1)
    assert reread("t.csv", dict(instance.reading), tolerance={"Span": 1}) == instance


def test_describe_lists_a_doubt_about_the_costs_of_a_family(tmp_path):
    (tmp_path / "costs.csv").write_text("x1;1.234\nx2;2\n")
    assert describe("thresholds:n=2", costs="costs.csv").assumed == {"decimal": "comma"}
