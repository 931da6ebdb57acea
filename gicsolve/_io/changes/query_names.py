"""The names by which a user means queries."""

from __future__ import annotations

from collections.abc import Mapping

from gicsolve._io.names import Finder
from gicsolve._model.instance import Instance


class QueryNames:
    """The names by which a user can mean declared queries: each query's own, and a test's for all its questions.

    `other_names` are a table's headings that are not those of tests. Each has its test's name, or None if it is no
    test. The lists have an entry for each of `finder.names`.
    """

    def __init__(self, instance: Instance, other_names: Mapping[str, str | None]):
        places = {query.name: index for index, query in enumerate(instance.declared_queries)}
        groups = {name: [index] for name, index in places.items()}
        test_names: dict[str, str | None] = {name: name for name in places}
        self.test_of_query = list(places)
        for test in instance.declared_tests:
            own = [name for name in test.question_names if name in places]
            for name in own:
                test_names[name] = None
                self.test_of_query[places[name]] = test.name
            groups[test.name], test_names[test.name] = [places[name] for name in own], test.name
        for heading, title in other_names.items():
            groups.setdefault(heading, groups.get(title or "", []))
            test_names.setdefault(heading, test_names.get(title or ""))
        self.finder = Finder(list(groups), "test", instance.name)
        self.finder.offered = [name for name, group in groups.items() if group]
        self.groups = list(groups.values())  # the places of the queries that a name stands for
        self.test_names = [test_names[name] for name in groups]  # None unless the name stands for a whole test

    def queries(self, name: str | int, key: str) -> list[int]:
        """Return the places of the queries that a name stands for. `key` is the option that gave the name."""
        return self.groups[self.finder.one(name, key)]
