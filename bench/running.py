"""How the benchmarks run things, and measure their time and memory. The memory needs Linux, for /proc."""

import multiprocessing
import re
import subprocess
import sys
import time
import venv
from concurrent.futures import ProcessPoolExecutor
from math import inf
from pathlib import Path

import gicsolve
from gicsolve._model.limits import Clock
from gicsolve._model.objective import Objective
from gicsolve._model.problem import Problem
from gicsolve._solve.engines import run_engine
from gicsolve._solve.search_options import SearchOptions


def parse_with_only(parser, *parts):
    """Add `--only` and read the command line. Return its options, and the parts to run: the one named, or all."""
    by_name = {part.__name__: part for part in parts}
    parser.add_argument("--only", choices=by_name)
    options = parser.parse_args()
    return options, [by_name[options.only]] if options.only else parts


def search(instance, limits, without=(), minimize="worst", goal=None):
    """The kernel's search without these techniques, and with no polish afterwards."""
    options = SearchOptions(polish=False, without=without, objective=Objective(minimize))
    return run_engine(Problem.of(instance, goal), Clock(limits), "search", options)[0]


def wall_timed(function, *arguments, **options):
    """The result of one call, and the seconds that it took."""
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def cpu_timed(function, *arguments, **options):
    """The result of one call, and the processor's seconds on all threads."""
    started = time.process_time()
    return function(*arguments, **options), time.process_time() - started


def best_of_three(run, if_under=1):
    """`run` returns a result and its seconds. If those are few, it runs twice more, and the fastest counts."""
    runs = [run()]
    if runs[0][1] < if_under:
        runs += [run(), run()]
    return min(runs, key=lambda each: each[1])


def timed(function, *arguments, threads=1, seconds=60, **options):
    """The result of a function that takes `limits`, and its seconds. Runs under a second are the best of three."""
    limits = gicsolve.Limits(threads=threads, time_limit=seconds)
    return best_of_three(lambda: wall_timed(function, *arguments, limits=limits, **options))


def run_program(*command, seconds=60, **options):
    """What it prints and the seconds taken; nothing and infinity if it runs out of time."""
    words = [str(word) for word in command]
    try:
        done, taken = wall_timed(subprocess.run, words, capture_output=True, text=True, timeout=seconds, **options)
    except subprocess.TimeoutExpired:
        return "", inf
    return done.stdout, taken


def install_peers(name, requirements):
    """The peers' own Python, since they pin libraries that gicsolve does not need."""
    folder = Path(__file__).parent.parent / "build" / name
    if not (folder / "installed").exists():
        venv.create(folder, with_pip=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *requirements], check=True, stdout=sys.stderr)
        (folder / "installed").touch()
    return folder / "bin/python"


def in_fresh_process(function, *arguments):
    """The result of a call in a process of its own, whose memory holds nothing from earlier cases."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_megabytes():
    """The most that this process has held, since it began or since `restart_peak`."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def restart_peak():
    """Let the peak start afresh from what the process holds now, and return those megabytes."""
    Path("/proc/self/clear_refs").write_text("5")
    return peak_megabytes()
