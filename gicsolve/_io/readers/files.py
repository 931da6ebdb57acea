"""Tells the formats apart by their content, and hands each file to its reader."""

from __future__ import annotations

import os
import re

from gicsolve._io.advice import Doubt, Stop, choose, stop
from gicsolve._io.file_kinds import JSON_OBJECT, JSON_ROWS, is_sdd
from gicsolve._io.grid import Grid
from gicsolve._io.json_fields import parse_json
from gicsolve._io.line_numbers import skips_a_line, without_lines
from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError
from gicsolve._model.files import FilePath, read_bytes
from gicsolve._model.spelling import option
from gicsolve._model.text import decode
from gicsolve._text.wording import quoted

from .arff import looks_like_arff, read_arff
from .delimited import looks_like_bits, read_bits, read_delimited
from .delta import looks_like_delta, read_delta
from .nexus import looks_like_nexus, read_nexus
from .rows import read_rows
from .sdd import read_sdd
from .xlsx import is_workbook, read_xlsx

# What people hand in by mistake, with the advice for each: files by their signatures, and texts by how they start.
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password; save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed; unpack it first",
    b"%PDF-": "a PDF document; save the table as .xlsx or CSV",
}
_OTHER_TEXTS = {
    r"(?i:<(!doctype|\?xml|html|table)\b)": "HTML, or XML other than SDD; save the table as .xlsx or CSV",
    r"(?i:((nstates|mxram|taxname)\b.*\s+){0,9}xread\s)": "a TNT or Hennig86 matrix; export it as NEXUS",
    r"(\{[^{}\n]*\},? *(\n\s*|\Z))++\Z": "a list of sets; write each as a string of bits, or use from_sets in Python",
}
_SEMICOLON_AND_DECIMAL_COMMA = re.compile(r';[ "]*\d+,')
_LINE_FORMATS = ("delimited", "arff", "nexus", "bits")
_FORMATS_OF_OPTION = {
    "separator": ("delimited",),
    "header": ("delimited", "xlsx", "bits", "json"),
    "sheet": ("xlsx", "nexus", "sdd"),
    "skip_lines": (*_LINE_FORMATS, "xlsx"),
    "transpose": (*_LINE_FORMATS, "xlsx", "json"),
}


def read_grid(data: bytes, place: str, options: Reading) -> Grid:
    """Read the table in a file whose content is `data`, or in the folder of a DELTA data set."""
    _refuse_other_files(data, place)
    input_format = options.get("input_format") or _format_of_bytes(data, place)
    if input_format in ("xlsx", "sdd"):  # which their libraries decode
        _check_options(input_format, place, options)
        grid = read_xlsx(data, place, options) if input_format == "xlsx" else read_sdd(data, place, options)
    else:
        text, encoding = decode(data, place, options.get("encoding"))
        kept_text = without_lines(text, options.get("skip_lines"))
        input_format = input_format or _format_of_text(text, kept_text, place, options)
        _check_options(input_format, place, options)
        grid = _read_text(input_format, kept_text if input_format in _LINE_FORMATS else text, place, options)
        if encoding != "UTF-8":
            grid.remarks[0] += f" in {encoding}"
    if "input_format" not in options:
        grid.guessed["input_format"] = input_format
    return grid


def _refuse_other_files(data: bytes, place: str) -> None:
    for signature, what in _OTHER_FILES.items():
        if data.startswith(signature):
            raise InputError(f"it is {what}", place=place)


def _format_of_bytes(data: bytes, place: str) -> str | None:
    """Return the format, if it shows before the file is decoded."""
    if os.path.isdir(place):
        return "delta"
    if is_workbook(data):
        return "xlsx"
    return "sdd" if is_sdd(data) else None


def _format_of_text(text: str, kept_text: str, place: str, options: Reading) -> str:
    """Return the format of a text. In `kept_text` the lines that the user skips are blank."""
    if place.lower().endswith(".json") or JSON_OBJECT.match(text) or JSON_ROWS.match(text):
        return "json"
    if "separator" in options:
        return "delimited"
    if looks_like_delta(text):
        return "delta"
    if looks_like_nexus(kept_text) or place.lower().endswith((".nex", ".nexus", ".nxs")):
        return "nexus"
    if looks_like_arff(kept_text) or place.lower().endswith(".arff"):
        return "arff"
    for form, what in _OTHER_TEXTS.items():
        if re.match(rf"\s*{form}", kept_text):
            cause = f"it looks like {what}; if it is a table, add {option('input_format', 'delimited')}"
            raise InputError(cause, place=place)
    if looks_like_bits(kept_text) and not options.get("header"):
        return "bits"
    return "delimited"


def _check_options(input_format: str, place: str, options: Reading) -> None:
    for key, formats in _FORMATS_OF_OPTION.items():
        is_given = skips_a_line(options.get("skip_lines")) if key == "skip_lines" else key in options
        if is_given and input_format not in formats:
            raise InputError(f"{option(key)} does not apply to a file in the {input_format} format", place=place)


def _read_text(input_format: str, text: str, place: str, options: Reading) -> Grid:
    match input_format:
        case "json":
            return _read_json(text, place, options)
        case "delta":
            return read_delta(text, place, options)
        case "nexus":
            return read_nexus(text, place, options)
        case "arff":
            return read_arff(text, place)
        case "bits":
            return read_bits(text, place)
        case _:
            return read_delimited(text, place, options.get("separator"))


def _read_json(text: str, place: str, options: Reading) -> Grid:
    """Read a list of rows, or an object. People write one entry for each row, and pandas one for each column."""
    rows = parse_json(text, place)
    if isinstance(rows, dict) and rows and not options.keys() & {"header", "transpose"}:
        cause = f"its keys, such as {quoted(next(iter(rows)))}, may name the candidates or the tests"
        choices = [choose("take them as candidates", header=True), choose("take them as tests", transpose=True)]
        raise stop(Doubt(place, cause, choices, even=True))
    return read_rows(rows, place, "JSON", options)


def read_side_file(path: FilePath, encoding: str | None = None) -> Grid:
    """Read a file of costs, priors, words or steps, which may be delimited text, a workbook or a JSON object."""
    data, place = read_bytes(path), os.fspath(path)
    _refuse_other_files(data, place)
    try:
        if is_workbook(data):
            return read_xlsx(data, place, {})
        text = decode(data, place, encoding).text
        if JSON_OBJECT.match(text):
            return read_rows(parse_json(text, place).items(), place, "JSON", {})
        separator = "semicolon" if _SEMICOLON_AND_DECIMAL_COMMA.search(text) else None
        return read_delimited(without_lines(text, None), place, separator)
    except Stop as error:  # The options that it advises would go to the table, and not to this file.
        advice = "save it with one sheet, or with one kind of separator"
        raise InputError(f"{error.doubts[0].cause}; {advice}", place=error.place) from None
