"""All the built-in claims, and the choice among them by name."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase

from gicsolve._model.errors import InputError, unknown_name
from gicsolve._model.spelling import option
from gicsolve._research.claims.claim import Claim, Erratum, GridClaim

from . import geometry, hanneke, noise, objectives, pac, probability

CLAIMS = sorted(
    (*hanneke.CLAIMS, *pac.CLAIMS, *geometry.CLAIMS, *objectives.CLAIMS, *noise.CLAIMS, *probability.CLAIMS),
    key=lambda claim: isinstance(claim, Erratum),  # the errata come last
)
GRID = "grid"  # stands for the instance in the check of a claim about numbers alone


def select_claims(wanted: Iterable[str | Claim]) -> list[Claim]:
    """The claims given, where a string picks built-in ones by a name or a pattern such as "pairs-*"."""
    chosen: dict[str, Claim] = {}
    for item in wanted:
        if not isinstance(item, str | Claim):
            raise InputError(f"expected a Claim or the name of one, found {item!r:.60}", place=option("claims"))
        matches = [item] if isinstance(item, Claim) else [claim for claim in CLAIMS if fnmatchcase(claim.name, item)]
        if not matches and set(str(item)) & set("<=>≤≥"):
            cause = f"{item!r} is no claim's name; to test an expression, use sweep on your instances, or hunt"
            raise InputError(cause, place=option("claims"))
        if not matches:
            raise unknown_name("claim", item, (claim.name for claim in CLAIMS))
        for claim in matches:
            if chosen.setdefault(claim.name, claim) is not claim:
                raise InputError(f"two are named {claim.name!r}", place=option("claims"))
    if not chosen:
        raise InputError("the list is empty", place=option("claims"))
    return list(chosen.values())


def is_on_grid(claim: Claim) -> bool:
    """Whether a claim is about numbers alone, and so needs no instance."""
    return isinstance(claim, GridClaim) or (isinstance(claim, Erratum) and claim.counterexample is None)
