"""Times the least average and size, the other prices, and wrong answers. The options add outside data and peers."""

import argparse
import json
import re
import sys
from functools import partial
from pathlib import Path

import tables
from rows import bounds, print_head, print_row, rounded, show_time
from running import best_of_three, parse_with_only, run_program, timed

import gicsolve

PRICED = {  # with the costliest price of a test
    "sparse 100 × 50": (lambda: tables.identification(tables.random_family(100, 50, 0.15)), 1),
    "sparse 120 × 60": (lambda: tables.identification(tables.random_family(120, 60, 0.15)), 1),
    "priced 400 × 50": (lambda: tables.identification(tables.random_family(400, 50, 0.5)), 9),
    "70 × 40, density 0.2, prices to 100": (lambda: tables.identification(tables.random_family(70, 40, 0.2)), 100),
    "`intervals:n=24`": (lambda: tables.identification("intervals:n=24"), 1),
    "tic-tac-toe": (tables.tic_tac_toe, 1),
}


def fastest_run(command, seconds):
    """What a program prints, and the seconds that it takes. Runs under three seconds are the best of three."""
    return best_of_three(lambda: run_program(*command, seconds=seconds), if_under=3)


def totals(options):
    """Both sides run as commands. A peer counts the winning guess too, which adds one for each concept."""
    games = {
        f"Mastermind, {pegs} pegs and {colours} colours": (
            [f"mastermind:pegs={pegs},colours={colours},win=0"],
            options.mmstrat and [options.mmstrat, "-r", f"p{pegs}c{colours}r", "-s", "optimal", "-q", "-S"],
        )
        for pegs, colours in ((4, 6), (5, 5), (4, 7))
    }
    if options.words:
        answers, guesses = options.words
        peer = options.wordle and [options.wordle, "-h", answers, "-a", guesses, "-w", "salet"]
        games["Wordle from `salet`"] = ([f"wordle:answers={answers},guesses={guesses},win=0", "--first", "salet"], peer)
    games |= {f"`sorting:n={n}`": ([f"sorting:n={n}"], None) for n in (7, 8)}
    print_head("Least total", "Value", "Search", "Command", "Specialist", "Specialist / command")
    for name, (words, peer) in games.items():
        solve = [sys.executable, "-m", "gicsolve", "solve", *words, "--minimize", "average", "--threads", 1, "--json"]
        printed, ours = fastest_run(solve, options.time_limit)
        if not printed:
            print_row(name, "", "", "open", "", "")
            continue
        result = json.loads(printed)
        cells = ["", ""]
        if peer:
            printed, theirs = fastest_run(peer, options.time_limit)
            if printed and not re.search(rf"\b{int(result['total_cost']) + result['concepts']}\b", printed):
                sys.exit(f"{peer[0]} disagrees on {name}: {printed}")
            cells = [show_time(theirs), rounded(theirs / ours) if printed else ""]
        print_row(name, result["total_cost"], show_time(result["search_seconds"]), show_time(ours), *cells)


def keys(options):
    """The least size, and the least total where answers overlap."""
    instances = {
        "tic-tac-toe": tables.as_instance(tables.tic_tac_toe()),
        "random labels 60 × 24": tables.as_instance(tables.random_labels(60, 24)),
        "14 × 40, a fifth unknown": tables.with_unknowns(14, 40),
        "40 × 30, a fifth unknown": tables.with_unknowns(40, 30),
    }
    instances |= {Path(path).stem: gicsolve.load(path) for path in options.keys}
    solve = partial(timed, gicsolve.solve, goal=gicsolve.Goal(allow_ambiguous=True), seconds=options.key_time_limit)
    print_head("Table", "Least size", "Time", "Least total", "Time")
    for name, instance in instances.items():
        size, size_seconds = solve(instance, minimize="size")
        total, total_seconds = solve(instance, minimize="average")
        size_cells = [bounds(size), show_time(size_seconds, size)]
        print_row(name, *size_cells, bounds(total, total.concepts), show_time(total_seconds, total))


def prices(_):
    print_head("Worst case", "One price", "By answer", "Set-ups", "By target")
    for name, (build, costliest) in PRICED.items():
        variants = tables.priced_variants(build(), costliest)
        plain, *others = (timed(gicsolve.solve, gicsolve.load(each), seconds=10)[0] for each in variants)
        cells = [
            f"{rounded(other.search_seconds / plain.search_seconds)}×" if other.value else f"open: {bounds(other)}"
            for other in others
        ]
        print_row(name, show_time(plain.search_seconds, plain), *cells)


def errors(options):
    sources = ["thresholds:n=63", options.faces] if options.faces else ["thresholds:n=63"]
    print_head("With `--repeat`", "Errors", "CC", "Two threads")
    for source in sources:
        result, seconds = timed(gicsolve.solve, gicsolve.load(source), errors=1, repeat=True, threads=2)
        print_row(f"`{Path(source).name}`", 1, bounds(result), show_time(seconds, result))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=90, help="seconds for each least total")
    parser.add_argument("--words", nargs=2, metavar=("ANSWERS", "GUESSES"), help="Wordle's lists")
    parser.add_argument("--keys", nargs="*", default=[], metavar="FILE", help="instance files, as `export` writes them")
    parser.add_argument("--key-time-limit", type=float, default=10, help="seconds for each of their sizes and totals")
    parser.add_argument("--faces", metavar="FILE", help="a table of the faces of Guess Who")
    parser.add_argument("--mmstrat", metavar="PROGRAM", help="widmaN/mastermind-strategy, built")
    parser.add_argument("--wordle", metavar="PROGRAM", help="alex1770/wordle, built")
    options, parts = parse_with_only(parser, totals, keys, prices, errors)
    for part in parts:
        part(options)
