"""Reads the names of the images that a DELTA data set has for its characters and taxa. No image is opened."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from gicsolve._io.readers.characters import Character, Taxon
from gicsolve._model.errors import InputError

from .directives import Directive
from .items import NUMBER_FOR_NAME, split_at_hashes
from .text import SLASH, Passage, read_wording, words_outside_comments


def add_images(lists: Iterable[Directive], characters: Sequence[Character], taxa: Sequence[Taxon]) -> None:
    """Add the images to the captions. Such lists are often out of date, so a fault in one only loses pictures."""
    for name, data in lists:
        with suppress(InputError):
            _add_list(data, characters if name == "CHARACTER IMAGES" else taxa)


def _add_list(data: Passage, subjects: Sequence[Character | Taxon]) -> None:
    """Read entries such as "#6. leaf.gif <notes>" and "# Poa <L.>/ habit.gif floret.gif"."""
    index_of_name = {subject.name: index for index, subject in enumerate(subjects)}
    for entry in split_at_hashes(data):
        if number := NUMBER_FOR_NAME.match(entry.text):
            index, files = int(number[1]) - 1, entry.part(number.end())
        elif slash := SLASH.search(entry.text):
            wording = read_wording(entry.text[: slash.start()])
            index = index_of_name.get(wording.long, index_of_name.get(wording.short, -1))
            files = entry.part(slash.end())
        else:
            continue
        if 0 <= index < len(subjects):
            images = tuple(word for word, _ in words_outside_comments(files))
            subjects[index].caption = replace(subjects[index].caption, images=images)
