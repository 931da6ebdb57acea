"""Checks a proof of the randomized cost: a prior with a proof of its least average, and a lottery of strategies."""

from __future__ import annotations

from fractions import Fraction

from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.limits import Clock
from gicsolve._model.orbits import orbits_under
from gicsolve._model.problem import Problem
from gicsolve._model.statement import Statement

from .cost import check_cost_proof
from .fields import (
    MOST_BOUND_BITS,
    Lines,
    read,
    read_numbers,
    read_symmetries,
    require,
    require_numbers,
)
from .position import Position
from .saved import ProofBody
from .split import symmetry_on_moves
from .strategies import check_strategy
from .verdict import Proved


class Lottery:
    """Strategies that are drawn in proportion to their weights. It keeps the weighted sum of each concept's costs."""

    def __init__(self, problem: Problem, clock: Clock):
        self.problem = problem
        self.clock = clock
        self.weight = Fraction(0)
        self.totals = dict.fromkeys(problem.instance.concepts, Fraction(0))
        self.orbits = orbits_under([], problem.size)

    def relabel_at_random(self, symmetries: list[list[int]]) -> None:
        """Lets the drawn strategy be relabelled by a random product of these symmetries, once they are checked.

        The image of a strategy charges each concept's image no more. So a concept pays at most its orbit's mean.
        """
        start = Position(self.problem, self.problem.game.start, self.problem.game.ceiling, [], self.clock)
        for images in symmetries:
            symmetry_on_moves(start, images)
        self.orbits = orbits_under(symmetries, self.problem.size)

    def add(self, weight: Fraction | int, strategy: object) -> None:
        """Replays a strategy in its JSON form, and adds it to the lottery."""
        require(weight > 0, "a strategy's chance is not above 0")
        self.weight += weight
        for name, cost in check_strategy(self.problem, strategy, self.clock).costs.items():
            self.totals[name] += weight * cost
        longest = max(self.weight.numerator, self.weight.denominator)
        require(longest.bit_length() <= MOST_BOUND_BITS, "the chances are absurdly long numbers")

    @property
    def cost(self) -> Exact:
        """The largest expected cost of any concept."""
        if not self.weight:
            return INFINITY
        totals = list(self.totals.values())
        return max(sum((totals[h] for h in orbit), Fraction(0)) / len(orbit) for orbit in self.orbits) / self.weight


def check_randomized_proof(problem: Problem, lines: Lines, clock: Clock) -> Proved:
    """Reads up to the last conclusion. Under any prior, a lottery averages no less than its best strategy does."""
    prior = read_numbers(next(lines, {}), "prior")
    is_prior = len(prior) == problem.size and 0 < sum(prior).bit_length() <= MOST_BOUND_BITS
    require(is_prior, '"prior" is not a weight for each concept, or they are all 0, or absurdly large')
    average = check_cost_proof(problem.with_priors(prior), lines, clock, "average")
    is_unconditional = average.statement.cap is None and average.statement.first is None
    require(is_unconditional, "the proof of the least average assumes a cap or a first query")
    lottery = Lottery(problem, clock)
    body = ProofBody(lines, clock)
    for line in body:
        if "symmetries" in line:
            lottery.relabel_at_random(read_symmetries(line))
        else:
            lottery.add(read(line, "weight", int), line.get("strategy"))
    require_numbers(body.conclusion, lower_bound=average.lower_bound, upper_bound=lottery.cost)
    return Proved(Statement.about("randomized", problem), average.lower_bound, lottery.cost)
