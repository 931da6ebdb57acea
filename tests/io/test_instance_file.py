import json
import random
from fractions import Fraction

import brute
import pytest
from helpers import instance_of
from hypothesis import given

import gicsolve
from gicsolve import InputError
from gicsolve._io.instance_file import read_instance
from gicsolve._io.load import bundled_files

EVERYTHING = {
    "format": "gicsolve/1",
    "points": ["p", "q", "r"],
    "concepts": {"low": [0, 0, 1], "mid": [0, 1, 1], "high": [1, 1, 1], "top": [1.0, True, "1"]},
    "classes": {"low": "small", "mid": "big", "high": "big", "top": "big"},
    "masses": [0.2, "3/10", 0.5],
    "noise": [0, 0.7, 1],
    "queries": [
        {"type": "membership", "cost": {"p": 0.1, "q": "5/3", "r": "inf"}},
        {"type": "positive_example", "cost": 3, "subsets": [["p", "q"]]},
        {"type": "equivalence", "cost": 2},
        {"type": "explicit", "name": "hint", "answers": {"cold": ["low", "mid"], "warm": ["mid", "high", "top"]}},
    ],
}


def read(**changes):
    return read_instance(json.dumps(EVERYTHING | changes).encode(), "file.json")


def answer_sets(instance, name):
    answers = instance.queries[instance.query_names.index(name)].answers
    parts = answers.split(range(len(instance.concepts)))
    return {answers.names[a]: [instance.concepts[h] for h in part] for a, part in parts.items()}


def test_every_kind_of_query():
    instance = read()
    assert instance.merged_names == (("low",), ("mid",), ("high", "top"))
    assert [query.cost for query in instance.queries[:2]] == [Fraction(1, 10), Fraction(5, 3)]
    assert instance.query_names[2:] == ("positive(p,q)", *(f"equivalent({h})" for h in instance.concepts), "hint")
    assert answer_sets(instance, "positive(p,q)") == {"p": ["high"], "q": ["mid", "high"], "none": ["low"]}
    assert answer_sets(instance, "equivalent(low)") == {"p": ["high"], "q": ["mid", "high"], "yes": ["low"]}


def test_all_subsets_and_all_labellings():
    instance = read(queries=[{"type": "positive_example", "subsets": "all"}, {"type": "equivalence", "proper": False}])
    assert len(instance.query_names) == 7 + 8
    assert answer_sets(instance, "equivalent(1,0,1)") == {"p": ["low", "mid"], "q": ["mid", "high"]}


def test_lists_and_unknown_labels_overlap():
    rows = {"a": ["red"], "b": [["red", "blue"]], "c": [None], "d": ["green"]}
    instance = read_instance(json.dumps({"format": "gicsolve/1", "concepts": rows}).encode(), "file")
    assert answer_sets(instance, "x1") == {"red": ["a", "b", "c"], "blue": ["b", "c"], "green": ["c", "d"]}
    assert read_instance(gicsolve.export(instance).encode(), "copy") == instance


def test_concepts_with_only_a_name_are_never_merged():
    query = {"type": "explicit", "answers": {"yes": ["a", "b"], "no": ["c"]}}
    data = json.dumps({"format": "gicsolve/1", "concepts": ["a", "b", "c"], "queries": [query]})
    result = gicsolve.solve(read_instance(data.encode(), "file"))
    assert (result.status, result.value, result.inseparable) == ("optimal", float("inf"), (("a", "b"),))


@pytest.mark.parametrize("source", [*bundled_files(), "mastermind:pegs=2,colours=3", "coins:n=3", "sorting:n=1"])
def test_export_loses_nothing(source, tmp_path):
    gicsolve.export(source, tmp_path / "copy.json")
    assert gicsolve.load(tmp_path / "copy.json") == gicsolve.load(source)


@given(brute.cases())
def test_export_loses_nothing_at_random(case):
    for instance in (instance_of(case), read()):
        assert read_instance(gicsolve.export(instance).encode(), "copy") == instance


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": "gicsolve/2"}, "this release reads"),
        ({"mases": []}, "unknown key 'mases'; did you mean 'masses'"),
        ({"masses": [0.5, 0.5, 0.5]}, "sum to 3/2"),
        ({"noise": [0, 2, 0]}, "point 'q': 2 is not between 0 and 1"),
        ({"classes": {"low": 1}}, "concept 'mid' is missing"),
        ({"concepts": {"low": [0, 1]}}, "concept 'low': it has 2 labels, for 3 points"),
        ({"concepts": {}}, "there are none"),
        ({"concepts": [[0, 1, 1]]}, "expected names with their labels, as in"),
        ({"queries": ["equivalence"]}, 'write it as {"type": "equivalence"}'),
        ({"queries": [{"name": "q"}]}, '"type" is missing; the choices are membership'),
        ({"queries": [{"type": "membership", "cost": [1, 2, 3]}]}, "each point's by name"),
        ({"queries": [{"type": "membership", "cost": 0}]}, 'query 1, "cost": a cost must be above zero'),
        ({"queries": [{"type": "membership", "cost": -1}]}, "above zero"),
        ({"queries": [{"type": "membership", "cost": float("nan")}]}, "'NaN' is not a finite number"),
        ({"queries": [{"type": "membership", "cost": "1e999999999"}]}, "not a finite number"),
        ({"queries": [{"type": "membership", "cost": True}]}, "expected a number"),
        ({"queries": [{"type": "membership", "cost": {"p": 1}}]}, "point 'q' is missing"),
        ({"queries": [{"type": "explicit", "answers": {"a": ["low"]}}]}, "concept 'mid' is in no answer"),
        ({"queries": [{"type": "explicit", "answers": {"a": ["loww"]}}]}, "answer 'a': unknown concept 'loww'"),
    ],
)
def test_faults_name_the_place_and_the_cause(changes, message):
    with pytest.raises(InputError, match=r"^file\.json: ") as fault:
        read(**changes)
    assert message in str(fault.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"format": "gicsolve/1",\n "concepts": }', "line 2, column 14"),
        (b'{"format": "gicsolve/1", "concepts": {"a": [0], "a": [1]}}', "'a' appears 2 times"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"format": "\xff"}', "save the file as UTF-8"),
        (
            b'{"format":"gicsolve/1","concepts":{"a":[%b0]},"queries":[{"type":"equivalence","proper":false}]}'
            % (b"0," * 60),
            "too large",
        ),
    ],
    ids=range(5),
)
def test_malformed_bytes(data, message):
    with pytest.raises(InputError, match=message):
        read_instance(data, "file.json")


def test_a_value_of_any_kind_in_any_place_loads_or_is_refused():
    rng = random.Random(1)
    junk = [None, True, -1, 0.5, "", "p", "all", [], [[]], ["low"], [None], {}, {"p": {}}, [{"a": 1}]]
    refused = 0
    for _ in range(2000):
        node = top = json.loads(json.dumps(EVERYTHING))
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not isinstance(node[key], dict | list) or rng.random() < 0.3:
                break
            node = node[key]
        node[key] = rng.choice(junk)
        try:
            instance = read_instance(json.dumps(top).encode(), "file.json")
            assert read_instance(gicsolve.export(instance).encode(), "copy") == instance
        except InputError:
            refused += 1
    assert 0 < refused < 2000
