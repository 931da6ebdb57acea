"""Costs, tests left out, known answers and two-way questions, against brute force."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import brute
import pytest
from helpers import examples, goal_of, instance_of
from hypothesis import assume, given
from hypothesis import strategies as st
from table_samples import CLEAN, read, stop

from gicsolve import Goal, InputError, export, load, solve


def only(case, queries):
    return replace(case, point_costs=["inf"] * len(case.point_costs), extra=queries)


@examples(80)
@given(brute.cases(), st.randoms(use_true_random=True))
def test_costs_and_tests_left_out(case, rng):
    instance = instance_of(case)
    left_out = [name for name in instance.query_names if rng.random() < 0.2]
    costs = {name: Fraction(rng.randint(1, 9), 2) for name in instance.query_names if rng.random() < 0.5}
    named = zip(instance.query_names, case.queries, strict=True)
    queries = [(costs.get(name, cost), answers) for name, (cost, answers) in named if name not in left_out]
    narrowed = load(instance, costs=costs, without=left_out)
    assert solve(narrowed, goal=goal_of(case)).value == brute.cost_complexity(only(case, queries))


@examples(80)
@given(brute.cases(), st.randoms(use_true_random=True))
def test_known_answers(case, rng):
    assume(case.extra)
    answer = rng.choice([index for index, answer in enumerate(case.extra[0][1]) if answer])
    kept = sorted(case.extra[0][1][answer])
    smaller = replace(
        case,
        rows=[case.rows[h] for h in kept],
        classes=[case.classes[h] for h in kept],
        extra=[(c, [frozenset(kept.index(h) for h in a if h in kept) for a in answers]) for c, answers in case.extra],
    )
    narrowed = load(instance_of(case), known={"q0": f"a{answer}"})
    assert narrowed.concepts == tuple(f"h{h}" for h in kept)
    assert solve(narrowed, goal=goal_of(case)).value == brute.cost_complexity(smaller)


@examples(80)
@given(brute.cases(most_points=3, most_extra=3))
def test_two_way_questions(case):
    queries = []
    for cost, answers in case.queries:
        answers = [answer for answer in answers if answer]
        if cost != 1:  # a given price is paid once, for all the questions
            queries.append((cost, answers))
            continue
        groups = [[answer] for answer in answers] + [[a for a in answers if h in a] for h in range(len(case.rows))]
        for group in groups if len(answers) > 2 else []:
            rest = list(answers)
            for answer in group:
                rest.remove(answer)
            queries.append((cost, [frozenset().union(*group), frozenset().union(*rest)]))
        queries += [(cost, answers)] if len(answers) <= 2 else []
    result = solve(load(instance_of(case), two_way=True), goal=goal_of(case))
    assert result.value == brute.cost_complexity(only(case, queries))
    assert result.value == math.inf or all(len(n.answers) <= 2 for n in result.strategy.nodes if n.cost == 1)
    for g, h in combinations(range(len(case.rows)), 2):
        separated = [any(not any({g, h} <= a for a in answers) for _, answers in qs) for qs in (case.queries, queries)]
        assert separated[0] == separated[1]


def test_known_answers_keep_every_equivalence_query(tmp_path):
    (tmp_path / "e.json").write_text(
        '{"format": "gicsolve/1", "concepts": {"a": [0, 0], "b": [0, 1], "c": [1, 1]},'
        ' "queries": [{"type": "membership"}, {"type": "equivalence", "cost": 2, "proper": true}]}'
    )
    narrowed = load(tmp_path / "e.json", known={"X1": 0.0})
    assert (narrowed.concepts, narrowed.query_names) == (("a", "b"), load(tmp_path / "e.json").query_names)
    export(narrowed, tmp_path / "again.json")
    assert load(tmp_path / "again.json") == narrowed


def test_known_answers_may_be_any_word_for_yes_or_no():
    assert read("name,hat\na,Y\nb,\n", known={"hat": "no"}).concepts == ("b",)
    assert read(CLEAN, known={"flies": True}).concepts == ("Robin", "Bee")


def test_a_known_reading_must_be_in_the_test_s_unit():
    table = "name,size\na,1 µm\nb,3 µm\n"
    assert read(table, once="size", known={"size": "1 µm"}) == read(table, once="size", known={"size": "1/2 μm"})
    assert "is measured in" in stop(table, once="size", known={"size": "1/2 in"})


def test_a_test_left_out_keeps_its_candidates_apart():
    assert read(CLEAN, ignore="Colour").merged_names[1] == ("Café cat", "Dog")
    assert solve(read(CLEAN, without="colour"), goal=Goal()).inseparable == (("Café cat", "Dog"),)


@pytest.mark.parametrize(
    "text",
    [
        "Colour,1.5\nLegs,2\n",
        "test,cost\ncolour,3/2\nlegs,2\nName,7\n",
        "Colour;1,5\nLegs;2,0\n",
        'Prices\n\ntest,cost\nColour,"1,5"\nLegs,2\n',
        "Colour\t1,50 €\nLegs\t2 €\n",
        "Colour 1.5\nLegs 2\n",
        "Colour,Legs\n1.5,2\n",
        "minutes,cost,test,remark\n7,1.5,Colour,look\n9,2,Legs,\n",
    ],
)
def test_costs_files(tmp_path, text):
    (tmp_path / "costs").write_text(text, encoding="utf-8")
    instance = read(CLEAN, costs=tmp_path / "costs", blank_cost=1)
    assert [query.cost for query in instance.queries] == [Fraction(3, 2), 2, 1]
    assert "none for 'Flies'" in instance.notes[-1]


@pytest.mark.parametrize(
    "lines", ["Colour,50\nLegs,50", "Colour,1\nLegs,5", "Colour,0.1\nLegs,1", "Flys,low\nColour,9\nLegs,9"]
)
def test_a_test_that_a_file_of_costs_leaves_out_has_no_price(tmp_path, lines):
    (tmp_path / "costs").write_text(lines)
    costs = {"costs": tmp_path / "costs"}
    message = stop(CLEAN, **costs)
    assert "gives no cost for 'Flies'" in message and "--blank-cost 1" in message
    assert read(CLEAN, **costs, blank_cost=7).queries[2].cost == 7
    assert read(CLEAN, **costs, without="fl*").query_names == ("Colour", "Legs")
    assert read(CLEAN, **costs, known={"flies": "yes"}).concepts == ("Robin", "Bee")


@pytest.mark.parametrize("key", ["costs", "priors"])
def test_an_empty_file_name_is_refused(key):
    assert "not the name of a file" in stop(CLEAN, **{key: ""})


@pytest.mark.parametrize("lines", ["Colour,1\nLegs,2", "Colour,8"])
def test_a_file_of_costs_may_list_the_exceptions_to_a_price_of_1(tmp_path, lines):
    (tmp_path / "costs").write_text(lines)
    assert read(CLEAN, costs=tmp_path / "costs").queries[2].cost == 1


def test_a_test_has_one_pair_of_rates(tmp_path):
    (tmp_path / "costs").write_text("test,cost,misses\nColour,1,\nLegs,1,\nFlies,1,0.1\n")
    assert read(CLEAN, costs=tmp_path / "costs", rates={"Flies": (0, "1/10")}) == read(CLEAN, costs=tmp_path / "costs")
    assert "has other rates already" in stop(CLEAN, costs=tmp_path / "costs", rates={"Flies": (0, 0.2)})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Color,1\nLegs,2\n", "line 1.*did you mean 'Colour'"),
        ("Colour,0\n", "line 1: a cost must be above zero"),
        ("Colour,cheap\nLegs,2\n", "line 1: the cost 'cheap'"),
        ("Colour,1\nLegs,\n", "line 2: expected a test and its cost"),
        ("Colour,1\ncolour,2\n", "line 2.*twice"),
        ("test,cost\nColour,1,5\n", "line 2.*decimal comma"),
        ("Colour,1,5\nLegs,2\n", "line 1.*decimal comma"),
        ("Colour;1,500\n", "--decimal"),
        ("Colour;1.500\n", "--decimal"),
        ("Colour,5 min\nLegs,1 h\n", "different units"),
    ],
)
def test_bad_costs(tmp_path, text, message):
    (tmp_path / "costs").write_text(text)
    with pytest.raises(InputError, match=message):
        read(CLEAN, costs=tmp_path / "costs")


def test_a_column_stands_for_all_its_thresholds():
    text = "name,size,hat\na,1.5,Y\nb,2.5,N\nc,4,N\n"
    assert [q.cost for q in read(text, thresholds="size", costs={"size": 3}).queries] == [3, 1]  # paid once
    assert read(text, thresholds="size", without="size").query_names == ("hat",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"known": {"x1": 7}}, "the answers to that test are '0', '1'"),
        ({"known": {"x1": 1, "x2": 0}}, "no concept fits this answer and those before it"),
        ({"without": "y1"}, "without: unknown test"),
        ({"ignore": "x1"}, "ignore is for reading tables.* with without"),
    ],
)
def test_bad_narrowing(options, message):
    with pytest.raises(InputError, match=message):
        load("thresholds:n=3", **options)
