"""`verify`: checks claims on instances, and sums up each claim over all of them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from gicsolve._io.export import export
from gicsolve._io.load import load
from gicsolve._model.errors import InputError
from gicsolve._model.exact import INFINITY
from gicsolve._model.files import FilePath, make_folder, write_text
from gicsolve._model.instance import Instance
from gicsolve._model.item_instance import with_list
from gicsolve._model.limits import Clock, Limits
from gicsolve._research.arguments import as_list
from gicsolve._research.claims.claim import Check, Claim, Erratum, check_claim, tightness
from gicsolve._research.claims.facts import CheckContext, Facts
from gicsolve._research.sources import Sources, build_all

from .bundled import bundled_instances
from .catalogue import CLAIMS, GRID, is_on_grid, select_claims
from .verification import Summary, Verification

QUANTITY_SECONDS = 3.0  # so that one hard quantity of a given instance does not hold up all the other checks
QUANTITY_SHARE = 1 / 20  # of a time limit, which a quantity gets if that is more
STATUSES = ("violated", "erratum", "undecided", "holds", "not_applicable")  # a claim has the first that a check has


def verify(
    sources: Sources | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    claims: str | Claim | Iterable[str | Claim] | None = None,
    save: FilePath | None = None,
    limits: Limits | None = None,
) -> Verification:
    """Checks theorems on the given instances, or else on a bundled set, on grids, and on the errata's counterexamples.

    `sources` and `parameters` are as in `sweep`, so there may be ranges, folders, "classes:points=3" and functions.
    `claims` lists your own `Claim` objects, and built-in ones by a name or a pattern such as "pairs-*"; by default all
    the built-in ones. `save` names a folder for the instances that violate a claim. On a given instance a quantity
    gets 3 seconds, or a twentieth of the time limit if that is more; a check that needs one left open is "undecided".

    >>> result = verify("warmuth", claims="gic-below-cc")
    >>> print(result.violations, result.checks[0].left, result.checks[0].right)
    0 3 4
    """
    if claims is None:
        chosen = [claim for claim in CLAIMS if sources is None or not is_on_grid(claim)]
    else:
        chosen = select_claims(as_list(claims))
    if sources is None and parameters is not None:
        raise InputError("it needs a family that is a function", place="parameters")
    instances = bundled_instances() if sources is None else build_all(sources, parameters, {})
    clock = Clock(limits)
    checks = []
    for check, instance in _run_checks(chosen, instances, clock, bundled=sources is None):
        if check.status == "violated" and save is not None and instance is not None:
            check = replace(check, saved=_save(instance, save))
        checks.append(check)
    return _summarise(chosen, checks, clock)


def _save(instance: Instance, folder: FilePath) -> str:
    """Save a violating instance. The file's name holds a digest of its text, so it never replaces another."""
    text = export(instance)
    stem = re.sub(r"[^A-Za-z0-9]+", "-", Path(instance.name).name).strip("-")[:60]
    if not stem:
        stem = "instance"
    path = Path(folder, f"{stem}-{sha256(text.encode(errors='backslashreplace')).hexdigest()[:8]}.json")
    make_folder(folder)
    write_text(path, text)
    return str(path)


def _run_checks(
    claims: Sequence[Claim], instances: Sequence[Instance], clock: Clock, *, bundled: bool
) -> Iterator[tuple[Check, Instance | None]]:
    """Each check with its instance. With the `bundled` set, an erratum is checked on its counterexample alone."""
    seconds = INFINITY if bundled else QUANTITY_SECONDS
    if clock.limits.time_limit is not None:
        seconds = max(seconds, QUANTITY_SHARE * clock.limits.time_limit)
    context = CheckContext(clock, clock, seconds)
    checked_once = [claim for claim in claims if is_on_grid(claim) or (bundled and isinstance(claim, Erratum))]
    for instance in [with_list(each, "verify") for each in instances]:
        facts = Facts(instance, context)
        yield from ((check_claim(claim, facts), instance) for claim in claims if claim not in checked_once)
    for claim in checked_once:
        if isinstance(claim, Erratum) and claim.counterexample is not None:
            example = claim.counterexample()
            yield check_claim(claim, Facts(example, context)), example
        else:
            stand_in = replace(load("cube:n=1"), name=GRID)  # which the claim does not read
            yield check_claim(claim, Facts(stand_in, context)), None


def _summarise(claims: Sequence[Claim], checks: Sequence[Check], clock: Clock) -> Verification:
    """Make the record of a run, with each claim's counts and its tightest check."""
    summaries = []
    for claim in claims:
        mine = [check for check in checks if check.claim == claim.name]
        counts = Counter(check.status for check in mine)
        summaries.append(
            Summary(
                name=claim.name,
                source=claim.source,
                statement=claim.statement,
                status=next(status for status in STATUSES if counts[status]),
                counts={status: counts[status] for status in STATUSES},
                tightest=min((check for check in mine if check.cases), key=tightness, default=None),
                instead=claim.instead if isinstance(claim, Erratum) else None,
            )
        )
    return Verification(
        **clock.ending(complete=all(check.status != "undecided" for check in checks)),
        violations=sum(check.status == "violated" for check in checks),
        claims=tuple(summaries),
        checks=tuple(checks),
        seconds=clock.seconds,
    )
