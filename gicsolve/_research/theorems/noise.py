"""The claims about noisy labels in So, "Active Learning with Noise"."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from gicsolve._io.load import load
from gicsolve._model.instance import Instance, concept_index
from gicsolve._research.claims.claim import Claim, Erratum, GridClaim
from gicsolve._research.claims.facts import Facts, LeftOpen
from gicsolve._research.noise.coins import upper_tail
from gicsolve._research.noise.hard_worlds import HardWorlds, shattered_worlds, star_worlds
from gicsolve._research.noise.learner import Task
from gicsolve._research.noise.optimum import optimal_labels
from gicsolve._research.noise.splitting import Repeating
from gicsolve._research.noise.trials import failure_interval, run_trials
from gicsolve._research.noise.world_bound import bound_from_worlds
from gicsolve._research.noise.worlds import World, with_noise

from . import conditions as when
from .conditions import fractions, grid, some

TRIALS = 100  # of an unsound learner
MOST_TOTALS = 100_000  # different masses that the sets of points may have, in Lemma 13


def noisy(source: str, **noise: Any) -> Instance:
    """A family with the noise that `with_noise` gives it, under a name that says so."""
    instance = with_noise(load(source), **noise).instance
    return replace(instance, name=f"{source} + {' '.join(f'{key} {value}' for key, value in noise.items())}")


def _excess(facts: Facts, concept: str) -> Fraction:
    return facts._world.risks[concept_index(facts.instance, concept)] - facts._world.nu


def _distance(facts: Facts, concept: str) -> Fraction:
    return facts._world.distances[concept_index(facts.instance, concept)]


def _distance_bound(facts: Facts, concept: str) -> Fraction:
    """Lemma 4's bound on the distance from h*."""
    return 2 * facts._world.nu + _excess(facts, concept)


def _worst_conditional_risk(facts: Facts, tau: Fraction) -> Fraction:
    """The greatest risk of h* given a set of points of mass at least τ, over all such sets."""
    most = {Fraction(0): Fraction(0)}  # for each total mass, the most risk that a set of that mass holds
    for mass, agreement in zip(facts._world.masses, facts._world.agreement, strict=True):
        facts._next_case()
        if len(most) > MOST_TOTALS:
            raise LeftOpen("the sets of points")
        for total, risk in list(most.items()):
            most[total + mass] = max(most.get(total + mass, risk), risk + mass * (1 - agreement))
    return max(risk / total for total, risk in most.items() if total >= tau)


def _repeating_failure(facts: Facts, r: Fraction, delta: Fraction) -> Fraction:
    """The exact chance that a majority goes against h* on its way down the tree."""
    world = facts._world
    learner = Repeating(Task(world, r, delta, facts._allowance()), r, delta)
    node = learner.nodes[0]
    success = Fraction(1)
    while node.point is not None:
        facts._next_case()
        success *= upper_tail(world.agreement[node.point], learner.repeats, learner.repeats // 2 + 1)
        node = learner.nodes[node.children[int(world.table[world.best, node.point])]]
    return Fraction(math.ceil((1 - success) * 10**9), 10**9)  # rounded up, which cannot make the claim hold


def _unsound_reading(name: str, words: str, flip: str) -> Erratum:
    """The erratum for one reading of Proposition 11, which fails on thresholds at this flip rate."""

    def failure_rate(facts: Facts, r: Fraction, k: int, delta: Fraction) -> Fraction:
        task = Task(facts._world, r, delta, facts._allowance(), repeats=k)
        counts = run_trials(f"test-splitting-as-{name}", task, TRIALS, 0)
        if counts.trials < TRIALS:
            raise LeftOpen("the trials")
        lowest_rate, _ = failure_interval(counts.failures, TRIALS)
        return Fraction(math.floor(100 * lowest_rate), 100)  # rounded down, which cannot make the claim fail

    return Erratum(
        f"{name}-test-splitting",
        failure_rate,
        "<=",
        lambda f, r, k, delta: delta,
        source=f"So, Proposition 11, by its {words}",
        statement=f"P(not h* ∈ V ⊆ B(h*, r)) ≤ δ, by its 95% lower confidence limit over {TRIALS} trials",
        conditions={**when.NOISY, "an advantage of 1/4": lambda f: f._world.advantage >= Fraction(1, 4)},
        cases=lambda f: grid(r=fractions("1/16"), k=[400], delta=fractions("1/10")),
        instead="repeated-splitting",
        counterexample=lambda: noisy("thresholds:n=32", flip=flip),
    )


def _hard(facts: Facts, epsilon: Fraction, nu: Fraction | None = None) -> HardWorlds:
    """The hard worlds on a shattered set with noise ν; or without ν, those on a star."""
    if nu is None:
        return star_worlds(facts._quantities, epsilon, facts._allowance())
    return shattered_worlds(facts._quantities, epsilon, nu, facts._allowance())


def _shattered_cases(facts: Facts) -> Iterator[dict[str, Any]]:
    """Up to four of the hard worlds, for each of two pairs of ε and ν."""
    for epsilon, nu in (fractions("1/20 1/10"), fractions("1/8 3/8")):
        yield from grid(epsilon=[epsilon], nu=[nu], world=range(min(len(_hard(facts, epsilon, nu).worlds), 4)))


def _most_wrong(facts: Facts, epsilon: Fraction, nu: Fraction, world: int) -> Fraction:
    """The greatest share of the noisy points on which an ε-good concept differs from h*."""
    hard = World(_hard(facts, epsilon, nu).worlds[world])
    noisy_points = len(hard.instance.points) - 1
    wrong = (hard.table != hard.table[hard.best])[hard.good(epsilon), :noisy_points].sum(axis=1)
    return Fraction(int(wrong.max()), noisy_points)


def _star_cost(facts: Facts, epsilon: Fraction) -> Fraction | float:
    """The cost of naming an ε-good concept, which must tell apart the worlds that share none."""
    worlds = [World(world) for world in _hard(facts, epsilon).worlds]
    if any(sum(good) > 1 for good in zip(*(world.good(epsilon) for world in worlds), strict=True)):
        return Fraction(0)
    base = Facts(worlds[0].instance, facts._context)
    return base.on_concepts(base.instance.concepts[world.best] for world in worlds).cc


def _noisy_thresholds(points: int, flip: Fraction) -> list[Instance]:
    """A world for each threshold as the target. At ε = 1/100 only that one is good."""
    return [noisy(f"thresholds:n={points}", target=f"t{target}", flip=flip) for target in range(points + 1)]


def _label_bound(facts: Facts, points: int, flip: Fraction, delta: Fraction) -> int:
    worlds = _noisy_thresholds(points, flip)
    return bound_from_worlds(worlds, Fraction(1, 100), delta, facts._allowance(), with_optimum=False).active


def _least_labels(facts: Facts, points: int, flip: Fraction, delta: Fraction) -> Fraction | float:
    worlds = [World(world) for world in _noisy_thresholds(points, flip)]
    labels = optimal_labels(worlds, Fraction(1, 100), delta, facts._allowance()).value
    if labels is None:
        raise LeftOpen("the least number of labels")
    return labels


def _each_concept(facts: Facts) -> list[dict[str, str]]:
    """The concepts apart from h*, of which there may be too many to try them all."""
    return grid(concept=some([name for name in facts.instance.concepts if _distance(facts, name)], 500))


SHATTERS_TWO = {**when.BINARY, "VC dimension at least 2": lambda f: f.measure("vc") >= 2}

CLAIMS = [
    Claim(
        "search-implies-learn",
        _excess,
        "<=",
        _distance,
        source="So, Lemma 3",
        statement="R(h) − ν ≤ d(h, h*)",
        conditions=when.NOISY,
        cases=_each_concept,
    ),
    Claim(
        "learn-implies-search",
        _distance,
        "<=",
        _distance_bound,
        source="So, Lemma 4, corrected",
        statement="d(h, h*) ≤ 2ν + (R(h) − ν)",
        conditions=when.NOISY,
        cases=_each_concept,
    ),
    Claim(
        "conditional-risk",
        _worst_conditional_risk,
        "<=",
        lambda f, tau: f._world.nu / tau,
        source="So, Lemma 13",
        statement="the risk of h* on any set of mass ≥ τ is at most ν/τ",
        conditions=when.NOISY,
        cases=lambda f: grid(tau=fractions("1/10 1/4 1/2")),
    ),
    Claim(
        "repeated-splitting",
        _repeating_failure,
        "<=",
        lambda f, r, delta: delta,
        source="So, Proposition 11, corrected",
        statement="with ln(L/δ)/(2Δ²) repeats, the exact chance of losing h* is at most δ",
        conditions={**when.NOISY, "an advantage of 1/20": lambda f: f._world.advantage >= Fraction(1, 20)},
        cases=lambda f: grid(r=fractions("1/16 1/4"), delta=fractions("1/20 1/4")),
    ),
    Claim(
        "shattered-noise",
        lambda f, epsilon, nu, world: World(_hard(f, epsilon, nu).worlds[world]).nu,
        "=",
        lambda f, epsilon, nu, world: nu,
        source="So, Proposition 26",
        statement="R(h*) = ν in each hard world",
        conditions=SHATTERS_TWO,
        cases=_shattered_cases,
    ),
    Claim(
        "shattered-half",
        _most_wrong,
        "<=",
        lambda f, epsilon, nu, world: Fraction(1, 2),
        source="So, Proposition 26",
        statement="an ε-good concept is wrong on at most half the noisy points",
        conditions=SHATTERS_TWO,
        cases=_shattered_cases,
    ),
    Claim(
        "star-labels",
        lambda f, epsilon: min(f.measure("star"), math.ceil(1 / epsilon) - 1),
        "<=",
        _star_cost,
        source="So, Proposition 32",
        statement="min(s, ⌈1/ε⌉ − 1) ≤ the labels needed on the star's worlds",
        conditions={**when.BINARY, "a star": lambda f: f.measure("star") >= 1},
        cases=lambda f: grid(epsilon=fractions("1/4 1/10")),
    ),
    GridClaim(
        "label-bound-below-optimum",
        _label_bound,
        "<=",
        _least_labels,
        source="So, Propositions 27 and 30",
        statement="Le Cam's and Tsybakov's bounds ≤ the least labels for the same worlds, on noisy thresholds",
        cases=lambda f: grid(points=[1, 2, 3], flip=fractions("1/10 1/5"), delta=fractions("1/10 1/4")),
    ),
    Erratum(
        "printed-learn-implies-search",
        _distance,
        "<",
        _distance_bound,
        source="So, Lemma 4",
        statement="d(h, h*) < 2ν + ε if the excess risk is at most ε",
        conditions=when.NOISY,
        cases=lambda f: [case for case in _each_concept(f) if _excess(f, **case)],
        instead="learn-implies-search",
        counterexample=lambda: noisy("thresholds:n=4", flip=0),
    ),
    _unsound_reading("printed", "pseudo-code", "0"),
    _unsound_reading("described", "prose", "1/4"),
]
