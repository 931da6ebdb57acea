"""The compiled searches, and the records in which a problem is handed to them.

The C++ knows no names and does no I/O. `native` is None if it was not compiled; `_native.pyi` describes it.
"""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from . import _native as native
else:
    # NumPy must load first. Otherwise a kernel built with libc++ binds GCC's unwinder to LLVM's, and any exception in
    # OR-Tools then crashes.
    import_module("numpy")
    try:
        native = import_module(f"{__name__}._native")
    except ImportError:
        native = None

__all__ = [
    "MAX_TOTAL_COST",
    "NativeGame",
    "NativeGoal",
    "NativePrices",
    "NativeTest",
    "Scope",
    "Settings",
    "as_natural",
    "as_words",
    "is_built",
    "native",
    "native_goal",
]
MAX_TOTAL_COST = 2**60  # in units of cost; sums of a few such still fit the kernel's 64 bits


class Settings(NamedTuple):
    """How a search runs. Nothing here changes a value."""

    memory_bytes: int
    threads: int = 1
    recording: bool = False  # whether a proof will be wanted
    without: Sequence[str] = ()  # names from `native.TECHNIQUES` to switch off, for tests and benchmarks


class NativeGoal(NamedTuple):
    """Which sets are finished: by the first of outputs, conflicts and classes that is given, and else by size."""

    size: int  # the number of concepts
    survivors: int  # how many may be left
    classes: Sequence[int]  # the number of each concept's class
    conflicts: bytes  # for each concept, the set of those that may not be left with it
    outputs: bytes = b""  # for each concept, the set of its acceptable outputs; they need the conflicts too


class NativePrices(NamedTuple):
    """What answers cost beyond their queries' base costs. `core/prices.hpp` describes the fields."""

    answer_extra_lists: Sequence[Sequence[int]]
    answer_extra_list_of: Sequence[int]
    unavoidable_extras: Sequence[int]
    target_extras: Sequence[Sequence[int]]
    setups: Sequence[Sequence[int]]
    setup_costs: Sequence[int]
    errors: int
    repeat: bool
    ceiling: int


class NativeTest(NamedTuple):
    """A test of a game of chance. `chance/game.hpp` describes the fields."""

    price: int
    setups: Sequence[int]
    answer_count: int
    kind_of: NDArray[np.uint32]
    kinds: Sequence[Sequence[tuple[int, float, bytes]]]  # each answer with its chance, and that chance's numerator
    answers_cancel: bool


class NativeGame(NamedTuple):
    """A game of chance, but for its tests. Whole numbers of any length are bytes from `as_natural`."""

    setup_prices: Sequence[int]
    outputs_of: Sequence[Sequence[int]]
    output_count: int
    repeat: bool
    denominator: bytes
    error_price: bytes
    unit_price: bytes
    loss_per_unit: float


class Scope(NamedTuple):
    """How a search under chances is narrowed; by default it is not. `chance/search.hpp` describes the fields."""

    number: int = 0
    width: int = 0
    negligible: float = 0
    is_optimistic: bool = False


def is_built() -> bool:
    """Return whether the kernel was compiled when the package was installed."""
    return native is not None


def as_words(mask: int, size: int) -> bytes:
    """Return a mask of `size` bits as the kernel takes a set: in whole words of 64 bits, the lowest byte first."""
    words = (size + 63) // 64
    return mask.to_bytes(8 * words, "little")


def as_natural(number: int) -> bytes:
    """Return a whole number of any length as the kernel takes it."""
    return as_words(number, number.bit_length())


def native_goal(
    size: int, survivors: int, classes: Sequence[int] | None, conflicts: Sequence[int] | None
) -> NativeGoal:
    """Return the kernel's form of a goal. `conflicts` has a concept mask for each concept."""
    rows = b"" if conflicts is None else b"".join(as_words(row, size) for row in conflicts)
    return NativeGoal(size, survivors, () if classes is None else classes, rows)
