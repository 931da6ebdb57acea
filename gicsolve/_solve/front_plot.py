"""Draws a front: the least average cost, or the least error, against the worst cost that is allowed."""

from __future__ import annotations

from gicsolve._model.files import FilePath
from gicsolve._model.result import Result
from gicsolve._text.plots import figure, plot_title


def plot_front(path: FilePath, result: Result) -> None:
    """Draw the result's `front` as a staircase."""
    is_of_errors = result.quantity == "error"
    x_label, y_label = ("budget", "chance of error") if is_of_errors else ("worst cost", "average cost")
    worst_costs = [float(point["worst_cost"]) for point in result.front or ()]
    values = [float(point[result.quantity]) for point in result.front or ()]
    with figure(path) as drawing:
        from matplotlib.ticker import MaxNLocator

        axes = drawing.subplots()
        axes.plot(worst_costs, values, marker="o", drawstyle="steps-post", clip_on=False)
        axes.set(xlabel=x_label, ylabel=f"least {y_label}" if result.status == "optimal" else f"{y_label}, at a limit")
        if is_of_errors:
            axes.set_ylim(bottom=0)
        axes.set_title(plot_title(result._instance.name), pad=12)
        if all(cost.is_integer() for cost in worst_costs):
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
