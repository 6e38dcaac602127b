"""Labels that a tool keeps as details of another: CVAT's attributes and BORIS's modifiers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from processing_surgant.procedure import INSTRUMENT
from surgant import InputError
from surgant.data.importers.columns import quoted
from surgant.data.importers.headings import LABEL_ROLES, understand
from surgant.data.vocabulary import DEFAULT_TRACK, OVERLAPPING_TRACK
from surgant.video.operations import CASE_WORDS

Details = Mapping[str, str]  # by name

_TICKED, _UNTICKED = "true", "false"
_UNSET = {"", "none", "__undefined__", _UNTICKED}


class DetailedLabels:
    """Decides from a whole file which details are labels.

    A detail is one if it is named like a track. So is the only detail of a label that says nothing itself:
    one called `Phase`, `Operation` or the like, or the only label of the file.
    """

    def __init__(
        self, marks: Iterable[tuple[str, Details]], source: str, kind: str, notes: list[str]
    ) -> None:
        values: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for label, details in marks:
            seen = values[label]
            for name, value in details.items():
                if value.casefold() not in _UNSET:
                    seen[name].add(value)
        self._tracks: dict[str, dict[str, str]] = {}  # by label and detail
        self._silent: set[str] = set()
        unread: dict[str, None] = {}
        for label, seen in values.items():
            tracks = {name: track for name in seen if (track := _track(name)) is not None}
            own = "" if label.casefold() in CASE_WORDS else _track(label)
            if not tracks and (own is not None or len(values) == 1):
                names = _telling(seen, is_named=own is not None)
                if len(names) > 1 and any(seen[name] != {_TICKED} for name in names):
                    raise InputError(
                        f"{source}: the {kind}s {quoted(names)} of {label!r} could each hold its labels. "
                        "Call the right one `phase`, or remove the others."
                    )
                tracks = dict.fromkeys(names, own or "")
                if names and own is None:
                    notes.append(
                        f"{source} has only {label!r}, so its {kind} {quoted(names)} gives the labels."
                    )
            if tracks and (own is not None or len(values) == 1):
                self._silent.add(label)
            self._tracks[label] = {name: track or own or "" for name, track in tracks.items()}
            unread |= {name: None for name in seen if name not in tracks and len(seen[name]) > 1}
        if unread:
            notes.append(
                f"{source}: the {kind} {quoted(list(unread))} changes, and is not read. To make it a track, "
                "call it, or the label that has it, `phase`, `step` or `instrument`."
            )

    def labels(self, track: str, label: str, details: Details) -> Iterator[tuple[str, str]]:
        """Yield the track and the label of all that one mark says."""
        tracks = self._tracks[label]
        if label not in self._silent:
            is_displaced = not track and not {"", DEFAULT_TRACK}.isdisjoint(tracks.values())
            yield OVERLAPPING_TRACK if is_displaced else track, label
        for name, own in tracks.items():
            value = details.get(name, "")
            if value == _TICKED:
                yield own or track, name
            elif value.casefold() not in _UNSET:
                yield from (
                    (own or track, each) for each in (value.split(",") if own == INSTRUMENT else [value])
                )


def _track(name: str) -> str | None:
    """Return the track that a name stands for: nothing for `label` and its like, and None for other names."""
    heading = understand(name)
    if not heading or heading.role not in LABEL_ROLES or any(map(str.isdecimal, name)):  # not `step 1`
        return None
    return None if name.casefold() == "description" else heading.role.removeprefix("label")


def _telling(seen: Mapping[str, set[str]], is_named: bool) -> list[str]:
    """Return the details that change, or else what a label such as `Phase` has: a value, or ticked boxes."""
    changing = [name for name, values in seen.items() if len(values) > 1]
    ticked = [name for name, values in seen.items() if values == {_TICKED}]
    return changing or (ticked if len(ticked) > 1 else list(seen) if is_named else [])
