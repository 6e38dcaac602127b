"""From names as label files spell them to a procedure's tracks and labels."""

import difflib
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cmp_to_key

from processing_surgant.procedure import INSTRUMENT, Label, Procedure, Track, label_key
from surgant import InputError
from surgant.data.timeline import Timeline

DEFAULT_TRACK = "phase"
OVERLAPPING_TRACK = "behaviour"  # for an export's labels that have no track and are no phases
STANDARD_TRACKS = (DEFAULT_TRACK, "step", "gesture", INSTRUMENT)

_TRACK_SYNONYMS = {
    **{track + plural: track for track in STANDARD_TRACKS for plural in ("", "s")},
    **dict.fromkeys(("tool", "tools"), INSTRUMENT),
    # What BORIS, ELAN and Label Studio write when nobody chose a name.
    **dict.fromkeys(("notdefined", "default", "videolabels", "label", "labels"), ""),
}
_MAX_COMPARED = 100  # characters of a name, and names, in the search for a similar one


def track_name(spelling: str) -> str:
    """Return a track's name in lower case, or nothing if the file does not really name one."""
    return _TRACK_SYNONYMS.get(label_key(spelling), " ".join(spelling.casefold().split()))


def usual_spelling(spellings: Counter[str]) -> str:
    """Return the commonest spelling, whatever the order of the rows."""
    return min(spellings, key=lambda spelling: (-spellings[spelling], spelling.isupper(), spelling))


def nearest(name: str, names: Iterable[str], likeness: float = 0.0) -> str | None:
    """Return the name that is most like this one, if any has that likeness, from 0 to 1."""
    by_key = {label_key(other)[:_MAX_COMPARED]: other for other in names}
    matches = difflib.get_close_matches(label_key(name)[:_MAX_COMPARED], by_key, 1, likeness)
    return by_key[matches[0]] if matches else None


def lookalikes(names: tuple[str, ...]) -> Iterable[tuple[str, str]]:
    """Yield pairs of labels that differ by little more than a slip, and not just in a number."""
    for position, name in enumerate(names[:_MAX_COMPARED]):
        other = nearest(name, names[:position], likeness=0.9)
        if other and list(filter(str.isalpha, name)) != list(filter(str.isalpha, other)):
            yield other, name


def in_usual_order(timelines: Iterable[Timeline]) -> tuple[Label, ...]:
    """Return the labels so that, of two, the one that appears first in most cases comes first."""
    firsts: dict[str, dict[int, float]] = defaultdict(dict)  # by case, as a share of its length
    for case, timeline in enumerate(timelines):
        end = timeline.end
        for segment in timeline:
            firsts[segment.label].setdefault(case, segment.start / end)

    def compare(one: str, other: str) -> int:
        a, b = firsts[one], firsts[other]
        return sum((a[case] > b[case]) - (a[case] < b[case]) for case in a.keys() & b.keys())

    # Labels that never share a case keep the order of their usual times.
    by_time = sorted(firsts, key=lambda label: (statistics.median(firsts[label].values()), label))
    return tuple(map(Label, sorted(by_time, key=cmp_to_key(compare))))


class Vocabulary:
    """The tracks that a folder's procedure.yaml and a known procedure declare. The known one wins."""

    def __init__(self, own: Procedure | None, known: Procedure | None) -> None:
        self._own: Mapping[str, Track] = own.tracks if own else {}
        self.tracks = {**self._own, **(known.tracks if known else {})}
        self._names = {label_key(track_name(name) or name): name for name in self.tracks}
        self.procedure_name = next((procedure.name for procedure in (known, own) if procedure), "operation")

    def declares(self, spelling: str) -> bool:
        """Tell whether any track knows this name."""
        return any(self._find(track, spelling) for track in self.tracks.values())

    def resolve(self, track_spelling: str, spelling: str) -> tuple[str, str | None]:
        """Return a label's track, and its declared name, or None if that track declares no labels."""
        named = track_name(track_spelling)
        if named := self._names.get(label_key(named or track_spelling), named):
            candidates = [named]
        else:  # a label without a track is in the one that knows it
            candidates = sorted(self.tracks, key=lambda name: name != DEFAULT_TRACK)
        declared = [
            self.tracks[name] for name in candidates if name in self.tracks and self.tracks[name].labels
        ]
        for track in declared:
            if label := self._find(track, spelling):
                return track.name, label.name
        if spelling and declared and (named or any(track.exclusive for track in declared)):
            closest = nearest(spelling, (name for track in declared for name in track.names))
            kinds = " or ".join(track.name for track in declared)
            raise InputError(
                f"{spelling[:_MAX_COMPARED]!r} is not a known {kinds}; the nearest is {closest!r}. "
                "Correct it, or add it to procedure.yaml."
            )
        return named or DEFAULT_TRACK, None

    def _find(self, track: Track, spelling: str) -> Label | None:
        own = self._own[track.name].find(spelling) if track.name in self._own else None
        spellings = (own.name, *own.aliases) if own else (spelling,)
        return next(filter(None, map(track.find, spellings)), None)
