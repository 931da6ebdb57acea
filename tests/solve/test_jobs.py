"""The options of `solve` and its jobs, and what a run hands over when it cannot hand over an optimum."""

import inspect
import json
import math
import subprocess
import threading

import brute
import brute.games
import pytest
from helpers import examples, goal_of, instance_of, needs_kernel
from hypothesis import given
from hypothesis import strategies as st

import gicsolve
from gicsolve import Limits, UnsupportedError
from gicsolve._cli.commands.solve import command
from gicsolve._model.bounds import exhaustive_bound
from gicsolve._model.limits import Clock
from gicsolve._model.options import declared_options
from gicsolve._model.problem import Problem
from gicsolve._solve import api, in_kernel, incumbent
from gicsolve._solve.options import SolveOptions

SMALL = brute.games.games(brute.cases(most_concepts=4, most_points=6, most_extra=3), kinds=("answer", "setup"))
ERRORS = st.sampled_from([(0, False), (1, False), (1, True), (2, True)])
VAGUE = "name,wings,legs\nbee,yes,6\nwasp,yes,6|8\nant,no,6\nspider,no,8\n"


def test_an_option_is_a_keyword_a_flag_and_a_line_of_help():
    flags = {parameter.name for parameter in command.params}
    for keyword, declared in declared_options(SolveOptions).items():
        assert inspect.signature(gicsolve.solve).parameters[keyword].default == declared.default
        assert f"\n    {keyword}" in gicsolve.solve.__doc__
        assert keyword in flags or not declared.about.has_flag


def test_every_option_has_a_job_and_every_job_lists_only_options():
    settings = {"node_limit"}
    for keyword, declared in declared_options(SolveOptions).items():
        choices = [f"{keyword}={choice}" for choice in declared.about.choices if choice != declared.default]
        settings.update(choices or [keyword])
    listed = {setting for job in api.JOBS for setting in (*job.accepts, job.asked_by)}
    assert listed - {None} == settings - {"goal", "limits"}


def test_a_new_option_is_refused_by_name():
    for others in ([], ["front"], ["minimize=average"]):
        with pytest.raises(UnsupportedError, match="colour"):
            api.choose_job([*others, "colour"])
    with pytest.raises(TypeError, match="colour"):
        gicsolve.solve("warmuth", colour=2)


@pytest.mark.parametrize(("keyword", "call"), [("time_limit", "Limits"), ("delta", "Goal"), ("costs", "load")])
def test_a_keyword_of_another_call_is_sent_there(keyword, call):
    with pytest.raises(TypeError, match=rf"{call}\(.*{keyword}="):
        gicsolve.solve("warmuth", **{keyword: 1})


@examples(150)
@given(SMALL, ERRORS, st.integers(0, 12))
def test_asking_everything_bounds_the_cost_wherever_that_is_finite(game, errors, pick):
    first = pick if pick < len(game.case.queries) else None
    problem = Problem.of(instance_of(game), goal_of(game.case)).with_errors(*errors)
    value, bound = brute.games.worst_case(game, *errors, first), exhaustive_bound(problem, Clock(), first)
    assert value <= bound
    assert problem.rule.survivors > 1 or (bound == math.inf) == (value == math.inf)


@examples(60)
@given(SMALL, ERRORS)
def test_a_partial_key_parts_all_that_can_be_parted(game, errors):
    instance, goal = instance_of(game), gicsolve.Goal("concept")
    result = gicsolve.solve(instance, goal=goal, partial=True, errors=errors[0], repeat=errors[1])
    assert (result.partial is not None) == (result.value == math.inf)
    for leaf in result.partial.nodes if result.partial else ():
        survivors = {int(name[1:]) for name in leaf.concepts}
        for g, h in ((g, h) for g in survivors for h in survivors if g < h):
            parters = sum(not any({g, h} <= answer for answer in answers) for _, answers in game.case.queries)
            assert leaf.unfinished and parters < (1 if errors[1] else 2 * errors[0] + 1)


def test_an_infinite_cost_still_writes_its_key(cli, tmp_path):
    (table := tmp_path / "t.csv").write_text(VAGUE)
    run = cli("solve", table, "-o", tmp_path / "key.json")
    ends = [node for node in json.loads((tmp_path / "key.json").read_text())["nodes"] if node.get("unfinished")]
    assert run.status == 0 and [end["concepts"] for end in ends] == [["bee", "wasp"]]


def test_a_file_that_has_no_strategy_to_hold_is_a_failure(cli, tmp_path):
    run = cli("solve", "cube:n=3", "--minimize", "average", "--cap", 1, "-o", tmp_path / "key.html")
    assert run.status == 2 and "key.html: there is no strategy to write" in run.err and "inf" in run.out


def test_files_are_written_although_nobody_reads_the_output(start, tmp_path):
    files = [tmp_path / "key.json", tmp_path / "key.html"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = start("gicsolve", "solve", "warmuth", "-o", files[0], "-o", files[1], **pipes)
    process.stdout.close()
    assert process.wait(60) == 141 and all(file.stat().st_size for file in files)


def test_a_stopped_run_under_many_errors_keeps_its_strategy():
    limits = Limits(node_limit=100, threads=1)
    result = gicsolve.solve("random:concepts=12,points=20,seed=1", errors=4, repeat=True, limits=limits)
    assert result.status == "limit" and result.upper_bound == result.strategy.worst_cost


@pytest.mark.filterwarnings("ignore:.*slow engine")
def test_an_interrupt_waits_for_a_strategy_that_has_been_found(monkeypatch):
    monkeypatch.setattr("gicsolve._model.limits.GRACE_SECONDS", 0)
    monkeypatch.setattr(incumbent, "SMALL_PLAN_STEPS", 0)
    stop = threading.Event()
    limits = Limits(stop=stop, progress=lambda *_: stop.set())
    result = gicsolve.solve("random:concepts=300,points=150,density=1/20", limits=limits)
    assert result.status == "interrupted" and result.upper_bound == result.strategy.worst_cost


@needs_kernel
@pytest.mark.parametrize("minimize", ["worst", "average"])
def test_a_search_with_a_large_plan_pauses_to_check_it(minimize, monkeypatch):
    source, limits = "intervals:n=12,k=4", Limits(time_limit=1000)
    value = gicsolve.solve(source, minimize=minimize).value
    monkeypatch.setattr(in_kernel, "SMALL_PLAN_STEPS", 0)
    monkeypatch.setattr(incumbent, "FIRST_SHARE", 0)
    assert gicsolve.solve(source, minimize=minimize, limits=limits).value == value
    monkeypatch.setattr("gicsolve._solve.engines.replay_in_time", lambda *_: None)  # no time is left for the final plan
    result = gicsolve.solve(source, minimize=minimize, limits=limits)
    assert result.strategy and result.lower_bound == value <= result.upper_bound < math.inf


def test_a_proof_has_the_upper_bound_of_a_key_that_was_grown_late(tmp_path):
    source, proof = "intervals:n=6", tmp_path / "proof"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gicsolve._solve.engines.replay_in_time", lambda *_: None)
        result = gicsolve.solve(source, proof=proof, limits=Limits(node_limit=0))
    assert gicsolve.check(source, proof).upper_bound == result.upper_bound == result.strategy.worst_cost


def test_a_run_with_no_strategy_in_time_still_has_an_upper_bound(monkeypatch, tmp_path):
    monkeypatch.setattr("gicsolve._solve.engines.replay_in_time", lambda *_: None)
    source, proof = "cube:n=3", tmp_path / "proof"
    result = gicsolve.solve(source, errors=2, repeat=True, proof=proof, limits=Limits(node_limit=0))
    assert (result.strategy, result.upper_bound) == (None, 3 * 5)
    assert gicsolve.check(source, proof).upper_bound == 15


def test_an_infinite_cost_under_many_errors_is_checked_at_once(tmp_path):
    source, proof = "random:concepts=12,points=30,seed=1", tmp_path / "proof"
    result = gicsolve.solve(source, goal=gicsolve.Goal(delta="1/2"), errors=20, proof=proof)
    assert result.value == gicsolve.check(source, proof).value == math.inf


def test_a_short_key_that_cannot_be_grown_is_not_passed_over_in_silence(monkeypatch):
    monkeypatch.setattr("gicsolve._solve.key_grower.MOST_CELLS", 0)
    with pytest.warns(RuntimeWarning, match="no key is within steps=2: .* limit on its size"):
        assert gicsolve.solve("cube:n=3", steps=2).value == 7
