"""Lower bounds on labels, by reduction from telling noisy worlds apart (So, "Active Learning with Noise", §4.1).

If no concept is ε-good in two worlds, a learner tells them apart. After m labels, the divergence between what it sees
in two worlds is Σ N(x)·KL(x) (Lemma 28). A passive learner has N(x) = m·mass(x), and any learner at most m·max KL(x)
(Corollary 29). Le Cam's and Tsybakov's bounds turn that divergence into a least error.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations

import numpy as np

from .._model.bits import pack
from .._model.errors import InputError, UnsupportedError
from .._model.limits import Budget, Status, Stopped
from .information import coin_divergence, least_labels
from .reals import Value, real
from .records import Record, run_status
from .worlds import World


@dataclass(frozen=True)
class Reduction(Record):
    """One method's bound for "active" or "passive" learners. It tests `worlds[0]` against the rest, by their places."""

    method: str
    sampling: str
    labels: int
    worlds: tuple[int, ...]
    divergence: float  # per label, and the mean over the other worlds


@dataclass(frozen=True, kw_only=True)
class WorldBound(Record):
    """No learner that always takes fewer than `active` labels (ε, δ)-learns in every one of the worlds.

    A passive learner needs `passive` labels. `reductions` has the best bound that each method gave. At a limit, the
    bounds are still true, but other choices of worlds might raise them.
    """

    _quantity = "label_lower_bound"

    status: Status
    active: int
    passive: int
    epsilon: Fraction
    delta: Fraction
    worlds: tuple[str, ...]
    reductions: tuple[Reduction, ...]
    seconds: float = field(compare=False, repr=False)


def label_divergence(world: World, base: World, sampling: str) -> Value:
    """The most that one label can add to KL(world ‖ base)."""
    masses: Counter[tuple[Fraction, Fraction]] = Counter()
    for eta, base_eta, mass in zip(world.noise, base.noise, world.masses, strict=True):
        masses[eta, base_eta] += mass  # type: ignore[assignment]
    if sampling == "active":
        return max(coin_divergence(*coins) for coins in masses)
    return sum((coin_divergence(*coins) * mass for coins, mass in masses.items()), real(0))


def bound_from_worlds(worlds: Sequence[World], epsilon: Fraction, delta: Fraction, budget: Budget) -> WorldBound:
    _check_alike(worlds)
    good = [pack(np.array(world.good(epsilon))) for world in worlds]
    groups = [(a, b) for a, b in permutations(range(len(worlds)), 2) if not good[a] & good[b]]
    if not groups:
        raise UnsupportedError(
            f"for every two of these worlds some concept has excess risk at most {epsilon} in both, so a learner need "
            "not tell them apart; lower --epsilon"
        )
    families: list[tuple[int, ...]] = []
    for base in range(len(worlds)):
        family, taken = [base], good[base]
        for other, mask in enumerate(good):
            if not mask & taken:
                family, taken = [*family, other], taken | mask
        families += [tuple(family)] if len(family) > 2 else []

    best: dict[tuple[str, str], Reduction] = {}
    complete = False
    with suppress(Stopped):
        for group in (*groups, *families):
            for sampling in ("active", "passive"):
                budget.step()
                terms = (label_divergence(worlds[other], worlds[group[0]], sampling) for other in group[1:])
                mean = sum(terms, real(0)) / (len(group) - 1)
                method, labels = "Le Cam" if len(group) == 2 else "Tsybakov", least_labels(mean, len(group) - 1, delta)
                if (method, sampling) not in best or labels > best[method, sampling].labels:
                    best[method, sampling] = Reduction(method, sampling, labels, group, float(mean))
        complete = True
    return WorldBound(
        status=run_status(budget, complete=complete),
        active=max((found.labels for found in best.values() if found.sampling == "active"), default=0),
        passive=max((found.labels for found in best.values()), default=0),
        epsilon=epsilon,
        delta=delta,
        worlds=tuple(world.instance.name for world in worlds),
        reductions=tuple(best.values()),
        seconds=budget.seconds,
    )


def _check_alike(worlds: Sequence[World]) -> None:
    if len(worlds) < 2:
        raise InputError("a lower bound needs at least two worlds: several files, or one instance and several --target")
    first = worlds[0]
    for world in worlds[1:]:
        if world.instance.masses != first.instance.masses or not np.array_equal(world.table, first.table):
            raise InputError(
                f"{world.instance.name}: worlds may differ only in their noise, but this one's concepts or masses "
                f"are not those of {first.instance.name}"
            )
