"""From a question's words to one of the procedure's questions, a question back, or a refusal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from processing_surgant.procedure import INSTRUMENT, Procedure
from processing_surgant.questions import Question, planning_track, questions_for, wording_index, wording_key
from surgant.inference.understanding.classifier import UNKNOWN_LABEL, Classifier, default_classifier
from surgant.inference.understanding.clauses import OPENERS, QUESTION_WORDS, clauses, unframed
from surgant.inference.understanding.durations import NUMBER_WORDS, find_durations
from surgant.inference.understanding.mentions import Candidate, LabelFinder
from surgant.inference.understanding.typos import corrected
from surgant.inference.understanding.words import (
    LABEL,
    PAUSE,
    REFUSED,
    TIME,
    Words,
    lexicon,
    replaced,
    tokenise,
)
from surgant.questions import queries
from surgant.times import MAX_CASE_SECONDS

# What an intent needs. A question with a word that no wording of the intent has must also be close to one.
LEAST_PROBABILITY, LEAST_LIKENESS = 0.6, 0.7
# That word must be like one that they have. More so beside a label: `invented` is like `introduced`.
LEAST_SYNONYMY, LEAST_SYNONYMY_WITH_LABEL = 0.45, 0.6
_ASIDE = "aside"
_WITH_LABEL = (*queries.LABEL_TASKS, "label_current", "label_next")
_STATEMENT_OPENERS = ("i", "my", "we", "our", "it")
_USUAL_TRACKS = ("phase", "step", "gesture")


@dataclass(frozen=True)
class Meaning:
    """The question that was meant, or else the reason why there is none.

    That is `ambiguous`, `unknown_label`, `no_track`, `judgement`, `several` or `unknown`.
    """

    question: Question | None = None
    reason: str | None = None
    candidates: tuple[Question, ...] = ()  # what an ambiguous question may mean


class Interpreter:
    """Understands questions about one procedure. Where it is in doubt, it refuses.

    Example:

    ```python
    >>> question = Interpreter(procedure).understand("did they use the bipolar").question
    >>> question.task, question.label
    ('happened', 'bipolar')
    ```
    """

    def __init__(self, procedure: Procedure) -> None:
        self._procedure = procedure
        self._questions, self._wordings = questions_for(procedure), wording_index(procedure)
        # Punctuation may be all that tells two labels apart.
        self._queries = {_typed(query.wordings[0]): query for query in queries.queries_for(procedure)}

    def known(self, text: str) -> Question | None:
        """Return the question of which this is a wording. That needs no encoder."""
        return self._wordings.get(wording_key(text)) or self._queries.get(_typed(text))

    def understand(self, text: str) -> Meaning:
        """Return what a question means."""
        if question := self.known(text):
            return Meaning(question)
        if not self._questions:
            return Meaning(reason="unknown")
        words, minutes = find_durations(self._corrected(self._with_operation(tokenise(text))))
        words, mentions = self._labels.find(unframed(self._with_operation(words)))
        tracks = {name for name in (*_USUAL_TRACKS, *self._procedure.exclusive_tracks) if _names(words, name)}
        words = replaced(lexicon().plain(replaced(words, self._own_tracks)), self._kinds_of_operation)
        intents = {self._intent(part) for part in self._parts(words)}
        if len(intents) > 1:
            return Meaning(reason="judgement" if "judgement" in intents else "several")
        intent = intents.pop() if intents else "other"
        if intent in (*REFUSED, _ASIDE, UNKNOWN_LABEL):
            return Meaning(reason=intent if intent in ("judgement", UNKNOWN_LABEL) else "unknown")
        if len(tracks) > 1 or len(minutes) > 1 or any(mention != mentions[0] for mention in mentions):
            return Meaning(reason="several")
        if intent in _WITH_LABEL:
            return self._about_label(intent, mentions[0])
        if intent == "ends_within":
            is_possible = 0 < minutes[0] <= MAX_CASE_SECONDS / 60
            return Meaning(queries.ends_within(minutes[0])) if is_possible else Meaning(reason="unknown")
        question = self._about_track(intent, tracks.pop() if tracks else None)
        return Meaning(question, None if question else "no_track")

    @property
    def _classifier(self) -> Classifier:
        return default_classifier()

    @cached_property
    def _labels(self) -> LabelFinder:
        return LabelFinder(self._procedure)

    @cached_property
    def _own_tracks(self) -> dict[Words, Words]:
        """The wordings say "phase" for every exclusive track."""
        names = self._procedure.exclusive_tracks
        return {tokenise(name + plural): ("phase" + plural,) for name in names for plural in ("", "s")}

    @cached_property
    def _kinds_of_operation(self) -> dict[Words, Words]:
        """In pituitary surgery, "pituitary cases" are just operations."""
        name = tokenise(self._procedure.name)
        return {(word, noun): (noun,) for word in name for noun in ("operation", "operations")}

    def _corrected(self, words: Words) -> Words:
        own = (
            *NUMBER_WORDS,
            *self._labels.words,
            *tokenise(self._procedure.name),
            *sum(self._own_tracks, ()),
        )
        forms = (word for word in words if self._labels.knows(word))
        known = dict.fromkeys((*own, *forms), 1) | lexicon().counts | dict.fromkeys(self._labels.names, 10)
        words = corrected(
            words, known, self._labels.names - lexicon().ordinary, self._classifier.encoder.is_english
        )
        return replaced(words, lexicon().spellings)

    def _with_operation(self, words: Words) -> Words:
        """Say "operation" for the procedure's name, or a short form such as "lap chole"."""
        name = tokenise(self._procedure.name)

        def is_of_name(word: str) -> bool:
            is_short = len(word) > 2 and word not in lexicon().counts
            return any(word == own or (is_short and own.startswith(word)) for own in name)

        result: list[str] = []
        for is_name, group in groupby(words, is_of_name):
            run = tuple(group)
            is_whole = is_name and name[-1].startswith(run[-1]) and not self._labels.names.issuperset(run)
            result += ["operation"] if is_whole else run
        return tuple(result)

    def _parts(self, words: Words) -> Iterator[Words]:
        """Yield each question that the words ask, without the remarks around them."""
        part: Words = ()
        found = list(clauses(words))
        for mark, clause in [each for each in found if len(found) == 1 or not self._is_aside(each[1])]:
            if part and (mark != PAUSE or {part[0], clause[0]} <= OPENERS):
                yield part
                part = ()
            part += clause
        if part:
            yield part

    def _is_aside(self, clause: Words) -> bool:
        """Say whether a clause is a greeting, a harmless remark, or what is not meant."""
        if {LABEL, TIME} & {*clause} or _has_subject(clause):
            return False
        if " ".join(clause).startswith(("not ", "i do not mean ", "i do not want ")):
            return True
        if {"phase", "phases", INSTRUMENT, "instruments"} & {*clause}:
            return False
        intent, probability, _ = self._classifier.guess(clause)
        if intent == _ASIDE and probability >= LEAST_PROBABILITY and "operation" not in clause:
            return True
        is_statement = clause[0] in _STATEMENT_OPENERS and len(clause) > 2 and not QUESTION_WORDS & {*clause}
        is_plain = all(
            word in lexicon().counts or self._classifier.encoder.is_english(word) for word in clause
        )
        return is_statement and is_plain and intent in (*REFUSED, UNKNOWN_LABEL, _ASIDE)

    def _intent(self, words: Words) -> str:
        """Return the likeliest intent if every word of the question agrees with it, else a refusal's."""
        intent, probability, likeness = self._classifier.guess(words)
        if intent in (*REFUSED, UNKNOWN_LABEL):
            return intent
        new = {*words} - lexicon().words_of[intent]
        least = LEAST_SYNONYMY_WITH_LABEL if LABEL in words else LEAST_SYNONYMY
        agrees = (
            probability >= LEAST_PROBABILITY
            and words.count(LABEL) == (intent in _WITH_LABEL)
            and (TIME in words or intent != "ends_within")
            and not (new & lexicon().marked or _has_subject(new))
            and (not new or likeness >= LEAST_LIKENESS)
            and all(self._classifier.synonymy(word, intent) >= least for word in new - lexicon().neutral)
        )
        return intent if agrees else "other"

    def _about_label(self, intent: str, candidates: Sequence[Candidate]) -> Meaning:
        if intent in queries.LABEL_TASKS:
            options = [queries.about_label(intent, *candidate) for candidate in candidates]
            return Meaning(options[0]) if len(options) == 1 else Meaning(None, "ambiguous", tuple(options))
        tasks = dict.fromkeys("next_" * (intent == "label_next") + track.name for track, _ in candidates)
        meant = [self._questions[task] for task in tasks if task in self._questions]
        if len(meant) > 1:
            return Meaning(None, "ambiguous", tuple(meant))
        return Meaning(meant[0]) if meant else Meaning(reason="unknown")

    def _about_track(self, intent: str, named: str | None) -> Question | None:
        """Phase and step are everyday words too: where the procedure lacks that track, they mean its own."""
        tracks, planning = self._procedure.tracks, planning_track(self._procedure)
        track = named if named in self._procedure.exclusive_tracks else planning
        if track is None or (named == "gesture" and track != named):
            return None
        if intent in ("history", "instrument_history"):
            name = track if intent == "history" else INSTRUMENT
            return queries.history(tracks[name]) if name in tracks else None
        if intent == "remaining":
            return self._questions.get("remaining_phases") if named != track or named == "phase" else None
        tasks = {"current": track, "next": f"next_{track}", "left": f"{track}_left"}
        whole_case: dict[str, Question] = {"elapsed": queries.ELAPSED, "pace": queries.PACE}
        return whole_case.get(intent) or self._questions.get(tasks.get(intent, intent))


def _typed(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip("?")


def _has_subject(words: Iterable[str]) -> bool:
    """Say whether the words bring in something of which no answer speaks: a number, an organ, a drug."""
    return any(word in lexicon().subjects or any(map(str.isdigit, word)) for word in words)


def _names(words: Words, track: str) -> bool:
    text = f" {' '.join(words)} "
    return any(f" {' '.join(tokenise(track + plural))} " in text for plural in ("", "s"))
