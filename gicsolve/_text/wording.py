"""Words that tables use, and pieces of the messages and notes about them."""

from collections.abc import Sequence

DASHES = {"-", "–", "—", "−"}
YES_WORDS = {"yes", "y", "true", "t", "1", "1.0", "+", "present", "x", "✓", "✔", "ja", "oui", "si", "sí"}
NO_WORDS = {"no", "n", "false", "f", "0", "0.0", "-", "–", "−", "absent", "none", "✗", "✘", "nein", "non", "nee"}
TICKS = YES_WORDS | NO_WORDS | {"", "?"}
LONGEST_QUOTE = 60  # characters


def counted(count: int, noun: str) -> str:
    """A count with its noun, which must have a regular plural.

    >>> counted(1, "test"), counted(1200, "class")
    ('1 test', '1,200 classes')
    """
    if count != 1:
        noun += "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}"


def quoted(value: object) -> str:
    """A user's text in quotes, cut short if it is long."""
    text = str(value)
    return repr(text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 3] + "...")


def some(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(map(quoted, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")
