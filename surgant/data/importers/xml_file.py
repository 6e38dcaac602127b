"""XML from annotation tools, parsed without letting it expand or reach other files."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from surgant import InputError
from surgant.data.text import read_bytes


def read_xml(path: Path, root_tag: str) -> Element | None:
    """Return the root element, or None for another kind of XML, such as a recorder's."""
    content = read_bytes(path)
    if f"<{root_tag}".encode() not in content:
        return None
    try:
        root = ElementTree.fromstring(content, forbid_dtd=True)
    except DefusedXmlException as error:
        raise InputError(f"{path} has a DOCTYPE, which can expand without limit. Remove it.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not well-formed XML: {error}. Export it again.") from error
    return root if root.tag == root_tag else None


def whole_number(text: str | None, what: str) -> int:
    """Parse a frame number or a count of milliseconds."""
    if text is None or len(text := text.strip()) > 15 or not text.removeprefix("-").isdecimal():
        raise InputError(f"{what} is missing or not a whole number. Export the file again.")
    return int(text)
