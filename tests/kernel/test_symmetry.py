"""Handed-down symmetries, swaps, patterns and the short cuts for small sets, where they are seen to fire."""

import json
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import inf

import brute
import brute.games
import pytest
from brute import GOALS, graphs, table
from helpers import EFFORT, goal_of, instance_of, prunes, seeds

import gicsolve
from gicsolve import Limits, _kernel
from gicsolve._check import cost
from gicsolve._gic import branching, identification
from gicsolve._measures import randomized
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._solve.engines import ratio_learner, run_engine
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.search_options import SearchOptions

pytestmark = pytest.mark.skipif(not _kernel.is_built(), reason="no kernel was compiled")
EAGER = SearchOptions(polish=False, stats=True, without=("rationing", "oracle"))
AVERAGE = replace(EAGER, objective=Objective("average"))


def least_total(game):
    """From the definition, where answers do not overlap and have whole prices."""
    finished, weights = game.case.finished(), game.priors or [1] * len(game.everyone)

    queries = [
        [(answer, int(game.charge(query, a, None, ()))) for a, answer in enumerate(answers)]
        for query, (price, answers) in enumerate(game.case.queries)
        if price != "inf"
    ]
    weight = cache(lambda alive: sum(weights[h] for h in alive))

    @cache
    def total(alive):
        if not alive or finished(alive):
            return 0
        splits = {tuple((alive & answer, price) for answer, price in answers) for answers in queries}
        useful = [split for split in splits if all(part != alive for part, _ in split)]
        return min((sum(price * weight(part) + total(part) for part, price in split) for split in useful), default=inf)

    return total(game.everyone) / Fraction(sum(weights))


def faults(rng):
    """Modules of a few faults, most with a test of their own, and some tests on whole modules."""
    modules = [module for module in range(rng.randint(2, 3)) for _ in range(rng.randint(2, 3))]
    groups = [rng.sample(range(3), rng.randint(1, 2)) for _ in range(2)]
    rows = [
        (*(int(h == own) for own in range(len(modules))), *(int(module in group) for group in groups))
        for h, module in enumerate(modules)
    ]
    costs = rng.choice([None, [rng.choice([1, 1, 1, 2]) for _ in rows[0]]])
    return table(rows, [rng.choice([h, h, module]) for h, module in enumerate(modules)], rng.choice(GOALS), costs)


def guessing(rng):
    """Codes of two or three pegs. A guess is told its hits, and a win costs less."""
    pegs, colours = rng.choice([(2, 3), (2, 4), (3, 2)])
    codes = list(product(range(colours), repeat=pegs))
    guesses = [
        (
            2,
            [
                frozenset(h for h, code in enumerate(codes) if sum(map(int.__eq__, code, guess)) == hits)
                for hits in range(pegs + 1)
            ],
        )
        for guess in codes
        if rng.random() < 0.97
    ]
    case = table(list(product((0, 1), repeat=4))[: len(codes)], [0] * len(codes), GOALS[0], ["inf"] * 4, guesses)
    win = rng.choice([0, 0, 1])
    prices = {q: [2] * pegs + [win] for q, (_, answers) in enumerate(case.queries) if len(answers) == pegs + 1}
    return brute.games.Game(case, prices, {}, [])


def weighted(make):
    def make_game(rng):
        case = make(rng)
        weights = rng.choice([None, [1 + sum(row) for row in case.rows], [1 + row[0] for row in case.rows]])
        return brute.games.Game(case, {}, {}, [], weights)

    return make_game


@pytest.mark.kernel
@pytest.mark.threads
@pytest.mark.parametrize(("technique", "make"), [("stabilisers", graphs), ("swaps", faults)])
def test_the_worst_case_and_its_proof(tmp_path, technique, make):
    fired = Counter()
    for seed in seeds(60):
        case = make(random.Random(seed))
        problem = Problem.of(instance_of(case), goal_of(case))
        options = replace(EAGER, without=(*EAGER.without, "counting", *["stabilisers"] * (technique == "swaps")))
        result = run_engine(problem, Clock(Limits(threads=1 + seed % 2)), "search", options)[0]
        solve_with_proof(problem, Clock(), tmp_path / "proof", replace(options, recording=True))
        assert result.value == gicsolve.check(problem.instance, tmp_path / "proof").value == brute.cost_complexity(case)
        fired += prunes(result)
    assert fired[technique] > 20 * EFFORT


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("technique", "make"), [("stabilisers", weighted(graphs)), ("stabilisers", guessing), ("swaps", weighted(faults))]
)
def test_the_average_and_its_proof(tmp_path, technique, make):
    fired = Counter()
    for seed in seeds(30):
        game = make(random.Random(seed))
        problem = Problem.of(instance_of(game), goal_of(game.case))
        off = ["stabilisers"] * (technique == "swaps") + ["discounts"] * (seed % 2)
        options = replace(AVERAGE, without=(*EAGER.without, *off))
        result = run_engine(problem, Clock(Limits(threads=1 + seed % 2)), "search", options)[0]
        solve_with_proof(problem, Clock(), tmp_path / "proof", replace(options, recording=True))
        assert result.value == gicsolve.check(problem.instance, tmp_path / "proof").value == least_total(game)
        fired += prunes(result)
    assert fired[technique] > 10 * EFFORT


@pytest.mark.kernel
def test_patterns_and_playable_codes_keep_the_average():
    fired = Counter()
    for seed in seeds(15):
        rng = random.Random(seed)
        rows = [tuple(int(a <= x < b) for x in range(9)) for a, b in combinations(range(10), 2) if rng.random() < 0.98]
        weights = [rng.randint(0, 9) + (h == 0) for h in range(len(rows))] if seed % 3 == 0 else None
        game = brute.games.Game(table(rows, list(range(len(rows))), rng.choice(GOALS[:2])), {}, {}, [], weights)
        options = replace(AVERAGE, without=(*EAGER.without, *["symmetry"] * (seed % 4 > 0)))
        result = run_engine(Problem.of(instance_of(game), goal_of(game.case)), Clock(), "search", options)[0]
        assert result.value == least_total(game)
        fired += prunes(result)
    assert fired["patterns"] > 20 * EFFORT


@pytest.mark.kernel
@pytest.mark.parametrize(("size", "answers"), [(150, 20), (300, 140), (900, 300)])
def test_a_scan_of_many_wide_queries_finds_the_ratio_learners_choice(size, answers):
    """Each query has a few large answers, and many of one concept. Every seventh has few answers."""
    rng = random.Random(answers)
    codes = [[rng.randrange(5) for _ in range(size)] for _ in range(90)]
    for query, row in enumerate(codes):
        for answer, h in enumerate(rng.sample(range(size), answers if query % 7 else 0)):
            row[h] = 5 + answer
    problem = Problem.of(gicsolve.from_function(range(size), range(len(codes)), lambda h, query: codes[query][h]))
    plan = ratio_learner(problem, Clock()).plan

    def follow(step, alive):
        if len(alive) > 1:
            query, branches = plan[step]
            assert query == min(range(len(codes)), key=lambda q: max(Counter(codes[q][h] for h in alive).values()))
            for answer, part in problem.queries[query].answers.split(alive).items():
                follow(branches[answer], part)

    follow(0, range(size))


@pytest.mark.kernel
def test_the_average_after_a_first_query():
    for seed in seeds(20):
        rng = random.Random(seed)
        game = rng.choice([guessing, weighted(faults)])(rng)
        problem = Problem.of(instance_of(game), goal_of(game.case))
        totals = [
            run_engine(problem, Clock(), "search", replace(AVERAGE, first=first))[0].value
            for first in range(len(problem.queries))
        ]
        assert min(totals) == least_total(game) or problem.rule.is_finished(problem.everything)


def test_the_quick_check_of_a_total_accepts_only_what_the_rule_does(tmp_path, monkeypatch):
    instance, path = gicsolve.load("mastermind:pegs=3,colours=3,win=0"), tmp_path / "proof"
    options = replace(AVERAGE, recording=True, without=("rationing", "discounts"))
    solve_with_proof(Problem.of(instance), Clock(), path, options)
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    quick, outcomes = cost.Partitions.prove, Counter()

    def compare(partitions, step, claimed, children):
        """Damages the step in several ways, and then has it checked as it is."""
        swapped = [[*images[1::-1], *images[2:]] for images in step.get("symmetries", [])]
        for changed, bound, kept in [
            (step, claimed.bound, children),
            (step, claimed.bound + 1, children),
            (step, claimed.bound, children[1:]),
            (step | {"symmetries": swapped}, claimed.bound, children),
            (step | {"symmetries": step.get("symmetries", [])[:1]}, claimed.bound, children),
        ]:
            claim = claimed._replace(bound=bound)
            accepted = quick(partitions, changed, claim, kept)
            outcomes[accepted, "symmetries" in step] += 1
            if accepted:
                position = cost.Position(partitions.problem, claim.state, partitions.problem.game.ceiling, [], Clock())
                cost.check_sum(position, changed, claim, kept, "average")
        assert quick(partitions, step, claimed, children)
        return True

    monkeypatch.setattr(cost.Partitions, "prove", compare)
    assert gicsolve.check(instance, path) and len(outcomes) == 4
    monkeypatch.undo()
    next(line for line in reversed(lines) if "step" in line)["symmetries"] = []
    path.write_text("\n".join(map(json.dumps, lines)))
    assert "no answer of query" in gicsolve.check(instance, path).message


def test_the_randomized_cost_by_orbits(tmp_path, monkeypatch):
    relabelled = 0
    for seed in seeds(16):
        case = (faults if seed % 2 else brute.symmetric_case)(random.Random(seed))
        instance, goal = instance_of(case), goal_of(case)
        if any(query.answers.overlap for query in instance.queries):
            continue
        plain = gicsolve.measure("randomized", instance, goal=goal)
        with monkeypatch.context() as patch:
            patch.setattr(randomized, "MOST_PLAIN_CONCEPTS", 0)
            result = gicsolve.measure("randomized", instance, goal=goal, proof=tmp_path / "proof")
        assert result.value == plain.value == gicsolve.check(instance, tmp_path / "proof").value
        (tmp_path / "result").write_text(json.dumps(result.to_json()))
        assert gicsolve.check(instance, tmp_path / "result").upper_bound == result.value
        relabelled += "symmetries" in (result.witness or ())
    assert relabelled > 2 * EFFORT


def test_a_lottery_needs_true_symmetries(tmp_path, monkeypatch):
    monkeypatch.setattr(randomized, "MOST_PLAIN_CONCEPTS", 0)
    record = gicsolve.measure("randomized", "thresholds:n=2").to_json()
    (first, second, third), path = gicsolve.load("thresholds:n=2").concepts, tmp_path / "result"
    record["witness"]["symmetries"] = [[second, third, first]]
    path.write_text(json.dumps(record))
    assert "a symmetry does not" in gicsolve.check("thresholds:n=2", path).message


def test_gic_rules_out_the_images_of_an_answer(monkeypatch):
    monkeypatch.setattr(identification, "ROUNDS_BEFORE_BRANCHING", 0)
    monkeypatch.setattr(identification, "BRANCHING_TURNS", 300)
    monkeypatch.setattr(branching, "LEAST_MEAN_ANSWERS", 0)
    monkeypatch.setattr(branching, "SYMMETRY_AFTER_STEPS", 0)
    ruled_out = 0
    for seed in seeds(40):
        case = replace(graphs(random.Random(seed)), goal=GOALS[seed % 2 * 3])
        value = brute.identification_cost(case)
        problem = Problem.of(instance_of(case), goal_of(case))
        for limit in range(max(problem.game.base_costs), int(value / problem.game.unit) + 1):
            search = branching.Branching(identification.OracleSearch(problem, Clock(), "search"))
            monkeypatch.setattr(search, "_show", lambda node: None)
            steps = search.exhaust(limit)
            with pytest.raises(StopIteration) as end:
                while True:
                    next(steps)
            assert not end.value.value or limit * problem.game.unit >= value
            ruled_out += search.images_ruled_out
    assert ruled_out > 20 * EFFORT
