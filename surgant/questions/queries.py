"""The questions that are answered on request only: about the past, the pace, a deadline or one label.

The language model does not learn them, and `watch` does not print them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from processing_surgant.procedure import INSTRUMENT, Procedure, Track
from processing_surgant.questions import Question, Value, literal, wording_key

YES, NO = "yes", "no"
FASTER, USUAL, SLOWER = "faster", "usual", "slower"
PACE_TOLERANCE = 1.2  # an operation within this factor of the median length is at the usual pace

# The wording and the answer for a label of any track, then for an instrument.
_TIMES_OF_A_LABEL = {
    "started": (
        ("When did {it} start?", "{It} started {{}} minutes into the recording"),
        ("When was {it} first used?", "{It} first appeared {{}} minutes into the recording"),
    ),
    "time_spent": (
        ("How long has {it} taken so far?", "{It} has taken {{}} minutes so far"),
        ("How long was {it} in use so far?", "The time with {it} in view is {{}} minutes so far"),
    ),
    "time_until": (
        ("How long until {it} starts?", "About {{}} minutes until {it} starts"),
        ("When will {it} be needed?", "About {{}} minutes until {it} will be needed"),
    ),
}
LABEL_TASKS = ("happened", *_TIMES_OF_A_LABEL)


@dataclass(frozen=True)
class Query(Question):
    """A question with its label or its number filled in. A choice has a sentence for each of its values."""

    label: str | None = None
    minutes: float | None = None
    choices: tuple[tuple[str, str], ...] = ()

    def answer(self, value: Value) -> str:
        return dict(self.choices)[str(value)] if self.choices else super().answer(value)

    def parse(self, answer: str) -> Value | None:
        if not self.choices:
            return super().parse(answer)
        said = wording_key(answer)
        return next((value for value, text in self.choices if said in (value, wording_key(text))), None)


ELAPSED = Query(
    "elapsed", "past", None, "minutes",
    "The time since the recording began is {} minutes", ("How much time has passed?",),
)  # fmt: skip
PACE = Query(
    "pace", "ahead", None, "choice", "{}", ("Is this operation slower than usual?",),
    choices=(
        (FASTER, "The operation is going faster than usual"),
        (USUAL, "The operation is going at the usual pace"),
        (SLOWER, "The operation is going slower than usual"),
    ),
)  # fmt: skip


def history(track: Track) -> Query:
    """Ask for a track's labels so far, in the order in which they first came."""
    template = f"The {literal(track.name)}s so far are {{}}"
    return Query(
        "history", "past", track, "sequence", template, (f"Which {track.name}s have there been so far?",)
    )


def ends_within(minutes: float) -> Query:
    """Ask for the chance, in percent, that the operation ends within so many minutes."""
    within = f"within {round(minutes, 2):g} minute{'s' * (minutes != 1)}"
    template, wording = (
        f"The chance that the operation ends {within} is {{}}%",
        f"Will the operation end {within}?",
    )
    return Query("ends_within", "ahead", None, "percent", template, (wording,), minutes=minutes)


def about_label(task: str, track: Track, label: str) -> Query:
    """Ask one of `LABEL_TASKS`."""
    it, is_instrument = mention(track, label), track.name == INSTRUMENT
    if task == "happened":
        wording = f"Have they used {it} yet?" if is_instrument else f"Has {it} happened yet?"
        choices = (
            (YES, f"Yes, the recording has shown {it}"),
            (NO, f"No, the recording has not shown {it} so far"),
        )
        return Query(task, "past", track, "choice", "{}", (wording,), label, choices=choices)
    wording, template = _TIMES_OF_A_LABEL[task][is_instrument]
    template = template.format(it=literal(it), It="T" + literal(it)[1:])
    about = "ahead" if task == "time_until" else "past"
    return Query(task, about, track, "minutes", template, (wording.format(it=it),), label)  # type: ignore[arg-type]


def mention(track: Track, label: str) -> str:
    """Return `the hook` or `the closure phase`. Two tracks may have a label of one name."""
    return f"the {label}" if track.name == INSTRUMENT else f"the {label} {track.name}"


def queries_for(procedure: Procedure) -> Iterator[Query]:
    """Yield all of a procedure's queries but `ends_within`, of which there is one for every number."""
    if procedure.exclusive_tracks:
        yield from (ELAPSED, PACE)
        for track in procedure.tracks.values():
            yield history(track)
            yield from (about_label(task, track, label) for task in LABEL_TASKS for label in track.names)
