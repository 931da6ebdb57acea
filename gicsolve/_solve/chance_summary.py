"""What a summary says about chances: how often a strategy is right, and a result's curve, lottery, prior and floor."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from gicsolve._model.descriptions import legend_of
from gicsolve._model.exact import Exact
from gicsolve._model.result import Result
from gicsolve._model.spelling import option
from gicsolve._model.statement import is_of_table
from gicsolve._text.columns import columns
from gicsolve._text.terminal import plain
from gicsolve._text.values import fit, show_amount, show_chance, show_error, with_decimal

from .summary_sizes import MOST_LINES, WIDTH

MOST_DENOMINATOR = 10**6  # from which a chance is shown rounded


def chance_facts(
    error: Fraction | None, right: Mapping[str, Fraction] | None, *, at_least: bool = False
) -> list[tuple[str, str]]:
    """Return the chance of a right result, with the candidate for which it is lowest."""
    if error is None or right is None:
        return []
    if at_least:
        return [("Right", f"at least {show_chance(1 - error)} of the time, whichever is the true one")]
    hardest = min(right, key=right.__getitem__)
    text = f"{show_chance(1 - error)} of the time"
    if right[hardest] < 1 - error:
        text += f"; least for {fit([plain(hardest)], WIDTH // 2)}, {show_chance(right[hardest])}"
    return [("Right", text)]


def right_lines(result: Result) -> list[str]:
    """Return the candidates by their chance of a right result, the lowest first."""
    if not result.error or result.right is None:
        return []
    names_at: dict[str, list[str]] = {}
    for name in sorted(result.right, key=result.right.__getitem__):
        names_at.setdefault(show_chance(result.right[name]), []).append(plain(name))
    groups = list(names_at.items())
    lines = [f"  {chance:>7}  {fit(names, WIDTH)}" for chance, names in groups[:MOST_LINES]]
    if rest := sum(len(names) for _, names in groups[MOST_LINES:]):
        lines.append(f"  and {rest:,} more often; {option('json', True)} lists them all")
    if not result.allows_error:
        lines.append(f"This key takes its answers for certain. To weigh them, give {option('confidence')}.")
    return ["Chance of a right result, by what it truly is:", *lines]


def error_words(result: Result, error: Exact) -> str:
    """Return a chance of error: for a table as a percentage, like its other chances, and otherwise exactly."""
    return show_error(error) if is_of_table(result.reading) else with_decimal(error)


def curve_lines(result: Result) -> list[str]:
    if not result.front or result.quantity != "error":
        return []
    rows = [("Budget", "Error")]
    unit = legend_of(result._instance).cost_unit
    rows += [(show_amount(point["worst_cost"], unit), error_words(result, point["error"])) for point in result.front]
    heading = "The least error from each budget on:" if result.status == "optimal" else "The errors found so far:"
    return [heading, *columns(rows, right=[0], indent="    ")]


def lottery_lines(result: Result) -> list[str]:
    if not result.lottery or not result.prior:
        return []
    rows = [("chance", "first question", "worst cost")]
    unit = legend_of(result._instance).cost_unit
    for entry in result.lottery[:MOST_LINES]:
        strategy = entry["strategy"]
        root = strategy.nodes[0]
        first = root.query or f"none; it names {root.output or fit(root.classes or root.concepts, WIDTH // 2)}"
        rows.append((_show_share(entry["chance"]), plain(first), show_amount(strategy.worst_cost, unit)))
    lines = ["Lottery of strategies:", *columns(rows, indent="  ")]
    if len(result.lottery) > MOST_LINES:
        lines.append(f"  and {len(result.lottery) - MOST_LINES:,} more; {option('json', True)} holds them all")
    heaviest = sorted(result.prior.items(), key=lambda item: -item[1])
    heading = "Hardest prior" if result.quantity != "cost_complexity" and result.status == "optimal" else "A hard prior"
    shares = [f"{plain(name)}: {_show_share(share)}" for name, share in heaviest]
    return [*lines, f"{heading}: {fit(shares, WIDTH)}"]


def _show_share(share: Fraction) -> str:
    return str(share) if share.denominator < MOST_DENOMINATOR else f"≈{float(share):.3g}"


def floor_lines(result: Result) -> list[str]:
    """Return why no budget reaches the confidence."""
    if result.floor is None:
        return []
    floor = error_words(result, result.floor)
    if result.floor_at_most is not None:
        floor = f"between {float(result.floor):.3g} and {float(result.floor_at_most):.3g}"
    if result.repeat:
        return [f"No budget is enough. Repeats bring the error towards its floor of {floor}, and never below."]
    return [
        f"No budget is enough: even with every test, the error has a floor, which is {floor}.",
        f"Ask for less confidence, add tests, or let them be repeated with {option('repeat', True)}.",
    ]
