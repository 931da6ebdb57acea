"""No damaged proof of GIC proves anything false. `trials.py` says how that is tried."""

import brute
import brute.games
from helpers import goal_of
from trial_games import dense_case, plain, priced, under_outputs
from trials import needs_kernel, run_trials

import gicsolve

pytestmark = needs_kernel
GIC_FEATURES = ["branches", "strategy", "cut", "weights", "rate", "{}", "unsplittable"]
GIC_FAULTS = [
    "leaves an unfinished set",
    "an answer has no branch",
    "not an earlier case",
    "not the set's cutters",
    "queries left may remove enough",
    "at this rate",
    "weight that must go",
    "splits the set",
]


def write_gic_proof(game, _, path):
    gicsolve.gic(game.problem().instance, goal=goal_of(game.case), proof=path)


def test_no_false_gic_is_accepted():
    trial = run_trials(write_gic_proof, plain(brute.random_case, dense_case), GIC_FEATURES, 5)
    assert trial.counts["rejected"] > 1000 and trial.counts["verified"] > 100
    assert not trial.unmet(GIC_FAULTS)


def test_no_false_gic_is_accepted_under_other_prices():
    make = priced(lambda rng: brute.random_case(rng, 8, 3, 2), kinds=("answer", "setup"))
    trial = run_trials(write_gic_proof, make, ["branches", "strategy", "cut", "weights", "rate"], 5)
    assert trial.counts["rejected"] > 700 and trial.counts["verified"] > 100
    assert not trial.unmet(["an answer has no branch", "does not bound GIC", "leaves a query unanswered"])


def test_no_false_gic_is_accepted_under_outputs():
    make = under_outputs(brute.random_case, brute.symmetric_case)
    trial = run_trials(write_gic_proof, make, ["branches", "strategy", "cut", "unsplittable"], 2)
    assert trial.counts["rejected"] > 150 and trial.counts["verified"] > 20
