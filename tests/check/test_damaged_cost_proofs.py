"""No damaged proof of the worst case proves anything false. `trials.py` says how that is tried."""

import brute
import brute.games
import pytest
from helpers import goal_of, instance_of
from trial_games import dense_case, graph_case, interval_case, plain, priced, under_outputs, with_errors
from trials import needs_kernel, run_trials, some_techniques

import gicsolve
from gicsolve._check import cost as check_cost
from gicsolve._check import oracle as check_oracle
from gicsolve._check import split as check_split
from gicsolve._check.fields import Rejected, require
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem
from gicsolve._solve.proof import solve_with_proof
from gicsolve._solve.search_options import SearchOptions

pytestmark = needs_kernel
COST_FEATURES = [
    "count",
    "split",
    "relabel",
    "symmetries",
    "cut",
    "weights",
    "{}",
    "ending",
    "exits",
    "unsplittable",
    "first",
]
COST_FAULTS = [
    "counting does not give",
    "is shown to be too hard",
    "not a permutation",
    "not one concept each",
    "image is not shown",
    "does not keep the goal",
    "every move to one of the same cost",
    "leaves a move unanswered",
    "not the set's cutters",
    "the set to cut is finished",
    "has been removed",
    "may remove enough",
    "more weight than it costs",
    "weight that must go",
    "ending leaves room",
    "is not refuted",
    "too hard after the exit",
    "within one answer of the exit",
    "tree ends too soon",
    "not an earlier step",
    "splits the set",
    "stops unfinished",
    "has no branch",
    "cycle",
]
PRICED_FEATURES = [
    *("count", "split", "symmetries", "cut", "ending", "exits", "first"),
    *("answer_costs", "target_costs", "unpaid", "asked"),
]
ERRORS_FEATURES = ["count", "split", "symmetries", "lives", "unpaid", "asked", "answer_costs", "unsplittable"]


def write_cost_proof(game, rng, path):
    without = some_techniques(rng)
    first = 0 if game.case.queries and rng.random() < 0.1 else None
    options = SearchOptions(first, polish=False, recording=True, without=without)
    solve_with_proof(game.problem(), Clock(gicsolve.Limits(threads=1)), path, options)


def test_no_false_cost_is_accepted():
    make = plain(brute.random_case, brute.symmetric_case, interval_case, dense_case, graph_case)
    trial = run_trials(write_cost_proof, make, COST_FEATURES, 7)
    assert trial.counts["rejected"] > 2000 and trial.counts["verified"] > 200
    assert not trial.unmet(COST_FAULTS)


def test_no_false_cost_is_accepted_under_outputs():
    make = under_outputs(brute.random_case, brute.symmetric_case, dense_case, graph_case)
    trial = run_trials(write_cost_proof, make, ["count", "split", "relabel", "symmetries", "cut", "weights"], 3)
    assert trial.counts["rejected"] > 500 and trial.counts["verified"] > 50
    assert not trial.unmet(["does not keep the goal", "the set to cut is finished", "is not acceptable for"])


def test_no_false_cost_is_accepted_under_other_prices():
    make = priced(brute.random_case, brute.symmetric_case, interval_case)
    trial = run_trials(write_cost_proof, make, PRICED_FEATURES, 3)
    assert trial.counts["rejected"] > 1000 and trial.counts["verified"] > 100
    assert not trial.unmet(["no such set-up", '"asked" is malformed', "counting does not give", "to be too hard"])


def test_no_false_cost_is_accepted_with_wrong_answers():
    trial = run_trials(write_cost_proof, with_errors, ERRORS_FEATURES, 3)
    assert trial.counts["rejected"] > 700 and trial.counts["verified"] > 100
    assert not trial.unmet(['"lives" is not a set', "counting does not give", "to be too hard", "splits the set"])


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ({"oracle": [0, 0, 1, 0, 2, 0], "tree": []}, "tree ends too soon"),
        ({"tree": [{}], "exits": [{"query": query, "trees": []} for query in range(3)]}, "exit lacks a tree"),
        ({"oracle": [0, 1, 1, 1, 2, 1], "tree": [{"cut": [0, 1], "by": [0]}, {"ending": True}]}, "ending leaves room"),
        ({"rule": "split", "bound": 2, "symmetries": [[0, 2, 1, 3]]}, "does not keep the goal"),
    ],
)
def test_forgeries_that_one_clause_alone_stops(step, fault, monkeypatch):
    """Random damage reaches these clauses, but seldom with a claim that is false."""
    step = {"step": 1, "rule": "oracle", "set": "f", "bound": 3} | step
    if step["rule"] == "split":
        case = brute.Case([(0, 0), (0, 1), (1, 0), (1, 1)], [1, 1], [], [0, 0, 1, 1], [1, 0], {"kind": "class"})
    else:
        rows = [(1, 1, 1), (0, 1, 1), (0, 0, 1), (0, 0, 0)]
        case = brute.Case(rows, [1, 1, 1], [], [0] * 4, [1, 0, 0], {"kind": "concept"})
    lines = [step, {"conclusion": {"lower_bound": str(step["bound"]), "upper_bound": "inf", "step": 1}}]
    problem = Problem.of(instance_of(case), goal_of(case))
    with pytest.raises(Rejected, match=fault):
        check_cost.check_cost_proof(problem, iter(lines), Clock())
    for module in (check_oracle, check_split):
        monkeypatch.setattr(module, "require", lambda holds, message: fault in message or require(holds, message))
    assert check_cost.check_cost_proof(problem, iter(lines), Clock()).lower_bound > brute.cost_complexity(case)
