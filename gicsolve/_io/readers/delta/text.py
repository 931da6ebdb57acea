"""The text of DELTA files: places in it, comments in angle brackets, and the typesetting marks of RTF."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from gicsolve._io.names import tidy
from gicsolve._io.readers.characters import read_decimal
from gicsolve._model.errors import InputError
from gicsolve._model.legend import Caption

WHOLE = "[0-9]{1,6}"  # the number of a character, a state or an item
SPAN = rf"{WHOLE}(?:-{WHOLE})?"  # such as 3, or 3-5
REAL = r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
SLASH = re.compile(r"/(?!\S)")  # which ends a name; the one in "and/or" does not

# In a name, a bracket counts only beside a blank or another bracket, so that "<5 mm" can stand within a comment.
_NAME_BRACKET = re.compile(r"(?<![^\s<>])<|>(?![^\s<>])")
_RTF_TOKEN = re.compile(
    r"""
    \\u(?P<unicode>-?[0-9]{1,5}) [ ]? (?:\\'[0-9a-fA-F]{2}|[^\\{}])?  # and the character that old readers show instead
    | \\'(?P<byte>[0-9a-fA-F]{2})
    | \\(?P<word>[a-z]+) (?P<argument>-?[0-9]*) [ ]?
    | \\(?P<symbol>.)
    | (?P<brace>[{}])
    | (?P<plain>[^\\{}]+)
    """,
    re.VERBOSE | re.DOTALL,
)
_RTF_WORDS = {"endash": "–", "emdash": "—", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_RTF_WORDS |= {"bullet": "•", "par": " ", "line": " ", "tab": " "}
_RTF_SYMBOLS = {"~": " ", "_": "-", "-": ""}
_ON_THE_LINE: dict[int, int] = {}
_SCRIPTS = {
    "super": str.maketrans("0123456789+-–−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻"),
    "sub": str.maketrans("0123456789+-–−", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋"),
    "nosupersub": _ON_THE_LINE,
    "plain": _ON_THE_LINE,
}


@dataclass(frozen=True)
class Passage:
    """A stretch of a file's text, which knows where it stands."""

    file: str
    file_text: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.file_text[self.start : self.end]

    def part(self, start: int, end: int | None = None) -> Passage:
        """Return a stretch of this one, by positions in its own text."""
        return Passage(self.file, self.file_text, self.start + start, self.end if end is None else self.start + end)

    def stripped(self) -> Passage:
        text = self.text
        start = len(text) - len(text.lstrip())
        return self.part(start, start + len(text.strip()))

    def words(self) -> Iterator[Passage]:
        for word in re.finditer(r"\S+", self.text):
            yield self.part(word.start(), word.end())

    def error(self, cause: str) -> InputError:
        line = self.file_text.count("\n", 0, self.start) + 1
        return InputError(cause, place=f"{self.file}: line {line}")

    def number(self, text: str) -> Decimal:
        """Read a number that stands in this passage."""
        try:
            return read_decimal(text, "")
        except InputError as error:
            raise self.error(error.cause) from None

    def indices(self, span: str, count: int, noun: str) -> range:
        """Return the indices, from 0, for a span such as "3" or "3-5" that stands in this passage and counts from 1."""
        first, _, last = span.partition("-")
        if not 1 <= int(first) <= int(last or first) <= count:
            raise self.error(f"there is no {noun} {span}; they run from 1 to {count}")
        return range(int(first) - 1, int(last or first))


class Wording(NamedTuple):
    """The name of a character, a state or an item. Comments within comments are private, and are left out."""

    short: str  # without its comments
    long: str  # with its comments in parentheses
    comment: str

    @property
    def caption(self) -> Caption:
        return Caption(self.short, self.comment, in_a_sentence=self.long)


def read_wording(text: str) -> Wording:
    """Split a name from its comments.

    >>> read_wording("culms <height <<check>>> high")
    Wording(short='culms high', long='culms (height) high', comment='height')
    >>> read_wording("<longevity>").long, read_wording("<5 mm").short
    ('longevity', '<5 mm')
    """
    text = " ".join(text.split())
    outside, comments, long = "", [], ""
    position = 0
    for start, end in _comment_spans(text):
        comment = without_marks(_without_inner_comments(text[start + 1 : end - 1]))
        outside += text[position:start]
        long += text[position:start]
        if comment:
            comments.append(comment)
            long += "(" + re.sub(r"[\\{}]", r"\\\g<0>", comment) + ")"
        position = end
    short = without_marks(outside + text[position:])
    long = without_marks(long + text[position:]) if short else " ".join(comments)
    return Wording(short, long, "; ".join(comments))


def _comment_spans(text: str) -> list[tuple[int, int]]:
    """Return where each outermost comment in a name starts and ends. A bracket without a partner is plain text."""
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for bracket in _NAME_BRACKET.finditer(text):
        if bracket[0] == "<":
            opened.append(bracket.start())
        elif opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, bracket.end()))
    return spans


def _without_inner_comments(comment: str) -> str:
    for start, end in reversed(_comment_spans(comment)):
        comment = comment[:start] + comment[end:]
    return comment


def words_outside_comments(passage: Passage) -> Iterator[tuple[str, Passage]]:
    """Yield each word of a list of attributes or images without its comments, and with its place.

    Unlike in a name, every angle bracket counts here, and a comment may stand within a word, as in 4,1<rarely>/2.
    """
    word, word_start = "", 0
    depth, comment_start = 0, 0
    for token in re.finditer(r"[<>]|\s+|[^<>\s]+|\Z", passage.text):
        if token[0] == "<":
            comment_start = comment_start if depth else token.start()
            depth += 1
        elif token[0] == ">":
            if depth == 0:
                raise passage.part(token.start()).error("a comment is closed with > but was never opened")
            depth -= 1
        elif depth == 0 and token[0].strip():
            word_start = word_start if word else token.start()
            word += token[0]
        elif depth == 0 and word:
            yield word, passage.part(word_start)
            word = ""
    if depth:
        raise passage.part(comment_start).error("a comment is opened with < and never closed")


def without_marks(text: str) -> str:
    r"""Return the text that RTF marks stand for. Raised and lowered digits stay so, since 10³ is not 103.

    >>> without_marks(r"\i{}Poa\i0{} 4\endash{}6 \u181?m, 10{\super 3} caf\u233e, |mRNA")
    'Poa 4–6 µm, 10³ café, mRNA'
    """
    pieces = []
    scripts = [_ON_THE_LINE]  # of each group in braces that is open
    for token in _RTF_TOKEN.finditer(text):
        if token["brace"] == "{":
            scripts.append(scripts[-1])
        elif token["brace"] == "}":
            scripts = scripts[:-1] or scripts
        elif token["word"] in _SCRIPTS:
            scripts[-1] = _ON_THE_LINE if token["argument"] == "0" else _SCRIPTS[token["word"]]
        else:
            pieces.append(_rtf_text(token).translate(scripts[-1]))
    # RTF counts in units of UTF-16, so a rare character comes in two halves.
    plain = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return tidy(re.sub(r"(?<!\S)\|", "", plain))  # A bar keeps the next letter in lower case.


def _rtf_text(token: re.Match[str]) -> str:
    if token["unicode"]:
        return chr(int(token["unicode"]) % 0x10000)
    if token["byte"]:
        return bytes.fromhex(token["byte"]).decode("cp1252", "replace")
    if token["word"]:
        return _RTF_WORDS.get(token["word"], "")
    if token["symbol"]:
        return _RTF_SYMBOLS.get(token["symbol"], token["symbol"])
    return token["plain"]
