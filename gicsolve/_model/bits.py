"""Sets of small integers as Python integers: bit i says whether i is in the set."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray


def members(mask: int) -> Iterator[int]:
    """The set bits, in rising order."""
    if mask.bit_count() > 1000:  # each step of the loop below copies the mask
        yield from np.flatnonzero(unpack(mask, mask.bit_length())).tolist()
        return
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def mask_of(indices: Iterable[int]) -> int:
    mask = 0
    for index in indices:
        mask |= 1 << index
    return mask


def mask_bytes(size: int) -> int:
    """The memory of one mask in a list: Python keeps 30 bits in 4 bytes."""
    return 48 + size * 4 // 30


def pack(flags: NDArray[np.bool_]) -> int:
    """The mask of the flags that are set."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def unpack(mask: int, size: int) -> NDArray[np.bool_]:
    """A flag for each of the mask's first `size` bits."""
    data = np.frombuffer(mask.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(data, count=size, bitorder="little").view(np.bool_)
