"""Weighs all the cells of a specimen by their chances, whether or not the key has asked for them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from gicsolve._io.observations import answers_seen, has_value
from gicsolve._io.specimens import Specimens
from gicsolve._model.descriptions import RecordedTest
from gicsolve._model.errors import InputError
from gicsolve._model.odds import Odds, Sighting


class Weigher:
    """Weighs the rows of one table. `recorded` has the tests' own words for their states, where those are known."""

    def __init__(self, odds: Odds, specimens: Specimens, recorded: Mapping[str, RecordedTest]):
        self.odds, self.specimens, self.recorded = odds, specimens, recorded
        self.tests = [name for name in odds.tests if name in specimens.columns]

    def fields(self, row: int, outcome: Mapping[str, Any]) -> dict[str, Any]:
        """Return a row's likeliest outputs, and the chance of the result that the key has given it, if it has."""
        posterior = self.odds.posterior(self._sightings(row))
        fields: dict[str, Any] = {"likeliest": self.odds.likeliest(posterior)}
        if outcome["status"] == "finished":
            named = [outcome["output"]] if "output" in outcome else outcome.get("classes") or outcome["candidates"]
            fields["chance"] = self.odds.chance_of(posterior, named)
        return fields

    def _sightings(self, row: int) -> Iterator[Sighting]:
        """Yield what the row's cells say. One that can't be read says nothing here; it has its own report."""
        for name in self.tests:
            question = self.odds.tests[name].question
            cell = self.specimens.seen(row, name, question.states)
            if not has_value(cell, list(question.states)):
                continue
            character = self.recorded[name].character if name in self.recorded else None
            try:
                yield name, answers_seen(question, cell, self.specimens.decimals.get(name), character)
            except InputError:
                continue
