"""The XML of an SDD file: parsing it safely, and the labels, references and trees that all its parts have."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, TypeVar

from gicsolve._io.names import tidy
from gicsolve._io.readers.characters import read_decimal
from gicsolve._model.errors import InputError
from gicsolve._model.legend import Caption
from gicsolve._model.spelling import option
from gicsolve._text.wording import quoted

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_T = TypeVar("_T")
DEEPEST = 100  # elements within elements, or nodes below nodes; the schema needs about 12 of the former
_LINE = " line"  # the attribute in which each element's line is kept; no name in XML can hold a space
_FORMATTING = re.compile(r"</?(?:i|b|u|em|strong|sub|sup|span|font|p|div|(?P<break>br))\b[^<>]*>", re.IGNORECASE)
_RAISED = re.compile(r"<sup>([-+0-9]+)</sup>", re.IGNORECASE)
_SUPERSCRIPTS = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")


def parse(xml: bytes | str, place: str) -> Element:
    """Return the root element, without namespaces. A DOCTYPE is refused, so there are no entities to expand."""
    from xml.etree.ElementTree import TreeBuilder
    from xml.parsers import expat

    parser = expat.ParserCreate(namespace_separator=" ")
    builder = TreeBuilder()
    open_tags: list[str] = []

    def refuse(cause: str) -> None:
        raise InputError(cause, place=f"{place}: line {parser.CurrentLineNumber}")

    def local(name: str) -> str:
        return name.rpartition(" ")[2]

    def start(tag: str, attributes: dict[str, str]) -> None:
        open_tags.append(local(tag))
        if len(open_tags) > DEEPEST:
            refuse(f"the XML is nested more than {DEEPEST} deep")
        if tag.endswith("XInclude include"):
            refuse("it includes another file, which is not followed; put the data set in one file")
        attributes = {local(name): value for name, value in attributes.items()}
        builder.start(local(tag), attributes | {_LINE: str(parser.CurrentLineNumber)})

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: builder.end(open_tags.pop())
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = lambda *_: refuse("a DOCTYPE may declare entities, and SDD needs none; remove it")
    advice = f"save it as UTF-8 and declare that, or name its encoding with {option('encoding')}"
    try:
        parser.Parse(xml, True)
    except expat.ExpatError as error:
        message = expat.errors.messages[error.code]
        if message in (expat.errors.XML_ERROR_INVALID_TOKEN, expat.errors.XML_ERROR_INCORRECT_ENCODING):
            message += f"; if it is not in the encoding that it declares, {advice}"
        raise InputError(f"not valid XML: {message}", place=f"{place}: line {error.lineno}") from None
    except InputError:
        raise
    except (LookupError, ValueError):  # expat takes Unicode, and the encodings that have one byte for a character
        refuse(f"the encoding that it declares cannot be read; {advice}")
    return builder.close()


def line_of(element: Element) -> int:
    return int(element.attrib[_LINE])


class Dataset:
    """One Dataset element, with the means to read what lies in it."""

    def __init__(self, root: Element, place: str):
        self.root, self.place = root, place
        self.language = root.get("lang")
        self._images = {  # the address of each, by its id
            key: source.get("href", "")
            for key, media in self.by_id("MediaObjects/MediaObject").items()
            for source in media.findall("Source[@href]")
            if media.findtext("Type", "Image").strip() == "Image"
        }

    def by_id(self, path: str) -> dict[str, Element]:
        return {element.attrib["id"]: element for element in self.root.findall(f"{path}[@id]")}

    def error(self, element: Element, cause: str) -> InputError:
        return InputError(cause, place=f"{self.place}: line {line_of(element)}")

    def follow(self, element: Element, targets: Mapping[str, _T], what: str) -> _T:
        """Return the target that an element's `ref` names."""
        ref = element.get("ref", "")
        if ref not in targets:
            raise self.error(element, f"there is no {what} with the id {quoted(ref)}")
        return targets[ref]

    def ancestors(self, node: Element, nodes: Mapping[str, Element]) -> Iterator[Element]:
        """Yield the nodes above one in its tree, nearest first. A parent that is missing from `nodes` ends them."""
        for _ in range(DEEPEST):
            parent = node.find("Parent")
            if parent is None or parent.get("ref") not in nodes:
                return
            node = nodes[parent.attrib["ref"]]
            yield node
        raise self.error(node, "the node lies below itself, or too deep in its tree")

    def number(self, element: Element, attribute: str) -> Decimal | None:
        text = element.get(attribute, "").strip()
        return read_decimal(text, f"{self.place}: line {line_of(element)}") if text else None

    def label(self, element: Element) -> str:
        return self._text(element, "Representation/Label")

    def caption(self, element: Element) -> Caption:
        references = element.findall("Representation/MediaObject")
        images = [self._images[ref] for each in references if (ref := each.get("ref")) in self._images]
        return Caption(self.label(element), self._text(element, "Representation/Detail"), tuple(images))

    def _text(self, element: Element, path: str) -> str:
        """Return a text without its formatting, and in the data set's own language if there is a choice."""
        texts = element.findall(path)
        if not texts:
            return ""
        own = [text for text in texts if text.get("lang", self.language) == self.language]
        marked_up = "".join((own or texts)[0].itertext())
        marked_up = _RAISED.sub(lambda raised: raised[1].translate(_SUPERSCRIPTS), marked_up)
        return tidy(html.unescape(_FORMATTING.sub(lambda tag: " " if tag["break"] else "", marked_up)))
