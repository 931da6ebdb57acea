"""The parts of a summary that fault finders ask for: the ambiguity groups, and what each test is worth."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gicsolve._model.descriptions import legend_of
from gicsolve._model.exact import INFINITY
from gicsolve._model.result import Result
from gicsolve._text.columns import columns
from gicsolve._text.terminal import plain, why_stopped
from gicsolve._text.values import fit, with_decimal
from gicsolve._text.wording import counted

CELL_WIDTH = 60  # characters
LIST_WIDTH = 300  # of the tests that are not missed


def group_lines(result: Result) -> list[str]:
    if result.groups is None:
        return []
    if not result.groups:
        return ["There is no ambiguity group."]
    heading = f"{counted(len(result.groups), 'ambiguity group')}, in which no question is sure to separate any two:"
    return [heading, *(f"  {', '.join(map(plain, group))}" for group in result.groups)]


def without_lines(result: Result) -> list[str]:
    if not result.without_each:
        return []
    if result.value == INFINITY:
        return ["The optimum is infinite already, so it cannot rise without a test."]
    unit = "" if result.quantity == "size" else legend_of(result._instance).cost_unit
    rows, spare = [], []
    for row in result.without_each:
        if (row["lower_bound"], row["upper_bound"]) == (result.lower_bound, result.upper_bound):
            spare.append(plain(row["test"]))
        else:
            rows.append((fit([row["test"]], CELL_WIDTH), *_cells(row, unit)))
    lines = columns([("Without", "Optimum", "Rise"), *rows]) if rows else []
    if spare:
        same = "The same bounds hold" if result.value is None else "No rise"
        lines.append(f"{same} without any one of: {fit(spare, LIST_WIDTH)}")
    return lines


def _cells(row: Mapping[str, Any], unit: str) -> tuple[str, str]:
    """Return the optimum without a test, and its rise or the reason why there is none."""
    if row["value"] is None:
        bounds = f"{with_decimal(row['lower_bound'], unit)} to {with_decimal(row['upper_bound'], unit)}"
        return bounds, why_stopped(row["stopped_by"])
    if "unsplittable" in row:
        return "inf", f"these stay together: {fit(row['unsplittable'], CELL_WIDTH)}"
    if row["value"] == INFINITY:
        return "inf", "no strategy is within the cap"
    rise = "" if row["rise"] is None else f"+{with_decimal(row['rise'], unit)}".replace("+≈ ", "≈ +")
    return with_decimal(row["value"], unit), rise
