"""Fixed sets and strategies in rounds, against plain models on a SAT solver and on CP-SAT. Times are CPU seconds.

Each model is asked only the two questions that settle the value: is there a strategy at that cost, and is there one
at a unit less? It is told the value, and building it is not timed. The models have a variable for each query and a
clause for each conflicting pair; for several rounds, a copy of the variables for each concept and round.
"""

import argparse
import threading
import time
from functools import partial
from itertools import combinations

import numpy as np
from ortools.sat.python import cp_model
from pysat.card import CardEnc, EncType
from pysat.solvers import Solver
from rows import bounds, print_head, print_row, show_time
from running import cpu_timed

import gicsolve

MOST_LITERALS = 20_000_000  # of a model that is built whole
PAIRS_AT_ONCE = 200  # that a larger one gains from a solution that leaves some


def cube(dimensions):
    corners = range(2**dimensions)
    return gicsolve.from_function(corners, corners, lambda a, b: (a ^ b).bit_count())


BUILT = {"distances in the 9-cube": lambda: cube(9)}
CASES = [
    ("group-testing:n=8,d=2", 1),
    ("group-testing:n=10,d=2", 1),
    ("distances in the 9-cube", 1),
    ("mastermind:pegs=4,colours=6", 1),
    ("random:concepts=40,points=60,density=0.08,seed=1", 1),
    ("random:concepts=80,points=60,density=0.05,seed=1", 1),
    ("thresholds:n=63", 3),
    ("sorting:n=6", 2),
    ("random:concepts=64,points=32,density=0.3,seed=1", 2),
]


class Model:
    """Clauses, and groups of variables of which at most `budget` may be true. A variable is a number from 1."""

    def __init__(self, codes, rounds):
        """`codes[h, q]` is the answer of concept h to query q."""
        self.codes = codes
        concepts, queries = codes.shape
        self.is_lazy = rounds == 1 and concepts**2 * queries > 2 * MOST_LITERALS
        self.is_too_large = rounds > 1 and concepts**2 * queries * rounds * 4 > MOST_LITERALS
        first = np.arange(1, queries + 1)
        later = queries + 1 + np.arange(concepts * (rounds - 1) * queries).reshape(concepts, rounds - 1, queries)
        self.top = queries + later.size
        self.groups = [first.tolist()] if rounds == 1 else [[*first.tolist(), *each.ravel().tolist()] for each in later]
        self.clauses = []
        if not (self.is_lazy or self.is_too_large):
            for g, h in combinations(range(concepts), 2):
                self._add_pair(np.flatnonzero(codes[g] != codes[h]), first, later[g], later[h])

    def _add_pair(self, differing, first, of_one, of_other):
        """Two concepts get the same batch for as long as no query has separated them, and some query must."""
        separated = first[differing].tolist()
        for one, other in zip(of_one, of_other, strict=True):
            self.top += 1
            self.clauses.append([*separated, self.top])  # the new variable says that they are still together
            for x, y in zip(one.tolist(), other.tolist(), strict=True):
                self.clauses += [[-self.top, -x, y], [-self.top, x, -y]]
            separated = separated + one[differing].tolist()
        self.clauses.append(separated)

    def broken_by(self, chosen):
        """For a lazy model: the clauses of some pairs that these queries do not part."""
        seen, clauses = {}, []
        for h, row in enumerate(self.codes[:, chosen].tolist() if self.is_lazy else ()):
            g = seen.setdefault(tuple(row), h)
            if g != h and len(clauses) < PAIRS_AT_ONCE:
                clauses.append((np.flatnonzero(self.codes[g] != self.codes[h]) + 1).tolist())
        return clauses


def on_sat(model, budget, seconds):
    """Whether there is a strategy within the budget, or None if the time runs out; and the seconds taken."""
    with Solver(name="glucose4", bootstrap_with=model.clauses) as solver:
        top = model.top
        for group in model.groups:
            limit = CardEnc.atmost(group, budget, top, encoding=EncType.seqcounter)
            top = max(top, limit.nv)
            solver.append_formula(limit.clauses)
        started = time.process_time()
        timer = threading.Timer(seconds, solver.interrupt)
        timer.start()
        while found := solver.solve_limited(expect_interrupt=True):
            values = solver.get_model()
            broken = model.broken_by([q for q in range(model.codes.shape[1]) if values[q] > 0])
            if not broken:
                break
            solver.append_formula(broken)
        timer.cancel()
        return found, time.process_time() - started


def on_cpsat(model, budget, seconds):
    program = cp_model.CpModel()
    variables = [None, *(program.new_bool_var("") for _ in range(model.top))]
    for group in model.groups:
        program.add(sum(variables[x] for x in group) <= budget)
    clauses, taken = model.clauses, 0
    while taken < seconds:
        for clause in clauses:
            program.add_bool_or([variables[x] if x > 0 else ~variables[-x] for x in clause])
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.max_time_in_seconds = seconds - taken
        status, solving = cpu_timed(solver.solve, program)
        taken += solving
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return (False if status == cp_model.INFEASIBLE else None), taken
        clauses = model.broken_by([q for q in range(model.codes.shape[1]) if solver.value(variables[q + 1])])
        if not clauses:
            return True, taken
    return None, taken


def settle(engine, model, value, seconds):
    """The seconds for both questions, as text."""
    if model.is_too_large:
        return "too large"
    total = 0
    for budget in (value - 1, value):
        found, taken = engine(model, budget, seconds)
        assert found in (None, budget == value), "the model contradicts the search"
        total += taken
        if found is None:
            return f"open after {show_time(total)}"
    return show_time(total)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=8, help="for each question to a model")
    parser.add_argument("--zoo", help="the zoo table of CP4IM, for two rounds")
    parser.add_argument("--only", default="", help="a part of the instances' names")
    arguments = parser.parse_args()
    if arguments.zoo:
        BUILT["the zoo table"] = lambda: gicsolve.load(arguments.zoo, header=False, ignore="1")
        CASES.append(("the zoo table", 2))
    gicsolve.measure("fixed-set", "group-testing:n=4,d=2")  # so that no case pays for an import
    gicsolve.solve("thresholds:n=5", rounds=2)
    print_head("Instance", "Rounds", "Value", "Default", "SAT", "CP-SAT")
    for name, rounds in (case for case in CASES if arguments.only in case[0]):
        instance = BUILT[name]() if name in BUILT else gicsolve.load(name)
        solve = partial(gicsolve.measure, "fixed-set") if rounds == 1 else partial(gicsolve.solve, rounds=rounds)
        result, seconds = cpu_timed(solve, instance, limits=gicsolve.Limits(threads=1, time_limit=120))
        model = Model(np.stack([query.answers.codes for query in instance.queries], axis=1), rounds)
        others = [settle(engine, model, int(result.upper_bound), arguments.time_limit) for engine in (on_sat, on_cpsat)]
        print_row(name if name in BUILT else f"`{name}`", rounds, bounds(result), show_time(seconds, result), *others)
