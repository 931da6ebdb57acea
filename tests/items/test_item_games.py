"""Stating a game on items, and every command on one whose queries are too many to list."""

import json
import pickle
import zipfile
from fractions import Fraction
from itertools import combinations, count

import pytest

import gicsolve
from gicsolve import Goal, InputError, Limits
from gicsolve._keys.suffixes import FORMATS

LARGE = "group-testing:n=60,d=1"


def spring_scale(n=40, **more):
    return gicsolve.from_items(n, combinations(range(1, n + 1), 1), lambda total: total, **more)


def test_a_query_is_built_from_its_name_as_the_list_has_it():
    odd_names = gicsolve.from_items(['a,"b"', "{c}", " v "], [{"{c}": 2}, {" v ": -1}], abs, roles=(2, 0, -1))
    for instance in (gicsolve.load("coins:n=5"), gicsolve.load("group-testing:n=5,d=2,pool=3"), odd_names):
        built = instance.asking_by_name(instance.query_names).queries
        assert len(set(instance.query_names)) == instance.game.query_count
        assert [(q.name, q.cost, q.answers) for q in built] == [(q.name, q.cost, q.answers) for q in instance.queries]


def test_the_first_query_may_have_its_items_and_pans_in_any_order():
    assert gicsolve.solve("coins:n=5", first="{5, 3} v {2, 1}").first == "{1,2} v {3,5}"
    assert gicsolve.play("group-testing:n=4,d=2", first="{3,1}").question == "{1,3}"


def test_a_lead_of_a_game_names_one_query():
    assert ";" not in gicsolve.render(gicsolve.solve("group-testing:n=6,d=2"), "key")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("{1,2} v {3}", "allows none"),
        ("{2} v {1}", "has it as '{1} v {2}'"),
        ("{1} v {1}", "twice"),
        ("{1} v {41}", "no item '41'"),
        ("x1", "is written {…} v {…}"),
    ],
)
def test_a_strategy_with_no_such_query_is_rejected(tmp_path, name, cause):
    (tmp_path / "mine").write_text(json.dumps({"root": 0, "nodes": [{"query": name, "answers": {}}]}))
    verdict = gicsolve.check("coins:n=40", tmp_path / "mine")
    assert verdict.status == "rejected" and cause in verdict.message


def test_the_file_holds_a_game_and_no_code(tmp_path):
    priced = spring_scale(cost=lambda counts: Fraction(9 + counts[1], 10), class_of=lambda concept: concept[0] % 7)
    named = gicsolve.from_items("ab", {"none": (), "both": ["a", "b"]}, bool, roles=(1, -1))
    for instance in (gicsolve.load("coins:n=40"), priced, named):
        gicsolve.export(instance, tmp_path / "game.json")
        assert gicsolve.load(tmp_path / "game.json") == instance == pickle.loads(pickle.dumps(instance))
    assert priced != spring_scale()


GAME = {"items": 2, "concepts": {"a": {"1": 1}, "b": {"2": 1}}, "queries": {"answers": {"no": [0], "yes": [1]}}}


def test_a_files_counts_follow_its_own_order_of_roles():
    queries = GAME["queries"] | {"roles": [0, 1], "costs": [{"counts": [0, 2], "cost": 5}, {"counts": [1, 1]}]}
    listed = gicsolve.load(GAME | {"queries": queries}).queries
    assert [(query.name, query.cost) for query in listed] == [("{1}", 1), ("{2}", 1), ("{1,2}", 5)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"items": 0}, "there are no items"),
        ({"items": 10**9}, "too large"),
        ({"points": ["x"]}, "has no key 'points'"),
        ({"concepts": {"a": {"3": 1}}}, "concept 'a': unknown item '3'"),
        ({"concepts": {"a": {"1": 0.5}}}, "expected a whole number"),
        ({"concepts": {"a": {"1": 1}, "b": {"1": 1, "2": 0}}}, "the same value"),
        ({"queries": {"answers": {"no": [0]}}}, "the sum 1 is in no answer"),
        ({"queries": {"answers": {"no": [0, 1], "yes": [1]}}}, "another answer too"),
        ({"queries": GAME["queries"] | {"roles": [1, 1]}}, "different numbers"),
        ({"queries": GAME["queries"] | {"costs": [{"counts": [1, 2]}]}}, "add up to 2"),
        ({"queries": GAME["queries"] | {"costs": [{"counts": [1, 1], "cost": 0}]}}, "above zero"),
    ],
)
def test_a_bad_file(change, cause):
    with pytest.raises(InputError, match=cause):
        gicsolve.load(GAME | change)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answer": lambda total: 1 // total}, r"answer\(0\) raised ZeroDivisionError"),
        ({"answer": lambda total: None}, r"answer\(0\) gave None"),
        ({"allowed": lambda counts: counts[2]}, r"allowed\({1: 1, 0: 2}\) raised KeyError: 2"),
        ({"allowed": lambda counts: None}, "gave None, and must give True or False"),
        ({"cost": lambda counts: counts[0]}, r"cost\({1: 3, 0: 0}\): a cost must be above zero"),
        ({"class_of": lambda concept: concept.kind}, "class_of.*raised AttributeError"),
        ({"concepts": ([1 // n] for n in (1, 0))}, "making the concepts raised ZeroDivisionError"),
        ({"concepts": [(0, 1, 0)]}, "concept 1: 0 is not among the items"),
        ({"concepts": [1, 2]}, "expected a set of items"),
        ({"concepts": [{1: 10**5, 2: 1}]}, "too large: a sum"),
        ({"items": 10**9}, "too large"),
        ({"items": 1000, "roles": range(5)}, "too large: 1,000 items can be counted"),
    ],
)
def test_a_failing_function_or_too_large_a_game(change, cause):
    with pytest.raises(InputError, match=cause):
        gicsolve.from_items(**{"items": 3, "concepts": [[1], [2]], "answer": bool} | change)


def test_too_many_concepts_are_refused_before_they_are_read(monkeypatch):
    monkeypatch.setattr("gicsolve._io.item_games.most_bytes", lambda: 2000 * 7500)
    with pytest.raises(InputError, match="2,048 of them do not fit"):
        gicsolve.from_items(100, combinations(range(100), 50), bool)  # there is no item 0


def test_a_generator_may_reuse_its_concept():
    def growing():
        concept = set()
        for item in (1, 2, 3):
            concept.add(item)
            yield concept

    assert gicsolve.from_items(3, growing(), bool, class_of=len).classes == ("1", "2", "3")


def test_endless_concepts_are_refused(monkeypatch):
    monkeypatch.setattr("gicsolve._io.item_games.MAX_ITEMS", 2000)
    with pytest.raises(InputError, match="too large"):
        gicsolve.from_items(3, ([1] for _ in count()), bool)


@pytest.mark.parametrize(
    ("line", "needer"),
    [
        *((f"{command} {{}}", command) for command in ("gic", "describe", "report", "verify")),
        ("measure vc {}", "measure"),
        ("learn halving {}", "learn"),
        ("solve {} --minimize size", "--minimize size"),
        ("solve {} --checkpoint saved", "--checkpoint"),
        ("solve {} --allow-ambiguous", "--allow-ambiguous"),
        ("solve {} --without x", "--without"),
        ("play {} --first x", "--first"),
    ],
)
def test_what_needs_the_list_is_refused_by_name(cli, tmp_path, monkeypatch, line, needer):
    monkeypatch.chdir(tmp_path)
    run = cli(*line.format(LARGE).split())
    assert run.status == 2 and f"{LARGE}: {needer} needs a list of its over 10^15 queries" in run.err


def test_a_changed_game_is_solved_as_changed():
    assert gicsolve.solve(gicsolve.load("group-testing:n=12,d=1", known={"{1,2}": 1})).value == 1
    assert gicsolve.solve("group-testing:n=12,d=1", goal=Goal(delta="1/2")).value == 1


def test_every_output_takes_the_strategy(cli, tmp_path):
    result = gicsolve.solve("coins:n=40")
    first = result.strategy.nodes[0].query
    assert "of over 10^15 queries" in str(result)
    for form in set(FORMATS) - {"docx"}:
        assert "40 light" in gicsolve.render(result, form), form
    gicsolve.render(result, "docx", output=tmp_path / "key.docx")
    assert b"40 light" in zipfile.ZipFile(tmp_path / "key.docx").read("word/document.xml")
    gicsolve.render(result, "json", output=tmp_path / "strategy.json")
    assert gicsolve.check("coins:n=40", tmp_path / "strategy.json", goal=Goal("concept")).upper_bound == 5
    (tmp_path / "seen.csv").write_text(f'name,"{first}"\nfirst,balanced\n')
    following = result.strategy.nodes[result.strategy.nodes[0].answers["balanced"]].query
    assert following in json.dumps(gicsolve.apply(tmp_path / "strategy.json", tmp_path / "seen.csv").to_json())


@pytest.mark.parametrize("rules", [{}, {"minimize": "average"}, {"errors": 1}, {"errors": 1, "repeat": True}])
def test_play_finds_the_target_despite_a_skip_an_undo_and_a_lie(rules):
    instance = spring_scale(32, cost=lambda counts: Fraction(3, 2) if counts[1] <= 20 else 2)
    session = gicsolve.play(instance, limits=Limits(threads=1), **rules)
    promised, skipped = session.remaining_cost, session.question
    assert promised == gicsolve.solve(instance, **rules).strategy.worst_cost
    session.skip()
    session.answer(0)
    session.undo()
    lies = rules.get("errors", 0)
    while session.question:
        assert session.question != skipped and session.optimal
        session.observe(int(("17" in session.question.strip("{}").split(",")) != (lies > 0)))
        lies -= 1
    assert session.candidates == ("{17}",) and session.spent <= promised


def test_a_sweep_needs_no_list(cli):
    assert cli("sweep", "coins:n=39..40", "-c", "cc", "--threads", "1").out.split()[-4:] == ["39", "4", "40", "5"]
