"""How closely runs keep to their limits: the time taken, and the peak memory above the loaded instance.

Each case runs in a process of its own. Two more tables give the time and the memory that deep strategies take, and
large instances to load.
"""

import argparse
import json
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from rows import print_head, print_row
from running import cpu_timed, in_fresh_process, peak_megabytes, restart_peak

import gicsolve
from gicsolve import Goal, Limits

SECONDS = 2
TALL = "random:concepts=20000,points=100,density=0.3"
MIDDLE = "random:concepts=6000,points=100,density=0.3"
HUGE = "random:concepts=40000,points=300"
NOISE = {"epsilon": "1/10", "delta": "1/10", "flip": "1/10"}


def sparse_key():
    """Like a large key to viruses: 969 candidates, 2,700 tests, and nearly all the cells unknown."""
    generator = np.random.default_rng(1)
    cells = np.where(generator.random((969, 2700)) < 0.97, "?", generator.choice(list("ab"), (969, 2700)))
    rows = enumerate(cells.tolist())
    return gicsolve.from_table({f"item {row}": {f"t{x}": cell for x, cell in enumerate(line)} for row, line in rows})


def thresholds_table():
    """10,000 rows of four measurements, which make 25,000 questions."""
    cells = np.random.default_rng(1).uniform(0, 100, (10_000, 4)).round(2).tolist()
    rows = {f"r{row}": dict(zip("abcd", line, strict=True)) for row, line in enumerate(cells)}
    return gicsolve.from_table(rows, measurements="thresholds")


def check_nodes(instance, nodes, limits=None):
    """The verdict on a strategy of these nodes, and one leaf after them."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "key.json").write_text(json.dumps({"root": 0, "nodes": [*nodes, {}]}))
        return gicsolve.check(instance, Path(folder, "key.json"), limits=limits)


def check_chain(instance, limits):
    """A strategy of 25 steps, whose two answers each drop another concept and go on alike: it meets 2^25 sets."""
    nodes = [{"query": name, "answers": {"a": q + 1, "b": q + 1}} for q, name in enumerate(instance.query_names)]
    nodes[-1]["answers"] = dict.fromkeys(instance.concepts, len(nodes))
    return check_nodes(instance, nodes, limits)


def chain():
    names = [f"c{h}" for h in range(50)]
    answers = ({"a": names[:q] + names[q + 1 :], "b": names[: q + 1] + names[q + 2 :]} for q in range(0, 50, 2))
    queries = [{"type": "explicit", "name": f"q{q}", "answers": each} for q, each in enumerate(answers)]
    queries.append({"type": "explicit", "name": "who", "answers": {name: [name] for name in names}})
    return gicsolve.load({"format": "gicsolve/1", "concepts": names, "queries": queries})


def call(function, *first, **options):
    return lambda instance, limits: getattr(gicsolve, function)(*first, instance, limits=limits, **options)


def first_question(instance, limits):
    session = gicsolve.play(instance, limits=limits)
    assert session.question
    return session


# Each has an instance or a function that makes it, a memory limit in MB, and what to run.
CASES = {
    "check, overlapping": (chain, 16, check_chain),
    "check, overlapping, with room": (chain, 1024, check_chain),
    "solve, deep": ("singletons:n=10000", 16, call("solve")),
    "solve, deep, with room": ("singletons:n=10000", 1024, call("solve")),
    "solve, tall": (TALL, 16, call("solve")),
    "solve, huge": (HUGE, 12, call("solve")),
    "solve, tall, with room": (TALL, 64, call("solve")),
    "solve, 10,000 rows of thresholds": (thresholds_table, 16, call("solve")),
    "solve, 10,000 rows of thresholds, with room": (thresholds_table, 1024, call("solve")),
    "solve, a billion cells": ("mastermind:pegs=5,colours=8", 4096, call("solve")),
    "solve, a million queries": (lambda: gicsolve.load("group-testing:n=20,d=2").listed(), 1024, call("solve")),
    "solve --minimize average": (MIDDLE, 32, call("solve", minimize="average")),
    "solve --front": (MIDDLE, 32, call("solve", front=True)),
    "solve --errors": ("random:concepts=300,points=60", 32, call("solve", errors=2)),
    "gic": (TALL, 16, call("gic")),
    "report": (MIDDLE, 32, call("report")),
    "measure randomized": ("random:concepts=300,points=40,density=0.3", 16, call("measure", "randomized")),
    "measure fixed-set": (TALL, 16, call("measure", "fixed-set")),
    "solve --radius": (HUGE, 1024, call("solve", goal=Goal(radius="1/10"))),
    "solve --radius, refused": (HUGE, 16, call("solve", goal=Goal(radius="1/10"))),
    "measure packing": (TALL, 16, call("measure", "packing")),
    "measure covering": (TALL, 16, call("measure", "covering")),
    "measure packing, with room": (MIDDLE, 16, call("measure", "packing")),
    "measure covering, with room": (MIDDLE, 24, call("measure", "covering")),
    "measure disagreement": (TALL, 16, call("measure", "disagreement", radius=0)),
    "measure splitting": ("random:concepts=250,points=60,density=0.2", 8, call("measure", "splitting")),
    "measure splitting, with room": ("random:concepts=250,points=60,density=0.2", 32, call("measure", "splitting")),
    "measure teaching": ("random:concepts=2000,points=60", 8, call("measure", "teaching")),
    "measure teaching, cpsat": ("random:concepts=2000,points=60", 8, call("measure", "teaching", engine="cpsat")),
    "simulate test-splitting": (TALL, 16, call("simulate", "test-splitting", **NOISE)),
    "simulate test-splitting, with room": (MIDDLE, 24, call("simulate", "test-splitting", **NOISE)),
    "simulate dhm, with room": (TALL, 48, call("simulate", "dhm", **NOISE)),
    "learn halving": (TALL, 16, call("learn", "halving")),
    "learn all": (MIDDLE, 32, call("learn", "all")),
    "play": (sparse_key, 1024, first_question),
}
DEEP = ("singletons 1000", "singletons 10000", "idle 10000", "idle 100000")
LARGE = ("sorting:n=10", "coins:n=14", "group-testing:n=20,d=2", "mastermind:pegs=5,colours=8")


def limit_row(name):
    source, memory_limit, run = CASES[name]
    warnings.simplefilter("ignore")
    instance = source() if callable(source) else gicsolve.load(source)
    for each in gicsolve.__all__:  # the code is loaded beforehand
        getattr(gicsolve, each)
    gicsolve.measure("randomized", "warmuth")  # and so is the solver of its linear programs
    before, started = restart_peak(), time.perf_counter()
    try:
        result = run(instance, Limits(time_limit=SECONDS, memory_limit=memory_limit))
        ending = getattr(result, "stopped_by", None) or "-"
    except gicsolve.InputError:
        ending = "refused"
    return name, ending, f"{time.perf_counter() - started:.2f}", memory_limit, f"{peak_megabytes() - before:.0f}"


def deep_row(name):
    """Singletons need a query for each concept. The idle strategy repeats its first question, on three concepts."""
    kind, depth = name.split()
    size = int(depth) if kind == "singletons" else 3
    instance = gicsolve.load(f"singletons:n={size}")
    asked = [1] * (int(depth) - size) + list(range(1, size))
    nodes = [{"query": f"x{x}", "answers": {"0": step, "1": len(asked)}} for step, x in enumerate(asked, 1)]
    gicsolve.render(gicsolve.solve("fruit"))  # loads the code
    before = restart_peak()
    verdict, checking = cpu_timed(check_nodes, instance, nodes)
    printing = sum(cpu_timed(gicsolve.render, verdict.strategy, format)[1] for format in ("tree", "key", "json"))
    peak = peak_megabytes() - before
    return kind, f"{int(verdict.strategy.worst_cost):,}", f"{checking:.2f}", f"{printing:.2f}", f"{peak:,.0f}"


def load_row(source):
    gicsolve.load("cube:n=1")  # loads the code
    before, started = restart_peak(), time.process_time()
    instance = gicsolve.load(source)
    queries = len(instance.queries)  # a game on items lists them only now
    seconds, peak = time.process_time() - started, peak_megabytes() - before
    return f"`{source}`", f"{len(instance.concepts):,}", f"{queries:,}", f"{seconds:.1f}", f"{peak:,.0f}"


TABLES = [
    (limit_row, CASES, ("Case", "Stopped by", f"Seconds, of {SECONDS}", "Limit, MB", "Peak, MB")),
    (deep_row, DEEP, ("Strategy", "Depth", "Checking, CPU seconds", "Printing", "Peak, MB")),
    (load_row, LARGE, ("Instance", "Concepts", "Queries", "CPU seconds", "Peak, MB")),
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the cases whose names have all these")
    words = parser.parse_args().words
    for row, names, headings in TABLES:
        print_head(*headings)
        for name in names:
            if all(word in name for word in words):
                print_row(*in_fresh_process(row, name))
