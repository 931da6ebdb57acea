"""The names that papers give to the measures and learners, for the message about a name that gicsolve lacks."""

import re
from collections.abc import Collection

from .errors import InputError, unknown_name

# Each key is in lower case, with only its letters.
_SYNONYMS = {
    "xtd": "gic",
    "etd": "gic",
    "extendedteaching": "gic",
    "td": "teaching",
    "rtd": "recursive-teaching",
    "ldim": "littlestone",
    "theta": "disagreement",
    "cal": "mellow",
    "gbs": "halving",
}


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def unknown_term(kind: str, name: object, known: Collection[str], place: str = "") -> InputError:
    """As `unknown_name`, but it goes by meaning before spelling: xtd looks like rtd, and is GIC.

    >>> print(unknown_term("name", "XTD", ["rtd", "gic"]))
    unknown name 'XTD'; did you mean 'gic'?
    """
    if not isinstance(name, str):
        return InputError(f"the first argument must be its name, found {name!r:.60}", place=kind)
    meant = _letters(_SYNONYMS.get(_letters(name), name))
    if kind == "measure" and meant == "gic":
        return InputError(f"{name!r} is GIC, which `gic` computes", place=kind)
    return unknown_name(kind, name, known, place, meant=next((each for each in known if _letters(each) == meant), None))
