"""The plot of Theorem 2.1's chain of inequalities, from the checks of its links."""

from __future__ import annotations

import math
from typing import NamedTuple

from gicsolve._model.errors import UnsupportedError
from gicsolve._model.files import FilePath
from gicsolve._text.plots import figure
from gicsolve._text.terminal import plain

from .verification import Verification, shortened


class Mark(NamedTuple):
    """A quantity in the plot of the chain, which is one `side` of a `claim`."""

    label: str
    claim: str
    side: str
    marker: str
    size: int  # these differ, so that the marks on one spot all show


CHAIN = (
    Mark("GIC", "gic-below-cc", "left", "|", 11),
    Mark("CC", "gic-below-cc", "right", "o", 8),
    Mark("ratio learner", "cc-below-ratio", "right", "x", 5),
    Mark("GIC·H(n − 1)", "ratio-below-harmonic", "right", "<", 5),
    Mark("GIC·log₂ n", "harmonic-below-log", "right", "s", 5),
)


def plot_chain(result: Verification, path: FilePath) -> None:
    """GIC ≤ CC ≤ ratio learner ≤ GIC·H(n − 1) ≤ GIC·log₂ n, one row for each instance of finite cost."""
    checks = {(check.instance, check.claim): check for check in result.checks if check.cases}
    rows: list[tuple[list[float], str]] = []  # the values of the chain, and the instance
    for name in dict.fromkeys(name for name, _ in checks):
        if all((name, mark.claim) in checks for mark in CHAIN):
            values = [float(getattr(checks[name, mark.claim], mark.side)) for mark in CHAIN]
            if all(map(math.isfinite, values)):
                rows.append((values, name))
    if not rows:
        raise UnsupportedError("nothing to plot; it takes all four links of Theorem 2.1, at a finite cost", place=path)
    rows.sort(reverse=True)
    with figure(path, size=(8, min(1.6 + 0.2 * len(rows), 60))) as drawing:
        axes = drawing.subplots()
        places = range(len(rows))
        by_mark = list(zip(*(values for values, _ in rows), strict=True))
        axes.hlines(places, by_mark[0], by_mark[-1], color="0.8", zorder=1)
        for mark, xs in zip(CHAIN, by_mark, strict=True):
            axes.plot(
                xs, places, mark.marker, label=mark.label, markersize=mark.size, fillstyle="none", markeredgewidth=1.3
            )
        axes.set_yticks(places, [shortened(plain(name)) for _, name in rows], fontsize="small")
        axes.set(xlabel="cost", ylabel="instance", xlim=(0, None), ylim=(-0.8, len(rows) - 0.2))
        axes.grid(axis="y", visible=False)
        drawing.legend(loc="outside upper center", ncols=len(CHAIN))
