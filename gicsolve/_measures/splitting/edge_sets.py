"""The search for the set of edges that is hardest to split.

A set is below the level ρ if some oracle's answers keep more than 1 − ρ of its edges whole, at all the points but
some of little mass. The search branches on the oracle's answers, and then on the edges. Edges that every point
treats alike are one kind, and a set is a count per kind.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gicsolve._gic.cpsat import Model
from gicsolve._model.errors import InternalError
from gicsolve._model.limits import Clock, MemoryWatch

from .simplex import Floats, maximise_least_row

Counts: TypeAlias = NDArray[np.int64]
WEIGHT_SCALE = 2**20  # the simplex's weights become whole numbers out of this many
GREEDY_KINDS = 400  # the kinds that a greedy set draws on
GREEDY_EDGES = 40  # and the most edges that it takes
LOAD_PENALTY = 3.0  # the factor by which it shuns a point for each edge taken that the point removes
ALMOST_ONE = 0.99  # the least margin in whole numbers, as the floats are asked for it
NEGLIGIBLE = 1e-6  # of a count in the relaxation
MOST_MARKS_COPIED = 1 << 16  # by a matrix product


class EdgeKinds:
    """The edges by kind, and the hardest set of them so far, `best`, with its `level`.

    `shared[point, kind]` is the label of both ends, or -1 if they differ. Points of weight up to `exempt` in all may
    split a set well without raising its level.
    """

    def __init__(self, shared: NDArray[Any], counts: Counts, weights: Sequence[int], exempt: int):
        self.shared = shared
        self.counts = counts
        self.weights = weights
        self.exempt = exempt
        # One row per point and label: the kinds that the answer keeps whole. The point's rows start at `starts`.
        labels = [np.unique(row[row >= 0]).tolist() if (row >= 0).any() else [0] for row in shared]
        self.whole = np.array([row == label for row, found in zip(shared, labels, strict=True) for label in found])
        self.starts = np.cumsum([0, *map(len, labels)])
        self.best = counts
        self.level = self.level_of(counts)

    def level_of(self, counts: Counts) -> Fraction:
        """The best split of a set that is reached by points of more than the exempt weight."""
        used = np.flatnonzero(counts)
        kept = np.maximum.reduceat(_totals(self.whole[:, used], counts[used]), self.starts[:-1]).tolist()
        weight = 0
        for most, point_weight in sorted(zip(kept, self.weights, strict=True)):
            weight += point_weight
            if weight > self.exempt:
                return 1 - Fraction(most, int(counts.sum()))
        raise AssertionError("the points weigh more than may be exempt")

    def offer(self, counts: Counts) -> bool:
        """Keeps the set if it is the hardest so far."""
        if not counts.any():
            return False
        level = self.level_of(counts)
        if level >= self.level:
            return False
        self.best = counts
        self.level = level
        return True

    def offer_greedy(self, oracle: NDArray[Any], clock: Clock) -> None:
        """Offers sets that spread evenly, over the points, the edges that this oracle's answers remove."""
        removed = self.shared != oracle[:, None]
        kinds = removed.sum(axis=0).argsort(kind="stable")[:GREEDY_KINDS]
        marks = removed[:, kinds].astype(np.float64)
        counts = np.zeros_like(self.counts)
        loads = np.zeros(len(oracle))  # the edges taken that each point removes
        for _ in range(min(GREEDY_EDGES, 2 * len(oracle), len(kinds))):
            clock.step()
            prices = LOAD_PENALTY**loads
            exempt = self.exempt
            for point in (-loads).argsort().tolist():  # the most loaded points are given up as exempt
                exempt -= self.weights[point]
                if not loads[point] or exempt < 0:
                    break
                prices[point] = 0
            kind = np.where(counts[kinds] < self.counts[kinds], prices @ marks, np.inf).argmin()
            loads += marks[:, kind]
            counts[kinds[kind]] += 1
            self.offer(counts.copy())


@dataclass(frozen=True)
class _Node:
    """Stands for the sets of edges that have from `lower` to `upper` edges of each of its `kinds`.

    Each row of `cuts` marks the kinds that some fixed answer removes. Those must make up less than the level of a set.
    """

    kinds: NDArray[np.intp]  # those not yet ruled out
    lower: Counts
    upper: Counts
    cuts: NDArray[np.bool_]
    undecided: tuple[int, ...]  # the points with no answer yet, and not exempt
    exempt: int  # the weight of the points that may still be made exempt
    basis: list[int]  # of the simplex, from which to start


class EdgeSearch:
    """Branch and bound over sets of edges, with a linear relaxation at each node."""

    bounding = fixing = True  # tests switch these off

    def __init__(self, edges: EdgeKinds, clock: Clock):
        self.edges = edges
        self.clock = clock
        self._nudges = np.random.default_rng(0).uniform(-1e-9, -1e-10, len(edges.counts))

    def run(self) -> None:
        """Lowers `edges.level` to the least there is. A node that held no set below one level holds none below less."""
        edges = self.edges
        size = len(edges.counts)
        nonempty = np.zeros((1, size), np.bool_)  # a row that marks nothing, which only the empty set fails
        points = tuple(range(len(edges.weights)))
        root = _Node(
            kinds=np.arange(size),
            lower=np.zeros(size, np.int64),
            upper=edges.counts,
            cuts=nonempty,
            undecided=points,
            exempt=edges.exempt,
            basis=[0],
        )
        memory = MemoryWatch(self.clock)
        stack = [iter([root])]
        while stack and edges.level:
            node = next(stack[-1], None)
            if node is None:
                stack.pop()
            else:
                self.clock.step()
                memory.check()
                self.clock.check_memory(3 * 8 * node.cuts.size)  # the simplex makes three copies, in floats
                stack.append(self._children(node))

    def _children(self, node: _Node) -> Iterator[_Node]:
        """Yield the nodes into which this one splits; or none, if the relaxation shows it to hold no lower set."""
        edges = self.edges
        top, bottom = edges.level.as_integer_ratio()
        values, weights, basis = maximise_least_row(
            top / bottom - node.cuts,
            lower=node.lower.astype(np.float64),
            upper=node.upper.astype(np.float64),
            nudges=self._nudges[node.kinds],
            basis=node.basis,
            cutoff=ALMOST_ONE / bottom if self.bounding else -np.inf,
            clock=self.clock,
        )
        # A set below the level has top·size − bottom·marked ≥ 1 in every row, and so in any weighted mean of the rows.
        scaled = (weights * WEIGHT_SCALE).astype(np.int64)
        gains = top * scaled.sum() - bottom * _totals(node.cuts.T, scaled)
        surplus = sum((gains * np.where(gains > 0, node.upper, node.lower)).tolist()) - int(scaled.sum())
        if self.bounding and surplus < 0:
            return
        node = replace(node, basis=basis)
        if self._offer(node, values.round()):
            yield node  # to be searched again, below the new level
            return
        if self.fixing and surplus >= 0:
            node, values = _fix(node, values, gains, surplus)
        if np.array_equal(node.lower, node.upper):
            self._offer(node, node.lower)
        elif children := self._on_point(node, values):
            yield from children
        else:
            yield from _on_kind(node, values)

    def _offer(self, node: _Node, amounts: NDArray[Any]) -> bool:
        counts = np.zeros_like(self.edges.counts)
        counts[node.kinds] = amounts
        if better := self.edges.offer(counts):
            self.clock.report("splitting", Fraction(0), self.edges.level)
        return better

    def _on_point(self, node: _Node, values: Floats) -> list[_Node]:
        """Branches on the point that splits the relaxed set best, if too many split it well."""
        edges = self.edges
        used = values > NEGLIGIBLE
        kept = _totals(edges.whole[:, node.kinds[used]], values[used])
        need = (1 - float(edges.level)) * values.sum() + ALMOST_ONE / edges.level.denominator
        most = np.maximum.reduceat(kept, edges.starts[:-1]).tolist()
        splitting = [point for point in node.undecided if most[point] < need]
        if sum(edges.weights[point] for point in splitting) <= node.exempt:
            return []
        heavy = [point for point in splitting if edges.weights[point] > node.exempt]  # these cannot be exempt
        point = min(heavy or splitting, key=most.__getitem__)
        rows = range(edges.starts[point], edges.starts[point + 1])
        if heavy and kept[rows].sum() < need - 0.5 / edges.level.denominator:
            # Whatever the answer, it separates the edges whose ends differ at the point.
            separated = edges.shared[point, node.kinds] < 0
            if not (node.cuts == separated).all(axis=1).any():
                return [_with_cut(node, separated)]
        node = replace(node, undecided=tuple(other for other in node.undecided if other != point))
        children = [_with_cut(node, ~edges.whole[row, node.kinds]) for row in sorted(rows, key=lambda row: -kept[row])]
        return children if heavy else [*children, replace(node, exempt=node.exempt - edges.weights[point])]


def _totals(marks: NDArray[np.bool_], amounts: NDArray[Any]) -> Any:
    """`marks @ amounts`, which for a large table would copy it at 8 bytes a mark."""
    return marks @ amounts if marks.size < MOST_MARKS_COPIED else np.einsum("ij,j->i", marks, amounts)


def _with_cut(node: _Node, cut: NDArray[np.bool_]) -> _Node:
    """The node with one more row, whose slack joins the basis."""
    slack = 1 + len(node.kinds) + len(node.cuts)
    return replace(node, cuts=np.concatenate((node.cuts, cut[None])), basis=[*node.basis, slack])


def _fix(node: _Node, values: Floats, gains: Counts, surplus: int) -> tuple[_Node, Floats]:
    """Narrows each kind's count, and drops the kinds left at zero. This is fixing by reduced costs.

    Each edge by which a count departs from its better end takes that kind's gain off the surplus, which must stay ≥ 0.
    """
    leeway = min(surplus, 2**62) // np.maximum(np.abs(gains), 1)
    lower = np.where(gains > 0, np.maximum(node.lower, node.upper - leeway), node.lower)
    upper = np.where(gains < 0, np.minimum(node.upper, node.lower + leeway), node.upper)
    # The simplex's variables are the objective, the kinds and the slacks. Those of the basis must stay.
    keep = np.concatenate(([True], upper > 0, np.ones(len(node.cuts), np.bool_)))
    keep[node.basis] = True
    basis = (keep.cumsum() - 1)[node.basis].tolist()
    keep = keep[1 : len(upper) + 1]
    node = _Node(node.kinds[keep], lower[keep], upper[keep], node.cuts[:, keep], node.undecided, node.exempt, basis)
    return node, values[keep]


def _on_kind(node: _Node, values: Floats) -> list[_Node]:
    """Branches on the count of one kind, a fractional one if there is one."""
    free = node.lower < node.upper
    kind = int(np.where(free, np.abs(values - values.round()), -1).argmax())
    split = min(max(int(values[kind]), node.lower[kind]), node.upper[kind] - 1)
    lower = node.lower.copy()
    lower[kind] = split + 1
    upper = node.upper.copy()
    upper[kind] = split
    return [replace(node, lower=lower), replace(node, upper=upper)]


def lower_level_by_cpsat(edges: EdgeKinds, clock: Clock) -> None:
    """Asks for a set of edges and an oracle that keep the level from being reached, until there are none."""
    kinds = np.repeat(np.arange(len(edges.counts)), edges.counts)

    def below_level(separated: NDArray[np.bool_]) -> list[int]:
        """Weights on the edges, whose sum over a set is negative if its share of separated ones is below the level."""
        top, bottom = edges.level.as_integer_ratio()
        return [bottom - top if is_separated else -top for is_separated in separated.tolist()]

    while edges.level:
        model = Model(clock)
        taken = model.variables(len(kinds))
        exempt = model.variables(len(edges.weights))
        model.clause(taken)
        model.at_most(exempt, edges.weights, edges.exempt)
        for point, weight in enumerate(edges.weights):
            rows = edges.whole[edges.starts[point] : edges.starts[point + 1]]
            answers = model.variables(len(rows))
            model.clause([*answers, exempt[point]])
            for answer, whole in zip(answers, rows, strict=True):
                model.at_most(taken, below_level(~whole[kinds]), -1, when=[answer])
            if weight > edges.exempt:  # whatever the answer, it separates the edges whose ends differ here
                model.at_most(taken, below_level(edges.shared[point, kinds] < 0), -1)
        values = model.decide(linearization_level=2)
        if values is None:
            return
        if not edges.offer(np.bincount(kinds[np.flatnonzero(values[: len(taken)])], minlength=len(edges.counts))):
            raise InternalError("CP-SAT returned a set of edges that is not below the level")
