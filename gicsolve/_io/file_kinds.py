"""Tells by its start what kind a file is, where that decides who decodes it. JSON and XML have their own parsers."""

import re
from string import whitespace

from .reading import Reading

JSON_OBJECT = re.compile(r'\s*\{\s*("|\}|\Z)')
JSON_ROWS = re.compile(r'\s*\[\s*(\{\s*"|\[)')
_JSON_RECORDS_BY_NAME = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\{')
_KEY_OF_AN_INSTANCE = re.compile(rb'"concepts"|"gicsolve[-/]')
SAMPLE_BYTES = 16_384
_PADDING = b"\0\xef\xbb\xbf\xfe\xff"  # the bytes of byte-order marks, and the zeros of UTF-16 and UTF-32


def _ascii_start(data: bytes) -> str:
    """Return the start of a file, in which only the ASCII characters can be relied on."""
    return data[:SAMPLE_BYTES].translate(None, _PADDING).decode("ascii", "replace")


def starts_with_brace(data: bytes) -> bool:
    """Return whether the file may hold one JSON object, well formed or not."""
    return data.lstrip(_PADDING + whitespace.encode()).startswith(b"{")


def is_sdd(data: bytes) -> bool:
    start = _ascii_start(data)
    return bool(re.match(r"\s*<", start) and re.search(r"<(\w+:|!DOCTYPE )?Datasets\b", start))


def is_instance_file(data: bytes, place: str, options: Reading) -> bool:
    """Return whether the file holds a whole instance in JSON, and not a table."""
    start = _ascii_start(data)
    if JSON_ROWS.match(start):
        return False
    if _JSON_RECORDS_BY_NAME.match(start) and not _KEY_OF_AN_INSTANCE.search(data.translate(None, _PADDING)):
        return False
    if "input_format" in options:
        return options["input_format"] == "json"
    return place.lower().endswith(".json") or bool(JSON_OBJECT.match(start))
