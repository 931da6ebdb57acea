"""The syntax that all NEXUS files share: tokens, comments, commands and blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gicsolve._io.names import tidy
from gicsolve._model.errors import InputError

_TOKEN = re.compile(
    r"""
    (?P<space>\s+)
    | (?P<quoted>'(?:[^']|'')*+' | "[^"]*+")
    | (?P<comment>\[)
    | (?P<punctuation>[;=,/(){}\]])
    | (?P<word>[^\s;=,/(){}\[\]'"] [^\s;=,/(){}\[\]"]*)
    | (?P<open_quote>.)
    """,
    re.VERBOSE,
)
_BRACKET = re.compile(r"[\[\]]")


class Token(NamedTuple):
    text: str
    line: int

    @property
    def word(self) -> str:
        """The text without its quotes. Outside quotes, an underscore stands for a space."""
        if self.text[0] in "'\"":
            return tidy(self.text[1:-1].replace("''", "'"))
        return tidy(self.text.replace("_", " "))


@dataclass
class Block:
    """The commands between BEGIN and END. The names of blocks and commands are in capitals."""

    name: str
    arguments: dict[str, list[Token]] = field(default_factory=dict)  # of each command, up to its semicolon
    lines: dict[str, int] = field(default_factory=dict)  # where each command starts

    def words(self, command: str) -> list[str]:
        return [token.word for token in self.arguments.get(command, [])]

    def settings(self, command: str) -> dict[str, str]:
        """Return a command's entries such as NCHAR=12. A keyword alone, such as INTERLEAVE, has the value YES."""
        texts = [token.text for token in self.arguments.get(command, []) if token.text not in ("(", ")")]
        settings = {}
        position = 0
        while position < len(texts):
            keyword = texts[position].upper()
            if texts[position + 1 : position + 2] == ["="]:
                settings[keyword] = "".join(texts[position + 2 : position + 3]).strip("'\"")
                position += 3
            else:
                settings[keyword] = "YES"
                position += 1
        return settings


def read_blocks(text: str, place: str) -> list[Block]:
    blocks: list[Block] = []
    *commands, unfinished = split_at(";", list(_tokens(text, place)))
    for name, *arguments in filter(None, commands):
        keyword = name.text.upper()
        if keyword == "BEGIN" and arguments:
            blocks.append(Block(arguments[-1].text.upper()))
        elif blocks:
            blocks[-1].arguments.setdefault(keyword, []).extend(arguments)
            blocks[-1].lines.setdefault(keyword, name.line)
    if unfinished and unfinished[0].text.upper() == "MATRIX":
        cause = "the MATRIX never ends with a semicolon; is the file cut short?"
        raise InputError(cause, place=f"{place}: line {unfinished[0].line}")
    return blocks


def split_at(mark: str, tokens: Sequence[Token]) -> list[list[Token]]:
    """Split the tokens at a punctuation mark, as `str.split` splits a text."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == mark:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _tokens(text: str, place: str) -> Iterator[Token]:
    """Yield the tokens outside comments. A comment within a word does not end the word."""
    position, line = 0, 1
    word, word_line = "", 0  # the word so far, which may go on after a comment
    while match := _TOKEN.match(text, position):
        kind, end = match.lastgroup, match.end()
        if kind == "open_quote":
            raise InputError("a quote is never closed", place=f"{place}: line {line}")
        if kind == "comment":
            end = _comment_end(text, end, f"{place}: line {line}")
        elif kind == "word" and match[0].upper() != "#NEXUS":
            word_line = word_line if word else line
            word += match[0]
        else:
            if word:
                yield Token(word, word_line)
                word = ""
            if kind in ("quoted", "punctuation"):
                yield Token(match[0], line)
        line += text.count("\n", position, end)
        position = end
    if word:
        yield Token(word, word_line)


def _comment_end(text: str, start: int, place: str) -> int:
    """Return the position after the bracket that closes a comment. Comments may nest."""
    depth = 1
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return bracket.end()
    raise InputError("a comment is opened with [ and never closed", place=place)
