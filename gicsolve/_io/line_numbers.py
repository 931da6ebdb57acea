"""Lists of numbers such as 1-3,9, and the lines that a user leaves out by them."""

import re
from collections.abc import Callable, Sequence

from gicsolve._model.errors import InputError
from gicsolve._model.spelling import option

from .names import Names, listed


def runs(numbers: Sequence[int]) -> list[str | int]:
    """Return the numbers, with each run of consecutive ones as one item.

    >>> runs([1, 2, 3, 7])
    ['1-3', 7]
    """
    ends: list[list[int]] = []
    for number in numbers:
        if ends and number == ends[-1][1] + 1:
            ends[-1][1] = number
        else:
            ends.append([number, number])
    return [first if first == last else f"{first}-{last}" for first, last in ends]


def read_runs(items: Names | None, place: str) -> list[range]:
    found = []
    for part in (part for item in listed(items) for part in str(item).split(",")):
        run = re.fullmatch(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*", part)
        if not run or int(run[1]) > int(run[2] or run[1]):
            raise InputError(f"expected line numbers such as 1-3,9, or 0 to keep them all, found {part!r}", place=place)
        found.append(range(int(run[1]), int(run[2] or run[1]) + 1))
    return found


def line_filter(skip_lines: Names | None) -> Callable[[int], bool]:
    """Return the function that tells whether a line is to be skipped."""
    skipped = read_runs(skip_lines, option("skip_lines"))
    return lambda line: any(line in run for run in skipped)


def skips_a_line(skip_lines: Names | None) -> bool:
    """Return whether any line is named. Line 0 is none: it only turns off the doubts about rows."""
    return any(run[-1] > 0 for run in read_runs(skip_lines, option("skip_lines")))


def without_lines(text: str, skip_lines: Names | None) -> str:
    """Return the text with the skipped lines and Markdown's code fences emptied, so that others keep their numbers."""
    if "```" in text:
        text = re.sub(r"(?m)^```\w*[ \t]*$", "", text)
    if skip_lines is None:
        return text
    skipped = line_filter(skip_lines)
    return "\n".join("" if skipped(number) else line for number, line in enumerate(text.split("\n"), 1))
