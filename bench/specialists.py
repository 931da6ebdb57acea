"""Races the worst case against MurTree and Cobra, on one thread. Each must be built already."""

import argparse
import re
import sys
import tempfile
from math import inf
from pathlib import Path

import numpy as np
import tables
from rows import bounds, print_head, print_row, rounded, show_time
from running import run_program, timed

import gicsolve


def time_murtree(program, path, depths, limit):
    """The least of these depths at which it makes no error, and the sum of its own times."""
    spent = 0
    for depth in depths:
        shape = ["-max-depth", depth, "-max-num-nodes", 2**depth - 1]
        printed, _ = run_program(program, "-file", path, *shape, "-upper-bound", 0, seconds=limit - spent)
        if not printed:
            break
        spent += float(re.search(r"CLOCKS FOR SOLVE: (\S+)", printed)[1])
        if "MISCLASSIFICATION SCORE: 0\n" in printed:
            return depth, spent
    return None, inf


def murtree(program, paths, limit):
    print_head("Table", "Rows × tests", "CC", "gicsolve", "MurTree", "MurTree / gicsolve")
    for path in paths:
        table = np.unique(np.loadtxt(path, dtype=int), axis=0)
        if len(np.unique(table[:, 1:], axis=0)) < len(table):
            continue  # two rows differ in their label alone
        result, _ = timed(gicsolve.solve, tables.as_instance(table), seconds=limit)
        with tempfile.NamedTemporaryFile() as file:
            np.savetxt(file.name, table, fmt="%d")
            depth, seconds = time_murtree(program, file.name, range(1, int(result.upper_bound) + 1), limit)
        if depth and not result.lower_bound <= depth <= result.upper_bound:
            sys.exit(f"MurTree found {depth} on {path}, and gicsolve {bounds(result)}")
        ratio = rounded(seconds / result.search_seconds) if depth and result.value else ""
        times = show_time(result.search_seconds, result), show_time(seconds)
        print_row(path.stem, f"{len(table):,} × {table.shape[1] - 1}", bounds(result), *times, ratio)


def cobra(program, games, limit):
    """Cobra lists no queries, so loading counts here. In a guessing game it counts the winning guess too."""
    print_head("Game", "CC", "gicsolve", "Cobra", "Cobra / gicsolve")
    for family, path in games:
        printed, theirs = run_program(program, "-m", "optimal-worst", path, seconds=limit)
        try:
            result, ours = timed(gicsolve.solve, family, seconds=limit)
        except gicsolve.InputError:
            print_row(f"`{family}`", "", "refused", show_time(theirs), "")
            continue
        found = re.search(r"Optimal number of experiments: (\d+)", printed)
        if found and int(found[1]) - family.startswith("mastermind") != result.value:
            sys.exit(f"Cobra found {found[1]} on {family}, and gicsolve {bounds(result)}")
        ratio = rounded(theirs / ours) if found else ""
        print_row(f"`{family}`", bounds(result), show_time(ours, result), show_time(theirs), ratio)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=20, help="seconds for each solver and instance")
    parser.add_argument("--murtree", metavar="PROGRAM")
    parser.add_argument("--tables", type=Path, nargs="+", default=[], help="each a label, then 0/1 tests")
    parser.add_argument("--cobra", metavar="PROGRAM", help="its back end")
    parser.add_argument("--game", nargs=2, action="append", default=[], metavar=("FAMILY", "COBRA_FILE"))
    options = parser.parse_args()
    if options.murtree:
        murtree(options.murtree, options.tables, options.time_limit)
    if options.cobra:
        cobra(options.cobra, options.game, options.time_limit)
