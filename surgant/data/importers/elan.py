"""ELAN's own .eaf file. The file is a case, and a tier is a track."""

from collections import Counter
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from surgant import InputError
from surgant.data.case_names import media_name
from surgant.data.importers.findings import Findings, Place, Span
from surgant.data.importers.xml_file import read_xml, whole_number

_MAX_TIER_DEPTH = 20


def read(path: Path, findings: Findings) -> bool:
    """Add the annotations that have times."""
    if (root := read_xml(path, "ANNOTATION_DOCUMENT")) is None:
        raise InputError(f"{path} is not an ELAN document. Save it again from ELAN.")
    media = root.findall("HEADER/MEDIA_DESCRIPTOR")
    video = next(
        (item for item in media if not item.get("MIME_TYPE", "").startswith("audio")), Element("none")
    )
    url = unquote(video.get("RELATIVE_MEDIA_URL") or video.get("MEDIA_URL", ""))
    case = findings.videos.case_of_file(path, url) or media_name(url) or path.stem
    # ELAN's time 0 lies this far into the video.
    origin = whole_number(video.get("TIME_ORIGIN", "0"), f"{path}: TIME_ORIGIN")
    slots = {
        slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
    }
    by_id = {item.get("ANNOTATION_ID"): item for item in root.iterfind("TIER/ANNOTATION/*")}
    timed = untimed = 0
    spans = []
    for tier in root.iterfind("TIER"):
        annotations = tier.findall("ANNOTATION/*")
        children = Counter(item.get("ANNOTATION_REF") for item in annotations)
        for item in annotations:
            if not (label := item.findtext("ANNOTATION_VALUE", "").strip()):
                continue
            aligned = _aligned(item, by_id)
            ends = [slots.get(aligned.get(f"TIME_SLOT_REF{side}")) for side in (1, 2)]
            # Annotations that divide their parent between them have an order, but no times.
            if None in ends or (item is not aligned and children[item.get("ANNOTATION_REF")] > 1):
                untimed += 1
                continue
            timed += 1
            track = tier.get("TIER_ID", "")
            place = Place(str(path), f"tier {track!r}, annotation {item.get('ANNOTATION_ID')}")
            with findings.reading(place, case):
                start, end = ((whole_number(value, "TIME_VALUE") + origin) / 1000 for value in ends)
                spans.append(Span(case, track, start, end, label, place))
    if not timed:
        raise InputError(
            f"{path} has no annotation with both a text and times. "
            "In ELAN, annotate on a top-level tier and save."
        )
    if untimed:
        findings.notes.append(f"{path}: {untimed} annotations have no times of their own and are left out.")
    findings.add(spans)
    findings.videos.link(case, [url])
    return True


def _aligned(item: Element, by_id: dict[str | None, Element]) -> Element:
    """Follow a dependent tier's references to the annotation that holds the times."""
    for _ in range(_MAX_TIER_DEPTH):
        if item.tag != "REF_ANNOTATION":
            break
        item = by_id.get(item.get("ANNOTATION_REF"), item)
    return item
