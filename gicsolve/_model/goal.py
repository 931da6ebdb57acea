"""What the learner must find out."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .arguments import read_positive
from .errors import InputError, UnsupportedError, exclusive, unknown_name
from .exact import Number, read_exact, read_weight
from .frozen import as_json
from .spelling import option

NAMED_KINDS = ("concept", "class", "outputs")  # the others are known by their numbers


@dataclass(frozen=True, init=False)
class Goal:
    """What the learner must find out before it may stop.

    `Goal()` is the instance's own goal: an acceptable output if it lists those, or else the class if it has classes, or
    else the concept. `kind`, `radius`, `delta` and `within` exclude each other. The distance between two concepts is
    the mass of the points at which their labels differ.

    Keywords:
        kind: "concept", "class" or "outputs", to name that.
        radius: Stop once all the concepts left are less than this far apart.
        delta: Stop once at most δ·|C| + 1 concepts are left.
        within: Name any concept that is at most this far from the target.
        allow_ambiguous: Let concepts stay together if no query is sure to separate them. It does not go with `delta`,
            `within` or "outputs".

    >>> Goal(radius=0.25).kind, Goal(delta="1/10").delta
    ('radius', Fraction(1, 10))
    """

    kind: str | None  # concept, class, outputs, radius, partial, within, or None for the instance's default
    radius: Fraction | None
    delta: Fraction | None
    within: Fraction | None
    allow_ambiguous: bool

    def __init__(
        self,
        kind: str | None = None,
        *,
        radius: Number | None = None,
        delta: Number | None = None,
        within: Number | None = None,
        allow_ambiguous: bool = False,
    ):
        if kind not in (None, *NAMED_KINDS):
            raise unknown_name("goal", kind, NAMED_KINDS)
        choices = {"goal": kind, "radius": radius, "delta": delta, "within": within}
        given = [option(key) for key, value in choices.items() if value is not None]
        if len(given) > 1:
            raise exclusive(*given)
        if radius is not None:
            kind, radius = "radius", read_positive(radius, "radius")
        if delta is not None:
            kind, delta = "partial", read_exact(delta, option("delta"))
            if not 0 <= delta < 1:
                raise InputError(f"it must be at least 0 and below 1, found {delta}", place=option("delta"))
            if allow_ambiguous:
                cause = f"it counts survivors, so it cannot be combined with {option('allow_ambiguous')}"
                raise UnsupportedError(cause, place=option("delta"))
        if within is not None:
            kind, within = "within", read_weight(within, option("within"))
        vars(self).update(kind=kind, radius=radius, delta=delta, within=within, allow_ambiguous=bool(allow_ambiguous))
        if allow_ambiguous and self.asks_for_output:
            cause = "it excuses pairs, and a goal of acceptable outputs is not about pairs"
            instead = f"{option('partial', True)} gives a key that goes as far as it can"
            raise UnsupportedError(f"{cause}; {instead}", place=option("allow_ambiguous"))

    @property
    def asks_for_output(self) -> bool:
        """Whether each leaf must name one output that is acceptable for all its concepts."""
        return self.kind in ("outputs", "within")

    def to_json(self) -> dict[str, Any]:
        return {key: as_json(value) for key, value in vars(self).items() if value is not None}


def given_goal(goal: Goal | None) -> Goal:
    """A caller's `goal` argument, with the default for None."""
    if not isinstance(goal, Goal | None):
        raise InputError(f"expected a Goal such as Goal('class'), found {goal!r}", place="goal")
    return goal or Goal()


def goal_from_json(data: dict[str, Any]) -> Goal:
    """Undo `Goal.to_json`."""
    kind = data.get("kind")
    return Goal(
        None if kind in ("radius", "partial", "within") else kind,
        radius=data.get("radius"),
        delta=data.get("delta"),
        within=data.get("within"),
        allow_ambiguous=data.get("allow_ambiguous") is True,
    )
