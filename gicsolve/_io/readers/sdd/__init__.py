"""Reads SDD, the Structured Descriptive Data standard of TDWG, after its schema 1.1."""

from __future__ import annotations

from gicsolve._io.grid import Grid
from gicsolve._io.readers.character_grid import grid_of
from gicsolve._io.readers.sheets import choose_sheet
from gicsolve._io.reading import Reading
from gicsolve._model.errors import InputError
from gicsolve._model.text import decode

from .descriptions import read_taxa
from .document import Dataset, parse
from .terminology import Terminology


def read_sdd(data: bytes, place: str, options: Reading) -> Grid:
    """Read the coded descriptions of one data set. The option `encoding` overrides the one that the file declares."""
    xml = decode(data, place, options["encoding"]).text if "encoding" in options else data
    elements = parse(xml, place).findall("Dataset")
    datasets = [Dataset(element, place) for element in elements if element.find("CodedDescriptions") is not None]
    if not datasets:
        raise InputError("it has no Dataset with CodedDescriptions, as SDD 1.1 writes them", place=place)
    titles = [dataset.label(dataset.root) for dataset in datasets]
    chosen = choose_sheet(titles, range(len(titles)), "data set", place, options)
    dataset = datasets[chosen.position]
    terminology = Terminology(dataset)
    taxa, remarks = read_taxa(dataset, terminology)
    grid = grid_of(terminology.characters, taxa, place, ["SDD", *remarks], options)
    grid.guessed = chosen.guessed
    return grid
