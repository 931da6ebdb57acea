"""Races this checkout against another version, installed with `pip install --no-deps --target FOLDER`.

Both run as commands, in turn. A time is the search's own, and the best of three if it is under two seconds.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import tables
from rows import print_head, print_row, rounded, show_time
from running import best_of_three, run_program

FAMILIES = [
    ("solve", "mastermind:pegs=5,colours=5"),
    ("solve", "group-testing:n=14,d=3"),
    ("solve", "intervals:n=48,k=4"),
    ("solve", "sorting:n=8"),
    ("solve", tables.random_family(120, 60, 0.15)),
    ("gic", "mastermind:pegs=4,colours=6"),
    ("gic", tables.random_family(512, 40, 0.5)),
]


def run_version(words, folder):
    """-S leaves out an editable install's import hook, so that the version in the folder is the one imported."""
    flags, environment = ["-P"], dict(os.environ)
    if folder:
        flags.append("-S")
        environment["PYTHONPATH"] = os.pathsep.join([folder, *sys.path])
    return run_program(sys.executable, *flags, "-m", "gicsolve", *words, seconds=600, env=environment)


def time_command(words, folder):
    def run():
        result = json.loads(run_version([*words, "--json"], folder)[0])
        return result["value"], result.get("search_seconds") or result["seconds"]

    return best_of_three(run, if_under=2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--words", nargs=2, metavar=("ANSWERS", "GUESSES"), help="Wordle's lists")
    options = parser.parse_args()
    cases = {f"`{command} {family}`": [command, family] for command, family in FAMILIES}
    if options.words:
        cases["Wordle"] = ["solve", "wordle:answers={},guesses={}".format(*options.words)]
    print_head("Two threads", "Value", "This version", "The other", "Ratio")
    starts = [[run_version(["solve", "warmuth"], at)[1] for at in (None, options.folder)] for _ in range(10)]
    ours, theirs = np.min(starts, axis=0)
    print_row("`solve warmuth`, the whole command", "4", show_time(ours), show_time(theirs), rounded(theirs / ours))
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, build) in enumerate(tables.TWO_CLASSES.items()):
            np.savetxt(path := Path(scratch, f"{number}.txt"), build(), fmt="%d")
            cases[name] = ["solve", path, "--no-header", "--no-name", "--class", "1"]
        for name, words in cases.items():
            (value, ours), (other, theirs) = (
                time_command([*words, "--threads", 2], at) for at in (None, options.folder)
            )
            if value != other:
                sys.exit(f"{name}: this version found {value}, and the other {other}")
            print_row(name, value, show_time(ours), show_time(theirs), rounded(theirs / ours))


if __name__ == "__main__":
    main()
