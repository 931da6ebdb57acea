"""The least average and the least size, with and without a cap, and the front."""

import heapq
import json
import math
import random
from dataclasses import replace
from fractions import Fraction

import brute
import brute.games
import pytest
from helpers import TECHNIQUES, examples, goal_of, instance_of, without_overlap
from hypothesis import given
from hypothesis import strategies as st

import gicsolve
from gicsolve import Limits
from gicsolve._learners.contest import Contest
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._solve.engines import run_engine
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.search_options import SearchOptions

GAMES = brute.games.games(brute.cases(most_concepts=7, most_points=5, most_extra=2))
LARGER = brute.games.games(
    brute.cases(most_concepts=22, most_points=7, most_extra=3)
    | brute.symmetric_cases().filter(lambda case: len(case.rows[0]) < 9)
).map(lambda game: replace(game, case=without_overlap(game.case)))
switches = st.sets(st.sampled_from(TECHNIQUES), max_size=3).map(lambda names: tuple(sorted(names)))
slacks = st.sampled_from([None, None, "best", 0, 1, Fraction(5, 2), -Fraction(1, 7)])
objectives = st.sampled_from(["average", "size"])
BRUTE = {"average": brute.games.least_average, "size": brute.games.least_size}


def pose(game, minimize, slack, pick=None):
    """The problem, its options, and the cap as a number. `slack` is what the cap leaves over the least worst case."""
    first = pick % len(game.case.queries) if pick is not None and game.case.queries else None
    least = brute.games.worst_case(game, first=first) if slack is not None else math.inf
    cap = least if slack in (None, "best") else max(least + slack, 0)
    objective = Objective(minimize, "best" if slack == "best" else None if cap == math.inf else Fraction(cap))
    return Problem.of(instance_of(game), goal_of(game.case)), SearchOptions(first, objective=objective), cap


@pytest.mark.kernel
@examples(300)
@given(GAMES, objectives, slacks, st.none() | st.integers(0, 9), switches)
def test_both_engines_against_the_brute_force(game, minimize, slack, pick, without):
    problem, options, cap = pose(game, minimize, slack, pick)
    value = BRUTE[minimize](game, cap, options.first)
    assert run_engine(problem, Clock(), "reference", options)[0].value == value
    assert run_engine(problem, Clock(), "search", replace(options, without=without))[0].value == value


@pytest.mark.kernel
@pytest.mark.threads
@examples(300)
@given(LARGER, objectives, slacks, st.none() | st.integers(0, 9), switches, st.booleans(), st.integers(1, 2))
def test_the_kernel_and_its_proof(tmp_path, game, minimize, slack, pick, without, rationed, threads):
    problem, options, _ = pose(game, minimize, slack, pick)
    value = run_engine(problem, Clock(), "reference", options)[0].value
    options = replace(options, recording=True, without=without + (() if rationed else ("rationing",)))
    result = solve_with_proof(problem, Clock(Limits(threads=threads)), tmp_path / "proof", options)
    verdict = gicsolve.check(problem.instance, tmp_path / "proof")
    assert verdict, verdict.message
    assert result.value == verdict.value == value


@given(GAMES, slacks)
def test_the_proof_of_a_size_under_overlap(tmp_path, game, slack):
    problem, options, cap = pose(game, "size", slack)
    result = solve_with_proof(problem, Clock(), tmp_path / "proof", replace(options, recording=True))
    assert gicsolve.check(problem.instance, tmp_path / "proof").value == brute.games.least_size(game, cap)
    (tmp_path / "result").write_text(json.dumps(result.to_json()))
    assert result.value == math.inf or gicsolve.check(problem.instance, tmp_path / "result").upper_bound == result.value


@examples(40)
@given(GAMES, objectives, slacks)
def test_bounds_are_honest_wherever_the_search_stops(game, minimize, slack):
    problem, options, cap = pose(game, minimize, slack)
    value = BRUTE[minimize](game, cap)
    for nodes in (0, 1, 2, 4, 8, 16, 40):
        for engine in ("search", "reference"):
            result = run_engine(problem, Clock(Limits(node_limit=nodes, threads=1)), engine, options)[0]
            assert result.lower_bound <= value <= result.upper_bound


@examples(60)
@given(GAMES)
def test_the_front(game):
    vectors = brute.games.charge_vectors(game)
    averages = {max(each): brute.games.least_average(game, max(each), vectors=vectors) for each in vectors}
    front = [pair for pair in sorted(averages.items()) if all(w >= pair[0] or a > pair[1] for w, a in averages.items())]
    result = gicsolve.solve(instance_of(game), goal=goal_of(game.case), front=True)
    assert [(point["worst_cost"], point["average_cost"]) for point in result.front] == front
    assert result.value == (front[-1][1] if front else math.inf)


@pytest.mark.filterwarnings("ignore:.*more digits")
@examples(40)
@given(LARGER, st.sampled_from([50, 90, 200]))
def test_priors_of_any_length(game, bits):
    game = replace(game, priors=[Fraction(2**bits + 3**h, 7) for h in range(len(game.case.rows))])
    problem, options, _ = pose(game, "average", None)
    result = run_engine(problem, Clock(), "search", options)[0]
    assert result.engine == "search"
    assert result.value == run_engine(problem, Clock(), "reference", options)[0].value


def weighted(source, weights):
    instance = gicsolve.load(source)
    return gicsolve.load(instance, priors=dict(zip(instance.concepts, weights, strict=True)))


def test_huffman_codes_on_hundreds_of_concepts():
    """Every subset cannot be listed. The code's own subsets are enough, and are hidden among others."""
    rng = random.Random(1)
    weights = [rng.randint(1, 1000) for _ in range(400)]
    heap, subsets, total = sorted((weight, [h]) for h, weight in enumerate(weights)), [], 0
    while len(heap) > 1:
        (x, one), (y, other) = heapq.heappop(heap), heapq.heappop(heap)
        heapq.heappush(heap, (x + y, one + other))
        subsets += [one, rng.sample(range(400), len(one) + 1)]
        total += x + y
    rng.shuffle(subsets)
    names = [f"h{h}" for h in range(400)]
    queries = [
        {
            "type": "explicit",
            "name": f"q{q}",
            "answers": {"in": [names[h] for h in inside], "out": [names[h] for h in {*range(400)} - {*inside}]},
        }
        for q, inside in enumerate(subsets)
    ]
    source = {"format": "gicsolve/1", "concepts": names, "queries": queries}
    assert gicsolve.solve(weighted(source, weights), minimize="average").total_cost == total


def test_optimal_alphabetic_trees_on_hundreds_of_concepts():
    rng = random.Random(2)
    weights = [rng.choice([0, 1, 5, 30, 200]) + rng.randrange(3) for _ in range(200)]
    best = {(i, i + 1): 0 for i in range(200)}
    for i, j in ((i, i + length) for length in range(2, 201) for i in range(201 - length)):
        best[i, j] = sum(weights[i:j]) + min(best[i, k] + best[k, j] for k in range(i + 1, j))
    result = gicsolve.solve(weighted("thresholds:n=199", weights), minimize="average")
    assert (result.status, result.total_cost) == ("optimal", best[0, 200])


def table_with_unknowns(seed, concepts, points):
    rng = random.Random(seed)
    rows = {f"h{h}": rng.choices([0, 1, None], [2, 2, 1], k=points) for h in range(concepts)}
    costs = {f"x{x + 1}": rng.choice([1, 1, 2, 5]) for x in range(points)}
    source = {"format": "gicsolve/1", "concepts": rows, "queries": [{"type": "membership", "cost": costs}]}
    return gicsolve.load(source, priors={name: rng.choice([1, 3, 50]) for name in rows})


@pytest.mark.parametrize("seed", range(4))
def test_with_overlap_a_dozen_concepts_are_settled_and_more_are_no_worse_than_greedy(seed):
    options = {"goal": gicsolve.Goal(allow_ambiguous=True), "minimize": "average"}
    assert gicsolve.solve(table_with_unknowns(seed, 12, 12), limits=Limits(node_limit=10**6), **options).value
    instance = table_with_unknowns(seed, 30, 14)
    contest = Contest(Problem.of(instance, options["goal"]), Clock())
    greedy = [contest.play(name, Clock()).strategy for name in ("ratio", "halving", "prior", "information")]
    for nodes, cap in ((0, None), (200, None), (5000, min(each.worst_cost for each in greedy))):
        result = gicsolve.solve(instance, limits=Limits(node_limit=nodes, threads=1), cap=cap, **options)
        assert result.upper_bound <= min(each.average_cost for each in greedy if each.worst_cost <= (cap or math.inf))
        assert result.strategy.worst_cost <= (cap or math.inf)


@examples(30)
@given(GAMES)
def test_a_learners_average_stands_beside_the_least(game):
    learning = gicsolve.learn("prior", instance_of(game), goal=goal_of(game.case))
    assert learning.least_average == brute.games.least_average(game)
