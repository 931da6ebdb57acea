"""The columns of a sweep, drawn against a parameter, another column, or the instances in turn."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any, TypeAlias

from gicsolve._model.exact import INFINITY
from gicsolve._model.files import FilePath
from gicsolve._text.plots import figure
from gicsolve._text.terminal import plain

from .rows import Row
from .table import family_of, varied_parameters

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_GROUPS = 10  # as many as matplotlib has colours
MOST_COLUMNS_BY_MARKER = 3  # that can be told apart in one colour
PANELS_ACROSS = 3
LARGEST_MARK, SMALLEST_MARK = 9, 3  # points
MOST_NAMES = 40  # of instances along the x axis; more are only numbered
LABEL_WIDTH = 40  # characters
_BAR: dict[str, Any] = {"alpha": 0.35, "linewidth": 5}  # the style of a value that lies between bounds
_STYLES = (("o", "-"), ("s", "--"), ("^", ":"), ("D", "-."), ("v", "-"), ("P", "--"))  # a marker and dashes by column

Group: TypeAlias = list[tuple[float, Row]]  # the rows that one curve joins, each with its x


def plot_sweep(path: FilePath, headings: Sequence[str], rows: Sequence[Row], against: str | None) -> None:
    """Draw the columns. Proved values are marks, open ones are bars, and infinite ones are crosses along the top."""
    varied = varied_parameters(rows)
    if varied != ["seed"]:  # rows that differ only in their seed are samples of one curve
        varied = [name for name in varied if name != "seed"]
    if against is None:
        against = _with_most_values(varied, rows)
    drawn = _columns_to_draw(headings, rows, against)
    groups = _groups(rows, against, [name for name in varied if name != against])
    ends = [_ends(row, heading) for group in groups.values() for _, row in group for heading in drawn]
    bottom, top = _vertical_range([end for pair in ends for end in pair if math.isfinite(end)])

    # Colour tells the groups apart. With many columns it is needed for those, and each group gets a panel.
    has_panels = len(groups) > 1 and len(drawn) > MOST_COLUMNS_BY_MARKER
    panels = [(label, {"": group}) for label, group in groups.items()] if has_panels else [("", groups)]
    across = min(len(panels), PANELS_ACROSS)
    down = math.ceil(len(panels) / across)

    with figure(path, size=(2.4 + 3.2 * across, 3.4 * down) if has_panels else (7.6, 4.6)) as drawing:
        from matplotlib.ticker import MaxNLocator

        listed = ", ".join(drawn)
        for number, (title, shown) in enumerate(panels, 1):
            axes = drawing.add_subplot(down, across, number)
            _draw_groups(axes, shown, drawn, top, may_join=against is not None)
            axes.set(
                title=_fit(title),
                xlabel="instance" if against is None else _fit(against),
                ylabel=_fit(listed) if len(listed) <= LABEL_WIDTH or len(drawn) == 1 else "value",
                ylim=(bottom, top),
            )
            if against is None and len(rows) <= MOST_NAMES:
                axes.set_xticks(range(1, len(rows) + 1), _short_names(rows), rotation=40, ha="right")
            elif all(float(x).is_integer() for group in shown.values() for x, _ in group):
                axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            if top - bottom > 2:
                axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        first = drawing.axes[0]  # whose curves stand in the legend for those of every panel
        if any(low == INFINITY for low, _ in ends):
            first.plot([], [], "x", color="grey", label=" infinite")
        if any(low < high for low, high in ends):
            first.plot([], [], color="grey", label=" bounds, at a limit", **_BAR)
        if groups:
            drawing.legend(*first.get_legend_handles_labels(), loc="outside right upper", fontsize="small")


def _draw_groups(axes: Axes, groups: dict[str, Group], drawn: Sequence[str], top: float, *, may_join: bool) -> None:
    """Draw each column of each group. Later columns have smaller marks, so that equal values all show."""
    shrink = (LARGEST_MARK - SMALLEST_MARK) / max(len(drawn) - 1, MOST_COLUMNS_BY_MARKER)
    for number, (label, group) in enumerate(groups.items()):
        is_joined = may_join and len({x for x, _ in group}) == len(group)
        for place, (heading, (marker, dashes)) in enumerate(zip(drawn, cycle(_STYLES))):
            _draw_column(
                axes,
                group,
                heading,
                top,
                color=f"C{number if len(groups) > 1 else place}",
                label=_legend_entry(heading, label, len(drawn)),
                linestyle=dashes if is_joined else "none",
                marker=marker,
                markersize=LARGEST_MARK - shrink * place,
            )


def _draw_column(axes: Axes, group: Group, heading: str, top: float, *, color: str, **style: Any) -> None:
    xs = [x for x, _ in group]
    ends = [_ends(row, heading) for _, row in group]
    values = [low if low == high and math.isfinite(low) else math.nan for low, high in ends]
    axes.plot(xs, values, color=color, **style)
    for x, (low, high) in zip(xs, ends, strict=True):
        if low == INFINITY:
            axes.plot(x, top, "x", color=color, clip_on=False)
        elif low < high:
            axes.vlines(x, low, min(high, top), color=color, **_BAR)


def _with_most_values(names: Sequence[str], rows: Sequence[Row]) -> str | None:
    """Of the parameters that are a number in every row, the one with most values."""
    numeric = [name for name in names if not any(isinstance(row.parameters.get(name, ""), str) for row in rows)]
    return max(numeric, key=lambda name: len({row.parameters.get(name) for row in rows}), default=None)


def _columns_to_draw(headings: Sequence[str], rows: Sequence[Row], against: str | None) -> Sequence[str]:
    """Leave out the comparisons, and then the column on the x axis, each only if some column remains."""
    numbers = [name for name in headings if not any(isinstance(row.cells[name].value, bool) for row in rows)]
    if not numbers:
        numbers = list(headings)
    others = [name for name in numbers if name != against]
    return others if others else numbers


def _vertical_range(values: Sequence[float]) -> tuple[float, float]:
    """From 0 or below, to a little above the values."""
    bottom = min([0, *values])
    height = max(values, default=0) - bottom
    return bottom, bottom + (1.08 * height if height else 1)


def _legend_entry(heading: str, group_label: str, columns: int) -> str:
    """The name of a curve. It follows a space, as matplotlib hides a name that starts with _."""
    if not group_label:
        return " " + _fit(heading)
    return " " + _fit(f"{heading}, {group_label}" if columns > 1 else group_label)


def _short_names(rows: Sequence[Row]) -> list[str]:
    """The instances' names, without the folder if they are the files of one."""
    in_one_folder = len({os.path.dirname(row.instance) for row in rows}) == 1 and not rows[0].parameters
    return [_fit(os.path.basename(row.instance) if in_one_folder else row.instance) for row in rows]


def _fit(text: str) -> str:
    text = plain(text)
    return text if len(text) <= LABEL_WIDTH else f"…{text[1 - LABEL_WIDTH :]}"


def _ends(row: Row, heading: str) -> tuple[float, float]:
    """A cell's lower and upper bound, which are not numbers if it has none."""
    cell = row.cells[heading]
    if cell.value is not None:
        return float(cell.value), float(cell.value)
    if cell.lower_bound is None or cell.upper_bound is None:
        return math.nan, math.nan
    return float(cell.lower_bound), float(cell.upper_bound)


def _groups(rows: Sequence[Row], against: str | None, others: list[str]) -> dict[str, Group]:
    """The rows with their places, in rising order, under a label for each family and value of the other parameters."""
    if against is None:
        return {"": list(enumerate(rows, 1))}
    placed: Group = []
    for row in rows:
        x = row.cells[against].value if against in row.cells else row.parameters.get(against)
        if not isinstance(x, str | None) and math.isfinite(x):
            placed.append((float(x), row))
    placed.sort(key=lambda pair: pair[0])
    several = len({family_of(row) for _, row in placed}) > 1
    groups: dict[str, Group] = {}
    for place, row in placed:
        values = [f"{name}={row.parameters[name]}" for name in others if name in row.parameters]
        family = [family_of(row)] if several and row.parameters else []
        groups.setdefault(" ".join(family + values), []).append((place, row))
    return groups if len(groups) <= MOST_GROUPS else {"": placed}
