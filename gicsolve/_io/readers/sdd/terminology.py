"""Reads the characters of an SDD data set, with the dependencies and the groups that its character trees give."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gicsolve._io.readers.characters import Character, Dependency, State
from gicsolve._text.wording import quoted

from .document import Dataset
from .quantities import Unit, read_unit

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


class Terminology:
    """The characters, and the means to find them and their states by id."""

    def __init__(self, dataset: Dataset):
        self.dataset = dataset
        self.characters: list[Character] = []
        self.index_of_id: dict[str, int] = {}
        self.units: dict[int, Unit] = {}  # of the measurements
        # For a state's id: each character that has the state, and its index there. A concept's states may be shared.
        self._owners: dict[str, dict[int, int]] = {}
        self._definitions = dataset.by_id(".//StateDefinition")
        for element in dataset.root.findall("Characters/*"):
            self._add_character(element)
        trees = dataset.root.findall("CharacterTrees/CharacterTree")
        for tree in trees:
            if tree.find(".//DependencyRules") is not None:
                self._add_dependencies(tree)
        for tree in trees:
            self._qualify_shared_names(tree)

    def state_index(self, reference: Element, character: int) -> int:
        """Return the index, among a character's states, of the one that a State element refers to."""
        owners = self.dataset.follow(reference, self._owners, "state")
        if character not in owners:
            cause = f"the state {quoted(reference.get('ref'))} is not one of {quoted(self.characters[character].name)}"
            raise self.dataset.error(reference, cause)
        return owners[character]

    def _add_character(self, element: Element) -> None:
        index, key = len(self.characters), element.get("id", "")
        if key in self.index_of_id:
            raise self.dataset.error(element, f"two characters have the id {quoted(key)}")
        self.index_of_id[key] = index
        caption = self.dataset.caption(element)
        character = Character(caption.wording or key, caption, "text")
        self.characters.append(character)
        if element.tag == "QuantitativeCharacter":
            self.units[index] = read_unit(self.dataset, element)
            character.kind, character.unit = "measurement", self.units[index].symbol
            character.is_count = element.findtext("Assumptions/ValuesAreInteger", "").strip() in ("true", "1")
            return
        character.is_ordered = element.findtext("Assumptions/MeasurementScale", "").strip() != "Nominal"
        for state in element.findall("States/*"):
            character.kind = "states"
            self._add_state(state, index)

    def _add_state(self, element: Element, character: int) -> None:
        definition = element
        if element.tag == "StateReference":
            definition = self.dataset.follow(element, self._definitions, "state")
        states = self.characters[character].states
        for key in filter(None, (element.get("id"), definition.get("id"))):
            self._owners.setdefault(key, {})[character] = len(states)
        caption = self.dataset.caption(definition)
        states.append(State(caption.wording or definition.get("id") or "?", caption))

    def _paths(self, tree: Element) -> Iterator[tuple[Element, list[Element]]]:
        """Yield each reference to a character in a tree, with its node and the nodes above that, nearest first."""
        inner_nodes = {node.attrib["id"]: node for node in tree.findall("Nodes/Node[@id]")}
        for leaf in tree.findall("Nodes/CharNode"):
            path = [leaf, *self.dataset.ancestors(leaf, inner_nodes)]
            for reference in leaf.findall("Character"):
                yield reference, path

    def _add_dependencies(self, tree: Element) -> None:
        """Give each character the rules of the nodes above it.

        A group often holds the character that controls it, as "wings" stands with "wing colour". That one is exempt.
        """
        for reference, path in self._paths(tree):
            index = self.dataset.follow(reference, self.index_of_id, "character")
            missing = path[-1].find("Parent")
            if missing is not None:  # Its rules would be lost unseen.
                raise self.dataset.error(missing, f"there is no node with the id {quoted(missing.get('ref'))}")
            dependencies = self.characters[index].dependencies
            for node in path:
                rules = self._rules(node)
                if all(index not in rule for rule in rules):
                    dependencies += [rule for rule in rules if rule not in dependencies]

    def _rules(self, node: Element) -> list[Dependency]:
        """Return a node's rules: any state of InapplicableIf rules it out, and so does a lack of all the others."""
        rules: list[Dependency] = [{index: states} for index, states in self._listed(node, "InapplicableIf").items()]
        needed = self._listed(node, "OnlyApplicableIf")
        if needed:
            rules.append({index: self.characters[index].all_states - states for index, states in needed.items()})
        return rules

    def _listed(self, node: Element, rule: str) -> dict[int, set[int]]:
        """Return the states that a rule lists, by character."""
        listed: dict[int, set[int]] = {}
        for reference in node.findall(f"DependencyRules/{rule}/State"):
            owners = self.dataset.follow(reference, self._owners, "state")
            if len(owners) > 1:
                raise self.dataset.error(reference, "several characters share the state that this rule names")
            for character, state in owners.items():
                listed.setdefault(character, set()).add(state)
        return listed

    def _qualify_shared_names(self, tree: Element) -> None:
        """Put the names of their groups before characters that are called alike, as in "Fruit: colour"."""
        concepts = self.dataset.by_id("DescriptiveConcepts/DescriptiveConcept")
        groups: dict[int, list[str]] = {}  # of each character: those that are not in its name yet, nearest first
        for reference, path in self._paths(tree):
            refs = [each.get("ref") for node in path for each in node.findall("DescriptiveConcept")]
            labels = [self.dataset.label(concepts[ref]) for ref in refs if ref in concepts]
            if reference.get("ref") in self.index_of_id:
                groups[self.index_of_id[reference.attrib["ref"]]] = [label for label in labels if label]
        while groups:
            uses = Counter(character.name for character in self.characters)
            groups = {index: rest for index, rest in groups.items() if rest and uses[self.characters[index].name] > 1}
            for index, rest in groups.items():
                self.characters[index].name = f"{rest.pop(0)}: {self.characters[index].name}"
