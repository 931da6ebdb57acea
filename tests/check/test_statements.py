"""A result, its summary, its page and its proof state one question, and `check` vouches for no more than it saw."""

import json
import math
import random
from fractions import Fraction
from pathlib import Path

import pytest

import gicsolve
from gicsolve import Goal, Limits
from gicsolve._check.header import with_empty_proof
from gicsolve._model.limits import Clock
from gicsolve._model.result import unstarted_result

BOILER = {
    "format": "gicsolve/1",
    "concepts": ["pilot", "valve", "pump", "fuse"],
    "priors": {"pilot": 20, "valve": 3, "pump": 2, "fuse": 1},
    "queries": [
        {"type": "explicit", "name": "flame", "answers": {"out": ["pilot"], "lit": ["valve", "pump", "fuse"]}},
        {"type": "explicit", "name": "hum", "answers": {"yes": ["pilot", "valve"], "no": ["pump", "fuse"]}},
        {"type": "explicit", "name": "warm", "answers": {"yes": ["pump"], "no": ["pilot", "valve", "fuse"]}},
    ],
}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def verdict_on(source, result, **changes):
    """A change of None leaves the field out."""
    data = result.to_json() | changes
    Path("result.json").write_text(json.dumps({key: value for key, value in data.items() if value is not None}))
    return gicsolve.check(source, "result.json")


def facts_of(result):
    return {heading: text.strip() for heading, _, text in (line.partition(":") for line in str(result).splitlines())}


def test_the_summary_of_a_table_opens_with_its_question(cli):
    Path("berries.csv").write_text(
        "Berry,Shiny,Sweet,Round\nbilberry,no,yes,yes\nnightshade,no,yes,yes\nsloe,yes,no,yes\n"
    )
    result = gicsolve.solve("berries.csv")
    assert str(result).splitlines()[:6] == [
        "Candidates:      2, after merging those of the 3 that are identical",
        "Names:           bilberry, nightshade, sloe",
        "Goal:            name the candidate",
        "Asks:            1 of 3 tests: Shiny",
        "Not told apart:  1 group: bilberry = nightshade",
        "Cost complexity: 1 (proved)",
    ]
    assert cli("solve", "berries.csv").out.startswith(str(result))
    assert facts_of(result)["Steps"] == "1 in the key" and "oncept" not in str(result)
    assert "bilberry = nightshade" in gicsolve.render(result, "html")
    assert result.to_json()["merged"] == [["bilberry", "nightshade"]]
    assert verdict_on("berries.csv", result)
    assert not verdict_on("berries.csv", result, merged=[])


def test_the_summary_names_classes_tests_and_look_alikes():
    Path("t.csv").write_text("Name,Kind,Length\na,wasp,10.5\nb,bee,12.5\nc,bee,12.5\nd,fly,14.5\ne,moth,14.5\n")
    instance = gicsolve.load("t.csv", class_column="Kind", thresholds="Length")
    facts = facts_of(gicsolve.solve(instance, goal=Goal(allow_ambiguous=True)))
    assert facts["Goal"].endswith(": wasp, bee, fly, moth")
    assert (facts["Asks"], facts["Not told apart"]) == ("1 of 1 test: Length", "1 group: d or e")


def test_a_family_has_concepts_and_queries_and_open_bounds_have_decimals():
    result = gicsolve.solve("intervals:n=20", minimize="average", limits=Limits(node_limit=0))
    facts = facts_of(result)
    assert (facts["Concepts"], "queries" in facts["Asks"], facts["Names"][-5:]) == ("210", True, " more")
    for bound in (result.lower_bound, result.upper_bound):
        assert f"{round(float(bound), 2):g}" in facts["Least average cost"]


@pytest.mark.parametrize(
    "line", ["gic warmuth", "gic warmuth --pool-size 2", "measure vc warmuth", "measure teaching look-alikes"]
)
def test_print_gives_what_the_command_shows(cli, line):
    command, *arguments = line.replace(" --pool-size 2", "").split()
    result = getattr(gicsolve, command)(*arguments, **({"pool_size": 2} if "pool" in line else {}))
    assert str(result).splitlines()[:4] == cli(*line.split()).out.splitlines()[:4]


def test_a_forced_first_query_is_stated_everywhere():
    result = gicsolve.solve("thresholds:n=7", first="x1", proof="proof.jsonl")
    assert (result.value, result.to_json()["first"]) == (4, "x1")
    assert "x1, which is forced" in str(result) and "x1, which is forced" in gicsolve.render(result, "html")
    for verdict in (verdict_on("thresholds:n=7", result), gicsolve.check("thresholds:n=7", "proof.jsonl")):
        assert verdict.given == {"first": "x1"} and "'x1' asked first" in verdict.message
    assert "starts with another query" in verdict_on("thresholds:n=7", result, first="x4").message


@pytest.mark.parametrize("cap", [2, 3])
def test_a_proof_that_is_stopped_at_once_has_the_printed_bounds(cap):
    result = gicsolve.solve(BOILER, minimize="average", cap=cap, proof="proof.jsonl", limits=Limits(time_limit=0))
    verdict = gicsolve.check(BOILER, "proof.jsonl")
    assert (verdict.lower_bound, verdict.upper_bound) == (result.lower_bound, result.upper_bound)
    assert verdict.weighted and "under the priors" in verdict.message


def test_a_run_that_stops_before_it_has_its_problem_proves_what_it_prints():
    stopped = unstarted_result("size", gicsolve.load("thresholds:n=7"), None, Clock(), first="x1", cap=Fraction(5))
    result = with_empty_proof(stopped, "proof.jsonl")
    verdict = gicsolve.check("thresholds:n=7", "proof.jsonl")
    assert (verdict.lower_bound, verdict.upper_bound) == (result.lower_bound, result.upper_bound) == (0, math.inf)
    assert verdict.given == {"first": "x1", "cap": 5}
    Path("proof.jsonl").write_text(Path("proof.jsonl").read_text().replace('"lower_bound":"0"', '"lower_bound":"1"'))
    assert not gicsolve.check("thresholds:n=7", "proof.jsonl")


@pytest.mark.parametrize(
    ("point", "fault"),
    [
        (("1", "1/100"), "below the lower bound"),
        (("1", "2"), "above its worst cost"),
        (("3", "2"), "dominated"),
        (("2", "inf"), "above its worst cost"),
    ],
)
def test_a_front_must_fit_and_is_named_as_unverified(point, fault):
    result = gicsolve.solve(BOILER, front=True)
    verdict = verdict_on(BOILER, result)
    assert verdict.unchecked == ("lower_bound", "front") and "not verified: lower_bound, front" in verdict.message
    front = [dict(zip(("worst_cost", "average_cost"), point, strict=True)), result.to_json()["front"][-1]]
    assert fault in verdict_on(BOILER, result, front=front).message


def test_a_field_that_check_does_not_know_is_named():
    result = gicsolve.solve(BOILER, without_each=True, groups=True)
    verdict = verdict_on(BOILER, result, luck="high")
    assert verdict.unchecked == ("lower_bound", "ratio_learner_cost", "without_each", "luck")
    assert not verdict_on(BOILER, gicsolve.solve(BOILER, minimize="average"), total_cost="1")


def test_a_cap_that_cannot_be_met():
    by_counting = gicsolve.solve(BOILER, minimize="size", cap=1)
    assert verdict_on(BOILER, by_counting).value == math.inf
    source = "intervals:n=12,k=3"
    by_search = gicsolve.solve(source, minimize="size", cap=gicsolve.solve(source).value - 1, proof="proof.jsonl")
    verdict = verdict_on(source, by_search)
    assert (bool(verdict), verdict.value, verdict.unchecked) == (True, None, ("lower_bound",))
    assert gicsolve.check(source, "proof.jsonl").value == by_search.value == math.inf
    assert verdict_on(BOILER, by_counting, cap="2").value is None
    assert not verdict_on(BOILER, by_counting, cap=None)


def test_an_upper_bound_without_a_strategy_must_cover_asking_everything():
    result = gicsolve.solve("thresholds:n=3")
    bare = dict.fromkeys(("strategy", "costs", "average_cost", "value")) | {"status": "limit", "lower_bound": "0"}
    assert verdict_on("thresholds:n=3", result, **bare, upper_bound="3").upper_bound == 3
    assert not verdict_on("thresholds:n=3", result, **bare, upper_bound="2")
    assert not verdict_on("thresholds:n=3", result, **bare, upper_bound="99", errors=1, repeat=False)


def test_a_growth_function_is_checked_on_its_worst_pool():
    result = gicsolve.solve("intervals:n=5", pool_size=3)
    verdict = verdict_on("intervals:n=5", result)
    assert (verdict.given, verdict.value) == ({"pool_size": 3}, None)
    assert verdict.unchecked == ("lower_bound", "upper_bound", "pool")
    assert not verdict_on("intervals:n=5", result, pool_size=2)
    assert not verdict_on("intervals:n=5", result, lower_bound="9", upper_bound="9", value="9")


@pytest.mark.parametrize("limits", [Limits(node_limit=2000), Limits(time_limit=0.2)], ids=["nodes", "time"])
def test_check_obeys_its_limits_on_an_unsplittable_set_under_errors(limits):
    """Whether 30 concepts can all outlive 60 answers is a covering problem, and takes a long search."""
    rng = random.Random(5)
    instance = {"format": "gicsolve/1", "concepts": {f"h{h}": rng.choices((0, 1), k=60) for h in range(30)}}
    header = {"format": "gicsolve-proof/1", "quantity": "cost_complexity", "goal": Goal(delta="1/2").to_json()}
    header |= {"errors": 26, "repeat": False, "instance": "", "unit": "1"}
    conclusion = {"lower_bound": "inf", "upper_bound": "inf", "unsplittable": f"{2**30 - 1:x}"}
    Path("proof.jsonl").write_text(f"{json.dumps(header)}\n{json.dumps({'conclusion': conclusion})}\n")
    assert gicsolve.check(instance, "proof.jsonl", limits=limits).status == "limit"
