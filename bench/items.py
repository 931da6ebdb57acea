"""Games on items, on two threads: the search with no list, its proof, and the search on the list where that fits.

Each case runs in a process of its own, for its peak memory. A time is processor time, and counts loading and checking.
"""

import argparse
import tempfile

from rows import bounds, check_agreement, print_head, print_row, rounded, show_time
from running import cpu_timed, in_fresh_process, peak_megabytes

import gicsolve

MOST_LISTED = 2**17  # queries
CASES = [
    ("coins:n=12", 0),
    ("coins:n=40", 0),
    ("coins:n=121", 0),
    ("coins:n=363", 0),
    ("group-testing:n=13,d=5", 0),
    ("group-testing:n=17,d=3", 0),
    ("group-testing:n=30,d=3", 0),
    ("group-testing:n=63,d=2", 0),
    ("group-testing:n=32,d=1", 1),
    ("group-testing:n=32,d=1", 2),
]


def row(family, errors, seconds):
    options = {"errors": errors, "repeat": errors > 0, "limits": gicsolve.Limits(threads=2, time_limit=seconds)}
    gicsolve.solve("cube:n=1")  # loads the modules
    result, solving = cpu_timed(gicsolve.solve, family, **options)
    megabytes = peak_megabytes()
    with tempfile.NamedTemporaryFile() as proof:
        _, writing = cpu_timed(gicsolve.solve, family, proof=proof.name, **options)
        verdict, checking = cpu_timed(gicsolve.check, family, proof.name)
    assert verdict, verdict.message
    check_agreement(result, verdict)
    on_list = ""
    if gicsolve.load(family).game.query_count <= MOST_LISTED:
        listed, listing = cpu_timed(lambda: gicsolve.solve(gicsolve.load(family).listed(), **options))
        check_agreement(result, listed)
        on_list = show_time(listing, listed)
    cells = bounds(result), show_time(solving, result), f"{rounded(megabytes)} MB", show_time(writing + checking)
    return f"`{family}`", errors, *cells, on_list


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=60)
    limit = parser.parse_args().time_limit
    print_head("Game", "Lies", "CC", "Solve", "Peak memory", "Prove and check", "Solve on the list")
    for family, errors in CASES:
        print_row(*in_fresh_process(row, family, errors, limit))
