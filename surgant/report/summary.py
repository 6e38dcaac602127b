"""The narrative's opening: the whole recording in a few sentences."""

from collections.abc import Iterator

from surgant.analysis.content import Analysis
from surgant.analysis.stretches import Stretch, by_label, returning, total_seconds
from surgant.report.comparison import Comparison, compare, is_excerpt, tolerance_limits, trusted
from surgant.report.phrases import Sentence, capitalised, how_often, listed, spoken, usual_range

MOST_NAMED = 3  # of each kind of remark; the course and the table of durations have the rest


def summarise(analysis: Analysis) -> list[Sentence]:
    """Return the recording's length and outline, what was unusual, and what the model is unsure of."""
    sentences = [Sentence(0.0, round(analysis.duration, 3), _length(analysis))]
    doubts: dict[object, Sentence] = {}
    for track in analysis.exclusive_tracks:
        stretches, comparisons = analysis.stretches(track), list(compare(analysis, track).values())
        sentences += _outline(track, stretches, len(comparisons))
        sentences += _unusual(track, comparisons)
        sentences += _returns(track, stretches)
        sentences += _not_seen(track, stretches, comparisons)
        for doubt in _doubts(track, stretches):
            # Dark pictures hide every track at once, which needs saying only once.
            doubts.setdefault((doubt.start, doubt.end, doubt.marks), doubt)
    return [*sentences, *doubts.values()]


def _length(analysis: Analysis) -> str:
    opening, usual = f"The recording runs for {spoken(analysis.duration)}", trusted(analysis.usual_length)
    if is_excerpt(analysis):
        return f"{opening}, so much less than the training cases that it may be only part of an operation."
    if usual is None:
        return f"{opening}."
    shortest, longest = tolerance_limits(usual)
    if usual.low <= analysis.duration <= usual.high:
        return f"{opening}, within the usual {usual_range(usual)}."
    if shortest <= analysis.duration <= longest:
        return f"{opening}; the usual is {usual_range(usual)}."
    return f"{opening}, {'over' if analysis.duration > longest else 'under'} the usual {usual_range(usual)}."


def _confident(stretches: list[Stretch]) -> dict[str, list[Stretch]]:
    return by_label(stretch for stretch in stretches if not stretch.uncertain)


def _about(stretches: list[Stretch], text: str, track: str, *labels: str, mark: str = "") -> Sentence:
    start, end = min(stretch.start for stretch in stretches), max(stretch.end for stretch in stretches)
    return Sentence(start, end, text, track, labels, marks=(mark,) if mark else ())


def _outline(track: str, stretches: list[Stretch], label_count: int) -> Iterator[Sentence]:
    if not (confident := _confident(stretches)):
        return
    visits = by_label(stretches)
    longest = max(confident, key=lambda label: total_seconds(visits[label]))
    seen = "seen" if len(confident) == len(visits) else "seen with confidence"
    if len(confident) == 1:
        text = f"The only {track} {seen} was {longest}."
    else:
        count = "All" if len(confident) == label_count else f"{len(confident)} of the"
        seconds = spoken(total_seconds(visits[longest]))
        text = f"{count} {label_count} {_plural(track)} were {seen}; the longest was {longest} ({seconds})."
    yield _about(visits[longest], text, track, longest)


def _unusual(track: str, comparisons: list[Comparison]) -> Iterator[Sentence]:
    for verdict, word in (("long", "longer"), ("short", "shorter")):
        found = [(each, each.usual) for each in comparisons if each.usual and each.verdict == verdict]
        found.sort(key=lambda pair: -abs(pair[0].seconds - pair[1].median))
        if found:
            first, *others = (
                (each.label, f"({spoken(each.seconds)}, against {usual_range(usual)})")
                for each, usual in found
            )
            text = f"{capitalised(first[0])} was much {word} than usual {first[1]}"
            if others:
                text += (
                    f", as {'were' if others[1:] else 'was'} {_some_of([' '.join(each) for each in others])}"
                )
            visits = [visit for each, _ in found for visit in each.visits]
            yield _about(visits, f"{text}.", track, *(each.label for each, _ in found), mark=verdict)


def _returns(track: str, stretches: list[Stretch]) -> Iterator[Sentence]:
    returns = by_label(stretch for stretch in returning(stretches) if stretch.confident)
    if labels := sorted(returns, key=lambda label: -len(returns[label])):
        counted = _some_of([f"{label} ({how_often(len(returns[label]))})" for label in labels])
        visits = [visit for label in labels for visit in returns[label]]
        yield _about(visits, f"Work returned to {counted}.", track, *labels, mark="return")


def _not_seen(track: str, stretches: list[Stretch], comparisons: list[Comparison]) -> Iterator[Sentence]:
    if labels := [each.label for each in comparisons if each.verdict == "not seen"]:
        verb, pronoun = ("were", "them") if labels[1:] else ("was", "it")
        text = f"{listed(labels)} {verb} not seen, though most training cases have {pronoun}"
        text += ": either skipped, or missed by the model."
        yield _about(stretches, capitalised(text), track, *labels, mark="not seen")


def _doubts(track: str, stretches: list[Stretch]) -> Iterator[Sentence]:
    uncertain = [stretch for stretch in stretches if stretch.uncertain]
    unknown = [stretch for stretch in stretches if stretch.label is None]
    if len(unknown) == len(stretches):
        text = f"The model cannot tell the {track} at any point."
        yield _about(unknown, text, track, mark="cannot tell")
    elif not _confident(stretches):
        text = f"The {track} is uncertain throughout, so take what follows as a guess."
        yield _about(stretches, text, track, mark="uncertain")
    else:
        if uncertain:
            yield _about(
                uncertain, f"The {track} is uncertain {_extent(uncertain)}.", track, mark="uncertain"
            )
        if unknown:
            text = f"The model cannot tell the {track} {_extent(unknown)}."
            yield _about(unknown, text, track, mark="cannot tell")


def _extent(stretches: list[Stretch]) -> str:
    spread = f", in {len(stretches)} stretches" if stretches[1:] else ""
    return f"for {spoken(total_seconds(stretches))}{spread}"


def _some_of(items: list[str]) -> str:
    return ", ".join(items[:MOST_NAMED]) + ", among others" if items[MOST_NAMED:] else listed(items)


def _plural(track: str) -> str:
    return f"{track}s" if track in ("phase", "step", "gesture") else f"{track} labels"
