"""Times GIC and the measures on one thread, with CP-SAT beside the default engine where there is a choice.

It fails if the engines disagree or a target is missed.
"""

import argparse
import re
import sys
from functools import partial

import tables
from rows import bounds, check_agreement, print_head, print_row, rounded, show_time
from running import timed

import gicsolve
from gicsolve._measures.catalogue import MEASURES

TARGET_SECONDS = 10


def table(concepts, points, density=0.5):
    return tables.random_family(concepts, points, density)


# A quantity, an instance, its options, and whether the default engine must settle it in TARGET_SECONDS.
CASES = [
    ("gic", "intervals:n=16,k=4", {}, False),
    ("gic", table(60, 40, 0.15), {}, False),
    ("gic", table(128, 32), {}, False),
    ("gic", table(512, 40), {}, True),
    ("gic", "sorting:n=7", {}, False),
    ("gic", "mastermind:pegs=4,colours=6", {}, False),
    ("gic", "thresholds:n=40", {"pool_size": 20}, False),
    ("gic", table(30, 16), {"pool_size": 8}, False),
    ("star", table(64, 32), {}, True),
    ("star", table(128, 40), {}, False),
    ("vc", table(1000, 40), {}, True),
    ("littlestone", table(1000, 40), {}, False),
    ("teaching", table(512, 40), {}, False),
    ("recursive-teaching", table(200, 32), {}, False),
    ("fixed-set", table(64, 32), {}, False),
    ("disagreement", table(2000, 100), {}, False),
    ("splitting", "intervals:n=10", {"radius": "1/5", "tau": "0"}, True),
    ("splitting", table(30, 16), {"radius": "1/4", "tau": "1/8"}, True),
    ("splitting", table(60, 20), {"radius": "1/4", "tau": "1/8"}, False),
    ("covering", table(100, 12), {}, False),
    ("packing", table(100, 12), {}, False),
    ("budgeted", "intervals:n=20", {"delta": "1/10"}, False),
]


def run(name, instance, options, engine, seconds):
    function = gicsolve.gic if name == "gic" else partial(gicsolve.measure, name)
    return timed(function, instance, engine=engine, seconds=seconds, **options)


def time_or_bounds(result, seconds):
    return f"open: {bounds(result)}" if result.value is None else show_time(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=30, help="seconds for each run (default: 30)")
    parser.add_argument("--targets", action="store_true", help="run only the cases that have a target")
    arguments = parser.parse_args()
    for engine in ("search", "cpsat"):  # so that no case pays for an import
        gicsolve.gic("intervals:n=6,k=3", engine=engine)

    faults = []
    print_head("Quantity", "Instance", "Value", "Default", "`cpsat`", "Ratio")
    for name, source, options, has_target in CASES:
        if arguments.targets and not has_target:
            continue
        instance = gicsolve.load(source)
        ours, seconds = run(name, instance, options, "search", arguments.time_limit)
        if has_target and (ours.value is None or seconds > TARGET_SECONDS):
            faults.append(f"{name} of {source} missed its target of {TARGET_SECONDS} s")
        peer = ratio = ""
        if name == "gic" or "engine" in MEASURES[name].options:
            theirs, their_seconds = run(name, instance, options, "cpsat", arguments.time_limit)
            peer = time_or_bounds(theirs, their_seconds)
            if ours.value is not None:
                ratio = ("over " if theirs.value is None else "") + rounded(their_seconds / seconds)
            check_agreement(ours, theirs)
        label = ", ".join([name, *(f"{key.replace('_', ' ')} {value}" for key, value in options.items())])
        value = "" if ours.value is None else ours.value
        size = re.fullmatch(table(r"(\d+)", r"(\d+)"), source)
        shown = " × ".join(size.groups()) if size else f"`{source}`"
        print_row(label, shown, value, time_or_bounds(ours, seconds), peer, ratio)
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
