"""The randomized cost: the least, over lotteries of strategies, of the largest expected charge.

By the minimax theorem it is also the largest least average, over all priors. So any lottery bounds it from above, and
any prior from below. A linear program finds the best lottery of the strategies known so far, and the prior that is
hardest for them; the search for the least average under that prior gives the next strategy.

A lottery may also relabel its strategy by a random symmetry, and then charges the concepts of an orbit alike. So the
program needs only a row for each orbit. A small class does without that, as a plain lottery is simpler to use.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import lcm
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gicsolve._chance.matrix_game import FloatGame, solve_exactly
from gicsolve._check.header import proof_writer, write_line
from gicsolve._model.bits import mask_of
from gicsolve._model.errors import UnsupportedError
from gicsolve._model.exact import INFINITY, Exact, scale_to_integers
from gicsolve._model.files import FilePath
from gicsolve._model.instance import concept_index
from gicsolve._model.limits import Clock, MemoryWatch, Stopped
from gicsolve._model.objective import Objective
from gicsolve._model.orbits import orbits_under
from gicsolve._model.problem import Problem
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._model.strategy import Strategy
from gicsolve._solve.engines import cost_complexity, run_engine
from gicsolve._solve.kernel_problem import fits_kernel, open_search, symmetry_effort
from gicsolve._solve.proof import warn_if_weaker, write_cost_lines
from gicsolve._solve.search_options import SearchOptions
from gicsolve._solve.summary import show_names
from gicsolve._text.columns import columns
from gicsolve._text.values import with_decimal

from .request import Measured, MeasureRequest, WitnessText

AVERAGE = SearchOptions(objective=Objective("average"))
GRAIN = 1 << 30  # floats become whole weights out of this many
TOLERANCE = 1e-7  # of the floats, which only suggest
STEADINESS = 0.8  # the weight of the best prior so far, in the next one tried
MOST_PLAIN_CONCEPTS = 100  # up to which no symmetries are used
SYMMETRY_EFFORT = 500_000_000  # in ticks, for finding them


def randomized_cost(request: MeasureRequest) -> Measured:
    """The randomized cost, with its lottery and its prior. The best worst-case strategy is the first column."""
    problem, clock = request.problem, request.clock
    worst = cost_complexity(problem, clock.share(clock.seconds_left / 4, quiet=True), polish=False)
    if worst.unsplittable:
        kept = mask_of(concept_index(problem.instance, name) for name in worst.unsplittable)
        return Measured(INFINITY, INFINITY, {}, kept)
    search = _ColumnGeneration(problem, clock, _find_symmetries(problem, clock))
    with suppress(Stopped):
        search.add(worst.strategy)
        search.run()
    return Measured(search.lower_bound, search.upper_bound, search.witness())


def _find_symmetries(problem: Problem, clock: Clock) -> list[list[int]]:
    """Return permutations of the concepts that keep the goal, the queries and their prices."""
    if problem.size <= MOST_PLAIN_CONCEPTS or not fits_kernel(problem):
        return []
    try:
        clock.check_time()
        search = open_search(problem, clock, SearchOptions())
    except Stopped:
        return []
    effort = symmetry_effort(SYMMETRY_EFFORT, clock)
    return [concepts for concepts, _ in search.symmetries([0] * problem.size, effort)]


class _ColumnGeneration:
    """The strategies known so far, and the best bounds that they have given.

    A strategy's column has its mean charge on each orbit, in the game's unit over `denominator`. A prior has a weight
    for each orbit, which its concepts share equally.
    """

    def __init__(self, problem: Problem, clock: Clock, symmetries: list[list[int]]):
        self.problem = problem
        self.symmetries = symmetries
        self.orbits = orbits_under(symmetries, problem.size)
        self.denominator = lcm(*map(len, self.orbits))
        self.clock = clock
        self.memory = MemoryWatch(clock)
        self.strategies: dict[tuple[int, ...], Strategy] = {}  # by their columns
        self.columns: list[tuple[int, ...]] = []
        self.lower_bound: Exact = Fraction(0)
        self.upper_bound: Exact = INFINITY
        self.prior: Sequence[int] = [len(orbit) for orbit in self.orbits]  # the weights that give each bound
        self.lottery: Mapping[int, int] = {}

    def run(self) -> None:
        """Close the bounds: in floats while that finds new strategies, and then exactly."""
        self.respond(self.prior)
        if self.lower_bound == self.upper_bound:
            return
        game = FloatGame(len(self.orbits))
        needed: set[int] = set()  # the columns that have refuted an exact prior; each round adds one, or a new column
        while self.lower_bound < self.upper_bound:
            found = game.solve(self.columns, self.clock)
            if found is None:
                needed.add(self.confirm([], [], range(len(self.columns))))
                continue
            self.offer(dict(enumerate(_whole(found.lottery))))
            averages = np.array(game.floats) @ found.prior
            if self.lower_bound < self.upper_bound and not self.improve(game, found.prior, averages.min()):
                tight = np.flatnonzero(averages <= averages.min() + TOLERANCE).tolist()
                needed.add(self.confirm(found.rows, found.columns, {*tight, *needed}))

    def improve(self, game: FloatGame, prior: NDArray[np.float64], average: float) -> bool:
        """Looks for a new strategy that is below this average under the prior.

        The program's priors swing from one extreme to another, so it first tries one near the best so far (Wentges).
        """
        whole = sum(self.prior)
        best = np.array([weight / whole for weight in self.prior])
        for tried in (STEADINESS * best + (1 - STEADINESS) * prior, prior):
            known = len(self.columns)
            is_new = self.respond(_whole(tried)) == known
            if is_new and prior @ game.scaled(self.columns[known]) < average - TOLERANCE:
                return True
        return False

    def confirm(self, rows: Sequence[int], basis: Sequence[int], others: Iterable[int]) -> int:
        """Solves the game on these columns exactly, and returns the best response to its prior."""
        chosen = [*basis, *sorted({*others} - {*basis})]
        prior, lottery = solve_exactly([self.columns[s] for s in chosen], rows, len(basis), self.clock)
        self.offer(dict(zip(chosen, lottery, strict=True)))
        try:
            return self.respond(prior)
        except UnsupportedError:  # the weights are too long for the kernel, and the class too large for Python
            self.clock.note("size")
            raise Stopped from None

    def respond(self, prior: Sequence[int]) -> int:
        """The column of a strategy of least average. Raises Stopped if a limit leaves that open."""
        self.clock.step()
        problem = self.problem.with_priors(self.by_concept(prior))
        result = run_engine(problem, self.clock.share(quiet=True), "search", AVERAGE)[0]
        if result.lower_bound > self.lower_bound:
            self.lower_bound = result.lower_bound
            self.prior = prior
        column = self.add(result.strategy)
        self.clock.report("randomized", self.lower_bound, self.upper_bound)
        if result.value is None:
            raise Stopped
        return column

    def by_concept(self, prior: Sequence[int]) -> list[int]:
        """Return a whole weight for each concept."""
        weights = [0] * self.problem.size
        for orbit, weight in zip(self.orbits, prior, strict=True):
            for concept in orbit:
                weights[concept] = weight * self.denominator // len(orbit)
        return weights

    def add(self, strategy: Strategy | None) -> int:
        """Return the number of a strategy's column, which is added if it is new; or -1 for no strategy."""
        if strategy is None:
            return -1
        costs = [int(cost / self.problem.game.unit) for cost in strategy.costs.values()]
        charges = tuple(sum(costs[h] for h in orbit) * self.denominator // len(orbit) for orbit in self.orbits)
        if self.strategies.setdefault(charges, strategy) is strategy:
            self.columns.append(charges)
            self.offer({len(self.columns) - 1: 1})
            self.memory.check()
        return self.columns.index(charges)

    def offer(self, lottery: Mapping[int, int]) -> None:
        """Keep a lottery, given as a whole weight for each column, if it lowers the upper bound."""
        lottery = {column: weight for column, weight in lottery.items() if weight}
        rows = zip(*(self.columns[column] for column in lottery), strict=True)
        most = max(sum(map(mul, lottery.values(), row)) for row in rows)
        value = most * self.problem.game.unit / (sum(lottery.values()) * self.denominator)
        if value < self.upper_bound:
            self.upper_bound = value
            self.lottery = lottery

    def witness(self) -> dict[str, Any]:
        problem = self.problem
        names = problem.instance.concepts
        weights = self.by_concept(self.prior)
        whole = sum(weights)
        witness: dict[str, Any] = {
            "prior": {name: Fraction(w, whole) for name, w in zip(names, weights, strict=True) if w}
        }
        lottery = []
        expected = dict.fromkeys(names, Fraction(0))  # each concept's cost, without any relabelling
        for column, weight in sorted(self.lottery.items(), key=lambda item: -item[1]):
            strategy = self.strategies[self.columns[column]]
            chance = Fraction(weight, sum(self.lottery.values()))
            average = Fraction(sum(map(mul, problem.weights, strategy.costs.values())), sum(problem.weights))
            lottery.append({"chance": chance, "strategy": replace(strategy, average_cost=average, _problem=problem)})
            for name, cost in strategy.costs.items():
                expected[name] += chance * cost
        if lottery:
            witness["lottery"] = lottery
        if max(expected.values()) > self.upper_bound:
            witness["symmetries"] = [[names[image] for image in images] for images in self.symmetries]
        return witness


def _whole(shares: NDArray[np.float64]) -> list[int]:
    return [round(share * GRAIN) for share in shares.tolist()]


def lottery_text(result: Result, witness: Mapping[str, Any]) -> WitnessText:
    heaviest = sorted(witness["prior"].items(), key=lambda item: -item[1])
    heading = "Hardest prior so far" if result.value is None else "Hardest prior"
    facts = [(heading, show_names(f"{name}: {_show_chance(share)}" for name, share in heaviest))]
    if "lottery" not in witness:
        return WitnessText(facts)
    rows = [("chance", "first question", "worst cost")]
    for entry in witness["lottery"]:
        first = entry["strategy"].nodes[0].query
        worst = with_decimal(entry["strategy"].worst_cost)
        rows.append((_show_chance(entry["chance"]), "-" if first is None else first, worst))
    title = "Lottery of strategies:"
    if "symmetries" in witness:
        title = "Lottery of strategies, each then relabelled by a random symmetry (the witness lists generators):"
    return WitnessText(facts, [title, *columns(rows, indent="  ")])


def _show_chance(share: Fraction) -> str:
    return str(share) if share.denominator < 10**6 else f"≈{float(share):.3g}"


def check_provable(problem: Problem) -> None:
    """Refuse, before the search, a proof that could not be written."""
    if problem.overlaps:
        raise UnsupportedError("the randomized cost has none where answers overlap", place=option("proof"))
    if not fits_kernel(problem.with_priors([1] * problem.size), "average"):
        raise UnsupportedError("it needs the compiled search, and prices that fit it", place=option("proof"))


def write_randomized_proof(problem: Problem, result: Result, path: FilePath, clock: Clock) -> None:
    """Proves the least average under the result's prior, and lists its lottery."""
    witness = {} if result.witness is None else result.witness
    prior = [1] * problem.size
    if "prior" in witness:
        prior, _ = scale_to_integers(witness["prior"].get(name, Fraction(0)) for name in problem.instance.concepts)
    while not fits_kernel(problem.with_priors(prior), "average"):  # a near prior then proves a little less
        prior = [(weight + 1) // 2 for weight in prior]
    with proof_writer(path, problem, "randomized") as file:
        write_line(file, {"prior": prior})
        options = replace(AVERAGE, recording=True)
        lower_bound = write_cost_lines(file, problem.with_priors(prior), clock.share(quiet=True), options).lower_bound
        lottery = witness.get("lottery", ())
        for weight, entry in zip(scale_to_integers(each["chance"] for each in lottery)[0], lottery, strict=True):
            write_line(file, {"weight": weight, "strategy": entry["strategy"]})
        if "symmetries" in witness:
            symmetries = [[concept_index(problem.instance, name) for name in each] for each in witness["symmetries"]]
            write_line(file, {"symmetries": symmetries})
        write_line(file, {"conclusion": {"lower_bound": lower_bound, "upper_bound": result.upper_bound}})
    warn_if_weaker(result, lower_bound, result.upper_bound)
