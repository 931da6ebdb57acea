"""The record that `verify` returns, and that record as text and as Markdown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from gicsolve._keys.markup import escape_markdown
from gicsolve._model.goal import Goal
from gicsolve._model.limits import Status
from gicsolve._model.records import Record, RunRecord
from gicsolve._model.spelling import option
from gicsolve._research.claims.claim import Check
from gicsolve._text.columns import columns
from gicsolve._text.terminal import plain, stop_lines
from gicsolve._text.values import show_number

from .catalogue import GRID

SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠"}
NAME_WIDTH = 32
UNDECIDED_SHOWN = 20


@dataclass(frozen=True, kw_only=True)
class Summary(Record):
    """One claim over all the instances: how many checks had each status, and the one with the least slack.

    For a false printed claim, `instead` names the claim that holds.
    """

    name: str
    source: str
    statement: str
    status: str
    counts: Mapping[str, int]
    tightest: Check | None
    instead: str | None


@dataclass(frozen=True, kw_only=True)
class Verification(RunRecord):
    """Every check, and a summary of each claim. `status` is "optimal" if no check is undecided."""

    quantity = "verification"

    status: Status
    violations: int
    claims: tuple[Summary, ...] = field(repr=False)
    checks: tuple[Check, ...] = field(repr=False)
    seconds: float = field(compare=False, repr=False)

    def __str__(self) -> str:
        return verification_text(self)


def shortened(name: str) -> str:
    """A long name, without its middle."""
    return name if len(name) <= NAME_WIDTH else f"{name[: NAME_WIDTH // 2]}…{name[1 - NAME_WIDTH // 2 :]}"


def _sides(check: Check) -> str:
    return f"{show_number(check.left)} {SIGNS.get(check.relation, check.relation)} {show_number(check.right)}"


def _setting(value: object) -> str:
    """One value of a case as text."""
    if isinstance(value, Goal):
        return " ".join(f"{key}={item}" for key, item in value.to_json().items() if item)
    return "{" + ", ".join(map(_setting, value)) + "}" if isinstance(value, tuple) else str(value)


def _where(check: Check) -> str:
    """The instance and the case of a check."""
    settings = [f"{key} = {_setting(value)}" for key, value in check.case.items()] if check.case else []
    return ", ".join([check.instance, *settings])


def _row(claim: Summary, name: Callable[[str], str] = str) -> list[str]:
    """A claim's line in the table. `name` shortens the name of its tightest instance."""
    decided = sum(claim.counts[status] for status in ("holds", "violated", "erratum"))
    start = [claim.name, claim.status.replace("_", " "), str(decided)]
    tightest = claim.tightest
    if tightest is None:
        return [*start, "-", "-", "-"]
    is_grid = tightest.instance == GRID and tightest.cases > 1
    place = f"a grid of {tightest.cases}" if is_grid else name(tightest.instance)
    return [*start, _sides(tightest), show_number(tightest.slack), place]


def _remarks(result: Verification) -> dict[str, list[str]]:
    """What stands below the table: the violations, errata, undecided checks and notes, each under its heading."""
    claims = {claim.name: claim for claim in result.claims}
    remarks: dict[str, list[str]] = {"Violations": [], "Errata": [], "Undecided": [], "Not computed apart": []}
    shared: dict[tuple[str, str], list[str]] = {}
    for check in result.checks:
        claim = claims[check.claim]
        if check.status == "violated":
            saved = f"; saved as {check.saved}" if check.saved else ""
            remarks["Violations"].append(f"{claim.name} needs {_sides(check)} on {_where(check)}{saved}")
        elif check.status == "erratum":
            remarks["Errata"].append(
                f"{claim.source}: {claim.statement}. On {_where(check)} the sides are {show_number(check.left)} and "
                f"{show_number(check.right)}. What holds is {claim.instead}."
            )
        elif check.status == "undecided":
            remarks["Undecided"].append(f"{claim.name} on {check.instance}: {check.note}")
        elif check.status == "holds" and check.note:
            shared.setdefault((check.instance, check.note), []).append(claim.name)
    remarks["Not computed apart"] = [f"{name}: {note} ({', '.join(names)})" for (name, note), names in shared.items()]
    more = len(remarks["Undecided"]) - UNDECIDED_SHOWN
    if more > 1:
        remarks["Undecided"][UNDECIDED_SHOWN:] = [f"and {more:,} more; {option('json')} lists them all"]
    return {heading: lines for heading, lines in remarks.items() if lines}


def _total(result: Verification) -> str:
    counts = Counter(check.status for check in result.checks)
    errata = "1 erratum" if counts["erratum"] == 1 else f"{counts['erratum']} errata"
    return (
        f"Checks: {counts['holds']} hold, {counts['violated']} violated, "
        f"{errata}, {counts['undecided']} undecided, {counts['not_applicable']} not applicable."
    )


def verification_text(result: Verification) -> str:
    applied = [claim for claim in result.claims if claim.status != "not_applicable"]
    rows = [("claim", "status", "decided", "tightest", "slack", "on"), *(_row(claim, shortened) for claim in applied)]
    lines = columns(rows, right=(2, 4)) if applied else []
    reasons: dict[str, list[str]] = {}
    for claim in result.claims:
        if claim.status == "not_applicable":
            note = next(str(check.note) for check in result.checks if check.claim == claim.name)
            reasons.setdefault(note, []).append(claim.name)
    skipped = {"Not applicable": [f"{note}: {', '.join(names)}" for note, names in reasons.items()]} if reasons else {}
    for heading, remarks in (skipped | _remarks(result)).items():
        lines += ["", f"{heading}:", *(f"  {plain(remark)}" for remark in remarks)]
    return "\n".join([*lines, "", _total(result), *stop_lines(result)]).lstrip("\n")


def verification_markdown(result: Verification) -> str:
    lines = [
        "| Source | Statement | Claim | Status | Decided | Tightest | Slack | On |",
        "|---|---|---|---|--:|---|--:|---|",
    ]
    for claim in result.claims:
        cells = (claim.source, claim.statement, *_row(claim))
        lines.append("| " + " | ".join(escape_markdown(plain(cell)) for cell in cells) + " |")
    for heading, remarks in _remarks(result).items():
        lines += ["", f"**{heading}**", "", *(f"- {escape_markdown(plain(remark))}" for remark in remarks)]
    return "\n".join([*lines, "", _total(result), *stop_lines(result)])
