"""Keeps a user's text from being taken for markup. LaTeX, which needs more, has `latex.py`."""

import html
import re


def for_xml(text: str) -> str:
    """Spell out the two characters that XML forbids, apart from the control characters that `plain` spells out."""
    return text.replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")


def escape_html(text: str) -> str:
    """Return the text for HTML or SVG."""
    return for_xml(html.escape(text))


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$@]|:(?=[/\w])|(?<=www)\.", r"\\\g<0>", text)
