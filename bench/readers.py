"""Measures the reading of a table with four measurements, as thresholds and read once, at 10,000 and 100,000 rows.

Each case loads in a process of its own. "Peak" is how far the process grew while it loaded, and "Cells" is what a
search then builds, within its limits.
"""

import argparse
import random
import tempfile
import time
from itertools import product
from pathlib import Path

from rows import print_head, print_row
from running import in_fresh_process, peak_megabytes, restart_peak

from gicsolve import InputError, load

CELLS = {
    "4 digits": lambda rng: f"{rng.uniform(0, 100):.2f}",
    "all different": lambda rng: f"{rng.uniform(0, 100):.6f}",
    "ranges": lambda rng: f"{(low := rng.uniform(0, 50)):.1f}-{low + rng.uniform(0, 5):.1f}",
}


def measure(path, way):
    before, started = restart_peak(), time.process_time()
    try:
        instance = load(path, measurements=way)
    except InputError:
        instance = None
    spent = f"{time.process_time() - started:.1f} s", f"{peak_megabytes() - before:,.0f} MB"
    if instance is None:
        return "refused", *spent, ""
    cells = sum(len(instance.concepts) * (len(each.names) if each.overlap else 1) for each in instance.labels)
    return f"{len(instance.query_names):,}", *spent, f"{cells / 2**20:,.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    sizes = parser.parse_args().rows
    print_head("Readings", "Asked", "Rows", "Queries", "CPU time", "Peak", "Cells")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for kind, way, rows in product(CELLS, ("thresholds", "once"), sizes):
            rng = random.Random(1)
            lines = (f"r{row},{','.join(CELLS[kind](rng) for _ in range(4))}\n" for row in range(rows))
            path.write_text("name,a,b,c,d\n" + "".join(lines))
            print_row(kind, way, f"{rows:,}", *in_fresh_process(measure, path, way))


if __name__ == "__main__":
    main()
