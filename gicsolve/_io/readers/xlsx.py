"""Reads Excel workbooks through openpyxl, which the `xlsx` extra installs."""

from __future__ import annotations

import datetime
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeAlias

from gicsolve._io.grid import Grid
from gicsolve._io.line_numbers import line_filter
from gicsolve._io.numerals import read_span
from gicsolve._io.reading import Reading
from gicsolve._io.units import known_unit
from gicsolve._model.errors import GicsolveError, InputError, TooLarge, UnsupportedError
from gicsolve._model.sizes import check_size, most_bytes
from gicsolve._model.spelling import option
from gicsolve._text.wording import counted, quoted

from .sheets import choose_sheet

Rows: TypeAlias = dict[int, list[str]]  # the rows that are not blank, by their numbers from 1
_CELL_CONTENTS = (b"<v", b"<is", b"<f")  # how the tags of a value, a text and a formula start
MOST_MERGED_CELLS = 1_000_000
MEMORY_PER_XML_BYTE = 15  # a cell takes some 500 bytes while it is read, and 35 to 50 in the unpacked file


def is_workbook(data: bytes) -> bool:
    """Return whether the data start as a ZIP archive does, which is what a workbook is."""
    return data.startswith(b"PK\x03\x04")


def read_xlsx(data: bytes, place: str, options: Reading) -> Grid:
    """Read the values of one sheet. A merged cell's value stands in every cell that it covers.

    A number keeps a unit or a percent sign that only its format shows.
    """
    try:
        import openpyxl
    except ImportError:
        cause = "reading a workbook needs openpyxl, which the xlsx extra installs"
        raise UnsupportedError(cause, place=place) from None
    with _refusing_damage(place):
        _check_unpacked_size(data, place)
        data = _without_empty_last_rows(data)
        _check_merged_area(data, place)
        sheets = openpyxl.load_workbook(io.BytesIO(data), keep_links=False).worksheets
        likely = (position for position, sheet in enumerate(sheets) if _shows_a_table(sheet))
        chosen = choose_sheet([sheet.title for sheet in sheets], likely, "sheet", place, options)
        sheet = sheets[chosen.position]
        formulas = [cell.coordinate for cell in _cells(sheet) if cell.data_type == "f"]
        if formulas:  # openpyxl loads either the formulas or their results.
            sheets = openpyxl.load_workbook(io.BytesIO(data), keep_links=False, data_only=True).worksheets
            sheet = sheets[chosen.position]
            _refuse_uncalculated([sheet[coordinate] for coordinate in formulas], data, place)
        rows = _rows(sheet, place)
        merges = _fill_merged_cells(rows, sheet)

    remarks = [f"sheet {quoted(sheet.title)}"]
    if merges:
        remarks.append(f"{counted(merges, 'merged cell')} filled in")
    if any(line.hidden for line in (*sheet.row_dimensions.values(), *sheet.column_dimensions.values())):
        remarks.append(f"hidden rows and columns read too (see {option('skip_lines')} and {option('ignore')})")
    is_skipped = line_filter(options.get("skip_lines"))
    numbers = [number for number in sorted(rows) if not is_skipped(number)]
    return Grid(place, [rows[number] for number in numbers], numbers, remarks, "row", guessed=chosen.guessed)


@contextmanager
def _refusing_damage(place: str) -> Iterator[None]:
    """Turn any failure into one message, since a damaged workbook can fail in the ZIP, the XML or openpyxl."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and other features that do not bear on values.
            yield
    except GicsolveError:
        raise
    except Exception as error:
        cause = f"it cannot be read as an .xlsx workbook ({error!s:.100}); save it again"
        raise InputError(cause, place=place) from None


def _check_unpacked_size(data: bytes, place: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    limit = most_bytes() // MEMORY_PER_XML_BYTE
    if size > limit:
        cause = f"too large once unpacked; the limit on this machine is {limit >> 20:,} MB, so save the sheet as CSV"
        raise TooLarge(cause, place=place)


def _without_empty_last_rows(data: bytes) -> bytes:
    """Return the workbook without the rows below each sheet's last value or formula.

    Those hold only formats, which often go a million rows down. openpyxl would take over 10 seconds to load them.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name)
            end = part.rfind(b"</sheetData>") if name.endswith(".xml") else -1
            if end >= 0:
                last_content = max(part.rfind(tag, 0, end) for tag in _CELL_CONTENTS)
                row_end = part.find(b"</row>", max(last_content, 0), end)
                if row_end >= 0:
                    part = part[: row_end + len(b"</row>")] + part[end:]
            new.writestr(name, part)
    return file.getvalue()


def _check_merged_area(data: bytes, place: str) -> None:
    """Refuse vast merges before the workbook is loaded, as openpyxl makes an object of each cell that they cover."""
    from xml.etree import ElementTree

    from openpyxl.worksheet.cell_range import CellRange

    area = 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = (archive.read(name) for name in archive.namelist() if name.endswith(".xml"))
        for part in (part for part in parts if b"mergeCell " in part):
            for merge in ElementTree.fromstring(part).findall("{*}mergeCells/{*}mergeCell"):
                size = CellRange(merge.get("ref")).size
                area += size["rows"] * size["columns"]
    if area > MOST_MERGED_CELLS:
        cause = f"its merged cells cover {area:,} cells, and the limit is {MOST_MERGED_CELLS:,}"
        raise TooLarge(f"too large: {cause}; unmerge them, or save the sheet as CSV", place=place)


def _cells(sheet: Any) -> list[Any]:
    """Return the cells that the file holds.

    `iter_rows` would make every cell up to the last one with a format, which may lie thousands of columns away.
    """
    return list(sheet._cells.values())


def _shows_a_table(sheet: Any) -> bool:
    """Return whether the sheet is visible, and has two rows with more than one value each."""
    values_in_row = Counter(cell.row for cell in _cells(sheet) if cell.value is not None)
    wide_rows = [row for row, count in values_in_row.items() if count > 1]
    return sheet.sheet_state == "visible" and len(wide_rows) >= 2


def _rows(sheet: Any, place: str) -> Rows:
    texts = [(cell, text) for cell in _cells(sheet) if (text := _as_shown(cell.value))]
    numbers = {cell.row for cell, _ in texts}
    width = max((cell.column for cell, _ in texts), default=0)
    check_size(len(numbers), width, place, rows=8 * width)  # A cell is a pointer here.
    rows = {number: [""] * width for number in sorted(numbers)}
    for cell, text in texts:
        rows[cell.row][cell.column - 1] = _with_unit(cell, text)
    return rows


def _with_unit(cell: Any, text: str) -> str:
    """Return a cell's text with the unit of its format."""
    if type(cell.value) not in (int, float):
        return text
    factor, unit = _unit_of_format(cell.number_format)
    return _as_shown(cell.value * factor) + unit


@lru_cache(maxsize=256)
def _unit_of_format(number_format: str) -> tuple[int, str]:
    """Return the factor by which a format multiplies a number, and the unit that it shows with it.

    >>> [_unit_of_format(form) for form in ("0.0%", '0"%"', '0 "mm"', "[$€-407] 0.00", '0.0,"k"', '"No. "0')]
    [(100, '%'), (1, '%'), (1, ' mm'), (1, ' €'), (1, ''), (1, '')]
    """
    form = re.sub(r"(\\.)|[_*].|\[(?!\$).*?\]", r"\1", number_format).partition(";")[0]  # less padding and colours
    if "%" in form:
        return (100 if "%" in re.sub(r'"[^"]*"|\\.', "", form) else 1), "%"  # a quoted sign is only shown
    form = re.sub(r'\[\$|(-\w+)?\]|["\\]', "", form)  # less the quotes, and the code of a locale
    before, *rest = re.split(r"General|[0#?]", form)
    after = rest[-1].strip() if rest else ""  # It starts with a comma if the number is shown in thousands.
    is_unit = (span := read_span(f"1 {after}")) is not None and span.unit != ""
    unit = after if is_unit else before.strip() if known_unit(before.strip()) else ""
    return 1, f" {unit}".rstrip()


def _as_shown(value: object) -> str:
    """Return a cell's value as a spreadsheet would show it without a number format."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # all the digits that a spreadsheet shows
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta) and value.days > 0:
        hours, rest = divmod(value, datetime.timedelta(hours=1))
        return f"{hours}:{str(rest).partition(':')[2]}"
    text = str(value)
    if "_x" in text:  # A workbook writes a carriage return as _x000D_, and so on, in units of UTF-16.
        from openpyxl.utils.escape import unescape

        text = unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.strip()


def _fill_merged_cells(rows: Rows, sheet: Any) -> int:
    """Copy each merged cell's value to the cells that it covers, and return how many were copied.

    A title, a heading between rows, or the name of a group of columns stays one cell.
    """
    merges = sorted(merge.bounds for merge in sheet.merged_cells.ranges)
    rows_merged_across = {top for _, top, _, bottom in merges if top == bottom}
    first_plain_row = next((number for number in rows if number not in rows_merged_across), 0)
    last_row = max(rows, default=0)
    count = 0
    for left, top, right, bottom in merges:
        if top not in rows or left > len(rows[top]):
            continue
        is_alone = len([cell for cell in rows[top] if cell]) == 1
        if top == bottom and (top < first_plain_row or is_alone):
            continue
        copies = [rows[top][left - 1]] * len(rows[top][left - 1 : right])
        for number in range(top, min(bottom, last_row) + 1):
            if number in rows:
                rows[number][left - 1 : right] = copies
        count += 1
    return count


def _refuse_uncalculated(results: list[Any], data: bytes, place: str) -> None:
    """Refuse a formula that was never calculated. It would pass for a blank, or for the 0 that stands in for it."""
    uncalculated = [cell for cell in results if cell.data_type == "n" and cell.value is None]
    if all(cell.data_type == "n" and cell.value == 0 for cell in results) and _awaits_calculation(data):
        uncalculated = results
    if uncalculated:
        cause = f"cell {uncalculated[0].coordinate} holds a formula that was never calculated"
        raise InputError(f"{cause}; open the workbook in a spreadsheet program and save it", place=place)


def _awaits_calculation(data: bytes) -> bool:
    """Return whether the workbook asks to be calculated when opened. openpyxl says so even of one that does not."""
    from xml.etree import ElementTree

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        books = [archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml")]
    settings = [element for book in books for element in ElementTree.fromstring(book).findall("{*}calcPr")]
    return any(element.get("fullCalcOnLoad") in ("1", "true") for element in settings)
