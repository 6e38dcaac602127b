"""The questions that a procedure allows: their wordings, their answers, and how each is scored.

The first wording and the template of the seven anticipation questions are those of PitVQA-Anticipation
(the SurgAnt-ViVQA paper). The other wordings are model-written.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

from .errors import InputError
from .procedure import INSTRUMENT, Procedure, Track

Value = str | tuple[str, ...] | float
About = Literal["current", "next", "remaining", "left", "past", "ahead"]
Kind = Literal["label", "set", "sequence", "minutes", "choice", "percent"]
Tokens = TypeVar("Tokens", bound=Sequence)

MAX_QUESTION_TOKENS = 256
REFUSAL = "I cannot answer that from this video"
CANNOT_TELL = "I cannot tell from these pictures"
# Two answers of the benchmark's own that are not labels.
PAPER_END, PAPER_OCCLUDED = "operation ended", "occluded image inside patient"


def end_label(track: str) -> str:
    """Return the answer to "what is next?" when nothing is."""
    return f"end of {track}"


def format_minutes(minutes: float) -> str:
    """Write tenths below ten minutes, where they matter, and whole minutes above."""
    return f"{round(minutes, 1 if minutes < 10 else 0):g}"


def wording_key(text: str) -> str:
    """Return what the spellings of one wording share: case, spacing and punctuation do not count."""
    text = re.sub(r"\bwhat['\u2019]?s\b", "what is", text.casefold())
    return " ".join(re.findall(r"\w+", text))


def literal(name: str) -> str:
    """Keep a user's name from opening a gap in a template."""
    return name.replace("{", "").replace("}", "")


def question_tokens(question: str, tokenise: Callable[[str], Tokens]) -> Tokens:
    """Return the tokens of a question and the line break that ends it. Refuse an empty or overlong one."""
    if not isinstance(question, str) or not question.strip():
        raise InputError('The question is empty. Ask something, such as "What is the next phase?"')
    prompt = " ".join(question.split()) + "\n"
    # Tokenising a huge text only to refuse it would be slow; no token is a hundred characters long.
    if len(prompt) > 100 * MAX_QUESTION_TOKENS or len(tokens := tokenise(prompt)) - 1 > MAX_QUESTION_TOKENS:
        raise InputError(
            f'The question "{prompt[:40]}..." is longer than {MAX_QUESTION_TOKENS} tokens. Shorten it.'
        )
    return tokens


@dataclass(frozen=True)
class Question:
    """One question. Its value is a label, a set or sequence of labels, or minutes, as `kind` says.

    `kind` also decides the score: `{task}_mae` for minutes, `{task}_brier` for a percent, else `_accuracy`.
    """

    task: str
    about: About
    track: Track | None  # None for the whole surgery
    kind: Kind
    template: str
    wordings: tuple[str, ...]

    def answer(self, value: Value) -> str:
        """Put a value into the template. A text goes in as it is."""
        if isinstance(value, tuple):
            value = (" and " if self.kind == "set" else ", ").join(value) or self._nothing
        return self.template.format(value if isinstance(value, str) else format_minutes(value))

    def slot(self, answer: str) -> str | None:
        """Return what an answer says in the template's gap, or None if it does not fit the template."""
        match = self._pattern.fullmatch(" ".join(answer.split()))
        return match[1] if match else None

    def parse(self, answer: str) -> Value | None:
        """Return the value that an answer gives, or None if it gives none that this question can have."""
        text = self.slot(answer)
        if text is None:
            return None
        if self.kind in ("minutes", "percent"):
            return float(text) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text) else None
        if self.kind == "label":
            return self._label(text) or self._label(text.rstrip("."))
        labels = self._labels(text.rstrip("."))
        return self._labels(text) if labels is None else labels

    @property
    def _nothing(self) -> str:
        return "no visible instrument" if self.kind == "set" else "none"

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        before, after = map(re.escape, self.template.split("{}"))
        return re.compile(rf"{before}(.+){after}\.?", re.IGNORECASE)

    def _label(self, text: str) -> str | None:
        assert self.track is not None
        if label := self.track.find(text):
            return label.name
        ends = (end_label(self.track.name), PAPER_END)
        return text.casefold() if self.about == "next" and text.casefold() in ends else None

    def _labels(self, text: str) -> tuple[str, ...] | None:
        assert self.track is not None
        if text.casefold() == self._nothing:
            return ()
        if text.casefold() == PAPER_OCCLUDED:
            return (PAPER_OCCLUDED,)
        # A label's own name may hold a comma or an "and", so take the longest run of pieces that is a label.
        pieces, found, start = re.split(r"(,? and |, ?)", text), [], 0
        while start < len(pieces):
            for stop in range(min(len(pieces), start + 15), start, -2):
                if label := self.track.find("".join(pieces[start:stop])):
                    found.append(label.name)
                    start = stop + 1
                    break
            else:
                return None
        return tuple(sorted(set(found), key=self.track.names.index) if self.kind == "set" else found)


def questions_for(procedure: Procedure) -> dict[str, Question]:
    """Return the questions that a procedure's tracks allow, by task."""
    return {question.task: question for question in _questions(procedure)}


def wording_index(procedure: Procedure) -> dict[str, Question]:
    """Return the procedure's questions by the `wording_key` of each of their wordings."""
    return {wording_key(text): question for question in _questions(procedure) for text in question.wordings}


def planning_track(procedure: Procedure) -> str | None:
    """Return the track whose next label "the next instruments" and a plain "what comes next?" refer to."""
    tracks = procedure.exclusive_tracks
    return "step" if "step" in tracks else next(iter(tracks), None)


def _questions(procedure: Procedure) -> Iterator[Question]:
    planning = planning_track(procedure)
    if planning is None:
        return
    for name in procedure.exclusive_tracks:
        yield from _track_questions(procedure.tracks[name], is_planning_track=name == planning)
    yield Question(
        "surgery_left", "left", None, "minutes",
        "The estimated remaining time for the entire surgery is {} minutes",
        (
            "What is the estimated remaining time for the entire surgery?",
            "How much longer?",
            "How long is left?",
            "How much time is left?",
            "When will we be done?",
            "How long until the operation ends?",
            "How many minutes are left in the surgery?",
            "How much longer will the operation take?",
            "When will this case finish?",
            "Time to the end of the procedure?",
        ),
    )  # fmt: skip
    instruments = procedure.tracks.get(INSTRUMENT)
    if instruments is None or instruments.exclusive:
        return
    yield Question(
        INSTRUMENT, "current", instruments, "set",
        "The instruments in use are: {}",
        (
            "What instruments are in use?",
            "What are the current instruments?",
            "Which instruments are visible?",
            "What tools are being used right now?",
            "Which tool is the surgeon holding?",
            "Name the instruments on screen.",
        ),
    )  # fmt: skip
    yield Question(
        f"next_{INSTRUMENT}", "next", instruments, "set",
        f"The instruments required for the next {planning} are: {{}}",
        (
            f"What are the instruments required for the next {planning}?",
            "What instruments are required for the next step?",
            "Which instruments will be needed next?",
            "What tools should I prepare?",
            "What should the scrub nurse get ready?",
            "Which tool comes next?",
        ),
    )  # fmt: skip


def _track_questions(track: Track, is_planning_track: bool) -> Iterator[Question]:
    name = track.name

    def plain(*wordings: str) -> tuple[str, ...]:
        return wordings if is_planning_track else ()

    yield Question(
        name, "current", track, "label",
        f"The current {literal(name)} is {{}}",
        (
            f"What is the current {name}?",
            f"Which {name} are we in?",
            f"What {name} is this?",
            f"Name the {name} under way.",
            *plain("What is happening now?", "Where are we in the operation?", "What is the surgeon doing?"),
            *plain("What stage is this?"),
        ),
    )  # fmt: skip
    yield Question(
        f"next_{name}", "next", track, "label",
        f"The next {literal(name)} is {{}}",
        (
            f"What is the next {name}?",
            f"Which {name} comes next?",
            f"What {name} follows this one?",
            f"Name the upcoming {name}.",
            *plain("What comes next?", "What is next?", "What happens next?", "What do we do after this?"),
        ),
    )  # fmt: skip
    if name == "phase":
        yield Question(
            "remaining_phases", "remaining", track, "sequence",
            "The remaining phases are {}",
            (
                "What are the remaining phases?",
                "Which phases are left?",
                "Which phases are still to come?",
                "What is left to do?",
                "List the rest of the operation.",
            ),
        )  # fmt: skip
    yield Question(
        f"{name}_left", "left", track, "minutes",
        f"About {{}} minutes left for the current {literal(name)}",
        (
            f"How long is left for the current {name}?",
            f"How much longer will this {name} take?",
            f"When will this {name} end?",
            f"How long until the next {name}?",
            f"How many minutes are left in this {name}?",
            *plain("How much time is left for this part?", "When is this stage over?"),
        ),
    )  # fmt: skip
