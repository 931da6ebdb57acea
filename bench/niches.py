"""Times each technique on a problem of the kind that it serves, with the technique on and off.

The times are CPU seconds on one thread, with the check of the witness. The option adds the rows for Wordle.
"""

import argparse
from functools import partial
from unittest.mock import patch

import tables
from rows import check_agreement, print_head, print_row, rounded
from running import cpu_timed, search

import gicsolve
from gicsolve._gic.cover import Cover

PATIENCE = 3  # a run without the technique is stopped after so many times the run with it


def gic(instance, limits, without):
    with patch.object(Cover, "without", without):
        return gicsolve.gic(instance, limits=limits)


def cases(words):
    """Yields a name, an instance, what to run on it, and the techniques that are meant for it."""
    total = partial(search, minimize="average")
    yield "sparse 120 × 60", gicsolve.load(tables.random_family(120, 60, 0.15)), search, ["oracle", "gains", "ordering"]
    yield "priced 400 × 50", tables.priced(400, 50, 0.5, 9), search, ["counting", "memo", "rationing"]
    yield "`intervals:n=48,k=4`", gicsolve.load("intervals:n=48,k=4"), search, ["open_queries"]
    yield "tic-tac-toe", tables.as_instance(tables.tic_tac_toe()), search, ["last_query", "two_classes"]
    mastermind = gicsolve.load("mastermind:pegs=4,colours=6,win=0")
    yield "total of Mastermind (4, 6)", mastermind, total, ["symmetry", "stabilisers", "discounts", "collisions"]
    yield "total of `singletons:n=200`", gicsolve.load("singletons:n=200"), total, ["swaps"]
    yield "total of `intervals:n=22`", gicsolve.load("intervals:n=22"), total, ["patterns"]
    by_answer = tables.priced_variants(tables.identification(tables.random_family(400, 50, 0.5)), 9)[1]
    yield "priced 400 × 50, by answer", gicsolve.load(by_answer), search, ["kraft"]
    yield "random 100 × 100, density 0.06", gicsolve.load(tables.random_family(100, 100, 0.06)), search, ["packing"]
    yield "random labels 3,000 × 20", tables.as_instance(tables.random_labels(3000, 20)), search, ["compaction"]
    yield "GIC of `sorting:n=7`", gicsolve.load("sorting:n=7"), gic, ["greedy_cover"]
    yield "total of `sorting:n=7`", gicsolve.load("sorting:n=7"), total, ["coding_bound"]
    size = partial(search, minimize="size")
    yield "size of random labels 70 × 24", tables.as_instance(tables.random_labels(70, 24)), size, ["size_cores"]
    unknown = tables.with_unknowns(40, 30)
    yield "total of 40 × 30, a fifth unknown", unknown, total, ["rivals", "confirmation", "rollouts"]
    by_target = tables.priced_variants(tables.identification("intervals:n=24"), 1)[3]
    yield "`intervals:n=24`, by target", gicsolve.load(by_target), search, ["own_prices"]
    if words:
        wordle = "wordle:answers={},guesses={}".format(*words)
        yield "Wordle", gicsolve.load(wordle), search, ["siblings", "core_index", "close_pairs"]


def main(words):
    gicsolve.gic("warmuth")  # so that loading the code is not counted
    print_head("Technique", "Instance", "All on", "Time without")
    for name, instance, run, techniques in cases(words):
        baseline, baseline_seconds = cpu_timed(run, instance, gicsolve.Limits(threads=1, time_limit=120), ())
        for technique in techniques:
            limits = gicsolve.Limits(threads=1, time_limit=PATIENCE * max(baseline.seconds, 1))
            result, seconds = cpu_timed(run, instance, limits, (technique,))
            check_agreement(result, baseline)
            ratio = f"{seconds / baseline_seconds:.1f}×"
            if result.status != "optimal":
                ratio = f"> {ratio}"
            print_row(technique, name, f"{rounded(baseline_seconds)} s", ratio)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", nargs=2, metavar=("ANSWERS", "GUESSES"), help="Wordle's lists")
    main(parser.parse_args().words)
