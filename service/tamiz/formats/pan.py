"""PAN's corpora: one XML file for each author."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from tamiz.formats.rows import Problem


@dataclass(frozen=True)
class PanAuthor:
    """A file's content, as bytes unless the user named its encoding. Its name is the author's."""

    name: str
    content: bytes | str

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        try:
            root = ElementTree.fromstring(self.content.lstrip())
        except DefusedXmlException:
            yield 1, Problem("invalid_xml", "The file declares XML entities, which are refused.")
        except ElementTree.ParseError as error:
            advice = "If the file is not in UTF-8, name its encoding with --encoding."
            yield error.position[0], Problem("invalid_xml", f"Not valid XML: {error}. {advice}")
        except (LookupError, ValueError):
            advice = "Name it with --encoding."
            yield 1, Problem("invalid_xml", f"The file's encoding can't be read. {advice}")
        else:
            yield 1, self._record(root)

    def _record(self, root: Element) -> Any:
        if _tag(root) != "author":
            return Problem("invalid_xml", "Not one of PAN's files, whose root is <author>.")
        documents = [element for element in root.iter() if _tag(element) == "document"]
        attributes = {name.lower(): value for name, value in root.attrib.items() if name != "id"}
        if "class" in attributes:
            attributes["label"] = attributes["class"]
        return attributes | {"author": self.name, "tweets": list(map(_tweet, documents))}


def _tweet(document: Element) -> Any:
    text = "".join(document.itertext())
    return {"text": text, "id": document.get("id")} if document.get("id") else text


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower()
