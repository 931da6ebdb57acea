"""Calls one of the kernel's searches within the limits of a clock."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from gicsolve import _kernel
from gicsolve._model.limits import Clock

# Is told both bounds, of which the upper is -1 if there is none. It returns whether the search should go on.
Progress: TypeAlias = Callable[[int, int], bool]
SearchMethod: TypeAlias = Callable[[float, int, Progress], None]  # takes the seconds and the nodes that are left


def kernel_seconds(clock: Clock) -> float:
    """Return the time that a call may take. After an interrupt there is none."""
    return 0.0 if clock.interrupted else clock.seconds_left


def run_within(
    clock: Clock,
    search: _kernel.native.Search | _kernel.native.RoundsSearch | _kernel.native.ItemSearch,
    method: SearchMethod,
    progress: Progress,
) -> None:
    """Run a method of the search. Then tell the clock the nodes that it took, and any limit that it met."""
    nodes_before = search.nodes
    method(kernel_seconds(clock), -1 if clock.nodes_left is None else clock.nodes_left, progress)
    clock.spend(search.nodes - nodes_before)
    if search.out_of_memory:
        clock.note("memory")
    elif not clock.seconds_left:
        clock.note("time")
