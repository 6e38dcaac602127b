"""XML from annotation tools, parsed without letting it expand or reach other files."""

import zipfile
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from surgant import InputError
from surgant.data.importers.findings import NotLabels
from surgant.data.text import read_bytes, refuse_oversize


def read_xml(path: Path, root_tag: str) -> Element | None:
    """Return the root element, or None for another kind of XML, such as a recorder's."""
    content = _unzipped(path) if path.suffix.casefold() == ".zip" else read_bytes(path)
    if f"<{root_tag}".encode() not in content:
        return None
    try:
        root = ElementTree.fromstring(content, forbid_dtd=True)
    except DefusedXmlException as error:
        raise InputError(f"{path} has a DOCTYPE, which can expand without limit. Remove it.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not well-formed XML: {error}. Export it again.") from error
    return root if root.tag == root_tag else None


def _unzipped(path: Path) -> bytes:
    """Return the `annotations.xml` of an archive, which may hold gigabytes of pictures too, or nothing."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if m.filename.rpartition("/")[2] == "annotations.xml"]
            if len(members) > 1:
                raise InputError(f"{path} holds several exports. Unpack it, and name each after its video.")
            for member in members:
                refuse_oversize(path, member.file_size)
                with archive.open(member) as file:
                    return file.read(member.file_size)
    except InputError:
        raise
    except Exception as error:  # zipfile raises a dozen types for a damaged file
        raise NotLabels(f"{path} is damaged, locked or no zip file. Download it again.") from error
    return b""


def whole_number(text: str | None, what: str) -> int:
    """Parse a frame number or a count of milliseconds."""
    if text is None or len(text := text.strip()) > 15 or not text.removeprefix("-").isdecimal():
        raise InputError(f"{what} is missing or not a whole number. Export the file again.")
    return int(text)
