"""Priors, set-ups and prices by answer or target, as they are read, narrowed and written."""

import copy
import json
import random
from fractions import Fraction

import pytest
from table_samples import CLEAN, read, stop

from gicsolve import GicsolveError, InputError, UnsupportedError, export, load

RIG = {
    "format": "gicsolve/1",
    "points": ["p", "q"],
    "concepts": {"a": [0, "x"], "b": [1, "y"], "c": [1, "z"], "c again": [1, "z"]},
    "priors": {"a": 7, "b": 0, "c": "1/2", "c again": 0.25},
    "queries": [
        {"type": "membership", "cost": 2, "answer_costs": {"1": 0}, "target_costs": {"q": {"b": 5}}},
        {"type": "explicit", "name": "tap", "answers": {"dull": ["a"], "ring": ["b", "c", "c again"]}, "points": ["p"]},
    ],
    "setups": [{"name": "open", "cost": 10, "queries": ["q", "tap"]}],
}


def rig(query=None, **changes):
    top = copy.deepcopy(RIG)
    (top if query is None else top["queries"][query]).update(changes)
    return top


def round_trip(instance):
    assert load(json.loads(export(instance))) == instance
    return instance


def prices(instance):
    return {query.name: (query.cost, query.answer_costs, query.target_costs) for query in instance.declared_queries}


def test_an_instance_file_with_every_price():
    instance = round_trip(load(rig(1, answer_costs={"ring": Fraction(1, 3)})))
    assert instance.priors == (7, 0, Fraction(3, 4))
    assert prices(instance) == {
        "p": (2, (2, 0), None),
        "q": (2, None, (2, 5, 2)),
        "tap": (1, (1, Fraction(1, 3)), None),
    }
    assert [(setup.name, setup.cost, setup.queries) for setup in instance.setups] == [("open", 10, ("q", "tap"))]
    assert instance.queries[2].points == (0,)
    apart = round_trip(load(rig(0, answer_costs={}, target_costs={"c": 3})))
    assert prices(apart)["p"] == (2, None, (2, 2, 3, 2))


@pytest.mark.parametrize(
    ("top", "place", "cause"),
    [
        (rig(1, answer_costs={"dull": -1}), "query 2 ('tap'), \"answer_costs\", answer 'dull'", "negative"),
        (rig(1, target_costs={"a": "inf"}), "concept 'a'", "not a finite number"),
        (rig(1, answer_costs={"dul": 1}), '"answer_costs"', "did you mean 'dull'"),
        (rig(1, answer_costs={"dull": 1}, target_costs={"a": 1}), "query 2 ('tap')", "both"),
        (rig(0, target_costs={"a": 1}), "query 1, point 'p'", "both"),
        (rig(0, answer_costs={"w": 1}), "query 1", "unknown label 'w'"),
        (rig(0, answer_costs={"p": {"0": 1}, "q": 1}, target_costs={}), "point 'q'", "expected an object"),
        (rig(1, points=["r"]), '"points"', "unknown point"),
        (
            rig(1, answers={"dull": ["a", "b"], "ring": ["c", "c again"]}),
            '"points"',
            "'b' and 'c' have the same labels",
        ),
        (rig(setups=[{"cost": 1, "queries": ["tip"]}]), "set-up 'set-up 1'", "unknown query 'tip'"),
        (rig(setups=[{"cost": -1, "queries": ["p"]}]), '"cost"', "negative"),
        (rig(setups=RIG["setups"] * 2), '"setups"', "appears 2 times"),
        (rig(priors=RIG["priors"] | {"a": -1}), "\"priors\", concept 'a'", "negative"),
        (rig(priors=dict.fromkeys(RIG["concepts"], 0)), '"priors"', "all 0"),
        (rig(priors=RIG["priors"] | {"d": 1}), '"priors"', "unknown concept 'd'"),
        (rig(priors={"a": 1}), '"priors"', "'b' is missing"),
    ],
)
def test_bad_prices_exit_2_with_the_place_and_the_cause(cli, tmp_path, top, place, cause):
    with pytest.raises(InputError) as error:
        load(top)
    assert place in error.value.place and cause in error.value.cause
    (tmp_path / "i.json").write_text(json.dumps(top))
    assert cli("export", tmp_path / "i.json").status == 2


def test_a_value_of_any_kind_in_any_place_loads_or_is_refused():
    rng, refused = random.Random(2), 0
    junk = [None, True, -1, 0, 0.5, "", "p", "inf", [], [[]], ["q"], {}, {"p": {}}, {"a": 1}, [{"a": 1}], object()]
    for _ in range(1500):
        node = top = rig()
        while isinstance(
            node[key := rng.choice(list(node) if isinstance(node, dict) else range(len(node)))], dict | list
        ):
            if rng.random() < 0.3:
                break
            node = node[key]
        node[key] = rng.choice(junk)
        options = {"known": {"p": 1}, "without": "q", "two_way": True, "costs": {"tap": 2}}
        try:
            round_trip(load(top, **{key: value for key, value in options.items() if rng.random() < 0.2}))
        except GicsolveError:
            refused += 1
    assert 0 < refused < 1500


def test_prices_from_python():
    instance = read(
        CLEAN,
        thresholds="Legs",
        costs={"Flies": 4},
        answer_costs={"flies": {True: 0}},
        target_costs={"Legs": {"Dog": 9}},
        setups=[{"name": "catch it", "cost": 2.5, "queries": ("Legs", "Colour")}],
    )
    assert prices(round_trip(instance))["Flies"] == (4, (0, 4), None)
    assert prices(instance)["Legs <= 4"] == (1, None, (1, 1, 9, 1, 1))
    assert instance.setups[0].queries == ("Legs <= 2", "Legs <= 4", "Colour")
    with pytest.raises(InputError, match="both"):
        load(instance, target_costs={"Flies": {"Dog": 1}})
    with pytest.raises(InputError, match="'c again' is merged with 'c'"):
        load(RIG, target_costs={"tap": {"c": 1, "c again": 2}})
    guesses = round_trip(load("equivalence", answer_costs={load("equivalence").query_names[-1]: {"yes": 0}}))
    assert guesses.queries[-1].answer_costs[-1] == 0


def test_narrowing_keeps_prices_right_or_refuses():
    assert round_trip(load(RIG, without="q")).setups[0].queries == ("tap",)
    assert round_trip(load(RIG, without="q,tap")).setups == ()
    known = round_trip(load(RIG, known={"p": 1}, costs={"tap": 3}))
    assert (known.priors, prices(known)["q"], known.queries[2].points) == ((0, 0.75), (2, None, (5, 2)), (0,))
    split = round_trip(load(RIG, two_way=True))
    assert split.setups[0].queries == ("q = x", "q = y", "q = z", "tap")
    assert prices(split)["q = z"] == (2, None, (2, 5, 2))
    with pytest.raises(InputError, match="prior of 0"):
        load(RIG, known={"q": "y"})
    with pytest.raises(UnsupportedError, match="costs cannot reprice 'p'"):
        load(RIG, costs={"p": 3})
    with pytest.raises(UnsupportedError, match="two_way=True cannot split 'q'"):
        load(rig(0, answer_costs={"x": 0}, target_costs={}), two_way=True)


@pytest.mark.parametrize(
    "text",
    [
        "test,full cost,discounted cost,group\nColour,5,2,A\nLegs,4,1,A\nFlies,6,,\n",
        "Colour 5.0 2.0 A\nLegs 4.0 1.0 A\nFlies 6 6 -\n",
        "test;cost;group;set-up cost\nColour;2;A;3\nLegs;1;A;\nFlies;6;;\n",
        "set-up,set-up cost,test,cost\nA,3,Colour,2\nA,3,Legs,1\n,,Flies,6\n",
        "no,test,minutes,fixture,setup minutes\n1,Colour,2,A,3\n2,Legs,1,A,3\n3,Flies,6,,\n",
        "test,cost,cost last year,group,overhead\nColour,2,9,A,3\nLegs,1,9,A,\nFlies,6,9,,\n",
    ],
)
def test_set_ups_from_a_file_of_costs(tmp_path, text):
    (tmp_path / "costs").write_text(text)
    instance = round_trip(read(CLEAN, costs=tmp_path / "costs"))
    assert [query.cost for query in instance.queries] == [2, 1, 6]
    assert [(setup.name, setup.cost, setup.queries) for setup in instance.setups] == [("A", 3, ("Colour", "Legs"))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "test,cost,discount,group\nColour,5,2,A\nLegs,4,2,A\n",
            "line 3: here the set-up of 'A' costs 2, and above it",
        ),
        (
            "test,cost,discount,group\nColour,5,6,A\n",
            "line 2: the cost less the discounted cost: it cannot be negative",
        ),
        ("test,cost,discount\nColour,5,2\n", 'needs a column headed "group"'),
        ("test,cost,group,setup\nColour,5,A,1\nLegs,4,B,\n", "line 3: no line gives the set-up cost of 'B'"),
        ("test,cost,group,setup\nColour,5,,1\nLegs,4,B,2\n", "line 2: its set-up costs 1, so the line must name one"),
        ("test,cost\nColour,-\nLegs,2\n", "line 2: expected a test and its cost"),
    ],
)
def test_bad_set_ups(tmp_path, text, message):
    (tmp_path / "costs").write_text(text)
    assert message in stop(CLEAN, costs=tmp_path / "costs")


@pytest.mark.parametrize("header", ["setup group,setup", "setup,setup minutes", "group,cost of the set-up"])
def test_numbered_groups_are_not_taken_for_their_costs(tmp_path, header):
    (tmp_path / "costs").write_text(f"test,cost,{header}\nColour,2,1,3\nLegs,1,1,3\nFlies,6,2,4\n")
    assert [(setup.name, setup.cost) for setup in read(CLEAN, costs=tmp_path / "costs").setups] == [("1", 3), ("2", 4)]


def test_times_to_failure_are_no_priors(tmp_path):
    (tmp_path / "p.csv").write_text(table := "Part,MTBF (h)\nfan,900\nlamp,40\n")
    assert "give the rate" in stop("Part,Hum\nfan,1\nlamp,0\n", priors=tmp_path / "p.csv")
    assert "give the rate" in stop(table.replace("\n", ",x\n"), prior_column=2)


def test_priors_as_json_and_as_a_series(tmp_path):
    pandas = pytest.importorskip("pandas")
    (tmp_path / "p.json").write_text('{"a": 1e-7, "b": "1/2"}')
    for priors in (tmp_path / "p.json", pandas.Series({"a": 1e-7, "b": 0.5})):
        assert load({"concepts": {"a": [0], "b": [1]}}, priors=priors).priors == (Fraction(1, 10**7), 0.5)


def test_no_column_of_costs_is_dropped_unsaid(tmp_path):
    (tmp_path / "costs").write_text("test,cost,delay,group\nColour,2,7,A\nLegs,3,9,A\n")
    assert (
        "'delay', 'group' in the file of costs not used"
        in read(CLEAN, costs=tmp_path / "costs", blank_cost=1).notes[-1]
    )


def test_priors_by_name_and_by_column(cli, tmp_path):
    table = "name,a,w\nfox,0,1\nhen,1,0.5\nfox,1,2\nowl,0,0\n"
    instance = round_trip(read(table, name_column=1, prior_column="w"))
    assert (instance.merged_names, instance.priors) == ((("fox", "owl"), ("hen", "fox (2)")), (1, 2.5))
    (tmp_path / "p.csv").write_text("animal;weight\nfox;1\nHen;0,5\nfox;2\nowl;0\n")
    for priors in (tmp_path / "p.csv", {"fox": 1, "hen": "5/2"}):
        assert read(table, name_column=1, ignore="w", priors=priors) == instance
    for priors, message in [
        ({"fox": 1, "hen": 1, "owl": 1}, "no prior for 'fox (2)'"),
        ({"fox": 1, "hem": 1}, "did you mean 'hen'"),
        ({"fox": 0, "hen": 0}, "all 0"),
        ({"fox": -1, "hen": 2}, "negative"),
        ({}, "no prior for"),
    ]:
        assert message in stop(table, name_column=1, ignore="w", priors=priors)
    assert "line 3, prior 'w': the prior '' is not" in stop(table.replace("0.5", ""), name_column=1, prior_column="w")
    (tmp_path / "t.csv").write_text("t0,1\nt1,3\n")
    assert cli("export", "thresholds:n=1", "--priors", tmp_path / "t.csv").json["priors"] == {"t0": "1", "t1": "3"}
    assert cli("export", "thresholds:n=1", "--priors", tmp_path / "t.csv", "-o", tmp_path / "t.csv").status == 2
