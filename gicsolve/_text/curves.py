"""A quantity against one of its parameters: finding its bounds at each value, and drawing them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from gicsolve._model.exact import INFINITY, Exact
from gicsolve._model.files import FilePath
from gicsolve._model.limits import Clock
from gicsolve._model.result import Result
from gicsolve._text.plots import figure, plot_title
from gicsolve._text.terminal import plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HEADROOM = 1.12  # the height of the axes, over the greatest finite value
MOST_MARKS = 20  # a curve over more fractions than this is drawn as a line alone
_STYLES = (("o", "-", 8), ("s", "--", 4.5), ("^", ":", 5))  # marker, line and size differ, as curves often coincide


class Curve(NamedTuple):
    """Bounds at each x. `steps` is "pre" or "post" if a value holds back to the last x or on to the next."""

    label: str
    xs: Sequence[Fraction | int]
    bounds: list[tuple[Exact, Exact]]
    steps: str | None = None


def monotone_bounds(
    count: int, solve: Callable[[int, Clock], Result], clock: Clock, *, rising: bool
) -> list[tuple[Exact, Exact]]:
    """Bound a function that never falls, or never rises, at `count` places. `solve` computes it at one of them.

    The ends come first, and then the middles of ever shorter spans. Where two values agree, all between are known.
    """
    lower: list[Exact] = [Fraction(0)] * count
    upper: list[Exact] = [INFINITY] * count
    spans = [(0, 0), (count - 1, count - 1), (1, count - 2)]
    for first, last in spans:  # which grows as the loop runs
        if clock.expired:
            break
        if first > last:
            continue
        middle = (first + last) // 2
        if lower[middle] < upper[middle]:
            result = solve(middle, clock.share(clock.seconds_left / 4, quiet=True))
            before, after = range(middle + 1), range(middle, count)
            for index in after if rising else before:
                lower[index] = max(lower[index], result.lower_bound)
            for index in before if rising else after:
                upper[index] = min(upper[index], result.upper_bound)
        spans += [(first, middle - 1), (middle + 1, last)]
    return list(zip(lower, upper, strict=True))


def plot_curves(path: FilePath, curves: Sequence[Curve], *, source: str, x_label: str, y_label: str) -> None:
    """Draw proved values as lines, open ones as bands between their bounds, and infinite ones as marks on the top."""
    finite = [float(bound) for curve in curves for pair in curve.bounds for bound in pair if bound != INFINITY]
    top = HEADROOM * max(finite) if any(finite) else 1
    xs_are_whole = all(isinstance(x, int) for x in curves[0].xs)
    with figure(path) as drawing:
        from matplotlib.ticker import MaxNLocator

        axes = drawing.subplots()
        for curve, (marker, dashes, size) in zip(curves, _STYLES, strict=False):
            style: dict[str, Any] = {"linestyle": dashes}
            if xs_are_whole or len(curve.xs) <= MOST_MARKS:
                style |= {"marker": marker, "markersize": size if xs_are_whole else 3.5}
            _draw(axes, curve, top, style)
        axes.set(xlabel=x_label, ylabel=y_label, ylim=(0, top))
        axes.set_title(plot_title(source), pad=12)
        if xs_are_whole:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        if top > 2 and all(value.is_integer() for value in finite):
            axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend()


def _draw(axes: Axes, curve: Curve, top: float, style: dict[str, Any]) -> None:
    """Draw one curve, on axes that end at the height `top`."""
    label = plain(curve.label)
    xs = [float(x) for x in curve.xs]
    values = [float(low) if low == high != INFINITY else math.nan for low, high in curve.bounds]
    steps = f"steps-{curve.steps}" if curve.steps else "default"
    (line,) = axes.plot(xs, values, drawstyle=steps, label=label, clip_on=False, **style)
    if any(low < high for low, high in curve.bounds):
        lows = [min(float(low), top) for low, _ in curve.bounds]
        highs = [min(float(high), top) for _, high in curve.bounds]
        band: dict[str, Any] = {"step": curve.steps, "color": line.get_color(), "alpha": 0.2, "linewidth": 0}
        axes.fill_between(xs, lows, highs, label=f"{label}: bounds, at a limit", **band)
    if infinite := [x for x, (low, _) in zip(xs, curve.bounds, strict=True) if low == INFINITY]:
        tops = [top] * len(infinite)
        axes.plot(infinite, tops, "x", color=line.get_color(), label=f"{label}: infinite", clip_on=False)
