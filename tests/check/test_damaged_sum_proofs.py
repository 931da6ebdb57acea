"""No damaged proof of an average, a size or the randomized cost proves anything false. See `trials.py`."""

import math
import random
from functools import partial

import brute
import brute.games
import pytest
from helpers import goal_of
from trial_games import under_outputs, weighted
from trials import ROUNDS, Judge, needs_kernel, run_trials, some_techniques

import gicsolve
from gicsolve._check import cost as check_cost
from gicsolve._check.fields import Rejected
from gicsolve._check.position import Position
from gicsolve._check.sums import SumBound, check_sum
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.search_options import SearchOptions

pytestmark = needs_kernel
SUM_FEATURES = ["sum", "children", "symmetries", "cap", "first", "answer_costs", "unpaid", "asked"]
SUM_FAULTS = ["to be too hard", "first query is not shown", "not about the whole problem", "not an earlier step"]


def write_sum_proof(minimize, game, rng, path):
    without = some_techniques(rng)
    first = 0 if game.case.queries and rng.random() < 0.15 else None
    objective = Objective(minimize, rng.choice([None, "best"]))
    options = SearchOptions(first, recording=True, without=without, objective=objective)
    solve_with_proof(game.problem(), Clock(gicsolve.Limits(threads=1)), path, options)


def write_randomized_proof(game, _, path):
    gicsolve.measure("randomized", game.problem().instance, goal=goal_of(game.case), proof=path)


@pytest.mark.parametrize(
    ("minimize", "faults"),
    [("average", ["does not keep the weights"]), ("size", [])],
)
def test_no_false_sum_is_accepted(minimize, faults):
    trial = run_trials(partial(write_sum_proof, minimize), weighted(overlap=minimize == "size"), SUM_FEATURES, 2)
    assert trial.counts["rejected"] > 400 and trial.counts["verified"] > 60
    assert not trial.unmet([*SUM_FAULTS, *faults])


@pytest.mark.parametrize("minimize", ["average", "size"])
def test_the_sum_rule_proves_the_truth_and_no_more(minimize):
    """It is given the true value of every state that a move leads to, or of only some, and may count for the rest."""
    for seed in (465, *range(150 * ROUNDS)):  # 465 has a free answer behind a set-up
        rng = random.Random(seed)
        judge = Judge(weighted(overlap=minimize == "size")(rng))
        problem, game = judge.problem, judge.problem.game
        weights, unit = (None, 1) if minimize == "size" else (tuple(problem.weights), game.unit)
        worst = judge.cost(game.start) / game.unit
        if worst == math.inf or problem.rule.is_finished(problem.everything):
            continue
        cap = rng.choice([math.inf, int(worst) + rng.randint(0, 2)])
        children = []
        for _, price, state in (branch for _, branches in game.moves(game.start) for branch in branches):
            value = judge.least(state, weights, (cap - price) * game.unit, None) / unit
            children.append(SumBound(state, int(min(value, 10**9)), cap - price, None))
        position = Position(problem, game.start, min(cap, game.ceiling), [], Clock())
        true = SumBound(game.start, int(judge.least(game.start, weights, cap * game.unit, None) / unit), cap, None)
        check_sum(position, {}, true, children, minimize)
        for given in (children, [child for child in children if rng.random() < 0.7], []):
            with pytest.raises(Rejected):
                check_sum(position, {}, true._replace(bound=true.bound + 1), given, minimize)


def test_forged_sums_and_lotteries(tmp_path):
    """Counting a concept in every branch gives 11/4 here, and the least average is 5/2."""
    rows = {"a": [0, None, 1], "b": [1, 0, None], "c": [1, 1, 1], "d": [None, 1, 0]}
    problem = Problem.of(gicsolve.load({"format": "gicsolve/1", "concepts": rows}))
    with pytest.raises(Rejected, match="no sum where answers overlap"):
        check_cost.check_cost_proof(
            problem, iter([{"step": 1, "rule": "sum", "set": "f", "bound": 11}]), Clock(), "average"
        )
    gicsolve.measure("randomized", "thresholds:n=4", proof=(path := tmp_path / "proof"))
    text = path.read_text()
    for old, new, fault in (
        ('"weight":', '"weight":-', "chance is not above 0"),
        ('{"conclusion":{', '{"conclusion":{"cap":"3",', "assumes a cap"),
    ):
        path.write_text(text.replace(old, new, 1))
        assert fault in gicsolve.check("thresholds:n=4", path).message


def test_no_false_randomized_cost_is_accepted():
    trial = run_trials(write_randomized_proof, weighted(overlap=False), ["sum", "answer_costs", "target_costs"], 2)
    assert trial.counts["rejected"] > 150 and trial.counts["verified"] > 30
    assert not trial.unmet(['"prior" is not', "to be too hard"])


def test_no_false_size_is_accepted_under_outputs():
    make = under_outputs(brute.random_case, brute.symmetric_case)
    trial = run_trials(partial(write_sum_proof, "size"), make, ["sum", "children", "symmetries"], 2)
    assert trial.counts["rejected"] > 150 and trial.counts["verified"] > 20
