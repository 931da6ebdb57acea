"""Splits a DELTA file into its directives. Each is one that is applied, or one known to be harmless, or an error."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gicsolve._text.wording import quoted

from .text import Passage


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(" ".join(phrase.split()) for phrase in text.split(","))


APPLIED = _phrases("""
    ABASE, ABSOLUTE ERROR, ACCEPT DUPLICATE VALUES, APPLICABLE CHARACTERS, CHARACTER IMAGES, CHARACTER LIST,
    CHARACTER RELIABILITIES, CHARACTER TYPES, CHARACTER WEIGHTS, DEPENDENT CHARACTERS, END, EXCLUDE CHARACTERS,
    EXCLUDE ITEMS, IMPLICIT VALUES, INAPPLICABLE CHARACTERS, INCLUDE CHARACTERS, INCLUDE ITEMS, INPUT FILE,
    ITEM ABUNDANCES, ITEM DESCRIPTIONS, ITEM WEIGHTS, KEY CHARACTER LIST, KEY STATES, NUMBER OF CHARACTERS,
    NUMBERS OF STATES, PERCENT ERROR, RBASE, STOP AFTER ITEM, TAXON IMAGES, TREAT CHARACTERS AS VARIABLE,
    USE NORMAL VALUES
""")
_SYNONYMS = {
    "CHARACTER DESCRIPTIONS": "CHARACTER LIST",
    "INPUT DELTA FILE": "INPUT FILE",
    "PREVIOUS INPUT FILE": "END",
}
# These change neither the data nor what a key may ask, nor at what cost.
_REMARKS_AND_CHECKS = _phrases("""
    CHARACTER HEADINGS, CHARACTER KEYWORD IMAGES, CHARACTER NOTES, CHECK FOR CD, COMMENT, HEADING,
    MANDATORY CHARACTERS, REGISTRATION HEADING, REGISTRATION SUBHEADING, REGISTRATION VALIDATION, SHOW,
    STARTUP IMAGES, TAXON KEYWORD IMAGES, TAXON LINKS
""")
_STORAGE_AND_FILES = _phrases("""
    CHARACTER FOR OUTPUT FILES, CHARACTERS FILE, DATA BUFFER SIZE, DATA COMPRESSION, DATA LISTING, DISABLE DELTA OUTPUT,
    DIST ITEMS FILE, DIST OUTPUT FILE, DUMP, ERROR FILE, IMAGE DIRECTORY, INDEX OUTPUT FILE, INTKEY OUTPUT FILE,
    ITEM OUTPUT FILES, ITEMS FILE, KEY CHARACTERS FILE, KEY ITEMS FILE, KEY OUTPUT FILE, KEY TYPESETTING FILE,
    LIST CHARACTERS, LIST HEADING, LIST ITEMS, LISTING FILE, MATRIX DUMP, MAXIMUM NUMBER OF ITEMS,
    MAXIMUM NUMBER OF STATES, NEW FILES AT ITEMS, NEW LISTING PAGE, NO DATA LISTING, OUTPUT DIRECTORY, OUTPUT FILE,
    SPECIAL STORAGE, STORAGE FACTOR, SUBJECT FOR OUTPUT FILES
""")
_WORDING_AND_LAYOUT = _phrases("""
    ADD CHARACTERS, ALTERNATE COMMA, CHARACTER FOR TAXON IMAGES, CHARACTER FOR TAXON NAMES, CHARACTERS FOR SYNONYMY,
    CHINESE FORMAT, DECIMAL PLACES, EMPHASIZE CHARACTERS, EMPHASIZE FEATURES, FORMATTING MARKS, INDEX HEADINGS,
    INDEX TEXT, INSERT CHARACTER SEQUENCE NUMBERS, INSERT IMAGE FILE NAME, INSERT IMPLICIT VALUES,
    INSERT ITEM SEQUENCE NUMBERS, INSERT REDUNDANT VARIANT ATTRIBUTES, INSERT TYPESETTING MARKS, ITEM HEADINGS,
    ITEM SUBHEADINGS, LINK CHARACTERS, NEW PARAGRAPHS AT CHARACTERS, NEW PRINT PAGE, NO BRACKETTED KEY, NO TABULAR KEY,
    NUMBER OF CONFIRMATORY CHARACTERS, OMIT CHARACTER NUMBERS, OMIT COMMENTS, OMIT FINAL COMMA, OMIT INAPPLICABLES,
    OMIT INNER COMMENTS, OMIT LOWER FOR CHARACTERS, OMIT OR FOR CHARACTERS, OMIT PERIOD FOR CHARACTERS,
    OMIT REDUNDANT VARIANT ATTRIBUTES, OMIT SPACE BEFORE UNITS, OMIT TYPESETTING MARKS, OUTPUT FORMAT,
    OUTPUT PARAMETERS, OUTPUT WIDTH, OVERLAY FONTS, PAGE LENGTH, PRINT ALL CHARACTERS, PRINT APPEND,
    PRINT CHARACTER LIST, PRINT COMMENT, PRINT FILE, PRINT HEADING, PRINT ITEM DESCRIPTIONS, PRINT ITEM NAMES,
    PRINT SUMMARY, PRINT UNCODED CHARACTERS, PRINT WIDTH, REPLACE ANGLE BRACKETS, REPLACE SEMICOLON BY COMMA,
    REPLACE STATE CODES, SEQUENCE INCREMENT, SORT STATES, TRANSLATE IMPLICIT VALUES, TRANSLATE INTO,
    TRANSLATE UNCODED CHARACTERS, TRUNCATE TABULAR KEY AT, TYPESETTING MARKS, TYPESETTING STYLE, TYPESETTING TABS,
    VOCABULARY
""")
# These steer the heuristic of DELTA's own key program, its interactive one, or its export to other programs.
_FOR_OTHER_PROGRAMS = _phrases("""
    ALLOW IMPROPER SUBGROUPS, NONAUTOMATIC CONTROLLING CHARACTERS, NUMBER STATES FROM ZERO, REUSE, STOP AFTER COLUMN,
    TREAT INTEGER AS REAL, TREAT UNKNOWN AS VARIABLE, TREAT VARIABLE AS UNKNOWN, USE CONTROLLING CHARACTERS FIRST,
    USE LAST VALUE CODED, USE MEAN VALUES, VARYWT
""")
HARMLESS = (*_REMARKS_AND_CHECKS, *_STORAGE_AND_FILES, *_WORDING_AND_LAYOUT, *_FOR_OTHER_PROGRAMS)

_STAR = re.compile(r"(?<!\S)\*[^\S\n]*(?P<words>[A-Za-z]\w*(?:[^\S\n]+[A-Za-z]\w*){0,3})")
SAMPLE_CHARACTERS = 4096  # from which the format is told
LONGEST_INDENT = 200  # characters before a star that are looked at for the start of its line
_DELIMITER = re.compile(r"[ \t]*([^\w\s*#<>])[ \t]*\n")  # as in "*TYPESETTING MARKS !", which quotes text with "!"


def _abbreviation(words: list[str]) -> tuple[str, ...]:
    """Return the first three letters of each word of a directive's name, which alone count in DELTA."""
    return tuple(word[:3].upper() for word in words)


_NAME_BY_ABBREVIATION = {_abbreviation(name.split()): name for name in (*APPLIED, *_SYNONYMS, *HARMLESS)}


class Directive(NamedTuple):
    name: str  # in full, as APPLIED spells it
    data: Passage


class _Star(NamedTuple):
    """A star before a word, which may open a directive."""

    start: int
    written: str  # the directive's name as it is written; or, if that is not known, the words after the star
    name: str | None
    end: int  # of the name

    @property
    def is_unmistakable(self) -> bool:
        return self.name is not None and (self.written.isupper() or " " in self.name)


def _stars(text: str) -> Iterator[_Star]:
    for star in _STAR.finditer(text):
        words = list(re.finditer(r"\w+", star["words"]))
        for count in range(len(words), 0, -1):
            name = _NAME_BY_ABBREVIATION.get(_abbreviation([word[0] for word in words[:count]]))
            written = star["words"][: words[count - 1].end()]
            if name and (count > 1 or name.startswith(written.upper().removesuffix("S"))):  # *ENDEMIC is not *END
                yield _Star(star.start(), written, name, star.start("words") + len(written))
                break
        else:
            yield _Star(star.start(), star["words"], None, star.end())


def looks_like_delta(text: str) -> bool:
    """Return whether the text starts with a star, and some directive follows that no table would hold by chance."""
    return bool(re.match(r"\s*\*", text)) and any(star.is_unmistakable for star in _stars(text[:SAMPLE_CHARACTERS]))


def split_directives(text: str, file: str) -> Iterator[Directive]:
    """Yield the directives that are to be applied. Stop at one that is neither among those nor harmless."""
    stars = list(_opening_stars(text))
    ends = [star.start for star in stars[1:]] + [len(text)]
    for star, end in zip(stars, ends, strict=False):
        data = Passage(file, text, star.end, end)
        if star.name is None:
            cause = f"the directive {quoted('*' + star.written)} is not supported, and may change the data"
            raise data.error(f"{cause}; to do without it, write *COMMENT in place of its star")
        name = _SYNONYMS.get(star.name, star.name)
        if name in APPLIED:
            yield Directive(name, data)


def _opening_stars(text: str) -> Iterator[_Star]:
    """Yield the stars that open a directive, and not those that stand in a comment, in quoted text or in a name."""
    delimiter = None  # that the current directive quotes its text with
    open_comments, quotes, position = 0, 0, 0  # in the current directive, up to `position`
    for star in _stars(text):
        between = text[position : star.start]
        open_comments += between.count("<") - between.count(">")
        quotes += between.count(delimiter) if delimiter else 0
        position = star.start
        is_first_in_line = re.search(r"(\A|\n)[ \t]*\Z", between[-LONGEST_INDENT:]) is not None
        is_likely = is_first_in_line or star.name is not None or re.match("[A-Z]{3}", star.written) is not None
        if quotes % 2 == 0 and (star.is_unmistakable or (is_likely and open_comments <= 0)):
            yield star
            declaration = _DELIMITER.match(text, star.end) if star.name in _WORDING_AND_LAYOUT else None
            delimiter = declaration[1] if declaration else None
            open_comments, quotes, position = 0, 0, declaration.end() if declaration else star.end


class Directives:
    """The data of the directives in all the files of a data set. Each directive may be given once."""

    def __init__(self) -> None:
        self._data: dict[str, Passage] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._data

    def __getitem__(self, name: str) -> Passage:
        return self._data[name]

    def add(self, directive: Directive) -> None:
        name, data = directive
        earlier = self._data.setdefault(name, data)
        if earlier is not data and earlier.text.split() != data.text.split():
            where = "above" if earlier.file == data.file else f"in {earlier.file}"
            raise data.error(f"this directive stands {where} too; join the two")

    def one_of(self, first: str, second: str) -> str | None:
        """Return the one of two alternatives that is given, if any."""
        if first in self and second in self:
            raise self[second].error(f"*{second} and *{first} exclude each other; keep one")
        return next((name for name in (first, second) if name in self), None)

    def entries(self, name: str, form: str, example: str) -> Iterator[tuple[Passage, re.Match[str]]]:
        """Yield each word of a directive's data, if it is given, with its match of the pattern `form`."""
        if name not in self:
            return
        for word in self[name].words():
            entry = re.fullmatch(form, word.text, re.IGNORECASE | re.ASCII)
            if not entry:
                raise word.error(f"expected an entry of *{name} such as {example}, found {quoted(word.text)}")
            yield word, entry
