"""The search under chances: against Storm, with each technique switched off, and on hard cases."""

import argparse
import json
import random
import sys
from functools import partial
from math import inf
from pathlib import Path

from rows import print_head, print_row, rounded, show_time
from running import install_peers, parse_with_only, run_program, timed

import gicsolve
from gicsolve._chance.api import Solver
from gicsolve._model.chance_problem import ChanceProblem
from gicsolve._model.limits import Clock
from gicsolve._model.problem import Problem

SECONDS = 10
# Each is a number of candidates, a number of tests, and a budget.
AGAINST_STORM = [(8, 10, 4), (12, 14, 4), (20, 16, 4), (12, 14, 5), (20, 34, 4)]
WITHOUT = [(20, 34, 5), (12, 20, 7), (60, 24, 6), (8, 16, 8)]
TECHNIQUES = ["counting", "close_pairs", "last_query", "memo", "vectors"]


def percentages(candidates, tests):
    """A table like a laboratory's: seven cells in ten are 1 or 99, and the others lie anywhere between."""
    rng = random.Random(1)

    def cell():
        return rng.choice([1, 99]) if rng.random() < 0.7 else rng.randint(2, 98)

    return [[cell() for _ in range(tests)] for _ in range(candidates)]


def laboratory(candidates, tests):
    rows = enumerate(percentages(candidates, tests))
    return gicsolve.from_table({f"h{h}": {f"t{t}": p for t, p in enumerate(row)} for h, row in rows}, chances=True)


def storm():
    python = install_peers("storm", ["stormpy==2.0.0"])
    print_head("Table, budget", "Least error", "gicsolve", "Storm", "Ratio")
    for candidates, tests, budget in AGAINST_STORM:
        result, seconds = timed(gicsolve.solve, laboratory(candidates, tests), minimize="error", cap=budget)
        table, script = json.dumps(percentages(candidates, tests)), Path(__file__).with_name("storm_peer.py")
        printed, _ = run_program(python, script, table, budget, seconds=2 * SECONDS)
        error, theirs = map(float, printed.split()[-2:]) if printed else (result.value, inf)
        if abs(error - result.value) > 1e-6:
            sys.exit(f"Storm found {error}, and gicsolve {float(result.value)}")
        ratio = f"{rounded(theirs / seconds)}×" if printed else ""
        times = show_time(seconds), show_time(theirs)
        print_row(f"{candidates} × {tests}, {budget}", f"{float(result.value):.4f}", *times, ratio)


def techniques():
    print_head("Table, budget", "All", *(f"Without `{name}`" for name in TECHNIQUES))
    for candidates, tests, budget in WITHOUT:
        chancy = ChanceProblem.of(Problem.of(laboratory(candidates, tests), None), None, False)
        cells = []
        for without in [(), *([name] for name in TECHNIQUES)]:
            clock = Clock(gicsolve.Limits(threads=1, time_limit=SECONDS / 2))
            found = Solver(chancy.game(clock), clock, chancy.weights, without=without).least_loss(budget)
            cells.append(show_time(clock.seconds if found.lower_bound == found.upper_bound else inf))
        print_row(f"{candidates} × {tests}, {budget}", *cells)


def hard():
    flips = {"flip": "1/10", "repeat": True, "confidence": "19/20"}
    large = laboratory(60, 50)
    cases = {
        "8 thresholds, flips of 1/10, cost at 95%": partial(gicsolve.solve, "thresholds:n=7", **flips),
        "The same, minimax": partial(gicsolve.solve, "thresholds:n=7", **flips, minimax=True),
        "12 thresholds, flips of 1/10, cost at 95%": partial(gicsolve.solve, "thresholds:n=11", **flips),
        "60 × 50, cost at 95%": partial(gicsolve.solve, large, confidence="95%"),
        "60 × 50, cost at 99%": partial(gicsolve.solve, large, confidence="99%"),
        "60 × 50, least error at 7": partial(gicsolve.solve, large, minimize="error", cap=7),
        "60 × 50, least error at 10": partial(gicsolve.solve, large, minimize="error", cap=10),
        "60 × 50, an error costs 100": partial(gicsolve.solve, large, minimize="average", error_cost=100),
    }
    print_head("Case", "Result", "Time, on two threads")
    for name, run in cases.items():
        result, seconds = timed(run, threads=2, seconds=SECONDS)
        ends = dict.fromkeys(f"{float(bound):.3g}" for bound in (result.lower_bound, result.upper_bound))
        print_row(name, " to ".join(ends), show_time(seconds, result))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    _, parts = parse_with_only(parser, storm, techniques, hard)
    for part in parts:
        part()
