"""What all plots share. matplotlib loads only when one is drawn."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from gicsolve._model.errors import InputError, UnsupportedError
from gicsolve._model.files import FilePath, atomic_writer
from gicsolve._model.spelling import option

from .terminal import plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_FORMATS = ("png", "svg", "pdf")
LONGEST_TITLE = 70  # characters


def check_plot(path: FilePath) -> str:
    """The plot's format. Call it before long work, to refuse early what `figure` would refuse late."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in PLOT_FORMATS:
        raise InputError("a plot's file name must end in .png, .svg or .pdf", place=path)
    if find_spec("matplotlib") is None:
        raise UnsupportedError("plots need matplotlib; install gicsolve with its `plot` extra", place=option("plot"))
    return kind


def plot_title(source: str) -> str:
    """The name of an instance or of its file, without the folders, as a plot can show it."""
    return plain(os.path.basename(source))[:LONGEST_TITLE]


@contextmanager
def figure(path: FilePath, *, size: tuple[float, float] = (6.4, 4.2)) -> Iterator[Figure]:
    """An empty figure of `size` inches, saved to `path` if the block ends well. A `$` in its text stays a `$`.

    Pass users' names through `terminal.plain` first, as SVG cannot hold control characters. The default labels of a
    logarithmic axis are mathtext, so give such an axis a formatter of its own.
    """
    kind = check_plot(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with warnings.catch_warnings(), rc_context():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        _set_style()
        drawing = Figure(figsize=size, dpi=150, layout="constrained")
        yield drawing
        with atomic_writer(path) as file:
            drawing.savefig(file, format=kind)


def _set_style() -> None:
    from matplotlib import rc

    rc("text", parse_math=False, usetex=False)
    rc("pdf", fonttype=42)  # journals refuse Type 3 fonts
    rc("axes", grid=True, axisbelow=True)
    rc("axes.spines", top=False, right=False)
    rc("grid", alpha=0.3)
    rc("legend", frameon=False)
