"""Numbers, measurements and ranges as people type them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from gicsolve._model.errors import InputError
from gicsolve._model.exact import without_float_noise
from gicsolve._text.wording import quoted

from .advice import Doubt, choose, stop
from .grid import Grid
from .units import CURRENCIES, Stated, known_unit, shared_unit, unit_of_heading

LONGEST = 80  # characters of a number or a range
_GROUP = "[ '’]"  # the marks between thousands, besides a point or a comma
_EXPONENT = r"[eE](?:-\d{1,3}|\+?[01]?\d{1,2})"  # up to 199, so that every number fits a float, as the page needs
_STYLES = {  # a number with each decimal mark
    style: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}(({group}|{_GROUP})\d{{3}})+|0|[1-9]\d*)({mark}\d*)?|{mark}\d+)({_EXPONENT})?"
    )
    for style, mark, group in (("point", r"\.", ","), ("comma", ",", r"\."))
}
_NUMBER = rf"[+-]?(?:\d+(?:(?:[.,]|{_GROUP}(?=\d{{3}}))\d+)*|\.\d+)(?:[eE][+-]?\d{{1,3}})?"  # in either style
PER_TIME = r"(?:/|per )(?:s|min|h|hr|hour|day|week|month|yr|year)"
_UNIT = rf"(?: ?(?P<unit>(?:[^\W\d_]|[%°$€£¥]){{1,12}}(?:/[^\W\d_]{{1,4}})?|{PER_TIME}))?"
_THROUGH = r"(?:-|–|—|~|\.\.\.?|//|to)"
_INNER = rf"{_NUMBER}(?: ?[-–] ?{_NUMBER})?"  # the usual values, between extremes such as those of (2-)3-5(-7)
_FORMS = [
    re.compile(rf"(?P<sign>[$€£¥] ?)?{form}{_UNIT}")
    for form in (
        rf"(?P<low>{_NUMBER})",  # 3
        rf"\[ ?(?P<low>{_NUMBER}) ?(?:, |;) ?(?P<high>{_NUMBER}) ?\]",  # [3, 5]
        r"\[ ?(?P<low>[+-]?[\d.]+) ?, ?(?P<high>[+-]?[\d.]+) ?\]",  # [3,5]
        rf"\[ ?(?P<low>{_NUMBER}) ?\]",  # [3]
        rf"(?P<low>{_NUMBER}) ?{_THROUGH} ?(?P<high>{_NUMBER})",  # 3-5
        rf"\[ ?(?P<low>{_NUMBER}) ?{_THROUGH} ?(?P<high>{_NUMBER}) ?\]",  # [3-5]
        rf"\((?P<low>{_NUMBER}) ?[-–]?\) ?{_INNER} ?\([-–]? ?(?P<high>{_NUMBER})\)",  # (2-)3-5(-7)
        rf"\((?P<low>{_NUMBER}) ?[-–]?\) ?(?:{_NUMBER} ?[-–] ?)?(?P<high>{_NUMBER})",  # (2-)3-5
        rf"(?P<low>{_NUMBER})(?: ?[-–] ?{_NUMBER})? ?\([-–] ?(?P<high>{_NUMBER})\)",  # 3-5(-7)
        # 3 cm - 5 cm
        rf"(?P<low>{_NUMBER}) ?(?P<again>[^\W\d_]{{1,12}}|%) ?{_THROUGH} ?(?P<high>{_NUMBER})(?= ?(?P=again)$)",
    )
]
_FRACTION = re.compile(r"(?:([1-9]\d{0,8}) )?(0|[1-9]\d{0,8})/([1-9]\d{0,8})")
_DURATION = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?")
_PLAIN = re.compile(r"(-?(?:0|[1-9][0-9]{0,30}))(?:\.([0-9]{1,30}))?")  # read at once, in a third of the time
# Units that are surely not two spellings of one, and a heading that ends with one of them: "Length (mm)".
_SYMBOLS = ("nm", "μm", "mm", "cm", "dm", "m", "km", "ft", "mg", "g", "kg", "ml", "mV", "V", "kV", "mA", "ms", "s")
_HEADING_UNIT = re.compile(rf"(?:[(\[]|[_,] ?| / | in | (?=\w\w$))({'|'.join(_SYMBOLS)})[)\]]?$")


class Span(NamedTuple):
    """A measurement as it was written: one number, or the two ends of a range."""

    ends: tuple[str, ...]
    unit: str

    def is_in(self, unit: str) -> bool:
        """Return whether its unit, if it has one, is a word of a test's `unit`, such as "mm long"."""
        return not self.unit or not unit or self.unit in unicodedata.normalize("NFKC", unit).split()

    def other_unit_in(self, heading: str) -> str:
        """Return the unit that a test's heading gives, if it is surely not this span's own; and otherwise nothing.

        >>> [Span(("1.5",), "cm").other_unit_in(heading) for heading in ("Petal (mm)", "Petal (cm)", "Petal (max)")]
        ['mm', '', '']
        """
        symbol = symbol_in(heading) if self.unit in _SYMBOLS else ""
        return "" if symbol == self.unit else symbol


def symbol_in(heading: str) -> str:
    """Return the symbol of a unit with which a measurement's heading ends, if it has one."""
    match = _HEADING_UNIT.search(unicodedata.normalize("NFKC", heading))
    return match[1] if match else ""


def _plain_digits(text: str) -> str:
    """Return the text with the usual digits, spaces and minus signs in place of wide or typeset ones.

    Return nothing if a digit is raised, lowered or circled, since 10³ is not 103.
    """
    if text.isascii():
        return text
    if any(sign.isdigit() and not sign.isdecimal() for sign in text):
        return ""
    return unicodedata.normalize("NFKC", text).replace("−", "-")


def read_number(text: str, style: str) -> Fraction | None:
    """Return the value, if `text` is a number with that decimal mark. A code such as 01 is not a number.

    >>> read_number("1.234,5", "comma"), read_number("1.0", "point"), read_number("01", "point")
    (Fraction(2469, 2), Fraction(1, 1), None)
    """
    if style == "point" and (plain := _PLAIN.fullmatch(text)):
        whole, decimals = plain.groups("")
        return Fraction(int(whole + decimals), 10 ** len(decimals))
    text = _plain_digits(text)
    if len(text) > LONGEST or not _STYLES[style].fullmatch(text):
        return None
    return Fraction(with_point(text, style))


def read_fraction(text: str) -> Fraction | None:
    """Return the value of 3/4 or of 1 1/2."""
    match = _FRACTION.fullmatch(text)
    return match and int(match[1] or 0) + Fraction(int(match[2]), int(match[3]))


def read_quantity(text: str, style: str) -> Fraction | None:
    return read_fraction(text) if "/" in text else read_number(text, style)


def read_either_style(text: str) -> Fraction | None:
    """Return a number whose decimal mark is not known yet. Of two readings it takes the fraction: 1,234 is 1.234."""
    if "," not in text:
        return read_quantity(text, "point") if text.count(".") < 2 else read_number(text, "comma")
    readings = [number for style in _STYLES if (number := read_number(text, style)) is not None]
    return max(readings, key=lambda number: number.denominator, default=None)


def is_number(text: str) -> bool:
    text = _plain_digits(text)
    return len(text) <= LONGEST and any(pattern.fullmatch(text) for pattern in _STYLES.values())


def read_span(text: str) -> Span | None:
    """Return the numbers and the unit of a cell such as 12.5, "3 cm", "10-20" or "[10, 20]"."""
    if _PLAIN.fullmatch(text):
        return Span((text,), "")
    if len(text) > LONGEST or not re.match(r"[\d\[(+.$€£¥−-]", text):
        return None
    text = _plain_digits(text)
    for form in _FORMS:
        if match := form.fullmatch(text):
            ends = tuple(end for end in (match["low"], match.groupdict().get("high")) if end)
            if all(map(is_number, ends)):
                return Span(ends, (match["unit"] or match["sign"] or "").strip())
    return None


def with_point(text: str, style: str) -> str:
    """Return the number as it was written, but with a decimal point and no marks between thousands."""
    if "/" in text or (style == "point" and _PLAIN.fullmatch(text)):
        return text
    text = re.sub(_GROUP, "", text)
    return text.replace(",", "") if style == "point" else text.replace(".", "").replace(",", ".")


class DecimalMarks(NamedTuple):
    """What some numbers show about their decimal mark."""

    style: str  # "point" or "comma"; the likelier, if they do not tell
    unclear: str = ""  # a number such as 1,234, if none tells
    conflict: str = ""  # the cause, if they use both marks


def decimal_marks(numbers: Iterable[str], semicolons: bool) -> DecimalMarks:
    """Find the numbers' decimal mark. 1,234 alone does not tell it; nor does 1.234 in a file with `semicolons`."""
    only: dict[str, str] = {}  # for each style, a number that fits no other
    unclear = ""
    for text in numbers:
        fits = [style for style, pattern in _STYLES.items() if pattern.fullmatch(_plain_digits(text))]
        if len(fits) == 1:
            only.setdefault(fits[0], text)
        elif fits and ("," in text or (semicolons and "." in text)):
            unclear = text
    if len(only) == 2:
        point, comma = quoted(only["point"]), quoted(only["comma"])
        cause = f"{point} has a decimal point and {comma} a decimal comma; write them alike"
        return DecimalMarks("point", conflict=cause)
    if unclear and not only:
        return DecimalMarks("comma" if semicolons else "point", unclear)
    return DecimalMarks(next(iter(only), "point"))


def unclear_mark(number: str, place: str, *, semicolons: bool) -> Doubt:
    likely = ("comma", "point") if semicolons else ("point", "comma")
    choices = [choose(f"read a {mark} as the decimal mark", decimal=mark) for mark in likely]
    return Doubt(place, f"the mark in {quoted(number)} may stand for decimals or for thousands", choices, even=True)


def decimal_style(numbers: Iterable[str], given: str | None, place: str, *, semicolons: bool) -> str:
    """Return the decimal mark that is given, or else the one that these numbers share."""
    if given:
        return given
    marks = decimal_marks(numbers, semicolons)
    if marks.conflict:
        raise InputError(marks.conflict, place=place)
    if marks.unclear:
        raise stop(unclear_mark(marks.unclear, place, semicolons=semicolons))
    return marks.style


def read_ends(span: Span, decimal: str | None, place: str) -> list[Fraction]:
    """Return the numbers of a reading that stands alone. Without `decimal`, they must show their own mark."""
    marks = DecimalMarks(decimal) if decimal else decimal_marks(span.ends, semicolons=False)
    if marks.conflict:
        raise InputError(marks.conflict, place=place)
    if marks.unclear:
        advice = f"write {with_point(marks.unclear, 'comma')} or {with_point(marks.unclear, 'point')}"
        raise InputError(f"{unclear_mark(marks.unclear, place, semicolons=False).cause}; {advice}", place=place)
    ends = []
    for text in span.ends:
        if (number := read_quantity(text, marks.style)) is None:
            raise InputError(f"expected a number with a decimal {marks.style}, found {quoted(text)}", place=place)
        ends.append(number)
    return ends


def read_duration(text: str, heading: str) -> Span | None:
    """Return 1:30:00 in minutes; and 1:30 too, if the heading says whether that is h:mm or m:ss.

    >>> [read_duration("1:30", heading) for heading in ("Time (h:mm)", "mm:ss", "Time")]
    [Span(ends=('90',), unit='min'), Span(ends=('3/2',), unit='min'), None]
    """
    match = _DURATION.fullmatch(text)
    if match is None:
        return None
    minutes = 60 * int(match[1]) + int(match[2]) + Fraction(int(match[3] or 0), 60)
    if match[3] or "h:m" in heading.casefold():
        return Span((str(minutes),), "min")
    return Span((str(minutes / 60),), "min") if "m:s" in heading.casefold() else None


def is_amount(text: str) -> bool:
    """Return whether a cell looks like a cost or a prior."""
    return any((read_span(text), _DURATION.fullmatch(text), _FRACTION.fullmatch(text), text.casefold() == "inf"))


def stated_units(heading: str, cells: Iterable[str]) -> list[Stated]:
    """Return the units of time or money that a column of numbers states, in its heading and in its cells."""
    spans = ((text, read_span(text) or read_duration(text, heading)) for text in cells)
    return [unit_of_heading(heading), *(Stated(text, known_unit(span.unit)) for text, span in spans if span)]


def _check_one_unit(entries: Sequence[tuple[str, str]], spans: Sequence[Span | None], what: str, heading: str) -> None:
    """Refuse cells in different units. Beside 70%, 30 s or 1k, a bare number needs a heading that gives it the unit."""
    understood = (*CURRENCIES, unit_of_heading(heading).unit, "%" if "%" in heading else "")
    first = bare = Stated("", "")
    for (place, text), span in zip(entries, spans, strict=True):
        if span and span.unit:
            first = shared_unit([first, Stated(text, known_unit(span.unit) or span.unit)], what, place)
        elif span and span.ends != ("0",):
            bare = Stated(text, "none")
        if first.unit not in understood:
            shared_unit([first, bare], what, place)


def read_amounts(
    entries: Sequence[tuple[str, str]], noun: str, decimal: str | None, source: Grid, heading: str = ""
) -> list[str]:
    """Return costs or priors, each given with its place, as plain numbers or "inf". They may share a unit."""
    is_cost = noun == "cost"
    spans = [read_span(text) or (read_duration(text, heading) if is_cost else None) for _, text in entries]
    numbers = (span.ends[0] for span in spans if span)
    style = decimal_style(numbers, decimal, source.place, semicolons=source.semicolons)
    _check_one_unit(entries, spans, f"{noun}s", heading)
    amounts = []
    for (place, text), span in zip(entries, spans, strict=True):
        if is_cost and not span and _DURATION.fullmatch(text):
            cause = f"{quoted(text)} may be hours and minutes, or minutes and seconds; put h:mm or m:ss in the heading"
            raise InputError(cause, place=place)
        if is_cost and span and re.fullmatch(PER_TIME, span.unit):
            raise InputError(f"{quoted(text)} is a rate; give what it costs once", place=place)
        number = read_quantity(span.ends[0] if span and len(span.ends) == 1 else text, style)
        if number is None and text.casefold() not in ("inf", "infinity"):
            raise InputError(
                f"the {noun} {quoted(text)} is not a number with a decimal {style}, or a fraction", place=place
            )
        if number is not None and "/" not in text:
            number = without_float_noise(number)
        amounts.append("inf" if number is None else str(number))
    return amounts
