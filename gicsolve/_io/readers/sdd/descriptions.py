"""Reads the coded descriptions of an SDD data set, each of which gives a taxon's states and measurements."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING

from gicsolve._io.names import tidy
from gicsolve._io.readers.characters import Taxon, Value
from gicsolve._model.legend import Caption
from gicsolve._model.spelling import option
from gicsolve._text.wording import counted, some

from .document import Dataset, line_of
from .quantities import Summary
from .terminology import Terminology

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def read_taxa(dataset: Dataset, terminology: Terminology) -> tuple[list[Taxon], list[str]]:
    """Return the taxa that are candidates, and remarks on how they were read."""
    reader = _DescriptionReader(dataset, terminology)
    descriptions = dataset.root.findall("CodedDescriptions/CodedDescription")
    taxa = [reader.read(description) for description in descriptions]
    remarks = [f"{counted(count, noun)} {fate}" for (noun, fate), count in reader.tally.items()]
    higher = _hand_down_values(dataset, descriptions, taxa)
    if higher:
        names = [taxa[index].name for index in sorted(higher)]
        remarks.append(f"{some(names)} left out in favour of the taxa below, which inherit the values")
    return [taxon for index, taxon in enumerate(taxa) if index not in higher], remarks


class _DescriptionReader:
    def __init__(self, dataset: Dataset, terminology: Terminology):
        self.dataset, self.terminology = dataset, terminology
        self.taxon_names = dataset.by_id("TaxonNames/*")
        self.modifiers = dataset.by_id(".//Modifiers/Modifier")
        self.tally: Counter[tuple[str, str]] = Counter()  # for the remarks: each kind of entry, and what became of it

    def read(self, description: Element) -> Taxon:
        scope = [self.taxon_names[ref] for ref in _scope(description) if ref in self.taxon_names]
        name = self.dataset.label(description) or " ".join(map(self.dataset.label, scope))
        taxon = Taxon(name, self._caption(name, description, scope), line_of(description))
        samples: dict[int, list[Decimal]] = {}  # the single specimens' numbers, by character
        sampled = description.findall("SampleData/SamplingEvent/SamplingUnit/*")
        for is_sample, entries in ((False, description.findall("SummaryData/*")), (True, sampled)):
            for entry in entries:
                if entry.tag not in ("Categorical", "Quantitative"):
                    continue
                index = self.dataset.follow(entry, self.terminology.index_of_id, "character")
                value = taxon.values.setdefault(index, Value())
                _add_statuses(entry, value)
                self._add_states(entry, value, index)
                unit = self.terminology.units.get(index)
                number = self.dataset.number(entry, "value")
                if unit and is_sample and number is not None:
                    shift = unit.shift(self.dataset, entry, entry.get("unitprefix"))
                    samples.setdefault(index, []).append(number.scaleb(shift))
                elif unit:
                    self._add_summary(Summary(self.dataset, entry, unit), value)
        for index, numbers in samples.items():  # Other specimens will lie between those that were measured.
            taxon.values[index].ranges.append((min(numbers), max(numbers)))
        return taxon

    def _caption(self, name: str, description: Element, scope: list[Element]) -> Caption:
        """Return the taxon's name apart from its authority, with the images of its description and of its name."""
        images = [image for element in (description, *scope) for image in self.dataset.caption(element).images]
        authority = tidy(scope[0].findtext("CanonicalAuthorship/Simple", "")) if len(scope) == 1 else ""
        wording = name.removesuffix(f" {authority}") if authority else name
        return Caption(wording, authority, tuple(dict.fromkeys(images)))

    def _add_states(self, entry: Element, value: Value, index: int) -> None:
        states = set()
        for reference in entry.findall("State"):
            state = self.terminology.state_index(reference, index)
            if any(map(self._says_never, reference.findall("Modifier"))):
                self.tally["state", "marked as never seen, and not scored"] += 1
            else:
                states.add(state)
        if states and entry.get("statemodel") == "Between" and self.terminology.characters[index].is_ordered:
            states.update(range(min(states), max(states)))
        value.states |= states

    def _says_never(self, reference: Element) -> bool:
        """Return whether a modifier gives its state a frequency or a certainty of 0.

        A state that is scored "by misinterpretation" counts, since a user may well report it.
        """
        modifier = self.modifiers.get(reference.get("ref", ""))
        if modifier is None or modifier.findtext("ModifierClass", "").strip() not in ("Frequency", "Certainty"):
            return False
        estimates = [self.dataset.number(each, "upperestimate") for each in (reference, *modifier)]
        return next((estimate for estimate in estimates if estimate is not None), 1) == 0

    def _add_summary(self, summary: Summary, value: Value) -> None:
        """Add the range in which the specimens lie, if the statistics give one."""
        lows, highs = summary.lower_ends, summary.upper_ends
        around_mean = None if lows and highs else summary.around_mean()
        if around_mean:
            lows, highs = lows or [around_mean[0]], highs or [around_mean[1]]
            self.tally["range", "taken as the mean and two standard deviations each way"] += 1
        if lows and highs:
            numbers = [*lows, *highs, *summary.inner_values]
            value.ranges.append((min(numbers), max(numbers)))
        elif lows or highs:
            value.unknown = True
            self.tally["range", "with one end taken as unknown"] += 1
        elif summary.centres:
            value.means.append(summary.centres[0])
            self.tally["mean", f"without a spread taken as unknown (for a range, give {option('tolerance')})"] += 1
        elif summary.measures:
            value.unknown = True


def _scope(description: Element) -> list[str]:
    """Return the ids of the taxon names that a description is about."""
    return [name.get("ref", "") for name in description.findall("Scope/TaxonName")]


def _add_statuses(entry: Element, value: Value) -> None:
    for status in entry.findall("Status"):
        if status.get("code") == "NotApplicable":
            value.inapplicable = True
        elif status.get("code") != "ToBeChecked":  # That one may stand beside data.
            value.unknown = True


def _hand_down_values(dataset: Dataset, descriptions: list[Element], taxa: list[Taxon]) -> set[int]:
    """Give each taxon the values that it leaves to those above it in the hierarchy, and return those higher taxa.

    A genus is no rival of its own species, since each specimen belongs to one of those. But a species, whose name
    has two words, stays a candidate beside a single variety: it then stands for the typical form.
    """
    hierarchy = dataset.root.find("TaxonHierarchies/TaxonHierarchy")
    if hierarchy is None:
        return set()
    described: dict[str, list[int]] = {}  # the descriptions of each taxon name
    for index, description in enumerate(descriptions):
        if len(scope := _scope(description)) == 1:
            described.setdefault(scope[0], []).append(index)

    def descriptions_at(node: Element) -> list[int]:
        return [index for name in node.findall("TaxonName") for index in described.get(name.get("ref", ""), [])]

    nodes = {node.attrib["id"]: node for node in hierarchy.findall("Nodes/Node[@id]")}
    own_values = [dict(taxon.values) for taxon in taxa]
    described_below: Counter[int] = Counter()
    for node in hierarchy.findall("Nodes/Node"):
        for index in descriptions_at(node):
            for ancestor in dataset.ancestors(node, nodes):
                above = [other for other in descriptions_at(ancestor) if other != index]
                described_below.update(above)
                if len(above) == 1:  # Of several, as for males and females, nothing says which one applies.
                    inherited = {key: replace(value) for key, value in own_values[above[0]].items()}
                    taxa[index].values = inherited | taxa[index].values
    return {index for index, count in described_below.items() if count > 1 or " " not in taxa[index].caption.wording}
