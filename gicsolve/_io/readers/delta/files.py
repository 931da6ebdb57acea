"""Finds and reads the files of a DELTA data set. No file outside the data set's folder is opened.

By custom, `specs` holds the specifications, `chars` the character list and `items` the descriptions. A directives file
such as `tokey` names those three with *INPUT FILE, and adds what its authors want of a key.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gicsolve._model.errors import InputError
from gicsolve._model.files import failing_as
from gicsolve._model.text import read_text
from gicsolve._text.wording import quoted

from .directives import Directive, Directives, split_directives

_PARTS = ("specs", "chars", "items")
_PART = re.compile("|".join(_PARTS), re.IGNORECASE)
_SPECIFICATIONS = ("NUMBER OF CHARACTERS", "CHARACTER TYPES", "NUMBERS OF STATES")  # any of which shows that they exist
_IMAGE_LISTS = {"CHARACTER IMAGES": "cimages", "TAXON IMAGES": "timages"}  # with the customary file of each


class DataSetFiles:
    """The files of the data set that `place` names, which is its folder or one of its files."""

    def __init__(self, place: str, encoding: str | None):
        self.place, self.encoding = place, encoding
        self.is_folder = os.path.isdir(place)
        self.folder = Path(place) if self.is_folder else Path(place).parent
        self.directives = Directives()
        self.files_read: list[Path] = []

    def read_data_set(self, text: str) -> Directives:
        """Read the file that was named, which holds `text`; and then the parts that it neither holds nor names."""
        if self.is_folder:
            first = self._first_file()
            self._read(first, self._text_of(first))
        else:
            first = Path(self.place)
            self._read(first, text)
        tokey = self._find_tokey()
        if len(self._missing_parts()) == len(_PARTS) and tokey and not self._was_read(tokey):
            self._read(tokey, self._text_of(tokey))  # A file for DELTA's key program builds on what that one makes.
        if self._missing_parts():
            parts: list[str] = [part for part in ("chars", "items") if part in self._missing_parts()]
            if not any("specs" in path.name.lower() for path in self.files_read):
                parts.insert(0, "specs")  # Even if some specifications are known, the dependencies may be there.
            for name in parts:
                path = self._file_for(name, beside=first)
                if path and not self._was_read(path):
                    self._read(path, self._text_of(path))
        if missing := self._missing_parts():
            part, what = next(iter(missing.items()))
            raise InputError(f"the DELTA data set has no {what}; put its file {part!r} in the folder", place=self.place)
        return self.directives

    def read_image_lists(self) -> Iterator[Directive]:
        """Yield the lists of images, from their customary files if no directive gave them.

        A fault in such a file only loses pictures, so it does not stop the reading.
        """
        for name, file_name in _IMAGE_LISTS.items():
            if name in self.directives:
                yield Directive(name, self.directives[name])
                continue
            with suppress(InputError):
                path = self._find(file_name)
                listed = split_directives(self._text_of(path), str(path)) if path else ()
                yield from (directive for directive in listed if directive.name == name)

    def remarks(self) -> list[str]:
        remarks = ["DELTA"]
        tokey = self._find_tokey()
        if tokey and not self._was_read(tokey):
            remarks.append(f"without the directives in {quoted(tokey.name)} (to apply them, name that file)")
        elif tokey and tokey != Path(self.place):
            remarks.append(f"by the directives in {quoted(tokey.name)} (to do without them, name the file of items)")
        return remarks

    def _missing_parts(self) -> dict[str, str]:
        """Return the customary file of each part that has not been read, with what the part is called."""
        missing = {}
        if "CHARACTER LIST" not in self.directives:
            missing["chars"] = "*CHARACTER LIST"
        if "ITEM DESCRIPTIONS" not in self.directives:
            missing["items"] = "*ITEM DESCRIPTIONS"
        if not any(name in self.directives for name in _SPECIFICATIONS):
            missing["specs"] = "specifications"
        return missing

    def _read(self, path: Path, text: str) -> None:
        """Read a file, and in their turn the files that it names. None is read twice, so a circle ends."""
        self.files_read.append(path)
        open_files = [split_directives(text, str(path))]
        while open_files:
            directive = next(open_files[-1], None)
            if directive is None or directive.name == "END":
                open_files.pop()
            elif directive.name != "INPUT FILE":
                self.directives.add(directive)
            elif not self._was_read(named := self._input_file(directive)):
                self.files_read.append(named)
                open_files.append(split_directives(self._text_of(named), str(named)))

    def _input_file(self, directive: Directive) -> Path:
        name = directive.data.text.strip().strip('"')
        relative = name.replace("\\", "/")
        if relative.startswith("/") or ":" in relative or ".." in relative.split("/"):
            cause = f"{quoted(name)} lies outside the data set's folder, and is not read; copy it in"
            raise directive.data.error(cause)
        path = self._find(relative)
        if path is None:
            raise directive.data.error(f"there is no file {quoted(name)} in the data set's folder")
        return path

    def _text_of(self, path: Path) -> str:
        if not self._is_inside(path):
            raise InputError("it is a link that leads out of the data set's folder; copy the file in", place=str(path))
        return read_text(path, self.encoding)

    def _is_inside(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.folder))

    def _was_read(self, path: Path) -> bool:
        return os.path.realpath(path) in map(os.path.realpath, self.files_read)

    def _find(self, relative: str) -> Path | None:
        """Return a file in or below the folder. DELTA grew up on DOS, so another letter case will do."""
        path = self.folder
        for name in relative.split("/"):
            if name in ("", "."):
                continue
            if not os.path.isdir(path) or not self._is_inside(path):
                return None
            alike = [entry for entry in _names_in(path) if entry.lower() == name.lower()]
            if not alike:
                return None
            path /= name if name in alike else alike[0]
        return path if os.path.isfile(path) else None

    def _find_tokey(self) -> Path | None:
        return self._find("tokey") or self._find("tokey.txt")

    def _first_file(self) -> Path:
        """Return the file of a folder to start from: `tokey`, or else a part of the one data set there."""
        for path in (self._find_tokey(), self._find("specs"), self._find("items")):
            if path:
                return path
        parts_of_set: dict[str, list[Path]] = {}  # for files that are named alike, as grass.chars and grass.items
        for name in _names_in(self.folder):
            if _PART.search(name) and os.path.isfile(self.folder / name):
                parts_of_set.setdefault(_PART.sub("*", name).lower(), []).append(self.folder / name)
        sets = [parts for parts in parts_of_set.values() if len(parts) > 1]
        if len(sets) != 1:
            cause = "it is a folder, and does not hold one DELTA data set of specs, chars and items; name a file"
            raise InputError(cause, place=self.place)
        return sets[0][0]

    def _file_for(self, part: str, beside: Path) -> Path | None:
        """Return a part's file: one named like `beside`, as itemsf is like charsf, or else the customary one."""
        names = [part, f"{part}.txt"]
        if _PART.search(beside.name):
            names.insert(0, _PART.sub(part, beside.name))
        return next(filter(None, map(self._find, names)), None)


def _names_in(folder: Path) -> list[str]:
    with failing_as("read", folder):
        return sorted(os.listdir(folder))
