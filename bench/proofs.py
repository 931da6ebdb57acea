"""Measures proofs on one thread: their size, the time to write one against the time to solve, and the time to check.

It fails if a proof does not check or proves too little.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

from rows import print_head, print_row, rounded, show_time
from running import timed
from tables import random_family

import gicsolve

COMMANDS = {"solve": gicsolve.solve, "average": partial(gicsolve.solve, minimize="average"), "gic": gicsolve.gic}
CASES = [
    ("solve", "intervals:n=16,k=4"),
    ("solve", "intervals:n=30,k=4"),
    ("solve", "intervals:n=40"),
    ("solve", "sorting:n=7"),
    ("solve", "sorting:n=8"),
    ("solve", "selection:n=7,k=4"),
    ("solve", "coins:n=12"),
    ("solve", "group-testing:n=12,d=3"),
    ("solve", "mastermind:pegs=4,colours=6"),
    ("solve", random_family(100, 50, 0.15)),
    ("solve", random_family(120, 60, 0.15)),
    ("average", "mastermind:pegs=4,colours=5,win=0"),
    ("average", "mastermind:pegs=4,colours=6,win=0"),
    ("gic", "intervals:n=16,k=4"),
    ("gic", "sorting:n=7"),
    ("gic", "mastermind:pegs=4,colours=4"),
    ("gic", random_family(60, 40, 0.15)),
    ("gic", random_family(100, 50, 0.15)),
    ("gic", random_family(128, 32, 0.5)),
    ("gic", random_family(512, 40, 0.5)),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=120, help="seconds for each run (default: 120)")
    limit = parser.parse_args().time_limit
    failed = []
    print_head("Command", "Instance", "Value", "Proof", "Solve", "Solve and write", "Ratio", "Check")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "proof.jsonl"
        for command, source in CASES:
            instance, function = gicsolve.load(source), COMMANDS[command]
            result, solving = timed(function, instance, seconds=limit)
            _, writing = timed(function, instance, seconds=limit, proof=path)
            verdict, checking = timed(gicsolve.check, instance, path, seconds=limit)
            if verdict.value is None or verdict.value != result.value:
                failed.append(f"{command} {source}: {verdict.message}")
            size = f"{rounded(path.stat().st_size / 1000)} kB"
            times = show_time(solving), show_time(writing), rounded(writing / solving), show_time(checking)
            print_row(command, f"`{source}`", verdict.value, size, *times)
    sys.exit("\n".join(failed) or 0)


if __name__ == "__main__":
    main()
