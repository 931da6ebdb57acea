"""Lower bounds on labels, by reduction from telling noisy worlds apart (So, "Active Learning with Noise", §4.1).

If no concept is ε-good in two worlds, a learner tells them apart. After m labels, the divergence between what it sees
in two worlds is Σ N(x)·KL(x) (Lemma 28). A passive learner has N(x) = m·mass(x), and any learner at most m·max KL(x)
(Corollary 29). Le Cam's and Tsybakov's bounds turn that divergence into a least error.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gicsolve._io.load import Source, load
from gicsolve._measures.quantities import side_clock
from gicsolve._model.arguments import read_chance, read_seed
from gicsolve._model.bits import pack
from gicsolve._model.errors import InputError, UnsupportedError
from gicsolve._model.exact import Number
from gicsolve._model.instance import Instance, concept_index
from gicsolve._model.limits import Clock, Limits, Status, Stopped
from gicsolve._model.reals import Value, real
from gicsolve._model.records import Record, RunRecord
from gicsolve._model.spelling import option
from gicsolve._research.arguments import as_list
from gicsolve._text.columns import columns
from gicsolve._text.terminal import stop_lines
from gicsolve._text.wording import counted

from .information import coin_divergence, least_labels
from .learner import Array
from .optimum import LeastLabels, is_small, optimal_labels
from .worlds import World, reserve_worlds, with_noise

MAX_WORLDS = 256


@dataclass(frozen=True)
class Reduction(Record):
    """One method's bound for "active" or "passive" learners. It tests `worlds[0]` against the rest, by their places."""

    method: str
    sampling: str
    labels: int
    worlds: tuple[int, ...]
    divergence: float  # per label, and the mean over the other worlds


@dataclass(frozen=True, kw_only=True)
class WorldBound(RunRecord):
    """No learner that always takes fewer than `active` labels names an ε-good concept in all the worlds.

    That is, with probability 1 − δ in each. A passive learner needs `passive` labels. `reductions` has the best bound
    that each method gave. At a limit the bounds are still true, but `worlds` has only those that were read.

    `optimum` is the exact least number of labels for the same worlds, if they are few enough to try.
    """

    quantity = "label_lower_bound"

    status: Status
    active: int
    passive: int
    epsilon: Fraction
    delta: Fraction
    worlds: tuple[str, ...]
    reductions: tuple[Reduction, ...]
    optimum: LeastLabels | None = field(compare=False, repr=False)
    seconds: float = field(compare=False, repr=False)

    def __str__(self) -> str:
        return worlds_text(self)


class ReadWorlds(NamedTuple):
    """The worlds that there was time to read."""

    worlds: list[World]
    good: list[int]  # for each, the mask of its ε-good concepts
    is_all: bool


def _label_divergence(world: World, base: World, sampling: str) -> Value:
    """The most that one label can add to KL(world ‖ base)."""
    masses: dict[tuple[Fraction, Fraction], Fraction] = defaultdict(Fraction)
    for eta, base_eta, mass in zip(world.noise, base.noise, world.masses, strict=True):
        masses[eta, base_eta] += mass
    if sampling == "active":
        return max(coin_divergence(*coins) for coins in masses)
    return sum((coin_divergence(*coins) * mass for coins, mass in masses.items()), real(0))


def _rough_divergences(worlds: Sequence[World], base: World) -> dict[str, Array]:
    """`_label_divergence` of every world, in floats. They only pick the worlds to test, and any pick is sound."""
    eta = np.array([world.eta for world in worlds])
    with np.errstate(divide="ignore", invalid="ignore"):
        terms = sum(np.where(p > 0, p * np.log(p / q), 0) for p, q in ((eta, base.eta), (1 - eta, 1 - base.eta)))
    terms = np.clip(terms, 1e-300, 1e300)
    return {"active": terms.max(axis=1), "passive": np.maximum(terms @ base.mass, 1e-300)}


def _with_no_good_concept_shared(good: Sequence[int], base: int, order: Iterable[int]) -> tuple[int, ...]:
    """The base, then each world in turn that shares no good concept with those taken."""
    group = [base]
    taken = good[base]
    for other in order:
        if not good[other] & taken:
            group.append(other)
            taken |= good[other]
    return tuple(group)


def _good_mask(world: World, epsilon: Fraction) -> int:
    return pack(np.array(world.good(epsilon)))


def _every_two_share(good: Sequence[int]) -> bool:
    return all(a & b for a, b in combinations(good, 2))


def _advice_on_epsilon(worlds: Sequence[World], too_large: Fraction) -> str:
    """Say which ε would leave two of the worlds without a good concept in common."""

    def is_too_large(epsilon: Fraction) -> bool:
        return _every_two_share([_good_mask(world, epsilon) for world in worlds])

    # The good concepts change only where ε is some concept's excess risk.
    excesses = {risk - world.nu for world in worlds for risk in set(world.risks)}
    steps = sorted(excess for excess in excesses if excess <= too_large)
    least = steps[bisect_left(steps, True, key=is_too_large)]
    if not least:
        return "no ε helps, since every two share a best concept"
    return f"give one below {least}, such as {Fraction(1, 1 // least + 1)}"


def _read_worlds(instances: Iterable[Instance], epsilon: Fraction, clock: Clock) -> ReadWorlds:
    """Read two worlds, and then more until the clock runs out. Refuses worlds that give no bound."""
    worlds: list[World] = []
    good: list[int] = []
    for instance in instances:
        if len(worlds) >= 2 and clock.expired:
            return ReadWorlds(worlds, good, is_all=False)
        worlds.append(_checked_against_first(World(instance), worlds))
        good.append(_good_mask(worlds[-1], epsilon))
    if len(worlds) < 2:
        raise InputError(
            f"it needs at least two worlds: several files, or one instance with {option('targets')} for each",
            place="worlds",
        )
    if _every_two_share(good):
        raise UnsupportedError(
            f"for every two of these worlds some concept has excess risk at most {epsilon} in both, so a learner need "
            f"not tell them apart; {_advice_on_epsilon(worlds, epsilon)}",
            place=option("epsilon"),
        )
    return ReadWorlds(worlds, good, is_all=True)


def _rough_reductions(read: ReadWorlds, delta: Fraction, clock: Clock) -> Iterator[Reduction]:
    """Yield each world against its nearest one, its nearest 2, 4, 8 and so on, and all, by divergences in floats."""
    for base, world in enumerate(read.worlds):
        for sampling, rough in _rough_divergences(read.worlds, world).items():
            clock.step()
            nearest = _with_no_good_concept_shared(read.good, base, np.argsort(rough, kind="stable").tolist())
            most = len(nearest) - 1
            for others in sorted({min(2**power, most) for power in range(most.bit_length() + 1)} - {0}):
                group = nearest[: others + 1]
                mean = rough[list(group[1:])].mean()
                method = "Le Cam" if others == 1 else "Tsybakov"
                yield Reduction(method, sampling, least_labels(Fraction(mean), others, delta), group, mean)


def _made_exact(rough: Reduction, worlds: Sequence[World], delta: Fraction) -> Reduction:
    """The same reduction, with its divergence and its bound worked out exactly."""
    base, *others = (worlds[place] for place in rough.worlds)
    mean = sum((_label_divergence(other, base, rough.sampling) for other in others), real(0)) / len(others)
    return replace(rough, labels=least_labels(mean, len(others), delta), divergence=float(mean))


def bound_from_worlds(
    instances: Iterable[Instance], epsilon: Fraction, delta: Fraction, clock: Clock, *, with_optimum: bool = True
) -> WorldBound:
    """Pick the worlds that are hardest to tell apart, in floats, and work out their bounds exactly.

    A bound for some of the worlds holds for all, so at a limit the later ones are left out.
    """
    read = _read_worlds(instances, epsilon, clock.share(clock.seconds_left / 2))
    worlds = read.worlds
    best: dict[tuple[str, str], Reduction] = {}  # by method and sampling
    complete = False
    with suppress(Stopped):
        for rough in _rough_reductions(read, delta, clock):
            key = rough.method, rough.sampling
            if key not in best or rough.labels > best[key].labels:
                best[key] = rough
        complete = read.is_all
    reductions = [_made_exact(best[key], worlds, delta) for key in sorted(best)]
    active = max((found.labels for found in reductions if found.sampling == "active"), default=0)
    optimum = None
    if with_optimum and complete and is_small(worlds[0], len(worlds)):
        optimum = optimal_labels(worlds, epsilon, delta, side_clock(clock), active)
    return WorldBound(
        **clock.ending(complete=complete),
        active=active,
        passive=max((found.labels for found in reductions), default=0),
        epsilon=epsilon,
        delta=delta,
        worlds=tuple(world.instance.name for world in worlds),
        reductions=tuple(reductions),
        optimum=optimum,
        seconds=clock.seconds,
    )


def _checked_against_first(world: World, earlier: Sequence[World]) -> World:
    """The world, once it is checked against the first, whose table it then shares."""
    if earlier:
        first = earlier[0]
        if world.instance.masses != first.instance.masses or not np.array_equal(world.table, first.table):
            raise InputError(
                f"worlds may differ only in their noise, but this one's concepts or masses "
                f"are not those of {first.instance.name}",
                place=world.instance.name,
            )
        world.table = first.table
    return world


def world_bound(
    worlds: Source | Sequence[Source],
    *,
    epsilon: Number,
    delta: Number,
    targets: Sequence[str] | None = None,
    flip: Number | None = None,
    margin: Number | None = None,
    massed: Number | None = None,
    seed: int = 0,
    limits: Limits | None = None,
) -> WorldBound:
    """Le Cam's and Tsybakov's lower bounds on the labels of any learner that succeeds in each of some noisy worlds.

    The worlds are instances that differ only in their noise; or one instance, with a world for each of `targets`
    under the noise options of `simulate`.

    >>> result = world_bound("thresholds:n=20", targets=["t8", "t12"], flip="2/5", epsilon="1/100", delta="1/20")
    >>> print(result.active, result.passive)
    33 164
    """
    accuracy, chance = read_chance(epsilon, "epsilon"), read_chance(delta, "delta")
    sources = as_list(worlds)
    if not sources:
        raise InputError("the list is empty", place="worlds")
    if isinstance(targets, str) or not isinstance(targets, Iterable | None):
        raise InputError(f"expected a list of concept names, found {targets!r}", place=option("targets"))
    targets = [] if targets is None else list(targets)
    count = len(targets) if targets else len(sources)
    if count > MAX_WORLDS:
        raise InputError(f"there may be at most {MAX_WORLDS} worlds", place="worlds")
    has_noise_options = any(value is not None for value in (flip, margin, massed))
    if (targets and len(sources) != 1) or (has_noise_options and not targets):
        raise UnsupportedError(
            f"give either several files with their own noise, or one instance with {option('targets')} for each world",
            place="worlds",
        )
    instances = [load(source) for source in sources]
    clock = Clock(limits)
    reserve_worlds(instances[0], count, clock)
    if not targets:
        return bound_from_worlds(instances, accuracy, chance, clock)
    for target in targets:
        concept_index(instances[0], target)
    made = (
        with_noise(instances[0], target=target, flip=flip, margin=margin, massed=massed, seed=read_seed(seed))
        for target in targets
    )
    return bound_from_worlds((replace(noisy, name=words) for noisy, words in made), accuracy, chance, clock)


def _optimum_lines(optimum: LeastLabels | None) -> list[str]:
    if optimum is None:
        return []
    line = f"Labels for the best learner that knows these worlds: {optimum}."
    return [line if optimum.value is not None else f"{line} A long {option('time_limit')} gives that more time."]


def worlds_text(bound: WorldBound) -> str:
    """The worlds, each method's bound, and the best of those."""
    rows = [("method", "learner", "labels", "KL per label", "worlds")]
    for found in bound.reductions:
        base, *others = (str(place + 1) for place in found.worlds)
        against = f"{base} against {', '.join(others)}"
        rows.append((found.method, found.sampling, f"{found.labels:,}", f"{found.divergence:.4g}", against))
    return "\n".join(
        [
            *columns([(f"world {place + 1}", name) for place, name in enumerate(bound.worlds)]),
            "",
            *columns(rows, right=(2, 3)),
            "",
            f"At ε = {bound.epsilon} and δ = {bound.delta}, "
            f"any learner needs at least {counted(bound.active, 'label')}, and a passive one {bound.passive:,}.",
            *_optimum_lines(bound.optimum),
            *stop_lines(bound, "Other choices of worlds might give more."),
        ]
    )
