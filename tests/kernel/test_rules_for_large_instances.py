"""The rules for large instances, against the brute force, on instances where they are seen to fire."""

import random
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import product

import brute
import brute.games
import brute.measures
import pytest
from brute import GOALS, graphs, table
from helpers import EFFORT, goal_of, instance_of, prunes, seeds

import gicsolve
from gicsolve import Limits, _kernel
from gicsolve._gic import branching, identification
from gicsolve._measures import fixed_set, metric
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._solve.engines import run_engine
from gicsolve._solve.kernel_problem import native_state, open_search
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.search_options import SearchOptions

pytestmark = pytest.mark.skipif(not _kernel.is_built(), reason="no kernel was compiled")
EAGER = SearchOptions(polish=False, stats=True, without=("rationing",))


def partition(rng, size, answers):
    given = [rng.randrange(answers) for _ in range(size)]
    return [frozenset(h for h in range(size) if given[h] == answer) for answer in range(answers)]


def rich(rng, size, queries, answers, goal, costs=(1,)):
    """Only queries of many answers can be asked."""
    rows = list(product((0, 1), repeat=7))[:size]
    extra = [(rng.choice(costs), partition(rng, size, answers)) for _ in range(queries)]
    return table(rows, [rng.randrange(3) for _ in rows], goal, ["inf"] * 7, extra)


def two_classes(rng):
    points = rng.choice([7, 7, 70])
    rows = list(
        {tuple(rng.randrange(2) for _ in range(points)) for _ in range(rng.randint(8, 14 if points > 7 else 60))}
    )
    costs = [rng.choice([1, 1, 2, 3]) for _ in range(points)]
    return table(rows, [rng.randrange(2) for _ in rows], {"kind": "class"}, rng.choice([None, costs]))


@pytest.mark.kernel
@pytest.mark.threads
@pytest.mark.parametrize(
    ("technique", "make", "count"),
    [
        ("images", graphs, 120),
        ("two_classes", two_classes, 40),
        ("core_index", lambda rng: rich(rng, 60, 7, 3, {"kind": "class"}, (1, 1, 1, 2)), 25),
    ],
)
def test_the_worst_case_and_its_proof(tmp_path, technique, make, count):
    fired = Counter()
    for seed in seeds(count):
        case = make(random.Random(seed))
        problem, value = Problem.of(instance_of(case), goal_of(case)), brute.cost_complexity(case)
        off = ("symmetry", "compaction")
        if technique == "images":  # on so few concepts, these would leave it nothing to do
            off = ("stabilisers", "swaps", "counting", "last_query")
        options = replace(EAGER, without=("rationing", "oracle", *off))
        result = run_engine(problem, Clock(Limits(threads=1 + seed % 2)), "search", options)[0]
        solve_with_proof(problem, Clock(), tmp_path / "proof", replace(options, recording=True))
        assert result.value == gicsolve.check(problem.instance, tmp_path / "proof").value == value
        fired += prunes(result)
    assert fired[technique] > 20 * EFFORT


@pytest.mark.kernel
def test_images_keep_the_weights_of_an_average():
    fired = Counter()
    for seed in range(40):
        case = graphs(rng := random.Random(seed))
        weights = rng.choice(
            [[1] * len(case.rows), [1 + sum(row) for row in case.rows], [1 + row[0] for row in case.rows]]
        )
        game = brute.games.Game(case, {}, {}, [], weights)
        problem = Problem.of(instance_of(game), goal_of(case))
        options = replace(EAGER, objective=Objective("average"))
        result = run_engine(problem, Clock(), "search", options)[0]
        assert result.value == run_engine(problem, Clock(), "reference", replace(options, stats=False))[0].value
        fired += prunes(result)
    assert fired["images"] > 20


@pytest.mark.kernel
def test_kraft_counts_with_the_prices_of_answers():
    fired = Counter()
    for seed in range(60):
        rng = random.Random(seed)
        case = rich(rng, rng.randint(8, 20), 7, rng.choice([2, 3]), rng.choice([GOALS[0], GOALS[3]]))
        prices = {q: [rng.choice([0, 1, 2, 3, 9]) for _ in answers] for q, (_, answers) in enumerate(case.queries)}
        game = brute.games.Game(case, prices, {}, [])
        result = run_engine(Problem.of(instance_of(game), goal_of(case)), Clock(), "search", EAGER)[0]
        assert result.value == brute.games.worst_case(game)
        fired += prunes(result)
    assert fired["kraft"] > 20


def test_collisions_leave_the_best_move_and_its_proof(tmp_path):
    fired = Counter()
    for seed in range(60):
        rng = random.Random(seed)
        size = rng.randint(7, 12)
        case = rich(rng, size, 24, rng.choice([4, 7]), GOALS[0], rng.choice([(2,), (2, 3)]))
        wins = {
            q: [
                rng.choice([0, 1]) if answer == min(answers, key=lambda part: len(part) != 1) else cost
                for answer in answers
            ]
            for q, (cost, answers) in enumerate(case.queries)
            if seed % 3
        }
        problem = Problem.of(instance_of(brute.games.Game(case, wins, {}, [])), goal_of(case))
        options = replace(EAGER, objective=Objective("average", rng.choice([None, "best"])))
        result = solve_with_proof(problem, Clock(), tmp_path / "proof", replace(options, recording=True))
        plain = run_engine(problem, Clock(), "reference", replace(options, stats=False))[0]
        assert result.value == plain.value == gicsolve.check(problem.instance, tmp_path / "proof").value
        fired += prunes(result)
    assert fired["collisions"] > 20


@pytest.mark.kernel
def test_close_pairs_leave_the_one_query_that_parts_all():
    found, pairs = set(), 0
    for seed in range(6):
        case = rich(random.Random(seed), 35, 520, 60, {"kind": "class"})
        problem, finished = Problem.of(instance_of(case), goal_of(case)), case.finished()
        search = open_search(problem, Clock(), EAGER)
        exists = any(all(finished(part) for part in answers if len(part) > 1) for _, answers in case.queries)
        assert search.finishes(native_state(problem.game, problem.everything), 1, 10**12) == exists
        found, pairs = found | {exists}, pairs + search.stats["close_pairs"][1]
    assert pairs and found == {False, True}


def test_fixing_answers_one_by_one_gives_gic(monkeypatch):
    monkeypatch.setattr(identification, "ROUNDS_BEFORE_BRANCHING", 0)
    monkeypatch.setattr(identification, "BRANCHING_TURNS", 300)
    monkeypatch.setattr(branching, "LEAST_MEAN_ANSWERS", 0)
    proved = []

    def upper_bounds(search):
        for bound in branching.upper_bounds(search):
            proved.append(bound)
            assert bound is None or bound * search.problem.game.unit >= value
            yield bound

    monkeypatch.setattr(identification, "upper_bounds", upper_bounds)
    for seed in range(120):
        rng = random.Random(seed)
        case = rich(rng, rng.randint(8, 30), 5, 3, rng.choice(GOALS[::3]), rng.choice([(1,), (1, 2, 3), (2, 3, 9)]))
        case = case if seed % 3 else brute.random_case(rng)
        value = brute.identification_cost(case)
        assert gicsolve.gic(instance_of(case), goal=goal_of(case)).value == value
    assert sum(bound is not None for bound in proved) > 20


def test_a_fixed_set_by_orbits_alone(monkeypatch):
    """With no greedy start and no local search, a symmetry that prunes too much would lose the best set."""
    monkeypatch.setattr(fixed_set, "SearchOptions", partial(SearchOptions, without=("greedy_cover",)))
    for seed in range(60):
        case = graphs(rng := random.Random(seed)) if seed % 2 else brute.symmetric_case(random.Random(seed))
        size = rng.choice([6, 12, 99]) if seed % 2 else 99
        case.rows, case.classes = case.rows[:size], case.classes[:size]
        result = gicsolve.measure("fixed-set", instance_of(case), goal=goal_of(case))
        assert result.value == brute.measures.fixed_set(case)
    for dimensions, size in [(5, 4), (6, 5), (7, 6), (8, 6)]:
        corners = range(2**dimensions)
        cube = gicsolve.from_function(corners, corners, lambda a, b: (a ^ b).bit_count())
        assert gicsolve.measure("fixed-set", cube).value == size


def test_a_covering_that_is_handed_to_cpsat(monkeypatch):
    source = "random:concepts=40,points=10,density=0.5"
    alone = gicsolve.measure("covering", source, limits=Limits(memory_limit=500))
    monkeypatch.setattr(metric, "STEPS_BEFORE_CPSAT", 1)
    assert gicsolve.measure("covering", source).value == alone.value is not None


@pytest.mark.parametrize(
    ("measure", "source", "value"),
    [
        (gicsolve.solve, "selection:n=7,k=4", 10),
        (gicsolve.solve, "group-testing:n=14,d=3", 10),
        (gicsolve.gic, "mastermind:pegs=3,colours=9", 4),
    ],
)
def test_values_that_need_these_rules(measure, source, value):
    assert measure(source, limits=Limits(node_limit=200_000)).value == value
