"""A small clean table, and ways to read tables and to look at what was read."""

from pathlib import Path
from tempfile import TemporaryDirectory

from gicsolve import load

CLEAN = (
    "Name,Colour,Legs,Flies\nRobin,red,2,yes\nCafé cat,black,4,no\nDog,brown,4,no\nBee,brown,6,yes\nAnt,black,6,no\n"
)


def read(text, **options):
    with TemporaryDirectory() as folder:
        Path(folder, "t.data").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(Path(folder, "t.data"), **options)


def cells(instance, test):
    """The states that each concept may have."""
    answers = instance.labels[instance.points.index(test)]
    return ["|".join(answers.names[a] for a in answers.of(h)) for h in range(len(instance.concepts))]
