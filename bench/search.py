"""Measures the cost search: vectors, a second thread or worker, growth, the memory limit."""

import argparse

import tables
from rows import bounds, check_agreement, print_head, print_row
from running import best_of_three, in_fresh_process, parse_with_only, peak_megabytes, restart_peak, search, wall_timed

import gicsolve
from gicsolve._kernel import native

BY_VECTORS = {
    "random labels 300 × 30": lambda: tables.as_instance(tables.random_labels(300, 30)),
    "random labels 120 × 200": lambda: tables.as_instance(tables.random_labels(120, 200)),
    "priced 400 × 50": lambda: tables.priced(400, 50, 0.5, 9),
    "`group-testing:n=13,d=3`": lambda: gicsolve.load("group-testing:n=13,d=3").listed(),
}
LONG = {
    "sparse 160 × 80": lambda: gicsolve.load(tables.random_family(160, 80, 0.15)),
    "priced 500 × 60": lambda: tables.priced(500, 60, 0.3, 9),
    "random labels 450 × 34": lambda: tables.as_instance(tables.random_labels(450, 34)),
    "planted rule 1,000 × 30": lambda: tables.as_instance(tables.planted_rule(1000, 30)),
}
ON_CLUSTER = {
    "random labels 1,000 × 50": (lambda: tables.as_instance(tables.random_labels(1000, 50)), "worst"),
    "sparse 200 × 90": (lambda: gicsolve.load(tables.random_family(200, 90, 0.15)), "worst"),
    "priced 900 × 80": (lambda: tables.priced(900, 80, 0.3, 9), "worst"),
    "Mastermind (4, 7), average": (lambda: gicsolve.load("mastermind:pegs=4,colours=7,win=0"), "average"),
}
SIZES = (
    "thresholds:n=500",
    "thresholds:n=5000",
    "singletons:n=200",
    "singletons:n=2000",
    *(tables.random_family(concepts, 100, 0.5) for concepts in (2000, 20_000, 200_000)),
)


def fastest(instance, without):
    def run():
        result = search(instance, gicsolve.Limits(threads=1, time_limit=5), without)
        return result, result.search_seconds

    return best_of_three(run)[0]


def vectors():
    """A level that this processor lacks falls back to the next, so the title says which is its widest."""
    levels = {"AVX-512": (), "AVX2": ("avx512",), "No vectors": ("vectors",)}
    print_head(f"Instance (at most {native.VECTORS} here)", "CC", *levels)
    for name, build in BY_VECTORS.items():
        instance = build()
        results = [fastest(instance, without) for without in levels.values()]
        check_agreement(*results)
        print_row(name, bounds(results[0]), *(f"{result.search_seconds:.2g} s" for result in results))


def threads():
    print_head("Instance", "CC", "One thread", "Two threads", "Ratio")
    for name, build in LONG.items():
        instance = build()
        one, two = (search(instance, gicsolve.Limits(threads=count, time_limit=60)) for count in (1, 2))
        check_agreement(one, two)
        seconds = one.search_seconds, two.search_seconds
        print_row(name, bounds(two), *(f"{each:.1f} s" for each in seconds), f"{seconds[0] / seconds[1]:.2f}×")


def cluster():
    """One-thread workers, each in a process of its own, on loopback."""
    from distributed import LocalCluster

    print_head("Instance", "Value", "No cluster", "One worker", "Two workers", "One / two")
    for name, (build, minimize) in ON_CLUSTER.items():
        instance, limits = build(), gicsolve.Limits(threads=1, time_limit=200)
        results = [gicsolve.solve(instance, minimize=minimize, limits=limits)]
        for workers in (1, 2):
            with LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as at:
                results.append(
                    gicsolve.solve(instance, minimize=minimize, limits=limits, scheduler=at.scheduler_address)
                )
        check_agreement(*results)
        seconds = [result.search_seconds for result in results]
        print_row(name, bounds(results[2]), *(f"{each:.0f} s" for each in seconds), f"{seconds[1] / seconds[2]:.2f}×")


def solve_and_measure(source, limits):
    """The bounds, the seconds to load and to solve, the peak memory, and the part of it above the loaded instance."""
    gicsolve.solve("warmuth")  # so that loading the code is not counted
    instance, loading = wall_timed(LONG[source]) if source in LONG else wall_timed(gicsolve.load, source)
    peak_of_loading = peak_megabytes()
    loaded = restart_peak()
    result = gicsolve.solve(instance, limits=limits)
    return bounds(result), loading, result.seconds, max(peak_of_loading, peak_megabytes()), peak_megabytes() - loaded


def growth(sources=SIZES, time_limit=10):
    print_head("Instance", "CC", "Load", "Solve", "Peak memory")
    limits = gicsolve.Limits(time_limit=time_limit)
    for source in sources:
        value, loading, solving, peak, _ = in_fresh_process(solve_and_measure, source, limits)
        print_row(f"`{source}`", value, f"{loading:.2f} s", f"{solving:.2f} s", f"{peak:.0f} MB")


def memory():
    print_head("--memory-limit", "CC", "Solve", "Memory above the instance")
    for limit in (16, 32, 64, 1024):
        limits = gicsolve.Limits(memory_limit=limit, time_limit=60)
        value, _, solving, _, above = in_fresh_process(solve_and_measure, "priced 500 × 60", limits)
        print_row(f"{limit} MB", value, f"{solving:.1f} s", f"{above:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instance", help="instead, load and solve this one, within ten minutes")
    options, parts = parse_with_only(parser, vectors, threads, cluster, growth, memory)
    if options.instance:
        growth([options.instance], time_limit=600)
    else:
        for part in parts:
            part()
