"""The rules for sizes, for totals under overlap and for other prices, against the brute force, where they fire."""

import math
import random
import struct
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import product

import brute.games
import pytest
from brute import GOALS, graphs, table
from brute.games import Game, random_game
from helpers import EFFORT, goal_of, instance_of, prunes, seeds

import gicsolve
from gicsolve import Limits, _kernel
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._solve.engines import run_engine
from gicsolve._solve.kernel_problem import open_search
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.search_options import SearchOptions

pytestmark = [
    pytest.mark.skipif(not _kernel.is_built(), reason="no kernel was compiled"),
    pytest.mark.kernel,
    pytest.mark.threads,
]


def overlapping(rng, size, queries, goal):
    """Each concept gives one answer to a query, and a quarter of them may give another as well."""
    extra = []
    for _ in range(queries):
        answers = [set() for _ in range(rng.choice([2, 2, 3, 4]))]
        for h in range(size):
            for answer in rng.choices(answers, k=rng.choice([1, 1, 1, 2])):
                answer.add(h)
        extra.append((rng.choice([1, 1, 2]), [frozenset(answer) for answer in answers]))
    rows = list(product((0, 1), repeat=5))[:size]
    return table(rows, [rng.randrange(3) for _ in rows], goal, ["inf"] * 5, extra)


def binary(rng, size, points, density, goal):
    rows = sorted({tuple(int(rng.random() < density) for _ in range(points)) for _ in range(size)})
    return table(rows, [rng.randrange(2) for _ in rows], goal)


def any_goal(rng):
    return rng.choice([*({**goal, "allow_ambiguous": True} for goal in GOALS[:3]), GOALS[3]])


def solve(game, options, threads=1, proof=None):
    """The value and what each technique has pruned. A proof must check, and give the same value."""
    problem, clock = Problem.of(instance_of(game), goal_of(game.case)), Clock(Limits(threads=threads))
    options = replace(options, polish=False, stats=True, recording=proof is not None)
    if proof is None:
        result = run_engine(problem, clock, "search", options)[0]
    else:
        result = solve_with_proof(problem, clock, proof, options)
        verdict = gicsolve.check(problem.instance, proof)
        assert verdict and verdict.value == result.value, verdict.message
    return result.value, prunes(result)


def options_for(rng, game, minimize, without):
    """Options with perhaps a first query and a tight cap, and that cap as a number."""
    first = rng.choice([None, None, rng.randrange(len(game.case.queries))])
    cap = math.inf
    if rng.random() < 0.4:
        cap = brute.games.worst_case(game, first=first) + rng.randrange(2)
    objective = Objective(minimize, None if cap == math.inf else Fraction(cap))
    return SearchOptions(first, objective=objective, without=without), cap


def test_cores_give_the_least_size_and_its_proof(tmp_path):
    fired = Counter()
    for seed in seeds(60):
        rng = random.Random(seed)
        if seed % 6 == 0:
            case = graphs(rng)
        elif seed % 6 == 1:
            case = binary(rng, 24, 6, 0.4, GOALS[1])
        else:
            case = overlapping(rng, rng.randint(9, 16), 6, any_goal(rng))
        game = random_game(case, rng, ["answer"] if seed % 5 else ["target", "setup"])
        options, cap = options_for(rng, game, "size", rng.choice([(), ("rationing", "rollouts")]))
        value, pruned = solve(game, options, 1 + seed % 2, tmp_path / "proof")
        assert value == brute.games.least_size(game, cap, options.first), seed
        fired += pruned
    assert fired["size_cores"] > 500 * EFFORT and fired["rollouts"] > 20 * EFFORT


@pytest.mark.parametrize("seed", range(3))
def test_cores_agree_with_the_search_without_them_past_one_word(tmp_path, seed):
    game = Game(binary(random.Random(seed), 90, 9, 0.45, GOALS[1]), {}, {}, [])
    options = SearchOptions(objective=Objective("size"))
    value, pruned = solve(game, replace(options, without=("rationing",)), threads=2)
    assert value == solve(game, replace(options, without=("size_cores", "rollouts")))[0]
    assert pruned["size_cores"] > 1000


def test_rivals_never_bound_a_total_too_high():
    fired = Counter()
    for seed in seeds(120):
        rng = random.Random(seed)
        game = random_game(overlapping(rng, rng.randint(6, 9), 5, any_goal(rng)), rng)
        options, cap = options_for(rng, game, "average", rng.choice([(), ("rationing", "rollouts")]))
        value, pruned = solve(game, options, 1 + seed % 2)
        assert value == brute.games.least_average(game, cap, options.first), seed
        fired += pruned
    assert min(fired["rivals"], fired["confirmation"], fired["rollouts"]) > 50 * EFFORT


@pytest.mark.parametrize("seed", range(6))
def test_rivals_agree_with_the_search_without_them(seed):
    game = Game(overlapping(random.Random(seed), 12, 8, {"kind": "concept", "allow_ambiguous": True}), {}, {}, [])
    options = SearchOptions(objective=Objective("average"))
    assert solve(game, options)[0] == solve(game, replace(options, without=("rivals", "rollouts")))[0]


def test_certificates_are_put_in_order_with_setups(tmp_path):
    compared = 0
    for seed in seeds(60):
        rng = random.Random(seed)
        case = binary(rng, 16, 7, 0.25, GOALS[0])
        setups = [(rng.randint(1, 2), set(rng.sample(range(7), 3))) for _ in range(2)]
        game = Game(case, {}, {}, setups)
        value, pruned = solve(game, SearchOptions(without=("rationing",)), 1 + seed % 2, tmp_path / "proof")
        if pruned["ordering"]:  # the brute force is slow, so it is kept for these
            assert value == brute.games.worst_case(game), seed
            compared += 1
    assert compared >= 3 * EFFORT


@pytest.mark.parametrize("without", ["rationing", "oracle"])
def test_the_bounds_at_the_survivors_own_prices(without):
    """Without the oracle, only the count by debts is left."""
    fired = Counter()
    for seed in seeds(60):
        rng = random.Random(seed)
        case = overlapping(rng, 10, 5, any_goal(rng)) if seed % 2 else binary(rng, 12, 6, 0.3, rng.choice(GOALS))
        game = random_game(case, rng, ["answer", "setup"])
        for query in set(range(len(case.queries))) - set(game.by_answer):
            game.by_target[query] = [rng.randint(1, 4) for _ in case.rows]
        value, pruned = solve(game, SearchOptions(without=(without,)), 1 + seed // 2 % 2)
        assert value == brute.games.worst_case(game), seed
        fired += pruned
    assert fired["own_prices"] > 30 * EFFORT


def test_a_side_search_of_the_oracle_bound_may_compact():
    """It has none of the problem's symmetries, and must not be given them when it starts again at depth 0."""
    rng = random.Random(1)
    rows = {tuple(int(rng.random() < 0.04) for _ in range(45)) for _ in range(150)}
    answers = [set() for _ in range(7)]
    for h in range(len(rows)):
        rng.choices(answers, [0.5**a for a in range(7)])[0].add(h)
    case = table(sorted(rows), [0] * len(rows), GOALS[0], None, [(1, [frozenset(answer) for answer in answers])])
    game = Game(case, {}, {}, [])
    assert solve(game, SearchOptions())[0] == solve(game, SearchOptions(without=("compaction",)))[0]


def with_later_queries(records, shift):
    """Saved records of the worst case, in which each query is the one so many places later."""
    records, start = bytearray(records), 0
    while start < len(records):
        key_and_type, body_words = struct.unpack_from("<II", records, start + 8)
        entry = start + 16 + 8 * (key_and_type >> 2)
        (query,) = struct.unpack_from("<i", records, entry + 16)
        if 0 <= query < shift:
            struct.pack_into("<i", records, entry + 16, query + shift)
        start = entry + 8 * body_words
    return bytes(records)


def test_a_beam_keeps_its_cap_by_any_of_the_queries_that_split_alike():
    """Each point has a twin. A thread that has put off the first stores the second, as this memo always does."""
    rng = random.Random(0)
    rows = {tuple(int(rng.random() < 0.4) for _ in range(40)) for _ in range(rng.choice([30, 56]))}
    concepts = {f"h{h}": list(row) * 2 for h, row in enumerate(sorted(rows))}
    problem = Problem.of(gicsolve.load({"format": "gicsolve/1", "concepts": concepts}))
    arguments = problem, Clock(Limits(threads=1)), SearchOptions(without=("rationing",))
    first, second = open_search(*arguments), open_search(*arguments)
    first.start(math.inf, lambda *_: True)
    first.minimise(math.inf, -1, lambda *_: True)
    first.save(False, lambda records: second.load(with_later_queries(records, 40)))

    steep_weights = b"".join(_kernel.as_words(int(1.6 ** rng.randrange(40)), 128) for _ in rows)
    second.aim(False, steep_weights, first.worst_cost)
    second.polish(math.inf, lambda *_: True)
    assert second.worst_cost == first.worst_cost
