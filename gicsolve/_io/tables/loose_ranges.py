"""The plain ranges that the advice proposes for measurements such as "<5", "5 ± 2" and "(10, 20]"."""

from __future__ import annotations

import re
from fractions import Fraction

from gicsolve._io.numerals import read_either_style, read_span
from gicsolve._model.measurements import as_decimal

from .cell_advice import Found
from .measurements import Measured

MOST_DECIMALS = 30  # in a proposed end
_ONE_SIDED = re.compile(
    r"""(?ix) (?: (?P<up_to>  <=|≤|up\ to|at\ most|max\.?)       | (?P<under> <|under|below|less\ than)
                | (?P<from>   >=|≥|at\ least|min\.?)             | (?P<over>  >|over|above|more\ than)
                | (?P<about>  ~|≈|about|ca?\.?) )\ ?(?P<number>-?\d.*)
              | (?P<or_more>\d[\d.]*)[+-]"""
)
_DECIMAL = r"\d{1,15}(?:\.\d{1,15})?"
_SPREAD = re.compile(rf"(-?{_DECIMAL}) ?(?:±|\+/-) ?({_DECIMAL})(?: ?[^\W\d]+)?")  # 5 ± 2 mm
_INTERVAL = re.compile(rf"[(\[] ?(-?{_DECIMAL}) ?[,;] ?(-?{_DECIMAL}) ?[)\]]")  # (10, 20]
_WITH_EXTREME = re.compile(rf"({_DECIMAL})(?:[-–]{_DECIMAL})? ?\(({_DECIMAL})\)(?: ?[^\W\d]+)?")  # 3-5(7)


def is_loose_range(text: str) -> bool:
    """Tell whether a cell is a range that the reader does not take as it stands, but can propose a meaning for."""
    return bool(_ONE_SIDED.fullmatch(text) or _both_ends(text))


def proposed_ranges(test: Measured, cells: Found) -> dict[int, str]:
    """Return a plain range for each of the cells that is a loose one, by its place in the column's values."""
    return _with_other_ends(test, cells) | {cell.value: ends for cell in cells if (ends := _both_ends(cell.text))}


def _both_ends(text: str) -> str | None:
    if spread := _SPREAD.fullmatch(text):
        middle, reach = map(Fraction, spread.groups())
        return f"{as_decimal(middle - reach)} to {as_decimal(middle + reach)}"
    ends = _INTERVAL.fullmatch(text) or _WITH_EXTREME.fullmatch(text)
    return f"{ends[1]} to {ends[2]}" if ends and Fraction(ends[1]) <= Fraction(ends[2]) else None


def _with_other_ends(test: Measured, cells: Found) -> dict[int, str]:
    """Return a range for each cell that gives one end. Its other end lies as far out as any in the column."""
    sides: dict[int, tuple[str, Fraction]] = {}
    for cell in cells:
        match = _ONE_SIDED.fullmatch(cell.text)
        span = match and read_span(match["number"] or match["or_more"])
        if match and span and len(span.ends) == 1 and span.unit in ("", test.unit or span.unit):
            side = next(name for name, text in match.groupdict().items() if text)
            sides[cell.value] = side, read_either_style(span.ends[0]) or Fraction(0)
    if not sides:
        return {}
    ends = [end for ranges in test.ranges for one in ranges or () for end in one]
    ends += [number for _, number in sides.values()]
    if any(10**MOST_DECIMALS % end.denominator for end in ends):  # such as 1/3
        return {}
    decimals = max(len(as_decimal(end).partition(".")[2]) for end in ends)
    step = Fraction(1, 10 ** (decimals + 1))  # less than any two numbers of the column differ by
    lowest, highest = min(Fraction(0), min(ends) - step), max(ends) + step
    mark = "," if any(re.search(r"\d,\d", word) for word in test.column.words) else "."
    ranges = {}
    for value, (side, number) in sides.items():
        low, high = {
            "up_to": (lowest, number),
            "under": (lowest, number - step),
            "from": (number, highest),
            "or_more": (number, highest),
            "over": (number + step, highest),
            "about": (number, number),
        }[side]
        ranges[value] = " to ".join(dict.fromkeys(map(as_decimal, (low, high)))).replace(".", mark)
    return ranges
