"""The formats of a strategy, and the file endings that stand for them."""

import os
from importlib.util import find_spec

from gicsolve._model.errors import InputError, UnsupportedError
from gicsolve._model.files import FilePath
from gicsolve._model.spelling import option

FORMATS = {
    "tree": (),
    "key": (".txt",),
    "markdown": (".md",),
    "html": (".html", ".htm"),
    "docx": (".docx",),
    "svg": (".svg",),
    "dot": (".dot", ".gv"),
    "latex-key": (".key.tex",),
    "latex": (".tex",),
    "json": (".json",),
    "csv": (".csv",),
}
TITLED = ("key", "markdown", "html", "docx", "latex-key")  # the formats that hold the numbered key
LAYOUTS = ("bracketed", "indented")
_BINDING_ENDINGS = (".html", ".htm", ".docx", ".svg", ".json", ".xlsx", ".xls", ".pdf")  # which open only in one format


def check_ending(format: str, output: FilePath) -> None:
    """Refuse to write a file that no program would open, as its ending belongs to another format."""
    name, own = os.fspath(output).lower(), FORMATS[format] or FORMATS["key"]
    if name.endswith(_BINDING_ENDINGS) and not name.endswith(own):
        raise InputError(f"its ending does not suit the format {format}; end the name with {own[0]}", place=output)


def check_format(format: str, output: FilePath | None) -> None:
    """Refuse a Word document that could not be written, which is best known before a long search."""
    if format == "docx" and output is None:
        raise UnsupportedError(f"a Word document needs a file; add {option('output')}", place=option("format"))
    if format == "docx" and find_spec("docx") is None:
        raise UnsupportedError("writing for Word needs python-docx: pip install 'gicsolve[docx]'", place=output or "")


def format_of(path: FilePath) -> str:
    for name, endings in FORMATS.items():
        if os.fspath(path).lower().endswith(endings):
            return name
    known = ", ".join(endings[0] for endings in FORMATS.values() if endings)
    raise InputError(f"its ending is none of {known}; choose a format with {option('format')}", place=path)
