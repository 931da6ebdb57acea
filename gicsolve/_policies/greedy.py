"""The greedy policies: halving, and two that aim at a low average under the priors. Ties go to the first query."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gicsolve._model.problem import Problem

from .policy import Policy, VersionSpace

TIE = 1e-9  # floats this close, as a ratio, may be equal numbers
LEAST_INFORMATION = 1e-12  # in nats; any less is taken for a rounding error


def _shares(problem: Problem, concepts: NDArray[np.intp]) -> NDArray[np.float64]:
    """Weights that add up to 1, or are all 0."""
    weights = [problem.weights[h] for h in concepts.tolist()]
    total = max(sum(weights), 1)
    return np.array([weight / total for weight in weights])


def halving(space: VersionSpace) -> str:
    """Generalized binary search: the query whose largest answer is smallest, whatever it costs."""
    return space.instance.query_names[int(np.argmin(space._counter.largest_answers(space._mask)))]


def even_prior(space: VersionSpace) -> str:
    """The informative query whose heaviest answer is lightest, whatever it costs.

    Dasgupta, "Analysis of a greedy active learning strategy".
    """
    problem, counter = space._problem, space._counter
    concepts = counter.concepts_in(space._mask)
    shares = _shares(problem, concepts)
    heaviest = np.zeros(len(problem.queries))
    for block, tally in counter.tallies(concepts, shares):
        heaviest[block] = tally.max(axis=1)
    for index in counter.overlapping:
        heaviest[index] = (problem.queries[index].answers.matrix()[:, concepts] @ shares).max()
    heaviest[~counter.informative(space._mask)] = np.inf

    def weigh(query: int) -> int:
        parts = problem.queries[query].answers.split(concepts.tolist()).values()
        return max(sum(problem.weights[h] for h in part) for part in parts)

    near = np.flatnonzero(heaviest <= heaviest.min() * (1 + TIE)).tolist()
    # With a small total weight, whole numbers that are so near must be equal. Otherwise they are compared exactly.
    are_equal = sum(problem.weights[h] for h in concepts.tolist()) < 0.5 / TIE
    return space.instance.query_names[near[0] if are_equal else min(near, key=weigh)]


def information_per_cost(problem: Problem) -> Policy:
    """The informative query whose answer says most about the concept, or the class, per unit of its expected price.

    A concept with several answers gives each equally often.
    """
    game, queries = problem.game, problem.queries
    classes = problem.instance.classes if problem.goal.kind == "class" else None
    class_of = np.unique(classes, return_inverse=True)[1] if classes else None
    scale = max(game.ceiling, 1)  # which keeps any price within a float's range
    base_costs = np.array([cost / scale for cost in game.base_costs])
    target_extras = {query: np.array([extra / scale for extra in each]) for query, each in game.target_extras.items()}
    answer_extras, row_of = _answer_extras(problem, scale)

    def chances(
        space: VersionSpace, concepts: NDArray[np.intp], shares: NDArray[np.float64]
    ) -> Iterator[tuple[list[int], NDArray[Any]]]:
        """Blocks of queries, each with the chance of every answer."""
        yield from space._counter.tallies(concepts, shares)
        for index in space._counter.overlapping:
            matrix = queries[index].answers.matrix()[:, concepts]
            yield [index], (matrix @ (shares / matrix.sum(axis=0)))[None]

    def policy(space: VersionSpace) -> str:
        concepts = space._counter.concepts_in(space._mask)
        shares = _shares(problem, concepts)
        information = np.zeros(len(queries))
        prices = base_costs.copy()
        for block, tally in chances(space, concepts, shares):
            information[block] = _entropy(tally)
            if game.answer_extras:
                prices[block] += (tally * answer_extras[row_of[block], : tally.shape[1]]).sum(axis=1)
        # Less the entropy that the answer still has once the class, or the concept, is known.
        if class_of is None:
            for index in space._counter.overlapping:
                information[index] -= shares @ np.log(queries[index].answers.matrix()[:, concepts].sum(axis=0))
        else:
            for number in np.unique(class_of[concepts[shares > 0]]):
                own = class_of[concepts] == number
                for block, tally in chances(space, concepts[own], shares[own] / shares[own].sum()):
                    information[block] -= shares[own].sum() * _entropy(tally)
        for query, extras in target_extras.items():
            prices[query] += shares @ extras[concepts]
        for query, setups in game.setups_of.items():
            prices[query] += game.setup_cost(setups & game.unpaid(space._state)) / scale
        with np.errstate(divide="ignore", invalid="ignore"):
            rates = np.where(information > LEAST_INFORMATION, information / np.maximum(prices, 0), 0)
        rates[~space._counter.informative(space._mask)] = -1
        return space.instance.query_names[int(np.argmax(rates >= rates.max() * (1 - TIE)))]

    return policy


def _answer_extras(problem: Problem, scale: int) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """A table of the extra price of each answer, and each query's row in it. Row 0 is for those with no extras.

    The thousands of queries of a family share one list of extras, and so share one row.
    """
    rows = [[0.0] * problem.most_answers]
    row_of_list: dict[int, int] = {}
    row_of = np.zeros(len(problem.queries), np.intp)
    for query, extras in problem.game.answer_extras.items():
        if id(extras) not in row_of_list:
            row_of_list[id(extras)] = len(rows)
            rows.append([extra / scale for extra in extras] + [0.0] * (problem.most_answers - len(extras)))
        row_of[query] = row_of_list[id(extras)]
    return np.array(rows), row_of


def _entropy(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """The entropy of each row."""
    entropy: NDArray[np.float64] = -(chances * np.log(chances, np.zeros_like(chances), where=chances > 0)).sum(axis=1)
    return entropy
