"""The pool-based PAC learner of Hanneke's Theorem 3.1: it draws a pool, and identifies the pool's labels."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

import numpy as np

from gicsolve._measures.closed_forms import consistent_sample_size
from gicsolve._measures.quantities import Quantities, side_clock
from gicsolve._model.distances import Distances
from gicsolve._model.errors import InputError
from gicsolve._model.exact import INFINITY
from gicsolve._model.goal import Goal
from gicsolve._model.instance import Instance, concept_index
from gicsolve._model.limits import Clock
from gicsolve._model.pools import on_pool
from gicsolve._model.price_kinds import price_kinds
from gicsolve._model.reals import exp, log2, plain_number
from gicsolve._model.records import Bound
from gicsolve._model.shapes import is_binary
from gicsolve._model.sizes import MAX_SAMPLE
from gicsolve._model.spelling import option

from .contest import Contest
from .guarantees import Guarantees
from .learning import Learning, describe


def learn_from_pool(
    instance: Instance, epsilon: Fraction, delta: Fraction, seed: int, target: str | None, clock: Clock
) -> Learning:
    """The exact worst case on one seeded pool of ⌈ln(|C|/δ)/ε⌉ draws, which suffice for every consistent learner.

    It outputs the first concept that has the labels found.
    """
    distances = Distances(instance)
    draws = consistent_sample_size(distances.size, epsilon, delta)
    if draws > MAX_SAMPLE:
        raise InputError("the pool would take more than 10^14 draws", place=option("epsilon"))
    counts = np.random.default_rng(seed).multinomial(draws, np.array(instance.masses, np.float64))
    pool = [point for point in np.flatnonzero(counts).tolist() if instance.masses[point]]
    pooled = on_pool(instance, pool)
    guarantees = Guarantees(Quantities(pooled, Goal("concept")), clock)
    contest = Contest(guarantees.problem, clock)
    learning = describe(contest, guarantees, "optimal", contest.play("optimal", clock), target)

    outputs = [concept_index(instance, pooled.concepts[concept_index(pooled, name)]) for name in instance.concepts]
    errors = distances.to(outputs).tolist()  # for each target, in the unit of distance
    unit = distances.unit
    allowed = epsilon // unit
    sample = {
        "epsilon": epsilon,
        "delta": delta,
        "seed": seed,
        "draws": draws,
        "points": [instance.points[point] for point in pool],
        "labellings": len(pooled.concepts),
        "worst_error": max(errors) * unit,
        "failed_targets": sum(1 for error in errors if error > allowed),
        "target_error": None if learning.target is None else errors[concept_index(instance, learning.target)] * unit,
    }
    guarantee = learning.guarantee
    if is_binary(instance) and learning.value != INFINITY and not price_kinds(pooled):
        vc = Quantities(instance).bounds("vc", side_clock(clock)).upper_bound
        if isinstance(vc, Fraction) and 1 <= vc <= draws:
            gic, words = guarantees.gic
            value = None if gic == INFINITY else plain_number(log2(exp(1) * draws / vc) * vc * gic)
            guarantee = Bound("Hanneke, Theorem 3.1", f"GIC·{vc}·log₂(e·{draws}/{vc}), with {words} on the pool", value)
    return replace(learning, learner="pac", concepts=distances.size, guarantee=guarantee, sample=sample)
