"""The tail, divergence and testing inequalities of So, "Active Learning with Noise", on finite grids."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from typing import Any

from gicsolve._model.limits import Clock
from gicsolve._model.reals import Value, exp, real, sqrt
from gicsolve._research.claims.claim import Claim, Erratum, GridClaim
from gicsolve._research.noise.coins import CoinBound, flips_needed, upper_tail
from gicsolve._research.noise.information import (
    Distribution,
    coin_divergence,
    divergence,
    le_cam_error,
    total_variation,
    tsybakov_error,
)
from gicsolve._research.noise.worlds import HALF

from .conditions import fractions, grid

COINS = fractions("1/10 1/4 2/5 1/2 7/10")  # each as its chance of heads
# Dice with three faces: those whose chances are positive sixths; with them one that never shows its first face; and
# some that are hard to tell apart.
DICE = [tuple(Fraction(count, 6) for count in (a, b, 6 - a - b)) for a in range(1, 5) for b in range(1, 6 - a)]
ALL_DICE = [*DICE, (Fraction(0), HALF, HALF)]
NEARLY_FAIR = [
    tuple(Fraction(count, 30) for count in row) for row in ((10, 10, 10), (11, 10, 9), (9, 12, 9), (10, 9, 11))
]
# Worlds of two points, each as the chance of the label 1 at either point.
NOISES = [tuple(fractions(text)) for text in ("1/4 1/2", "1/2 1/2", "3/4 2/5", "1/10 9/10")]


def _switch_after_zero(seen: Sequence[tuple[int, int]]) -> Fraction:
    if not seen:
        return HALF
    point, label = seen[-1]
    return Fraction(point if label else 1 - point)


# Each strategy gives the chance of labelling the second of two points, after the points and labels so far.
STRATEGIES: dict[str, Callable[[Sequence[tuple[int, int]]], Fraction]] = {
    "passive": lambda seen: Fraction(1, 3),
    "first point": lambda seen: Fraction(0),
    "switch after a 0": _switch_after_zero,
    "follow the ones": lambda seen: Fraction(1 + sum(label for _, label in seen), 2 + len(seen)),
}


def _two_tails(n: int, p: Fraction, t: Fraction) -> Fraction:
    """P(|mean − p| > t)."""
    return upper_tail(p, n, math.floor(n * (p + t)) + 1) + upper_tail(1 - p, n, math.floor(n * (1 - p + t)) + 1)


def _slud(n: int, epsilon: Fraction) -> Value:
    """Slud's lower bound on the chance that a coin of bias ε seems to lean the wrong way in n flips."""
    return real((1 - sqrt(1 - exp(-n * epsilon**2 / (1 - epsilon**2)))) / 2)


def _errors(worlds: Sequence[Distribution]) -> list[list[Fraction]]:
    """For every test, its chance of erring in each world. A test names a world for each outcome."""

    def error(test: Sequence[int], world: int) -> Fraction:
        return sum((chance for chance, named in zip(worlds[world], test, strict=True) if named != world), Fraction(0))

    places = range(len(worlds))
    return [[error(test, world) for world in places] for test in product(places, repeat=len(worlds[0]))]


def _tsybakov(worlds: Sequence[Distribution]) -> Value:
    """Tsybakov's bound for the first world against the others."""
    base, *others = worlds
    return tsybakov_error(sum((divergence(other, base) for other in others), real(0)) / len(others), len(others))


def _minimax_error(worlds: Sequence[Distribution]) -> Fraction:
    """The least, over all tests, of the error in the worst world."""
    return min(map(max, _errors(worlds)))


def _joint(*parts: Distribution) -> list[Fraction]:
    """The product of independent distributions."""
    return [math.prod(chances, start=Fraction(1)) for chances in product(*parts)]


@cache
def _samples(strategy: str, noise: tuple[Fraction, ...], m: int) -> dict[tuple[tuple[int, int], ...], Fraction]:
    """The chance of each sequence of m points with their labels."""
    if not m:
        return {(): Fraction(1)}
    return {
        (*seen, (x, y)): chance * _chance_of(x, STRATEGIES[strategy](seen)) * _chance_of(y, noise[x])
        for seen, chance in _samples(strategy, noise, m - 1).items()
        for x, y in product((0, 1), repeat=2)
    }


def _chance_of(bit: int, chance_of_one: Fraction) -> Fraction:
    return chance_of_one if bit else 1 - chance_of_one


def _sample_divergence(strategy: str, world: tuple[Fraction, ...], base: tuple[Fraction, ...], m: int) -> Value:
    """KL between what a strategy sees of m labels in two worlds, from the definition."""
    return divergence(*(list(_samples(strategy, noise, m).values()) for noise in (world, base)))


def _visits_divergence(strategy: str, world: tuple[Fraction, ...], base: tuple[Fraction, ...], m: int) -> Value:
    """Lemma 28's form of it: each point's divergence, times its expected number of labels."""
    visits = [Fraction(0)] * len(world)
    for seen, chance in _samples(strategy, world, m).items():
        for point, _ in seen:
            visits[point] += chance
    return sum((coin_divergence(a, b) * count for a, b, count in zip(world, base, visits, strict=True)), real(0))


@cache
def _flips(p: Fraction, q: Fraction, delta: Fraction) -> CoinBound:
    return flips_needed(p, q, delta, Clock())


def _on_grid(name: str, source: str, statement: str, left: Any, relation: str, right: Any, cases: Any) -> Claim:
    """Make a claim about numbers. Its sides take a case alone, since no instance is involved."""
    return GridClaim(
        name,
        lambda _, **case: left(**case),
        relation,
        lambda _, **case: right(**case),
        source=f"So, {source}",
        statement=statement,
        cases=lambda _: cases,
    )


TAILS = grid(n=[1, 2, 5, 10, 30, 60], p=COINS, t=fractions("1/20 1/10 1/4 9/20"))
PAIRS = grid(p=ALL_DICE, q=ALL_DICE)
# Pairs whose divergence is finite and above 0.
APART = [case for case in grid(p=ALL_DICE + NEARLY_FAIR, q=DICE) if case["p"] != case["q"]]
MANY_WORLDS = [*combinations(NEARLY_FAIR, 3), NEARLY_FAIR, *combinations(DICE[::2], 3), *combinations(DICE[::2], 4)]
STRATEGY_CASES = grid(strategy=list(STRATEGIES), world=NOISES, base=NOISES[:2], m=[1, 3])
COIN_CASES = [
    {"p": p, "q": q, "delta": delta} for p, q in combinations(COINS, 2) for delta in fractions("1/100 1/10 2/5")
]

CLAIMS = [
    _on_grid(
        "hoeffding", "Theorem 1", "P(|mean − p| > t) ≤ 2 exp(−2nt²)",
        _two_tails, "<=", lambda n, p, t: 2 * exp(-2 * n * t**2),
        TAILS,
    ),
    _on_grid(
        "bernstein", "Theorem 38", "P(|mean − p| > t) ≤ 2 exp(−nt²/(2p(1 − p) + 2t/3))",
        _two_tails, "<=", lambda n, p, t: 2 * exp(-n * t**2 / (2 * p * (1 - p) + 2 * t / 3)),
        TAILS,
    ),
    _on_grid(
        "slud", "Lemma 19, corrected", "(1 − √(1 − exp(−nε²/(1 − ε²))))/2 ≤ P(mean ≥ 1/2)",
        _slud, "<=", lambda n, epsilon: upper_tail((1 - epsilon) / 2, n, (n + 1) // 2),
        grid(n=range(1, 80), epsilon=fractions("1/100 1/10 1/4 1/2 9/10")),
    ),
    _on_grid(
        "variation-is-testing", "Lemma 21", "TV = 1 − the least sum of a test's two errors",
        total_variation, "=", lambda p, q: 1 - min(map(sum, _errors([p, q]))),
        PAIRS,
    ),
    _on_grid(
        "pinsker", "Lemma 23", "TV ≤ √(KL/2)",
        total_variation, "<=", lambda p, q: sqrt(real(divergence(p, q)) / 2),
        APART,
    ),
    _on_grid(
        "divergence-of-product", "Lemma 24", "the KL of a product is the sum of the factors' KL",
        lambda p, q, r, s: divergence(_joint(p, (r, 1 - r), q), _joint(q, (s, 1 - s), p)),
        "=",
        lambda p, q, r, s: divergence(p, q) + coin_divergence(r, s) + divergence(q, p),
        grid(p=DICE[::3], q=DICE[1::3], r=COINS[:2], s=COINS[1:3]),
    ),
    _on_grid(
        "divergence-of-coins", "Lemma 25", "KL(1/2 − p ‖ 1/2 − q) ≤ 8(p − q)² for |p|, |q| < 1/4",
        lambda p, q: coin_divergence(HALF - p, HALF - q), "<=", lambda p, q: 8 * (p - q) ** 2,
        grid(p=[Fraction(k, 50) for k in range(-11, 13, 2)], q=[Fraction(k, 50) for k in range(-12, 13, 4)]),
    ),
    _on_grid(
        "le-cam", "Proposition 27", "1/2 − √(KL/2)/2 ≤ the minimax error",
        lambda p, q: le_cam_error(divergence(p, q)), "<=", lambda p, q: _minimax_error([p, q]),
        APART,
    ),
    _on_grid(
        "sequential-divergence", "Lemma 28", "the KL of m adaptive labels = Σ N(x)·KL(x)",
        _sample_divergence, "=", _visits_divergence,
        STRATEGY_CASES,
    ),
    _on_grid(
        "sequential-divergence-bound", "Corollary 29", "the KL of m adaptive labels ≤ m·max KL(x)",
        _sample_divergence, "<=", lambda strategy, world, base, m: max(map(coin_divergence, world, base)) * m,
        STRATEGY_CASES,
    ),
    _on_grid(
        "tsybakov", "Proposition 30", "√N/(1 + √N)·(1 − 2α − √(2α/ln N)) ≤ the minimax error",
        _tsybakov, "<=", _minimax_error,
        grid(worlds=MANY_WORLDS),
    ),
    _on_grid(
        "coins-above-le-cam", "§3.3.3", "Le Cam's bound ≤ the exact number of flips",
        lambda **case: _flips(**case).le_cam, "<=", lambda **case: _flips(**case).value,
        COIN_CASES,
    ),
    _on_grid(
        "coins-below-hoeffding", "§3.3.3", "the exact number of flips ≤ Hoeffding's bound",
        lambda **case: _flips(**case).value, "<=", lambda **case: _flips(**case).hoeffding,
        COIN_CASES,
    ),
    Erratum(
        "printed-slud",
        lambda _, n, epsilon: _slud(n, epsilon),
        "<=",
        lambda _, n, epsilon: upper_tail((1 - epsilon) / 2, n, n // 2 + 1),
        source="So, Lemma 19",
        statement="(1 − √(1 − exp(−nε²/(1 − ε²))))/2 ≤ P(mean > 1/2)",
        cases=lambda _: grid(n=[2], epsilon=fractions("1/10")),
        instead="slud",
    ),
]  # fmt: skip
