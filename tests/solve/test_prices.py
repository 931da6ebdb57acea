"""The worst case under prices by answer, prices by target and set-ups, and with wrong answers."""

import math

import brute
import brute.games
import pytest
from helpers import TECHNIQUES, examples, goal_of, instance_of
from hypothesis import given
from hypothesis import strategies as st

import gicsolve
from gicsolve import Limits
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._model.replay import replay
from gicsolve._solve.engines import ratio_learner, run_engine
from gicsolve._solve.greedy import greedy_in_python
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.search_options import SearchOptions

pytestmark = pytest.mark.filterwarnings("ignore:.*slow engine")
GAMES = brute.games.games(
    brute.cases(most_concepts=12, most_points=6) | brute.symmetric_cases().filter(lambda case: len(case.rows[0]) < 7)
)
SMALL = brute.games.games(brute.cases(most_concepts=4, most_points=8, most_extra=3), kinds=("answer", "setup"))
switches = st.sets(st.sampled_from(TECHNIQUES), max_size=4).map(lambda names: tuple(sorted(names)))


def problem_of(game, errors=0, repeat=False):
    return Problem.of(instance_of(game), goal_of(game.case)).with_errors(errors, repeat)


def proved(problem, path, threads=1, **options):
    """The value, once its proof has been checked."""
    result = solve_with_proof(problem, Clock(Limits(threads=threads)), path, SearchOptions(recording=True, **options))
    verdict = gicsolve.check(problem.instance, path)
    assert verdict and verdict.value == result.value, verdict.message
    return result.value


@given(GAMES)
def test_the_reference_engine(game):
    assert run_engine(problem_of(game), Clock(), "reference", SearchOptions())[0].value == brute.games.worst_case(game)


@pytest.mark.kernel
@pytest.mark.threads
@examples(300)
@given(GAMES, switches, st.booleans(), st.integers(1, 2))
def test_the_kernel_and_its_proof(tmp_path, game, without, rationed, threads):
    without += () if rationed else ("rationing",)
    problem, value = problem_of(game), brute.games.worst_case(game)
    assert proved(problem, tmp_path / "proof", threads, without=without) == value
    assert run_engine(problem, Clock(), "search", SearchOptions(polish=False, without=without))[0].value == value


@given(GAMES, st.integers(0, 99))
def test_a_forced_first_query(tmp_path, game, pick):
    if queries := game.case.queries:
        first = pick % len(queries)
        assert proved(problem_of(game), tmp_path / "proof", first=first) == brute.games.worst_case(game, first=first)


@given(GAMES, st.sampled_from([(0, False), (0, False), (1, True)]))
def test_kernel_and_python_run_the_same_ratio_learner(game, errors):
    problem = problem_of(game, *errors) if len(game.case.rows) < 7 and not game.by_target else problem_of(game)
    ours, theirs = ratio_learner(problem, Clock()), greedy_in_python(problem, Clock())
    assert bool(ours.unsplittable) == bool(theirs.unsplittable)
    assert ours.unsplittable or replay(problem, ours.plan) == replay(problem, theirs.plan)


@pytest.mark.kernel
@examples(120)
@given(SMALL, st.sampled_from([1, 1, 2]), st.booleans(), switches, st.booleans())
def test_wrong_answers(tmp_path, game, errors, repeat, without, rationed):
    value, problem = brute.games.worst_case(game, errors, repeat), problem_of(game, errors, repeat)
    assert proved(problem, tmp_path / "proof", without=without + (() if rationed else ("rationing",))) == value
    assert run_engine(problem, Clock(), "reference", SearchOptions())[0].value == value


@examples(30)
@given(GAMES)
def test_bounds_are_honest_wherever_the_search_stops(game):
    value = brute.games.worst_case(game)
    for nodes in range(0, 12, 2):
        result = run_engine(problem_of(game), Clock(Limits(node_limit=nodes, threads=1)), "search", SearchOptions())[0]
        assert result.lower_bound <= value <= result.upper_bound
        assert value == math.inf or result.strategy.worst_cost == result.upper_bound
