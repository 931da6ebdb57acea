"""Once a limit is met, no long step starts, and what is left out costs no honesty."""

import json
import threading
from fractions import Fraction
from unittest.mock import Mock

import brute
import numpy as np
import pytest
from helpers import examples, goal_of, instance_of, needs_kernel
from hypothesis import given

import gicsolve
from gicsolve import Goal, Limits
from gicsolve._gic import identification
from gicsolve._measures.splitting import index as splitting
from gicsolve._model.instance import label_table
from gicsolve._model.limits import Clock, Stopped
from gicsolve._model.problem import Problem
from gicsolve._model.result import unstarted_result
from gicsolve._solve.engines import run_engine
from gicsolve._solve.incumbent import replay_in_time
from gicsolve._solve.search_options import SearchOptions

NO_TIME = Limits(time_limit=0)


@pytest.fixture
def no_grace(monkeypatch):
    monkeypatch.setattr("gicsolve._model.limits.GRACE_SECONDS", 0)


@pytest.mark.filterwarnings("ignore:the proof was cut short")
def test_no_strategy_is_made_after_the_limit(no_grace, monkeypatch, tmp_path):
    for module in ("_gic.identification", "_learners.contest", "_gic.proof"):
        for name in ("ratio_learner", "cost_complexity"):
            monkeypatch.setattr(f"gicsolve.{module}.{name}", None)
    source, proof = "intervals:n=14", tmp_path / "proof.jsonl"
    result = gicsolve.gic(source, proof=proof, limits=NO_TIME)
    assert (result.lower_bound, result.upper_bound) == (0, 14) and gicsolve.check(source, proof)
    assert {each.status for each in gicsolve.learn("all", source, limits=NO_TIME).learners} == {"limit"}


def test_a_replay_gives_way(no_grace, monkeypatch):
    problem, stop = Problem.of(gicsolve.load("cube:n=3")), threading.Event()
    clock = Clock(Limits(stop=stop))
    plan = identification.ratio_learner(problem, clock).plan
    assert replay_in_time(problem, plan, clock).worst_cost == 3
    stop.set()
    assert replay_in_time(problem, plan, clock) is None


@pytest.mark.parametrize("learner", ["ratio", "halving", "spy", "splitting", "mellow", "optimal"])
def test_learners_stay_honest_without_their_strategies(no_grace, learner):
    whole = gicsolve.learn(learner, "intervals:n=5,k=2")
    for nodes in (0, 1, 10, 30, 100):
        part = gicsolve.learn(learner, "intervals:n=5,k=2", limits=Limits(node_limit=nodes, threads=1))
        assert part.lower_bound <= whole.value <= part.upper_bound
        assert part.optimum_bounds[0] <= whole.optimum <= part.optimum_bounds[1] <= part.upper_bound


def test_a_stopped_splitting_index_names_no_long_list_of_edges(monkeypatch):
    monkeypatch.setattr(splitting, "MOST_EDGES_AT_A_LIMIT", 5)
    for nodes in (3, 21):  # among the concepts' edges, and just after them
        result = gicsolve.measure("splitting", "intervals:n=6", radius="1/4", limits=Limits(node_limit=nodes))
        assert (result.lower_bound, result.upper_bound) == (Fraction(1, 4), 1) and "edges" not in result.witness


def test_a_stopped_covering_counts_its_balls():
    assert gicsolve.measure("covering", "cube:n=6", radius="1/6", limits=Limits(node_limit=0)).lower_bound == 10


def test_later_worlds_are_left_out_at_a_limit():
    options = {"targets": ["t8", "t12", "t9"], "flip": "2/5", "epsilon": "1/1000", "delta": "1/20"}
    result = gicsolve.world_bound("thresholds:n=20", limits=NO_TIME, **options)
    assert (result.status, len(result.worlds), result.active) == ("limit", 2, 0)


def test_a_large_table_is_not_built_after_the_limit(no_grace):
    result = gicsolve.solve("singletons:n=2100", limits=NO_TIME)
    assert (result.lower_bound, result.strategy, result.stopped_by) == (12, None, "time")


@pytest.mark.filterwarnings("ignore:memory_limit")
@pytest.mark.parametrize("goal", [Goal(), Goal(delta="1/10")])
def test_a_search_that_cannot_start_proves_the_counting_bound(goal, tmp_path):
    source, proof = "random:concepts=2000,points=2000", tmp_path / "proof.jsonl"
    result = gicsolve.solve(source, goal=goal, proof=proof, limits=Limits(memory_limit=1))
    assert result.stopped_by == "memory" and result.lower_bound == (4 if goal.delta else 11)
    assert gicsolve.check(source, proof).lower_bound == result.lower_bound


@examples(60)
@given(brute.cases())
def test_the_bound_of_a_run_that_never_started_holds_under_every_goal(case):
    result = unstarted_result("cost_complexity", instance_of(case), goal_of(case), Clock())
    assert result.lower_bound <= brute.cost_complexity(case)


@pytest.mark.filterwarnings("ignore:memory_limit")
def test_a_radius_goal_has_a_bound_before_its_distances():
    result = gicsolve.solve("thresholds:n=4095", goal=Goal(radius="1/20"), limits=Limits(memory_limit=1))
    assert (result.lower_bound, result.stopped_by) == (5, "memory")


@pytest.mark.parametrize(
    ("function", "options"),
    [(gicsolve.gic, {}), (gicsolve.solve, {"front": True}), (gicsolve.solve, {"front": True, "minimize": "error"})],
)
def test_a_run_that_never_started_still_draws_its_plot(function, options, monkeypatch, tmp_path):
    pytest.importorskip("matplotlib")
    monkeypatch.setattr(Problem, "of", Mock(side_effect=Stopped))
    result = function("cube:n=2", plot=tmp_path / "plot.svg", **options)
    assert result.status == "limit" and (tmp_path / "plot.svg").stat().st_size


def test_a_deep_strategy_keeps_each_concept_once():
    strategy = gicsolve.solve("singletons:n=200").strategy
    assert len({id(left.base) for left in strategy._left}) == 1
    for node, left in zip(strategy.nodes, strategy._left, strict=True):
        below = [h for child in node.answers.values() for h in strategy._left[child]]
        assert sorted(left) == sorted(below or [int(name[1:]) - 1 for name in node.concepts])


def test_a_check_gives_way_where_few_steps_lead_to_very_many_sets(tmp_path):
    names, key = [f"c{h}" for h in range(40)], tmp_path / "key.json"
    drops = ({side: names[:h] + names[h + 1 :] for side, h in (("a", q), ("b", q + 1))} for q in range(0, 40, 2))
    answers = [*drops, {name: [name] for name in names}]
    queries = [{"type": "explicit", "name": f"q{q}", "answers": each} for q, each in enumerate(answers)]
    nodes = [{"query": f"q{q}", "answers": dict.fromkeys(each, q + 1)} for q, each in enumerate(answers)]
    key.write_text(json.dumps({"root": 0, "nodes": [*nodes, {}]}))
    instance = {"format": "gicsolve/1", "concepts": names, "queries": queries}
    for limit, limits in {"memory": Limits(memory_limit=1), "time": NO_TIME}.items():
        verdict = gicsolve.check(instance, key, limits=limits)
        assert not verdict and verdict.stopped_by == limit


@needs_kernel
def test_the_oracle_bound_is_skipped_where_its_memory_is_not_to_spare():
    def ticks(megabytes):
        limits = Limits(memory_limit=megabytes, node_limit=50, threads=1)
        options = SearchOptions(polish=False, stats=True, without=("rationing",))
        result = run_engine(problem, Clock(limits), "search", options)[0]
        return result.stats.get("oracle", {"ticks": 0})["ticks"]

    problem = Problem.of(gicsolve.load("random:concepts=20000,points=300,density=0.1"))
    assert ticks(6) < ticks(1024)


@needs_kernel
def test_a_beam_that_gives_up_a_hard_question_takes_no_answer_from_it():
    prices = np.random.RandomState(2).randint(1, 10, size=50).tolist()
    rows = label_table(gicsolve.load("random:concepts=400,points=50,density=0.5,seed=1")).astype(int)
    concepts = {f"h{h}": row for h, row in enumerate(rows.tolist())}
    queries = [{"type": "membership", "cost": {f"x{x}": price for x, price in enumerate(prices, 1)}}]
    instance = gicsolve.load({"format": "gicsolve/1", "concepts": concepts, "queries": queries})
    plain = run_engine(Problem.of(instance), Clock(), "search", SearchOptions(polish=False))[0]
    polished = gicsolve.solve(instance)
    assert polished.value == plain.value and polished.average_cost < plain.average_cost
