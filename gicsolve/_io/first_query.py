"""Finds the query that `first` names."""

from gicsolve._model.instance import Instance, query_index

from .names import Finder


def first_query(instance: Instance, name: str | None) -> int | None:
    """Return the place of the query that must come first, which may be named in any letter case.

    A question of a test that is observed whole stands for that test.
    """
    if name is None:
        return None
    names = [*instance.query_names, *instance._whole_names]
    return query_index(instance, names[Finder(names, "test", instance.name).one(name, "first")])
