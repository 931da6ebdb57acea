"""How much a summary shows."""

WIDTH = 90  # characters, of a list of names
MOST_LINES = 12  # of a section
