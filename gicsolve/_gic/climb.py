"""A local search for hard oracles. It only suggests them: the search for certificates says how hard they are.

With a thousand queries the outer loop, which rules out one certificate a round, can wander for hours among oracles
that are nearly hard. Mastermind's hardest oracle is found here in seconds.
"""

from __future__ import annotations

import random
from typing import TypeAlias

import numpy as np

from gicsolve._model.bits import mask_of

from .oracles import MANY_QUERIES, OracleSearch

CLUSTER_SIZES = (4, 8, 16, 32)  # a climb starts from the oracle that keeps most of so many similar concepts
ANSWERS_TRIED = 4  # for each query of a certificate
MOST_CLASHES = 6  # counted for each of those answers; a clash is a cheap certificate that the answer lets in
SETBACKS = 60  # moves that open up another cheap certificate, before a climb starts afresh
Move: TypeAlias = tuple[int, int]  # a query, and its new answer


def climb(search: OracleSearch, seconds: float) -> None:
    """Try for about `seconds` to raise the search's cost, and end once it has. It changes the current oracle.

    Each move spoils one cheap certificate, by the change of one answer that lets in the fewest others.
    """
    rng = random.Random(len(search.certificates))
    deadline = search.clock.seconds + seconds
    cost = search.cost
    while search.clock.seconds < deadline and search.cost == cost and not search.infinite:
        ranked = _rank_answers(search, rng)
        search.adopt((query, answers[0]) for query, answers in enumerate(ranked))
        order = list(range(len(ranked)))
        setbacks = 0
        while setbacks < SETBACKS and search.clock.seconds < deadline:
            rng.shuffle(order)
            chosen = search.find(order, MANY_QUERIES)
            if chosen is None:
                search.certify()
                return
            moves = [(q, a) for q in chosen for a in ranked[q][:ANSWERS_TRIED] if a != search.oracle[q]]
            if not moves:
                return
            rng.shuffle(moves)
            move, clashes = _best_move(search, moves, order)
            if clashes:
                setbacks += 1
            search.adopt([move])


def _best_move(search: OracleSearch, moves: list[Move], order: list[int]) -> tuple[Move, int]:
    """Return the first move that lets in the fewest cheap certificates, and how many those are."""
    best, fewest = moves[0], MOST_CLASHES
    for move in moves:
        clashes = _clashes(search, *move, order, fewest)
        if clashes < fewest:
            best, fewest = move, clashes
        if fewest == 0:
            break
    return best, fewest


def _rank_answers(search: OracleSearch, rng: random.Random) -> list[list[int]]:
    """Each query's answers, by how much they keep of a cluster of similar concepts."""
    problem = search.problem
    centre = rng.randrange(problem.size)
    distances = np.zeros(problem.size, np.int64)
    for query in problem.queries:
        codes = query.answers.codes
        if codes is not None:
            distances += codes != codes[centre]
    cluster = mask_of(distances.argsort(kind="stable")[: rng.choice(CLUSTER_SIZES)].tolist())
    ranked = []
    for query, answers in zip(problem.queries, search.choices, strict=True):
        search.clock.step()
        kept = {answer: (cluster & query.answers.mask(answer)).bit_count() for answer in answers}
        ranked.append(sorted(answers, key=kept.__getitem__, reverse=True))
    return ranked


def _clashes(search: OracleSearch, query: int, answer: int, order: list[int], most: int) -> int:
    """Counts, up to `most`, cheap certificates that the oracle would hold through this answer."""
    cover = search.cover
    everything = cover.alive
    offered = [other for other in order if other != query]
    cover.alive &= search.problem.queries[query].answers.mask(answer)
    left = search.cost - search.problem.game.certificate_cost({query: answer})
    try:
        for count in range(most):
            chosen = cover.within(left, offered)
            if chosen is None:
                return count
            if not chosen:
                break
            offered.remove(chosen[0])
        return most
    finally:
        cover.alive = everything
