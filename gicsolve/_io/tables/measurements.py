"""Tells measurements from states, and reads their cells as ranges of numbers."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple
from unicodedata import normalize

from gicsolve._io.grid import Cell, Grid, text_of
from gicsolve._io.names import Finder, fold
from gicsolve._io.numerals import (
    LONGEST,
    Span,
    decimal_marks,
    read_either_style,
    read_ends,
    read_fraction,
    read_quantity,
    read_span,
    with_point,
)
from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError
from gicsolve._model.exact import read_weight
from gicsolve._model.measurements import Range, Ranges, as_decimal
from gicsolve._model.spelling import option
from gicsolve._text.wording import quoted

from .column import Column
from .states import CellRules, is_not_available
from .vocabulary import suggests

MOST_NUMERIC_STATES = 10  # different whole numbers; a column with more is a measurement
# Measurements that give no threshold as they stand: they lack an end, or have several, or their ends are unclear.
_LOOSE = re.compile(
    r"""(?ix)
      (?:[<>≤≥~≈]=?|up\ to|under|over|below|above|about|at\ least|at\ most|(?:more|less)\ than|ca?\.)\ ?-?\d.*
    | [\d.,]+\ ?(?:±|\+/-)\ ?\d.*                                 # 5 ± 2
    | [(\[]\ ?-?[\d.]+\ ?[,;]\ ?-?[\d.]+\ ?[)\]]                  # (10, 20]
    | \([\d.]+[-–]?\)\ ?\d.* | [\d.]+(?:[-–][\d.]+)?\ ?\([-–]?[\d.]+\).*  # (2)3-5(7), as floras write
    | \d+\.\d+\ .* | 0\d+\.\d+                                    # 2.5 x 3, and 01.5
    """
)
# Beside 500 mV or 4.7k, a bare 12 is likelier to be in volts or ohms than in that unit.
_PREFIXED = re.compile("[kM]|[μmkM](V|A|Ω|Hz|W|F)")


class Evidence(NamedTuple):
    """The distinct cell that shows a column to hold measurements, and what it shows in words."""

    value: int
    words: str


class Tolerance(NamedTuple):
    """How far a measurement may lie outside its recorded range: a fixed amount, and a share of each end."""

    amount: Fraction
    share: Fraction
    stops_at_zero: bool = False
    unit: str = ""  # of the amount, if it was given with one

    def widen(self, low: Fraction, high: Fraction) -> Range:
        least = low - self.amount - self.share * abs(low)
        most = high + self.amount + self.share * abs(high)
        return (max(least, Fraction(0)) if self.stops_at_zero else least), most


@dataclass
class Measured:
    """A column, read. `ranges` and `inapplicable` have an entry for each distinct cell."""

    column: Column
    ranges: list[Ranges] = field(default_factory=list)
    inapplicable: list[bool] = field(default_factory=list)  # whether the measurement may not apply
    not_applicable: str = "not applicable"  # the answer then
    unit: str = ""
    spelling: dict[Fraction, str] = field(default_factory=dict)  # each upper end, as it was first written
    # What could not be read is unknown for now, and keeps the instance from being built.
    missing: list[int] = field(default_factory=list)  # the cells that say NA, unless an option gives that a meaning
    stray: list[int] = field(default_factory=list)  # the cells that are no number
    errors: list[InputError] = field(default_factory=list)  # about numbers that do not fit the others
    unclear_mark: str = ""  # a number such as 1,234, if nothing shows what its mark stands for


def measurement_evidence(column: Column) -> Evidence | None:
    """Return what shows the column to hold measurements, or None for a column of states."""
    numbers: set[tuple[Fraction, str]] = set()
    for value, cell in enumerate(column.values):
        if not isinstance(cell, str) or not re.search(r"\d", cell):
            continue
        if len(cell) <= LONGEST and _LOOSE.fullmatch(cell) and not read_span(cell):
            return Evidence(value, f"the measurement {quoted(cell)}")
        is_list = cell.startswith(("[", "{")) or "|" in cell
        parts = re.split(r"[|\[\]{};]|, ", cell) if is_list and not read_span(cell) else [cell]
        for part in (part.lstrip("<>=≤≥~ ").rstrip() for part in parts):
            if span := read_span(part):
                ends = [read_either_style(end) or Fraction(0) for end in span.ends]
                if len(ends) == 2 and ends[0] > ends[1] and not is_list:
                    continue  # a date such as 2024-11, or a score
                if len(ends) == 2 or ends[0].denominator > 1:
                    return Evidence(value, f"the {'range' if len(ends) == 2 else 'measurement'} {quoted(cell)}")
                numbers.add((ends[0], span.unit))
            elif (fraction := read_fraction(part)) is not None:
                numbers.add((fraction, ""))
        if len(numbers) > MOST_NUMERIC_STATES:
            return Evidence(value, f"more than {MOST_NUMERIC_STATES} different numbers")
    whole_numbers = [int(cell) for cell in column.values if isinstance(cell, str) and re.fullmatch("[0-9]{1,9}", cell)]
    for value, text in enumerate(map(text_of, column.values)):
        # Where "5+" lies above all the others, it is a state like them.
        if re.fullmatch(r"[0-9]{1,9}\+", text) and int(text[:-1]) <= max(whole_numbers, default=-1):
            return Evidence(value, f"the range {quoted(text)}")
    return None


def read_tolerances(
    columns: Sequence[Column], measured: set[int], options: Reading, place: str
) -> dict[int, Tolerance]:
    """Return the tolerance of each measurement that has one. A column's own outweighs the one for all."""
    if "tolerance" not in options:
        return {}
    given = options["tolerance"]
    by_name = given if isinstance(given, Mapping) else {"*": given}
    finder = Finder([column.name for column in columns], "column", place, positions=True)
    place = f"{place}: {option('tolerance')}"
    tolerances: dict[int, Tolerance] = {}
    for name in sorted(by_name, key=lambda name: name != "*"):
        tolerance = _tolerance(str(by_name[name]).strip().removeprefix("±").strip(), place)
        chosen = measured.intersection(finder.many(str(name), "tolerance"))
        if not chosen:
            what = "no test is" if name == "*" else f"{quoted(name)} is not"
            raise InputError(f"{what} read as a measurement; see {option('thresholds')}", place=place)
        tolerances |= dict.fromkeys(chosen, tolerance)
    return tolerances


def _tolerance(text: str, place: str) -> Tolerance:
    span = read_span(text)
    if span and len(span.ends) == 1:
        number, unit = read_weight(read_ends(span, None, place)[0] if "," in text else span.ends[0], place), span.unit
    else:
        number, unit = read_weight(text.removesuffix("%").strip(), place), "%" if text.endswith("%") else ""
    return Tolerance(Fraction(0), number / 100) if unit == "%" else Tolerance(number, Fraction(0), unit=unit)


def read_measured(column: Column, body: Grid, options: Reading, tolerance: Tolerance | None) -> Measured:
    measured = Measured(column)
    declared = column.declared if column.is_declared_measurement else None
    written = _written_spans(measured, CellRules.of(column, options), has_tolerance=tolerance is not None)
    style: str = "point" if declared else options.get("decimal") or ""
    if not style:
        marks = decimal_marks((end for spans in written for span in spans or () for end in span.ends), body.semicolons)
        style, measured.unclear_mark = marks.style, marks.unclear
        if marks.conflict:
            measured.errors.append(InputError(marks.conflict, place=f"{body.place}: test {quoted(column.name)}"))
    all_spans = [span for spans in written for span in spans or ()]
    if any(not span.unit for span in all_spans):  # bare numbers are in the heading's unit, so the others must be too
        measured.unit = next(filter(None, (span.other_unit_in(column.name) for span in all_spans)), "")
    if tolerance and _is_count(column, all_spans):
        tolerance = tolerance._replace(stops_at_zero=True)
    for value, spans in enumerate(written):
        try:
            ranges = None if spans is None else tuple(_range(measured, span, style, tolerance) for span in spans)
        except InputError as error:
            ranges = None
            if not measured.errors:
                cause = f"{quoted(text_of(column.values[value]))} {error.cause}"
                measured.errors.append(InputError(cause, place=column.at(value, body)))
        measured.ranges.append(ranges)
    if declared:
        measured.unit = declared.unit
        measured.not_applicable = declared.states[0] if declared.states else measured.not_applicable
    if cause := _other_scale(measured, all_spans, tolerance):
        measured.errors.append(InputError(cause, place=f"{body.place}: test {quoted(column.name)}"))
    return measured


def _other_scale(measured: Measured, spans: Sequence[Span], tolerance: Tolerance | None) -> str:
    """Return why some number may not be on the scale of the others, or else nothing."""
    heading = re.split(r"[\s()\[\]_,]", normalize("NFKC", measured.column.name))
    units = normalize("NFKC", measured.unit).split() or heading
    if tolerance and tolerance.unit and tolerance.unit not in units:
        return f"it is not recorded in {quoted(tolerance.unit)}; give {option('tolerance')} in its own unit"
    if measured.column.is_declared_measurement:
        return ""
    if _PREFIXED.fullmatch(measured.unit) and measured.unit not in heading:
        bare = [span.ends[-1] for span in spans if not span.unit and read_either_style(span.ends[-1])]
        if bare:
            return f"{quoted(bare[0])} has no unit, and others are in {quoted(measured.unit)}; write all in one unit"
    negatives = {end for span in spans for end in span.ends if end.startswith("-")}
    if negatives in ({"-999"}, {"-9999"}):
        [code] = negatives
        return f"{code} may stand for a missing value; give {option('unknown', code)}, or write a reading as {code}.0"
    return ""


def _is_count(column: Column, spans: Sequence[Span]) -> bool:
    """Whether it has only whole numbers from 0 up, and no unit. A voltage or a temperature may fall below 0."""
    heading_has_unit = column.name.endswith((")", "]")) or suggests(column.heading, "unit")
    has_unit = column.declared.unit if column.declared and column.is_declared_measurement else heading_has_unit
    return not has_unit and all(not span.unit and all(end.isdecimal() for end in span.ends) for span in spans)


def _written_spans(measured: Measured, rules: CellRules, *, has_tolerance: bool) -> list[list[Span] | None]:
    """Return each distinct cell's spans, or None if it is unknown. Note in `measured` the cells that are no numbers."""
    is_declared = measured.column.is_declared_measurement
    written: list[list[Span] | None] = []
    for value, cell in enumerate(measured.column.values):
        spans: list[Span] = []
        is_unknown = may_not_apply = False
        for part in _parts(cell, rules, is_declared=is_declared):
            if is_declared and part.startswith("~"):  # a mean says nothing about the spread
                part = part[1:] if has_tolerance else "?"
            span = Span((part,), "") if "/" in part and read_fraction(part) is not None else read_span(part)
            if not part or part.casefold() in rules.unknown:
                is_unknown = True
            elif span:
                spans.append(span)
            elif is_declared or (is_not_available(part) and rules.na == "inapplicable"):
                may_not_apply = True
            else:
                is_unknown = True
                if not is_not_available(part):
                    measured.stray.append(value)
                elif rules.na is None:
                    measured.missing.append(value)
        written.append(None if is_unknown else spans)
        measured.inapplicable.append(may_not_apply)
    if not is_declared and any(measured.inapplicable):  # nothing says whether it applies where it is unknown
        for value, own in enumerate(written):
            measured.inapplicable[value] |= own is None
    return written


def _parts(cell: Cell, rules: CellRules, *, is_declared: bool) -> list[str]:
    if isinstance(cell, tuple) and is_declared:
        return list(cell)
    if isinstance(cell, tuple) and len(cell) == 2:  # from Python, the two ends of a range
        return [f"[{cell[0]}, {cell[1]}]"]
    parts = [part.strip() for part in text_of(cell).split("|")]
    if not rules.means:
        return parts
    if fold(text_of(cell)) in rules.means:
        parts = [text_of(cell)]
    return [meant.strip() for part in parts for meant in rules.meaning(part).split("|")]


def _range(measured: Measured, span: Span, style: str, tolerance: Tolerance | None) -> Range:
    """Return the ends of a span, and note its unit and its spelling in `measured`."""
    measured.unit = measured.unit or span.unit
    if span.unit not in ("", measured.unit):
        raise InputError(f"is not in {quoted(measured.unit)} like the other cells; use one unit")
    numbers = [read_quantity(end, style) for end in span.ends]
    low, high = numbers[0], numbers[-1]
    if low is None or high is None:
        raise InputError(f"is not a number with a decimal {style}; see {option('decimal')}")
    if low > high:
        raise InputError("is a range that runs backwards")
    if tolerance is None:
        measured.spelling.setdefault(high, with_point(span.ends[-1], style))
        return low, high
    low, high = tolerance.widen(low, high)
    is_decimal = 10 ** high.denominator.bit_length() % high.denominator == 0  # its only primes are 2 and 5
    measured.spelling.setdefault(high, as_decimal(high) if is_decimal else str(high))
    return low, high
