"""The hard worlds of So's Propositions 26 and 32, on a shattered set and on a star."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice, product
from pathlib import Path
from typing import Any

from gicsolve._io.export import export
from gicsolve._io.load import Source, load
from gicsolve._measures.quantities import Quantities
from gicsolve._measures.risk import positive_table
from gicsolve._model.arguments import read_chance
from gicsolve._model.errors import InputError, UnsupportedError, unknown_name
from gicsolve._model.exact import Number, read_exact
from gicsolve._model.files import FilePath, check_outputs, make_folder
from gicsolve._model.instance import Instance, concept_index
from gicsolve._model.limits import Clock, Limits, Status
from gicsolve._model.pools import on_pool
from gicsolve._model.queries import Membership
from gicsolve._model.records import Bound, RunRecord
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._text.columns import columns
from gicsolve._text.terminal import stop_lines
from gicsolve._text.values import show_bound

from .worlds import HALF

KINDS = ("shattered", "star")
MAX_WORLDS = 64


@dataclass(frozen=True, kw_only=True)
class HardWorlds(RunRecord):
    """Noisy instances on a few `points`, one of which any learner finds hard. Each is ready for `simulate`.

    `status` is "optimal" if the shattered set or the star is proved largest. The JSON form only names the worlds.
    """

    quantity = "hard_worlds"

    status: Status
    kind: str
    points: tuple[str, ...]
    epsilon: Fraction
    nu: Fraction
    bound: Bound
    worlds: tuple[Instance, ...] = field(repr=False)
    files: tuple[str, ...] = field(default=(), repr=False)  # where the worlds were written

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"worlds": [world.description for world in self.worlds]}

    def __str__(self) -> str:
        return hard_text(self)


def shattered_worlds(quantities: Quantities, epsilon: Fraction, nu: Fraction, clock: Clock) -> HardWorlds:
    """Proposition 26: d − 1 points share the mass α = 2(ν + ε), and each shows h*'s label with chance 1/2 + ε/α.

    So R(h*) = ν, and a concept that is wrong on more than half of them has excess risk above ε. Each choice of their
    labels is a world; the last point takes the other mass, and is always 0.
    """
    if nu < 0 or nu + epsilon > HALF:
        raise InputError(
            f"the construction needs ν ≥ 0 and ν + ε ≤ 1/2, found ν = {nu} and ε = {epsilon}", place=option("nu")
        )
    instance = quantities.instance
    positive_table(instance)  # which refuses labels other than 0 and 1
    found = quantities.bounds("vc", clock)
    points = found.witness["points"] if found.witness else ()
    noisy = len(points) - 1
    if noisy < 1:
        raise UnsupportedError(
            f"this needs 2 shattered points, and {len(points)} were found{_why(found)}", place=instance.name
        )
    alpha = 2 * (nu + epsilon)
    base = _on_points(instance, points, [alpha / noisy] * noisy + [1 - alpha])
    worlds = []
    for labels in islice(_opposite_pairs(noisy), MAX_WORLDS):
        noise = [HALF + epsilon / alpha if label else HALF - epsilon / alpha for label in labels]
        worlds.append(_world(base, [*noise, Fraction(0)], f"best labels {''.join(map(str, labels))}0"))
    bound = Bound("So, Proposition 26", f"Ω(dν²/ε²), with d = {len(points)}", len(points) * (nu / epsilon) ** 2)
    return HardWorlds(
        status=found.status,
        stopped_by=found.stopped_by,
        kind="shattered",
        points=points,
        epsilon=epsilon,
        nu=nu,
        bound=bound,
        worlds=tuple(worlds),
    )


def star_worlds(quantities: Quantities, epsilon: Fraction, clock: Clock) -> HardWorlds:
    """Proposition 32: k points of a star with equal masses, and no noise. The centre and each ray is a world.

    k is the most points whose mass is still above ε, so that only the world's own labels are ε-good.
    """
    instance = quantities.instance
    table = positive_table(instance)
    found = quantities.bounds("star", clock)
    if not found.witness or not found.witness["points"]:
        raise UnsupportedError(f"this needs a star of one point, and none was found{_why(found)}", place=instance.name)
    points = found.witness["points"][: math.ceil(1 / epsilon) - 1]
    base = _on_points(instance, points, [Fraction(1, len(points))] * len(points))
    places = [instance.points.index(point) for point in points]
    targets = [found.witness["centre"], *found.witness["concepts"][: len(points)]]
    worlds = []
    for name in targets[:MAX_WORLDS]:
        labels = table[concept_index(instance, name), places]
        worlds.append(_world(base, [Fraction(int(label)) for label in labels], f"target {name}"))
    bound = Bound("So, Proposition 32", f"Ω(min(s, 1/ε)), with s = {found.lower_bound}", Fraction(len(points)))
    return HardWorlds(
        status=found.status,
        stopped_by=found.stopped_by,
        kind="star",
        points=points,
        epsilon=epsilon,
        nu=Fraction(0),
        bound=bound,
        worlds=tuple(worlds),
    )


def _why(found: Result) -> str:
    """The words that blame a limit for a set of points that is too small, if a limit may be to blame."""
    return "" if found.status == "optimal" else " before the run was stopped"


def _opposite_pairs(length: int) -> Iterator[tuple[int, ...]]:
    """Every 0/1 string, each followed by its opposite."""
    for rest in product((0, 1), repeat=length - 1):
        yield (0, *rest)
        yield (1, *(1 - label for label in rest))


def _on_points(instance: Instance, points: Sequence[str], masses: Sequence[Fraction]) -> Instance:
    """The class on these points alone, with these masses, and a membership query of cost 1 at each."""
    unit = replace(instance, rules=(Membership((Fraction(1),) * len(instance.points)),), declared_tests=(), notes=())
    return replace(on_pool(unit, [instance.points.index(point) for point in points]), masses=tuple(masses))


def _world(base: Instance, noise: Sequence[Fraction], words: str) -> Instance:
    name = f"{base.name}, {words}"
    return replace(base, name=name, noise=tuple(noise), description=name)


def hard_worlds(
    kind: str,
    source: Source,
    *,
    epsilon: Number,
    nu: Number | None = None,
    output: FilePath | None = None,
    limits: Limits | None = None,
) -> HardWorlds:
    """The worlds behind So's lower bounds: on a largest "shattered" set, with noise `nu`, or on a largest "star".

    `output` names a folder to write them to, as world-1.json and so on.

    >>> result = hard_worlds("star", "singletons:n=8", epsilon="1/5")
    >>> len(result.points), len(result.worlds)
    (4, 5)
    """
    if kind not in KINDS:
        raise unknown_name("kind", kind, KINDS)
    accuracy = read_chance(epsilon, "epsilon")
    noise = Fraction(0) if nu is None else read_exact(nu, option("nu"))
    if kind == "star" and noise:
        raise UnsupportedError("a star's worlds have no noise; the shattered ones do", place=option("nu"))
    if kind == "shattered" and nu is None:
        raise UnsupportedError("the shattered worlds need it; it is the risk of the best concept", place=option("nu"))
    quantities = Quantities(load(source))
    clock = Clock(limits)
    if kind == "star":
        hard = star_worlds(quantities, accuracy, clock)
    else:
        hard = shattered_worlds(quantities, accuracy, noise, clock)
    if output is None:
        return hard
    make_folder(output)
    files = tuple(str(Path(output, f"world-{place + 1}.json")) for place in range(len(hard.worlds)))
    for file in files:
        check_outputs(quantities.instance._inputs, output=file)
    for world, file in zip(hard.worlds, files, strict=True):
        export(world, file)
    return replace(hard, files=files)


def hard_text(hard: HardWorlds) -> str:
    rows = [
        ("points", ", ".join(hard.points)),
        ("masses", ", ".join(map(str, hard.worlds[0].masses))),
        ("bound", show_bound(hard.bound)),
    ]
    for place, world in enumerate(hard.worlds):
        name = hard.files[place] if hard.files else f"world {place + 1}"
        rows.append((name, "η = " + ", ".join(map(str, world.noise or ()))))
    head = f"{len(hard.worlds)} hard worlds on a {'star' if hard.kind == 'star' else 'shattered set'}"
    tail = stop_lines(hard, "A larger set of points may exist.")
    return "\n".join([f"{head}, ε = {hard.epsilon}, ν = {hard.nu}", *columns(rows, indent="  "), *tail])
