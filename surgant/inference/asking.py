"""A question is understood once, apart from the video. Then the state or the language model answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from processing_surgant.forecast_answers import forecast_answer
from processing_surgant.questions import REFUSAL, Question, question_tokens, questions_for, wording_key
from surgant import InputError
from surgant.inference.understanding import Meaning
from surgant.inference.understanding.words import tokenise
from surgant.questions import WRITTEN
from surgant.questions.queries import Query, about_label, history, mention

if TYPE_CHECKING:
    from surgant.inference.checkpoint import Checkpoint
    from surgant.inference.running_case import RunningCase

_EXAMPLES = 4
_REASONS = {
    "unknown_label": "It seems to name something that this model has no label for.",
    "no_track": "This model has no labels of that kind.",
    "judgement": "This model follows the course of an operation, and makes no clinical judgement.",
    "several": "It seems to be several questions: ask one at a time.",
    "unknown": "It is not a question that this model knows.",
    "untrained": "This model has no workflow model, and has not learnt that question.",
}


@dataclass(frozen=True)
class Asked:
    """A question as it was typed, and what it means."""

    text: str
    meaning: Meaning


def understand(checkpoint: "Checkpoint", questions: str | Sequence[str] | None) -> list[Asked]:
    """Return what each question means. None stands for those about the present and the future."""
    if isinstance(questions, str) or questions:
        texts = [questions] if isinstance(questions, str) else questions
        return [Asked(text, _meaning(checkpoint, text)) for text in texts]
    if not (standing := _standing(checkpoint)):
        raise InputError("This model was trained on written questions, and has no list of its own. Ask one.")
    return [Asked(question.wordings[0], Meaning(question)) for question in standing]


def answer_questions(case: "RunningCase", asked: Sequence[Asked]) -> list[dict[str, Any]]:
    """Return an answer to each question about the last moment of a case. Each names its `source`."""
    checkpoint, questions = case.checkpoint, [each.meaning.question for each in asked]
    answers: dict[Question | None, dict[str, Any]] = {}
    learnt = _standing(checkpoint) if checkpoint.workflow is None else []
    for_model = [
        each for each in dict.fromkeys(questions) if each and (each.task == WRITTEN or each in learnt)
    ]
    if for_model and checkpoint.answerer:
        wordings = [question.wordings[0] for question in for_model]
        last, states = [len(case.clip) - 1] * len(wordings), case.states(len(case.clip))
        said = checkpoint.answerer.answer(case.clip, last, wordings, states)
        answers = {
            question: _generated(question, text) for question, text in zip(for_model, said, strict=True)
        }
    if checkpoint.workflow and (rest := [each for each in questions if each and each not in answers]):
        moment = case.so_far()
        for each in rest:
            found = moment.answer(each) if isinstance(each, Query) else forecast_answer(each, moment.forecast)
            answers[each] = found.to_dict() | {"source": "timeline" if each.about == "past" else "forecast"}
    return [
        {
            "question": each.text,
            **_understood(question),
            **(answers.get(question) or _refusal(checkpoint, each)),
        }
        for each, question in zip(asked, questions, strict=True)
    ]


def _standing(checkpoint: "Checkpoint") -> list[Question]:
    """Return the questions about the present and the future that a checkpoint has learnt."""
    is_paper = checkpoint.record.settings.get("labels") == "paper" and checkpoint.workflow is None
    known = questions_for(checkpoint.procedure).values()
    return [question for question in known if not (is_paper and question.about == "current")]


def _meaning(checkpoint: "Checkpoint", text: str) -> Meaning:
    question_tokens(text, tokenise)
    if known := checkpoint.interpreter.known(text):
        return Meaning(known)
    # An older checkpoint has no list of its dataset's questions. Without tracks, it knows no others.
    written = checkpoint.record.settings.get(
        "written_questions", () if checkpoint.procedure.tracks else [text]
    )
    for wording in written if checkpoint.has_language_model else ():
        if wording_key(wording) == wording_key(text):
            return Meaning(Question(WRITTEN, "current", None, "label", "{}", (wording,)))
    return checkpoint.interpreter.understand(text)


def _understood(question: Question | None) -> dict[str, Any]:
    named = {name: value for name in ("label", "minutes") if (value := getattr(question, name, None))}
    return {"understood_as": question and question.wordings[0], **named}


def _generated(question: Question, answer: str) -> dict[str, Any]:
    value = answer if question.task == WRITTEN else question.parse(answer)
    fields = {"answer": answer, "text": answer, "value": list(value) if isinstance(value, tuple) else value}
    return {"task": question.task, **fields, "source": "language_model"}


def _refusal(checkpoint: "Checkpoint", asked: Asked) -> dict[str, Any]:
    if candidates := asked.meaning.candidates:
        suggestions = [question.wordings[0] for question in candidates]
        answer = text = f"Do you mean {' or '.join(map(_subject, candidates))}?"
    else:
        suggestions = _examples(checkpoint, asked.text)
        answer, text = REFUSAL, f"{REFUSAL}. {_REASONS[asked.meaning.reason or 'untrained']}"
        if suggestions:
            text += " You can ask: " + " ".join(f'"{each}"' for each in suggestions)
    fields = {"answer": answer, "text": text, "value": None, "suggestions": suggestions}
    return {"task": None, **fields, "source": "procedure"}


def _subject(question: Question) -> str:
    assert question.track is not None
    label = getattr(question, "label", None)
    return mention(question.track, label) if label else f"the {question.track.name}"


def _examples(checkpoint: "Checkpoint", text: str) -> list[str]:
    """Return a few questions that the checkpoint can answer. Of a dataset's, those most like the text."""
    standing = _standing(checkpoint) if checkpoint.workflow or checkpoint.has_language_model else []
    examples = [each for each in standing if each.about == "next"][:1]
    examples += [each for each in standing if each.task == "surgery_left"]
    if checkpoint.workflow:
        track = checkpoint.procedure.tracks[checkpoint.workflow.tracks[0]]
        examples += [history(track), about_label("time_spent", track, track.names[0])]
    written = checkpoint.record.settings.get("written_questions", ())
    alike = get_close_matches(text, written, _EXAMPLES, cutoff=0.6 if examples else 0)
    return [*(each.wordings[0] for each in examples), *alike]
