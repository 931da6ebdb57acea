"""Races gicsolve against the optimal-tree packages on one thread, and checks that all values agree."""

import argparse
import subprocess
import sys
import tempfile
from math import inf
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import tables
from rows import bounds, print_head, print_row, rounded, show_time
from running import install_peers, timed

import gicsolve
from gicsolve._text.plots import figure

HERE = Path(__file__).parent
REQUIREMENTS = ["pytrees-rs==2.0.0", "pydl8.5==0.1.8", "pystreed==1.4.0", "pycontree==1.0.8"]
PEERS = ["pytrees-rs", "pydl8.5", "pystreed"]
START_UP_SECONDS = 3
IDENTIFICATION = [
    "intervals:n=17",
    "intervals:n=18",
    "singletons:n=21",
    tables.random_family(40, 24, 0.15),
    tables.random_family(45, 22, 0.2),
    tables.random_family(80, 22, 0.3),
    tables.random_family(128, 18, 0.5),
    tables.random_family(500, 30, 0.5),
]
MEASURED = ["iris", "wine", "breast_cancer"]  # they come with scikit-learn
SAVE_MEASURED = """
import sys, numpy, sklearn.datasets
readings, labels = getattr(sklearn.datasets, "load_" + sys.argv[1])(return_X_y=True)
numpy.save(sys.argv[2], numpy.column_stack([labels, readings]))
"""


def time_peer(python, setting, path, value, limit):
    """Its seconds; infinite if it runs out of time or refuses the table."""
    command = [python, HERE / "peer.py", setting, path]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=limit + START_UP_SECONDS)
    except subprocess.TimeoutExpired:
        return inf
    if done.returncode:
        print(f"{setting} failed: {done.stderr.strip().splitlines()[-1:]}", file=sys.stderr)
        return inf
    depth, seconds = done.stdout.split()[-2:]
    if value is not None and float(depth) != value:
        sys.exit(f"{setting} found {depth}, and gicsolve {value}")
    return float(seconds) if float(seconds) <= limit else inf


def race(title, cases, python, limit):
    """Print a table, and return each case's seconds: for gicsolve, and then for each peer."""
    print_head(title, "CC", "gicsolve", *PEERS, "Fastest peer / gicsolve")
    rows, ratios = [], []
    for name, table in cases.items():
        instance = tables.as_instance(table)
        result = gicsolve.solve(instance, limits=gicsolve.Limits(threads=1, time_limit=limit))
        times = [inf if result.value is None else result.search_seconds]
        with tempfile.NamedTemporaryFile(suffix=".npy") as file:
            np.save(file.name, table)
            for peer in PEERS:
                has_two_settings = len(set(table[:, 0])) == 2 and peer != "pystreed"
                settings = [f"{peer}+d2", peer] if has_two_settings else [peer]
                best = inf
                for setting in settings:
                    best = min(best, time_peer(python, setting, file.name, result.value, min(limit, best)))
                times.append(best)
        ratio = min(times[1:]) / times[0]
        if 1 <= min(times[1:]) < inf and ratio:
            ratios.append(ratio)
        print_row(name, bounds(result), *map(show_time, times), f"{ratio:,.0f}" if ratio < inf else "–")
        rows.append(times)
    if ratios:
        mean = geometric_mean(ratios)
        print(f"\nGeometric mean over the {len(ratios)} that take the fastest peer 1 s or more: {mean:,.0f}×.")
    return rows


def race_on_thresholds(python, limit):
    """ConTree cuts measurements itself. So gicsolve's whole call includes making a query of every threshold."""
    print_head("Thresholds", "Rows × measurements", "CC", "Search", "Whole call", "ConTree", "ConTree / call")

    def solve(table, limits):
        instance = gicsolve.from_table(table, name_column=False, class_column="1", measurements="thresholds")
        return gicsolve.solve(instance, limits=limits)

    for name in MEASURED:
        with tempfile.NamedTemporaryFile(suffix=".npy") as file:
            subprocess.run([python, "-c", SAVE_MEASURED, name, file.name], check=True)
            table = np.load(file.name)
            result, ours = timed(solve, table, seconds=limit)
            theirs = time_peer(python, "ConTree", file.name, result.value, limit)
        ratio = rounded(theirs / ours) if theirs < inf and result.value else ""
        shape = f"{len(table)} × {table.shape[1] - 1}"
        times = show_time(result.search_seconds, result), show_time(ours, result), show_time(theirs)
        print_row(name.replace("_", " "), shape, bounds(result), *times, ratio)


def plot(rows, limit, path):
    with figure(path) as page:
        axes = page.subplots()
        for name, times in zip(["gicsolve", *PEERS], zip(*rows, strict=True), strict=True):
            solved = sorted(seconds for seconds in times if seconds < inf)
            axes.step([1e-4, *solved, limit], [*range(len(solved) + 1), len(solved)], where="post", label=name)
        axes.set(xscale="log", xlabel="seconds an instance, one thread", ylabel=f"instances solved, of {len(rows)}")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.legend()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=20, help="seconds for each solver and table")
    parser.add_argument("--data", type=Path, help="a folder of .txt tables: a label, then 0/1 tests, between spaces")
    options = parser.parse_args()
    groups = {
        "Identification": {family: tables.identification(family) for family in IDENTIFICATION},
        "Two classes": {name: build() for name, build in tables.TWO_CLASSES.items()},
    }
    if options.data:
        groups["Outside data"] = {}
        for path in sorted(options.data.glob("*.txt")):
            try:
                groups["Outside data"][path.name] = np.unique(np.loadtxt(path, dtype=int, ndmin=2), axis=0)
            except ValueError as error:
                print(f"{path} is left out: {error}", file=sys.stderr)
    python = install_peers("peers", REQUIREMENTS)
    rows = [row for title, cases in groups.items() for row in race(title, cases, python, options.time_limit)]
    race_on_thresholds(python, options.time_limit)
    (HERE / "out").mkdir(exist_ok=True)
    plot(rows, options.time_limit, HERE / "out" / "peers.svg")


if __name__ == "__main__":
    main()
