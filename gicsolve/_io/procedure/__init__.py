"""A procedure that someone wrote as a table of steps, for `check` to judge."""

from .plan import End, read_procedure
from .steps import ENDINGS

__all__ = ["ENDINGS", "End", "read_procedure"]
