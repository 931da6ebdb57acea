"""What a strategy is judged by: its worst case, its average cost or its size, the last two perhaps under a cap."""

from __future__ import annotations

from fractions import Fraction
from math import floor
from typing import NamedTuple

from .errors import UnsupportedError, unknown_name
from .exact import Number, read_weight
from .instance import query_index
from .problem import Problem
from .spelling import option
from .strategy import Strategy

QUANTITIES = {"worst": "cost_complexity", "average": "average_cost", "size": "size"}


class Objective(NamedTuple):
    """What to minimise, and the most that the worst case may cost meanwhile. A cap of "best" is the least it can."""

    minimize: str = "worst"
    cap: Fraction | str | None = None

    @property
    def quantity(self) -> str:
        return QUANTITIES[self.minimize]

    def unit(self, problem: Problem) -> Fraction:
        """Return what an engine's 1 stands for. An engine minimises the total, not the average."""
        if self.minimize == "size":
            return Fraction(1)
        if self.minimize == "average":
            return problem.game.unit / sum(problem.weights)
        return problem.game.unit

    def scaled_cap(self, problem: Problem) -> int | None:
        """Return the cap in the game's unit; or None if there is none, or if it is "best" and so not yet known."""
        return floor(self.cap / problem.game.unit) if isinstance(self.cap, Fraction) else None

    def admits(self, strategy: Strategy) -> bool:
        """Return whether a strategy is within the cap, as far as that is known."""
        return not isinstance(self.cap, Fraction) or strategy.worst_cost <= self.cap

    def value_of(self, problem: Problem, strategy: Strategy) -> Fraction:
        if self.minimize == "size":
            return Fraction(_size_of(problem, strategy, prices_matter=self.cap is not None))
        return strategy.average_cost if self.minimize == "average" else strategy.worst_cost


def read_objective(minimize: str, cap: Number | None, errors: int = 0) -> Objective:
    """Return the objective that a caller's arguments describe, or refuse them."""
    if minimize not in QUANTITIES:
        raise unknown_name("objective", minimize, QUANTITIES)
    if minimize == "worst" and cap is not None:
        others = f"{option('minimize', 'average')} or {option('minimize', 'size')}"
        raise UnsupportedError(
            f"it limits the worst case while another thing is minimised; add {others}", place=option("cap")
        )
    if minimize != "worst" and errors:
        raise UnsupportedError(f"it cannot be combined with {option('minimize', minimize)}", place=option("errors"))
    if cap is None:
        return Objective(minimize)
    return Objective(minimize, "best" if cap == "best" else read_weight(cap, option("cap")))


def counted_parts(parts: list[tuple[int, Fraction | int]]) -> list[int]:
    """Return the indices of the parts that need a subtree of their own. Each part is a concept mask and a price.

    A part that lies within another, and is no costlier, can use that one's subtree.
    """
    kept: list[int] = []
    for place in sorted(range(len(parts)), key=lambda place: (-parts[place][0].bit_count(), -parts[place][1])):
        mask, price = parts[place]
        if all(mask & ~parts[other][0] or price > parts[other][1] for other in kept):
            kept.append(place)
    return kept


def _size_of(problem: Problem, strategy: Strategy, *, prices_matter: bool) -> int:
    """Return the number of questions in the strategy as a tree, without the subtrees that `counted_parts` saves."""
    nodes = strategy.nodes
    if not problem.overlaps:
        return sum(node.query is not None for node in nodes)
    alive = [problem.everything] + [0] * (len(nodes) - 1)
    counted_children: dict[int, list[int]] = {}
    for number, node in enumerate(nodes):
        if node.query is None:
            continue
        answers = problem.queries[query_index(problem.instance, node.query)].answers
        parts: list[tuple[int, Fraction | int]] = []
        for name, child in node.answers.items():
            mask = alive[number] & answers.mask(answers.names.index(name))
            alive[child] |= mask
            parts.append((mask, node.price(name) if prices_matter else 0))
        children = list(node.answers.values())
        counted_children[number] = [children[index] for index in counted_parts(parts)]
    sizes = [0] * len(nodes)
    for number, children in reversed(counted_children.items()):
        sizes[number] = 1 + sum(sizes[child] for child in children)
    return sizes[0]
