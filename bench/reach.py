"""Instances at the edge of what can be settled, on two threads. A time counts loading and checking too."""

import argparse
from itertools import combinations, product

import networkx
import numpy as np
import tables
from rows import bounds, print_head, print_row, show_time
from running import timed

import gicsolve


def function_of_bits(count, function):
    return tables.as_instance(np.array([(function(bits), *bits) for bits in product((0, 1), repeat=count)], int))


def is_connected(bits):
    graph = networkx.empty_graph(6)
    graph.add_edges_from(edge for edge, bit in zip(combinations(range(6), 2), bits, strict=True) if bit)
    return networkx.is_connected(graph)


def is_and_of_ors(bits):
    return all(map(any, np.reshape(bits, (4, 4))))


BUILT = {
    "connectivity on 6 vertices": lambda: function_of_bits(15, is_connected),
    "an AND of 4 ORs of 4 bits": lambda: function_of_bits(16, is_and_of_ors),
}
CASES = {
    ("CC", gicsolve.solve): [
        "connectivity on 6 vertices",
        "an AND of 4 ORs of 4 bits",
        "selection:n=8,k=4",
        "sorting:n=9",
        "mastermind:pegs=4,colours=10,repeats=0",
        tables.random_family(250, 100, 0.12),
    ],
    ("GIC", gicsolve.gic): [
        "mastermind:pegs=3,colours=9",
        "mastermind:pegs=4,colours=8",
        tables.random_family(1000, 60, 0.3),
    ],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=60)
    limit = parser.parse_args().time_limit
    print_head("Instance", "Quantity", "Value", "Time")
    for (quantity, function), names in CASES.items():
        for name in names:
            result, seconds = timed(function, BUILT[name]() if name in BUILT else name, threads=2, seconds=limit)
            print_row(name if name in BUILT else f"`{name}`", quantity, bounds(result), show_time(seconds, result))
